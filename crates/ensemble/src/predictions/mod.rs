//! The predictions of an ensemble that was trained elsewhere: numbers, probabilities or labels.

mod classes;
mod files;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use ndarray::{Array2, Array3, Axis, stack};
use secateur_core::Classes;
use secateur_pruning::{Error, MAX_MEMBERS, Predictions, Problem, Target, Task};
use secateur_table::{Place, Table, Values, listed, quoted};

use self::classes::{ClassColumns, Matched};
pub use self::files::PredictionFiles;

/// Why the task cannot be told from whole numbers.
pub const TWO_TASKS: &str =
    "the target and the predictions are whole numbers that could be classes or quantities";

/// Someone's ensemble on the rows that have a target.
pub struct PredictionTable {
    /// The members' names.
    pub names: Vec<String>,
    /// All that was passed over or assumed.
    pub notes: Vec<String>,
    cells: Cells,
    path: PathBuf,
    places: Vec<Place>,
}

/// Members first, then rows; and the target.
enum Cells {
    Values(Array2<f64>, Vec<f64>),
    Probabilities(Array3<f64>, Vec<usize>),
    Labels(Array2<usize>, Vec<usize>, usize),
}

impl PredictionTable {
    /// Reads the files, and tells what their columns hold.
    pub fn read(files: &PredictionFiles) -> Result<Self> {
        let mut notes = Vec::new();
        let (mut table, truth) = files.read(&mut notes)?;
        let task = match files.task {
            Some(task) => task,
            None => infer_task(&table, &truth, &mut notes)?,
        };
        let path = table.path().into();
        let places = (0..table.rows()).map(|row| table.place(row)).collect();
        let grid = if task == Task::Classification { ClassColumns::of(&table)? } else { None };
        if task == Task::Regression {
            drop_row_numbers(&mut table, &truth.numbers(0)?, &mut notes);
        }
        let columns: Vec<usize> = (0..table.columns().len()).collect();
        let names: Vec<String> = match &grid {
            Some(grid) => grid.members.clone(),
            None => table.columns().iter().map(|column| column.name.clone()).collect(),
        };
        ensure!(!names.is_empty(), table.error("no column is left to be a member"));
        ensure!(
            names.len() <= MAX_MEMBERS,
            table.error(format!("{} members are past the limit of {MAX_MEMBERS}", names.len()))
        );

        let cells = if task == Task::Regression {
            if let Some(&column) = columns.iter().find(|&&column| !table.is_mostly_numbers(column))
            {
                bail!(table.column_error(
                    column,
                    "it holds text; if it is not a member, leave it out with --drop"
                ));
            }
            Cells::Values(table.into_matrix(&columns)?, truth.numbers(0)?.into_owned())
        } else if let Some(grid) = grid {
            let classes = Matched::new(Classes::listed(grid.classes.clone())?, &truth, &mut notes)?;
            let shape = (names.len(), grid.classes.len(), table.rows());
            let by_class = table.into_matrix(&grid.columns)?.into_shape_with_order(shape)?;
            Cells::Probabilities(
                by_class.permuted_axes([0, 2, 1]),
                classes.among_predicted(&truth)?,
            )
        } else if holds_fractions(&table) {
            let classes = Matched::new(Classes::numbered(0), &truth, &mut notes)?;
            let [_, second] = classes.classes.names() else {
                bail!(table.error("the members predict fractions, not classes; name a column of probabilities `MEMBER:CLASS`"));
            };
            notes.push(format!("took each column for the probability of class {}", quoted(second)));
            let second = table.into_matrix(&columns)?;
            Cells::Probabilities(stack![Axis(2), 1.0 - &second, second], classes.truth)
        } else {
            let (labels, classes) = Matched::of_labels(&table, &truth, &mut notes)?;
            let count = classes.classes.names().len();
            Cells::Labels(labels, classes.truth, count)
        };
        Ok(Self { names, notes, cells, path, places })
    }

    /// The pruning problem, or an error that names the member and the line at fault.
    pub fn problem(&self) -> Result<Problem<'_>> {
        let problem = match &self.cells {
            Cells::Values(values, truth) => {
                Problem::new(Predictions::Values(values.view()), Target::Values(truth))
            }
            Cells::Probabilities(scores, truth) => Problem::new(
                Predictions::Probabilities(scores.view()),
                Target::Classes { labels: truth, count: scores.dim().2 },
            ),
            Cells::Labels(labels, truth, classes) => Problem::new(
                Predictions::Labels { labels: labels.view(), classes: *classes },
                Target::Classes { labels: truth, count: *classes },
            ),
        };
        problem.map_err(|error| match error {
            Error::BadPrediction { member, row, value, expected } => {
                let name = quoted(&self.names[member]);
                let (path, place) = (self.path.display(), self.places[row]);
                anyhow!("{path}, {place}: member {name} gives {value:?}, which is not {expected}")
            }
            other => anyhow!("{}: {other}", self.path.display()),
        })
    }
}

fn infer_task(table: &Table, truth: &Table, notes: &mut Vec<String>) -> Result<Task> {
    if !truth.is_mostly_numbers(0) {
        return Ok(Task::Classification);
    }
    let target = truth.numbers(0)?;
    let is_whole = target.iter().all(|y| y.fract() == 0.0);
    if is_whole && matches!(ClassColumns::of(table), Ok(Some(_))) {
        return Ok(Task::Classification);
    }
    let guess = Task::guess(&target);
    let Some(task) = guess.with_predictions(numeric_columns(table).flatten().copied()) else {
        bail!(truth.column_error(0, format!("{TWO_TASKS}; say which with --task")));
    };
    if guess.few_values.is_some_and(|values| values > 1) {
        let reason = match task {
            Task::Classification => "the target and the predictions are a few whole numbers",
            Task::Regression => "the members predict fractions",
        };
        let other = task.other();
        notes
            .push(format!("assumed {task}, since {reason}; to change that, pass `--task {other}`"));
    }
    Ok(task)
}

fn numeric_columns(table: &Table) -> impl Iterator<Item = &[f64]> {
    table.columns().iter().filter_map(|column| match &column.values {
        Values::Numbers(numbers) => Some(&numbers[..]),
        _ => None,
    })
}

fn holds_fractions(table: &Table) -> bool {
    numeric_columns(table).flatten().any(|x| x.fract().abs() > 0.0)
}

/// A column that counts the rows is no member, unless the target counts them too.
fn drop_row_numbers(table: &mut Table, target: &[f64], notes: &mut Vec<String>) {
    let counts = |numbers: &[f64]| {
        numbers.len() >= 10 && numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
    };
    let is_counter = |&column: &usize| matches!(&table.columns()[column].values, Values::Numbers(numbers) if counts(numbers) && !counts(target));
    let (counters, members): (Vec<usize>, Vec<usize>) =
        (0..table.columns().len()).partition(is_counter);
    if !counters.is_empty() {
        let names = counters.iter().map(|&column| &table.columns()[column].name);
        notes.push(format!("left out {}, which only counts the rows", listed(names)));
        table.keep_columns(&members);
    }
}
