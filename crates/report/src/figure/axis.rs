//! Ranges and round tick marks.

use crate::number::{Format, significant};

pub(super) struct Axis {
    /// The ends, as logarithms on a log scale.
    ends: (f64, f64),
    logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
    pub label: String,
}

impl Axis {
    /// Values that span a larger ratio would hide the low ones on a linear scale.
    const LINEAR_RATIO: f64 = 30.0;
    const MARGIN: f64 = 0.05;
    const MOST_TICKS: f64 = 7.0;

    /// An axis from end to end of the values, with no ticks between whole numbers if all are whole.
    pub fn horizontal(values: &[f64], label: &str) -> Self {
        let (mut low, high) = extent(values);
        let whole = values.iter().all(|value| value.fract() == 0.0);
        if low > 0.0 && low < high / 10.0 {
            low = 0.0;
        }
        Self::linear((low, high), if whole { 1.0 } else { 0.0 }, label)
    }

    /// An axis with a margin around the values, on a log scale if they call for one.
    pub fn vertical(values: &[f64], label: &str) -> Self {
        let widen = |low: f64, high: f64| {
            let margin = Self::MARGIN * (high - low);
            (low - margin, high + margin)
        };
        let (low, high) = extent(values);
        if low > 0.0 && high / low > Self::LINEAR_RATIO {
            Self::logarithmic(widen(low.log10(), high.log10()), label)
        } else {
            Self::linear(widen(low, high), 0.0, label)
        }
    }

    fn linear((low, high): (f64, f64), least_step: f64, label: &str) -> Self {
        let rough = ((high - low) / Self::MOST_TICKS).max(least_step);
        let power = rough.log10().floor() as i32;
        let steps = [(1.0, power), (2.0, power), (5.0, power)];
        let wide_enough = |&(digit, power): &(f64, i32)| digit * 10_f64.powi(power) >= rough;
        let (digit, power) = steps.into_iter().find(wide_enough).unwrap_or((1.0, power + 1));
        let step = digit * 10_f64.powi(power);
        let leading = low.abs().max(high.abs()).log10().floor() as i32;
        let format = Format::spanning(leading, power);
        let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
        let values = multiples.map(|multiple| multiple as f64 * step);
        Self {
            ends: (low, high),
            logarithmic: false,
            ticks: values.map(|value| (value, format.show(value))).collect(),
            label: format.label(label),
        }
    }

    fn logarithmic((low, high): (f64, f64), label: &str) -> Self {
        let digits: &[f64] = if high - low < 3.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = ((high - low) / Self::MOST_TICKS).ceil() as usize;
        let powers = (low.floor() as i32..=high.ceil() as i32).step_by(stride);
        let values = powers.flat_map(|power| digits.iter().map(move |d| d * 10_f64.powi(power)));
        let inside = values.filter(|value| (low..=high).contains(&value.log10()));
        Self {
            ends: (low, high),
            logarithmic: true,
            ticks: inside.map(|value| (value, significant(value, 1))).collect(),
            label: format!("{label} (log scale)"),
        }
    }

    /// Where a value lies, from 0 at the low end to 1 at the high end.
    pub fn position(&self, value: f64) -> f64 {
        let value = if self.logarithmic { value.max(f64::MIN_POSITIVE).log10() } else { value };
        let (low, high) = self.ends;
        // Renderers mishandle huge coordinates, and what lies this far out is clipped anyway.
        ((value - low) / (high - low)).clamp(-100.0, 100.0)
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
