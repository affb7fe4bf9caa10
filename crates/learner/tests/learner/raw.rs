//! What every learner of trees must do, with missing cells and levels among its inputs.

use ndarray::{Array2, Axis, array};
use rand::Rng;
use secateur_learner::*;

use crate::{mse, regression};

/// A number, a number that is missing when the target is high, and levels: 12 and 90 of them.
pub struct Table {
    pub inputs: Array2<f64>,
    pub values: Vec<f64>,
    labels: [Vec<usize>; 2],
}

impl Table {
    pub fn draw(rows: usize, seed: u64) -> Self {
        let mut rng = Seed::new(seed).rng();
        let row = |_| {
            let number = rng.gen_range(-1.0..1.0f64);
            let [few, many] = [12, 90].map(|levels| rng.gen_range(0..levels));
            let [gap, no_level] = [0.3, 0.1].map(|chance| rng.gen_bool(chance));
            let level = if no_level { 1 } else { few % 3 };
            let value = number + 2.0 * f64::from(gap) + f64::from(level + many % 2);
            let or_missing = |cell, is_missing| if is_missing { f64::NAN } else { cell };
            (
                [
                    number,
                    or_missing(rng.r#gen(), gap),
                    or_missing(few.into(), no_level),
                    many.into(),
                ],
                value,
            )
        };
        let (rows, values): (Vec<[f64; 4]>, Vec<f64>) = (0..rows).map(row).unzip();
        let labels = [&[2.0][..], &[1.5, 3.0]]
            .map(|cuts| values.iter().map(|y| cuts.partition_point(|cut| cut < y)).collect());
        Self { inputs: rows.into(), values, labels }
    }

    pub fn samples(&self, classes: Option<usize>) -> Samples<'_> {
        let target = match classes {
            None => Target::Values(&self.values),
            Some(count) => Target::Classes { labels: &self.labels[count - 2], count },
        };
        Samples::with_levels(self.inputs.view(), &[0, 0, 14, 90], target).unwrap()
    }
}

pub fn tree_learners() -> Vec<Box<dyn Learner>> {
    let boosting = BoostingParams { rounds: 80, leaves: 8, min_leaf: 5, ..Default::default() };
    let random = BoostingParams { random_thresholds: true, rate: 0.3, ..boosting };
    vec![
        Box::new(TreeParams::default()),
        Box::new(ForestParams::default()),
        Box::new(ExtraTreesParams::default()),
        Box::new(boosting),
        Box::new(BoostingParams { row_share: 0.6, feature_share: 0.8, split_share: 0.7, ..random }),
    ]
}

#[test]
fn missing_cells_and_sets_of_levels_are_learnt_from() {
    let (train, test) = (Table::draw(2000, 1), Table::draw(500, 2));
    for classes in [None, Some(2), Some(3)] {
        for learner in tree_learners() {
            let pool = bag(&*learner, &train.samples(classes), 8, 1).unwrap();
            let mean = pool.predict(test.inputs.view()).unwrap().mean_axis(Axis(0)).unwrap();
            let target = test.samples(classes).target();
            let errors = mean.indexed_iter().map(|((row, k), found)| found - target.ideal(row, k));
            let loss = errors.map(|error| error * error).sum::<f64>() / 500.0;
            // Ignoring the 90 levels alone would cost 0.25 for regression.
            assert!(
                loss < classes.map_or(0.17, |_| 0.25),
                "{loss} for {classes:?} classes by {learner:?}"
            );
            assert!(classes.is_none() || mean.iter().all(|&share| share > 0.0));
        }
    }
}

#[test]
fn an_unseen_level_counts_as_missing() {
    let (train, mut test) = (Table::draw(500, 1), Table::draw(100, 2).inputs);
    for learner in tree_learners() {
        let pool = bag(&*learner, &train.samples(None), 3, 1).unwrap();
        let [missing, unseen, beyond] = [f64::NAN, 13.0, 1e9].map(|code| {
            test.slice_mut(ndarray::s![.., 2]).fill(code);
            pool.predict(test.view()).unwrap()
        });
        assert!(missing == unseen && missing == beyond, "{learner:?}");
    }
}

