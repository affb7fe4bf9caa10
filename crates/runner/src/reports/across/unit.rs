//! What scores measure, and how a difference of two is shown.

use anyhow::Result;
use secateur_core::Metric;
use secateur_report::{Cell, number};
use secateur_stats::{Interval, Rope, Scale};

use crate::reports::wording::{points, round_percent};

/// What a score measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScoreKind {
    /// Anything of which less is better.
    Loss,
    /// A share misclassified, whose differences are shown in percentage points.
    ErrorRate,
    /// Anything of which more is better.
    Gain,
}

/// What the scores are, and how two of them are subtracted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoreUnit {
    pub kind: ScoreKind,
    pub scale: Scale,
}

impl ScoreUnit {
    /// Losses that are subtracted as they are.
    pub const PLAIN: Self = Self { kind: ScoreKind::Loss, scale: Scale::Raw };

    /// A metric's scores, subtracted as they are.
    pub fn of(metric: Metric) -> Self {
        let kind = match metric {
            _ if metric.higher_is_better() => ScoreKind::Gain,
            _ if metric.is_share() => ScoreKind::ErrorRate,
            _ => ScoreKind::Loss,
        };
        Self { kind, scale: Scale::Raw }
    }

    /// A difference as files have it: one of logarithms becomes a change, as a share.
    pub fn stored(self, difference: f64) -> f64 {
        match self.scale {
            Scale::Log => libm::expm1(difference),
            Scale::Raw => difference,
        }
    }

    /// A difference for a table.
    pub fn show(self, difference: f64) -> String {
        let sign = if difference > 0.0 { "+" } else { "" };
        match (self.scale, self.kind) {
            (Scale::Log, _) => number::change(libm::exp(difference)),
            (Scale::Raw, ScoreKind::ErrorRate) => points(difference),
            (Scale::Raw, _) => format!("{sign}{}", number::significant(difference, 3)),
        }
    }

    /// A difference for a sentence.
    pub fn words(self, difference: f64) -> String {
        self.show(difference) + if self.is_in_points() { " points" } else { "" }
    }

    pub fn cell(self, difference: f64) -> Cell {
        Cell::number(self.stored(difference), self.show(difference))
    }

    /// A cell for each end of an interval.
    pub fn ends(self, interval: Option<Interval>) -> [Cell; 2] {
        interval
            .map(|Interval { low, high }| [low, high].map(|end| self.cell(end)))
            .unwrap_or_default()
    }

    /// A difference on an axis.
    pub fn plotted(self, difference: f64) -> f64 {
        let is_percent = self.scale == Scale::Log || self.is_in_points();
        self.stored(difference) * if is_percent { 100.0 } else { 1.0 }
    }

    /// The label of that axis.
    pub fn axis(self) -> &'static str {
        match self.scale {
            Scale::Log => "Change (%)",
            Scale::Raw if self.is_in_points() => "Change (percentage points)",
            Scale::Raw => "Change",
        }
    }

    /// The region of practical equivalence of this size: on the log scale, a ratio of up to
    /// `1 + size` either way.
    pub fn rope(self, size: f64) -> Result<Rope> {
        let plain = Rope::new(size)?;
        Ok(if self.scale == Scale::Log { Rope::new(libm::log1p(size))? } else { plain })
    }

    /// The size of such a region, for a sentence.
    pub fn rope_words(self, rope: Rope) -> String {
        let size = self.stored(rope.get());
        match self.scale {
            Scale::Log => format!("{}%", round_percent(size)),
            Scale::Raw if self.is_in_points() => {
                format!("{} point{}", round_percent(size), if size == 0.01 { "" } else { "s" })
            }
            Scale::Raw => number::significant(size, 3),
        }
    }

    fn is_in_points(self) -> bool {
        (self.scale, self.kind) == (Scale::Raw, ScoreKind::ErrorRate)
    }
}
