//! What opens and closes every study's report.

use secateur_learner::{Grid, LEARNERS, LearnerKind};
use secateur_report::number::percent;
use secateur_report::{Cell, Column, Document, Table};
use serde_json::Value;

use super::wording::{and_list, caption_for, count};
use super::{Report, protocol};
use crate::config::{MethodEntry, Source, StudyKind, Variant};
use crate::study::{Manifest, Scenario};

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
            and_list(&manifest.missing)
        ));
    }
    caveats
}

pub fn close(page: &mut Document, manifest: &Manifest) {
    page.heading("Data and settings");
    page.table(datasets(manifest));
    protocol::add(page, manifest);
    let config = &manifest.config;
    let given =
        Vec::from_iter((0..manifest.datasets.len()).filter_map(|at| manifest.splitting(at)));
    let mut settings =
        Vec::from_iter((given.len() < manifest.datasets.len()).then(|| validation(manifest)));
    settings.extend(given);
    settings.extend(manifest.datasets.iter().filter_map(|facts| {
        let members = count(facts.members?, "member");
        Some(format!("The data set {} is the stored predictions of {members}.", facts.name))
    }));
    for (index, variant) in config.variants.iter().enumerate() {
        let is_trained = |scenario: &&Scenario| manifest.facts(scenario).members.is_none();
        let scenarios = manifest
            .problems
            .iter()
            .filter(|scenario| scenario.variant == index)
            .filter(is_trained);
        let mut shares: Vec<f64> = scenarios.map(|scenario| scenario.pruning_share).collect();
        shares.sort_by(f64::total_cmp);
        shares.dedup();
        let selection = match variant.ensemble.out_of_fold {
            Some(folds) => format!(
                "In the pool of the pruners, each member is the mean of {folds} models from a \
                 cross-validation, and they select on its out-of-fold predictions."
            ),
            None => selection(&shares),
        };
        let text = format!("{} {selection}", pool(variant));
        settings.extend((!shares.is_empty()).then(|| caption_for(&text, variant)));
    }
    settings.push(format!("Methods: {}.", and_list(config.compare.methods.iter().map(method))));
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
            (Source::File { file, .. } | Source::Predictions { file, .. }, origin) => {
                origin.as_ref().unwrap_or(file).clone()
            }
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
            _ => dataset.repeats * facts.folds.unwrap_or(manifest.config.validation.folds),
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

fn pool(variant: &Variant) -> String {
    let blocks = variant.learners().count();
    let block = |(index, learner): (usize, &Grid)| {
        let list = |(setting, values): (&str, &[Value])| {
            format!("{setting} {}", Vec::from_iter(values.iter().map(setting_value)).join(", "))
        };
        let settings = Vec::from_iter(learner.lists().map(list)).join("; ");
        let foreign = format!("{} member", learner.kind);
        let kind = LearnerKind::find(&LEARNERS, &learner.kind).map_or(&foreign, |kind| &kind.noun);
        let members = variant.ensemble.members.saturating_sub(index).div_ceil(blocks);
        format!("{} ({settings})", count(members, kind))
    };
    let tuning = match variant.learners().map(Grid::combinations).max() {
        Some(2..) => " Cross-validation inside each training part chooses among these settings.",
        _ => "",
    };
    format!("The pool has {}.{tuning}", and_list(variant.learners().enumerate().map(block)))
}

/// A learner's setting, without quotes.
pub fn setting_value(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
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
    let options = method
        .options
        .iter()
        .filter(|(key, _)| *key != "sha256")
        .map(|(key, value)| format!("{key} = {value}"));
    let details: Vec<String> = name.into_iter().chain(options).collect();
    if details.is_empty() {
        method.label.clone()
    } else {
        format!("{} ({})", method.label, details.join(", ").replace('"', ""))
    }
}
