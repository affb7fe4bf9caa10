//! An active-set solver for the lasso, warm-started from one penalty to the next.
//!
//! Members are nearly collinear, which makes coordinate descent crawl. Newton steps on the members
//! in use reach the optimum in a few iterations whatever the correlation.

use secateur_core::lowest;
use secateur_core::simd::{add_combination, vectorised};

use super::cholesky::Cholesky;
use super::moments::Standardised;
use crate::{Rule, Selection};

/// A member enters only if its slope exceeds the penalty by this share, which keeps twins out.
const TOLERANCE: f64 = 1e-9;

pub(super) struct Solver {
    data: Standardised,
    non_negative: bool,
    active: Vec<Active>,
    /// Of the correlations between the active members.
    factor: Cholesky,
    /// Each member's covariance with what is left of the target.
    slopes: Vec<f64>,
}

struct Active {
    member: usize,
    sign: f64,
    coefficient: f64,
}

impl Solver {
    pub fn new(data: Standardised, non_negative: bool) -> Self {
        let slopes = data.with_target.clone();
        Self { data, non_negative, active: Vec::new(), factor: Cholesky::default(), slopes }
    }

    /// The penalty from which on every coefficient is 0.
    pub fn largest_penalty(&self) -> f64 {
        self.data.with_target.iter().map(|&slope| self.pull(slope)).fold(0.0, f64::max)
    }

    pub fn solve(&mut self, penalty: f64) -> Selection {
        vectorised(
            #[inline(always)]
            || {
                let (mut before, mut settled) = (f64::INFINITY, 0);
                loop {
                    self.settle(penalty, settled);
                    settled = self.active.len();
                    // Each entry lowers the objective, unless only rounding is left.
                    let objective = self.objective(penalty);
                    if !(objective < before && self.admit(penalty)) {
                        break;
                    }
                    before = objective;
                }
            },
        );
        let members: Vec<usize> = self.active.iter().map(|active| active.member).collect();
        let weights: Vec<f64> = self
            .active
            .iter()
            .map(|active| active.coefficient * self.data.scales[active.member])
            .collect();
        let mean: f64 = members
            .iter()
            .zip(&weights)
            .map(|(&member, weight)| weight * self.data.means[member])
            .sum();
        Selection { members, weights, intercept: self.data.target_mean - mean, rule: Rule::Sum }
    }

    /// How hard a member with this slope pulls against the penalty.
    fn pull(&self, slope: f64) -> f64 {
        if self.non_negative { slope } else { slope.abs() }
    }

    /// Moves to the optimum over the active members, dropping each that reaches 0 on the way.
    /// The first `settled` are at the optimum without the others.
    #[inline(always)]
    fn settle(&mut self, penalty: f64, settled: usize) {
        let mut excess: Vec<f64> = self
            .active
            .iter()
            .map(|active| self.slopes[active.member] - penalty * active.sign)
            .collect();
        excess[..settled].fill(0.0);
        loop {
            let mut step = excess.clone();
            self.factor.solve(&mut step);
            let (mut length, mut blocker) = (1.0, None);
            for (index, (active, step)) in self.active.iter().zip(&step).enumerate() {
                let reaches_zero = active.sign * (active.coefficient + length * step) <= 0.0;
                if reaches_zero && active.sign * step < 0.0 {
                    (length, blocker) = (-active.coefficient / step, Some(index));
                }
            }
            for (active, step) in self.active.iter_mut().zip(step) {
                active.coefficient += length * step;
            }
            let Some(index) = blocker else { break };
            self.active.remove(index);
            self.factor.remove(index);
            excess.remove(index);
            excess.iter_mut().for_each(|excess| *excess *= 1.0 - length);
        }
        self.slopes.copy_from_slice(&self.data.with_target);
        let term =
            |active: &Active| (-active.coefficient, self.data.correlations.row(active.member));
        add_combination(&mut self.slopes, self.active.iter().map(term));
    }

    /// The objective, less a constant.
    fn objective(&self, penalty: f64) -> f64 {
        let term = |active: &Active| {
            let fit = (self.data.with_target[active.member] + self.slopes[active.member]) / 2.0;
            active.coefficient * (penalty * active.sign - fit)
        };
        self.active.iter().map(term).sum()
    }

    /// Activates the member that pulls hardest, if it beats the penalty.
    #[inline(always)]
    fn admit(&mut self, penalty: f64) -> bool {
        let least = penalty * (1.0 + TOLERANCE);
        let mut pulls: Vec<f64> = self.slopes.iter().map(|&slope| self.pull(slope)).collect();
        self.active.iter().for_each(|active| pulls[active.member] = 0.0);
        if !pulls.iter().fold(false, |any, &pull| any | (pull > least)) {
            return false;
        }
        let member = lowest(pulls.iter().map(|pull| -pull).enumerate());
        let correlations = self.data.correlations.row(member);
        self.factor.push(self.active.iter().map(|active| correlations[active.member]).collect());
        self.active.push(Active { member, sign: self.slopes[member].signum(), coefficient: 0.0 });
        true
    }
}
