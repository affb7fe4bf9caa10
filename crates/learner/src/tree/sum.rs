//! What histograms add up.
//!
//! Sums are whole numbers, so they are exact: a node's histogram is its parent's less its sibling's,
//! and no order of adding changes a result.

use std::ops::{Add, Sub};

/// Histograms are padded to a multiple of this, so that their scans need no scalar tail.
pub(super) const LANES: usize = 16;

/// An amount in the high half and a weight in the low half, so that one addition sums both.
///
/// In boosting they are the slope and the curvature of the loss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sum(u64);

impl Sum {
    pub const ZERO: Self = Self(0);

    #[inline(always)]
    pub fn new(amount: i32, weight: i32) -> Self {
        Self((amount as u64) << 32 | u64::from(weight as u32))
    }

    #[inline(always)]
    pub fn amount(self) -> i32 {
        (self.0 >> 32) as i32
    }

    #[inline(always)]
    pub fn weight(self) -> i32 {
        self.0 as i32
    }
}

impl Add for Sum {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Sum {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl std::iter::Sum for Sum {
    #[inline(always)]
    fn sum<I: Iterator<Item = Self>>(sums: I) -> Self {
        sums.fold(Self::ZERO, Add::add)
    }
}

/// The power of two that brings a `total` just under 2^30, so that no sum of its parts overflows.
pub(super) fn unit_for(total: f64) -> f64 {
    libm::scalbn(1.0, 29 - libm::ilogb(total).max(-990))
}

/// The nearest whole number. Unlike a cast, this vectorises.
#[inline(always)]
pub(super) fn whole(value: f64) -> i32 {
    // The addition rounds, and leaves the number in the low bits.
    (value + (3u64 << 51) as f64).to_bits() as i32
}

/// Turns `counts` into running totals, padded with the last, and leaves zeros behind.
#[inline(always)]
pub(super) fn accumulate(counts: &mut [Sum], totals: &mut [Sum]) {
    let (totals, padding) = totals.split_at_mut(counts.len());
    let mut total = Sum::ZERO;
    for (slot, count) in totals.iter_mut().zip(counts) {
        total = total + std::mem::take(count);
        *slot = total;
    }
    padding.fill(total);
}
