//! `secateur compare`: the tests for anyone's table of scores.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use secateur_table::{Reading, Table, write_atomically};

use super::destination;
use crate::compare::{Comparison, Options, Scale, read_table};
use crate::progress::{note, warn};

/// Compare methods across data sets, or over the folds of one
///
/// Gives the mean ranks with Friedman's and Nemenyi's tests, a test of each pair of methods with
/// Holm's correction, effect sizes with intervals and, with --rope, Bayesian tests. SCORES is a
/// study's scores.csv, a table with a column for each method, or one with a row for each score.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  secateur compare results/paper/comparison/scores.csv --control bagging --rope 0.05
  secateur compare accuracy.xlsx --higher-is-better --diagram ranks.svg --latex ranks.tex
  secateur compare runs.csv --dataset-column corpus --method-column system --score-column f1")]
pub struct Args {
    /// The scores: CSV, TSV, xlsx, Parquet or ARFF
    scores: PathBuf,

    /// The column that names the data sets
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    dataset_column: Option<String>,
    /// The column that names the methods
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    method_column: Option<String>,
    /// The column of scores, in a table with a row for each
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    score_column: Option<String>,
    /// The column that names the folds
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    fold_column: Option<String>,
    /// Compare only these methods
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Reading")]
    methods: Vec<String>,
    /// Leave out the data sets, or folds, in which a method lacks a score
    #[arg(long, help_heading = "Reading")]
    complete_rows: bool,
    /// The scores are accuracies or the like [default: as their heading says, or else errors]
    #[arg(long, help_heading = "Reading")]
    higher_is_better: bool,
    /// The scores are errors, whatever their heading
    #[arg(long, conflicts_with = "higher_is_better", help_heading = "Reading")]
    lower_is_better: bool,

    /// Test each method against this one only
    #[arg(long, value_name = "METHOD", help_heading = "Tests")]
    control: Option<String>,
    /// The significance level [default: 0.05]
    #[arg(long, value_name = "A", allow_negative_numbers = true, help_heading = "Tests")]
    alpha: Option<f64>,
    /// Add Bayesian tests, in which a difference up to R does not matter. On the log scale, 0.05 is 5%
    #[arg(long, value_name = "R", allow_negative_numbers = true, help_heading = "Tests")]
    rope: Option<f64>,
    /// What the paired tests subtract [default: log for a study's MSEs, and for positive scores
    /// whose data sets differ more than tenfold; otherwise raw]
    #[arg(long, value_enum, help_heading = "Tests")]
    scale: Option<ScaleName>,
    /// On a single data set, the share of its rows that each split tests on [default: one over the
    /// number of folds]
    #[arg(long, value_name = "SHARE", help_heading = "Tests")]
    test_share: Option<f64>,

    /// Write a report with every table and figure into this folder
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Draw the rank diagram into this SVG file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    diagram: Option<PathBuf>,
    /// The test that its bars come from [default: nemenyi]
    #[arg(long, value_enum, requires = "diagram", help_heading = "Output")]
    bars: Option<Bars>,
    /// Write the scores, ranks and pairs into this file as LaTeX tables (booktabs)
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    latex: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,

    #[command(flatten)]
    reading: super::reading::Args,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScaleName {
    /// The logarithms, so that no data set's unit matters
    Log,
    /// The scores themselves
    Raw,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Bars {
    /// Nemenyi's critical difference
    Nemenyi,
    /// The tests of all pairs, with Holm's correction
    Holm,
}

pub fn run(args: Args) -> Result<()> {
    if let Some(path) = &args.diagram {
        destination::check_svg(path, &[&args.scores])?;
    }
    if let Some(path) = &args.latex {
        destination::check(path, &[&args.scores])?;
    }
    ensure!(
        args.diagram.is_none() || args.diagram != args.latex,
        "--diagram and --latex name the same file"
    );
    let options = Options {
        dataset_column: args.dataset_column,
        method_column: args.method_column,
        score_column: args.score_column,
        fold_column: args.fold_column,
        methods: args.methods,
        complete_rows: args.complete_rows,
        test_share: args.test_share,
        higher_is_better: (args.higher_is_better || args.lower_is_better)
            .then_some(args.higher_is_better),
        scale: args.scale.map(|scale| match scale {
            ScaleName::Log => Scale::Log,
            ScaleName::Raw => Scale::Raw,
        }),
        control: args.control,
        alpha: args.alpha,
        rope: args.rope,
    };
    let reading = Reading::from(args.reading);
    let file = read_table(|wanted| {
        let wanted = secateur_table::Options { reading: reading.clone(), ..wanted.clone() };
        Table::read_with(&args.scores, &wanted)
    })?;
    let comparison = Comparison::new(&file, &options)?;
    comparison.notes.iter().for_each(note);
    comparison.warnings.iter().for_each(warn);

    if let Some(path) = &args.diagram {
        let diagram = match args.bars.unwrap_or(Bars::Nemenyi) {
            Bars::Nemenyi => comparison.nemenyi_diagram()?,
            Bars::Holm => comparison.holm_diagram()?,
        };
        write_atomically(path, diagram.svg)?;
    }
    if let Some(path) = &args.latex {
        write_atomically(path, comparison.to_latex()?)?;
    }
    if let Some(dir) = &args.output {
        note(format_args!("wrote {}", comparison.save(dir)?.display()));
    }
    let text =
        if args.json { format!("{:#}\n", comparison.to_json()?) } else { comparison.to_text()? };
    Ok(io::stdout().write_all(text.as_bytes())?)
}
