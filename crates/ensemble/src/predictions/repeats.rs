//! Finds rows that repeat, as those of a repeated cross-validation do.
//!
//! Spread over folds, a row would be tested by a selection that has seen it, and would count many
//! times in the standard error. Keeping rows together that need not be costs only precision.

use secateur_core::{Seed, Target};
use secateur_pruning::Predictions;

use super::clues::{correlation, spread};
use super::coded::Coded;
use crate::partition::Partition;

/// With fewer distinct rows than this, they repeat because there is little else to be.
const FEWEST_GROUPS: usize = 20;
/// Rows are compared on this many members.
const MEMBERS: usize = 32;

/// Whether enough rows repeat to matter, and enough are left to split.
fn matter(rows: &Partition) -> bool {
    rows.count >= FEWEST_GROUPS && 20 * rows.repeats() >= rows.groups.len()
}

/// By a column that is no member, if it repeats and always with the same target.
pub(super) fn by_column(cells: &Coded, target: Target) -> Option<Partition> {
    let rows = Partition { groups: cells.codes.clone(), count: cells.levels.len() };
    if cells.first_missing().is_some() || !matter(&rows) {
        return None;
    }
    let pairs =
        Partition::of(rows.groups.iter().enumerate().map(|(row, g)| (g, bits(target, row))));
    // A column that only spells the target otherwise says nothing of the rows.
    let targets = Partition::of((0..target.rows()).map(|row| bits(target, row)));
    (pairs.count == rows.count && rows.count > targets.count).then_some(rows)
}

/// By the predictions and the target alone.
pub(super) fn by_predictions(predictions: Predictions, target: Target) -> Option<Partition> {
    let targets = Partition::of((0..target.rows()).map(|row| bits(target, row)));
    if 20 * targets.repeats() < target.rows() {
        return None;
    }
    let by_target = match (predictions, target) {
        (Predictions::Values(values), Target::Values(y)) => alike(values, y, &targets),
        _ => None,
    };
    by_target.or_else(|| identical(predictions, &targets))
}

/// Rows with the same number as their target, if the members also err alike on them.
fn alike(
    values: ndarray::ArrayView2<f64>,
    target: &[f64],
    targets: &Partition,
) -> Option<Partition> {
    // A value that very many rows have, such as 0, is common by nature.
    let (sizes, most) = (targets.sizes(), (target.len() / FEWEST_GROUPS).min(100));
    let key = |(row, &group): (usize, &usize)| (group, (sizes[group] > most).then_some(row));
    let rows = Partition::of(targets.groups.iter().enumerate().map(key));
    let mut latest = vec![None; rows.count];
    let follows = |(row, &group): (usize, &usize)| Some([latest[group].replace(row)?, row]);
    let pairs: Vec<[usize; 2]> = rows.groups.iter().enumerate().filter_map(follows).collect();
    let pairs: Vec<[usize; 2]> = spread(pairs.len(), 1000).map(|pair| pairs[pair]).collect();
    let y: Vec<f64> = pairs.iter().map(|&[row, _]| target[row]).collect();
    let members = spread(values.nrows(), MEMBERS);
    let likeness = members.clone().map(|member| {
        let side = |side: usize| Vec::from_iter(pairs.iter().map(|p| values[[member, p[side]]]));
        let (a, b) = (side(0), side(1));
        // The correlation that is left once the target's own share is taken out.
        let (ab, ay, by) = (correlation(&a, &b), correlation(&a, &y), correlation(&b, &y));
        let left = ((1.0 - ay * ay) * (1.0 - by * by)).sqrt();
        if left > 0.0 { (ab - ay * by) / left } else { 0.0 }
    });
    let likeness = likeness.sum::<f64>() / members.count() as f64;
    let least = f64::max(0.3, 3.0 / (pairs.len() as f64).sqrt());
    (matter(&rows) && likeness > least).then_some(rows)
}

/// Identical rows, unless they are so because the members have few answers, as with labels.
fn identical(predictions: Predictions, targets: &Partition) -> Option<Partition> {
    let rows = targets.groups.len();
    let answer = |member: usize, row: usize| match predictions {
        Predictions::Values(values) => Seed::new(values[[member, row]].to_bits()),
        Predictions::Labels { labels, .. } => Seed::new(labels[[member, row]] as u64),
        Predictions::Probabilities(cube) => (0..cube.dim().2)
            .fold(Seed::new(0), |hash, c| hash.index(cube[[member, row, c]].to_bits() as usize)),
    };
    let members: Vec<usize> = spread(predictions.members(), MEMBERS).collect();
    let hash = |row: usize| {
        let start = Seed::new(targets.groups[row] as u64);
        members.iter().fold(start, |hash, &m| hash.index(answer(m, row).get() as usize)).get()
    };
    let found = Some(Partition::of((0..rows).map(hash))).filter(matter)?;
    let answers = |member| Partition::of((0..rows).map(|row| answer(member, row).get())).count;
    let is_fine_grained = |&member: &usize| 10 * answers(member) >= 9 * found.count;
    if 2 * targets.count > found.count || members.iter().take(4).any(is_fine_grained) {
        return Some(found);
    }
    // Only a table that was copied whole has every row a multiple of some number of times.
    let sizes = found.sizes();
    let copies = (2..=*sizes.iter().min()?).rfind(|n| sizes.iter().all(|size| size % n == 0))?;
    let mut seen = vec![0; found.count];
    Some(Partition::of(found.groups.iter().map(|&group| {
        seen[group] += 1;
        (group, (seen[group] - 1) / copies)
    })))
}

fn bits(target: Target, row: usize) -> u64 {
    match target {
        Target::Values(values) => values[row].to_bits(),
        Target::Classes { labels, .. } => labels[row] as u64,
    }
}
