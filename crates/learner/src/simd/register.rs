//! Registers of `f32` lanes, with only those operations that round alike on every processor.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::cast;
use pulp::Simd;

/// `N` registers that take each operation together.
///
/// A processor looks only so far ahead. In a long formula it finds the work on one register that can
/// overlap that on another only if their instructions alternate.
#[derive(Clone, Copy)]
pub(crate) struct Register<S: Simd, const N: usize = 1> {
    simd: S,
    pub(super) lanes: [S::f32s; N],
}

/// The result of a formula in `$simd` and the given registers, for each of the `N` in turn.
macro_rules! each {
    ($first:expr, |$simd:ident, $own:ident $(, $other:ident)*| $formula:expr) => {{
        let (mut result, $simd) = ($first, $first.simd);
        for i in 0..N {
            let ($own, $($other),*) = (result.lanes[i], $($other.lanes[i]),*);
            result.lanes[i] = $formula;
        }
        result
    }};
}

macro_rules! operators {
    ($($trait:ident $method:ident $lanes:ident),*) => {$(
        impl<S: Simd, const N: usize> $trait for Register<S, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(self, |simd, own, other| simd.$lanes(own, other))
            }
        }
    )*};
}
operators!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);

impl<S: Simd, const N: usize> Register<S, N> {
    #[inline(always)]
    pub(super) fn new(simd: S, lanes: [S::f32s; N]) -> Self {
        Register { simd, lanes }
    }

    /// One of the `N`.
    #[inline(always)]
    pub fn at(self, index: usize) -> Register<S> {
        Register::new(self.simd, [self.lanes[index]])
    }

    /// Registers of the same kind with `value` in every lane.
    #[inline(always)]
    pub fn splat(self, value: f32) -> Self {
        Self::new(self.simd, [self.simd.splat_f32s(value); N])
    }

    /// `self + a * b`, rounded once.
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        each!(self, |simd, own, a, b| match const { S::F32_LANES } {
            1 => cast(fused(cast(a), cast(b), cast(own))),
            _ => simd.mul_add_f32s(a, b, own),
        })
    }

    /// `self - a * b`, rounded once.
    #[inline(always)]
    pub fn sub_product(self, a: Self, b: Self) -> Self {
        each!(self, |simd, own, a, b| match const { S::F32_LANES } {
            1 => cast(fused(-cast::<_, f32>(a), cast(b), cast(own))),
            _ => simd.negate_mul_add_f32s(a, b, own),
        })
    }

    /// Processors agree on this unless `other` is NaN.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        each!(self, |simd, own, other| simd.max_f32s(own, other))
    }

    /// Processors agree on this unless `other` is NaN.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        each!(self, |simd, own, other| simd.min_f32s(own, other))
    }

    /// The number whose exponent field is the low bits of `self`, and whose fraction is zero.
    #[inline(always)]
    pub fn low_bits_as_exponent(self) -> Self {
        each!(self, |simd, own| {
            let bits = simd.transmute_u32s_f32s(own);
            simd.transmute_f32s_u32s(simd.wrapping_dyn_shl_u32s(bits, simd.splat_u32s(23)))
        })
    }

    /// `m` and the whole number `e` with `self = m 2^e` and `least <= m < 2 least`, for `self >= least`.
    #[inline(always)]
    pub fn mantissa_and_exponent(self, least: f32) -> (Self, Self) {
        let (mut mantissas, mut exponents, simd) = (self, self, self.simd);
        let (shift, two_to_23) = (simd.splat_u32s(23), self.splat(8_388_608.0));
        for i in 0..N {
            let bits = simd.transmute_u32s_f32s(self.lanes[i]);
            let above = simd.sub_u32s(bits, simd.splat_u32s(least.to_bits()));
            let exponent = simd.wrapping_dyn_shr_u32s(above, shift);
            let mantissa = simd.sub_u32s(bits, simd.wrapping_dyn_shl_u32s(exponent, shift));
            mantissas.lanes[i] = simd.transmute_f32s_u32s(mantissa);
            exponents.lanes[i] =
                simd.or_f32s(simd.transmute_f32s_u32s(exponent), two_to_23.lanes[i]);
        }
        (mantissas, exponents - two_to_23)
    }
}

impl<S: Simd> Register<S> {
    /// `N` copies.
    #[inline(always)]
    pub fn repeat<const N: usize>(self) -> Register<S, N> {
        Register::new(self.simd, [self.lanes[0]; N])
    }

    #[inline(always)]
    fn with(self, lanes: S::f32s) -> Self {
        Self::new(self.simd, [lanes])
    }

    /// Adds the lanes that are `DISTANCE` apart. The sums of `self` go to the lower lane of each
    /// pair, and those of `other` to the upper.
    #[inline(always)]
    pub(super) fn add_pairs<const DISTANCE: usize>(self, other: Self) -> Self {
        self.interleave::<DISTANCE, 0>(other) + self.interleave::<DISTANCE, DISTANCE>(other)
    }

