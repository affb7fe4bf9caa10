//! What could make a model look better than it is: inputs that give the target away, and rare classes.

use rayon::prelude::*;
use secateur_core::maths::square;
use secateur_core::{Seed, Target, Truth};
use secateur_table::{Column, Values, listed, quoted};

use super::Dataset;
use super::copies::cells;

/// An input gives the target away if it alone leaves less than this share of its variation.
const LEFT_OVER: f64 = 0.01;
/// Fewer rows can be foretold by chance, and more tell no more.
const ROWS_TO_JUDGE: (usize, usize) = (30, 20_000);
/// A class is rare below this many rows, or this part of an even share.
const RARE: (usize, f64) = (10, 0.2);

impl Dataset {
    /// What the user should look at before trusting a model, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let rows = self.one_row_a_group();
        let gives_away = |column: &&Column| gives_away(&column.values, self.target.view(), &rows);
        let telling: Vec<_> = self.inputs.columns().par_iter().filter(gives_away).collect();
        let leaks = telling.into_iter().map(|column| {
            format!(
                "column {} alone gives the target away; if it is not known before the target is, drop it",
                quoted(&column.name)
            )
        });
        leaks.chain(self.rare_classes()).collect()
    }

    fn one_row_a_group(&self) -> Vec<usize> {
        let mut seen = vec![false; self.rows()];
        let group = |row: usize| self.groups.as_ref().map_or(row, |groups| groups[row]);
        let firsts =
            (0..self.rows()).filter(|&row| !std::mem::replace(&mut seen[group(row)], true));
        firsts.step_by(self.layout().units().div_ceil(ROWS_TO_JUDGE.1)).collect()
    }

    fn rare_classes(&self) -> Option<String> {
        let Truth::Classes { labels, classes } = &self.target else { return None };
        let mut counts = vec![0; classes.count()];
        labels.iter().for_each(|&label| counts[label] += 1);
        let even = labels.len() as f64 / counts.len() as f64;
        let is_rare = |&(_, count): &(_, usize)| count < RARE.0 || (count as f64) < RARE.1 * even;
        let (names, counts): (Vec<_>, Vec<_>) =
            classes.names().iter().zip(counts).filter(is_rare).unzip();
        Some(format!(
            "rare classes, the rarest with {} of {} rows: {}. They are seldom the predicted class, so \
             use their probabilities, and judge by the metric auc or balanced-error",
            counts.iter().min()?,
            labels.len(),
            listed(names)
        ))
    }
}

/// Whether rows that are neighbours by this input have nearly the same target, as other rows do not.
fn gives_away(values: &Values, target: Target, rows: &[usize]) -> bool {
    let cells = cells(values);
    // Ties in a scrambled order, since the file may be sorted by the target.
    let key = |&row: &usize| (cells[row], Seed::new(0).index(row).get(), row);
    let mut sorted: Vec<_> = rows.iter().map(key).collect();
    let variation = |sorted: &[(f64, u64, usize)]| {
        let gaps = sorted.windows(2).map(|pair| match target {
            Target::Values(y) => square(y[pair[0].2] - y[pair[1].2]),
            Target::Classes { labels, .. } => f64::from(labels[pair[0].2] != labels[pair[1].2]),
        });
        gaps.sum::<f64>()
    };
    sorted.sort_unstable_by_key(|key| key.1);
    let by_chance = variation(&sorted);
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let left = variation(&sorted);
    // Even a perfect input has a border between each two classes.
    let borders = target.classes().map_or(0.0, |classes| (classes - 1) as f64);
    let enough = target.classes().is_none() || by_chance >= 5.0 * borders.max(2.0);
    rows.len() >= ROWS_TO_JUDGE.0 && enough && left - borders < LEFT_OVER * by_chance
}
