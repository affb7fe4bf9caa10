//! Keeps text in a CSV cell from being run as a formula when a spreadsheet opens the file.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would evaluate.
///
/// Numbers such as `-1` and the labels `+` and `-` are harmless and stay as they are. Quoting
/// commas and line breaks is left to the CSV writer.
///
/// ```
/// use secateur_report::spreadsheet::{escape, unescape};
///
/// assert_eq!(escape("=1+1"), "'=1+1");
/// assert_eq!(escape("-1"), "-1");
/// assert_eq!(unescape("'=1+1"), "=1+1");
/// ```
pub fn escape(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

/// The exact inverse of [`escape`].
pub fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

fn needs_guard(text: &str) -> bool {
    // Text that already looks guarded is guarded again, or unescaping would shorten it.
    let text = text.trim_start_matches('\'').trim_start();
    let harmless = matches!(text, "+" | "-") || text.parse().is_ok_and(f64::is_finite);
    text.starts_with(['=', '+', '-', '@']) && !harmless
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_guarded() {
        for text in ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-inf"] {
            assert_eq!(escape(text), format!("'{text}"));
        }
    }

    #[test]
    fn numbers_and_names_are_untouched() {
        for text in ["-1", "+1", "-2.5e-3", "+", "-", "a=b", "'tis", "<b>", ""] {
            assert_eq!(escape(text), text);
        }
    }

    #[test]
    fn unescape_inverts_escape() {
        let pieces = ["", "'", "=", "-", "1", " ", "a"];
        for a in pieces {
            for b in pieces {
                for c in pieces {
                    for d in pieces {
                        let text = [a, b, c, d].concat();
                        assert_eq!(unescape(&escape(&text)), text);
                    }
                }
            }
        }
    }
}