    /// Adds the upper half of the lanes to the lower until one number is left.
    #[inline(always)]
    pub(super) fn sum(self) -> f32 {
        #[allow(clippy::disallowed_methods, reason = "on x86 it has this order, as a test checks")]
        if cfg!(target_arch = "x86_64") {
            return self.simd.reduce_sum_f32s(self.lanes[0]);
        }
        let mut register = self.lanes;
        let mut lanes: &mut [f32] = bytemuck::cast_slice_mut(&mut register);
        while lanes.len() > 1 {
            let upper;
            (lanes, upper) = lanes.split_at_mut(lanes.len() / 2);
            lanes.iter_mut().zip(upper).for_each(|(sum, term)| *sum += *term);
        }
        lanes[0]
    }

    /// Of each pair of lanes that are `DISTANCE` apart, the lower comes from `self` and the upper from
    /// `other`: from the same lane if `SWAP` is 0, and from its partner if it is `DISTANCE`.
    ///
    /// pulp has no such shuffle, and on x86 the compiler does not find it in the plain loop.
    #[inline(always)]
    fn interleave<const DISTANCE: usize, const SWAP: usize>(self, other: Self) -> Self {
        // Numbered through both registers.
        let sources = const {
            let (mut sources, mut lane) = ([0; 16], 0);
            while lane < 16 {
                let register = if lane & DISTANCE == 0 { 0 } else { S::F32_LANES };
                sources[lane] = (register + (lane ^ SWAP)) as u32;
                lane += 1;
            }
            sources
        };
        let both = [self.lanes[0], other.lanes[0]];
        #[cfg(target_arch = "x86_64")]
        {
            use pulp::x86::{V3, V4};
            let token: &dyn std::any::Any = &self.simd;
            if let Some(V4 { avx512f, .. }) = token.downcast_ref() {
                let [a, b] = cast(both);
                let from_b = avx512f._mm512_test_epi32_mask(cast(sources), cast([16; 16]));
                return self.with(cast(match SWAP {
                    0 => avx512f._mm512_mask_blend_ps(from_b, a, b),
                    _ => avx512f._mm512_permutex2var_ps(a, cast(sources), b),
                }));
            }
            if let Some(V3 { avx, avx2, .. }) = token.downcast_ref() {
                let ([a, b], [sources, _]) = (cast(both), cast(sources));
                let a = avx2._mm256_permutevar8x32_ps(a, sources);
                let b = avx2._mm256_permutevar8x32_ps(b, sources);
                let from_b = cast(avx2._mm256_slli_epi32::<28>(sources));
                return self.with(cast(avx._mm256_blendv_ps(a, b, from_b)));
            }
        }
        let (both, mut picked): (&[f32], _) = (bytemuck::cast_slice(&both), self.lanes);
        for (lane, source) in bytemuck::cast_slice_mut(&mut picked).iter_mut().zip(sources) {
            *lane = both[source as usize];
        }
        self.with(picked[0])
    }
}

/// `a.mul_add(b, c)` for processors without the instruction, where that is a slow call.
///
/// The product is exact in `f64`. Rounding the sum twice can only go wrong if the first rounding
/// lands half way between two `f32`s, which for all but subnormal ones shows in the low bits.
#[inline(always)]
fn fused(a: f32, b: f32, c: f32) -> f32 {
    #[cold]
    fn slowly(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }
    let sum = f64::from(a) * f64::from(b) + f64::from(c);
    let (magnitude, least_normal) =
        (sum.to_bits() << 1, f64::from(f32::MIN_POSITIVE).to_bits() << 1);
    if sum.to_bits() % (1 << 29) == 1 << 28 || (1..least_normal).contains(&magnitude) {
        return slowly(a, b, c);
    }
    sum as f32
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use secateur_core::Seed;

    use super::fused;

    #[test]
    fn the_portable_multiply_add_rounds_once() {
        let mut rng = Seed::new(1).rng();
        let mut rounded_twice_differs = 0;
        for _ in 0..100_000 {
            // A product that is a hair below half the gap above `c`, which is often subnormal.
            let c = f32::from_bits(rng.gen_range(0..0x7f00_0000) >> rng.gen_range(0..9));
            let (gap, hair) =
                (f64::from(c.next_up() - c), f32::EPSILON * rng.gen_range(0..9) as f32);
            let scale = if gap < 1.0 { 1.0 / 65_536.0 } else { 1.0 } / 8_192.0;
            let near_tie =
                [(1.0 + hair) * (gap / 2.0 / scale) as f32, (1.0 - hair) * scale as f32, c];
            for [a, b, c] in [near_tie, rng.r#gen::<[u32; 3]>().map(f32::from_bits)] {
                let (ours, exact) = (fused(a, b, c), a.mul_add(b, c));
                assert!(ours.to_bits() == exact.to_bits() || ours.is_nan() && exact.is_nan());
                let twice = (f64::from(a) * f64::from(b) + f64::from(c)) as f32;
                rounded_twice_differs += usize::from(twice != exact && !exact.is_nan());
            }
        }
        assert!(rounded_twice_differs > 10_000);
    }
}
