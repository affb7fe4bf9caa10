//! The loss near the present scores, as a parabola, and what a node can gain on it.

use std::ops::{Add, Sub};

/// How fast the loss falls as the scores of some rows rise, and how fast that fall slows.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(super) struct Slope {
    pub fall: f64,
    pub curvature: f64,
}

impl Slope {
    /// The sum over `rows`, in four lanes so that no addition waits for the last.
    pub fn over(rows: &[u32], slopes: &[Slope]) -> Self {
        let (chunks, tail) = rows.as_chunks::<4>();
        let mut lanes = [Self::default(); 4];
        for chunk in chunks {
            lanes = std::array::from_fn(|lane| lanes[lane] + slopes[chunk[lane] as usize]);
        }
        let sum = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
        tail.iter().fold(sum, |sum, &row| sum + slopes[row as usize])
    }

    /// The sum of all.
    pub fn total(slopes: &[Slope]) -> Self {
        slopes.iter().fold(Self::default(), |sum, &slope| sum + slope)
    }

    /// The slope after the scores have risen by `step`.
    #[inline(always)]
    pub fn after(self, step: f64) -> Self {
        Self { fall: self.fall - self.curvature * step, ..self }
    }
}

impl Add for Slope {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { fall: self.fall + other.fall, curvature: self.curvature + other.curvature }
    }
}

impl Sub for Slope {
    type Output = Self;
    /// The slope of the other rows. Rounding cannot make its curvature negative.
    #[inline(always)]
    fn sub(self, part: Self) -> Self {
        Self { fall: self.fall - part.fall, curvature: (self.curvature - part.curvature).max(0.0) }
    }
}

/// The ridge penalty on a node's value.
///
/// Its fixed part holds small nodes back. The part that grows with the node keeps large ones that
/// nearly coincide from taking large values that cancel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ridge {
    pub fixed: f64,
    pub per_curvature: f64,
}

impl Ridge {
    /// The curvature that it adds to a node with this slope.
    #[inline(always)]
    pub fn on(self, node: Slope) -> f64 {
        self.fixed + self.per_curvature * node.curvature
    }

    /// The best value for a new node.
    #[inline(always)]
    pub fn value(self, node: Slope) -> f64 {
        node.fall / (node.curvature + self.on(node))
    }

    /// Twice the fall in the loss at that value.
    #[inline(always)]
    pub fn worth(self, node: Slope) -> f64 {
        node.fall * self.value(node)
    }

    /// How much more two nodes are worth apart than together.
    #[inline(always)]
    pub fn gain(self, low: Slope, high: Slope) -> f64 {
        self.worth(low) + self.worth(high) - self.worth(low + high)
    }
}
