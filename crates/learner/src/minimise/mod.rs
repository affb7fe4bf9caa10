//! Quasi-Newton minimisation in `f32`.

mod dense;
mod limited;
mod line_search;

use pulp::Simd;

use self::dense::Dense;
use self::limited::Limited;
use self::line_search::line_search;
use crate::simd::{Lanes, dot, registers, set_scaled, set_sum};

pub(crate) fn knob(i: usize) -> f32 {
    static K: std::sync::LazyLock<Vec<f32>> = std::sync::LazyLock::new(|| {
        let d = [
            ("TOL", 1e-6),
            ("WIN", 10.0),
            ("DENSE", 200.0),
            ("MEM", 20.0),
            ("B0", 1.0),
            ("SS", 0.0),
            ("C2", 0.9),
            ("FIRST", 0.0),
            ("A", 0.0),
            ("B", 0.0),
            ("C", 0.0),
            ("D", 0.0),
        ];
        d.iter()
            .map(|(n, v)| std::env::var(n).map_or(*v, |s| s.parse().unwrap()))
            .collect()
    });
    K[i]
}

/// A smooth function of numbers that are packed in registers and padded with zeros.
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
    /// The change of the gradient.
    change: &'a [V],
    /// The step times that change, which is positive.
    curvature: f32,
    /// The gradient after the step.
    gradient: &'a [V],
}

enum Curvature<S: Simd> {
    Dense(Dense<S>),
    Limited(Limited<S>),
}

/// Moves the first `size` numbers of `point` to a local minimum, or to a value below `enough`.
#[inline(always)]
pub(crate) fn minimise<S: Simd>(
    simd: S,
    objective: &mut impl Objective<S>,
    point: &mut Vec<Lanes<S>>,
    size: usize,
    max_iterations: usize,
    enough: f64,
) -> Convergence {
    let blank = registers::<S>(point.len());
    let mut here = Position {
        point: std::mem::take(point),
        gradient: blank.clone(),
        value: 0.0,
    };
    let mut trial = Position {
        point: blank.clone(),
        gradient: blank.clone(),
        value: 0.0,
    };
    let (mut direction, mut change) = (blank.clone(), blank);
    let mut curvature = if size <= knob(2) as usize {
        Curvature::Dense(Dense::new(simd, size))
    } else {
        Curvature::Limited(Limited::new(simd, size))
    };
    here.value = objective.evaluate(&here.point, &mut here.gradient);

    let mut result = Convergence {
        objective: 0.0,
        iterations: 0,
        evaluations: 1,
        converged: false,
    };
    let mut restart = true;
    let mut value_at_restart = f64::INFINITY;
    let (mut milestone, mut since_milestone) = (here.value, 0);
    let tolerance = f64::from(knob(0));
    let window = knob(1) as usize;
    while result.iterations < max_iterations {
        if here.value <= enough {
            result.converged = true;
            break;
        }
        let mut first_length = 1.0;
        if restart {
            if value_at_restart - here.value <= tolerance * here.value {
                result.converged = true;
                break;
            }
            value_at_restart = here.value;
            match &mut curvature {
                Curvature::Dense(dense) => dense.forget(knob(4)),
                Curvature::Limited(limited) => limited.forget(),
            }
            set_scaled(simd, &mut direction, -knob(4), &here.gradient);
        }
        let slope = dot(simd, &direction, &here.gradient);
        if knob(7) > 0.0 {
            first_length = (knob(7) * here.value as f32 / -slope).min(1.0);
        }
        let found = line_search(
            simd,
            objective,
            &here,
            &direction,
            slope,
            first_length,
            &mut trial,
            &mut result.evaluations,
        );
        let Some((length, new_slope)) = found else {
            restart = true;
            continue;
        };
        result.iterations += 1;
        set_sum(simd, &mut change, &trial.gradient, -1.0, &here.gradient);
        std::mem::swap(&mut here, &mut trial);

        since_milestone += 1;
        if milestone - here.value > tolerance * here.value {
            (milestone, since_milestone) = (here.value, 0);
        } else if since_milestone >= window {
            if knob(8) > 0.0 {
                restart = true;
                since_milestone = 0;
                continue;
            }
            result.converged = true;
            break;
        }

        let step = Step {
            direction: &mut direction,
            length,
            slope,
            change: &change,
            curvature: length * (new_slope - slope),
            gradient: &here.gradient,
        };
        restart = !(step.curvature > 0.0);
        if !restart {
            match &mut curvature {
                Curvature::Dense(dense) => dense.redirect(step),
                Curvature::Limited(limited) => limited.redirect(step),
            }
        }
    }
    *point = here.point;
    Convergence {
        objective: here.value,
        ..result
    }
}
