//! What a method's name and options stand for.

use anyhow::{Context, Result, anyhow, bail, ensure};
use secateur_core::hint::{Unknown, reword};
use secateur_core::{Settings, Task};
use secateur_learner::{BoostLoss, NclParams, NetworkParams};
use secateur_pruning::{Method, Voting};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Amount, Ensemble, MethodEntry, StudyKind, Variant};
use crate::Catalogue;

/// The keys that the table of any method may have.
const COMMON_KEYS: [&str; 5] = ["name", "label", "ranked", "keep", "sizes"];

/// A method, ready to run.
#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    /// How the members are made.
    pub builder: Builder,
    /// How they are chosen among.
    pub selector: Selector,
    /// The method's own size, in a comparison.
    keep: Option<Amount>,
    /// The method's own list of sizes, in the other kinds of study.
    sizes: Option<Vec<usize>>,
}

/// A way to make members.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Builder {
    /// One member on the whole training part.
    Single,
    /// Bagging on the whole training part.
    Bagging,
    /// Bagging on the training part less the pruning rows: what the pruners choose from.
    Candidates,
    /// AdaBoost.R2.
    Boosting(BoostLoss),
    /// Negative correlation learning, from the networks of [`Self::Bagging`].
    Ncl(NclParams),
}

/// A way to choose members.
#[derive(Clone, Debug, Serialize)]
pub enum Selector {
    /// As they come. Classifiers vote softly unless this says otherwise.
    InOrder(Option<Voting>),
    /// By a pruning method.
    Pruner(Method),
    /// By another program, whose choices are in a file.
    External {
        /// The file.
        #[serde(skip)]
        selections: String,
        /// Its checksum, once it has been read.
        sha256: Option<String>,
        /// How classifiers vote, if not softly.
        voting: Option<Voting>,
    },
}

/// The name of the method that [`Selector::External`] stands for, and those of its options.
pub const EXTERNAL: (&str, &[&str]) = ("external", &["selections", "voting", "sha256"]);

/// The methods that prune nothing, with their options.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum Baseline {
    Single {},
    Bagging { voting: Option<Voting> },
    Unpruned { voting: Option<Voting> },
    AdaboostR2 { loss: Option<BoostLoss> },
    Ncl(NclParams),
}

/// Their names, and those of their options.
pub const BASELINES: [(&str, &[&str]); 5] = [
    ("single", &[]),
    ("bagging", &["voting"]),
    ("unpruned", &["voting"]),
    ("adaboost-r2", &["loss"]),
    ("ncl", &["lambda", "epochs"]),
];

impl Baseline {
    fn read(name: &str, options: Settings) -> Result<(Builder, Option<Voting>)> {
        let entry = Value::Object(Settings::from_iter([(name.to_owned(), options.into())]));
        let method = Self::deserialize(entry)
            .map_err(|error| anyhow!("method `{name}`: {}", reword(&error.to_string())))?;
        Ok(match method {
            Self::Single {} => (Builder::Single, None),
            Self::Bagging { voting } => (Builder::Bagging, voting),
            Self::Unpruned { voting } => (Builder::Candidates, voting),
            Self::AdaboostR2 { loss } => (Builder::Boosting(loss.unwrap_or_default()), None),
            Self::Ncl(params) => {
                params.check()?;
                (Builder::Ncl(params), None)
            }
        })
    }
}

impl Recipe {
    /// Reads a method's name and options.
    pub fn new(method: &MethodEntry, catalogue: &Catalogue) -> Result<Self> {
        let name = method.name.as_str();
        let mut options = method.options.clone();
        let keep = take(&mut options, "keep")?;
        let mut sizes: Option<Vec<usize>> = take(&mut options, "sizes")?;
        if let Some(sizes) = &mut sizes {
            ensure!(!sizes.is_empty(), "`sizes` is empty");
            sizes.sort_unstable();
            sizes.dedup();
        }
        let pruner = catalogue.methods.iter().find(|info| info.name == name);
        let other = BASELINES.iter().chain([&EXTERNAL]).find(|(own, _)| *own == name);
        let own_keys: Vec<&str> = match (pruner, other) {
            (Some(info), _) => info.options().keys().map(String::as_str).collect(),
            (None, Some((_, keys))) => keys.to_vec(),
            (None, None) => bail!(Unknown::new("method", name, catalogue.method_names())),
        };
        let context = || format!("method `{name}`");
        if let Some(key) = options.keys().find(|key| !own_keys.contains(&key.as_str())) {
            let known = own_keys.into_iter().chain(COMMON_KEYS);
            return Err(Unknown::new("option", key, known)).with_context(context);
        }
        let (builder, selector) = match pruner {
            Some(info) => (
                Builder::Candidates,
                Selector::Pruner(info.with_options(&options).with_context(context)?),
            ),
            None if name == EXTERNAL.0 => {
                let selections = take(&mut options, "selections")?
                    .context("the method `external` needs `selections`, the name of a file")?;
                let (sha256, voting) =
                    (take(&mut options, "sha256")?, take(&mut options, "voting")?);
                (Builder::Candidates, Selector::External { selections, sha256, voting })
            }
            None => Baseline::read(name, options)
                .map(|(builder, voting)| (builder, Selector::InOrder(voting)))?,
        };
        Ok(Self { builder, selector, keep, sizes })
    }

