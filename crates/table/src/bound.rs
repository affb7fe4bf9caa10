//! Applies a fitted encoder to a table, which need not be the one it learned from.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use ndarray::Array2;

use crate::names::Names;
use crate::number::Notation;
use crate::{Coding, Encoder, Error, Input, Labels, Table, TimeKind, Values, listed, quoted, time};

/// Levels of one column that training did not see. Displays as a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unseen {
    /// The column's name.
    pub column: String,
    /// The new levels.
    pub levels: Vec<String>,
    /// How many rows hold one.
    pub rows: usize,
    /// What they count as.
    stand_in: &'static str,
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "column {} holds levels that training did not see ({}) in {} of its rows; \
             they count as {}",
            quoted(&self.column),
            listed(&self.levels),
            self.rows,
            self.stand_in
        )
    }
}

impl Encoder {
    /// Finds and checks the columns once, so that a large table can be encoded in blocks.
    pub fn bind<'a>(&'a self, table: &'a Table) -> Result<Bound<'a>, Error> {
        let cells = (self.inputs.iter().zip(self.find_columns(table)?))
            .map(|(input, column)| match &input.coding {
                &Coding::Number { fill } => Ok(BoundColumn::Numbers(plain_numbers(table, column)?, fill)),
                &Coding::Time { kind, fill, .. } => Ok(BoundColumn::Numbers(seconds(table, column, kind)?, fill)),
                Coding::Levels { levels, fill } => {
                    let labels = table.labels(column)?;
                    if let Some(word) = labels.assumed_missing.iter().find(|word| levels.contains(word)) {
                        let problem = format!(
                            "{} is a level of the model and also a word for missing; set --missing to \
                             that word, or to \"\" if it is the level",
                            quoted(word)
                        );
                        return Err(table.column_error(column, problem));
                    }
                    let known = match_levels(labels.levels(), levels, table.notation);
                    Ok(BoundColumn::Labels { labels, known, fill: *fill })
                }
            })
            .collect::<Result<_, Error>>()?;
        Ok(Bound { encoder: self, cells })
    }

    fn find_columns(&self, table: &Table) -> Result<Vec<usize>, Error> {
        let columns = Names::new(table.columns().iter().map(|column| &column.name));
        let inputs = Names::new(self.inputs.iter().map(|input| &input.name));
        let (mut found, mut absent) = (Vec::new(), Vec::new());
        for (index, Input { name, .. }) in self.inputs.iter().enumerate() {
            // Where two inputs differ only by case, one must not stand in for the other.
            let is_ours =
                |&column: &usize| inputs.find(&table.columns()[column].name) == Some(index);
            match columns.find(name).filter(is_ours) {
                Some(column) => found.push(column),
                None => absent.push(name),
            }
        }
        if absent.is_empty() {
            return Ok(found);
        }
        let is_numbered = absent.iter().all(|name| name.parse::<usize>().is_ok());
        let advice = if is_numbered { "; if the file has no header, set --no-header" } else { "" };
        Err(table
            .error(format!("the model needs columns that are missing: {}{advice}", listed(absent))))
    }
}

fn plain_numbers(table: &Table, column: usize) -> Result<Cow<'_, [f64]>, Error> {
    if let Values::Times(kind, _) = table.columns()[column].values {
        let problem =
            format!("it holds {}, but the model learned from plain numbers", kind.plural());
        return Err(table.column_error(column, problem));
    }
    table.numbers(column)
}

fn seconds(table: &Table, column: usize, kind: TimeKind) -> Result<Cow<'_, [f64]>, Error> {
    if table.columns()[column].values.missing() == table.rows() {
        return Ok(vec![f64::NAN; table.rows()].into());
    }
    match table.times(column)? {
        (found, seconds) if found == kind => Ok(seconds),
        (found, _) => {
            let problem = format!(
                "it holds {}, but the model learned from {}",
                found.plural(),
                kind.plural()
            );
            Err(table.column_error(column, problem))
        }
    }
}

