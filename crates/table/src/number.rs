//! Numbers as files spell them.

use std::collections::HashSet;

use crate::Decimal;

/// How a file writes numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Notation {
    /// The decimal mark. Where it is not known, only numbers without any mark can be read.
    mark: Option<Decimal>,
    /// Whether some cell shows it. Until one does, the other mark cannot be taken to group
    /// thousands, since `1,234` has two readings.
    proved: bool,
}

impl From<Decimal> for Notation {
    fn from(mark: Decimal) -> Self {
        Self { mark: Some(mark), proved: true }
    }
}

impl Notation {
    pub const UNKNOWN: Self = Self { mark: None, proved: false };
    pub const PLAIN: Self = Self { mark: Some(Decimal::Point), proved: false };
    pub const POINT: Self = Self { mark: Some(Decimal::Point), proved: true };
    pub const COMMA: Self = Self { mark: Some(Decimal::Comma), proved: true };

    /// The value of a trimmed cell, if it is a number.
    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        let plain = match self.mark {
            Some(Decimal::Comma) => parse_with_comma(cell),
            None if cell.contains(['.', ',']) => return None,
            Some(Decimal::Point) | None => fast_float2::parse(cell).ok(),
        };
        match plain {
            Some(number) => (!number.is_nan()).then_some(number),
            None => self.parse_formatted(cell),
        }
    }

    /// Reads what a spreadsheet's number formats add: `1.234,5`, `$1,200`, `(12)`, `5%`, `−3`.
    fn parse_formatted(self, cell: &str) -> Option<f64> {
        // Most cells that come here are words or times.
        if cell.bytes().any(|byte| matches!(byte, b':' | b'/' | b'a'..=b'd' | b'f'..=b'z')) {
            return None;
        }
        let is_ornament = |c: char| matches!(c, '$' | '€' | '£' | '¥' | '₹') || c.is_whitespace();
        let cell = cell.trim_matches(is_ornament);
        let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let negated = bracketed.or_else(|| cell.strip_prefix(['-', '−']));
        let unsigned = negated.or_else(|| cell.strip_prefix('+')).unwrap_or(cell);
        let percentage = unsigned.strip_suffix('%');
        let digits = percentage.unwrap_or(unsigned).trim_matches(is_ornament);

        let (mark, other) = if self.mark == Some(Decimal::Comma) { (',', '.') } else { ('.', ',') };
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
            return None;
        }
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups = |c: char| {
            matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’') || (self.proved && c == other)
        };
        if whole.contains(groups) && !in_thousands(whole.split(groups)) {
            return None;
        }
        let mut plain = String::with_capacity(digits.len() + 4);
        plain.extend(whole.split(groups));
        if plain.contains(other) {
            return None;
        }
        if whole.len() < digits.len() {
            plain.extend([".", fraction]);
        }
        if percentage.is_some() {
            plain.push_str("e-2");
        }
        let number: f64 = plain.parse().ok()?;
        Some(if negated.is_some() { -number } else { number })
    }

    /// As [`parse`](Self::parse), and while the mark is open, in the only way that the cell allows.
    pub fn parse_alone(self, cell: &str) -> Option<f64> {
        self.parse(cell)
            .or_else(|| Self::elected(Self::vote(cell)).filter(|_| !self.proved)?.parse(cell))
    }

    /// 1 for a cell that is a number only with a decimal comma, -1 only with a point, or else 0.
    pub fn vote(cell: &str) -> i64 {
        if !cell.contains(['.', ',']) {
            return 0;
        }
        i64::from(Self::COMMA.parse(cell).is_some()) - i64::from(Self::POINT.parse(cell).is_some())
    }

    /// The notation that a sum of [`vote`](Self::vote)s shows, if any.
    pub fn elected(votes: i64) -> Option<Self> {
        (votes != 0).then_some(if votes > 0 { Self::COMMA } else { Self::POINT })
    }
}

/// Reads a short plain number with a decimal comma, without allocating.
fn parse_with_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..cell.len())?;
    for (to, from) in swapped.iter_mut().zip(cell.bytes()) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    fast_float2::parse(swapped).ok()
}

fn in_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let leads = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3)
}

/// Whether a cell is a number in some notation.
pub(crate) fn looks_like_number(cell: &str) -> bool {
    Notation::POINT.parse(cell).or_else(|| Notation::COMMA.parse(cell)).is_some()
}

/// Whether a column is one of numbers with something else among them: most of its cells are
/// numbers, or most of its distinct cells are, as where a dash fills many rows. It holds the
/// `parsed` numbers, and `levels` that each fill so many rows.
pub(crate) fn prevail<'a>(parsed: &[f64], levels: impl Iterator<Item = (&'a str, usize)>) -> bool {
    let parsed = || parsed.iter().filter(|x| !x.is_nan());
    let (mut lead, mut distinct_lead) = (parsed().count() as i64, 0);
    for (level, rows) in levels {
        let vote = if looks_like_number(level) { 1 } else { -1 };
        lead += vote * rows as i64;
        distinct_lead += vote;
    }
    let mut seen = HashSet::new();
    let mut distinct = parsed().filter(|x| seen.insert(x.to_bits()));
    lead > 0 || distinct_lead > 0 || distinct.nth(distinct_lead.unsigned_abs() as usize).is_some()
}

/// The median of numbers, or NaN of none.
pub(crate) fn median(mut numbers: Vec<f64>) -> f64 {
    let count = numbers.len();
    let mut nth = |n| *numbers.select_nth_unstable_by(n, f64::total_cmp).1;
    if count == 0 { f64::NAN } else { nth((count - 1) / 2).midpoint(nth(count / 2)) }
}

/// Why `cell` was not read as a number, and what to do.
pub(crate) fn complaint(cell: &str) -> String {
    let text = crate::quoted(cell);
    if looks_like_number(cell) {
        format!(
            "the file does not bear out a decimal mark for {text}; set --decimal to point or to comma"
        )
    } else {
        format!(
            "{text} is not a number; correct it, or name it in --missing if it marks an unknown value"
        )
    }
}
