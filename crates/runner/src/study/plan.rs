//! A study as units of work, with their seeds and cache keys. All follow from the manifest alone.

use std::cmp::Reverse;

use anyhow::Result;
use secateur_core::{Metric, Seed};
use secateur_ensemble::Pipeline;
use secateur_learner::{Grid, LearnerKind};
use serde::Serialize;

use super::cache::{Key, LEARNER_NUMERICS, PRUNER_NUMERICS};
use super::{Manifest, Scenario};
use crate::Catalogue;
use crate::config::{Builder, Ensemble, Recipe, Selector, StudyKind};

/// The realisations of a decomposition are summed in this many blocks, whatever their number.
const BLOCKS: usize = 20;

/// One split of a data set, counted from 0. A realisation of a decomposition is fold 0 of a repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub repeat: usize,
    pub fold: usize,
}

impl Position {
    /// The seed of this split, from that of its data set.
    pub fn seed(self, dataset: Seed) -> Seed {
        dataset.index(self.repeat).index(self.fold)
    }
}

/// One fold of a data set, or one block of its realisations, under every variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    pub dataset: usize,
    pub positions: Vec<Position>,
}

/// A method of the study.
pub struct Entrant<'a> {
    pub label: &'a str,
    pub recipe: Recipe,
}

pub struct Plan<'a> {
    pub manifest: &'a Manifest,
    pub entrants: Vec<Entrant<'a>>,
    /// One for each variant.
    pipelines: Vec<Pipeline>,
    /// The versions of each variant's learners.
    versions: Vec<Vec<&'a str>>,
    /// Those of each data set.
    scenarios: Vec<Vec<&'a Scenario>>,
}

impl<'a> Plan<'a> {
    pub fn new(manifest: &'a Manifest, catalogue: &'a Catalogue) -> Result<Self> {
        let methods = manifest.config.compare.methods.iter();
        let entrants = methods
            .map(|method| {
                Ok(Entrant { label: &method.label, recipe: Recipe::new(method, catalogue)? })
            })
            .collect::<Result<_>>()?;
        let variants = manifest.config.variants.iter();
        let pipelines =
            variants.clone().map(|variant| variant.pipeline(catalogue)).collect::<Result<_>>()?;
        let version =
            |grid: &Grid| Ok(LearnerKind::find(&catalogue.learners, &grid.kind)?.version.as_str());
        let versions = variants.map(|variant| variant.learners().map(version).collect());
        let versions = versions.collect::<Result<_>>()?;
        let mut scenarios = vec![Vec::new(); manifest.datasets.len()];
        manifest.problems.iter().for_each(|scenario| scenarios[scenario.dataset].push(scenario));
        for own in &mut scenarios {
            own.sort_by_key(|scenario| Reverse(manifest.variant(scenario).ensemble.members));
        }
        Ok(Self { manifest, entrants, pipelines, versions, scenarios })
    }

    /// The pipeline that builds a scenario's pool. Every fold holds out the same share.
    pub fn pipeline(&self, scenario: &Scenario) -> Pipeline {
        let pruning_share = Some(scenario.pruning_share);
        Pipeline { pruning_share, ..self.pipelines[scenario.variant].clone() }
    }

    /// The units of one data set, in the order in which their results are added up.
    pub fn units_of(&self, dataset: usize) -> Vec<Unit> {
        let config = &self.manifest.config;
        let repeats = config.datasets[dataset].repeats;
        let unit = |positions| Unit { dataset, positions };
        if config.study == StudyKind::Decomposition {
            let blocks = BLOCKS.min(repeats);
            let block = |block: usize| block * repeats / blocks..(block + 1) * repeats / blocks;
            let realisation = |repeat| Position { repeat, fold: 0 };
            (0..blocks).map(|index| unit(block(index).map(realisation).collect())).collect()
        } else {
            let folds = |repeat| {
                (0..self.manifest.folds(dataset)).map(move |fold| Position { repeat, fold })
            };
            (0..repeats).flat_map(folds).map(|position| unit(vec![position])).collect()
        }
    }

    /// Every fold of every scenario, in the order of the results.
    pub fn folds(&self) -> impl Iterator<Item = (&'a Scenario, Position)> {
        self.manifest.problems.iter().flat_map(|scenario| {
            let positions =
                self.units_of(scenario.dataset).into_iter().flat_map(|unit| unit.positions);
            positions.map(move |position| (scenario, position))
        })
    }

    /// Every unit, the costliest first, so that the last to end are short.
    pub fn units(&self) -> Vec<Unit> {
        let datasets = 0..self.manifest.datasets.len();
        let mut units: Vec<_> = datasets.flat_map(|dataset| self.units_of(dataset)).collect();
        units.sort_by_cached_key(|unit| {
            Reverse(self.cost(unit.dataset) * unit.positions.len() as u64)
        });
        units
    }

