//! The predictions of an ensemble that was trained elsewhere: numbers, probabilities or labels.
//!
//! Files, arrays and frames all pass through the same steps: the columns get their roles, the rows
//! are matched with the target's, the task is told, and the classes are matched. A guess that
//! changes the result stands only if the predictions bear it out.

mod arrays;
mod bookkeeping;
mod class_columns;
mod classes;
mod clues;
mod coded;
mod column_names;
mod direction;
mod evidence;
mod files;
mod ids;
mod meaning;
mod origin;
mod repeats;
mod roles;
pub(crate) mod shares;
pub(crate) mod sheet;
mod sides;
mod task;
mod verdict;

use anyhow::{Result, anyhow, bail, ensure};
use ndarray::{Array2, CowArray, Ix2, Ix3};
use secateur_core::{Classes, Task, Truth};
use secateur_pruning::{Error, MAX_MEMBERS, Predictions, Problem};
use secateur_table::quoted;

pub use self::arrays::{Arrays, Block, Cells};
use self::coded::Coded;
pub use self::files::PredictionFiles;
use self::origin::Origin;
pub use self::verdict::Verdict;

pub use self::roles::{PredictionRoles, Spelling};
use self::sheet::Sheet;
use self::sides::Sides;
use crate::partition::Partition;

/// Someone's ensemble on the rows that have a target.
pub struct PredictionTable<'a> {
    /// The members' names.
    pub names: Vec<String>,
    /// All that was passed over or assumed.
    pub notes: Vec<String>,
    pub(crate) members: Members<'a>,
    pub(crate) origin: Origin,
    /// The number of columns, if they have only their positions for names.
    pub(crate) numbered_columns: Option<usize>,
    pub(crate) spelling: Spelling,
    groups: Option<Vec<usize>>,
    /// The columns without a role, which may show that rows repeat.
    left_out: Vec<Coded>,
}

/// The members' predictions, members first.
pub(crate) enum Held<'a> {
    Values(CowArray<'a, f64, Ix2>),
    Probabilities(CowArray<'a, f64, Ix3>),
    Labels(Array2<usize>),
}

impl Held<'_> {
    pub fn view(&self, classes: Option<&Classes>) -> Predictions<'_> {
        match self {
            Self::Values(values) => Predictions::Values(values.view()),
            Self::Probabilities(cube) => Predictions::Probabilities(cube.view()),
            Self::Labels(labels) => {
                let classes = classes.map_or(0, Classes::count);
                Predictions::Labels { labels: labels.view(), classes }
            }
        }
    }
}

/// What was read of the members, and where.
pub(crate) struct Members<'a> {
    names: Vec<String>,
    pub held: Held<'a>,
    truth: Truth,
    /// The column of each member, if each has one.
    columns: Option<Vec<usize>>,
    /// What the members call each class, if not by its name.
    pub codes: Option<Classes>,
    /// For each member, the classes that it has columns of probabilities for, and their names.
    pub sources: Vec<Vec<(usize, String)>>,
}

impl<'a> Members<'a> {
    fn new(held: Held<'a>, truth: Truth) -> Self {
        Self { names: Vec::new(), held, truth, columns: None, codes: None, sources: Vec::new() }
    }
}

impl PredictionTable<'static> {
    /// Reads the files, tells what their columns hold, and [groups](Self::group_repeats) repeats.
    pub fn read(files: &PredictionFiles) -> Result<Self> {
        let mut notes = Vec::new();
        let (predictions, truth) = files.read(&mut notes)?;
        let mut table = Self::of_sheets(predictions, truth, &files.roles, notes)?;
        table.group_repeats();
        Ok(table)
    }
}

impl<'a> PredictionTable<'a> {
    /// Reads arrays as [`read`](PredictionTable::read) does files. Numbers are not copied unless
    /// rows or columns must be left out or moved.
    ///
    /// Call [`group_repeats`](Self::group_repeats) before anything splits the rows.
    pub fn of_arrays(
        predictions: Arrays<'a>,
        truth: Option<Arrays<'a>>,
        roles: &PredictionRoles,
    ) -> Result<Self> {
        let truth = truth.map(|truth| Sheet::of_arrays("y", truth)).transpose()?;
        Self::of_sheets(Sheet::of_arrays("predictions", predictions)?, truth, roles, Vec::new())
    }

