//! The area under the ROC curve, without sorting the rows for each candidate.
//!
//! Counting the rows into narrow bins decides every pair of rows but those in one bin. That bounds
//! the area so closely that few candidates can still be the best, and only those are counted out.

use std::ops::Range;

use secateur_core::Watch;
use secateur_core::simd::vectorised;

use super::Average;
use crate::{Error, Problem};

/// The bins are about even in the logarithm of the odds, which they follow up to 2 to this power.
const OCTAVES: u32 = 16;
/// A bin with more rows than this is sorted and searched.
const FEW: usize = 16;

pub(super) struct Auc<'a> {
    curves: Vec<RocCurve>,
    size: usize,
    bins: OddsBins,
    watch: Watch<'a>,
}

/// One class against the rest.
struct RocCurve {
    /// Members x rows: the probability of the class. The rows are in the order of their classes.
    cells: Vec<f64>,
    /// Each row's sum over the picks.
    sums: Vec<f64>,
    /// The rows of the class.
    inside: Range<usize>,
}

impl RocCurve {
    fn column(&self, member: usize) -> &[f64] {
        &self.cells[member * self.sums.len()..][..self.sums.len()]
    }

    fn outside(&self) -> [Range<usize>; 2] {
        [0..self.inside.start, self.inside.end..self.sums.len()]
    }

    /// The number of pairs of a row inside the class and one outside.
    fn pairs(&self) -> f64 {
        self.inside.len() as f64 * (self.sums.len() - self.inside.len()) as f64
    }
}

impl<'a> Auc<'a> {
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        let votes = problem.votes()?;
        let (truth, rows, classes) = (votes.truth(), votes.rows(), votes.classes());
        let mut order: Vec<usize> = (0..rows).collect();
        order.sort_by_key(|&row| truth[row]);
        let start_of = |class| order.partition_point(|&row| usize::from(truth[row]) < class);
        // The curves of two classes mirror each other.
        let mut curves = Vec::new();
        for class in usize::from(classes == 2)..classes {
            let inside = start_of(class)..start_of(class + 1);
            if (1..rows).contains(&inside.len()) {
                let cells = Vec::with_capacity(votes.members() * rows);
                curves.push((class, RocCurve { cells, sums: vec![0.0; rows], inside }));
            }
        }
        let (positions, mut buffer) = (problem.prediction_rows(), Vec::new());
        for member in 0..votes.members() {
            problem.checkpoint()?;
            let outputs = problem.predictions().outputs(member, &positions, &mut buffer);
            for (class, curve) in &mut curves {
                curve.cells.extend(order.iter().map(|row| outputs[row * classes + *class]));
            }
        }
        let curves = curves.into_iter().map(|(_, curve)| curve).collect();
        Ok(Self { curves, size: 0, bins: OddsBins::new(rows), watch: problem.watch() })
    }

    /// The mean over the classes of what `measure` makes of their bins with `member` added.
    fn mean<const N: usize>(
        &mut self,
        member: usize,
        measure: impl Fn(&mut OddsBins, &RocCurve) -> [f64; N],
    ) -> Result<[f64; N], Error> {
        let mut means = [0.0; N];
        for curve in &self.curves {
            self.watch.checkpoint()?;
            self.bins.fill(curve, member, self.size + 1);
            let pairs = curve.pairs() * self.curves.len() as f64;
            let won = measure(&mut self.bins, curve);
            means.iter_mut().zip(won).for_each(|(mean, won)| *mean += won / pairs);
        }
        Ok(means)
    }
}

impl Average for Auc<'_> {
    fn losses_with(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        let mut bounds = vec![[0.0, 1.0]; candidates.len()];
        if self.size > 0 {
            for (bounds, &member) in bounds.iter_mut().zip(candidates) {
                *bounds = self.mean(member, |bins, _| bins.bounds())?;
            }
        }
        // The margin is for rounding, which must not part equal candidates.
        let attained = bounds.iter().map(|[least, _]| *least).fold(0.0, f64::max) * (1.0 - 1e-12);
        let loss = |(&member, [_, most]): (&usize, [f64; 2])| match most < attained {
            true => Ok(-most),
            false => Ok(-self.mean(member, |bins, curve| [bins.pairs_won(curve, member)])?[0]),
        };
        candidates.iter().zip(bounds).map(loss).collect()
    }

    fn push(&mut self, member: usize) -> Result<(), Error> {
        for RocCurve { cells, sums, .. } in &mut self.curves {
            let column = &cells[member * sums.len()..];
            sums.iter_mut().zip(column).for_each(|(sum, cell)| *sum += cell);
        }
        self.size += 1;
        Ok(())
    }
}

/// The rows of one curve with one candidate, counted into bins of increasing probability.
struct OddsBins {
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
    fn new(rows: usize) -> Self {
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

    fn fill(&mut self, curve: &RocCurve, member: usize, size: usize) {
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
    fn bounds(&self) -> [f64; 2] {
        let (mut below, mut least, mut most) = (0, 0, 0);
        for (&inside, &outside) in self.inside.iter().zip(&self.outside) {
            least += u64::from(inside) * below;
            below += u64::from(outside);
            most += u64::from(inside) * below;
        }
        [least as f64, most as f64]
    }

    /// The pairs in the right order, and half of the tied ones. The counts are used up.
    fn pairs_won(&mut self, curve: &RocCurve, member: usize) -> f64 {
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