    /// The scenarios of one data set, the largest pool first: a smaller one is then cut from it.
    pub fn scenarios_of(&self, dataset: usize) -> &[&'a Scenario] {
        &self.scenarios[dataset]
    }

    /// A rough measure of the time that one split of a data set takes.
    pub fn cost(&self, dataset: usize) -> u64 {
        let facts = &self.manifest.datasets[dataset];
        let (rows, _) = self.manifest.rows(dataset);
        let fits: usize = self.pipelines.iter().map(|pipeline| pipeline.fits(rows)).sum();
        // Small data sets are not free: the optimiser and the pruners cost the same on them.
        (fits * (rows + 100) * (facts.inputs + facts.classes.unwrap_or(1) + 10)) as u64
    }

    /// The seed of a data set. It follows from the name, so other data sets do not change it.
    pub fn seed(&self, dataset: usize) -> Seed {
        Seed::new(self.manifest.config.seed).with(&self.manifest.datasets[dataset].name)
    }

    /// The seed of a scenario's pools and methods in one fold.
    pub fn fold_seed(&self, scenario: &Scenario, position: Position) -> Seed {
        position.seed(self.seed(scenario.dataset))
    }

    /// The metric that the config gives the methods to select by, if it gives one.
    pub fn selection_metric(&self, scenario: &Scenario) -> Option<Metric> {
        self.manifest.metrics(scenario).first().copied()
    }

    /// Whether a scenario's learners get categories and missing cells as they are.
    pub fn has_raw_inputs(&self, scenario: &Scenario) -> bool {
        self.manifest.ensemble(scenario).raw_inputs
            && self.pipelines[scenario.variant].takes_raw_inputs()
    }

    /// How a scenario's pool is made. With no rows held out, the pruners choose from `bagging`.
    pub fn builder(&self, scenario: &Scenario, entrant: &Entrant) -> Builder {
        let is_bagged = self.manifest.ensemble(scenario).out_of_fold.is_none();
        match entrant.recipe.builder {
            Builder::Candidates if is_bagged && scenario.pruning_share == 0.0 => Builder::Bagging,
            builder => builder,
        }
    }

    /// What decides the rows and the tuned learner at `positions`.
    pub fn learner_key(&self, scenario: &Scenario, positions: &[Position]) -> Key {
        let config = &self.manifest.config;
        let grids = Vec::from_iter(self.manifest.variant(scenario).learners());
        let grid = (grids, &self.versions[scenario.variant], self.has_raw_inputs(scenario));
        let data = (self.manifest.facts(scenario), &config.datasets[scenario.dataset].source);
        let splits = (config.study == StudyKind::Decomposition, config.validation.folds, positions);
        Key::new((LEARNER_NUMERICS, config.seed, data, splits, grid))
    }

    /// What decides the members that the pruners choose from at `positions`.
    fn pool_key(&self, scenario: &Scenario, positions: &[Position]) -> Key {
        let Ensemble { members, out_of_fold, .. } = self.manifest.ensemble(scenario);
        let selection_rows = (scenario.pruning_share, out_of_fold);
        Key::new((self.learner_key(scenario, positions), members, selection_rows))
    }

    /// What other programs call a pool and the size to prune it to. It is safe in a path.
    pub fn pool_name(&self, scenario: &Scenario, position: Position) -> String {
        let name = self.manifest.facts(scenario).name.chars().take(40);
        let name = String::from_iter(name.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }));
        let keep = self.manifest.ensemble(scenario).keep;
        let key = Key::new((self.pool_key(scenario, &[position]), keep, &scenario.name));
        format!("{name}-{}-{}-{}", position.repeat + 1, position.fold + 1, key.abridged())
    }

    /// What decides one method's measurements in one unit.
    pub fn score_key(&self, scenario: &Scenario, unit: &Unit, entrant: &Entrant) -> Key {
        let Entrant { label, recipe } = entrant;
        let metric = self.selection_metric(scenario).filter(|_| recipe.prunes());
        let is_external = matches!(recipe.selector, Selector::External { .. });
        let pool_name = is_external.then(|| self.pool_name(scenario, unit.positions[0]));
        let method = (label, recipe, recipe.keep(&self.manifest.ensemble(scenario)), metric);
        let config = &self.manifest.config;
        let measured = (Manifest::FORMAT, PRUNER_NUMERICS, config.study, config.compare.diversity);
        Key::new((measured, self.pool_key(scenario, &unit.positions), pool_name, method))
    }

    /// In a decomposition, what decides one method's terms over all blocks.
    pub fn terms_key(&self, scenario: &Scenario, entrant: &Entrant) -> Option<Key> {
        (self.manifest.config.study == StudyKind::Decomposition).then(|| {
            let blocks = self.units_of(scenario.dataset);
            let keys = blocks.iter().map(|block| self.score_key(scenario, block, entrant));
            Key::new((&scenario.name, Vec::from_iter(keys)))
        })
    }
}
