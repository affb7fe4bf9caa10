//! The second kind of candidate: one of the original's questions, asked anew at any leaf.

use std::collections::{BTreeMap, BTreeSet};

use secateur_core::tree::{Side, Split, Test, Tree};

use super::sample::SampleColumns;
use super::slope::{Ridge, Slope};

/// An input keeps this many thresholds, closest together where the original asks most often.
const THRESHOLDS: usize = 63;
/// An input keeps this many levels, those that the original lists most often.
const LEVELS: usize = 254;

/// What may be asked of the inputs.
pub(super) struct Questions(Vec<(u32, Cuts)>);

/// The bins of an input. After those listed come one for all other cells, and one for the missing.
enum Cuts {
    /// Rising thresholds, each with the side that the original gives a missing cell.
    Thresholds(Vec<(f64, Side)>),
    /// Rising codes.
    Levels(Vec<u32>),
}

impl Questions {
    pub fn of(trees: &[Tree]) -> Self {
        let mut thresholds = BTreeMap::<u32, Vec<(f64, Side)>>::new();
        let mut levels = BTreeMap::<u32, BTreeMap<u32, usize>>::new();
        for Split { input, test, missing } in trees.iter().flat_map(Tree::splits) {
            match test {
                Test::AtMost(most) => thresholds.entry(*input).or_default().push((*most, *missing)),
                Test::Among(among) => {
                    let uses = levels.entry(*input).or_default();
                    among.codes().iter().for_each(|&code| *uses.entry(code).or_default() += 1);
                }
            }
        }
        let thresholds = thresholds.into_iter().map(|(input, all)| (input, Cuts::spread(all)));
        let levels = levels.into_iter().map(|(input, uses)| (input, Cuts::commonest(uses)));
        Self(thresholds.chain(levels).collect())
    }

    /// The inputs that any split asks for.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        BTreeSet::from_iter(self.0.iter().map(|&(input, _)| input as usize)).into_iter()
    }
}

impl Cuts {
    fn spread(mut all: Vec<(f64, Side)>) -> Self {
        all.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let usual = |same: &[(f64, Side)]| same[same.len() / 2];
        let mut kept = Vec::from_iter(all.chunk_by(|a, b| a.0 == b.0).map(usual));
        if kept.len() > THRESHOLDS {
            let quantile = |place| all[(2 * place + 1) * all.len() / (2 * THRESHOLDS)];
            kept = (0..THRESHOLDS).map(quantile).collect();
            kept.dedup_by_key(|cut| cut.0);
        }
        Self::Thresholds(kept)
    }

    fn commonest(uses: BTreeMap<u32, usize>) -> Self {
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_key(|&(_, uses)| std::cmp::Reverse(uses));
        let mut codes = Vec::from_iter(uses.into_iter().take(LEVELS).map(|(code, _)| code));
        codes.sort_unstable();
        Self::Levels(codes)
    }

    fn bins(&self) -> usize {
        2 + match self {
            Self::Thresholds(cuts) => cuts.len(),
            Self::Levels(codes) => codes.len(),
        }
    }

    #[inline]
    fn bin(&self, cell: f64) -> u8 {
        (match self {
            _ if cell.is_nan() => self.bins() - 1,
            Self::Thresholds(cuts) => cuts.partition_point(|cut| cut.0 < cell),
            Self::Levels(codes) if cell < 0.0 => codes.len(),
            Self::Levels(codes) => codes.binary_search(&(cell as u32)).unwrap_or(codes.len()),
        }) as u8
    }
}

/// Each row's bins. An input's fullest bin is left out, since it holds what the others do not.
pub(super) struct Bins<'a> {
    questions: &'a Questions,
    /// Each question's fullest bin.
    fullest: Vec<u8>,
    /// The number of bins of all the questions.
    count: usize,
    /// The bins of one row after the other, and where each row's begin.
    entries: Vec<u32>,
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
        // Each start begins at its row's end, and moves back as the row is filled.
        (1..=rows).for_each(|row| starts[row] += starts[row - 1]);
        let (mut entries, mut count) = (vec![0; starts[rows]], 0);
        for (((_, cuts), bins), full) in questions.0.iter().zip(binned).zip(&fullest) {
            for (start, bin) in starts.iter_mut().zip(bins).filter(|(_, bin)| bin != full) {
                *start -= 1;
                entries[*start] = count as u32 + u32::from(bin);
            }
            count += cuts.bins();
        }
        Self { questions, fullest, count, entries, starts }
    }

    /// The best split of these rows and its gain, if any gains. `histogram` is room to work in.
    pub fn best(
        &self,
        rows: &[u32],
        slopes: &[Slope],
        ridge: Ridge,
        histogram: &mut Vec<Slope>,
    ) -> Option<(f64, Split)> {
        histogram.clear();
        histogram.resize(self.count, Slope::default());
        let (mut rest, mut total) = (&mut histogram[..], Slope::default());
        for &row in rows {
            let (row, slope) = (row as usize, slopes[row as usize]);
            total = total + slope;
            for &bin in &self.entries[self.starts[row]..self.starts[row + 1]] {
                rest[bin as usize] = rest[bin as usize] + slope;
            }
        }
        let whole = ridge.worth(total);
        let mut search = SplitSearch { total, ridge, worth: whole, split: None };
        for ((input, cuts), &fullest) in self.questions.0.iter().zip(&self.fullest) {
            let bins;
            (bins, rest) = rest.split_at_mut(cuts.bins());
            let others = Slope::total(bins);
            if others.curvature == 0.0 {
                continue;
            }
            bins[usize::from(fullest)] = total - others;
            match cuts {
                Cuts::Thresholds(cuts) => search.thresholds(*input, cuts, bins),
                Cuts::Levels(codes) => search.levels(*input, codes, bins),
            }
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
