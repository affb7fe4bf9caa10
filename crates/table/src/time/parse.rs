//! Dates and durations as programs and spreadsheets write them.

use chrono::{Month, NaiveDate};

use super::{DAY, SECOND, TimeKind, seconds};
use crate::DateOrder;

const MINUTE: i128 = 60 * SECOND as i128;
const HOUR: i128 = 60 * MINUTE;

/// The kind and the seconds of a trimmed cell. Without an `order`, `01/02/2024` is nothing.
pub(crate) fn parse(cell: &str, order: Option<DateOrder>) -> Option<(TimeKind, f64)> {
    if cell.len() > 48 || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let date = moment(cell, order).map(|nanos| (TimeKind::Date, nanos));
    let (kind, nanos) = date.or_else(|| Some((TimeKind::Duration, duration(cell)?)))?;
    Some((kind, seconds(nanos)))
}

/// A date, and perhaps a time of day and a zone.
fn moment(cell: &str, order: Option<DateOrder>) -> Option<i128> {
    let (day, time) = match cell.find(':') {
        None => (cell, 0),
        Some(colon) => {
            let (day, time) = cell.split_at(cell[..colon].rfind([' ', 'T'])?);
            let (time, offset) = without_zone(&time[1..])?;
            (day, clock(time).filter(|&time| time <= i128::from(DAY))? - offset)
        }
    };
    Some(i128::from(date(day, order)?.to_epoch_days()) * i128::from(DAY) + time)
}

fn date(text: &str, order: Option<DateOrder>) -> Option<NaiveDate> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let [a, b, c] = [parts.next()?, parts.next()?, parts.next()?];
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let named = is_name(a) || is_name(b);
    // Neither `1 2 2024` nor the version `1.2.10` is a date.
    let is_marked = |mark| text.matches(mark).count() == 2;
    let is_padded = [a, b, c].iter().all(|part| part.len() == 2) || a.len() == 4 || c.len() == 4;
    let is_date = named || is_marked('/') || (is_padded && (is_marked('-') || is_marked('.')));
    if parts.next().is_some() || !is_date || text.starts_with('-') {
        return None;
    }
    let [year, month, day] = match order {
        _ if is_name(a) => [c, a, b],
        _ if a.len() == 4 => [a, b, c],
        Some(DateOrder::Ymd) if c.len() <= 2 => [a, b, c],
        _ if named => [c, b, a],
        Some(DateOrder::Dmy) => [c, b, a],
        Some(DateOrder::Mdy) => [c, a, b],
        Some(DateOrder::Ymd) | None => return None,
    };
    let year = match (year.len(), digits(year, 4)?) {
        (4, year) => year,
        // As Excel, which writes such years, reads them.
        (2, year) => year + if year < 30 { 2000 } else { 1900 },
        _ => return None,
    };
    let name = || month.parse::<Month>().ok().map(|month| month.number_from_month().into());
    NaiveDate::from_ymd_opt(
        year as i32,
        digits(month, 2).or_else(name)? as u32,
        digits(day, 2)? as u32,
    )
}

/// The clock, and how far its zone is ahead of UTC.
fn without_zone(time: &str) -> Option<(&str, i128)> {
    let time = time.strip_suffix("UTC").or(time.strip_suffix('Z')).unwrap_or(time).trim_end();
    let Some(at) = time.find(['+', '-']) else {
        return Some((time, 0));
    };
    let (hours, minutes) = time[at + 1..].split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes.trim_start_matches(':'), 2)? };
    let offset = digits(hours, 2)? * HOUR + minutes * MINUTE;
    Some((time[..at].trim_end(), if time[at..].starts_with('-') { -offset } else { offset }))
}

/// `9:05`, `37:05:00.25` or `9:05 PM`.
fn clock(text: &str) -> Option<i128> {
    let (text, half_day) = match text.split_at_checked(text.len().saturating_sub(2)) {
        Some((text, "AM" | "am")) => (text.trim_end(), Some(0)),
        Some((text, "PM" | "pm")) => (text.trim_end(), Some(12)),
        _ => (text, None),
    };
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let hours = match (digits(hours, 9)?, half_day) {
        (hours @ 1..=12, Some(half_day)) => hours % 12 + half_day,
        (hours, None) => hours,
        _ => return None,
    };
    let minutes = digits(minutes, 2).filter(|&value| minutes.len() == 2 && value < 60)?;
    Some(hours * HOUR + minutes * MINUTE + nanos(seconds).filter(|&nanos| nanos < MINUTE)?)
}

/// A clock, `-1 days +23:00:00` as pandas writes it, `1 day, 2:03:04`, or `P1DT2H`.
fn duration(cell: &str) -> Option<i128> {
    let signed = |text: &str, read: fn(&str) -> Option<i128>| match text.strip_prefix('-') {
        Some(text) => read(text).map(|value| -value),
        None => read(text.strip_prefix('+').unwrap_or(text)),
    };
    let Some((days, rest)) = cell.split_once(" day") else {
        return signed(cell, |text| clock(text).or_else(|| iso_duration(text)));
    };
    let rest = rest.trim_start_matches(['s', ',', ' ']);
    let time = if rest.is_empty() { 0 } else { signed(rest, clock)? };
    Some(signed(days, |days| digits(days, 9))? * i128::from(DAY) + time)
}

fn iso_duration(text: &str) -> Option<i128> {
    let text = text.strip_prefix('P')?;
    let (days, mut rest) = text.split_once('T').unwrap_or((text, ""));
    let mut total =
        if days.is_empty() { 0 } else { digits(days.strip_suffix('D')?, 9)? * i128::from(DAY) };
    for (unit, seconds) in [('H', 3600), ('M', 60), ('S', 1)] {
        if let Some((count, after)) = rest.split_once(unit) {
            total += nanos(count)? * seconds;
            rest = after;
        }
    }
    rest.is_empty().then_some(total)
}

/// Seconds, perhaps with a fraction.
fn nanos(text: &str) -> Option<i128> {
    let (whole, part) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let part = digits(part, 18)? * i128::from(SECOND) / 10_i128.pow(part.len() as u32);
    Some(digits(whole, 12)? * i128::from(SECOND) + part)
}

fn digits(text: &str, most: usize) -> Option<i128> {
    let fits = text.len() <= most && text.bytes().all(|byte| byte.is_ascii_digit());
    fits.then(|| text.parse::<i64>().ok().map(i128::from))?
}
