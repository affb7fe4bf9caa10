//! The report of a decomposition: bias, variance and covariance against size.

use std::path::Path;

use anyhow::Result;
use secateur_report::number::significant;
use secateur_report::{Cell, Chart, Column, Table, panels};

use super::Report;
use super::curves::{CUT_OFF, Curves, focus, size_chart};
use super::wording::{and_list, change_cell, figure, labels};
use crate::study::{Manifest, Scenario, Terms};

/// The error or one of its terms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Error,
    SquaredBias,
    Variance,
    Covariance,
}

impl Term {
    const ALL: [Self; 4] = [Self::Error, Self::SquaredBias, Self::Variance, Self::Covariance];

    fn title(self) -> &'static str {
        match self {
            Self::Error => "Squared error",
            Self::SquaredBias => "Squared bias",
            Self::Variance => "Variance",
            Self::Covariance => "Covariance",
        }
    }

    /// Its value and its standard error, where they are defined.
    pub fn of(self, terms: &Terms) -> (Option<f64>, Option<f64>) {
        match self {
            Self::Error => (Some(terms.error), terms.error_se),
            Self::SquaredBias => (Some(terms.squared_bias), terms.squared_bias_se),
            Self::Variance => (Some(terms.variance), terms.variance_se),
            Self::Covariance => (terms.covariance, terms.covariance_se),
        }
    }

    /// What it adds to the error.
    fn contribution(self, terms: &Terms) -> f64 {
        let share = 1.0 / terms.size as f64;
        let weight = match self {
            Self::Error | Self::SquaredBias => 1.0,
            Self::Variance => share,
            Self::Covariance => 1.0 - share,
        };
        weight * self.of(terms).0.unwrap_or(0.0)
    }
}

/// A decomposition's results.
pub struct Decomposition<'a> {
    pub manifest: &'a Manifest,
    terms: Curves<Terms>,
}

pub fn add(report: &mut Report, study: &Decomposition) {
    let manifest = study.manifest;
    report.page.heading("Bias, variance and covariance");
    report.page.paragraph(
        "The squared error of the mean of u members is their squared bias, plus their variance \
         divided by u, plus their covariance times 1 − 1/u. The squared bias includes the noise. \
         Standard errors are from a jackknife over blocks of realisations. A few members that \
         extrapolate wildly can dominate the variance, and its standard error is then large.",
    );
    if manifest.datasets.iter().any(|facts| facts.classes.is_some()) {
        report.announce(
            "For classes the squared error is the Brier score, summed over the classes. A method \
             with hard votes counts each member's vote as a probability of 1.",
        );
    }
    for scenarios in manifest.problems.chunks(2) {
        let charts = Term::ALL.map(|term| {
            scenarios.iter().map(|scenario| study.chart(scenario, term)).collect::<Vec<_>>()
        });
        let names = || scenarios.iter().map(|scenario| scenario.name.as_str());
        let caption = format!(
            "The error and its terms against the number of members kept, on {}. Bands are one \
             standard error to each side. {CUT_OFF}",
            and_list(names())
        );
        let name = format!("decomposition {}", names().collect::<Vec<_>>().join(" "));
        report.page.figure(figure(name, caption, panels(&charts.concat(), 2)));
    }
    report.feature(study.terms_table());
    let gains = study.gains_table();
    if !gains.is_empty() {
        report.feature(gains);
    }
}

impl<'a> Decomposition<'a> {
    pub fn read(manifest: &'a Manifest, dir: &Path) -> Result<Self> {
        Ok(Self { manifest, terms: Curves::read(dir)?.complete(manifest)? })
    }

    /// A method's terms at the size that the config prunes to.
    pub fn kept(&self, scenario: &Scenario, label: &str) -> Option<&Terms> {
        self.terms.at(scenario, label, self.manifest.variant(scenario).ensemble.keep)
    }

    /// The terms of the whole bagging ensemble.
    pub fn whole(&self, scenario: &Scenario) -> Option<&Terms> {
        let methods = &self.manifest.config.compare.methods;
        let bagging = methods.iter().find(|method| method.name == "bagging")?;
        self.terms.at(scenario, &bagging.label, self.manifest.variant(scenario).ensemble.members)
    }

    fn chart(&self, scenario: &Scenario, term: Term) -> Chart {
        let line = |label| {
            let errors =
                self.terms.of(scenario, label).iter().map(|terms| term.of(terms).1.unwrap_or(0.0));
            self.terms
                .series(scenario, label, |terms| term.of(terms).0.unwrap_or(f64::NAN))
                .errors(errors)
        };
        let chart = size_chart(&scenario.name, term.title(), labels(self.manifest).map(line));
        chart.focus_from(focus(self.manifest.variant(scenario).ensemble.members) / 2.0)
    }

    fn terms_table(&self) -> Table {
        let mut columns =
            vec![Column::left("Data set"), Column::left("Method"), Column::right("Members")];
        columns.extend(Term::ALL.map(|term| Column::right(term.title())));
        let caption = "The error and its terms, each with its standard error, for the whole ensemble \
                       and after pruning. The file decomposition.csv has every size.";
        let mut table = Table::new("terms", caption, columns);
        for scenario in &self.manifest.problems {
            table.rule();
            // A method with its own list of sizes may lack the one that the config prunes to.
            let keep = self.manifest.variant(scenario).ensemble.keep;
            let nearest = |label| {
                self.terms.of(scenario, label).iter().min_by_key(|terms| terms.size.abs_diff(keep))
            };
            let mut rows: Vec<&Terms> = self
                .whole(scenario)
                .into_iter()
                .chain(labels(self.manifest).filter_map(nearest))
                .collect();
            rows.dedup();
            for terms in rows {
                let mut cells = vec![
                    scenario.name.as_str().into(),
                    terms.method.as_str().into(),
                    terms.size.into(),
                ];
                cells.extend(Term::ALL.map(|term| match term.of(terms) {
                    (Some(value), Some(error)) => Cell::number(
                        value,
                        format!("{} ± {}", significant(value, 3), significant(error, 2)),
                    ),
                    (Some(value), None) => Cell::number(value, significant(value, 3)),
                    (None, _) => Cell::default(),
                }));
                table.push(cells);
            }
        }
        table
    }

    fn gains_table(&self) -> Table {
        let mut columns = vec![Column::left("Data set"), Column::left("Method")];
        columns.extend(Term::ALL.map(|term| Column::right(term.title())));
        let caption = "Where the change in error from the whole ensemble comes from. Each number is a \
                       share of the whole ensemble's error, and the last three sum to the first.";
        let mut table = Table::new("gains", caption, columns);
        for scenario in &self.manifest.problems {
            let Some(whole) = self.whole(scenario).filter(|whole| whole.error > 0.0) else {
                continue;
            };
            table.rule();
            for kept in labels(self.manifest).filter_map(|label| self.kept(scenario, label)) {
                let mut cells = vec![
                    scenario.name.as_str().into(),
                    format!("{}, {} members", kept.method, kept.size).into(),
                ];
                cells.extend(Term::ALL.map(|term| {
                    change_cell(
                        whole.error + term.contribution(kept) - term.contribution(whole),
                        whole.error,
                    )
                }));
                table.push(cells);
            }
        }
        table
    }
}
