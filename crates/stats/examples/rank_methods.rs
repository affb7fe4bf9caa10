//! Compares three methods on six data sets: `cargo run -p secateur-stats --example rank_methods`.

use secateur_stats::{Differences, Error, Ranking, Scale, holm};

fn main() -> Result<(), Error> {
    // Made-up mean squared errors: a row for each data set.
    let methods = ["single", "bagging", "pruned"];
    let errors = [
        [0.41, 0.25, 0.21],
        [17.9, 11.3, 10.8],
        [9100.0, 4650.0, 3770.0],
        [9.2, 6.5, 6.8],
        [0.031, 0.015, 0.011],
        [88.0, 61.0, 48.0],
    ];

    let ranking = Ranking::new(&errors)?;
    println!("mean ranks of {methods:?}: {:.2?}", ranking.mean_ranks());
    println!("Friedman: p = {:.4}", ranking.friedman().p);
    println!("critical difference: {:.2}", ranking.critical_difference(0.05)?);

    let column = |method: usize| errors.map(|row| row[method]);
    let pairs = [(0, 1), (0, 2), (1, 2)];
    let mut p_values = Vec::new();
    for (a, b) in pairs {
        p_values.push(Differences::new(&column(a), &column(b), Scale::Log)?.wilcoxon().p);
    }
    for ((a, b), p) in pairs.into_iter().zip(holm(&p_values)) {
        println!("{} against {}: Holm's p = {p:.3}", methods[a], methods[b]);
    }
    Ok(())
}
