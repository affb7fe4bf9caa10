//! From the cache to the files of an output folder. Plain runs and shards both end here.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use secateur_learner::Learner;
use serde::de::DeserializeOwned;

use super::cache::{Cache, Shelf};
use super::plan::{Entrant, Plan, Position, Unit};
use super::{
    Choice, CurvePoint, Manifest, MethodTime, Overlap, Problem, Record, Score, Search, Terms,
    comparison, decomposition, optimality,
};
use crate::config::StudyKind;

/// The measurements of a finished study, and the instruction sets of those that have been read.
pub struct Stock<'a> {
    pub plan: &'a Plan<'a>,
    cache: &'a Cache,
    instruction_sets: BTreeSet<String>,
}

impl Stock<'_> {
    pub fn read(&mut self, problem: &Problem, unit: &Unit, entrant: &Entrant) -> Result<Vec<u8>> {
        let entry = self.cache.get(Shelf::Scores, &self.plan.score_key(problem, unit, entrant));
        let entry = entry.with_context(|| {
            format!(
                "the cache has lost results of `{}` on `{}`: run the study again",
                entrant.label, problem.name
            )
        })?;
        self.instruction_sets.extend(entry.instruction_sets);
        Ok(entry.contents)
    }

    pub fn read_all<T: DeserializeOwned>(
        &mut self,
        problem: &Problem,
        units: &[Unit],
        entrant: &Entrant,
    ) -> Result<Vec<T>> {
        let read = |unit| Ok(serde_json::from_slice(&self.read(problem, unit, entrant)?)?);
        units.iter().map(read).collect()
    }
}

#[derive(Default)]
pub struct Results {
    pub scores: Vec<Score>,
    pub choices: Vec<Choice>,
    pub searches: Vec<Search>,
    pub curves: Vec<CurvePoint>,
    pub overlaps: Vec<Overlap>,
    pub terms: Vec<Terms>,
    pub times: Vec<MethodTime>,
}

/// Writes the manifest and the CSV files into `dir`, and returns the methods' times.
pub fn publish(plan: &Plan, cache: &Cache, dir: &Path) -> Result<Vec<MethodTime>> {
    let mut stock = Stock { plan, cache, instruction_sets: BTreeSet::new() };
    let mut results = Results::default();
    let study = plan.manifest.config.study;
    match study {
        StudyKind::Comparison => comparison::collect(&mut stock, &mut results)?,
        StudyKind::Optimality => optimality::collect(&mut stock, &mut results)?,
        StudyKind::Decomposition => decomposition::collect(&mut stock, &mut results)?,
    }

    // The manifest goes first and comes last, so it never describes another study's files.
    let replaces_study = remove(&dir.join(Manifest::FILE))?;
    let files = Files { dir, replaces_study };
    files.set(&results.scores, study == StudyKind::Comparison)?;
    files.set(&results.searches, study == StudyKind::Comparison)?;
    files.set(&results.choices, study != StudyKind::Decomposition)?;
    files.set(&results.curves, study != StudyKind::Decomposition)?;
    files.set(&results.overlaps, study == StudyKind::Optimality)?;
    files.set(&results.terms, study == StudyKind::Decomposition)?;
    let instruction_sets = stock.instruction_sets.into_iter().collect();
    Manifest { instruction_sets, ..plan.manifest.clone() }.write(dir)?;
    Ok(results.times)
}

struct Files<'a> {
    dir: &'a Path,
    replaces_study: bool,
}

impl Files<'_> {
    /// Writes a file that this kind of study has, or removes one that an earlier study left.
    fn set<R: Record>(&self, rows: &[R], belongs: bool) -> Result<()> {
        if belongs {
            R::write(self.dir, rows)?;
        } else if self.replaces_study {
            remove(&self.dir.join(R::FILE))?;
        }
        Ok(())
    }
}

/// Removes a file, and says whether there was one.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => {
            removed.map(|()| true).with_context(|| format!("cannot remove {}", path.display()))
        }
    }
}

impl Choice {
    pub(super) fn new(problem: &Problem, position: Position, learner: Learner) -> Self {
        let place = Self {
            dataset: problem.name.clone(),
            repeat: position.repeat + 1,
            fold: position.fold + 1,
            ..Self::default()
        };
        match learner {
            Learner::Network(network) => {
                Self { hidden: Some(network.hidden), decay: Some(network.decay), ..place }
            }
            Learner::Tree(tree) => Self {
                max_depth: tree.max_depth,
                min_leaf: Some(tree.min_leaf),
                feature_share: Some(tree.feature_share),
                ..place
            },
        }
    }
}
