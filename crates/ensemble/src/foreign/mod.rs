//! Other libraries' tree models: read into our trees, and written back in their own format.

mod columns;
mod filed;
mod lightgbm;
mod reading;
mod scikit_learn;
mod xgboost;

use anyhow::{Result, bail, ensure};
use ndarray::{ArrayView2, ArrayViewMut2};
use rayon::prelude::*;
use secateur_core::tree::{Test, Tree, TreeSum, score_count};
use secateur_core::{Cancelled, Target, Watch};
use secateur_pruning::splits::{self, Original, Path, Rows, Shrink, Stage};

pub use columns::{Columns, ForeignRoles};
pub use scikit_learn::{Estimator, EstimatorTree};

use crate::shrink::{Labelled, Shrinkable};

/// A model of LightGBM, XGBoost or scikit-learn.
#[derive(Clone, Debug)]
pub struct Foreign {
    sum: TreeSum,
    /// Whether the sum is each class's probability, and not its score.
    is_vote: bool,
    classes: Option<usize>,
    inputs: Vec<Input>,
    /// How much more than the first of two classes the second counted in training.
    balance: Balance,
    format: Format,
    notes: Vec<String>,
}

/// A column that a model takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// Its name, if the model was trained on a frame.
    pub name: Option<String>,
    /// Whether its cells are the codes of levels.
    pub is_categorical: bool,
    /// What its codes stand for.
    pub levels: StoredLevels,
    zero_is_missing: bool,
}

/// What a model file knows of an input's levels.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum StoredLevels {
    /// Nothing.
    #[default]
    None,
    /// The label of each code.
    Known(Vec<String>),
    /// XGBoost 3.1 and 3.2 cut labels short unless they are ASCII. This is what it kept of them.
    Cut(Vec<u8>),
}

/// Which rounds count, in an XGBoost model that stopped early and kept the rounds after its best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rounds {
    /// Those up to the best, as its scikit-learn classes predict.
    Best,
    /// All, as its `Booster` predicts.
    All,
}

#[derive(Clone, Copy, Debug)]
enum Balance {
    Factor(f64),
    /// The smaller class was raised to the weight of the larger.
    Even,
}

/// All of a file but its trees.
#[derive(Clone, Debug)]
enum Format {
    LightGbm(lightgbm::Shell),
    XgBoost(xgboost::Shell),
}

