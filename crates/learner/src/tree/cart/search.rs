//! The search for a split, in which each drawn input is tallied afresh at each node.

use rand_chacha::ChaCha8Rng;
use secateur_core::simd::vectorised;
use secateur_core::tree::{Side, Tree};

use super::TreeParams;
use super::impurity::{Boundary, Impurity};
use super::tally::{Cell, Tally};
use crate::tree::bins::{Binned, Column};
use crate::tree::grow::{Cut, Grower, Limits, Low, Search, heavier};
use crate::tree::{below, draw, draw_next, share_of};
use crate::{Error, Seed, Target, Watch};

/// Levels are ordered as if each had this many more rows at the node's mean.
const LEVEL_SMOOTHING: f64 = 10.0;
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
        let (mut rng, all) = (seed.rng(), self.binned.columns.len());
        let allowed = share_of(all, self.params.feature_share);
        let mut search = Tallying {
            plan: self,
            inputs: draw(&mut Vec::from_iter(0..all), allowed, &mut rng).to_vec(),
            rng,
            node: Impurity::new(self.target, counts),
            keys: Vec::new(),
            tally: Tally::default(),
        };
        let limits = Limits { max_depth: self.params.max_depth, leaves: None };
        let sapling = grower.grow(&mut search, (), limits);
        self.watch.checkpoint()?;
        Ok(sapling.finish(|tip| search.node.leaf(&grower.rows[tip.rows.clone()])))
    }
}

struct Tallying<'a> {
    plan: &'a Plan<'a>,
    /// The inputs that the tree may use. Their random order decides between equally good splits.
    inputs: Vec<usize>,
    rng: ChaCha8Rng,
    node: Impurity<'a>,
    /// The bin of each of the node's rows, for the input being tried.
    keys: Vec<u16>,
    tally: Tally,
}

impl Search for Tallying<'_> {
    type State = ();

    fn best(&mut self, _: &mut (), rows: &[u32]) -> Option<Cut> {
        let is_cancelled = || rows.len() >= WATCHED_ROWS && self.plan.watch.checkpoint().is_err();
        if rows.len() < 2 || is_cancelled() || !self.node.read(rows) {
            return None;
        }
        if self.node.weight < 2.0 * self.min_leaf() {
            return None;
        }
        vectorised(
            #[inline(always)]
            || self.try_inputs(rows),
        )
    }

    fn children(&mut self, (): (), _: [&[u32]; 2], _: bool) -> [(); 2] {
        [(); 2]
    }
}

