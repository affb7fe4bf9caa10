//! Tells members from columns that only keep books: row numbers, ids, folds and weights.

use anyhow::{Result, bail};
use secateur_core::{Task, pick};
use secateur_table::listed;

use super::PredictionRoles;
use super::clues::{correlation, count_up, is_fraction, spread};
use super::sheet::Sheet;
use crate::partition::Partition;

/// Words that name a row, alone or at the end of a name.
const ROW_WORDS: [&str; 8] = ["id", "ids", "idx", "index", "key", "row", "rowid", "uuid"];
/// Words that name a part of the rows, alone or at the end of a name.
const PART_WORDS: [&str; 12] = [
    "fold", "folds", "kfold", "split", "rep", "repeat", "resample", "group", "batch", "seed",
    "subject", "cv",
];
/// Whole names that no one gives a member.
const NAMES: [&str; 12] = [
    "rowindex",
    "rownumber",
    "rownum",
    "rowno",
    "rowname",
    "rownames",
    "foldid",
    "weight",
    "weights",
    "sampleweight",
    "caseweights",
    "timestamp",
];
/// A column is judged on this many rows, and read in full only if it is suspect.
const SAMPLE: usize = 200;

/// Takes the columns that count the rows out of `members`.
pub(super) fn drop_counters(
    sheet: &Sheet,
    members: &mut Vec<usize>,
    target: Option<&[f64]>,
    roles: &PredictionRoles,
    notes: &mut Vec<String>,
) {
    if sheet.rows() < 10 || target.is_some_and(|target| count_up(target.into())) {
        return;
    }
    let is_counter =
        |&mut column: &mut usize| sheet.counts_rows(column) && !is_vouched(sheet, column, roles);
    let counters: Vec<usize> = members.extract_if(.., is_counter).collect();
    if !counters.is_empty() {
        let names = listed(sheet.names_of(&counters));
        notes.push(format!("left out {names}, which only counts the rows"));
    }
}

/// Refuses a column whose name or numbers say that it is no member, unless it predicts the target.
///
/// For classes, `target` holds their positions.
pub(super) fn check(
    sheet: &Sheet,
    members: &[usize],
    (task, target): (Task, &[f64]),
    roles: &PredictionRoles,
) -> Result<()> {
    let rows: Vec<usize> = spread(sheet.rows(), SAMPLE).collect();
    let target = pick(target, &rows);
    let sample = |column: usize| sheet.numbers_on(column, rows.iter().copied());
    let is_whole = |column: usize| sample(column).is_some_and(|mut cells| !cells.any(is_fraction));
    let follows = |column: usize| {
        sample(column).is_some_and(|cells| predicts(&Vec::from_iter(cells), &target, task))
    };
    let most_are = |test: &dyn Fn(usize) -> bool| {
        let judged = spread(members.len(), 15);
        2 * judged.clone().filter(|&member| test(members[member])).count() > judged.count()
    };
    let may_have_fractions =
        task == Task::Classification || target.iter().copied().any(is_fraction);
    let among_fractions = may_have_fractions && most_are(&|column| !is_whole(column));
    let mut most_follow = None;
    for &column in members {
        let name = &sheet.names[column];
        if !(is_bookkeeping(name) || is_whole(column)) || follows(column) {
            continue;
        }
        let is_named_for_parts = || PART_WORDS.contains(&&*last_word(name));
        let reason = if is_bookkeeping(name) || is_named_for_rows(name) || is_named_for_parts() {
            "its name is not a member's, and it does not follow the target"
        } else if rows.len() >= 30
            && *most_follow.get_or_insert_with(|| most_are(&follows))
            && is_label_of_rows(sheet, column, task, among_fractions)
        {
            "it holds whole numbers that do not follow the target"
        } else {
            continue;
        };
        if !is_vouched(sheet, column, roles) {
            bail!(sheet.column_error(column, format!("{reason}; {}", advice(name, roles))));
        }
    }
    Ok(())
}

/// What to do with a column that may be no member.
fn advice(name: &str, PredictionRoles { spelling, .. }: &PredictionRoles) -> String {
    let names = [name.to_owned()];
    format!(
        "leave it out with {}, name it in {} or {} if it tells which rows belong together, or pass \
         {} if it is a member",
        spelling.list("drop", &names),
        spelling.name("id"),
        spelling.name("group"),
        spelling.list("member", &names),
    )
}

/// Whether a name is that of an id.
pub(super) fn is_named_for_rows(name: &str) -> bool {
    ROW_WORDS.contains(&&*last_word(name))
}

fn is_vouched(sheet: &Sheet, column: usize, roles: &PredictionRoles) -> bool {
    roles.member.iter().any(|name| sheet.find(name) == Some(column))
}

fn is_bookkeeping(name: &str) -> bool {
    if name.ends_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    ROW_WORDS.iter().chain(&PART_WORDS).chain(&NAMES).any(|word| *word == letters)
}

/// `id` in `patient_id`, `PatientId` and `patientID`.
fn last_word(name: &str) -> String {
    let word = name.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let pairs = word.char_indices().skip(1).zip(word.chars());
    let humps = pairs.filter(|((_, this), before)| this.is_uppercase() && before.is_lowercase());
    word[humps.last().map_or(0, |((start, _), _)| start)..].to_lowercase()
}

fn predicts(cells: &[f64], target: &[f64], task: Task) -> bool {
    let rows = target.len() as f64;
    let is_related = correlation(cells, target) * rows.sqrt() > 3.0;
    if task == Task::Classification {
        return is_related;
    }
    let mean = target.iter().sum::<f64>() / rows;
    let of_constant: f64 = target.iter().map(|y| (y - mean) * (y - mean)).sum();
    let own: f64 = cells.iter().zip(target).map(|(f, y)| (f - y) * (f - y)).sum();
    own < of_constant * if is_related { 4.0 } else { 1.0 }
}

/// Whether whole numbers are ids, or deal the rows into equal parts, or stand alone among fractions.
fn is_label_of_rows(sheet: &Sheet, column: usize, task: Task, among_fractions: bool) -> bool {
    let Ok(labels) = sheet.complete_labels(column) else { return false };
    let counts = Partition { groups: labels.codes, count: labels.levels.len() }.sizes();
    let (least, most) = counts.iter().fold((usize::MAX, 0), |(a, b), &n| (a.min(n), b.max(n)));
    // A poor classifier among probabilities says 0 or 1.
    let fewest = if task == Task::Classification { 3 } else { 2 };
    counts.len() >= fewest && (among_fractions || most - least <= 1)
}
