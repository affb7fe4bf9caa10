//! Reads files as people save them. `scripts/fixtures/tables.py` wrote those in `files/`.

mod arff;
mod binary;
mod delimited;
mod encoder;
mod faults;
mod frames;
mod layout;
mod missing;
mod summaries;
mod times;
mod write;

use secateur_table::{Encoder, Error, Options, Reading, Table, Values};

const CLEAN: &str = "größe,count,colour\n1.5,3,red\n-2.25,4,dark blue\n,5,\n1200,6,café\n";

fn try_read(contents: impl AsRef<[u8]>) -> Result<Table, Error> {
    Table::from_bytes("data.csv", contents.as_ref().to_vec(), &Options::default())
}

#[track_caller]
fn read(contents: impl AsRef<[u8]>) -> Table {
    try_read(contents).unwrap()
}

fn options(reading: Reading) -> Options {
    Options { reading, ..Options::default() }
}

/// Options from the keys of a config, written as JSON.
fn set(json: &str) -> Options {
    options(serde_json::from_str(json).unwrap())
}

#[track_caller]
fn read_with(contents: &str, json: &str) -> Table {
    Table::from_bytes("data.csv", contents.into(), &set(json)).unwrap()
}

fn path(name: &str) -> String {
    format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn open(name: &str) -> Table {
    Table::read(path(name)).unwrap()
}

/// The error of reading a table, or else of encoding it.
#[track_caller]
fn refusal(table: Result<Table, Error>) -> String {
    table.and_then(|table| Encoder::fit(&table, &[])).unwrap_err().to_string()
}

#[track_caller]
fn assert_refused(table: Result<Table, Error>, expected: &str) {
    let message = refusal(table);
    assert!(message.contains(expected), "{message}");
}

/// A line for each column: its name, and its numbers or its labels in quotes.
fn shown(table: &Table) -> Vec<String> {
    let show = |values: &Values| match values {
        Values::Numbers(numbers) => format!("{numbers:?}"),
        Values::Text(labels) => {
            let cells = (0..table.rows()).map(|row| labels.get(row).unwrap_or("?"));
            format!("{:?}", cells.collect::<Vec<_>>())
        }
        Values::Times(kind, seconds) => format!("{kind:?} {seconds:?}"),
        Values::Mixed { row, problem } => format!("mixed in row {row}: {problem}"),
    };
    table.columns().iter().map(|c| format!("{} {}", c.name, show(&c.values))).collect()
}
