//! The absolute error and the log loss, which need one number for each member and row.
//!
//! Every step reads all of those, and the memory sets its pace. So they are copied in single
//! precision, which leaves the losses right to about seven digits.

// The kernels index several fixed-size arrays at once, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use std::array::from_fn;
use std::f64::consts::LN_2;

use secateur_core::maths::ln;
use secateur_core::simd::vectorised;
use secateur_core::{Metric, Watch};

use super::Average;
use crate::problem::pages::zeros;
use crate::problem::positions::blocks;
use crate::{Error, Problem};

/// Sums of this many residuals, of at most [`WILDEST`] units each, stay within single precision.
const STRETCH: usize = 1024;
const WILDEST: f64 = 1e30;
const LANES: usize = 32;
/// This many columns are read side by side, which the memory serves half again as fast as one.
const STREAMS: usize = 4;

pub(super) struct ByRow<'a> {
    loss: RowLoss,
    /// Members x rows.
    cells: Vec<f32>,
    /// Each row's sum over the picks.
    sums: Vec<f64>,
    size: usize,
    watch: Watch<'a>,
}

#[derive(Clone, Copy)]
enum RowLoss {
    /// The cells are residuals, in this unit.
    Absolute(f64),
    /// The cells are the probabilities of the true class.
    Log,
}

impl<'a> ByRow<'a> {
    pub fn absolute_error(problem: &'a Problem) -> Result<Self, Error> {
        let errors = problem.member_errors().iter().copied().filter(|error| error.is_normal());
        let unit = errors.reduce(f64::min).map_or(1.0, f64::sqrt);
        let scale = unit.recip();
        let cell = move |residual: f64| (residual * scale).clamp(-WILDEST, WILDEST) as f32;
        Ok(Self::new(
            problem,
            RowLoss::Absolute(unit),
            problem.residuals()?.in_single_precision(cell),
        ))
    }

    pub fn log_loss(problem: &'a Problem) -> Result<Self, Error> {
        let votes = problem.votes()?;
        let (mut cells, mut buffer) = (zeros(problem.members() * problem.rows()), Vec::new());
        for (rows, positions) in problem.row_blocks() {
            problem.checkpoint()?;
            let truth = votes.truth()[rows.clone()].iter().enumerate();
            let places =
                Vec::from_iter(truth.map(|(row, &y)| row * votes.classes() + usize::from(y)));
            for (member, cells) in cells.chunks_exact_mut(problem.rows()).enumerate() {
                let outputs = problem.predictions().outputs(member, &positions, &mut buffer);
                for (cell, &place) in cells[rows.clone()].iter_mut().zip(&places) {
                    *cell = outputs[place] as f32;
                }
            }
        }
        Ok(Self::new(problem, RowLoss::Log, cells))
    }

    fn new(problem: &'a Problem, loss: RowLoss, cells: Vec<f32>) -> Self {
        Self { loss, cells, sums: vec![0.0; problem.rows()], size: 0, watch: problem.watch() }
    }

    fn column(&self, member: usize) -> &[f32] {
        &self.cells[member * self.sums.len()..][..self.sums.len()]
    }
}

