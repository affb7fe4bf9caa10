//! Rows in groups of equal keys.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::RandomState;

/// Each row's group, numbered from 0 in the order of their first rows.
pub(crate) struct Partition {
    pub groups: Vec<usize>,
    pub count: usize,
}

impl Partition {
    pub fn of<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let mut known = HashMap::with_hasher(RandomState::default());
        let number = |key| {
            let next = known.len();
            *known.entry(key).or_insert(next)
        };
        let groups = keys.map(number).collect();
        Self { groups, count: known.len() }
    }

    /// How many rows have the key of an earlier one.
    pub fn repeats(&self) -> usize {
        self.groups.len() - self.count
    }

    /// The number of rows in each group.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.groups.iter().for_each(|&group| sizes[group] += 1);
        sizes
    }
}
