//! Matches the rows of the predictions with those of a target that stands elsewhere.

use anyhow::{Result, bail, ensure};
use secateur_core::Classes;
use secateur_table::quoted;

use super::Spelling;
use super::bookkeeping::is_named_for_rows;
use super::coded::Coded;
use super::sheet::{ROW_NAMES, Sheet};
use crate::partition::Partition;

/// The column that `id` means in a sheet: one of that name, or else row names that say something.
pub(super) fn column(sheet: &Sheet, id: &str) -> Option<usize> {
    let has_names =
        sheet.has_row_names() && (id.is_empty() || counts_from(sheet, ROW_NAMES).is_none());
    let index = || (0..sheet.width()).find(|&column| id.is_empty() && sheet.is_index(column));
    sheet.find(id).or(has_names.then_some(ROW_NAMES)).or_else(index)
}

/// The rank of each row's id among the distinct ones, in an order that the rows' own has no say in.
pub(super) fn ranks(ids: &Coded) -> Vec<usize> {
    let keys: Vec<_> = ids.levels.iter().map(|level| Classes::plain(level)).collect();
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_unstable_by_key(|&level| (keys[level].len(), &keys[level], &ids.levels[level]));
    let mut rank = vec![Coded::MISSING; keys.len()];
    order.into_iter().enumerate().for_each(|(place, level)| rank[level] = place);
    ids.codes.iter().map(|&code| rank.get(code).copied().unwrap_or(Coded::MISSING)).collect()
}

/// Gives `truth` the rows of `predictions`, by the ids in a column of each.
pub(super) fn join(predictions: (&Sheet, usize), truth: (&mut Sheet, usize)) -> Result<()> {
    let (ours, theirs) = (predictions.0.complete_labels(predictions.1)?, truth.0.labels(truth.1)?);
    let [our_ids, their_ids] = common_codes(&ours, &theirs);
    if our_ids == their_ids {
        return Ok(());
    }
    let mut row_of = vec![None; ours.levels.len() + theirs.levels.len()];
    for (row, &id) in their_ids.iter().enumerate().filter(|&(_, &id)| id != Coded::MISSING) {
        if let Some(first) = row_of[id].replace(row) {
            let (id, first) = (&theirs.levels[theirs.codes[row]], truth.0.origin.place(first));
            let problem = format!("the id {} is also on {first}; give it one target", quoted(id));
            bail!(truth.0.cell_error(row, truth.1, problem));
        }
    }
    let find = |(row, id): (usize, &usize)| {
        row_of[*id].ok_or_else(|| {
            let (id, source) = (quoted(&ours.levels[ours.codes[row]]), &truth.0.origin.source);
            predictions.0.cell_error(row, predictions.1, format!("{source} has no id {id}"))
        })
    };
    let rows: Vec<usize> = our_ids.iter().enumerate().map(find).collect::<Result<_>>()?;
    truth.0.keep_rows(&rows);
    Ok(())
}

/// Refuses to pair rows by position if their number differs, or if a column speaks against it.
pub(super) fn check_positions<'a>(
    predictions: &Sheet<'a>,
    truth: &Sheet<'a>,
    target: usize,
    spelling: Spelling,
) -> Result<()> {
    let (ours, theirs) = (&predictions.origin.source, &truth.origin.source);
    ensure!(predictions.rows() == truth.rows(), unequal_rows(predictions, truth, spelling));
    for (our_column, their_column) in comparable(predictions, truth) {
        let is_key = their_column != target && keys(truth).any(|key| key == their_column);
        let fault = match relation((predictions, our_column), (truth, their_column)) {
            Relation::Reordered => "in different orders",
            Relation::Overlapping if is_key => "on different rows",
            _ => continue,
        };
        let name = |sheet: &Sheet, column: usize| sheet.names.get(column).cloned();
        let (our_name, their_name) = (name(predictions, our_column), name(truth, their_column));
        let by_id = |name: &str| format!("match the rows by it with {}", spelling.set("id", name));
        let (what, advice) = match (our_name, their_name) {
            (None, None) => ("their index".into(), by_id("")),
            (Some(name), _) if their_column == target => {
                (quoted(&name), format!("match the rows with {}", spelling.name("id")))
            }
            (Some(name), None) | (None, Some(name)) => (quoted(&name), by_id(&name)),
            (Some(name), _) if truth.find(&name) == Some(their_column) => {
                (quoted(&name), by_id(&name))
            }
            (Some(name), Some(other)) => (
                format!("{} and {}", quoted(&name), quoted(&other)),
                format!("give the two one name and {}", by_id(&name)),
            ),
        };
        let otherwise = match spelling {
            Spelling::Python => "pass y.to_numpy()",
            _ => "give a file with the target alone",
        };
        bail!(
            "{ours} and {theirs} have {what} {fault}; {advice} or, if the rows are in the same \
             order, {otherwise}"
        );
    }
    Ok(())
}

fn unequal_rows<'a>(predictions: &Sheet<'a>, truth: &Sheet<'a>, spelling: Spelling) -> String {
    let (ours, theirs) = (&predictions.origin.source, &truth.origin.source);
    let (rows, targets) = (predictions.rows(), truth.rows());
    if predictions.table().is_none() {
        return format!(
            "the predictions have {rows} rows but {theirs} has {targets}; an array must be rows x \
             members, or members x rows x classes"
        );
    }
    let longer = if rows > targets { predictions } else { truth };
    let advice = match (0..longer.rows()).find(|&row| longer.is_empty_row(row)) {
        Some(row) => format!(
            "{} of {} has no values but counts as a row, so delete it if it is only a gap",
            longer.origin.place(row),
            longer.origin.source
        ),
        None => format!(
            "if a column of both says which belong together, name it with {}",
            spelling.name("id")
        ),
    };
    format!("{theirs}: it has {targets} rows, but {ours} has {rows}; {advice}")
}

