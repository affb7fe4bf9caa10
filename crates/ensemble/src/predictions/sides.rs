//! Sorts the columns by their roles, and brings predictions and target onto the same rows.

use anyhow::{Result, bail, ensure};
use secateur_core::pick;

use super::sheet::{ROW_NAMES, Sheet};
use super::{PredictionRoles, ids};

/// The predictions and the target, row for row.
pub(super) struct Sides<'a> {
    pub predictions: Sheet<'a>,
    truth: Option<Sheet<'a>>,
    /// The target's column in [`truth`](Self::truth).
    pub target: usize,
    /// The columns that may be members.
    pub members: Vec<usize>,
    /// The columns that have no role.
    pub left_out: Vec<usize>,
    pub groups: Option<Vec<usize>>,
}

impl<'a> Sides<'a> {
    pub fn new(
        predictions: Sheet<'a>,
        truth: Option<Sheet<'a>>,
        roles: &PredictionRoles,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let target = target_in(truth.as_ref().unwrap_or(&predictions), roles)?;
        let mut left_out: Vec<usize> =
            roles.drop.iter().map(|name| predictions.index(name)).collect::<Result<_>>()?;
        let vouched: Vec<usize> =
            roles.member.iter().map(|name| predictions.index(name)).collect::<Result<_>>()?;
        let is_index = |column: &usize| predictions.is_index(*column) && !vouched.contains(column);
        left_out.extend((0..predictions.width()).filter(is_index));

        let own_target = truth.is_none().then_some(target);
        let named = [&roles.id, &roles.group].into_iter().flatten();
        let taken: Vec<usize> =
            named.filter_map(|name| predictions.find(name)).chain(own_target).collect();
        let is_free = |column: &usize| !left_out.contains(column) && !taken.contains(column);
        let members = (0..predictions.width()).filter(is_free).collect();
        left_out.extend(predictions.has_row_names().then_some(ROW_NAMES));

        let mut sides = Self { predictions, truth, target, members, left_out, groups: None };
        let id = sides.pair_rows(roles, notes)?;
        sides.keep_rows_with_a_target(notes)?;
        sides.drop_copy_of_target(&vouched);
        if let Some(column) = id {
            sides.sort_by_id(column)?;
        }
        if let Some(name) = &roles.group {
            let has_it = |sheet: &&Sheet| sheet.find(name).is_some();
            let sheet = sides.truth.as_ref().filter(has_it).unwrap_or(&sides.predictions);
            sides.groups = Some(ids::ranks(&sheet.complete_labels(sheet.index(name)?)?));
        }
        Ok(sides)
    }

