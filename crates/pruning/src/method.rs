//! The one list of methods, from which configs, the command line, Python and the docs follow.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use crate::Task::{self, Classification, Regression};
use crate::margin_distance::{Margin, MarginDistance};
use crate::pruner::{Pruner, Sizing};
use crate::{Error, Outcome, Problem, Voting};

/// The most steps that a method which picks with replacement takes.
const MAX_STEPS: usize = 100_000;

macro_rules! methods {
    ($($name:literal, $module:ident::$options:ident, $tasks:expr, $summary:literal;)*) => {
        /// A pruning method with its options.
        ///
        /// It deserialises from a name, or from a table of `name` and options, and serialises as
        /// that table with every option in a fixed order.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(tag = "name")]
        #[non_exhaustive]
        pub enum Method {
            $(#[doc = $summary] #[serde(rename = $name)] $options(crate::$module::$options),)*
        }

        /// Every pruning method.
        pub const METHODS: &[MethodInfo] = &[$(MethodInfo {
            name: $name,
            tasks: &$tasks,
            summary: $summary,
            read: |options| serde_json::from_value(options).map(Method::$options),
        },)*];

        impl Method {
            /// The name by which configs and the command line know the method.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$options(_) => $name,)* }
            }

            /// The tasks that the method works for.
            pub fn tasks(&self) -> &'static [Task] {
                match self { $(Self::$options(_) => &$tasks,)* }
            }

            fn pruner(&self) -> &dyn Pruner {
                match self { $(Self::$options(options) => options,)* }
            }
        }
    };
}

methods! {
    "best-single", best_single::BestSingle, [Regression, Classification], "The one member with the lowest error";
    "greedy", greedy::Greedy, [Regression, Classification], "Greedy selection with replacement, weighted by the number of picks";
    "ordered", ordered::Ordered, [Regression], "Ordered Aggregation: adds the member that lowers the squared error most";
    "lasso", lasso::Lasso, [Regression], "Lasso stacking, with the penalty chosen by cross-validation";
    "perrone-cooper", perrone_cooper::PerroneCooper, [Regression], "Adds the most accurate member that lowers the error, until none does";
    "gasen", gasen::Gasen, [Regression], "Keeps the members that a genetic algorithm weights most";
    "reduce-error", reduce_error::ReduceError, [Classification], "Adds the member that gives the vote the fewest errors";
    "reduce-error-backfit", reduce_error_backfit::ReduceErrorBackfit, [Classification], "Reduce-Error that revisits its picks after each addition";
    "rre", rre::Rre, [Classification], "Reverse Reduce-Error: the best Reduce-Error prefix minus the worst member";
    "kappa", kappa::Kappa, [Classification], "Takes the pairs of members that agree least";
    "complementarity", complementarity::Complementarity, [Classification], "Adds the member that is right most often where the vote is wrong";
    "margin-distance", margin_distance::MarginDistance, [Classification], "Steers every row's margin toward a small positive target";
    "orientation", orientation::Orientation, [Classification], "Sorts the members by their angle to a direction that mends the ensemble";
    "boosting-order", boosting_order::BoostingOrder, [Classification], "Picks members as AdaBoost would, reweighting the rows";
    "uwa", uwa::Uwa, [Classification], "Uncertainty Weighted Accuracy: favours members that are right on close votes";
    "backtracking", backtracking::Backtracking, [Classification], "Depth-first search for the hard vote with the fewest errors";
    "sdp", sdp::Sdp, [Regression, Classification], "Rounds the solution of a semidefinite relaxation, which also bounds the error";
    "exact", exact::Exact, [Regression], "The best subset of its size, proved by branch and bound";
}

/// One line of the list of methods.
#[derive(Clone, Copy, Debug)]
pub struct MethodInfo {
    /// The name in configs and on the command line.
    pub name: &'static str,
    /// The tasks that the method works for.
    pub tasks: &'static [Task],
    /// What the method does, in a line.
    pub summary: &'static str,
    read: fn(Value) -> serde_json::Result<Method>,
}

impl MethodInfo {
    /// The method with its default options.
    pub fn method(&self) -> Method {
        (self.read)(Map::new().into()).expect("every option has a default")
    }
}

