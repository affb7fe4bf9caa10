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

/// `count` runs of `N` values, `stride` apart, with the bounds checked once and not in the hot loop.
#[inline(always)]
pub(crate) fn strided<V, const N: usize>(
    values: &[V],
    stride: usize,
    count: usize,
) -> impl Iterator<Item = &[V; N]> {
    if let Some(last) = count.checked_sub(1) {
        assert!(last.saturating_mul(stride).saturating_add(N) <= values.len());
    }
    // SAFETY: the last run ends within `values`, so all of them do.
    (0..count).map(move |run| unsafe { &*values.as_ptr().add(run * stride).cast::<[V; N]>() })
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
    // Four sums, so that a long product does not wait on one chain of additions.
    let mut sums = [simd.splat_f32s(0.0); 4];
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    for (a, b) in a_fours.iter().zip(b_fours) {
        for i in 0..4 {
            sums[i] = simd.mul_add_e_f32s(a[i], b[i], sums[i]);
        }
    }
    for ((sum, &a), &b) in sums.iter_mut().zip(a_rest).zip(b_rest) {
        *sum = simd.mul_add_e_f32s(a, b, *sum);
    }
    simd.reduce_sum_f32s(
        simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3])),
    )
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

/// `out = factor * a * b`, lane by lane.
#[inline(always)]
pub(crate) fn set_product<S: Simd>(
    simd: S,
    out: &mut [Lanes<S>],
    factor: f32,
    a: &[Lanes<S>],
    b: &[Lanes<S>],
) {
    let factor = simd.splat_f32s(factor);
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = simd.mul_f32s(simd.mul_f32s(factor, a), b);
    }
}

/// The sums of as many registers as there are lanes, one to a lane.
///
/// Transposing while adding takes under half the work of summing each register by itself.
#[inline(always)]
pub(crate) fn lane_sums<S: Simd>(simd: S, registers: &[Lanes<S>]) -> Lanes<S> {
    let mut level = [simd.splat_f32s(0.0); 16];
    level[..S::F32_LANES].copy_from_slice(registers);
    halve::<S, 8>(simd, &mut level);
    halve::<S, 4>(simd, &mut level);
    halve::<S, 2>(simd, &mut level);
    halve::<S, 1>(simd, &mut level);
    level[0]
}

#[inline(always)]
fn halve<S: Simd, const PAIRS: usize>(simd: S, level: &mut [Lanes<S>; 16]) {
    if PAIRS < S::F32_LANES {
        for i in 0..PAIRS {
            let [even, odd] = deinterleave(simd, [level[2 * i], level[2 * i + 1]]);
            level[i] = simd.add_f32s(even, odd);
        }
    }
}

/// The even lanes of two registers, and the odd ones. On x86, pulp's own leaves them out of order.
#[inline(always)]
fn deinterleave<S: Simd>(simd: S, pair: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    {
        use bytemuck::cast;
        use pulp::x86::{V3, V4};
        let token: &dyn std::any::Any = &simd;
        if let Some(V4 { avx512f, .. }) = token.downcast_ref() {
            let [a, b] = cast(pair);
            let even: [u32; 16] = std::array::from_fn(|lane| 2 * lane as u32);
            return cast([
                avx512f._mm512_permutex2var_ps(a, cast(even), b),
                avx512f._mm512_permutex2var_ps(a, cast(even.map(|lane| lane + 1)), b),
            ]);
        }
        if let Some(V3 { avx, avx2, .. }) = token.downcast_ref() {
            let [a, b] = cast(pair);
            let even = cast(avx._mm256_shuffle_ps::<0b10_00_10_00>(a, b));
            let odd = cast(avx._mm256_shuffle_ps::<0b11_01_11_01>(a, b));
            return cast([
                avx2._mm256_permute4x64_pd::<0b11_01_10_00>(even),
                avx2._mm256_permute4x64_pd::<0b11_01_10_00>(odd),
            ]);
        }
    }
    simd.deinterleave_shfl_f32s(pair)
}
