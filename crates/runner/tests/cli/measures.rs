//! What a study measures besides the error, and the pools and sizes that it takes.

use secateur::study::{Choice, CurvePoint, MeanDiversity, Score, Terms};
use secateur_core::Metric;

use crate::sandbox::Sandbox;
use crate::study::{FRIEDMAN, SMALL, dataset, methods, servo};

fn mean(scores: &[Score], metric: Metric) -> f64 {
    scores.iter().map(|score| score.test(metric).unwrap()).sum::<f64>() / scores.len() as f64
}

fn close(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() < 1e-6
}

#[test]
fn each_metric_adds_a_column_and_refits_nothing() {
    let config = |metrics: &str| {
        let compare = format!("{}metrics = [{metrics}]", methods("'bagging', 'greedy'"));
        [SMALL, &compare, &servo(), &dataset("glass", "Type")].concat()
    };
    let sandbox = Sandbox::with_study(&[&config("'mae', 'log-loss'")]);
    sandbox.study("out", &[]);
    let before = sandbox.read("out/scores.csv");
    sandbox.write("study.toml", config("'mae', 'log-loss', 'rmse', 'error', 'auc'"));
    assert!(sandbox.study("out", &[]).contains("12 of them in the cache"));
    let after = sandbox.read("out/scores.csv");
    assert!(
        after
            .lines()
            .next()
            .unwrap()
            .ends_with("test_error,test_mae,test_log-loss,test_rmse,test_auc")
    );
    assert!(after.lines().zip(before.lines()).all(|(after, before)| after.starts_with(before)));
    for score in sandbox.records::<Score>("out") {
        if score.dataset == "servo" {
            assert!(close(score.test(Metric::Rmse).unwrap(), score.test_error.sqrt()));
            assert!(score.test(Metric::Mae) < score.test(Metric::Rmse));
            assert_eq!(score.test(Metric::Auc), None);
        } else {
            assert!(score.test(Metric::Auc).unwrap() > 0.6);
        }
    }
    sandbox.write("study.toml", [SMALL, "[compare]\nmetrics = ['auc']", FRIEDMAN].concat());
    assert!(sandbox.fails(&["run", "study.toml"]).contains("does not work for regression"));
}

#[test]
fn the_first_metric_drives_the_selection() {
    let sandbox = Sandbox::new();
    let [squared, absolute] = ["'mse', 'mae'", "'mae', 'mse'"].map(|metrics| {
        let compare = format!("{}metrics = [{metrics}]", methods("'greedy'"));
        sandbox.write("study.toml", [SMALL, &compare, &servo()].concat());
        sandbox.study("out", &[]);
        sandbox.scores("out", "greedy").iter().map(|score| score.train_error).sum::<f64>()
    });
    assert!(squared < absolute);
}

#[test]
fn a_sweep_has_the_scores_of_its_points_in_one_table() {
    let swept =
        SMALL.replace("members = 8", "members = [4, 8]").replace("keep = 3", "keep = [6, 0.25, 3]");
    let sandbox = Sandbox::with_study(&[&swept, FRIEDMAN]);
    // Each fold has a single network and one bag, from which the smaller is cut.
    assert!(sandbox.study("out", &[]).contains("trained 12 pools"));
    let table = sandbox.read("out/tables/sweep.csv");
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(','))));
    let points = Vec::from_iter(rows[1..].iter().map(|row| row[..2].join(" ")));
    assert_eq!(points, ["4 0.25", "4 3", "8 6", "8 0.25", "8 3"]);
    assert!(sandbox.path("out/figures/sweep-curves.svg").exists());

    for (row, keep) in [(4, "keep = 2"), (5, "keep = 3")] {
        sandbox.write("study.toml", [&SMALL.replace("keep = 3", keep), FRIEDMAN].concat());
        sandbox.study("alone", &[]);
        let alone = mean(&sandbox.scores("alone", "ordered"), Metric::Mse);
        assert!(close(rows[row][4].parse().unwrap(), alone));
    }
    assert_eq!(sandbox.read("out/tables/errors.csv"), sandbox.read("alone/tables/errors.csv"));
}

