//! The predictions of a pool of networks.

use ndarray::{ArrayView2, ArrayViewMut3};
use pulp::{Simd, WithSimd};
use secateur_core::simd::dispatch;

use super::Networks;
use super::batch::Batch;
use super::kernel::Kernel;
use crate::simd::{LANES, Line, scalars};

impl Networks {
    /// Fills `out`, which is members by rows by outputs.
    pub fn predict(&self, inputs: ArrayView2<f64>, out: ArrayViewMut3<f64>) {
        dispatch(Prediction { networks: self, inputs, out });
    }
}

struct Prediction<'a, 'i, 'o> {
    networks: &'a Networks,
    inputs: ArrayView2<'i, f64>,
    out: ArrayViewMut3<'o, f64>,
}

impl WithSimd for Prediction<'_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Networks { shape, scaling, members } = self.networks;
        let outputs = shape.outputs();
        let batch = Batch::of_inputs(self.inputs, &scaling.inputs);
        let mut blocks = vec![Line::ZERO; batch.blocks * outputs];
        let mut kernel = Kernel::new(simd, batch, *shape, 0.0, &[]);
        for (member, mut out) in members.iter().zip(self.out.outer_iter_mut()) {
            kernel.predict(&member.weights, &mut blocks);
            let values = scalars(&blocks);
            let out = out.as_slice_mut().expect("a member's rows are contiguous");
            match shape.classes {
                None => {
                    for (out, &value) in out.iter_mut().zip(values) {
                        *out = scaling.target.undo(value);
                    }
                }
                Some(2) => {
                    for (out, &second) in out.chunks_exact_mut(2).zip(values) {
                        out.copy_from_slice(&[1.0 - f64::from(second), second.into()]);
                    }
                }
                Some(classes) => {
                    for (row, out) in out.chunks_exact_mut(classes).enumerate() {
                        let values = &values[row / LANES * LANES * classes + row % LANES..];
                        // Once more in f64, so that the probabilities sum to 1 at that precision.
                        let total: f64 =
                            (0..classes).map(|class| f64::from(values[class * LANES])).sum();
                        for (class, out) in out.iter_mut().enumerate() {
                            *out = f64::from(values[class * LANES]) / total;
                        }
                    }
                }
            }
        }
    }
}
