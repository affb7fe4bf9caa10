//! Wilcoxon's signed-rank test, and the effect sizes that go with it.

use std::sync::OnceLock;

use crate::special::normal_below;
use crate::ties::{Rounded, ranks};
use crate::{Alpha, Differences, Interval};

/// The result of Wilcoxon's signed-rank test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wilcoxon {
    /// The sum of the ranks of the positive differences.
    pub positive: f64,
    /// The sum of the ranks of the negative differences.
    pub negative: f64,
    /// The two-sided p-value.
    pub p: f64,
    /// Whether `p` is from the exact distribution, and not from the normal approximation.
    pub exact: bool,
}

impl Wilcoxon {
    /// The most non-zero differences for which the distribution is counted, at a cubic cost.
    pub const EXACT_LIMIT: usize = 500;

    /// The lowest p-value that this many pairs can give.
    pub fn lowest_p(pairs: usize) -> f64 {
        libm::exp2(1.0 - pairs as f64).min(1.0)
    }

    /// The rank-biserial correlation: from -1 if all differences are negative to 1 if all are
    /// positive.
    pub fn rank_biserial(&self) -> f64 {
        match self.positive + self.negative {
            0.0 => 0.0,
            total => (self.positive - self.negative) / total,
        }
    }
}

impl Differences {
    /// Wilcoxon's signed-rank test.
    ///
    /// Zeros are dropped and tied differences share their mean rank. The p-value is exact for those
    /// ranks, up to [`Wilcoxon::EXACT_LIMIT`] differences.
    pub fn wilcoxon(&self) -> Wilcoxon {
        let nonzero = || self.0.iter().filter(|difference| difference.value != 0.0);
        let size = |&Rounded { value, slack }| Rounded { value: f64::abs(value), slack };
        let ranks = ranks(&nonzero().map(size).collect::<Vec<_>>());
        let (mut positive, mut negative) = (0.0_f64, 0.0);
        for (difference, rank) in nonzero().zip(&ranks) {
            if difference.value > 0.0 {
                positive += rank;
            } else {
                negative += rank;
            }
        }
        let exact = ranks.len() <= Wilcoxon::EXACT_LIMIT;
        let tail = if exact { exact_tail } else { normal_tail };
        Wilcoxon {
            positive,
            negative,
            p: (2.0 * tail(&ranks, positive.min(negative))).min(1.0),
            exact,
        }
    }

    /// The shift of Hodges and Lehmann: the median of the means of all pairs of differences, each
    /// with itself included. It is NaN if there are none.
    pub fn shift(&self) -> f64 {
        let means = PairMeans::new(self);
        match means.count() {
            0 => f64::NAN,
            count => means.nth((count - 1) / 2).midpoint(means.nth(count / 2)),
        }
    }

    /// The confidence interval for the [`shift`](Self::shift), if there are enough differences for
    /// one. Without ties and zeros, it holds the shifts that the test does not reject; with them it
    /// is cautious.
    pub fn shift_interval(&self, alpha: Alpha) -> Option<Interval> {
        let (means, pairs) = (PairMeans::new(self), self.0.len());
        let is_rejected = |tail: f64| alpha.rejects(2.0 * tail);
        let rejected = match untied_tails(pairs) {
            Some(tails) => tails.partition_point(|&tail| is_rejected(tail)),
            None => {
                let ranks: Vec<f64> = (1..=pairs).map(|rank| rank as f64).collect();
                let is_kept = |statistic: u64| !is_rejected(normal_tail(&ranks, statistic as f64));
                first_where(0, means.count() as u64 / 2, is_kept) as usize
            }
        };
        let low = means.nth(rejected.checked_sub(1)?);
        Some(Interval { low, high: means.nth(means.count() - rejected) })
    }
}

/// Walsh's averages. They are counted and never listed, since their number is quadratic.
struct PairMeans {
    sorted_halves: Vec<f64>,
}

