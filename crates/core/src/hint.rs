//! Suggestions for misspelt names.

/// A name that is none of the known ones.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} `{given}`; {hint}")]
pub struct Unknown {
    kind: &'static str,
    given: String,
    hint: String,
}

impl Unknown {
    /// The error for a `kind` of thing, such as a method, that has no such name.
    pub fn new(
        kind: &'static str,
        given: &str,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().into()).collect();
        let hint = match nearest(given, &known) {
            Some(name) => format!("did you mean `{name}`?"),
            None if known.is_empty() => format!("there are no {kind}s"),
            None => format!("choose from {}", known.join(", ")),
        };
        Self { kind, given: given.into(), hint }
    }
}

/// The known name that `given` most likely stands for, if any is near.
pub fn nearest<N: AsRef<str>>(given: &str, known: impl IntoIterator<Item = N>) -> Option<N> {
    let given = given.to_lowercase();
    let distance_if_near = |name: N| {
        let spelling = name.as_ref().to_lowercase();
        let distance = strsim::damerau_levenshtein(&given, &spelling);
        let is_part = given.len().min(spelling.len()) >= 3
            && (spelling.contains(&given) || given.contains(&spelling));
        (is_part || 3 * distance <= spelling.len().max(given.len())).then_some((distance, name))
    };
    let near = known.into_iter().filter_map(distance_if_near);
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`". Other messages stay as they are.
pub fn reword(message: &str) -> String {
    let kinds = [("unknown field `", "key"), ("unknown variant `", "value")];
    let kind = kinds.iter().find(|(start, _)| message.starts_with(start));
    let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (kind, names.split_first()) {
        (Some((_, kind)), Some((given, known))) if !known.is_empty() => {
            Unknown::new(kind, given, known).to_string()
        }
        _ => message.to_owned(),
    }
}
