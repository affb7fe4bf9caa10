//! The options of a pruner or a learner by name, as configs, the command line and Python give them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::hint::{Unknown, reword};

/// Options by name, in a fixed order.
pub type Settings = serde_json::Map<String, Value>;

/// Why an option was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingError {
    /// There is no such option.
    #[error(transparent)]
    Unknown(#[from] Unknown),
    /// It cannot take that value.
    #[error("option `{option}`: {reason}")]
    Value {
        /// The option.
        option: String,
        /// What is wrong.
        reason: String,
    },
}

impl SettingError {
    /// Refuses the value of an option.
    pub fn value(option: &str, reason: impl ToString) -> Self {
        Self::Value { option: option.into(), reason: reason.to_string() }
    }
}

/// The fields of a struct.
///
/// # Panics
/// If `options` does not serialise as a struct with named fields does.
pub fn fields(options: &impl Serialize) -> Settings {
    match serde_json::to_value(options) {
        Ok(Value::Object(fields)) => fields,
        _ => panic!("options must be a struct with braces, even if it has no fields"),
    }
}

/// The struct whose fields are `usual`, but for those that are `given`.
pub fn read<T: DeserializeOwned>(usual: &Settings, given: &Settings) -> Result<T, SettingError> {
    let parse = |settings: &Settings, option: &str| {
        T::deserialize(settings)
            .map_err(|why| SettingError::value(option, reword(&why.to_string())))
    };
    let mut settings = usual.clone();
    // One at a time, so that a message can name the option.
    for (option, value) in given {
        let unknown = || Unknown::new("option", option, usual.keys());
        *settings.get_mut(option).ok_or_else(unknown)? = value.clone();
        parse(&settings, option)?;
    }
    parse(&settings, "")
}
