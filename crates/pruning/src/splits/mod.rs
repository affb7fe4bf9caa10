//! Pruning inside the trees: Ordered Aggregation over splits.
//!
//! It starts from a constant and works in rounds. Each round adds the splits that lower the loss
//! most for the leaves that they cost, refits the values of all kept nodes together, and drops the
//! splits that have become the least useful. One run passes through every size, and needs only the
//! rows that the trees were trained on.
//!
//! A candidate is a branch of an original tree, or one of the original's questions asked at a kept
//! leaf. So no input or threshold is new. Each node but a root adds a value `v` to its rows' scores,
//! and the values minimise
//!
//! ```text
//! Σ rows  weight × loss(aim, score)  +  ½ Σ nodes  penalty × (1 + μ × curvature) × v²
//! ```
//!
//! The loss is half the squared error, or the log loss. A row's aim is halfway between its target and
//! the original's answer, and a node's curvature is the loss's second derivative over its rows.
//!
//! ```
//! use ndarray::array;
//! use secateur_core::tree::{Leaf, Node, Side, Split, Test, Tree, TreeSum};
//! use secateur_core::{Target, Watch};
//! use secateur_pruning::splits::{Original, Rows, Shrink};
//!
//! let split = Split { input: 0, test: Test::AtMost(2.5), missing: Side::High };
//! let [low, high] = [-0.1, 0.1].map(|value| Node::Leaf(Leaf::one(0, value)));
//! let stump = Tree::new(vec![Node::Split { split, children: [1, 2] }, low, high])?;
//! let booster = TreeSum { base: vec![5.0], trees: vec![stump; 10] };
//!
//! let inputs = array![[1.0], [2.0], [3.0], [4.0]];
//! let rows = Rows::new(inputs.view(), Target::Values(&[4.0, 4.0, 6.0, 6.0]));
//! let shrink = Shrink { penalty: Some(1e-6), ..Shrink::to(2) };
//! let path = shrink.run(Original::Scores(&booster), rows, Watch::default())?;
//! assert!((path.largest().sum.scores(&[3.0])[0] - 6.0).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod branches;
mod fresh;
mod grove;
mod grow;
mod loss;
mod original;
mod pilot;
mod questions;
mod refit;
mod round;
mod routed;
mod rows;
mod sample;
mod slope;

use secateur_core::tree::TreeSum;
use secateur_core::{Cancelled, Seed, Watch};

pub use loss::answers;
pub use original::Original;
pub use rows::Rows;
pub use secateur_core::tree::score_count;

use branches::Branches;
use grow::{Growth, Pace};
use questions::Questions;
use sample::Sample;

/// The share of the original's answer in a row's aim. It is less noisy than the target.
const ORIGINALS_SHARE: f64 = 0.5;

/// How far to shrink.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shrink {
    /// The most leaves, counted as [`Stage::leaves`] does. At least one for each score.
    pub leaves: usize,
    /// The penalty at that size, above 0. By default it is chosen on a part of the given rows.
    pub penalty: Option<f64>,
    /// Draws that part.
    pub seed: Seed,
}

/// The model at one size.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// The leaves of its trees, and a lone leaf for each tree that a score lacks of those that
    /// another has, or of one. That is its size where every round has a tree for each score.
    pub leaves: usize,
    /// Its trees, each of which adds to one score. [`answers`] turns the scores into predictions.
    pub sum: TreeSum,
}

/// The models of one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// By rising size, about an eighth apart, from a constant on.
    pub stages: Vec<Stage>,
    /// The penalty at the size asked for. Smaller stages have less.
    pub penalty: f64,
}

/// Why trees cannot be shrunk. Rows count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum ShrinkError {
    #[error("shrinking needs at least one row whose weight is above 0")]
    NoRows,
    #[error("{rows} rows are more than the limit of {}", u32::MAX)]
    TooManyRows { rows: usize },
    #[error("there are {rows} rows but {found} {what}")]
    RowCounts { rows: usize, found: usize, what: &'static str },
    #[error("the {what} is {value} in row {row}: it must be {expected}")]
    BadValue { what: &'static str, row: usize, value: f64, expected: &'static str },
    #[error("the trees ask for more than the {inputs} inputs given, or add to an unknown output")]
    Inputs { inputs: usize },
    #[error("the model has {found} outputs, but this target needs {expected}")]
    Outputs { found: usize, expected: usize },
    #[error("a classifier needs at least two classes")]
    OneClass,
    #[error("cannot keep {leaves} leaves: this model needs at least {least}")]
    Leaves { leaves: usize, least: usize },
    #[error("the penalty is {0}, but must be above 0 and finite")]
    Penalty(f64),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Shrink {
    /// To at most this many leaves.
    pub fn to(leaves: usize) -> Self {
        Self { leaves, penalty: None, seed: Seed::new(0) }
    }

    /// The most progress that a [run](Self::run) reports to its watch.
    pub fn work(&self, classes: Option<usize>) -> u64 {
        let pilots = if self.penalty.is_none() { pilot::work(self, classes) } else { 0 };
        pilots.saturating_add(Pace::CAREFUL.effort.saturating_mul(self.leaves as u64))
    }

    /// Shrinks `original` on the rows that it was trained on.
    pub fn run(&self, original: Original, rows: Rows, watch: Watch) -> Result<Path, ShrinkError> {
        let counted = rows.counted()?;
        original.check(&rows)?;
        let least = score_count(rows.target.classes());
        if self.leaves < least {
            return Err(ShrinkError::Leaves { leaves: self.leaves, least });
        }
        if let Some(penalty) = self.penalty.filter(|&given| !(given > 0.0 && given.is_finite())) {
            return Err(ShrinkError::Penalty(penalty));
        }

        let questions = Questions::of(original.trees());
        let penalty = match self.penalty {
            Some(penalty) => penalty,
            None => pilot::penalty(self, &questions, &rows, &counted, watch)?,
        };
        let mut sample = Sample::of(&rows, &counted, &questions);
        let answers = original.answers(&sample, &counted, watch)?;
        sample.pull_aims(&answers, ORIGINALS_SHARE);
        let branches = Branches::of(original.trees(), &sample, watch)?;

        let mut stages: Vec<Stage> = Vec::new();
        let growth = Growth { leaves: self.leaves, penalty, pace: Pace::CAREFUL };
        growth.run(&sample, branches, watch, |grove| {
            let leaves = grove.leaves();
            stages.retain(|smaller| smaller.leaves < leaves);
            stages.push(Stage { leaves, sum: grove.sum() });
        })?;
        Ok(Path { stages, penalty })
    }
}

impl Path {
    /// The last stage. It is smaller than was asked for if no further split lowers the loss.
    pub fn largest(&self) -> &Stage {
        self.stages.last().expect("a path starts with a constant")
    }
}
