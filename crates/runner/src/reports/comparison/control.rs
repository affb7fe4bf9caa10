//! Each method against the control: by how much it differs, and whether that matters.

use std::collections::BTreeSet;

use anyhow::Result;
use secateur_report::{Cell, Document, Mark, Table};
use secateur_stats::{Rope, Scale, mean};

use super::cross_table::cross_table;
use super::row::ScenarioRow;
use super::scoreboard::Scoreboard;
use crate::config::Variant;
use crate::reports::Report;
use crate::reports::across::{Chances, Pairs, Ranks, ScoreKind, ScoreTable, ScoreUnit};
use crate::reports::wording::{caption_for, chance_cell, confidence, name_for, round_percent};

/// The default regions of practical equivalence: a share of a loss, and a difference of rates.
const SHARE: f64 = 0.05;
const POINT: f64 = 0.01;

/// The size of the region of practical equivalence, as [`ScoreUnit::rope`] takes it.
pub fn rope_size(board: &Scoreboard, unit: ScoreUnit) -> f64 {
    board.rope.unwrap_or(if unit.kind == ScoreKind::Loss { SHARE } else { POINT })
}

pub fn add(report: &mut Report, board: &Scoreboard, errors: &ScoreTable) -> Result<()> {
    let Some(control) = board.control else { return Ok(()) };
    let methods: Vec<usize> =
        (0..board.methods.len()).filter(|&i| i == control || board.methods[i].ranked).collect();
    let has_tests =
        errors.rows.len() > 1 || board.rows.iter().any(|row| row.test_to_train.is_some());
    if methods.len() < 2 || !has_tests {
        return Ok(());
    }
    let page = &mut report.page;
    page.heading(format!("Is it as good as {}?", board.label(control)));
    page.paragraph(
        "A p-value cannot show that two methods are equal. The intervals and the Bayesian tests can: \
         they tell whether a difference is too small to matter.",
    );
    let position = methods.iter().position(|&method| method == control);
    if errors.rows.len() == 1 {
        for row in &board.rows {
            if board.rows.len() > 1 {
                page.paragraph(format!("On {}:", row.scenario.name));
            }
            let Some(folds) = board.folds(row) else { continue };
            let size = fold_rope(board, &folds, control);
            page.paragraph(format!(
                "A method counts as equivalent to {} within {}.",
                board.label(control),
                region(board, row)
            ));
            add_tests(page, board, &folds.select(&methods), position, Some(size))?;
        }
        return Ok(());
    }
    // A loss of zero leaves the data sets without a common unit for the region.
    let has_unit = errors.unit.scale == Scale::Log || errors.unit.kind != ScoreKind::Loss;
    add_tests(
        page,
        board,
        &errors.select(&methods),
        position,
        has_unit.then(|| rope_size(board, errors.unit)),
    )?;
    let others: Vec<usize> = methods.into_iter().filter(|&method| method != control).collect();
    for (variant, rows) in
        board.variants().filter(|(_, rows)| rows.iter().any(|row| row.test_to_train.is_some()))
    {
        page.table(by_dataset(board, variant, rows, &others, control));
    }
    Ok(())
}

fn add_tests(
    page: &mut Document,
    board: &Scoreboard,
    scores: &ScoreTable,
    control: Option<usize>,
    rope: Option<f64>,
) -> Result<()> {
    let ranks = Ranks::new(scores, board.alpha)?;
    let mut pairs = Pairs::after(&ranks, control)?;
    if let Some(size) = rope {
        pairs = pairs.with_rope(size)?;
    }
    page.figure(pairs.effects_figure(&ranks));
    pairs.caveat().into_iter().for_each(|caveat| page.warning(caveat));
    page.table(pairs.table(&ranks));
    page.table(pairs.effects_table(&ranks)?);
    pairs.bayes_table(&ranks).into_iter().for_each(|table| page.table(table));
    pairs.bayes_figure(&ranks)?.into_iter().for_each(|figure| page.figure(figure));
    Ok(())
}

/// The losses of single folds can be zero, so there the region is a share of the control's mean.
fn fold_rope(board: &Scoreboard, folds: &ScoreTable, control: usize) -> f64 {
    let level =
        if folds.unit.kind == ScoreKind::Loss { mean(folds.column(control)).abs() } else { 1.0 };
    rope_size(board, folds.unit) * level
}

/// The size of [`fold_rope`], for a sentence that has just named the control.
fn region(board: &Scoreboard, row: &ScenarioRow) -> String {
    let unit = ScoreUnit::of(row.metric);
    let size = rope_size(board, unit);
    match (unit.kind, Rope::new(size)) {
        (ScoreKind::ErrorRate | ScoreKind::Gain, Ok(rope)) => unit.rope_words(rope),
        _ => format!("{}% of the latter's mean", round_percent(size)),
    }
}

fn by_dataset(
    board: &Scoreboard,
    variant: &Variant,
    rows: &[ScenarioRow],
    methods: &[usize],
    control: usize,
) -> Table {
    let regions = BTreeSet::from_iter(rows.iter().map(|row| region(board, row)));
    let caption = format!(
        "The posterior chance on each data set that a method is better than {} or practically \
         equivalent (within {}), by the Bayesian correlated t-test (computed, not sampled).",
        board.label(control),
        Vec::from_iter(regions).join(", or ")
    );
    let labels: Vec<&str> = methods.iter().map(|&method| board.label(method)).collect();
    let mut table = cross_table(
        name_for("as-good", variant),
        caption_for(&caption, variant),
        &labels,
        rows,
        |row| {
            let folds = board.folds(row);
            let cell = |&method: &usize| -> Option<Cell> {
                let folds = folds.as_ref()?;
                let rope = Rope::new(fold_rope(board, folds, control)).ok()?;
                let odds = folds.duel(method, control).ok()?.t_test?.odds(rope);
                let worse = Chances::new(odds, folds.unit.kind).worse;
                Some(
                    chance_cell(1.0 - worse)
                        .marked(board.alpha.rejects(worse).then_some(Mark::Bold)),
                )
            };
            (
                row.dataset.to_owned(),
                methods.iter().map(|method| cell(method).unwrap_or_default()).collect(),
            )
        },
    );
    table.explain(Mark::Bold, format!("above {}", confidence(board.alpha)));
    table
}
