//! Which of a file's columns name the data sets, the methods and the folds, and which hold scores.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use secateur_core::Metric;
use secateur_table::{Table, listed, quoted};

use super::Options;
use super::cells::{Names, holds_labels, holds_scores};
use super::headings::{self, fold_number, is_gain, is_one_of, is_spread, is_summary};
use crate::grouped::grouped;

/// Each row's names, and the columns with its scores.
pub struct ScoreLayout {
    pub dataset: Option<Names>,
    pub method: Option<Names>,
    pub fold: Option<Names>,
    /// One for each column of repeats or seeds.
    pub repeats: Vec<Names>,
    pub scores: Vec<usize>,
    pub across: Across,
    /// Names that may say what the scores measure, the most telling first.
    pub measures: Vec<Vec<String>>,
}

/// What the headings of the columns of scores name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Across {
    /// There is one such column.
    Nothing,
    Methods,
    Datasets,
    Folds,
}

/// The columns that have no role yet.
struct Free<'a> {
    file: &'a Table,
    columns: Vec<usize>,
}

impl<'a> Free<'a> {
    fn name(&self, column: usize) -> &'a str {
        &self.file.columns()[column].name
    }

    fn take(&mut self, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let place = self.columns.iter().position(|&column| wanted(column))?;
        Some(self.columns.remove(place))
    }

    fn named(&mut self, name: &Option<String>) -> Result<Option<usize>> {
        let Some(name) = name else { return Ok(None) };
        let column = self.file.index(name)?;
        let is_free = self.take(|free| free == column).is_some();
        ensure!(is_free, self.file.error(format!("two options name the column {}", quoted(name))));
        Ok(Some(column))
    }

    fn headed(&mut self, headings: &[&str], fits: impl Fn(usize) -> bool) -> Option<usize> {
        let columns = self.file.columns();
        headings.iter().find_map(|heading| {
            self.take(|column| is_one_of(&columns[column].name, &[heading]) && fits(column))
        })
    }

    fn those(&self, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        self.columns.iter().copied().filter(|&column| wanted(column)).collect()
    }

    fn listed(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| self.name(column)))
    }

    fn refuse_all_but_methods(&mut self) -> Result<()> {
        let file = self.file;
        if let Some(column) = self.take(|column| !holds_scores(file, column)) {
            let message = "it holds text and not scores. If there is a row for each score, name the \
                           columns with --dataset-column, --method-column and --score-column; \
                           otherwise name the methods with --methods";
            bail!(file.column_error(column, message));
        }
        let is_bookkeeping = |column: usize| {
            let name = &file.columns()[column].name;
            is_spread(name) || is_one_of(name, headings::SIZES) && holds_labels(file, column)
        };
        if let Some(column) = self.take(is_bookkeeping) {
            let message = "it looks like a size or a spread, and not a method; name the methods with --methods";
            bail!(file.column_error(column, message));
        }
        Ok(())
    }
}

impl ScoreLayout {
    pub fn find(file: &Table, options: &Options) -> Result<Self> {
        let mut free = Free { file, columns: (0..file.columns().len()).collect() };
        let (is_text, is_label) =
            (|column| !holds_scores(file, column), |column| holds_labels(file, column));
        let dataset = free.named(&options.dataset_column)?;
        let method = free.named(&options.method_column)?;
        let score = free.named(&options.score_column)?;
        let fold = free.named(&options.fold_column)?;

        let dataset = dataset
            .or_else(|| free.headed(headings::DATASETS, |column| column == 0 || is_label(column)));
        let method = method
            .or_else(|| {
                free.headed(headings::METHODS, |column| {
                    column == 0 && is_label(column) || is_text(column)
                })
            })
            .or_else(|| dataset.and_then(|_| free.headed(&["method"], |_| true)));
        let fold = fold.or_else(|| free.headed(headings::FOLDS, is_label)).or_else(|| {
            free.take(|column| {
                is_text(column) && Names::read(file, column).is_ok_and(|names| are_folds(&names))
            })
        });
        let repeats: Vec<usize> = std::iter::from_fn(|| {
            free.headed(headings::FOLDS, is_label)
                .or_else(|| free.headed(headings::REPEATS, is_label))
        })
        .collect();
        let dataset = dataset.or_else(|| {
            free.headed(headings::NAMES, |column| {
                is_text(column) || column == 0 && method.is_none() && fold.is_none()
            })
        });

        let read =
            |column: Option<usize>| column.map(|column| Names::read(file, column)).transpose();
        let mut layout = Self {
            dataset: read(dataset)?,
            method: read(method)?,
            fold: read(fold)?,
            repeats: repeats
                .iter()
                .map(|&column| Names::read(file, column))
                .collect::<Result<_>>()?,
            scores: Vec::new(),
            across: Across::Nothing,
            measures: Vec::new(),
        };
        for (&column, labels) in
            fold.iter().chain(&repeats).zip(layout.fold.iter().chain(&layout.repeats))
        {
            let is_training = |label: &String| is_one_of(label, &["train", "training"]);
            let message =
                "it mixes training scores with the others; keep only the rows of the test scores";
            ensure!(!labels.distinct.iter().any(is_training), file.column_error(column, message));
        }
        match (method, score) {
            (None, None) => layout.find_methods_across(free, options)?,
            (None, Some(_)) => {
                bail!(file.error("name the column of the methods with --method-column"))
            }
            (Some(_), _) => layout.find_scores(free, score)?,
        }
        Ok(layout)
    }

