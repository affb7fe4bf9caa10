//! A comparison's scores by problem and method, and the tests over their folds.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use secateur_core::Task;
use secateur_report::Column;
use secateur_stats::{Alpha, Differences, Scale, mean};

use crate::config::{MethodEntry, PairedTest, Variant};
use crate::reports::across::{Evidence, ScoreKind, ScoreTable, Standing, Unit};
use crate::reports::curves::Curves;
use crate::study::{Choice, CurvePoint, Manifest, Record, Scenario, Score, Search};

/// All methods on all problems.
pub struct Grid<'a> {
    pub manifest: &'a Manifest,
    pub methods: &'a [MethodEntry],
    /// Positions in `methods`.
    pub baselines: Vec<usize>,
    /// The method that the effect sizes and the Bayesian tests refer to.
    pub control: Option<usize>,
    pub alpha: Alpha,
    /// The region of practical equivalence, if the config sets one.
    pub rope: Option<f64>,
    /// One for each of the manifest's problems.
    pub rows: Vec<Row<'a>>,
    pub curves: Curves<CurvePoint>,
    pub searches: Vec<Search>,
    pub choices: Vec<Choice>,
}

/// All methods on one problem.
pub struct Row<'a> {
    pub problem: &'a Scenario,
    /// The data set's name.
    pub dataset: &'a str,
    pub task: Task,
    /// The ratio of test rows to training rows. Fresh draws share no rows, so they have 0.
    pub test_to_train: f64,
    pub entries: Vec<Entry>,
}

/// One method on one problem. The numbers are means over the folds.
pub struct Entry {
    pub size: f64,
    pub train_error: f64,
    pub test_error: f64,
    /// The size and the test error in each fold.
    pub folds: Vec<(usize, f64)>,
    /// One for each baseline.
    pub versus: Vec<Versus>,
}

/// A method against a baseline, over the folds of one problem.
pub struct Versus {
    wilcoxon: (f64, Standing),
    t_test: (f64, Standing),
}

impl Versus {
    fn new(differences: &Differences, test_to_train: f64, alpha: Alpha) -> Result<Self> {
        let (ranked, t) = (differences.wilcoxon(), differences.corrected_t(test_to_train)?);
        Ok(Self {
            wilcoxon: (
                ranked.p,
                Standing::of(alpha.rejects(ranked.p), ranked.negative > ranked.positive),
            ),
            t_test: (t.p, Standing::of(alpha.rejects(t.p), t.t < 0.0)),
        })
    }

    /// A test's p-value and standing.
    pub fn by(&self, test: PairedTest) -> (f64, Standing) {
        match test {
            PairedTest::CorrectedT => self.t_test,
            PairedTest::Wilcoxon => self.wilcoxon,
        }
    }
}

