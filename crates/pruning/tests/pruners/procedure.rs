//! The choice of size, the estimate, and memorised rows.

use ndarray::{Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use secateur_core::{Effect, Metric, Paired, Scorecard, Task, pick};
use secateur_pruning::{
    Error, Estimate, Keep, Memorised, Predictions, Problem, Procedure, Pruned, Selection, Target,
};

use crate::regression::Pool;
use crate::{argmin, classification, select};

fn run(method: &str, keep: Keep, folds: usize, problem: &Problem) -> Result<Pruned, Error> {
    Procedure { keep, folds: Some(folds), ..Procedure::new(method.parse().unwrap()) }
        .run(problem, &|_| ())
}

/// With a fold a row the folds are known, so plain nested loops give the answer.
#[test]
fn the_estimate_equals_plain_nested_cross_validation() {
    let pool = Pool::random(7, 9, 8);
    let part = |rows: &[usize]| Pool {
        values: pool.values.select(Axis(1), rows),
        target: rows.iter().map(|&row| pool.target[row]).collect(),
    };
    let without =
        |rows: &[usize], row| Vec::from_iter(rows.iter().copied().filter(|&other| other != row));
    let loss = |rows: &[usize], keep, row| {
        let selection = select("ordered".into(), &part(&without(rows, row)).problem(), Some(keep));
        selection.error(&part(&[row]).problem()).unwrap()
    };
    // One member is less than a fifth of seven, so it must win clearly.
    let best_size = |rows: &[usize]| {
        let losses = |keep| Vec::from_iter(rows.iter().map(|&row| loss(rows, keep, row)));
        let best = argmin(2..=7, |keep| losses(keep).iter().sum::<f64>());
        if Paired::of(&losses(1), &losses(best), None).effect == Effect::Lower { 1 } else { best }
    };
    let all = Vec::from_iter(0..9);

    let auto = run("ordered", Keep::Auto, 9, &pool.problem()).unwrap();
    assert_eq!(auto.keep, best_size(&all));
    let nested: f64 = (0..9).map(|row| loss(&all, best_size(&without(&all, row)), row)).sum();
    assert!((9.0 * auto.estimate.unwrap().error / nested - 1.0).abs() < 1e-12);

    let fixed = run("ordered", Keep::Count(3), 9, &pool.problem()).unwrap();
    let plain: f64 = (0..9).map(|row| loss(&all, 3, row)).sum();
    assert!((9.0 * fixed.estimate.unwrap().error / plain - 1.0).abs() < 1e-12);
    assert!((fixed.estimate.unwrap().full_error / fixed.full_error - 1.0).abs() < 1e-12);
}

#[test]
fn the_estimate_for_classes_equals_plain_cross_validation() {
    let pool = classification::Pool::random((7, 30, 3), 8, 8);
    let part = |rows: &[usize]| classification::Pool {
        scores: pool.scores.select(Axis(1), rows),
        truth: rows.iter().map(|&row| pool.truth[row]).collect(),
    };
    for method in ["greedy", "reduce-error", "best-single"] {
        let loss = |row| {
            let others = part(&Vec::from_iter((0..30).filter(|&other| other != row)));
            select(method.into(), &others.problem(), Some(3))
                .error(&part(&[row]).problem())
                .unwrap()
        };
        let estimate = run(method, Keep::Count(3), 30, &pool.problem()).unwrap().estimate.unwrap();
        assert_eq!(estimate.error, (0..30).map(loss).sum::<f64>() / 30.0, "{method}");
    }
}

/// With a fold a row, the pooled predictions follow from plain loops.
#[test]
fn every_metric_is_estimated_on_the_pooled_rows_beside_three_rivals() {
    let (values, classes) =
        (Pool::random(6, 24, 1), classification::Pool::random((6, 24, 3), 64, 1));
    for metric in Metric::ALL {
        let on = |rows: &[usize], work: &mut dyn FnMut(&Problem)| {
            let values = Pool {
                values: values.values.select(Axis(1), rows),
                target: pick(&values.target, rows),
            };
            let classes = classification::Pool {
                scores: classes.scores.select(Axis(1), rows),
                truth: pick(&classes.truth, rows),
            };
            let problem = if metric.task() == Task::Regression {
                values.problem()
            } else {
                classes.problem()
            };
            work(&if rows.len() > 1 { problem.scored_by(Some(metric)).unwrap() } else { problem })
        };
        let best_single = |problem: &Problem| {
            let alone = |member| Selection::single(member, metric.task());
            alone(argmin(0..6, |member| metric.loss(alone(member).score(metric, problem).unwrap())))
        };
        let mut cards = [metric; 4].map(Scorecard::new);
        for row in 0..24 {
            on(&Vec::from_iter((0..24).filter(|&other| other != row)), &mut |seen| {
                let pruned = select("ordered".into(), seen, Some(3));
                let selections = [Selection::uniform(0..6, pruned.rule), best_single(seen), pruned];
                on(&[row], &mut |test| {
                    for (card, selection) in cards.iter_mut().zip(&selections) {
                        let combined = selection.predict(test.predictions()).unwrap();
                        card.add(combined.forecast(), test.target()).unwrap();
                    }
                    cards[3].add_constant(&metric.constant(seen.target()), test.target()).unwrap();
                })
            });
        }
        on(&Vec::from_iter(0..24), &mut |problem| {
            let pruned = run("ordered", Keep::Count(3), 24, problem).unwrap();
            let Estimate { full, best_single: single, score, constant, .. } =
                pruned.estimate.unwrap();
            for (found, card) in
                [full.score, single.score, score, constant.score].iter().zip(&cards)
            {
                assert!((found - card.score()).abs() < 1e-12, "{metric}: {found} {}", card.score());
            }
            assert_eq!([pruned.best_single], best_single(problem).members[..], "{metric}");
            assert!((pruned.full_score - full.score).abs() < 1e-12, "{metric}");
            assert_eq!(pruned.to_json()["metric"], metric.name());
        });
    }
}

#[test]
fn a_metric_that_cannot_be_scored_is_refused() {
    let refusal = Pool::random(3, 5, 0).problem().scored_by(Some(Metric::F1)).err().unwrap();
    assert!(refusal.to_string().starts_with("the metric `f1` does not work for regression"));
    let mut pool = classification::Pool::random((3, 5, 2), 8, 0);
    pool.truth.fill(1);
    assert_eq!(pool.problem().scored_by(Some(Metric::Auc)).err(), Some(Error::OneClass));
}

#[test]
fn pure_noise_shows_no_gain_and_bad_members_do() {
    for seed in 0..10 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let values = Array2::from_shape_simple_fn((60, 80), || rng.gen_range(-1.0..1.0));
        let mut pool = Pool { values, target: (0..80).map(|_| rng.gen_range(-1.0..1.0)).collect() };
        let pruned = run("ordered", Keep::Auto, 10, &pool.problem()).unwrap();
        assert!(pruned.error <= pruned.full_error * (1.0 + 1e-12));
        assert_ne!(pruned.estimate.unwrap().effect, Effect::Lower);

        pool.values.rows_mut().into_iter().take(30).for_each(|mut member| member += 3.0);
        let pruned = run("ordered", Keep::Auto, 10, &pool.problem()).unwrap();
        assert_eq!(pruned.estimate.unwrap().effect, Effect::Lower);
    }
}

