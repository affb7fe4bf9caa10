//! Keeps a member that tells no rows apart from leading a selection.
//!
//! Members that were trained to weigh a rare class up can all have a worse Brier score than one that
//! always gives the classes' shares. That one may temper them, but alone it predicts nothing.

use secateur_core::maths::square;

use crate::{Error, Problem};

/// Below this many standard errors a member shows no signal.
const NONE: f64 = 3.0;
/// Above this many it does, even among thousands of members.
const CERTAIN: f64 = 5.0;

/// The classifier to start from: `best`, unless it shows no signal and others do. Then it is the one
/// of those with the lowest of `losses`.
pub(super) fn first_pick(problem: &Problem, best: usize, losses: &[f64]) -> Result<usize, Error> {
    if signal(problem, best)? >= NONE {
        return Ok(best);
    }
    let mut members: Vec<usize> = (0..losses.len()).collect();
    members.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
    for member in members {
        if signal(problem, member)? > CERTAIN {
            return Ok(member);
        }
    }
    Ok(best)
}

/// By how many standard errors the member gives the true classes more than it would if they were
/// shuffled among the rows.
fn signal(problem: &Problem, member: usize) -> Result<f64, Error> {
    problem.checkpoint()?;
    let (votes, mut buffer) = (problem.votes()?, Vec::new());
    let outputs = problem.predictions().outputs(member, &problem.prediction_rows(), &mut buffer);
    let rows = || outputs.chunks_exact(votes.classes()).zip(votes.truth());
    let (mut means, mut shares) = (vec![0.0; votes.classes()], vec![0.0; votes.classes()]);
    let share = (votes.rows() as f64).recip();
    for (probabilities, &truth) in rows() {
        means.iter_mut().zip(probabilities).for_each(|(mean, p)| *mean += share * p);
        shares[usize::from(truth)] += share;
    }
    let (mut gain, mut variance) = (0.0, 0.0);
    for (probabilities, &truth) in rows() {
        let excess = |class: usize| probabilities[class] - means[class];
        let by_chance: f64 = (0..shares.len()).map(|class| shares[class] * excess(class)).sum();
        let scatter = |class: usize| shares[class] * square(excess(class) - by_chance);
        gain += excess(truth.into()) - by_chance;
        variance += (0..shares.len()).map(scatter).sum::<f64>();
    }
    Ok(if variance > 0.0 { gain / variance.sqrt() } else { 0.0 })
}
