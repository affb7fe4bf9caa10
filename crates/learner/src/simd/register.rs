//! One register of `f32` lanes, with only those operations that round alike on every processor.

use std::ops::{Add, Div, Mul, Sub};

use pulp::Simd;

#[derive(Clone, Copy)]
pub(crate) struct Register<S: Simd> {
    simd: S,
    pub(super) lanes: S::f32s,
}

macro_rules! operators {
    ($($trait:ident $method:ident $lanes:ident),*) => {$(
        impl<S: Simd> $trait for Register<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(self.simd.$lanes(self.lanes, other.lanes))
            }
        }
    )*};
}
operators!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);

impl<S: Simd> Register<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, lanes: S::f32s) -> Self {
        Register { simd, lanes }
    }

    #[inline(always)]
    fn with(self, lanes: S::f32s) -> Self {
        Register { lanes, ..self }
    }

    /// A register of the same kind with `value` in every lane.
    #[inline(always)]
    pub fn splat(self, value: f32) -> Self {
        self.with(self.simd.splat_f32s(value))
    }

    /// `self + a * b`, rounded once.
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        self.with(self.simd.mul_add_f32s(a.lanes, b.lanes, self.lanes))
    }

    /// `self - a * b`, rounded once.
    #[inline(always)]
    pub fn sub_product(self, a: Self, b: Self) -> Self {
        self.with(self.simd.negate_mul_add_f32s(a.lanes, b.lanes, self.lanes))
    }

    /// Processors agree on this unless `other` is NaN.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with(self.simd.max_f32s(self.lanes, other.lanes))
    }

    /// Processors agree on this unless `other` is NaN.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.with(self.simd.min_f32s(self.lanes, other.lanes))
    }

    /// The number whose exponent field is the low bits of `self`, and whose fraction is zero.
    #[inline(always)]
    pub fn low_bits_as_exponent(self) -> Self {
        let (simd, bits) = (self.simd, self.simd.transmute_u32s_f32s(self.lanes));
        self.with(simd.transmute_f32s_u32s(simd.wrapping_dyn_shl_u32s(bits, simd.splat_u32s(23))))
    }

    /// `m` and the whole number `e` with `self = m 2^e` and `least <= m < 2 least`, for `self >= least`.
    #[inline(always)]
    pub fn mantissa_and_exponent(self, least: f32) -> (Self, Self) {
        let (simd, bits) = (self.simd, self.simd.transmute_u32s_f32s(self.lanes));
        let (shift, two_to_23) = (simd.splat_u32s(23), self.splat(8_388_608.0));
        let above = simd.sub_u32s(bits, simd.splat_u32s(least.to_bits()));
        let exponent = simd.wrapping_dyn_shr_u32s(above, shift);
        let mantissa = simd.sub_u32s(bits, simd.wrapping_dyn_shl_u32s(exponent, shift));
        let exponent = simd.or_f32s(simd.transmute_f32s_u32s(exponent), two_to_23.lanes);
        (self.with(simd.transmute_f32s_u32s(mantissa)), self.with(exponent) - two_to_23)
    }

    /// Adds the lanes that are `DISTANCE` apart. The sums of `self` go to the lower lane of each
    /// pair, and those of `other` to the upper.
    #[inline(always)]
    pub(super) fn add_pairs<const DISTANCE: usize>(self, other: Self) -> Self {
        self.side_of_pairs::<DISTANCE, 0>(other) + self.side_of_pairs::<DISTANCE, DISTANCE>(other)
    }

    /// Adds to each of the first `HALF` lanes the one that is `HALF` above it, if there is one.
    #[inline(always)]
    pub(super) fn halve<const HALF: usize>(self) -> Self {
        if const { HALF < S::F32_LANES } {
            self + self.side_of_pairs::<HALF, HALF>(self)
        } else {
            self
        }
    }

    /// The lower (`SIDE` 0) or upper lane of each pair, in the place of its sum. pulp has no such
    /// shuffle, and on x86 the compiler does not find it in the plain loop.
    #[inline(always)]
    fn side_of_pairs<const DISTANCE: usize, const SIDE: usize>(self, other: Self) -> Self {
        // Numbered through both registers.
        let sources = const {
            let (mut sources, mut lane) = ([0; 16], 0);
            while lane < 16 {
                let register = if lane & DISTANCE == 0 { 0 } else { S::F32_LANES };
                sources[lane] = (register + (lane & !DISTANCE) + SIDE) as u32;
                lane += 1;
            }
            sources
        };
        let both = [self.lanes, other.lanes];
        #[cfg(target_arch = "x86_64")]
        {
            use bytemuck::cast;
            use pulp::x86::{V3, V4};
            let token: &dyn std::any::Any = &self.simd;
            if let Some(V4 { avx512f, .. }) = token.downcast_ref() {
                let [a, b] = cast(both);
                return self.with(cast(avx512f._mm512_permutex2var_ps(a, cast(sources), b)));
            }
            if let Some(V3 { avx, avx2, .. }) = token.downcast_ref() {
                let ([a, b], [sources, _]) = (cast(both), cast(sources));
                let a = avx2._mm256_permutevar8x32_ps(a, sources);
                let b = avx2._mm256_permutevar8x32_ps(b, sources);
                let from_b = cast(avx2._mm256_slli_epi32::<28>(sources));
                return self.with(cast(avx._mm256_blendv_ps(a, b, from_b)));
            }
        }
        let (both, mut picked): (&[f32], _) = (bytemuck::cast_slice(&both), [self.lanes]);
        for (lane, source) in bytemuck::cast_slice_mut(&mut picked).iter_mut().zip(sources) {
            *lane = both[source as usize];
        }
        self.with(picked[0])
    }
}
