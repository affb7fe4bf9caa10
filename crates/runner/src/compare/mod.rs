//! Rank tests, pairwise tests, effect sizes and Bayesian tests for anyone's table of scores.
//!
//! ```
//! use secateur::compare::{Comparison, Options};
//! use secateur_table::Table;
//!
//! let scores = b"dataset,a,b\niris,0.04,0.06\nwine,0.02,0.05\nglass,0.21,0.27\n";
//! let file = Table::from_bytes("scores.csv", scores.to_vec(), &Default::default())?;
//! let comparison = Comparison::new(&file, &Options::default())?;
//! assert_eq!(comparison.to_json()?["pairs"][0]["wins"], 3);
//! # anyhow::Ok(())
//! ```

mod cells;
mod document;
mod headings;
mod json;
mod layout;
mod read;
mod settle;

use anyhow::{Context, Result, ensure};
use secateur_stats::Alpha;
pub use secateur_stats::Scale;
use secateur_table::{Table, listed, quoted};

use crate::reports::across::{Evidence, Pairs, Ranks, ScoreTable};
pub use cells::read_table;
use layout::{Across, ScoreLayout, study_metric};

/// The most pairs times data sets for the Bayesian signed-rank test, which samples for each.
const MOST_SAMPLED: usize = 2_000_000;

/// How a table is read and tested. By default its headings tell.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The column that names the data sets.
    pub dataset_column: Option<String>,
    /// The column that names the methods.
    pub method_column: Option<String>,
    /// The column of scores, in a table with a row for each.
    pub score_column: Option<String>,
    /// The column that names the folds.
    pub fold_column: Option<String>,
    /// The methods to compare, if not all.
    pub methods: Vec<String>,
    /// Whether to leave out the data sets, or folds, that lack a score.
    pub complete_rows: bool,
    /// On a single data set, the share of its rows that each split tests on.
    pub test_share: Option<f64>,
    /// Whether the scores are gains, such as accuracies.
    pub higher_is_better: Option<bool>,
    /// What the paired tests subtract.
    pub scale: Option<Scale>,
    /// The method that each other is tested against, in place of all pairs.
    pub control: Option<String>,
    /// The significance level, if not 0.05.
    pub alpha: Option<f64>,
    /// The region of practical equivalence, which turns the Bayesian tests on. On the log scale it is
    /// a share of the score.
    pub rope: Option<f64>,
}

/// The tests of a table of scores.
pub struct Comparison {
    ranks: Ranks,
    pairs: Pairs,
    datasets: Vec<String>,
    /// The heading that told which way the scores point.
    measure: Option<String>,
    /// The region of practical equivalence, as it was given.
    rope: Option<f64>,
    /// How the file was read, where that was not plain.
    pub notes: Vec<String>,
    /// What may make the result differ from what is wanted.
    pub warnings: Vec<String>,
}

impl Comparison {
    /// Reads the scores and tests them.
    pub fn new(file: &Table, options: &Options) -> Result<Self> {
        let alpha =
            options.alpha.map(Alpha::new).transpose().context("--alpha")?.unwrap_or_default();
        let layout = ScoreLayout::find(file, options)?;
        let notes = notes(file, &layout, options);
        let mut gathered = read::gather(file, &layout, options)?;
        let test = || {
            let measure = settle::settle(file, &layout, &mut gathered, options)?;
            let read::Gathered { table, datasets, warnings, .. } = gathered;
            let control = options.control.as_ref().map(|name| control(&table, name)).transpose()?;
            let ranks = Ranks::new(&table, alpha)?;
            let pairs = with_rope(Pairs::after(&ranks, control)?, options.rope)?;
            anyhow::Ok(Self {
                ranks,
                pairs,
                datasets,
                measure,
                rope: options.rope,
                notes,
                warnings,
            })
        };
        test().with_context(|| file.path().display().to_string())
    }
}

fn notes(file: &Table, layout: &ScoreLayout, options: &Options) -> Vec<String> {
    let mut notes = file.notes().to_vec();
    if layout.across == Across::Datasets {
        notes.push("the rows are taken as methods, and the columns as data sets".to_owned());
    }
    let others = (0..file.columns().len()).filter(|&column| study_metric(file, column).is_some());
    let others = Vec::from_iter(others.map(|column| &file.columns()[column].name));
    if options.score_column.is_none() && !others.is_empty() {
        let others = listed(others);
        notes.push(format!(
            "the scores are those of \"test_error\"; --score-column chooses {others}"
        ));
    }
    notes
}

fn control(table: &ScoreTable, name: &str) -> Result<usize> {
    table.find(name).with_context(|| {
        let (name, methods) = (quoted(name), listed(&table.methods));
        format!("there is no method {name} for --control; the methods are {methods}")
    })
}

fn with_rope(pairs: Pairs, size: Option<f64>) -> Result<Pairs> {
    let Some(size) = size else { return Ok(pairs) };
    let ScoreTable { evidence, rows, .. } = &pairs.scores;
    ensure!(
        *evidence != Evidence::Datasets || pairs.pairs.len() * rows.len() <= MOST_SAMPLED,
        "--rope takes at most {MOST_SAMPLED} pairs times data sets; test fewer with --control or --methods"
    );
    pairs.with_rope(size).context("--rope")
}
