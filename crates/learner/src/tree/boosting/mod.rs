//! Gradient boosting.

mod block;
mod histogram;
mod levels;
mod loss;
mod rounds;
mod scan;
mod search;
mod slots;
mod stopping;

use serde::{Deserialize, Serialize};

pub use self::block::Boosters;
pub(super) use self::slots::Slots;
use self::stopping::Run;
use super::bins::check_bins;
use super::require_share;
use crate::error::require;
use crate::{Block, Draws, Error, Learner, LearnerKind, Trainer};

/// The settings of a booster (Friedman 2001), which minimises the squared error or the log loss by
/// Newton's steps. Each round adds one tree, or one for each class if there are more than two.
///
/// A booster stops early on the rows that its draw leaves out, or if there are none on a tenth that
/// it holds out itself. It then keeps the rounds up to the best. In a [team](crate::team), that is
/// the round that was best in the other folds.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `rounds` | 1000 | from 1 to 1,000,000 |
/// | `patience` | 30 | any |
/// | `rate` | 0.1 | above 0, up to 1 |
/// | `leaves` | 31 | from 2 to 4096 |
/// | `max_depth` | none | at least 1 |
/// | `min_leaf` | 20 | at least 1 |
/// | `l2` | 1 | at least 0 |
/// | `row_share`, `feature_share`, `split_share` | 1 | above 0, up to 1 |
/// | `random_thresholds` | false | |
/// | `level_smoothing` | 20 | at least 0 |
/// | `bins` | 255 | from 2 to 4095 |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoostingParams {
    /// The most rounds.
    pub rounds: usize,
    /// It stops after this many rounds without a gain on held-out rows. At 0 it runs every round.
    pub patience: usize,
    /// The share of each Newton's step that is taken.
    pub rate: f64,
    /// The most leaves in a tree. The leaf that gains most is split first.
    pub leaves: usize,
    /// The most splits between the root and a leaf.
    pub max_depth: Option<u16>,
    /// A leaf must weigh as much as this many average rows of its parent. A row's weight is the
    /// curvature of its loss, so for regression this is a number of rows.
    pub min_leaf: usize,
    /// The penalty on half the square of each leaf's step.
    pub l2: f64,
    /// The chance that a row takes part in a round.
    pub row_share: f64,
    /// The share of the inputs that a tree may use, drawn once for each tree.
    pub feature_share: f64,
    /// The share of the tree's inputs that is tried at each split.
    pub split_share: f64,
    /// Whether each input is tried at one random threshold, and not at all of them.
    pub random_thresholds: bool,
    /// A level is judged as if it had this many more rows at its node's mean.
    pub level_smoothing: f64,
    /// An input with more values than this is cut into so many ranges.
    pub bins: usize,
}

impl Default for BoostingParams {
    fn default() -> Self {
        Self {
            rounds: 1000,
            patience: 30,
            rate: 0.1,
            leaves: 31,
            max_depth: None,
            min_leaf: 20,
            l2: 1.0,
            row_share: 1.0,
            feature_share: 1.0,
            split_share: 1.0,
            random_thresholds: false,
            level_smoothing: 20.0,
            bins: 255,
        }
    }
}

impl BoostingParams {
    /// The learner `boosting`.
    pub fn kind() -> LearnerKind {
        LearnerKind::new("boosting", "booster", Self::default())
    }

    fn run(&self, trainer: &Trainer, draws: Draws) -> Result<Vec<Run>, Error> {
        let binned = &*trainer.binnings.get(trainer.samples, self.bins)?;
        let (target, watch) = (trainer.samples.target, trainer.watch);
        trainer.each(draws, |counts, seed| rounds::boost(self, binned, target, counts, seed, watch))
    }
}

impl Learner for BoostingParams {
    fn check(&self) -> Result<(), Error> {
        let Self { rounds, leaves, .. } = *self;
        require((1..=1_000_000).contains(&rounds), "rounds", rounds as f64, "from 1 to 1000000")?;
        require((2..=4096).contains(&leaves), "leaves", leaves as f64, "from 2 to 4096")?;
        require(self.max_depth != Some(0), "max_depth", 0.0, "at least 1")?;
        require(self.min_leaf >= 1, "min_leaf", 0.0, "at least 1")?;
        for (name, value) in [("l2", self.l2), ("level_smoothing", self.level_smoothing)] {
            require((0.0..=1e9).contains(&value), name, value, "from 0 to 1e9")?;
        }
        require_share("rate", self.rate)?;
        require_share("row_share", self.row_share)?;
        require_share("feature_share", self.feature_share)?;
        require_share("split_share", self.split_share)?;
        check_bins(self.bins)
    }

    fn describe(&self) -> String {
        let thresholds = if self.random_thresholds { " and random thresholds" } else { "" };
        format!("boosters with {} leaves a tree{thresholds}", self.leaves)
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error> {
        let members = self.run(trainer, draws)?.into_iter().map(Run::best).collect();
        Ok(Box::new(Boosters { members }))
    }

    fn train_folds(&self, trainer: &Trainer, folds: Draws) -> Result<Box<dyn Block>, Error> {
        Ok(Box::new(Boosters { members: Run::best_for_others(self.run(trainer, folds)?) }))
    }
}
