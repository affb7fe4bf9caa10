//! Forward selection by any metric: each step adds the member that gives the average the best score.

mod auc;
mod by_row;
mod signal;
mod squared;
mod voted;

use secateur_core::{Metric, lowest};

use crate::problem::brier;
use crate::pruner::level_ties;
use crate::{Error, Problem, Tally, Voting};

/// The average of the members picked so far, under one metric.
trait Average {
    /// The loss if each of `candidates` were added, or a number that rises with it and can be
    /// compared from step to step. After the first step, a candidate that cannot be the best may
    /// get a bound in its place.
    fn losses_with(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error>;

    /// Adds a member.
    fn push(&mut self, member: usize) -> Result<(), Error>;
}

/// How often a member may be picked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Picks {
    Once,
    Repeatedly,
}

/// The member picked at each step, and the loss after it.
#[derive(Default)]
pub(crate) struct ForwardPath {
    pub picks: Vec<usize>,
    pub losses: Vec<f64>,
}

/// Takes `steps` steps. Of equal candidates, the one that is better alone wins.
pub(crate) fn path(
    problem: &Problem,
    metric: Metric,
    steps: usize,
    picks: Picks,
) -> Result<ForwardPath, Error> {
    let mut average = average(problem, metric, steps)?;
    let mut candidates: Vec<usize> = (0..problem.members()).collect();
    let (mut path, mut alone) = (ForwardPath::default(), Vec::new());
    for step in 0..steps {
        problem.checkpoint()?;
        if let Some(&last) = path.picks.last() {
            average.push(last)?;
        }
        let mut losses = average.losses_with(&candidates)?;
        if step == 0 {
            problem.note_member_losses(metric, &losses);
            alone.clone_from(&losses);
        }
        level_ties(&mut losses);
        let merits = losses.iter().zip(&candidates).map(|(loss, &member)| (loss, alone[member]));
        let mut best = lowest(merits.enumerate());
        if (step, metric, problem.given_metric()) == (0, Metric::Brier, None) {
            best = signal::first_pick(problem, best, &losses)?;
        }
        path.losses.push(losses[best]);
        path.picks.push(candidates[best]);
        if picks == Picks::Once {
            candidates.remove(best);
        }
    }
    Ok(path)
}

/// The member that is best alone, the first of several.
pub(crate) fn best_member(problem: &Problem, metric: Metric) -> Result<usize, Error> {
    Ok(lowest(member_losses(problem, metric)?.iter().enumerate()))
}

/// Each member's own loss. The root mean squared error and R² give the mean squared error.
pub(crate) fn member_losses(problem: &Problem, metric: Metric) -> Result<Vec<f64>, Error> {
    match (metric, problem.noted_member_losses(metric)) {
        (Metric::Mse | Metric::Rmse | Metric::R2 | Metric::Error, _) => {
            Ok(problem.member_errors().to_vec())
        }
        (Metric::Brier, _) => brier::member_scores(problem),
        (_, Some(losses)) => Ok(losses.to_vec()),
        _ => average(problem, metric, 1)?.losses_with(&Vec::from_iter(0..problem.members())),
    }
}

fn average<'a>(
    problem: &'a Problem,
    metric: Metric,
    steps: usize,
) -> Result<Box<dyn Average + 'a>, Error> {
    metric.check_task(problem.task())?;
    Ok(match metric {
        Metric::Mse | Metric::Rmse | Metric::R2 | Metric::Brier => {
            Box::new(squared::Squared::new(problem, steps)?)
        }
        Metric::Mae => Box::new(by_row::ByRow::absolute_error(problem)?),
        Metric::LogLoss => Box::new(by_row::ByRow::log_loss(problem)?),
        Metric::Auc => Box::new(auc::Auc::new(problem)?),
        Metric::Error => Box::new(Tally::new(problem, Voting::Soft)?),
        Metric::BalancedError | Metric::F1 => Box::new(voted::Confusions::new(problem, metric)?),
    })
}
