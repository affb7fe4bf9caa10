//! A binary arithmetic coder whose odds adapt, so that a field costs about its entropy.
//!
//! It is ours because the bytes of a compressing library change with its version and the processor.

use crate::Error;

/// Chances are in units of one in 2^12.
const CERTAIN: u32 = 1 << 12;
/// The digits of numbers up to this length are learnt. Those of longer ones cost a bit each.
const LEARNT_LENGTH: u32 = 12;

/// The odds of one decision, from the decisions so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Odds {
    noes: u16,
    yeses: u16,
}

impl Odds {
    fn chance(self) -> u32 {
        let (noes, yeses) = (u32::from(self.noes), u32::from(self.yeses));
        (CERTAIN * (2 * yeses + 1) / (2 * (noes + yeses) + 2)).max(1)
    }

    fn learn(&mut self, yes: bool) {
        (self.noes, self.yeses) = (self.noes + u16::from(!yes), self.yeses + u16::from(yes));
        if self.noes + self.yeses == 1024 {
            (self.noes, self.yeses) = (self.noes / 2, self.yeses / 2);
        }
    }
}

/// The odds of the decisions that make up one field's numbers.
#[derive(Clone, Default)]
pub(super) struct Field {
    lengths: Vec<Odds>,
    digits: Vec<Odds>,
}

fn nth(odds: &mut Vec<Odds>, at: usize) -> &mut Odds {
    if odds.len() <= at {
        odds.resize(at + 1, Odds::default());
    }
    &mut odds[at]
}

/// Writes or reads. Each method takes the value to write, which a reader ignores, and returns the
/// value that the bytes hold. So one function describes both directions.
pub(super) trait Coder {
    /// A decision with this chance of a yes.
    fn decide(&mut self, chance: u32, yes: bool) -> Result<bool, Error>;

    /// A decision that costs a whole bit.
    fn bit(&mut self, yes: bool) -> Result<bool, Error> {
        self.decide(CERTAIN / 2, yes)
    }

    fn flag(&mut self, odds: &mut Odds, yes: bool) -> Result<bool, Error> {
        self.decide(odds.chance(), yes).inspect(|&yes| odds.learn(yes))
    }

    /// The lowest `count` bits, from the highest of them.
    fn bits(&mut self, count: u32, value: u64) -> Result<u64, Error> {
        let bit = |read, at: u32| Ok(read << 1 | u64::from(self.bit(value >> at & 1 == 1)?));
        (0..count).rev().try_fold(0, bit)
    }

    /// Elias's gamma code of `value + 1`: the number of digits after the first in unary, then those.
    fn number(&mut self, field: &mut Field, value: u32) -> Result<u32, Error> {
        let (whole, mut length) = (u64::from(value) + 1, 0);
        while length < 32
            && self.flag(nth(&mut field.lengths, length as usize), whole >> length > 1)?
        {
            length += 1;
        }
        let mut read = 1;
        if length > LEARNT_LENGTH {
            read = 1 << length | self.bits(length, whole)?;
        } else {
            for at in (0..length).rev() {
                let odds = nth(&mut field.digits, (1 << length) + read as usize);
                read = read << 1 | u64::from(self.flag(odds, whole >> at & 1 == 1)?);
            }
        }
        u32::try_from(read - 1).map_err(|_| Error::Damaged("a number is too large"))
    }

    /// A number on its own, which costs at least a bit.
    fn lone(&mut self, value: u32) -> Result<u32, Error> {
        self.number(&mut Field::default(), value)
    }
}

/// The numbers that the decisions so far leave open, in the four bytes that are not yet settled.
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    const ALL: Self = Self { low: 0, high: u32::MAX };

    /// The highest number that means yes.
    fn divide(&self, chance: u32) -> u32 {
        self.low + (self.high - self.low) / CERTAIN * chance
    }

    fn narrow(&mut self, middle: u32, yes: bool) {
        (self.low, self.high) = if yes { (self.low, middle) } else { (middle + 1, self.high) };
    }

    /// Shifts out the first byte if it is settled.
    fn shift(&mut self) -> Option<u8> {
        let byte = (self.low >> 24 == self.high >> 24).then_some((self.low >> 24) as u8)?;
        (self.low, self.high) = (self.low << 8, self.high << 8 | 255);
        Some(byte)
    }
}

pub(super) struct Encoder<'a> {
    interval: Interval,
    out: &'a mut Vec<u8>,
}

impl<'a> Encoder<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { interval: Interval::ALL, out }
    }

    pub fn finish(self) {
        self.out.extend(self.interval.low.to_be_bytes());
    }
}

impl Coder for Encoder<'_> {
    fn decide(&mut self, chance: u32, yes: bool) -> Result<bool, Error> {
        self.interval.narrow(self.interval.divide(chance), yes);
        while let Some(byte) = self.interval.shift() {
            self.out.push(byte);
        }
        Ok(yes)
    }
}

/// Takes exactly the bytes that the encoder wrote.
pub(super) struct Decoder<'a, 'b> {
    interval: Interval,
    window: u32,
    bytes: &'a mut &'b [u8],
}

impl<'a, 'b> Decoder<'a, 'b> {
    pub fn new(bytes: &'a mut &'b [u8]) -> Result<Self, Error> {
        let mut decoder = Self { interval: Interval::ALL, window: 0, bytes };
        (0..4).try_for_each(|_| decoder.take()).map(|()| decoder)
    }

    fn take(&mut self) -> Result<(), Error> {
        let &byte = self.bytes.split_off_first().ok_or(Error::Damaged("they end early"))?;
        self.window = self.window << 8 | u32::from(byte);
        Ok(())
    }
}

impl Coder for Decoder<'_, '_> {
    fn decide(&mut self, chance: u32, _: bool) -> Result<bool, Error> {
        let middle = self.interval.divide(chance);
        let yes = self.window <= middle;
        self.interval.narrow(middle, yes);
        while self.interval.shift().is_some() {
            self.take()?;
        }
        Ok(yes)
    }
}
