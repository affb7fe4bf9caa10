//! Numbers and missing values as files spell them.

/// How a file writes numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Notation {
    /// Whether the decimal mark is a comma and not a point.
    pub decimal_comma: bool,
    /// Whether some cell shows that. Until one does, the other mark cannot be taken to group
    /// thousands, since `1,234` has two readings.
    pub proved: bool,
}

impl Notation {
    pub const PLAIN: Self = Self { decimal_comma: false, proved: false };
    pub const POINT: Self = Self { decimal_comma: false, proved: true };
    pub const COMMA: Self = Self { decimal_comma: true, proved: true };

    /// The value of a trimmed cell, if it is a number.
    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        let plain = if self.decimal_comma { parse_with_comma(cell) } else { cell.parse().ok() };
        match plain {
            Some(number) => (!number.is_nan()).then_some(number),
            None => self.parse_formatted(cell),
        }
    }

    /// Reads what a spreadsheet's number formats add: `1.234,5`, `$1,200`, `(12)`, `5%`, `−3`.
    fn parse_formatted(self, cell: &str) -> Option<f64> {
        let is_ornament = |c: char| matches!(c, '$' | '€' | '£' | '¥' | '₹') || c.is_whitespace();
        let cell = cell.trim_matches(is_ornament);
        let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let negated = bracketed.or_else(|| cell.strip_prefix(['-', '−']));
        let unsigned = negated.or_else(|| cell.strip_prefix('+')).unwrap_or(cell);
        let percentage = unsigned.strip_suffix('%');
        let digits = percentage.unwrap_or(unsigned).trim_matches(is_ornament);

        let (mark, other) = if self.decimal_comma { (',', '.') } else { ('.', ',') };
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
    str::from_utf8(swapped).ok()?.parse().ok()
}

fn in_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let leads = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3)
}

/// Whether a cell is a number in some notation.
pub(crate) fn looks_like_number(cell: &str) -> bool {
    Notation::POINT.parse(cell).or_else(|| Notation::COMMA.parse(cell)).is_some()
}

/// Whether most cells are numbers, of `numbers` known ones and others given by their level.
pub(crate) fn are_mostly_numbers<'a>(
    numbers: usize,
    levels: impl IntoIterator<Item = &'a String>,
    codes: impl Iterator<Item = usize>,
) -> bool {
    let votes: Vec<_> =
        levels.into_iter().map(|l| if looks_like_number(l) { 1 } else { -1 }).collect();
    numbers as i64 + codes.map(|code| votes[code]).sum::<i64>() > 0
}

/// Whether a trimmed cell marks a missing value.
pub(crate) fn is_missing(cell: &str) -> bool {
    const MARKERS: [&str; 9] = ["", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "-NaN", "null"];
    MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Why `cell` was not read as a number, and what to do.
pub(crate) fn complaint(cell: &str) -> String {
    let text = crate::quoted(cell);
    if looks_like_number(cell) {
        format!(
            "the rest of the file does not bear out a decimal mark for {text}; save it with \
             commas between cells, decimal points and no thousands separators"
        )
    } else {
        format!("{text} is not a number; correct it, or leave the cell empty if it is unknown")
    }
}
