//! A file's scores as one for each method on each data set, or in each fold of a single data set.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use secateur_report::spreadsheet::unescape;
use secateur_stats::mean;
use secateur_table::{Table, listed, quoted};

use super::cells::Names;
use super::headings::{fold_number, is_summary};
use super::layout::{Across, ScoreLayout};
use super::{Options, cells};
use crate::grouped::grouped;
use crate::reports::across::{Evidence, ScoreTable, ScoreUnit};

/// The number of tests grows with the square of this.
const MOST_METHODS: usize = 500;
/// More folds than this, without a column of repeats, may be repeats that are numbered through.
const MOST_FOLDS: usize = 20;
/// Sums of larger scores could overflow.
const LARGEST: f64 = 1e300;

/// The scores, before their unit is settled.
pub struct Gathered {
    pub table: ScoreTable,
    pub datasets: Vec<String>,
    /// Every score that went into the table.
    pub scores: Vec<f64>,
    pub warnings: Vec<String>,
}

/// One cell of scores.
struct ScoreCell<'a> {
    dataset: &'a str,
    /// A position among the chosen methods.
    method: usize,
    fold: &'a str,
    score: f64,
    row: usize,
    column: usize,
}

/// The scores of one fold and repeat: at most one from each method.
struct Round<'a> {
    name: String,
    entries: Vec<Option<&'a ScoreCell<'a>>>,
}

impl Round<'_> {
    fn score(&self, method: usize) -> Option<f64> {
        self.entries[method].map(|entry| entry.score).filter(|score| !score.is_nan())
    }

    fn is_complete(&self) -> bool {
        (0..self.entries.len()).all(|method| self.score(method).is_some())
    }
}

pub fn gather(file: &Table, layout: &ScoreLayout, options: &Options) -> Result<Gathered> {
    let mut warnings = Vec::new();
    let methods = choose(file, layout, &options.methods)?;
    let (entries, summaries) = entries(file, layout, &methods)?;
    if !summaries.is_empty() {
        warnings.push(format!(
            "left out {}, as a summary of the others; rename it to keep it",
            listed(summaries)
        ));
    }
    let by_dataset = grouped(entries.iter().map(|entry| (entry.dataset, entry)));
    ensure!(!by_dataset.is_empty(), file.error("there are no scores"));
    let is_single = by_dataset.len() == 1;

    let (mut row_names, mut rows, mut incomplete) = (Vec::new(), Vec::new(), Vec::new());
    for (dataset, entries) in &by_dataset {
        let rounds = rounds(file, layout, entries, methods.len(), is_single)?;
        if !options.complete_rows {
            refuse_gaps(file, dataset, &rounds, &methods)?;
        }
        for unit in rounds.chunks(if is_single { 1 } else { rounds.len() }) {
            let name = if is_single { unit[0].name.clone() } else { dataset.to_string() };
            if unit.iter().all(Round::is_complete) {
                let average = |method| mean(unit.iter().filter_map(|round| round.score(method)));
                rows.push((0..methods.len()).map(average).collect());
                row_names.push(name);
            } else {
                incomplete.push(name);
            }
        }
    }
    if !incomplete.is_empty() {
        warnings.push(format!(
            "left out {}, where not every method has all its scores",
            listed(incomplete)
        ));
    }

    let (evidence, datasets) = if is_single && rows.len() > 1 {
        let test_to_train = test_to_train(file, layout, &entries, options)?;
        (
            Evidence::Folds { test_to_train },
            by_dataset
                .keys()
                .filter(|name| !name.is_empty())
                .map(|name| name.to_string())
                .collect(),
        )
    } else {
        let message = "--test-share is for the folds of a single data set; across data sets, folds are averaged";
        ensure!(options.test_share.is_none(), file.error(message));
        (Evidence::Datasets, row_names.clone())
    };
    let table = ScoreTable { row_names, methods, rows, unit: ScoreUnit::PLAIN, evidence };
    let scores = entries.iter().map(|entry| entry.score).filter(|score| !score.is_nan()).collect();
    Ok(Gathered { table, datasets, scores, warnings })
}

fn heading(file: &Table, column: usize) -> &str {
    unescape(&file.columns()[column].name)
}

/// The wanted methods, or all if none is named, in the file's order.
fn choose(file: &Table, layout: &ScoreLayout, wanted: &[String]) -> Result<Vec<String>> {
    let mut methods = match &layout.method {
        Some(names) => Vec::from_iter(names.distinct.iter().cloned()),
        None => layout.scores.iter().map(|&column| heading(file, column).to_owned()).collect(),
    };
    if let Some(name) = wanted.iter().find(|name| !methods.contains(name)) {
        bail!(file.error(format!(
            "there is no method {}; the methods are {}",
            quoted(name),
            listed(methods)
        )));
    }
    methods.retain(|method| wanted.is_empty() || wanted.contains(method));
    let count = methods.len();
    let message = format!(
        "there are {count} methods, and the limit is {MOST_METHODS}; choose some with --methods"
    );
    ensure!(count <= MOST_METHODS, file.error(message));
    Ok(methods)
}

