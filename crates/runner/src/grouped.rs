//! Gathers values by key.

use std::hash::Hash;

use indexmap::IndexMap;

/// The values of each key, with the keys in the order of first appearance.
pub fn grouped<K: Eq + Hash, V>(items: impl IntoIterator<Item = (K, V)>) -> IndexMap<K, Vec<V>> {
    let mut groups = IndexMap::<K, Vec<V>>::new();
    for (key, value) in items {
        groups.entry(key).or_default().push(value);
    }
    groups
}
