//! Chooses the inputs, setting aside columns that name rows and do not describe them.

use std::fmt;

use anyhow::{Result, bail};
use secateur_table::{Column, Labels, Table, Values, quoted};

use super::RoleColumns;

/// Below this many distinct values, nothing is taken for an identifier.
const FEWEST_IDENTIFIERS: usize = 10;

/// A column that was left out though the user did not ask for it. Displays as a note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetAside {
    /// The column's name.
    pub name: String,
    /// Why it was left out.
    pub reason: Reason,
}

/// Why a column was set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It holds no value.
    Empty,
    /// It counts the rows, or is called an identifier and hardly repeats.
    Identifier,
    /// Pandas stored it as the index of its frame.
    Index,
    /// It is text with this many distinct values, which hardly repeat.
    Text(usize),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "it is empty"),
            Self::Identifier => {
                write!(f, "it looks like an identifier; name it as numeric to use it")
            }
            Self::Index => write!(
                f,
                "it is the index of a pandas frame; name it as numeric or categorical to use it"
            ),
            Self::Text(levels) => write!(
                f,
                "its {levels} distinct values look like identifiers or free text; name it \
                 as categorical to use it"
            ),
        }
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "column {} is left out: {}", quoted(&self.name), self.reason)
    }
}

/// The input columns, all of them fit to encode, and those that were set aside.
pub(super) fn choose_inputs(
    table: &Table,
    named: &RoleColumns,
) -> Result<(Vec<usize>, Vec<SetAside>)> {
    let (mut inputs, mut set_aside) = (Vec::new(), Vec::new());
    for (index, column) in table.columns().iter().enumerate() {
        if !named.categorical.contains(&index) && !named.numeric.contains(&index) {
            if index == named.target || named.group == Some(index) || named.drop.contains(&index) {
                continue;
            }
            let reason = screen(column, index == 0, table.rows());
            if let Some(reason) = reason.filter(|_| named.time != Some(index)) {
                set_aside.push(SetAside { name: column.name.clone(), reason });
                continue;
            }
        }
        if !matches!(column.values, Values::Text(_) | Values::Times(..)) {
            if named.categorical.contains(&index) {
                bail!(table.column_error(index, "it is named as categorical, so give it as text"));
            }
            table.numbers(index).map_err(|mut error| {
                error.message += " (or name the column as categorical, or drop it)";
                error
            })?;
        }
        inputs.push(index);
    }
    if inputs.is_empty() {
        let reasons: String = set_aside.iter().map(|column| format!("; {column}")).collect();
        bail!(table.error(format!("no column is left as an input{reasons}")));
    }
    Ok((inputs, set_aside))
}

fn screen(column: &Column, is_first: bool, rows: usize) -> Option<Reason> {
    let filled = rows - column.values.missing();
    match &column.values {
        _ if filled == 0 => Some(Reason::Empty),
        _ if column.is_index => Some(Reason::Index),
        Values::Text(labels) => {
            let levels = labels.levels().len();
            let hardly_repeats = levels >= FEWEST_IDENTIFIERS && 2 * levels > filled;
            hardly_repeats.then_some(Reason::Text(levels))
        }
        Values::Numbers(numbers) if rows >= FEWEST_IDENTIFIERS => {
            let counts_rows = [0.0, 1.0].contains(&numbers[0])
                && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
            let identifies = is_called_identifier(&column.name)
                && numbers.iter().all(|number| number.fract() == 0.0)
                && 2 * Labels::from_numbers(numbers).levels().len() > rows;
            ((is_first && counts_rows) || identifies).then_some(Reason::Identifier)
        }
        Values::Numbers(_) | Values::Times(..) | Values::Mixed { .. } => None,
    }
}

/// Matches `id`, `index`, `patient_id`, `ID number` and `PassengerId`, but not `acid`.
fn is_called_identifier(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    let ends_camel_case =
        |end| name.strip_suffix(end).is_some_and(|r| r.ends_with(char::is_lowercase));
    name.eq_ignore_ascii_case("index")
        || words.any(|word| word.eq_ignore_ascii_case("id"))
        || ["Id", "ID"].into_iter().any(ends_camel_case)
}
