//! What every method ends in: members, weights and a rule for combining them.

use serde::{Deserialize, Serialize};

use crate::{Error, Task};

/// How the predictions of the selected members become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The intercept plus the weighted sum.
    Sum,
    /// The intercept plus the smallest prediction at which the running weight reaches half of the
    /// total.
    WeightedMedian,
    /// The class with the highest weighted sum of probabilities. A tie goes to the lowest class.
    SoftVote,
    /// The class with the highest weight of votes. Votes are counted in the members' order, and a
    /// class keeps the lead until it is overtaken, so a tie goes to the class that got there first.
    HardVote,
}

impl Rule {
    /// The rule that averages what the members give.
    pub fn averaging(task: Task) -> Self {
        match task {
            Task::Regression => Self::Sum,
            Task::Classification => Self::SoftVote,
        }
    }

    /// The task that this rule is for.
    pub fn task(self) -> Task {
        match self {
            Self::Sum | Self::WeightedMedian => Task::Regression,
            Self::SoftVote | Self::HardVote => Task::Classification,
        }
    }
}

/// How classifiers vote: the `voting` option of the methods for classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Voting {
    /// Each member names one class: [`Rule::HardVote`].
    #[default]
    Hard,
    /// The members' probabilities are added: [`Rule::SoftVote`].
    Soft,
}

impl Voting {
    /// This vote for classes, and the average for numbers.
    pub(crate) fn rule_for(self, task: Task) -> Rule {
        if task == Task::Regression { Rule::Sum } else { self.into() }
    }

    /// Numbers have no vote, so there a method's option must stay as `usual`.
    pub(crate) fn check_task(self, task: Task, usual: Self) -> Result<(), Error> {
        if task == Task::Regression && self != usual {
            return Err(Error::wrong_task("the option `voting`", task));
        }
        Ok(())
    }
}

impl From<Voting> for Rule {
    fn from(voting: Voting) -> Self {
        match voting {
            Voting::Hard => Self::HardVote,
            Voting::Soft => Self::SoftVote,
        }
    }
}

/// A weighted subensemble.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// Positions in the pool, in the order picked. No method lists a member twice.
    pub members: Vec<usize>,
    /// One weight a member. The lasso and Reverse Reduce-Error can give negative ones.
    pub weights: Vec<f64>,
    /// Added to a regression prediction. Only the lasso sets it.
    pub intercept: f64,
    /// How the members are combined.
    pub rule: Rule,
}

impl Selection {
    /// These members with equal weights that sum to 1.
    pub fn uniform(members: impl IntoIterator<Item = usize>, rule: Rule) -> Self {
        let members: Vec<usize> = members.into_iter().collect();
        let weights = vec![1.0 / members.len() as f64; members.len()];
        Self { members, weights, intercept: 0.0, rule }
    }

    /// One member, predicting as it does alone.
    pub fn single(member: usize, task: Task) -> Self {
        Self::uniform([member], Rule::averaging(task))
    }

    /// The number of members.
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The same selection for a pool that holds only its members, in the order picked.
    pub fn renumbered(&self) -> Self {
        Self { members: (0..self.size()).collect(), ..self.clone() }
    }

    /// Checks that the selection can combine a pool of `members` for `task`.
    pub fn check(&self, members: usize, task: Task) -> Result<(), Error> {
        let reason = if self.rule.task() != task {
            format!("its rule is for {}, not {task}", self.rule.task())
        } else if self.weights.len() != self.size() {
            format!("it has {} members but {} weights", self.size(), self.weights.len())
        } else if let Some(member) = self.members.iter().find(|&&member| member >= members) {
            format!("it names member {member} of a pool of {members}")
        } else if !self.weights.iter().chain([&self.intercept]).all(|x| x.is_finite()) {
            "a weight or the intercept is not finite".into()
        } else if self.rule != Rule::Sum && !self.weights.iter().any(|&weight| weight > 0.0) {
            "its rule needs a positive weight".into()
        } else if self.rule == Rule::WeightedMedian && self.weights.iter().any(|&w| w < 0.0) {
            "a weighted median cannot have a negative weight".into()
        } else {
            return Ok(());
        };
        Err(Error::BadSelection { reason })
    }
}
