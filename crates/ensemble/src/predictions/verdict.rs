//! What a selection is worth beside the whole ensemble, a constant and the best single member.

use std::fmt;

use secateur_core::{Effect, Metric, Target};
use secateur_pruning::{Estimate, Predictions, Pruned, Rival};
use secateur_report::number::significant;
use secateur_table::quoted;

use super::PredictionTable;
use super::clues::{correlation, spread};

const BOOSTER: &str = "These columns look like the trees of a booster: they predict the target when \
    added up, not when averaged. Give the model itself to `shrink`.";

/// The findings on a selection, in sentences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// Why the selection may be worth nothing, which the user must read first.
    pub doubts: Vec<String>,
    /// What pruning did, if that was estimated.
    pub finding: Option<String>,
    /// Whether the members are parts of a sum, of which no mean makes sense.
    pub are_boosted: bool,
}

impl Verdict {
    /// Judges what was pruned from `table`.
    pub fn of(table: &PredictionTable, pruned: &Pruned) -> Self {
        let Pruned { metric, estimate, .. } = pruned;
        let show = |score| Self::spell(*metric, score);
        let score = estimate.map_or(pruned.score, |estimate| estimate.score);
        let doubt = |name: &str, on_these_rows: f64, rival: Option<Rival>| {
            let is_ahead = |theirs| metric.loss(score) < metric.loss(theirs);
            let (theirs, how) = match rival {
                Some(Rival { effect: Effect::Lower, .. }) => return None,
                Some(rival) if is_ahead(rival.score) => (rival.score, ", which is within noise"),
                Some(rival) => (rival.score, ""),
                None if is_ahead(on_these_rows) => return None,
                None => (on_these_rows, ", even on the rows that it was selected on"),
            };
            let (noun, ours, theirs) = (metric.noun(), show(score), show(theirs));
            Some(format!(
                "The selection is no better than {name}: its {noun} is {ours} against {theirs}{how}."
            ))
        };
        let constant = doubt("a constant", pruned.constant_score, estimate.map(|e| e.constant));
        let single =
            format!("the best single member, {}", quoted(&table.names[pruned.best_single]));
        let single = doubt(&single, pruned.best_single_score, estimate.map(|e| e.best_single));
        let are_boosted = add_up(table.predictions(), table.truth().view());
        let is_void = constant.is_some() || are_boosted;
        let doubts = [constant, are_boosted.then(|| BOOSTER.into()), single];
        Self {
            doubts: doubts.into_iter().flatten().collect(),
            finding: estimate.map(|estimate| finding(&estimate, *metric, is_void)),
            are_boosted,
        }
    }

    /// A score as the verdict has it: a percentage, or four digits.
    pub fn spell(metric: Metric, score: f64) -> String {
        match metric.is_share() {
            true => format!("{:.2}%", 100.0 * score),
            false => significant(score, 4),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.doubts.iter().chain(&self.finding).cloned()).join(" "))
    }
}

fn finding(estimate: &Estimate, metric: Metric, is_void: bool) -> String {
    let show = |score| Verdict::spell(metric, score);
    let Rival { score, standard_error, effect } = estimate.full;
    let size = format!(
        "{} (standard error {})",
        show((estimate.score - score).abs()),
        show(standard_error)
    );
    let moves = if estimate.score < score { "lowers" } else { "raises" };
    let change = format!("{moves} the {} by {size}", metric.noun());
    match effect {
        Effect::Lower if is_void => {
            format!("Pruning {change}, but that does not make these members worth averaging.")
        }
        Effect::Lower => format!("Pruning helps: it {change}."),
        Effect::Higher => format!("Pruning does not help: it {change}."),
        Effect::Unclear => format!(
            "Pruning does not help measurably: the {} changes by {size}, which is within noise.",
            metric.noun()
        ),
    }
}

/// Whether the members' mean follows the target but moves far too little, because each member
/// holds another part of it. Members that were merely shrunk move together.
fn add_up(predictions: Predictions, target: Target) -> bool {
    let (Predictions::Values(values), Target::Values(target)) = (predictions, target) else {
        return false;
    };
    let rows: Vec<usize> = spread(target.len(), 100).collect();
    let target = secateur_core::pick(target, &rows);
    let deviation = |numbers: &[f64]| {
        let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
        numbers.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>().sqrt()
    };
    let sample = |member| Vec::from_iter(rows.iter().map(|&row| values[[member, row]]));
    let mean_over = |most, measure: &dyn Fn(&[f64]) -> f64| {
        let judged = spread(values.nrows(), most);
        judged.clone().map(|member| measure(&sample(member))).sum::<f64>() / judged.count() as f64
    };
    // Whole members scatter as widely as the target does.
    if mean_over(8, &deviation) >= 0.6 * deviation(&target) {
        return false;
    }
    let mean = |&row: &usize| values.column(row).iter().sum::<f64>() / values.nrows() as f64;
    let means: Vec<f64> = rows.iter().map(mean).collect();
    let fit = correlation(&means, &target);
    // Timid members stay near the target's mean, and a booster's trees near 0.
    let level = target.iter().sum::<f64>().abs();
    let is_near_zero = |own: &[f64]| {
        let changes_sign = own.iter().any(|&x| x < 0.0) && own.iter().any(|&x| x > 0.0);
        f64::from(changes_sign || 2.0 * own.iter().sum::<f64>().abs() < level)
    };
    fit * (rows.len() as f64).sqrt() > 3.0
        && mean_over(32, &is_near_zero) > 0.5
        && fit * deviation(&target) > 2.5 * deviation(&means)
        && mean_over(32, &|own| correlation(own, &means)) < 0.9
}
