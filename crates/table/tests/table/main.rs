//! Reads files as people save them. `scripts/fixtures/tables.py` wrote those in `files/`.

mod arff;
mod binary;
mod delimited;
mod encoder;
mod write;

use secateur_table::{Error, Options, Table, Values};

const CLEAN: &str = "größe,count,colour\n1.5,3,red\n-2.25,4,dark blue\n,5,\n1200,6,café\n";

fn try_read(contents: impl AsRef<[u8]>) -> Result<Table, Error> {
    Table::from_bytes("data.csv", contents.as_ref().to_vec(), &Options::default())
}

#[track_caller]
fn read(contents: impl AsRef<[u8]>) -> Table {
    try_read(contents).unwrap()
}

/// A line for each column: its name, and its numbers or its labels in quotes.
fn shown(table: &Table) -> Vec<String> {
    let show = |values: &Values| match values {
        Values::Numbers(numbers) => format!("{numbers:?}"),
        Values::Text(labels) => {
            let cells = (0..table.rows()).map(|row| labels.get(row).unwrap_or("?"));
            format!("{:?}", cells.collect::<Vec<_>>())
        }
        Values::Mixed { row, cell } => format!("mixed: {cell} in row {row}"),
    };
    table.columns().iter().map(|c| format!("{} {}", c.name, show(&c.values))).collect()
}
