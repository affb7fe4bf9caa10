//! A table with a number for each method on each data set.

use secateur_report::{Cell, Column, Table};

use super::row::ScenarioRow;

/// With more methods than this, and fewer data sets, the methods are a table's rows.
const MOST_COLUMNS: usize = 12;

/// `cells` gives a data set's heading and its numbers.
pub fn cross_table(
    name: String,
    caption: String,
    methods: &[&str],
    rows: &[ScenarioRow],
    cells: impl Fn(&ScenarioRow) -> (String, Vec<Cell>),
) -> Table {
    let (headings, cells): (Vec<String>, Vec<Vec<Cell>>) = rows.iter().map(cells).unzip();
    let is_turned = methods.len() > MOST_COLUMNS.max(rows.len());
    let mut columns = vec![Column::left(if is_turned { "Method" } else { "Data set" })];
    if is_turned {
        let column =
            |(heading, row): (&String, &ScenarioRow)| Column::right(heading).stored_as(row.dataset);
        columns.extend(headings.iter().zip(rows).map(column));
    } else {
        columns.extend(methods.iter().copied().map(Column::right));
    }
    let mut table = Table::new(name, caption, columns);
    if is_turned {
        for (index, &method) in methods.iter().enumerate() {
            let cells = cells.iter().map(|cells| cells[index].clone());
            table.push([method.into()].into_iter().chain(cells).collect());
        }
    } else {
        for ((heading, cells), row) in headings.into_iter().zip(cells).zip(rows) {
            let heading = Cell::from(heading).stored_as(row.dataset);
            table.push([heading].into_iter().chain(cells).collect());
        }
    }
    table
}
