//! Dates and durations, which are the same seconds from every format.

pub(crate) mod calendar;
mod parse;

use chrono::{DateTime, NaiveTime};
use serde::{Deserialize, Serialize};

pub(crate) use parse::parse;

use crate::missing::is_missing_number;
use crate::{DateOrder, Labels, quoted};

pub(crate) const SECOND: i64 = 1_000_000_000;
pub(crate) const DAY: i64 = 86_400 * SECOND;

/// What the seconds in a column of times count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeKind {
    /// Seconds since the start of 1970: in UTC if the file gives a zone, and otherwise on the
    /// file's own clock.
    Date,
    /// A length of time. A time of day is the time since midnight.
    Duration,
}

impl TimeKind {
    /// "dates" or "durations".
    pub fn plural(self) -> &'static str {
        match self {
            Self::Date => "dates",
            Self::Duration => "durations",
        }
    }

    /// A time as `2024-02-29`, `2024-02-29 13:05:00` or `37:05:00.250`, to the microsecond.
    pub fn spell(self, seconds: f64) -> String {
        let micros = (seconds * 1e6).round() as i64;
        match (self, DateTime::from_timestamp_micros(micros)) {
            (Self::Date, Some(time)) if time.time() == NaiveTime::MIN => {
                time.date_naive().to_string()
            }
            (Self::Date, Some(time)) => time.naive_utc().to_string(),
            (Self::Date, None) => seconds.to_string(),
            (Self::Duration, _) => {
                let sign = if micros < 0 { "-" } else { "" };
                let (whole, part) =
                    (micros.unsigned_abs() / 1_000_000, micros.unsigned_abs() % 1_000_000);
                let clock =
                    format!("{sign}{:02}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
                if part == 0 {
                    clock
                } else {
                    format!("{clock}.{part:06}").trim_end_matches('0').into()
                }
            }
        }
    }
}

/// Every format's times pass through here, so that they are rounded alike.
pub(crate) fn seconds(nanos: i128) -> f64 {
    let second = i128::from(SECOND);
    (nanos / second) as f64 + (nanos % second) as f64 / 1e9
}

/// What a column of text is, read as times.
pub(crate) enum Times {
    /// The seconds of each row, or NaN.
    All(TimeKind, Vec<f64>),
    /// Mostly times, but the cell of this row is none or has two readings.
    Unclear(usize, String),
    No,
}

impl Times {
    /// Reads `labels` in the given order, or else in the only one that fits all of them.
    pub fn of(labels: &Labels, order: Option<DateOrder>) -> Self {
        let levels = labels.levels();
        let orders =
            order.map_or(vec![DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd], |o| vec![o]);
        let is_time = |level: &String| orders.iter().any(|&o| parse(level, Some(o)).is_some());
        if !levels.iter().step_by(levels.len() / 64 + 1).any(is_time) {
            return Self::No;
        }
        let fixed: Vec<_> = levels.iter().map(|level| parse(level, None)).collect();
        let in_order = |&order: &DateOrder| -> Vec<_> {
            (levels.iter().zip(&fixed))
                .map(|(l, time)| time.or_else(|| parse(l, Some(order))))
                .collect()
        };
        let mut readings: Vec<_> = orders.iter().map(in_order).collect();
        let read = |times: &Vec<Option<_>>| times.iter().flatten().count();
        let most = readings.iter().map(read).max();
        readings.retain(|times| Some(read(times)) == most);

        let times = &readings[0];
        let filled = || {
            let cells = labels.codes().enumerate().filter_map(|(row, code)| Some((row, code?)));
            cells.filter(|&(_, code)| times[code].is_some() || !is_missing_number(&levels[code]))
        };
        let Some((kind, _)) = filled().find_map(|(_, code)| times[code]) else {
            return Self::No;
        };
        let fits = |code: usize| times[code].is_some_and(|(found, _)| found == kind);
        if let Some((row, code)) = filled().find(|&(_, code)| !fits(code)) {
            // "30 days" and "60 days" beside "at once" are levels.
            let is_clear =
                |code: usize| fits(code) && (kind == TimeKind::Date || levels[code].contains(':'));
            if 2 * filled().filter(|&(_, code)| is_clear(code)).count() <= filled().count() {
                return Self::No;
            }
            let problem = format!(
                "{} stands among {}; correct it, or name it in --missing if it marks an unknown value",
                quoted(&levels[code]),
                kind.plural()
            );
            return Self::Unclear(row, problem);
        }
        let differs = |code: usize| readings.iter().any(|other| other[code] != times[code]);
        if let Some((row, code)) = filled().find(|&(_, code)| differs(code)) {
            let problem = format!(
                "the date {} has two readings; set --date-order to dmy, mdy or ymd",
                quoted(&levels[code])
            );
            return Self::Unclear(row, problem);
        }
        let seconds =
            |code: Option<usize>| code.and_then(|code| times[code]).map_or(f64::NAN, |t| t.1);
        Self::All(kind, labels.codes().map(seconds).collect())
    }
}
