//! A pruner under its name, with its options.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use secateur_core::hint::Unknown;
use secateur_core::settings::{self, Settings};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use crate::{Error, METHODS, Metric, Outcome, Problem, Pruner, Sizing, Task};

/// The most steps that a method which picks with replacement takes.
const MAX_STEPS: usize = 100_000;

/// A fifth of the pool.
pub(crate) fn usual_size(members: usize) -> usize {
    members.div_ceil(5)
}

/// From the usual options and the given ones, to the pruner and all its options.
type Reader =
    dyn Fn(&Settings, &Settings) -> Result<(Arc<dyn Pruner>, Settings), Error> + Send + Sync;

/// One line of a list of methods.
#[derive(Clone)]
pub struct MethodInfo {
    /// The name in configs and on the command line.
    pub name: String,
    /// The tasks that the method works for.
    pub tasks: Vec<Task>,
    /// What the method does, in a line.
    pub summary: String,
    /// Studies cache a method's scores under this too, so change it with what the method selects.
    pub version: String,
    usual: Settings,
    read: Arc<Reader>,
}

impl MethodInfo {
    /// Names a pruner. Its fields are the method's options, and `usual` has their defaults.
    pub fn new<P>(name: &str, tasks: &[Task], usual: P, summary: &str) -> Self
    where
        P: Pruner + Serialize + DeserializeOwned + 'static,
    {
        Self {
            name: name.into(),
            tasks: tasks.into(),
            summary: summary.into(),
            version: String::new(),
            usual: settings::fields(&usual),
            read: Arc::new(|usual, given| {
                let pruner: P = settings::read(usual, given)?;
                let options = settings::fields(&pruner);
                Ok((Arc::new(pruner), options))
            }),
        }
    }

    /// Names a pruner that has no options and serves both tasks, such as another language's function.
    pub fn outside(name: &str, version: &str, pruner: Arc<dyn Pruner>) -> Self {
        Self {
            name: name.into(),
            tasks: vec![Task::Regression, Task::Classification],
            summary: String::new(),
            version: version.into(),
            usual: Settings::new(),
            read: Arc::new(move |usual, given| Ok((pruner.clone(), settings::read(usual, given)?))),
        }
    }

    /// Every option and its default.
    pub fn options(&self) -> &Settings {
        &self.usual
    }

    /// The method with `options` in place of its defaults.
    pub fn with_options(&self, options: &Settings) -> Result<Method, Error> {
        let (pruner, options) = (self.read)(&self.usual, options)?;
        pruner.check()?;
        Ok(Method { info: self.clone().into(), options, pruner })
    }

    /// The method with its default options.
    pub fn method(&self) -> Method {
        self.with_options(&Settings::new()).expect("the defaults are valid")
    }
}

/// A pruning method with its options.
///
/// A built-in one deserialises from a name, or from a table of `name` and options. Any serialises
/// as that table, with every option in a fixed order.
#[derive(Clone)]
pub struct Method {
    info: Arc<MethodInfo>,
    options: Settings,
    pruner: Arc<dyn Pruner>,
}

impl Method {
    /// The built-in method of this name, with `options` in place of its defaults.
    pub fn new(name: &str, options: &Settings) -> Result<Self, Error> {
        let unknown = || Unknown::new("method", name, METHODS.iter().map(|info| &info.name));
        METHODS.iter().find(|info| info.name == name).ok_or_else(unknown)?.with_options(options)
    }

