//! The one way from rows to a pruned ensemble: split, tune, build and select.

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use rayon::prelude::*;
use secateur_core::{Metric, Seed, Settings, Task, Watch};
use secateur_learner::{Candidate, Pool, Trainer, Tuning, bag_watched, team};
use secateur_pruning::{Keep, MAX_MEMBERS, Method, Problem, Procedure, Pruned};
use secateur_table::Encoder;

use crate::{Cases, Dataset, Model, OutOfFold, Outputs, memory};

/// The share of the rows that is held out for selection from members that memorise theirs.
const PRUNING_SHARE: f64 = 0.25;
/// More held-out rows than this would serve the members better than the selection.
const MOST_PRUNING_ROWS: usize = 10_000;

/// The picks that are shared out among teams, so that the least weight is 2.5%.
const STEPS: usize = 40;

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
    /// If set, a member is a team: the mean of one model for each of so many folds. Members are then
    /// selected on their out-of-fold predictions, and no row is held out. Otherwise they are bagged.
    pub folds: Option<usize>,
    /// The share of the rows that two of a team's models leave out, and not one. These paired rows
    /// show an [`Assessment`](crate::Assessment) what averaging the models gains.
    pub paired_share: f64,
    /// The share of the rows to hold out for selection. By default a quarter, up to 10,000 rows, if
    /// the members memorise their rows, and otherwise none.
    pub pruning_share: Option<f64>,
    /// How to select. By default the [usual method](Self::usual_method).
    pub method: Option<Method>,
    /// How many members to keep.
    pub keep: Keep,
    /// What to select, choose the size and judge by. By default the mean squared error or the Brier
    /// score, and a published method keeps its own criterion.
    pub metric: Option<Metric>,
    /// The most that the model file may take.
    pub max_size: Option<ByteSize>,
}

/// A pool and what was selected from it.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The learner of each block, or of each team.
    pub learners: Vec<Candidate>,
    /// Every member.
    pub pool: Pool,
    /// The selection.
    pub pruned: Pruned,
    /// How many rows the members were trained on.
    pub training_rows: usize,
    /// How many other rows they were selected on, if not on the same.
    pub pruning_rows: Option<usize>,
    /// For teams, their out-of-fold predictions.
    pub out_of_fold: Option<OutOfFold>,
}

/// A pipeline's result on a table.
#[derive(Clone, Debug)]
pub struct Fit {
    /// How the columns became inputs.
    pub encoder: Encoder,
    /// The ensemble.
    pub trained: Trained,
}

