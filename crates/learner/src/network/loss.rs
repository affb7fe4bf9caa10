//! The losses. Each returns its sum over the rows and replaces the outputs by its derivatives.

use pulp::Simd;

use super::activation::{exp, ln};
use crate::simd::Lanes;

#[inline(always)]
pub(super) fn squared_error<S: Simd>(
    simd: S,
    outputs: &mut [Lanes<S>],
    targets: &[Lanes<S>],
    counts: &[Lanes<S>],
) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for ((output, &target), &count) in outputs.iter_mut().zip(targets).zip(counts) {
        let residual = simd.sub_f32s(*output, target);
        let counted = simd.mul_f32s(count, residual);
        sum = simd.mul_add_e_f32s(counted, residual, sum);
        *output = simd.add_f32s(counted, counted);
    }
    simd.reduce_sum_f32s(sum)
}

/// `outputs` and `targets` hold `width` registers for each block.
#[inline(always)]
pub(super) fn cross_entropy<S: Simd>(
    simd: S,
    outputs: &mut [Lanes<S>],
    targets: &[Lanes<S>],
    counts: &[Lanes<S>],
    width: usize,
) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for (block, &count) in counts.iter().enumerate() {
        let outputs = &mut outputs[block * width..][..width];
        let targets = &targets[block * width..][..width];
        let mut right = simd.splat_f32s(0.0);
        for (&output, &target) in outputs.iter().zip(targets) {
            right = simd.mul_add_e_f32s(output, target, right);
        }
        let (top, total) = softmax(simd, outputs);
        let loss = simd.add_f32s(simd.sub_f32s(top, right), ln(simd, total));
        sum = simd.mul_add_e_f32s(count, loss, sum);
        for (output, &target) in outputs.iter_mut().zip(targets) {
            *output = simd.mul_f32s(count, simd.sub_f32s(*output, target));
        }
    }
    simd.reduce_sum_f32s(sum)
}

/// Turns one block's scores into probabilities. A lone score competes with a score of 0.
///
/// Returns the top score, and the sum of the exponentials taken relative to it.
#[inline(always)]
pub(super) fn softmax<S: Simd>(simd: S, scores: &mut [Lanes<S>]) -> (Lanes<S>, Lanes<S>) {
    let (zero, lone) = (simd.splat_f32s(0.0), scores.len() == 1);
    let mut top = if lone { zero } else { scores[0] };
    for &score in scores.iter() {
        top = simd.max_f32s(top, score);
    }
    let mut total = if lone { exp(simd, simd.sub_f32s(zero, top)) } else { zero };
    for score in scores.iter_mut() {
        *score = exp(simd, simd.sub_f32s(*score, top));
        total = simd.add_f32s(total, *score);
    }
    let share = simd.div_f32s(simd.splat_f32s(1.0), total);
    for score in scores {
        *score = simd.mul_f32s(*score, share);
    }
    (top, total)
}
