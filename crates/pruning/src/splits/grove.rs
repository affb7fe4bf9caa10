//! The small model while it grows.

use std::convert::Infallible;

use secateur_core::tree::{Leaf, Tree, TreeSum, Unfolded};

use super::branches::Origin;
use super::loss::constants;
use super::routed::Routed;
use super::sample::Sample;
use super::slope::Ridge;

/// What is known of a kept node.
#[derive(Default)]
pub(super) struct Kept {
    /// What it adds to the scores of its rows. A root adds nothing.
    pub value: f64,
    /// The original node that it copies, whose branches are candidates.
    pub origin: Option<Origin>,
    /// The merit of its best fresh split, and the round in which that was found.
    pub fresh: Option<(f64, usize)>,
}

/// The trees of one score.
pub(super) struct Stand {
    pub base: f64,
    pub trees: Vec<Routed<Kept>>,
}

pub(super) struct Grove<'a> {
    pub sample: &'a Sample<'a>,
    pub stands: Vec<Stand>,
    /// For each stand, what it gives each row.
    pub scores: Vec<Vec<f64>>,
    pub splits: usize,
}

impl<'a> Grove<'a> {
    pub fn constant(sample: &'a Sample) -> Self {
        let bases = constants(sample);
        let scores = bases.iter().map(|&base| vec![base; sample.rows()]).collect();
        let stands = bases.into_iter().map(|base| Stand { base, trees: Vec::new() }).collect();
        Self { sample, stands, scores, splits: 0 }
    }

    /// The trees of the score that has most, and at least one.
    pub fn rounds(&self) -> usize {
        self.stands.iter().map(|stand| stand.trees.len()).fold(1, usize::max)
    }

    /// The size, as [`Stage::leaves`](super::Stage::leaves) counts it.
    pub fn leaves(&self) -> usize {
        self.splits + self.stands.len() * self.rounds()
    }

    /// Drops the lowest splits that matter least, until at most `leaves` are left.
    pub fn cut_back(&mut self, leaves: usize, ridge: Ridge) {
        while self.leaves() > leaves {
            let mut twigs = self.twigs(ridge);
            twigs.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut excess = self.leaves() - leaves;
            for (_, [score, tree, at]) in twigs {
                self.merge(score, tree, at);
                // Among several scores, a tree that goes leaves a lone leaf in its place.
                excess =
                    excess.saturating_sub(if at == 0 && self.stands.len() == 1 { 2 } else { 1 });
                if excess == 0 {
                    break;
                }
            }
            for stand in &mut self.stands {
                stand.trees.retain(|tree| tree.knots[0].fork.is_some());
                stand.trees.iter_mut().for_each(Routed::tidy);
            }
        }
    }

    /// Each split between two leaves: what its loss would cost for each leaf, and where it is.
    fn twigs(&self, ridge: Ridge) -> Vec<(f64, [usize; 3])> {
        let mut twigs = Vec::new();
        for (score, stand) in self.stands.iter().enumerate() {
            for (tree, Routed { knots, .. }) in stand.trees.iter().enumerate() {
                for (at, low) in
                    knots.iter().enumerate().filter_map(|(at, knot)| Some((at, knot.low_child()?)))
                {
                    let pair = [&knots[low], &knots[low + 1]];
                    if pair.iter().all(|child| child.fork.is_none()) {
                        let [a, b] = pair.map(|leaf| leaf.slope.curvature + ridge.on(leaf.slope));
                        let gap = pair[0].note.value - pair[1].note.value;
                        let leaves = if at == 0 { 2.0 } else { 1.0 };
                        twigs.push((gap * gap * a * b / (a + b) / leaves, [score, tree, at]));
                    }
                }
            }
        }
        twigs
    }

    /// Gives two sibling leaves their mean value, and moves it to their parent.
    fn merge(&mut self, score: usize, tree: usize, at: usize) {
        let Stand { base, trees } = &mut self.stands[score];
        let tree = &mut trees[tree];
        let Some((_, low)) = tree.knots[at].fork.take() else { return };
        let [a, b] = [low, low + 1].map(|child| &tree.knots[child]);
        let both = (a.slope.curvature + b.slope.curvature).max(f64::MIN_POSITIVE);
        let mean = a.note.value + (b.note.value - a.note.value) * (b.slope.curvature / both);
        for child in low..low + 2 {
            let change = mean - tree.knots[child].note.value;
            tree.rows(child).iter().for_each(|&row| self.scores[score][row as usize] += change);
        }
        tree.knots[at].note.fresh = None;
        *(if at == 0 { base } else { &mut tree.knots[at].note.value }) += mean;
        self.splits -= 1;
    }

    /// The model as plain trees, whose leaves hold the values of all the nodes above them.
    pub fn sum(&self) -> TreeSum {
        let unit = self.sample.unit;
        let plain = |score: usize, tree: &Routed<Kept>| {
            let Ok(plain) = Tree::unfold((0, 0.0), |(at, above)| {
                let value = above + tree.knots[at].note.value;
                Ok::<_, Infallible>(match &tree.knots[at].fork {
                    Some((split, low)) => {
                        Unfolded::Split(split.clone(), [(*low, value), (low + 1, value)])
                    }
                    None => Unfolded::Leaf(Leaf::one(score, value * unit)),
                })
            });
            plain
        };
        let stands = self.stands.iter().enumerate();
        let trees = stands
            .flat_map(|(score, stand)| stand.trees.iter().map(move |tree| plain(score, tree)));
        TreeSum {
            base: self.stands.iter().map(|stand| stand.base * unit).collect(),
            trees: trees.collect(),
        }
    }
}
