//! The claims of the 2011 paper's main comparison.

use secateur_report::number::{change, p_value};

use crate::config::Paper;
use crate::papers::claims::{Claim, Claims, Finding, Verdict};
use crate::reports::LEVEL;
use crate::reports::across::{Pairs, Ranks, Standing};
use crate::reports::comparison::grid::Grid;
use crate::reports::wording::series;

const PRUNERS: [&str; 2] = ["ordered", "sdp"];
/// How far a mean size may be from one that the paper gives as approximate.
const SIZE_TOLERANCE: f64 = 0.2;
/// The pool that the paper's sizes are for.
const POOL: usize = 100;

pub fn of_regression(grid: &Grid, pairs: &Pairs) -> Claims {
    let against =
        |rival, judge| Finding::of_tests(pairs, &PRUNERS.map(|pruner| (pruner, rival)), judge);
    let beat = |rival, name| {
        let statement = format!("They are significantly better than {name}.");
        Claim::new(statement, against(rival, Verdict::of_wins))
    };
    let equal = |rival, name| {
        Claim::new(format!("They are comparable with {name}."), against(rival, Verdict::of_draws))
    };
    let claims = vec![
        Claim::new(
            "Ensembles pruned to 20% by Ordered Aggregation or SDP often have a lower test error \
             than the whole ensemble.",
            mostly_better(pairs, &PRUNERS.map(|pruner| (pruner, "bagging"))),
        ),
        beat("bagging", "the whole bagging ensemble"),
        beat("single", "a single network"),
        beat("adaboost-r2", "AdaBoost.R2"),
        beat("gasen", "GASEN"),
        equal("perrone-cooper", "Perrone and Cooper's pruning"),
        equal("ncl", "negative correlation learning"),
        equal("lasso", "lasso stacking"),
        Claim::new("They generally outperform all these methods.", lead_in_rank(pairs)),
        Claim::new(
            "Ordered Aggregation is slightly ahead of SDP, but not significantly.",
            slight_lead(pairs),
        ),
        Claim::new(
            "Bagging is often better than a single network.",
            mostly_better(pairs, &[("bagging", "single")]),
        ),
        Claim::new(
            "Negative correlation learning and lasso stacking are better than bagging and boosting \
             on most problems.",
            mostly_better(
                pairs,
                &[
                    ("ncl", "bagging"),
                    ("ncl", "adaboost-r2"),
                    ("lasso", "bagging"),
                    ("lasso", "adaboost-r2"),
                ],
            ),
        ),
        Claim::new("Pruning does not help on Solder.", no_help(grid, "solder")),
        Claim::new(
            "Perrone and Cooper's method keeps about 33 networks.",
            size(grid, "perrone-cooper", 33.0),
        ),
        Claim::new("Lasso stacking keeps about 19 networks.", size(grid, "lasso", 19.0)),
    ];
    let rules = format!(
        "The main comparison. A change in test error is {}, followed by the number of data sets on \
         which the error is lower. The p-values are Wilcoxon's across the data sets. The \
         verdicts take the strict one, after Holm's correction for all {} pairs of methods, at \
         {LEVEL}. “Consistent” means that no difference was found, which does not prove that there \
         is none. We read “often” as on most data sets, and “about” as within {}%.",
        pairs.scores.effect_meaning(),
        pairs.pairs.len(),
        100.0 * SIZE_TOLERANCE
    );
    Claims { paper: Paper::HernandezLobato2011, rules, claims }
}

fn lead_in_rank(pairs: &Pairs) -> Option<Finding> {
    let ranks = Ranks::new(pairs.scores).ok()?;
    let (ordered, sdp) = (ranks.of("ordered")?, ranks.of("sdp")?);
    let mut rivals = ranks.sorted();
    rivals.retain(|(method, _)| !PRUNERS.contains(method));
    let behind = rivals.iter().filter(|&&(_, rank)| rank > ordered.max(sdp)).count();
    // The rivals that are not behind, and the first that is.
    let nearest = rivals.iter().take(rivals.len() - behind + 1);
    let nearest = series(nearest.map(|(method, rank)| format!("{method} {rank:.2}")));
    (!rivals.is_empty()).then(|| Finding {
        measurement: format!(
            "Mean ranks: ordered {ordered:.2} and sdp {sdp:.2}, against {nearest}. Both are ahead \
             of {behind} of the {} others.",
            rivals.len()
        ),
        verdict: Verdict::of_every(behind, rivals.len()),
    })
}

fn slight_lead(pairs: &Pairs) -> Option<Finding> {
    let mut finding = Finding::of_tests(pairs, &[("ordered", "sdp")], Verdict::of_draws)?;
    let ranks = Ranks::new(pairs.scores).ok()?;
    let (ordered, sdp) = (ranks.of("ordered")?, ranks.of("sdp")?);
    finding.measurement += &format!("\nMean ranks: {ordered:.2} against {sdp:.2}.");
    if finding.verdict == Verdict::Consistent {
        finding.verdict = if ordered < sdp { Verdict::Confirmed } else { Verdict::Partly };
    }
    Some(finding)
}

fn mostly_better(pairs: &Pairs, tests: &[(&str, &str)]) -> Option<Finding> {
    let datasets = pairs.scores.rows.len();
    let (mut sentences, mut holds) = (Vec::new(), 0);
    for (first, second) in tests {
        let wins = pairs.get(first, second)?.duel.wins;
        sentences.push(format!("{first} is lower than {second} on {wins} of {datasets}."));
        holds += usize::from(2 * wins > datasets);
    }
    let verdict = Verdict::of_every(holds, tests.len());
    Some(Finding { measurement: sentences.join("\n"), verdict })
}

/// Judged by the test that marks the table, which in the paper's configs is the paper's.
fn no_help(grid: &Grid, dataset: &str) -> Option<Finding> {
    let row = grid.rows.iter().find(|row| row.dataset == dataset)?;
    let bagging = grid.find("bagging")?;
    let position = grid.baselines.iter().position(|&baseline| baseline == bagging)?;
    let (mut sentences, mut standings) = (Vec::new(), Vec::new());
    for pruner in PRUNERS {
        let entry = &row.entries[grid.find(pruner)?];
        let (p, standing) = entry.versus[position].by(grid.manifest.config.compare.test);
        let change = change(entry.test_error / row.entries[bagging].test_error);
        sentences.push(format!(
            "{pruner} against bagging: {change}, p = {} over the folds.",
            p_value(p)
        ));
        standings.push(standing);
    }
    let verdict = match standings[..] {
        [Standing::Worse, Standing::Worse] => Verdict::Confirmed,
        [Standing::Better, Standing::Better] => Verdict::Contradicted,
        [Standing::Better, _] | [_, Standing::Better] => Verdict::Partly,
        _ => Verdict::Consistent,
    };
    Some(Finding { measurement: sentences.join("\n"), verdict })
}

fn size(grid: &Grid, method: &str, stated: f64) -> Option<Finding> {
    let has_the_pool = grid.variants().all(|(variant, _)| variant.ensemble.members == POOL);
    let size = grid.size(grid.find(method).filter(|_| has_the_pool)?);
    let is_near = (size / stated - 1.0).abs() <= SIZE_TOLERANCE;
    Some(Finding {
        measurement: format!("It keeps {size:.1} of {POOL} on average."),
        verdict: if is_near { Verdict::Confirmed } else { Verdict::NotConfirmed },
    })
}
