//! The metrics' formulas, on rows that each count some number of times.

use crate::{Metric, Scorecard};

/// Scores the rows of a [`Scorecard`] under any weights: those of a resample, or of some folds.
pub struct Scorer<'a> {
    card: &'a Scorecard,
    /// For the AUC: each class that is judged, and the rows by increasing probability of it.
    rankings: Vec<(usize, Vec<(f64, usize)>)>,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(card: &'a Scorecard) -> Self {
        let mut occurs = vec![false; card.classes];
        if card.metric == Metric::Auc {
            card.truth.iter().for_each(|&class| occurs[class] = true);
        }
        let ranking = |class: usize| {
            let column = card.probabilities.iter().skip(class).step_by(card.classes);
            let mut ranked: Vec<(f64, usize)> = column.copied().zip(0..).collect();
            ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            (class, ranked)
        };
        // The curves of two classes mirror each other.
        let judged = (usize::from(card.classes == 2)..card.classes).filter(|&class| occurs[class]);
        Self { card, rankings: judged.map(ranking).collect() }
    }

    /// The score if each row counts `weight(row)` times.
    pub fn score(&self, weight: impl Fn(usize) -> f64) -> f64 {
        let card = self.card;
        match card.metric {
            Metric::Mse | Metric::Mae | Metric::Error | Metric::LogLoss | Metric::Brier => {
                mean(card.losses.iter().copied(), &weight)
            }
            Metric::Rmse => mean(card.losses.iter().copied(), &weight).sqrt(),
            Metric::R2 => r2(&card.losses, &card.targets, &weight),
            Metric::BalancedError => self.confusion(weight).balanced_error(),
            Metric::F1 => self.confusion(weight).f1(),
            Metric::Auc => mean_of_defined(
                self.rankings.iter().map(|(class, ranked)| self.auc(*class, ranked, &weight)),
            ),
        }
    }

    fn confusion(&self, weight: impl Fn(usize) -> f64) -> Confusion {
        let mut confusion = Confusion::new(self.card.classes);
        for (row, (&truth, &label)) in self.card.truth.iter().zip(&self.card.labels).enumerate() {
            confusion.add(truth, label, weight(row));
        }
        confusion
    }

    /// The chance that a row of `class` outranks a row of another.
    fn auc(&self, class: usize, ranked: &[(f64, usize)], weight: impl Fn(usize) -> f64) -> f64 {
        let (mut inside, mut outside, mut won) = (0.0, 0.0, 0.0);
        for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
            let mut counts = [0.0; 2];
            for &(_, row) in tied {
                counts[usize::from(self.card.truth[row] == class)] += weight(row);
            }
            won += counts[1] * (outside + counts[0] / 2.0);
            outside += counts[0];
            inside += counts[1];
        }
        won / (inside * outside)
    }
}

/// For each class: its rows, the rows that are given it, and those that are both.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion(Vec<[f64; 3]>);

impl Confusion {
    /// The counts of no rows.
    pub fn new(classes: usize) -> Self {
        Self(vec![[0.0; 3]; classes])
    }

    /// Counts a row of class `truth` that is given `label`, `weight` times.
    #[inline]
    pub fn add(&mut self, truth: usize, label: usize, weight: f64) {
        self.0[truth][0] += weight;
        self.0[label][1] += weight;
        self.0[label][2] += if truth == label { weight } else { 0.0 };
    }

    /// [`Metric::BalancedError`].
    pub fn balanced_error(&self) -> f64 {
        mean_of_defined(self.0.iter().map(|[rows, _, right]| (rows - right) / rows))
    }

    /// [`Metric::F1`].
    pub fn f1(&self) -> f64 {
        mean_of_defined(self.0.iter().map(|[rows, given, right]| 2.0 * right / (rows + given)))
    }
}

fn mean(values: impl Iterator<Item = f64>, weight: impl Fn(usize) -> f64) -> f64 {
    let (sum, count) = values.enumerate().fold((0.0, 0.0), |(sum, count), (row, value)| {
        let weight = weight(row);
        (sum + weight * value, count + weight)
    });
    sum / count
}

/// The mean over the classes, without those whose score is 0/0.
fn mean_of_defined(scores: impl Iterator<Item = f64>) -> f64 {
    mean(scores.filter(|score| !score.is_nan()), |_| 1.0)
}

fn r2(squared_errors: &[f64], targets: &[f64], weight: impl Fn(usize) -> f64) -> f64 {
    // About one of its own values, a constant target has a variance of exactly zero.
    let origin = (0..targets.len()).find(|&row| weight(row) > 0.0).map_or(0.0, |row| targets[row]);
    let centre = mean(targets.iter().map(|y| y - origin), &weight);
    let deviations = targets.iter().map(|y| y - origin - centre);
    let variance = mean(deviations.map(|deviation| deviation * deviation), &weight);
    let error = mean(squared_errors.iter().copied(), &weight);
    if variance == 0.0 { f64::from(error == 0.0) } else { 1.0 - error / variance }
}
