//! Limited-memory BFGS, for networks too wide for the whole inverse Hessian.

use pulp::Simd;

use super::{Step, knob};
use crate::simd::{Lanes, add_scaled, dot, set_scaled, zeros};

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
}

impl<S: Simd> Limited<S> {
    pub fn new(simd: S, size: usize) -> Self {
        let blank = zeros::<S>(size);
        let pair = Pair {
            step: blank.clone(),
            change: blank,
            inverse_curvature: 0.0,
            coefficient: 0.0,
        };
        Limited {
            simd,
            pairs: vec![pair; knob(3) as usize],
            known: 0,
        }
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
        newest.change.copy_from_slice(step.change);
        newest.inverse_curvature = 1.0 / step.curvature;

        let direction = step.direction;
        set_scaled(simd, direction, -1.0, step.gradient);
        for pair in &mut self.pairs[..self.known] {
            pair.coefficient = pair.inverse_curvature * dot(simd, &pair.step, direction);
            add_scaled(simd, direction, -pair.coefficient, &pair.change);
        }
        let scale = simd.splat_f32s(step.curvature / dot(simd, step.change, step.change));
        for register in direction.iter_mut() {
            *register = simd.mul_f32s(scale, *register);
        }
        for pair in self.pairs[..self.known].iter().rev() {
            let undone = pair.inverse_curvature * dot(simd, &pair.change, direction);
            add_scaled(simd, direction, pair.coefficient - undone, &pair.step);
        }
    }
}
