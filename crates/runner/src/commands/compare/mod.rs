//! `secateur compare`: rank tests and pairwise tests for anyone's table of scores.

mod read;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use secateur_report::number::Format;
use secateur_report::{Cell, Column, Document, Mark, Table};
use secateur_stats::{Scale, Test, geometric_mean};
use secateur_table::{listed, quoted, write_atomically};
use serde_json::{Map, Value, json};

use super::destination;
use crate::reports::across::{Pair, Pairs, Ranks, ScoreKind, ScoreTable};
use read::Scores;

/// The number of tests grows with the square of this.
const MOST_METHODS: usize = 500;
/// Rows whose levels differ by more than this are taken to be in different units.
const LEVEL_RATIO: f64 = 10.0;

/// Compare methods across data sets by rank and in pairs
///
/// Gives the mean ranks with Friedman's and Nemenyi's tests, and Wilcoxon's test for each pair of
/// methods with Holm's correction. SCORES is a study's scores.csv, or any table with a row for each
/// data set, its name first, and a column for each method.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  secateur compare results/paper/comparison/scores.csv --methods bagging,ordered,sdp
  secateur compare accuracy.xlsx --higher-is-better --diagram ranks.svg --latex ranks.tex")]
pub struct Args {
    /// The scores: CSV, TSV, xlsx, Parquet or ARFF
    scores: PathBuf,
    /// The scores are accuracies or the like, not errors
    #[arg(long)]
    higher_is_better: bool,
    /// What Wilcoxon's test subtracts [default: log for a study's MSEs, and for positive scores
    /// whose rows differ more than tenfold; otherwise raw]
    #[arg(long, value_enum)]
    scale: Option<ScaleName>,
    /// Compare only these methods
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    methods: Vec<String>,
    /// Draw the critical-difference diagram into this SVG file
    #[arg(long, value_name = "FILE")]
    diagram: Option<PathBuf>,
    /// Write the scores, ranks and pairs into this file as LaTeX tables (booktabs)
    #[arg(long, value_name = "FILE")]
    latex: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScaleName {
    /// The logarithms, so that no data set's unit matters
    Log,
    /// The scores themselves
    Raw,
}

pub fn run(args: Args) -> Result<()> {
    for output in args.diagram.iter().chain(&args.latex) {
        destination::check(output, &[&args.scores])?;
    }
    ensure!(
        args.diagram.is_none() || args.diagram != args.latex,
        "--diagram and --latex name the same file"
    );
    if let Some(path) = &args.diagram {
        let is_svg = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
        ensure!(is_svg, "the diagram is SVG; give {} the ending .svg", path.display());
    }
    let file = || args.scores.display().to_string();
    let scores = settle(read::read(&args.scores, &args.methods)?, &args).with_context(file)?;
    let ranks = Ranks::new(&scores).with_context(file)?;
    let pairs = Pairs::all(&scores).with_context(file)?;

    if let Some(path) = &args.diagram {
        write_atomically(path, ranks.diagram().svg)?;
    }
    if let Some(path) = &args.latex {
        let tables = [score_table(&scores, &ranks), ranks.pair_table(&pairs)];
        write_atomically(path, tables.map(|table| table.to_latex()).join("\n"))?;
    }
    let text = if args.json {
        format!("{:#}\n", to_json(&ranks, &pairs))
    } else {
        to_document(&ranks, &pairs).to_text()
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Applies the options that say how the scores are to be compared.
fn settle(Scores { mut table, from_study }: Scores, args: &Args) -> Result<ScoreTable> {
    let methods = table.methods.len();
    ensure!(
        methods <= MOST_METHODS,
        "there are {methods} methods, and the limit is {MOST_METHODS}; choose some with --methods"
    );
    let are_squared_errors = from_study && table.kind == ScoreKind::Loss;
    if args.higher_is_better {
        ensure!(
            !from_study,
            "its scores are errors, so lower is better; leave out --higher-is-better"
        );
        table.kind = ScoreKind::Gain;
    }
    table.scale = match args.scale {
        Some(ScaleName::Raw) => Scale::Raw,
        Some(ScaleName::Log) => {
            for (dataset, row) in table.datasets.iter().zip(&table.rows) {
                if let Some((method, score)) =
                    table.methods.iter().zip(row).find(|(_, score)| **score <= 0.0)
                {
                    bail!(
                        "{} scores {score} on {}, which has no logarithm; use --scale raw",
                        quoted(method),
                        quoted(dataset)
                    );
                }
            }
            Scale::Log
        }
        None if table.is_positive() && (are_squared_errors || levels_differ(&table)) => Scale::Log,
        None => Scale::Raw,
    };
    Ok(table)
}

fn levels_differ(table: &ScoreTable) -> bool {
    let levels = || table.rows.iter().map(|row| geometric_mean(row.iter().copied()));
    levels().fold(0.0, f64::max) > LEVEL_RATIO * levels().fold(f64::INFINITY, f64::min)
}

fn to_document(ranks: &Ranks, pairs: &Pairs) -> Document {
    let ScoreTable { datasets, methods, scale, kind, .. } = pairs.scores;
    let mut document =
        Document::new(format!("{} methods on {} data sets", methods.len(), datasets.len()));
    let direction = match kind {
        ScoreKind::Gain => "Higher scores are better.",
        ScoreKind::Loss | ScoreKind::ErrorRate => {
            "Lower scores are better (see --higher-is-better)."
        }
    };
    document.paragraph(format!(
        "{direction} Scale: {scale} (see --scale). Data sets: {}.",
        listed(datasets)
    ));
    document.table(ranks.table());
    ranks.add_findings(&mut document, pairs);
    document.table(ranks.pair_table(pairs));
    document
}

fn to_json(ranks: &Ranks, pairs: &Pairs) -> Value {
    let scores = pairs.scores;
    let ranking = &ranks.ranking;
    let test = |Test { statistic, p }| json!({ "statistic": statistic, "p": p });
    let pair = |&Pair { a, b, duel, p_holm }: &Pair| {
        json!({
            "a": scores.methods[a],
            "b": scores.methods[b],
            "wins": duel.wins,
            "ties": duel.ties,
            "losses": duel.losses,
            "p": duel.p,
            "p_holm": p_holm,
            "p_nemenyi": ranking.nemenyi(a, b),
        })
    };
    let mean_ranks =
        ranks.sorted().into_iter().map(|(method, rank)| (method.to_owned(), rank.into()));
    json!({
        "datasets": scores.datasets,
        "higher_is_better": scores.kind == ScoreKind::Gain,
        "scale": scores.scale.to_string(),
        "ranks": mean_ranks.collect::<Map<_, _>>(),
        "friedman": test(ranking.friedman()),
        "iman_davenport": ranking.iman_davenport().map(test),
        "critical_difference": ranks.critical_difference,
        "pairs": pairs.pairs.iter().map(pair).collect::<Vec<_>>(),
    })
}

fn score_table(scores: &ScoreTable, ranks: &Ranks) -> Table {
    let mut columns = vec![Column::left("Data set")];
    columns.extend(scores.methods.iter().map(Column::right));
    let mut table =
        Table::new("scores", format!("Scores and mean ranks. {}", ranks.findings()), columns);
    table.explain(Mark::Bold, "the best score on the data set");
    let better = if scores.kind == ScoreKind::Gain { f64::max } else { f64::min };
    for (dataset, row) in scores.datasets.iter().zip(&scores.rows) {
        let format = Format::fit(row.iter().copied(), 4);
        let best = row.iter().copied().reduce(better);
        let cell = |&score: &f64| {
            Cell::from(format.show(score)).marked((Some(score) == best).then_some(Mark::Bold))
        };
        table
            .push([format.label(dataset).into()].into_iter().chain(row.iter().map(cell)).collect());
    }
    table.rule();
    let mean_ranks = ranks.ranking.mean_ranks().iter().map(|rank| format!("{rank:.2}").into());
    table.push(["Mean rank".into()].into_iter().chain(mean_ranks).collect());
    table
}
