//! The claims of the 2011 paper's main comparison.

use anyhow::Result;
use secateur_report::number::{change, p_value};
use secateur_stats::Wilcoxon;

use super::PRUNERS;
use super::equivalence::Equivalence;
use super::superiority::{RIVALS, Superiority};
use crate::config::Paper;
use crate::papers::claims::{Claim, ClaimVerdict, Claims, Finding};
use crate::reports::across::{Ranks, ScoreTable, Standing};
use crate::reports::comparison::scoreboard::Scoreboard;
use crate::reports::wording::and_list;

/// The readings of Perrone and Cooper's method, the primary one first: a rejected member is tried
/// again, or dropped for good.
const PERRONE_COOPER: [&str; 2] = ["perrone-cooper", "perrone-cooper-once"];
/// How far a mean size may be from one that the paper gives as approximate.
const SIZE_TOLERANCE: f64 = 0.2;
/// The pool that the paper's sizes are for.
const POOL: usize = 100;

pub fn claims(board: &Scoreboard) -> Result<Claims> {
    let errors = &board.errors(&board.rows);
    let ranks = Ranks::new(&board.ranked(errors), board.alpha).ok();
    let superiority = Superiority::new(board, errors, ranks.as_ref())?;
    let equivalence =
        Equivalence::new(board, errors, &[&PERRONE_COOPER[..], &["ncl", "lasso"]].concat())?;

    let mut claims = vec![Claim::new(
        "a lower error than the whole ensemble on most data sets",
        "Ensembles pruned to 20% by Ordered Aggregation or SDP often have a lower test error than the whole ensemble.",
        mostly_better(errors, &PRUNERS.map(|pruner| (pruner, "bagging"))),
    ).minor()];
    claims.extend(RIVALS.map(|(rival, name)| {
        // The headline has the first.
        let topic =
            if rival == RIVALS[0].0 { String::new() } else { format!("better than {name}") };
        Claim::new(
            topic,
            format!("They are significantly better than {name}."),
            superiority.finding(rival),
        )
    }));
    let comparable = [
        ("Perrone and Cooper's pruning", in_both_readings(|label| equivalence.finding(label))),
        ("negative correlation learning", equivalence.finding("ncl")),
        ("lasso stacking", equivalence.finding("lasso")),
    ];
    claims.extend(comparable.map(|(name, finding)| {
        Claim::new(
            format!("comparable with {name}"),
            format!("They are comparable with {name}."),
            finding,
        )
    }));
    let others = [
        ("ncl", "bagging"),
        ("ncl", "adaboost-r2"),
        ("lasso", "bagging"),
        ("lasso", "adaboost-r2"),
    ];
    let minor = [
        (
            "first in rank",
            "They generally outperform all these methods.",
            ranks.as_ref().and_then(lead_in_rank),
        ),
        (
            "Ordered Aggregation slightly ahead of SDP",
            "Ordered Aggregation is slightly ahead of SDP, but not significantly.",
            ranks.as_ref().and_then(slight_lead),
        ),
        (
            "bagging beats one network",
            "Bagging is often better than a single network.",
            mostly_better(errors, &[("bagging", "single")]),
        ),
        (
            "negative correlation and the lasso beat bagging and boosting",
            "Negative correlation learning and lasso stacking are better than bagging and boosting on most problems.",
            mostly_better(errors, &others),
        ),
        ("no gain on Solder", "Pruning does not help on Solder.", no_help(board, "solder")),
        (
            "that Perrone and Cooper keep about 33",
            "Perrone and Cooper's method keeps about 33 networks.",
            in_both_readings(|label| size(board, label, 33.0)),
        ),
        (
            "that the lasso keeps about 19",
            "Lasso stacking keeps about 19 networks.",
            size(board, "lasso", 19.0),
        ),
    ];
    claims.extend(
        minor.map(|(topic, statement, finding)| Claim::new(topic, statement, finding).minor()),
    );

    let rules = format!(
        "The main comparison. A change in test error is {}. “Significantly better” is judged by the three \
         tests of the next table, at {}, and must hold for both pruners. {} Perrone and Cooper's method has two \
         readings: {} tries rejected members again, and {} makes a single pass. We read “often” as on most \
         data sets, and “about” as within {}%.",
        errors.effect_meaning(),
        board.alpha,
        equivalence.rule(),
        PERRONE_COOPER[0],
        PERRONE_COOPER[1],
        100.0 * SIZE_TOLERANCE
    );
    Ok(Claims {
        evidence: vec![superiority.table(), equivalence.table()],
        headline: superiority.headline(),
        ..Claims::new(Paper::HernandezLobato2011, rules, claims)
    })
}