#[test]
fn folds_are_checked_and_zero_skips_the_estimate() {
    let pool = Pool::random(5, 8, 0);
    for (keep, folds) in [(Keep::Default, 1), (Keep::Default, 9), (Keep::Auto, 2)] {
        assert!(matches!(run("ordered", keep, folds, &pool.problem()), Err(Error::Folds { .. })));
    }
    let pruned = run("lasso", Keep::Auto, 0, &pool.problem()).unwrap();
    assert!(pruned.estimate.is_none() && pruned.curve.is_some());
}

#[test]
fn exact_hits_are_memorised_but_accuracy_is_not() {
    let find = |pool: &Pool| Memorised::find(&pool.problem());
    let mut pool = Pool::random(50, 200, 9);
    let target = ndarray::Array1::from(pool.target.clone());
    let errors = &pool.values - &target;
    for scale in [1.0, 1e-2, 1e-4, 1e-6, 1e-9] {
        for step in [1e-12, 1e-4, 1e-2] {
            let round = |x: f64| (x / step).round() * step;
            let accurate = Pool {
                values: (&errors * scale + &target).mapv(round),
                target: target.mapv(round).to_vec(),
            };
            assert!(
                scale < step / 10.0 || find(&accurate).is_none(),
                "errors of {scale} in steps of {step}"
            );
        }
    }
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    pool.values = errors.mapv(|error| if rng.gen_bool(0.632) { 0.0 } else { error }) + &target;
    assert!(
        matches!(find(&pool), Some(Memorised::ExactHits(share)) if (share - 0.632).abs() < 0.02)
    );
    let pruned = run("ordered", Keep::Auto, 10, &pool.problem()).unwrap();
    assert!(pruned.estimate.is_none() && pruned.memorised.is_some());
    let vouched = Procedure { held_out: true, ..Procedure::new("ordered".parse().unwrap()) };
    assert!(vouched.run(&pool.problem(), &|_| ()).unwrap().estimate.is_some());

    pool.values.assign(&target);
    assert_eq!(find(&pool), Some(Memorised::Perfect));
}

