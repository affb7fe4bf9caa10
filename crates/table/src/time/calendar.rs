//! The parts of a date that repeat: its place in the year, the month, the week and the day.

use chrono::{DateTime, Datelike, Timelike};
use serde::{Deserialize, Serialize};

const DAY: f64 = 86_400.0;

/// An input that is made from a date. Model files hold these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CalendarPart {
    /// From 0 for January.
    Month,
    /// From 0.
    DayOfYear,
    /// From 0.
    DayOfMonth,
    /// From 0 for Monday.
    Weekday,
    /// Since midnight, with its fraction.
    Hour,
}

impl CalendarPart {
    /// The parts that vary among these dates, in seconds from 1970, and that come round again within
    /// them. Any other would only repeat the trend, and mislead about later dates.
    pub(crate) fn worth_using(dates: &[f64], [first, last]: [f64; 2]) -> Vec<Self> {
        let days_in_cycle = [
            (Self::Month, 365.0),
            (Self::DayOfYear, 365.0),
            (Self::DayOfMonth, 30.0),
            (Self::Weekday, 7.0),
            (Self::Hour, 1.0),
        ];
        let is_useful = |&(part, days): &(Self, f64)| {
            let varies = |&date: &f64| !date.is_nan() && part.of(date) != part.of(first);
            last - first >= 1.5 * days * DAY && dates.iter().any(varies)
        };
        days_in_cycle.into_iter().filter(is_useful).map(|(part, _)| part).collect()
    }

    /// Its value on a date, or NaN for a missing one.
    pub(crate) fn of(self, seconds: f64) -> f64 {
        let date =
            DateTime::from_timestamp(seconds.floor() as i64, 0).filter(|_| !seconds.is_nan());
        date.map_or(f64::NAN, |date| match self {
            Self::Month => date.month0().into(),
            Self::DayOfYear => date.ordinal0().into(),
            Self::DayOfMonth => date.day0().into(),
            Self::Weekday => date.weekday().num_days_from_monday().into(),
            Self::Hour => f64::from(date.num_seconds_from_midnight()) / 3600.0,
        })
    }

    /// The number of its levels, or 0 if it is a quantity.
    pub(crate) fn levels(self) -> usize {
        match self {
            Self::Month => 12,
            Self::Weekday => 7,
            _ => 0,
        }
    }
}
