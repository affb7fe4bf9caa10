//! Test error against the number of members kept.

use secateur_core::{Metric, Task};
use secateur_report::{Chart, Figure, Series, panels};
use secateur_stats::{geometric_mean, mean, median};

use super::row::ScenarioRow;
use super::scoreboard::Scoreboard;
use crate::config::{Ensemble, Variant};
use crate::reports::Report;
use crate::reports::curves::{CUT_OFF, Curves, focus, size_chart};
use crate::reports::wording::{caption_for, figure, measure, name_for, shown};
use crate::study::CurvePoint;

/// More lines than this cannot be followed.
const MOST_LINES: usize = 6;

/// A way to sum up the data sets, with its name.
type Average = (&'static str, fn(Vec<f64>) -> f64);
const MEAN: Average = ("Mean", mean);
const GEOMETRIC_MEAN: Average = ("Geometric mean", geometric_mean);
const MEDIAN: Average = ("Median", median);

pub fn add(report: &mut Report, board: &Scoreboard, curves: &Curves<CurvePoint>) {
    let has_curve =
        |label: &&str| board.rows.iter().all(|row| !curves.of(row.scenario, label).is_empty());
    let mut methods: Vec<_> = board.methods.iter().collect();
    methods.sort_by_key(|method| !method.ranked);
    let mut labels: Vec<&str> =
        methods.iter().map(|method| method.label.as_str()).filter(has_curve).collect();
    if labels.is_empty() {
        return;
    }
    report.page.heading("Error against size");
    if labels.len() > MOST_LINES {
        let drawn = format!("The figures show {MOST_LINES} of {} curves", labels.len());
        report.page.paragraph(drawn + "; curves.csv has them all.");
        labels.truncate(MOST_LINES);
    }
    let note = format!("The vertical line is the size that the tables are for. {CUT_OFF}");

    let means = board.variants().filter(|(_, rows)| rows.len() > 1);
    let charts = |(variant, rows): (&Variant, &[ScenarioRow])| {
        let are_rates = rows.iter().all(|row| row.task == Task::Classification);
        let averages: &[Average] = if are_rates { &[MEAN] } else { &[GEOMETRIC_MEAN, MEDIAN] };
        Vec::from_iter(
            averages
                .iter()
                .filter_map(|&average| mean_chart(variant, rows, &labels, curves, average)),
        )
    };
    let means: Vec<Chart> = means.flat_map(charts).collect();
    if !means.is_empty() {
        let mut caption =
            "Test error against the number of members kept, over all data sets.".to_owned();
        if board.rows.iter().any(|row| row.task == Task::Regression) {
            caption += &format!(" It is relative to that of {} with all members.", labels[0]);
        }
        let caption = format!("{caption} {note}");
        let headline = figure("mean-error-by-size", caption, panels(&means, 2));
        report.page.figure(headline.clone());
        report.headline = Some(headline);
    }
    for (variant, rows) in board.variants() {
        report.page.figure(by_dataset(variant, rows, &labels, curves, &note));
    }
}

/// Marks the size that is kept. Data sets that bring their own pools may each keep another.
fn framed(chart: Chart, rows: &[ScenarioRow]) -> Chart {
    let Ensemble { members, keep, .. } = rows[0].ensemble;
    let is_shared = rows.iter().all(|row| row.ensemble.keep == keep);
    let smallest = rows.iter().map(|row| row.ensemble.members).fold(members, usize::min);
    let chart = chart.focus_from(focus(smallest));
    if is_shared { chart.marker(keep as f64) } else { chart }
}

fn by_dataset(
    variant: &Variant,
    rows: &[ScenarioRow],
    labels: &[&str],
    curves: &Curves<CurvePoint>,
    note: &str,
) -> Figure {
    let chart = |row: &ScenarioRow| {
        let metric = Metric::plain_error(row.task);
        let error = |point: &CurvePoint| shown(metric, point.test_error);
        let lines = labels.iter().map(|label| curves.series(row.scenario, label, error));
        framed(
            size_chart(row.dataset, &format!("Test {}", measure(metric)), lines),
            std::slice::from_ref(row),
        )
    };
    let charts: Vec<Chart> = rows.iter().map(chart).collect();
    let columns = match charts.len() {
        ..=4 => 2,
        5..=9 => 3,
        _ => 4,
    };
    let caption = caption_for(
        &format!("Mean test error against the number of members kept. {note}"),
        variant,
    );
    figure(name_for("error-by-size", variant), caption, panels(&charts, columns))
}

/// Error rates are averaged as they are. Squared errors have a unit for each data set, so they are
/// taken relative to where the first curve ends, if that is above zero.
fn mean_chart(
    variant: &Variant,
    rows: &[ScenarioRow],
    labels: &[&str],
    curves: &Curves<CurvePoint>,
    (title, average): Average,
) -> Option<Chart> {
    let are_rates = rows.iter().all(|row| row.task == Task::Classification);
    let ends =
        rows.iter().map(|row| curves.of(row.scenario, labels[0]).last().map(|end| end.test_error));
    let ends: Vec<f64> = ends.collect::<Option<_>>()?;
    if !are_rates && !ends.iter().all(|&end| end > 0.0) {
        return None;
    }
    let line = |label: &&str| {
        let own: Vec<&[CurvePoint]> =
            rows.iter().map(|row| curves.of(row.scenario, label)).collect();
        let length = own.iter().map(|curve| curve.len()).min().unwrap_or(0);
        let points = (0..length).map(|i| {
            let errors = own.iter().map(|curve| curve[i].test_error);
            let error = if are_rates {
                shown(Metric::Error, average(errors.collect()))
            } else {
                average(errors.zip(&ends).map(|(error, end)| error / end).collect())
            };
            (own[0][i].size as f64, error)
        });
        Series::new(*label, points)
    };
    let y_label =
        if are_rates { "Test error (%)".to_owned() } else { "Relative test error".to_owned() };
    let title = caption_for(&format!("{title} over {} data sets", rows.len()), variant);
    let whole = if are_rates { shown(Metric::Error, mean(ends.iter().copied())) } else { 1.0 };
    let whole = Series::level(format!("{}, all members", labels[0]), whole);
    Some(framed(size_chart(&title, &y_label, labels.iter().map(line).chain([whole])), rows))
}