    /// The `keep` to select with in a comparison.
    pub fn keep(&self, ensemble: &Ensemble) -> usize {
        self.keep.map(|keep| keep.of(ensemble.members)).unwrap_or(match &self.selector {
            Selector::Pruner(pruner) if !pruner.sets_own_size() => ensemble.keep,
            _ => ensemble.members,
        })
    }

    /// The sizes of the method's curve, in increasing order.
    pub fn sizes(&self, ensemble: &Ensemble) -> Vec<usize> {
        self.sizes.clone().unwrap_or_else(|| (1..=ensemble.members).collect())
    }

    /// Whether each size is the start of one order of the whole pool.
    pub fn is_nested(&self) -> bool {
        match &self.selector {
            Selector::InOrder(_) => matches!(self.builder, Builder::Bagging | Builder::Candidates),
            Selector::Pruner(pruner) => pruner.is_nested(),
            Selector::External { .. } => false,
        }
    }

    /// Whether it chooses among the members, and does not take them as they come.
    pub fn prunes(&self) -> bool {
        !matches!(self.selector, Selector::InOrder(_))
    }

    /// Whether this is the search for the best subset.
    pub fn is_exact(&self) -> bool {
        matches!(&self.selector, Selector::Pruner(pruner) if pruner.name() == "exact")
    }

    /// Refuses a task that the method does not serve.
    pub(super) fn check_task(&self, task: Task) -> Result<()> {
        let regression = task == Task::Regression;
        match (&self.selector, self.builder) {
            (Selector::InOrder(Some(_)) | Selector::External { voting: Some(_), .. }, _) => {
                ensure!(!regression, "`voting` is for classification")
            }
            (_, Builder::Boosting(_) | Builder::Ncl(_)) => {
                ensure!(regression, "it is for regression")
            }
            (Selector::Pruner(pruner), _) => pruner.check_task(task)?,
            _ => {}
        }
        Ok(())
    }

    /// Refuses a kind of study, a pool or a size that the method cannot work with. `stored` is the
    /// size of the pool if the data set brings its own.
    pub(super) fn check_pool(
        &self,
        study: StudyKind,
        variant: &Variant,
        stored: Option<usize>,
    ) -> Result<()> {
        if !matches!(self.builder, Builder::Bagging | Builder::Candidates) {
            ensure!(stored.is_none(), "it trains members, and a data set has only predictions");
            ensure!(variant.mixed_with.is_empty(), "it takes one learner, and the pool is mixed");
        }
        if let Builder::Ncl(_) = self.builder {
            ensure!(variant.learner.kind == NetworkParams::kind().name, "it trains only networks");
        }
        let ensemble = variant.ensemble.for_pool(stored);
        let takes_size = match &self.selector {
            Selector::InOrder(_) | Selector::External { .. } => self.is_nested(),
            Selector::Pruner(pruner) => study == StudyKind::Comparison || pruner.keeps_exactly(),
        };
        let sizes = if study == StudyKind::Comparison {
            ensure!(self.sizes.is_none(), "a comparison takes `keep`, not `sizes`");
            ensure!(takes_size || self.keep.is_none(), "it takes no `keep`");
            vec![self.keep(&ensemble)]
        } else {
            ensure!(
                takes_size,
                "this kind of study needs methods that average a given number of members"
            );
            ensure!(self.keep.is_none(), "this kind of study takes `sizes`, not `keep`");
            self.sizes(&ensemble)
        };
        let members = ensemble.members;
        for size in sizes {
            match &self.selector {
                Selector::Pruner(pruner) => pruner.check_keep(size, members)?,
                _ => {
                    ensure!(
                        (1..=members).contains(&size),
                        "cannot keep {size} of {members} members"
                    );
                }
            }
        }
        Ok(())
    }
}

fn take<T: DeserializeOwned>(options: &mut Settings, key: &str) -> Result<Option<T>> {
    let value = options.shift_remove(key).map(serde_json::from_value);
    value.transpose().with_context(|| format!("option `{key}`"))
}
