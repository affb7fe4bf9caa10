//! How often the best subset was proved, and whether it generalises better than the greedy order.

use anyhow::Result;
use secateur_report::number::{p_value, percent};
use secateur_report::{Cell, Column, Table, Text};
use secateur_stats::{Wilcoxon, mean, median};

use super::row::ScenarioRow;
use super::scoreboard::Scoreboard;
use crate::grouped::grouped;
use crate::reports::Report;
use crate::reports::across::{ScoreTable, Standing};
use crate::reports::wording::{change_cell, count, percent_cell};
use crate::study::Search;

pub fn add(
    report: &mut Report,
    board: &Scoreboard,
    errors: &ScoreTable,
    searches: &[Search],
) -> Result<()> {
    let named =
        |name| (0..board.methods.len()).filter(move |&method| board.methods[method].name == name);
    for exact in named("exact") {
        let label = board.label(exact);
        let searches: Vec<&Search> =
            searches.iter().filter(|search| search.method == label).collect();
        let ordered = named("ordered").find(|&ordered| board.size(ordered) == board.size(exact));
        report.page.heading(format!("The best subset: {label}"));
        report.page.paragraph(proofs(label, &searches));
        if let Some(ordered) = ordered {
            let finding = generalisation(board, errors, exact, ordered)?;
            report.page.paragraph(finding.clone());
            report.findings.push(finding);
        }
        report.page.table(table(board, &searches, exact, ordered));
    }
    Ok(())
}

fn is_proved(search: &Search) -> bool {
    search.proved_optimal == Some(true)
}

/// The most by which a better subset could lower the error, as a share of it.
fn gap(search: &Search) -> f64 {
    match (search.error, search.lower_bound) {
        (Some(error), Some(bound)) if error > bound && !is_proved(search) => 1.0 - bound / error,
        _ => 0.0,
    }
}

fn proofs(label: &str, searches: &[&Search]) -> String {
    let proved = searches.iter().filter(|search| is_proved(search)).count();
    let mut text = format!(
        "The method {label} searches for the subset with the lowest error on the selection rows. It \
         proved its subset the best in {proved} of {} ({}).",
        count(searches.len(), "pool"),
        percent(proved as f64 / searches.len().max(1) as f64)
    );
    if proved < searches.len() {
        let open = searches.iter().filter(|search| !is_proved(search));
        text += &format!(
            " In the others it reached its work limit, and its bound leaves room for an error that \
             is {} lower, in the median.",
            percent(median(open.map(|search| gap(search))))
        );
    }
    text
}

fn generalisation(
    board: &Scoreboard,
    errors: &ScoreTable,
    exact: usize,
    ordered: usize,
) -> Result<Text> {
    let question = Text::strong("Does the optimum generalise better than the greedy order?");
    if !board.alpha.rejects(Wilcoxon::lowest_p(errors.rows.len())) {
        return Ok(question.then(" There are too few data sets for a test across them; the table has the change on each."));
    }
    let duel = errors.duel(exact, ordered)?;
    let answer = match Standing::of(board.alpha.rejects(duel.p), duel.is_ahead) {
        Standing::Better => "Yes.",
        Standing::Worse => "No: it generalises worse.",
        Standing::Undecided => "Not measurably.",
    };
    Ok(question.then(format!(
        " {answer} The test error of {} differs from that of {} by {}, and is lower on {} of {} data \
         sets (Wilcoxon's p = {}).",
        board.label(exact),
        board.label(ordered),
        duel.effect(),
        duel.wins,
        errors.rows.len(),
        p_value(duel.p)
    )))
}

fn table(board: &Scoreboard, searches: &[&Search], exact: usize, ordered: Option<usize>) -> Table {
    let mut caption =
        "The share of the folds with a proof, and the largest gap between a subset's \
                       error and its lower bound."
            .to_owned();
    let mut columns =
        vec![Column::left("Data set"), Column::right("Proved"), Column::right("Largest gap")];
    if let Some(ordered) = ordered {
        caption += &format!(" The errors are changes from those of {}.", board.label(ordered));
        columns.extend(["Training error", "Test error"].map(Column::right));
    }
    let mut table = Table::new(format!("optimum {}", board.label(exact)), caption, columns);
    let searches = grouped(searches.iter().map(|&search| (&search.dataset, search)));
    for ScenarioRow { scenario, entries, .. } in &board.rows {
        let own = || searches.get(&scenario.name).into_iter().flatten();
        let mut cells = vec![
            Cell::from(scenario.name.as_str()),
            percent_cell(mean(own().map(|search| f64::from(is_proved(search))))),
            percent_cell(own().map(|search| gap(search)).fold(0.0, f64::max)),
        ];
        if let Some(ordered) = ordered {
            let (exact, ordered) = (&entries[exact], &entries[ordered]);
            cells.push(change_cell(exact.train_error, ordered.train_error));
            cells.push(change_cell(exact.test_error, ordered.test_error));
        }
        table.push(cells);
    }
    table
}
