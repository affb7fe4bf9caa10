//! Members on bootstrap samples, or on all the rows.

use rand::Rng;

use crate::{Draws, Error, Learner, Pool, Samples, Seed, Trainer, Watch};

/// One member, trained on every row once.
pub fn single(learner: &dyn Learner, samples: &Samples, seed: u64) -> Result<Pool, Error> {
    single_watched(learner, samples, seed, Watch::default())
}

/// [`single`], which `watch` may cancel.
pub fn single_watched(
    learner: &dyn Learner,
    samples: &Samples,
    seed: u64,
    watch: Watch,
) -> Result<Pool, Error> {
    let draw = |_| (None, Seed::new(seed).with("single"));
    Trainer::new(samples, watch).train(learner, Draws { count: 1, draw: &draw })
}

/// Bagging (Breiman 1996): `members` members, each trained on a [`bootstrap`] sample of its own.
///
/// The members are trained in parallel and do not depend on the number of threads. A smaller bag
/// is the start of a larger one with the same seed.
pub fn bag(
    learner: &dyn Learner,
    samples: &Samples,
    members: usize,
    seed: u64,
) -> Result<Pool, Error> {
    bag_watched(learner, samples, members, seed, Watch::default())
}

/// [`bag`], which `watch` may cancel. Its progress counts members.
pub fn bag_watched(
    learner: &dyn Learner,
    samples: &Samples,
    members: usize,
    seed: u64,
    watch: Watch,
) -> Result<Pool, Error> {
    let rows = samples.rows();
    let draw = |member| {
        (Some(bootstrap(rows, seed, member)), Seed::new(seed).with("member").index(member))
    };
    Trainer::new(samples, watch).train(learner, Draws { count: members, draw: &draw })
}

/// How often each of `rows` rows occurs in the sample of one member of [`bag`].
///
/// A row with a count of 0 is out of that member's bag.
pub fn bootstrap(rows: usize, seed: u64, member: usize) -> Vec<u32> {
    let mut rng = Seed::new(seed).with("bootstrap").index(member).rng();
    let row = rand::distributions::Uniform::new(0, rows.max(1) as u64);
    let mut counts = vec![0; rows];
    for _ in 0..rows {
        counts[rng.sample(row) as usize] += 1;
    }
    counts
}

/// Each row as often as `counts` says.
pub(crate) fn rows_of(counts: &[u32]) -> Vec<usize> {
    let repeats = |(row, &count): (usize, &u32)| std::iter::repeat_n(row, count as usize);
    counts.iter().enumerate().flat_map(repeats).collect()
}
