//! Words and cells that several reports share.

use secateur_core::Metric;
use secateur_report::number::{self, Format};
use secateur_report::{Cell, Figure};
use secateur_stats::Alpha;

use crate::config::Variant;
use crate::study::Manifest;

pub const NEMENYI: &str = "Nemenyi's test of the mean ranks (approximate)";

pub fn wilcoxon_name(is_exact: bool) -> &'static str {
    if is_exact {
        "Wilcoxon's signed-rank test (exact)"
    } else {
        "Wilcoxon's signed-rank test (by the normal approximation)"
    }
}

/// The t-test for folds with this ratio of test rows to training rows.
pub fn t_test_name(test_to_train: f64) -> &'static str {
    if test_to_train > 0.0 {
        "Nadeau and Bengio's corrected resampled t-test (approximate)"
    } else {
        "Student's paired t-test (exact for normal differences)"
    }
}

/// A share that someone chose, such as 0.05, in percent and without rounding noise.
pub fn round_percent(share: f64) -> f64 {
    (1e10 * share).round() / 1e8
}

/// `95%`.
pub fn confidence(alpha: Alpha) -> String {
    format!("{}%", round_percent(1.0 - alpha.get()))
}

/// `1 data set`, `2 data sets`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`.
pub fn and_list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.as_slice() {
        [before @ .., last] if !before.is_empty() => format!("{} and {last}", before.join(", ")),
        _ => items.concat(),
    }
}

/// Empty where there is no test.
pub fn p_cell(p: f64) -> Cell {
    if p.is_nan() { Cell::default() } else { Cell::number(p, number::p_value(p)) }
}

pub fn decimal_cell(value: f64, decimals: usize) -> Cell {
    Cell::number(value, format!("{value:.decimals$}"))
}

/// A share. A CSV file has it from 0 to 1.
pub fn percent_cell(share: f64) -> Cell {
    Cell::number(share, number::percent(share))
}

/// A posterior chance. Neither draws nor rounding can make one certain.
pub fn chance(share: f64) -> String {
    number::percent(share.clamp(f64::EPSILON, 1.0 - f64::EPSILON))
}

pub fn chance_cell(share: f64) -> Cell {
    Cell::number(share, chance(share))
}

/// The change from `reference` to `value`, if there is one. A CSV file has it as a share.
pub fn change_cell(value: f64, reference: f64) -> Cell {
    match value / reference {
        ratio if ratio.is_finite() => Cell::number(ratio - 1.0, number::change(ratio)),
        _ => Cell::default(),
    }
}

/// A difference of two error rates, in percentage points.
pub fn points(difference: f64) -> String {
    match format!("{:+.2}", 100.0 * difference) {
        text if &text[1..] == "0.00" => text[1..].to_owned(),
        text => text,
    }
}

pub fn figure(name: impl Into<String>, caption: impl Into<String>, svg: String) -> Figure {
    let (name, caption) = (name.into(), caption.into());
    Figure { name, caption, svg }
}

/// What a table or figure is called under a variant.
pub fn name_for(name: &str, variant: &Variant) -> String {
    format!("{name} {}", variant.name.as_deref().unwrap_or_default())
}

/// A caption, led by the variant's name if it has one.
pub fn caption_for(caption: &str, variant: &Variant) -> String {
    match &variant.name {
        Some(name) => format!("{name}: {caption}"),
        None => caption.to_owned(),
    }
}

/// The labels of a study's methods.
pub fn labels(manifest: &Manifest) -> impl Iterator<Item = &str> {
    manifest.config.compare.methods.iter().map(|method| method.label.as_str())
}

/// What a score measures, in running text and on an axis.
pub fn measure(metric: Metric) -> String {
    match metric {
        Metric::Mse => "MSE".to_owned(),
        Metric::Error => "error (%)".to_owned(),
        _ => metric.noun().to_owned() + if metric.is_share() { " (%)" } else { "" },
    }
}

/// A score in the unit of [`measure`].
pub fn shown(metric: Metric, score: f64) -> f64 {
    if metric.is_share() { 100.0 * score } else { score }
}

/// Shows the scores on one data set alike.
#[derive(Clone, Copy)]
pub struct ErrorFormat {
    metric: Metric,
    format: Format,
}

impl ErrorFormat {
    pub fn fit(metric: Metric, scores: impl IntoIterator<Item = f64>) -> Self {
        let format = match metric {
            _ if metric.is_share() => Format::fit([1.0], 3),
            _ if metric.higher_is_better() => Format::fit([0.1], 4),
            _ => Format::fit(scores, 4),
        };
        Self { metric, format }
    }

    pub fn show(self, error: f64) -> String {
        self.format.show(shown(self.metric, error))
    }

    pub fn cell(self, error: f64) -> Cell {
        Cell::number(error, self.show(error))
    }

    /// A heading, with the power of ten that its numbers are in.
    pub fn label(self, label: &str) -> String {
        self.format.label(label)
    }

    /// The same as a cell. A CSV file has the plain label, since its numbers are not scaled.
    pub fn label_cell(self, label: &str) -> Cell {
        Cell::from(self.label(label)).stored_as(label)
    }
}
