//! The three ways in which Reverse Reduce-Error differs from Reduce-Error, each by itself.

use anyhow::Result;
use secateur_report::{Cell, Column, Table, Text};

use super::grid::Grid;
use crate::reports::Report;
use crate::reports::across::ScoreTable;
use crate::reports::wording::p_cell;

/// A change, with the labels of the methods before and after it.
type Step = (&'static str, &'static str, &'static str);

/// Two ways from Reduce-Error to the size rule with soft voting, the last step, and all at once.
const STEPS: [&[Step]; 4] = [
    &[
        ("Size rule", "reduce-error", "re-sized"),
        ("Then soft voting", "re-sized", "re-sized-soft"),
    ],
    &[
        ("Soft voting", "reduce-error", "re-soft"),
        ("Then the size rule", "re-soft", "re-sized-soft"),
    ],
    &[("Subtraction", "re-sized-soft", "rre")],
    &[("All three", "reduce-error", "rre")],
];

pub fn add(report: &mut Report, grid: &Grid, errors: &ScoreTable) -> Result<()> {
    let caption = format!(
        "The change in test error that each step makes: {}. Below zero is better. The count of data \
         sets with a lower error and Wilcoxon's p, which is not adjusted, are for the errors averaged \
         over the variants.",
        errors.effect_meaning()
    );
    let (variant_columns, variants) = grid.by_variant();
    let mut columns = Vec::from(["Step", "From", "To"].map(Column::left));
    columns.extend(variant_columns);
    columns.extend(["Overall", "Lower", "p"].map(Column::right));
    let mut table = Table::new("ingredients", caption, columns);
    for group in STEPS {
        table.rule();
        for &(step, from, to) in group {
            let (Some(before), Some(after)) = (errors.find(from), errors.find(to)) else {
                continue;
            };
            let mut cells = Vec::from([step, from, to].map(Cell::from));
            for variant in &variants {
                cells.push(variant.duel(after, before)?.effect_cell());
            }
            let duel = errors.duel(after, before)?;
            let lower = format!("{} of {}", duel.wins, errors.rows.len());
            cells.extend([duel.effect_cell(), lower.into(), p_cell(duel.p)]);
            table.push(cells);
        }
    }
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
    report
        .findings
        .extend(finding("Against not pruning at all.", &[practice], errors)?);
    Ok(())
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
    Ok(Some(
        Text::strong(lead).then(format!(" {} (not adjusted).", phrases.join(". "))),
    ))
}
