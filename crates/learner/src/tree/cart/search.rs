//! The search for a split, in which each drawn input is counted afresh at each node.

use rand_chacha::ChaCha8Rng;
use secateur_core::simd::vectorised;
use secateur_core::tree::{Side, Tree};

use super::TreeParams;
use super::boundary::{Boundary, Finder};
use super::targets::Targets;
use crate::error::require;
use crate::tree::bins::{Binned, Column};
use crate::tree::grow::{Cut, Grower, Limits, Low, Search, heavier};
use crate::tree::{below, draw, draw_next, share_of};
use crate::{Error, Seed, Target, Watch};

/// Levels are ordered as if each had this many more rows at the node's mean.
const LEVEL_SMOOTHING: f32 = 10.0;
/// Nodes of at least this many rows take long enough to ask whether to go on.
const WATCHED_ROWS: usize = 1000;

/// What the trees of one block have in common.
pub(super) struct Plan<'a> {
    pub params: &'a TreeParams,
    pub binned: &'a Binned,
    pub target: Target<'a>,
    /// The inputs to try at a split. Those that are constant in the node do not count.
    pub drawn: usize,
    pub at_random: bool,
    pub watch: Watch<'a>,
}

impl Plan<'_> {
    /// Grows a tree on each row as often as `counts` says, or once.
    pub fn grow(&self, counts: Option<&[u32]>, seed: Seed) -> Result<Tree, Error> {
        let counts = &counts.map_or_else(|| vec![1; self.binned.rows], Vec::from);
        let mut grower = Grower::new(self.binned);
        grower.rows.extend((0..counts.len() as u32).filter(|&row| counts[row as usize] > 0));
        if grower.rows.is_empty() {
            return Err(Error::NoRows);
        }
        let weight: f64 = counts.iter().copied().map(f64::from).sum();
        require(weight <= 1e9, "the size of a draw", weight, "at most 1e9")?;
        if let Target::Classes { labels, .. } = self.target {
            grower.rows.sort_by_key(|&row| labels[row as usize]);
        }
        let (mut rng, all) = (seed.rng(), self.binned.columns.len());
        let allowed = share_of(all, self.params.feature_share);
        let mut search = Drawing {
            plan: self,
            inputs: draw(&mut Vec::from_iter(0..all), allowed, &mut rng).to_vec(),
            rng,
            node: Targets::new(self.target, counts),
            keys: Vec::new(),
            finder: Finder::new(self.params.min_leaf),
            levels: Vec::new(),
        };
        let limits = Limits { max_depth: self.params.max_depth, leaves: None };
        let sapling = grower.grow(&mut search, 0, limits);
        self.watch.checkpoint()?;
        Ok(sapling.finish(|tip| search.node.leaf(&grower.rows[tip.rows.clone()])))
    }
}

/// A bit for each of the first inputs that is known to be constant in a node, and so below it.
type Constant = u64;

struct Drawing<'a> {
    plan: &'a Plan<'a>,
    /// The inputs that the tree may use. Their random order decides between equally good splits.
    inputs: Vec<usize>,
    rng: ChaCha8Rng,
    node: Targets<'a>,
    /// The bin of each of the node's rows, for the input being tried.
    keys: Vec<u16>,
    finder: Finder,
    /// For each level of that input, its amount and its weight: zeros between uses.
    levels: Vec<(f32, f32)>,
}

impl Search for Drawing<'_> {
    type State = Constant;

    fn best(&mut self, constant: &mut Constant, rows: &[u32]) -> Option<Cut> {
        let is_cancelled = || rows.len() >= WATCHED_ROWS && self.plan.watch.checkpoint().is_err();
        if rows.len() < 2 || is_cancelled() || !self.node.read(rows) {
            return None;
        }
        if self.node.weight as usize / 2 < self.plan.params.min_leaf {
            return None;
        }
        vectorised(
            #[inline(always)]
            || self.try_inputs(constant, rows),
        )
    }

    fn children(&mut self, parent: Constant, _: [&[u32]; 2], _: bool) -> [Constant; 2] {
        [parent; 2]
    }
}

/// Fills `keys` with the bins of some rows, and returns the least and the greatest.
#[inline(always)]
fn gather(bins: &[u16], rows: &[u32], keys: &mut [u16]) -> [u16; 2] {
    keys.iter_mut().zip(rows).for_each(|(key, &row)| *key = bins[row as usize]);
    [keys.iter().copied().fold(u16::MAX, u16::min), keys.iter().copied().fold(0, u16::max)]
}

