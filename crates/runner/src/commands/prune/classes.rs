//! Matches the classes that the members predict with those of the target.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail, ensure};
use ndarray::Array2;
use secateur_pruning::MAX_CLASSES;
use secateur_table::{Table, listed, quoted};

/// Columns of probabilities, each named `MEMBER:CLASS`.
pub struct Grid {
    pub members: Vec<String>,
    pub classes: Vec<String>,
    /// The table's columns, by member and then by class.
    pub columns: Vec<usize>,
}

impl Grid {
    /// `None` unless some member has columns for two classes.
    pub fn of(table: &Table) -> Result<Option<Self>> {
        let (mut members, mut classes) = (Numbering::default(), Numbering::default());
        let (mut cells, mut stray) = (HashMap::new(), None);
        for (index, column) in table.columns().iter().enumerate() {
            match column.name.rsplit_once(':') {
                Some((member, class)) => {
                    let cell = (members.number(member.trim()), classes.number(class.trim()));
                    cells.insert(cell, index);
                }
                None => stray = stray.or(Some(index)),
            }
        }
        if cells.len() == members.names.len() {
            return Ok(None);
        }
        if let Some(column) = stray {
            bail!(table.column_error(
                column,
                "the other columns are named `MEMBER:CLASS`; leave this one out with --drop"
            ));
        }
        let mut columns = Vec::new();
        for (m, member) in members.names.iter().enumerate() {
            for (c, class) in classes.names.iter().enumerate() {
                let missing = || {
                    table.error(format!(
                        "member {} has no column for class {}",
                        quoted(member),
                        quoted(class)
                    ))
                };
                columns.push(*cells.get(&(m, c)).ok_or_else(missing)?);
            }
        }
        Ok(Some(Self { members: members.names, classes: classes.names, columns }))
    }
}

/// Numbers names in the order in which they are first seen.
#[derive(Default)]
struct Numbering {
    names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Numbering {
    fn number(&mut self, name: &str) -> usize {
        *self.numbers.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }
}

/// The classes that are predicted, then any that only the target has.
pub struct Classes {
    numbering: Numbering,
    predicted: usize,
    /// The true class of each row.
    pub truth: Vec<usize>,
}

impl Classes {
    /// Finds each class of the target, the only column of `truth`, among the `predicted` ones.
    pub fn matched(predicted: &[String], truth: &Table, notes: &mut Vec<String>) -> Result<Self> {
        let cells = truth.labels(0)?;
        let mut actual: Vec<String> = cells.levels().iter().map(|level| spelling(level)).collect();
        let of_level = actual.clone();
        actual.dedup();
        let mut predicted: Vec<String> = predicted.iter().map(|name| spelling(name)).collect();

        // The trees of a scikit-learn forest, and npy files, give positions in the sorted classes.
        let positions: Vec<String> =
            (0..actual.len()).map(|position| position.to_string()).collect();
        if predicted == positions && predicted != actual {
            notes.push(format!(
                "took the predicted classes {} for {}",
                listed(&positions),
                listed(&actual)
            ));
            predicted = actual;
        }
        let mut numbering = Numbering::default();
        for name in &predicted {
            let known = numbering.names.len();
            ensure!(
                numbering.number(name) == known,
                "class {} is spelled in two ways",
                quoted(name)
            );
        }
        let classes: Vec<usize> = of_level.iter().map(|name| numbering.number(name)).collect();
        let truth = cells.codes().flatten().map(|level| classes[level]).collect();
        Ok(Self { numbering, predicted: predicted.len(), truth })
    }

    /// Reads one column of labels a member, as members x rows.
    pub fn of_labels(
        table: &Table,
        truth: &Table,
        notes: &mut Vec<String>,
    ) -> Result<(Array2<usize>, Self)> {
        let mut seen = Numbering::default();
        let mut labels = Array2::zeros((table.columns().len(), table.rows()));
        for (column, mut labels) in labels.rows_mut().into_iter().enumerate() {
            let cells = table.labels(column)?;
            let numbers: Vec<usize> =
                cells.levels().iter().map(|level| seen.number(&spelling(level))).collect();
            ensure!(seen.names.len() <= MAX_CLASSES, table.column_error(column, NO_MEMBER));
            for (row, (label, code)) in labels.iter_mut().zip(cells.codes()).enumerate() {
                *label = numbers[code
                    .ok_or_else(|| table.cell_error(row, column, "the prediction is missing"))?];
            }
        }
        // Sorted, so that the order of the rows has no say in a tied vote.
        let key = |name: &String| (name.parse::<i64>().unwrap_or(i64::MAX), name.clone());
        let sorted: BTreeMap<_, usize> = seen.names.iter().map(key).zip(0..).collect();
        let mut ranks = vec![0; sorted.len()];
        sorted.values().enumerate().for_each(|(rank, &number)| ranks[number] = rank);
        labels.mapv_inplace(|number| ranks[number]);
        let classes =
            Self::matched(&Vec::from_iter(sorted.into_keys().map(|(_, name)| name)), truth, notes)?;

        let mut is_actual = vec![false; classes.names().len()];
        classes.truth.iter().for_each(|&class| is_actual[class] = true);
        for (column, labels) in labels.rows().into_iter().enumerate() {
            let mut unknown = labels.iter().enumerate().filter(|&(_, &label)| !is_actual[label]);
            // A rare class may be absent from the target, but a common one is a misspelling.
            if let Some((row, &label)) = unknown.next()
                && unknown.count() >= (table.rows() / 4).max(5)
            {
                let message = format!(
                    "the target never has class {}; {NO_MEMBER}",
                    quoted(&classes.names()[label])
                );
                bail!(table.cell_error(row, column, message));
            }
        }
        let absent: Vec<_> = classes
            .names()
            .iter()
            .zip(is_actual)
            .filter(|(_, is)| !is)
            .map(|(name, _)| name)
            .collect();
        if !absent.is_empty() {
            notes.push(format!(
                "the members predict classes that the target never has: {}",
                listed(absent)
            ));
        }
        Ok((labels, classes))
    }

    pub fn names(&self) -> &[String] {
        &self.numbering.names
    }

    /// The true classes, each of which must be one of the predicted ones.
    pub fn among_predicted(self, truth: &Table) -> Result<Vec<usize>> {
        let Some(row) = self.truth.iter().position(|&class| class >= self.predicted) else {
            return Ok(self.truth);
        };
        let (class, known) =
            (quoted(&self.names()[self.truth[row]]), listed(&self.names()[..self.predicted]));
        bail!(truth.cell_error(
            row,
            0,
            format!("the members give no probability for class {class}, only for {known}")
        ))
    }
}

const NO_MEMBER: &str =
    "a member must predict the target's classes, so leave other columns out with --drop";

/// One spelling for `1`, `01` and `1.0`.
fn spelling(label: &str) -> String {
    match label.parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).to_string(),
        _ => label.into(),
    }
}
