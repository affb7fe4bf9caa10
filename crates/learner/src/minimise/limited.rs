//! Limited-memory BFGS, for networks too wide for the whole inverse Hessian.

use pulp::Simd;

use super::Step;
use crate::simd::{Lanes, add_scaled, dot, registers, set_product, set_scaled, set_sum};

/// The steps that are remembered.
const MEMORY: usize = 16;

#[derive(Clone)]
struct Pair<V> {
    step: Vec<V>,
    change: Vec<V>,
    inverse_curvature: f32,
    /// Carried from the first loop of the recursion to the second.
    coefficient: f32,
}

pub(super) struct Limited<S: Simd> {
    simd: S,
    /// The newest first.
    pairs: Vec<Pair<Lanes<S>>>,
    known: usize,
    /// The diagonal that the estimate starts from, up to a factor.
    diagonal: Vec<Lanes<S>>,
    scratch: Vec<Lanes<S>>,
}

impl<S: Simd> Limited<S> {
    #[inline(always)]
    pub fn new(simd: S, reach: &[Lanes<S>]) -> Self {
        let blank = registers::<S>(reach.len());
        let mut diagonal = blank.clone();
        set_product(simd, &mut diagonal, 1.0, reach, reach);
        let pair = Pair {
            step: blank.clone(),
            change: blank.clone(),
            inverse_curvature: 0.0,
            coefficient: 0.0,
        };
        Limited { simd, pairs: vec![pair; MEMORY], known: 0, diagonal, scratch: blank }
    }

    pub fn forget(&mut self) {
        self.known = 0;
    }

    /// Learns from a step, and replaces its direction by the next.
    #[inline(always)]
    pub fn redirect(&mut self, step: Step<Lanes<S>>) {
        let simd = self.simd;
        self.pairs.rotate_right(1);
        self.known = self.pairs.len().min(self.known + 1);
        let newest = &mut self.pairs[0];
        set_scaled(simd, &mut newest.step, step.length, step.direction);
        set_sum(simd, &mut newest.change, step.gradient, -1.0, step.old_gradient);
        newest.inverse_curvature = 1.0 / step.curvature;
        set_product(simd, &mut self.scratch, 1.0, &self.diagonal, &newest.change);
        let scale = step.curvature / dot(simd, &self.scratch, &newest.change);

        self.scratch.copy_from_slice(step.gradient);
        for pair in &mut self.pairs[..self.known] {
            pair.coefficient = pair.inverse_curvature * dot(simd, &pair.step, &self.scratch);
            add_scaled(simd, &mut self.scratch, -pair.coefficient, &pair.change);
        }
        set_product(simd, step.direction, -scale, &self.diagonal, &self.scratch);
        for pair in self.pairs[..self.known].iter().rev() {
            let undone = pair.inverse_curvature * dot(simd, &pair.change, step.direction);
            add_scaled(simd, step.direction, -pair.coefficient - undone, &pair.step);
        }
    }
}