#[test]
fn votes_are_memorised_if_no_row_is_hard() {
    let find = |chance_of_error: &dyn Fn(f64) -> f64| {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let labels = Array2::from_shape_fn((100, 500), |(_, row)| {
            usize::from(rng.gen_bool(chance_of_error(row as f64 / 500.0)))
        });
        let predictions = Predictions::Labels { labels: labels.view(), classes: 2 };
        Memorised::find(
            &Problem::new(predictions, Target::Classes { labels: &[0; 500], count: 2 }).unwrap(),
        )
    };
    assert!(matches!(
        find(&|difficulty| 0.368 * difficulty.powi(4)),
        Some(Memorised::NoHardRows(_))
    ));
    assert_eq!(find(&|_| 0.0), Some(Memorised::Perfect));
    // Unseen rows: some are hard, or hardly any is disputed, or the members err independently.
    for power in [4, 40, 400] {
        assert_eq!(find(&|difficulty| difficulty.powi(power)), None);
    }
    for chance in [0.001, 0.1, 0.3] {
        assert_eq!(find(&|_| chance), None);
    }
}

#[test]
fn copies_of_rows_in_one_group_do_not_fool_the_lasso_or_the_estimate() {
    // Members that are noise, on 30 rows that each stand ten times.
    let noise = crate::regression::Pool::random(25, 30, 3).values;
    let groups: Vec<usize> = (0..300).map(|row| row % 30).collect();
    let target: Vec<f64> = groups.iter().map(|&row| (row * row % 7) as f64).collect();
    let values = noise.select(ndarray::Axis(1), &groups);
    let run = |groups| {
        let problem = Problem::new(Predictions::Values(values.view()), Target::Values(&target));
        let procedure = Procedure { held_out: true, ..Procedure::new("lasso".parse().unwrap()) };
        let pruned = procedure.run(&problem.unwrap().grouped(groups).unwrap(), &|_| ()).unwrap();
        (pruned.outcome.selection.size(), pruned.estimate.unwrap().error)
    };
    let (fooled, sound) = (run(None), run(Some(&groups)));
    assert!(fooled.0 > 20 && sound.0 < 10 && sound.1 > 2.0 * fooled.1, "{fooled:?} {sound:?}");
}
