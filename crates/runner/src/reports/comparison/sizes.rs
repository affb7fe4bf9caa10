//! How many members each method keeps, and which stopped early.

use secateur_report::Document;

use super::errors::matrix;
use super::grid::Grid;
use super::row::Row;
use crate::reports::wording::{caption_for, decimal_cell, labels, name_for, series};
use crate::study::Search;

pub fn add(page: &mut Document, grid: &Grid, searches: &[Search]) {
    page.heading("Ensemble sizes");
    let labels: Vec<&str> = labels(grid.manifest).collect();
    for (variant, rows) in grid.variants() {
        let caption =
            caption_for("Mean number of distinct members in the final ensemble.", variant);
        let is_whole =
            |method: usize| rows.iter().all(|row| row.entries[method].size.fract() == 0.0);
        let decimals: Vec<usize> =
            (0..labels.len()).map(|method| usize::from(!is_whole(method))).collect();
        page.table(matrix(name_for("sizes", variant), caption, &labels, rows, |row| {
            let sizes = row.entries.iter().zip(&decimals);
            let cells = sizes.map(|(entry, &decimals)| decimal_cell(entry.size, decimals));
            (row.dataset.to_owned(), cells.collect())
        }));
    }
    page.list(labels.iter().filter_map(|label| early_stops(grid, label, searches)));
}

fn early_stops(grid: &Grid, label: &str, searches: &[Search]) -> Option<String> {
    let own = searches.iter().filter(|search| search.method == label);
    let stopped: Vec<&Search> = own.filter(|search| search.early_stop.is_some()).collect();
    let reason = stopped.first()?.early_stop.as_ref()?;

    let mut problems: Vec<&str> = stopped.iter().map(|search| search.dataset.as_str()).collect();
    problems.dedup();
    let place = match problems.len() {
        ..=4 => series(problems),
        count => format!("{count} problems"),
    };
    Some(format!(
        "{label} stopped early in {} of {} folds, on {place}. The first reason in searches.csv is: {reason}.",
        stopped.len(),
        grid.rows.iter().map(Row::splits).sum::<usize>()
    ))
}