    /// The methods are the columns.
    fn find_methods_across(&mut self, mut free: Free, options: &Options) -> Result<()> {
        if self.dataset.is_none() {
            self.name_rows(&mut free, options)?;
        }
        if options.methods.is_empty() {
            free.refuse_all_but_methods()?;
        }
        let headings = free.columns.iter().map(|&column| free.name(column).to_owned());
        self.measures.push(headings.collect());
        (self.scores, self.across) = (free.columns, Across::Methods);
        Ok(())
    }

    /// No heading tells what the rows are, so they go by their text, their names or their places.
    fn name_rows(&mut self, free: &mut Free, options: &Options) -> Result<()> {
        let file = free.file;
        let is_split = self.fold.is_some() || !self.repeats.is_empty();
        let column = free.take(|column| !holds_scores(file, column));
        self.measures.extend(column.map(|column| vec![free.name(column).to_owned()]));
        let names = column.map(|column| Names::read(file, column)).transpose()?;
        match names.or_else(|| Names::of_rows(file)) {
            Some(names) if !is_split && are_folds(&names) => self.fold = Some(names),
            Some(names) if column.is_some() || !is_split => self.dataset = Some(names),
            _ if is_split => {}
            _ => {
                if let Some(&first) = free.columns.first()
                    && options.methods.is_empty()
                    && counts_rows(file, first)
                {
                    let message = "it counts the rows, and is hardly a method; name it with \
                                   --dataset-column or --fold-column, or name the methods with --methods";
                    bail!(file.column_error(first, message));
                }
                self.dataset =
                    Some((0..file.rows()).map(|row| file.place(row).to_string()).collect());
            }
        }
        Ok(())
    }

    /// A column names the methods.
    fn find_scores(&mut self, mut free: Free, named: Option<usize>) -> Result<()> {
        let file = free.file;
        let numeric = free.those(|column| holds_scores(file, column));
        let folds = free.those(|column| fold_number(free.name(column)).is_some());
        let is_long = self.dataset.is_some()
            || self.fold.is_some()
            || !self.repeats.is_empty()
            || self.method.as_ref().is_some_and(|methods| methods.distinct.len() < file.rows());
        let named = named.or_else(|| free.headed(&["testerror"], |_| true));
        (self.scores, self.across) = match (named, numeric.as_slice()) {
            (Some(column), _) => (vec![column], Across::Nothing),
            _ if folds.len() > 1 && self.fold.is_none() => (folds, Across::Folds),
            (_, &[column]) if is_long => (vec![column], Across::Nothing),
            (_, []) => bail!(file.error("there are no scores")),
            _ if is_long => bail!(file.error(format!(
                "the scores could be in any of {}; name one with --score-column",
                free.listed(&numeric)
            ))),
            _ => {
                let is_measure =
                    |column| is_gain(free.name(column)).is_some() && !is_summary(free.name(column));
                let measures = free.those(is_measure);
                let message = format!(
                    "the columns {} are measures and not data sets; the tests need one measure on several data sets or folds",
                    free.listed(&measures)
                );
                ensure!(measures.len() < 2, file.error(message));
                (free.columns.clone(), Across::Datasets)
            }
        };
        free.columns.retain(|column| !self.scores.contains(column));
        if self.across != Across::Datasets {
            self.measures.push(vec![free.name(self.scores[0]).to_owned()]);
        }
        if let Some(&column) =
            free.those(|column| is_one_of(free.name(column), headings::METRICS)).first()
        {
            self.measures.push(Vec::from_iter(Names::read(file, column)?.distinct));
        }
        self.refuse_mixtures(&free)
    }

    /// Rows with the same names are averaged as repeats. That would be wrong if another column tells
    /// them apart, as one of measures or of settings does.
    fn refuse_mixtures(&self, free: &Free) -> Result<()> {
        let file = free.file;
        let candidates = free.those(|column| holds_labels(file, column));
        if candidates.is_empty() {
            return Ok(());
        }
        let lists =
            || [&self.dataset, &self.method, &self.fold].into_iter().flatten().chain(&self.repeats);
        let key = |row: usize| Vec::from_iter(lists().map(|names| names.codes[row]));
        let groups = grouped((0..file.rows()).map(|row| (key(row), row)));
        let most = groups.values().map(Vec::len).max().unwrap_or(0);
        for column in candidates.into_iter().filter(|_| most > 1) {
            let Ok(labels) = file.labels(column) else { continue };
            let distinct = |rows: &Vec<usize>| {
                rows.iter().map(|&row| labels.code(row)).collect::<BTreeSet<_>>().len()
            };
            let varies = groups.values().any(|rows| distinct(rows) > 1);
            if varies && labels.levels().len() <= most {
                let message = "it tells apart scores of one method, which would be averaged. If it names data sets, \
                               give it as --dataset-column, and if folds or seeds as --fold-column; otherwise keep \
                               only the rows with one of its values";
                bail!(file.column_error(column, message));
            }
        }
        Ok(())
    }
}

/// The metric in a column of a study's scores.csv, but for `test_error`, which can be either of two.
pub fn study_metric(file: &Table, column: usize) -> Option<Metric> {
    let is_study =
        ["size", "train_error", "test_error"].iter().all(|name| file.find(name).is_some());
    let name = file.columns()[column]
        .name
        .strip_prefix("test_")
        .filter(|&name| is_study && name != "error")?;
    name.replace('_', "-").parse().ok()
}

fn are_folds(names: &Names) -> bool {
    let mut others = names.distinct.iter().filter(|name| !is_summary(name)).peekable();
    others.peek().is_some() && others.all(|name| fold_number(name).is_some())
}

/// Whether the column goes up by one from row to row.
fn counts_rows(file: &Table, column: usize) -> bool {
    let counts = |numbers: &[f64]| {
        numbers.len() > 3 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
    };
    holds_labels(file, column) && file.numbers(column).is_ok_and(|numbers| counts(&numbers))
}
