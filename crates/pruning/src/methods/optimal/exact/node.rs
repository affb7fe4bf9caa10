//! A part of the search: the subsets that agree on some members.

use std::cmp::Ordering;

use crate::methods::optimal::sdp::Start;

/// The subsets that hold all of `taken`, and otherwise only members of `free`.
pub(super) struct SearchNode {
    /// None of them has a lower objective.
    pub bound: f64,
    pub taken: Vec<usize>,
    pub free: Vec<usize>,
    /// Where the parent's solver stood, for the free members.
    pub start: Start,
}

impl SearchNode {
    /// The part of this node in which each free member is in, out or (`None`) still free, unless
    /// that leaves no subset of `size`.
    pub fn child(&self, choices: &[Option<bool>], bound: f64, size: usize) -> Option<Self> {
        let positions = |choice| (0..choices.len()).filter(move |&i| choices[i] == choice);
        let taken: Vec<usize> = (self.taken.iter().copied())
            .chain(positions(Some(true)).map(|i| self.free[i]))
            .collect();
        let kept: Vec<usize> = positions(None).collect();
        (taken.len()..=taken.len() + kept.len()).contains(&size).then(|| Self {
            bound,
            taken,
            free: kept.iter().map(|&i| self.free[i]).collect(),
            start: self.start.select(&kept),
        })
    }

    /// The members taken, and the free ones at these positions.
    pub fn completed(&self, positions: &[usize]) -> Vec<usize> {
        (self.taken.iter().copied()).chain(positions.iter().map(|&i| self.free[i])).collect()
    }
}

/// The greatest node, which a heap gives first, has the lowest bound.
impl Ord for SearchNode {
    fn cmp(&self, other: &Self) -> Ordering {
        other.bound.total_cmp(&self.bound)
    }
}

impl PartialOrd for SearchNode {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for SearchNode {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for SearchNode {}
