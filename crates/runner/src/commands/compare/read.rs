//! A file of scores, in either layout, as one score for each method on each data set.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use secateur_report::spreadsheet::unescape;
use secateur_stats::{Scale, mean};
use secateur_table::{Labels, Table, Values, listed, quoted};

use crate::progress::{note, warn};
use crate::reports::across::{ScoreKind, ScoreTable};

/// Headings that mark the first column as the data sets' names, even if those are numbers.
const NAME_HEADINGS: [&str; 9] =
    ["dataset", "datasets", "datasetid", "data", "problem", "task", "taskid", "id", "name"];
/// Headings that show that the rows are methods, and the columns data sets.
const METHOD_HEADINGS: [&str; 4] = ["method", "methods", "algorithm", "algorithms"];
/// Names of rows and columns that sum up the others, and would be counted as evidence.
const SUMMARIES: [&str; 10] = [
    "mean",
    "average",
    "avg",
    "median",
    "total",
    "rank",
    "meanrank",
    "averagerank",
    "avgrank",
    "wins",
];

pub struct Scores {
    pub table: ScoreTable,
    /// Whether the file is a study's scores.csv.
    pub from_study: bool,
}

/// Reads the scores of the `wanted` methods, or of all if none is named.
pub fn read(path: &Path, wanted: &[String]) -> Result<Scores> {
    let file = Table::read(path)?;
    file.notes().iter().for_each(note);
    match (file.find("dataset"), file.find("method")) {
        (Some(dataset), Some(method)) => long(&file, dataset, method, wanted),
        _ => Ok(Scores { table: wide(&file, wanted)?, from_study: false }),
    }
}

/// A row for each score. Several for one method on one data set are folds, and are averaged.
fn long(file: &Table, dataset: usize, method: usize, wanted: &[String]) -> Result<Scores> {
    let study_column = file.find("test_error");
    let is_index = |column| ["repeat", "fold"].iter().any(|name| file.find(name) == Some(column));
    let others = (0..file.columns().len()).filter(|&c| c != dataset && c != method && !is_index(c));
    let column = match (study_column, &others.collect::<Vec<_>>()[..]) {
        (Some(column), _) | (None, &[column]) => column,
        _ => bail!(file.error(
            "a table with the columns \"dataset\" and \"method\" needs just one column of scores, \
             or one called \"test_error\""
        )),
    };
    let scores = file.complete_numbers(column)?;
    let (dataset_of, method_of) = (names(file, dataset)?, names(file, method)?);
    let mut folds: BTreeMap<(&String, &String), Vec<f64>> = BTreeMap::new();
    for (key, &score) in dataset_of.iter().zip(&method_of).zip(scores.iter()) {
        folds.entry(key).or_default().push(score);
    }

    let (datasets, methods) = (distinct(&dataset_of), distinct(&method_of));
    let methods: Vec<String> =
        choose(file, &methods, wanted)?.iter().map(|&i| methods[i].clone()).collect();
    let mut rows = Vec::new();
    for dataset in &datasets {
        let scores = |method| folds.get(&(dataset, method)).map_or(&[][..], Vec::as_slice);
        let most = methods.iter().map(|method| scores(method).len()).fold(1, usize::max);
        if let Some(method) = methods.iter().find(|method| scores(method).len() < most) {
            bail!(file.error(format!(
                "{} has {} of the {most} scores that it needs on {}; complete it, or leave it out \
                 with --methods",
                quoted(method),
                scores(method).len(),
                quoted(dataset)
            )));
        }
        rows.push(methods.iter().map(|method| mean(scores(method).iter().copied())).collect());
    }

    let from_study = study_column.is_some();
    let stems: Vec<_> = datasets.iter().filter_map(|name| Some(name.split_once('/')?.0)).collect();
    if from_study && stems.iter().collect::<BTreeSet<_>>().len() < stems.len() {
        warn(
            "variants of one data set count as separate data sets here, which overstates \
             significance; the study's own report averages them",
        );
    }
    let are_rates = from_study && scores.iter().all(|&score| is_share_of_rows(score));
    let kind = if are_rates { ScoreKind::ErrorRate } else { ScoreKind::Loss };
    Ok(Scores {
        table: ScoreTable { datasets, methods, rows, scale: Scale::Raw, kind },
        from_study,
    })
}

/// Whether the score is a count over a number of test rows, as an error rate is and a mean squared
/// error hardly ever. If so, it is one of the convergents of its continued fraction.
fn is_share_of_rows(score: f64) -> bool {
    const MOST_ROWS: f64 = 1e6;
    let (mut rest, mut before, mut rows) = (score, 0.0, 1.0);
    while (0.0..=1.0).contains(&score) && rows <= MOST_ROWS {
        let count = score * rows;
        if (count - count.round()).abs() <= 4.0 * f64::EPSILON * count {
            return true;
        }
        rest = 1.0 / rest.fract();
        (before, rows) = (rows, rest.floor() * rows + before);
    }
    false
}

