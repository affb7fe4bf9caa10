//! Training one network.

use pulp::{Simd, WithSimd};
use rand::Rng;
use secateur_core::maths::square;
use secateur_core::simd::dispatch;

use super::curvature::Curvature;
use super::kernel::Kernel;
use super::{Design, Network, NetworkParams, Networks, Scaling};
use crate::minimise::{Dense, Limited, Objective, Stop, minimise};
use crate::simd::{Line, Lines, outlined, scalars};
use crate::{Error, Samples, Seed, Target, Watch};

/// Weights start uniformly within this distance of 0.
const START_RANGE: f32 = 0.7;
/// Beyond this, the squared gradient of an unscaled target overflows.
const LARGEST_RAW_TARGET: f64 = 1e7;

impl NetworkParams {
    pub(crate) fn check_target(&self, target: Target) -> Result<(), Error> {
        if let (Target::Values(values), false) = (target, self.scale_target) {
            let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
            if largest > LARGEST_RAW_TARGET {
                return Err(Error::TargetNeedsScaling(largest));
            }
        }
        Ok(())
    }
}

impl Design {
    /// Learns the scaling from `samples` and applies it to them.
    pub fn standardising(samples: &Samples, scale_target: bool) -> Self {
        Design::new(samples, Scaling::of(samples, scale_target)).decorrelated()
    }

    /// Keeps the inputs' units, since the caller has chosen how much the decay weighs on each.
    pub fn centring(samples: &Samples) -> Self {
        let mut scaling = Scaling::of(samples, true);
        let varying = scaling.inputs.iter_mut().filter(|scale| !scale.is_constant());
        varying.for_each(|scale| scale.deviation = 1.0);
        Design::new(samples, scaling).decorrelated()
    }

    /// Trains on each row as often as `counts` says, or once.
    pub fn train(
        &self,
        params: &NetworkParams,
        counts: Option<&[u32]>,
        seed: Seed,
        watch: Watch,
    ) -> Result<Network, Error> {
        dispatch(Training { design: self, params, counts, seed, watch })
    }

    pub fn collect(&self, hidden: usize, members: Vec<Network>) -> Networks {
        Networks { shape: self.stored_shape(hidden), scaling: self.scaling.clone(), members }
    }
}

pub(super) struct Training<'a> {
    pub design: &'a Design,
    pub params: &'a NetworkParams,
    pub counts: Option<&'a [u32]>,
    pub seed: Seed,
    pub watch: Watch<'a>,
}

impl WithSimd for Training<'_> {
    type Output = Result<Network, Error>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Training { design, params, counts, seed, watch } = self;
        let (shape, mut rng) = (design.shape(params.hidden), seed.rng());
        let mut start = vec![0.0; shape.weights()];
        start.fill_with(|| rng.gen_range(-START_RANGE..START_RANGE));
        design.axes.turn_forward(&mut start, params.hidden);
        let (mut point, decay) = (Lines::padded(&start), params.decay as f32);

        let mut fit = Fit {
            simd,
            kernel: Kernel::new(simd, design.pack(counts), shape, decay, &design.offsets),
            curvature: Curvature::expected(design, shape, decay),
        };
        let stop = stop(design, params);
        // The whole matrix finds lower minima of small networks, and is cheap beside many rows.
        let convergence = if shape.weights() <= (design.rows() / 16).clamp(100, 1024) {
            let dense = Dense::new(shape.weights(), fit.curvature.reach());
            minimise(simd, &mut fit, dense, &mut point, &stop, watch)?
        } else {
            minimise(simd, &mut fit, Limited::new(point.len()), &mut point, &stop, watch)?
        };
        Ok(Network {
            weights: design.to_stored(params.hidden, scalars(&point)),
            convergence: Some(convergence),
        })
    }
}

fn stop(design: &Design, params: &NetworkParams) -> Stop {
    // A target in large units has long plateaus, and needs more patience.
    let most = if design.spread > 2.0 { 1.5e-3 } else { 5e-3 };
    let weights = design.shape(params.hidden).weights();
    Stop {
        max_iterations: params.max_iterations,
        enough: 1e-4 * square(design.spread.clamp(1e-6, 1.0)),
        // One row's share of the objective is well within the chance of the sample.
        // Where weights outnumber the rows, steps gain less each, and one weight's share is taken.
        tolerance: (1.0 / design.rows().max(weights) as f64).clamp(3e-5, most),
    }
}

struct Fit<'a, S: Simd> {
    simd: S,
    kernel: Kernel<'a, S>,
    curvature: Curvature<'a>,
}

impl<S: Simd> Objective for Fit<'_, S> {
    #[inline(always)]
    fn evaluate(&mut self, point: &[Line], ceiling: f64, gradient: &mut [Line]) -> f64 {
        self.kernel.evaluate(point, ceiling, gradient)
    }

    #[inline(always)]
    fn precondition(&self, vector: &[Line], product: &mut [Line]) {
        self.curvature.divide(self.simd, vector, product);
    }

    #[inline(always)]
    fn survey(&mut self, point: &[Line]) {
        outlined(
            self.simd,
            #[inline(always)]
            || self.curvature.measure(self.simd, &mut self.kernel, scalars(point)),
        );
    }
}
