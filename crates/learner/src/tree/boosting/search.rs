//! The search for a split, in which only the smaller child of each split is counted.

use rand::RngCore;
use rand_chacha::ChaCha8Rng;
use secateur_core::simd::vectorised;
use secateur_core::tree::Side;

use super::BoostingParams;
use super::histogram::Counter;
use super::levels::LevelOrder;
use super::loss::Units;
use super::scan::Scan;
use super::slots::Slots;
use crate::tree::bins::Binned;
use crate::tree::grow::{Cut, Low, Search, heavier};
use crate::tree::sum::Sum;
use crate::tree::{below, draw, share_of};

/// The most slots, of 8 bytes each, in the histograms that wait for their node to be split.
const KEPT_SLOTS: usize = 1 << 24;
/// The least curvature of a leaf, in the loss's own units.
const LEAST_CURVATURE: f64 = 1e-3;

/// What is known of a node.
pub(super) struct Counted {
    pub total: Sum,
    /// The low side's share of the total, once a split is found.
    low: Sum,
    /// Its place among the search's histograms.
    histogram: Option<usize>,
}

pub(super) struct Subtracting<'a> {
    params: &'a BoostingParams,
    binned: &'a Binned,
    slots: &'a Slots,
    rng: ChaCha8Rng,
    /// Each row's slope and curvature.
    pub sums: Vec<Sum>,
    units: Units,
    /// All the inputs, of which the tree may use the first `allowed`.
    inputs: Vec<usize>,
    allowed: usize,
    counter: Counter<'a>,
    histograms: Vec<Vec<Sum>>,
    unused: Vec<usize>,
    levels: LevelOrder,
}

/// The best cut so far.
struct Found {
    input: usize,
    score: f32,
    place: Where,
}

enum Where {
    /// After a bin, which is only looked for if the input wins. The sum is of missing cells sent low.
    After(Option<usize>, Sum),
    Among(Low, Sum),
}

impl<'a> Subtracting<'a> {
    pub fn new(params: &'a BoostingParams, binned: &'a Binned, rng: ChaCha8Rng) -> Self {
        let slots = binned.slots();
        let varies = |&input: &usize| slots.place(input).bins > 1;
        let inputs = Vec::from_iter((0..binned.columns.len()).filter(varies));
        Self {
            params,
            binned,
            slots,
            rng,
            sums: vec![Sum::ZERO; binned.rows],
            units: Units::default(),
            allowed: share_of(inputs.len(), params.feature_share),
            inputs,
            counter: Counter::new(slots),
            histograms: Vec::new(),
            unused: Vec::new(),
            levels: LevelOrder::default(),
        }
    }

    /// Begins a tree on these rows, whose `sums` are in these units.
    pub fn root(&mut self, rows: &[u32], units: Units) -> Counted {
        self.units = units;
        self.unused.clear();
        self.unused.extend((0..self.histograms.len()).rev());
        let allowed = draw(&mut self.inputs, self.allowed, &mut self.rng);
        allowed.sort_unstable();
        self.counter.choose(allowed);
        let histogram = self.count(rows);
        let total = self
            .inputs
            .first()
            .map_or(Sum::ZERO, |&input| self.slots.place(input).total(&self.histograms[histogram]));
        Counted { total, low: Sum::ZERO, histogram: Some(histogram) }
    }

    /// Newton's step for a leaf.
    pub fn step(&self, total: Sum) -> f64 {
        let curvature = f64::from(total.weight()) / self.units.curvature + self.params.l2;
        f64::from(total.amount()) / self.units.slope / curvature.max(LEAST_CURVATURE)
    }

    fn count(&mut self, rows: &[u32]) -> usize {
        let histogram = self.unused.pop().unwrap_or_else(|| {
            self.histograms.push(vec![Sum::ZERO; self.slots.len]);
            self.histograms.len() - 1
        });
        self.counter.count(rows, &self.sums, &mut self.histograms[histogram]);
        histogram
    }

    fn can_split(&self, rows: &[u32]) -> bool {
        rows.len() / 2 >= self.params.min_leaf && self.allowed > 0
    }

