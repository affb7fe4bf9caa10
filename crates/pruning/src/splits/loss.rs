//! The rows' scores, and the loss that they have.

use secateur_core::maths::{exp, ln};
use secateur_core::simd::{self, vectorised};
use secateur_core::tree::link;

use super::sample::Sample;
use super::slope::Slope;

/// A row that is all but certain still has this curvature, so that it can be divided by.
const LEAST_CURVATURE: f64 = 1e-9;
/// A row that is certain and wrong has a slope but no curvature, and would pull its score without
/// bound. It is given enough to be content with a step of this length.
const LONGEST_PULL: f64 = 6.0;

/// What one row's scores predict: the number, or the probability of each class.
pub fn answers(mut scores: Vec<f64>, classes: Option<usize>) -> Vec<f64> {
    scores.resize(classes.unwrap_or(1), 0.0);
    link(&mut scores);
    scores
}

/// The best constant scores. Half a row of each class keeps them finite.
pub(super) fn constants(sample: &Sample) -> Vec<f64> {
    let rows = sample.rows() as f64;
    let totals = sample.aims.iter().map(|aims| simd::dot(aims, &sample.weights));
    let constant = |total: f64| match sample.classes {
        None => total / rows,
        Some(2) => ln((total + 0.5) / (rows - total + 0.5)),
        Some(_) => ln((total + 0.5) / rows),
    };
    totals.map(constant).collect()
}

/// `exp`, within bounds at which sums and ratios stay finite.
#[inline(always)]
fn odds(score: f64) -> f64 {
    exp(score.clamp(-300.0, 300.0))
}

/// The loss as a function of one score at a time.
pub(super) struct ScoreLoss<'a> {
    sample: &'a Sample<'a>,
    /// Each row's odds of all classes, or while a score is in focus, of all the others.
    odds: Vec<f64>,
}

impl<'a> ScoreLoss<'a> {
    /// At these scores, of which there is a row for each.
    pub fn at(sample: &'a Sample, scores: &[Vec<f64>]) -> Self {
        let start = if sample.classes == Some(2) { 1.0 } else { 0.0 };
        let mut loss = Self { sample, odds: vec![start; sample.rows()] };
        scores.iter().for_each(|scores| loss.release(scores));
        loss
    }

    /// Sets a score apart, so that it may change.
    pub fn focus(&mut self, scores: &[f64]) {
        self.update(scores, |all, own| (all - own).max(1e-15 * all));
    }

    /// Takes it back, as it now is.
    pub fn release(&mut self, scores: &[f64]) {
        self.update(scores, |others, own| others + own);
    }

    fn update(&mut self, scores: &[f64], change: impl Fn(f64, f64) -> f64) {
        if self.sample.aims.len() > 1 {
            vectorised(
                #[inline(always)]
                || {
                    for (total, &score) in self.odds.iter_mut().zip(scores) {
                        *total = change(*total, odds(score));
                    }
                },
            );
        }
    }

    /// Each row's slope in the score that is in focus.
    pub fn slopes(&self, score: usize, scores: &[f64]) -> Vec<Slope> {
        let mut slopes = vec![Slope::default(); scores.len()];
        let rows = scores.iter().zip(&self.sample.aims[score]).zip(&self.sample.weights);
        let rows = slopes.iter_mut().zip(rows);
        if self.sample.classes.is_none() {
            for (slope, ((score, aim), &weight)) in rows {
                *slope = Slope { fall: weight * (aim - score), curvature: weight };
            }
        } else {
            vectorised(
                #[inline(always)]
                || {
                    for ((slope, ((&score, aim), weight)), others) in rows.zip(&self.odds) {
                        let own = odds(score);
                        let chance = own / (own + others);
                        let fall = aim - chance;
                        let least = (fall.abs() / LONGEST_PULL).max(LEAST_CURVATURE);
                        let curvature = (chance * (1.0 - chance)).max(least);
                        *slope = Slope { fall: weight * fall, curvature: weight * curvature };
                    }
                },
            );
        }
        slopes
    }

    /// The log loss, but for a constant, if the score in focus moved by `share` of its `steps`.
    pub fn after(&self, score: usize, scores: &[f64], steps: &[f64], share: f64) -> f64 {
        let mut losses = vec![0.0; scores.len()];
        let rows = scores.iter().zip(steps).zip(self.sample.aims[score].iter().zip(&self.odds));
        vectorised(
            #[inline(always)]
            || {
                for (loss, ((score, step), (aim, others))) in losses.iter_mut().zip(rows) {
                    let score = score + share * step;
                    *loss = ln(others + odds(score)) + (score - 300.0).max(0.0) - aim * score;
                }
                simd::dot(&losses, &self.sample.weights)
            },
        )
    }
}
