//! The members of one scenario in one fold: from the cache if they are there, and trained if not.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Context, Result};
use ndarray::Array3;
use secateur_core::{Seed, Settings, Watch};
use secateur_ensemble::{Cases, Pipeline};
use secateur_learner::{BoostStop, Candidate, Pool, adaboost_r2, ncl, single_watched};
use serde::Serialize;

use super::cache::{Cache, Key, Shelf};
use super::predicted::{Boosting, Predicted, PredictedFold, Training};
use crate::config::Builder;

/// The place of the held-out rows among the parts that a pool predicts.
const HELD_OUT: usize = 2;

/// The learner of each block, as tuning chose it on the whole training part for all methods alike.
#[derive(Default)]
pub struct TunedLearners {
    pub learners: Vec<Candidate>,
    pub seconds: f64,
}

impl TunedLearners {
    pub fn settings(&self) -> Vec<Settings> {
        self.learners.iter().map(|learner| learner.settings.clone()).collect()
    }
}

struct TrainedPool {
    pool: Pool,
    training: Training,
    /// Another library's members cannot be stored.
    is_stored: bool,
}

pub struct Pools<'a> {
    pub cache: &'a Cache,
    /// Stands for the rows, the seed and the learners' grids.
    pub key: Key,
    pub seed: Seed,
    pub pipeline: Pipeline,
    pub watch: Watch<'a>,
    pub train: &'a Cases,
    pub test: &'a Cases,
    /// Counts the pools that were not in the cache.
    pub trained: &'a AtomicUsize,
}

