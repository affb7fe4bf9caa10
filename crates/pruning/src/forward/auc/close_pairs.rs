//! Tries all members at once, on the pairs of rows whose order one more member can change.
//!
//! Those get fewer as the picks grow, while the candidates get too alike for bounds to part them.

use std::array::from_fn;
use std::ops::Range;

use secateur_core::simd::vectorised;
use secateur_core::{Cancelled, Watch};

use super::RocCurve;

/// One candidate costs about as much on this many pairs as on one row in the bins.
const PAIRS_A_ROW: usize = 60;
/// The candidates in a panel, whose counts stay in registers.
const LANES: usize = 32;

/// The cells of the members that were candidates when it was made.
pub(super) struct ClosePairs {
    members: Vec<usize>,
    /// Each row's lowest and highest cell.
    extremes: Vec<[f64; 2]>,
    /// Panels x rows, once they are needed.
    panels: Vec<[f64; LANES]>,
}

impl ClosePairs {
    pub fn of(curve: &RocCurve, candidates: &[usize]) -> Self {
        let mut extremes = vec![[f64::INFINITY, 0.0]; curve.sums.len()];
        for &member in candidates {
            for ([low, high], &cell) in extremes.iter_mut().zip(curve.column(member)) {
                (*low, *high) = (
                    if cell < *low { cell } else { *low },
                    if cell > *high { cell } else { *high },
                );
            }
        }
        Self { members: candidates.into(), extremes, panels: Vec::new() }
    }

    /// For each member that is a candidate, the pairs that are in the right order with it, and half
    /// of the tied ones. `None` if the bins would be quicker. No candidate may be new.
    pub fn won(
        &mut self,
        curve: &RocCurve,
        candidates: &[usize],
        watch: Watch,
    ) -> Result<Option<Vec<f64>>, Cancelled> {
        let (rows, lanes) = (curve.sums.len(), candidates.len().next_multiple_of(LANES));
        if lanes < self.members.len() {
            *self = Self::of(curve, candidates);
        }
        let scores = |row: usize| self.extremes[row].map(|cell| curve.sums[row] + cell);
        let by_highest = |rows: &mut dyn Iterator<Item = usize>| {
            let mut rows = Vec::from_iter(rows.map(|row| (row, scores(row))));
            rows.sort_unstable_by(|a, b| a.1[1].total_cmp(&b.1[1]));
            rows
        };
        let inside = by_highest(&mut curve.inside.clone());
        let outside = by_highest(&mut curve.outside().into_iter().flatten());
        // The lowest score that any row outside can have, from each on.
        let mut floors = Vec::from_iter(outside.iter().map(|&(_, [low, _])| low));
        (1..floors.len()).rev().for_each(|at| floors[at - 1] = floors[at - 1].min(floors[at]));
        // A row inside outranks those before its window, and none after it.
        let window = |&(_, [low, high]): &(usize, [f64; 2])| {
            outside.partition_point(|rival| rival.1[1] < low)
                ..floors.partition_point(|&floor| floor <= high)
        };
        let windows = Vec::from_iter(inside.iter().map(window));
        let pairs: usize = windows.iter().map(Range::len).sum();
        if pairs.saturating_mul(lanes) > PAIRS_A_ROW * rows * candidates.len() {
            return Ok(None);
        }

        if self.panels.is_empty() {
            for members in self.members.chunks(LANES) {
                let columns: [_; LANES] =
                    from_fn(|lane| curve.column(members[lane % members.len()]));
                self.panels.extend((0..rows).map(|row| from_fn(|lane| columns[lane][row])));
            }
        }
        let certain: u64 = windows.iter().map(|window| window.start as u64).sum();
        let rivals = Vec::from_iter(outside.iter().map(|&(row, _)| row));
        let close = inside.iter().zip(windows).filter(|(_, window)| !window.is_empty());
        let close = Vec::from_iter(close.map(|(&(row, _), window)| (row, &rivals[window])));
        let mut won = vec![0.0; curve.cells.len() / rows];
        for (members, panel) in self.members.chunks(LANES).zip(self.panels.chunks(rows)) {
            watch.checkpoint()?;
            let halves = vectorised(
                #[inline(always)]
                || halves_won(&close, &curve.sums, panel),
            );
            for (&member, halves) in members.iter().zip(halves) {
                won[member] = (2 * certain + halves) as f64 / 2.0;
            }
        }
        Ok(Some(won))
    }
}

/// Counts two for each row that outranks one of its rivals, and one for a tie.
#[inline(always)]
fn halves_won(close: &[(usize, &[usize])], sums: &[f64], panel: &[[f64; LANES]]) -> [u64; LANES] {
    let mut halves = [0; LANES];
    for &(row, rivals) in close {
        let mut own = panel[row];
        own.iter_mut().for_each(|cell| *cell += sums[row]);
        for &rival in rivals {
            let (sum, cells) = (sums[rival], &panel[rival]);
            for lane in 0..LANES {
                let score = sum + cells[lane];
                halves[lane] += u64::from(score < own[lane]) + u64::from(score <= own[lane]);
            }
        }
    }
    halves
}
