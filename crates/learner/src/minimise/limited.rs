//! Limited-memory BFGS on the objective's preconditioner.
//!
//! In the two-loop recursion (Nocedal 1980), each product of two vectors
//! waits for the one before. Keeping the products of the steps with the changes of the gradient turns
//! each loop into one pass over the vectors and a small triangular system (Byrd et al. 1994).

// The passes index several fixed-size arrays at once, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use std::array::from_fn;

use pulp::Simd;

use super::{Estimate, Objective, Step};
use crate::simd::{Line, Lines, dot, line_sums, parts, scalars_mut, set_sum};

/// The steps that are remembered. Twice as many would save a twentieth of the evaluations.
const MEMORY: usize = 8;
/// The steps after which the preconditioner is out of date.
const STEPS_A_SURVEY: usize = 30;

/// One value for each remembered step. A new step takes the slot of the oldest.
type Slots<T> = [T; MEMORY];

pub(crate) struct Limited {
    /// For each line of the unknowns.
    steps: Vec<Slots<Line>>,
    changes: Vec<Slots<Line>>,
    newest: usize,
    taken: usize,
    /// By age: one over the step times its change of the gradient, or 0 before the first step.
    inverse_curvatures: Slots<f32>,
    /// At `[age][gap]`: minus that change times the step taken `gap` steps before it.
    products: Slots<Slots<f32>>,
    /// By slot: the step times the gradient.
    slopes: Slots<f32>,
    /// The multiple of the objective's preconditioner from which the estimate starts.
    scale: f32,
    scratch: Lines,
}

impl Limited {
    pub fn new(lines: usize) -> Self {
        Limited {
            steps: vec![[Line::ZERO; MEMORY]; lines],
            changes: vec![[Line::ZERO; MEMORY]; lines],
            newest: 0,
            taken: 0,
            inverse_curvatures: [0.0; MEMORY],
            products: [[0.0; MEMORY]; MEMORY],
            slopes: [0.0; MEMORY],
            scale: 1.0,
            scratch: Lines::zeros(lines),
        }
    }

    /// Remembers a step, and spoils its direction.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, objective: &impl Objective, step: &mut Step) {
        let Step { from, to, length, curvature, ref mut direction, .. } = *step;
        self.newest = (self.newest + MEMORY - 1) % MEMORY;
        let (newest, change) = (self.newest, &mut *self.scratch);
        set_sum(simd, change, &to.gradient, -1.0, &from.gradient);
        let slots = self.steps.iter_mut().zip(&mut self.changes);
        for ((steps, changes), (direction, change)) in slots.zip(direction.iter().zip(&*change)) {
            changes[newest] = *change;
            for part in parts(simd) {
                steps[newest].set(part, part.splat(length) * direction.get(part));
            }
        }
        let slopes = dots(simd, &self.steps, &to.gradient);
        let falls: Slots<f32> = from_fn(|slot| self.slopes[slot] - slopes[slot]);
        push(&mut self.products, from_fn(|gap| falls[(newest + gap) % MEMORY]));
        push(&mut self.inverse_curvatures, 1.0 / curvature);
        self.slopes = slopes;

        // The scale that suits the last step alone swings, and is met half way.
        objective.precondition(change, direction);
        self.scale = (self.scale * curvature / dot(simd, change, direction)).sqrt();
    }

    /// Writes minus the estimate of the inverse Hessian times the gradient that was learnt last.
    #[inline(always)]
    fn direct<S: Simd>(
        &mut self,
        simd: S,
        objective: &impl Objective,
        gradient: &[Line],
        direction: &mut [Line],
    ) {
        let slot: Slots<usize> = from_fn(|age| (self.newest + age) % MEMORY);
        let mut shares: Slots<f32> = from_fn(|age| self.slopes[slot[age]]);
        let mut factors = [0.0; MEMORY];
        for age in 0..MEMORY {
            shares[age] *= self.inverse_curvatures[age];
            factors[slot[age]] = shares[age];
            for older in age + 1..MEMORY {
                shares[older] = shares[age].mul_add(self.products[age][older - age], shares[older]);
            }
        }
        subtract(simd, direction, (1.0, gradient), &factors, &self.changes);

        objective.precondition(direction, &mut self.scratch);
        let overlaps = dots(simd, &self.changes, &self.scratch);
        for age in (0..MEMORY).rev() {
            let mut overlap = -self.scale * overlaps[slot[age]];
            for older in (age + 1..MEMORY).rev() {
                overlap = shares[older].mul_add(self.products[age][older - age], overlap);
            }
            shares[age] = overlap.mul_add(self.inverse_curvatures[age], shares[age]);
            factors[slot[age]] = shares[age];
        }
        subtract(simd, direction, (-self.scale, &self.scratch), &factors, &self.steps);
    }
}

impl Estimate for Limited {
    #[inline(always)]
    fn restart(&mut self, objective: &impl Objective, gradient: &[Line], direction: &mut [Line]) {
        if self.taken > 0 {
            *self = Limited::new(gradient.len());
        }
        objective.precondition(gradient, direction);
        scalars_mut(direction).iter_mut().for_each(|entry| *entry = -*entry);
    }

    #[inline(always)]
    fn redirect<S: Simd>(&mut self, simd: S, objective: &mut impl Objective, mut step: Step) {
        self.taken += 1;
        if self.taken.is_multiple_of(STEPS_A_SURVEY) {
            objective.survey(&step.to.point);
        }
        self.learn(simd, objective, &mut step);
        self.direct(simd, objective, &step.to.gradient, step.direction);
    }
}

#[inline(always)]
fn push<T: Copy>(by_age: &mut Slots<T>, newest: T) {
    for age in (1..MEMORY).rev() {
        by_age[age] = by_age[age - 1];
    }
    by_age[0] = newest;
}

/// The product of each slot's vector with `vector`.
#[inline(always)]
fn dots<S: Simd>(simd: S, slots: &[Slots<Line>], vector: &[Line]) -> Slots<f32> {
    let mut totals = [Line::ZERO; MEMORY];
    for part in parts(simd) {
        let mut sums = [part.splat(0.0); MEMORY];
        for (slots, line) in slots.iter().zip(vector) {
            for slot in 0..MEMORY {
                sums[slot] = sums[slot].add_product(slots[slot].get(part), line.get(part));
            }
        }
        for slot in 0..MEMORY {
            totals[slot].set(part, sums[slot]);
        }
    }
    let sums = line_sums(simd, &totals);
    from_fn(|slot| sums.0[slot])
}

/// `out = scale * base - Σ factor * vector`, over the slots.
#[inline(always)]
fn subtract<S: Simd>(
    simd: S,
    out: &mut [Line],
    (scale, base): (f32, &[Line]),
    factors: &Slots<f32>,
    slots: &[Slots<Line>],
) {
    for ((out, base), slots) in out.iter_mut().zip(base).zip(slots) {
        for part in parts(simd) {
            // Two sums, each half as long to wait for.
            let mut sums = [part.splat(scale) * base.get(part), part.splat(0.0)];
            for slot in 0..MEMORY {
                sums[slot % 2] =
                    sums[slot % 2].sub_product(part.splat(factors[slot]), slots[slot].get(part));
            }
            out.set(part, sums[0] + sums[1]);
        }
    }
}
