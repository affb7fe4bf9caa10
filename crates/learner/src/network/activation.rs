//! The exponential, sigmoid and logarithm, to about the precision of `f32`.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use pulp::Simd;

use crate::simd::Lanes;

/// Arguments are clamped here, which keeps every product of results clear of subnormal numbers.
const LIMIT: f32 = 30.0;

/// `exp(-t)` as `power * above / below`, which lets the sigmoid share the one division.
struct Fraction<V> {
    power: V,
    above: V,
    below: V,
}

#[inline(always)]
fn exp_of_negative<S: Simd>(simd: S, t: Lanes<S>) -> Fraction<Lanes<S>> {
    // Adding 1.5 * 2^23 rounds to a whole number and leaves it, with the exponent's bias, in the low bits.
    let rounder = simd.splat_f32s(12_582_912.0 + 127.0);
    let log2_e = simd.splat_f32s(-LOG2_E);
    let t = simd.min_f32s(simd.max_f32s(t, simd.splat_f32s(-LIMIT)), simd.splat_f32s(LIMIT));
    let rounded = simd.mul_add_e_f32s(t, log2_e, rounder);
    let rest = simd.mul_add_e_f32s(t, log2_e, simd.sub_f32s(rounder, rounded));
    let bits = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
    // 2^r = (e + r) / (e - r) with e = r coth(r ln 2 / 2). This parabola is exact at |r| = 1/2,
    // so the pieces join without a step.
    let even = simd.mul_add_e_f32s(
        simd.mul_f32s(rest, rest),
        simd.splat_f32s(0.115_205_88),
        simd.splat_f32s(2.885_412),
    );
    Fraction {
        power: simd.transmute_f32s_u32s(bits),
        above: simd.add_f32s(even, rest),
        below: simd.sub_f32s(even, rest),
    }
}

#[inline(always)]
pub(super) fn sigmoid<S: Simd>(simd: S, t: Lanes<S>) -> Lanes<S> {
    let Fraction { power, above, below } = exp_of_negative(simd, t);
    simd.div_f32s(below, simd.mul_add_e_f32s(power, above, below))
}

#[inline(always)]
pub(super) fn exp<S: Simd>(simd: S, t: Lanes<S>) -> Lanes<S> {
    let Fraction { power, above, below } = exp_of_negative(simd, t);
    simd.div_f32s(below, simd.mul_f32s(power, above))
}

/// The logarithm of a number that is at least 1.
#[inline(always)]
pub(super) fn ln<S: Simd>(simd: S, x: Lanes<S>) -> Lanes<S> {
    let (one, shift) = (simd.splat_f32s(1.0), simd.splat_u32s(23));
    let bits = simd.transmute_u32s_f32s(x);
    // x = m * 2^e with m between sqrt(1/2) and sqrt(2).
    let exponent = simd.wrapping_dyn_shr_u32s(
        simd.sub_u32s(bits, simd.splat_u32s(FRAC_1_SQRT_2.to_bits())),
        shift,
    );
    let mantissa =
        simd.transmute_f32s_u32s(simd.sub_u32s(bits, simd.wrapping_dyn_shl_u32s(exponent, shift)));
    let two_to_23 = simd.splat_f32s(8_388_608.0);
    let exponent =
        simd.sub_f32s(simd.or_f32s(simd.transmute_f32s_u32s(exponent), two_to_23), two_to_23);
    // ln m = 2 atanh((m - 1) / (m + 1))
    let ratio = simd.div_f32s(simd.sub_f32s(mantissa, one), simd.add_f32s(mantissa, one));
    let square = simd.mul_f32s(ratio, ratio);
    let mut series = simd.splat_f32s(2.0 / 7.0);
    for coefficient in [2.0 / 5.0, 2.0 / 3.0, 2.0] {
        series = simd.mul_add_e_f32s(series, square, simd.splat_f32s(coefficient));
    }
    simd.mul_add_e_f32s(exponent, simd.splat_f32s(LN_2), simd.mul_f32s(series, ratio))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_match_the_standard_library() {
        let simd = pulp::Scalar::new();
        for step in -2000..=2000 {
            let t = step as f32 * 0.007;
            let exact = f64::from(t).exp();
            assert!((f64::from(exp(simd, t)) / exact - 1.0).abs() < 2e-6, "exp({t})");
            let error = f64::from(sigmoid(simd, t)) - exact / (1.0 + exact);
            assert!(error.abs() < 3e-7, "sigmoid({t})");
            let x = 1.0 + t * t;
            assert!((ln(simd, x) - x.ln()).abs() < 1e-6, "ln({x})");
        }
        assert_eq!(sigmoid(simd, f32::MAX), 1.0);
        assert!(sigmoid(simd, f32::MIN) < 1e-12);
    }
}
