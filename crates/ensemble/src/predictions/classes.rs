//! Matches the classes that the members predict with those of the target.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use ndarray::Array2;
use secateur_core::Classes;
use secateur_pruning::MAX_CLASSES;
use secateur_table::{Table, listed, quoted};

use crate::dataset::target::labels_among;

/// Columns of probabilities, each named `MEMBER:CLASS`.
pub struct ClassColumns {
    pub members: Vec<String>,
    pub classes: Vec<String>,
    /// The table's columns, by member and then by class.
    pub columns: Vec<usize>,
}

impl ClassColumns {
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
pub struct Matched {
    pub classes: Classes,
    predicted: usize,
    /// The true class of each row.
    pub truth: Vec<usize>,
}

impl Matched {
    /// Finds each class of the target, the only column of `truth`, among the `predicted` ones.
    pub fn new(mut predicted: Classes, truth: &Table, notes: &mut Vec<String>) -> Result<Self> {
        let cells = truth.labels(0)?;
        let actual = Classes::of(cells.levels());
        // The trees of a scikit-learn forest, and npy files, give positions in the sorted classes.
        if predicted.matches(&Classes::numbered(actual.count())) && !predicted.matches(&actual) {
            let (positions, names) = (listed(predicted.names()), listed(actual.names()));
            notes.push(format!("took the predicted classes {positions} for {names}"));
            predicted = actual.clone();
        }
        let classes = predicted.followed_by(&actual);
        Ok(Self { truth: labels_among(&cells, &classes), predicted: predicted.count(), classes })
    }

    /// Reads one column of labels a member, as members x rows.
    pub fn of_labels(
        table: &Table,
        truth: &Table,
        notes: &mut Vec<String>,
    ) -> Result<(Array2<usize>, Self)> {
        let mut seen = Numbering::default();
        let columns: Vec<_> =
            (0..table.columns().len()).map(|c| table.labels(c)).collect::<Result<_, _>>()?;
        for (column, cells) in columns.iter().enumerate() {
            cells.levels().iter().for_each(|level| _ = seen.number(level));
            ensure!(seen.names.len() <= MAX_CLASSES, table.column_error(column, NO_MEMBER));
            if let Some(row) = cells.codes().position(|code| code.is_none()) {
                bail!(table.cell_error(row, column, "the prediction is missing"));
            }
        }
        let predicted = Classes::of(&seen.names);
        let labels = columns.iter().flat_map(|cells| labels_among(cells, &predicted)).collect();
        let labels = Array2::from_shape_vec((columns.len(), table.rows()), labels)?;
        let matched = Self::new(predicted, truth, notes)?;

        let names = matched.classes.names();
        let mut is_actual = vec![false; names.len()];
        matched.truth.iter().for_each(|&class| is_actual[class] = true);
        for (column, labels) in labels.rows().into_iter().enumerate() {
            let mut unknown = labels.iter().enumerate().filter(|&(_, &label)| !is_actual[label]);
            // A rare class may be absent from the target, but a common one is a misspelling.
            if let Some((row, &label)) = unknown.next()
                && unknown.count() >= (table.rows() / 4).max(5)
            {
                let message =
                    format!("the target never has class {}; {NO_MEMBER}", quoted(&names[label]));
                bail!(table.cell_error(row, column, message));
            }
        }
        let absent = names.iter().zip(is_actual).filter(|(_, is)| !is).map(|(name, _)| name);
        if absent.clone().next().is_some() {
            notes.push(format!(
                "the members predict classes that the target never has: {}",
                listed(absent)
            ));
        }
        Ok((labels, matched))
    }

    /// The true classes, each of which must be one of the predicted ones.
    pub fn among_predicted(self, truth: &Table) -> Result<Vec<usize>> {
        let Some(row) = self.truth.iter().position(|&class| class >= self.predicted) else {
            return Ok(self.truth);
        };
        let names = self.classes.names();
        let (class, known) = (quoted(&names[self.truth[row]]), listed(&names[..self.predicted]));
        let message =
            format!("the members give no probability for class {class}, only for {known}");
        bail!(truth.cell_error(row, 0, message))
    }
}

const NO_MEMBER: &str =
    "a member must predict the target's classes, so leave other columns out with --drop";
