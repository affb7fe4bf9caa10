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
        let (step, ticks) = round_ticks(low / unit, high / unit, most_ticks);
        let format = Format::spanning(leading, leading + exponent(step, 1));
        let tick = |at: f64| (at, format.show(at * unit));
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

/// The finest step of 1, 2 or 5 times a power of ten that gives at most `most` ticks, and those
/// ticks. Plotters' own can stop a third short of the end.
fn round_ticks(low: f64, high: f64, most: usize) -> (f64, Vec<f64>) {
    const SLACK: f64 = 1e-6;
    let multiples =
        |step: f64| (low / step - SLACK).ceil() as i64..=(high / step + SLACK).floor() as i64;
    let powers = (exponent(high - low, 1) - 2..).map(|power| libm::exp10(power.into()));
    let mut steps = powers.flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * power));
    let step = steps.find(|&step| multiples(step).count() <= most).expect("the steps have no end");
    (step, multiples(step).map(|multiple| multiple as f64 * step).collect())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_reach_both_ends_of_an_axis() {
        for (low, width) in (0..90).flat_map(|low| (1..90).map(move |width| (low, width))) {
            let ends = [low, low + width].map(|end| 0.0137 * f64::from(end) + 0.25);
            let axis = Axis::around(&ends, "");
            let (Range { start, end }, ticks) = (axis.range(), &axis.ticks);
            let step = ticks[1].0 - ticks[0].0;
            assert!(ticks[0].0 - step < start && ticks[ticks.len() - 1].0 + step > end, "{ends:?}");
            assert!(ticks.len() <= Axis::MOST_TICKS, "{ends:?}");
        }
    }
}
