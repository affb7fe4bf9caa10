//! How much the members that a method keeps differ from each other, on the test rows.

use anyhow::Result;
use secateur_core::Task;
use secateur_pruning::diversity::{Diversity, kappa_error_points};
use serde::{Deserialize, Serialize};

use super::curve::rounded_mean;
use super::plan::Entrant;
use super::stock::Results;
use super::trial::Trial;
use super::{MeanDiversity, MemberPair, Scenario};

/// A kappa-error diagram has the pairs of at most this many of a method's members, evenly spaced:
/// about a thousand points.
const MOST_DRAWN: usize = 45;

/// One method in one fold, as the cache holds it.
#[derive(Serialize, Deserialize)]
pub struct Variety {
    /// In the order of [`MeanDiversity`]'s fields.
    measures: [Option<f64>; 6],
    /// The kappa and the mean error of pairs of classifiers, in the first fold alone.
    pairs: Vec<(f64, f64)>,
}

/// `None` unless the config asks for it and there is a pair.
pub fn measure(trial: &Trial, members: &[usize]) -> Result<Option<Variety>> {
    if !trial.fold.plan.manifest.config.compare.diversity || members.len() < 2 {
        return Ok(None);
    }
    let measures = match Diversity::of(trial.test, members)? {
        Diversity::Classes { disagreement, double_fault, q, kappa } => {
            [disagreement, double_fault, q, kappa, f64::NAN, f64::NAN]
        }
        Diversity::Values { correlation, ambiguity } => {
            [f64::NAN, f64::NAN, f64::NAN, f64::NAN, correlation, ambiguity]
        }
    };
    let mut pairs = Vec::new();
    let position = trial.fold.position;
    if trial.test.task() == Task::Classification && (position.repeat, position.fold) == (0, 0) {
        let count = members.len().min(MOST_DRAWN);
        let drawn = Vec::from_iter((0..count).map(|index| members[index * members.len() / count]));
        let points = kappa_error_points(trial.test, &drawn)?.into_iter();
        pairs.extend(points.map(|pair| (pair.kappa, pair.error)).filter(|pair| pair.0.is_finite()));
    }
    Ok(Some(Variety { measures: measures.map(|value| value.is_finite().then_some(value)), pairs }))
}

pub fn collect(scenario: &Scenario, entrant: &Entrant, folds: &[&Variety], results: &mut Results) {
    let Some(first) = folds.first() else { return };
    let (dataset, method) = (&scenario.name, entrant.label);
    let [disagreement, double_fault, q, kappa, correlation, ambiguity] =
        std::array::from_fn(|measure| {
            let defined = Vec::from_iter(folds.iter().filter_map(|fold| fold.measures[measure]));
            (!defined.is_empty()).then(|| rounded_mean(&defined, |&value| value))
        });
    results.diversities.push(MeanDiversity {
        dataset: dataset.clone(),
        method: method.to_owned(),
        disagreement,
        double_fault,
        q,
        kappa,
        correlation,
        ambiguity,
    });
    results.pairs.extend(first.pairs.iter().map(|&(kappa, error)| MemberPair {
        dataset: dataset.clone(),
        method: method.to_owned(),
        kappa,
        error,
    }));
}
