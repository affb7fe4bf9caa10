//! Signs that the members were trained on a problem's rows.
//!
//! Cross-validating the selection cannot undo that, so its estimate would be far too low. Low errors
//! alone are no sign: each test looks for a pattern that accuracy does not explain.

use std::cmp::Reverse;
use std::fmt;

use ndarray::ArrayView2;
use secateur_core::maths::square;

use crate::{Predictions, Problem, Target, Votes};

/// The share of bootstrap samples that leave out a given row: 1/e.
const OUT_OF_BAG: f64 = 0.368;
/// Regression is judged from at most this many rows and members, spread evenly.
const SAMPLE: (usize, usize) = (5_000, 500);
/// Pairs of rows are sought among this many.
const HARDEST_ROWS: usize = 150;
/// A prediction this near, relative to the target, is the target after rounding to single precision.
const ROUNDING: f64 = 1e-6;

/// Why a problem's rows look like those that the members were trained on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memorised {
    /// Every member is right on every row.
    Perfect,
    /// This share of the predictions equal a target value that only one row has.
    ExactHits(f64),
    /// The members disagree on this many rows, yet no row is missed by more members than a bootstrap
    /// leaves it out of.
    NoHardRows(usize),
}

impl fmt::Display for Memorised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the members seem to have been trained on these rows: ")?;
        match self {
            Self::Perfect => f.write_str("every member is right on every row"),
            Self::ExactHits(share) => {
                write!(f, "{:.0}% of their predictions equal the target exactly", 100.0 * share)
            }
            Self::NoHardRows(rows) => write!(
                f,
                "they disagree on {rows} rows, yet on each the share that is right is at least the \
                 63% that a bootstrap trains on it, give or take chance"
            ),
        }
    }
}

impl Memorised {
    /// Looks for memorised rows. `None` does not prove that there are none: members that fit their
    /// rows too well without reproducing them leave no sign.
    pub fn find(problem: &Problem) -> Option<Self> {
        match (problem.predictions(), problem.target()) {
            (Predictions::Values(values), Target::Values(target)) => {
                in_values(problem, values, target)
            }
            _ => in_classes(problem),
        }
    }
}

fn in_classes(problem: &Problem) -> Option<Memorised> {
    let votes = problem.votes().ok()?;
    let mut misses = vec![0; votes.rows()];
    (0..votes.members())
        .flat_map(|member| votes.wrong_rows(member))
        .for_each(|row| misses[row] += 1);
    // A few easy rows can all be right by merit.
    if votes.rows() >= 100 && votes.members() >= 10 && misses.iter().all(|&misses| misses == 0) {
        return Some(Memorised::Perfect);
    }
    no_hard_rows(&misses, votes.members()).filter(|_| !are_missed_together(votes, &misses))
}

/// Whether the members that miss one hard row mostly miss a certain other one too, as they do
/// unseen rows that are alike. Bootstraps leave rows out independently, so of those that miss a
/// memorised row at most 37% miss another, give or take chance.
fn are_missed_together(votes: &Votes, misses: &[usize]) -> bool {
    let members = votes.members();
    let mut rows: Vec<usize> =
        (0..misses.len()).filter(|&row| 10 * misses[row] >= members).collect();
    rows.sort_by_key(|&row| Reverse(misses[row]));
    rows.truncate(HARDEST_ROWS);
    let missed_by = |&row: &usize| -> Vec<bool> {
        (0..members).map(|member| votes.labels(member)[row] != votes.truth()[row]).collect()
    };
    let hardest: Vec<_> = rows.iter().map(|row| (misses[*row] as f64, missed_by(row))).collect();
    // Twins among the training rows are missed together too, but seldom: both must be left out.
    let mut hard = hardest.iter().filter(|(count, _)| 4.0 * count >= members as f64);
    hard.any(|(count, these)| {
        hardest.iter().filter(|(_, those)| those != these).any(|(their_count, those)| {
            let both = these.iter().zip(those).filter(|&(a, b)| a & b).count() as f64;
            let share = OUT_OF_BAG.max(their_count / members as f64);
            both >= 0.65 * count
                && both - share * count > 3.8 * (count * share * (1.0 - share)).sqrt()
        })
    })
}