    /// The name of the method to use for `metric` when the user names none. It keeps as many members
    /// as asked.
    pub fn default_name(metric: Metric) -> &'static str {
        // Ordering by the error rate itself overfits: few rows decide each pick.
        if metric == Metric::Error { "moving-margin" } else { "ordered" }
    }

    /// The built-in method of this name, or else the metric's default one.
    pub fn or_default(
        name: Option<&str>,
        metric: Metric,
        options: &Settings,
    ) -> Result<Self, Error> {
        Self::new(name.unwrap_or(Self::default_name(metric)), options)
    }

    /// The name by which configs and the command line know the method.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Every option and its value.
    pub fn options(&self) -> &Settings {
        &self.options
    }

    /// Whether the method works for `task`, given options that do.
    pub fn supports(&self, task: Task) -> bool {
        self.info.tasks.contains(&task)
    }

    /// Refuses a task that the method, or one of its options, does not serve.
    pub fn check_task(&self, task: Task) -> Result<(), Error> {
        if !self.supports(task) {
            return Err(Error::wrong_task(format!("the method `{}`", self.name()), task));
        }
        self.pruner.check_task(task)
    }

    /// Whether the method has a size rule of its own, so that `keep` is only a cap.
    pub fn sets_own_size(&self) -> bool {
        self.pruner.sizing() == Sizing::Own
    }

    /// Whether the method returns the `keep` members that it is asked for. (`rre` lists the member
    /// that it subtracts besides.)
    pub fn keeps_exactly(&self) -> bool {
        matches!(self.pruner.sizing(), Sizing::Given | Sizing::Prefix)
    }

    /// Whether the selection of each size is the start of the larger ones, equally weighted.
    pub fn is_nested(&self) -> bool {
        self.pruner.sizing() == Sizing::Prefix
    }

    /// The `keep` that [`Self::prune`] uses when given none: a fifth of the pool, or no cap for a
    /// method that sets its own size.
    pub fn default_keep(&self, members: usize) -> usize {
        if self.sets_own_size() { members } else { usual_size(members) }
    }

    /// Checks `keep` against a pool of `members`.
    pub fn check_keep(&self, keep: usize, members: usize) -> Result<(), Error> {
        let most = if self.pruner.sizing() == Sizing::Steps { MAX_STEPS } else { members };
        if (1..=most).contains(&keep) { Ok(()) } else { Err(Error::Keep { keep, members, most }) }
    }

    /// Selects `keep` members.
    ///
    /// For `greedy`, `keep` counts steps, and for a method that [sets its own
    /// size](Self::sets_own_size) it is a cap. `None` is [`Self::default_keep`].
    pub fn prune(
        &self,
        problem: &Problem,
        keep: Option<usize>,
        seed: u64,
    ) -> Result<Outcome, Error> {
        let keep = keep.unwrap_or_else(|| self.default_keep(problem.members()));
        Ok(self.prune_sizes(problem, &[keep], seed)?.swap_remove(0))
    }

    /// One outcome for each value of `keep` in `sizes`, sharing the work between them.
    pub fn prune_sizes(
        &self,
        problem: &Problem,
        sizes: &[usize],
        seed: u64,
    ) -> Result<Vec<Outcome>, Error> {
        self.check_task(problem.task())?;
        sizes.iter().try_for_each(|&keep| self.check_keep(keep, problem.members()))?;
        if sizes.is_empty() {
            return Ok(Vec::new());
        }
        problem.checkpoint()?;
        self.pruner.prune(problem, sizes, seed)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::new(name, &Settings::new())
    }
}

impl<'de> Deserialize<'de> for Method {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (name, options) = match Value::deserialize(deserializer)? {
            Value::Object(mut table) => (table.shift_remove("name"), table),
            name => (Some(name), Settings::new()),
        };
        match name {
            Some(Value::String(name)) => Self::new(&name, &options).map_err(de::Error::custom),
            _ => Err(de::Error::custom("expected a method's name, or a table with a `name`")),
        }
    }
}

impl Serialize for Method {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let MethodInfo { name, version, .. } = &*self.info;
        let titles = [("name", name), ("version", version)];
        let titles = titles.into_iter().filter(|(_, text)| !text.is_empty());
        let titles = titles.map(|(key, text)| (key.to_owned(), text.as_str().into()));
        serializer.collect_map(titles.chain(self.options.clone()))
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:?}", self.name(), self.options)
    }
}
