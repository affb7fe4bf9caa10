//! Tells the task from the target and the predictions together.

use anyhow::{Result, bail};
use secateur_core::{Classes, Task};

use super::PredictionRoles;
use super::class_columns::{ClassColumns, are_shares};
use super::clues::{correlation, is_fraction, spread};
use super::direction::inverted;
use super::sides::Sides;

/// The task of a table whose target is `target`, or is no numbers.
pub(super) fn infer(
    sides: &Sides,
    target: Option<&[f64]>,
    roles: &PredictionRoles,
    notes: &mut Vec<String>,
) -> Result<Task> {
    let (sheet, members, spelling) = (&sides.predictions, &sides.members, roles.spelling);
    let Some(target) = target else {
        return Ok(Task::Classification);
    };
    let has_colons = members.iter().any(|&column| sheet.names[column].contains(':'));
    let all_are_shares = || members.iter().all(|&column| are_shares(sheet, column));
    let guess = Task::guess(target);
    let is_whole = || !target.iter().copied().any(is_fraction);
    if (has_colons || (!sheet.is_numbered() && all_are_shares())) && is_whole() {
        let known = Classes::of(sides.truth().labels(sides.target)?.levels);
        match ClassColumns::of(sheet, members, &known, spelling) {
            Ok(Some(_)) => return Ok(Task::Classification),
            Err(error) if guess.few_values.is_some() && all_are_shares() => return Err(error),
            _ => {}
        }
    }
    let undecided = |problem: &str| {
        let problem = format!("{problem}; say which with {}", spelling.name("task"));
        sides.truth().column_error(sides.target, problem)
    };
    let two_tasks =
        "the target and the predictions are whole numbers that could be classes or quantities";
    let Some(values) = guess.few_values.filter(|&values| values > 1) else {
        if guess.few_values.is_none() && agree_as_labels(sides, target) {
            bail!(undecided(two_tasks));
        }
        return Ok(Task::Regression);
    };
    let (task, reason) = if !sheet.has_fractions(members) {
        if guess.task == Task::Regression {
            bail!(undecided(two_tasks));
        }
        (Task::Classification, "the target and the predictions are a few whole numbers")
    } else if !all_are_shares() {
        (Task::Regression, "the members predict fractions")
    } else if target.iter().all(|&y| y == 0.0 || y == 1.0) {
        let (inverted, judged) = inverted(sheet, members, target, |_| 1.0);
        if 4 * inverted >= judged {
            bail!(sheet.error(format!(
                "{inverted} of {judged} members predict less where the target is 1; if they give \
                 the probability of 0, pass {}, and otherwise {}",
                spelling.list("classes", &["1".into(), "0".into()]),
                spelling.name("task"),
            )));
        }
        (Task::Regression, "the members predict fractions")
    } else if values == 2 {
        (Task::Classification, "the target has two values and the members predict from 0 to 1")
    } else if target.iter().sum::<f64>() >= target.len() as f64 * 0.9 {
        bail!(undecided(
            "the members predict from 0 to 1, so the target could be classes or counts"
        ));
    } else {
        (Task::Regression, "the members predict fractions")
    };
    let other = spelling.set("task", &task.other().to_string());
    notes.push(format!("assumed {task}, since {reason}; to change that, pass {other}"));
    Ok(task)
}

/// Whether whole numbers behave as the labels of many classes: members often agree exactly, and
/// where they do not, they are no nearer to each other than chance would have it.
fn agree_as_labels(sides: &Sides, target: &[f64]) -> bool {
    let (sheet, rows) = (&sides.predictions, spread(target.len(), 500));
    let are_whole = |column: &usize| {
        sheet.numbers_on(*column, rows.clone()).is_some_and(|mut cells| !cells.any(is_fraction))
    };
    let members = spread(sides.members.len(), 6).map(|member| sides.members[member]);
    let members: Vec<usize> = members.collect();
    if rows.clone().any(|row| is_fraction(target[row])) || !members.iter().all(are_whole) {
        return false;
    }
    let mut sorted: Vec<f64> = spread(target.len(), 5000).map(|row| target[row]).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let runs = || sorted.chunk_by(|a, b| a == b);
    // Counts that are mostly 0 agree there.
    let commonest = runs().max_by_key(|run| run.len()).map_or(0.0, |run| run[0]);
    let (mut agreed, mut these, mut those) = (0, Vec::new(), Vec::new());
    for pair in members.windows(2) {
        let cells = |column| sheet.numbers_on(column, rows.clone()).into_iter().flatten();
        for (a, b) in cells(pair[0]).zip(cells(pair[1])) {
            if a != b {
                these.push(a);
                those.push(b);
            }
            agreed += usize::from(a == b && a != commonest);
        }
    }
    let is_close = || {
        correlation(&these, &those) * (these.len() as f64).sqrt() > 3.0
            && correlation(&these, &those) > 0.2
    };
    4 * runs().count() <= sorted.len() && 4 * agreed > these.len() && !is_close()
}
