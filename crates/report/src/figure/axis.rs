//! The range of an axis, and the unit in which its values are plotted.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use crate::number::{Format, exponent, significant};

/// An axis. Plotters sees only what [`Axis::plotted`] makes of the values: logarithms, or numbers
/// near 1, since it takes any range below 1e-16 for a point.
#[derive(Clone)]
pub(super) struct Axis {
    range: RangedCoordf64,
    /// The value that is plotted as 1, or none on a log scale.
    unit: Option<f64>,
    /// Where each tick is plotted, and what it says.
    pub ticks: Vec<(f64, String)>,
    pub label: String,
}

impl Axis {
    /// Values that span a larger ratio would hide the low ones on a linear scale.
    const LINEAR_RATIO: f64 = 30.0;
    const MARGIN: f64 = 0.05;
    const MOST_TICKS: usize = 7;

    /// An axis from end to end of the values, with no ticks between whole numbers if all are whole.
    pub fn horizontal(values: &[f64], label: &str) -> Self {
        let (mut low, high) = extent(values);
        if low > 0.0 && low < high / 10.0 {
            low = 0.0;
        }
        let whole = values.iter().all(|value| value.fract() == 0.0);
        let most = if whole { (high - low + 1.0) as usize } else { usize::MAX };
        Self::linear((low, high), most.min(Self::MOST_TICKS), label)
    }

    /// An axis with a margin around the values, on a log scale if they call for one.
    pub fn around(values: &[f64], label: &str) -> Self {
        let widen = |low: f64, high: f64| {
            let margin = Self::MARGIN * high - Self::MARGIN * low;
            ((low - margin).max(f64::MIN), (high + margin).min(f64::MAX))
        };
        let (low, high) = extent(values);
        if low > 0.0 && high / low > Self::LINEAR_RATIO {
            Self::logarithmic(widen(libm::log10(low), libm::log10(high)), label)
        } else {
            Self::linear(widen(low, high), Self::MOST_TICKS, label)
        }
    }

    fn linear((low, high): (f64, f64), most_ticks: usize, label: &str) -> Self {
        let leading = exponent(low.abs().max(high.abs()), 6);
        let unit = libm::exp10(leading.into());
        let range = RangedCoordf64::from(low / unit..high / unit);
        // Plotters' rounding can lose a tick at either end.
        let slack = 1e-6 * (high / unit - low / unit);
        let ticks =
            RangedCoordf64::from(low / unit - slack..high / unit + slack).key_points(most_ticks);
        let step = ticks.get(1).map_or(0.1, |second| second - ticks[0]);
        let format = Format::spanning(leading, leading + exponent(step, 1));
        let tick = |at: f64| (at, format.show((at / step).round() * step * unit));
        let ticks = ticks.into_iter().map(tick).collect();
        Self { range, unit: Some(unit), ticks, label: format.label(label) }
    }

    /// Plotters would mark either every digit or only the powers of ten.
    fn logarithmic((low, high): (f64, f64), label: &str) -> Self {
        let digits: &[f64] = if high - low < 3.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = ((high - low) / Self::MOST_TICKS as f64).ceil() as usize;
        let powers = (low.floor() as i32..=high.ceil() as i32).step_by(stride);
        let values =
            powers.flat_map(|power| digits.iter().map(move |d| d * libm::exp10(power.into())));
        let ticks = values.map(|value| (libm::log10(value), significant(value, 1)));
        Self {
            range: (low..high).into(),
            unit: None,
            ticks: ticks.filter(|(at, _)| (low..=high).contains(at)).collect(),
            label: format!("{label} (log scale)"),
        }
    }

    /// Where a value is plotted. The result is finite.
    pub fn plotted(&self, value: f64) -> f64 {
        let plotted = match self.unit {
            Some(unit) => value / unit,
            None => libm::log10(value.max(f64::MIN_POSITIVE)),
        };
        let Range { start, end } = self.range();
        let far = 100.0 * (end - start);
        plotted.clamp(start - far, end + far)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, plotted: &f64, limits: (i32, i32)) -> i32 {
        let Range { start, end } = self.range();
        self.range.map(&plotted.clamp(start, end), limits)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_major = !hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| is_major).map(|&(at, _)| at).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.range()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, plotted: &f64) -> String {
        let tick = self.ticks.iter().find(|(at, _)| at == plotted);
        tick.map(|(_, text)| text.clone()).unwrap_or_default()
    }
}

/// The lowest and highest value, moved apart if only rounding separates them.
fn extent(values: &[f64]) -> (f64, f64) {
    let low = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let high = values.iter().copied().fold(low, f64::max);
    let size = low.abs().max(high.abs());
    if !size.is_normal() {
        (0.0, 1.0)
    } else if high - low <= 1e-9 * size {
        (low - size / 10.0, high + size / 10.0)
    } else {
        (low, high)
    }
}