    /// The sheet that holds the target.
    pub fn truth(&self) -> &Sheet<'a> {
        self.truth.as_ref().unwrap_or(&self.predictions)
    }

    /// Gives the predictions' column of ids, if there is one.
    fn pair_rows(
        &mut self,
        roles: &PredictionRoles,
        notes: &mut Vec<String>,
    ) -> Result<Option<usize>> {
        let (predictions, id) = (&mut self.predictions, roles.id.as_deref());
        let ours = id.and_then(|id| ids::column(predictions, id));
        let theirs = id.zip(self.truth.as_ref()).and_then(|(id, truth)| ids::column(truth, id));
        if let Some(id) = id
            && !id.is_empty()
            && [ours, theirs].iter().all(|column| column.is_none_or(|c| c == ROW_NAMES))
        {
            predictions.index(id)?;
        }
        match (&mut self.truth, id, ours, theirs) {
            (Some(truth), _, Some(ours), Some(theirs)) => {
                leave_out_empty_rows(predictions, notes);
                ids::join((predictions, ours), (truth, theirs))?;
            }
            (_, Some(id), None, _) => ids::check_one_sided(predictions, id, false)?,
            (Some(truth), ..) => {
                if let Some(id) = id {
                    ids::check_one_sided(truth, id, truth.width() == 1)?;
                    let source = &truth.origin.source;
                    notes.push(format!("{source} has no ids, so its rows are taken in order"));
                }
                trim_empty_rows(predictions, truth.rows());
                trim_empty_rows(truth, predictions.rows());
                ids::check_positions(predictions, truth, self.target, roles.spelling)?;
            }
            (None, ..) => {}
        }
        Ok(ours)
    }

    /// Files often hold rows that have no target yet. In memory they are the caller's to remove.
    fn keep_rows_with_a_target(&mut self, notes: &mut Vec<String>) -> Result<()> {
        let truth = self.truth();
        let Some(table) = truth.table() else { return Ok(()) };
        let (cells, all) = (&table.columns()[self.target].values, truth.rows());
        let rows =
            Vec::from_iter((0..all).filter(|&row| !cells.is_missing(truth.origin.position(row))));
        let no_rows = || truth.column_error(self.target, "no row has a value for the target");
        ensure!(!rows.is_empty(), no_rows());
        if rows.len() < all {
            let lacking = all - rows.len();
            notes.push(format!("left out {lacking} of {all} rows, which have no target"));
            self.keep_rows(&rows);
        }
        Ok(())
    }

    /// A copy of the target would be the best member. In a file its name tells it, though a number
    /// is only a position. In memory the target may have no name of its own, so the cells must.
    fn drop_copy_of_target(&mut self, vouched: &[usize]) {
        let Some(truth) = &self.truth else { return };
        let name = &truth.names[self.target];
        let is_copy = |&column: &usize| {
            let cells = (self.predictions.labels(column), truth.labels(self.target));
            truth.table().is_some()
                || matches!(cells, (Ok(ours), Ok(theirs)) if ids::are_equal(&ours, &theirs))
        };
        let namesake = self.predictions.find(name).filter(|_| name.parse::<usize>().is_err());
        let copy = namesake.filter(|column| !vouched.contains(column)).filter(is_copy);
        self.members.retain(|&column| Some(column) != copy);
    }

    /// Rows in the order of their ids give the same folds however the table is sorted.
    fn sort_by_id(&mut self, column: usize) -> Result<()> {
        let ids = self.predictions.complete_labels(column)?;
        let ranks = ids::ranks(&ids);
        let mut rows: Vec<usize> = (0..ranks.len()).collect();
        rows.sort_by_key(|&row| ranks[row]);
        self.groups = (ids.levels.len() < rows.len()).then(|| pick(&ranks, &rows));
        self.keep_rows(&rows);
        Ok(())
    }

    fn keep_rows(&mut self, rows: &[usize]) {
        self.predictions.keep_rows(rows);
        self.truth.iter_mut().for_each(|truth| truth.keep_rows(rows));
    }
}

fn leave_out_empty_rows(sheet: &mut Sheet, notes: &mut Vec<String>) {
    let all = sheet.rows();
    sheet.keep_rows(&Vec::from_iter((0..all).filter(|&row| !sheet.is_empty_row(row))));
    if sheet.rows() < all {
        notes.push(format!(
            "left out {} of {all} rows, which have no predictions",
            all - sheet.rows()
        ));
    }
}

/// Keeps the first `rows` if the rest are empty, as spreadsheets leave some below a table.
fn trim_empty_rows(sheet: &mut Sheet, rows: usize) {
    if rows < sheet.rows() && (rows..sheet.rows()).all(|row| sheet.is_empty_row(row)) {
        sheet.keep_rows(&Vec::from_iter(0..rows));
    }
}

fn target_in(sheet: &Sheet, roles: &PredictionRoles) -> Result<usize> {
    if let Some(name) = &roles.target {
        return sheet.index(name);
    }
    let named = [&roles.id, &roles.group].into_iter().flatten();
    let taken: Vec<usize> = named.filter_map(|name| sheet.find(name)).collect();
    let free = (0..sheet.width()).filter(|&c| !taken.contains(&c) && !sheet.is_index(c));
    let [target] = Vec::from_iter(free)[..] else {
        let option = roles.spelling.name("target");
        bail!(sheet.error(format!("it has several columns; name the target with {option}")));
    };
    Ok(target)
}
