//! The bins row by row, as the slots of a histogram that each row adds to.

use std::ops::Range;

use crate::tree::bins::{Binned, Column, MAX_BINS};
use crate::tree::sum::{LANES, Sum};

/// The inputs that are counted together have at most so many slots, which fit the fastest cache.
const PANEL_SLOTS: usize = MAX_BINS + 1;
/// A panel has at most so many inputs, so that a `u8` can index them unchecked.
pub(super) const PANEL_INPUTS: usize = PANEL_SLOTS / LANES;
/// An input is sparse if one bin has this share of the rows, and so many inputs have such a bin.
const SPARSE_SHARE: f64 = 0.7;
const SPARSE_INPUTS: usize = 4;
/// This share of the rows is padded to one length, so that the end of a row can be predicted.
const PADDED_SHARE: f64 = 0.85;

pub(in crate::tree) struct Slots {
    places: Vec<Place>,
    pub(super) panels: Vec<Panel>,
    /// The length of a histogram.
    pub(super) len: usize,
}

/// Where one input is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub start: usize,
    /// That of missing cells is among them, and the last, only if there are any.
    pub bins: usize,
    pub has_levels: bool,
    /// A sparse input's commonest bin. It is not counted, since it holds what the others leave.
    pub usual: Option<u16>,
    pub panel: usize,
    /// Among the panel's inputs.
    pub position: u8,
}

/// Inputs that are counted together. They are all sparse, or none is.
#[derive(Default)]
pub(super) struct Panel {
    pub inputs: Vec<usize>,
    pub span: Range<usize>,
    /// Row after row, from the start of `span`. A dense panel has one for each input, and padding.
    pub slots: Vec<u16>,
    /// For a sparse panel, where each row starts and the last one ends.
    pub starts: Vec<usize>,
}

impl Place {
    /// The slots of an input, not yet given their place.
    fn of(column: &Column) -> Self {
        let mut counts = vec![0usize; usize::from(column.missing) + 1];
        column.bins.iter().for_each(|&bin| counts[usize::from(bin)] += 1);
        let bins = counts.len() - usize::from(counts.last() == Some(&0));
        let is_usual = |&count: &usize| count as f64 >= SPARSE_SHARE * column.bins.len() as f64;
        let usual = counts.iter().position(is_usual).map(|bin| bin as u16);
        Self { start: 0, bins, has_levels: column.has_levels(), usual, panel: 0, position: 0 }
    }

    #[inline(always)]
    pub fn padded(self) -> Range<usize> {
        self.start..self.start + self.bins.next_multiple_of(LANES)
    }

    /// The sum of all the rows in a histogram.
    pub fn total(self, histogram: &[Sum]) -> Sum {
        let first = if self.has_levels { 0 } else { self.bins - 1 };
        histogram[self.padded()][first..self.bins].iter().copied().sum()
    }
}

impl Slots {
    pub fn of(binned: &Binned) -> Self {
        let mut places = Vec::from_iter(binned.columns.iter().map(Place::of));
        if places.iter().filter(|place| place.usual.is_some()).count() < SPARSE_INPUTS {
            places.iter_mut().for_each(|place| place.usual = None);
        }
        let (mut panels, mut len) = (Vec::<Panel>::new(), 0);
        for is_sparse in [false, true] {
            let first = panels.len();
            let own =
                places.iter_mut().enumerate().filter(|(_, at)| at.usual.is_some() == is_sparse);
            for (input, place) in own {
                place.start = len;
                len = place.padded().end;
                if panels[first..].last().is_none_or(|panel| len - panel.span.start > PANEL_SLOTS) {
                    panels.push(Panel { span: place.padded(), ..Panel::default() });
                }
                place.panel = panels.len() - 1;
                let panel = &mut panels[place.panel];
                (place.position, panel.span.end) = (panel.inputs.len() as u8, len);
                panel.inputs.push(input);
            }
        }
        panels.iter_mut().for_each(|panel| panel.fill(binned, &places));
        Self { places, panels, len }
    }

    #[inline(always)]
    pub(super) fn place(&self, input: usize) -> Place {
        self.places[input]
    }
}

impl Panel {
    fn fill(&mut self, binned: &Binned, places: &[Place]) {
        let (inputs, start) = (&self.inputs, self.span.start);
        let counted = |row: usize| {
            inputs.iter().filter_map(move |&input| {
                let (bin, place) = (binned.columns[input].bins[row], &places[input]);
                (Some(bin) != place.usual).then_some((place.start - start) as u16 + bin)
            })
        };
        if places[inputs[0]].usual.is_none() {
            self.slots.reserve_exact(binned.rows * inputs.len() + PANEL_INPUTS);
            self.slots.extend((0..binned.rows).flat_map(counted).chain([0; PANEL_INPUTS]));
            return;
        }
        let mut lengths = Vec::from_iter((0..binned.rows).map(|row| counted(row).count()));
        let width = *lengths.select_nth_unstable((PADDED_SHARE * binned.rows as f64) as usize).1;
        self.starts.push(0);
        for row in 0..binned.rows {
            self.slots.extend(counted(row));
            // Slots past the panel's, which nothing reads.
            let padding = self.slots.len() - self.starts[row]..width;
            self.slots.extend(padding.map(|at| (PANEL_SLOTS + at) as u16));
            self.starts.push(self.slots.len());
        }
    }
}
