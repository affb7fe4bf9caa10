//! The settings that cross-validation chose.

use secateur_learner::Grid;
use secateur_report::{Column, Document, Table};

use crate::grouped::grouped;
use crate::reports::overview::setting_value;
use crate::reports::wording::percent_cell;
use crate::study::{Choice, Manifest};

pub fn add(page: &mut Document, manifest: &Manifest, choices: &[Choice]) {
    let columns = vec![Column::left("Data set"), Column::left("Settings"), Column::right("Folds")];
    let caption = "The settings that tuning chose most often, and in what share of the folds. \
                   The file tuning.csv has every fold's.";
    let mut table = Table::new("tuning", caption, columns);
    let mut varies = false;
    let choices = grouped(choices.iter().map(|choice| (&choice.dataset, choice)));
    for scenario in &manifest.problems {
        let Some(own) = choices.get(&scenario.name) else { continue };
        let variant = manifest.variant(scenario);
        let blocks = variant.learners().count();
        for (block, grid) in variant.learners().enumerate() {
            let of_block = own.iter().skip(block).step_by(blocks);
            let mut settings = Vec::from_iter(of_block.map(|choice| describe(choice, grid)));
            settings.sort_unstable();
            let most = settings.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
            if let Some(most) = most.filter(|most| !most[0].is_empty()) {
                varies |= most.len() < settings.len();
                let share = percent_cell(most.len() as f64 / settings.len() as f64);
                let kind = if blocks > 1 { format!("{}: ", grid.kind) } else { String::new() };
                table.push(vec![manifest.title(scenario).into(), (kind + &most[0]).into(), share]);
            }
        }
    }
    if varies {
        page.heading("Tuning");
        page.table(table);
    }
}

/// The settings that had several values to choose from.
fn describe(choice: &Choice, grid: &Grid) -> String {
    let tuned = grid.lists().filter(|(_, values)| values.len() > 1);
    let chosen = tuned.filter_map(|(setting, _)| {
        Some(format!("{setting} {}", setting_value(choice.settings.get(setting)?)))
    });
    Vec::from_iter(chosen).join(", ")
}
