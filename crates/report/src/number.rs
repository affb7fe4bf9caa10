//! Numbers as a reader wants them.

/// The power of ten of the first digit, once the value is rounded to `digits` digits.
pub(crate) fn exponent(value: f64, digits: usize) -> i32 {
    let text = format!("{value:.*e}", digits.saturating_sub(1));
    let exponent = text.split_once('e').map(|(_, exponent)| exponent.parse());
    exponent.and_then(Result::ok).unwrap_or(0)
}

/// The value to `digits` significant digits, with an exponent if it is very large or small.
///
/// ```
/// use secateur_report::number::significant;
///
/// assert_eq!(significant(0.099996, 3), "0.100");
/// assert_eq!(significant(4651.3, 3), "4651");
/// assert_eq!(significant(7.31e6, 3), "7.31e6");
/// ```
pub fn significant(value: f64, digits: usize) -> String {
    match exponent(value, digits) {
        _ if value == 0.0 => "0".to_owned(),
        power @ -4..6 => format!("{value:.*}", (digits as i32 - 1 - power).max(0) as usize),
        _ => format!("{value:.*e}", digits.saturating_sub(1)),
    }
}

/// A p-value: at least two digits, with an exponent below 0.001.
pub fn p_value(p: f64) -> String {
    if p >= 0.01 {
        format!("{p:.3}")
    } else if p >= 0.001 {
        format!("{p:.4}")
    } else if p == 0.0 {
        "0".to_owned()
    } else {
        format!("{p:.1e}")
    }
}

/// A share from 0 to 1 as a percentage. Only all and none read as 100% and 0%.
///
/// ```
/// use secateur_report::number::percent;
///
/// assert_eq!([0.714, 0.9996, 1.0].map(percent), ["71.4%", ">99.9%", "100%"]);
/// ```
pub fn percent(share: f64) -> String {
    match format!("{:.1}%", 100.0 * share) {
        _ if share == 0.0 || share == 1.0 => format!("{}%", 100.0 * share),
        text if text == "100.0%" && share < 1.0 => ">99.9%".to_owned(),
        text if text == "0.0%" => "<0.1%".to_owned(),
        text => text,
    }
}

/// A ratio as a change with a sign: 0.86 is `-14.0%`.
pub fn change(ratio: f64) -> String {
    match format!("{:+.1}%", 100.0 * (ratio - 1.0)) {
        text if &text[1..] == "0.0%" => text[1..].to_owned(),
        text => text,
    }
}

/// One power of ten and one number of decimals for numbers that are read side by side.
///
/// ```
/// use secateur_report::number::Format;
///
/// let format = Format::fit([7.314e6, 1.25e7], 4);
/// assert_eq!(format.show(1.25e7), "12.500");
/// assert_eq!(format.label("autoprice"), "autoprice (×10⁶)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    power: i32,
    decimals: usize,
}

impl Format {
    /// The format that shows `digits` digits of the smallest of the values that is not zero.
    pub fn fit(values: impl IntoIterator<Item = f64>, digits: usize) -> Self {
        let sizes = values.into_iter().map(f64::abs).filter(|size| size.is_normal());
        let leading = sizes.reduce(f64::min).map_or(0, |size| exponent(size, digits));
        Self::spanning(leading, leading + 1 - digits as i32)
    }

    /// The format for numbers whose digits run between these two powers of ten.
    pub(crate) fn spanning(leading: i32, last: i32) -> Self {
        let power = if (-2..5).contains(&leading) { 0 } else { leading };
        let decimals = (power - last).max(0) as usize;
        Self { power, decimals }
    }

    /// The value, divided by the power of ten.
    pub fn show(self, value: f64) -> String {
        match value / libm::exp10(self.power.into()) {
            // One method that diverged should not widen a whole table.
            scaled if scaled.abs() >= 1e7 => significant(scaled, 3),
            scaled => format!("{:.*}", self.decimals, scaled + 0.0),
        }
    }

    /// The label of a row or an axis, followed by the power of ten if there is one.
    pub fn label(self, label: &str) -> String {
        match self.power {
            0 => label.to_owned(),
            power => format!("{label} (×10{})", superscript(power)),
        }
    }
}

/// The raised form of each character of an integer.
pub(crate) const SUPERSCRIPTS: [(char, char); 11] = [
    ('-', '⁻'),
    ('0', '⁰'),
    ('1', '¹'),
    ('2', '²'),
    ('3', '³'),
    ('4', '⁴'),
    ('5', '⁵'),
    ('6', '⁶'),
    ('7', '⁷'),
    ('8', '⁸'),
    ('9', '⁹'),
];

fn superscript(power: i32) -> String {
    let raise = |c| SUPERSCRIPTS.iter().find(|pair| pair.0 == c).map(|pair| pair.1);
    power.to_string().chars().filter_map(raise).collect()
}
