//! The gain of each cut in a histogram.
//!
//! With slopes `g`, and with `a` and `b` the penalised curvatures of the two sides, a split is worth
//! `g_low² / a + g_high² / b`. That is `g² / (a + b)`, the same for every cut, plus a cut's
//! score over `a + b`. The score is `(g_low - g s)² / (s (1 - s))`, where `s = a / (a + b)`. It
//! subtracts no large squares, so `f32` is enough.

use super::histogram::{LANES, Sum};

/// Scores the cuts of one node. All its numbers are in the units of a [`Sum`].
pub(super) struct Scan {
    pub total: Sum,
    /// The least curvature of a side.
    pub least: i32,
    l2: f64,
    /// `1 / (a + b)`, and the penalty's share of that sum.
    inverse: f32,
    penalty: f32,
}

impl Scan {
    pub fn new(total: Sum, least: i32, l2: f64) -> Self {
        let inverse = 1.0 / (f64::from(total.curvature()) + 2.0 * l2);
        Self { total, least, l2, inverse: inverse as f32, penalty: (l2 * inverse) as f32 }
    }

    /// What splitting at this score lowers the loss by, times two.
    pub fn gain(&self, score: f32) -> f64 {
        let (slope, curvature) = (f64::from(self.total.slope()), f64::from(self.total.curvature()));
        let (whole, parted) = (curvature + self.l2, curvature + 2.0 * self.l2);
        (f64::from(score) - slope * slope * self.l2 / whole) / parted
    }

    /// The score of a low side with this sum, or 0 if a side is too light.
    #[inline(always)]
    pub fn score(&self, low: Sum) -> f32 {
        self.score_parts(low.slope() as f32, low.curvature())
    }

    #[inline(always)]
    pub fn score_parts(&self, slope: f32, curvature: i32) -> f32 {
        let rest = self.total.curvature().wrapping_sub(curvature);
        let low = curvature as f32 * self.inverse + self.penalty;
        let high = rest as f32 * self.inverse + self.penalty;
        let excess = slope - self.total.slope() as f32 * low;
        let score = excess * excess / (low * high);
        if curvature.min(rest) >= self.least { score } else { 0.0 }
    }

    /// The highest score of the cumulative `sums`, each with `extra` added.
    #[inline(always)]
    pub fn highest(&self, sums: &[Sum], extra: Sum) -> f32 {
        // Scores are not negative, so their bits order as they do.
        let mut highest = [0i32; LANES];
        for sums in sums.as_chunks::<LANES>().0 {
            for lane in 0..LANES {
                highest[lane] = highest[lane].max(self.score(sums[lane] + extra).to_bits() as i32);
            }
        }
        f32::from_bits(highest.into_iter().fold(0, i32::max) as u32)
    }

    /// The first position at which [`Self::highest`] found its score.
    #[inline(always)]
    pub fn position(&self, sums: &[Sum], extra: Sum, score: f32) -> usize {
        let mut first = u32::MAX;
        for (at, &sum) in (0..sums.len() as u32).zip(sums) {
            first = first.min(if self.score(sum + extra) == score { at } else { u32::MAX });
        }
        first as usize
    }
}
