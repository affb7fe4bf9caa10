//! The best subset found so far.

use crate::ErrorMatrix;
use crate::methods::optimal::sdp::{Subset, proof_tolerance};

/// A subset that no exchange of one member improves.
pub(super) struct Incumbent {
    /// In increasing order.
    pub members: Vec<usize>,
    pub error: f64,
    /// Subsets with at least this error need not be looked at.
    pub cutoff: f64,
}

impl Incumbent {
    /// Improves `members` by the best exchange until none is left.
    pub fn from_swaps(matrix: &ErrorMatrix, members: Vec<usize>) -> Self {
        let mut subset = Subset::new(matrix, members);
        let mut members = subset.members();
        let mut error = matrix.mse(&members);
        while subset.swap_best() {
            // Summed afresh, since running sums drift and could make tied subsets cycle.
            let swapped = subset.members();
            let swapped_error = matrix.mse(&swapped);
            if swapped_error >= error {
                break;
            }
            (members, error) = (swapped, swapped_error);
        }
        Self { cutoff: error - proof_tolerance(matrix, &members), members, error }
    }

    /// Becomes what exchanges make of `members`, if that is better.
    pub fn challenge(&mut self, matrix: &ErrorMatrix, members: Vec<usize>) {
        let challenger = Self::from_swaps(matrix, members);
        if challenger.error < self.error {
            *self = challenger;
        }
    }
}
