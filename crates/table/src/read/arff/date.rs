//! The patterns of Java's `SimpleDateFormat`, in which an attribute declares its dates.

use chrono::format::{Parsed, StrftimeItems, parse};

use crate::TimeKind;
use crate::read::cells::Cell;
use crate::time::SECOND;

/// A pattern in chrono's notation.
pub(super) struct DatePattern(String);

impl DatePattern {
    /// `None` if the pattern has no year, or has a field that is not known here.
    pub fn new(java: &str) -> Option<Self> {
        let mut pattern = String::new();
        for (index, piece) in java.split('\'').enumerate() {
            let letters: Vec<_> = piece.chars().collect();
            for run in letters.chunk_by(|a, b| a == b) {
                if index % 2 == 1 || !run[0].is_ascii_alphabetic() {
                    pattern += &String::from_iter(run).replace('%', "%%");
                    continue;
                }
                pattern += match (run[0], run.len()) {
                    ('y', 2) => "%y",
                    ('y', _) => "%Y",
                    ('M', 1 | 2) => "%m",
                    ('M', _) => "%B",
                    ('d', _) => "%d",
                    ('E', _) => "%A",
                    ('H', _) => "%H",
                    ('h', _) => "%I",
                    ('a', _) => "%p",
                    ('m', _) => "%M",
                    ('s', _) => "%S",
                    ('S', 3) => "%3f",
                    ('Z' | 'X', _) => "%#z",
                    _ => return None,
                };
            }
        }
        (pattern.contains("%Y") || pattern.contains("%y")).then_some(Self(pattern))
    }

    pub fn read(&self, cell: &str) -> Option<Cell<'static>> {
        let mut parsed = Parsed::new();
        parse(&mut parsed, cell, StrftimeItems::new(&self.0)).ok()?;
        // What the pattern leaves out is the start of its period. Setting a known field fails.
        let _ = (parsed.set_month(1), parsed.set_day(1), parsed.set_minute(0));
        if parsed.hour_mod_12().is_none() {
            parsed.set_hour(0).ok()?;
        }
        let offset = parsed.offset().unwrap_or(0);
        let time = parsed.to_naive_datetime_with_offset(offset).ok()?.and_utc();
        let whole = i128::from(time.timestamp() - i64::from(offset)) * i128::from(SECOND);
        Some(Cell::time(TimeKind::Date, whole + i128::from(time.timestamp_subsec_nanos()), 1))
    }
}
