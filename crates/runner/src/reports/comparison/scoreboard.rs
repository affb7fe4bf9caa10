//! A comparison's scores by scenario and method.

use std::path::Path;

use anyhow::{Result, ensure};
use secateur_core::Metric;
use secateur_report::Column;
use secateur_stats::{Alpha, Scale, mean};

use super::row::ScenarioRow;
use crate::config::{MethodEntry, PairedTest, Variant};
use crate::grouped::grouped;
use crate::reports::across::{Evidence, ScoreKind, ScoreTable, ScoreUnit};
use crate::study::{Manifest, Record, Scenario, Score};

/// All methods on all scenarios.
#[derive(Clone)]
pub struct Scoreboard<'a> {
    pub manifest: &'a Manifest,
    pub methods: &'a [MethodEntry],
    /// Positions in `methods`.
    pub baselines: Vec<usize>,
    /// The method that the effect sizes and the Bayesian tests refer to.
    pub control: Option<usize>,
    pub alpha: Alpha,
    /// The region of practical equivalence, if the config sets one.
    pub rope: Option<f64>,
    /// One for each of the manifest's scenarios.
    pub rows: Vec<ScenarioRow<'a>>,
}

impl<'a> Scoreboard<'a> {
    /// Reads the scores, by the metric that the study ranks by.
    pub fn read(manifest: &'a Manifest, dir: &Path) -> Result<Self> {
        let scores = Score::read(dir)?.into_iter();
        let mut groups =
            grouped(scores.map(|score| ((score.dataset.clone(), score.method.clone()), score)));
        let compare = &manifest.config.compare;
        let methods = compare.methods.as_slice();
        let position = |label: &String| methods.iter().position(|method| method.label == *label);
        let mut baselines: Vec<usize> = compare.baselines.iter().filter_map(position).collect();
        if methods.len() == 1 {
            baselines.clear();
        }
        let control = compare.control.as_ref().and_then(position).or(baselines.first().copied());
        let alpha = compare.alpha.map(Alpha::new).transpose()?.unwrap_or_default();

        let mut rows = Vec::new();
        for scenario in &manifest.problems {
            let scores = methods.iter().map(|MethodEntry { label, .. }| {
                let group = groups.swap_remove(&(scenario.name.clone(), label.clone()));
                in_order(group.unwrap_or_default(), manifest, scenario, label)
            });
            let row = ScenarioRow::new(manifest, scenario, scores.collect::<Result<_>>()?);
            rows.push(row.scored(manifest.metric(scenario), &baselines, alpha)?);
        }
        Ok(Self { manifest, methods, baselines, control, alpha, rope: compare.rope, rows })
    }

