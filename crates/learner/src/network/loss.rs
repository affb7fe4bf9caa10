//! The losses. Each adds its sum over the rows to `total`, lane by lane, and replaces the outputs by its derivatives.

use pulp::Simd;

use super::activation::{exp, ln};
use crate::simd::{Line, Part, Register, parts};

#[inline(always)]
pub(super) fn squared_error<S: Simd>(
    simd: S,
    outputs: &mut [Line],
    targets: &[Line],
    counts: &[Line],
    total: &mut Line,
) {
    for part in parts(simd) {
        let mut sum = total.get(part);
        for ((output, target), count) in outputs.iter_mut().zip(targets).zip(counts) {
            let residual = output.get(part) - target.get(part);
            let counted = count.get(part) * residual;
            sum = sum.add_product(counted, residual);
            output.set(part, counted + counted);
        }
        total.set(part, sum);
    }
}

/// `outputs` and `targets` hold as many lines for each block as there are outputs.
#[inline(always)]
pub(super) fn cross_entropy<S: Simd>(
    simd: S,
    outputs: &mut [Line],
    targets: &[Line],
    counts: &[Line],
    total: &mut Line,
) {
    let width = targets.len() / counts.len();
    for (block, count) in counts.iter().enumerate() {
        let outputs = &mut outputs[block * width..][..width];
        let targets = &targets[block * width..][..width];
        for part in parts(simd) {
            let (count, mut right) = (count.get(part), part.splat(0.0));
            for (output, target) in outputs.iter().zip(targets) {
                right = right.add_product(output.get(part), target.get(part));
            }
            let (top, sum) = exponentiate(part, outputs);
            total.set(part, total.get(part).add_product(count, top - right + ln(sum)));
            let share = count / sum;
            for (output, target) in outputs.iter_mut().zip(targets) {
                output.set(part, (share * output.get(part)).sub_product(count, target.get(part)));
            }
        }
    }
}

/// Turns one block's scores into probabilities.
#[inline(always)]
pub(super) fn softmax<S: Simd>(simd: S, scores: &mut [Line]) {
    for part in parts(simd) {
        let share = part.splat(1.0) / exponentiate(part, scores).1;
        for score in scores.iter_mut() {
            score.set(part, score.get(part) * share);
        }
    }
}

/// Replaces scores by their exponentials relative to the top score, and returns that and their sum.
/// A lone score competes with a score of 0.
#[inline(always)]
fn exponentiate<S: Simd>(part: Part<S>, scores: &mut [Line]) -> (Register<S>, Register<S>) {
    let (zero, lone) = (part.splat(0.0), scores.len() == 1);
    let mut top = if lone { zero } else { part.splat(f32::MIN) };
    for score in scores.iter() {
        top = score.get(part).max(top);
    }
    let mut sum = if lone { exp(zero - top) } else { zero };
    for score in scores.iter_mut() {
        score.set(part, exp(score.get(part) - top));
        sum = sum + score.get(part);
    }
    (top, sum)
}
