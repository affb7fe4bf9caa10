//! What `prune` tells the user.

use secateur_core::Metric;
use secateur_ensemble::predictions::Verdict;
use secateur_pruning::{Memorised, Problem, Pruned, Rule};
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

pub fn text(pruned: &Pruned, verdict: &Verdict, names: &[String], rows: usize) -> String {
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
    remarks.extend(verdict.finding.as_ref().map(|finding| {
        let doubt = match pruned.full_error == 0.0 {
            true => ", and a perfect score suggests that they were",
            false => "",
        };
        format!("{finding}\nThe estimate is void if the members were trained on these rows{doubt}.")
    }));
    let doubts = (!verdict.doubts.is_empty()).then(|| verdict.doubts.join("\n"));
    let tables = [members.to_text(), scores(pruned, names, rows).to_text()];
    let paragraphs = doubts.into_iter().chain(tables).chain(remarks);
    paragraphs.map(|text| format!("{}\n", text.trim_end())).collect::<Vec<_>>().join("\n")
}

/// The selection beside its rivals, on the given rows and by cross-validation.
fn scores(pruned: &Pruned, names: &[String], rows: usize) -> Table {
    let Pruned { metric, estimate, .. } = pruned;
    let mut columns = vec![Column::left("Ensemble"), Column::right("These rows (optimistic)")];
    columns.extend(estimate.map(|e| Column::right(format!("{}-fold cross-validation", e.folds))));
    let mut table = Table::new("scores", format!("{} on {rows} rows", metric.title()), columns);
    let mut push = |label: &str, here: f64, validated: Option<f64>| {
        let scores = [here].into_iter().chain(validated).map(|x| Verdict::spell(*metric, x).into());
        let blank = (estimate.is_some() && validated.is_none()).then(|| "".into());
        table.push([label.into()].into_iter().chain(scores).chain(blank).collect());
    };
    push("pruned", pruned.score, estimate.map(|e| e.score));
    push("all members", pruned.full_score, estimate.map(|e| e.full.score));
    let single = format!("best single member ({})", names[pruned.best_single]);
    push(&single, pruned.best_single_score, estimate.map(|e| e.best_single.score));
    push("a constant", pruned.constant_score, estimate.map(|e| e.constant.score));
    // The bound is on the squared error.
    if let (Some(bound), Metric::Mse | Metric::Brier) = (pruned.outcome.lower_bound, metric) {
        push("lower bound at this size", bound, None);
    }
    table
}

/// The score against the size, as SVG.
pub fn chart(pruned: &Pruned) -> Option<String> {
    let curve = pruned.curve.as_ref()?;
    let points = curve.sizes.iter().zip(&curve.scores).map(|(&size, &score)| (size as f64, score));
    let title = match pruned.memorised {
        Some(_) => "Memorised rows: these scores are far too good".into(),
        None => format!("Cross-validated {} by size", pruned.metric.noun()),
    };
    let chart = Chart::new("Members to keep", pruned.metric.title())
        .title(title)
        .series(Series::level("all members", pruned.full_score))
        .series(Series::new(&pruned.method, points))
        .marker(pruned.keep as f64);
    Some(chart.to_svg())
}
