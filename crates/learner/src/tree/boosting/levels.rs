//! Splits on sets of levels, which are ordered by their mean slope and then cut like numbers.

use rand_chacha::ChaCha8Rng;

use super::scan::Scan;
use crate::tree::below;
use crate::tree::bins::Column;
use crate::tree::grow::{Low, heavier};
use crate::tree::sum::{LANES, Sum};

/// The levels of one input in one node.
#[derive(Default)]
pub(super) struct LevelOrder {
    /// For each bin, how far its mean slope is above the node's, after smoothing.
    means: Vec<[f32; LANES]>,
    /// The bins that hold rows, in the low bits of keys that sort as their means do.
    keys: Vec<i64>,
}

impl LevelOrder {
    /// The score of the best cut, or of a random one, and the number of levels before it, if it
    /// beats the `rival`.
    ///
    /// Each level is taken to have `smoothing` more curvature at the node's mean. That also lowers
    /// the score, so that many rare levels do not win by chance.
    #[inline(always)]
    pub fn cut(
        &mut self,
        scan: &Scan,
        sums: &[Sum],
        smoothing: f32,
        rival: f32,
        rng: Option<&mut ChaCha8Rng>,
    ) -> Option<(f32, usize)> {
        let total = scan.total.weight() as f32;
        let overall = scan.total.amount() as f32 / total;
        let (mut excesses, mut squares) = ([0.0; LANES], [0.0; LANES]);
        self.means.resize(self.means.len().max(sums.len() / LANES), [0.0; LANES]);
        for (means, sums) in self.means.iter_mut().zip(sums.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                let (slope, curvature) = (sums[lane].amount() as f32, sums[lane].weight() as f32);
                means[lane] = (slope - overall * curvature) / (curvature + smoothing.max(1e-3));
                excesses[lane] += means[lane] * curvature;
                squares[lane] += means[lane] * means[lane] * curvature;
            }
        }
        if scan.bound(total_of(squares)) <= rival {
            return None;
        }
        let means = self.means.as_flattened();
        self.keys.clear();
        for (bin, _) in sums.iter().enumerate().filter(|(_, sum)| sum.weight() > 0) {
            let bits = means[bin].to_bits() as i32;
            self.keys.push(i64::from(bits ^ (bits >> 31 & i32::MAX)) << 16 | bin as i64);
        }
        self.keys.sort_unstable();

        let (cuts, centre) = (self.keys.len() - 1, total_of(excesses) / total);
        let only = rng.map(|rng| below(cuts, rng));
        let (mut best, mut excess, mut curvature) = ((rival, 0), 0.0, 0);
        for (at, &key) in self.keys[..cuts].iter().enumerate() {
            let bin = usize::from(key as u16);
            excess += (means[bin] - centre) * sums[bin].weight() as f32;
            curvature += sums[bin].weight();
            let score = scan.score_of_excess(excess, curvature);
            if score > best.0 && only.is_none_or(|only| only == at) {
                best = (score, at + 1);
            }
        }
        (best.1 > 0).then_some(best)
    }

    /// Parts the first `count` levels of the last order from the rest, and sums the low side.
    pub fn part(&self, count: usize, sums: &[Sum], column: &Column, total: Sum) -> (Low, Sum) {
        let bins = Vec::from_iter(self.keys.iter().map(|&key| key as u16));
        let first = bins[..count].iter().map(|&bin| sums[usize::from(bin)]).sum::<Sum>();
        let low =
            Low::among(&bins, count, column, heavier(first.weight(), (total - first).weight()));
        let lists_first = matches!(&low, Low::Among(listed) if listed[0] == bins[0]);
        (low, if lists_first { first } else { total - first })
    }
}

/// Adds halves, which vectorises.
#[inline(always)]
fn total_of(mut lanes: [f32; LANES]) -> f32 {
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|lane| lanes[lane] += lanes[lane + half]);
    }
    lanes[0]
}
