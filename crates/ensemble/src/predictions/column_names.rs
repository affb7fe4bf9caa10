//! Finds the member and the class in the name of a column.

use std::collections::{HashMap, HashSet};

use secateur_core::Classes;

/// The member and the class in a column's name.
pub(super) type MemberAndClass = (String, String);

/// Splits each `MEMBER:CLASS`. Either may hold colons: the longest known class decides, or else a
/// member that another column shows, or else the last colon.
pub(super) fn split_at_colons<'n>(
    names: impl Iterator<Item = &'n str> + Clone,
    known: &KnownClasses,
) -> Vec<Option<MemberAndClass>> {
    let splits = |name: &'n str| {
        name.match_indices(':').map(move |(at, _)| (name[..at].trim(), name[at + 1..].trim()))
    };
    let by_class =
        |name| splits(name).find_map(|(member, class)| Some((member, known.class(class)?)));
    let members: HashSet<&str> = names.clone().filter_map(by_class).map(|(m, _)| m).collect();
    let split = |name| {
        let by_member = || splits(name).rfind(|(member, _)| members.contains(member));
        let (member, class) =
            by_class(name).or_else(by_member).or_else(|| splits(name).next_back())?;
        Some((member.to_owned(), class.to_owned()))
    };
    names.map(split).collect()
}

/// Takes a class out of a name such as `.pred_yes_rf` or `rf.p1`: the longest, and of those the
/// last or the first.
pub(super) fn split_at_class(
    name: &str,
    known: &KnownClasses,
    is_last: bool,
) -> Option<MemberAndClass> {
    let is_mark = |c: char| !c.is_alphanumeric();
    let is_edge = |at: usize| match (name[..at].chars().next_back(), name[at..].chars().next()) {
        (Some(a), Some(b)) => is_mark(a) || is_mark(b) || (a.is_alphabetic() && b.is_numeric()),
        _ => true,
    };
    let edges: Vec<usize> = name
        .char_indices()
        .map(|(at, _)| at)
        .chain([name.len()])
        .filter(|&at| is_edge(at))
        .collect();
    let spans = edges
        .iter()
        .enumerate()
        .flat_map(|(i, &a)| edges[i + 1..].iter().take(12).map(move |&b| (a, b)));
    let is_class = |&(start, end): &(usize, usize)| {
        let text = &name[start..end];
        // `.1` and `1.` would be numbers too.
        known.class(text).is_some_and(|class| class.len() == text.len() || !text.contains(is_mark))
    };
    let rank = |&(start, end): &(usize, usize)| {
        let is_number = name[start..end].parse::<f64>().is_ok();
        (if is_number { 0 } else { end - start }, if is_last { end } else { name.len() - start })
    };
    let (start, end) = spans.filter(is_class).max_by_key(rank)?;
    let (before, after) = (&name[..start], &name[end..]);
    let is_prefix = before.trim_matches(is_mark).eq_ignore_ascii_case("pred") || before.is_empty();
    let member = match is_prefix && !after.is_empty() {
        true => after.trim_start_matches(is_mark).to_owned(),
        false => format!("{}{after}", before.strip_suffix(is_mark).unwrap_or(before)),
    };
    Some((member, known.class(&name[start..end])?.to_owned()))
}

/// The target's classes, as the names of columns may spell them.
pub(super) struct KnownClasses<'a> {
    pub classes: &'a Classes,
    /// `None` where several classes fold alike.
    folded: HashMap<String, Option<usize>>,
}

impl<'a> KnownClasses<'a> {
    pub fn of(classes: &'a Classes) -> Self {
        let mut folded = HashMap::new();
        for (class, name) in classes.names().iter().enumerate() {
            folded.entry(Self::fold(name)).and_modify(|only| *only = None).or_insert(Some(class));
        }
        Self { classes, folded }
    }

    /// Programs change the case of names, and R turns their spaces into dots.
    fn fold(name: &str) -> String {
        match name.parse::<f64>() {
            Ok(_) => name.into(),
            Err(_) => name.to_lowercase().replace([' ', '.', '_'], "-"),
        }
    }

    pub fn class(&self, text: &str) -> Option<&'a str> {
        let class =
            self.classes.position(text).or_else(|| *self.folded.get(&Self::fold(text))?)?;
        Some(&self.classes.names()[class])
    }
}
