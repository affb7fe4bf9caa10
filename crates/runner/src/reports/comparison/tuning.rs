//! The settings that cross-validation chose.

use secateur_report::number::significant;
use secateur_report::{Cell, Column, Document, Table};

use crate::reports::wording::percent_cell;
use crate::study::{Choice, Manifest};

pub fn add(page: &mut Document, manifest: &Manifest, choices: &[Choice]) {
    let columns = vec![Column::left("Data set"), Column::left("Settings"), Column::right("Folds")];
    let caption = "The settings that tuning chose most often, and in what share of the folds. \
                   The file tuning.csv has every fold's.";
    let mut table = Table::new("tuning", caption, columns);
    let mut varies = false;
    for problem in &manifest.problems {
        let own = choices.iter().filter(|choice| choice.dataset == problem.name);
        let mut settings: Vec<String> = own.map(describe).collect();
        settings.sort_unstable();
        if let Some(most) = settings.chunk_by(|a, b| a == b).max_by_key(|run| run.len()) {
            varies |= most.len() < settings.len();
            let share = percent_cell(most.len() as f64 / settings.len() as f64);
            table.push(vec![Cell::from(problem.name.as_str()), most[0].as_str().into(), share]);
        }
    }
    if varies {
        page.heading("Tuning");
        page.table(table);
    }
}

fn describe(choice: &Choice) -> String {
    let settings = [
        choice.hidden.map(|units| format!("hidden {units}")),
        choice.decay.map(|decay| format!("decay {}", significant(decay, 2))),
        choice.max_depth.map(|depth| format!("max_depth {depth}")),
        choice.min_leaf.map(|rows| format!("min_leaf {rows}")),
        choice.feature_share.map(|share| format!("feature_share {}", significant(share, 2))),
    ];
    settings.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
