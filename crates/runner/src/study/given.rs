//! Splits that come with the data: a column of folds, or a file of test rows.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use secateur_core::split::Split;
use secateur_core::{Classes, Truth, pick};
use secateur_ensemble::{Cases, Dataset, Roles};
use secateur_table::{Encoded, Encoder, Options, Table, Unseen, listed, quoted};

/// Each fold is a list of rows, so a column of identifiers must not pass for one of folds.
const MAX_FOLDS: usize = 1_000;

pub enum Given {
    Folds(Vec<Split>),
    TestFile(Box<TestFile>),
}

/// Reads a data set whose `column` has each row's fold, and is no input.
pub fn read_folds(path: &Path, roles: &Roles, column: &str) -> Result<(Dataset, Given)> {
    // As an input it loses the same rows as the others do.
    let mut roles = roles.clone();
    ensure!(roles.target != column, "the target cannot be the column of folds");
    roles.drop.retain(|name| name != column);
    roles.categorical.push(column.to_owned());
    let mut dataset = Dataset::read(path, &roles)?;
    let table = &dataset.inputs;
    let few = || format!("the column {} must hold from 2 to {MAX_FOLDS} folds", quoted(column));
    let index = table.find(column).with_context(few)?;
    let cells = table.labels(index)?;
    let folds = Classes::of((0..table.rows()).filter_map(|row| cells.get(row)));
    ensure!((2..=MAX_FOLDS).contains(&folds.count()), few());
    let fold_of = |row| match cells.get(row) {
        None => bail!(table.cell_error(row, index, "the row has no fold; give it one")),
        // To scikit-learn, -1 means a row that is never tested.
        Some(fold) if fold.starts_with('-') => {
            bail!(table.cell_error(
                row,
                index,
                "a fold cannot be negative, since every row is tested"
            ))
        }
        Some(fold) => Ok(folds.position(fold).expect("every label is a fold")),
    };
    let fold_of: Vec<usize> = (0..table.rows()).map(fold_of).collect::<Result<_>>()?;
    let mut first_folds = BTreeMap::new();
    for (row, (group, fold)) in dataset.groups.iter().flatten().zip(&fold_of).enumerate() {
        if *first_folds.entry(group).or_insert(fold) != fold {
            bail!(table.cell_error(row, index, "an earlier row of its `group` is in another fold"));
        }
    }
    let others = Vec::from_iter((0..table.columns().len()).filter(|&other| other != index));
    dataset.inputs.keep_columns(&others);
    Ok((dataset, Given::Folds(Split::of_folds(&fold_of))))
}

/// The rows of a test file that have a target.
pub struct TestFile {
    table: Table,
    rows: Vec<usize>,
    target: Truth,
}

impl TestFile {
    /// Reads each column as `training` has it, so that the test rows decide nothing.
    pub fn read(
        path: &Path,
        training: &Dataset,
        roles: &Roles,
        note: &dyn Fn(&str),
    ) -> Result<Box<Self>> {
        let every_row = Vec::from_iter(0..training.rows());
        let mut options =
            Encoder::fit(&training.inputs, &every_row)?.options(roles.reading.clone());
        options.text.push(roles.target.clone());
        options.only.iter_mut().for_each(|only| only.push(roles.target.clone()));
        options.reading = roles.reading.clone();
        let table = Table::read_with(path, &Options { keep_empty_rows: false, ..options })?;
        table.notes().iter().for_each(|remark| note(remark));
        let column = table.index(&roles.target)?;
        let cells = table.labels(column)?;
        let rows = Vec::from_iter((0..table.rows()).filter(|&row| cells.code(row).is_some()));
        ensure!(!rows.is_empty(), table.column_error(column, "no row has a value for the target"));
        if let without @ 1.. = table.rows() - rows.len() {
            note(&format!("left out {without} test rows, which have no {}", quoted(&roles.target)));
        }
        let target = match training.target.classes() {
            None => Truth::Values(pick(&table.numbers(column)?, &rows)),
            Some(classes) => {
                let label = |&row: &usize| {
                    cells.get(row).and_then(|label| classes.position(label)).ok_or_else(|| {
                        let known = listed(classes.names());
                        table.cell_error(
                            row,
                            column,
                            format!("the training rows have only {known}"),
                        )
                    })
                };
                let labels = rows.iter().map(label).collect::<Result<_, _>>()?;
                Truth::Classes { labels, classes: classes.clone() }
            }
        };
        Ok(Box::new(Self { table, rows, target }))
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn encode(&self, encoder: &Encoder) -> Result<(Cases, Vec<Unseen>)> {
        let Encoded { matrix, unseen } = encoder.encode(&self.table, &self.rows)?;
        Ok((Cases::new(matrix, self.target.clone()), unseen))
    }
}
