//! The claims of the 2011 paper's comparison with exhaustive search.

use secateur_report::number::{change, percent};
use secateur_stats::mean;

use crate::config::Paper;
use crate::papers::claims::{Claim, ClaimVerdict, Claims, Finding};
use crate::reports::optimality::Optimality;
use crate::reports::wording::and_list;
use crate::study::Scenario;

/// The paper's share of members that Ordered Aggregation has in common with the best subset.
const STATED_OVERLAP: f64 = 0.7;
/// Our readings of “almost identical” and “only slightly above”.
const EXCESS_LIMITS: [(&str, f64); 2] = [("sdp", 0.01), ("ordered", 0.05)];
/// Our reading of a minimum: this far below the error of the whole pool.
const DIP: f64 = 0.02;

pub fn claims(study: &Optimality) -> Claims {
    let claims = vec![
        Claim::new(
            "70% of the members in common with the best subset",
            "Ordered Aggregation shares on average at least 70% of its members with the best subset.",
            overlap(study),
        ),
        Claim::new(
            "SDP closer to it still",
            "SDP's subsets are closer still to the best ones.",
            sdp_is_closer(study),
        )
        .minor(),
        Claim::new(
            "nearly its training error",
            "SDP's training error is almost that of the best subset, and Ordered Aggregation's only \
             slightly above it.",
            near_optimal(study),
        ),
        Claim::new(
            "the lowest test error at a middling size",
            "On most problems the test error has a minimum at an intermediate size.",
            dips(study),
        ),
        Claim::new(
            "a later minimum than in training",
            "That minimum generally comes at a larger size than the training error's.",
            later_minimum(study),
        )
        .minor(),
    ];
    let rules = format!(
        "The comparison with exhaustive search. These verdicts compare means, without a test. The \
         overlap must reach 70% at every size. We read “almost” as within {}%, “slightly” as within \
         {}%, and a minimum as at least {}% below the whole pool's error.",
        100.0 * EXCESS_LIMITS[0].1,
        100.0 * EXCESS_LIMITS[1].1,
        100.0 * DIP
    );
    Claims::new(Paper::HernandezLobato2011, rules, claims)
}

/// Measures each scenario as a phrase, and says whether the claim holds on it.
fn each(
    study: &Optimality,
    lead: &str,
    judge: fn(usize, usize) -> ClaimVerdict,
    measure: impl Fn(&Scenario) -> Option<(String, bool)>,
) -> Option<Finding> {
    let (mut phrases, mut holds) = (Vec::new(), 0);
    for scenario in &study.manifest.problems {
        let (phrase, is_true) = measure(scenario)?;
        phrases.push(format!("{} {phrase}", scenario.name));
        holds += usize::from(is_true);
    }
    let verdict = judge(holds, phrases.len());
    Some(Finding::new(format!("{lead}: {}.", and_list(phrases)), verdict))
}

fn shares(study: &Optimality, scenario: &Scenario, label: &str) -> Option<Vec<f64>> {
    let points = study.overlaps.of(scenario, label);
    (!points.is_empty()).then(|| points.iter().map(|point| point.overlap).collect())
}

fn overlap(study: &Optimality) -> Option<Finding> {
    each(study, "At the worst size", ClaimVerdict::of_every, |scenario| {
        let least = shares(study, scenario, "ordered")?.into_iter().reduce(f64::min)?;
        Some((percent(least), least >= STATED_OVERLAP))
    })
}

fn sdp_is_closer(study: &Optimality) -> Option<Finding> {
    each(
        study,
        "In common over all sizes, sdp against ordered",
        ClaimVerdict::of_every,
        |scenario| {
            let (sdp, ordered) =
                (mean(shares(study, scenario, "sdp")?), mean(shares(study, scenario, "ordered")?));
            Some((format!("{} against {}", percent(sdp), percent(ordered)), sdp > ordered))
        },
    )
}

fn near_optimal(study: &Optimality) -> Option<Finding> {
    each(study, "Mean excess of sdp / ordered", ClaimVerdict::of_every, |scenario| {
        let (mut excesses, mut holds) = (Vec::new(), true);
        for (label, limit) in EXCESS_LIMITS {
            let excess =
                Some(mean(study.excesses(scenario, label))).filter(|excess| excess.is_finite())?;
            excesses.push(format!("{:.2}%", 100.0 * excess));
            holds &= excess <= limit;
        }
        Some((excesses.join(" / "), holds))
    })
}

fn dips(study: &Optimality) -> Option<Finding> {
    each(
        study,
        "The lowest error of ordered against the whole pool's",
        ClaimVerdict::of_most,
        |scenario| {
            let (_, lowest) = study.lowest(scenario, "ordered")?;
            let ratio = lowest.test_error / study.errors.of(scenario, "ordered").last()?.test_error;
            ratio.is_finite().then_some((
                format!("{} at size {}", change(ratio), lowest.size),
                lowest.size > 1 && ratio <= 1.0 - DIP,
            ))
        },
    )
}

fn later_minimum(study: &Optimality) -> Option<Finding> {
    each(
        study,
        "The best size of ordered, test against training",
        ClaimVerdict::of_most,
        |scenario| {
            let (train, test) = study.lowest(scenario, "ordered")?;
            Some((format!("{} against {}", test.size, train.size), test.size > train.size))
        },
    )
}