    fn of_sheets(
        predictions: Sheet<'a>,
        truth: Option<Sheet<'a>>,
        roles: &PredictionRoles,
        mut notes: Vec<String>,
    ) -> Result<Self> {
        let mut sides = Sides::new(predictions, truth, roles, &mut notes)?;
        let (sheet, spelling) = (&sides.predictions, roles.spelling);
        ensure!(sheet.rows() > 0, Error::Empty { members: sides.members.len(), rows: 0 });
        let needs_classes = roles.classes.is_some() || sheet.cube().is_some();
        ensure!(
            !needs_classes || roles.task != Some(Task::Regression),
            "a regression has neither {} nor probabilities",
            spelling.name("classes")
        );
        let task = roles.task.or(needs_classes.then_some(Task::Classification));
        let is_numeric = task.map_or_else(
            || sides.truth().is_numeric(sides.target),
            |task| task == Task::Regression,
        );
        let target =
            is_numeric.then(|| complete_numbers(sides.truth(), sides.target)).transpose()?;
        bookkeeping::drop_counters(sheet, &mut sides.members, target.as_deref(), roles, &mut notes);
        ensure!(!sides.members.is_empty(), sheet.error("no column is left to be a member"));
        let task = match task {
            Some(task) => task,
            None => task::infer(&sides, target.as_deref(), roles, &mut notes)?,
        };

        let origin = sheet.origin.clone();
        let numbered_columns = sheet.is_numbered().then(|| sheet.numbered_width());
        let left_out = sides.left_out.iter().filter(|&&column| sheet.may_repeat(column));
        let left_out = left_out.filter_map(|&column| sheet.labels(column).ok()).collect();
        let groups = sides.groups.take();
        let mut members = match (task, target) {
            (Task::Regression, Some(target)) => read_values(sides, target, roles)?,
            _ => classes::ClassReader::new(&sides, roles)?.read(sides, &mut notes)?,
        };
        let names = std::mem::take(&mut members.names);
        let (source, count) = (&origin.source, names.len());
        ensure!(
            count <= MAX_MEMBERS,
            "{source}: {count} members are past the limit of {MAX_MEMBERS}"
        );
        Ok(Self { names, notes, members, origin, numbered_columns, spelling, groups, left_out })
    }

    /// Keeps rows that repeat together, with a note, unless the rows have groups already.
    pub fn group_repeats(&mut self) {
        let left_out = std::mem::take(&mut self.left_out);
        if self.groups.is_some() {
            return;
        }
        let target = self.truth().view();
        let found = (left_out.iter().find_map(|cells| repeats::by_column(cells, target)))
            .or_else(|| repeats::by_predictions(self.predictions(), target));
        if let Some(Partition { groups, count }) = found {
            self.notes.push(format!(
                "the {} rows are repeats of {count}, so repeats stay together in every split; \
                 {} can say which belong together",
                groups.len(),
                self.spelling.name("group")
            ));
            self.groups = Some(groups);
        }
    }

    /// Every member's prediction for every row.
    pub fn predictions(&self) -> Predictions<'_> {
        self.members.held.view(self.truth().classes())
    }

    /// The true answers.
    pub fn truth(&self) -> &Truth {
        &self.members.truth
    }

    /// The group of each row, if some must stay together.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// Each row's position in the table that was read.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.truth().view().rows()).map(|row| self.origin.position(row)).collect()
    }

    /// Each member's position among the columns that were read, if each has one column.
    pub fn columns(&self) -> Option<&[usize]> {
        self.members.columns.as_deref()
    }

    /// The pruning problem, or an error that names the member and the line at fault.
    pub fn problem(&self) -> Result<Problem<'_>> {
        let problem = Problem::new(self.predictions(), self.truth().view());
        (problem.and_then(|problem| problem.grouped(self.groups())))
            .map_err(|error| explain(error, &self.names, &self.origin))
    }
}

/// An error of the pruners in the words of the table.
pub(crate) fn explain(error: Error, names: &[String], origin: &Origin) -> anyhow::Error {
    let source = &origin.source;
    match error {
        Error::BadPrediction { member, row, value, expected } => {
            let (name, place) = (quoted(&names[member]), origin.place(row));
            anyhow!("{source}: member {name} gives {value:?} in {place}, which is not {expected}")
        }
        other => anyhow!("{source}: {other}"),
    }
}

fn complete_numbers(sheet: &Sheet, column: usize) -> Result<Vec<f64>> {
    let numbers = sheet.numbers(column)?.to_vec();
    match numbers.iter().position(|number| !number.is_finite()) {
        Some(row) if numbers[row].is_nan() => Err(sheet.missing(row, column)),
        Some(row) => Err(sheet.cell_error(row, column, "the number is not finite")),
        None => Ok(numbers),
    }
}

fn read_values<'a>(
    Sides { predictions: sheet, members: columns, .. }: Sides<'a>,
    target: Vec<f64>,
    roles: &PredictionRoles,
) -> Result<Members<'a>> {
    let is_text = |&&column: &&usize| !sheet.is_numeric(column) && sheet.numbers(column).is_err();
    if let Some(&column) = columns.iter().find(is_text) {
        let drop = roles.spelling.list("drop", &sheet.names_of(&[column]));
        let problem = "it holds text, not real numbers; if it is not a member, leave it out with";
        bail!(sheet.column_error(column, format!("{problem} {drop}")));
    }
    bookkeeping::check(&sheet, &columns, (Task::Regression, &target), roles)?;
    let names = sheet.names_of(&columns);
    let members = Members::new(Held::Values(sheet.into_matrix(&columns)?), Truth::Values(target));
    Ok(Members { names, columns: Some(columns), ..members })
}
