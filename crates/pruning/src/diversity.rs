//! How much the members of a subset differ, on a problem's rows.
//!
//! A measure of pairs is the mean over the pairs for which it is defined, and not a number if there
//! is none, as with a single member. The members' weights play no part.

use secateur_core::maths::square;
use secateur_core::simd::{add_scaled, dot, sum, vectorised};

use crate::{Error, Problem, Rule, Selection, Task, Votes};

/// The usual measures of diversity (Kuncheva and Whitaker 2003; Krogh and Vedelsby 1995).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Diversity {
    /// Those of classifiers. Diversity raises the first, and lowers the others.
    Classes {
        /// The share of the rows on which one of a pair is right and the other wrong.
        disagreement: f64,
        /// The share on which both are wrong.
        double_fault: f64,
        /// Yule's Q of being right, from -1 to 1. It is not defined with a member that is always
        /// right, or never.
        q: f64,
        /// Cohen's kappa of the labels.
        kappa: f64,
    },
    /// Those of regressors.
    Values {
        /// Pearson's correlation of a pair's errors. It is not defined if either is constant.
        correlation: f64,
        /// The mean squared distance of the members from their average, which is by how much the
        /// average's mean squared error is below the mean of theirs.
        ambiguity: f64,
    },
}

/// A pair of classifiers, as a point of a kappa-error diagram (Margineantu and Dietterich 1997).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KappaError {
    /// Their positions in the pool.
    pub members: [usize; 2],
    /// Cohen's kappa of their labels.
    pub kappa: f64,
    /// The mean of their error rates.
    pub error: f64,
}

impl Diversity {
    /// The measures of these members of the pool.
    pub fn of(problem: &Problem, members: &[usize]) -> Result<Self, Error> {
        check(problem, members)?;
        match problem.task() {
            Task::Regression => of_values(problem, members),
            Task::Classification => of_classes(problem, members),
        }
    }
}

/// One point for each pair of these members of a pool of classifiers.
pub fn kappa_error_points(problem: &Problem, members: &[usize]) -> Result<Vec<KappaError>, Error> {
    check(problem, members)?;
    let (kappas, errors) = (Kappas::new(problem.votes()?), problem.member_errors());
    let point = |[i, j]: [usize; 2]| {
        problem.checkpoint()?;
        let error = errors[i].midpoint(errors[j]);
        Ok(KappaError { members: [i, j], kappa: kappas.between(i, j), error })
    };
    pairs(members).map(point).collect()
}

fn check(problem: &Problem, members: &[usize]) -> Result<(), Error> {
    Selection::uniform(members.iter().copied(), Rule::Sum)
        .check(problem.members(), Task::Regression)
}

fn pairs(members: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    members.iter().enumerate().flat_map(|(at, &i)| members[at + 1..].iter().map(move |&j| [i, j]))
}

fn of_classes(problem: &Problem, members: &[usize]) -> Result<Diversity, Error> {
    let votes = problem.votes()?;
    let (kappas, rows) = (Kappas::new(votes), votes.rows() as f64);
    let mut sums = [(0.0, 0.0); 4];
    for [i, j] in pairs(members) {
        problem.checkpoint()?;
        let both = votes.both_wrong(i, j) as f64;
        let [only_i, only_j] = [i, j].map(|member| votes.errors(member) as f64 - both);
        let (alike, unlike) = (both * (rows - both - only_i - only_j), only_i * only_j);
        let q = (alike - unlike) / (alike + unlike);
        let measures = [(only_i + only_j) / rows, both / rows, q, kappas.between(i, j)];
        for ((sum, count), measure) in sums.iter_mut().zip(measures).filter(|(_, x)| !x.is_nan()) {
            *sum += measure;
            *count += 1.0;
        }
    }
    let [disagreement, double_fault, q, kappa] = sums.map(|(sum, count)| sum / count);
    Ok(Diversity::Classes { disagreement, double_fault, q, kappa })
}

/// With each member's errors centred and scaled to length 1, the squared length of their sum is
/// their number plus all their correlations. So no pair need be visited.
fn of_values(problem: &Problem, members: &[usize]) -> Result<Diversity, Error> {
    let (residuals, rows) = (problem.residuals()?, problem.rows());
    let (mut average, mut directions) = (vec![0.0; rows], vec![0.0; rows]);
    let (mut spread, mut varying) = (0.0, 0.0);
    for (seen, &member) in members.iter().enumerate() {
        problem.checkpoint()?;
        let errors = residuals.of_members(&[member]);
        // Welford's update, which loses nothing to cancellation among near copies.
        for (average, error) in average.iter_mut().zip(&errors) {
            let step = error - *average;
            *average += step / (seen + 1) as f64;
            spread += step * (error - *average);
        }
        let mean = sum(&errors) / rows as f64;
        let centred = Vec::from_iter(errors.iter().map(|error| error - mean));
        let squares = dot(&centred, &centred);
        if squares > square(1e-12 * mean) * rows as f64 {
            add_scaled(&mut directions, squares.sqrt().recip(), &centred);
            varying += 1.0;
        }
    }
    let pairs = if varying < 2.0 { f64::NAN } else { varying * (varying - 1.0) };
    Ok(Diversity::Values {
        correlation: (dot(&directions, &directions) - varying) / pairs,
        ambiguity: spread / (members.len() * rows) as f64,
    })
}

/// Cohen's kappa between the members of a pool.
pub(crate) struct Kappas<'a> {
    votes: &'a Votes,
    /// For each member, how often it gives each class.
    counts: Vec<Vec<u64>>,
}

impl<'a> Kappas<'a> {
    pub fn new(votes: &'a Votes) -> Self {
        let class_counts = |member| {
            let mut counts = vec![0; votes.classes()];
            votes.labels(member).iter().for_each(|&label| counts[usize::from(label)] += 1);
            counts
        };
        Self { votes, counts: (0..votes.members()).map(class_counts).collect() }
    }

    /// From whole numbers, so that equal values tie. It is 1 if agreement is certain.
    pub fn between(&self, i: usize, j: usize) -> f64 {
        let (a, b, rows) = (self.votes.labels(i), self.votes.labels(j), self.votes.rows() as u64);
        let agreed: u64 = vectorised(
            #[inline(always)]
            || {
                // Counts as narrow as the labels fill the vectors.
                let mut agreed = 0;
                for (a, b) in a.chunks(1 << 15).zip(b.chunks(1 << 15)) {
                    let same = a.iter().zip(b).map(|(a, b)| u16::from(a == b));
                    agreed += u64::from(same.fold(0, u16::wrapping_add));
                }
                agreed
            },
        );
        let by_chance: u64 = self.counts[i].iter().zip(&self.counts[j]).map(|(a, b)| a * b).sum();
        if by_chance == rows * rows {
            return 1.0;
        }
        ((agreed * rows) as f64 - by_chance as f64) / (rows * rows - by_chance) as f64
    }
}