    #[inline(always)]
    fn search(&mut self, node: &mut Counted, histogram: usize, rows: usize) -> Option<Cut> {
        let curvature = node.total.weight() as u64;
        let least = (self.params.min_leaf as u64 * curvature).div_ceil(rows as u64) as i32;
        let least = least.max((LEAST_CURVATURE * self.units.curvature) as i32);
        let scan = Scan::new(node.total, least, self.params.l2 * self.units.curvature);
        let smoothing = (self.params.level_smoothing * curvature as f64 / rows as f64) as f32;
        let tried = share_of(self.allowed, self.params.split_share);
        if tried < self.allowed {
            draw(&mut self.inputs[..self.allowed], tried, &mut self.rng);
        }
        let mut best = Found { input: 0, score: 0.0, place: Where::After(None, Sum::ZERO) };
        for &input in &self.inputs[..tried] {
            let (column, place) = (&self.binned.columns[input], self.slots.place(input));
            if place.has_levels {
                continue;
            }
            let sums = &self.histograms[histogram][place.padded()];
            let present = &sums[..usize::from(column.missing)];
            let missing = scan.total - present[present.len() - 1];
            let mut offer = |score, place| {
                if score > best.score {
                    best = Found { input, score, place };
                }
            };
            if self.params.random_thresholds {
                let is_low = missing != Sum::ZERO && self.rng.next_u32() & 1 == 0;
                let extra = if is_low { missing } else { Sum::ZERO };
                let below_weight =
                    |most| present.partition_point(|&sum| (sum + extra).weight() < most);
                let from = below_weight(least.max(extra.weight() + 1));
                let to = below_weight(scan.total.weight() - least + 1);
                if from < to {
                    let bin = from + below(to - from, &mut self.rng);
                    offer(scan.score(present[bin] + extra), Where::After(Some(bin), extra));
                }
            } else {
                offer(scan.highest(sums, Sum::ZERO), Where::After(None, Sum::ZERO));
                if missing != Sum::ZERO {
                    offer(scan.highest(sums, missing), Where::After(None, missing));
                }
            }
        }
        // Levels come last, since a good rival spares most of them their sorting.
        for &input in
            self.inputs[..tried].iter().filter(|&&input| self.slots.place(input).has_levels)
        {
            let sums = &self.histograms[histogram][self.slots.place(input).padded()];
            let rng = self.params.random_thresholds.then_some(&mut self.rng);
            if let Some((score, count)) = self.levels.cut(&scan, sums, smoothing, best.score, rng) {
                let (low, sum) =
                    self.levels.part(count, sums, &self.binned.columns[input], scan.total);
                best = Found { input, score, place: Where::Among(low, sum) };
            }
        }
        let Found { input, score, place } = best;
        let gain = scan.gain(score);
        if gain <= 0.0 {
            return None;
        }
        let low;
        (low, node.low) = match place {
            Where::Among(low, sum) => (low, sum),
            Where::After(bin, extra) => {
                let sums = &self.histograms[histogram][self.slots.place(input).padded()];
                let bin = match bin {
                    Some(bin) => bin,
                    None => scan.position(sums, extra, score),
                };
                self.threshold(input, sums, bin, extra)
            }
        };
        Some(Cut { input, low, gain })
    }

    /// The cut after `bin`, moved to the middle of any empty bins, and the sum that it sends low.
    fn threshold(&self, input: usize, sums: &[Sum], bin: usize, extra: Sum) -> (Low, Sum) {
        let (column, total, low) = (&self.binned.columns[input], sums[sums.len() - 1], sums[bin]);
        let present = sums[usize::from(column.missing) - 1];
        let [first, next] = [0, 1]
            .map(|more| sums.partition_point(|sum| sum.weight() < low.weight() + more) as u16);
        if low == Sum::ZERO {
            // Only the missing cells would go low. The sides swap, so that no number joins them.
            return (Low::between(first, column.missing, column, Side::High), present);
        }
        let missing = match (present == total, extra == Sum::ZERO) {
            (true, _) => heavier(low.weight(), (total - low).weight()),
            (false, true) => Side::High,
            (false, false) => Side::Low,
        };
        (Low::between(first, next, column, missing), low + extra)
    }
}

impl Search for Subtracting<'_> {
    type State = Counted;

    fn best(&mut self, node: &mut Counted, rows: &[u32]) -> Option<Cut> {
        let mut cut = None;
        if self.can_split(rows) {
            let histogram = node.histogram.unwrap_or_else(|| self.count(rows));
            node.histogram = Some(histogram);
            cut = vectorised(
                #[inline(always)]
                || self.search(node, histogram, rows.len()),
            );
        }
        let kept = (self.histograms.len() - self.unused.len()) * self.slots.len;
        if cut.is_none() || kept > KEPT_SLOTS {
            self.unused.extend(node.histogram.take());
        }
        cut
    }

    fn children(&mut self, parent: Counted, rows: [&[u32]; 2], searched: bool) -> [Counted; 2] {
        let mut children = [parent.low, parent.total - parent.low].map(|total| Counted {
            total,
            low: Sum::ZERO,
            histogram: None,
        });
        let small = usize::from(rows[1].len() < rows[0].len());
        match parent.histogram {
            Some(whole) if searched && self.can_split(rows[1 - small]) => {
                let part = self.count(rows[small]);
                let [whole_sums, part_sums] =
                    self.histograms.get_disjoint_mut([whole, part]).expect("one was unused");
                vectorised(
                    #[inline(always)]
                    || {
                        for &input in &self.inputs[..self.allowed] {
                            let slots = self.slots.place(input).padded();
                            let pairs = whole_sums[slots.clone()].iter_mut().zip(&part_sums[slots]);
                            pairs.for_each(|(whole, &part)| *whole = *whole - part);
                        }
                    },
                );
                (children[small].histogram, children[1 - small].histogram) =
                    (Some(part), Some(whole));
            }
            histogram => self.unused.extend(histogram),
        }
        children
    }
}
