//! What a method's name and options stand for.

use anyhow::{Context, Result, anyhow, bail, ensure};
use secateur_learner::{BoostLoss, NclParams};
use secateur_pruning::{METHODS, Voting};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::hint::{reword, unknown};
use super::{Ensemble, LearnerGrid, Method, StudyKind, Variant};
use crate::dataset::Task;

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
    keep: Option<usize>,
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
    Pruner(secateur_pruning::Method),
}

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

impl Baseline {
    const OPTIONS: [(&str, &[&str]); 5] = [
        ("single", &[]),
        ("bagging", &["voting"]),
        ("unpruned", &["voting"]),
        ("adaboost-r2", &["loss"]),
        ("ncl", &["lambda", "epochs"]),
    ];

    fn read(name: &str, options: Map<String, Value>) -> Result<(Builder, Option<Voting>)> {
        let entry = Value::Object(Map::from_iter([(name.to_owned(), options.into())]));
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
    pub fn new(method: &Method) -> Result<Self> {
        let name = method.name.as_str();
        let mut options = method.options.clone();
        let keep = take(&mut options, "keep")?;
        let mut sizes: Option<Vec<usize>> = take(&mut options, "sizes")?;
        if let Some(sizes) = &mut sizes {
            ensure!(!sizes.is_empty(), "`sizes` is empty");
            sizes.sort_unstable();
            sizes.dedup();
        }
        let own_keys = option_names(name)?;
        let known: Vec<_> = own_keys.iter().map(String::as_str).chain(COMMON_KEYS).collect();
        if let Some(key) = options.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(unknown("option", key, &known).context(format!("method `{name}`")));
        }
        let (builder, selector) = if Baseline::OPTIONS.iter().any(|(own, _)| *own == name) {
            let (builder, voting) = Baseline::read(name, options)?;
            (builder, Selector::InOrder(voting))
        } else {
            (Builder::Candidates, Selector::Pruner(secateur_pruning::Method::new(name, options)?))
        };
        Ok(Self { builder, selector, keep, sizes })
    }

    /// The `keep` to select with in a comparison.
    pub fn keep(&self, ensemble: &Ensemble) -> usize {
        self.keep.unwrap_or(match &self.selector {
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
        }
    }

    /// Whether this is the search for the best subset.
    pub fn is_exact(&self) -> bool {
        matches!(self.selector, Selector::Pruner(secateur_pruning::Method::Exact(_)))
    }

    /// Refuses a task that the method does not serve.
    pub(super) fn check_task(&self, task: Task) -> Result<()> {
        let regression = task == Task::Regression;
        match (&self.selector, self.builder) {
            (Selector::InOrder(Some(_)), _) => {
                ensure!(!regression, "`voting` is for classification")
            }
            (_, Builder::Boosting(_) | Builder::Ncl(_)) => {
                ensure!(regression, "it is for regression")
            }
            (Selector::Pruner(pruner), _) => {
                ensure!(pruner.supports(task), "it is for {}", pruner.tasks()[0]);
            }
            (Selector::InOrder(None), _) => {}
        }
        Ok(())
    }

    /// Refuses a kind of study, a learner or a size that the method cannot work with.
    pub(super) fn check_variant(&self, study: StudyKind, variant: &Variant) -> Result<()> {
        if let (Builder::Ncl(_), LearnerGrid::Tree { .. }) = (self.builder, &variant.learner) {
            bail!("it trains networks, not trees");
        }
        let takes_size = match &self.selector {
            Selector::InOrder(_) => self.is_nested(),
            Selector::Pruner(pruner) => study == StudyKind::Comparison || pruner.keeps_exactly(),
        };
        let sizes = if study == StudyKind::Comparison {
            ensure!(self.sizes.is_none(), "a comparison takes `keep`, not `sizes`");
            ensure!(takes_size || self.keep.is_none(), "it takes no `keep`");
            vec![self.keep(&variant.ensemble)]
        } else {
            ensure!(
                takes_size,
                "this kind of study needs methods that average a given number of members"
            );
            ensure!(self.keep.is_none(), "this kind of study takes `sizes`, not `keep`");
            self.sizes(&variant.ensemble)
        };
        let members = variant.ensemble.members;
        for size in sizes {
            match &self.selector {
                Selector::Pruner(pruner) => pruner.check_keep(size, members)?,
                Selector::InOrder(_) => {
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

/// The options that the method of this name has.
fn option_names(name: &str) -> Result<Vec<String>> {
    let unpruned = Baseline::OPTIONS
        .map(|(name, keys)| (name, keys.iter().map(|&key| key.to_owned()).collect()));
    let pruners = METHODS
        .iter()
        .map(|info| (info.name, info.method().options().into_iter().map(|(key, _)| key).collect()));
    let (names, mut keys): (Vec<_>, Vec<_>) = unpruned.into_iter().chain(pruners).unzip();
    let position = names.iter().position(|&known| known == name);
    Ok(keys.swap_remove(position.ok_or_else(|| unknown("method", name, &names))?))
}

fn take<T: DeserializeOwned>(options: &mut Map<String, Value>, key: &str) -> Result<Option<T>> {
    let value = options.shift_remove(key).map(serde_json::from_value);
    value.transpose().with_context(|| format!("option `{key}`"))
}
