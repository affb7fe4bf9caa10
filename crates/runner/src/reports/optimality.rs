//! The report of an optimality study: each method against the best subset, at every size.

use std::path::Path;

use anyhow::{Context, Result};
use secateur_core::Metric;
use secateur_report::number::percent;
use secateur_report::{Cell, Chart, Column, Table, panels};
use secateur_stats::mean;

use super::Report;
use super::curves::{CUT_OFF, Curves, focus, size_chart};
use super::wording::{ErrorFormat, change_cell, figure, labels, measure, percent_cell, shown};
use crate::study::{CurvePoint, Manifest, Overlap, Scenario};

/// An optimality study's results.
pub struct Optimality<'a> {
    pub manifest: &'a Manifest,
    pub errors: Curves<CurvePoint>,
    pub overlaps: Curves<Overlap>,
    /// The label of the method that finds the best subsets.
    exact: &'a str,
}

pub fn add(report: &mut Report, study: &Optimality) {
    let manifest = study.manifest;
    let overlaps: Vec<&Overlap> =
        study.cases().flat_map(|(scenario, label)| study.overlaps.of(scenario, label)).collect();
    if !overlaps.is_empty() {
        report.page.heading("Members in common with the best subset");
        let proved = mean(overlaps.iter().map(|point| point.proved));
        report.announce(format!(
            "The best subset of a size is the one with the lowest error on the selection rows. The \
             method {} proved its subset the best in {} of the searches.",
            study.exact,
            percent(proved)
        ));
        let charts: Vec<Chart> =
            manifest.problems.iter().map(|scenario| study.overlap_chart(scenario)).collect();
        let caption =
            "The mean share of a pruner's members that the best subset of the same size has too.";
        report.page.figure(figure("overlap", caption, panels(&charts, 2)));
        report.feature(study.closeness());
    }

    report.page.heading("Error against size");
    let charts: Vec<Chart> =
        manifest.problems.iter().flat_map(|scenario| study.error_charts(scenario)).collect();
    let caption = format!(
        "Mean training error (left) and test error (right) against the number of members kept. {CUT_OFF}"
    );
    report.page.figure(figure("error-by-size", caption, panels(&charts, 2)));
    report.feature(study.minima());
}

impl<'a> Optimality<'a> {
    pub fn read(manifest: &'a Manifest, dir: &Path) -> Result<Self> {
        let exact = manifest.config.compare.methods.iter().find(|method| method.name == "exact");
        Ok(Self {
            manifest,
            errors: Curves::read(dir)?.complete(manifest)?,
            overlaps: Curves::read(dir)?,
            exact: &exact.context("an optimality study needs the method `exact`")?.label,
        })
    }

    fn cases(&self) -> impl Iterator<Item = (&'a Scenario, &'a str)> {
        let scenarios = self.manifest.problems.iter();
        scenarios.flat_map(|scenario| labels(self.manifest).map(move |label| (scenario, label)))
    }

    /// A method's training error over that of the best subset, less one, at each size that both have.
    pub fn excesses(&self, scenario: &Scenario, label: &str) -> Vec<f64> {
        let excess = |point: &CurvePoint| {
            let best = self.errors.at(scenario, self.exact, point.size)?.train_error;
            (best > 0.0).then(|| point.train_error / best - 1.0)
        };
        self.errors.of(scenario, label).iter().filter_map(excess).collect()
    }

    /// The points of a method's lowest training error and lowest test error.
    pub fn lowest(&self, scenario: &Scenario, label: &str) -> Option<(&CurvePoint, &CurvePoint)> {
        let lowest = |error: fn(&CurvePoint) -> f64| {
            self.errors.of(scenario, label).iter().min_by(|a, b| error(a).total_cmp(&error(b)))
        };
        lowest(|point| point.train_error).zip(lowest(|point| point.test_error))
    }

    fn overlap_chart(&self, scenario: &Scenario) -> Chart {
        // Methods without a line still take their turn, so that each has one colour in all figures.
        let lines = labels(self.manifest)
            .map(|label| self.overlaps.series(scenario, label, |point| 100.0 * point.overlap));
        size_chart(&scenario.name, "Members in common (%)", lines)
    }

    fn error_charts(&self, scenario: &Scenario) -> [Chart; 2] {
        let metric = Metric::plain_error(self.manifest.facts(scenario).task);
        let chart = |part: &str, error: fn(&CurvePoint) -> f64| {
            let lines = labels(self.manifest).map(|label| {
                self.errors.series(scenario, label, |point| shown(metric, error(point)))
            });
            let chart = size_chart(&scenario.name, &format!("{part} {}", measure(metric)), lines);
            // The pruners' curves have their minimum early, and bagging's falls slowly.
            chart.focus_from(2.0 * focus(self.manifest.ensemble(scenario).members))
        };
        [chart("Training", |point| point.train_error), chart("Test", |point| point.test_error)]
    }

    fn closeness(&self) -> Table {
        let caption = "Each pruner against the best subset: the share of members in common, and the \
                       excess of its mean training error. Each is given as the mean over the sizes, \
                       and at the worst size.";
        let mut columns = vec![Column::left("Data set"), Column::left("Method")];
        columns
            .extend(["In common", "At worst", "Excess error", "Largest excess"].map(Column::right));
        let mut table = Table::new("closeness", caption, columns);
        for (scenario, label) in self.cases() {
            let shares = || self.overlaps.of(scenario, label).iter().map(|point| point.overlap);
            let Some(least) = shares().reduce(f64::min) else {
                continue;
            };
            let mut cells = vec![scenario.name.as_str().into(), label.into()];
            cells.extend([mean(shares()), least].map(percent_cell));
            let excesses = self.excesses(scenario, label);
            if let Some(largest) = excesses.iter().copied().reduce(f64::max) {
                let cell = |excess: f64| Cell::number(excess, format!("{:.2}%", 100.0 * excess));
                cells.extend([mean(excesses), largest].map(cell));
            }
            table.push(cells);
        }
        table
    }

    fn minima(&self) -> Table {
        let caption = "The sizes at which the mean training and test errors are lowest, that test error, \
                       and its change from the method's largest size. The size is picked with the test \
                       rows in view, so that change is optimistic.";
        let mut columns = vec![Column::left("Data set"), Column::left("Method")];
        columns.extend(
            ["Best size, training", "Best size, test", "Test error", "Change"].map(Column::right),
        );
        let mut table = Table::new("minima", caption, columns);
        for scenario in &self.manifest.problems {
            let lowest = || {
                labels(self.manifest)
                    .filter_map(|label| Some((label, self.lowest(scenario, label)?)))
            };
            let errors = lowest().map(|(_, (_, test))| test.test_error);
            let format =
                ErrorFormat::fit(Metric::plain_error(self.manifest.facts(scenario).task), errors);
            table.rule();
            for (label, (train, test)) in lowest() {
                let whole = self.errors.of(scenario, label).last().unwrap_or(test);
                table.push(vec![
                    format.label_cell(&scenario.name),
                    label.into(),
                    train.size.into(),
                    test.size.into(),
                    format.cell(test.test_error),
                    change_cell(test.test_error, whole.test_error),
                ]);
            }
        }
        table
    }
}
