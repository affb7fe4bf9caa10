//! The classes of a problem, and which labels mean the same one.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// A class was listed twice, perhaps in two spellings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the class {0:?} is listed twice")]
pub struct RepeatedClass(pub String);

/// Classes in a fixed order, each under the label that the user gave it.
///
/// A whole number is one class however it is written, since programs rewrite `1` as `1.0` or `01`.
/// Other labels are the same only if their text is.
///
/// ```
/// let classes = secateur_core::Classes::of(["10", "b", "2.0", "02", "2"]);
/// assert_eq!(classes.names(), ["2", "10", "b"]);
/// assert_eq!(classes.position("1e1"), Some(1));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes {
    names: Vec<String>,
    /// By [`plain`](Self::plain) spelling.
    positions: BTreeMap<String, usize>,
}

impl Classes {
    /// The classes among these labels, each in its shortest spelling: numbers first, by value, and
    /// then text.
    pub fn of(labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut spellings = BTreeMap::<String, String>::new();
        for label in labels {
            let label = label.as_ref();
            let name = spellings.entry(Self::plain(label).into()).or_insert_with(|| label.into());
            if (label.len(), label) < (name.len(), name) {
                *name = label.into();
            }
        }
        let value = |plain: &str| plain.parse().ok().filter(|x: &f64| x.is_finite());
        let mut sorted: Vec<_> = (spellings.into_iter())
            .map(|(plain, name)| (value(&plain).unwrap_or(f64::INFINITY), name))
            .collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::named(sorted.into_iter().map(|(_, name)| name).collect())
    }

    /// These classes in this order, if they differ from each other.
    pub fn listed(names: Vec<String>) -> Result<Self, RepeatedClass> {
        let classes = Self::named(names);
        let mut names = classes.names.iter().enumerate();
        match names.find(|&(position, name)| classes.position(name) != Some(position)) {
            Some((_, name)) => Err(RepeatedClass(name.clone())),
            None => Ok(classes),
        }
    }

    /// One class for each name, as a stored model has them. A label finds the last that it matches.
    pub fn named(names: Vec<String>) -> Self {
        let positions = names.iter().map(|name| Self::plain(name).into()).zip(0..).collect();
        Self { names, positions }
    }

    /// Classes that are called by their positions, from 0.
    pub fn numbered(count: usize) -> Self {
        Self::named((0..count).map(|position| position.to_string()).collect())
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// The label of each.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The class that `label` means.
    pub fn position(&self, label: &str) -> Option<usize> {
        self.positions.get(&*Self::plain(label)).copied()
    }

    /// Whether these are the same classes in the same order, however they are spelled.
    pub fn matches(&self, other: &Self) -> bool {
        self.positions == other.positions
    }

    /// These classes, followed by those that only `other` has.
    #[must_use]
    pub fn followed_by(&self, other: &Self) -> Self {
        let further = other.names.iter().filter(|name| self.position(name).is_none());
        Self::named(self.names.iter().chain(further).cloned().collect())
    }

    /// A whole number in its simplest form, and any other label as it is.
    pub fn plain(label: &str) -> Cow<'_, str> {
        let digits = match label.split_once('.') {
            Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
            _ => label,
        };
        // Digits are read exactly, since a float would merge labels above 2^53.
        let whole = digits.parse::<i128>().ok().or_else(|| {
            let number: f64 = label.parse().ok()?;
            (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i128)
        });
        whole.map_or(label.into(), |whole| whole.to_string().into())
    }
}
