//! The losses. Each adds its sum over the rows to `total`, lane by lane, and replaces the outputs by its derivatives.

use pulp::Simd;

use super::activation::{exp, ln};
use crate::simd::{Line, Part, Register, for_each_tile, parts};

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
    for_each_tile!(counts.len(), most_blocks::<S>(), |block, B| {
        let outputs = &mut outputs[block * width..][..B * width];
        let targets = &targets[block * width..][..B * width];
        for part in parts(simd) {
            let counts = part.load::<B>(&counts[block..], 1);
            let mut right = counts.splat(0.0);
            for class in 0..width {
                let score = part.load(&outputs[class..], width);
                right = right.add_product(score, part.load(&targets[class..], width));
            }
            let (top, sum) = exponentiate(part, outputs, width);
            let (losses, share) = (top - right + ln(sum), counts / sum);
            for class in 0..width {
                let expected = share * part.load(&outputs[class..], width);
                let delta = expected.sub_product(counts, part.load(&targets[class..], width));
                part.store(&mut outputs[class..], width, delta);
            }
            for b in 0..B {
                total.set(part, total.get(part).add_product(counts.at(b), losses.at(b)));
            }
        }
    });
}

/// The most blocks that go through the softmax side by side.
const fn most_blocks<S: Simd>() -> usize {
    if S::F32_LANES == 1 { 1 } else { S::REGISTER_COUNT / 8 }
}

/// Turns one block's scores into probabilities.
#[inline(always)]
pub(super) fn softmax<S: Simd>(simd: S, scores: &mut [Line]) {
    for part in parts(simd) {
        let share = part.splat(1.0) / exponentiate::<S, 1>(part, scores, scores.len()).1;
        for score in scores.iter_mut() {
            score.set(part, score.get(part) * share);
        }
    }
}

/// Replaces the `width` scores of each of `B` blocks by their exponentials relative to the top score,
/// and returns that and their sum. A lone score competes with a score of 0.
#[inline(always)]
fn exponentiate<S: Simd, const B: usize>(
    part: Part<S>,
    scores: &mut [Line],
    width: usize,
) -> (Register<S, B>, Register<S, B>) {
    let (zero, lone) = (part.splat(0.0).repeat(), width == 1);
    let mut top = if lone { zero } else { zero.splat(f32::MIN) };
    for class in 0..width {
        top = part.load(&scores[class..], width).max(top);
    }
    let mut sum = if lone { exp(zero - top) } else { zero };
    for class in 0..width {
        let power = exp(part.load(&scores[class..], width) - top);
        part.store(&mut scores[class..], width, power);
        sum = sum + power;
    }
    (top, sum)
}
