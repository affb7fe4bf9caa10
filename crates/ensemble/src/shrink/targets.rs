//! Reads the answers and weights of a table's rows.

use anyhow::Result;
use secateur_core::{Classes, Truth};
use secateur_table::{Table, listed, quoted};

/// The columns of a table that are not inputs.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// The right answers.
    pub target: String,
    /// The rows' weights.
    pub weight: Option<String>,
}

impl Targets {
    /// Each row's number or one of `classes`, and its weight.
    pub fn read(
        &self,
        table: &Table,
        classes: Option<&Classes>,
    ) -> Result<(Truth, Option<Vec<f64>>)> {
        let column = table.index(&self.target)?;
        let truth = match classes {
            None => Truth::Values(table.complete_numbers(column)?.into_owned()),
            Some(classes) => {
                let labels = table.labels(column)?;
                let known =
                    Vec::from_iter(labels.levels().iter().map(|label| classes.position(label)));
                let class = |row| {
                    labels.code(row).and_then(|code| known[code]).ok_or_else(|| {
                        let found = labels.get(row).map_or("missing".into(), quoted);
                        let problem = format!(
                            "the class is {found}, but the model has {}",
                            listed(classes.names())
                        );
                        table.cell_error(row, column, problem)
                    })
                };
                let labels = (0..table.rows()).map(class).collect::<Result<_, _>>()?;
                Truth::Classes { labels, classes: classes.clone() }
            }
        };
        let Some(name) = &self.weight else { return Ok((truth, None)) };
        let column = table.index(name)?;
        let weights = table.complete_numbers(column)?.into_owned();
        match weights.iter().position(|&weight| weight < 0.0) {
            Some(row) => Err(table.cell_error(row, column, "a weight cannot be negative").into()),
            None => Ok((truth, Some(weights))),
        }
    }
}
