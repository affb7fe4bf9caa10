//! The best cut of a few rows, without a histogram or a sort.
//!
//! Each SIMD lane stands for the cut after one row's key, and sums the rows whose keys are up to
//! that. A lane adds them in the same order at any width.

use pulp::{Simd, WithSimd};
use secateur_core::simd::dispatch;

use super::boundary::{Found, REFUSED};
use super::targets::Targets;

/// The most rows.
pub(super) const FEW: usize = 64;

/// For each row: its key, and the weight and the score of the cut after it.
#[repr(align(64))]
pub(super) struct Lanes([[f32; FEW]; 3]);

impl Default for Lanes {
    fn default() -> Self {
        Self([[0.0; FEW]; 3])
    }
}

impl Lanes {
    /// The best cut before the key `most`, if it scores above `rival`.
    #[inline(always)]
    pub fn best(
        &mut self,
        node: &Targets,
        keys: &[u16],
        most: u16,
        min_leaf: i32,
        rival: f32,
    ) -> Found {
        let best = dispatch(Scoring { lanes: self, node, keys, most, min_leaf });
        if best <= rival {
            return None;
        }
        let [_, weights, scores] = &self.0;
        let lane = |(at, (&key, &score)): (u32, (&u16, &f32))| {
            (u32::from(key) << 8 | at) | u32::from(score.to_bits() != best.to_bits()).wrapping_neg()
        };
        let first = (0..).zip(keys.iter().zip(scores)).map(lane).min()?;
        Some((best, (first >> 8) as u16, weights[first as usize % FEW] as i32))
    }
}

struct Scoring<'a> {
    lanes: &'a mut Lanes,
    node: &'a Targets<'a>,
    keys: &'a [u16],
    most: u16,
    min_leaf: i32,
}

impl WithSimd for Scoring<'_> {
    /// The highest score.
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let (node, [keys, weights, scores]) = (self.node, &mut self.lanes.0);
        // The lanes past the rows get a key after which no cut is allowed.
        *keys = [f32::MAX; FEW];
        keys.iter_mut().zip(self.keys).for_each(|(lane, &key)| *lane = key.into());
        let [zero, most, total, min_leaf, refused] =
            [0.0, self.most.into(), node.weight as f32, self.min_leaf as f32, REFUSED]
                .map(|x| simd.splat_f32s(x));
        let vectors = self.keys.len().div_ceil(size_of::<S::f32s>() / size_of::<f32>());
        let outputs = S::as_mut_simd_f32s(weights).0.iter_mut().zip(S::as_mut_simd_f32s(scores).0);
        let mut highest = refused;
        for (&own, (weight, score)) in S::as_simd_f32s(keys).0[..vectors].iter().zip(outputs) {
            let (mut amount, mut low) = (zero, zero);
            for (&key, row) in keys.iter().zip(&node.few) {
                amount = add_up_to(simd, amount, own, key, row[0]);
                low = add_up_to(simd, low, own, key, row[1]);
            }
            let mut squares = squared_excess(simd, amount, low, node.mean);
            for class in &node.others {
                amount = zero;
                for (&key, row) in
                    keys[class.rows.clone()].iter().zip(&node.few[class.rows.clone()])
                {
                    amount = add_up_to(simd, amount, own, key, row[1]);
                }
                squares = simd.add_f32s(squares, squared_excess(simd, amount, low, class.mean));
            }
            let high = simd.sub_f32s(total, low);
            let is_allowed = simd.and_m32s(
                simd.less_than_f32s(own, most),
                simd.less_than_or_equal_f32s(min_leaf, simd.min_f32s(low, high)),
            );
            *weight = low;
            *score = simd.select_f32s(
                is_allowed,
                simd.div_f32s(squares, simd.mul_f32s(low, high)),
                refused,
            );
            highest = simd.max_f32s(highest, *score);
        }
        simd.reduce_max_f32s(highest)
    }
}

/// Adds `value` in the lanes whose `own` key is at least `key`.
#[inline(always)]
fn add_up_to<S: Simd>(simd: S, sum: S::f32s, own: S::f32s, key: f32, value: f32) -> S::f32s {
    let is_low = simd.less_than_or_equal_f32s(simd.splat_f32s(key), own);
    simd.select_f32s(is_low, simd.add_f32s(sum, simd.splat_f32s(value)), sum)
}

#[inline(always)]
fn squared_excess<S: Simd>(simd: S, amount: S::f32s, low: S::f32s, mean: f32) -> S::f32s {
    let excess = simd.sub_f32s(amount, simd.mul_f32s(low, simd.splat_f32s(mean)));
    simd.mul_f32s(excess, excess)
}
