//! A table as a learning problem: inputs, a target and perhaps groups.

mod copies;
mod screening;
pub(crate) mod target;
mod warnings;

use std::path::Path;

use anyhow::{Result, bail};
use secateur_core::split::Layout;
use secateur_core::{Task, Truth, pick};
use secateur_table::{Options, Reading, Table, Values, listed, quoted};

pub use screening::{Reason, SetAside};

/// Fewer rows, or groups, cannot be split for testing, selection and tuning in turn.
const FEWEST_UNITS: usize = 5;

/// What the user says about the columns of a file, in a config or on the command line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    /// The column to predict.
    pub target: String,
    /// The task. By default it is told from the target.
    pub task: Option<Task>,
    /// Inputs to read as levels, even if they are digits or look like identifiers.
    pub categorical: Vec<String>,
    /// Inputs to read as numbers, even if they look like identifiers.
    pub numeric: Vec<String>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// A column whose equal rows stay together in every split; an input only if also named as one.
    pub group: Option<String>,
    /// A column of dates or numbers by which test rows are later than training rows. It is an input too.
    pub time: Option<String>,
    /// How to read the file.
    pub reading: Reading,
}

impl Roles {
    /// This column as the target, and all others as inputs.
    pub fn target(name: &str) -> Self {
        Self { target: name.into(), ..Self::default() }
    }
}

/// The rows of a file that have a target.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The input columns alone, ready for an [`Encoder`](secateur_table::Encoder).
    pub inputs: Table,
    /// The target's name as the file spells it.
    pub target_name: String,
    /// The target of each row.
    pub target: Truth,
    /// The group of each row, counted from 0.
    pub groups: Option<Vec<usize>>,
    /// The time of each row, if splits follow it.
    pub times: Option<Vec<f64>>,
    /// How many rows were left out for want of a target.
    pub rows_without_target: usize,
    /// Why this task was assumed, if the user named none and the target suits either.
    pub assumed: Option<String>,
    /// Columns that were left out though the user did not ask for it.
    pub set_aside: Vec<SetAside>,
}

impl Dataset {
    /// Reads a file and gives its columns their roles.
    pub fn read(path: &Path, roles: &Roles) -> Result<Self> {
        let classes = (roles.task == Some(Task::Classification)).then_some(&roles.target);
        let options = Options {
            text: roles.categorical.iter().chain(&roles.group).chain(classes).cloned().collect(),
            target: Some(roles.target.clone()),
            reading: roles.reading.clone(),
            ..Options::default()
        };
        Self::new(Table::read_with(path, &options)?, roles)
    }

