//! The learner and the ensemble: their defaults and their checks.

use anyhow::{Result, ensure};
use secateur_learner::{Learner, NetworkParams, TreeParams};
use secateur_pruning::MAX_MEMBERS;

use super::file::{EnsembleTable, LearnerKind, LearnerTable, OneOrMany, refuse_set};
use super::{Ensemble, LearnerGrid, StudyKind, Variant};
use crate::dataset::Task;
use crate::ensemble::default_pruning_share;

/// The most values that one setting may list.
const MAX_VALUES: usize = 100;

impl Variant {
    pub(super) fn resolve(
        name: Option<String>,
        learner: LearnerTable,
        ensemble: EnsembleTable,
        study: StudyKind,
    ) -> Result<Self> {
        let learner = match learner.kind.unwrap_or_default() {
            LearnerKind::Mlp => networks(learner)?,
            LearnerKind::Tree => trees(learner)?,
        };
        learner.candidates().iter().try_for_each(Learner::check)?;

        // The best subset of every size is within reach only for a small pool.
        let usual = if study == StudyKind::Optimality { 32 } else { 100 };
        let members = ensemble.members.unwrap_or(usual);
        ensure!(
            (1..=MAX_MEMBERS).contains(&members),
            "`members` is {members}: it must be from 1 to {MAX_MEMBERS}"
        );
        let keep = ensemble.keep.unwrap_or(members.div_ceil(5));
        let pruning_share = ensemble.pruning_share;
        if let Some(share) = pruning_share {
            ensure!(
                (0.0..1.0).contains(&share),
                "`pruning_share` is {share}: it must be at least 0 and below 1"
            );
        }
        let ensemble = Ensemble { members, keep, pruning_share };
        Ok(Self { name, learner, ensemble })
    }

    /// The share of the training part that is held out for selection.
    pub fn pruning_share(&self, task: Task) -> f64 {
        let usual = || default_pruning_share(task, &self.learner.candidates()[0]);
        self.ensemble.pruning_share.unwrap_or_else(usual)
    }
}

impl LearnerGrid {
    /// Every combination of the values.
    pub fn candidates(&self) -> Vec<Learner> {
        match *self {
            Self::Mlp { ref hidden, ref decay, max_iterations, scale_target } => {
                NetworkParams { max_iterations, scale_target, ..Default::default() }
                    .grid(hidden, decay)
            }
            Self::Tree { ref max_depth, ref min_leaf, ref feature_share } => {
                let mut candidates = Vec::new();
                let limits = max_depth.iter().copied().map(Some);
                for max_depth in limits.chain(max_depth.is_empty().then_some(None)) {
                    for &min_leaf in min_leaf {
                        candidates.extend(feature_share.iter().map(|&feature_share| {
                            Learner::Tree(TreeParams { max_depth, min_leaf, feature_share })
                        }));
                    }
                }
                candidates
            }
        }
    }
}

fn networks(table: LearnerTable) -> Result<LearnerGrid> {
    let tree_keys = [
        ("max_depth", table.max_depth.is_some()),
        ("min_leaf", table.min_leaf.is_some()),
        ("feature_share", table.feature_share.is_some()),
    ];
    refuse_set(&tree_keys, "kind = \"mlp\"")?;
    let usual = NetworkParams::default();
    Ok(LearnerGrid::Mlp {
        hidden: values("hidden", table.hidden, NetworkParams::USUAL_HIDDEN)?,
        decay: values("decay", table.decay, NetworkParams::USUAL_DECAY)?,
        max_iterations: table.max_iterations.unwrap_or(usual.max_iterations),
        scale_target: table.scale_target.unwrap_or(usual.scale_target),
    })
}

fn trees(table: LearnerTable) -> Result<LearnerGrid> {
    let network_keys = [
        ("hidden", table.hidden.is_some()),
        ("decay", table.decay.is_some()),
        ("max_iterations", table.max_iterations.is_some()),
        ("scale_target", table.scale_target.is_some()),
    ];
    refuse_set(&network_keys, "kind = \"tree\"")?;
    let usual = TreeParams::default();
    Ok(LearnerGrid::Tree {
        max_depth: values("max_depth", table.max_depth, usual.max_depth)?,
        min_leaf: values("min_leaf", table.min_leaf, [usual.min_leaf])?,
        feature_share: values("feature_share", table.feature_share, [usual.feature_share])?,
    })
}

/// The distinct values of one setting, in the order given.
fn values<T: PartialEq>(
    key: &str,
    given: Option<OneOrMany<T>>,
    usual: impl IntoIterator<Item = T>,
) -> Result<Vec<T>> {
    let values = match given {
        None => usual.into_iter().collect(),
        Some(OneOrMany::One(value)) => vec![value],
        Some(OneOrMany::Many(values)) => {
            let count = values.len();
            ensure!(
                (1..=MAX_VALUES).contains(&count),
                "`{key}` lists {count} values: give from 1 to {MAX_VALUES}"
            );
            values
        }
    };
    let mut distinct = Vec::new();
    for value in values {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    Ok(distinct)
}
