//! Trees that each predict alone: CART, a random forest's and extra trees.

mod block;
mod boundary;
mod pairs;
mod search;
mod targets;

use serde::{Deserialize, Serialize};

pub(crate) use self::block::Trees;
use self::search::Plan;
use super::bins::{MAX_BINS, check_bins};
use super::{require_share, share_of};
use crate::error::require;
use crate::{Block, Draws, Error, Learner, LearnerKind, Task, Trainer};

/// About the share of rows on which every tree of a good forest is wrong.
const SMOOTHING: f64 = 0.002;

/// The settings of a CART tree, which splits by squared error or by Gini impurity.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `max_depth` | none | at least 1 |
/// | `min_leaf` | 1 | at least 1 |
/// | `feature_share` | 1 | above 0, up to 1 |
/// | `smoothing` | 0.002 | from 0, below 1 |
/// | `bins` | 4095 | from 2 to 4095 |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeParams {
    /// The most splits between the root and a leaf.
    pub max_depth: Option<u16>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The share of the inputs that a tree may use, drawn once for each tree.
    pub feature_share: f64,
    /// The share of a leaf's probability that is spread evenly over all the classes.
    pub smoothing: f64,
    /// An input with more values than this is cut into so many ranges.
    pub bins: usize,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self {
            max_depth: None,
            min_leaf: 1,
            feature_share: 1.0,
            smoothing: SMOOTHING,
            bins: MAX_BINS,
        }
    }
}

impl TreeParams {
    /// The learner `tree`.
    pub fn kind() -> LearnerKind {
        let mut kind = LearnerKind::new("tree", "tree", Self::default());
        kind.version = "2".into();
        kind
    }

    /// Grows the trees. `drawn` inputs are tried at a split, each at one place if `at_random`.
    fn grow(
        &self,
        trainer: &Trainer,
        draws: Draws,
        drawn: usize,
        at_random: bool,
    ) -> Result<Box<dyn Block>, Error> {
        let binned = &*trainer.binnings.get(trainer.samples, self.bins)?;
        let (target, watch) = (trainer.samples.target, trainer.watch);
        let plan = Plan { params: self, binned, target, drawn, at_random, watch };
        let members = trainer.each(draws, |counts, seed| plan.grow(counts, seed))?;
        let smoothing = target.classes().map_or(0.0, |_| self.smoothing);
        Ok(Box::new(Trees { members, smoothing }))
    }
}

impl Learner for TreeParams {
    fn check(&self) -> Result<(), Error> {
        require(self.max_depth != Some(0), "max_depth", 0.0, "at least 1")?;
        require(self.min_leaf >= 1, "min_leaf", 0.0, "at least 1")?;
        require_share("feature_share", self.feature_share)?;
        let smoothing = self.smoothing;
        require((0.0..1.0).contains(&smoothing), "smoothing", smoothing, "at least 0 and below 1")?;
        check_bins(self.bins)
    }

    fn describe(&self) -> String {
        format!("trees with a smallest leaf of {}", self.min_leaf)
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error> {
        self.grow(trainer, draws, usize::MAX, false)
    }
}

/// The settings of a random forest's tree (Breiman 2001), which draws inputs at each split.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `max_depth` | none | at least 1 |
/// | `min_leaf` | 1 | at least 1 |
/// | `split_share` | see below | above 0, up to 1 |
/// | `smoothing` | 0.002 | from 0, below 1 |
/// | `bins` | 255 | from 2 to 4095 |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForestParams {
    /// The most splits between the root and a leaf.
    pub max_depth: Option<u16>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The share of the inputs that is tried at each split. By default it is their square root for
    /// classes. For regression it is half of them in a forest, and all for extra trees.
    pub split_share: Option<f64>,
    /// The share of a leaf's probability that is spread evenly over all the classes.
    pub smoothing: f64,
    /// An input with more values than this is cut into so many ranges.
    pub bins: usize,
}

impl Default for ForestParams {
    fn default() -> Self {
        Self { max_depth: None, min_leaf: 1, split_share: None, smoothing: SMOOTHING, bins: 255 }
    }
}

impl ForestParams {
    /// The learner `forest`.
    pub fn kind() -> LearnerKind {
        LearnerKind::new("forest", "tree", Self::default())
    }

    fn tree(&self) -> TreeParams {
        let Self { max_depth, min_leaf, smoothing, bins, .. } = *self;
        TreeParams { max_depth, min_leaf, feature_share: 1.0, smoothing, bins }
    }

    fn drawn(&self, trainer: &Trainer, for_regression: f64) -> usize {
        let all = trainer.samples.inputs.ncols();
        match (self.split_share, trainer.samples.target.task()) {
            (Some(share), _) => share_of(all, share),
            (None, Task::Regression) => share_of(all, for_regression),
            (None, Task::Classification) => all.isqrt(),
        }
    }
}

impl Learner for ForestParams {
    fn check(&self) -> Result<(), Error> {
        self.split_share.map_or(Ok(()), |share| require_share("split_share", share))?;
        self.tree().check()
    }

    fn describe(&self) -> String {
        format!("random-forest {}", self.tree().describe())
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error> {
        self.tree().grow(trainer, draws, self.drawn(trainer, 0.5), false)
    }
}

/// The settings of an extra tree (Geurts et al. 2006), which tries one random cut of each input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ExtraTreesParams(pub ForestParams);

impl ExtraTreesParams {
    /// The learner `extra-trees`.
    pub fn kind() -> LearnerKind {
        LearnerKind::new("extra-trees", "tree", Self::default())
    }
}

impl Learner for ExtraTreesParams {
    fn check(&self) -> Result<(), Error> {
        self.0.check()
    }

    fn describe(&self) -> String {
        format!("extra {}", self.0.tree().describe())
    }

    fn takes_raw_inputs(&self) -> bool {
        true
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Result<Box<dyn Block>, Error> {
        self.0.tree().grow(trainer, draws, self.0.drawn(trainer, 1.0), true)
    }
}
