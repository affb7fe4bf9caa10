//! One round's search for the splits to add.

use std::collections::BinaryHeap;

use secateur_core::maths::powi;
use secateur_core::{Cancelled, Watch};

use super::branches::{Branches, Link, Origin};
use super::fresh::Histogram;
use super::grove::Grove;
use super::loss::ScoreLoss;
use super::routed::Routed;
use super::slope::{Ridge, Slope};

/// A fresh split's gain counts this much less for each level of depth. It is the best of many on few
/// rows, and so flatters itself.
const DEPTH_DISCOUNT: f64 = 0.9;
/// A leaf's best fresh split is sought again after this many rounds, even if it was poor.
const MEMORY: usize = 8;
/// A candidate is taken if its merit, measured anew, is at least this share of the next one's.
const NEARLY_BEST: f64 = 0.85;
/// Far from the present logit the parabola is no guide, so a new node moves it by at most this.
const LARGEST_LOGIT_STEP: f64 = 2.0;

/// Where splits could be added, and from which source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score: usize,
    /// A kept tree and its leaf, or else a new tree.
    leaf: Option<(usize, usize)>,
    /// The original node whose best branch it is, or else a fresh split.
    origin: Option<Origin>,
}

/// A lazy greedy search: only the candidate that seemed best is measured again.
pub(super) struct Round<'r, 'a> {
    grove: &'r mut Grove<'a>,
    branches: &'r mut Branches,
    ridge: Ridge,
    number: usize,
    /// For each score and row. They follow each split that is added, so its near copies lose merit.
    slopes: Vec<Vec<Slope>>,
    /// By the bits of the merit, which order positive numbers.
    queue: BinaryHeap<(u64, Candidate)>,
    /// Of fresh candidates since the last addition: those of its children, and the latest other.
    histograms: Vec<(Candidate, Histogram)>,
    all_rows: Vec<u32>,
    spare: Vec<u32>,
}

impl<'r, 'a> Round<'r, 'a> {
    pub fn start(
        grove: &'r mut Grove<'a>,
        branches: &'r mut Branches,
        ridge: Ridge,
        number: usize,
    ) -> Self {
        let mut loss = ScoreLoss::at(grove.sample, &grove.scores);
        let slopes = Vec::from_iter(grove.scores.iter().enumerate().map(|(score, scores)| {
            loss.focus(scores);
            let slopes = loss.slopes(score, scores);
            loss.release(scores);
            slopes
        }));
        let all_rows = (0..grove.sample.rows() as u32).collect();
        let (queue, histograms, spare) = Default::default();
        Self { grove, branches, ridge, number, slopes, queue, histograms, all_rows, spare }
    }

    fn offer(&mut self, merit: f64, candidate: Candidate) {
        if merit > 0.0 {
            self.queue.push((merit.to_bits(), candidate));
        }
    }

    /// Queues every candidate of a score.
    fn survey(&mut self, score: usize) {
        self.branches.measure_all(score, &self.slopes[score]);
        let new_tree = Candidate { score, leaf: None, origin: None };
        let mut fresh = vec![(f64::INFINITY, new_tree)];
        let mut old = Vec::from_iter(self.branches.roots(score).into_iter().map(|o| (None, o)));
        for (tree, kept) in self.grove.stands[score].trees.iter().enumerate() {
            for (at, knot) in kept.knots.iter().enumerate().filter(|(_, knot)| knot.fork.is_none())
            {
                let leaf = Some((tree, at));
                let known = knot.note.fresh.filter(|&(_, round)| self.number < round + MEMORY);
                let merit = known.map_or(f64::INFINITY, |(merit, _)| merit);
                fresh.push((merit, Candidate { leaf, ..new_tree }));
                old.extend(knot.note.origin.map(|origin| (leaf, origin)));
            }
        }
        fresh.into_iter().for_each(|(merit, candidate)| self.offer(merit, candidate));
        for (leaf, origin) in old {
            let candidate = Candidate { score, leaf, origin: Some(origin) };
            let branch = self.branches.best(origin, self.entry(candidate), self.ridge);
            self.offer(branch.merit, candidate);
        }
    }

    /// Adds splits until there are `leaves`, or none gains.
    pub fn fill(mut self, leaves: usize, watch: Watch) -> Result<(), Cancelled> {
        for score in 0..self.slopes.len() {
            watch.checkpoint()?;
            self.survey(score);
        }
        while self.grove.leaves() < leaves
            && let Some((_, candidate)) = self.queue.pop()
        {
            watch.checkpoint()?;
            let Some((merit, links)) = self.measure(candidate) else { continue };
            let next = self.queue.peek().map_or(0.0, |&(bits, _)| f64::from_bits(bits));
            if merit < NEARLY_BEST * next {
                self.offer(merit, candidate);
            } else {
                self.add(candidate, links);
                if candidate.leaf.is_none() {
                    self.offer(merit / 2.0, candidate);
                }
            }
        }
        Ok(())
    }

