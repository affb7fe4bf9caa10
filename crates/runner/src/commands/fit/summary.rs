//! What `fit` tells the user.

use std::path::Path;

use indicatif::DecimalBytes;
use secateur_core::maths::log10;
use secateur_core::{Effect, Mean, Metric, Task};
use secateur_ensemble::{Assessment, Dataset, Pipeline, TestPlan, Trained};
use secateur_table::{Values, listed, quoted};

fn lines(entries: impl IntoIterator<Item = (&'static str, String)>) -> String {
    entries.into_iter().map(|(label, text)| format!("{label:<8}{text}\n")).collect()
}

/// What was read.
pub fn data(dataset: &Dataset, width: usize) -> String {
    let columns = dataset.inputs.columns();
    let names = |wanted: &dyn Fn(&Values) -> bool| -> Vec<_> {
        columns.iter().filter(|c| wanted(&c.values)).map(|column| &column.name).collect()
    };
    let kinds = [
        ("numeric", names(&|values| matches!(values, Values::Numbers(_)))),
        ("dates or durations", names(&|values| matches!(values, Values::Times(..)))),
        ("categorical", names(&|values| matches!(values, Values::Text(_)))),
        ("with missing cells, which are filled", names(&|values| values.missing() > 0)),
    ];
    let kinds = kinds.into_iter().filter(|(_, names)| !names.is_empty());
    let entries = [
        ("Data", format!("{} rows of {}", dataset.rows(), dataset.inputs.path().display())),
        ("Target", format!("{}: {}", quoted(&dataset.target_name), dataset.describe_target())),
        ("Inputs", format!("{width}, from these columns")),
    ];
    lines(entries.into_iter().chain(
        kinds.map(|(kind, names)| ("", format!("{} {kind}: {}", names.len(), listed(names)))),
    ))
}

/// What was chosen and saved.
pub fn choices(pipeline: &Pipeline, trained: &Trained, path: &Path, bytes: usize) -> String {
    let learners = trained.learners.iter().zip(&pipeline.blocks).map(|(chosen, candidates)| {
        let tuning = match candidates.len() {
            1 => String::new(),
            count => format!(", the best of {count} settings"),
        };
        ("Learner", chosen.learner.describe() + &tuning)
    });
    let rows = match trained.pruning_rows {
        Some(count) => format!("{count} other rows"),
        None => "the same rows".to_owned(),
    };
    let ends = trained.pool.convergence();
    let unfinished: Vec<_> = ends.iter().filter(|end| !end.converged).collect();
    let stopped = unfinished.first().map_or(String::new(), |end| {
        format!("; {} ran to the limit of {} iterations", unfinished.len(), end.iterations)
    });
    let (kept, method) = (trained.pruned.outcome.selection.size(), &trained.pruned.method);
    lines(learners.chain([
        (
            "Bagged",
            format!("{} members on {} rows{stopped}", pipeline.members, trained.training_rows),
        ),
        ("Pruned", format!("to {kept} members by `{method}`, on {rows}")),
        ("Saved", format!("{} ({})", path.display(), DecimalBytes(bytes as u64))),
    ]))
}

/// The errors, and what they say about pruning.
pub fn estimate(task: Task, plan: &TestPlan, assessment: &Assessment) -> String {
    let constant = match task {
        Task::Regression => "always the mean",
        Task::Classification => "always the commonest class",
    };
    let source = match plan.folds.len() {
        0 => "held out from the saved model".to_owned(),
        1 => "held out from another run of the whole procedure".to_owned(),
        folds => format!("held out in {folds} further runs of the whole procedure"),
    };
    let (metric, rows) = (assessment.metric, assessment.rows());
    let mut text =
        format!("{} (± one standard error) on {rows} rows,\n{source}:\n", metric.title());
    let (full, guess) = (assessment.against_full(), assessment.against_constant());
    let means = [
        ("pruned ensemble", full.own),
        ("full ensemble", full.rival),
        ("pruned less full", full.change),
        (constant, guess.rival),
    ];
    for (label, mean) in means {
        text += &format!("  {label:<28}{}\n", shown(mean, metric, full.rival.value));
    }
    text + match full.effect {
        _ if guess.change.value >= 0.0 => "The model predicts no better than a constant.\n",
        Effect::Lower => "Pruning lowered the error.\n",
        Effect::Higher => "Pruning raised the error; a larger --keep trades size for accuracy.\n",
        Effect::Unclear => {
            "These rows show no clear difference between the pruned and the full ensemble.\n"
        }
    }
}

/// A percentage, or a number with the decimals that give `typical` four digits.
fn shown(Mean { value, standard_error: error }: Mean, metric: Metric, typical: f64) -> String {
    if metric.is_share() {
        return format!("{:.2}% ± {:.2}%", 100.0 * value, 100.0 * error);
    }
    let magnitude = log10(typical).floor();
    if (-4.0..9.0).contains(&magnitude) {
        let decimals = (3.0 - magnitude).max(0.0) as usize;
        format!("{value:.decimals$} ± {error:.decimals$}")
    } else {
        format!("{value:.3e} ± {error:.1e}")
    }
}
