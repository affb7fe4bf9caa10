//! Shrinks a trained model of trees, and tells on held-out rows what that did.
//!
//! ```no_run
//! use secateur_core::Watch;
//! use secateur_ensemble::foreign::{Columns, Foreign, ForeignRoles};
//! use secateur_ensemble::shrink::{Goal, Targets};
//! use secateur_table::Table;
//!
//! let model = Foreign::from_bytes(&std::fs::read("houses.txt")?, None)?;
//! let table = Table::read("houses.csv")?;
//! let targets = Targets { target: "price".into(), weight: None };
//! let roles = ForeignRoles { targets, ..ForeignRoles::default() };
//! let mut rows = Columns::of(&model, &table, &roles)?.rows(&table)?;
//! model.weigh_classes(&mut rows, None);
//! let shrunk = Goal::default().shrink(&model, &rows, None, Watch::default())?;
//! std::fs::write("small.txt", model.file_with(&shrunk.stage.sum, &rows, "txt")?)?;
//! # Ok::<(), anyhow::Error>(())
//! ```

mod held_out;
mod labelled;
mod targets;

use anyhow::{Result, bail, ensure};
use ndarray::ArrayView2;
use secateur_core::tree::score_count;
use secateur_core::{Effect, Paired, Seed, Watch};
use secateur_pruning::splits::{Path, Rows, Shrink, Stage};
use serde::Deserialize;
use serde_json::{Value, json};

pub use held_out::Verdict;
pub use labelled::Labelled;
pub use targets::Targets;

use crate::memory;
use held_out::SizeChoice;

/// By default a model keeps one leaf in this many.
const USUAL_CUT: usize = 10;
/// A tolerance is sought up to one leaf in each of these, in turn.
const TOLERANCE_CUTS: [usize; 3] = [USUAL_CUT, 3, 1];
/// About this many rows show whether they are the model's own.
const ROWS_CHECKED: usize = 500;

/// A model with trees to shrink.
pub trait Shrinkable: Sync {
    /// The leaves of its trees.
    fn leaves(&self) -> usize;

    /// The leaves that it has with a stage's trees in their place.
    fn leaves_with(&self, stage: &Stage) -> usize;

    /// Each row's number or probabilities, one row after the other: its own, or with a stage's trees.
    fn answers(
        &self,
        stage: Option<&Stage>,
        inputs: ArrayView2<f64>,
        watch: Watch,
    ) -> Result<Vec<f64>>;

    /// Runs the pruner on its trees.
    fn path(&self, shrink: Shrink, rows: Rows, watch: Watch) -> Result<Path>;
}

/// How small a model is to become.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    /// The most leaves. By default a tenth of the original's, or with a tolerance, as many.
    pub leaves: Option<usize>,
    /// Takes the smallest model whose held-out loss is within this share of the original's.
    pub tolerance: Option<f64>,
    /// The root of every random choice.
    pub seed: u64,
}

/// A shrunk model's trees, and what is known of them.
#[derive(Clone, Debug)]
pub struct Shrunk {
    /// The trees.
    pub stage: Stage,
    /// The model's leaves with them.
    pub leaves: usize,
    /// Its leaves before.
    pub original_leaves: usize,
    /// What held-out rows say, if there were any.
    pub verdict: Option<Verdict>,
}

impl Goal {
    /// Refuses a goal that no model could meet.
    pub fn check(&self, has_held_out: bool) -> Result<()> {
        if let Some(tolerance) = self.tolerance {
            let is_share = (0.0..f64::INFINITY).contains(&tolerance);
            ensure!(is_share, "the tolerance is {tolerance}, but must be at least 0; 0.01 is 1%");
            ensure!(
                has_held_out,
                "a tolerance needs held-out rows, since the trees have seen the others"
            );
        }
        Ok(())
    }

