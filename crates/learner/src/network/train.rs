//! Training one network.

use pulp::{Arch, Simd, WithSimd};
use rand::Rng;

use super::kernel::Kernel;
use super::{Design, Network, NetworkParams, Networks, Scaling};
use crate::minimise::minimise;
use crate::simd::{scalars, scalars_mut, zeros};
use crate::{Error, Samples, Seed, Target};

/// Weights start uniformly within this distance of 0.
const START_RANGE: f32 = 0.7;
/// Beyond this, the squared gradient of an unscaled target overflows.
const LARGEST_RAW_TARGET: f64 = 1e7;

impl NetworkParams {
    pub(crate) fn check_target(&self, target: Target) -> Result<(), Error> {
        if let (Target::Values(values), false) = (target, self.scale_target) {
            let largest = values
                .iter()
                .fold(0.0, |largest, value| value.abs().max(largest));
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
        Arch::new().dispatch(Training {
            design: self,
            params,
            counts,
            seed,
        })
    }

    pub fn collect(&self, hidden: usize, members: Vec<Network>) -> Networks {
        Networks {
            shape: self.stored_shape(hidden),
            scaling: self.scaling.clone(),
            members,
        }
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
        let Training {
            design,
            params,
            counts,
            seed,
        } = self;
        let shape = design.shape(params.hidden);
        let mut rng = seed.rng();
        let mut point = zeros::<S>(shape.weights());
        scalars_mut(&mut point)[..shape.weights()]
            .fill_with(|| rng.gen_range(-START_RANGE..START_RANGE));

        let batch = design.pack::<S>(counts);
        let mut kernel = Kernel::new(simd, batch, shape, params.decay as f32, &design.offsets);
        let convergence = minimise(
            simd,
            &mut kernel,
            &mut point,
            shape.weights(),
            params.max_iterations,
            design.perfect_fit(),
        );
        Network {
            weights: design.to_stored(params.hidden, scalars(&point)),
            convergence: Some(convergence),
        }
    }
}
