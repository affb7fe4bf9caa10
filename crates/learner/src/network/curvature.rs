//! A guess at the Hessian of a network's objective that is cheap to invert.
//!
//! It follows the Gauss-Newton matrix. Along a hidden weight that is about the variance of its input
//! times the curvature along its unit's bias. Along an output weight it is the spread of its unit
//! about the unit's mean, once the output's bias moves to make up for that mean. With this guess, a
//! few remembered steps converge about as fast as the whole inverse Hessian of BFGS.

use pulp::Simd;

use super::Design;
use super::activation::sigmoid_slope;
use super::axes::Axes;
use super::kernel::{Activations, Kernel};
use super::shape::Shape;
use crate::simd::{LANES, Line, Lines, line_sum, parts, scalars, scalars_mut};

/// What a row is expected to add to the curvature along a hidden bias, for an output weight of 1, and
/// along an output weight.
const HIDDEN_CURVATURE: f32 = 0.3;
const OUTPUT_CURVATURE: f32 = 0.6;
/// The share of those that is added to what is measured, so that an idle unit does not leap.
const LEAST_SHARE: f32 = 0.01;
/// Added to the variance of each input, so that the weight of a nearly empty one does not leap.
const LEAST_VARIANCE: f32 = 0.03;

pub(super) struct Curvature<'a> {
    shape: Shape,
    axes: &'a Axes,
    rows: f32,
    /// The curvature of the penalty.
    ridge: f32,
    /// The curvature that is expected along a hidden bias.
    expected: f32,
    /// One over the curvature along each weight.
    inverse: Lines,
    /// For each output weight but the biases, its unit's mean.
    means: Vec<f32>,
    /// By lane: the curvature along each hidden bias, then for each output weight that of its output
    /// times the unit, and times the unit's square.
    sums: Lines,
}

impl<'a> Curvature<'a> {
    /// The guess before training. Output weights will grow to about half the target's spread. Short
    /// first steps in the hidden weights keep the units from saturating on the way, and must be the
    /// shorter the more inputs move a unit together.
    pub fn expected(design: &'a Design, shape: Shape, decay: f32) -> Self {
        let (rows, output_weight) = (design.rows() as f32, (design.spread as f32 / 2.0).max(1.0));
        let breadth = (shape.inputs as f32 / 8.0).clamp(1.0, 8.0);
        let output_weights = shape.weights() - shape.hidden_weights();
        let mut curvature = Curvature {
            shape,
            axes: &design.axes,
            rows,
            ridge: 2.0 * decay,
            expected: HIDDEN_CURVATURE * rows * output_weight * output_weight * breadth,
            inverse: Lines::zeros(shape.weights().div_ceil(LANES)),
            means: vec![0.0; shape.hidden * shape.outputs()],
            sums: Lines::zeros(shape.hidden + 2 * output_weights),
        };
        (0..shape.hidden).for_each(|unit| curvature.set_unit(unit, curvature.expected));
        scalars_mut(&mut curvature.inverse)[shape.hidden_weights()..shape.weights()]
            .fill((OUTPUT_CURVATURE * rows + curvature.ridge).recip());
        curvature
    }

    /// The square root of the diagonal of the first guess's inverse.
    pub fn reach(&self) -> Lines {
        let mut reach = Lines::padded(scalars(&self.inverse));
        scalars_mut(&mut reach).iter_mut().for_each(|entry| *entry = entry.sqrt());
        reach
    }

    #[inline(always)]
    fn set_unit(&mut self, unit: usize, along_bias: f32) {
        let inverse = scalars_mut(&mut self.inverse);
        for column in 0..=self.shape.inputs {
            // Without a penalty, the path alone decides how large the weights of faint axes end up.
            let variance = if self.ridge > 0.0 { self.axes.variance(column) } else { 1.0 };
            let curvature = along_bias * (variance + LEAST_VARIANCE);
            inverse[column * self.shape.hidden + unit] = (curvature + self.ridge).recip();
        }
    }

