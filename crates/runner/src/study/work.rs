//! Does the units that the cache lacks, on all threads.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use rayon::prelude::*;
use secateur_core::Watch;

use super::cache::{Cache, Shelf};
use super::data::{Data, Parts};
use super::decomposition::Sums;
use super::plan::{Entrant, Plan, Position, Unit};
use super::pools::Pools;
use super::trial::{Trial, run_trials};
use super::{Scenario, comparison, optimality};
use crate::Monitor;
use crate::config::StudyKind;

/// A unit with the methods that the cache lacks on each of its problems.
pub struct Job<'a> {
    unit: Unit,
    lacking: Vec<(&'a Scenario, Vec<&'a Entrant<'a>>)>,
}

/// The work that is left of `units`, in their order.
pub fn jobs<'a>(plan: &'a Plan, cache: &Cache, units: Vec<Unit>) -> Vec<Job<'a>> {
    let job = |unit: Unit| {
        let lacking_on = |scenario| {
            let lacks = |entrant: &&Entrant| {
                cache.get(Shelf::Scores, &plan.score_key(scenario, &unit, entrant)).is_none()
            };
            let entrants: Vec<_> = plan.entrants.iter().filter(lacks).collect();
            (!entrants.is_empty()).then_some((scenario, entrants))
        };
        let lacking: Vec<_> =
            plan.scenarios_of(unit.dataset).into_iter().filter_map(lacking_on).collect();
        (!lacking.is_empty()).then_some(Job { unit, lacking })
    };
    units.into_par_iter().filter_map(job).collect()
}

/// Does the jobs and stores their measurements. Returns how many pools had to be trained.
pub fn work(
    plan: &Plan,
    data: &[Data],
    cache: &Cache,
    jobs: &[Job],
    monitor: &dyn Monitor,
) -> Result<usize> {
    let cost = |job: &Job| plan.cost(job.unit.dataset) * job.unit.positions.len() as u64;
    monitor.begin(&plan.manifest.config.title, jobs.iter().map(cost).sum());
    let workshop = Workshop { plan, data, cache, monitor, warned: Mutex::default() };
    // Each thread takes whole jobs in turn, and helps with the others' members only when none is
    // left. A parallel iterator would let a waiting thread start a second job on top of its first.
    let next = AtomicUsize::new(0);
    let trained = rayon::broadcast(|_| {
        let queue = std::iter::from_fn(|| jobs.get(next.fetch_add(1, Relaxed)));
        let trained: Result<usize> = queue.map(|job| workshop.finish(job)).sum();
        trained.inspect_err(|_| next.store(jobs.len(), Relaxed))
    });
    monitor.end();
    trained.into_iter().sum()
}

/// What one method has measured in a unit so far.
enum Measurement {
    Comparison(Option<comparison::Measured>),
    Optimality(Option<optimality::Measured>),
    Decomposition(Sums),
}

impl Measurement {
    fn new(plan: &Plan, scenario: &Scenario, entrant: &Entrant) -> Self {
        match plan.manifest.config.study {
            StudyKind::Comparison => Self::Comparison(None),
            StudyKind::Optimality => Self::Optimality(None),
            StudyKind::Decomposition => Self::Decomposition(Sums::new(plan, scenario, entrant)),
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
    monitor: &'a dyn Monitor,
    /// The data sets and columns whose rare levels have been warned of.
    warned: Mutex<BTreeSet<(usize, String)>>,
}

impl Workshop<'_> {
    fn finish(&self, Job { unit, lacking }: &Job) -> Result<usize> {
        let plan = self.plan;
        let name = &plan.manifest.datasets[unit.dataset].name;
        self.monitor.advance(0, name);
        let step = plan.cost(unit.dataset) / lacking.len() as u64;
        let mut trained = 0;
        for (scenario, entrants) in lacking {
            let mut measurements: Vec<_> =
                entrants.iter().map(|entrant| Measurement::new(plan, scenario, entrant)).collect();
            for &position in &unit.positions {
                self.measure(scenario, position, entrants, &mut measurements, &mut trained)
                    .with_context(|| {
                        format!(
                            "data set `{}`, repeat {}, fold {}",
                            scenario.name,
                            position.repeat + 1,
                            position.fold + 1
                        )
                    })?;
                self.monitor.advance(step, name);
            }
            for (entrant, measurement) in entrants.iter().zip(measurements) {
                let key = plan.score_key(scenario, unit, entrant);
                self.cache.put(Shelf::Scores, &key, &measurement.to_bytes()?)?;
            }
        }
        Ok(trained)
    }

    fn measure(
        &self,
        scenario: &Scenario,
        position: Position,
        entrants: &[&Entrant],
        measurements: &mut [Measurement],
        trained: &mut usize,
    ) -> Result<()> {
        let (plan, dataset) = (self.plan, scenario.dataset);
        let parts =
            self.data[dataset].parts(&plan.manifest.config, plan.seed(dataset), position)?;
        self.warn_of_rare_levels(dataset, &parts);
        let is_cancelled = || self.monitor.is_cancelled();
        let pools = Pools {
            cache: self.cache,
            key: plan.learner_key(scenario, &[position]),
            seed: position.seed(plan.seed(dataset)),
            pipeline: &plan.pipeline(scenario),
            watch: Watch::cancelling(&is_cancelled),
            train: &parts.train,
            trained,
        };
        let ensemble = &plan.manifest.variant(scenario).ensemble;
        run_trials(pools, scenario, ensemble, &parts, entrants, |index, trial| {
            measurements[index].add(trial)
        })
    }

    fn warn_of_rare_levels(&self, dataset: usize, parts: &Parts) {
        for unseen in &parts.unseen {
            let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
            if warned.insert((dataset, unseen.column.clone())) {
                let name = &self.plan.manifest.datasets[dataset].name;
                self.monitor.warn(&format!("{name}, in at least one fold: {unseen}"));
            }
        }
    }
}
