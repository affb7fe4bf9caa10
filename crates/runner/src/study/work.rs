//! Does the units that the cache lacks, on all threads.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::cache::{Cache, Shelf};
use super::data::{Data, Parts};
use super::decomposition::Sums;
use super::plan::{Entrant, Plan, Position, Unit};
use super::pools::{Pools, Provenance};
use super::trial::{Trial, run_trials};
use super::{Problem, comparison, optimality};
use crate::config::StudyKind;
use crate::progress::Progress;

/// A unit with the methods that the cache lacks on each of its problems.
pub struct Job<'a> {
    unit: Unit,
    lacking: Vec<(&'a Problem, Vec<&'a Entrant<'a>>)>,
}

/// The work that is left of `units`, in their order.
pub fn jobs<'a>(plan: &'a Plan, cache: &Cache, units: Vec<Unit>) -> Vec<Job<'a>> {
    let job = |unit: Unit| {
        let lacking_on = |problem| {
            let lacks = |entrant: &&Entrant| {
                cache.get(Shelf::Scores, &plan.score_key(problem, &unit, entrant)).is_none()
            };
            let entrants: Vec<_> = plan.entrants.iter().filter(lacks).collect();
            (!entrants.is_empty()).then_some((problem, entrants))
        };
        let lacking: Vec<_> =
            plan.problems_of(unit.dataset).into_iter().filter_map(lacking_on).collect();
        (!lacking.is_empty()).then_some(Job { unit, lacking })
    };
    units.into_par_iter().filter_map(job).collect()
}

/// Does the jobs and stores their measurements. Returns how many pools had to be trained.
pub fn work(plan: &Plan, data: &[Data], cache: &Cache, jobs: &[Job]) -> Result<usize> {
    let cost = |job: &Job| plan.cost(job.unit.dataset) * job.unit.positions.len() as u64;
    let workshop = Workshop {
        plan,
        data,
        cache,
        progress: Progress::new(&plan.manifest.config.title, jobs.iter().map(cost).sum()),
        warned: Mutex::default(),
    };
    // Each thread takes whole jobs in turn, and helps with the others' members only when none is
    // left. A parallel iterator would let a waiting thread start a second job on top of its first.
    let next = AtomicUsize::new(0);
    let trained = rayon::broadcast(|_| {
        let queue = std::iter::from_fn(|| jobs.get(next.fetch_add(1, Relaxed)));
        let trained: Result<usize> = queue.map(|job| workshop.finish(job)).sum();
        trained.inspect_err(|_| next.store(jobs.len(), Relaxed))
    });
    trained.into_iter().sum()
}

/// What one method has measured in a unit so far.
enum Tally {
    Comparison(Option<comparison::Measured>),
    Optimality(Option<optimality::Measured>),
    Decomposition(Sums),
}

impl Tally {
    fn new(plan: &Plan, problem: &Problem, entrant: &Entrant) -> Self {
        match plan.manifest.config.study {
            StudyKind::Comparison => Self::Comparison(None),
            StudyKind::Optimality => Self::Optimality(None),
            StudyKind::Decomposition => Self::Decomposition(Sums::new(plan, problem, entrant)),
        }
    }

    fn add(&mut self, trial: &Trial) -> Result<()> {
        match self {
            Self::Comparison(measured) => *measured = Some(comparison::measure(trial)?),
            Self::Optimality(measured) => *measured = Some(optimality::measure(trial)?),
            Self::Decomposition(sums) => sums.add(trial)?,
        }
        Ok(())
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Comparison(measured) => serde_json::to_vec(measured)?,
            Self::Optimality(measured) => serde_json::to_vec(measured)?,
            Self::Decomposition(sums) => sums.to_bytes(),
        })
    }
}

struct Workshop<'a> {
    plan: &'a Plan<'a>,
    data: &'a [Data],
    cache: &'a Cache,
    progress: Progress,
    /// The data sets and columns whose rare levels have been warned of.
    warned: Mutex<BTreeSet<(usize, String)>>,
}

impl Workshop<'_> {
    fn finish(&self, Job { unit, lacking }: &Job) -> Result<usize> {
        let plan = self.plan;
        self.progress.describe(&plan.manifest.datasets[unit.dataset].name);
        let step = plan.cost(unit.dataset) / lacking.len() as u64;
        let mut provenance = Provenance::default();
        for (problem, entrants) in lacking {
            let mut tallies: Vec<_> =
                entrants.iter().map(|entrant| Tally::new(plan, problem, entrant)).collect();
            for &position in &unit.positions {
                self.measure(problem, position, entrants, &mut tallies, &mut provenance)
                    .with_context(|| {
                        format!(
                            "data set `{}`, repeat {}, fold {}",
                            problem.name,
                            position.repeat + 1,
                            position.fold + 1
                        )
                    })?;
                self.progress.advance(step);
            }
            for (entrant, tally) in entrants.iter().zip(tallies) {
                let key = plan.score_key(problem, unit, entrant);
                self.cache.put(Shelf::Scores, &key, &provenance.entry(tally.to_bytes()?))?;
            }
        }
        Ok(provenance.pools_trained)
    }

    fn measure(
        &self,
        problem: &Problem,
        position: Position,
        entrants: &[&Entrant],
        tallies: &mut [Tally],
        provenance: &mut Provenance,
    ) -> Result<()> {
        let (plan, dataset) = (self.plan, problem.dataset);
        let parts =
            self.data[dataset].parts(&plan.manifest.config, plan.seed(dataset), position)?;
        self.warn_of_rare_levels(dataset, &parts);
        let pools = Pools {
            cache: self.cache,
            key: plan.learner_key(problem, &[position]),
            seed: position.seed(plan.seed(dataset)),
            variant: plan.manifest.variant(problem),
            pruning_share: problem.pruning_share,
            train: &parts.train,
            provenance,
        };
        run_trials(pools, problem, &parts, entrants, |index, trial| tallies[index].add(trial))
    }

    fn warn_of_rare_levels(&self, dataset: usize, parts: &Parts) {
        for unseen in &parts.unseen {
            let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
            if warned.insert((dataset, unseen.column.clone())) {
                let name = &self.plan.manifest.datasets[dataset].name;
                self.progress.warn(format_args!("{name}, in at least one fold: {unseen}"));
            }
        }
    }
}
