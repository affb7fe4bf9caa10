//! How much the members differ from each other, before and after pruning.

use std::path::Path;

use anyhow::Result;
use secateur_report::number::significant;
use secateur_report::{Cell, Chart, Column, Document, Series, Table, panels};

use super::wording::{decimal_cell, figure};
use crate::config::MethodEntry;
use crate::grouped::grouped;
use crate::study::{Manifest, MeanDiversity, MemberPair, Record, Scenario};

/// The pruners that get a diagram on each scenario.
const MOST_PRUNERS: usize = 2;

pub fn add(page: &mut Document, manifest: &Manifest, dir: &Path) -> Result<()> {
    if !manifest.config.compare.diversity {
        return Ok(());
    }
    let (rows, pairs) = (MeanDiversity::read(dir)?, MemberPair::read(dir)?);
    page.heading("Diversity");
    let classes = table(
        "diversity-classes",
        "The members' diversity on the test rows, as means over their pairs: the share of rows on \
         which two disagree, the share on which both are wrong, Yule's Q and Cohen's kappa. \
         Diverse members have a high disagreement, and are low in the rest.",
        &["Disagreement", "Double fault", "Q", "Kappa"],
        manifest,
        &rows,
        |row| {
            let values = [row.disagreement, row.double_fault, row.q, row.kappa];
            row.disagreement.map(|_| values.map(share_cell).into())
        },
    );
    let numbers = table(
        "diversity-regression",
        "The members' diversity on the test rows: the mean correlation of two members' errors, and \
         the ambiguity, by which the MSE of their plain average is below their mean MSE.",
        &["Correlation", "Ambiguity"],
        manifest,
        &rows,
        |row| {
            let ambiguity = Cell::number(row.ambiguity?, significant(row.ambiguity?, 3));
            Some(vec![share_cell(row.correlation), ambiguity])
        },
    );
    [classes, numbers].into_iter().filter(|t| !t.is_empty()).for_each(|table| page.table(table));

    let pairs = grouped(pairs.iter().map(|pair| (&pair.dataset, pair)));
    let charts =
        |scenario: &Scenario| Some(diagrams(manifest, scenario, pairs.get(&scenario.name)?));
    let charts = Vec::from_iter(manifest.problems.iter().filter_map(charts).flatten());
    if !charts.is_empty() {
        let caption = "Kappa-error diagrams of the first fold. A point is a pair of members: diverse \
                       ones lie to the left, and accurate ones at the bottom. A large ensemble is \
                       shown by 45 of its members. The file kappa-error.csv has every method's pairs.";
        page.figure(figure(
            "kappa-error",
            caption,
            panels(&charts, if charts.len() > 4 { 4 } else { 2 }),
        ));
    }
    Ok(())
}

fn share_cell(value: Option<f64>) -> Cell {
    value.map(|value| decimal_cell(value, 3)).unwrap_or_default()
}

fn table(
    name: &str,
    caption: &str,
    measures: &[&str],
    manifest: &Manifest,
    rows: &[MeanDiversity],
    cells: impl Fn(&MeanDiversity) -> Option<Vec<Cell>>,
) -> Table {
    let mut columns = vec![Column::left("Data set"), Column::left("Method")];
    columns.extend(measures.iter().copied().map(Column::right));
    let mut table = Table::new(name, caption, columns);
    let rows = grouped(rows.iter().map(|row| (&row.dataset, row)));
    for scenario in &manifest.problems {
        let own = rows.get(&scenario.name).into_iter().flatten();
        for (index, (row, cells)) in own.filter_map(|row| Some((row, cells(row)?))).enumerate() {
            if index == 0 {
                table.rule();
            }
            table.push(
                [vec![manifest.title(scenario).into(), row.method.as_str().into()], cells].concat(),
            );
        }
    }
    table
}

/// Each of the first pruners over the pool that it chose from. Two in one would hide each other.
fn diagrams(manifest: &Manifest, scenario: &Scenario, pairs: &[&MemberPair]) -> Vec<Chart> {
    let cloud = |method: &MethodEntry| {
        let own = pairs.iter().filter(|pair| pair.method == method.label);
        let points = Vec::from_iter(own.map(|pair| (pair.kappa, 100.0 * pair.error)));
        (!points.is_empty()).then(|| Series::dots(&method.label, points))
    };
    let methods = &manifest.config.compare.methods;
    let named = |name| methods.iter().find(|method| method.name == name);
    let Some(pool) = named("unpruned").or(named("bagging")).and_then(cloud) else {
        return Vec::new();
    };
    let chart = Chart::new("Kappa", "Mean error of the pair (%)")
        .title(manifest.title(scenario))
        .series(pool);
    let pruners = methods.iter().filter(|method| !["unpruned", "bagging"].contains(&&*method.name));
    let pruned = pruners.filter_map(cloud).take(MOST_PRUNERS).map(|own| chart.clone().series(own));
    let charts = Vec::from_iter(pruned);
    if charts.is_empty() { vec![chart] } else { charts }
}
