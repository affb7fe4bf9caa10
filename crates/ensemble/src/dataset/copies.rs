//! Rows that are copies of each other, which must not stand on both sides of a split.

use std::borrow::Cow;

use secateur_core::Truth;
use secateur_table::Values;

use super::Dataset;
use crate::partition::Partition;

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
        let repeats = copies.repeats();
        self.groups = Some(copies.groups);
        Some(match repeats {
            1 => "1 row repeats an earlier one, and stays with it in every split".into(),
            _ => format!("{repeats} rows repeat earlier ones, and stay with them in every split"),
        })
    }

    fn copies(&self) -> Option<Partition> {
        let rows = self.rows();
        let target: Cow<[f64]> = match &self.target {
            Truth::Values(values) => values.into(),
            Truth::Classes { labels, .. } => labels.iter().map(|&label| label as f64).collect(),
        };
        let inputs = self.inputs.columns().iter().map(|column| cells(&column.values));
        let (mut kinds, mut chance) = (Partition { groups: vec![0; rows], count: 1 }, 1.0);
        for column in [target].into_iter().chain(inputs) {
            // Adding zero turns -0 into 0.
            let bits = || column.iter().map(|cell| (cell + 0.0).to_bits());
            kinds = Partition::of(kinds.groups.into_iter().zip(bits()));
            if (kinds.repeats() as f64) < LEAST_SHARE * rows as f64 {
                return None;
            }
            chance *= share_of_equal_pairs(&Partition::of(bits()));
        }
        let are_copies =
            kinds.count >= FEWEST_DISTINCT && share_of_equal_pairs(&kinds) > BEYOND_CHANCE * chance;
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

fn share_of_equal_pairs(rows: &Partition) -> f64 {
    let pairs = |count: usize| (count * count.saturating_sub(1)) as f64;
    rows.sizes().into_iter().map(pairs).sum::<f64>() / pairs(rows.groups.len())
}