impl Drawing<'_> {
    #[inline(always)]
    fn try_inputs(&mut self, constant: &mut Constant, rows: &[u32]) -> Option<Cut> {
        let (mut best, mut tried) = (None::<Cut>, 0);
        // Every input that parts two rows does so equally well.
        let wanted = if rows.len() == 2 { 1 } else { self.plan.drawn };
        self.keys.resize(rows.len(), 0);
        for at in 0..self.inputs.len() {
            let input = draw_next(&mut self.inputs, at, &mut self.rng);
            let (column, bit) =
                (&self.plan.binned.columns[input], Constant::unbounded_shl(1, input as u32));
            if *constant & bit != 0 {
                continue;
            }
            let [least, most] = gather(&column.bins, rows, &mut self.keys);
            if least == most {
                *constant |= bit;
                continue;
            }
            // A split that gains nothing may prepare one that does.
            let rival = best.as_ref().map_or(-1.0, |best| best.gain as f32);
            let found = match (column.has_levels(), self.plan.at_random) {
                (true, _) => self.levels(column, rival),
                (false, false) => self.best_threshold(column, [least, most], rival),
                (false, true) => self.random_threshold(column, [least, most], rival),
            };
            if let Some((score, low)) = found {
                best = Some(Cut { input, low, gain: score.into() });
            }
            tried += 1;
            if tried >= wanted && best.is_some() {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn best_threshold(
        &mut self,
        column: &Column,
        range: [u16; 2],
        rival: f32,
    ) -> Option<(f32, Low)> {
        let found = self.finder.best(&self.node, &self.keys, range, rival);
        let cut =
            |at: Boundary, missing| (at.score, Low::between(at.low, at.high, column, missing));
        if range[1] < column.missing {
            return found.map(|at| cut(at, self.heavier(at)));
        }
        // The missing cells were last. Now they join the first bin.
        let least = range[0];
        self.keys
            .iter_mut()
            .for_each(|key| *key = if *key == column.missing { least } else { *key });
        let missing_low = self.boundary(range, found.map_or(rival, |at| at.score));
        missing_low.map(|at| cut(at, Side::Low)).or(found.map(|at| cut(at, Side::High)))
    }

    #[inline(always)]
    fn random_threshold(
        &mut self,
        column: &Column,
        [least, most]: [u16; 2],
        rival: f32,
    ) -> Option<(f32, Low)> {
        let has_missing = most == column.missing;
        let present = self.keys.iter().map(|&bin| if bin < column.missing { bin } else { 0 });
        let highest = if has_missing { present.max()? } else { most };
        // Missing cells go high, go low, or are parted from all the rest, with equal chances.
        let way = if has_missing { below(3, &mut self.rng) } else { 0 };
        let (last, missing_low) = match way {
            0 | 1 if least < highest => {
                (least + below(usize::from(highest - least), &mut self.rng) as u16, way == 1)
            }
            _ => (column.missing - 1, false),
        };
        let is_low = |bin| (bin <= last) | (missing_low & (bin == most));
        self.keys.iter_mut().for_each(|key| *key = u16::from(!is_low(*key)));
        let at = self.finder.only(&self.node, &self.keys, rival)?;
        let missing = match (has_missing, missing_low) {
            (false, _) => self.heavier(at),
            (true, false) => Side::High,
            (true, true) => Side::Low,
        };
        Some((at.score, Low::UpTo { last, missing }))
    }

    /// Orders the levels by their mean, and cuts that order at its best place, or at random.
    fn levels(&mut self, column: &Column, rival: f32) -> Option<(f32, Low)> {
        self.levels.resize(self.levels.len().max(usize::from(column.missing) + 1), (0.0, 0.0));
        let mut order = Vec::new();
        for (&bin, (excess, weight)) in self.keys.iter().zip(self.node.leanings()) {
            let level = &mut self.levels[usize::from(bin)];
            if level.1 == 0.0 {
                order.push(bin);
            }
            *level = (level.0 + excess, level.1 + weight);
        }
        let mean = |&bin: &u16| {
            let (excess, weight) = self.levels[usize::from(bin)];
            excess / (weight + LEVEL_SMOOTHING)
        };
        order.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
        // The tallies lend their room to each level's place in the order.
        order.iter().zip(0u16..).for_each(|(&bin, at)| self.levels[usize::from(bin)].0 = at.into());
        self.keys.iter_mut().for_each(|key| *key = self.levels[usize::from(*key)].0 as u16);
        order.iter().for_each(|&bin| self.levels[usize::from(bin)] = (0.0, 0.0));

        let (at, last) = if self.plan.at_random {
            let last = below(order.len() - 1, &mut self.rng) as u16;
            self.keys.iter_mut().for_each(|key| *key = u16::from(*key > last));
            (self.finder.only(&self.node, &self.keys, rival)?, last)
        } else {
            self.boundary([0, order.len() as u16 - 1], rival).map(|at| (at, at.low))?
        };
        Some((at.score, Low::among(&order, usize::from(last) + 1, column, self.heavier(at))))
    }

    /// For the rarer cases, so that the finder is not inlined into each.
    #[inline(never)]
    fn boundary(&mut self, range: [u16; 2], rival: f32) -> Option<Boundary> {
        vectorised(
            #[inline(always)]
            || self.finder.best(&self.node, &self.keys, range, rival),
        )
    }

    fn heavier(&self, at: Boundary) -> Side {
        heavier(at.low_weight, self.node.weight - at.low_weight)
    }
}