impl Average for ByRow<'_> {
    fn losses_with(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        let sums = Vec::from_iter(self.sums.iter().map(|&sum| sum as f32));
        let (rows, size) = (sums.len() as f64, (self.size + 1) as f64);
        let floor = (size * Metric::PROBABILITY_FLOOR) as f32;
        let losses_of = |group: &[usize]| {
            self.watch.checkpoint()?;
            let columns = from_fn(|place| self.column(group[place.min(group.len() - 1)]));
            Ok(vectorised(
                #[inline(always)]
                || match self.loss {
                    RowLoss::Absolute(unit) => {
                        sums_of_sizes(&sums, columns).map(|sum| sum * unit / (size * rows))
                    }
                    RowLoss::Log => {
                        sums_of_logarithms(&sums, columns, floor).map(|sum| ln(size) - sum / rows)
                    }
                },
            ))
        };
        let mut losses = vec![0.0; candidates.len()];
        let mut groups = Vec::from_iter(losses.chunks_mut(STREAMS).zip(candidates.chunks(STREAMS)));
        // Going back and forth, each step starts on the columns that are still in the cache.
        if self.size.is_multiple_of(2) {
            groups.reverse();
        }
        for (losses, group) in groups {
            let found: Result<_, Error> = losses_of(group);
            losses.copy_from_slice(&found?[..group.len()]);
        }
        Ok(losses)
    }

    fn push(&mut self, member: usize) -> Result<(), Error> {
        let column = &self.cells[member * self.sums.len()..];
        self.sums.iter_mut().zip(column).for_each(|(sum, &cell)| *sum += f64::from(cell));
        self.size += 1;
        Ok(())
    }
}

/// For each column `b`, the sum of `|a + b|`.
#[inline(always)]
fn sums_of_sizes(a: &[f32], columns: [&[f32]; STREAMS]) -> [f64; STREAMS] {
    let ((a, a_rest), columns) = (a.as_chunks::<LANES>(), columns.map(<[f32]>::as_chunks::<LANES>));
    let mut totals = [[0.0; LANES]; STREAMS];
    for stretch in blocks(0..a.len(), STRETCH / LANES) {
        let mut lanes = [[0.0; LANES]; STREAMS];
        for at in stretch {
            for stream in 0..STREAMS {
                let (a, b) = (&a[at], &columns[stream].0[at]);
                for lane in 0..LANES {
                    lanes[stream][lane] += (a[lane] + b[lane]).abs();
                }
            }
        }
        let pairs = totals.as_flattened_mut().iter_mut().zip(lanes.as_flattened());
        pairs.for_each(|(total, &lane)| *total += f64::from(lane));
    }
    from_fn(|stream| {
        let rest = a_rest.iter().zip(columns[stream].1).map(|(a, b)| f64::from((a + b).abs()));
        totals[stream].into_iter().chain(rest).sum()
    })
}

/// For each column `b`, the sum of `ln(max(a + b, floor))`, as the logarithm of a product, which costs
/// far less. Its exponent is counted apart, two factors at a time, so that it cannot underflow.
#[inline(always)]
fn sums_of_logarithms(a: &[f32], columns: [&[f32]; STREAMS], floor: f32) -> [f64; STREAMS] {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const ONE: u32 = 1_f32.to_bits();
    let floored = |sum: f32| if sum > floor { sum } else { floor };
    let (a, a_rest) = a.as_chunks::<{ 2 * LANES }>();
    let columns = columns.map(<[f32]>::as_chunks::<{ 2 * LANES }>);
    let (mut fractions, mut exponents) = ([[1_f32; LANES]; STREAMS], [[0_u32; LANES]; STREAMS]);
    for (at, a) in a.iter().enumerate() {
        for stream in 0..STREAMS {
            let (b, fractions, exponents) =
                (&columns[stream].0[at], &mut fractions[stream], &mut exponents[stream]);
            for lane in 0..LANES {
                let pair = floored(a[lane] + b[lane]) * floored(a[LANES + lane] + b[LANES + lane]);
                let bits = (fractions[lane] * pair).to_bits();
                exponents[lane] = exponents[lane].wrapping_add(bits >> FRACTION_BITS);
                fractions[lane] = f32::from_bits(bits & ((1 << FRACTION_BITS) - 1) | ONE);
            }
        }
    }
    let bias = f64::from(ONE >> FRACTION_BITS) * (a.len() * LANES) as f64;
    from_fn(|stream| {
        let twos = exponents[stream].into_iter().map(f64::from).sum::<f64>() - bias;
        let rest = a_rest.iter().zip(columns[stream].1).map(|(a, b)| ln(floored(a + b).into()));
        twos * LN_2 + ln(fractions[stream].into_iter().map(f64::from).product()) + rest.sum::<f64>()
    })
}
