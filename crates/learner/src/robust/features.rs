//! From raw inputs to the bounded, complete ones that networks learn well from.

use ndarray::{Array2, ArrayView1, ArrayView2};
use rand::seq::SliceRandom;
use secateur_core::{Seed, Target};

use super::level_means::LevelMeans;
use crate::Samples;

/// A squashed input is left as it is up to so many deviations, and goes no further than twice that.
const STRAIGHT: f64 = 2.0;
/// A value so many deviations out is a code such as -999 or a slip, and says nothing.
const ABSURD: f64 = 500.0;
/// The share of the values at either end that has no say in the deviation.
const TAIL: f64 = 0.01;
/// So many values, evenly spread over the rows, show the quantiles well enough.
const QUANTILE_SAMPLE: usize = 20_000;
/// The commonest levels get a column each.
const MOST_DUMMIES: usize = 64;
/// Beyond so many levels, they also enter through the mean of their targets.
const FEW_LEVELS: usize = 16;

/// One column that is made from one raw input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Feature {
    pub input: usize,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    /// Standardised, and then bent so that it stays within bounds. A missing cell is 0.
    Squashed { centre: f64, deviation: f64 },
    /// Rises from 0 at `low` to 1 at `high`. A missing cell is ½.
    Ramp { low: f64, high: f64 },
    /// 1 where the cell is missing.
    Missing,
    /// 1 where the cell has this level.
    Dummy(usize),
    /// A number for each level, and 0 for any other.
    ByLevel(Vec<f32>),
}

impl Form {
    #[inline]
    fn of(&self, cell: f64) -> f64 {
        match *self {
            Self::Missing => cell.is_nan().into(),
            Self::Ramp { .. } if cell.is_nan() => 0.5,
            _ if cell.is_nan() => 0.0,
            Self::Squashed { centre, deviation } => {
                let standard = (cell - centre) / deviation;
                let standard = if standard.abs() < ABSURD { standard } else { 0.0 };
                let within = standard.clamp(-STRAIGHT, STRAIGHT);
                let beyond = standard - within;
                within + beyond / (1.0 + beyond * beyond / (STRAIGHT * STRAIGHT)).sqrt()
            }
            Self::Ramp { low, high } => ((cell - low) / (high - low)).clamp(0.0, 1.0),
            Self::Dummy(level) => (cell == level as f64).into(),
            Self::ByLevel(ref values) => values.get(cell as usize).map_or(0.0, |&x| x.into()),
        }
    }
}

/// The features of the given rows of `inputs`.
pub(crate) fn apply(
    features: &[Feature],
    inputs: ArrayView2<f64>,
    rows: impl ExactSizeIterator<Item = usize>,
) -> Array2<f64> {
    let mut cells = Vec::with_capacity(rows.len() * features.len());
    let shape = (rows.len(), features.len());
    for row in rows.map(|row| inputs.row(row)) {
        cells.extend(features.iter().map(|feature| feature.form.of(row[feature.input])));
    }
    Array2::from_shape_vec(shape, cells).expect("a cell for each row and feature")
}

/// Learns features from `rows`, whose targets are `target`, and gives their values on those rows.
/// A numeric input gets up to `ramps` ramps, between its quantiles.
pub(super) fn learn(
    samples: &Samples,
    rows: &[usize],
    target: Target,
    ramps: usize,
    seed: Seed,
) -> (Vec<Feature>, Array2<f64>) {
    let (mut features, mut unseen_means) = (Vec::new(), Vec::new());
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.shuffle(&mut seed.with("level means").rng());
    for (input, column) in samples.inputs.columns().into_iter().enumerate() {
        let levels = samples.levels().get(input).copied().unwrap_or(0);
        let mut forms = match levels {
            0 => of_numbers(column, rows, ramps),
            _ => dummies(column, rows, levels),
        };
        if levels > FEW_LEVELS {
            let cells: Vec<f64> = rows.iter().map(|&row| column[row]).collect();
            for means in LevelMeans::of(&cells, levels, target, &order) {
                unseen_means.push((features.len() + forms.len(), means.of_rows));
                forms.push(Form::ByLevel(means.of_levels));
            }
        }
        if rows.iter().any(|&row| column[row].is_nan()) {
            forms.push(Form::Missing);
        }
        features.extend(forms.into_iter().map(|form| Feature { input, form }));
    }
    let mut matrix = apply(&features, samples.inputs, rows.iter().copied());
    for (feature, means) in unseen_means {
        matrix.column_mut(feature).assign(&ndarray::aview1(&means));
    }
    (features, matrix)
}

fn of_numbers(column: ArrayView1<f64>, rows: &[usize], ramps: usize) -> Vec<Form> {
    let known = || rows.iter().map(|&row| column[row]).filter(|cell| !cell.is_nan());
    let step = known().count().div_ceil(QUANTILE_SAMPLE).max(1);
    let mut sorted: Vec<f64> = known().step_by(step).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return Vec::new() };
    let (centre, tail) = (sorted[last / 2], ((last as f64 * TAIL).ceil() as usize).min(last / 4));
    // Where nearly all values are one, the rest are the signal and not outliers.
    let (low, high) = match (sorted[tail], sorted[last - tail]) {
        (low, high) if low < high => (low, high),
        _ => (known().fold(centre, f64::min), known().fold(centre, f64::max)),
    };
    let reach = high / 2.0 - low / 2.0;
    if reach <= 2.0 * f64::EPSILON * centre.abs() {
        return Vec::new();
    }
    let trimmed: Vec<f64> = sorted.iter().map(|value| value.clamp(low, high)).collect();
    let deviation = crate::network::Scale::of(&trimmed).deviation;
    let mut forms = vec![Form::Squashed { centre, deviation: deviation.max(reach / 4.0) }];

    let mut knots: Vec<f64> = (0..=ramps).map(|knot| trimmed[knot * last / ramps.max(1)]).collect();
    knots.dedup();
    if knots.len() > 2 {
        forms.extend(knots.windows(2).map(|pair| Form::Ramp { low: pair[0], high: pair[1] }));
    }
    forms
}

fn dummies(column: ArrayView1<f64>, rows: &[usize], levels: usize) -> Vec<Form> {
    let mut counts = vec![0; levels];
    let known = rows.iter().map(|&row| column[row]).filter(|cell| !cell.is_nan());
    known.for_each(|level| counts[level as usize] += 1);
    let mut commonest: Vec<usize> = (0..levels).filter(|&level| counts[level] > 0).collect();
    commonest.sort_by_key(|&level| std::cmp::Reverse(counts[level]));
    // A level that most rows have is what the bias stands for, and leaving it out keeps rows sparse.
    commonest.retain(|&level| 2 * counts[level] <= rows.len());
    commonest.into_iter().take(MOST_DUMMIES).map(Form::Dummy).collect()
}
