//! The target column, and the task that it sets.

use anyhow::{Result, bail};
use secateur_core::{Classes, Guess, Task, Truth, pick};
use secateur_table::{Labels, Table, quoted};

/// The most classes that a model is trained for.
const MAX_CLASSES: usize = 1_000;

/// The target of `rows`, none of them missing, and why its task was assumed if that is in doubt.
pub(super) fn read(
    table: &Table,
    column: usize,
    rows: &[usize],
    task: Option<Task>,
) -> Result<(Truth, Option<String>)> {
    let is_numeric =
        task.map_or_else(|| table.is_mostly_numbers(column), |task| task == Task::Regression);
    if !is_numeric {
        return Ok((classes(table, column, rows)?, None));
    }
    let values = pick(&table.numbers(column)?, rows);
    let Guess { task, few_values } =
        task.map_or_else(|| Task::guess(&values), |task| Guess { task, few_values: None });
    let assumed = few_values.map(|distinct| {
        format!(
            "assumed {task}, since {} holds {distinct} distinct whole numbers; to change that, pass \
             `--task {other}`, or set `task = \"{other}\"` in a config",
            quoted(&table.columns()[column].name),
            other = task.other(),
        )
    });
    match task {
        Task::Regression => Ok((Truth::Values(values), assumed)),
        Task::Classification => Ok((classes(table, column, rows)?, assumed)),
    }
}

/// The class of each cell that is not missing, among `classes`, which has them all.
pub(crate) fn labels_among(cells: &Labels, classes: &Classes) -> Vec<usize> {
    let position = |level: &String| classes.position(level).expect("every level is a class");
    let of_level: Vec<usize> = cells.levels().iter().map(position).collect();
    cells.codes().flatten().map(|level| of_level[level]).collect()
}

fn classes(table: &Table, column: usize, rows: &[usize]) -> Result<Truth> {
    let cells = table.labels(column)?.select(rows);
    let classes = Classes::of(cells.levels());
    let problem = match classes.count() {
        ..2 => "every row has the same class, so there is nothing to learn".to_owned(),
        count if count > MAX_CLASSES => {
            format!(
                "{count} classes are past the limit of {MAX_CLASSES}; is this the right target?"
            )
        }
        count if count == rows.len() => {
            "every row has a class of its own; is this the right target?".to_owned()
        }
        _ => return Ok(Truth::Classes { labels: labels_among(&cells, &classes), classes }),
    };
    bail!(table.column_error(column, problem))
}
