//! The claims of the 2011 paper's analysis of bias, variance and covariance.

use secateur_report::number::significant;

use super::PRUNERS;
use crate::config::Paper;
use crate::papers::claims::{Claim, ClaimVerdict, Claims, Finding};
use crate::reports::decomposition::{Decomposition, Term};
use crate::reports::wording::count;

/// How many standard errors a difference must exceed.
const CLEAR: f64 = 2.0;

pub fn claims(study: &Decomposition) -> Claims {
    let claims = [
        (
            "a lower error in the decomposition",
            "The pruned ensembles have a lower error than the whole one.",
            Term::Error,
        ),
        ("a lower bias", "Pruning selects members with a lower bias.", Term::SquaredBias),
        ("a lower covariance", "It selects members with a lower covariance.", Term::Covariance),
        ("a lower variance", "It selects members with a lower variance.", Term::Variance),
    ];
    let rules = format!(
        "The decomposition. Each measurement goes from the whole bagging ensemble to the members that \
         ordered / sdp keep. Each data set counts once: a term is clearly lower or higher on it if the \
         difference exceeds {CLEAR} standard errors for both pruners, with the two sides taken as \
         independent, which is cautious. A claim is confirmed if that holds on every data set, mixed if \
         as many go against it, and otherwise partly confirmed if it holds on at least half."
    );
    let claims =
        claims.map(|(topic, statement, term)| Claim::new(topic, statement, is_lower(study, term)));
    Claims::new(Paper::HernandezLobato2011, rules, claims.into())
}

fn is_lower(study: &Decomposition, term: Term) -> Option<Finding> {
    let mut phrases = Vec::new();
    // Whether it is clearly lower, and clearly higher, under all of each data set's variants.
    let mut datasets = vec![(true, true); study.manifest.datasets.len()];
    for scenario in &study.manifest.problems {
        let (whole, whole_error) = term.of(study.whole(scenario)?);
        let (mut values, (is_lower, is_higher)) = (Vec::new(), &mut datasets[scenario.dataset]);
        for label in PRUNERS {
            let (value, error) = term.of(study.kept(scenario, label)?);
            let margin = CLEAR * libm::hypot(whole_error?, error?);
            *is_lower &= whole? - value? > margin;
            *is_higher &= value? - whole? > margin;
            values.push(significant(value?, 3));
        }
        phrases.push(format!(
            "{}: from {} to {}",
            scenario.name,
            significant(whole?, 3),
            values.join(" / ")
        ));
    }
    let lower = datasets.iter().filter(|(is_lower, _)| *is_lower).count();
    let higher = datasets.iter().filter(|(_, is_higher)| *is_higher).count();
    let measurement = format!(
        "Clearly lower on {lower} of {}, and clearly higher on {higher}.\n{}",
        count(datasets.len(), "data set"),
        phrases.join("\n")
    );
    Some(Finding::new(measurement, ClaimVerdict::of_votes(lower, higher, datasets.len())))
}
