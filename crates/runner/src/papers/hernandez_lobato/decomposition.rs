//! The claims of the 2011 paper's analysis of bias, variance and covariance.

use secateur_report::number::significant;

use crate::config::Paper;
use crate::papers::claims::{Claim, Claims, Finding, Verdict};
use crate::reports::decomposition::{Decomposition, Term};

/// How many standard errors a difference must exceed.
const CLEAR: f64 = 2.0;

pub fn of_decomposition(study: &Decomposition) -> Claims {
    let claims = [
        ("The pruned ensembles have a lower error than the whole one.", Term::Error),
        ("Pruning selects members with a lower bias.", Term::SquaredBias),
        ("It selects members with a lower covariance.", Term::Covariance),
        ("It selects members with a lower variance.", Term::Variance),
    ];
    let rules = format!(
        "The decomposition. Each measurement goes from the whole bagging ensemble to the members \
         that ordered / sdp keep. A term is clearly lower if the difference exceeds {CLEAR} standard \
         errors, with the two taken as independent, which is cautious. A claim is confirmed if that \
         holds in every case, and partly if in at least half."
    );
    let claims = claims.map(|(statement, term)| Claim::new(statement, is_lower(study, term)));
    Claims { paper: Paper::HernandezLobato2011, rules, claims: claims.into() }
}

fn is_lower(study: &Decomposition, term: Term) -> Option<Finding> {
    let (mut phrases, mut clear, mut higher, mut cases) = (Vec::new(), 0, 0, 0);
    for problem in &study.manifest.problems {
        let (whole, whole_error) = term.of(study.whole(problem)?);
        let mut values = Vec::new();
        for label in ["ordered", "sdp"] {
            let (value, error) = term.of(study.kept(problem, label)?);
            let margin = CLEAR * whole_error?.hypot(error?);
            clear += usize::from(whole? - value? > margin);
            higher += usize::from(value? - whole? > margin);
            cases += 1;
            values.push(significant(value?, 3));
        }
        phrases.push(format!(
            "{}: from {} to {}",
            problem.name,
            significant(whole?, 3),
            values.join(" / ")
        ));
    }
    Some(Finding {
        measurement: format!(
            "Clearly lower in {clear} of {cases} cases, and clearly higher in {higher}.\n{}",
            phrases.join("\n")
        ),
        verdict: Verdict::of_every(clear, cases),
    })
}
