//! The best place to cut a node's rows, given a small key for each.
//!
//! There are three ways to the same scores, and the cheapest is taken: comparing all pairs of a few
//! rows, a histogram of the keys, or sorting if that histogram would be almost empty.

use secateur_core::maths::square;

use super::pairs::{FEW, Lanes};
use super::targets::Targets;
use crate::tree::bins::MAX_BINS;
use crate::tree::sum::{LANES, Sum, accumulate};

/// A histogram is used if it has at most this many slots, over all outputs, for each row.
const SLOTS_A_ROW: usize = 24;
/// The score of a cut that is not allowed.
pub(super) const REFUSED: f32 = -1.0;

#[derive(Clone, Copy)]
pub(super) struct Boundary {
    /// Comparable within a node, and never negative.
    pub score: f32,
    /// The keys on either side.
    pub low: u16,
    pub high: u16,
    pub low_weight: i32,
}

/// A cut after a key, as its score, that key and the low side's weight.
pub(super) type Found = Option<(f32, u16, i32)>;

pub(super) struct Finder {
    min_leaf: i32,
    /// Zeros between uses.
    counts: Box<[Sum; MAX_BINS + 1]>,
    /// Running totals: of all the rows, and of one class.
    totals: [Vec<Sum>; 2],
    scores: Vec<f32>,
    lanes: Lanes,
}

impl Finder {
    pub fn new(min_leaf: usize) -> Self {
        Self {
            min_leaf: min_leaf.try_into().unwrap_or(i32::MAX),
            counts: Box::new([Sum::ZERO; _]),
            totals: Default::default(),
            scores: Vec::new(),
            lanes: Lanes::default(),
        }
    }

    /// The best boundary among keys from `least` to `most`, if it scores above `rival`.
    #[inline(always)]
    pub fn best(
        &mut self,
        node: &Targets,
        keys: &[u16],
        [least, most]: [u16; 2],
        rival: f32,
    ) -> Option<Boundary> {
        let slots = (usize::from(most - least) + LANES) * (1 + node.others.len());
        let (score, low, low_weight) = match keys.len() {
            rows @ ..=FEW if rows * rows <= 256 + 8 * slots => {
                self.by_pairs(node, keys, most, rival)
            }
            rows if slots <= SLOTS_A_ROW * rows => {
                self.by_histogram(node, keys, [least, most], rival)
            }
            _ => self.by_sorting(node, keys, rival),
        }?;
        let gap = keys.iter().fold(u16::MAX, |gap, key| gap.min(key.wrapping_sub(low + 1)));
        Some(Boundary { score, low, high: low + 1 + gap, low_weight })
    }

    /// The boundary between keys of 0 and of 1, if it scores above `rival`.
    #[inline(always)]
    pub fn only(&self, node: &Targets, keys: &[u16], rival: f32) -> Option<Boundary> {
        let all = low_sum(&node.rows, keys);
        let excess = |amount: i32, mean: f32| amount as f32 - all.weight() as f32 * mean;
        let mut squares = squared(excess(all.amount(), node.mean));
        for class in &node.others {
            let own = low_sum(&node.rows[class.rows.clone()], &keys[class.rows.clone()]);
            squares += squared(excess(own.weight(), class.mean));
        }
        let score = self.score(node, squares, all.weight());
        (score > rival).then_some(Boundary { score, low: 0, high: 1, low_weight: all.weight() })
    }

    #[inline(always)]
    fn score(&self, node: &Targets, squares: f32, low: i32) -> f32 {
        let score = squares / (low as f32 * (node.weight - low) as f32);
        if low.min(node.weight - low) >= self.min_leaf { score } else { REFUSED }
    }

    #[inline(always)]
    fn by_pairs(&mut self, node: &Targets, keys: &[u16], most: u16, rival: f32) -> Found {
        self.lanes.best(node, keys, most, self.min_leaf, rival)
    }

    #[inline(always)]
    fn by_histogram(
        &mut self,
        node: &Targets,
        keys: &[u16],
        [least, most]: [u16; 2],
        rival: f32,
    ) -> Found {
        let bins = usize::from(least)..usize::from(most) + 1;
        let (len, mut scores) =
            (bins.len().next_multiple_of(LANES), std::mem::take(&mut self.scores));
        if scores.len() < len {
            scores.resize(len, 0.0);
            self.totals.iter_mut().for_each(|totals| totals.resize(len, Sum::ZERO));
        }
        let [all, own] = self.totals.each_mut().map(|totals| &mut totals[..len]);
        count(&node.rows, keys, &mut self.counts);
        accumulate(&mut self.counts[bins.clone()], all);
        for (square, low) in scores.iter_mut().zip(&*all) {
            *square = squared(low.amount() as f32 - low.weight() as f32 * node.mean);
        }
        for class in &node.others {
            count(&node.rows[class.rows.clone()], &keys[class.rows.clone()], &mut self.counts);
            accumulate(&mut self.counts[bins.clone()], own);
            for ((square, low), own) in scores.iter_mut().zip(&*all).zip(&*own) {
                *square += squared(own.weight() as f32 - low.weight() as f32 * class.mean);
            }
        }
        let all = &self.totals[0][..len];
        for (score, low) in scores.iter_mut().zip(all) {
            *score = self.score(node, *score, low.weight());
        }
        let found = highest(&scores[..len], rival).map(|best| {
            let places = scores.iter().zip(0..len as u32);
            let first = places.fold(u32::MAX, |first, (&score, at)| {
                first.min(if score.to_bits() == best.to_bits() { at } else { u32::MAX })
            });
            (best, least + first as u16, all[first as usize].weight())
        });
        self.scores = scores;
        found
    }