impl PairMeans {
    fn new(differences: &Differences) -> Self {
        let mut sorted_halves: Vec<f64> = differences.values().map(|value| value / 2.0).collect();
        sorted_halves.sort_by(f64::total_cmp);
        Self { sorted_halves }
    }

    fn count(&self) -> usize {
        self.sorted_halves.len() * (self.sorted_halves.len() + 1) / 2
    }

    /// How many means are at most `limit`, the highest of those, and the lowest of the others.
    fn part_at(&self, limit: f64) -> (usize, f64, f64) {
        let (halves, mut count) = (&self.sorted_halves, 0);
        let (mut below, mut above) = (f64::NEG_INFINITY, f64::INFINITY);
        let (mut low, mut end) = (0, halves.len());
        while low < end {
            let mean = halves[low] + halves[end - 1];
            if mean <= limit {
                (count, below, low) = (count + end - low, below.max(mean), low + 1);
            } else {
                (above, end) = (above.min(mean), end - 1);
            }
        }
        (count, below, above)
    }

    /// The mean at this place in increasing order, by bisection between means.
    fn nth(&self, place: usize) -> f64 {
        let halves = &self.sorted_halves;
        let (mut low, mut high) = (2.0 * halves[0], 2.0 * halves[halves.len() - 1]);
        while low < high {
            let (count, below, above) = self.part_at(low.midpoint(high).min(high.next_down()));
            (low, high) = if count > place { (low, below) } else { (above, high) };
        }
        // Adding zero turns -0 into 0.
        low + 0.0
    }
}

/// The first number from `low` at which `holds` does, given that it goes on holding up to `high`.
fn first_where(mut low: u64, mut high: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

/// The share of all subsets of `ranks` whose sum is at most `statistic`.
fn exact_tail(ranks: &[f64], statistic: f64) -> f64 {
    let whole = ranks.iter().all(|rank| rank.fract() == 0.0);
    let steps = |rank: f64| (if whole { rank } else { 2.0 * rank }) as usize;
    let mut ranks: Vec<usize> = ranks.iter().map(|&rank| steps(rank)).collect();
    ranks.sort_unstable();
    let is_untied = whole && ranks.iter().copied().eq(1..=ranks.len());
    match is_untied.then(|| untied_tails(ranks.len())).flatten() {
        Some(untied) => untied[steps(statistic)],
        None => tails(&ranks, steps(statistic))[steps(statistic)],
    }
}

/// The [`tails`] of the ranks from 1 to `pairs`, up to the middle. Every pair of methods in a table
/// needs the same ones, so they are counted once.
fn untied_tails(pairs: usize) -> Option<&'static [f64]> {
    static COUNTED: [OnceLock<Vec<f64>>; Wilcoxon::EXACT_LIMIT + 1] =
        [const { OnceLock::new() }; _];
    let count = || tails(&Vec::from_iter(1..=pairs), pairs * (pairs + 1) / 4);
    Some(COUNTED.get(pairs)?.get_or_init(count))
}

/// For each sum up to `most`, the share of all subsets of the sorted ranks that do not exceed it.
fn tails(ranks: &[usize], most: usize) -> Vec<f64> {
    let mut subsets = vec![0.0; most + 1];
    subsets[0] = 1.0;
    let mut before = Vec::with_capacity(subsets.len());
    let mut reach = 1;
    for &rank in ranks.iter().filter(|&&rank| rank <= most) {
        reach = subsets.len().min(reach + rank);
        before.clear();
        before.extend_from_slice(&subsets[..reach - rank]);
        for (count, without) in subsets[rank..].iter_mut().zip(&before) {
            *count += without;
        }
    }
    let (all, mut so_far) = (libm::exp2(ranks.len() as f64), 0.0);
    for count in &mut subsets {
        so_far += *count;
        *count = so_far / all;
    }
    subsets
}

fn normal_tail(ranks: &[f64], statistic: f64) -> f64 {
    let mean = ranks.iter().sum::<f64>() / 2.0;
    let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
    normal_below((statistic - mean) / variance.sqrt())
}