    /// Replaces the guess by one for these weights.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, kernel: &mut Kernel<S>, weights: &[f32]) {
        let (units, outputs, first) =
            (self.shape.hidden, self.shape.outputs(), self.shape.hidden_weights());
        self.sums.fill(Line::ZERO);
        kernel.visit_chunks(
            weights,
            #[inline(always)]
            |chunk| self.add(simd, &chunk, &weights[first..]),
        );
        for unit in 0..units {
            self.set_unit(unit, line_sum(simd, &self.sums[unit]) + LEAST_SHARE * self.expected);
        }
        let (moments, _) = self.sums[units..].as_chunks::<2>();
        let (inverse, least) = (
            &mut scalars_mut(&mut self.inverse)[first..],
            LEAST_SHARE * OUTPUT_CURVATURE * self.rows + self.ridge,
        );
        for output in 0..outputs {
            let along_bias = line_sum(simd, &moments[units * outputs + output][0]) + least;
            inverse[units * outputs + output] = along_bias.recip();
            for weight in (0..units).map(|unit| unit * outputs + output) {
                let (sum, squares) =
                    (line_sum(simd, &moments[weight][0]), line_sum(simd, &moments[weight][1]));
                self.means[weight] = sum / along_bias;
                inverse[weight] = (squares - sum * self.means[weight] + least).recip();
            }
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, chunk: &Activations, output_weights: &[f32]) {
        let (units, outputs) = (self.shape.hidden, self.shape.outputs());
        let (biases, moments) = self.sums.split_at_mut(units);
        let (moments, _) = moments.as_chunks_mut::<2>();
        for (unit, output) in
            (0..=units).flat_map(|unit| (0..outputs).map(move |output| (unit, output)))
        {
            let weight = unit * outputs + output;
            for part in parts(simd) {
                let [mut sum, mut squares, mut slopes] = [part.splat(0.0); 3];
                for (block, count) in chunk.counts.iter().enumerate() {
                    let share = chunk.outputs[block * outputs + output].get(part);
                    let of_loss = match self.shape.classes {
                        None => part.splat(2.0),
                        Some(_) => sigmoid_slope(share),
                    };
                    let value = chunk.hidden[block * (units + 1) + unit].get(part);
                    let (counted, slope) = (count.get(part) * of_loss, sigmoid_slope(value));
                    sum = sum.add_product(counted, value);
                    squares = squares.add_product(counted * value, value);
                    slopes = slopes.add_product(counted * slope, slope);
                }
                for (moment, term) in moments[weight].iter_mut().zip([sum, squares]) {
                    moment.set(part, moment.get(part) + term);
                }
                if let Some(bias) = biases.get_mut(unit) {
                    let square = part.splat(output_weights[weight] * output_weights[weight]);
                    bias.set(part, bias.get(part).add_product(square, slopes));
                }
            }
        }
    }

    /// Multiplies `vector` by the inverse of the guess.
    #[inline(always)]
    pub fn divide<S: Simd>(&self, simd: S, vector: &[Line], quotient: &mut [Line]) {
        for ((quotient, line), inverse) in quotient.iter_mut().zip(vector).zip(&*self.inverse) {
            for part in parts(simd) {
                quotient.set(part, line.get(part) * inverse.get(part));
            }
        }
        let (outputs, weights) =
            (self.shape.outputs(), self.shape.hidden_weights()..self.shape.weights());
        let (vector, inverse) =
            (&scalars(vector)[weights.clone()], &scalars(&self.inverse)[weights.clone()]);
        let quotient = &mut scalars_mut(quotient)[weights];
        for output in 0..outputs {
            let bias = self.means.len() + output;
            let (mut for_bias, mut weight) = (vector[bias] * inverse[bias], output);
            while weight < self.means.len() {
                let mean = self.means[weight];
                quotient[weight] = (vector[weight] - mean * vector[bias]) * inverse[weight];
                for_bias -= mean * quotient[weight];
                weight += outputs;
            }
            quotient[bias] = for_bias;
        }
    }
}
