//! Finds a column by a name that may differ from its own in case.

use std::collections::HashMap;

use crate::text::composed;

/// A name without its case, and without the `#` that marks a header as a comment.
fn folded(name: &str) -> String {
    name.trim_start_matches(['#', ' ']).to_lowercase()
}

/// Finds names as [`Table::find`](crate::Table::find) does, each in constant time.
pub(crate) struct Names<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where several names share the lower-case form.
    recased: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a String>) -> Self {
        let (mut exact, mut recased) = (HashMap::new(), HashMap::new());
        for (index, name) in names.into_iter().enumerate() {
            exact.entry(name.as_str()).or_insert(index);
            recased.entry(folded(name)).and_modify(|only| *only = None).or_insert(Some(index));
        }
        Self { exact, recased }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let name = &*composed(name.trim());
        self.exact.get(name).copied().or_else(|| *self.recased.get(&folded(name))?)
    }
}
