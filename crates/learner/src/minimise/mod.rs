//! Quasi-Newton minimisation in `f32`.

mod dense;
mod limited;
mod line_search;

use pulp::Simd;

use self::dense::Dense;
use self::limited::Limited;
use self::line_search::line_search;
use crate::simd::{Lanes, registers, set_product};

/// The search has converged when `PATIENCE` steps together gain less than this share.
const TOLERANCE: f64 = 3e-5;
const PATIENCE: usize = 10;

/// A smooth, non-negative function of numbers that are packed in registers and padded with zeros.
pub(crate) trait Objective<S: Simd> {
    /// The value at `point`. Also writes the gradient there.
    fn evaluate(&mut self, point: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> f64;
}

/// How the training of a network ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convergence {
    /// The final loss plus the penalty, on the standardised target if it was standardised.
    pub objective: f64,
    /// The steps taken.
    pub iterations: usize,
    /// The evaluations of the objective with its gradient.
    pub evaluations: usize,
    /// Whether the objective had stopped falling. If not, `max_iterations` ended the training.
    pub converged: bool,
}

/// What the search knows of its objective in advance.
pub(crate) struct Search<V> {
    /// The number of unknowns.
    pub size: usize,
    /// For each unknown, about the inverse square root of the objective's curvature along it.
    pub reach: Vec<V>,
    /// Whether to hold the whole inverse Hessian, or only the last few steps.
    pub dense: bool,
    pub max_iterations: usize,
    /// A value that is not worth lowering.
    pub enough: f64,
}

/// A point with the objective's value and gradient there.
struct Position<V> {
    point: Vec<V>,
    gradient: Vec<V>,
    value: f64,
}

/// The last step, from which the curvature is learnt.
struct Step<'a, V> {
    /// The step was `length` times this.
    direction: &'a mut [V],
    length: f32,
    /// The slope along `direction` before the step.
    slope: f32,
    /// The step times the change of the gradient, which Wolfe's conditions keep positive.
    curvature: f32,
    old_gradient: &'a [V],
    gradient: &'a [V],
}

enum Estimate<S: Simd> {
    Dense(Dense<S>),
    Limited(Limited<S>),
}

/// Moves `point` to a local minimum.
#[inline(always)]
pub(crate) fn minimise<S: Simd>(
    simd: S,
    objective: &mut impl Objective<S>,
    point: &mut Vec<Lanes<S>>,
    search: &Search<Lanes<S>>,
) -> Convergence {
    let blank = registers::<S>(point.len());
    let mut here = Position { point: std::mem::take(point), gradient: blank.clone(), value: 0.0 };
    let mut trial = Position { point: blank.clone(), gradient: blank.clone(), value: 0.0 };
    let mut direction = blank;
    let mut estimate = if search.dense {
        Estimate::Dense(Dense::new(simd, search.size))
    } else {
        Estimate::Limited(Limited::new(simd, &search.reach))
    };
    here.value = objective.evaluate(&here.point, &mut here.gradient);
    let (mut iterations, mut evaluations) = (0, 1);
    let (mut milestone, mut steps_since_milestone) = (here.value, 0);

    // Each round starts from the diagonal estimate, and lasts until a line search fails.
    let converged = 'rounds: loop {
        let value_at_start = here.value;
        match &mut estimate {
            Estimate::Dense(dense) => dense.forget(&search.reach, &here.gradient),
            Estimate::Limited(limited) => limited.forget(),
        }
        set_product(simd, &mut trial.gradient, 1.0, &search.reach, &here.gradient);
        set_product(simd, &mut direction, -1.0, &search.reach, &trial.gradient);
        loop {
            if here.value <= search.enough || steps_since_milestone == PATIENCE {
                break 'rounds true;
            }
            if iterations == search.max_iterations {
                break 'rounds false;
            }
            let Some(found) =
                line_search(simd, objective, &here, &direction, &mut trial, &mut evaluations)
            else {
                break;
            };
            std::mem::swap(&mut here, &mut trial);
            iterations += 1;
            steps_since_milestone += 1;
            if milestone - here.value > TOLERANCE * here.value {
                (milestone, steps_since_milestone) = (here.value, 0);
            }
            let step = Step {
                direction: &mut direction,
                length: found.length,
                slope: found.slope_before,
                curvature: found.length * (found.slope_after - found.slope_before),
                old_gradient: &trial.gradient,
                gradient: &here.gradient,
            };
            match &mut estimate {
                Estimate::Dense(dense) => dense.redirect(step),
                Estimate::Limited(limited) => limited.redirect(step),
            }
        }
        if value_at_start - here.value <= TOLERANCE * here.value {
            break true;
        }
    };
    *point = here.point;
    Convergence { objective: here.value, iterations, evaluations, converged }
}
