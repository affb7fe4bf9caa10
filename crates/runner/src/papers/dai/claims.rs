//! The claims of the 2015 paper.

use anyhow::Result;

use crate::config::Paper;
use crate::papers::claims::{Claim, Claims, Finding, Verdict};
use crate::reports::LEVEL;
use crate::reports::across::Pairs;
use crate::reports::comparison::grid::Grid;

const RRE: &str = "rre";

/// Each claim, with the labels of the methods that it says Reverse Reduce-Error beats. Where the
/// paper leaves a rival open, both readings are tested.
const CLAIMS: [(&str, &[&str]); 4] = [
    (
        "Reverse Reduce-Error is better than Reduce-Error.",
        &["reduce-error", "reduce-error-backfit"],
    ),
    ("It is better than the best single member.", &["best-single"]),
    ("It is better than the whole pool that it prunes.", &["unpruned-hard", "unpruned"]),
    ("Subtracting the worst member's votes lowers the error further.", &["re-sized-soft"]),
];

pub fn claims(grid: &Grid) -> Result<Claims> {
    let errors = &grid.errors(&grid.rows);
    let rivals = CLAIMS.iter().flat_map(|&(_, rivals)| rivals);
    let columns = rivals.filter_map(|rival| Some((errors.find(RRE)?, errors.find(rival)?)));
    let pairs = Pairs::new(errors, &columns.collect::<Vec<_>>())?;
    let claim = |(statement, rivals): (&str, &[&str])| {
        let tests: Vec<_> = rivals.iter().map(|&rival| (RRE, rival)).collect();
        Claim::new(statement, Finding::of_tests(&pairs, &tests, Verdict::of_wins))
    };
    let rules = format!(
        "Each data set's error is averaged over the learners and pool sizes. A change in it is {}, \
         followed by the number of data sets on which the error is lower. The p-values are \
         Wilcoxon's across the data sets. The verdicts take them after Holm's correction for \
         these {} tests, at {LEVEL}. The paper leaves its rivals partly open, so Reduce-Error is tested without and \
         with backfitting, and the whole pool with hard and with soft votes. The method \
         re-sized-soft is rre without the subtraction.",
        errors.effect_meaning(),
        pairs.pairs.len()
    );
    Ok(Claims { paper: Paper::Dai2015, rules, claims: CLAIMS.map(claim).into() })
}