    /// Shrinks `model` on the rows that it was trained on.
    pub fn shrink(
        &self,
        model: &dyn Shrinkable,
        training: &Labelled,
        held_out: Option<&Labelled>,
        watch: Watch,
    ) -> Result<Shrunk> {
        self.check(held_out.is_some())?;
        ensure!(model.leaves() > 0, "the model has no trees to shrink");
        check_rows(model, training, watch)?;
        let seed = Seed::new(self.seed);
        let choice = held_out
            .map(|rows| SizeChoice::new(model, rows, training, self.tolerance, seed, watch));
        let (mut choice, mut stages) = (choice.transpose()?, Vec::<Stage>::new());
        for leaves in self.limits(model, training) {
            require_memory(training, leaves)?;
            let path = model.path(Shrink { seed, ..Shrink::to(leaves) }, training.rows(), watch)?;
            for stage in path.stages {
                let size = model.leaves_with(&stage);
                if size <= leaves && stages.last().is_none_or(|last| model.leaves_with(last) < size)
                {
                    choice.iter_mut().try_for_each(|choice| choice.score(model, &stage, watch))?;
                    stages.push(stage);
                }
            }
            let least = least_leaves(training);
            ensure!(
                !stages.is_empty(),
                "cannot keep {leaves} leaves: this model needs at least {least}"
            );
            if choice.as_ref().is_none_or(SizeChoice::is_settled) {
                break;
            }
        }
        let (chosen, verdict) = choice.map(SizeChoice::decide).transpose()?.unzip();
        let stage = stages.swap_remove(chosen.unwrap_or(stages.len() - 1));
        Ok(Shrunk {
            leaves: model.leaves_with(&stage),
            stage,
            original_leaves: model.leaves(),
            verdict,
        })
    }

    /// The most progress that [shrinking](Self::shrink) reports to its watch.
    pub fn work(&self, model: &dyn Shrinkable, training: &Labelled) -> u64 {
        let classes = training.truth.view().classes();
        self.limits(model, training)
            .into_iter()
            .map(|leaves| Shrink::to(leaves).work(classes))
            .sum()
    }

    /// The leaves to shrink to, one run after another until the tolerance is met.
    fn limits(&self, model: &dyn Shrinkable, training: &Labelled) -> Vec<usize> {
        let cut = |one_in: usize| (model.leaves() / one_in).max(least_leaves(training));
        let mut limits = match (self.tolerance, self.leaves) {
            (None, None) => vec![cut(USUAL_CUT)],
            (None, Some(most)) => vec![most.min(cut(1))],
            (Some(_), most) => {
                TOLERANCE_CUTS.map(|one_in| cut(one_in).min(most.unwrap_or(usize::MAX))).into()
            }
        };
        limits.dedup();
        limits
    }
}

/// Room for a constant, also in a softmax of two.
fn least_leaves(training: &Labelled) -> usize {
    score_count(training.truth.view().classes()).max(2)
}

/// A refit would hide swapped columns or classes, and give a model that is wrong where it is served.
fn check_rows(model: &dyn Shrinkable, training: &Labelled, watch: Watch) -> Result<()> {
    let counted = training.rows().counted()?;
    let stride = counted.len().div_ceil(ROWS_CHECKED);
    let sample = training.select(&Vec::from_iter(counted.into_iter().step_by(stride)));
    let own = sample.losses(&model.answers(None, sample.inputs.view(), watch)?)?;
    let constant = sample.losses(&training.mean_answer().repeat(own.len()))?;
    if own.len() > 1 && Paired::of(&own, &constant, None).effect == Effect::Higher {
        bail!(
            "the model does worse than a constant on these rows, so it was not trained on them as \
             they are; check the order of the columns and of the classes, the target's scale, and \
             the rows' weights. A model that was trained on top of an init_score or a base_margin \
             is not handled"
        );
    }
    Ok(())
}

fn require_memory(training: &Labelled, leaves: usize) -> Result<()> {
    let (rows, inputs) = training.inputs.dim();
    let scores = score_count(training.truth.view().classes());
    // Three samples' cells and bins, and a list of the rows for each tree that is searched or kept.
    let trees = 120 + 30 * scores + (leaves / 8).min(300 * scores);
    let for_a_row = 26 * inputs + 64 * scores + 4 * trees;
    memory::require(rows as f64 * for_a_row as f64, "shrinking")
}

impl Shrunk {
    /// What `shrink --json` prints, but for what it says of the files.
    pub fn to_json(&self) -> Value {
        json!({
            "leaves": self.leaves,
            "original_leaves": self.original_leaves,
            "held_out": self.verdict,
        })
    }
}
