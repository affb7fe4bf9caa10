//! How the cells of a column are taken, by what the caller wants and the file declares.

use crate::TimeKind;

/// What a file declares a column to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Declared {
    Nothing,
    Numbers,
    Strings,
    Levels,
    Times(TimeKind),
}

/// How the cells of a column are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// As numbers where they are numbers.
    Infer,
    /// As text or times, since most cells were not numbers.
    Words,
    /// As text or times, because the file says that they are strings.
    Strings,
    /// As text, because the caller says so.
    Text,
    /// As numbers if the file shows them to be quantities, and otherwise as text. A reader settles
    /// which with [`given`](Self::given).
    Target,
    /// As text, because the file says so.
    Levels,
    Skip,
}

impl Mode {
    /// The mode of a column in a format that declares what it holds.
    pub fn given(self, declared: Declared) -> Self {
        match (self, declared) {
            (Self::Target, Declared::Numbers) => Self::Infer,
            (Self::Target, _) => Self::Text.given(declared),
            (Self::Skip, _) | (_, Declared::Nothing | Declared::Numbers | Declared::Times(_)) => {
                self
            }
            (Self::Infer | Self::Words, Declared::Strings) => Self::Strings,
            (_, Declared::Strings | Declared::Levels) => Self::Levels,
        }
    }
}