fn in_values(problem: &Problem, values: ArrayView2<f64>, target: &[f64]) -> Option<Memorised> {
    let mut sorted = target.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let distinct = sorted.chunk_by(|a, b| a == b).count();
    let is_unique = |y: f64| sorted.get(sorted.partition_point(|&other| other < y) + 1) != Some(&y);
    let range = sorted[sorted.len() - 1] - sorted[0];
    if distinct >= 10 && problem.member_errors().iter().all(|error| error.sqrt() <= 1e-13 * range) {
        return Some(Memorised::Perfect);
    }

    let members: Vec<usize> =
        (0..problem.members()).step_by(problem.members().div_ceil(SAMPLE.1)).collect();
    let (mut misses, mut unique_misses, mut unique_gaps) = (Vec::new(), Vec::new(), Vec::new());
    for (row, &y) in target.iter().enumerate().step_by(target.len().div_ceil(SAMPLE.0)) {
        let column = values.column(problem.row_positions().position(row));
        let tolerance = ROUNDING * y.abs().min(range);
        let gaps: Vec<f64> =
            members.iter().map(|&m| (column[m] - y).abs()).filter(|&gap| gap > tolerance).collect();
        misses.push(gaps.len());
        if is_unique(y) {
            unique_misses.push(gaps.len());
            unique_gaps.extend(gaps);
        }
    }
    exact_hits(&unique_misses, members.len(), distinct)
        .filter(|_| stand_apart(&mut unique_gaps, ROUNDING * range))
        .or_else(|| no_hard_rows(&misses, members.len()))
}

/// A member can hit a value that only one row has by chance, but rarely, and on few such rows.
fn exact_hits(misses: &[usize], members: usize, distinct: usize) -> Option<Memorised> {
    let share = 1.0 - misses.iter().sum::<usize>() as f64 / (misses.len() * members) as f64;
    let beyond_chance = (10.0 / distinct as f64).clamp(0.03, 1.0 / 3.0);
    let rows_hit = misses.iter().filter(|&&misses| misses < members).count();
    (rows_hit >= 10 && 3 * rows_hit >= misses.len() && share >= beyond_chance)
        .then_some(Memorised::ExactHits(share))
}

/// Whether the misses are far larger than the finest step in the numbers. If they are not, the hits
/// are merely accurate predictions that were rounded.
fn stand_apart(gaps: &mut [f64], tolerance: f64) -> bool {
    let finest = gaps.iter().copied().fold(f64::INFINITY, f64::min).max(tolerance);
    !gaps.is_empty()
        && *gaps.select_nth_unstable_by(gaps.len() / 2, f64::total_cmp).1 > 20.0 * finest
}

/// Where rows differ in difficulty, unseen ones include some that most members miss. A memorised row
/// can be missed only by the members whose sample left it out.
fn no_hard_rows(misses: &[usize], members: usize) -> Option<Memorised> {
    let shares = || misses.iter().map(|&misses| misses as f64 / members as f64);
    let binomial_variance = |share: f64| share * (1.0 - share) / members as f64;
    let rows_from = |least: f64| shares().filter(|&share| share >= least).count();
    let (disputed, near_limit) = (rows_from(0.1), rows_from(0.25));
    let beyond_limit = rows_from(OUT_OF_BAG + 3.5 * binomial_variance(OUT_OF_BAG).sqrt());

    let mean = shares().sum::<f64>() / misses.len() as f64;
    let variance = shares().map(|share| square(share - mean)).sum::<f64>() / misses.len() as f64;
    let rows_differ = variance > 2.0 * binomial_variance(mean);
    let enough = members >= 20 && disputed >= 30 && near_limit >= 3;
    (enough && rows_differ && 200 * beyond_limit < disputed)
        .then_some(Memorised::NoHardRows(disputed))
}
