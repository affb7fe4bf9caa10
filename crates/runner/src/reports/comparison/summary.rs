//! Each method against each baseline, over all data sets.

use anyhow::Result;
use secateur_report::{Cell, Column, Table};

use super::errors::{full_name, short_name};
use super::grid::Grid;
use crate::reports::Report;
use crate::reports::across::{ScoreTable, Standing};
use crate::reports::wording::{decimal_cell, series};

pub fn add(report: &mut Report, grid: &Grid, errors: &ScoreTable) -> Result<()> {
    if !grid.has_rivals() {
        return Ok(());
    }
    report.page.heading("Over all data sets");
    if grid.noun() == "loss" {
        report.announce("The data sets have different metrics. So that all are losses, a gain counts by what it lacks of 1.");
    }
    report.feature(against(grid, errors, 0)?);
    for baseline in 1..grid.baselines.len() {
        report.page.table(against(grid, errors, baseline)?);
    }
    if grid.variants().count() > 1 {
        report.page.table(by_variant(grid, errors)?);
    }
    Ok(())
}

/// `position` is the baseline's place among the baselines.
fn against(grid: &Grid, errors: &ScoreTable, position: usize) -> Result<Table> {
    let baseline = grid.baselines[position];
    let (name, tests) = (grid.label(baseline), grid.tests());
    let (noun, better) = (grid.noun(), grid.better());
    let problems = if grid.rows.len() == errors.rows.len() {
        format!("{} data sets", grid.rows.len())
    } else {
        format!("{} pairs of a data set and a variant", grid.rows.len())
    };
    let caption = format!(
        "Each method against {name}. The change in test {noun} is {}, with the median beside it. The \
         counts say on how many of the {problems} it is {better}, and on how many it is significantly better or worse, by {}.",
        errors.effect_meaning(),
        series(tests.iter().map(|&test| full_name(&grid.rows, test)))
    );
    let mut columns = vec![Column::left("Method")];
    columns.extend(
        ["Members", "Change", "Median", if better == "lower" { "Lower" } else { "Higher" }]
            .map(Column::right),
    );
    for &test in &tests {
        let title = |side| Column::right(format!("{side} ({})", short_name(test)));
        columns.extend(["Better", "Worse"].map(title));
    }
    let mut table = Table::new(format!("against {name}"), caption, columns);
    for method in 0..grid.methods.len() {
        let mut cells = vec![grid.label(method).into(), decimal_cell(grid.size(method), 1)];
        if method != baseline {
            let duel = errors.duel(method, baseline)?;
            cells.extend(duel.effect_cells());
            let mut lower = 0;
            for (_, rows) in grid.variants() {
                lower += grid.errors(rows).duel(method, baseline)?.wins;
            }
            cells.push(lower.into());
            for &test in &tests {
                let standings =
                    || grid.rows.iter().map(|row| row.entries[method].versus[position].by(test).1);
                let count =
                    |side| Cell::from(standings().filter(|&standing| standing == side).count());
                cells.extend([Standing::Better, Standing::Worse].map(count));
            }
        }
        table.push(cells);
    }
    Ok(table)
}

fn by_variant(grid: &Grid, errors: &ScoreTable) -> Result<Table> {
    let baseline = grid.baselines[0];
    let caption = format!(
        "The change in test {} from {} under each variant: {}, with the median in brackets.",
        grid.noun(),
        grid.label(baseline),
        errors.effect_meaning()
    );
    let (mut columns, tables) = grid.by_variant();
    columns.insert(0, Column::left("Method"));
    let mut table = Table::new("variants", caption, columns);
    for method in (0..grid.methods.len()).filter(|&method| method != baseline) {
        let mut cells = vec![grid.label(method).into()];
        for errors in &tables {
            cells.push(errors.duel(method, baseline)?.effect_cell());
        }
        table.push(cells);
    }
    Ok(table)
}
