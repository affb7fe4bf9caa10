//! Training one network.

use pulp::{Arch, Simd, WithSimd};
use rand::Rng;

use super::kernel::Kernel;
use super::{Design, Network, NetworkParams, Networks, Scaling};
use crate::minimise::{Search, minimise};
use crate::simd::{Lanes, scalars, scalars_mut, zeros};
use crate::{Error, Samples, Seed, Target};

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
        Design::new(samples, Scaling::of(samples, scale_target))
    }

    /// Trains on each row as often as `counts` says, or once.
    pub fn train(&self, params: &NetworkParams, counts: Option<&[u32]>, seed: Seed) -> Network {
        Arch::new().dispatch(Training { design: self, params, counts, seed })
    }

    pub fn collect(&self, hidden: usize, members: Vec<Network>) -> Networks {
        Networks { shape: self.stored_shape(hidden), scaling: self.scaling.clone(), members }
    }
}

struct Training<'a> {
    design: &'a Design,
    params: &'a NetworkParams,
    counts: Option<&'a [u32]>,
    seed: Seed,
}

impl WithSimd for Training<'_> {
    type Output = Network;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Network {
        let Training { design, params, counts, seed } = self;
        let shape = design.shape(params.hidden);
        let mut rng = seed.rng();
        let mut point = zeros::<S>(shape.weights());
        scalars_mut(&mut point)[..shape.weights()]
            .fill_with(|| rng.gen_range(-START_RANGE..START_RANGE));

        let batch = design.pack::<S>(counts);
        let mut kernel = Kernel::new(simd, batch, shape, params.decay as f32, &design.offsets);
        let convergence = minimise(simd, &mut kernel, &mut point, &search::<S>(design, params));
        Network {
            weights: design.to_stored(params.hidden, scalars(&point)),
            convergence: Some(convergence),
        }
    }
}

fn search<S: Simd>(design: &Design, params: &NetworkParams) -> Search<Lanes<S>> {
    let shape = design.shape(params.hidden);
    let (size, rows, spread) = (shape.weights(), design.rows(), design.spread);
    // The curvature grows with the rows. Along a hidden weight it is also multiplied by the square
    // of an output weight, which will be about as large as the target's spread, and by the square
    // of a sigmoid's slope. Starting from this is what makes unscaled targets train well.
    let output_curvature = rows as f64;
    let hidden_curvature = 0.1 * output_curvature * spread.max(1.0).powi(2);
    let mut reach = zeros::<S>(size);
    let (hidden, output) = scalars_mut(&mut reach)[..size].split_at_mut(shape.hidden_weights());
    hidden.fill((hidden_curvature + params.decay).sqrt().recip() as f32);
    output.fill((output_curvature + params.decay).sqrt().recip() as f32);
    Search {
        size,
        reach,
        // The whole matrix needs fewer steps, and pays while it costs no more than the rows do.
        dense: size <= (rows / 2).clamp(200, 1024),
        max_iterations: params.max_iterations,
        enough: 1e-4 * spread.clamp(1e-6, 1.0).powi(2),
    }
}
