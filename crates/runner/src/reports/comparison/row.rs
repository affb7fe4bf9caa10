//! All methods on one scenario, and the tests over its folds.

use std::rc::Rc;

use anyhow::Result;
use secateur_core::{Metric, Task};
use secateur_stats::{Alpha, Differences, Scale, mean};

use crate::config::{Ensemble, PairedTest};
use crate::reports::across::Standing;
use crate::study::{Manifest, Scenario, Score};

#[derive(Clone)]
pub struct ScenarioRow<'a> {
    pub scenario: &'a Scenario,
    /// The data set's name.
    pub dataset: &'a str,
    pub task: Task,
    pub ensemble: Ensemble,
    /// What the entries' scores are.
    pub metric: Metric,
    /// The ratio of test rows to training rows, if a test over the folds suits. Fresh draws share no
    /// rows, so they have 0.
    pub test_to_train: Option<f64>,
    pub entries: Vec<MethodScores>,
    /// Each method's record of each fold.
    records: Rc<[Vec<Score>]>,
    /// `test_to_train` as the splits have it, however few folds define the metric.
    overlap: Option<f64>,
}

/// One method on one scenario. The numbers are means over the folds.
#[derive(Clone)]
pub struct MethodScores {
    pub size: f64,
    /// These two are the MSE or the error rate, whatever the row's metric.
    pub train_error: f64,
    pub test_error: f64,
    /// The metric on the test rows.
    pub score: f64,
    /// The size and the score in each fold that has one.
    pub folds: Vec<(usize, f64)>,
    /// One for each baseline.
    pub versus: Vec<Versus>,
}

/// One method against another, over the folds of one scenario.
#[derive(Clone)]
pub struct Versus {
    wilcoxon: (f64, Standing),
    t_test: (f64, Standing),
}

impl Versus {
    /// A test's p-value and its result. The p-value is NaN where the folds cannot be tested.
    pub fn by(&self, test: PairedTest) -> (f64, Standing) {
        match test {
            PairedTest::CorrectedT => self.t_test,
            PairedTest::Wilcoxon => self.wilcoxon,
        }
    }
}

impl<'a> ScenarioRow<'a> {
    /// A row that has yet to be [`scored`](Self::scored).
    pub fn new(manifest: &'a Manifest, scenario: &'a Scenario, records: Vec<Vec<Score>>) -> Self {
        let (facts, overlap) = (manifest.facts(scenario), manifest.test_to_train(scenario.dataset));
        let (task, metric) = (facts.task, Metric::plain_error(facts.task));
        Self {
            scenario,
            dataset: &facts.name,
            task,
            ensemble: manifest.ensemble(scenario),
            metric,
            test_to_train: overlap,
            entries: Vec::new(),
            records: records.into(),
            overlap,
        }
    }

    /// The row by a metric, over the folds in which every method has it. If there is none, as for the
    /// AUC where each fold tests one class, the row is by its plain error.
    pub fn scored(&self, metric: Metric, baselines: &[usize], alpha: Alpha) -> Result<Self> {
        let in_fold = |fold: usize| {
            self.records
                .iter()
                .map(|own| own[fold].test(metric).filter(|score| score.is_finite()))
                .collect()
        };
        let folds: Vec<(usize, Vec<f64>)> =
            (0..self.records[0].len()).filter_map(|fold| Some(fold).zip(in_fold(fold))).collect();
        let plain = Metric::plain_error(self.task);
        if folds.is_empty() && metric != plain {
            return self.scored(plain, baselines, alpha);
        }
        let entry = |(method, own): (usize, &Vec<Score>)| MethodScores {
            size: mean(own.iter().map(|record| record.size as f64)),
            train_error: mean(own.iter().map(|record| record.train_error)),
            test_error: mean(own.iter().map(|record| record.test_error)),
            score: mean(folds.iter().map(|(_, scores)| scores[method])),
            folds: folds.iter().map(|(fold, scores)| (own[*fold].size, scores[method])).collect(),
            versus: Vec::new(),
        };
        let entries = self.records.iter().enumerate().map(entry).collect();
        let test_to_train = self.overlap.filter(|_| folds.len() > 1);
        let mut row = Self { metric, test_to_train, entries, ..self.clone() };
        for method in 0..row.entries.len() {
            let versus = baselines.iter().map(|&baseline| row.versus(method, baseline, alpha));
            row.entries[method].versus = versus.collect::<Result<_>>()?;
        }
        Ok(row)
    }

    pub fn is_plain(&self) -> bool {
        self.metric == Metric::plain_error(self.task)
    }

    /// The number of folds that have a score, over all repeats.
    pub fn folds(&self) -> usize {
        self.entries[0].folds.len()
    }

    /// The number of all folds.
    pub fn splits(&self) -> usize {
        self.records[0].len()
    }

    /// A method's score, signed so that less is better.
    pub fn loss(&self, method: usize) -> f64 {
        self.metric.loss(self.entries[method].score)
    }

    pub fn versus(&self, first: usize, second: usize, alpha: Alpha) -> Result<Versus> {
        let Some(test_to_train) = self.test_to_train else {
            let untested = (f64::NAN, Standing::Undecided);
            return Ok(Versus { wilcoxon: untested, t_test: untested });
        };
        let losses = |method: usize| {
            Vec::from_iter(
                self.entries[method].folds.iter().map(|&(_, score)| self.metric.loss(score)),
            )
        };
        let differences = Differences::new(&losses(first), &losses(second), Scale::Raw)?;
        let (ranked, t) = (differences.wilcoxon(), differences.corrected_t(test_to_train)?);
        Ok(Versus {
            wilcoxon: (
                ranked.p,
                Standing::of(alpha.rejects(ranked.p), ranked.negative > ranked.positive),
            ),
            t_test: (t.p, Standing::of(alpha.rejects(t.p), t.t < 0.0)),
        })
    }
}
