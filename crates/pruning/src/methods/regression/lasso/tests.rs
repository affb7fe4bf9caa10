use ndarray::{Array2, s};
use proptest::prelude::*;

use super::*;
use crate::{Predictions, Target};

fn reader(file: &str) -> csv::Reader<std::fs::File> {
    csv::Reader::from_path(format!("{}/tests/{file}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[derive(Deserialize)]
struct GlmnetFit {
    pool: String,
    members: usize,
    non_negative: bool,
    size: usize,
    intercept: f64,
    absolute_sum: f64,
    error: f64,
    held_out_error: f64,
}

#[test]
fn the_path_and_its_cross_validation_match_glmnet() {
    let fits: Vec<GlmnetFit> = reader("fixtures/lasso").deserialize().map(Result::unwrap).collect();
    assert_eq!(fits.len(), 3 * PENALTIES);
    for expected in fits.chunks(PENALTIES) {
        let GlmnetFit { ref pool, members, non_negative, .. } = expected[0];
        let rows: Vec<Vec<f64>> =
            reader(&format!("pools/{pool}")).deserialize().map(Result::unwrap).collect();
        let table = Array2::from_shape_vec((rows.len(), 101), rows.concat()).unwrap();
        let (values, target) = (table.slice(s![.., 1..=members]), table.column(0).to_vec());
        let problem =
            Problem::new(Predictions::Values(values.t()), Target::Values(&target)).unwrap();
        let folds: Vec<Vec<usize>> =
            (0..FOLDS).map(|fold| (fold..rows.len()).step_by(FOLDS).collect()).collect();

        let all = Moments::of(&problem).unwrap();
        let mut solver = Solver::new(all.standardised(None), non_negative);
        let penalties = penalties(&problem, solver.largest_penalty());
        let errors =
            Lasso { non_negative }.held_out_errors(&problem, &all, &folds, &penalties).unwrap();
        // At the first penalty, rounding decides whether glmnet counts a member.
        for (index, theirs) in expected.iter().enumerate().skip(1) {
            let selection = solver.solve(penalties[index]);
            assert_eq!(selection.size(), theirs.size, "{pool}, penalty {index}");
            for (ours, theirs, scale) in [
                (selection.intercept, theirs.intercept, target[0]),
                (selection.weights.iter().map(|w| w.abs()).sum(), theirs.absolute_sum, 1.0),
                (selection.error(&problem).unwrap(), theirs.error, theirs.error),
                (errors[index], theirs.held_out_error, theirs.held_out_error),
            ] {
                assert!(
                    (ours - theirs).abs() < 1e-5 * scale.abs(),
                    "{pool}, penalty {index}: {ours} against {theirs}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Small whole numbers and few rows give twins, constants and singular matrices.
    #[test]
    fn every_fit_meets_the_conditions_for_an_optimum(
        (members, cells) in (1..14_usize, 2..12_usize)
            .prop_flat_map(|(members, rows)| (Just(members), prop::collection::vec(-2..3_i8, (members + 1) * rows))),
        non_negative: bool,
    ) {
        let rows = cells.len() / (members + 1);
        let table = Array2::from_shape_vec((members + 1, rows), cells).unwrap().mapv(f64::from);
        let (values, target) = (table.slice(s![1.., ..]), table.row(0));
        let problem = Problem::new(Predictions::Values(values), Target::Values(target.to_slice().unwrap())).unwrap();
        let mut solver = Solver::new(Moments::of(&problem).unwrap().standardised(None), non_negative);
        let largest = solver.largest_penalty();
        for penalty in [0.9, 0.3, 0.1, 1e-2, 1e-4].map(|share| share * largest) {
            let fit = solver.solve(penalty);
            let mut left = &target - fit.intercept;
            fit.members.iter().zip(&fit.weights).for_each(|(&m, &w)| left.scaled_add(-w, &values.row(m)));
            prop_assert!(left.sum().abs() < 1e-9);
            for (member, f) in values.rows().into_iter().enumerate().filter(|(_, f)| f.std(0.0) > 0.0) {
                let slope = (&f * &left).sum() / rows as f64 / f.std(0.0);
                match fit.members.iter().position(|&m| m == member) {
                    Some(at) => {
                        prop_assert!(!non_negative || fit.weights[at] > 0.0);
                        prop_assert!((slope - penalty * fit.weights[at].signum()).abs() < 1e-8);
                    }
                    None => prop_assert!(slope < penalty + 1e-8 && (non_negative || -slope < penalty + 1e-8)),
                }
            }
        }
    }
}
