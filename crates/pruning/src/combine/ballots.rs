//! The members' soft votes, laid out to try all members on one row at once.

use secateur_core::simd::vectorised;

use crate::Predictions;
use crate::problem::pages::zeros;

/// In place of a winning class: several have the highest total.
pub(crate) const TIED: u32 = u32::MAX;
/// So many probabilities of each member are copied at a time, which keeps the copy in the cache.
const STRETCH: usize = 256;

/// Rows x classes x members: each probability, in whole parts of a vote.
pub(super) struct Ballots {
    parts: Vec<i32>,
    members: usize,
}

impl Ballots {
    /// Those of the rows at `positions`.
    pub fn of(pool: Predictions, positions: &[usize], parts_of: impl Fn(f64) -> f64) -> Self {
        let (members, classes) = (pool.members(), pool.classes().unwrap_or(1));
        let (mut parts, mut buffer) = (zeros(positions.len() * classes * members), Vec::new());
        let rows = STRETCH.div_ceil(classes);
        for (positions, parts) in
            positions.chunks(rows).zip(parts.chunks_mut(rows * classes * members))
        {
            for member in 0..members {
                let own = pool.outputs(member, positions, &mut buffer);
                for (parts, &probability) in parts.chunks_exact_mut(members).zip(own) {
                    parts[member] = parts_of(probability) as i32;
                }
            }
        }
        Self { parts, members }
    }

    /// For each member, the class that wins `row` if its vote is added to `totals`, or [`TIED`]. One
    /// vote adds at most `reach`, and `tops` is room for a number a member.
    pub fn winners(
        &self,
        row: usize,
        totals: &[f64],
        reach: f64,
        tops: &mut [i32],
        winners: &mut [u32],
    ) {
        let top = totals.iter().fold(0.0, |top, &total| if total > top { total } else { top });
        let ballots = self.parts[row * totals.len() * self.members..].chunks_exact(self.members);
        vectorised(
            #[inline(always)]
            || {
                tops.fill(i32::MIN);
                for ((class, total), parts) in (0..).zip(totals).zip(ballots) {
                    if top - total > reach {
                        continue;
                    }
                    let behind = (top - total) as i32;
                    for ((top, winner), parts) in tops.iter_mut().zip(&mut *winners).zip(parts) {
                        let (after, leader) = (parts - behind, *winner);
                        let leader = if after == *top { TIED } else { leader };
                        *winner = if after > *top { class } else { leader };
                        *top = after.max(*top);
                    }
                }
            },
        )
    }
}
