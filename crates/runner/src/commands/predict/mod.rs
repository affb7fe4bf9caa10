//! `secateur predict`: a saved model's or blend's predictions for a table.

mod output;

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;
use secateur_core::Classes;
use secateur_ensemble::{Blend, Model};
use secateur_pruning::Combined;
use secateur_table::{Labels, Options, Reading, Table, Values, quoted, write_atomically};

use self::output::Output;
use super::destination;
use crate::progress::{note, warn};

/// A block holds about this many inputs and members' outputs, so that it stays in the cache.
const BLOCK_CELLS: usize = 1 << 16;

/// Predict with a model that `fit` saved, or a blend that `prune` saved
///
/// Writes CSV with one row for each row of DATA, in the same order: a column `prediction` and, for
/// classes, a column `probability_LABEL` for each. Columns are matched by name, and those that are
/// not used are ignored. For a blend, DATA holds the members' new predictions.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur fit datasets/servo.csv --target rise_time -o servo.model
  secateur predict servo.model datasets/servo.csv -o predictions.csv
  secateur predict best.blend new-predictions.csv --id customer")]
pub struct Args {
    /// The model or blend file
    #[arg(value_name = "MODEL_OR_BLEND")]
    model: PathBuf,
    /// The rows to predict: CSV, TSV, xlsx, Parquet, Arrow, ARFF or npy
    data: PathBuf,
    /// A column to copy into the output, as its first; "" for the row names
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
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
    let source = Source { data: &args.data, id: args.id.as_deref(), reading: args.reading.into() };
    let parts = match Blend::is_at(&args.model) {
        true => with_blend(&Blend::load(&args.model)?, &source),
        false => with_model(&Model::load(&args.model)?, &source),
    }?;
    match &args.output {
        Some(output) => write_atomically(output, parts.concat())?,
        None => parts.iter().try_for_each(|part| io::stdout().write_all(part))?,
    }
    Ok(())
}

/// The rows to predict.
struct Source<'a> {
    data: &'a Path,
    id: Option<&'a str>,
    reading: Reading,
}

fn with_blend(blend: &Blend, source: &Source) -> Result<Vec<Vec<u8>>> {
    let (table, id) = read(source, blend.options(source.reading.clone()))?;
    let (rows, output) = (table.rows(), Output { id, classes: blend.classes() });
    let combined = blend.predict(table)?;
    in_blocks(&output, rows, 4096, |rows| output.lines(&combined, 0, rows))
}

fn with_model(model: &Model, source: &Source) -> Result<Vec<Vec<u8>>> {
    let (table, id) = read(source, model.encoder().options(source.reading.clone()))?;
    let inputs = model.encoder().bind(&table)?;
    warn_of_missing_cells(&table);
    inputs.unseen(&Vec::from_iter(0..table.rows())).iter().for_each(warn);

    let output = Output { id, classes: model.classes() };
    let outputs = model.classes().map_or(1, Classes::count);
    let block_rows = BLOCK_CELLS / (1 + model.encoder().width() + model.members() * outputs);
    in_blocks(&output, table.rows(), block_rows.max(256), |rows| {
        let combined = model.predict(inputs.matrix(&Vec::from_iter(rows.clone())).view())?;
        if let Some(row) = first_overflow(&combined) {
            let place = table.place(rows.start + row);
            bail!(table.error(format!("the inputs on {place} are too large to predict from")));
        }
        output.lines(&combined, rows.start, rows)
    })
}

/// The columns that `options` ask for, and the ids as the file spells them.
fn read(source: &Source, mut options: Options) -> Result<(Table, Option<(String, Labels)>)> {
    let used = options.only.clone();
    options.text.extend(source.id.map(String::from));
    options.only.iter_mut().for_each(|only| only.extend(source.id.map(String::from)));
    let mut table = Table::read_with(source.data, &options)?;
    table.notes().iter().for_each(|text| note(format_args!("note: {text}")));
    let Some(name) = source.id else { return Ok((table, None)) };
    let Some(column) = table.find(name) else {
        let ids = match table.row_names().map(|names| &names.values) {
            Some(Values::Text(labels)) => labels.clone(),
            Some(Values::Numbers(numbers)) => Labels::from_numbers(numbers),
            _ => bail!(table.error(format!("there is no column {} for --id", quoted(name)))),
        };
        return Ok((table, Some((name.into(), ids))));
    };
    let id = (table.columns()[column].name.clone(), table.labels(column)?.into_owned());
    if used.is_some_and(|used| !used.iter().any(|name| table.find(name) == Some(column))) {
        table.keep_columns(&Vec::from_iter((0..table.columns().len()).filter(|&c| c != column)));
    }
    Ok((table, Some(id)))
}

/// The header, and the lines of each block of rows.
fn in_blocks(
    output: &Output,
    rows: usize,
    size: usize,
    lines: impl Fn(Range<usize>) -> Result<Vec<u8>> + Sync,
) -> Result<Vec<Vec<u8>>> {
    let starts = (0..rows).into_par_iter().step_by(size);
    let blocks: Vec<_> = starts.map(|start| lines(start..rows.min(start + size))).collect();
    [output.header()].into_iter().chain(blocks).collect()
}

fn first_overflow(combined: &Combined) -> Option<usize> {
    match combined {
        Combined::Values(values) => values.iter().position(|value| !value.is_finite()),
        Combined::Classes { probabilities, .. } => {
            probabilities.rows().into_iter().position(|row| row.iter().any(|x| !x.is_finite()))
        }
    }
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
