//! What the user says of a table of predictions, and how messages name each setting.

use secateur_core::Task;
use secateur_table::quoted;

/// Settles what a table of predictions leaves open.
#[derive(Clone, Debug, Default)]
pub struct PredictionRoles {
    /// The column of true values. It need not be named if it stands alone.
    pub target: Option<String>,
    /// The task. By default it is told from the table.
    pub task: Option<Task>,
    /// The classes, in the order in which the members number them. A member's only column of
    /// probabilities is for the last.
    pub classes: Option<Vec<String>>,
    /// The column that matches predictions with true values; empty for the row names.
    pub id: Option<String>,
    /// A column whose equal rows stay together in every split.
    pub group: Option<String>,
    /// Columns that are not members.
    pub drop: Vec<String>,
    /// Columns that are members, even if they look like bookkeeping.
    pub member: Vec<String>,
    /// How messages name these settings.
    pub spelling: Spelling,
}

/// How the user writes a setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// `--task regression`
    #[default]
    Program,
    /// `task="regression"`
    Python,
    /// `task = "regression"`
    Config,
}

impl Spelling {
    /// The name of a setting.
    pub fn name(self, setting: &str) -> String {
        match self {
            Self::Program => format!("--{setting}"),
            Self::Python => format!("`{setting}=`"),
            Self::Config => format!("`{setting}`"),
        }
    }

    /// A setting with its value.
    pub(crate) fn set(self, setting: &str, value: &str) -> String {
        let is_word = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || c == '_');
        match self {
            Self::Program if is_word => format!("`--{setting} {value}`"),
            Self::Program => format!("`--{setting} {}`", quoted(value)),
            Self::Python if value.is_empty() => format!("`{setting}=True`"),
            Self::Python => format!("`{setting}={}`", quoted(value)),
            Self::Config => format!("`{setting} = {}`", quoted(value)),
        }
    }

    /// A setting with a list as its value.
    pub(crate) fn list(self, setting: &str, values: &[String]) -> String {
        let items = || Vec::from_iter(values.iter().map(|value| quoted(value))).join(", ");
        match self {
            _ if values.len() > 30 => self.name(setting),
            Self::Program => format!("`--{setting} {}`", values.join(",").escape_debug()),
            Self::Python => format!("`{setting}=[{}]`", items()),
            Self::Config => format!("`{setting} = [{}]`", items()),
        }
    }
}
