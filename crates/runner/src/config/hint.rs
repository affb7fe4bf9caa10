//! Suggestions for misspelt names.

use anyhow::anyhow;

/// The known name that `given` most likely stands for, if any is near.
fn nearest<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let given = given.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&given, &name.to_lowercase());
    let is_near = |name: &&str| {
        3 * distance(name) <= name.len().max(given.len())
            || (given.len() >= 3 && (name.contains(&given) || given.contains(name)))
    };
    known.iter().copied().filter(is_near).min_by_key(|name| distance(name))
}

/// The error for a `kind` of thing, such as a method, that has no such name.
pub fn unknown(kind: &str, given: &str, known: &[&str]) -> anyhow::Error {
    match nearest(given, known) {
        Some(name) => anyhow!("unknown {kind} `{given}`; did you mean `{name}`?"),
        None => anyhow!("unknown {kind} `{given}`; choose from {}", known.join(", ")),
    }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`". Other messages stay as they are.
pub fn reword(message: &str) -> String {
    let kinds = [("unknown field `", "key"), ("unknown variant `", "value")];
    let kind = kinds.iter().find(|(start, _)| message.starts_with(start));
    let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (kind, names.split_first()) {
        (Some((_, kind)), Some((given, known))) if !known.is_empty() => {
            unknown(kind, given, known).to_string()
        }
        _ => message.to_owned(),
    }
}
