//! The methods and learners that a config may name.

use anyhow::{Result, ensure};
use secateur_learner::{LEARNERS, LearnerKind};
use secateur_pruning::{METHODS, MethodInfo};

use crate::config::{ALL, BASELINES, Config, EXTERNAL, Variant};

/// The built-in pruners and learners, and any that the caller adds.
#[derive(Clone)]
pub struct Catalogue {
    pub(crate) methods: Vec<MethodInfo>,
    pub(crate) learners: Vec<LearnerKind>,
}

impl Default for Catalogue {
    fn default() -> Self {
        Self { methods: METHODS.clone(), learners: LEARNERS.clone() }
    }
}

impl Catalogue {
    /// Adds a pruner, under a name that no other method has.
    pub fn add_method(&mut self, method: MethodInfo) -> Result<()> {
        let name = &method.name;
        ensure!(
            self.method_names().chain([ALL]).all(|known| known != name),
            "there is already a method `{name}`"
        );
        self.methods.push(method);
        Ok(())
    }

    /// Adds a learner, under a name that no other has.
    pub fn add_learner(&mut self, learner: LearnerKind) -> Result<()> {
        let name = &learner.name;
        ensure!(
            LearnerKind::find(&self.learners, name).is_err(),
            "there is already a learner `{name}`"
        );
        self.learners.push(learner);
        Ok(())
    }

    /// The pruners and learners that the caller added, and the config does not use.
    pub(crate) fn unused_by(&self, config: &Config) -> Vec<&String> {
        let is_listed =
            |name: &&String| config.compare.methods.iter().any(|own| own.name == **name);
        let grids = || config.variants.iter().flat_map(Variant::learners);
        let is_trained = |name: &&String| grids().any(|grid| grid.kind == **name);
        let methods = self.methods[METHODS.len()..].iter().map(|info| &info.name);
        let learners = self.learners[LEARNERS.len()..].iter().map(|kind| &kind.name);
        let unlisted = methods.filter(|name| !is_listed(name));
        unlisted.chain(learners.filter(|name| !is_trained(name))).collect()
    }

    /// The methods that prune nothing, and then the pruners.
    pub(crate) fn method_names(&self) -> impl Iterator<Item = &str> {
        let baselines = BASELINES.iter().map(|(name, _)| *name);
        baselines.chain(self.methods.iter().map(|info| info.name.as_str())).chain([EXTERNAL.0])
    }
}
