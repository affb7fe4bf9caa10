//! Each method against each baseline, over all data sets.

use anyhow::Result;
use secateur_report::{Cell, Column, Table};

use super::errors::{full_name, short_name};
use super::scoreboard::Scoreboard;
use crate::reports::Report;
use crate::reports::across::{ScoreTable, Standing};
use crate::reports::wording::{and_list, decimal_cell};

pub fn add(report: &mut Report, board: &Scoreboard, errors: &ScoreTable) -> Result<()> {
    if !board.has_rivals() {
        return Ok(());
    }
    report.page.heading("Over all data sets");
    if board.noun() == "loss" {
        report.announce("The data sets have different metrics. So that all are losses, a gain counts by what it lacks of 1.");
    }
    report.feature(against(board, errors, 0)?);
    for baseline in 1..board.baselines.len() {
        report.page.table(against(board, errors, baseline)?);
    }
    if board.variants().count() > 1 {
        report.page.table(by_variant(board, errors)?);
    }
    Ok(())
}

/// `position` is the baseline's place among the baselines.
fn against(board: &Scoreboard, errors: &ScoreTable, position: usize) -> Result<Table> {
    let baseline = board.baselines[position];
    let (name, tests) = (board.label(baseline), board.tests());
    let (noun, better) = (board.noun(), board.better());
    let scenarios = if board.rows.len() == errors.rows.len() {
        format!("{} data sets", board.rows.len())
    } else {
        format!("{} pairs of a data set and a variant", board.rows.len())
    };
    let caption = format!(
        "Each method against {name}. The change in test {noun} is {}, with the median beside it. The \
         counts say on how many of the {scenarios} it is {better}, and on how many it is significantly better or worse, by {}.",
        errors.effect_meaning(),
        and_list(tests.iter().map(|&test| full_name(&board.rows, test)))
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
    for method in 0..board.methods.len() {
        let mut cells = vec![board.label(method).into(), decimal_cell(board.size(method), 1)];
        if method != baseline {
            let duel = errors.duel(method, baseline)?;
            cells.extend(duel.effect_cells());
            let mut lower = 0;
            for (_, rows) in board.variants() {
                lower += board.errors(rows).duel(method, baseline)?.wins;
            }
            cells.push(lower.into());
            for &test in &tests {
                let standings =
                    || board.rows.iter().map(|row| row.entries[method].versus[position].by(test).1);
                let count =
                    |side| Cell::from(standings().filter(|&standing| standing == side).count());
                cells.extend([Standing::Better, Standing::Worse].map(count));
            }
        }
        table.push(cells);
    }
    Ok(table)
}

fn by_variant(board: &Scoreboard, errors: &ScoreTable) -> Result<Table> {
    let baseline = board.baselines[0];
    let caption = format!(
        "The change in test {} from {} under each variant: {}, with the median in brackets.",
        board.noun(),
        board.label(baseline),
        errors.effect_meaning()
    );
    let (mut columns, tables) = board.by_variant();
    columns.insert(0, Column::left("Method"));
    let mut table = Table::new("variants", caption, columns);
    for method in (0..board.methods.len()).filter(|&method| method != baseline) {
        let mut cells = vec![board.label(method).into()];
        for errors in &tables {
            cells.push(errors.duel(method, baseline)?.effect_cell());
        }
        table.push(cells);
    }
    Ok(table)
}
