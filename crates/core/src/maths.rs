//! Elementary functions that give the same bits on every platform.
//!
//! Those of the standard library call the platform's, whose last bit differs from one system and
//! processor to the next. `clippy.toml` refuses them.
//!
//! [`exp`] and [`ln`] have no branches and no tables, so a loop over them vectorises inside
//! [`vectorised`](crate::simd::vectorised), with the same results.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

pub use libm::{atan2, cos, expm1 as exp_m1, hypot, log1p as ln_1p, log10, pow as powf, sin};
use rand::Rng;

/// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() & !0xffff_ffff);
const LN_2_LOW: f64 = 4.749_325_039_031_672_6e-7;
/// Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// `x * x`
#[inline(always)]
pub fn square(x: f64) -> f64 {
    x * x
}

/// `x` to a whole power.
pub fn powi(x: f64, power: i32) -> f64 {
    powf(x, power.into())
}

/// The exponential, to about one unit in the last place.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Beyond these the result is 0 or infinite.
    let x = x.clamp(-746.0, 710.0);
    let twos = (x * LOG2_E + ROUNDER) - ROUNDER;
    let rest = (x - twos * LN_2_HIGH) - twos * LN_2_LOW;
    // Taylor's series from its third term on.
    let series = const {
        let (mut series, mut term) = ([0.5; 12], 1);
        while term < 12 {
            series[term] = series[term - 1] / (term + 2) as f64;
            term += 1;
        }
        series
    };
    // Two factors reach the subnormal and the largest numbers, which one cannot.
    let half = (twos * 0.5 + ROUNDER) - ROUNDER;
    let power = |twos: f64| f64::from_bits((twos + (ROUNDER + 1023.0)).to_bits() << 52);
    (1.0 + (rest + rest * rest * polynomial(series, rest))) * power(half) * power(twos - half)
}

/// The natural logarithm, to about one unit in the last place.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let (normal, shift) =
        if x < f64::MIN_POSITIVE { (x * (1u64 << 54) as f64, 54.0) } else { (x, 0.0) };
    // x = (1 + f) 2^twos, with 1 + f between sqrt(1/2) and sqrt(2).
    let (one, least) = (1f64.to_bits(), FRAC_1_SQRT_2.to_bits());
    let bits = normal.to_bits().wrapping_add(one - least);
    let twos = f64::from_bits(ROUNDER.to_bits() | bits >> 52) - (ROUNDER + 1023.0) - shift;
    let f = f64::from_bits((bits & ((1 << 52) - 1)) + least) - 1.0;
    // ln(1 + f) = 2 atanh s = 2s + 2s³/3 + ..., and 2s = f - sf.
    let s = f / (2.0 + f);
    let series: [f64; 10] = std::array::from_fn(|term| 2.0 / (2 * term + 3) as f64);
    let small = twos * LN_2_LOW - s * (f - s * s * polynomial(series, s * s));
    let usual = twos * LN_2_HIGH + (f + small);
    let unusual = if x == 0.0 {
        f64::NEG_INFINITY
    } else if x > 0.0 {
        x
    } else {
        f64::NAN
    };
    if x > 0.0 && x < f64::INFINITY { usual } else { unusual }
}

/// The even and the odd terms, which are equally many, are summed side by side.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    let (mut even, mut odd) = (coefficients[N - 2], coefficients[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        even = even * (x * x) + coefficients[2 * pair];
        odd = odd * (x * x) + coefficients[2 * pair + 1];
    }
    even + odd * x
}

/// A draw from the standard normal distribution, by Marsaglia's polar method.
pub fn standard_normal(rng: &mut impl Rng) -> f64 {
    loop {
        let (x, y): (f64, f64) = (rng.gen_range(-1.0..1.0), rng.gen_range(-1.0..1.0));
        let radius = x * x + y * y;
        if radius > 0.0 && radius < 1.0 {
            return x * (-2.0 * ln(radius) / radius).sqrt();
        }
    }
}

#[cfg(test)]
#[allow(clippy::disallowed_methods)]
mod tests {
    use super::*;
    use crate::Seed;

    fn is_close(ours: f64, theirs: f64) -> bool {
        ours.to_bits().abs_diff(theirs.to_bits()) <= 2 || ours.is_nan() && theirs.is_nan()
    }

    #[test]
    fn exp_and_ln_match_the_platform() {
        let mut rng = Seed::new(1).rng();
        let ends = [0.0, 1.0, 5e-324, 709.78, 745.1, 746.0, f64::MAX, f64::INFINITY, f64::NAN];
        let mut values = Vec::from_iter(ends.into_iter().flat_map(|x| [x, -x]));
        for _ in 0..30_000 {
            let any = f64::from_bits(rng.r#gen());
            values.extend([any, rng.gen_range(-750.0..720.0), rng.gen_range(0.4..2.5)]);
        }
        for x in values {
            assert!(is_close(exp(x), x.exp()), "exp({x:e}) is {:e}", exp(x));
            assert!(is_close(ln(x), x.ln()), "ln({x:e}) is {:e}", ln(x));
        }
        assert_eq!((exp(0.0), ln(1.0)), (1.0, 0.0));
    }

    #[test]
    fn normal_draws_have_the_normal_quantiles() {
        let mut rng = Seed::new(1).rng();
        let draws: Vec<f64> = (0..100_000).map(|_| standard_normal(&mut rng)).collect();
        for (quantile, share) in [(-2.326, 0.01), (-0.674, 0.25), (0.0, 0.5), (1.645, 0.95)] {
            let below = draws.iter().filter(|&&draw| draw < quantile).count() as f64 / 1e5;
            assert!((below - share).abs() < 4.0 * (share * (1.0 - share) / 1e5_f64).sqrt());
        }
    }
}
