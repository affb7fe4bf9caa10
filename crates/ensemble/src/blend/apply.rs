//! Finds a blend's members among new predictions, and combines them.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use ndarray::{Array2, ArrayView3, Axis};
use secateur_core::{Classes, Target};
use secateur_pruning::{Combined, Error, Problem};
use secateur_table::{Options, Reading, SummaryRows, Table, listed, quoted};

use super::{Blend, Member, PredictionKind};
use crate::predictions::shares::ByClass;
use crate::predictions::sheet::Sheet;
use crate::predictions::{Arrays, Held, explain};

impl Blend {
    /// How to read a table for this blend: every row, and the columns that it may use.
    pub fn options(&self, mut reading: Reading) -> Options {
        reading.summary_rows.get_or_insert(SummaryRows::Keep);
        let members = &self.contents.members;
        let names = || members.iter().map(|member| member.name.clone());
        let others = |member| self.layouts(member).into_iter().flatten().flatten();
        let only = names().chain(members.iter().flat_map(others)).collect();
        Options {
            reading,
            text: names().filter(|_| self.contents.predictions == PredictionKind::Labels).collect(),
            only: self.contents.numbered_columns.is_none().then_some(only),
            keep_empty_rows: true,
            ..Options::default()
        }
    }

    /// Combines the members' predictions in a table that was read with [`options`](Self::options).
    pub fn predict(&self, table: Table) -> Result<Combined> {
        let sheet = Sheet::of_table(table);
        self.check_width(&sheet)?;
        self.combine(sheet)
    }

    /// Combines the members' predictions in arrays.
    pub fn predict_arrays(&self, arrays: Arrays) -> Result<Combined> {
        let has_names = arrays.names.is_some();
        let sheet = Sheet::of_arrays("predictions", arrays)?;
        if !has_names {
            self.check_width(&sheet)?;
        }
        self.combine(sheet)
    }

    /// Among other columns, a position is another member.
    fn check_width(&self, sheet: &Sheet) -> Result<()> {
        if let Some(width) = self.contents.numbered_columns.filter(|_| sheet.is_numbered()) {
            let found = sheet.numbered_width();
            let problem = format!(
                "it has {found} numbered columns, but the members were selected among {width}; \
                 give the same columns"
            );
            ensure!(found == width, sheet.error(problem));
        }
        Ok(())
    }

    fn combine(&self, sheet: Sheet) -> Result<Combined> {
        let (origin, rows) = (sheet.origin.clone(), sheet.rows());
        let names: Vec<String> = self.members().map(|(name, _)| name.into()).collect();
        let held = self.read(sheet)?;
        let predictions = held.view(self.classes());
        let check = || match &held {
            Held::Values(values) if !values.iter().all(|value| value.is_finite()) => {
                let mut faults = values.indexed_iter().filter(|(_, value)| !value.is_finite());
                faults.next().map_or(Ok(()), |((member, row), &value)| {
                    Err(Error::BadPrediction { member, row, value, expected: "finite" })
                })
            }
            Held::Probabilities(cube) if rows > 0 => {
                let target = Target::Classes { labels: &vec![0; rows], count: cube.dim().2 };
                Problem::new(predictions.reborrow(), target).map(drop)
            }
            _ => Ok(()),
        };
        let combined = check().and_then(|()| self.selection().predict(predictions));
        let combined = combined.map_err(|error| explain(error, &names, &origin))?;
        if let Combined::Values(values) = &combined
            && let Some(row) = values.iter().position(|value| !value.is_finite())
        {
            bail!("{}, {}: the predictions are too large to add", origin.source, origin.place(row));
        }
        Ok(combined)
    }