impl<'a> Grid<'a> {
    pub fn read(manifest: &'a Manifest, dir: &Path) -> Result<Self> {
        let scores = Score::read(dir)?;
        let mut groups: BTreeMap<(&str, &str), Vec<&Score>> = BTreeMap::new();
        for score in &scores {
            groups.entry((&score.dataset, &score.method)).or_default().push(score);
        }
        let compare = &manifest.config.compare;
        let methods = compare.methods.as_slice();
        ensure!(!methods.is_empty(), "{} lists no methods", Manifest::FILE);
        let position = |label: &String| methods.iter().position(|method| method.label == *label);
        let mut baselines: Vec<usize> = compare.baselines.iter().filter_map(position).collect();
        if methods.len() == 1 {
            baselines.clear();
        }

        let control = compare.control.as_ref().and_then(position).or(baselines.first().copied());
        let alpha = compare.alpha.map(Alpha::new).transpose()?.unwrap_or_default();

        let mut rows = Vec::new();
        for problem in &manifest.problems {
            let folds = methods.iter().map(|MethodEntry { label, .. }| {
                let group = groups.get(&(&problem.name, label)).cloned();
                in_order(group.unwrap_or_default(), manifest, problem, label)
            });
            let folds: Vec<Vec<&Score>> = folds.collect::<Result<_>>()?;
            rows.push(Row::new(manifest, problem, &folds, &baselines, alpha)?);
        }
        let (curves, searches, choices) =
            (Curves::read(dir)?, Search::read(dir)?, Choice::read(dir)?);
        Ok(Self {
            manifest,
            methods,
            baselines,
            control,
            alpha,
            rope: compare.rope,
            rows,
            curves,
            searches,
            choices,
        })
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
    pub fn variants(&self) -> impl Iterator<Item = (&'a Variant, &[Row<'a>])> {
        let groups = self.rows.chunk_by(|a, b| a.problem.variant == b.problem.variant);
        groups.map(|rows| (self.manifest.variant(rows[0].problem), rows))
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

    /// A method's mean size over all problems.
    pub fn size(&self, method: usize) -> f64 {
        mean(self.rows.iter().map(|row| row.entries[method].size))
    }

    /// The mean test errors of `rows`, by data set. Variants of one data set are averaged: they
    /// share its rows, so a test must not count them as separate evidence.
    pub fn errors(&self, rows: &[Row]) -> ScoreTable {
        let mut datasets: BTreeMap<usize, Vec<&Row>> = BTreeMap::new();
        for row in rows {
            datasets.entry(row.problem.dataset).or_default().push(row);
        }
        let means = |rows: &Vec<&Row>| {
            let error = |method: usize| mean(rows.iter().map(|row| row.entries[method].test_error));
            (0..self.methods.len()).map(error).collect()
        };
        let mut table = ScoreTable {
            row_names: datasets.values().map(|rows| rows[0].dataset.to_owned()).collect(),
            methods: self.methods.iter().map(|method| method.label.clone()).collect(),
            rows: datasets.values().map(means).collect(),
            unit: Unit::PLAIN,
            evidence: Evidence::Datasets,
        };
        if rows.iter().all(|row| row.task == Task::Classification) {
            table.unit.kind = ScoreKind::ErrorRate;
        } else if table.is_positive() {
            table.unit.scale = Scale::Log;
        }
        table
    }

    /// The test errors in each fold of one problem.
    pub fn folds(&self, row: &Row) -> ScoreTable {
        let errors = |fold: usize| row.entries.iter().map(|entry| entry.folds[fold].1).collect();
        let means = self.errors(std::slice::from_ref(row));
        ScoreTable {
            row_names: (1..=row.folds()).map(|fold| fold.to_string()).collect(),
            rows: (0..row.folds()).map(errors).collect(),
            unit: Unit { scale: Scale::Raw, ..means.unit },
            evidence: Evidence::Folds { test_to_train: row.test_to_train },
            methods: means.methods,
        }
    }

    /// A table's column for each variant, and the errors under it.
    pub fn by_variant(&self) -> (Vec<Column>, Vec<ScoreTable>) {
        let column = |(variant, rows): (&Variant, &[Row])| {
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

impl<'a> Row<'a> {
    /// The number of folds, over all repeats.
    pub fn folds(&self) -> usize {
        self.entries[0].folds.len()
    }

    /// One method against another, over the folds.
    pub fn versus(&self, first: usize, second: usize, alpha: Alpha) -> Result<Versus> {
        let [first, second] = [first, second].map(|method| {
            Vec::from_iter(self.entries[method].folds.iter().map(|&(_, error)| error))
        });
        Versus::new(&Differences::new(&first, &second, Scale::Raw)?, self.test_to_train, alpha)
    }

    fn new(
        manifest: &'a Manifest,
        problem: &'a Scenario,
        folds: &[Vec<&Score>],
        baselines: &[usize],
        alpha: Alpha,
    ) -> Result<Self> {
        let facts = manifest.facts(problem);
        let test_to_train = manifest.test_to_train(problem.dataset).unwrap_or(1.0);
        let entry = |scores: &Vec<&Score>| Entry {
            size: mean(scores.iter().map(|score| score.size as f64)),
            train_error: mean(scores.iter().map(|score| score.train_error)),
            test_error: mean(scores.iter().map(|score| score.test_error)),
            folds: scores.iter().map(|score| (score.size, score.test_error)).collect(),
            versus: Vec::new(),
        };
        let entries = folds.iter().map(entry).collect();
        let mut row =
            Self { problem, dataset: &facts.name, task: facts.task, test_to_train, entries };
        for method in 0..folds.len() {
            let versus = baselines.iter().map(|&baseline| row.versus(method, baseline, alpha));
            row.entries[method].versus = versus.collect::<Result<_>>()?;
        }
        Ok(row)
    }
}

/// Sorts one method's scores on one problem, which must be those of all its folds.
fn in_order<'s>(
    mut scores: Vec<&'s Score>,
    manifest: &Manifest,
    problem: &Scenario,
    label: &str,
) -> Result<Vec<&'s Score>> {
    let (file, name) = (Score::FILE, &problem.name);
    let folds = manifest.folds(problem.dataset);
    let repeats = manifest.config.datasets[problem.dataset].repeats;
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
