//! Prunes a pool of noisy predictors, a third of them biased, and estimates the effect.
//!
//! Run with `cargo run --example prune`.

use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use secateur_core::maths::sin;
use secateur_pruning::{Error, Keep, Predictions, Problem, Procedure, Target};

fn main() -> Result<(), Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let target: Vec<f64> = (0..500).map(|row| sin(f64::from(row) / 50.0)).collect();
    let predictions = Array2::from_shape_fn((60, target.len()), |(member, row)| {
        let bias = if member % 3 == 0 { 0.5 } else { 0.0 };
        target[row] + bias + rng.gen_range(-0.5..0.5)
    });
    let problem = Problem::new(Predictions::Values(predictions.view()), Target::Values(&target))?;

    for name in ["ordered", "greedy", "lasso"] {
        let procedure = Procedure { keep: Keep::Auto, ..Procedure::new(name.parse()?) };
        let pruned = procedure.run(&problem, &|_| ())?;
        if let Some(estimate) = pruned.estimate {
            let size = pruned.outcome.selection.size();
            println!(
                "{name}: {size} members, error {:.4} against {:.4}",
                estimate.error, estimate.full_error
            );
        }
    }
    Ok(())
}
