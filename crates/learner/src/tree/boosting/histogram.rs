//! Sums of slopes and curvatures by bin.

use std::ops::Range;

use secateur_core::simd::{self, vectorised};

use crate::tree::bins::{Binned, MAX_BINS};
use crate::tree::sum::{LANES, Sum, accumulate, unit_for, whole};

/// The inputs that are counted together have at most so many slots, which fit the fastest cache.
const PANEL_SLOTS: usize = MAX_BINS + 1;
/// A panel has at most so many inputs, so that a `u8` can index them unchecked.
const PANEL_INPUTS: usize = PANEL_SLOTS / LANES;
/// The rows that are counted for all of a panel's inputs before the next rows are.
const ROWS_AT_ONCE: usize = 256;

/// What a slope of 1 and a curvature of 1 are in a [`Sum`].
#[derive(Clone, Copy, Default)]
pub(super) struct Units {
    pub slope: f64,
    pub curvature: f64,
}

impl Units {
    /// Rounds to the finest units in which no sum of rows overflows. Each row keeps some curvature.
    pub fn pack(slopes: &[f64], curvatures: &[f64], sums: &mut [Sum]) -> Self {
        vectorised(
            #[inline(always)]
            || {
                let units = Self {
                    slope: unit_for(simd::sum_pairs(slopes, slopes, |slope, _| slope.abs())),
                    curvature: unit_for(simd::sum(curvatures).max(1e-9)),
                };
                for ((sum, slope), curvature) in sums.iter_mut().zip(slopes).zip(curvatures) {
                    *sum = Sum::new(
                        whole(slope * units.slope),
                        whole(curvature * units.curvature).max(1),
                    );
                }
                units
            },
        )
    }
}

/// Where each input's bins are in a histogram, and each row's slots in it.
pub(in crate::tree) struct Slots {
    places: Vec<Place>,
    panels: Vec<Panel>,
    len: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    start: usize,
    /// That of missing cells is among them, and the last, only if there are any.
    pub bins: usize,
    pub has_levels: bool,
}

impl Place {
    /// The sum of all the rows in a histogram.
    pub fn total(self, histogram: &[Sum]) -> Sum {
        let first = if self.has_levels { 0 } else { self.bins - 1 };
        histogram[self.padded()][first..self.bins].iter().fold(Sum::ZERO, |total, &sum| total + sum)
    }

    #[inline(always)]
    pub fn padded(self) -> Range<usize> {
        self.start..self.start + self.bins.next_multiple_of(LANES)
    }
}

struct Panel {
    inputs: Range<usize>,
    start: usize,
    /// Rows by inputs, counted from `start`, and then padding.
    slots: Vec<u16>,
}

impl Slots {
    pub fn of(binned: &Binned) -> Self {
        let mut all = Self { places: Vec::new(), panels: Vec::new(), len: 0 };
        for (input, column) in binned.columns.iter().enumerate() {
            let bins =
                usize::from(column.missing) + usize::from(column.bins.contains(&column.missing));
            let place = Place { start: all.len, bins, has_levels: column.has_levels() };
            all.places.push(place);
            all.len = place.padded().end;
            match all.panels.last_mut() {
                Some(panel) if all.len - panel.start <= PANEL_SLOTS => panel.inputs.end += 1,
                _ => all.panels.push(Panel {
                    inputs: input..input + 1,
                    start: place.start,
                    slots: vec![],
                }),
            }
        }
        for Panel { inputs, start, slots } in &mut all.panels {
            *slots = vec![0; binned.rows * inputs.len() + PANEL_INPUTS];
            for input in inputs.clone() {
                let first = (all.places[input].start - *start) as u16;
                let own = slots[input - inputs.start..].iter_mut().step_by(inputs.len());
                own.zip(&binned.columns[input].bins).for_each(|(slot, bin)| *slot = first + bin);
            }
        }
        all
    }

    #[inline(always)]
    pub(super) fn place(&self, input: usize) -> Place {
        self.places[input]
    }

    /// The length of a histogram.
    pub(super) fn len(&self) -> usize {
        self.len
    }
}

/// Makes histograms. For numbers they are cumulative: a slot holds the sum of the bins up to its own.
pub(super) struct Counter<'a> {
    slots: &'a Slots,
    /// Zeros between uses. Only a panel's worth is touched, but any `u16` indexes it unchecked.
    counts: Box<[Sum; 1 << 16]>,
    /// For each panel, the positions in it of the inputs to count.
    chosen: Vec<Vec<u8>>,
}

impl<'a> Counter<'a> {
    pub fn new(slots: &'a Slots) -> Self {
        let counts = vec![Sum::ZERO; 1 << 16].try_into().expect("it has that length");
        Self { slots, counts, chosen: vec![Vec::new(); slots.panels.len()] }
    }

    /// From now on, only these inputs are counted. They are ascending.
    pub fn choose(&mut self, mut inputs: &[usize]) {
        for (panel, chosen) in self.slots.panels.iter().zip(&mut self.chosen) {
            let own;
            (own, inputs) =
                inputs.split_at(inputs.partition_point(|&input| input < panel.inputs.end));
            chosen.clear();
            chosen.extend(own.iter().map(|input| (input - panel.inputs.start) as u8));
        }
    }

    /// Overwrites the chosen inputs' part of `histogram` with the `sums` of these rows.
    pub fn count(&mut self, rows: &[u32], sums: &[Sum], histogram: &mut [Sum]) {
        for (panel, chosen) in self.slots.panels.iter().zip(&self.chosen) {
            let width = chosen.len().div_ceil(chosen.len().div_ceil(8).max(1)).max(1);
            for rows in rows.chunks(ROWS_AT_ONCE) {
                for inputs in chosen.chunks(width) {
                    let add = [
                        add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>,
                        add::<8>,
                    ];
                    add[inputs.len() - 1](panel, inputs, rows, sums, &mut self.counts);
                }
            }
            for &input in chosen {
                let place = self.slots.places[panel.inputs.start + usize::from(input)];
                let counts = &mut self.counts[place.start - panel.start..][..place.bins];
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
        }
    }
}

/// Counts `N` inputs at once, whose positions stay in registers.
fn add<const N: usize>(
    panel: &Panel,
    inputs: &[u8],
    rows: &[u32],
    sums: &[Sum],
    counts: &mut [Sum; 1 << 16],
) {
    let inputs: [usize; N] = std::array::from_fn(|at| inputs[at].into());
    let (slots, width) = (&panel.slots[..], panel.inputs.len() as u16);
    for &row in rows {
        let start = row as usize * usize::from(width);
        let slots = &slots[start..start + PANEL_INPUTS];
        let sum = sums[row as usize];
        for input in inputs {
            let count = &mut counts[usize::from(slots[input])];
            *count = *count + sum;
        }
    }
}
