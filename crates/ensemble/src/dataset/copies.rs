//! Rows that are copies of each other, which must not stand on both sides of a split.

use std::borrow::Cow;
use std::collections::HashMap;

use secateur_core::Truth;
use secateur_table::Values;

use super::Dataset;

/// Fewer copies than this share of the rows cannot flatter an estimate noticeably.
const LEAST_SHARE: f64 = 0.005;
/// Equal rows are copies if they are this many times as common as chance would make them.
const BEYOND_CHANCE: f64 = 20.0;
/// With so few distinct rows, new rows will repeat them as well.
const FEWEST_DISTINCT: usize = 20;

impl Dataset {
    /// Makes a group of each row and its copies, unless there are groups already. If that changed
    /// anything, gives a note for the user.
    ///
    /// Rows that are equal by chance, since the columns have few values, are left alone.
    pub fn group_copies(&mut self) -> Option<String> {
        let copies = self.groups.is_none().then(|| self.copies())??;
        let repeats = self.rows() - copies.iter().max().map_or(0, |last| last + 1);
        self.groups = Some(copies);
        Some(match repeats {
            1 => "1 row repeats an earlier one, and stays with it in every split".into(),
            _ => format!("{repeats} rows repeat earlier ones, and stay with them in every split"),
        })
    }

    /// A number for each row, the same for copies.
    fn copies(&self) -> Option<Vec<usize>> {
        let rows = self.rows();
        let target: Cow<[f64]> = match &self.target {
            Truth::Values(values) => values.into(),
            Truth::Classes { labels, .. } => labels.iter().map(|&label| label as f64).collect(),
        };
        let inputs = self.inputs.columns().iter().map(|column| cells(&column.values));
        let (mut kinds, mut chance) = (vec![0; rows], 1.0);
        for column in [target].into_iter().chain(inputs) {
            // Adding zero turns -0 into 0.
            let bits = || column.iter().map(|cell| (cell + 0.0).to_bits());
            kinds = numbered(kinds.into_iter().zip(bits()));
            let distinct = kinds.iter().max().map_or(0, |last| last + 1);
            if ((rows - distinct) as f64) < LEAST_SHARE * rows as f64 {
                return None;
            }
            chance *= share_of_equal_pairs(&numbered(bits()));
        }
        let are_copies = kinds.contains(&(FEWEST_DISTINCT - 1))
            && share_of_equal_pairs(&kinds) > BEYOND_CHANCE * chance;
        are_copies.then_some(kinds)
    }
}

/// A column's numbers, or the codes of its levels. A missing cell is NaN.
pub(super) fn cells(values: &Values) -> Cow<'_, [f64]> {
    match values {
        Values::Numbers(numbers) | Values::Times(_, numbers) => numbers.into(),
        Values::Text(labels) => {
            labels.codes().map(|code| code.map_or(f64::NAN, |c| c as f64)).collect()
        }
        Values::Mixed { .. } => unreachable!("a data set has no such input"),
    }
}

/// Each key's number, in the order of first appearance.
fn numbered<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.map(number).collect()
}

fn share_of_equal_pairs(kinds: &[usize]) -> f64 {
    let mut counts = vec![0_usize; kinds.len()];
    kinds.iter().for_each(|&kind| counts[kind] += 1);
    let pairs = |count: usize| (count * count.saturating_sub(1)) as f64;
    counts.into_iter().map(pairs).sum::<f64>() / pairs(kinds.len())
}