/// A row for each data set and a column for each method, or the other way round.
fn wide(file: &Table, wanted: &[String]) -> Result<ScoreTable> {
    let Some(first) = file.columns().first() else { bail!(file.error("there are no scores")) };
    let is_turned = is_one_of(&first.name, &METHOD_HEADINGS);
    let has_names =
        is_turned || is_one_of(&first.name, &NAME_HEADINGS) || !file.is_mostly_numbers(0);
    let row_names: Vec<String> = match file.row_names().map(|column| &column.values) {
        _ if has_names => names(file, 0)?,
        Some(Values::Text(labels)) => texts(labels).map(Option::unwrap_or_default).collect(),
        _ => (0..file.rows()).map(|row| file.place(row).to_string()).collect(),
    };
    let columns = &file.columns()[usize::from(has_names)..];
    let column_names: Vec<String> =
        columns.iter().map(|column| unescape(&column.name).to_owned()).collect();

    let (datasets, methods) = if is_turned {
        note("the rows are taken as methods, and the columns as data sets");
        (&column_names, &row_names)
    } else {
        (&row_names, &column_names)
    };
    let mut seen = BTreeSet::new();
    if let Some(row) = row_names.iter().position(|name| !seen.insert(name)) {
        bail!(file.error(format!(
            "{} repeats the name {}; the tests need one row for each, so average its folds first",
            file.place(row),
            quoted(&row_names[row])
        )));
    }
    // A method may well be called `mean` or `median`, so only data sets are taken for summaries.
    let (summaries, kept): (Vec<usize>, Vec<usize>) =
        (0..datasets.len()).partition(|&i| is_one_of(&datasets[i], &SUMMARIES));
    if !summaries.is_empty() {
        let names = listed(summaries.iter().map(|&i| &datasets[i]));
        warn(format!("left out {names}, as a summary and not a data set; rename it to keep it"));
    }
    let chosen = choose(file, methods, wanted)?;

    let (rows, columns) = if is_turned { (&chosen, &kept) } else { (&kept, &chosen) };
    let mut file = file.clone();
    file.keep_columns(
        &columns.iter().map(|column| column + usize::from(has_names)).collect::<Vec<_>>(),
    );
    file.keep_rows(rows)?;
    let by_column = file.into_matrix(&(0..columns.len()).collect::<Vec<_>>())?;
    let by_dataset = if is_turned { by_column } else { by_column.reversed_axes() };
    Ok(ScoreTable {
        datasets: kept.iter().map(|&i| datasets[i].clone()).collect(),
        methods: chosen.iter().map(|&i| methods[i].clone()).collect(),
        rows: by_dataset.outer_iter().map(|row| row.to_vec()).collect(),
        scale: Scale::Raw,
        kind: ScoreKind::Loss,
    })
}

/// The positions of the wanted methods.
fn choose(file: &Table, methods: &[String], wanted: &[String]) -> Result<Vec<usize>> {
    for name in wanted {
        let message =
            || format!("there is no method {}; the methods are {}", quoted(name), listed(methods));
        ensure!(methods.contains(name), file.error(message()));
    }
    Ok((0..methods.len()).filter(|&i| wanted.is_empty() || wanted.contains(&methods[i])).collect())
}

fn is_one_of(name: &str, words: &[&str]) -> bool {
    let letters = name.replace(|c: char| !c.is_alphanumeric(), "");
    words.contains(&letters.to_lowercase().as_str())
}

fn texts(labels: &Labels) -> impl Iterator<Item = Option<String>> {
    let levels = labels.levels();
    labels.codes().map(|code| Some(unescape(&levels[code?]).to_owned()))
}

fn names(file: &Table, column: usize) -> Result<Vec<String>> {
    let labels = file.labels(column)?;
    let name = |(row, text): (usize, Option<String>)| {
        text.ok_or_else(|| file.cell_error(row, column, "the name is missing").into())
    };
    texts(&labels).enumerate().map(name).collect()
}

/// Each name once, in the order of first appearance.
fn distinct(names: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.iter().filter(|&name| seen.insert(name)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::is_share_of_rows;

    #[test]
    fn error_rates_are_told_from_squared_errors() {
        for rows in [1, 7, 21, 548, 99_991] {
            let mut counts = (0..=rows).step_by(rows as usize / 500 + 1);
            assert!(counts.all(|count| is_share_of_rows(f64::from(count) / f64::from(rows))));
        }
        for score in [std::f64::consts::FRAC_1_PI, 0.254_136_789_123_4, 1.5, -0.5] {
            assert!(!is_share_of_rows(score));
        }
    }
}