    /// Expands the squares, so that a row costs the same however many classes there are.
    fn by_sorting(&self, node: &Targets, keys: &[u16], rival: f32) -> Found {
        let mut outputs = vec![0; keys.len()];
        let mut means = vec![f64::from(node.mean)];
        for class in &node.others {
            outputs[class.rows.clone()].fill(means.len());
            means.push(class.mean.into());
        }
        let mut order =
            Vec::from_iter(keys.iter().zip(0..).map(|(&key, at)| u64::from(key) << 32 | at));
        order.sort_unstable();
        let mean_squares: f64 = means.iter().copied().map(square).sum();
        let (mut amounts, mut squares, mut products) = (vec![0.0; means.len()], 0.0, 0.0);
        let (mut best, mut low) = ((rival, 0, 0), 0);
        for &[this, next] in order.array_windows() {
            let (row, output) = (node.rows[this as u32 as usize], outputs[this as u32 as usize]);
            let amount = f64::from(if output == 0 { row.amount() } else { row.weight() });
            squares += amount * (2.0 * amounts[output] + amount);
            products += amount * means[output];
            amounts[output] += amount;
            low += row.weight();
            let excesses =
                squares + f64::from(low) * (f64::from(low) * mean_squares - 2.0 * products);
            let score = self.score(node, excesses.max(0.0) as f32, low);
            if (score > best.0) & (this >> 32 != next >> 32) {
                best = (score, (this >> 32) as u16, low);
            }
        }
        (best.0 > rival).then_some(best)
    }
}

#[inline(always)]
fn squared(x: f32) -> f32 {
    x * x
}

#[inline(always)]
fn low_sum(rows: &[Sum], keys: &[u16]) -> Sum {
    rows.iter()
        .zip(keys)
        .fold(Sum::ZERO, |sum, (&row, &key)| sum + if key == 0 { row } else { Sum::ZERO })
}

#[inline(always)]
fn count(rows: &[Sum], keys: &[u16], counts: &mut [Sum; MAX_BINS + 1]) {
    for (&row, &key) in rows.iter().zip(keys) {
        let count = &mut counts[usize::from(key) & MAX_BINS];
        *count = *count + row;
    }
}

/// The highest score, if it is above `rival`.
#[inline(always)]
fn highest(scores: &[f32], rival: f32) -> Option<f32> {
    // The bits order as the scores do, and their maximum vectorises.
    let bits = scores.iter().fold(i32::MIN, |highest, score| highest.max(score.to_bits() as i32));
    Some(f32::from_bits(bits as u32)).filter(|&score| score > rival)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::{Seed, Target};

    #[test]
    fn the_three_ways_agree() {
        let mut rng = Seed::new(1).rng();
        for classes in (1..6).cycle().take(200) {
            let mut draw = |most: u32| Vec::from_iter((0..60).map(|_| rng.gen_range(0..most)));
            let counts = Vec::from_iter(draw(3).iter().map(|count| count + 1));
            let keys = Vec::from_iter(draw(30).iter().map(|&key| key as u16 + 5));
            let values = Vec::from_iter(draw(1000).into_iter().map(f64::from));
            let mut labels = Vec::from_iter(draw(classes).iter().map(|&label| label as usize));
            labels.sort_unstable();
            let target = match classes {
                1 => Target::Values(&values),
                _ => Target::Classes { labels: &labels, count: 5 },
            };
            let (mut node, mut finder) = (Targets::new(target, &counts), Finder::new(7));
            assert!(node.read(&Vec::from_iter(0..60)));
            let pairs =
                finder.by_pairs(&node, &keys, *keys.iter().max().unwrap(), REFUSED).unwrap();
            let counted = finder.by_histogram(&node, &keys, [5, 34], REFUSED).unwrap();
            let sorted = finder.by_sorting(&node, &keys, REFUSED).unwrap();
            let sides = Vec::from_iter(keys.iter().map(|&key| u16::from(key > sorted.1)));
            for score in [counted.0, sorted.0, finder.only(&node, &sides, REFUSED).unwrap().score] {
                assert!((score / pairs.0 - 1.0).abs() < 1e-4);
            }
        }
    }
}
