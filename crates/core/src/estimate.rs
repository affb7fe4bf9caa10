//! Whether one predictor beats another on the same rows.

use std::collections::BTreeMap;

use serde::Serialize;

/// A difference of this many standard errors is more than noise.
const CLEAR: f64 = 2.0;
/// The same members in another order differ by rounding, however steadily. It is below this share.
const ROUNDING: f64 = 1e-12;

/// A mean over rows, with its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// How far it may be off through the choice of rows.
    pub standard_error: f64,
}

impl Mean {
    /// The mean of one number a row. The rows of a group count as one observation.
    pub fn of(values: &[f64], groups: Option<&[usize]>) -> Self {
        let rows = values.len() as f64;
        let value = values.iter().sum::<f64>() / rows;
        let mut deviations: Vec<f64> = values.iter().map(|x| x - value).collect();
        if let Some(groups) = groups {
            let mut by_group = BTreeMap::new();
            for (group, deviation) in groups.iter().zip(deviations) {
                *by_group.entry(group).or_insert(0.0) += deviation;
            }
            deviations = by_group.into_values().collect();
        }
        // In units of the largest, the squares cannot overflow.
        let unit = deviations.iter().fold(f64::MIN_POSITIVE, |unit, x| x.abs().max(unit));
        let squares: f64 = deviations.iter().map(|x| (x / unit) * (x / unit)).sum();
        let count = deviations.len() as f64;
        Self { value, standard_error: unit * (squares * count / (count - 1.0)).sqrt() / rows }
    }
}

/// What using one predictor in place of another does to the loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// It lowers the loss.
    Lower,
    /// The rows cannot tell.
    Unclear,
    /// It raises the loss.
    Higher,
}

/// Two predictors' losses on the same rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paired {
    /// The mean loss of the one in question.
    pub own: Mean,
    /// That of its rival.
    pub rival: Mean,
    /// The first less the second.
    pub change: Mean,
    /// Whether the change is more than two standard errors, and which way.
    pub effect: Effect,
}

impl Paired {
    /// Compares the losses of each row, in at least two rows or groups.
    pub fn of(own: &[f64], rival: &[f64], groups: Option<&[usize]>) -> Self {
        let changes: Vec<f64> = own.iter().zip(rival).map(|(own, rival)| own - rival).collect();
        let [own, rival, change] = [own, rival, &changes].map(|losses| Mean::of(losses, groups));
        let noise = (CLEAR * change.standard_error).max(ROUNDING * rival.value.abs());
        let effect = match change.value {
            change if change < -noise => Effect::Lower,
            change if change > noise => Effect::Higher,
            _ => Effect::Unclear,
        };
        Self { own, rival, change, effect }
    }
}
