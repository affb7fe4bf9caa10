//! `secateur shrink`: prunes inside the trees of a model file.

mod summary;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use secateur_core::{Classes, Watch};
use secateur_ensemble::Model;
use secateur_ensemble::foreign::{Columns, Foreign, ForeignRoles, Rounds};
use secateur_ensemble::shrink::{Goal, Labelled, Shrinkable, Shrunk, Targets};
use secateur_table::{Options, Table, write_atomically};

use super::{destination, reading};
use crate::progress::{Progress, note};

/// Make a model of trees smaller, given the rows that it was trained on
///
/// Reads a model file of LightGBM, of XGBoost (JSON or UBJSON) or of `secateur fit`, and writes a
/// smaller one of the same kind. It keeps the splits that lower the loss most, and refits their
/// values. Only rows that the model has NOT seen can tell what that does: give them with --held-out.
#[derive(clap::Args)]
#[command(after_help = "Example:
  secateur shrink model.txt train.csv --target y -o small.txt
  secateur shrink model.json train.csv --target y -o small.json --leaves 300 --held-out test.csv
  secateur shrink model.ubj train.csv --target y -o small.ubj --held-out test.csv --tolerance 0.01")]
pub struct Args {
    /// The model file, which is left as it is
    model: PathBuf,
    /// The training rows: CSV, TSV, xlsx, Parquet, Arrow, ARFF or npy
    data: PathBuf,
    /// The column of true values
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The most leaves to keep, in all the trees together [default: a tenth]
    #[arg(long, value_name = "N")]
    leaves: Option<usize>,
    /// Rows that the model has not seen, on which to measure the loss before and after
    #[arg(long, value_name = "FILE")]
    held_out: Option<PathBuf>,
    /// Keep the smallest model whose held-out loss is within this share of the original's
    #[arg(long, value_name = "SHARE", requires = "held_out", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Draw the held-out loss against the size, as SVG
    #[arg(long, value_name = "FILE", requires = "held_out")]
    curve: Option<PathBuf>,
    /// The column of the rows' weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Columns that are not inputs, if the model takes its inputs by position
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    drop: Vec<String>,
    /// The labels of the model's classes, in its order [default: the target's, sorted]
    #[arg(long, value_name = "LABEL,...", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Option<Vec<String>>,
    /// The rounds of an XGBoost model that stopped early [default: as the class that saved it
    /// predicts]
    #[arg(long, value_name = "WHICH", value_parser = reading::one_of::<Rounds>(&["best", "all"]))]
    rounds: Option<Rounds>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// The root of every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    reading: reading::Args,
}

/// The tables, and what to do with them.
struct Job {
    goal: Goal,
    roles: ForeignRoles,
    training: PathBuf,
    held_out: Option<PathBuf>,
    options: Options,
}

