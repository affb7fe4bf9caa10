//! Tunes a network on Friedman's first problem, and compares one of them with a bag of 50.

use ndarray::{Axis, aview1};
use secateur_learner::{
    Error, Generator, NetworkParams, Samples, Target, Tuning, bag, single, tune,
};

fn main() -> Result<(), Error> {
    let (inputs, targets) = Generator::Friedman1.draw(200, 1.0, 1);
    let (test_inputs, test_targets) = Generator::Friedman1.draw(2000, 1.0, 2);
    let samples = Samples::new(inputs.view(), Target::Values(&targets))?;

    let kind = NetworkParams::kind();
    let candidates = kind.candidates(&kind.grid(&Default::default())?)?;
    let learners: Vec<_> = candidates.iter().map(|candidate| &*candidate.learner).collect();
    let learner = learners[tune(&learners, &samples, &Tuning::default(), 1)?.best];
    println!("{}", learner.describe());
    for pool in [single(learner, &samples, 1)?, bag(learner, &samples, 50, 1)?] {
        let mean = pool.predict(test_inputs.view())?.sum_axis(Axis(0)) / pool.len() as f64;
        let residuals = &mean.column(0) - &aview1(&test_targets);
        let error = (&residuals * &residuals).sum() / residuals.len() as f64;
        println!("{} member(s): test MSE {error:.2}", pool.len());
    }
    Ok(())
}