impl Pools<'_> {
    pub fn tune(&self) -> Result<TunedLearners> {
        let blocks = &self.pipeline.blocks;
        if blocks.iter().all(|candidates| candidates.len() == 1) {
            return Ok(TunedLearners { learners: blocks.concat(), seconds: 0.0 });
        }
        let key = Key::new((&self.key, "tuning"));
        let stored = self.load(&key, |bytes| {
            let (chosen, seconds): (Vec<Settings>, _) = serde_json::from_slice(bytes).ok()?;
            let find = |(candidates, settings): (&Vec<Candidate>, Settings)| {
                candidates.iter().find(|candidate| candidate.settings == settings).cloned()
            };
            let learners = blocks.iter().zip(chosen).map(find).collect::<Option<_>>()?;
            Some(TunedLearners { learners, seconds })
        });
        if let Some(tuned) = stored {
            return Ok(tuned);
        }
        let start = Instant::now();
        let learners = self.pipeline.tune(self.train, self.seed, self.watch)?;
        let tuned = TunedLearners { learners, seconds: start.elapsed().as_secs_f64() };
        let contents = serde_json::to_vec(&(tuned.settings(), tuned.seconds))?;
        self.cache.put(Shelf::Pools, &key, contents)?;
        Ok(tuned)
    }

    /// The predictions of the members that `builder` makes. The cache holds the members or, if they
    /// cannot be stored, these predictions.
    pub fn predict(&self, builder: Builder, tuned: &TunedLearners) -> Result<PredictedFold> {
        let folds = self.pipeline.folds.filter(|_| builder == Builder::Candidates);
        let parts = match builder {
            Builder::Candidates => self.pipeline.split(self.train, self.seed)?,
            _ => None,
        };
        let (rows, held_out) = match &parts {
            Some([rows, held_out]) => (rows, Some(held_out)),
            None => (self.train, folds.map(|_| self.train)),
        };
        let (train, test) = (self.train, self.test);
        let cases = Vec::from_iter([train, test].into_iter().chain(held_out));
        let Pipeline { members, pruning_share, .. } = self.pipeline;
        let key = Key::new((&self.key, "predictions", builder, members, pruning_share, folds));
        let (training, outputs) = match self.load(&key, |bytes| read_outputs(bytes, &cases)) {
            Some(stored) => stored,
            None => {
                let TrainedPool { pool, training, is_stored } =
                    self.members(builder, tuned, rows)?;
                let outputs = cases.iter().enumerate().map(|(part, cases)| {
                    self.watch.checkpoint()?;
                    Ok(match (part, folds) {
                        (HELD_OUT, Some(_)) => {
                            self.pipeline.out_of_fold(&pool, cases, self.seed)?.outputs
                        }
                        _ => cases.predict(&pool)?.outputs,
                    })
                });
                let outputs = outputs.collect::<Result<Vec<_>>>()?;
                if !is_stored {
                    let numbers = outputs.iter().flatten().flat_map(|number| number.to_le_bytes());
                    self.save(&key, &training, &Vec::from_iter(numbers))?;
                }
                (training, outputs)
            }
        };
        let mut predicted = outputs.into_iter().zip(cases).map(|(all, of)| Predicted::new(all, of));
        let [train, test] = [(); 2].map(|()| predicted.next().expect("there are two parts"));
        Ok(PredictedFold { train, test, held_out: predicted.next(), training })
    }

    fn members(
        &self,
        builder: Builder,
        tuned: &TunedLearners,
        rows: &Cases,
    ) -> Result<TrainedPool> {
        let (size, learner) = (self.pipeline.members, &*tuned.learners[0].learner);
        let (seed, watch) = (self.seed, self.watch);
        match builder {
            Builder::Bagging => self.bag(tuned, rows, None),
            Builder::Candidates => self.bag(tuned, rows, self.pipeline.folds),
            Builder::Single => self.cached(builder, 1, |_| {
                Ok(single_watched(learner, &rows.samples()?, seed.with("single").get(), watch)?)
            }),
            Builder::Boosting(loss) => self.cached((builder, size), 1, |training| {
                let seed = seed.with("boosting").get();
                let boosted = adaboost_r2(learner, &rows.samples()?, size, loss, seed, watch)?;
                let early_stop =
                    (boosted.stop != BoostStop::Complete).then(|| boosted.stop.to_string());
                training.boosting = Some(Boosting { weights: boosted.weights, early_stop });
                Ok(boosted.pool)
            }),
            Builder::Ncl(params) => {
                let network = (learner as &dyn Any).downcast_ref().context("NCL needs networks")?;
                let bagged = self.bag(tuned, rows, None)?;
                self.cached((builder, size), 1, |training| {
                    training.seconds = bagged.training.seconds;
                    Ok(ncl(&bagged.pool, network, &rows.samples()?, &params, watch)?)
                })
            }
        }
    }

    /// A smaller bag of one learner is the start of a larger one, so its key has no size.
    fn bag(
        &self,
        tuned: &TunedLearners,
        rows: &Cases,
        folds: Option<usize>,
    ) -> Result<TrainedPool> {
        let Pipeline { members: size, pruning_share, .. } = self.pipeline;
        let held_out = pruning_share.filter(|_| rows.rows() < self.train.rows());
        let settings =
            (Builder::Bagging, held_out, folds, (tuned.learners.len() > 1).then_some(size));
        let mut bag = self.cached(settings, size, |_| {
            let pipeline = Pipeline { folds, ..self.pipeline.clone() };
            pipeline.build(&tuned.learners, rows, self.seed, self.watch)
        })?;
        if bag.training.members > size {
            bag.pool = bag.pool.subset(&Vec::from_iter(0..size));
            bag.training.seconds *= size as f64 / bag.training.members as f64;
            bag.training.members = size;
        }
        Ok(bag)
    }

    /// The members stored for `settings` if there are at least `fewest`, or else new ones.
    fn cached(
        &self,
        settings: impl Serialize,
        fewest: usize,
        train: impl FnOnce(&mut Training) -> Result<Pool>,
    ) -> Result<TrainedPool> {
        let key = Key::new((&self.key, settings));
        let stored = self.load(&key, |bytes| {
            let (training, pool) = read_training(bytes)?;
            let pool = Pool::from_bytes(pool).ok().filter(|pool| pool.len() >= fewest)?;
            Some(TrainedPool { pool, training, is_stored: true })
        });
        if let Some(members) = stored {
            return Ok(members);
        }
        let (start, mut training) = (Instant::now(), Training::default());
        let pool = train(&mut training)?;
        training.seconds += start.elapsed().as_secs_f64();
        training.members = pool.len();
        self.trained.fetch_add(1, Relaxed);
        let bytes = pool.to_bytes().ok();
        bytes.iter().try_for_each(|bytes| self.save(&key, &training, bytes))?;
        Ok(TrainedPool { pool, training, is_stored: bytes.is_some() })
    }

    fn load<T>(&self, key: &Key, read: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        read(&self.cache.get(Shelf::Pools, key)?)
    }

    fn save(&self, key: &Key, training: &Training, rest: &[u8]) -> Result<()> {
        let contents = [&serde_json::to_vec(training)?, &b"\n"[..], rest].concat();
        self.cache.put(Shelf::Pools, key, contents)
    }
}

fn read_training(bytes: &[u8]) -> Option<(Training, &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((serde_json::from_slice(&bytes[..end]).ok()?, &bytes[end + 1..]))
}

fn read_outputs(bytes: &[u8], parts: &[&Cases]) -> Option<(Training, Vec<Array3<f64>>)> {
    let (training, numbers) = read_training(bytes)?;
    let mut numbers = numbers.as_chunks().0.iter().copied().map(f64::from_le_bytes);
    let outputs = parts.iter().map(|cases| {
        let shape = [training.members, cases.rows(), cases.target.view().classes().unwrap_or(1)];
        Array3::from_shape_vec(shape, numbers.by_ref().take(shape.iter().product()).collect()).ok()
    });
    let outputs = outputs.collect::<Option<_>>()?;
    Some((training, outputs))
}
