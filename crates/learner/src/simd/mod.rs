//! Arithmetic in `f32` that gives the same bits on every processor.
//!
//! Numbers lie in [`Line`]s of sixteen. A processor with narrower registers takes a line [`Part`] by
//! part, every multiply-add is fused, and sums across a line follow one fixed tree. Tiles only choose
//! which sums are under way at once, so their sizes may suit the processor.
//!
//! Everything here is inlined into a function that was compiled for the running processor.

mod lines;
mod register;
mod tiles;
mod vector;

use pulp::Simd;

pub(crate) use self::lines::Lines;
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
        Register::new(part.simd, [S::as_simd_f32s(&self.0).0[part.index()]])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, part: Part<S>, register: Register<S>) {
        S::as_mut_simd_f32s(&mut self.0).0[part.index()] = register.lanes[0];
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
        Register::new(self.simd, [self.simd.splat_f32s(value)])
    }

    /// Registers that each hold the `value` for their position in every lane.
    #[inline(always)]
    pub fn splat_each<const N: usize>(self, value: impl Fn(usize) -> f32) -> Register<S, N> {
        let mut registers = self.splat(0.0).repeat();
        for (i, lanes) in registers.lanes.iter_mut().enumerate() {
            *lanes = self.simd.splat_f32s(value(i));
        }
        registers
    }

    /// This part of `N` lines, `stride` apart.
    #[inline(always)]
    pub fn load<const N: usize>(self, lines: &[Line], stride: usize) -> Register<S, N> {
        let mut registers = self.splat(0.0).repeat();
        for (lanes, [line]) in registers.lanes.iter_mut().zip(strided(lines, stride, N)) {
            *lanes = line.get(self).lanes[0];
        }
        registers
    }

    /// The inverse of [`Self::load`].
    #[inline(always)]
    pub fn store<const N: usize>(
        self,
        lines: &mut [Line],
        stride: usize,
        registers: Register<S, N>,
    ) {
        // One check of the bounds: a branch between the stores would undo the alternation.
        assert!((N - 1).saturating_mul(stride) < lines.len());
        for i in 0..N {
            // SAFETY: the last line is within `lines`, so all of them are.
            unsafe { lines.get_unchecked_mut(i * stride) }.set(self, registers.at(i));
        }
    }
}

#[inline(always)]
pub(crate) fn parts<S: Simd>(simd: S) -> impl Iterator<Item = Part<S>> {
    (0..Part::<S>::COUNT).map(move |index| Part { simd, index })
}

#[inline(always)]
pub(crate) fn scalars(lines: &[Line]) -> &[f32] {
    bytemuck::cast_slice(lines)
}

#[inline(always)]
pub(crate) fn scalars_mut(lines: &mut [Line]) -> &mut [f32] {
    bytemuck::cast_slice_mut(lines)
}
