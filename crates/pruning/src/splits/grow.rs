//! The rounds: add the best splits, refit, and cut back.

use std::collections::BinaryHeap;

use secateur_core::maths::{powf, powi};
use secateur_core::{Cancelled, Watch};

use super::branches::{Branches, Link, Origin};
use super::grove::Grove;
use super::loss::ScoreLoss;
use super::refit::refit;
use super::routed::Routed;
use super::sample::Sample;
use super::slope::{Ridge, Slope};

/// The penalty rises as this power of the size, since a small model cannot overfit as much.
const PENALTY_POWER: f64 = 0.4;
/// The μ of the objective, for regression and for classes, whose rows have about a tenth of the
/// curvature.
const PER_CURVATURE: [f64; 2] = [0.005, 0.05];
/// A fresh split's gain counts this much less for each level of depth. It is the best of many on few
/// rows, and so flatters itself.
const DEPTH_DISCOUNT: f64 = 0.9;
/// A leaf's best fresh split is sought again after this many rounds, even if it was poor.
const MEMORY: usize = 8;
/// A candidate is taken if its merit, measured anew, is at least this share of the next one's.
const NEARLY_BEST: f64 = 0.85;
/// Far from the present logit the parabola is no guide, so a new node moves it by at most this.
const LARGEST_LOGIT_STEP: f64 = 2.0;

/// How much care a run takes.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The share by which a round raises the size.
    pub growth: f64,
    /// The leaves that a round adds only to cut as many back, as a share of that rise.
    pub surplus: f64,
    /// The sweeps of each refit.
    pub sweeps: usize,
    /// The further refits at the last size.
    pub polish: usize,
}

impl Pace {
    pub const CAREFUL: Self = Self { growth: 0.12, surplus: 0.7, sweeps: 3, polish: 3 };
    pub const QUICK: Self = Self { growth: 0.2, surplus: 0.0, sweeps: 2, polish: 1 };
}

pub(super) struct Growth {
    pub leaves: usize,
    pub penalty: f64,
    pub pace: Pace,
}

impl Growth {
    /// Grows a model, and shows it to `visit` at the start and after each round.
    pub fn run<'a>(
        &self,
        sample: &'a Sample,
        mut branches: Branches,
        watch: Watch,
        mut visit: impl FnMut(&Grove),
    ) -> Result<Grove<'a>, Cancelled> {
        let Pace { growth, surplus, sweeps, polish } = self.pace;
        let mut grove = Grove::constant(sample);
        visit(&grove);
        let (mut goal, mut number) = (grove.leaves(), 0);
        while goal < self.leaves {
            let rise = ((goal as f64 * growth) as usize).max(3 * grove.stands.len());
            goal = if goal + rise + rise / 3 < self.leaves { goal + rise } else { self.leaves };
            let fixed = self.penalty * powf(goal as f64 / self.leaves as f64, PENALTY_POWER);
            let per_curvature = fixed * PER_CURVATURE[usize::from(sample.classes.is_some())];
            let ridge = Ridge { fixed, per_curvature };

            let (splits, extra) = (grove.splits, (rise as f64 * surplus) as usize);
            let most = goal.min(grove.leaves() + 2 * rise) + extra;
            Round::start(&mut grove, &mut branches, ridge, number).fill(most, watch)?;
            let is_stuck = grove.splits == splits;
            refit(&mut grove, ridge, sweeps, watch)?;
            if grove.leaves() > goal {
                grove.cut_back(goal, ridge);
                refit(&mut grove, ridge, sweeps, watch)?;
            }
            if is_stuck || goal == self.leaves {
                (0..polish).try_for_each(|_| refit(&mut grove, ridge, sweeps, watch))?;
                goal = self.leaves;
            }
            visit(&grove);
            number += 1;
        }
        Ok(grove)
    }
}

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
struct Round<'r, 'a> {
    grove: &'r mut Grove<'a>,
    branches: &'r mut Branches,
    ridge: Ridge,
    number: usize,
    /// For each score and row. They follow each split that is added, so its near copies lose merit.
    slopes: Vec<Vec<Slope>>,
    /// By the bits of the merit, which order positive numbers.
    queue: BinaryHeap<(u64, Candidate)>,
    histogram: Vec<Slope>,
    all_rows: Vec<u32>,
    spare: Vec<u32>,
}

impl<'r, 'a> Round<'r, 'a> {
    fn start(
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
        let (queue, histogram, spare) = Default::default();
        Self { grove, branches, ridge, number, slopes, queue, histogram, all_rows, spare }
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
    fn fill(mut self, leaves: usize, watch: Watch) -> Result<(), Cancelled> {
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
        let best = self.grove.sample.bins.best(rows, slopes, self.ridge, &mut self.histogram);
        let gain = best.as_ref().map_or(0.0, |&(gain, _)| gain);
        let merit = gain * powi(DEPTH_DISCOUNT, depth as i32) / (1.0 + entry);
        if let Some((tree, at)) = candidate.leaf {
            trees[tree].knots[at].note.fresh = Some((merit, self.number));
        }
        Some((merit, vec![Link { split: best?.1, origins: None, next: 0 }]))
    }

    fn add(&mut self, Candidate { score, leaf, .. }: Candidate, links: Vec<Link>) {
        let (sample, trees) = (self.grove.sample, &mut self.grove.stands[score].trees);
        let (tree, mut at) = leaf.unwrap_or_else(|| {
            trees.push(Routed::root(sample.rows()));
            (trees.len() - 1, 0)
        });
        let (slopes, scores) = (&mut self.slopes[score], &mut self.grove.scores[score]);
        let (kept, mut opened) = (&mut trees[tree], Vec::new());
        let largest = sample.classes.map_or(f64::INFINITY, |_| LARGEST_LOGIT_STEP);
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
                let fresh = Candidate { score, leaf: Some((tree, child)), origin: None };
                opened.push(fresh);
                opened.extend(note.origin.map(|_| Candidate { origin: note.origin, ..fresh }));
            }
            self.grove.splits += 1;
            at = low + next;
        }
        opened.into_iter().for_each(|candidate| self.offer(f64::INFINITY, candidate));
    }
}
