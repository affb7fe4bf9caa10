//! The thresholds and levels that the original asks of each input.

use std::collections::{BTreeMap, BTreeSet};

use secateur_core::tree::{Side, Split, Test, Tree};

/// An input keeps this many thresholds, closest together where the original asks most often.
const THRESHOLDS: usize = 63;
/// An input keeps this many levels, those that the original lists most often.
const LEVELS: usize = 254;

/// What may be asked of the inputs.
pub(super) struct Questions(pub Vec<(u32, Cuts)>);

/// The bins of an input. After those listed come one for all other cells, and one for the missing.
pub(super) enum Cuts {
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

    pub fn bins(&self) -> usize {
        2 + match self {
            Self::Thresholds(cuts) => cuts.len(),
            Self::Levels(codes) => codes.len(),
        }
    }

    #[inline]
    pub fn bin(&self, cell: f64) -> u8 {
        (match self {
            _ if cell.is_nan() => self.bins() - 1,
            Self::Thresholds(cuts) => cuts.partition_point(|cut| cut.0 < cell),
            Self::Levels(codes) if cell < 0.0 => codes.len(),
            Self::Levels(codes) => codes.binary_search(&(cell as u32)).unwrap_or(codes.len()),
        }) as u8
    }
}