    /// Gives the columns of a table their roles. Categorical ones must be text in it.
    pub fn new(mut table: Table, roles: &Roles) -> Result<Self> {
        let named = RoleColumns::find(&table, roles)?;
        for &column in &named.numeric {
            table.convert_to_numbers(column)?;
        }
        let target_name = table.columns()[named.target].name.clone();
        let cells = &table.columns()[named.target].values;
        let rows: Vec<_> = (0..table.rows()).filter(|&row| !cells.is_missing(row)).collect();
        if rows.is_empty() {
            bail!(table.column_error(named.target, "no row has a value for the target"));
        }
        let rows_without_target = table.rows() - rows.len();
        let (target, assumed) = target::read(&table, named.target, &rows, named.task)?;
        let groups = named.group.map(|group| read_groups(&table, group, &rows)).transpose()?;
        let times = named.time.map(|time| read_times(&table, time, &rows)).transpose()?;

        let (inputs, set_aside) = screening::choose_inputs(&table, &named)?;
        table.keep_columns(&inputs);
        if rows.len() < table.rows() {
            table.keep_rows(&rows)?;
        }
        let inputs = table;
        Ok(Self {
            inputs,
            target_name,
            target,
            groups,
            times,
            rows_without_target,
            assumed,
            set_aside,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    /// What a split of the rows must respect.
    pub fn layout(&self) -> Layout<'_> {
        self.times
            .as_deref()
            .map_or(Layout::of(self.target.view(), self.groups.as_deref()), Layout::Timed)
    }

    /// The task, and the target's range or classes, in words.
    pub fn describe_target(&self) -> String {
        match &self.target {
            Truth::Values(values) => format!("regression, {}", range(values)),
            Truth::Classes { classes, .. } => {
                format!("classification into {}", listed(classes.names()))
            }
        }
    }

    /// Refuses a data set that is too small to learn from and test on.
    pub fn check_size(&self) -> Result<()> {
        let unit = match self.layout() {
            Layout::Timed(_) => "distinct times",
            Layout::Grouped(_) | Layout::StratifiedGroups { .. } => "groups",
            _ => "rows with a target",
        };
        let units = self.layout().units();
        if units < FEWEST_UNITS {
            bail!(self.inputs.error(format!(
                "at least {FEWEST_UNITS} {unit} are needed, and there are {units}"
            )));
        }
        Ok(())
    }

    /// All that was passed over or assumed, a sentence each, for the user to see.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.inputs.notes().to_vec();
        if self.inputs.row_names().is_some() {
            notes.push("the unnamed column of row names is not an input".into());
        }
        if self.rows_without_target > 0 {
            notes.push(format!(
                "left out {} of {} rows, which have no {}",
                self.rows_without_target,
                self.rows_without_target + self.rows(),
                quoted(&self.target_name)
            ));
        }
        for column in self.inputs.columns() {
            if let Values::Text(labels) = &column.values
                && let Some([a, b]) = labels.lookalikes().map(|pair| pair.map(quoted))
            {
                notes.push(format!(
                    "column {} has {a} and {b} as separate levels",
                    quoted(&column.name)
                ));
            }
        }
        notes.extend(self.set_aside.iter().map(SetAside::to_string));
        notes.extend(self.assumed.clone());
        notes
    }
}

/// The smallest and the largest of the numbers that are not missing, in words.
pub fn range(numbers: &[f64]) -> String {
    let end =
        |pick: fn(f64, f64) -> f64| format!("{:?}", numbers.iter().copied().fold(f64::NAN, pick));
    let (low, high) = (end(f64::min), end(f64::max));
    format!("from {} to {}", low.trim_end_matches(".0"), high.trim_end_matches(".0"))
}

/// [`Roles`] as column indices.
struct RoleColumns {
    target: usize,
    task: Option<Task>,
    group: Option<usize>,
    time: Option<usize>,
    categorical: Vec<usize>,
    numeric: Vec<usize>,
    drop: Vec<usize>,
}

impl RoleColumns {
    fn find(table: &Table, roles: &Roles) -> Result<Self> {
        let find_all = |names: &[String]| -> Result<Vec<_>, _> {
            names.iter().map(|name| table.index(name)).collect()
        };
        let mut named = Self {
            target: table.index(&roles.target)?,
            task: roles.task,
            group: roles.group.as_ref().map(|name| table.index(name)).transpose()?,
            time: roles.time.as_ref().map(|name| table.index(name)).transpose()?,
            categorical: find_all(&roles.categorical)?,
            numeric: find_all(&roles.numeric)?,
            drop: find_all(&roles.drop)?,
        };
        if named.task != Some(Task::Regression) && named.categorical.contains(&named.target) {
            named.task = Some(Task::Classification);
            named.categorical.retain(|&column| column != named.target);
        }
        let exclusive = [
            ("the target", &[named.target][..]),
            ("categorical", &named.categorical),
            ("numeric", &named.numeric),
            ("dropped", &named.drop),
        ];
        for (index, (role, columns)) in exclusive.iter().enumerate() {
            for (other, others) in &exclusive[index + 1..] {
                if let Some(&both) = columns.iter().find(|column| others.contains(column)) {
                    bail!(
                        table.column_error(both, format!("it cannot be both {role} and {other}"))
                    );
                }
            }
        }
        Ok(named)
    }
}

fn read_groups(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<usize>> {
    let labels = table.labels(column)?.select(rows);
    let group = |(code, &row): (Option<usize>, &usize)| {
        code.ok_or_else(|| {
            table.cell_error(row, column, "the row has no group; give it one").into()
        })
    };
    labels.codes().zip(rows).map(group).collect()
}

fn read_times(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<f64>> {
    let times = match table.is_mostly_numbers(column) {
        true => table.numbers(column)?,
        false => table.times(column)?.1,
    };
    if let Some(&row) = rows.iter().find(|&&row| times[row].is_nan()) {
        bail!(table.cell_error(row, column, "the row has no time; give it one"));
    }
    Ok(pick(&times, rows))
}
