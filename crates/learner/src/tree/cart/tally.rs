//! A node's rows in the order of one input's bins.

/// A node is counted into a histogram if that has at most this many slots for each of its rows.
const SLOTS_A_ROW: usize = 12;
/// Up to this many rows are sorted by comparing every pair, which needs no branch.
const FEW: usize = 64;

/// One row, or all those of one class in one bin.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub bin: u16,
    /// Among the classes that the node has. It is 0 if the rows have amounts.
    pub class: u32,
    pub weight: f64,
    /// The weighted distance of the target from the node's mean.
    pub amount: f64,
}

/// Buffers that are used again for each node and input.
#[derive(Default)]
pub(super) struct Tally {
    /// The weight and the amount for each bin and class: zeros between uses.
    histogram: Vec<[f64; 2]>,
    keys: Vec<u64>,
    cells: Vec<Cell>,
}

impl Tally {
    /// Orders the node's `rows`, whose bins are `keys` and below `bins`. It may merge them.
    #[inline(always)]
    pub fn by_bin(
        &mut self,
        rows: &[Cell],
        keys: &[u16],
        bins: usize,
        classes: usize,
    ) -> &mut [Cell] {
        if self.cells.len() <= rows.len() {
            self.cells.resize(rows.len() + 1, Cell::default());
        }
        let count = match rows.len() {
            len if bins * classes <= (SLOTS_A_ROW * len).min(1 << 20) && len > 8 => {
                self.count(rows, keys, bins, classes)
            }
            ..=16 => self.rank::<16>(rows, keys),
            17..=FEW => self.rank::<FEW>(rows, keys),
            _ => self.sort(rows, keys),
        };
        &mut self.cells[..count]
    }

    #[inline(always)]
    fn count(&mut self, rows: &[Cell], keys: &[u16], bins: usize, classes: usize) -> usize {
        if self.histogram.len() < bins * classes {
            self.histogram.resize(bins * classes, [0.0; 2]);
        }
        let histogram = &mut self.histogram[..bins * classes];
        for (row, &bin) in rows.iter().zip(keys) {
            let slot = &mut histogram[usize::from(bin) * classes + row.class as usize];
            *slot = [slot[0] + row.weight, slot[1] + row.amount];
        }
        let (mut count, mut bin, mut class) = (0, 0, 0);
        for &[weight, amount] in &*histogram {
            self.cells[count] = Cell { bin, class, weight, amount };
            count += usize::from(weight.to_bits() != 0);
            let is_last = class as usize + 1 == classes;
            (bin, class) = (bin + u16::from(is_last), if is_last { 0 } else { class + 1 });
        }
        histogram.fill([0.0; 2]);
        count
    }

    #[inline(always)]
    fn rank<const N: usize>(&mut self, rows: &[Cell], keys: &[u16]) -> usize {
        let distinct = |(at, &bin): (usize, &u16)| i32::from(bin) * N as i32 + at as i32;
        let (mut all, mut ranks) = ([0; N], [0u32; N]);
        all.iter_mut().zip(keys.iter().enumerate()).for_each(|(key, row)| *key = distinct(row));
        for &other in &all[..keys.len()] {
            for at in 0..N {
                ranks[at] += u32::from(other < all[at]);
            }
        }
        for ((row, &bin), &rank) in rows.iter().zip(keys).zip(&ranks) {
            self.cells[rank as usize] = Cell { bin, ..*row };
        }
        rows.len()
    }

    fn sort(&mut self, rows: &[Cell], keys: &[u16]) -> usize {
        self.keys.clear();
        self.keys.extend(keys.iter().zip(0..).map(|(&bin, at)| u64::from(bin) << 32 | at));
        self.keys.sort_unstable();
        for (cell, &key) in self.cells.iter_mut().zip(&self.keys) {
            *cell = Cell { bin: (key >> 32) as u16, ..rows[key as u32 as usize] };
        }
        rows.len()
    }
}