impl Method {
    /// The method of this name, with `options` in place of its defaults.
    pub fn new(name: &str, options: Map<String, Value>) -> Result<Self, Error> {
        let Some(info) = METHODS.iter().find(|info| info.name == name) else {
            let names: Vec<&str> = METHODS.iter().map(|info| info.name).collect();
            return Err(Error::UnknownMethod {
                name: name.into(),
                hint: hint(name, "methods", &names),
            });
        };
        let known = info.method().options();
        for (option, value) in &options {
            if !known.contains_key(option) {
                let names: Vec<&str> = known.keys().map(String::as_str).collect();
                let hint = hint(option, "options", &names);
                return Err(Error::UnknownOption {
                    method: info.name,
                    option: option.clone(),
                    hint,
                });
            }
            // Read alone, so that the message can name the option.
            let alone = Map::from_iter([(option.clone(), value.clone())]);
            (info.read)(alone.into()).map_err(|reason| Error::bad_option(option, reason))?;
        }
        let method =
            (info.read)(options.into()).map_err(|reason| Error::bad_option(name, reason))?;
        method.pruner().check()?;
        Ok(method)
    }

    /// The method to use when the user names none: `ordered`, or for classes `margin-distance` with
    /// a moving target and a soft vote. Both keep exactly as many members as asked.
    pub fn default_for(task: Task) -> Self {
        match task {
            Regression => Self::Ordered(Default::default()),
            Classification => Self::MarginDistance(MarginDistance {
                target: Margin::Moving,
                voting: Voting::Soft,
            }),
        }
    }

    /// The same method with some options changed.
    pub fn with_options(&self, changes: Map<String, Value>) -> Result<Self, Error> {
        Self::new(self.name(), self.options().into_iter().chain(changes).collect())
    }

    /// Every option and its value.
    pub fn options(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut table)) = serde_json::to_value(self) else {
            unreachable!("a method serialises as a table")
        };
        table.shift_remove("name");
        table
    }

    /// Whether the method works for `task`.
    pub fn supports(&self, task: Task) -> bool {
        self.tasks().contains(&task)
    }

    /// Whether the method has a size rule of its own, so that `keep` is only a cap.
    pub fn sets_own_size(&self) -> bool {
        self.pruner().sizing() == Sizing::Own
    }

    /// Whether the method returns the `keep` members that it is asked for. (`rre` lists the member
    /// that it subtracts besides.)
    pub fn keeps_exactly(&self) -> bool {
        matches!(self.pruner().sizing(), Sizing::Given | Sizing::Prefix)
    }

    /// Whether the selection of each size is the start of the larger ones, equally weighted.
    pub fn is_nested(&self) -> bool {
        self.pruner().sizing() == Sizing::Prefix
    }

    /// The `keep` that [`Self::prune`] uses when given none: a fifth of the pool, or no cap for a
    /// method that sets its own size.
    pub fn default_keep(&self, members: usize) -> usize {
        if self.sets_own_size() { members } else { members.div_ceil(5) }
    }

    /// Checks `keep` against a pool of `members`.
    pub fn check_keep(&self, keep: usize, members: usize) -> Result<(), Error> {
        let most = if self.pruner().sizing() == Sizing::Steps { MAX_STEPS } else { members };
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
        if !self.supports(problem.task()) {
            return Err(Error::WrongTask { what: self.name(), task: problem.task() });
        }
        self.pruner().check()?;
        sizes.iter().try_for_each(|&keep| self.check_keep(keep, problem.members()))?;
        if sizes.is_empty() {
            return Ok(Vec::new());
        }
        problem.checkpoint()?;
        self.pruner().prune(problem, sizes, seed)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::new(name, Map::new())
    }
}

impl<'de> Deserialize<'de> for Method {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (name, options) = match Value::deserialize(deserializer)? {
            Value::Object(mut table) => (table.shift_remove("name"), table),
            name => (Some(name), Map::new()),
        };
        match name {
            Some(Value::String(name)) => Self::new(&name, options).map_err(de::Error::custom),
            _ => Err(de::Error::custom("expected a method's name, or a table with a `name`")),
        }
    }
}

/// Suggests the nearest of the `known` names, or lists them if none is near.
fn hint(given: &str, kind: &str, known: &[&str]) -> String {
    let distances = known.iter().map(|name| (strsim::damerau_levenshtein(given, name), name));
    match distances.min() {
        None => format!("it has no {kind}"),
        Some((distance, name)) if 3 * distance <= name.len() => format!("did you mean `{name}`?"),
        Some(_) => format!("the {kind} are {}", known.join(", ")),
    }
}
