//! A robust network as bytes: its features, and then the network.

use super::{Reader, Writer, ensure};
use crate::Error;
use crate::robust::RobustNetwork;
use crate::robust::features::{Feature, Form};

const SQUASHED: u32 = 0;
const RAMP: u32 = 1;
const MISSING: u32 = 2;
const DUMMY: u32 = 3;
const BY_LEVEL: u32 = 4;

impl Writer {
    pub(super) fn robust_network(&mut self, member: &RobustNetwork) {
        self.words([member.features.len() as u32, member.log_offset.is_some().into()]);
        member.log_offset.inspect(|&offset| self.number(offset));
        for Feature { input, form } in &member.features {
            self.word(*input as u32);
            match *form {
                Form::Squashed { centre, deviation } => self.pair(SQUASHED, centre, deviation),
                Form::Ramp { low, high } => self.pair(RAMP, low, high),
                Form::Missing => self.word(MISSING),
                Form::Dummy(level) => self.words([DUMMY, level as u32]),
                Form::ByLevel(ref values) => {
                    self.words([BY_LEVEL, values.len() as u32]);
                    values.iter().for_each(|value| self.word(value.to_bits()));
                }
            }
        }
        self.networks(&member.network);
    }

    fn pair(&mut self, form: u32, first: f64, second: f64) {
        self.word(form);
        self.number(first);
        self.number(second);
    }
}

impl Reader<'_> {
    pub(super) fn robust_network(
        &mut self,
        inputs: usize,
        classes: Option<usize>,
    ) -> Result<RobustNetwork, Error> {
        let count = self.count()?;
        let log_offset = if self.word()? == 0 { None } else { Some(self.number()?) };
        ensure(log_offset.is_none() || classes.is_none(), "classes have no logarithm")?;
        let features = self.many(count, |reader| reader.feature(inputs))?;
        Ok(RobustNetwork { features, network: self.networks(count, classes, 1)?, log_offset })
    }

    fn feature(&mut self, inputs: usize) -> Result<Feature, Error> {
        let input = self.count()?;
        ensure(input < inputs, "a feature is of an unknown input")?;
        let form = match self.word()? {
            SQUASHED => Form::Squashed { centre: self.number()?, deviation: self.number()? },
            RAMP => Form::Ramp { low: self.number()?, high: self.number()? },
            MISSING => Form::Missing,
            DUMMY => Form::Dummy(self.count()?),
            BY_LEVEL => {
                let levels = self.count()?;
                Form::ByLevel(self.many(levels, |reader| reader.word().map(f32::from_bits))?)
            }
            _ => return Err(Error::Damaged("a feature is of an unknown form")),
        };
        Ok(Feature { input, form })
    }
}
