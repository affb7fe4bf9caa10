//! Columns of probabilities whose names say which member and class they are for.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use secateur_core::Classes;
use secateur_table::quoted;

use super::Spelling;
use super::clues::spread;
use super::column_names::{KnownClasses, MemberAndClass, split_at_class, split_at_colons};
use super::sheet::Sheet;

/// How far from 1 a member's probabilities may sum, when that is the proof of a layout.
const ROUNDING: f64 = 0.05;

/// Which column holds what.
pub(super) enum ClassColumns {
    /// Every member has a column for every class.
    Grid {
        members: Vec<String>,
        classes: Vec<String>,
        /// By member, and then by class.
        columns: Vec<usize>,
    },
    /// Every member has one column, for one of two classes.
    Single {
        members: Vec<String>,
        /// The position of each column's class among the two.
        classes: Vec<usize>,
        /// Whether the names can mean nothing else.
        is_certain: bool,
    },
}

impl ClassColumns {
    /// `None` if the names of `columns` do not name classes. The `known` ones are the target's.
    pub fn of(
        sheet: &Sheet,
        columns: &[usize],
        known: &Classes,
        spelling: Spelling,
    ) -> Result<Option<Self>> {
        let names = || columns.iter().map(|&column| sheet.names[column].as_str());
        let known = &KnownClasses::of(known);
        let by_colon = split_at_colons(names(), known);
        let names_a_class = |parts: &Option<MemberAndClass>| {
            parts.as_ref().is_some_and(|(_, class)| known.class(class).is_some())
        };
        let are_shares = || columns.iter().all(|&column| are_shares(sheet, column));
        if !by_colon.iter().any(names_a_class) && are_shares() && sheet.has_fractions(columns) {
            // R and pandas join the two with other marks, in either order.
            for is_last in [true, false] {
                let parts = names().map(|name| split_at_class(name, known, is_last)).collect();
                let Some(parts): Option<Vec<MemberAndClass>> = parts else { break };
                // A number in a name more often counts the members, and a letter may.
                let is_worded = parts.iter().all(|(_, class)| class.parse::<f64>().is_err());
                let layout = match Self::grid(sheet, columns, &parts, known) {
                    Err(error) if is_worded && parts.iter().all(|(_, class)| class.len() > 1) => {
                        return Err(error);
                    }
                    layout => layout.ok().flatten(),
                };
                if layout.as_ref().is_some_and(|grid| grid.sums_to_one(sheet)) {
                    return Ok(layout);
                }
                if let Some(single) = Self::single(&parts, known, false).filter(|_| is_worded) {
                    return Ok(Some(single));
                }
            }
        }
        let (named, parts): (Vec<usize>, Vec<MemberAndClass>) =
            columns.iter().zip(by_colon).filter_map(|(&c, parts)| Some((c, parts?))).unzip();
        let layout = match Self::grid(sheet, &named, &parts, known)? {
            None if 2 * named.len() > columns.len() && sheet.has_fractions(&named) => {
                let are_shares = named.iter().all(|&column| self::are_shares(sheet, column));
                Self::single(&parts, known, true).filter(|_| are_shares)
            }
            grid => grid,
        };
        if layout.is_some()
            && let Some(&stray) = columns.iter().find(|column| named.binary_search(column).is_err())
        {
            let drop = spelling.list("drop", &sheet.names_of(&[stray]));
            let problem = "the other columns are named `MEMBER:CLASS`; leave this one out with";
            bail!(sheet.column_error(stray, format!("{problem} {drop}")));
        }
        Ok(layout)
    }

    /// `None` unless some member has columns for two classes.
    fn grid(
        sheet: &Sheet,
        columns: &[usize],
        parts: &[MemberAndClass],
        known: &KnownClasses,
    ) -> Result<Option<Self>> {
        let (mut members, mut classes) = (Numbering::default(), Numbering::default());
        let mut cells = HashMap::new();
        for (&column, (member, class)) in columns.iter().zip(parts) {
            let cell =
                (members.number(member, member), classes.number(&Classes::plain(class), class));
            if let Some(first) = cells.insert(cell, column) {
                let first = quoted(&sheet.names[first]);
                bail!(
                    sheet.column_error(column, format!("{first} is for the same member and class"))
                );
            }
        }
        if cells.len() == members.names.len() {
            return Ok(None);
        }
        // The order of the columns must not deal the folds, or break ties.
        let mut classes: Vec<(usize, String)> = classes.names.into_iter().enumerate().collect();
        if classes.iter().any(|(_, name)| known.class(name).is_some() || name == "0") {
            let sorted = Classes::of(classes.iter().map(|(_, name)| name));
            classes.sort_by_key(|(_, name)| sorted.position(name));
        }
        let mut columns = Vec::new();
        for (m, member) in members.names.iter().enumerate() {
            for &(c, ref class) in &classes {
                let Some(&column) = cells.get(&(m, c)) else {
                    let (member, class) = (quoted(member), quoted(class));
                    bail!(sheet.error(format!("member {member} has no column for class {class}")));
                };
                columns.push(column);
            }
        }
        let classes = classes.into_iter().map(|(_, name)| name).collect();
        Ok(Some(Self::Grid { members: members.names, classes, columns }))
    }

    fn single(
        parts: &[MemberAndClass],
        KnownClasses { classes: known, .. }: &KnownClasses,
        is_certain: bool,
    ) -> Option<Self> {
        let classes =
            parts.iter().map(|(_, class)| known.position(class)).collect::<Option<_>>()?;
        let members: Vec<String> = parts.iter().map(|(member, _)| member.clone()).collect();
        let are_distinct = members.iter().collect::<HashSet<_>>().len() == members.len();
        (known.count() == 2 && are_distinct).then_some(Self::Single {
            members,
            classes,
            is_certain,
        })
    }

    fn sums_to_one(&self, sheet: &Sheet) -> bool {
        let Self::Grid { classes, columns, .. } = self else { return false };
        let sum = |columns: &[usize], row: usize| -> f64 {
            columns.iter().filter_map(|&column| sheet.numbers_on(column, [row])).flatten().sum()
        };
        columns.chunks(classes.len()).all(|columns| {
            let sums = spread(sheet.rows(), 30).map(|row| sum(columns, row));
            !sums.into_iter().any(|sum| (sum - 1.0).abs() > ROUNDING)
        })
    }
}

/// Whether a sample of a column lies from 0 to 1.
pub(super) fn are_shares(sheet: &Sheet, column: usize) -> bool {
    let cells = sheet.numbers_on(column, spread(sheet.rows(), 30));
    cells.is_some_and(|mut cells| !cells.any(|x| (x - 0.5).abs() > 0.5001))
}

/// Numbers names in the order in which they are first seen.
#[derive(Default)]
struct Numbering {
    names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Numbering {
    fn number(&mut self, key: &str, name: &str) -> usize {
        *self.numbers.entry(key.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }
}
