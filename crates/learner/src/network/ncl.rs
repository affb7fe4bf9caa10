//! Negative correlation learning (Liu and Yao 1999).

use pulp::{Arch, Simd, WithSimd};
use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::{Design, Network, NetworkParams, Networks};
use crate::error::require;
use crate::minimise::Objective;
use crate::simd::{Lanes, add_scaled, dot, registers, scalars, scalars_mut, set_sum, zeros};
use crate::{Error, Learner, Pool, Samples};

/// The settings of [`ncl`].
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `lambda` | 0.99 | 0 to 1 |
/// | `epochs` | 100 | any |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NclParams {
    /// 0 trains each member by itself, and 1 trains only their mean.
    pub lambda: f64,
    /// The steps of full-batch gradient descent.
    pub epochs: usize,
}

impl Default for NclParams {
    fn default() -> Self {
        NclParams { lambda: 0.99, epochs: 100 }
    }
}

impl NclParams {
    /// Refuses settings outside their ranges.
    pub fn check(&self) -> Result<(), Error> {
        require((0.0..=1.0).contains(&self.lambda), "lambda", self.lambda, "from 0 to 1")
    }
}

/// Trains a pool of regression networks further, together, on all of `samples`.
///
/// With `M` members `fᵢ` of mean `f̄`, gradient descent lowers
/// `Σ_rows [(1 − λ) Σᵢ (fᵢ − y)² + λ M (f̄ − y)²] + decay Σ w²`, with the decay of `network`.
/// Each epoch tries twice the last step, and halves it until that sum falls.
pub fn ncl(
    bagged: &Pool,
    network: &NetworkParams,
    samples: &Samples,
    params: &NclParams,
) -> Result<Pool, Error> {
    network.check()?;
    params.check()?;
    bagged.check_width(samples.inputs.ncols())?;
    let blocks: Vec<Option<&Networks>> = bagged.blocks().map(|block| block.downcast()).collect();
    match blocks[..] {
        [Some(networks)] if bagged.classes().or(samples.target.classes()).is_none() => {
            let design = Design::new(samples, networks.scaling.clone());
            let descent =
                Descent { design: &design, networks, decay: network.decay as f32, params };
            let members = Arch::new().dispatch(descent);
            Ok(Pool::new(
                bagged.inputs(),
                None,
                Box::new(design.collect(networks.shape.hidden, members)),
            ))
        }
        _ => Err(Error::Unsupported {
            method: "negative correlation learning",
            needs: "regression networks",
        }),
    }
}

/// The joint objective of all the members, whose weights lie one after another.
struct Joint<'a, S: Simd> {
    simd: S,
    kernel: Kernel<'a, S>,
    lambda: f32,
    decay: f32,
    /// Registers of weights for each member.
    width: usize,
    targets: Vec<Lanes<S>>,
    /// Each member's outputs, and their mean, at the point last given to `value`.
    outputs: Vec<Lanes<S>>,
    mean: Vec<Lanes<S>>,
}

impl<'a, S: Simd> Joint<'a, S> {
    #[inline(always)]
    fn new(
        simd: S,
        design: &'a Design,
        hidden: usize,
        members: usize,
        decay: f32,
        lambda: f32,
    ) -> Self {
        let shape = design.shape(hidden);
        let kernel = Kernel::new(simd, design.pack::<S>(None), shape, decay, &design.offsets);
        Joint {
            simd,
            lambda,
            decay,
            width: shape.weights().div_ceil(S::F32_LANES),
            targets: kernel.batch.targets.clone(),
            outputs: registers::<S>(members * kernel.batch.blocks),
            mean: registers::<S>(kernel.batch.blocks),
            kernel,
        }
    }

    #[inline(always)]
    fn value(&mut self, point: &[Lanes<S>]) -> f64 {
        let (simd, members) = (self.simd, (point.len() / self.width) as f32);
        let (mut own_errors, mut squares) = (0.0, 0.0);
        self.mean.fill(simd.splat_f32s(0.0));
        for (weights, outputs) in
            point.chunks(self.width).zip(self.outputs.chunks_mut(self.targets.len()))
        {
            self.kernel.predict(scalars(weights), outputs);
            add_scaled(simd, &mut self.mean, 1.0 / members, outputs);
            own_errors += squared_distance(simd, outputs, &self.targets, &self.kernel.batch.counts);
            squares += f64::from(dot(simd, weights, weights));
        }
        let mean_error =
            squared_distance(simd, &self.mean, &self.targets, &self.kernel.batch.counts);
        f64::from(1.0 - self.lambda) * own_errors
            + f64::from(self.lambda * members) * mean_error
            + f64::from(self.decay) * squares
    }

