//! The second kind of candidate: one of the original's questions, asked anew at any leaf.

use secateur_core::tree::{Side, Split, Test};

use super::questions::{Cuts, Questions};
use super::sample::SampleColumns;
use super::slope::{Ridge, Slope};

/// A row's bins are listed this many at a time, since the end of a loop is seldom foreseen.
const BUNCH: usize = 4;

/// The slopes of some rows: in each bin but the fullest ones, and in all.
pub(super) struct Histogram {
    bins: Vec<Slope>,
    total: Slope,
}

impl Histogram {
    /// That of the rows outside `part`. Since this one was taken, the scores of the rows of `part`
    /// have risen by the first of `steps`, and the others' by the second.
    pub fn without(mut self, part: &Self, steps: [f64; 2]) -> Self {
        let rest = |whole: Slope, part: Slope| (whole - part.after(-steps[0])).after(steps[1]);
        self.bins.iter_mut().zip(&part.bins).for_each(|(bin, &part)| *bin = rest(*bin, part));
        Self { total: rest(self.total, part.total), ..self }
    }
}

/// Each row's bins. An input's fullest bin is left out, since it holds what the others do not.
pub(super) struct Bins<'a> {
    questions: &'a Questions,
    /// Each question's fullest bin.
    fullest: Vec<u8>,
    /// The number of bins: a few that fill up the rows' lists, and then those of the questions.
    count: usize,
    /// The bins of one row after the other, and where each row's begin.
    entries: Vec<[u32; BUNCH]>,
    starts: Vec<usize>,
}

impl<'a> Bins<'a> {
    pub fn of(questions: &'a Questions, columns: &SampleColumns, rows: usize) -> Self {
        let (mut binned, mut fullest) = (Vec::new(), Vec::new());
        let mut starts = vec![0; rows + 1];
        for (input, cuts) in &questions.0 {
            let bins = Vec::from_iter(columns.cells(*input).iter().map(|&cell| cuts.bin(cell)));
            let mut counts = [0usize; 256];
            bins.iter().for_each(|&bin| counts[usize::from(bin)] += 1);
            let full = (0..=u8::MAX).max_by_key(|&bin| counts[usize::from(bin)]).unwrap_or(0);
            starts.iter_mut().zip(&bins).for_each(|(n, &bin)| *n += usize::from(bin != full));
            fullest.push(full);
            binned.push(bins);
        }
        let mut ends = vec![0; rows];
        let mut bunches = 0;
        for (start, end) in starts.iter_mut().zip(&mut ends) {
            (*start, *end, bunches) = (bunches, bunches * BUNCH, bunches + start.div_ceil(BUNCH));
        }
        starts[rows] = bunches;
        let (mut entries, mut count) =
            (vec![std::array::from_fn(|spare| spare as u32); bunches], BUNCH);
        for (((_, cuts), bins), full) in questions.0.iter().zip(binned).zip(&fullest) {
            for (end, bin) in ends.iter_mut().zip(bins).filter(|(_, bin)| bin != full) {
                entries.as_flattened_mut()[*end] = count as u32 + u32::from(bin);
                *end += 1;
            }
            count += cuts.bins();
        }
        Self { questions, fullest, count, entries, starts }
    }

    pub fn histogram(&self, rows: &[u32], slopes: &[Slope]) -> Histogram {
        let (mut bins, mut total) = (vec![Slope::default(); self.count], Slope::default());
        for &row in rows {
            let (row, slope) = (row as usize, slopes[row as usize]);
            total = total + slope;
            for &bunch in &self.entries[self.starts[row]..self.starts[row + 1]] {
                for bin in bunch {
                    bins[bin as usize] = bins[bin as usize] + slope;
                }
            }
        }
        Histogram { bins, total }
    }

