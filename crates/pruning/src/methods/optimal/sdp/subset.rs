//! A subset that knows what adding or removing each member would cost.

use secateur_core::lowest;

use crate::ErrorMatrix;

/// The share of an entry of the matrix that may be rounding error.
pub(crate) const ROUNDING: f64 = 1e-13;

/// Some members of a pool, with the sum of their rows of the matrix.
pub(crate) struct Subset<'a> {
    matrix: &'a ErrorMatrix,
    inside: Vec<bool>,
    sums: Vec<f64>,
}

impl<'a> Subset<'a> {
    pub fn new(matrix: &'a ErrorMatrix, members: impl IntoIterator<Item = usize>) -> Self {
        let mut subset = Self {
            matrix,
            inside: vec![false; matrix.members()],
            sums: vec![0.0; matrix.members()],
        };
        members.into_iter().for_each(|member| subset.flip(member));
        subset
    }

    /// The members, in increasing order.
    pub fn members(&self) -> Vec<usize> {
        self.side(true).collect()
    }

    /// Adds or removes the member that leaves the sum of the block lowest, until `size` are in.
    pub fn resize(&mut self, size: usize) {
        let present = self.side(true).count();
        for _ in 0..present.abs_diff(size) {
            let candidates = self.side(present > size);
            self.flip(lowest(candidates.map(|member| (member, self.cost_of_flip(member)))));
        }
    }

    /// Makes the exchange of one member that lowers the sum of the block most, if any does.
    pub fn swap_best(&mut self) -> bool {
        let entering: Vec<f64> = (0..self.inside.len())
            .map(|j| if self.inside[j] { f64::INFINITY } else { self.cost_of_flip(j) })
            .collect();
        let (mut best, mut pair) = (0.0, None);
        for i in self.side(true) {
            let leaving = self.cost_of_flip(i);
            for (j, (entering, shared)) in entering.iter().zip(self.matrix.row(i)).enumerate() {
                let cost = leaving + entering - 2.0 * shared;
                if cost < best {
                    (best, pair) = (cost, Some([i, j]));
                }
            }
        }
        pair.into_iter().flatten().for_each(|member| self.flip(member));
        pair.is_some()
    }

    fn side(&self, inside: bool) -> impl Iterator<Item = usize> {
        (0..self.inside.len()).filter(move |&member| self.inside[member] == inside)
    }

    fn sign(&self, member: usize) -> f64 {
        if self.inside[member] { -1.0 } else { 1.0 }
    }

    fn cost_of_flip(&self, member: usize) -> f64 {
        self.matrix.get(member, member) + 2.0 * self.sign(member) * self.sums[member]
    }

    fn flip(&mut self, member: usize) {
        let sign = self.sign(member);
        (self.sums.iter_mut().zip(self.matrix.row(member)))
            .for_each(|(sum, entry)| *sum += sign * entry);
        self.inside[member] = !self.inside[member];
    }
}

/// By how much a bound may fall short of the error of `members` and still prove them the best:
/// a billionth of that error, plus what rounding can hide where their residuals cancel.
pub(crate) fn proof_tolerance(matrix: &ErrorMatrix, members: &[usize]) -> f64 {
    let own_errors: f64 = members.iter().map(|&i| matrix.get(i, i)).sum();
    1e-9 * matrix.mse(members).abs() + ROUNDING * own_errors / members.len() as f64
}
