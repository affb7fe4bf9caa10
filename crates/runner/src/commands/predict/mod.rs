//! `secateur predict`: a saved model's or blend's predictions for a table.

mod output;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use secateur_ensemble::{Blend, Model};
use secateur_table::{Column, Labels, Options, Reading, Table, quoted, write_atomically};

use self::output::Output;
use super::destination;
use crate::progress::{note, warn};

/// The rows that one thread writes at a time.
const BLOCK_ROWS: usize = 4096;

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
    let request =
        Request { data: &args.data, id: args.id.as_deref(), reading: args.reading.into() };
    let parts = match Blend::is_at(&args.model) {
        true => with_blend(&Blend::load(&args.model)?, &request),
        false => with_model(&Model::load(&args.model)?, &request),
    }?;
    match &args.output {
        Some(output) => write_atomically(output, parts.concat())?,
        None => parts.iter().try_for_each(|part| io::stdout().write_all(part))?,
    }
    Ok(())
}

/// The rows to predict.
struct Request<'a> {
    data: &'a Path,
    id: Option<&'a str>,
    reading: Reading,
}

fn with_blend(blend: &Blend, request: &Request) -> Result<Vec<Vec<u8>>> {
    let (mut table, id) = read(request, blend.options(request.reading.clone()))?;
    let (rows, output) = (table.rows(), Output { id, classes: blend.classes() });
    let (empty, filled): (Vec<_>, Vec<_>) = (0..rows).partition(|&row| table.is_empty_row(row));
    let first_empty = empty.first().map(|&row| table.place(row));
    if first_empty.is_some() {
        table.keep_rows(&filled)?;
    }
    let combined = blend.predict(table)?;
    if let Some(place) = first_empty {
        warn(format_args!(
            "no member has a value in {} of the rows, first on {place}; they get an empty \
             prediction, which keeps the rows aligned",
            empty.len()
        ));
    }
    let position = |row: usize| empty.binary_search(&row).err().map(|above| row - above);
    let starts = (0..rows).into_par_iter().step_by(BLOCK_ROWS);
    let lines =
        starts.map(|start| output.lines(start..rows.min(start + BLOCK_ROWS), &combined, position));
    rayon::iter::once(output.header()).chain(lines).collect()
}

fn with_model(model: &Model, request: &Request) -> Result<Vec<Vec<u8>>> {
    let (table, id) = read(request, model.encoder().options(request.reading.clone()))?;
    warn_of_missing_cells(&table, model.encoder().raw);
    let output = Output { id, classes: model.classes() };
    let (blocks, warnings) = model.predict_table(&table, |rows, block| {
        output.lines(rows.clone(), &block, |row| Some(row - rows.start))
    })?;
    warnings.iter().for_each(warn);
    Ok([output.header()?].into_iter().chain(blocks).collect())
}

/// The columns that `options` ask for, and the ids as the file spells them.
fn read(request: &Request, mut options: Options) -> Result<(Table, Option<(String, Labels)>)> {
    let used = options.only.clone();
    options.text.extend(request.id.map(String::from));
    options.only.iter_mut().for_each(|only| only.extend(request.id.map(String::from)));
    let mut table = Table::read_with(request.data, &options)?;
    table.notes().iter().for_each(|text| note(format_args!("note: {text}")));
    let Some(name) = request.id else { return Ok((table, None)) };
    let Some(column) = table.find(name) else {
        let ids = table.row_names().and_then(Column::labels).map(Cow::into_owned);
        let ids = ids
            .ok_or_else(|| table.error(format!("there is no column {} for --id", quoted(name))))?;
        return Ok((table, Some((name.into(), ids))));
    };
    let id = (table.columns()[column].name.clone(), table.labels(column)?.into_owned());
    if used.is_some_and(|used| !used.iter().any(|name| table.find(name) == Some(column))) {
        table.keep_columns(&Vec::from_iter((0..table.columns().len()).filter(|&c| c != column)));
    }
    Ok((table, Some(id)))
}

fn warn_of_missing_cells(table: &Table, members_take_them: bool) {
    let columns = table.columns();
    let counts = columns.par_iter().map(|column| (&column.name, column.values.missing()));
    let counts: Vec<_> = counts.filter(|&(_, missing)| missing > 0).collect();
    if counts.is_empty() {
        return;
    }
    let first =
        counts.iter().take(5).map(|(name, missing)| format!("{missing} in {}", quoted(name)));
    warn(format_args!(
        "missing cells are {}: {}{}",
        if members_take_them {
            "treated as in training"
        } else {
            "filled with the training median or commonest level"
        },
        first.collect::<Vec<_>>().join(", "),
        if counts.len() > 5 { ", and more in other columns" } else { "" }
    ));
    let mut empty = (0..table.rows()).filter(|&row| table.is_empty_row(row));
    if let Some(first) = empty.next() {
        warn(format_args!(
            "every input is missing in {} of the rows, first on {}; they get a prediction all the \
             same, which keeps the rows aligned",
            1 + empty.count(),
            table.place(first)
        ));
    }
}
