//! What `fit` tells the user.

use std::path::Path;

use indicatif::DecimalBytes;
use secateur_learner::Learner;
use secateur_table::{Values, listed, quoted};

use super::estimate::{Losses, Mean};
use super::plan::Plan;
use super::recipe::{Recipe, Trained};
use crate::dataset::{Dataset, Task};

/// A difference of this many standard errors is more than noise.
const CLEAR: f64 = 2.0;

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
        ("categorical", names(&|values| matches!(values, Values::Text(_)))),
        ("with missing cells, which are filled", names(&|values| values.missing() > 0)),
    ];
    let kinds = kinds.into_iter().filter(|(_, names)| !names.is_empty());
    let entries = [
        ("Data", format!("{} rows of {}", dataset.rows(), dataset.inputs.path().display())),
        ("Target", format!("{}: {}", quoted(&dataset.target_name), dataset.target)),
        ("Inputs", format!("{width}, from these columns")),
    ];
    lines(entries.into_iter().chain(
        kinds.map(|(kind, names)| ("", format!("{} {kind}: {}", names.len(), listed(names)))),
    ))
}

/// What was chosen and saved.
pub fn choices(recipe: &Recipe, trained: &Trained, path: &Path, bytes: usize) -> String {
    let kind = match trained.learner {
        Learner::Network(network) => {
            format!("networks of {} hidden units with decay {}", network.hidden, network.decay)
        }
        Learner::Tree(tree) => format!("trees with a smallest leaf of {}", tree.min_leaf),
    };
    let tuning = match recipe.candidates.len() {
        1 => String::new(),
        count => format!(", the best of {count} settings"),
    };
    let rows = match trained.pruning_rows {
        Some(count) => format!("{count} other rows"),
        None => "the same rows".to_owned(),
    };
    let unfinished = trained.pool.convergence().iter().filter(|end| !end.converged).count();
    let stopped = match trained.learner {
        Learner::Network(network) if unfinished > 0 => {
            format!("; {unfinished} ran to the limit of {} iterations", network.max_iterations)
        }
        _ => String::new(),
    };
    let (kept, method) = (trained.selection.size(), recipe.method.name());
    lines([
        ("Learner", format!("{kind}{tuning}")),
        (
            "Bagged",
            format!("{} members on {} rows{stopped}", recipe.members, trained.training_rows),
        ),
        ("Pruned", format!("to {kept} members by `{method}`, on {rows}")),
        ("Saved", format!("{} ({})", path.display(), DecimalBytes(bytes as u64))),
    ])
}

/// The errors, and what they say about pruning.
pub fn estimate(dataset: &Dataset, plan: &Plan, losses: &Losses) -> String {
    let task = dataset.target.task();
    let (measure, constant) = match task {
        Task::Regression => ("Mean squared error", "always the mean"),
        Task::Classification => ("Error rate", "always the commonest class"),
    };
    let source = match plan.folds.len() {
        0 => "held out from the saved model".to_owned(),
        1 => "held out from another run of the whole procedure".to_owned(),
        folds => format!("held out in {folds} further runs of the whole procedure"),
    };
    let rows = losses.pruned.len();
    let mut text = format!("{measure} (± one standard error) on {rows} rows,\n{source}:\n");
    let (pruned, guess) = (losses.mean(&losses.pruned), losses.mean(&losses.constant));
    let (full, change) = (losses.mean(&losses.full), losses.change());
    let means = [
        ("pruned ensemble", &pruned),
        ("full ensemble", &full),
        ("pruned less full", &change),
        (constant, &guess),
    ];
    for (label, mean) in means {
        text += &format!("  {label:<28}{}\n", shown(mean, task, full.value));
    }
    text += if pruned.value >= guess.value {
        "The model predicts no better than a constant.\n"
    } else if change.value < -CLEAR * change.error {
        "Pruning lowered the error.\n"
    } else if change.value > CLEAR * change.error {
        "Pruning raised the error; a larger --keep trades size for accuracy.\n"
    } else {
        "These rows show no clear difference between the pruned and the full ensemble.\n"
    };
    text
}

/// A percentage, or a number with the decimals that give `typical` four digits.
fn shown(&Mean { value, error }: &Mean, task: Task, typical: f64) -> String {
    if task == Task::Classification {
        return format!("{:.2}% ± {:.2}%", 100.0 * value, 100.0 * error);
    }
    let magnitude = typical.log10().floor();
    if (-4.0..9.0).contains(&magnitude) {
        let decimals = (3.0 - magnitude).max(0.0) as usize;
        format!("{value:.decimals$} ± {error:.decimals$}")
    } else {
        format!("{value:.3e} ± {error:.1e}")
    }
}