/// The index in `known` of each of `levels`. Spreadsheets and pandas respell `01` as `1` or `1.0`,
/// `true` as `TRUE`, and a date with its midnight. So such a level also matches the only known one
/// of the same value.
fn match_levels(levels: &[String], known: &[String], notation: Notation) -> Vec<Option<usize>> {
    let value = |level: &str, notation: Notation| {
        let truth = level.to_ascii_lowercase().parse::<bool>().ok().map(f64::from);
        // Longer codes may differ beyond the digits that a float holds.
        let number = notation.parse(level).filter(|x| x.abs() < 1e15);
        let plain = truth.or(number).map(|value| (None, value));
        let (kind, value) =
            plain.or_else(|| time::parse(level, None).map(|(kind, at)| (Some(kind), at)))?;
        Some((kind, value.to_bits()))
    };
    let by_spelling: HashMap<_, _> = known.iter().zip(0..).collect();
    let mut by_value = HashMap::new();
    for (index, level) in known.iter().enumerate() {
        if let Some(value) = value(level, Notation::PLAIN) {
            by_value.entry(value).and_modify(|only| *only = None).or_insert(Some(index));
        }
    }
    let respelled = |level| *by_value.get(&value(level, notation)?)?;
    levels.iter().map(|l| by_spelling.get(l).copied().or_else(|| respelled(l))).collect()
}

/// An [`Encoder`] with its columns found in one table.
#[derive(Debug)]
pub struct Bound<'a> {
    encoder: &'a Encoder,
    cells: Vec<BoundColumn<'a>>,
}

#[derive(Debug)]
enum BoundColumn<'a> {
    Numbers(Cow<'a, [f64]>, f64),
    Labels { labels: Cow<'a, Labels>, known: Vec<Option<usize>>, fill: usize },
}

impl Bound<'_> {
    /// The matrix of `rows` by inputs.
    pub fn matrix(&self, rows: &[usize]) -> Array2<f64> {
        let raw = self.encoder.raw;
        let mut matrix = Array2::zeros((rows.len(), self.encoder.width()));
        for (mut encoded, &row) in matrix.outer_iter_mut().zip(rows) {
            let mut start = 0;
            for (cells, input) in self.cells.iter().zip(&self.encoder.inputs) {
                match cells {
                    BoundColumn::Numbers(numbers, fill) => {
                        let number =
                            if numbers[row].is_nan() && !raw { *fill } else { numbers[row] };
                        encoded[start] = number;
                        if let Coding::Time { parts, .. } = &input.coding {
                            for (part, at) in parts.iter().zip(start + 1..) {
                                encoded[at] = part.of(number);
                            }
                        }
                    }
                    BoundColumn::Labels { labels, known, fill } => {
                        let level = labels.code(row).and_then(|code| known[code]);
                        if raw {
                            encoded[start] = level.map_or(f64::NAN, |level| level as f64);
                        } else if let level @ 1.. = level.unwrap_or(*fill) {
                            encoded[start + level - 1] = 1.0;
                        }
                    }
                }
                start += input.coding.width(raw);
            }
        }
        matrix
    }

    /// A sentence for each column with values that are further outside the training range than that
    /// range is wide.
    pub fn far_outside(&self, table: &Table) -> Vec<String> {
        let warning = |(cells, input): (&BoundColumn, &Input)| {
            let (BoundColumn::Numbers(numbers, _), Some([low, high])) = (cells, input.range) else {
                return None;
            };
            let is_far = |x: f64| low < high && (x < low - (high - low) || x > high + (high - low));
            let first = numbers.iter().position(|&x| is_far(x))?;
            let [value, low, high] = [numbers[first], low, high].map(|x| match input.coding {
                Coding::Time { kind, .. } => kind.spell(x),
                _ => x.to_string(),
            });
            Some(format!(
                "column {} is far outside its training range, {low} to {high}, in {} of its rows, \
                 first on {} ({value}); predictions there are guesses",
                quoted(&input.name),
                numbers.iter().filter(|&&x| is_far(x)).count(),
                table.place(first)
            ))
        };
        self.cells.iter().zip(&self.encoder.inputs).filter_map(warning).collect()
    }

    /// One warning for each column in which `rows` hold levels that training did not see.
    pub fn unseen(&self, rows: &[usize]) -> Vec<Unseen> {
        let warning = |(cells, input): (&BoundColumn, &Input)| {
            let BoundColumn::Labels { labels, known, .. } = cells else {
                return None;
            };
            let is_new = |&row: &usize| labels.code(row).is_some_and(|code| known[code].is_none());
            let new: Vec<_> = rows.iter().copied().filter(is_new).collect();
            (!new.is_empty()).then(|| Unseen {
                column: input.name.clone(),
                levels: labels.select(&new).levels().to_vec(),
                rows: new.len(),
                stand_in: if self.encoder.raw { "missing" } else { "its missing cells do" },
            })
        };
        self.cells.iter().zip(&self.encoder.inputs).filter_map(warning).collect()
    }
}
