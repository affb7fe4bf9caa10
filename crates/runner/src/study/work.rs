//! Does the units that the cache lacks, on all threads.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use rayon::prelude::*;
use secateur_core::Watch;

use super::cache::{Cache, Shelf};
use super::data::{FoldParts, StudyData};
use super::decomposition::Sums;
use super::exchange::Returned;
use super::fold::Fold;
use super::plan::{Entrant, Plan, Position, Unit};
use super::trial::{Trial, run_trials};
use super::{Scenario, comparison, memory, optimality};
use crate::Monitor;
use crate::config::StudyKind;

/// A unit with the methods that the cache lacks on each of its scenarios.
pub struct Job<'a> {
    pub unit: Unit,
    lacking: Vec<(&'a Scenario, Vec<&'a Entrant<'a>>)>,
}

/// The work that is left of `units`, in their order.
pub fn jobs<'a>(plan: &'a Plan, cache: &Cache, units: Vec<Unit>) -> Vec<Job<'a>> {
    let has = |key: &_| cache.get(Shelf::Scores, key).is_some();
    let mut summed_up = BTreeSet::new();
    for scenario in &plan.manifest.problems {
        for entrant in &plan.entrants {
            if plan.terms_key(scenario, entrant).is_some_and(|key| has(&key)) {
                summed_up.insert((&scenario.name, entrant.label));
            }
        }
    }
    let job = |unit: Unit| {
        // In a sweep, the methods that take no `keep` are the same at several points.
        let mut keys = BTreeSet::new();
        let lacking_on = |scenario: &'a Scenario| {
            let lacks = |entrant: &&Entrant| {
                let key = plan.score_key(scenario, &unit, entrant);
                !summed_up.contains(&(&scenario.name, entrant.label))
                    && !has(&key)
                    && keys.insert(key)
            };
            let entrants: Vec<_> = plan.entrants.iter().filter(lacks).collect();
            (!entrants.is_empty()).then_some((scenario, entrants))
        };
        let lacking: Vec<_> =
            plan.scenarios_of(unit.dataset).iter().copied().filter_map(lacking_on).collect();
        (!lacking.is_empty()).then_some(Job { unit, lacking })
    };
    units.into_par_iter().filter_map(job).collect()
}

/// What one method has measured in a unit so far.
enum Measurement {
    Comparison(Option<Box<comparison::FoldScore>>),
    Optimality(Option<optimality::FoldSubsets>),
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
            Self::Comparison(measured) => *measured = Some(comparison::measure(trial)?.into()),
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

pub struct Workshop<'a> {
    plan: &'a Plan<'a>,
    data: &'a [StudyData],
    cache: &'a Cache,
    monitor: &'a dyn Monitor,
    /// The data sets and columns whose rare levels have been warned of.
    warned: Mutex<BTreeSet<(usize, String)>>,
    trained: AtomicUsize,
}

impl<'a> Workshop<'a> {
    pub fn new(
        plan: &'a Plan,
        data: &'a [StudyData],
        cache: &'a Cache,
        monitor: &'a dyn Monitor,
    ) -> Self {
        Self { plan, data, cache, monitor, warned: Mutex::default(), trained: AtomicUsize::new(0) }
    }

    /// How many pools it has had to train.
    pub fn trained(&self) -> usize {
        self.trained.load(Relaxed)
    }

    /// Does the jobs and stores their measurements.
    pub fn measure(&self, jobs: &[Job], returned: &Returned) -> Result<()> {
        self.in_turn(jobs, |job| &job.unit, |job| self.finish(job, returned))
    }

    /// Hands `visit` every fold of every scenario.
    pub fn visit(&self, visit: impl Fn(&Fold) -> Result<()> + Sync) -> Result<()> {
        let visit_unit = |unit: &Unit| {
            let scenarios = self.plan.scenarios_of(unit.dataset);
            for scenario in scenarios {
                for &position in &unit.positions {
                    self.in_fold(scenario, position, scenarios.len(), &visit)?;
                }
            }
            Ok(())
        };
        self.in_turn(&self.plan.units(), |unit| unit, visit_unit)
    }

    /// Each thread takes whole jobs in turn, and helps with the others' members only when none is
    /// left, or memory has no room for one. A parallel iterator would let a waiting thread start a
    /// second job on top of its first.
    fn in_turn<J: Sync>(
        &self,
        jobs: &[J],
        unit: fn(&J) -> &Unit,
        work: impl Fn(&J) -> Result<()> + Sync,
    ) -> Result<()> {
        let cost = |unit: &Unit| self.plan.cost(unit.dataset) * unit.positions.len() as u64;
        self.monitor.begin(&self.plan.manifest.config.title, jobs.iter().map(unit).map(cost).sum());
        let (next, lanes) = (AtomicUsize::new(0), memory::lanes(self.plan));
        let done = rayon::broadcast(|thread| {
            let take = || (thread.index() < lanes).then(|| jobs.get(next.fetch_add(1, Relaxed)))?;
            let done = std::iter::from_fn(take).try_for_each(&work);
            done.inspect_err(|_| next.store(jobs.len(), Relaxed))
        });
        self.monitor.end();
        done.into_iter().collect()
    }

    fn finish(&self, Job { unit, lacking }: &Job, returned: &Returned) -> Result<()> {
        let plan = self.plan;
        for (scenario, entrants) in lacking {
            let mut measurements: Vec<_> =
                entrants.iter().map(|entrant| Measurement::new(plan, scenario, entrant)).collect();
            for &position in &unit.positions {
                self.in_fold(scenario, position, lacking.len(), |fold| {
                    run_trials(fold, entrants, returned, |index, trial| {
                        measurements[index].add(trial)
                    })
                })?;
            }
            for (entrant, measurement) in entrants.iter().zip(measurements) {
                let key = plan.score_key(scenario, unit, entrant);
                self.cache.put(Shelf::Scores, &key, measurement.to_bytes()?)?;
            }
        }
        Ok(())
    }

    /// Works on one of the `scenarios` that share a split.
    fn in_fold(
        &self,
        scenario: &Scenario,
        position: Position,
        scenarios: usize,
        work: impl FnOnce(&Fold) -> Result<()>,
    ) -> Result<()> {
        let (plan, dataset, cache) = (self.plan, scenario.dataset, self.cache);
        let name = &plan.manifest.datasets[dataset].name;
        self.monitor.advance(0, name);
        let is_cancelled = || self.monitor.is_cancelled();
        let watch = Watch::cancelling(&is_cancelled);
        let work = || {
            watch.checkpoint()?;
            let parts = self.data[dataset].parts(
                &plan.manifest.config,
                plan.seed(dataset),
                position,
                plan.has_raw_inputs(scenario),
            )?;
            self.warn_of_rare_levels(dataset, &parts);
            work(&Fold {
                plan,
                scenario,
                position,
                parts: &parts,
                cache,
                watch,
                trained: &self.trained,
            })
        };
        work().with_context(|| Fold::place(scenario, position))?;
        self.monitor.advance(plan.cost(dataset) / scenarios as u64, name);
        Ok(())
    }

    fn warn_of_rare_levels(&self, dataset: usize, parts: &FoldParts) {
        for unseen in &parts.unseen {
            let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
            if warned.insert((dataset, unseen.column.clone())) {
                let name = &self.plan.manifest.datasets[dataset].name;
                self.monitor.warn(&format!("{name}, in at least one fold: {unseen}"));
            }
        }
    }
}
