//! `secateur predict`: a saved model's predictions for a table.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use rayon::prelude::*;
use secateur_core::Classes;
use secateur_ensemble::Model;
use secateur_pruning::Combined;
use secateur_report::spreadsheet::escape;
use secateur_table::{Bound, Table, quoted, write_atomically};

use super::destination;
use crate::progress::{note, warn};

/// A block holds about this many inputs and members' outputs, so that it stays in the cache.
const BLOCK_CELLS: usize = 1 << 16;

/// Predict with a model that `fit` saved
///
/// Writes CSV with one row for each row of DATA, in the same order: a column `prediction` and, for
/// classes, a column `probability_LABEL` for each. Columns are matched by name, and those that the
/// model does not use are ignored.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur fit datasets/servo.csv --target rise_time -o servo.model
  secateur predict servo.model datasets/servo.csv -o predictions.csv")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The rows to predict: CSV, TSV, xlsx, Parquet, Arrow, ARFF or npy
    data: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: super::reading::Args,
}

pub fn run(args: Args) -> Result<()> {
    if let Some(output) = &args.output {
        destination::check(output, &[&args.model, &args.data])?;
    }
    let model = Model::load(&args.model)?;
    let table = Table::read_with(&args.data, &model.encoder().options(args.reading.into()))?;
    let inputs = model.encoder().bind(&table)?;
    let rows: Vec<_> = (0..table.rows()).collect();
    table.notes().iter().for_each(|text| note(format_args!("note: {text}")));
    warn_of_missing_cells(&table);
    inputs.unseen(&rows).iter().for_each(warn);

    let outputs = model.classes().map_or(1, Classes::count);
    let block_rows = BLOCK_CELLS / (1 + model.encoder().width() + model.members() * outputs);
    let blocks: Vec<_> = (rows.par_chunks(block_rows.max(256)))
        .map(|rows| predict_block(&model, &table, &inputs, rows))
        .collect();
    let parts: Vec<_> = [header(&model)].into_iter().chain(blocks).collect::<Result<_>>()?;
    match &args.output {
        Some(output) => write_atomically(output, parts.concat())?,
        None => parts.iter().try_for_each(|part| io::stdout().write_all(part))?,
    }
    Ok(())
}

fn warn_of_missing_cells(table: &Table) {
    let columns = table.columns();
    let counts = columns.par_iter().map(|column| (&column.name, column.values.missing()));
    let counts: Vec<_> = counts.filter(|&(_, missing)| missing > 0).collect();
    if counts.is_empty() {
        return;
    }
    let first =
        counts.iter().take(5).map(|(name, missing)| format!("{missing} in {}", quoted(name)));
    warn(format_args!(
        "missing cells are filled with the training median or commonest level: {}{}",
        first.collect::<Vec<_>>().join(", "),
        if counts.len() > 5 { ", and more in other columns" } else { "" }
    ));
    let is_empty = |&row: &usize| columns.iter().all(|column| column.values.is_missing(row));
    let mut empty = (0..table.rows()).filter(is_empty);
    if let Some(first) = empty.next() {
        warn(format_args!(
            "every input is missing in {} of the rows, first on {}; they get a prediction all the \
             same, which keeps the rows aligned",
            1 + empty.count(),
            table.place(first)
        ));
    }
}

fn header(model: &Model) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let labels = model.classes().map(Classes::names).unwrap_or_default().iter();
    csv.write_field("prediction")?;
    csv.write_record(labels.map(|label| format!("probability_{label}")))?;
    Ok(csv.into_inner()?)
}

fn predict_block(model: &Model, table: &Table, inputs: &Bound, rows: &[usize]) -> Result<Vec<u8>> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let check = |row: usize, is_finite: bool| {
        if !is_finite {
            let place = table.place(row);
            bail!(table.error(format!("the inputs on {place} are too large to predict from")));
        }
        Ok(())
    };
    match model.predict(inputs.matrix(rows).view())? {
        Combined::Values(values) => {
            for (&row, value) in rows.iter().zip(values) {
                check(row, value.is_finite())?;
                csv.serialize(value)?;
            }
        }
        Combined::Classes { labels, probabilities } => {
            let names = model.classes().map(Classes::names).unwrap_or_default();
            for ((&row, label), shares) in rows.iter().zip(labels).zip(probabilities.rows()) {
                check(row, shares.iter().all(|share| share.is_finite()))?;
                csv.write_field(escape(&names[label]).as_bytes())?;
                csv.serialize(shares.to_vec())?;
            }
        }
    }
    Ok(csv.into_inner()?)
}