pub fn run(args: Args) -> Result<()> {
    let inputs = [&args.model, &args.data].into_iter().chain(&args.held_out);
    let inputs = Vec::from_iter(inputs.map(PathBuf::as_path));
    destination::check(&args.output, &inputs)?;
    if let Some(curve) = &args.curve {
        destination::check_svg(curve, &inputs)?;
        let is_apart = std::path::absolute(curve)? != std::path::absolute(&args.output)?;
        ensure!(is_apart, "the curve and the model cannot both be {}", curve.display());
    }
    let goal = Goal { leaves: args.leaves, tolerance: args.tolerance, seed: args.seed };
    goal.check(args.held_out.is_some())?;
    let targets = Targets { target: args.target, weight: args.weight };
    let job = Job {
        goal,
        roles: ForeignRoles { targets, drop: args.drop, classes: args.classes },
        training: args.data,
        held_out: args.held_out,
        options: Options { reading: args.reading.into(), ..Options::default() },
    };

    let name = || args.model.display().to_string();
    let original =
        fs::read(&args.model).with_context(|| format!("{}: cannot read the file", name()))?;
    let (library, (shrunk, bytes)) = if Model::is_file(&original) {
        let is_plain =
            job.roles.drop.is_empty() && job.roles.classes.is_none() && args.rounds.is_none();
        ensure!(is_plain, "--drop, --classes and --rounds are for other libraries' models");
        ("Secateur", job.shrink_own(&Model::from_bytes(&original).with_context(name)?)?)
    } else {
        let model = Foreign::from_bytes(&original, args.rounds).with_context(name)?;
        (model.library(), job.shrink_foreign(&model, &args.output)?)
    };
    write_atomically(&args.output, &bytes)?;

    if let Some((path, verdict)) = args.curve.zip(shrunk.verdict.as_ref()) {
        write_atomically(&path, summary::chart(&shrunk, verdict))?;
    }
    let text = if args.json {
        let mut json = shrunk.to_json();
        json["library"] = library.into();
        json["bytes"] = bytes.len().into();
        json["original_bytes"] = original.len().into();
        format!("{json:#}\n")
    } else {
        summary::text(&shrunk, library, &args.output, [original.len(), bytes.len()])
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

impl Job {
    fn shrink_own(&self, model: &Model) -> Result<(Shrunk, Vec<u8>)> {
        let options = model.options_with(&self.roles.targets, self.options.reading.clone());
        let rows =
            |path: &PathBuf| model.labelled(&self.read(path, &options)?, &self.roles.targets);
        let (training, held_out) =
            (rows(&self.training)?, self.held_out.as_ref().map(rows).transpose()?);
        let shrunk = self.shrink(model, &training, held_out.as_ref())?;
        let bytes = model.with_stage(&shrunk.stage)?.to_bytes()?;
        Ok((shrunk, bytes))
    }

    fn shrink_foreign(&self, model: &Foreign, output: &Path) -> Result<(Shrunk, Vec<u8>)> {
        tell(model.notes());
        let table = self.read(&self.training, &self.options)?;
        let columns = Columns::of(model, &table, &self.roles)?;
        let mut training = columns.rows(&table)?;
        drop(table);
        let is_assumed = |classes: &&Classes| {
            self.roles.classes.is_none() && !classes.matches(&Classes::numbered(classes.count()))
        };
        if let Some(classes) = columns.classes().filter(is_assumed) {
            let order = secateur_table::listed(classes.names());
            tell(&[format!(
                "the model's classes are taken to be {order}; --classes reorders them"
            )]);
        }
        let held_out =
            self.held_out.as_ref().map(|path| columns.rows(&self.read(path, &self.options)?));
        let mut held_out = held_out.transpose()?;
        model.weigh_classes(&mut training, held_out.as_mut());

        let shrunk = self.shrink(model, &training, held_out.as_ref())?;
        let extension = output.extension().unwrap_or_default().to_string_lossy();
        let bytes = model.file_with(&shrunk.stage.sum, &training, &extension)?;
        Ok((shrunk, bytes))
    }

    fn shrink(
        &self,
        model: &dyn Shrinkable,
        training: &Labelled,
        held_out: Option<&Labelled>,
    ) -> Result<Shrunk> {
        let progress = Progress::new("shrink", self.goal.work(model, training));
        self.goal.shrink(
            model,
            training,
            held_out,
            Watch::following(&|work| progress.advance(work)),
        )
    }

    /// The rows of a table that have a target.
    fn read(&self, path: &Path, options: &Options) -> Result<Table> {
        let mut table = Table::read_with(path, options)?;
        tell(table.notes());
        let target = &table.columns()[table.index(&self.roles.targets.target)?].values;
        let rows = Vec::from_iter((0..table.rows()).filter(|&row| !target.is_missing(row)));
        if rows.len() < table.rows() {
            let (name, count) = (path.display(), table.rows() - rows.len());
            tell(&[format!("{name}: {count} of the rows have no target, and are left out")]);
            table.keep_rows(&rows)?;
        }
        Ok(table)
    }
}

fn tell(notes: &[String]) {
    notes.iter().for_each(|text| note(format_args!("note: {text}")));
}
