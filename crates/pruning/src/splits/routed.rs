//! A tree that knows which rows reach each of its nodes.

use std::ops::Range;

use secateur_core::tree::Split;

use super::sample::SampleColumns;
use super::slope::Slope;

/// A node, with its user's `note`.
pub(super) struct Knot<T> {
    /// The split, and the position of the low child. The high child follows it.
    pub fork: Option<(Split, usize)>,
    /// Where its rows stand in the tree's list.
    pub span: Range<usize>,
    pub depth: usize,
    /// The sum over its rows, when it was last measured.
    pub slope: Slope,
    pub note: T,
}

impl<T> Knot<T> {
    pub fn low_child(&self) -> Option<usize> {
        self.fork.as_ref().map(|&(_, low)| low)
    }
}

impl<T: Default> Knot<T> {
    fn leaf(span: Range<usize>, depth: usize) -> Self {
        Self { fork: None, span, depth, slope: Slope::default(), note: T::default() }
    }
}

/// Parents stand before their children, and each node's rows stand together.
pub(super) struct Routed<T> {
    pub knots: Vec<Knot<T>>,
    rows: Vec<u32>,
}

impl<T: Default> Routed<T> {
    pub fn root(rows: usize) -> Self {
        Self { knots: vec![Knot::leaf(0..rows, 0)], rows: (0..rows as u32).collect() }
    }

    pub fn rows(&self, at: usize) -> &[u32] {
        &self.rows[self.knots[at].span.clone()]
    }

    /// Splits a leaf, and gives the position of its low child.
    pub fn fork(
        &mut self,
        at: usize,
        split: Split,
        columns: &SampleColumns,
        spare: &mut Vec<u32>,
    ) -> usize {
        let (Range { start, end }, depth) = (self.knots[at].span.clone(), self.knots[at].depth);
        let middle = start + columns.part(&mut self.rows[start..end], &split, spare);
        let low = self.knots.len();
        self.knots[at].fork = Some((split, low));
        self.knots.extend([start..middle, middle..end].map(|span| Knot::leaf(span, depth + 1)));
        low
    }

    /// Forgets the nodes whose parent has lost its fork.
    pub fn tidy(&mut self) {
        let mut is_reached = vec![false; self.knots.len()];
        is_reached[0] = true;
        let (mut places, mut place) = (Vec::with_capacity(self.knots.len()), 0);
        for (at, knot) in self.knots.iter().enumerate() {
            places.push(place);
            place += usize::from(is_reached[at]);
            if let Some(low) = knot.low_child().filter(|_| is_reached[at]) {
                is_reached[low..low + 2].fill(true);
            }
        }
        let mut is_reached = is_reached.into_iter();
        self.knots.retain(|_| is_reached.next() == Some(true));
        for (_, low) in self.knots.iter_mut().filter_map(|knot| knot.fork.as_mut()) {
            *low = places[*low];
        }
    }
}
