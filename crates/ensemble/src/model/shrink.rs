//! Shrinks a model: its members that are made of trees become one booster, and the others stay.

use anyhow::{Result, ensure};
use ndarray::{ArrayView2, Axis};
use secateur_core::tree::Tree;
use secateur_core::{Watch, pick};
use secateur_learner::{Boosters, Pool};
use secateur_pruning::splits::{Original, Path, Rows, Shrink, Stage};
use secateur_pruning::{Combined, Rule, Selection};
use secateur_table::{Options, Reading, Table};

use super::Model;
use crate::shrink::{Labelled, Shrinkable, Targets};

/// The precision of the shrunk trees' values.
const BITS: u8 = 6;
/// The rows that are predicted at a time.
const BLOCK: usize = 8192;

impl Model {
    /// How to read a table for [`labelled`](Self::labelled).
    pub fn options_with(&self, targets: &Targets, reading: Reading) -> Options {
        let mut options = self.encoder.options(reading);
        let further = [&targets.target].into_iter().chain(&targets.weight).cloned();
        if let Some(only) = &mut options.only {
            only.extend(further);
        }
        options.text.extend(self.classes.as_ref().map(|_| targets.target.clone()));
        options
    }

    /// A table's rows, with their answers.
    pub fn labelled(&self, table: &Table, targets: &Targets) -> Result<Labelled> {
        let inputs = self.encoder.encode(table, &Vec::from_iter(0..table.rows()))?.matrix;
        let (truth, weights) = targets.read(table, self.classes())?;
        Ok(Labelled { inputs, truth, weights })
    }

    /// The model with a stage's trees in place of its own.
    pub fn with_stage(&self, stage: &Stage) -> Result<Self> {
        let sum = Boosters::rounded(&stage.sum, BITS);
        let mut pool = Pool::of_boosters(self.pool.inputs(), self.pool.classes(), vec![sum])?;
        let [trees, others] = self.trees_and_others();
        let mut selection = Selection::single(0, self.pool.task());
        if !others.is_empty() {
            pool.append(self.pool.subset(&others))?;
            let weight = pick(&self.selection.weights, &trees).iter().sum();
            selection = Selection {
                members: (0..pool.len()).collect(),
                weights: [vec![weight], pick(&self.selection.weights, &others)].concat(),
                ..self.selection
            };
        }
        Ok(Self { pool, selection, ..self.clone() })
    }

    /// The members that are made of trees, and the rest.
    fn trees_and_others(&self) -> [Vec<usize>; 2] {
        let blocks =
            self.pool.blocks().flat_map(|block| (0..block.members()).map(move |at| (block, at)));
        let has_trees = Vec::from_iter(blocks.map(|(block, at)| !block.trees(at).is_empty()));
        [true, false].map(|kind| (0..has_trees.len()).filter(|&at| has_trees[at] == kind).collect())
    }

    /// The model of those members alone.
    fn tree_part(&self) -> Result<Self> {
        let [trees, others] = self.trees_and_others();
        if others.is_empty() {
            return Ok(self.clone());
        }
        let weights = pick(&self.selection.weights, &trees);
        ensure!(
            self.selection.rule == Rule::averaging(self.pool.task())
                && weights.iter().all(|&weight| weight > 0.0),
            "the model joins its trees with other members by a hard vote, a median or negative \
             weights, which is not handled"
        );
        let total: f64 = weights.iter().sum();
        let selection = Selection {
            weights: weights.iter().map(|weight| weight / total).collect(),
            ..Selection::uniform(0..trees.len(), self.selection.rule)
        };
        Ok(Self { pool: self.pool.subset(&trees), selection, ..self.clone() })
    }
}

impl Shrinkable for Model {
    fn leaves(&self) -> usize {
        self.pool.trees().map(Tree::leaf_count).sum()
    }

    fn leaves_with(&self, stage: &Stage) -> usize {
        stage.sum.leaf_count()
    }

    fn answers(
        &self,
        stage: Option<&Stage>,
        inputs: ArrayView2<f64>,
        watch: Watch,
    ) -> Result<Vec<f64>> {
        let shrunk = stage.map(|stage| self.with_stage(stage)).transpose()?;
        let mut answers = Vec::new();
        for block in inputs.axis_chunks_iter(Axis(0), BLOCK) {
            watch.checkpoint()?;
            match shrunk.as_ref().unwrap_or(self).predict(block)? {
                Combined::Values(values) => answers.extend(values),
                Combined::Classes { probabilities, .. } => answers.extend(probabilities),
            }
        }
        Ok(answers)
    }

    fn path(&self, shrink: Shrink, rows: Rows, watch: Watch) -> Result<Path> {
        let part = self.tree_part()?;
        let answers = part.answers(None, rows.inputs, watch)?;
        let shape = (rows.inputs.nrows(), self.pool.classes().unwrap_or(1));
        let answers = ArrayView2::from_shape(shape, &answers)?;
        let trees = Vec::from_iter(part.pool.trees().cloned());
        Ok(shrink.run(Original::Answers { trees: &trees, answers }, rows, watch)?)
    }
}