    /// The gradient at the point last given to `value`.
    ///
    /// A member's share is its ordinary gradient for the targets `y + λ (fᵢ − f̄)`.
    #[inline(always)]
    fn gradient(&mut self, point: &[Lanes<S>], gradient: &mut [Lanes<S>]) {
        let members = point.chunks(self.width).zip(gradient.chunks_mut(self.width));
        for ((weights, gradient), outputs) in members.zip(self.outputs.chunks(self.targets.len())) {
            let targets = &mut self.kernel.batch.targets;
            set_sum(self.simd, targets, &self.targets, self.lambda, outputs);
            add_scaled(self.simd, targets, -self.lambda, &self.mean);
            self.kernel.evaluate(weights, gradient);
        }
    }
}

#[inline(always)]
fn squared_distance<S: Simd>(simd: S, a: &[Lanes<S>], b: &[Lanes<S>], counts: &[Lanes<S>]) -> f64 {
    let mut sum = simd.splat_f32s(0.0);
    for ((&a, &b), &count) in a.iter().zip(b).zip(counts) {
        let difference = simd.sub_f32s(a, b);
        sum = simd.mul_add_e_f32s(simd.mul_f32s(count, difference), difference, sum);
    }
    simd.reduce_sum_f32s(sum).into()
}

struct Descent<'a> {
    design: &'a Design,
    networks: &'a Networks,
    decay: f32,
    params: &'a NclParams,
}

impl WithSimd for Descent<'_> {
    type Output = Vec<Network>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Network> {
        let Descent { design, networks, decay, params } = self;
        let (hidden, members) = (networks.shape.hidden, &networks.members);
        let mut joint =
            Joint::new(simd, design, hidden, members.len(), decay, params.lambda as f32);
        let mut point = Vec::new();
        for member in members {
            let weights = design.to_kernel(hidden, &member.weights);
            let mut padded = zeros::<S>(weights.len());
            scalars_mut(&mut padded)[..weights.len()].copy_from_slice(&weights);
            point.extend(padded);
        }
        let (mut trial, mut gradient) = (point.clone(), point.clone());
        let mut value = joint.value(&point);
        let mut rate = 0.5;
        'epochs: for _ in 0..params.epochs {
            joint.gradient(&point, &mut gradient);
            rate *= 2.0;
            loop {
                set_sum(simd, &mut trial, &point, -rate, &gradient);
                let trial_value = joint.value(&trial);
                if trial_value < value {
                    value = trial_value;
                    break;
                }
                rate /= 2.0;
                // No step that moves a weight lowers the objective: this is a minimum.
                if rate == 0.0 || scalars(&trial) == scalars(&point) {
                    break 'epochs;
                }
            }
            std::mem::swap(&mut point, &mut trial);
        }
        let stored =
            point.chunks(joint.width).map(|weights| design.to_stored(hidden, scalars(weights)));
        stored.map(|weights| Network { weights, convergence: None }).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::{Generator, Seed, Target};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (inputs, targets) = Generator::Friedman3.draw(21, 0.1, 1);
        let samples = Samples::new(inputs.view(), Target::Values(&targets)).unwrap();
        let design = Design::standardising(&samples, true);
        for lambda in [0.0, 0.5, 0.99, 1.0] {
            let mut joint = Joint::new(pulp::Scalar::new(), &design, 2, 3, 0.3, lambda);
            let mut rng = Seed::new(2).rng();
            let point: Vec<f32> = (0..3 * joint.width).map(|_| rng.gen_range(-1.0..1.0)).collect();
            let mut gradient = point.clone();
            joint.value(&point);
            joint.gradient(&point, &mut gradient);
            for (weight, &slope) in gradient.iter().enumerate() {
                let mut value_at = |shift: f32| {
                    let mut moved = point.clone();
                    moved[weight] += shift;
                    joint.value(&moved)
                };
                let estimate = (value_at(0.01) - value_at(-0.01)) / 0.02;
                assert!((estimate - f64::from(slope)).abs() < 5e-3, "{estimate} against {slope}");
            }
        }
    }
}
