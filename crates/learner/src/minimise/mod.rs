//! Minimisation by quasi-Newton steps, in `f32`.

mod dense;
mod limited;
mod line_search;

use pulp::Simd;
use secateur_core::{Cancelled, Watch};

pub(crate) use self::dense::Dense;
pub(crate) use self::limited::Limited;
use self::line_search::line_search;
use crate::simd::{Line, Lines};

/// The search has converged when so many steps together gain less than its tolerance.
const PATIENCE: usize = 10;

/// A smooth, non-negative function of numbers that are padded with zeros to whole lines.
pub(crate) trait Objective {
    /// The value at `point`. Also writes the gradient there, unless the value is above `ceiling`.
    fn evaluate(&mut self, point: &[Line], ceiling: f64, gradient: &mut [Line]) -> f64;

    /// Multiplies `vector` by a rough, positive definite guess at the inverse Hessian.
    fn precondition(&self, vector: &[Line], product: &mut [Line]);

    /// Suits that guess to the surroundings of `point`.
    fn survey(&mut self, point: &[Line]);
}

/// An estimate of the inverse Hessian, which turns gradients into directions.
pub(crate) trait Estimate {
    /// Forgets every step, and writes a first direction.
    fn restart(&mut self, objective: &impl Objective, gradient: &[Line], direction: &mut [Line]);

    /// Learns from a step, and replaces its direction by the next.
    fn redirect<S: Simd>(&mut self, simd: S, objective: &mut impl Objective, step: Step);
}

/// How the training of a network ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convergence {
    /// The final loss plus the penalty, on the standardised target if it was standardised.
    pub objective: f64,
    /// The steps taken.
    pub iterations: usize,
    /// The evaluations of the objective.
    pub evaluations: usize,
    /// Whether the objective had stopped falling. If not, `max_iterations` ended the training.
    pub converged: bool,
}

/// When the search ends.
pub(crate) struct Stop {
    pub max_iterations: usize,
    /// A value that is not worth lowering.
    pub enough: f64,
    /// A share of the value that is not worth gaining.
    pub tolerance: f64,
}

/// A point with the objective's value and gradient there.
pub(crate) struct Position {
    point: Lines,
    gradient: Lines,
    value: f64,
}

/// The last step, from which the curvature is learnt.
pub(crate) struct Step<'a> {
    from: &'a Position,
    to: &'a Position,
    /// The step was `length` times this.
    direction: &'a mut [Line],
    length: f32,
    /// The slope along `direction` before the step.
    slope: f32,
    /// The step times the change of the gradient, which Wolfe's conditions keep positive.
    curvature: f32,
}

/// Moves `point` to a local minimum.
#[inline(always)]
pub(crate) fn minimise<S: Simd>(
    simd: S,
    objective: &mut impl Objective,
    mut estimate: impl Estimate,
    point: &mut [Line],
    stop: &Stop,
    watch: Watch,
) -> Result<Convergence, Cancelled> {
    let blank = || Lines::zeros(point.len());
    let mut here = Position { point: blank(), gradient: blank(), value: 0.0 };
    let mut trial = Position { point: blank(), gradient: blank(), value: 0.0 };
    let mut direction = blank();
    here.point.copy_from_slice(point);
    here.value = objective.evaluate(&here.point, f64::INFINITY, &mut here.gradient);
    let (mut iterations, mut evaluations) = (0, 1);
    let (mut milestone, mut steps_since_milestone) = (here.value, 0);

    // Each round starts with a fresh estimate, and lasts until a line search fails.
    let converged = 'rounds: loop {
        let value_at_start = here.value;
        estimate.restart(objective, &here.gradient, &mut direction);
        loop {
            if here.value <= stop.enough || steps_since_milestone == PATIENCE {
                break 'rounds true;
            }
            if iterations == stop.max_iterations {
                break 'rounds false;
            }
            watch.checkpoint()?;
            let Some(step) =
                line_search(simd, objective, &here, &mut direction, &mut trial, &mut evaluations)
            else {
                break;
            };
            iterations += 1;
            steps_since_milestone += 1;
            if milestone - step.to.value > stop.tolerance * step.to.value {
                (milestone, steps_since_milestone) = (step.to.value, 0);
            }
            estimate.redirect(simd, objective, step);
            std::mem::swap(&mut here, &mut trial);
        }
        if value_at_start - here.value <= stop.tolerance * here.value {
            break true;
        }
    };
    point.copy_from_slice(&here.point);
    Ok(Convergence { objective: here.value, iterations, evaluations, converged })
}
