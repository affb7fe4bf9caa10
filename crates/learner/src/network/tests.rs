//! The kernel on every instruction set of this processor, against plain `f64` arithmetic and itself.

use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulp::{Simd, WithSimd};
use rand::Rng;
use secateur_core::maths::{exp, ln, square};
use secateur_core::simd::{InstructionSet, dispatch};

use super::kernel::Kernel;
use super::train::Training;
use super::{Design, NetworkParams};
use crate::builders::{bootstrap, rows_of};
use crate::simd::{LANES, Line, scalars, scalars_mut};
use crate::{Samples, Seed, Target};

const DECAY: f64 = 0.3;

/// The objective by its definition, with repeated rows written out.
fn plain_objective(
    design: &Design,
    samples: &Samples,
    rows: &[usize],
    hidden: usize,
    weights: &[f64],
) -> f64 {
    let shape = design.stored_shape(hidden);
    let (first, second) = weights.split_at(shape.hidden_weights());
    let layer = |inputs: Vec<f64>, weights: &[f64], units: usize| -> Vec<f64> {
        let sum = |unit| {
            inputs
                .iter()
                .chain(&[1.0])
                .enumerate()
                .map(|(i, x)| x * weights[i * units + unit])
                .sum()
        };
        (0..units).map(sum).collect()
    };
    let loss = |&row: &usize| {
        let scales = design.scaling.inputs.iter().zip(samples.inputs.row(row));
        let sums = layer(scales.map(|(scale, &x)| scale.apply(x).into()).collect(), first, hidden);
        let mut outputs =
            layer(sums.iter().map(|t| 1.0 / (1.0 + exp(-t))).collect(), second, shape.outputs());
        match samples.target {
            Target::Values(values) => square(outputs[0] - values[row]),
            Target::Classes { labels, count } => {
                if count == 2 {
                    outputs.insert(0, 0.0);
                }
                ln(outputs.iter().copied().map(exp).sum()) - outputs[labels[row]]
            }
        }
    };
    rows.iter().map(loss).sum::<f64>() + DECAY * weights.iter().map(|w| w * w).sum::<f64>()
}

/// The value and the gradient at `point`.
#[derive(Clone, Copy)]
struct Evaluation<'a> {
    design: &'a Design,
    counts: &'a [u32],
    hidden: usize,
    point: &'a [Line],
}

impl WithSimd for Evaluation<'_> {
    type Output = (f64, Vec<Line>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Evaluation { design, counts, hidden, point } = self;
        let (batch, mut gradient) = (design.pack(Some(counts)), point.to_vec());
        let mut kernel =
            Kernel::new(simd, batch, design.shape(hidden), DECAY as f32, &design.offsets);
        // Neither must an evaluation leave anything behind, nor one that is cut short differ.
        let value = kernel.evaluate(point, f64::INFINITY, &mut gradient);
        assert_eq!(kernel.evaluate(point, value * 0.9, &mut gradient), value);
        (kernel.evaluate(point, value, &mut gradient), gradient)
    }
}

fn check(design: &Design, samples: &Samples, hidden: usize, seed: u64) {
    let counts = bootstrap(samples.rows(), seed, 0);
    let (shape, mut rng) = (design.shape(hidden), Seed::new(seed).rng());
    let mut point = vec![Line::ZERO; shape.weights().div_ceil(LANES)];
    scalars_mut(&mut point)[..shape.weights()].fill_with(|| rng.gen_range(-0.7..0.7));
    let evaluation = Evaluation { design, counts: &counts, hidden, point: &point };
    let (value, gradient) = dispatch(evaluation);

    let stored = |values| design.to_stored(hidden, scalars(values)).into_iter().map(f64::from);
    let along: Vec<f64> = stored(&point).map(|weight| weight * rng.gen_range(-1.0..1.0)).collect();
    let plain_at = |length: f64| {
        let weights: Vec<f64> = stored(&point).zip(&along).map(|(w, d)| w + length * d).collect();
        plain_objective(design, samples, &rows_of(&counts), hidden, &weights)
    };
    assert!((value / plain_at(0.0) - 1.0).abs() < 1e-5, "{value} against {}", plain_at(0.0));
    let slope: f64 = stored(&gradient).zip(&along).map(|(g, d)| g * d).sum();
    let estimate = (plain_at(1e-5) - plain_at(-1e-5)) / 2e-5;
    assert!((slope - estimate).abs() < 2e-5 * value, "{slope} against {estimate}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_objective_is_as_defined_and_instruction_sets_train_alike(
        rows in prop_oneof![1..40usize, 200..1000usize],
        numbers in 0..7usize,
        levels in prop_oneof![Just(0usize), 10..30usize],
        hidden in 1..20usize,
        classes in prop_oneof![Just(0usize), 2..12usize],
        seed: u64,
    ) {
        let mut rng = Seed::new(seed).with("data").rng();
        let inputs = Array2::from_shape_fn((rows, levels + numbers), |(row, column)| {
            if column < levels { f64::from(row * 7 % (levels + 1) == column) } else { rng.gen_range(5.0..9.0) }
        });
        let values: Vec<f64> = (0..rows).map(|_| rng.gen_range(-3.0..3.0)).collect();
        let labels: Vec<usize> = (0..rows).map(|_| rng.gen_range(0..classes.max(1))).collect();
        let target = match classes {
            0 => Target::Values(&values),
            count => Target::Classes { labels: &labels, count },
        };
        let samples = Samples::new(inputs.view(), target).unwrap();
        let design = Design::standardising(&samples, false);

        check(&design, &samples, hidden, seed);

        // Long enough for the preconditioner to be measured.
        let params = NetworkParams { hidden, decay: 0.01, max_iterations: 33, scale_target: false };
        let bits = |set: &InstructionSet| {
            let training = Training { design: &design, params: &params, counts: None, seed: Seed::new(seed), watch: Default::default() };
            Vec::from_iter(set.dispatch(training).unwrap().weights.iter().map(|weight| weight.to_bits()))
        };
        let all = Vec::from_iter(InstructionSet::available().iter().map(bits));
        prop_assert!(all.iter().all(|bits| *bits == all[0]));
    }
}

#[test]
fn dummy_columns_are_held_sparsely() {
    let inputs = Array2::from_shape_fn((500, 49), |(row, column)| f64::from(row % 50 == column));
    let samples = Samples::new(inputs.view(), Target::Values(&[0.0; 500])).unwrap();
    assert_eq!(Design::standardising(&samples, true).offsets.len(), 49);
}