fn in_both_readings(find: impl Fn(&str) -> Option<Finding>) -> Option<Finding> {
    let primary = find(PERRONE_COOPER[0])?;
    let Some(other) = find(PERRONE_COOPER[1]) else {
        return Some(Finding {
            remark: "The study has only one of the two readings.".to_owned(),
            ..primary
        });
    };
    let ways = [(PERRONE_COOPER[0], primary.verdict), (PERRONE_COOPER[1], other.verdict)];
    let measurement = format!("{}\n{}", primary.measurement, other.measurement);
    Some(Finding::agreed(measurement, &ways, ClaimVerdict::DependsOnReading, "for"))
}

fn lead_in_rank(ranks: &Ranks) -> Option<Finding> {
    let (ordered, sdp) = (ranks.of("ordered")?, ranks.of("sdp")?);
    let mut rivals = ranks.sorted();
    rivals.retain(|(method, _)| !PRUNERS.contains(method));
    let behind = rivals.iter().filter(|&&(_, rank)| rank > ordered.max(sdp)).count();
    // The rivals that are not behind, and the first that is.
    let nearest = rivals.iter().take(rivals.len() - behind + 1);
    let nearest = and_list(nearest.map(|(method, rank)| format!("{method} {rank:.2}")));
    let measurement = format!(
        "Mean ranks: ordered {ordered:.2} and sdp {sdp:.2}, against {nearest}. Both are ahead of \
         {behind} of the {} others.",
        rivals.len()
    );
    let finding = Finding::new(measurement, ClaimVerdict::of_every(behind, rivals.len()));
    (!rivals.is_empty())
        .then(|| finding.if_partly(format!("ahead of {behind} of {}", rivals.len())))
}

fn slight_lead(ranks: &Ranks) -> Option<Finding> {
    let ([ordered, sdp], errors) = (PRUNERS, &ranks.scores);
    let duel = errors.duel(errors.find(ordered)?, errors.find(sdp)?).ok()?;
    let (first, second) = (ranks.of(ordered)?, ranks.of(sdp)?);
    let verdict = match Standing::of(ranks.alpha.rejects(duel.p), duel.is_ahead) {
        _ if !ranks.alpha.rejects(Wilcoxon::lowest_p(errors.rows.len())) => ClaimVerdict::Untested,
        Standing::Better => ClaimVerdict::Exceeded,
        Standing::Worse => ClaimVerdict::Contradicted,
        Standing::Undecided if first < second => ClaimVerdict::Confirmed,
        Standing::Undecided => ClaimVerdict::Partly,
    };
    let measurement = format!(
        "{ordered} against {sdp}: {} (not adjusted).\nMean ranks: {first:.2} against {second:.2}.",
        duel.describe()
    );
    Some(Finding::new(measurement, verdict).if_partly("level with it, but not ahead"))
}

fn mostly_better(errors: &ScoreTable, tests: &[(&str, &str)]) -> Option<Finding> {
    let datasets = errors.rows.len();
    let (mut sentences, mut holds) = (Vec::new(), 0);
    for (first, second) in tests {
        let wins = errors.duel(errors.find(first)?, errors.find(second)?).ok()?.wins;
        sentences.push(format!("{first} is lower than {second} on {wins} of {datasets}."));
        holds += usize::from(2 * wins > datasets);
    }
    let verdict = ClaimVerdict::of_every(holds, tests.len());
    Some(Finding::new(sentences.join("\n"), verdict))
}

/// Judged by the test that marks the table, which in the paper's configs is the paper's.
fn no_help(board: &Scoreboard, dataset: &str) -> Option<Finding> {
    let row =
        board.rows.iter().find(|row| row.dataset == dataset && row.test_to_train.is_some())?;
    let bagging = board.find("bagging")?;
    let position = board.baselines.iter().position(|&baseline| baseline == bagging)?;
    let (mut sentences, mut standings) = (Vec::new(), Vec::new());
    for pruner in PRUNERS {
        let entry = &row.entries[board.find(pruner)?];
        let (p, standing) = entry.versus[position].by(board.manifest.config.compare.test);
        let change = change(entry.test_error / row.entries[bagging].test_error);
        sentences.push(format!(
            "{pruner} against bagging: {change}, p = {} over the folds.",
            p_value(p)
        ));
        standings.push(standing);
    }
    let verdict = match standings[..] {
        [Standing::Worse, Standing::Worse] => ClaimVerdict::Confirmed,
        [Standing::Better, Standing::Better] => ClaimVerdict::Contradicted,
        [Standing::Better, _] | [_, Standing::Better] => ClaimVerdict::Partly,
        _ => ClaimVerdict::Consistent,
    };
    Some(Finding::new(sentences.join("\n"), verdict))
}

fn size(board: &Scoreboard, method: &str, stated: f64) -> Option<Finding> {
    let has_the_pool = board.variants().all(|(variant, _)| variant.ensemble.members == POOL);
    let size = board.size(board.find(method).filter(|_| has_the_pool)?);
    let is_near = (size / stated - 1.0).abs() <= SIZE_TOLERANCE;
    Some(Finding::new(
        format!("{method} keeps {size:.1} of {POOL} on average."),
        if is_near { ClaimVerdict::Confirmed } else { ClaimVerdict::NotConfirmed },
    ))
}
