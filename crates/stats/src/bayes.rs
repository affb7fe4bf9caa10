//! The Bayesian signed-rank test (Benavoli, Corani, Mangili, Zaffalon and Ruggeri 2014).
//!
//! Each draw from the posterior gives the differences, and a made-up one of zero, weights from a
//! Dirichlet distribution. It then measures what share of all pairs of differences has its mean below,
//! within and above the region of practical equivalence.

use std::f64::consts::PI;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::ties::Rounded;
use crate::{Differences, Error};

/// Draws are made in blocks, each from a stream of its own, so the threads do not matter.
const BLOCK: usize = 50;
const SEED: u64 = 2014;

/// A region of practical equivalence: differences up to this size, to either side, do not matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rope(f64);

impl Rope {
    /// Checks that the size is finite and not negative.
    pub fn new(size: f64) -> Result<Self, Error> {
        if (0.0..f64::INFINITY).contains(&size) { Ok(Self(size)) } else { Err(Error::Rope(size)) }
    }

    /// The size.
    pub fn get(self) -> f64 {
        self.0
    }
}

/// The chances of the three places that a difference can have. They sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odds {
    /// The first method's score is lower by more than the [`Rope`].
    pub below: f64,
    /// The two are practically equivalent.
    pub within: f64,
    /// The first's is higher by more than that.
    pub above: f64,
}

/// The posterior of the Bayesian signed-rank test for one pair of methods. Its draws are seeded, and
/// the same in every call.
#[derive(Clone, Debug)]
pub struct SignedRank {
    /// The differences in increasing order, with the made-up one.
    places: Vec<Place>,
}

#[derive(Clone, Debug)]
struct Place {
    /// Which weight it takes. That goes by its size, so that neither the order of the data sets nor
    /// that of the two methods changes the result.
    weight: usize,
    /// How many differences make with this one a mean that is below the region's lower edge, that is
    /// not above it, and the same for the upper edge.
    partners: [usize; 4],
}

/// One number for each draw of a block.
type Lanes = [f64; BLOCK];

impl SignedRank {
    /// The draws behind [`odds`](Self::odds), which leave a standard error of at most 0.0023.
    pub const DRAWS: usize = 50_000;

    /// The posterior under a prior of strength 0.5 at zero.
    pub fn new(differences: &Differences, rope: Rope) -> Self {
        let mut by_size = differences.0.clone();
        by_size.sort_by(|a, b| {
            a.value.abs().total_cmp(&b.value.abs()).then(a.value.total_cmp(&b.value))
        });
        by_size.insert(0, Rounded { value: 0.0, slack: 0.0 });
        let mut sorted: Vec<(usize, Rounded)> = by_size.into_iter().enumerate().collect();
        sorted.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
        // A mean that only rounding keeps from an edge is on it, and counts half to either side.
        let slack = sorted.iter().map(|(_, difference)| difference.slack).fold(0.0, f64::max);
        let place = |&(weight, own): &(usize, Rounded)| {
            let mean = |(_, other): &(usize, Rounded)| own.value.midpoint(other.value);
            let below = |edge: f64| sorted.partition_point(|other| mean(other) < edge - slack);
            let up_to = |edge: f64| sorted.partition_point(|other| mean(other) <= edge + slack);
            Place {
                weight,
                partners: [below(-rope.0), up_to(-rope.0), below(rope.0), up_to(rope.0)],
            }
        };
        Self { places: sorted.iter().map(place).collect() }
    }

    /// The share of the draws in which each place is the likeliest.
    pub fn odds(&self) -> Odds {
        Self::odds_of_all(std::slice::from_ref(self))[0]
    }

    /// The [`odds`](Self::odds) of each, much faster than one by one, since they share the weights.
    pub fn odds_of_all(tests: &[Self]) -> Vec<Odds> {
        let add_block = |mut wins: Vec<[usize; 2]>, block| {
            let (weights, mut sums) = (weights(block, tests), Vec::new());
            for (test, [below, above]) in tests.iter().zip(&mut wins) {
                for draw in test.block(&weights, &mut sums) {
                    *below += usize::from(draw.below > draw.within.max(draw.above));
                    *above += usize::from(draw.above > draw.within.max(draw.below));
                }
            }
            wins
        };
        let none = || vec![[0, 0]; tests.len()];
        let wins =
            (0..Self::DRAWS / BLOCK).into_par_iter().fold(none, add_block).reduce(none, |a, b| {
                a.iter().zip(b).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]).collect()
            });
        let share = |draws: usize| draws as f64 / Self::DRAWS as f64;
        let odds = |[below, above]: [usize; 2]| Odds {
            below: share(below),
            within: share(Self::DRAWS - below - above),
            above: share(above),
        };
        wins.into_iter().map(odds).collect()
    }

    /// The draws themselves, without end.
    pub fn draws(&self) -> impl Iterator<Item = Odds> {
        let alone = std::slice::from_ref(self);
        (0..).flat_map(|block| self.block(&weights(block, alone), &mut Vec::new()))
    }

    /// The first `count` [draws](Self::draws) of each, much faster than one by one.
    pub fn draws_of_all(tests: &[Self], count: usize) -> Vec<Vec<Odds>> {
        let of_block = |block| {
            let (weights, mut sums) = (weights(block, tests), Vec::new());
            Vec::from_iter(tests.iter().map(|test| test.block(&weights, &mut sums)))
        };
        let blocks: Vec<_> = (0..count.div_ceil(BLOCK)).into_par_iter().map(of_block).collect();
        let of_test =
            |test: usize| blocks.iter().flat_map(|block| block[test]).take(count).collect();
        (0..tests.len()).map(of_test).collect()
    }

    /// `sums` is room for the running sums of the weights, which make a draw take linear time.
    fn block(&self, weights: &[Lanes], sums: &mut Vec<Lanes>) -> [Odds; BLOCK] {
        let mut total = [0.0; BLOCK];
        sums.clear();
        sums.push(total);
        for place in &self.places {
            total.iter_mut().zip(&weights[place.weight]).for_each(|(sum, weight)| *sum += weight);
            sums.push(total);
        }
        let (mut below, mut above) = ([0.0; BLOCK], [0.0; BLOCK]);
        for place in &self.places {
            let (weight, [a, b, c, d]) =
                (&weights[place.weight], place.partners.map(|count| &sums[count]));
            for i in 0..BLOCK {
                below[i] += weight[i] * (a[i] + b[i]);
                above[i] += weight[i] * ((total[i] - c[i]) + (total[i] - d[i]));
            }
        }
        std::array::from_fn(|i| {
            let all = 2.0 * total[i] * total[i];
            let (below, above) = (below[i] / all, above[i] / all);
            Odds { below, within: (1.0 - (below + above)).max(0.0), above }
        })
    }
}

/// Gamma draws, which over their sum are a Dirichlet draw: of shape 1/2 for the made-up difference,
/// and 1 for the others.
fn weights(block: usize, tests: &[SignedRank]) -> Vec<Lanes> {
    let count = tests.iter().map(|test| test.places.len()).max().unwrap_or(0);
    let mut random = ChaCha8Rng::seed_from_u64(SEED);
    random.set_stream(block as u64);
    let mut draw = |is_prior: bool| {
        let exponential = -libm::log1p(-random.r#gen::<f64>());
        // Half the square of a normal draw, by Box and Muller's method.
        let cosine = if is_prior { libm::cos(PI * random.r#gen::<f64>()) } else { 1.0 };
        exponential * cosine * cosine
    };
    (0..count).map(|weight| std::array::from_fn(|_| draw(weight == 0))).collect()
}
