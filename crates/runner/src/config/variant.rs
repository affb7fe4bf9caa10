//! One way to build the pool: its defaults, the sizes that it sweeps, and its pipeline.

use anyhow::{Result, ensure};
use secateur_ensemble::Pipeline;
use secateur_learner::{Grid, LearnerKind};

use super::file::EnsembleTable;
use super::{Amount, Ensemble, StudyKind, Sweep, Variant};
use crate::Catalogue;

impl Variant {
    /// One variant for each combination of the table's `members` and `keep`.
    pub(super) fn all(
        name: Option<&str>,
        learners: &[Grid],
        table: &EnsembleTable,
        study: StudyKind,
    ) -> Result<Vec<Self>> {
        // The best subset of every size is within reach only for a small pool.
        let usual = if study == StudyKind::Optimality { 32 } else { 100 };
        let pools = table.members.as_ref().map_or(vec![usual], |members| members.0.clone());
        let keeps = match &table.keep {
            Some(keep) => keep.0.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let is_comparison = study == StudyKind::Comparison;
        ensure!(
            keeps.len() == 1 || is_comparison,
            "a study of {study} covers every size, so `keep` cannot be a list"
        );
        if let Some(folds) = table.out_of_fold {
            ensure!(
                (2..=100).contains(&folds),
                "`out_of_fold` is {folds}: it must be from 2 to 100"
            );
            ensure!(
                table.pruning_share.is_none(),
                "give `out_of_fold` or `pruning_share`, not both"
            );
        }
        let is_sweep = pools.len() * keeps.len() > 1;
        let mut variants = Vec::new();
        for &members in &pools {
            for &asked in &keeps {
                let ensemble = Ensemble {
                    members,
                    keep: kept(asked, members),
                    asked,
                    pruning_share: table.pruning_share,
                    out_of_fold: table.out_of_fold,
                    raw_inputs: table.raw_inputs.unwrap_or(true),
                };
                if is_sweep && ensemble.keep > members {
                    continue;
                }
                let words = [
                    name.map(str::to_owned),
                    (pools.len() > 1).then(|| format!("members={members}")),
                    asked.filter(|_| keeps.len() > 1).map(|keep| format!("keep={keep}")),
                ];
                let sweep = Sweep { variant: name.map(str::to_owned) };
                variants.push(Self {
                    name: words.into_iter().flatten().reduce(|name, word| name + " " + &word),
                    learner: learners[0].clone(),
                    mixed_with: learners[1..].to_vec(),
                    ensemble,
                    sweep: (is_sweep && is_comparison).then_some(sweep),
                });
            }
        }
        ensure!(!variants.is_empty(), "every `keep` is more than every `members`");
        Ok(variants)
    }

    /// The learner of each block of the pool.
    pub fn learners(&self) -> impl Iterator<Item = &Grid> {
        [&self.learner].into_iter().chain(&self.mixed_with)
    }

    /// The pipeline that builds the pool. The study's methods then select from it.
    pub fn pipeline(&self, catalogue: &Catalogue) -> Result<Pipeline> {
        let candidates =
            |grid: &Grid| Ok(LearnerKind::find(&catalogue.learners, &grid.kind)?.candidates(grid)?);
        let blocks = self.learners().map(candidates).collect::<Result<_>>()?;
        let Ensemble { members, pruning_share, out_of_fold: folds, .. } = self.ensemble;
        Ok(Pipeline { blocks, members, pruning_share, folds, ..Pipeline::new(Vec::new()) })
    }
}

impl Ensemble {
    /// The same settings for a data set that brings a pool of `stored` members, if it does.
    #[must_use]
    pub fn for_pool(self, stored: Option<usize>) -> Self {
        stored.map_or(self, |members| Self {
            members,
            keep: kept(self.asked, members),
            out_of_fold: None,
            ..self
        })
    }
}

fn kept(asked: Option<Amount>, members: usize) -> usize {
    asked.map_or(members.div_ceil(5), |asked| asked.of(members))
}
