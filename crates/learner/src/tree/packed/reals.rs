//! Lists of `f64`, exactly, at a cost that grows with the binary places that they use.

use super::coder::{Coder, Field, Odds};
use crate::Error;
use crate::stored::ensure;

const FRACTION: u32 = 52;

/// The odds for one kind of real number.
#[derive(Default)]
pub(super) struct Reals {
    /// The lowest place that the current list uses, counted from 2^-1075.
    unit: u32,
    unit_steps: Field,
    zero: Odds,
    lengths: Field,
    spare_places: Field,
}

/// The places of the first digit and of the last 1.
fn places(value: f64) -> (u32, u32) {
    let exponent = (value.abs().to_bits() >> FRACTION) as u32;
    (exponent + FRACTION, exponent + value.to_bits().trailing_zeros().min(FRACTION))
}

impl Reals {
    /// Begins a list, whose values a writer gives.
    pub fn begin(
        &mut self,
        coder: &mut impl Coder,
        values: impl Iterator<Item = f64>,
    ) -> Result<(), Error> {
        let lowest = values.filter(|&value| value != 0.0).map(|value| places(value).1).min();
        let step = lowest.map_or(0, |unit| unit as i32 - self.unit as i32);
        let step = coder.number(&mut self.unit_steps, (step << 1 ^ step >> 31) as u32)?;
        self.unit = self.unit.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
        ensure(self.unit < 2048 + FRACTION, "a number is not finite")
    }

    /// The next value of the list. It costs at least a bit.
    pub fn next(&mut self, coder: &mut impl Coder, value: f64) -> Result<f64, Error> {
        let sign = coder.bits(1, value.to_bits() >> 63)? << 63;
        if coder.flag(&mut self.zero, value == 0.0)? {
            return Ok(f64::from_bits(sign));
        }
        let (first, last) = places(value);
        let length = coder.number(&mut self.lengths, first.wrapping_sub(self.unit))?;
        let first = self.unit.saturating_add(length);
        ensure((FRACTION..2047 + FRACTION).contains(&first), "a number is not finite")?;
        // A short number is not worth the count of its trailing zeros.
        let spare = match length {
            ..=8 => 0,
            _ => coder.number(&mut self.spare_places, last.wrapping_sub(self.unit))?,
        };
        let digits = length.wrapping_sub(spare);
        ensure(digits <= FRACTION, "a number has too many digits")?;
        let fraction = coder.bits(digits, value.to_bits() >> (FRACTION - digits))?;
        let exponent = u64::from(first - FRACTION);
        Ok(f64::from_bits(sign | exponent << FRACTION | fraction << (FRACTION - digits)))
    }

    /// A whole list with its length. A reader gives none.
    pub fn list(&mut self, coder: &mut impl Coder, values: &[f64]) -> Result<Vec<f64>, Error> {
        let count = coder.lone(values.len() as u32)? as usize;
        self.begin(coder, values.iter().copied())?;
        (0..count).map(|at| self.next(coder, values.get(at).copied().unwrap_or(0.0))).collect()
    }
}
