//! Wilcoxon's signed-rank test.

use statrs::function::erf::erfc;

use crate::Differences;
use crate::ties::{Rounded, ranks};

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
        (1.0 - pairs as f64).exp2().min(1.0)
    }
}

impl Differences {
    /// Wilcoxon's signed-rank test.
    ///
    /// Zeros are dropped and tied differences share their mean rank. The p-value is exact for those
    /// ranks, up to [`Wilcoxon::EXACT_LIMIT`] differences.
    pub fn wilcoxon(&self) -> Wilcoxon {
        let nonzero = || self.0.iter().filter(|difference| difference.value != 0.0);
        let size = |&Rounded { value, slack }| {
            let value = value.abs();
            Rounded { value, slack }
        };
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
}

/// The share of all subsets of `ranks` whose sum is at most `statistic`.
fn exact_tail(ranks: &[f64], statistic: f64) -> f64 {
    let whole = ranks.iter().all(|rank| rank.fract() == 0.0);
    let steps = |rank: f64| (if whole { rank } else { 2.0 * rank }) as usize;
    let mut ranks: Vec<usize> = ranks.iter().map(|&rank| steps(rank)).collect();
    ranks.sort_unstable();

    let mut subsets = vec![0.0; steps(statistic) + 1];
    subsets[0] = 1.0;
    let mut before = Vec::with_capacity(subsets.len());
    let mut reach = 1;
    for &rank in ranks.iter().filter(|&&rank| rank <= steps(statistic)) {
        reach = subsets.len().min(reach + rank);
        before.clear();
        before.extend_from_slice(&subsets[..reach - rank]);
        for (count, without) in subsets[rank..].iter_mut().zip(&before) {
            *count += without;
        }
    }
    subsets.iter().sum::<f64>() / (ranks.len() as f64).exp2()
}

fn normal_tail(ranks: &[f64], statistic: f64) -> f64 {
    let mean = ranks.iter().sum::<f64>() / 2.0;
    let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
    erfc((mean - statistic) / (2.0 * variance).sqrt()) / 2.0
}
