//! Inputs as small whole numbers.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ndarray::ArrayView1;

use super::boosting::Slots;
use super::rounded;
use crate::error::require;
use crate::{Error, Samples};

/// The most bins of an input, besides that of its missing cells.
pub(super) const MAX_BINS: usize = 4095;

pub(super) fn check_bins(bins: usize) -> Result<(), Error> {
    require((2..=MAX_BINS).contains(&bins), "bins", bins as f64, "from 2 to 4095")
}

/// The binnings of one set of samples, each made when it is first needed.
#[derive(Default)]
pub(crate) struct Binnings(Mutex<Vec<Arc<Binned>>>);

impl Binnings {
    pub(super) fn get(&self, samples: &Samples, max_bins: usize) -> Result<Arc<Binned>, Error> {
        let rows = samples.rows();
        require(rows < 1 << 29, "the number of rows", rows as f64, "below 536870912 for trees")?;
        let mut made = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(binned) = made.iter().find(|binned| binned.max_bins == max_bins) {
            return Ok(Arc::clone(binned));
        }
        // Not in parallel: a waiting thread would take up other work, which may want this lock.
        let column = |(input, cells)| match samples.levels().get(input) {
            Some(1..) => Column::of_levels(cells),
            _ => Column::of_numbers(cells, max_bins),
        };
        let columns = samples.inputs.columns().into_iter().enumerate().map(column).collect();
        let binned = Arc::new(Binned { rows, columns, max_bins, slots: OnceLock::new() });
        made.push(Arc::clone(&binned));
        Ok(binned)
    }
}

pub(super) struct Binned {
    pub rows: usize,
    pub columns: Vec<Column>,
    max_bins: usize,
    slots: OnceLock<Slots>,
}

impl Binned {
    /// The same bins row by row, which only boosting needs.
    pub fn slots(&self) -> &Slots {
        self.slots.get_or_init(|| Slots::of(self))
    }
}

pub(super) struct Column {
    /// Each row's bin.
    pub bins: Vec<u16>,
    /// The bin of missing cells, which follows all the others.
    pub missing: u16,
    pub meaning: Meaning,
}

/// What each bin but that of missing cells stands for.
pub(super) enum Meaning {
    /// The numbers up to this threshold, and above the one before.
    Thresholds(Vec<f64>),
    /// This level.
    Levels(Vec<u32>),
}

impl Column {
    pub fn has_levels(&self) -> bool {
        matches!(self.meaning, Meaning::Levels(_))
    }

    /// A bin for each value if they are few, and otherwise bins with about equally many rows.
    fn of_numbers(cells: ArrayView1<f64>, max_bins: usize) -> Self {
        let cells = cells.to_vec();
        let values = tally(&cells);
        let rows: usize = values.iter().map(|&(_, count)| count).sum();
        // A value that would fill a bin gets its own, and the others share the remaining bins.
        let is_common = |count: usize| values.len() <= max_bins || count * max_bins >= rows;
        let common = values.iter().map(|&(_, count)| count).filter(|&count| is_common(count));
        let mut shared_bins = max_bins - common.clone().count();
        let mut sharing_rows = rows - common.sum::<usize>();
        let (mut thresholds, mut filled) = (Vec::new(), 0);
        for &[(value, count), (next, next_count)] in values.array_windows() {
            if !is_common(count) {
                filled += count;
                let is_full = is_common(next_count) || filled * shared_bins >= sharing_rows;
                if !is_full || shared_bins == 1 {
                    continue;
                }
                shared_bins -= 1;
            }
            thresholds.push(between(value, next));
            sharing_rows -= std::mem::take(&mut filled);
        }
        thresholds.push(f64::MAX);
        let missing = thresholds.len() as u16;
        let bin = |&cell: &f64| match cell.is_nan() {
            true => missing,
            false => thresholds.partition_point(|&threshold| threshold < cell) as u16,
        };
        let bins = cells.iter().map(bin).collect();
        Column { bins, missing, meaning: Meaning::Thresholds(thresholds) }
    }

    /// A bin for each level. If there are too many, the rarest count as missing.
    fn of_levels(cells: ArrayView1<f64>) -> Self {
        let cells = cells.to_vec();
        let mut levels = tally(&cells);
        levels.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut codes = Vec::from_iter(levels.iter().take(MAX_BINS).map(|&(code, _)| code as u32));
        codes.sort_unstable();
        let missing = codes.len() as u16;
        let bin = |&cell: &f64| match codes.binary_search(&(cell as u32)) {
            Ok(bin) if !cell.is_nan() => bin as u16,
            _ => missing,
        };
        let bins = cells.iter().map(bin).collect();
        Column { bins, missing, meaning: Meaning::Levels(codes) }
    }
}

/// The distinct values that are there, ascending, with how often each occurs.
fn tally(cells: &[f64]) -> Vec<(f64, usize)> {
    // Whole numbers sort faster. This keeps the order, and undoes itself.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let present = cells.iter().filter(|cell| !cell.is_nan());
    // Adding zero makes one value of 0 and -0.
    let mut keys = Vec::from_iter(present.map(|cell| flip((cell + 0.0).to_bits() as i64)));
    keys.sort_unstable();
    let value = |run: &[i64]| (f64::from_bits(flip(run[0]) as u64), run.len());
    keys.chunk_by(i64::eq).map(value).collect()
}

/// A threshold with few digits, near the midpoint of two values.
fn between(low: f64, high: f64) -> f64 {
    // The midpoint of neighbouring numbers may round up to the higher one.
    rounded(low.midpoint(high), high / 2.0 - low / 2.0, 2).clamp(low, high.next_down())
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn bins_keep_the_order_and_the_limit(
            runs in proptest::collection::vec((proptest::num::f64::ANY, 1..6usize), 0..40),
            max_bins in 2..20usize,
        ) {
            let runs = runs.iter().filter(|run| !run.0.is_infinite());
            let cells = Vec::from_iter(runs.flat_map(|&(cell, root)| vec![cell; root * root]));
            let column = Column::of_numbers(ndarray::aview1(&cells), max_bins);
            let is_exact = tally(&cells).len() <= max_bins;
            assert!(usize::from(column.missing) <= max_bins);
            for (a, &bin) in cells.iter().zip(&column.bins) {
                assert_eq!(a.is_nan(), bin == column.missing);
                for (_, &higher) in cells.iter().zip(&column.bins).filter(|(b, _)| a < b) {
                    assert!(bin < higher || bin == higher && !is_exact);
                }
            }
        }
    }
}