#[test]
fn a_missing_cell_follows_most_rows_if_training_had_none() {
    let inputs = Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
    for cut in [25, 75] {
        let targets = Vec::from_iter((0..100).map(|row| f64::from(row >= cut)));
        let booster = BoostingParams { patience: 0, rounds: 60, ..Default::default() };
        for learner in [&TreeParams::default() as &dyn Learner, &booster] {
            let pool = single(learner, &regression(&inputs, &targets), 1).unwrap();
            let found = pool.predict(array![[f64::NAN]].view()).unwrap()[(0, 0, 0)];
            assert!((found - targets[50]).abs() < 0.01);
        }
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let table = Table::draw(300, 1);
    let bytes = |threads| {
        let samples = table.samples(Some(3));
        let all = || tree_learners().into_iter().map(|learner| bag(&*learner, &samples, 4, 1));
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        threads.install(|| Vec::from_iter(all().map(|pool| pool.unwrap().to_bytes().unwrap())))
    };
    assert_eq!(bytes(1), bytes(3));
}

/// A checksum of what each learner grows, for each task.
#[test]
fn the_bytes_are_those_of_this_version() {
    let table = Table::draw(400, 1);
    let checksum = |learner: Box<dyn Learner>| {
        let pools = [None, Some(2), Some(3)]
            .map(|classes| bag(&*learner, &table.samples(classes), 2, 1).unwrap());
        let bytes = pools.iter().flat_map(|pool| pool.to_bytes().unwrap()).map(u64::from);
        let predictions = pools.iter().flat_map(|pool| pool.predict(table.inputs.view()).unwrap());
        let words = bytes.chain(predictions.map(f64::to_bits)).flat_map(u64::to_le_bytes);
        words.fold(Seed::new(0), |sum, byte| sum.index(byte.into())).get() % 1_000_000
    };
    assert_eq!(
        Vec::from_iter(tree_learners().into_iter().map(checksum)),
        [697_521, 832_612, 499_251, 187_920, 24_628],
        "cached studies are stale: change the version of that learner's kind, and these numbers"
    );
}

/// The variable is read once, so each instruction set needs a process of its own.
#[test]
fn every_instruction_set_gives_those_bytes() {
    for set in secateur_core::simd::InstructionSet::available() {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        let output = tests.arg("those_of_this_version").env("SECATEUR_SIMD", set.name()).output();
        let said = String::from_utf8(output.unwrap().stdout).unwrap();
        assert!(said.contains("ok. 1 passed"), "with {}: {said}", set.name());
    }
}

#[test]
fn the_scale_and_the_offset_of_the_data_do_not_matter() {
    let (inputs, targets) = Generator::Friedman1.draw(300, 1.0, 1);
    for learner in tree_learners() {
        let error = |scale: f64, offset: f64| {
            let moved = Vec::from_iter(targets.iter().map(|y| y * scale + offset));
            let inputs = &inputs * scale + offset;
            let pool = bag(&*learner, &regression(&inputs, &moved), 6, 1).unwrap();
            let mean = pool.predict(inputs.view()).unwrap().mean_axis(Axis(0)).unwrap();
            let errors = mean.iter().zip(&targets).map(|(found, y)| (found - offset) / scale - y);
            errors.map(|error| error * error).sum::<f64>()
        };
        let usual = error(1.0, 0.0);
        for power in [490, -660] {
            assert_eq!(error(secateur_core::maths::powi(2.0, power), 0.0), usual, "{learner:?}");
        }
        // An offset rounds the data, so the trees differ by chance.
        assert!((0.6..1.6).contains(&(error(1.0, 1e10) / usual)), "{learner:?}");
    }
}

#[test]
fn tables_with_nothing_to_learn_from_give_a_constant() {
    let nothing =
        [Array2::zeros((1, 2)), Array2::zeros((30, 0)), Array2::from_elem((30, 2), f64::NAN)];
    for (inputs, learner) in
        nothing.iter().flat_map(|x| tree_learners().into_iter().map(move |l| (x, l)))
    {
        let (targets, levels) = (vec![2.5; inputs.nrows()], &[0, 3][..inputs.ncols()]);
        let samples =
            Samples::with_levels(inputs.view(), levels, Target::Values(&targets)).unwrap();
        assert_eq!(mse(&single(&*learner, &samples, 1).unwrap(), inputs, &targets), 0.0);
    }
}

#[test]
fn raw_inputs_are_checked_and_refused_by_networks() {
    let table = Table::draw(30, 1);
    let refusal = single(&NetworkParams::default(), &table.samples(None), 1).unwrap_err();
    assert!(refusal.to_string().contains("no missing cells or level codes"));

    let (plain, target) = (array![[0.0], [1.0]], Target::Values(&[0.0, 1.0]));
    let samples = Samples::with_levels(plain.view(), &[0], target).unwrap();
    let mut pool = single(&TreeParams::default(), &samples, 1).unwrap();
    assert!(pool.predict(array![[f64::NAN]].view()).is_ok());
    assert!(pool.predict(array![[f64::INFINITY]].view()).is_err());
    pool.append(single(&NetworkParams::default(), &samples, 1).unwrap()).unwrap();
    assert!(pool.predict(array![[f64::NAN]].view()).is_err());

    for code in [-1.0, 0.5, 2.0] {
        let inputs = array![[0.0], [code]];
        let refusal = Samples::with_levels(inputs.view(), &[2], target).unwrap_err();
        assert!(matches!(refusal, Error::UnknownLevel { row: 1, .. }));
    }
}
