//! Arithmetic in `f32` that gives the same bits on every processor.
//!
//! Numbers lie in [`Line`]s of sixteen. A processor with narrower registers takes a line [`Part`] by
//! part, every multiply-add is fused, and sums across a line follow one fixed tree. Tiles only choose
//! which sums are under way at once, so their sizes may suit the processor.
//!
//! Everything here is inlined into a function that was compiled for the running processor.

mod register;
mod tiles;
mod vector;

use pulp::Simd;

pub(crate) use self::register::Register;
pub(crate) use self::tiles::{for_each_tile, outlined, strided};
pub(crate) use self::vector::{add_scaled, dot, dot_by_lane, line_sum, line_sums, set_sum};

/// The numbers in a [`Line`].
pub(crate) const LANES: usize = 16;

/// Sixteen numbers: a cache line, and the widest register.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct Line(pub [f32; LANES]);

// SAFETY: the numbers fill the 64 bytes, and any bits are a number.
unsafe impl bytemuck::Zeroable for Line {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Line {}

impl Line {
    pub const ZERO: Line = Line([0.0; LANES]);

    #[inline(always)]
    pub fn get<S: Simd>(&self, part: Part<S>) -> Register<S> {
        Register::new(part.simd, S::as_simd_f32s(&self.0).0[part.index()])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, part: Part<S>, register: Register<S>) {
        S::as_mut_simd_f32s(&mut self.0).0[part.index()] = register.lanes;
    }
}

/// The lanes of a line that one register holds.
#[derive(Clone, Copy)]
pub(crate) struct Part<S> {
    simd: S,
    index: usize,
}

impl<S: Simd> Part<S> {
    const COUNT: usize = LANES / S::F32_LANES;

    /// The remainder changes nothing, and spares the checks of bounds.
    #[inline(always)]
    fn index(self) -> usize {
        self.index % Self::COUNT
    }

    #[inline(always)]
    pub fn splat(self, value: f32) -> Register<S> {
        Register::new(self.simd, self.simd.splat_f32s(value))
    }
}

#[inline(always)]
pub(crate) fn parts<S: Simd>(simd: S) -> impl Iterator<Item = Part<S>> {
    (0..Part::<S>::COUNT).map(move |index| Part { simd, index })
}

/// Enough lines of zeros for `count` numbers.
pub(crate) fn zeros(count: usize) -> Vec<Line> {
    vec![Line::ZERO; count.div_ceil(LANES)]
}

/// The numbers, followed by zeros to the end of their last line.
pub(crate) fn padded(numbers: &[f32]) -> Vec<Line> {
    let mut lines = zeros(numbers.len());
    scalars_mut(&mut lines)[..numbers.len()].copy_from_slice(numbers);
    lines
}

#[inline(always)]
pub(crate) fn scalars(lines: &[Line]) -> &[f32] {
    bytemuck::cast_slice(lines)
}

#[inline(always)]
pub(crate) fn scalars_mut(lines: &mut [Line]) -> &mut [f32] {
    bytemuck::cast_slice_mut(lines)
}