impl Foreign {
    /// Reads LightGBM's text, or XGBoost's JSON or UBJSON. Any bytes are safe to pass.
    ///
    /// By default, the `rounds` are those of the class that saved the file.
    pub fn from_bytes(bytes: &[u8], rounds: Option<Rounds>) -> Result<Self> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        let model = match text {
            [b't', b'r', b'e', b'e', b'\r' | b'\n', ..] => {
                ensure!(rounds.is_none(), "only an XGBoost model has rounds after its best");
                lightgbm::read(&String::from_utf8_lossy(text))?
            }
            [b'{', ..] => xgboost::read(text, rounds)?,
            [0x80, 2..=5, ..] => bail!(
                "this is a Python pickle; pass the model to secateur.shrink in Python, or save it \
                 with its library's save_model"
            ),
            _ => bail!(
                "this is not a model file of Secateur or LightGBM, or one of XGBoost in JSON or \
                 UBJSON; XGBoost converts its older binary files with save_model(\"model.json\")"
            ),
        };
        model.checked()
    }

    /// Checks what every reader must, and marks the inputs that have levels.
    fn checked(mut self) -> Result<Self> {
        ensure!(!self.sum.trees.is_empty(), "the model has no trees");
        ensure!(
            self.sum.suits(self.inputs.len()),
            "a split asks for an input that the model lacks"
        );
        let leaves = self.sum.trees.iter().flat_map(Tree::leaves).flat_map(|leaf| leaf.values());
        let is_finite = leaves.map(|(_, value)| value).chain(&self.sum.base).all(|x| x.is_finite());
        ensure!(is_finite, "a value of the model is not finite");
        for split in self.sum.trees.iter().flat_map(Tree::splits) {
            let has_levels = matches!(split.test, Test::Among(_));
            self.inputs[split.input as usize].is_categorical |= has_levels;
        }
        for split in self.sum.trees.iter().flat_map(Tree::splits) {
            if let Test::AtMost(threshold) = split.test {
                ensure!(!threshold.is_nan(), "a threshold is not a number");
                let input = split.input;
                let is_mixed = self.inputs[input as usize].is_categorical;
                ensure!(!is_mixed, "input {input} is split both as levels and as a number");
            }
        }
        Ok(self)
    }

    /// The library whose file it is written as.
    pub fn library(&self) -> &'static str {
        match self.format {
            Format::LightGbm(_) => "LightGBM",
            Format::XgBoost(_) => "XGBoost",
        }
    }

    /// The number of classes, or `None` for regression.
    pub fn classes(&self) -> Option<usize> {
        self.classes
    }

    /// The columns that it takes, in order.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// What the reader assumed, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Changes cells as the library does before its trees see them. All other methods expect that.
    pub fn prepare(&self, mut cells: ArrayViewMut2<f64>) -> Result<()> {
        let (found, expected) = (cells.ncols(), self.inputs.len());
        ensure!(found == expected, "the model takes {expected} inputs, but the rows have {found}");
        for mut row in cells.rows_mut() {
            for (cell, input) in row.iter_mut().zip(&self.inputs) {
                *cell = match self.format {
                    Format::LightGbm(_) => lightgbm::prepared(*cell, input),
                    Format::XgBoost(_) => f64::from(*cell as f32),
                };
            }
        }
        Ok(())
    }

    /// Gives the rows the weights of their classes, if the model was trained with such.
    pub fn weigh_classes(&self, training: &mut Labelled, held_out: Option<&mut Labelled>) {
        let Target::Classes { labels, count: 2 } = training.truth.view() else { return };
        let second = labels.iter().filter(|&&label| label == 1).count();
        let factor = match self.balance {
            Balance::Even => (labels.len() - second).max(1) as f64 / second.max(1) as f64,
            Balance::Factor(factor) => factor,
        };
        if factor != 1.0 {
            held_out.into_iter().chain([training]).for_each(|rows| rows.weigh(&[1.0, factor]));
        }
    }

    /// The file of this model with other trees. `rows` give its nodes the counts and gains from
    /// which the library explains predictions.
    ///
    /// XGBoost takes a file to be JSON or UBJSON by its `extension`, so that overrides the original's.
    pub fn file_with(&self, sum: &TreeSum, rows: &Labelled, extension: &str) -> Result<Vec<u8>> {
        match &self.format {
            Format::LightGbm(shell) => Ok(lightgbm::write(shell, &self.inputs, sum, rows).into()),
            Format::XgBoost(shell) => xgboost::write(shell, sum, rows, extension),
        }
    }
}

impl Shrinkable for Foreign {
    fn leaves(&self) -> usize {
        self.sum.leaf_count()
    }

    fn leaves_with(&self, stage: &Stage) -> usize {
        let groups = match &self.format {
            Format::LightGbm(shell) => shell.groups,
            Format::XgBoost(shell) => shell.groups,
        };
        // In a softmax of two classes, the first has a lone leaf beside each tree of the second.
        stage.leaves + (groups - score_count(self.classes)) * stage.sum.trees.len().max(1)
    }

    fn answers(
        &self,
        stage: Option<&Stage>,
        inputs: ArrayView2<f64>,
        watch: Watch,
    ) -> Result<Vec<f64>> {
        let sum = stage.map_or(&self.sum, |stage| &stage.sum);
        let rows = (0..inputs.nrows()).into_par_iter().map(|row| {
            watch.checkpoint()?;
            let scores = sum.scores(&inputs.row(row).to_vec());
            let is_vote = self.is_vote && stage.is_none();
            Ok(if is_vote { scores } else { splits::answers(scores, self.classes) })
        });
        Ok(rows.collect::<Result<Vec<_>, Cancelled>>()?.concat())
    }

    fn path(&self, shrink: Shrink, rows: Rows, watch: Watch) -> Result<Path> {
        let sum = &self.sum;
        let original =
            if self.is_vote { Original::Probabilities(sum) } else { Original::Scores(sum) };
        Ok(shrink.run(original, rows, watch)?)
    }
}