/// The columns that seem to name the rows.
fn keys<'s>(sheet: &'s Sheet) -> impl Iterator<Item = usize> + 's {
    let is_key =
        |&column: &usize| sheet.is_index(column) || is_named_for_rows(&sheet.names[column]);
    (0..sheet.width()).filter(is_key).chain(sheet.has_row_names().then_some(ROW_NAMES))
}

/// Pairs of columns that should agree if the rows do: any two keys, and any two of one name.
fn comparable(predictions: &Sheet, truth: &Sheet) -> Vec<(usize, usize)> {
    let mut pairs: Vec<_> =
        keys(predictions).flat_map(|ours| keys(truth).map(move |theirs| (ours, theirs))).collect();
    let is_same = |&(ours, theirs): &(usize, usize)| {
        predictions.names.get(ours).map(|name| truth.find(name)).unwrap_or(Some(ROW_NAMES))
            == Some(theirs)
    };
    // A key that both have speaks for the others.
    if pairs.iter().any(|pair| is_same(pair) && pair.0 != ROW_NAMES) {
        pairs.retain(|pair| is_same(pair) && pair.0 != ROW_NAMES);
    }
    if !truth.is_numbered() {
        let shared = |theirs: usize| Some((predictions.find(&truth.names[theirs])?, theirs));
        pairs.extend((0..truth.width()).filter_map(shared));
    }
    pairs
}

enum Relation {
    /// Equal, or nothing to do with each other.
    Silent,
    Reordered,
    Overlapping,
}

fn relation(ours: (&Sheet, usize), theirs: (&Sheet, usize)) -> Relation {
    // Numbers that merely count the rows say something only beside the same in another order.
    match (counts_from(ours.0, ours.1), counts_from(theirs.0, theirs.1)) {
        (Some(_), Some(_)) => return Relation::Silent,
        (Some(first), None) => return permutes(theirs, first),
        (None, Some(first)) => return permutes(ours, first),
        (None, None) => {}
    }
    let (Ok(ours), Ok(theirs)) = (ours.0.labels(ours.1), theirs.0.labels(theirs.1)) else {
        return Relation::Silent;
    };
    let [mut our_ids, mut their_ids] = common_codes(&ours, &theirs);
    if our_ids == their_ids {
        return Relation::Silent;
    }
    let shared = their_ids.iter().filter(|&&id| id < ours.levels.len()).count();
    let are_ids = 2 * ours.levels.len() > our_ids.len();
    our_ids.sort_unstable();
    their_ids.sort_unstable();
    match our_ids == their_ids {
        true => Relation::Reordered,
        false if are_ids && 2 * shared > their_ids.len() => Relation::Overlapping,
        false => Relation::Silent,
    }
}

fn permutes((sheet, column): (&Sheet, usize), first: f64) -> Relation {
    let mut seen = vec![false; sheet.rows()];
    let is_new = |&number: &f64| {
        let row = (number - first) as usize;
        row as f64 + first == number
            && seen.get_mut(row).is_some_and(|seen| !std::mem::replace(seen, true))
    };
    match sheet.is_numeric(column) && sheet.numbers(column).is_ok_and(|all| all.iter().all(is_new))
    {
        true => Relation::Reordered,
        false => Relation::Silent,
    }
}

/// 0 or 1, if a column counts the rows from there.
fn counts_from(sheet: &Sheet, column: usize) -> Option<f64> {
    let first = sheet.numbers_on(column, 0..sheet.rows())?.next()?;
    ((first == 0.0 || first == 1.0) && sheet.counts_rows(column)).then_some(first)
}

pub(super) fn are_equal(ours: &Coded, theirs: &Coded) -> bool {
    let [ours, theirs] = common_codes(ours, theirs);
    ours == theirs
}

/// The cells of two columns, numbered alike. Those that the first has come first.
fn common_codes(ours: &Coded, theirs: &Coded) -> [Vec<usize>; 2] {
    // `07` and `7` are two ids in one column, but programs rewrite one as the other.
    let is_exact = [ours, theirs].iter().any(|ids| {
        Partition::of(ids.levels.iter().map(|level| Classes::plain(level))).repeats() > 0
    });
    let levels = ours.levels.iter().chain(&theirs.levels);
    let common = Partition::of(
        levels.map(|level| if is_exact { level.into() } else { Classes::plain(level) }),
    );
    let (first, second) = common.groups.split_at(ours.levels.len());
    [(ours, first), (theirs, second)].map(|(ids, of_level)| {
        ids.codes.iter().map(|&code| *of_level.get(code).unwrap_or(&Coded::MISSING)).collect()
    })
}

/// Refuses an id that only one side has, unless the other holds the target and nothing else.
pub(super) fn check_one_sided(lacking: &Sheet, id: &str, is_bare: bool) -> Result<()> {
    ensure!(!id.is_empty(), lacking.error("it has no index or row names to match the rows by"));
    if is_bare { Ok(()) } else { lacking.index(id).map(drop) }
}
