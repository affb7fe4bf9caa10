//! Regression or classification, and the one rule that tells them apart.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Whole numbers with up to this many values are taken for classes.
const LIKELY_CLASSES: usize = 10;
/// Whole numbers with up to this many values could be classes.
const POSSIBLE_CLASSES: usize = 30;

/// What an ensemble predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// A number.
    Regression,
    /// A class.
    Classification,
}

/// What a numeric target says of its task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    /// The likelier task.
    pub task: Task,
    /// The number of distinct whole values, if they are so few that the other task is possible too.
    pub few_values: Option<usize>,
}

impl Task {
    /// The other one.
    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::Regression => Self::Classification,
            Self::Classification => Self::Regression,
        }
    }

    /// Classification if the target repeats from two to ten whole numbers.
    pub fn guess(target: &[f64]) -> Guess {
        let mut distinct = Vec::new();
        let are_few = target.iter().all(|y| {
            if !distinct.contains(y) {
                distinct.push(*y);
            }
            y.fract() == 0.0 && distinct.len() <= POSSIBLE_CLASSES
        });
        let few_values = (are_few && 2 * distinct.len() <= target.len()).then_some(distinct.len());
        let task = match few_values {
            Some(2..=LIKELY_CLASSES) => Self::Classification,
            _ => Self::Regression,
        };
        Guess { task, few_values }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Regression => "regression",
            Self::Classification => "classification",
        })
    }
}