#[test]
fn a_mixed_pool_has_members_and_settings_of_each_learner() {
    let head = "validation = { folds = 3, repeats = 1 }\n";
    let networks = "[[learner]]\nhidden = 2\ndecay = [0.1, 1]\nmax_iterations = 20\n";
    let trees = "[[learner]]\nkind = 'tree'\nmin_leaf = [2, 20]\n";
    let run = |sandbox: &Sandbox, members: usize, learners: &[&str], list: &str| {
        let ensemble = format!("ensemble.members = {members}\n");
        sandbox.write(
            "study.toml",
            [head, &ensemble, &learners.concat(), &methods(list), FRIEDMAN].concat(),
        );
        sandbox.study("out", &[]);
        sandbox.scores("out", "bagging")
    };
    let (sandbox, first_three) = (Sandbox::new(), "{ name = 'bagging', keep = 3 }");
    let alone = run(&sandbox, 6, &[networks], first_three);
    run(&sandbox, 12, &[networks, trees], "'bagging'");
    assert_ne!(
        run(&sandbox, 6, &[networks, trees], "'bagging'"),
        run(&sandbox, 6, &[networks], "'bagging'")
    );
    assert_eq!(run(&sandbox, 6, &[networks, trees], first_three), alone);

    let choices: Vec<Choice> = sandbox.records("out");
    assert!(choices.iter().map(|choice| &choice.learner).eq(["mlp", "tree"].repeat(3)));
    assert_eq!(
        (&choices[0].settings["max_iterations"], &choices[1].settings["max_iterations"]),
        (&20.into(), &"".into())
    );
    assert!(sandbox.read("out/report.md").contains("3 networks ("));
    sandbox.write("study.toml", [head, networks, trees, &methods("'single'"), FRIEDMAN].concat());
    assert!(sandbox.fails(&["run", "study.toml"]).contains("the pool is mixed"));
}

#[test]
fn boosting_has_an_error_after_each_round_and_every_method_a_time() {
    let sandbox = Sandbox::new();
    let [long, short] = ["members = 8", "members = 3"].map(|members| {
        let config =
            [&SMALL.replace("members = 8", members), &methods("'adaboost-r2', 'sdp'"), FRIEDMAN];
        sandbox.write("study.toml", config.concat());
        sandbox.study("out", &[]);
        (
            sandbox.records::<CurvePoint>("out"),
            mean(&sandbox.scores("out", "adaboost-r2"), Metric::Mse),
        )
    });
    assert!(close(long.0[7].test_error, long.1) && close(long.0[2].test_error, short.1));
    let times = sandbox.read("out/tables/times.csv");
    let cells = Vec::from_iter(times.lines().last().unwrap().split(','));
    assert!(cells[0] == "sdp" && cells[1..].iter().all(|cell| cell.parse::<f64>().unwrap() > 0.0));
}

#[test]
fn the_decomposition_for_classes_is_of_the_brier_score() {
    let head = "study = 'decomposition'\nvalidation.repeats = 1\nlearner.kind = 'tree'\nensemble.members = 5\n";
    let list = "'bagging', { name = 'bagging', label = 'votes', voting = 'hard' }";
    let sandbox = Sandbox::with_study(&[head, &methods(list), &dataset("glass", "Type")]);
    sandbox.study("out", &[]);
    let rows: Vec<Terms> = sandbox.records("out");
    // A wrong vote costs 2, and a third of the 214 rows are tested.
    let wrong = rows[5].error / 2.0 * 71.0;
    assert!(wrong > 10.0 && close(wrong, wrong.round()));
    // With one realisation, the mean of all members is their expectation.
    assert!(rows.iter().all(|row| close(row.error, row.squared_bias)));

    sandbox.study("out", &["--repeats", "12"]);
    for row in sandbox.records::<Terms>("out") {
        let share = 1.0 / row.size as f64;
        let spread = share * row.variance + (1.0 - share) * row.covariance.unwrap_or(0.0);
        assert!(row.variance > 0.0 && close(row.error, row.squared_bias + spread));
    }
    assert!(sandbox.read("out/report.md").contains("Brier score"));
}

#[test]
fn diversity_is_measured_before_and_after_pruning() {
    let head = "validation = { folds = 3, repeats = 1 }\nlearner.kind = 'tree'\nensemble.members = 20\n\
                compare.diversity = true\n";
    let list = "compare.methods = ['single', 'kappa']\n";
    let sandbox = Sandbox::with_study(&[head, list, &dataset("glass", "Type")]);
    sandbox.study("out", &[]);
    let [pool, pruned] = &sandbox.records::<MeanDiversity>("out")[..] else { panic!("two rows") };
    assert_eq!([&pool.method, &pruned.method], ["unpruned", "kappa"]);
    assert!(pruned.kappa < pool.kappa && pruned.disagreement > pool.disagreement);
    assert_eq!(sandbox.read("out/kappa-error.csv").lines().count(), 1 + 190 + 6);
    assert!(sandbox.read("out/figures/kappa-error.svg").contains(">unpruned<"));

    sandbox.write("study.toml", [head, FRIEDMAN].concat());
    sandbox.study("out", &[]);
    assert_eq!(sandbox.read("out/tables/diversity-regression.csv").lines().count(), 1 + 3);
}
