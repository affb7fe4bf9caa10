//! How many members each method keeps, and which stopped early.

use secateur_report::Document;

use super::cross_table::cross_table;
use super::row::ScenarioRow;
use super::scoreboard::Scoreboard;
use crate::reports::wording::{and_list, caption_for, decimal_cell, labels, name_for};
use crate::study::Search;

pub fn add(page: &mut Document, board: &Scoreboard, searches: &[Search]) {
    page.heading("Ensemble sizes");
    let labels: Vec<&str> = labels(board.manifest).collect();
    for (variant, rows) in board.variants() {
        let caption =
            caption_for("Mean number of distinct members in the final ensemble.", variant);
        let is_whole =
            |method: usize| rows.iter().all(|row| row.entries[method].size.fract() == 0.0);
        let decimals: Vec<usize> =
            (0..labels.len()).map(|method| usize::from(!is_whole(method))).collect();
        page.table(cross_table(name_for("sizes", variant), caption, &labels, rows, |row| {
            let sizes = row.entries.iter().zip(&decimals);
            let cells = sizes.map(|(entry, &decimals)| decimal_cell(entry.size, decimals));
            (row.dataset.to_owned(), cells.collect())
        }));
    }
    page.list(labels.iter().filter_map(|label| early_stops(board, label, searches)));
}

fn early_stops(board: &Scoreboard, label: &str, searches: &[Search]) -> Option<String> {
    let own = searches.iter().filter(|search| search.method == label);
    let stopped: Vec<&Search> = own.filter(|search| search.early_stop.is_some()).collect();
    let reason = stopped.first()?.early_stop.as_ref()?;

    let mut scenarios: Vec<&str> = stopped.iter().map(|search| search.dataset.as_str()).collect();
    scenarios.dedup();
    let place = match scenarios.len() {
        ..=4 => and_list(scenarios),
        count => format!("{count} problems"),
    };
    Some(format!(
        "{label} stopped early in {} of {} folds, on {place}. The first reason in searches.csv is: {reason}.",
        stopped.len(),
        board.rows.iter().map(ScenarioRow::splits).sum::<usize>()
    ))
}