impl Tallying<'_> {
    fn min_leaf(&self) -> f64 {
        self.plan.params.min_leaf as f64
    }

    #[inline(always)]
    fn try_inputs(&mut self, rows: &[u32]) -> Option<Cut> {
        let (mut best, mut tried) = (None::<Cut>, 0);
        // Every input that parts two rows does so equally well.
        let wanted = if rows.len() == 2 { 1 } else { self.plan.drawn };
        for at in 0..self.inputs.len() {
            let input = draw_next(&mut self.inputs, at, &mut self.rng);
            let column = &self.plan.binned.columns[input];
            let (mut least, mut most) = (u16::MAX, 0);
            self.keys.clear();
            self.keys.extend(rows.iter().map(|&row| column.bins[row as usize]));
            self.keys.iter().for_each(|&bin| (least, most) = (least.min(bin), most.max(bin)));
            if least == most {
                continue;
            }
            // A split that gains nothing may prepare one that does.
            let rival = best.as_ref().map_or(-1.0, |best| best.gain);
            let found = match (self.plan.at_random, column.has_levels()) {
                (false, false) => self.best_threshold(column, least, most, rival),
                (true, false) => self.random_threshold(column, least, most, rival),
                (_, true) => self.levels(column, rival),
            };
            if let Some((gain, low)) = found {
                best = Some(Cut { input, low, gain });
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
        least: u16,
        most: u16,
        rival: f64,
    ) -> Option<(f64, Low)> {
        let (min_leaf, node) = (self.min_leaf(), &mut self.node);
        self.keys.iter_mut().for_each(|bin| *bin -= least);
        let bins = usize::from(most - least) + 1;
        let cells = self.tally.by_bin(&node.rows, &self.keys, bins, node.classes());
        let cut = |cells: &[Cell], at: Boundary, missing| {
            let [low, high] = [at.cells - 1, at.cells].map(|cell| least + cells[cell].bin);
            (at.score, Low::between(low, high, column, missing))
        };
        let found = node.sweep(cells, min_leaf, rival);
        if most < column.missing {
            return found.map(|at| cut(cells, at, heavier(2.0 * at.low_weight, node.weight)));
        }
        let missing_high = found.map(|at| cut(cells, at, Side::High));
        let missing = cells.iter().rev().take_while(|cell| least + cell.bin == most).count();
        cells.rotate_right(missing);
        // Parting the missing cells from the rest has been tried.
        cells[..missing].iter_mut().for_each(|cell| cell.bin = 0);
        let rival = found.map_or(rival, |at| at.score);
        node.sweep(cells, min_leaf, rival).map(|at| cut(cells, at, Side::Low)).or(missing_high)
    }

    /// Orders the levels by their mean, and cuts that order at its best place, or at random.
    fn levels(&mut self, column: &Column, rival: f64) -> Option<(f64, Low)> {
        let (min_leaf, node) = (self.min_leaf(), &mut self.node);
        let bins = usize::from(column.missing) + 1;
        let cells = self.tally.by_bin(&node.rows, &self.keys, bins, node.classes());
        let leaning = node.leaning();
        let mean = |level: &[Cell]| {
            let weight: f64 = level.iter().map(|cell| cell.weight).sum();
            level.iter().map(&leaning).sum::<f64>() / (weight + LEVEL_SMOOTHING)
        };
        let levels = cells.chunk_by(|a, b| a.bin == b.bin);
        let mut levels = Vec::from_iter(levels.map(|level| (mean(level), level)));
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let only = self.plan.at_random.then(|| below(levels.len() - 1, &mut self.rng));
        let ordered = || {
            levels
                .iter()
                .enumerate()
                .flat_map(|(at, level)| level.1.iter().map(move |cell| (at, cell)))
        };
        // The sweep cuts only where the bin changes.
        let place = |(at, cell): (usize, &Cell)| Cell {
            bin: only.map_or(cell.bin, |last| u16::from(at > last)),
            ..*cell
        };
        let at = node.sweep(&Vec::from_iter(ordered().map(place)), min_leaf, rival)?;
        let bins = Vec::from_iter(ordered().map(|(_, cell)| cell.bin));
        let low = Low::among(&bins, at.cells, column, heavier(2.0 * at.low_weight, node.weight));
        Some((at.score, low))
    }

    #[inline(always)]
    fn random_threshold(
        &mut self,
        column: &Column,
        least: u16,
        most: u16,
        rival: f64,
    ) -> Option<(f64, Low)> {
        let present = self.keys.iter().map(|&bin| if bin < column.missing { bin } else { 0 });
        let highest = if most < column.missing { most } else { present.max()? };
        // Missing cells go low, go high, or are parted from all the rest, with equal chances.
        let way = if most > highest { below(3, &mut self.rng) } else { 0 };
        let last = if way == 2 {
            highest
        } else {
            least + below(usize::from(highest - least), &mut self.rng) as u16
        };
        let missing_low = way == 1 && last < highest;
        let is_low = |bin| (bin <= last) | (missing_low & (bin == most));
        self.keys.iter_mut().for_each(|bin| *bin = u16::from(!is_low(*bin)));
        let (min_leaf, node) = (self.min_leaf(), &mut self.node);
        let cells = self.tally.by_bin(&node.rows, &self.keys, 2, node.classes());
        let at = node.sweep(cells, min_leaf, rival)?;
        let low = match (most > highest, missing_low) {
            _ if last == highest => Low::between(last, most, column, Side::High),
            (true, true) => Low::UpTo { last, missing: Side::Low },
            (true, false) => Low::UpTo { last, missing: Side::High },
            _ => Low::UpTo { last, missing: heavier(2.0 * at.low_weight, self.node.weight) },
        };
        Some((at.score, low))
    }
}
