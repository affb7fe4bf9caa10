//! Small vector operations, generic over the SIMD width.
//!
//! Everything here is inlined into a function that `pulp` compiled for the running processor.

use pulp::{Arch, Simd};

/// A register of `f32` lanes.
pub(crate) type Lanes<S> = <S as Simd>::f32s;

/// The instruction set that networks are trained with on this processor.
///
/// Results repeat byte for byte on one instruction set, and differ by rounding between two.
pub fn instruction_set() -> &'static str {
    match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "avx512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "avx2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "neon",
        _ => "portable",
    }
}

/// Splits `0..$width` into near-equal tiles of at most `$widest` (up to 8), and runs `$body` on each
/// with its width as the constant `$T`, so that the tile's sums can live in registers.
macro_rules! for_each_tile {
    ($width:expr, $widest:expr, |$start:ident, $T:ident| $body:expr) => {{
        let (width, widest): (usize, usize) = ($width, $widest);
        let mut $start = 0;
        while $start < width {
            let left = width - $start;
            let tile = if left <= widest { left } else { left.div_ceil(2).min(widest) };
            for_each_tile!(@match tile, $T, $body, 1 2 3 4 5 6 7 8);
            $start += tile;
        }
    }};
    (@match $tile:ident, $T:ident, $body:expr, $($size:literal)*) => {
        match $tile {
            $($size => { const $T: usize = $size; $body })*
            _ => unreachable!("tiles are at most 8 wide"),
        }
    };
}
pub(crate) use for_each_tile;

/// Compiles `work` once as a function of its own, for the processor's instruction set.
///
/// Inlining every tile width into every caller would take minutes to compile, and gain nothing.
#[inline(never)]
pub(crate) fn outlined<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// Enough zeroed registers for `count` numbers.
pub(crate) fn zeros<S: Simd>(count: usize) -> Vec<Lanes<S>> {
    registers::<S>(count.div_ceil(S::F32_LANES))
}

/// `count` zeroed registers.
pub(crate) fn registers<S: Simd>(count: usize) -> Vec<Lanes<S>> {
    vec![bytemuck::Zeroable::zeroed(); count]
}

#[inline(always)]
pub(crate) fn scalars<V: bytemuck::Pod>(registers: &[V]) -> &[f32] {
    bytemuck::cast_slice(registers)
}

#[inline(always)]
pub(crate) fn scalars_mut<V: bytemuck::Pod>(registers: &mut [V]) -> &mut [f32] {
    bytemuck::cast_slice_mut(registers)
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[Lanes<S>], b: &[Lanes<S>]) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f32s(a, b, sum);
    }
    simd.reduce_sum_f32s(sum)
}

/// `sum += factor * term`
#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(simd: S, sum: &mut [Lanes<S>], factor: f32, term: &[Lanes<S>]) {
    let factor = simd.splat_f32s(factor);
    for (sum, &term) in sum.iter_mut().zip(term) {
        *sum = simd.mul_add_e_f32s(factor, term, *sum);
    }
}

/// `out = base + factor * term`
#[inline(always)]
pub(crate) fn set_sum<S: Simd>(
    simd: S,
    out: &mut [Lanes<S>],
    base: &[Lanes<S>],
    factor: f32,
    term: &[Lanes<S>],
) {
    let factor = simd.splat_f32s(factor);
    for ((out, &base), &term) in out.iter_mut().zip(base).zip(term) {
        *out = simd.mul_add_e_f32s(factor, term, base);
    }
}

/// `out = factor * term`
#[inline(always)]
pub(crate) fn set_scaled<S: Simd>(simd: S, out: &mut [Lanes<S>], factor: f32, term: &[Lanes<S>]) {
    let factor = simd.splat_f32s(factor);
    for (out, &term) in out.iter_mut().zip(term) {
        *out = simd.mul_f32s(factor, term);
    }
}

/// The sums of as many registers as there are lanes, one to a lane.
///
/// Transposing while adding takes under half the work of summing each register by itself.
#[inline(always)]
pub(crate) fn lane_sums<S: Simd>(simd: S, registers: &[Lanes<S>]) -> Lanes<S> {
    let mut level = [simd.splat_f32s(0.0); 16];
    level[..S::F32_LANES].copy_from_slice(registers);
    for count in [8, 4, 2, 1] {
        if count < S::F32_LANES {
            for i in 0..count {
                level[i] = add_neighbours(simd, [level[2 * i], level[2 * i + 1]]);
            }
        }
    }
    level[0]
}

#[inline(always)]
fn add_neighbours<S: Simd>(simd: S, pair: [Lanes<S>; 2]) -> Lanes<S> {
    let (mut even, mut odd) = ([pair[0]], [pair[0]]);
    for lane in 0..S::F32_LANES {
        scalars_mut(&mut even)[lane] = scalars(&pair)[2 * lane];
        scalars_mut(&mut odd)[lane] = scalars(&pair)[2 * lane + 1];
    }
    simd.add_f32s(even[0], odd[0])
}