impl Pipeline {
    /// A hundred members of the best of these candidates, of which a fifth are kept.
    pub fn new(candidates: Vec<Candidate>) -> Self {
        let blocks = vec![candidates];
        Self {
            blocks,
            members: 100,
            folds: None,
            paired_share: 0.0,
            pruning_share: None,
            method: None,
            keep: Keep::Default,
            metric: None,
            max_size: None,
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

    /// Whether every learner deals with missing cells and categories itself.
    pub fn takes_raw_inputs(&self) -> bool {
        self.blocks.iter().flatten().all(|candidate| candidate.learner.takes_raw_inputs())
    }

    /// The share of this many rows that is held out for selection.
    pub fn pruning_share(&self, task: Task, rows: usize) -> f64 {
        let memorises = |candidate: &Candidate| candidate.learner.memorises(task);
        match self.pruning_share {
            _ if self.folds.is_some() => 0.0,
            Some(share) => share,
            None if !self.blocks.iter().flatten().any(memorises) => 0.0,
            None => PRUNING_SHARE.min(MOST_PRUNING_ROWS as f64 / rows as f64),
        }
    }

    /// About how many members a run on this many rows trains, which is what its progress counts.
    pub fn fits(&self, rows: usize) -> usize {
        let tuning = |candidates: &Vec<_>| Tuning::default().fits(candidates.len(), rows);
        self.members * self.folds.unwrap_or(1) + self.blocks.iter().map(tuning).sum::<usize>()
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

    /// Trains a block of each of the learners: bagged, or with [`folds`](Self::folds) as teams.
    pub fn build(
        &self,
        learners: &[Candidate],
        cases: &Cases,
        seed: Seed,
        watch: Watch,
    ) -> Result<Pool> {
        let samples = cases.samples()?;
        let blocks = learners.iter().map(|candidate| &*candidate.learner).zip(self.block_sizes());
        let pools: Vec<Pool> = if self.folds.is_some() {
            let trainer = Trainer::new(&samples, watch);
            let members: Vec<_> = blocks.flat_map(|(learner, size)| vec![learner; size]).collect();
            let train = |(member, &learner)| {
                let folds = self.deal(cases, member, seed)?;
                Ok(team(learner, &trainer, &folds.unseen(), folds.seed)?)
            };
            members.par_iter().with_max_len(1).enumerate().map(train).collect::<Result<_>>()?
        } else {
            let seeds = std::iter::successors(Some(seed.with("bagging")), |seed| {
                Some(seed.with("next block"))
            });
            let bag = |((learner, size), seed): (_, Seed)| {
                bag_watched(learner, &samples, size, seed.get(), watch)
            };
            blocks.zip(seeds).map(bag).collect::<Result<_, _>>()?
        };
        Ok(Pool::join(pools)?)
    }

    fn block_sizes(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks.len()).map(|block| (self.members - block).div_ceil(self.blocks.len()))
    }

    /// The seed of a method's own chance. Its label is its name, unless a study gives it another.
    pub fn method_seed(seed: Seed, label: &str) -> u64 {
        seed.with("method").with(label).get()
    }

    /// Selects members from their predictions on the pruning rows, by the problem's metric.
    pub fn select(&self, problem: &Problem, seed: Seed) -> Result<Pruned> {
        Ok(self.procedure(problem.metric(), seed)?.run(problem, &|_| ())?)
    }

    /// The name of the method that selects if none is given.
    pub fn usual_method(&self, metric: Metric) -> &'static str {
        // Teams of unlike learners differ in quality, so they need weights.
        if self.folds.is_some() { "greedy" } else { Method::default_name(metric) }
    }

    fn procedure(&self, metric: Metric, seed: Seed) -> Result<Procedure> {
        let usual = || Method::new(self.usual_method(metric), &Settings::new());
        let method = self.method.clone().map_or_else(usual, Ok)?;
        let counts_steps = !method.keeps_exactly() && !method.sets_own_size();
        let keep = match (self.keep, self.folds) {
            (Keep::Default, Some(_)) if counts_steps => Keep::Count(STEPS),
            // The user need not know how many teams there are.
            (Keep::Count(keep), Some(_)) if !counts_steps => Keep::Count(keep.min(self.members)),
            (keep, _) => keep,
        };
        let seed = Self::method_seed(seed, method.name());
        Ok(Procedure { keep, folds: Some(0), held_out: true, seed, ..Procedure::new(method) })
    }

    /// Runs every stage on encoded rows.
    pub fn train(&self, cases: &Cases, seed: Seed, watch: Watch) -> Result<Trained> {
        self.check(cases.target.task())?;
        self.check_memory(cases)?;
        let parts = self.split(cases, seed)?;
        let [training, pruning] = parts.as_ref().map_or([cases; 2], <[_; 2]>::each_ref);
        let learners = self.tune(cases, seed, watch)?;
        let pool = self.build(&learners, training, seed, watch)?;
        let mut out_of_fold =
            self.folds.map(|_| self.out_of_fold(&pool, cases, seed)).transpose()?;
        let outputs = match &mut out_of_fold {
            Some(teams) => Outputs { outputs: std::mem::take(&mut teams.outputs), cases },
            None => pruning.predict(&pool)?,
        };
        let pruned = self.select(&outputs.problem(watch)?.scored_by(self.metric)?, seed)?;
        let sizes = self.block_sizes().map(|size| self.folds.map_or(1, |_| size));
        Ok(Trained {
            learners: learners
                .into_iter()
                .zip(sizes)
                .flat_map(|(learner, size)| vec![learner; size])
                .collect(),
            pool,
            pruned,
            training_rows: training.rows(),
            pruning_rows: parts.is_some().then(|| pruning.rows()),
            out_of_fold: out_of_fold.map(|teams| OutOfFold { outputs: outputs.outputs, ..teams }),
        })
    }

    /// The members' predictions take the most, and the pruners may hold a copy of them.
    fn check_memory(&self, cases: &Cases) -> Result<()> {
        let (target, rows) = (cases.target.view(), cases.rows());
        let share = Some(self.pruning_share(target.task(), rows)).filter(|&share| share > 0.0);
        let outputs = rows as f64 * share.unwrap_or(1.0) * target.classes().unwrap_or(1) as f64;
        let copies = if target.classes().is_some() { 2.0 } else { 1.0 };
        let job = format!("selecting among {} members", self.members);
        memory::require(8.0 * copies * outputs * self.members as f64, &job)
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
        let (cases, encoder) = Cases::training(dataset, rows, self.takes_raw_inputs())?;
        self.fit_cases(dataset, &cases, encoder, seed, watch)
    }

    pub(crate) fn fit_cases(
        &self,
        dataset: &Dataset,
        cases: &Cases,
        encoder: Encoder,
        seed: Seed,
        watch: Watch,
    ) -> Result<Fit> {
        let mut fit = Fit { encoder, trained: self.train(cases, seed, watch)? };
        self.slim(&mut fit, dataset, cases, seed, watch).map(|()| fit)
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
