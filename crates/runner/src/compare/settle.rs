//! Which way the scores point, and on which scale they are subtracted.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use secateur_core::Metric;
use secateur_stats::{Scale, geometric_mean};
use secateur_table::{Table, listed, quoted};

use super::Options;
use super::headings::is_gain;
use super::layout::{Across, ScoreLayout, study_metric};
use super::read::Gathered;
use crate::reports::across::{Evidence, ScoreKind, ScoreTable};

/// Rows whose levels differ by more than this are taken to be in different units.
const LEVEL_RATIO: f64 = 10.0;

/// Sets the table's unit. Returns the heading that told the direction, if one did.
pub fn settle(
    file: &Table,
    layout: &ScoreLayout,
    gathered: &mut Gathered,
    options: &Options,
) -> Result<Option<String>> {
    let is_long = layout.across == Across::Nothing;
    let metric = is_long.then(|| study_metric(file, layout.scores[0])).flatten();
    let is_error = is_long && file.find("test_error") == Some(layout.scores[0]);
    let from_study = is_error || metric.is_some_and(|metric| !metric.higher_is_better());
    let mut measure = None;
    let higher_is_better = match options.higher_is_better {
        Some(true) if from_study => {
            bail!("its scores are errors, so lower is better; leave out --higher-is-better")
        }
        Some(given) => given,
        None => {
            measure = told_direction(layout)?;
            if measure.is_none() && is_long {
                let name = quoted(&file.columns()[layout.scores[0]].name);
                gathered.warnings.push(format!(
                    "{name} is taken as an error; say --higher-is-better or --lower-is-better"
                ));
            }
            measure.is_some_and(|(_, is_gain)| is_gain)
        }
    };
    let table = &mut gathered.table;
    if higher_is_better {
        table.unit.kind = ScoreKind::Gain;
    } else if metric.is_some_and(Metric::is_share)
        || is_error && gathered.scores.iter().all(|&score| is_share_of_rows(score))
    {
        table.unit.kind = ScoreKind::ErrorRate;
    }
    table.unit.scale = scale(table, from_study, options)?;

    let stems: Vec<_> =
        gathered.datasets.iter().filter_map(|name| Some(name.split_once('/')?.0)).collect();
    if is_long
        && file.find("test_error").is_some()
        && stems.iter().collect::<BTreeSet<_>>().len() < stems.len()
    {
        gathered.warnings.push(
            "variants of one data set count as separate data sets here, which overstates significance; the \
             study's own report averages them".to_owned(),
        );
    }
    Ok(measure.map(|(name, _)| name.clone()))
}

/// The first list of names that are all known measures decides.
fn told_direction(layout: &ScoreLayout) -> Result<Option<(&String, bool)>> {
    for names in &layout.measures {
        let names: BTreeSet<&String> = names.iter().collect();
        let directions: Option<BTreeSet<bool>> = names.iter().map(|name| is_gain(name)).collect();
        let directions = directions.unwrap_or_default();
        ensure!(
            directions.len() < 2,
            "the measures {} point in different directions; compare one at a time",
            listed(names)
        );
        if let Some(told) = names.first().copied().zip(directions.first().copied()) {
            return Ok(Some(told));
        }
    }
    Ok(None)
}

fn scale(table: &ScoreTable, from_study: bool, options: &Options) -> Result<Scale> {
    Ok(match options.scale {
        Some(Scale::Log) => {
            for (name, row) in table.row_names.iter().zip(&table.rows) {
                if let Some((method, score)) =
                    table.methods.iter().zip(row).find(|(_, score)| **score <= 0.0)
                {
                    bail!(
                        "{} scores {score:?} on {}, which has no logarithm; use --scale raw",
                        quoted(method),
                        quoted(name)
                    );
                }
            }
            Scale::Log
        }
        None if table.evidence != Evidence::Datasets || !table.is_positive() => Scale::Raw,
        None if from_study && table.unit.kind == ScoreKind::Loss => Scale::Log,
        None if levels_differ(table) => {
            ensure!(
                options.rope.is_none(),
                "the data sets' scores differ more than tenfold, so --rope could be a difference or a share of \
                 the score; say which with --scale raw or --scale log"
            );
            Scale::Log
        }
        Some(Scale::Raw) | None => Scale::Raw,
    })
}

fn levels_differ(table: &ScoreTable) -> bool {
    let levels = || table.rows.iter().map(|row| geometric_mean(row.iter().copied()));
    levels().fold(0.0, f64::max) > LEVEL_RATIO * levels().fold(f64::INFINITY, f64::min)
}

/// Whether the score is a count over a number of test rows, as an error rate is and a mean squared
/// error hardly ever. If so, it is one of the convergents of its continued fraction.
fn is_share_of_rows(score: f64) -> bool {
    const MOST_ROWS: f64 = 1e6;
    let (mut rest, mut before, mut rows) = (score, 0.0, 1.0);
    while (0.0..=1.0).contains(&score) && rows <= MOST_ROWS {
        let count = score * rows;
        if (count - count.round()).abs() <= 4.0 * f64::EPSILON * count {
            return true;
        }
        rest = 1.0 / rest.fract();
        (before, rows) = (rows, rest.floor() * rows + before);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::is_share_of_rows;

    #[test]
    fn error_rates_are_told_from_squared_errors() {
        for rows in [1, 7, 21, 548, 99_991] {
            let mut counts = (0..=rows).step_by(rows as usize / 500 + 1);
            assert!(counts.all(|count| is_share_of_rows(f64::from(count) / f64::from(rows))));
        }
        for score in [std::f64::consts::FRAC_1_PI, 0.254_136_789_123_4, 1.5, -0.5] {
            assert!(!is_share_of_rows(score));
        }
    }
}
