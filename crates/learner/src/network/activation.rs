//! The exponential, sigmoid and logarithm, to about the precision of `f32`.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use pulp::Simd;

use crate::simd::Register;

/// Arguments are clamped here, which keeps every product of results clear of subnormal numbers.
const LIMIT: f32 = 30.0;

/// `exp(-t)` as `power * above / below`, which lets the sigmoid share the one division.
struct Fraction<S: Simd, const N: usize> {
    power: Register<S, N>,
    above: Register<S, N>,
    below: Register<S, N>,
}

#[inline(always)]
fn exp_of_negative<S: Simd, const N: usize>(t: Register<S, N>) -> Fraction<S, N> {
    // Adding 1.5 * 2^23 rounds to a whole number and leaves it, with the exponent's bias, in the low bits.
    let (rounder, log2_e) = (t.splat(12_582_912.0 + 127.0), t.splat(-LOG2_E));
    let t = t.max(t.splat(-LIMIT)).min(t.splat(LIMIT));
    let rounded = rounder.add_product(t, log2_e);
    let rest = (rounder - rounded).add_product(t, log2_e);
    // 2^r = (e + r) / (e - r) with e = r coth(r ln 2 / 2). This parabola is exact at |r| = 1/2,
    // so the pieces join without a step.
    let even = t.splat(2.885_412).add_product(rest * rest, t.splat(0.115_205_88));
    Fraction { power: rounded.low_bits_as_exponent(), above: even + rest, below: even - rest }
}

#[inline(always)]
pub(super) fn sigmoid<S: Simd, const N: usize>(t: Register<S, N>) -> Register<S, N> {
    let Fraction { power, above, below } = exp_of_negative(t);
    below / below.add_product(power, above)
}

/// The sigmoid's derivative, from its value.
#[inline(always)]
pub(super) fn sigmoid_slope<S: Simd, const N: usize>(value: Register<S, N>) -> Register<S, N> {
    value.sub_product(value, value)
}

#[inline(always)]
pub(super) fn exp<S: Simd, const N: usize>(t: Register<S, N>) -> Register<S, N> {
    let Fraction { power, above, below } = exp_of_negative(t);
    below / (power * above)
}

/// The logarithm of a number that is at least 1.
#[inline(always)]
pub(super) fn ln<S: Simd, const N: usize>(x: Register<S, N>) -> Register<S, N> {
    let (mantissa, exponent) = x.mantissa_and_exponent(FRAC_1_SQRT_2);
    // ln m = 2 atanh((m - 1) / (m + 1))
    let ratio = (mantissa - x.splat(1.0)) / (mantissa + x.splat(1.0));
    let mut series = x.splat(2.0 / 7.0);
    for coefficient in [2.0 / 5.0, 2.0 / 3.0, 2.0] {
        series = x.splat(coefficient).add_product(series, ratio * ratio);
    }
    (series * ratio).add_product(exponent, x.splat(LN_2))
}

#[cfg(test)]
mod tests {
    use pulp::Scalar;
    use secateur_core::maths;

    use super::*;
    use crate::simd::{Line, parts};

    fn at(function: fn(Register<Scalar>) -> Register<Scalar>, t: f32) -> f64 {
        let (part, mut line) = (parts(Scalar::new()).next().unwrap(), Line::ZERO);
        line.set(part, function(part.splat(t)));
        line.0[0].into()
    }

    #[test]
    fn functions_match_those_in_double_precision() {
        for step in -2000..=2000 {
            let t = step as f32 * 0.007;
            let exact = maths::exp(t.into());
            assert!((at(exp, t) / exact - 1.0).abs() < 2e-6, "exp({t})");
            assert!((at(sigmoid, t) - exact / (1.0 + exact)).abs() < 3e-7, "sigmoid({t})");
            let x = 1.0 + t * t;
            assert!((at(ln, x) - maths::ln(x.into())).abs() < 1e-6, "ln({x})");
        }
        assert_eq!(at(sigmoid, f32::MAX), 1.0);
        assert!(at(sigmoid, f32::MIN) < 1e-12);
    }
}
