//! The members of one problem in one fold: from the cache if they are there, and trained if not.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use secateur_learner::{
    BoostStop, Learner, Pool, Seed, adaboost_r2, bag, instruction_set, ncl, single,
};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Entry, Key, Shelf, split_line};
use crate::config::{Builder, Variant};
use crate::ensemble::Rows;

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
    fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok([serde_json::to_vec(&self.boosting)?, vec![b'\n'], self.pool.to_bytes()].concat())
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (boosting, pool) = split_line(bytes)?;
        Some(Self {
            pool: Pool::from_bytes(pool).ok()?,
            boosting: serde_json::from_str(boosting).ok()?,
        })
    }
}

/// What went into a unit's results.
#[derive(Default)]
pub struct Provenance {
    pub instruction_sets: BTreeSet<String>,
    pub pools_trained: usize,
}

impl Provenance {
    /// A cache entry for work that was done here, from what has been used so far.
    pub fn entry(&self, contents: Vec<u8>) -> Entry {
        let mut instruction_sets = self.instruction_sets.clone();
        instruction_sets.insert(instruction_set().to_owned());
        Entry { instruction_sets, contents }
    }
}

pub struct Pools<'a> {
    pub cache: &'a Cache,
    /// Stands for the rows, the seed and the learner's grid.
    pub key: Key,
    pub seed: Seed,
    pub variant: &'a Variant,
    pub pruning_share: f64,
    pub train: &'a Rows,
    pub provenance: &'a mut Provenance,
}

impl Pools<'_> {
    /// The learner's settings, chosen on the whole training part for all methods alike.
    pub fn learner(&mut self) -> Result<Learner> {
        let candidates = self.variant.learner.candidates();
        if let [learner] = candidates[..] {
            return Ok(learner);
        }
        let key = Key::new((&self.key, "tuning"));
        if let Some(learner) = self.load(&key, |bytes| serde_json::from_slice(bytes).ok()) {
            return Ok(learner);
        }
        let learner = self
            .train
            .tune(&candidates, self.seed.with("tuning").get(), None)
            .context("cannot tune the learner")?;
        self.save(&key, serde_json::to_vec(&learner)?)?;
        Ok(learner)
    }

    /// The members that `builder` makes, and the rows held out from them for selection, if any.
    pub fn members(
        &mut self,
        builder: Builder,
        learner: &Learner,
    ) -> Result<(Members, Option<Rows>)> {
        let (train, size) = (self.train, self.variant.ensemble.members);
        let members = match builder {
            Builder::Bagging => self.bag(learner, train, 0.0)?,
            Builder::Candidates => {
                let (rows, held_out) =
                    train.hold_out(self.pruning_share, self.seed.with("pruning rows").get())?;
                return Ok((self.bag(learner, &rows, self.pruning_share)?, Some(held_out)));
            }
            Builder::Single => self.cached(builder, 1, |pools| {
                Ok(single(learner, &train.samples()?, pools.seed.with("single").get())?.into())
            })?,
            Builder::Boosting(loss) => self.cached((builder, size), 1, |pools| {
                let boosted = adaboost_r2(
                    learner,
                    &train.samples()?,
                    size,
                    loss,
                    pools.seed.with("boosting").get(),
                )?;
                let early_stop =
                    (boosted.stop != BoostStop::Complete).then(|| boosted.stop.to_string());
                let boosting = Some(Boosting { weights: boosted.weights, early_stop });
                Ok(Members { pool: boosted.pool, boosting })
            })?,
            Builder::Ncl(params) => self.cached((builder, size), 1, |pools| {
                let Learner::Network(network) = learner else { bail!("NCL needs networks") };
                let bagged = pools.bag(learner, train, 0.0)?.pool;
                Ok(ncl(&bagged, network, &train.samples()?, &params)?.into())
            })?,
        };
        Ok((members, None))
    }

    /// A smaller bag is the start of a larger one, so the size is not part of the key.
    fn bag(&mut self, learner: &Learner, rows: &Rows, held_out: f64) -> Result<Members> {
        let size = self.variant.ensemble.members;
        let members = self.cached((Builder::Bagging, held_out), size, |pools| {
            Ok(bag(learner, &rows.samples()?, size, pools.seed.with("bagging").get())?.into())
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
        self.provenance.pools_trained += 1;
        self.save(&key, members.to_bytes()?)?;
        Ok(members)
    }

    fn load<T>(&mut self, key: &Key, read: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let entry = self.cache.get(Shelf::Pools, key)?;
        let value = read(&entry.contents)?;
        self.provenance.instruction_sets.extend(entry.instruction_sets);
        Some(value)
    }

    fn save(&self, key: &Key, contents: Vec<u8>) -> Result<()> {
        self.cache.put(Shelf::Pools, key, &self.provenance.entry(contents))
    }
}
