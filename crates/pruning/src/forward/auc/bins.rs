//! Tries one candidate at a time, by counting the rows into narrow bins.
//!
//! That decides every pair of rows but those in one bin. It bounds the area so closely that, among
//! few picks, few candidates can still be the best, and only those are counted out.

use secateur_core::simd::vectorised;

use super::RocCurve;

/// The bins are about even in the logarithm of the odds, which they follow up to 2 to this power.
const OCTAVES: u32 = 16;
/// A bin with more rows than this is sorted and searched.
const FEW: usize = 16;

/// The rows of one curve with one candidate, counted into bins of increasing probability.
pub(super) struct OddsBins {
    /// A bin is 2 to this power steps of single precision wide.
    width: u32,
    of_row: Vec<u32>,
    inside: Vec<u32>,
    outside: Vec<u32>,
    /// The scores of the rows outside the class, bin after bin.
    rivals: Vec<f64>,
}

impl OddsBins {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

    /// Up to about as many bins as rows.
    pub fn new(rows: usize) -> Self {
        let per_octave = (rows / (2 * OCTAVES as usize)).clamp(1, 1 << 10).ilog2();
        let counts = vec![0; ((2 * OCTAVES as usize) << per_octave) + 1];
        Self {
            width: Self::FRACTION_BITS - per_octave,
            of_row: vec![0; rows],
            inside: counts.clone(),
            outside: counts,
            rivals: vec![0.0; rows],
        }
    }

    pub fn fill(&mut self, curve: &RocCurve, member: usize, size: usize) {
        let (scale, width) = ((size as f64).recip(), self.width);
        // The bits of a positive number rise with it, and about as its logarithm does.
        let bits = |share: f32| share.clamp(1.0 / (1 << OCTAVES) as f32, 1.0).to_bits();
        let rows = self.of_row.iter_mut().zip(curve.sums.iter().zip(curve.column(member)));
        vectorised(
            #[inline(always)]
            || {
                for (bin, (sum, cell)) in rows {
                    let share = ((sum + cell) * scale) as f32;
                    let odds = bits(share).wrapping_sub(bits(1.0 - share));
                    *bin = odds.wrapping_add(OCTAVES << Self::FRACTION_BITS) >> width;
                }
            },
        );
        self.inside.fill(0);
        self.outside.fill(0);
        self.of_row[curve.inside.clone()].iter().for_each(|&bin| self.inside[bin as usize] += 1);
        for rows in curve.outside() {
            self.of_row[rows].iter().for_each(|&bin| self.outside[bin as usize] += 1);
        }
    }

    /// The least and the most pairs that can be in the right order.
    pub fn bounds(&self) -> [f64; 2] {
        let (mut below, mut least, mut most) = (0, 0, 0);
        for (&inside, &outside) in self.inside.iter().zip(&self.outside) {
            least += u64::from(inside) * below;
            below += u64::from(outside);
            most += u64::from(inside) * below;
        }
        [least as f64, most as f64]
    }

    /// The pairs in the right order, and half of the tied ones. The counts are used up.
    pub fn pairs_won(&mut self, curve: &RocCurve, member: usize) -> f64 {
        let column = curve.column(member);
        let score = |row: usize| curve.sums[row] + column[row];
        let (starts, ends) = (&mut self.inside, &mut self.outside);
        let mut below = 0;
        for (start, end) in starts.iter_mut().zip(ends.iter_mut()) {
            (*start, *end, below) = (below, below, below + *end);
        }
        for row in curve.outside().into_iter().flatten() {
            let end = &mut ends[self.of_row[row] as usize];
            self.rivals[*end as usize] = score(row);
            *end += 1;
        }
        let span = |bin: usize| starts[bin] as usize..ends[bin] as usize;
        for span in (0..starts.len()).map(span).filter(|span| span.len() > FEW) {
            self.rivals[span].sort_unstable_by(f64::total_cmp);
        }
        let halves = curve.inside.clone().map(|row| {
            let (score, span) = (score(row), span(self.of_row[row] as usize));
            let rivals = &self.rivals[span.clone()];
            let in_bin = if rivals.len() > FEW {
                rivals.partition_point(|&x| x < score) + rivals.partition_point(|&x| x <= score)
            } else {
                rivals.iter().map(|&x| usize::from(x < score) + usize::from(x <= score)).sum()
            };
            (2 * span.start + in_bin) as u64
        });
        halves.sum::<u64>() as f64 / 2.0
    }
}