/// The chosen methods' cells, and the names of the summaries that are left out.
fn entries<'a>(
    file: &'a Table,
    layout: &'a ScoreLayout,
    methods: &[String],
) -> Result<(Vec<ScoreCell<'a>>, BTreeSet<&'a str>)> {
    let positions: BTreeMap<&str, usize> = methods.iter().map(String::as_str).zip(0..).collect();
    let names = layout.dataset.iter().chain(&layout.fold).chain(&layout.repeats);
    let labels = names.flat_map(|names| &names.distinct).map(String::as_str);
    let summary_labels = BTreeSet::from_iter(labels.filter(|label| is_summary(label)));
    let (mut entries, mut summaries) = (Vec::new(), BTreeSet::new());
    for &column in &layout.scores {
        let heading = heading(file, column);
        // A method may well be called `mean` or `median`, so methods are never taken for summaries.
        match layout.across {
            Across::Methods if !positions.contains_key(heading) => continue,
            Across::Datasets if is_summary(heading) => {
                summaries.insert(heading);
                continue;
            }
            _ => {}
        }
        for (row, score) in cells::scores(file, column)?.into_iter().enumerate() {
            let name = |across, names: &'a Option<Names>| match names {
                _ if layout.across == across => heading,
                Some(names) => names.get(row),
                None => "",
            };
            let (dataset, fold) =
                (name(Across::Datasets, &layout.dataset), name(Across::Folds, &layout.fold));
            let mut labels = [dataset, fold]
                .into_iter()
                .chain(layout.repeats.iter().map(|names| names.get(row)));
            if let Some(summary) = labels.find(|label| summary_labels.contains(label)) {
                summaries.insert(summary);
            } else if let Some(&method) = positions.get(name(Across::Methods, &layout.method)) {
                ensure!(
                    score.is_nan() || score.abs() <= LARGEST,
                    file.cell_error(row, column, format!("the score is beyond ±{LARGEST:e}"))
                );
                entries.push(ScoreCell { dataset, method, fold, score, row, column });
            }
        }
    }
    Ok((entries, summaries))
}

/// One data set's scores by fold. Repeats must match only where folds are paired, since across data
/// sets each method may have seeds of its own.
fn rounds<'a>(
    file: &Table,
    layout: &ScoreLayout,
    entries: &[&'a ScoreCell],
    methods: usize,
    are_paired: bool,
) -> Result<Vec<Round<'a>>> {
    let has_repeats =
        layout.across == Across::Nothing || layout.fold.is_some() || !layout.repeats.is_empty();
    let labels = |entry: &ScoreCell<'a>| {
        let repeats =
            layout.repeats.iter().filter(|_| are_paired).map(|names| names.get(entry.row));
        Vec::from_iter(repeats.chain([entry.fold]).filter(|label| !label.is_empty()))
    };
    let mut rounds = Vec::new();
    for (labels, entries) in grouped(entries.iter().map(|&entry| (labels(entry), entry))) {
        let (first, mut seen) = (rounds.len(), vec![0; methods]);
        for entry in entries {
            let round = first + seen[entry.method];
            if round > first && !has_repeats {
                let name =
                    layout.method.as_ref().map_or(entry.dataset, |names| names.get(entry.row));
                bail!(file.error(format!(
                    "{} repeats the name {}; if such rows are folds or seeds, name a column that tells them apart with --fold-column",
                    file.place(entry.row),
                    quoted(name)
                )));
            }
            if round == rounds.len() {
                let name =
                    if labels.is_empty() { (round + 1).to_string() } else { labels.join("/") };
                rounds.push(Round { name, entries: vec![None; methods] });
            }
            rounds[round].entries[entry.method] = Some(entry);
            seen[entry.method] += 1;
        }
    }
    Ok(rounds)
}

fn refuse_gaps(file: &Table, dataset: &str, rounds: &[Round], methods: &[String]) -> Result<()> {
    const REMEDY: &str = "complete it, leave the method out with --methods, or compare on the rest with --complete-rows";
    for (method, name) in methods.iter().enumerate() {
        let own = || rounds.iter().filter_map(|round| round.entries[method]);
        if let Some(entry) = own().find(|entry| entry.score.is_nan()) {
            bail!(file.cell_error(
                entry.row,
                entry.column,
                format!("the score is missing; {REMEDY}")
            ));
        }
        let (count, needed) = (own().count(), rounds.len());
        if count < needed {
            let place =
                if dataset.is_empty() { String::new() } else { format!(" on {}", quoted(dataset)) };
            bail!(file.error(format!(
                "{} has {count} of the {needed} scores that it needs{place}; {REMEDY}",
                quoted(name)
            )));
        }
    }
    Ok(())
}

fn test_to_train(
    file: &Table,
    layout: &ScoreLayout,
    entries: &[ScoreCell],
    options: &Options,
) -> Result<f64> {
    if let Some(share) = options.test_share {
        ensure!(
            (0.0..1.0).contains(&share),
            "--test-share must be at least 0 and below 1, but is {share}"
        );
        return Ok(share / (1.0 - share));
    }
    let folds: BTreeSet<_> =
        entries.iter().map(|entry| fold_number(entry.fold).ok_or(entry.fold)).collect();
    ensure!(
        folds.len() > 1 && (folds.len() <= MOST_FOLDS || !layout.repeats.is_empty()),
        file.error(
            "the scores are from a single data set, and the test must know how far its splits overlap. Give the \
             share of the rows that each split tests on as --test-share: 0.1 for 10-fold cross-validation, or 0 \
             for independent draws. If there are several data sets, name their column with --dataset-column"
        )
    );
    Ok(1.0 / (folds.len() - 1) as f64)
}
