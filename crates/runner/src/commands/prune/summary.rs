//! What `prune` tells the user.

use secateur_core::{Effect, Metric};
use secateur_pruning::{Estimate, Memorised, Problem, Pruned, Rule};
use secateur_report::number::significant;
use secateur_report::{Chart, Column, Series, Table};
use secateur_table::listed;

/// A column with this many times the median member's error may not be a member at all.
const OUTLIER: f64 = 100.0;

pub fn outliers(names: &[String], problem: &Problem) -> Option<String> {
    let mut sorted = problem.member_errors().to_vec();
    sorted.sort_by(f64::total_cmp);
    let limit = OUTLIER * sorted[sorted.len() / 2];
    let outliers: Vec<_> = names
        .iter()
        .zip(problem.member_errors())
        .filter(|&(_, &error)| error > limit)
        .map(|(name, _)| name)
        .collect();
    (limit > 0.0 && !outliers.is_empty()).then(|| {
        format!("over {OUTLIER} times the median member's error: {}; leave out with --drop any that is not a member", listed(outliers))
    })
}

pub fn no_estimate(sign: &Memorised) -> String {
    format!(
        "no estimate of the error, because {sign}.\nMembers are also chosen badly on such rows. Give \
         predictions for rows that no member was trained on or, if these are such rows, pass --held-out."
    )
}

pub fn text(pruned: &Pruned, names: &[String], problem: &Problem) -> String {
    let selection = &pruned.outcome.selection;
    let rule = match selection.rule {
        Rule::Sum | Rule::WeightedMedian => "weighted sum",
        Rule::SoftVote => "soft vote",
        Rule::HardVote => "hard vote",
    };
    let (kept, method) = (selection.size(), &pruned.method);
    let caption = format!("`{method}` kept {kept} of {} members, for a {rule}", names.len());
    let mut members =
        Table::new("members", caption, vec![Column::left("Member"), Column::right("Weight")]);
    for (&member, &weight) in selection.members.iter().zip(&selection.weights) {
        members.push(vec![names[member].as_str().into(), significant(weight, 4).into()]);
    }
    if selection.intercept != 0.0 {
        members.push(vec!["(intercept)".into(), significant(selection.intercept, 4).into()]);
    }

    let metric = Metric::plain_error(problem.task());
    let show = |error: f64| {
        if metric.is_share() { format!("{:.2}%", 100.0 * error) } else { significant(error, 4) }
    };
    let caption = format!("{} on {} rows", metric.title(), problem.rows());
    let mut errors =
        Table::new("errors", caption, vec![Column::left("Ensemble"), Column::right("Error")]);
    let mut push = |label: String, error| errors.push(vec![label.into(), show(error).into()]);
    push("all members".into(), pruned.full_error);
    if let Some(estimate) = &pruned.estimate {
        push(format!("pruned, by {}-fold cross-validation", estimate.folds), estimate.error);
    }
    push("pruned, on the selection rows (optimistic)".into(), pruned.error);
    if let Some(bound) = pruned.outcome.lower_bound {
        push("lower bound at this size, on those rows".into(), bound);
    }

    let mut remarks = Vec::new();
    match (pruned.outcome.proved_optimal, pruned.outcome.search_finished) {
        (Some(true), _) => {
            remarks.push("This selection is proved the best of its size on these rows.".into())
        }
        (_, Some(false)) => remarks.push(
            "The search stopped at its work limit, with no proof that this is the best.".into(),
        ),
        _ => {}
    }
    remarks.extend(pruned.memorised.as_ref().map(|sign| format!("There is {}", no_estimate(sign))));
    remarks.extend(pruned.estimate.as_ref().map(|estimate| verdict(estimate, &show)));
    let paragraphs = [members.to_text(), errors.to_text()].into_iter().chain(remarks);
    paragraphs.map(|text| format!("{}\n", text.trim_end())).collect::<Vec<_>>().join("\n")
}

fn verdict(estimate: &Estimate, show: &dyn Fn(f64) -> String) -> String {
    let change = estimate.error - estimate.full_error;
    let size = format!("{} (standard error {})", show(change.abs()), show(estimate.standard_error));
    let finding = match estimate.effect {
        Effect::Lower => format!("Pruning helps: it lowers the error by {size}."),
        Effect::Higher => format!("Pruning does not help: it raises the error by {size}."),
        Effect::Unclear => format!(
            "Pruning does not help measurably: the errors differ by {size},\nwhich is within noise."
        ),
    };
    let doubt = if estimate.full_error == 0.0 {
        ", and a perfect score suggests that they were"
    } else {
        ""
    };
    format!("{finding}\nThe estimate is void if the members were trained on these rows{doubt}.")
}

/// The error against the size, as SVG.
pub fn chart(pruned: &Pruned, metric: Metric) -> Option<String> {
    let curve = pruned.curve.as_ref()?;
    let points = curve.sizes.iter().zip(&curve.errors).map(|(&size, &error)| (size as f64, error));
    let title = match pruned.memorised {
        Some(_) => "Memorised rows: these errors are far too low",
        None => "Cross-validated error by size",
    };
    let chart = Chart::new("Members to keep", metric.title())
        .title(title)
        .series(Series::level("all members", pruned.full_error))
        .series(Series::new(&pruned.method, points))
        .marker(pruned.keep as f64);
    Some(chart.to_svg())
}