    /// The best split of a histogram's rows and its gain, if any gains. The histogram is left as it was.
    pub fn best(&self, histogram: &mut Histogram, ridge: Ridge) -> Option<(f64, Split)> {
        let (mut rest, total) = (&mut histogram.bins[BUNCH..], histogram.total);
        let whole = ridge.worth(total);
        let mut search = SplitSearch { total, ridge, worth: whole, split: None };
        for ((input, cuts), &fullest) in self.questions.0.iter().zip(&self.fullest) {
            let bins;
            (bins, rest) = rest.split_at_mut(cuts.bins());
            let others = Slope::total(bins);
            if !search.is_filled(others) {
                continue;
            }
            bins[usize::from(fullest)] = total - others;
            match cuts {
                Cuts::Thresholds(cuts) => search.thresholds(*input, cuts, bins),
                Cuts::Levels(codes) => search.levels(*input, codes, bins),
            }
            bins[usize::from(fullest)] = Slope::default();
        }
        Some((search.worth - whole, search.split?))
    }
}

/// The best split of one node so far.
struct SplitSearch {
    total: Slope,
    ridge: Ridge,
    worth: f64,
    split: Option<Split>,
}

impl SplitSearch {
    /// Whether parting `low` from the other rows is the best so far.
    #[inline(always)]
    fn improves(&mut self, low: Slope) -> bool {
        // The two worths over one denominator, so that few splits cost a division.
        let high = self.total - low;
        let [a, b] = [low, high].map(|side| side.curvature + self.ridge.on(side));
        let numerator = low.fall * low.fall * b + high.fall * high.fall * a;
        let improves = numerator > self.worth * (a * b);
        if improves {
            self.worth = numerator / (a * b);
        }
        improves
    }

    /// Whether a bin holds rows, and not just what rounding left of a subtraction.
    #[inline(always)]
    fn is_filled(&self, bin: Slope) -> bool {
        bin.curvature > 1e-12 * self.total.curvature
    }

    fn thresholds(&mut self, input: u32, cuts: &[(f64, Side)], bins: &[Slope]) {
        let (absent, mut below, mut best) = (bins[cuts.len() + 1], Slope::default(), None);
        let any_absent = self.is_filled(absent);
        for (at, &bin) in bins[..cuts.len()].iter().enumerate() {
            if at > 0 && !self.is_filled(bin) {
                continue;
            }
            below = below + bin;
            if self.improves(below) {
                best = Some((at, Side::High));
            }
            if any_absent && self.improves(below + absent) {
                best = Some((at, Side::Low));
            }
        }
        if let Some((at, missing)) = best {
            // Every threshold across a gap parts the rows alike, and the middle one is the safest.
            let gap = bins[at + 1..cuts.len()].iter().take_while(|&&bin| !self.is_filled(bin));
            let (most, usual) = cuts[at + gap.count() / 2];
            let missing = if any_absent { missing } else { usual };
            self.split = Some(Split { input, test: Test::AtMost(most), missing });
        }
    }

    /// Lists the levels from either end of their order by value. Missing cells go with the unlisted
    /// levels, since not every library's trees can do otherwise.
    fn levels(&mut self, input: u32, codes: &[u32], bins: &[Slope]) {
        let filled = codes.iter().zip(bins).filter(|&(_, &bin)| self.is_filled(bin));
        let mut levels = Vec::from_iter(filled.map(|(&code, &bin)| (code, bin)));
        levels.sort_by(|a, b| self.ridge.value(a.1).total_cmp(&self.ridge.value(b.1)));
        for _ in 0..2 {
            let (mut listed, mut best) = (Slope::default(), None);
            for (at, &(_, bin)) in levels.iter().enumerate() {
                listed = listed + bin;
                // The unlisted side is the larger, so that an unseen level goes with most rows.
                if 2.0 * listed.curvature > self.total.curvature && at > 0 {
                    break;
                }
                best = if self.improves(listed) { Some(at) } else { best };
            }
            if let Some(last) = best {
                let test = Test::Among(levels[..=last].iter().map(|&(code, _)| code).collect());
                self.split = Some(Split { input, test, missing: Side::High });
            }
            levels.reverse();
        }
    }
}
