//! Matches a table's columns, levels and labels to a foreign model's inputs, codes and classes.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use ndarray::{Array2, aview1};
use secateur_core::Classes;
use secateur_table::{Labels, Table, Values, listed, quoted};
use serde_json::Value;

use super::lightgbm::stored_name;
use super::{Foreign, Format, StoredLevels};
use crate::memory;
use crate::shrink::{Labelled, Targets};

/// What a table's columns are for.
#[derive(Clone, Debug, Default)]
pub struct ForeignRoles {
    /// The target and the weights.
    pub targets: Targets,
    /// Columns that are not inputs. It matters where the model does not name its own.
    pub drop: Vec<String>,
    /// The label of each of the model's classes. By default, the training labels in rising order.
    pub classes: Option<Vec<String>>,
}

/// How tables are read for a model, as settled on its training rows.
pub struct Columns<'a> {
    model: &'a Foreign,
    targets: &'a Targets,
    /// Each input's column, and the labels of its codes if it has any.
    inputs: Vec<(String, Option<Vec<String>>)>,
    classes: Option<Classes>,
}

impl<'a> Columns<'a> {
    /// Finds the model's inputs and classes in the table that it was trained on.
    pub fn of(model: &'a Foreign, training: &Table, roles: &'a ForeignRoles) -> Result<Self> {
        let columns = input_columns(model, training, roles)?;
        let names = columns.iter().map(|&column| training.columns()[column].name.clone());
        let inputs = names.zip(levels(model, training, &columns)?).collect();
        let is_idle = model.classes.is_none() && roles.classes.is_some();
        ensure!(!is_idle, "--classes is for a classifier, and this model predicts a number");
        let classes = model.classes.map(|count| classes(count, training, roles)).transpose()?;
        Ok(Self { model, targets: &roles.targets, inputs, classes })
    }

    /// The model's classes, or `None` for regression.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_ref()
    }

    /// A table's rows, [prepared](Foreign::prepare) for the model.
    pub fn rows(&self, table: &Table) -> Result<Labelled> {
        memory::require(
            8.0 * table.rows() as f64 * self.inputs.len() as f64,
            "the table of inputs",
        )?;
        let mut inputs = Array2::zeros((table.rows(), self.inputs.len()));
        for (mut cells, (name, levels)) in inputs.columns_mut().into_iter().zip(&self.inputs) {
            let column = table.index(name)?;
            cells.assign(&aview1(&match levels {
                Some(levels) => codes(table, column, levels)?,
                None => numbers(table, column)?,
            }));
        }
        self.model.prepare(inputs.view_mut())?;
        let (truth, weights) = self.targets.read(table, self.classes.as_ref())?;
        Ok(Labelled { inputs, truth, weights })
    }
}

fn input_columns(model: &Foreign, table: &Table, roles: &ForeignRoles) -> Result<Vec<usize>> {
    let Targets { target, weight } = &roles.targets;
    let target = table.index(target)?;
    let names: Option<Vec<_>> = model.inputs.iter().map(|input| input.name.as_ref()).collect();
    if let Some(names) = names {
        ensure!(roles.drop.is_empty(), "--drop is not needed: the model names its inputs");
        let columns = table.columns().iter().enumerate();
        let mut by_name = HashMap::<_, _>::from_iter(
            columns.clone().map(|(at, column)| (stored_name(&column.name), at)),
        );
        by_name.extend(columns.map(|(at, column)| (column.name.clone(), at)));
        let find = |name: &String| by_name.get(name).copied().map_or_else(|| table.index(name), Ok);
        let columns = names.into_iter().map(find).collect::<Result<Vec<_>, _>>()?;
        ensure!(
            !columns.contains(&target),
            table.column_error(target, "it is an input of the model, and cannot be its target")
        );
        return Ok(columns);
    }
    let others = roles.drop.iter().chain(weight).map(|name| table.index(name));
    let others = others.collect::<Result<Vec<_>, _>>()?;
    let is_input =
        |at: &usize| *at != target && !others.contains(at) && !table.columns()[*at].is_index;
    let columns = Vec::from_iter((0..table.columns().len()).filter(is_input));
    let (found, expected) = (columns.len(), model.inputs.len());
    ensure!(
        found == expected,
        table.error(format!(
            "the model takes {expected} inputs by position, but the table has {found}; give the \
             columns as the model got them, and leave out any others with --drop"
        ))
    );
    Ok(columns)
}

