//! What opens and closes every study's report.

use secateur_learner::{Grid, LEARNERS, LearnerKind};
use secateur_report::number::{percent, significant};
use secateur_report::{Cell, Column, Document, Table};
use serde_json::Value;

use super::wording::{caption_for, count, series};
use super::{Report, protocol};
use crate::config::{Ensemble, MethodEntry, Source, StudyKind};
use crate::study::Manifest;

pub fn open(report: &mut Report) {
    if let Some(description) = &report.manifest.config.description {
        report.page.paragraph(description.trim());
    }
    for caveat in caveats(&report.manifest) {
        report.terminal.warning(&caveat);
        report.page.warning(caveat);
    }
}

/// What a reader must know before trusting the numbers.
pub fn caveats(manifest: &Manifest) -> Vec<String> {
    let mut caveats = Vec::new();
    if manifest.partial {
        caveats.push(
            "This is a partial run: it has fewer data sets or repeats than its config asks for, so \
             its results are provisional."
                .to_owned(),
        );
    }
    if !manifest.missing.is_empty() {
        let covered = manifest.datasets.len();
        caveats.push(format!(
            "The study covers {covered} of {} data sets: there was no file for {}.",
            covered + manifest.missing.len(),
            series(&manifest.missing)
        ));
    }
    caveats
}

pub fn close(page: &mut Document, manifest: &Manifest) {
    page.heading("Data and settings");
    page.table(datasets(manifest));
    protocol::add(page, manifest);
    let config = &manifest.config;
    let mut settings = vec![validation(manifest)];
    for (index, variant) in config.variants.iter().enumerate() {
        let problems = manifest.problems.iter().filter(|problem| problem.variant == index);
        let mut shares: Vec<f64> = problems.map(|problem| problem.pruning_share).collect();
        shares.sort_by(f64::total_cmp);
        shares.dedup();
        let text = format!("{} {}", pool(&variant.learner, &variant.ensemble), selection(&shares));
        settings.push(caption_for(&text, variant));
    }
    settings.push(format!("Methods: {}.", series(config.compare.methods.iter().map(method))));
    settings.push(format!(
        "Seed {}, with Secateur {}. The file manifest.json has every setting and the data's \
         checksums.",
        config.seed, manifest.version
    ));
    page.list(settings);
}

fn datasets(manifest: &Manifest) -> Table {
    let has_classes = manifest.datasets.iter().any(|facts| facts.classes.is_some());
    let mut columns = vec![Column::left("Data set")];
    columns.extend(["Rows", "Attributes", "Inputs"].map(Column::right));
    columns.extend(has_classes.then(|| Column::right("Classes")));
    columns.extend([Column::right("Splits"), Column::left("Source")]);
    let mut caption =
        "The data sets. Inputs are the attributes once categories are coded.".to_owned();
    if manifest.datasets.iter().any(|facts| facts.rows.is_none()) {
        caption += " A generated set's rows are drawn afresh for each split.";
    }

    let mut table = Table::new("datasets", caption, columns);
    for (facts, dataset) in manifest.datasets.iter().zip(&manifest.config.datasets) {
        let source = match (&dataset.source, &dataset.origin) {
            (Source::File { file, .. }, origin) => origin.as_ref().unwrap_or(file).clone(),
            (Source::Generated { train, test, .. }, origin) => {
                let origin = origin.as_deref().unwrap_or("generated");
                format!("{origin}; {train} training and {test} test rows")
            }
        };
        let optional = |number: Option<usize>| number.map(Cell::from).unwrap_or_default();
        let mut row = vec![facts.name.as_str().into(), optional(facts.rows)];
        row.extend([facts.attributes, facts.inputs].map(Cell::from));
        row.extend(has_classes.then(|| optional(facts.classes)));
        let splits = match manifest.config.study {
            StudyKind::Decomposition => dataset.repeats,
            _ => dataset.repeats * manifest.config.validation.folds,
        };
        row.extend([splits.into(), source.into()]);
        table.push(row);
    }
    table
}

fn validation(manifest: &Manifest) -> String {
    let folds = manifest.config.validation.folds;
    match manifest.config.study {
        StudyKind::Decomposition => {
            format!("Each split of a file tests on 1/{folds} of its rows, drawn at random.")
        }
        _ => format!("A file is split by repeated {folds}-fold cross-validation."),
    }
}

fn pool(learner: &Grid, ensemble: &Ensemble) -> String {
    let show = |value: &Value| match value.as_f64() {
        Some(number) if value.is_f64() => significant(number, 2),
        _ => value.to_string(),
    };
    let list = |(setting, values): (&str, &[Value])| {
        format!("{setting} {}", Vec::from_iter(values.iter().map(show)).join(", "))
    };
    let settings = Vec::from_iter(learner.lists().map(list)).join("; ");
    let foreign = format!("{} member", learner.kind);
    let kind = LearnerKind::find(&LEARNERS, &learner.kind).map_or(&foreign, |kind| &kind.noun);
    let tuning = match learner.combinations() {
        1 => "",
        _ => " Cross-validation inside each training part chooses among these settings.",
    };
    format!("The pool has {} ({settings}).{tuning}", count(ensemble.members, kind))
}

fn selection(shares: &[f64]) -> String {
    let ways = shares.iter().map(|&share| match share {
        0.0 => "on the rows that the members were trained on".to_owned(),
        _ => format!(
            "on {} of the training part, which their pool is not trained on",
            percent(share)
        ),
    });
    format!("Pruners select {}.", ways.collect::<Vec<_>>().join(" or, for some data sets, "))
}

fn method(method: &MethodEntry) -> String {
    let name = (method.name != method.label).then(|| method.name.clone());
    let options = method.options.iter().map(|(key, value)| format!("{key} = {value}"));
    let details: Vec<String> = name.into_iter().chain(options).collect();
    if details.is_empty() {
        method.label.clone()
    } else {
        format!("{} ({})", method.label, details.join(", ").replace('"', ""))
    }
}
