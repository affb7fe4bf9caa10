//! Negative correlation learning (Liu and Yao 1999).

use pulp::{Simd, WithSimd};
use secateur_core::simd::dispatch;
use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use super::{Design, Network, NetworkParams, Networks};
use crate::error::require;
use crate::simd::{LANES, Line, Lines, add_scaled, dot, line_sum, parts, scalars, set_sum};
use crate::{Error, Learner, Pool, Samples, Watch};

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
    watch: Watch,
) -> Result<Pool, Error> {
    network.check()?;
    params.check()?;
    bagged.check_width(samples.inputs.ncols())?;
    samples.require_plain()?;
    let blocks: Vec<Option<&Networks>> = bagged.blocks().map(|block| block.downcast()).collect();
    match blocks[..] {
        [Some(networks)] if bagged.classes().or(samples.target.classes()).is_none() => {
            let design = Design::new(samples, networks.scaling.clone());
            let descent =
                Descent { design: &design, networks, decay: network.decay as f32, params, watch };
            let members = dispatch(descent)?;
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
    /// Lines of weights for each member.
    width: usize,
    targets: Vec<Line>,
    /// Each member's outputs, and their mean, at the point last given to `value`.
    outputs: Vec<Line>,
    mean: Vec<Line>,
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
        let kernel = Kernel::new(simd, design.pack(None), shape, decay, &design.offsets);
        Joint {
            simd,
            lambda,
            decay,
            width: shape.weights().div_ceil(LANES),
            targets: kernel.batch.targets.to_vec(),
            outputs: vec![Line::ZERO; members * kernel.batch.blocks],
            mean: vec![Line::ZERO; kernel.batch.blocks],
            kernel,
        }
    }

    #[inline(always)]
    fn value(&mut self, point: &[Line], watch: Watch) -> Result<f64, Error> {
        let (simd, members) = (self.simd, (point.len() / self.width) as f32);
        let (mut own_errors, mut squares) = (0.0, 0.0);
        self.mean.fill(Line::ZERO);
        for (weights, outputs) in
            point.chunks(self.width).zip(self.outputs.chunks_mut(self.targets.len()))
        {
            watch.checkpoint()?;
            self.kernel.predict(scalars(weights), outputs);
            add_scaled(simd, &mut self.mean, 1.0 / members, outputs);
            own_errors += squared_distance(simd, outputs, &self.targets, &self.kernel.batch.counts);
            squares += f64::from(dot(simd, weights, weights));
        }
        let mean_error =
            squared_distance(simd, &self.mean, &self.targets, &self.kernel.batch.counts);
        Ok(f64::from(1.0 - self.lambda) * own_errors
            + f64::from(self.lambda * members) * mean_error
            + f64::from(self.decay) * squares)
    }

    /// The gradient at the point last given to `value`.
    ///
    /// A member's share is its ordinary gradient for the targets `y + λ (fᵢ − f̄)`.
    #[inline(always)]
    fn gradient(
        &mut self,
        point: &[Line],
        gradient: &mut [Line],
        watch: Watch,
    ) -> Result<(), Error> {
        let members = point.chunks(self.width).zip(gradient.chunks_mut(self.width));
        for ((weights, gradient), outputs) in members.zip(self.outputs.chunks(self.targets.len())) {
            let targets = &mut self.kernel.batch.targets;
            set_sum(self.simd, targets, &self.targets, self.lambda, outputs);
            add_scaled(self.simd, targets, -self.lambda, &self.mean);
            self.kernel.evaluate(weights, f64::INFINITY, gradient);
            watch.checkpoint()?;
        }
        Ok(())
    }
}

#[inline(always)]
fn squared_distance<S: Simd>(simd: S, a: &[Line], b: &[Line], counts: &[Line]) -> f64 {
    let mut total = Line::ZERO;
    for part in parts(simd) {
        let mut sum = part.splat(0.0);
        for ((a, b), count) in a.iter().zip(b).zip(counts) {
            let difference = a.get(part) - b.get(part);
            sum = sum.add_product(count.get(part) * difference, difference);
        }
        total.set(part, sum);
    }
    line_sum(simd, &total).into()
}

struct Descent<'a> {
    design: &'a Design,
    networks: &'a Networks,
    decay: f32,
    params: &'a NclParams,
    watch: Watch<'a>,
}

impl WithSimd for Descent<'_> {
    type Output = Result<Vec<Network>, Error>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Descent { design, networks, decay, params, watch } = self;
        let (hidden, members) = (networks.shape.hidden, &networks.members);
        let mut joint =
            Joint::new(simd, design, hidden, members.len(), decay, params.lambda as f32);
        let mut point = Vec::new();
        for member in members {
            point.extend_from_slice(&Lines::padded(&design.to_kernel(hidden, &member.weights)));
        }
        let (mut trial, mut gradient) = (point.clone(), point.clone());
        let mut value = joint.value(&point, watch)?;
        let mut rate = 0.5;
        'epochs: for _ in 0..params.epochs {
            joint.gradient(&point, &mut gradient, watch)?;
            rate *= 2.0;
            loop {
                set_sum(simd, &mut trial, &point, -rate, &gradient);
                let trial_value = joint.value(&trial, watch)?;
                if trial_value < value {
                    value = trial_value;
                    break;
                }
                rate /= 2.0;
                // No step that moves a weight lowers the objective: this is a minimum.
                if rate == 0.0 || trial == point {
                    break 'epochs;
                }
            }
            std::mem::swap(&mut point, &mut trial);
        }
        let stored =
            point.chunks(joint.width).map(|weights| design.to_stored(hidden, scalars(weights)));
        Ok(stored.map(|weights| Network { weights, convergence: None }).collect())
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::simd::scalars_mut;
    use crate::{Generator, Seed, Target};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (inputs, targets) = Generator::Friedman3.draw(21, 0.1, 1);
        let samples = Samples::new(inputs.view(), Target::Values(&targets)).unwrap();
        let design = Design::standardising(&samples, true);
        for lambda in [0.0, 0.5, 0.99, 1.0] {
            let mut joint = Joint::new(pulp::Scalar::new(), &design, 2, 3, 0.3, lambda);
            let mut rng = Seed::new(2).rng();
            let mut point = vec![Line::ZERO; 3 * joint.width];
            scalars_mut(&mut point).fill_with(|| rng.gen_range(-1.0..1.0));
            let mut gradient = point.clone();
            joint.value(&point, Watch::default()).unwrap();
            joint.gradient(&point, &mut gradient, Watch::default()).unwrap();
            for (weight, &slope) in scalars(&gradient).iter().enumerate() {
                let mut value_at = |shift: f32| {
                    let mut moved = point.clone();
                    scalars_mut(&mut moved)[weight] += shift;
                    joint.value(&moved, Watch::default()).unwrap()
                };
                let estimate = (value_at(0.01) - value_at(-0.01)) / 0.02;
                assert!((estimate - f64::from(slope)).abs() < 5e-3, "{estimate} against {slope}");
            }
        }
    }
}
