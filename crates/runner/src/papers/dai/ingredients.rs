//! The three ways in which Reverse Reduce-Error differs from Reduce-Error, each by itself.

use std::ops::RangeInclusive;

use anyhow::Result;
use secateur_report::number::percent;
use secateur_report::{Cell, Column, Table, Text};
use secateur_stats::mean;

use crate::reports::Report;
use crate::reports::across::ScoreTable;
use crate::reports::comparison::scoreboard::Scoreboard;
use crate::reports::wording::{p_cell, percent_cell, points};

/// A change, with the labels of the methods before and after it.
type Step = (&'static str, &'static str, &'static str);

/// Two ways from Reduce-Error to the size rule with soft voting, the last step, and all at once.
const STEPS: [&[Step]; 4] = [
    &[("Size rule", "reduce-error", "re-sized"), ("Then soft voting", "re-sized", "re-sized-soft")],
    &[
        ("Soft voting", "reduce-error", "re-soft"),
        ("Then the size rule", "re-soft", "re-sized-soft"),
    ],
    &[("Subtraction", "re-sized-soft", "rre")],
    &[("All three", "reduce-error", "rre")],
];

pub fn add(report: &mut Report, board: &Scoreboard) -> Result<()> {
    let errors = &board.errors(&board.rows);
    let caption = format!(
        "The change in test error that each step makes: {}, with the overall median beside it. Below zero is better. The count of data \
         sets with a lower error and Wilcoxon's p, which is not adjusted, are for the errors averaged \
         over the variants.",
        errors.effect_meaning()
    );
    let (variant_columns, variants) = board.by_variant();
    let mut columns = Vec::from(["Step", "From", "To"].map(Column::left));
    columns.extend(variant_columns);
    columns.extend(["Overall", "Median", "Lower", "p"].map(Column::right));
    let mut table = Table::new("ingredients", caption, columns);
    for group in STEPS {
        table.rule();
        for &(step, from, to) in group {
            let (Some(before), Some(after)) = (errors.find(from), errors.find(to)) else {
                continue;
            };
            let mut cells = Vec::from([step, from, to].map(Cell::from));
            for variant in &variants {
                cells.push(errors.unit.cell(variant.duel(after, before)?.mean));
            }
            let duel = errors.duel(after, before)?;
            let lower = format!("{} of {}", duel.wins, errors.rows.len());
            cells.extend(duel.effect_cells());
            cells.extend([lower.into(), p_cell(duel.p)]);
            table.push(cells);
        }
    }
    // Its finding comes first, next to the verdicts that it qualifies.
    let by_size = subtraction_by_size(report, board);
    if !table.is_empty() {
        report.page.heading("The three ingredients");
        report.page.paragraph(
            "Reverse Reduce-Error orders the pool as Reduce-Error does, and then differs in three \
             ways. It keeps the best start of that order instead of a fixed number, it sums the \
             members' scores instead of counting votes, and it subtracts the scores of the worst \
             member that was left out.",
        );
        report.page.table(table);
    }
    if let Some(table) = by_size {
        report.page.table(table);
    }
    report.findings.extend(finding(
        "One ingredient at a time.",
        &[STEPS[1], STEPS[2]].concat(),
        errors,
    )?);

    let practice = (
        "The change from bagging on the whole training part, which holds no rows out, to rre",
        "bagging",
        "rre",
    );
    report.findings.extend(finding("Against not pruning at all.", &[practice], errors)?);
    Ok(())
}

/// Subtracting one member from a single one leaves little but noise, so the mean effect of the
/// subtraction says little unless those folds are shown apart. Adds that finding, and
/// returns the table behind it.
fn subtraction_by_size(report: &mut Report, board: &Scoreboard) -> Option<Table> {
    let (_, from, to) = STEPS[2][0];
    let (before, after) = (board.find(from)?, board.find("rre-literal").or(board.find(to))?);
    let folds = board
        .rows
        .iter()
        .flat_map(|row| row.entries[before].folds.iter().zip(&row.entries[after].folds));
    let changes: Vec<(usize, f64)> =
        folds.map(|(&(size, before), &(_, after))| (size, after - before)).collect();
    let share_and_change = |sizes: RangeInclusive<usize>| {
        let within =
            || changes.iter().filter(|(size, _)| sizes.contains(size)).map(|&(_, change)| change);
        let share = within().count() as f64 / changes.len() as f64;
        (share > 0.0).then(|| (share, mean(within())))
    };

    let label = board.label(after);
    let caption = format!(
        "The mean change in test error from the subtraction in {label}, in percentage points, \
         by the number of members that it is subtracted from."
    );
    let columns = vec![Column::left("Members"), Column::right("Folds"), Column::right("Change")];
    let mut table = Table::new("subtraction", caption, columns);
    for (name, sizes) in
        [("1", 1..=1), ("2", 2..=2), ("3 to 9", 3..=9), ("10 or more", 10..=usize::MAX)]
    {
        if let Some((share, change)) = share_and_change(sizes) {
            table.push(vec![
                name.into(),
                percent_cell(share),
                Cell::number(change, points(change)),
            ]);
        }
    }
    if let (Some((share, alone)), Some((_, others))) =
        (share_and_change(1..=1), share_and_change(2..=usize::MAX))
    {
        let finding = Text::strong("The subtraction by size.").then(format!(
            " In {} of the folds the size rule keeps a single member, and there the subtraction in \
             {label} changes the error by {} points. In the others it changes it by {} points.",
            percent(share),
            points(alone),
            points(others)
        ));
        report.page.paragraph(finding.clone());
        report.findings.push(finding);
    }
    Some(table)
}

/// The steps as sentences, if the study has their methods.
fn finding(lead: &str, steps: &[Step], errors: &ScoreTable) -> Result<Option<Text>> {
    let mut phrases = Vec::new();
    for &(step, from, to) in steps {
        let (Some(before), Some(after)) = (errors.find(from), errors.find(to)) else {
            return Ok(None);
        };
        let duel = errors.duel(after, before)?;
        phrases.push(format!("{step}: {}", duel.describe()));
    }
    Ok(Some(Text::strong(lead).then(format!(" {} (not adjusted).", phrases.join(". ")))))
}
