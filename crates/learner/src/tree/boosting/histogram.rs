//! Sums of slopes and curvatures by bin.

use secateur_core::simd::vectorised;

use super::slots::{PANEL_INPUTS, Panel, Slots};
use crate::tree::sum::{Sum, accumulate};

/// The rows that are counted for all of a panel's inputs before the next rows are.
const ROWS_AT_ONCE: usize = 256;

/// Only a panel's worth is used, but any `u16` indexes it unchecked.
type Counts = [Sum; 1 << 16];
type AddDense = fn(&Panel, &[u8], &[u32], &[Sum], &mut Counts);

/// Makes histograms. For numbers they are cumulative: a slot holds the sum of the bins up to its own.
pub(super) struct Counter<'a> {
    slots: &'a Slots,
    /// Zeros between uses.
    counts: Box<Counts>,
    /// For each panel, the positions in it of the inputs to count.
    chosen: Vec<Vec<u8>>,
}

impl<'a> Counter<'a> {
    pub fn new(slots: &'a Slots) -> Self {
        let counts = vec![Sum::ZERO; 1 << 16].try_into().expect("it has that length");
        Self { slots, counts, chosen: vec![Vec::new(); slots.panels.len()] }
    }

    /// From now on, only these inputs are counted.
    pub fn choose(&mut self, inputs: &[usize]) {
        self.chosen.iter_mut().for_each(Vec::clear);
        for place in inputs.iter().map(|&input| self.slots.place(input)) {
            self.chosen[place.panel].push(place.position);
        }
    }

    /// Overwrites the chosen inputs' part of `histogram` with the `sums` of these rows.
    pub fn count(&mut self, rows: &[u32], sums: &[Sum], histogram: &mut [Sum]) {
        let panels = self.slots.panels.iter().zip(&self.chosen);
        for (panel, chosen) in panels.filter(|(_, chosen)| !chosen.is_empty()) {
            let (is_sparse, mut total) = (!panel.starts.is_empty(), Sum::ZERO);
            if is_sparse {
                total = add_sparse(panel, rows, sums, &mut self.counts);
            } else {
                add_dense(panel, chosen, rows, sums, &mut self.counts);
            }
            for &position in chosen {
                let place = self.slots.place(panel.inputs[usize::from(position)]);
                let counts = &mut self.counts[place.start - panel.span.start..][..place.bins];
                if let Some(usual) = place.usual {
                    counts[usize::from(usual)] = total
                        - vectorised(
                            #[inline(always)]
                            || counts.iter().copied().sum(),
                        );
                }
                let slots = &mut histogram[place.padded()];
                if place.has_levels {
                    slots
                        .iter_mut()
                        .zip(counts)
                        .for_each(|(slot, count)| *slot = std::mem::take(count));
                } else {
                    accumulate(counts, slots);
                }
            }
            if is_sparse && chosen.len() < panel.inputs.len() {
                self.counts[..panel.span.len()].fill(Sum::ZERO);
            }
        }
    }
}

/// Counts all the inputs of a sparse panel, but for their usual bins, and sums the rows.
#[inline(never)]
fn add_sparse(panel: &Panel, rows: &[u32], sums: &[Sum], counts: &mut Counts) -> Sum {
    let (slots, starts) = (&panel.slots[..], &panel.starts[..]);
    let add = |&row: &u32| {
        let (row, sum) = (row as usize, sums[row as usize]);
        for &slot in &slots[starts[row]..starts[row + 1]] {
            let count = &mut counts[usize::from(slot)];
            *count = *count + sum;
        }
        sum
    };
    rows.iter().map(add).sum()
}

fn add_dense(panel: &Panel, chosen: &[u8], rows: &[u32], sums: &[Sum], counts: &mut Counts) {
    const BY_WIDTH: [AddDense; 8] =
        [add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>];
    let width = chosen.len().div_ceil(chosen.len().div_ceil(BY_WIDTH.len()));
    for rows in rows.chunks(ROWS_AT_ONCE) {
        for positions in chosen.chunks(width) {
            BY_WIDTH[positions.len() - 1](panel, positions, rows, sums, counts);
        }
    }
}

/// Counts `N` inputs at once, whose positions stay in registers.
fn add<const N: usize>(
    panel: &Panel,
    positions: &[u8],
    rows: &[u32],
    sums: &[Sum],
    counts: &mut Counts,
) {
    let positions: [usize; N] = std::array::from_fn(|at| positions[at].into());
    let (slots, width) = (&panel.slots[..], panel.inputs.len() as u16);
    for &row in rows {
        let start = row as usize * usize::from(width);
        let (slots, sum) = (&slots[start..start + PANEL_INPUTS], sums[row as usize]);
        for position in positions {
            let count = &mut counts[usize::from(slots[position])];
            *count = *count + sum;
        }
    }
}