    /// The leaves that a candidate is charged beside one for each split.
    fn entry(&self, Candidate { score, leaf, .. }: Candidate) -> f64 {
        match (leaf, &self.grove.stands[..]) {
            (Some(_), _) => 0.0,
            (None, [_]) => 1.0,
            // The scores are nudged towards equally many trees, which then need no filling up.
            (None, stands) if stands[score].trees.len() < self.grove.rounds() => 0.5,
            (None, _) => 2.0,
        }
    }

    /// A candidate's present merit and splits, if it is still possible and gains.
    fn measure(&mut self, candidate: Candidate) -> Option<(f64, Vec<Link>)> {
        let (entry, slopes) = (self.entry(candidate), &self.slopes[candidate.score]);
        let trees = &mut self.grove.stands[candidate.score].trees;
        if candidate.leaf.is_some_and(|(tree, at)| trees[tree].knots[at].fork.is_some()) {
            return None;
        }
        if let Some(origin) = candidate.origin {
            self.branches.measure(origin, slopes);
            let branch = self.branches.best(origin, entry, self.ridge);
            return (branch.merit > 0.0)
                .then(|| (branch.merit, self.branches.links(origin, branch)));
        }
        let (rows, depth) = candidate.leaf.map_or((&self.all_rows[..], 0), |(tree, at)| {
            (trees[tree].rows(at), trees[tree].knots[at].depth)
        });
        let bins = &self.grove.sample.bins;
        let known = self.histograms.iter().position(|(of, _)| *of == candidate);
        let at = known.unwrap_or_else(|| {
            self.histograms.truncate(2);
            self.histograms.push((candidate, bins.histogram(rows, slopes)));
            self.histograms.len() - 1
        });
        let best = bins.best(&mut self.histograms[at].1, self.ridge);
        let gain = best.as_ref().map_or(0.0, |&(gain, _)| gain);
        let merit = gain * powi(DEPTH_DISCOUNT, depth as i32) / (1.0 + entry);
        if let Some((tree, at)) = candidate.leaf {
            trees[tree].knots[at].note.fresh = Some((merit, self.number));
        }
        Some((merit, vec![Link { split: best?.1, origins: None, next: 0 }]))
    }

    fn add(&mut self, candidate: Candidate, links: Vec<Link>) {
        let Candidate { score, leaf, .. } = candidate;
        let mut whole = self.histograms.drain(..).find(|(of, _)| *of == candidate);
        let (sample, trees) = (self.grove.sample, &mut self.grove.stands[score].trees);
        let (tree, mut at) = leaf.unwrap_or_else(|| {
            trees.push(Routed::root(sample.rows()));
            (trees.len() - 1, 0)
        });
        let (slopes, scores) = (&mut self.slopes[score], &mut self.grove.scores[score]);
        let (kept, mut opened) = (&mut trees[tree], Vec::new());
        let largest = sample.classes.map_or(f64::INFINITY, |_| LARGEST_LOGIT_STEP);
        let fresh = |child| Candidate { score, leaf: Some((tree, child)), origin: None };
        for Link { split, origins, next } in links {
            let low = kept.fork(at, split, &sample.columns, &mut self.spare);
            for (side, child) in [low, low + 1].into_iter().enumerate() {
                let value = self.ridge.value(Slope::over(kept.rows(child), slopes));
                let value = value.clamp(-largest, largest);
                for &row in kept.rows(child) {
                    slopes[row as usize] = slopes[row as usize].after(value);
                    scores[row as usize] += value;
                }
                let note = &mut kept.knots[child].note;
                (note.value, note.origin) = (value, origins.map(|origins| origins[side]));
                opened.push(fresh(child));
                opened
                    .extend(note.origin.map(|_| Candidate { origin: note.origin, ..fresh(child) }));
            }
            if let Some((_, whole)) = whole.take() {
                // The larger child holds what the smaller leaves, so its rows need no visit.
                let mut children = [low, low + 1];
                children.sort_by_key(|&child| kept.rows(child).len());
                let small = sample.bins.histogram(kept.rows(children[0]), slopes);
                let large =
                    whole.without(&small, children.map(|child| kept.knots[child].note.value));
                self.histograms.extend(children.map(fresh).into_iter().zip([small, large]));
            }
            self.grove.splits += 1;
            at = low + next;
        }
        opened.into_iter().for_each(|candidate| self.offer(f64::INFINITY, candidate));
    }
}