    /// The same by the MSE or the error rate, which the papers' claims and the searches are about.
    pub fn by_plain_error(&self) -> Result<Self> {
        let plain = |row: &ScenarioRow<'a>| {
            row.scored(Metric::plain_error(row.task), &self.baselines, self.alpha)
        };
        let rope = self.rope.filter(|_| self.rows.iter().all(ScenarioRow::is_plain));
        Ok(Self { rows: self.rows.iter().map(plain).collect::<Result<_>>()?, rope, ..self.clone() })
    }

    /// What is ranked, for a sentence.
    pub fn noun(&self) -> &'static str {
        match one_metric(&self.rows) {
            _ if self.rows.iter().all(ScenarioRow::is_plain) => "error",
            Some(metric) => metric.noun(),
            None => "loss",
        }
    }

    /// What a better score is.
    pub fn better(&self) -> &'static str {
        if one_metric(&self.rows).is_some_and(Metric::higher_is_better) {
            "higher"
        } else {
            "lower"
        }
    }

    pub fn label(&self, method: usize) -> &'a str {
        &self.methods[method].label
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.methods.iter().position(|method| method.label == label)
    }

    /// Whether any method is tested against another.
    pub fn has_rivals(&self) -> bool {
        !self.baselines.is_empty()
    }

    /// Each variant with its rows.
    pub fn variants(&self) -> impl Iterator<Item = (&'a Variant, &[ScenarioRow<'a>])> {
        let groups = self.rows.chunk_by(|a, b| a.scenario.variant == b.scenario.variant);
        groups.map(|rows| (self.manifest.variant(rows[0].scenario), rows))
    }

    /// The config's test and, if that is not the corrected one, the corrected one too.
    pub fn tests(&self) -> Vec<PairedTest> {
        match self.manifest.config.compare.test {
            PairedTest::Wilcoxon if self.has_rivals() => {
                vec![PairedTest::Wilcoxon, PairedTest::CorrectedT]
            }
            _ => vec![PairedTest::CorrectedT],
        }
    }

    /// A method's mean size over all scenarios.
    pub fn size(&self, method: usize) -> f64 {
        mean(self.rows.iter().map(|row| row.entries[method].size))
    }

    /// The mean scores of `rows`, by data set. Variants of one data set are averaged: they share its
    /// rows, so a test must not count them as separate evidence. Among several metrics a gain counts
    /// by what it lacks of 1, so that all are losses.
    pub fn errors(&self, rows: &[ScenarioRow]) -> ScoreTable {
        let metric = one_metric(rows);
        let score = |row: &ScenarioRow, method: usize| match row.entries[method].score {
            gain if metric.is_none() && row.metric.higher_is_better() => 1.0 - gain,
            score => score,
        };
        let datasets = grouped(rows.iter().map(|row| (row.scenario.dataset, row)));
        let means = |rows: &Vec<&ScenarioRow>| {
            (0..self.methods.len())
                .map(|method| mean(rows.iter().map(|row| score(row, method))))
                .collect()
        };
        let mut table = ScoreTable {
            row_names: datasets.values().map(|rows| rows[0].dataset.to_owned()).collect(),
            methods: self.methods.iter().map(|method| method.label.clone()).collect(),
            rows: datasets.values().map(means).collect(),
            unit: metric.map_or(ScoreUnit::PLAIN, ScoreUnit::of),
            evidence: Evidence::Datasets,
        };
        if table.unit.kind == ScoreKind::Loss && table.is_positive() {
            table.unit.scale = Scale::Log;
        }
        table
    }

    /// The scores in each fold of one scenario, if they can be tested.
    pub fn folds(&self, row: &ScenarioRow) -> Option<ScoreTable> {
        let scores = |fold: usize| row.entries.iter().map(|entry| entry.folds[fold].1).collect();
        Some(ScoreTable {
            row_names: (1..=row.folds()).map(|fold| fold.to_string()).collect(),
            methods: self.methods.iter().map(|method| method.label.clone()).collect(),
            rows: (0..row.folds()).map(scores).collect(),
            unit: ScoreUnit::of(row.metric),
            evidence: Evidence::Folds { test_to_train: row.test_to_train? },
        })
    }

    /// A table's column for each variant, and the errors under it.
    pub fn by_variant(&self) -> (Vec<Column>, Vec<ScoreTable>) {
        let column = |(variant, rows): (&Variant, &[ScenarioRow])| {
            (Column::right(variant.name.as_deref().unwrap_or("Change")), self.errors(rows))
        };
        self.variants().map(column).unzip()
    }

    /// The columns of `errors` that take part in the ranks.
    pub fn ranked(&self, errors: &ScoreTable) -> ScoreTable {
        let ranked = (0..self.methods.len()).filter(|&method| self.methods[method].ranked);
        errors.select(&ranked.collect::<Vec<_>>())
    }
}

/// The metric of the rows, if all have the same.
fn one_metric(rows: &[ScenarioRow]) -> Option<Metric> {
    rows.first()
        .map(|first| first.metric)
        .filter(|&metric| rows.iter().all(|row| row.metric == metric))
}

/// Sorts one method's scores on one scenario, which must be those of all its folds.
fn in_order(
    mut scores: Vec<Score>,
    manifest: &Manifest,
    scenario: &Scenario,
    label: &str,
) -> Result<Vec<Score>> {
    let (file, name) = (Score::FILE, &scenario.name);
    let folds = manifest.folds(scenario.dataset);
    let repeats = manifest.config.datasets[scenario.dataset].repeats;
    let expected = (1..=repeats).flat_map(|repeat| (1..=folds).map(move |fold| (repeat, fold)));
    scores.sort_by_key(|score| (score.repeat, score.fold));
    ensure!(
        scores.iter().map(|score| (score.repeat, score.fold)).eq(expected),
        "{file} needs a row for each of {repeats} x {folds} folds of `{label}` on `{name}`, and has \
         {}; run the study again",
        scores.len()
    );
    ensure!(
        scores.iter().all(|score| score.test_error.is_finite()),
        "{file} has a test error of `{label}` on `{name}` that is not a finite number"
    );
    Ok(scores)
}
