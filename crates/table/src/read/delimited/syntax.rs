//! How a text file marks its cells. The parser knows one separator and doubled quotes, so other
//! forms are rewritten to those.

use std::borrow::Cow;

use memchr::memmem;

use crate::{Quotes, Separator};

#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub separator: Separator,
    pub quotes: Quotes,
}

impl Syntax {
    /// The separator, once runs of spaces are squeezed.
    pub fn byte(self) -> u8 {
        match self.separator {
            Separator::Byte(byte) => byte,
            Separator::Spaces => b' ',
        }
    }

    pub fn ends_cell(self, byte: u8) -> bool {
        [self.byte(), b'\n', b'\r'].contains(&byte)
            || (self.separator == Separator::Spaces && byte == b'\t')
    }

    /// Writes each `\"` as `""`, if that is how the file escapes a quote.
    pub fn double_quotes(self, bytes: &mut [u8]) {
        if self.quotes == Quotes::Backslash {
            let escapes: Vec<_> = memmem::find_iter(bytes, b"\\\"").collect();
            escapes.into_iter().for_each(|at| bytes[at] = b'"');
        }
    }

    /// Aligned columns with one space between cells and none around them, on the same lines.
    pub fn squeezed(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        if self.separator != Separator::Spaces {
            return bytes.into();
        }
        let mut squeezed = Vec::with_capacity(bytes.len());
        let (mut is_quoted, mut may_open, mut has_gap) = (false, true, false);
        for &byte in bytes {
            if !is_quoted && matches!(byte, b' ' | b'\t') {
                (has_gap, may_open) = (true, true);
                continue;
            }
            let is_break = |byte: u8| matches!(byte, b'\n' | b'\r');
            if has_gap && !is_break(byte) && squeezed.last().is_some_and(|&last| !is_break(last)) {
                squeezed.push(b' ');
            }
            squeezed.push(byte);
            let is_quote = byte == b'"' && self.quotes != Quotes::None && (is_quoted || may_open);
            is_quoted ^= is_quote;
            (has_gap, may_open) = (false, is_quote || is_break(byte));
        }
        squeezed.into()
    }
}
