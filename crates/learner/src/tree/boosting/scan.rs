//! The gain of each cut in a histogram.
//!
//! With slopes `g`, and with `a` and `b` the penalised curvatures of the two sides, a split is worth
//! `g_low² / a + g_high² / b`. That is `g² / (a + b)`, the same for every cut, plus a cut's
//! score over `a + b`. The score is `(g_low - g s)² / (s (1 - s))`, where `s = a / (a + b)`. It
//! subtracts no large squares, so `f32` is enough.

use crate::tree::sum::{LANES, Sum};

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
        let inverse = 1.0 / (f64::from(total.weight()) + 2.0 * l2);
        Self { total, least, l2, inverse: inverse as f32, penalty: (l2 * inverse) as f32 }
    }

    /// What splitting at this score lowers the loss by, times two.
    pub fn gain(&self, score: f32) -> f64 {
        let (slope, curvature) = (f64::from(self.total.amount()), f64::from(self.total.weight()));
        let (whole, parted) = (curvature + self.l2, curvature + 2.0 * self.l2);
        (f64::from(score) - slope * slope * self.l2 / whole) / parted
    }

    /// The score of a low side with this sum, or 0 if a side is too light.
    #[inline(always)]
    pub fn score(&self, low: Sum) -> f32 {
        let (share, rest) = self.shares(low.weight());
        let excess = low.amount() as f32 - self.total.amount() as f32 * share;
        if self.allows(low.weight()) { excess * excess / (share * rest) } else { 0.0 }
    }

    /// The score of a side whose slope exceeds its share of the total by `excess`.
    #[inline(always)]
    pub fn score_of_excess(&self, excess: f32, curvature: i32) -> f32 {
        let (share, rest) = self.shares(curvature);
        if self.allows(curvature) { excess * excess / (share * rest) } else { 0.0 }
    }

    /// No cut between groups of rows scores more, if this is the sum of their `excess² / curvature`.
    pub fn bound(&self, squares: f32) -> f32 {
        squares / (self.inverse * (self.inverse * self.total.weight() as f32))
    }

    #[inline(always)]
    fn shares(&self, curvature: i32) -> (f32, f32) {
        let share = |curvature: i32| curvature as f32 * self.inverse + self.penalty;
        (share(curvature), share(self.total.weight().wrapping_sub(curvature)))
    }

    #[inline(always)]
    fn allows(&self, curvature: i32) -> bool {
        curvature.min(self.total.weight().wrapping_sub(curvature)) >= self.least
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
