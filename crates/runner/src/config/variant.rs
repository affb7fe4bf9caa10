//! One way to build the pool: its defaults, and its pipeline.

use anyhow::Result;
use secateur_ensemble::Pipeline;
use secateur_learner::{Grid, LearnerKind};

use super::file::EnsembleTable;
use super::{Ensemble, StudyKind, Variant};
use crate::Catalogue;

impl Variant {
    pub(super) fn new(
        name: Option<String>,
        learner: Grid,
        table: EnsembleTable,
        study: StudyKind,
    ) -> Self {
        // The best subset of every size is within reach only for a small pool.
        let members =
            table.members.unwrap_or(if study == StudyKind::Optimality { 32 } else { 100 });
        let keep = table.keep.unwrap_or(members.div_ceil(5));
        Self {
            name,
            learner,
            ensemble: Ensemble { members, keep, pruning_share: table.pruning_share },
        }
    }

    /// The pipeline that builds the pool. The study's methods then select from it.
    pub fn pipeline(&self, catalogue: &Catalogue) -> Result<Pipeline> {
        let kind = LearnerKind::find(&catalogue.learners, &self.learner.kind)?;
        let Ensemble { members, pruning_share, .. } = self.ensemble;
        Ok(Pipeline { members, pruning_share, ..Pipeline::new(kind.candidates(&self.learner)?) })
    }
}
