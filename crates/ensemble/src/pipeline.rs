//! The one way from rows to a pruned ensemble: split, tune, build and select.

use anyhow::{Context, Result, bail, ensure};
use secateur_core::{Metric, Seed, Settings, Task, Watch};
use secateur_learner::{Candidate, LEARNERS, Pool, Tuning, bag_watched};
use secateur_pruning::{Keep, MAX_MEMBERS, Method, Problem, Procedure, Pruned};
use secateur_table::Encoder;

use crate::{Cases, Dataset, Model};

/// The share of the rows that is held out for selection from members that memorise theirs.
const PRUNING_SHARE: f64 = 0.25;
/// More held-out rows than this would serve the members better than the selection.
const MOST_PRUNING_ROWS: usize = 10_000;

/// The settings of a pruned ensemble.
///
/// [`fit`](Self::fit) and [`train`](Self::train) run all the stages, and a study runs them one by
/// one through its cache. Each stage draws on its own part of the seed, so both give the same.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// For each block of the pool, the candidates that tuning chooses its learner from.
    pub blocks: Vec<Vec<Candidate>>,
    /// The size of the pool, which the blocks share evenly.
    pub members: usize,
    /// The share of the rows to hold out for selection. By default a quarter, up to 10,000 rows, if
    /// the members memorise their rows, and otherwise none.
    pub pruning_share: Option<f64>,
    /// How to select. By default the metric's usual method.
    pub method: Option<Method>,
    /// How many members to keep.
    pub keep: Keep,
    /// What to select, choose the size and judge by. By default the mean squared error or the Brier
    /// score, and a published method keeps its own criterion.
    pub metric: Option<Metric>,
}

/// A pool and what was selected from it.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The learner of each block.
    pub learners: Vec<Candidate>,
    /// Every member.
    pub pool: Pool,
    /// The selection.
    pub pruned: Pruned,
    /// How many rows the members were trained on.
    pub training_rows: usize,
    /// How many other rows they were selected on, if not on the same.
    pub pruning_rows: Option<usize>,
}

/// A pipeline's result on a table.
#[derive(Clone, Debug)]
pub struct Fit {
    /// How the columns became inputs.
    pub encoder: Encoder,
    /// The ensemble.
    pub trained: Trained,
}

impl Default for Pipeline {
    /// A hundred members of the default learner, of which a fifth are kept.
    fn default() -> Self {
        let candidates =
            LEARNERS[0].grid(&Settings::new()).and_then(|grid| LEARNERS[0].candidates(&grid));
        Self::new(candidates.expect("the usual settings are valid"))
    }
}

impl Pipeline {
    /// A hundred members of the best of these candidates, of which a fifth are kept.
    pub fn new(candidates: Vec<Candidate>) -> Self {
        let blocks = vec![candidates];
        Self {
            blocks,
            members: 100,
            pruning_share: None,
            method: None,
            keep: Keep::Default,
            metric: None,
        }
    }

    /// Refuses settings that are out of range or do not suit the task. It trains nothing.
    pub fn check(&self, task: Task) -> Result<()> {
        self.check_pool(task)?;
        self.metric_for(task).check_task(task)?;
        self.procedure(self.metric_for(task), Seed::new(0))?.check(task, self.members)?;
        Ok(())
    }

    /// The given metric, or else the task's default one: members always give probabilities.
    pub fn metric_for(&self, task: Task) -> Metric {
        self.metric.unwrap_or(Metric::default_for(task, true))
    }

    /// The part of [`check`](Self::check) that does not concern the selection.
    pub fn check_pool(&self, task: Task) -> Result<()> {
        let (members, blocks) = (self.members, self.blocks.len());
        ensure!(blocks > 0 && !self.blocks.iter().any(Vec::is_empty), "there is no learner");
        ensure!(
            (blocks..=MAX_MEMBERS).contains(&members),
            "`members` is {members}: it must be from {blocks} to {MAX_MEMBERS}"
        );
        if let Some(share) = self.pruning_share.filter(|share| !(0.0..1.0).contains(share)) {
            bail!("`pruning_share` is {share}: it must be at least 0 and below 1");
        }
        for Candidate { learner, .. } in self.blocks.iter().flatten() {
            learner.check().and_then(|()| learner.check_task(task))?;
        }
        Ok(())
    }

    /// The share of this many rows that is held out for selection.
    pub fn pruning_share(&self, task: Task, rows: usize) -> f64 {
        let memorises = |candidate: &Candidate| candidate.learner.memorises(task);
        match self.pruning_share {
            Some(share) => share,
            None if !self.blocks.iter().flatten().any(memorises) => 0.0,
            None => PRUNING_SHARE.min(MOST_PRUNING_ROWS as f64 / rows as f64),
        }
    }

    /// About how many members a run on this many rows trains, which is what its progress counts.
    pub fn fits(&self, rows: usize) -> usize {
        let tuning = |candidates: &Vec<_>| Tuning::default().fits(candidates.len(), rows);
        self.members + self.blocks.iter().map(tuning).sum::<usize>()
    }

