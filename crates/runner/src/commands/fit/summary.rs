//! What `fit` tells the user.

use std::path::Path;

use indexmap::IndexMap;
use indicatif::DecimalBytes;
use secateur_core::maths::log10;
use secateur_core::{Effect, Mean, Metric, Paired};
use secateur_ensemble::{Assessment, Comparisons, Dataset, Pipeline, TestPlan, Trained};
use secateur_pruning::Pruned;
use secateur_table::{Values, listed, quoted};

/// A label and its text.
type Line = (&'static str, String);

fn lines(entries: impl IntoIterator<Item = Line>) -> String {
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
        ("with missing cells", names(&|values| values.missing() > 0)),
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
    let steps = match pipeline.folds {
        Some(folds) => team_steps(pipeline, trained, folds),
        None => bagging_steps(pipeline, trained),
    };
    let saved = format!("{} ({})", path.display(), DecimalBytes(bytes as u64));
    lines(steps.into_iter().chain([("Saved", saved)]))
}

fn pruning_step(pruned: &Pruned, basis: &str) -> Line {
    let (kept, method) = (pruned.outcome.selection.size(), &pruned.method);
    ("Pruned", format!("to {kept} members by `{method}`, on {basis}"))
}

fn team_steps(pipeline: &Pipeline, trained: &Trained, folds: usize) -> Vec<Line> {
    let (members, rows) = (pipeline.members, trained.training_rows);
    let training = ("Trained", format!("{members} members on {rows} rows, each in {folds} folds"));
    let pruning = pruning_step(&trained.pruned, "their out-of-fold predictions");
    let selection = &trained.pruned.outcome.selection;
    let mut by_kind = IndexMap::<String, f64>::new();
    for (&member, weight) in selection.members.iter().zip(&selection.weights) {
        *by_kind.entry(trained.learners[member].learner.describe()).or_default() += weight;
    }
    let weights = by_kind
        .sorted_by(|_, a, _, b| b.total_cmp(a))
        .map(|(kind, weight)| ("", format!("{:5.1}%  {kind}", 100.0 * weight)));
    [training, pruning].into_iter().chain(weights).collect()
}

fn bagging_steps(pipeline: &Pipeline, trained: &Trained) -> Vec<Line> {
    let learners = trained.learners.iter().zip(&pipeline.blocks).map(|(chosen, candidates)| {
        let tuning = match candidates.len() {
            1 => String::new(),
            count => format!(", the best of {count} settings"),
        };
        ("Learner", chosen.learner.describe() + &tuning)
    });
    let ends = trained.pool.convergence();
    let unfinished: Vec<_> = ends.iter().filter(|end| !end.converged).collect();
    let stopped = unfinished.first().map_or(String::new(), |end| {
        format!("; {} ran to the limit of {} iterations", unfinished.len(), end.iterations)
    });
    let (members, rows) = (pipeline.members, trained.training_rows);
    let bagging = ("Bagged", format!("{members} members on {rows} rows{stopped}"));
    let basis =
        trained.pruning_rows.map_or("the same rows".into(), |rows| format!("{rows} other rows"));
    learners.chain([bagging, pruning_step(&trained.pruned, &basis)]).collect()
}

/// The scores, and what they say about pruning.
pub fn estimate(dataset: &Dataset, plan: &TestPlan, assessment: &Assessment) -> String {
    let source = match (plan.folds.len(), dataset.times.is_some()) {
        (0, _) if plan.uses_teams => {
            "each unseen by the models and the selection that predict it".to_owned()
        }
        (0, _) => "held out from the saved model".to_owned(),
        (1, true) => {
            "the latest ones, after another run of the whole procedure on the others".to_owned()
        }
        (1, _) => "held out from another run of the whole procedure".to_owned(),
        (folds, true) => format!(
            "each later than the rows of one of {folds} further runs of the whole procedure"
        ),
        (folds, _) => format!("held out in {folds} further runs of the whole procedure"),
    };
    let all = assessment.comparisons();
    let titles: Vec<_> = [all[0].metric.title()]
        .into_iter()
        .chain(all[1..].iter().map(|by| by.metric.noun()))
        .collect();
    let mut text = format!(
        "{} (± one standard error) on {} rows,\n{source}:\n",
        titles.join(" and "),
        assessment.rows()
    );
    type Part = fn(&Comparisons) -> Mean;
    let means: [(&str, Part); 5] = [
        ("pruned ensemble", |by| by.full.own),
        ("full ensemble", |by| by.full.rival),
        ("pruned less full", |by| by.full.change),
        ("best single member", |by| by.best_single.rival),
        ("best constant", |by| by.constant.rival),
    ];
    for (label, part) in means {
        let cell =
            |by: &Comparisons| format!("{:<24}", shown(part(by), by.metric, by.full.rival.value));
        text += format!("  {label:<22}{}", String::from_iter(all.iter().map(cell))).trim_end();
        text.push('\n');
    }
    text + &verdict(&all[0])
}

fn verdict(&Comparisons { metric, full, best_single, constant }: &Comparisons) -> String {
    if constant.effect != Effect::Lower {
        return "The model predicts no better than a constant, as far as these rows show.\n".into();
    }
    let is_beaten = |Paired { change, .. }| metric.loss(change.value) >= 0.0;
    let single = if is_beaten(best_single) {
        "The best single member does as well as the pruned ensemble.\n"
    } else {
        ""
    };
    single.to_owned()
        + match full.effect {
            Effect::Lower => "Pruning lowered the error.\n",
            Effect::Higher => {
                "Pruning raised the error; a larger --keep trades size for accuracy.\n"
            }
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
    let magnitude = log10(typical.abs()).floor();
    if (-4.0..9.0).contains(&magnitude) {
        let decimals = (3.0 - magnitude).max(0.0) as usize;
        format!("{value:.decimals$} ± {error:.decimals$}")
    } else {
        format!("{value:.3e} ± {error:.1e}")
    }
}
