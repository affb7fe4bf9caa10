//! The members of one scenario in one fold: from the cache if they are there, and trained if not.

use std::any::Any;

use anyhow::{Context, Result};
use secateur_core::{Seed, Settings, Watch};
use secateur_ensemble::{Cases, Pipeline};
use secateur_learner::{BoostStop, Candidate, Pool, adaboost_r2, ncl, single_watched};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Key, Shelf, split_line};
use crate::config::Builder;

/// Trained members, and what boosting says of them.
pub struct Members {
    pub pool: Pool,
    pub boosting: Option<Boosting>,
}

#[derive(Serialize, Deserialize)]
pub struct Boosting {
    pub weights: Vec<f64>,
    pub early_stop: Option<String>,
}

impl From<Pool> for Members {
    fn from(pool: Pool) -> Self {
        Self { pool, boosting: None }
    }
}

impl Members {
    /// `None` for another library's members, which are trained again when they are needed.
    fn to_bytes(&self) -> Option<Vec<u8>> {
        let boosting = serde_json::to_vec(&self.boosting).ok()?;
        Some([boosting, vec![b'\n'], self.pool.to_bytes().ok()?].concat())
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (boosting, pool) = split_line(bytes)?;
        Some(Self {
            pool: Pool::from_bytes(pool).ok()?,
            boosting: serde_json::from_str(boosting).ok()?,
        })
    }
}

pub struct Pools<'a> {
    pub cache: &'a Cache,
    /// Stands for the rows, the seed and the learner's grid.
    pub key: Key,
    pub seed: Seed,
    pub pipeline: &'a Pipeline,
    pub watch: Watch<'a>,
    pub train: &'a Cases,
    /// Counts the pools that were not in the cache.
    pub trained: &'a mut usize,
}

impl Pools<'_> {
    /// The learner, tuned on the whole training part for all methods alike.
    pub fn learner(&mut self) -> Result<Candidate> {
        let candidates = &self.pipeline.blocks[0];
        let key = Key::new((&self.key, "tuning"));
        let read = |bytes: &[u8]| {
            let settings: Settings = serde_json::from_slice(bytes).ok()?;
            candidates.iter().find(|candidate| candidate.settings == settings)
        };
        if let Some(learner) =
            if let [only] = &candidates[..] { Some(only) } else { self.load(&key, read) }
        {
            return Ok(learner.clone());
        }
        let learner = self.pipeline.tune(self.train, self.seed, self.watch)?.swap_remove(0);
        self.save(&key, serde_json::to_vec(&learner.settings)?)?;
        Ok(learner)
    }

    /// The members that `builder` makes, and the rows held out from them for selection, if any.
    pub fn members(
        &mut self,
        builder: Builder,
        chosen: &Candidate,
    ) -> Result<(Members, Option<Cases>)> {
        let (train, size, learner) = (self.train, self.pipeline.members, &*chosen.learner);
        let members = match builder {
            Builder::Bagging => self.bag(chosen, train)?,
            Builder::Candidates => match self.pipeline.split(train, self.seed)? {
                Some([rows, held_out]) => return Ok((self.bag(chosen, &rows)?, Some(held_out))),
                None => self.bag(chosen, train)?,
            },
            Builder::Single => self.cached(builder, 1, |pools| {
                let seed = pools.seed.with("single").get();
                Ok(single_watched(learner, &train.samples()?, seed, pools.watch)?.into())
            })?,
            Builder::Boosting(loss) => self.cached((builder, size), 1, |pools| {
                let seed = pools.seed.with("boosting").get();
                let boosted =
                    adaboost_r2(learner, &train.samples()?, size, loss, seed, pools.watch)?;
                let early_stop =
                    (boosted.stop != BoostStop::Complete).then(|| boosted.stop.to_string());
                let boosting = Some(Boosting { weights: boosted.weights, early_stop });
                Ok(Members { pool: boosted.pool, boosting })
            })?,
            Builder::Ncl(params) => self.cached((builder, size), 1, |pools| {
                let network = (learner as &dyn Any).downcast_ref().context("NCL needs networks")?;
                let bagged = pools.bag(chosen, train)?.pool;
                Ok(ncl(&bagged, network, &train.samples()?, &params, pools.watch)?.into())
            })?,
        };
        Ok((members, None))
    }

    /// A smaller bag is the start of a larger one, so the size is not part of the key.
    fn bag(&mut self, learner: &Candidate, rows: &Cases) -> Result<Members> {
        let Pipeline { members: size, pruning_share, .. } = *self.pipeline;
        let held_out = pruning_share.filter(|_| rows.rows() < self.train.rows());
        let members = self.cached((Builder::Bagging, held_out), size, |pools| {
            let learners = std::slice::from_ref(learner);
            Ok(pools.pipeline.build(learners, rows, pools.seed, pools.watch)?.into())
        })?;
        Ok(members.pool.subset(&Vec::from_iter(0..size)).into())
    }

    /// The members stored for `settings` if there are at least `fewest`, or else new ones.
    fn cached(
        &mut self,
        settings: impl Serialize,
        fewest: usize,
        train: impl FnOnce(&mut Self) -> Result<Members>,
    ) -> Result<Members> {
        let key = Key::new((&self.key, settings));
        let read = |bytes: &[u8]| {
            Members::from_bytes(bytes).filter(|members| members.pool.len() >= fewest)
        };
        if let Some(members) = self.load(&key, read) {
            return Ok(members);
        }
        let members = train(self)?;
        *self.trained += 1;
        members.to_bytes().map_or(Ok(()), |bytes| self.save(&key, bytes))?;
        Ok(members)
    }

    fn load<T>(&self, key: &Key, read: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        read(&self.cache.get(Shelf::Pools, key)?)
    }

    fn save(&self, key: &Key, contents: Vec<u8>) -> Result<()> {
        self.cache.put(Shelf::Pools, key, &contents)
    }
}