/// The labels of each input's codes, where the model knows them.
fn levels(model: &Foreign, table: &Table, columns: &[usize]) -> Result<Vec<Option<Vec<String>>>> {
    let stored = model.inputs.iter().zip(columns).map(|(input, &column)| match &input.levels {
        StoredLevels::None => Ok(None),
        StoredLevels::Known(labels) => Ok(Some(labels.clone())),
        StoredLevels::Cut(start) => {
            // pandas sorts the levels, so the table may well have what was cut off.
            let mut labels = table.labels(column)?.levels().to_vec();
            labels.sort();
            let whole = labels.concat();
            let is_same = whole.as_bytes().get(..whole.chars().count()) == Some(start);
            let problem = "XGBoost stored only a part of its levels, since some are not ASCII, and \
                           the table has others; use secateur.shrink in Python";
            ensure!(is_same, table.column_error(column, problem));
            Ok(Some(labels))
        }
    });
    let mut levels = stored.collect::<Result<Vec<_>>>()?;
    let Format::LightGbm(shell) = &model.format else { return Ok(levels) };
    let lists = shell.frame_levels.as_array().map_or(&[][..], Vec::as_slice);
    if lists.is_empty() {
        return Ok(levels);
    }
    // An ordered category is split as a number, and a categorical input may have been plain codes.
    let is_declared = |input: usize| model.inputs[input].is_categorical;
    let is_text = |input: usize| numbers(table, columns[input]).is_err();
    let guesses: [&dyn Fn(usize) -> bool; 2] =
        [&|input| is_declared(input) || is_text(input), &is_text];
    let guesses =
        guesses.map(|guess| Vec::from_iter((0..columns.len()).filter(|&input| guess(input))));
    let Some(inputs) = guesses.into_iter().find(|inputs| inputs.len() == lists.len()) else {
        let problem = "the model has levels for some columns of a pandas frame, and the table does \
                       not show which; use secateur.shrink in Python";
        return Err(table.error(problem).into());
    };
    for (input, list) in inputs.into_iter().zip(lists) {
        let label = |level: &Value| level.as_str().map_or_else(|| level.to_string(), Into::into);
        levels[input] = Some(list.as_array().into_iter().flatten().map(label).collect());
    }
    Ok(levels)
}

/// Each row's number by its label, and NaN where it has none.
fn by_label(labels: &Labels, numbers: &[Option<usize>]) -> Vec<f64> {
    let number = |code: Option<usize>| Some(numbers[code?]? as f64);
    labels.codes().map(|code| number(code).unwrap_or(f64::NAN)).collect()
}

fn truth(label: &str) -> Option<usize> {
    ["false", "true"].iter().position(|truth| truth.eq_ignore_ascii_case(label))
}

/// A column of numbers, or of the `True` and `False` that pandas writes for dummies.
fn numbers(table: &Table, column: usize) -> Result<Vec<f64>> {
    if let Values::Text(labels) = &table.columns()[column].values {
        let truths = Vec::from_iter(labels.levels().iter().map(|label| truth(label)));
        if !truths.contains(&None) {
            return Ok(by_label(labels, &truths));
        }
    }
    Ok(table.numbers(column)?.into_owned())
}

/// A column as positions among `levels`. A level that the model has not seen counts as missing.
fn codes(table: &Table, column: usize, levels: &[String]) -> Result<Vec<f64>> {
    let labels = table.labels(column)?;
    let exact = HashMap::<_, _>::from_iter(levels.iter().map(|level| level.trim()).zip(0..));
    let respelled = Classes::named(levels.to_vec());
    let code = |label: &String| {
        let as_truth = || levels.iter().position(|level| truth(level) == truth(label));
        let code = exact.get(label.trim()).copied().or_else(|| respelled.position(label));
        code.or_else(|| truth(label).and_then(|_| as_truth()))
    };
    let codes = Vec::from_iter(labels.levels().iter().map(code));
    if let Some(first) = labels.levels().first().filter(|_| codes.iter().all(Option::is_none)) {
        let problem = format!("it has {}, but the model knows {}", quoted(first), listed(levels));
        return Err(table.column_error(column, problem).into());
    }
    Ok(by_label(&labels, &codes))
}

/// The files hold no labels. The libraries' wrappers number them in rising order.
fn classes(count: usize, table: &Table, roles: &ForeignRoles) -> Result<Classes> {
    if let Some(names) = &roles.classes {
        ensure!(
            names.len() == count,
            "the model has {count} classes, but --classes lists {}",
            names.len()
        );
        return Ok(Classes::listed(names.clone())?);
    }
    let column = table.index(&roles.targets.target)?;
    let (found, numbered) = (Classes::of(table.labels(column)?.levels()), Classes::numbered(count));
    if found.count() == count {
        return Ok(found);
    }
    let problem = format!(
        "it has {} labels, but the model has {count} classes; list those in order with --classes",
        found.count()
    );
    let are_numbers = found.names().iter().all(|name| numbered.position(name).is_some());
    ensure!(are_numbers, table.column_error(column, problem));
    Ok(numbered)
}
