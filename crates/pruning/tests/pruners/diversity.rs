//! The measures of diversity, and the method that clusters.

use ndarray::{Array1, Axis, array};
use proptest::prelude::*;
use secateur_pruning::diversity::{Diversity, kappa_error_points};
use secateur_pruning::{Predictions, Problem, Target};
use serde_json::json;

use crate::regression::Pool;
use crate::{argmin, seeded, select};

#[test]
fn the_measures_of_classifiers_on_a_worked_example() {
    let labels =
        array![[0, 0, 0, 1, 1, 2, 0, 0], [0, 0, 1, 1, 2, 2, 2, 1], [0, 0, 0, 1, 1, 1, 2, 2]];
    let truth = Target::Classes { labels: &[0, 0, 0, 1, 1, 1, 2, 2], count: 3 };
    let problem =
        Problem::new(Predictions::Labels { labels: labels.view(), classes: 3 }, truth).unwrap();
    // The first two are both right on 3 rows and both wrong on 2; the first alone is right on 2, and
    // the second on 1. They agree on 4 of 8 rows, and would on (5 x 2 + 2 x 3 + 1 x 3) of 64 by chance.
    let (q, kappa) = ((6.0 - 2.0) / (6.0 + 2.0), (32.0 - 19.0) / (64.0 - 19.0));
    assert_eq!(
        Diversity::of(&problem, &[0, 1]).unwrap(),
        Diversity::Classes { disagreement: 3.0 / 8.0, double_fault: 2.0 / 8.0, q, kappa }
    );
    // The third is always right, so its pairs have no Q.
    let Diversity::Classes { disagreement, q: of_all, .. } =
        Diversity::of(&problem, &[0, 1, 2]).unwrap()
    else {
        panic!()
    };
    assert_eq!((disagreement, of_all), ((3.0 + 3.0 + 4.0) / 8.0 / 3.0, q));

    let points = kappa_error_points(&problem, &[1, 0, 2]).unwrap();
    assert_eq!(Vec::from_iter(points.iter().map(|point| point.members)), [[1, 0], [1, 2], [0, 2]]);
    assert_eq!((points[0].kappa, points[0].error), (kappa, 7.0 / 16.0));
    assert!(
        matches!(Diversity::of(&problem, &[1]), Ok(Diversity::Classes { kappa, .. }) if kappa.is_nan())
    );
    assert!(Diversity::of(&problem, &[0, 3]).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_measures_of_regressors_are_as_defined(size in 2..7_usize, seed: u64) {
        let (pool, members) = (Pool::random(8, 20, seed), Vec::from_iter((8 - size..8).rev()));
        let errors = pool.values.select(Axis(0), &members) - Array1::from(pool.target.clone());
        let centred = &errors - &errors.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
        let product = |i, j| (&centred.row(i) * &centred.row(j)).sum();
        let pearson = |i| (0..i).map(|j| product(i, j) / (product(i, i) * product(j, j)).sqrt()).sum::<f64>();
        let expected = (0..size).map(pearson).sum::<f64>() / (size * (size - 1) / 2) as f64;
        let gain = errors.pow2().mean().unwrap() - errors.mean_axis(Axis(0)).unwrap().pow2().mean().unwrap();
        let Diversity::Values { correlation, ambiguity } = Diversity::of(&pool.problem(), &members).unwrap() else { panic!() };
        prop_assert!((correlation - expected).abs() < 1e-12 && (ambiguity - gain).abs() < 1e-12);
    }

    #[test]
    fn cluster_keeps_the_best_of_each_of_wards_clusters(members in 1..12_usize, seed: u64) {
        let pool = Pool::random(members, 6, seed);
        let scatter = |cluster: &[usize]| pool.values.select(Axis(0), cluster).var_axis(Axis(0), 0.0).sum() * cluster.len() as f64;
        let mut clusters = Vec::from_iter((0..members).map(|member| vec![member]));
        for keep in (1..=members).rev() {
            let best = |cluster: &Vec<usize>| argmin(cluster.clone(), |m| pool.problem().member_errors()[m]);
            let mut expected = Vec::from_iter(clusters.iter().map(best));
            let mut found = select(json!("cluster"), &pool.problem(), Some(keep)).members;
            expected.sort();
            found.sort();
            prop_assert_eq!(found, expected);
            if keep > 1 {
                let pairs = (0..keep).flat_map(|a| (0..a).map(move |b| (a, b)));
                let (a, b) = argmin(pairs, |(a, b)| scatter(&[&clusters[a][..], &clusters[b]].concat()) - scatter(&clusters[a]) - scatter(&clusters[b]));
                let merged = clusters.remove(a);
                clusters[b].extend(merged);
            }
        }
    }
}