    /// The rows to train members on and those to select them on, unless both are all the rows.
    pub fn split(&self, cases: &Cases, seed: Seed) -> Result<Option<[Cases; 2]>> {
        let share = self.pruning_share(cases.target.task(), cases.rows());
        if share == 0.0 {
            return Ok(None);
        }
        let split = cases.layout().hold_out(share, seed.with("pruning rows"));
        let split = split.context("cannot hold out rows for pruning")?;
        Ok(Some([split.train, split.test].map(|rows| cases.select(&rows))))
    }

    /// The best candidate of each block, by cross-validation on all the rows.
    pub fn tune(&self, cases: &Cases, seed: Seed, watch: Watch) -> Result<Vec<Candidate>> {
        let (samples, seed) = (cases.samples()?, seed.with("tuning").get());
        let tuning = Tuning { groups: cases.groups.as_deref(), watch, ..Tuning::default() };
        let best = |candidates: &Vec<Candidate>| {
            let learners: Vec<_> = candidates.iter().map(|candidate| &*candidate.learner).collect();
            let tuned = secateur_learner::tune(&learners, &samples, &tuning, seed);
            Ok(candidates[tuned.context("cannot tune the learner")?.best].clone())
        };
        self.blocks.iter().map(best).collect()
    }

    /// Bags a block of each of the learners.
    pub fn build(
        &self,
        learners: &[Candidate],
        cases: &Cases,
        seed: Seed,
        watch: Watch,
    ) -> Result<Pool> {
        let samples = cases.samples()?;
        let mut seed = seed.with("bagging");
        let mut blocks = learners.iter().enumerate().map(|(block, Candidate { learner, .. })| {
            let members = (self.members - block).div_ceil(learners.len());
            let pool = bag_watched(&**learner, &samples, members, seed.get(), watch);
            seed = seed.with("next block");
            pool
        });
        let mut pool = blocks.next().context("there is no learner")??;
        blocks.try_for_each(|block| pool.append(block?))?;
        Ok(pool)
    }

    /// The seed of a method's own chance. Its label is its name, unless a study gives it another.
    pub fn method_seed(seed: Seed, label: &str) -> u64 {
        seed.with("method").with(label).get()
    }

    /// Selects members from their predictions on the pruning rows, by the problem's metric.
    pub fn select(&self, problem: &Problem, seed: Seed) -> Result<Pruned> {
        Ok(self.procedure(problem.metric(), seed)?.run(problem, &|_| ())?)
    }

    fn procedure(&self, metric: Metric, seed: Seed) -> Result<Procedure> {
        let usual = || Method::or_default(None, metric, &Settings::new());
        let method = self.method.clone().map_or_else(usual, Ok)?;
        let seed = Self::method_seed(seed, method.name());
        Ok(Procedure {
            keep: self.keep,
            folds: Some(0),
            held_out: true,
            seed,
            ..Procedure::new(method)
        })
    }

    /// Runs every stage on encoded rows.
    pub fn train(&self, cases: &Cases, seed: Seed, watch: Watch) -> Result<Trained> {
        self.check(cases.target.task())?;
        let parts = self.split(cases, seed)?;
        let [training, pruning] = parts.as_ref().map_or([cases; 2], <[_; 2]>::each_ref);
        let learners = self.tune(cases, seed, watch)?;
        let pool = self.build(&learners, training, seed, watch)?;
        let outputs = pruning.predict(&pool)?;
        let pruned = self.select(&outputs.problem(watch)?.scored_by(self.metric)?, seed)?;
        let pruning_rows = parts.is_some().then(|| pruning.rows());
        Ok(Trained { learners, pool, pruned, training_rows: training.rows(), pruning_rows })
    }

    /// Encodes every row of a data set, and runs every stage on them.
    pub fn fit(&self, dataset: &Dataset, seed: Seed, watch: Watch) -> Result<Fit> {
        self.fit_rows(dataset, &Vec::from_iter(0..dataset.rows()), seed, watch)
    }

    /// [`fit`](Self::fit) on these rows, with no look at any other.
    pub fn fit_rows(
        &self,
        dataset: &Dataset,
        rows: &[usize],
        seed: Seed,
        watch: Watch,
    ) -> Result<Fit> {
        let (cases, encoder) = Cases::training(dataset, rows)?;
        Ok(Fit { encoder, trained: self.train(&cases, seed, watch)? })
    }
}

impl Fit {
    /// The kept members as a model of the data set that they were fitted to.
    pub fn model(&self, dataset: &Dataset) -> Result<Model> {
        let Trained { pool, pruned, .. } = &self.trained;
        let (target, classes) = (dataset.target_name.clone(), dataset.target.classes().cloned());
        Model::new(target, classes, self.encoder.clone(), pool, &pruned.outcome.selection)
    }
}
