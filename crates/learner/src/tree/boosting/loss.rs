//! The squared error and the log loss, as functions of each row's scores.

use secateur_core::maths::{exp, ln};
use secateur_core::simd::{self, vectorised};
use secateur_core::tree::logistic;

use crate::Target;
use crate::tree::sum::{Sum, unit_for, whole};

/// No leaf moves log odds further than this. Newton's step overshoots where a class is rare.
const MAX_LOG_ODDS_STEP: f64 = 2.0;

/// What a slope of 1 and a curvature of 1 are in a [`Sum`].
#[derive(Clone, Copy, Default)]
pub(super) struct Units {
    pub slope: f64,
    pub curvature: f64,
}

impl Units {
    /// Rounds to the finest units in which no sum of rows overflows. Each row keeps some curvature.
    pub fn pack(slopes: &[f64], curvatures: &[f64], sums: &mut [Sum]) -> Self {
        vectorised(
            #[inline(always)]
            || {
                let units = Self {
                    slope: unit_for(simd::sum_pairs(slopes, slopes, |slope, _| slope.abs())),
                    curvature: unit_for(simd::sum(curvatures).max(1e-9)),
                };
                for ((sum, slope), curvature) in sums.iter_mut().zip(slopes).zip(curvatures) {
                    *sum = Sum::new(
                        whole(slope * units.slope),
                        whole(curvature * units.curvature).max(1),
                    );
                }
                units
            },
        )
    }
}

/// The scores of all the rows, and what they lose.
pub(super) struct Loss<'a> {
    target: Target<'a>,
    rows: usize,
    pub base: Vec<f64>,
    /// Outputs by rows. For regression these leave out the base, which may dwarf them.
    scores: Vec<f64>,
    /// As `scores`, at the last [`Self::refresh`]: probabilities, or for regression residuals.
    fitted: Vec<f64>,
    /// For each row: how far its loss falls as the score rises, and its curvature.
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
}

impl<'a> Loss<'a> {
    /// Starts from the best constant for rows of these weights.
    pub fn new(target: Target<'a>, weights: &[f64]) -> Self {
        let rows = weights.len();
        let (base, scores) = match target {
            Target::Values(values) => {
                let first = values[weights.iter().position(|&weight| weight > 0.0).unwrap_or(0)];
                let above_first = simd::sum_pairs(weights, values, |w, y| w * (y - first));
                (vec![first + above_first / simd::sum(weights)], vec![0.0; rows])
            }
            Target::Classes { labels, count } => {
                let mut totals = vec![0.0; count];
                labels.iter().zip(weights).for_each(|(&label, weight)| totals[label] += weight);
                // A class that is absent counts as half a row.
                let logs = Vec::from_iter(totals.iter().map(|total| ln(total.max(0.5))));
                let base = if let [first, second] = logs[..] { vec![second - first] } else { logs };
                let scores =
                    base.iter().flat_map(|&base| std::iter::repeat_n(base, rows)).collect();
                (base, scores)
            }
        };
        let (fitted, zeros) = (vec![0.0; base.len() * rows], vec![0.0; rows]);
        Self { target, rows, base, scores, fitted, slopes: zeros.clone(), curvatures: zeros }
    }

    pub fn scores(&mut self, output: usize) -> &mut [f64] {
        &mut self.scores[output * self.rows..][..self.rows]
    }

    /// The largest value that a leaf may have.
    pub fn max_step(&self) -> f64 {
        self.target.classes().map_or(f64::MAX, |_| MAX_LOG_ODDS_STEP)
    }

    /// Takes in the changes to the scores.
    pub fn refresh(&mut self) {
        vectorised(
            #[inline(always)]
            || match self.target {
                Target::Values(values) => {
                    let base = self.base[0];
                    for ((residual, score), y) in
                        self.fitted.iter_mut().zip(&self.scores).zip(values)
                    {
                        *residual = (y - base) - score;
                    }
                }
                Target::Classes { count: 2, .. } => {
                    for (share, &score) in self.fitted.iter_mut().zip(&self.scores) {
                        *share = logistic(score);
                    }
                }
                Target::Classes { .. } => self.softmax(),
            },
        );
    }

    #[inline(always)]
    fn softmax(&mut self) {
        let (rows, highest, totals) = (self.rows, &mut self.slopes, &mut self.curvatures);
        highest.fill(f64::MIN);
        totals.fill(0.0);
        for scores in self.scores.chunks_exact(rows) {
            for (highest, &score) in highest.iter_mut().zip(scores) {
                *highest = if score > *highest { score } else { *highest };
            }
        }
        for (shares, scores) in
            self.fitted.chunks_exact_mut(rows).zip(self.scores.chunks_exact(rows))
        {
            let rows = shares.iter_mut().zip(scores).zip(highest.iter().zip(totals.iter_mut()));
            for ((share, score), (highest, total)) in rows {
                *share = exp(score - highest);
                *total += *share;
            }
        }
        totals.iter_mut().for_each(|total| *total = 1.0 / *total);
        for shares in self.fitted.chunks_exact_mut(rows) {
            shares.iter_mut().zip(&*totals).for_each(|(share, inverse)| *share *= inverse);
        }
    }

    /// A number that rises and falls with the total loss of these rows.
    pub fn on(&mut self, rows: &[u32]) -> f64 {
        let (fitted, picked) = (&self.fitted, &mut self.slopes[..rows.len()]);
        for (picked, row) in picked.iter_mut().zip(rows.iter().map(|&row| row as usize)) {
            *picked = match self.target {
                Target::Values(_) => fitted[row],
                Target::Classes { labels, count: 2 } => f64::from(labels[row] == 0) - fitted[row],
                Target::Classes { labels, .. } => fitted[labels[row] * self.rows + row],
            };
        }
        vectorised(
            #[inline(always)]
            || match self.target {
                Target::Values(_) => {
                    // Scaled, so that the squares of tiny targets do not vanish.
                    let unit =
                        simd::sum_pairs(picked, picked, |x, _| x.abs()).max(f64::MIN_POSITIVE);
                    picked.iter_mut().for_each(|residual| *residual *= 1.0 / unit);
                    unit * simd::dot(picked, picked).sqrt()
                }
                Target::Classes { .. } => {
                    picked.iter_mut().for_each(|share| *share = ln(share.abs().max(1e-15)));
                    -simd::sum(picked)
                }
            },
        )
    }

    /// Fills `sums` with each row's weighted slope and curvature for one output.
    pub fn derive(&mut self, output: usize, weights: &[f64], sums: &mut [Sum]) -> Units {
        let fitted = &self.fitted[output * self.rows..][..self.rows];
        let rows = self.slopes.iter_mut().zip(&mut self.curvatures).zip(fitted.iter().zip(weights));
        vectorised(
            #[inline(always)]
            || match self.target {
                Target::Values(_) => {
                    for ((slope, curvature), (residual, &weight)) in rows {
                        (*slope, *curvature) = (weight * residual, weight);
                    }
                }
                Target::Classes { labels, count } => {
                    // Friedman's factor allows for the other classes' trees, which move too.
                    let (class, factor) = if count == 2 {
                        (1, 1.0)
                    } else {
                        (output, count as f64 / (count - 1) as f64)
                    };
                    for (((slope, curvature), (share, weight)), &label) in rows.zip(labels) {
                        *slope = weight * (f64::from(label == class) - share);
                        *curvature = weight * factor * share * (1.0 - share);
                    }
                }
            },
        );
        Units::pack(&self.slopes, &self.curvatures, sums)
    }
}
