//! Pools out to another program, and its selections back.
//!
//! A pool's name ends in the checksum of all that decides it, so a selection that was made for
//! other members is never scored.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ndarray::s;
use secateur_core::Truth;
use secateur_ensemble::Pipeline;
use secateur_pruning::{Rule, Selection};
use secateur_report::File;
use secateur_table::{Options, Table, write_hastily};
use serde::Serialize;

use super::fold::Fold;
use super::plan::Plan;
use super::predicted::Predicted;
use super::store::{text, to_csv};
use crate::config::{Builder, EXTERNAL};
use crate::grouped::grouped;

/// The file that lists the exported pools.
pub const INDEX: &str = "pools.csv";

/// A row of [`INDEX`].
#[derive(Default, Serialize)]
struct Listed {
    pool: String,
    #[serde(with = "text")]
    dataset: String,
    repeat: usize,
    fold: usize,
    members: usize,
    keep: usize,
    /// Below 2^31, as R's seeds are.
    seed: u64,
}

pub fn index(plan: &Plan) -> Result<File> {
    let rows = plan.folds().map(|(scenario, position)| {
        let ensemble = plan.manifest.ensemble(scenario);
        Listed {
            pool: plan.pool_name(scenario, position),
            dataset: scenario.name.clone(),
            repeat: position.repeat + 1,
            fold: position.fold + 1,
            members: ensemble.members,
            keep: ensemble.keep,
            seed: Pipeline::method_seed(plan.fold_seed(scenario, position), EXTERNAL.0) >> 33,
        }
    });
    Ok(File { path: INDEX.into(), contents: to_csv(&Vec::from_iter(rows))? })
}

/// Writes the predictions that the pruners choose by, and those that they are scored on.
pub fn export(fold: &Fold, dir: &Path) -> Result<()> {
    let predicted = fold.predict(Builder::Candidates, &fold.tune()?)?;
    let folder = dir.join(fold.plan.pool_name(fold.scenario, fold.position));
    for (name, part) in [("selection.csv", predicted.selection()), ("test.csv", &predicted.test)] {
        let (path, contents) = (folder.join(name), table(part)?);
        match std::fs::read(&path) {
            Ok(old) if old == contents => {}
            Ok(old) if !contents.starts_with(&old) => {
                bail!("{} has changed since Secateur wrote it: move or delete it", path.display())
            }
            _ => write_hastily(&path, contents)?,
        }
    }
    Ok(())
}

/// The columns are as `secateur prune` reads them.
fn table(part: &Predicted) -> Result<Vec<u8>> {
    let (members, rows, _) = part.outputs.dim();
    let endings = match part.truth.classes() {
        Some(classes) => classes.names().iter().map(|class| format!(":{class}")).collect(),
        None => vec![String::new()],
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_field("y")?;
    part.groups.iter().try_for_each(|_| csv.write_field("group"))?;
    let names =
        (1..=members).flat_map(|member| endings.iter().map(move |end| format!("m{member}{end}")));
    csv.write_record(names)?;
    for row in 0..rows {
        match &part.truth {
            Truth::Values(values) => csv.write_field(format!("{:?}", values[row]))?,
            Truth::Classes { labels, classes } => csv.write_field(&classes.names()[labels[row]])?,
        }
        part.groups.iter().try_for_each(|groups| csv.write_field(groups[row].to_string()))?;
        csv.write_record(part.outputs.slice(s![.., row, ..]).iter().map(|x| format!("{x:?}")))?;
    }
    Ok(csv.into_inner()?)
}

/// A member's position and its weight, if the file gives one.
type Pick = (usize, Option<f64>);

/// The selections that came back, by the method's label and then by the pool's name.
#[derive(Default)]
pub struct Returned(BTreeMap<String, BTreeMap<String, Vec<Pick>>>);

impl Returned {
    /// Reads one method's file, which must have a selection for every pool of the study.
    pub fn read(&mut self, label: &str, path: &Path, plan: &Plan) -> Result<()> {
        ensure!(
            path.exists(),
            "there is no {}: `secateur run --export DIR` writes the pools to select from",
            path.display()
        );
        let text = ["pool", "member"].map(String::from).into();
        let table = Table::read_with(path, &Options { text, ..Options::default() })?;
        let (pool, member) = (table.index("pool")?, table.index("member")?);
        let weight = table.find("weight");
        let is_other =
            |column: &usize| ![Some(pool), Some(member), weight].contains(&Some(*column));
        if let Some(other) = (0..table.columns().len()).find(is_other) {
            bail!(
                table.column_error(other, "the columns are `pool`, `member` and perhaps `weight`")
            );
        }
        let (pools, members) = (table.labels(pool)?, table.labels(member)?);
        let weights = weight.map(|column| table.complete_numbers(column)).transpose()?;
        let rows = grouped((0..table.rows()).map(|row| (pools.get(row).unwrap_or(""), row)));

        let mut picks = BTreeMap::new();
        for (scenario, position) in plan.folds() {
            let (name, size) =
                (plan.pool_name(scenario, position), plan.manifest.ensemble(scenario).members);
            let rows = rows.get(name.as_str()).with_context(|| {
                table.error(format!(
                    "there is no selection for the pool {name} ({}). If the config or the data \
                     have changed, export the pools and select again",
                    Fold::place(scenario, position)
                ))
            })?;
            let pick = |&row: &usize| {
                // A bare number could count from 0 or from 1.
                let number = members.get(row).and_then(|name| name.strip_prefix('m')?.parse().ok());
                match number.filter(|number: &usize| (1..=size).contains(number)) {
                    Some(number) => Ok((number - 1, weights.as_ref().map(|weights| weights[row]))),
                    None => Err(table.cell_error(
                        row,
                        member,
                        format!("name a member from m1 to m{size}"),
                    )),
                }
            };
            picks.insert(name, rows.iter().map(pick).collect::<Result<_, _>>()?);
        }
        self.0.insert(label.to_owned(), picks);
        Ok(())
    }

    pub fn selection(&self, label: &str, pool: &str, rule: Rule) -> Result<Selection> {
        let picks = self.0.get(label).and_then(|picks| picks.get(pool));
        let (members, weights): (Vec<_>, Vec<_>) =
            picks.context("its selections were not read")?.iter().copied().unzip();
        Ok(picked(&members, Option::<Vec<_>>::from_iter(weights).as_deref(), rule))
    }
}

/// The selection that an outside pruner means by a list of members, each with its weight or else
/// all alike. A member that is listed again gets the sum of its weights.
pub fn picked(members: &[usize], weights: Option<&[f64]>, rule: Rule) -> Selection {
    let mut summed = indexmap::IndexMap::<usize, f64>::new();
    for (index, &member) in members.iter().enumerate() {
        *summed.entry(member).or_default() += weights.map_or(1.0, |weights| weights[index]);
    }
    let total = if weights.is_some() { 1.0 } else { members.len() as f64 };
    let weights = summed.values().map(|weight| weight / total).collect();
    Selection { weights, ..Selection::uniform(summed.into_keys(), rule) }
}
