//! What was done to each data set, and what a constant would score on it.

use secateur_core::{Metric, Scorecard, Target};
use secateur_report::number::{percent, significant};
use secateur_report::{Cell, Column, Document, Table};

use super::comparison::scoreboard::Scoreboard;
use super::wording::{and_list, measure, shown};
use crate::config::Source;
use crate::study::{Manifest, Profile};

/// With more classes, only the commonest and the rarest are shown.
const MOST_CLASSES: usize = 12;

pub fn add(page: &mut Document, manifest: &Manifest) {
    let profiles: Option<Vec<&Profile>> =
        manifest.datasets.iter().map(|facts| facts.profile.as_ref()).collect();
    let Some(profiles) = profiles else { return };
    let has_classes = profiles.iter().any(|profile| !profile.class_rows.is_empty());
    let mut columns = vec![Column::left("Data set"), Column::left("Groups")];
    columns.push(Column::right("Missing cells").stored_as("Imputed cells"));
    columns.extend(["Rows without a target", "Error of a constant"].map(Column::right));
    columns.extend(has_classes.then(|| Column::prose("Classes")));
    let caption = "The rows of a group stay on one side of every split. Missing inputs are filled from the \
                   training part, unless the learner takes them as they are. Rows without a target are left out. \
                   The constant is the mean, or the commonest class, of all rows, and is scored on them: by \
                   the MSE, or the percentage misclassified.";
    let mut table = Table::new("protocol", caption, columns);
    for ((facts, dataset), profile) in
        manifest.datasets.iter().zip(&manifest.config.datasets).zip(profiles)
    {
        let groups = match (&dataset.source, profile.groups) {
            (Source::File { group: Some(column), .. }, Some(groups)) => {
                format!("{groups}, by {column}")
            }
            (_, Some(groups)) => groups.to_string(),
            _ => "none".to_owned(),
        };
        let mut row = vec![facts.name.as_str().into(), groups.into()];
        row.extend([profile.missing_cells, profile.rows_without_target].map(Cell::from));
        row.push(Cell::number(
            profile.constant_error,
            significant(shown(Metric::plain_error(facts.task), profile.constant_error), 4),
        ));
        row.extend(has_classes.then(|| shares(profile).into()));
        table.push(row);
    }
    page.table(table);
}

fn shares(profile: &Profile) -> String {
    let mut classes = profile.class_rows.clone();
    classes.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
    let total: usize = classes.iter().map(|(_, rows)| rows).sum();
    let shares: Vec<String> = classes
        .iter()
        .map(|(name, rows)| format!("{name}: {}", percent(*rows as f64 / total as f64)))
        .collect();
    match &shares[..] {
        [first, .., last] if shares.len() > MOST_CLASSES => format!("from {first} to {last}"),
        _ => shares.join(", "),
    }
}

/// Sets the test errors beside that of a constant.
pub fn against_a_constant(board: &Scoreboard) -> Option<String> {
    let mut unbeaten = Vec::new();
    for row in &board.rows {
        let profile = board.manifest.facts(row.scenario).profile.as_ref()?;
        let (metric, constant) = constant_score(profile, row.metric)
            .map_or((Metric::plain_error(row.task), profile.constant_error), |score| {
                (row.metric, score)
            });
        let losses = row.entries.iter().map(|entry| {
            if metric == row.metric { metric.loss(entry.score) } else { entry.test_error }
        });
        let is_beaten = losses.fold(f64::INFINITY, f64::min) < metric.loss(constant);
        let score = format!("{} {}", measure(metric), significant(shown(metric, constant), 4));
        if board.rows.len() == 1 {
            let verdict = if is_beaten { "" } else { ", and no method does better" };
            return Some(format!("The best constant would have the {score}{verdict}."));
        }
        unbeaten.extend((!is_beaten).then(|| format!("{} ({score})", row.scenario.name)));
    }
    Some(if unbeaten.is_empty() {
        "On every data set, some method does better than the best constant.".to_owned()
    } else {
        format!("No method does better than the best constant on {}.", and_list(unbeaten))
    })
}

/// The best constant's score, where the profile determines it.
fn constant_score(profile: &Profile, metric: Metric) -> Option<f64> {
    match metric {
        Metric::Mse | Metric::Error => Some(profile.constant_error),
        Metric::Rmse => Some(profile.constant_error.sqrt()),
        Metric::R2 => Some(0.0),
        Metric::Mae => None,
        _ => {
            let classes = profile.class_rows.iter().enumerate();
            let labels = Vec::from_iter(
                classes.flat_map(|(class, &(_, rows))| std::iter::repeat_n(class, rows)),
            );
            let truth = Target::Classes { labels: &labels, count: profile.class_rows.len() };
            let mut scorecard = Scorecard::new(metric);
            scorecard.add_constant(&metric.constant(truth), truth).ok()?;
            Some(scorecard.score())
        }
    }
}