    fn read<'a>(&self, sheet: Sheet<'a>) -> Result<Held<'a>> {
        let members = &self.contents.members;
        let exact: HashMap<&str, usize> = sheet.names.iter().map(String::as_str).zip(0..).collect();
        ensure!(exact.len() == sheet.width(), sheet.error("two columns have the same name"));
        let find = |name: &str| exact.get(name).copied().or_else(|| sheet.find(name));
        let by_class = |member: &Member| -> Option<ByClass> {
            let find =
                |name: &Option<String>| name.as_deref().map_or(Some(None), |n| find(n).map(Some));
            self.layouts(member).iter().find_map(|names| names.iter().map(find).collect())
        };
        let lacks = |member: &&Member| by_class(member).is_none() && find(&member.name).is_none();
        if let Some(first) = members.iter().find(lacks) {
            let lacking = listed(members.iter().filter(lacks).map(|member| &member.name));
            let columns = match self.layouts(first).first() {
                Some(columns) if self.contents.predictions == PredictionKind::Probabilities => {
                    format!("; {} needs {}", quoted(&first.name), listed(columns.iter().flatten()))
                }
                _ => String::new(),
            };
            bail!(sheet.error(format!("the predictions lack the members {lacking}{columns}")));
        }
        let by_class: Option<Vec<ByClass>> = members.iter().map(by_class).collect();
        let named: Option<Vec<usize>> = members.iter().map(|member| find(&member.name)).collect();
        let mut used: Vec<usize> = match &by_class {
            Some(columns) => columns.iter().flatten().flatten().copied().collect(),
            None => named.clone().unwrap_or_default(),
        };
        used.sort_unstable();
        if let Some(pair) = used.windows(2).find(|pair| pair[0] == pair[1]) {
            bail!(sheet.column_error(
                pair[0],
                "it fits the names of two members; give each its own column"
            ));
        }
        match (self.classes(), sheet.cube(), by_class, named) {
            (_, Some(cube), _, Some(named)) => self.select(&sheet, cube, &named),
            (Some(classes), _, Some(columns), _) => sheet.probabilities(&columns, classes.count()),
            (Some(classes), _, _, Some(named)) => self.labels(&sheet, &named, classes),
            (None, _, _, Some(named)) => Ok(Held::Values(sheet.into_matrix(&named)?)),
            _ => bail!(sheet.error("some members have probabilities, and others only labels")),
        }
    }

    /// The ways in which a member's columns of probabilities may be named, class by class.
    fn layouts(&self, Member { name, columns, .. }: &Member) -> Vec<Vec<Option<String>>> {
        let Some(classes) = &self.contents.classes else { return Vec::new() };
        let stored = classes.iter().map(|class| columns.get(class).cloned());
        let usual = |classes: &Vec<String>| {
            classes.iter().map(|class| Some(format!("{name}:{class}"))).collect()
        };
        let stored = (!columns.is_empty()).then(|| stored.collect());
        stored.into_iter().chain(self.contents.codes.iter().chain([classes]).map(usual)).collect()
    }

    fn select<'a>(
        &self,
        sheet: &Sheet,
        cube: ArrayView3<f64>,
        named: &[usize],
    ) -> Result<Held<'a>> {
        let (found, count) = (cube.dim().2, self.classes().map(Classes::count));
        let expected = count.map_or("regression".into(), |count| format!("{count} classes"));
        let problem = format!("probabilities for {found} classes do not suit {expected}");
        ensure!(count == Some(found), sheet.error(problem));
        Ok(Held::Probabilities(cube.select(Axis(0), named).into()))
    }

    fn labels<'a>(&self, sheet: &Sheet, columns: &[usize], classes: &Classes) -> Result<Held<'a>> {
        let codes = self
            .contents
            .codes
            .clone()
            .filter(|_| self.contents.predictions == PredictionKind::Labels);
        let codes = codes.map(Classes::named);
        let cells: Vec<_> =
            columns.iter().map(|&c| sheet.complete_labels(c)).collect::<Result<_>>()?;
        let levels = || cells.iter().flat_map(|cells| &cells.levels);
        let are_all_in =
            |classes: &Classes| levels().all(|level| classes.position(level).is_some());
        let known = codes.as_ref().filter(|codes| are_all_in(codes) || !are_all_in(classes));
        let known = known.unwrap_or(classes);
        let mut labels = Vec::with_capacity(columns.len() * sheet.rows());
        for (&column, cells) in columns.iter().zip(&cells) {
            if let Some((row, label)) = cells.first_outside(known) {
                let problem =
                    format!("{label} is not one of the classes {}", listed(known.names()));
                bail!(sheet.cell_error(row, column, problem));
            }
            labels.extend(cells.among(known));
        }
        Ok(Held::Labels(Array2::from_shape_vec((columns.len(), sheet.rows()), labels)?))
    }
}
