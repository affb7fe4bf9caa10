//! Each method's error on each data set, marked against the baselines.

use std::collections::BTreeSet;

use anyhow::Result;
use secateur_core::Metric;
use secateur_report::number::p_value;
use secateur_report::{Cell, Column, Mark, Table};
use secateur_stats::Wilcoxon;

use super::cross_table::cross_table;
use super::row::{MethodScores, ScenarioRow};
use super::scoreboard::Scoreboard;
use crate::config::{PairedTest, Variant};
use crate::reports::Report;
use crate::reports::across::{ScoreUnit, Standing};
use crate::reports::wording::{
    ErrorFormat, and_list, caption_for, change_cell, count, decimal_cell, labels, measure,
    name_for, p_cell, t_test_name, wilcoxon_name,
};

/// The marks for better and for worse than each baseline.
const MARKS: [(Mark, Mark); 4] = [
    (Mark::Bold, Mark::Underline),
    (Mark::Symbol('◄'), Mark::Symbol('▷')),
    (Mark::Symbol('●'), Mark::Symbol('○')),
    (Mark::Symbol('†'), Mark::Symbol('‡')),
];

pub fn add(report: &mut Report, board: &Scoreboard) -> Result<()> {
    report.page.heading(format!("Test {}", board.noun()));
    caveats(board).for_each(|caveat| report.announce(caveat));
    if board.rows.iter().any(|row| row.scenario.pruning_share > 0.0) {
        report.page.paragraph("Where rows are held out for selection, the pruners choose from a pool that was trained \
             without them. The method unpruned is all of that pool, and bagging is trained on the whole \
             training part, as it would be by someone who does not prune.");
    }
    let tests = board.tests();
    if tests.len() > 1 {
        report.page.paragraph(
            "The folds of a cross-validation share their training rows, so Wilcoxon's test over \
             them overstates significance. The corrected resampled t-test allows for that, and its \
             result is given too.",
        );
    }
    for (variant, rows) in board.variants() {
        if let [row] = rows {
            report.feature(one_dataset(board, variant, row));
            if let Some(finding) = finding(board, row) {
                report.announce(finding);
            }
            continue;
        }
        report.feature(marked(board, variant, rows, "errors", tests[0]));
        if let Some(&test) = tests.get(1) {
            report.page.table(marked(board, variant, rows, "errors-corrected", test));
        }
    }
    if board.has_rivals() {
        report.page.data(all_tests(board));
    }
    for &metric in &board.manifest.config.compare.metrics {
        for (variant, rows) in board.variants() {
            let others =
                rows.iter().filter(|row| row.task == metric.task() && row.metric != metric);
            let mut rows = others
                .map(|row| row.scored(metric, &[], board.alpha))
                .collect::<Result<Vec<_>>>()?;
            rows.retain(|row| row.metric == metric);
            if !rows.is_empty() {
                let caption = about_scores(&rows) + " It is neither ranked nor tested.";
                report.page.table(scores(
                    board,
                    variant,
                    &rows,
                    metric.name(),
                    &caption,
                    PairedTest::default(),
                ));
            }
        }
    }
    Ok(())
}

/// Where scores or tests are lacking.
fn caveats(board: &Scoreboard) -> impl Iterator<Item = String> {
    let those = |sentence: &str, holds: &dyn Fn(&ScenarioRow) -> bool| {
        let names =
            and_list(board.rows.iter().filter(|row| holds(row)).map(|row| &row.scenario.name));
        (!names.is_empty()).then(|| format!("On {names}, {sentence}."))
    };
    let caveats = [
        those("no fold defines the metric, so the plain error stands in for it", &|row| {
            row.metric != board.manifest.metric(row.scenario)
        }),
        those("some folds do not define the metric, and are left out", &|row| {
            row.folds() < row.splits()
        }),
        those(
            "no test over the folds suits the way that the rows are split, so nothing is marked",
            &|row| board.has_rivals() && row.test_to_train.is_none(),
        ),
    ];
    caveats.into_iter().flatten()
}

pub fn short_name(test: PairedTest) -> &'static str {
    match test {
        PairedTest::CorrectedT => "t-test",
        PairedTest::Wilcoxon => "Wilcoxon",
    }
}

/// The test's name, as it applies to these rows.
pub fn full_name(rows: &[ScenarioRow], test: PairedTest) -> String {
    let mut overlaps: Vec<f64> = rows.iter().filter_map(|row| row.test_to_train).collect();
    overlaps.sort_by(f64::total_cmp);
    match (test, overlaps.first(), overlaps.last()) {
        (PairedTest::Wilcoxon, ..) => {
            let is_exact = rows.iter().all(|row| row.folds() <= Wilcoxon::EXACT_LIMIT);
            format!("{} over the folds", wilcoxon_name(is_exact))
        }
        (_, Some(0.0), Some(&most)) if most > 0.0 => {
            format!("{} or, for generated data, {}", t_test_name(most), t_test_name(0.0))
        }
        (.., most) => t_test_name(most.copied().unwrap_or(1.0)).to_owned(),
    }
}

fn marked(
    board: &Scoreboard,
    variant: &Variant,
    rows: &[ScenarioRow],
    name: &str,
    test: PairedTest,
) -> Table {
    let mut caption = about_scores(rows);
    caption += &about_marks(board, rows, test);
    if rows.iter().any(|row| is_marked_against_its_mean(board, row, test)) {
        caption +=
            " That test goes by rank, so a mark can disagree with means that a few folds dominate.";
    }
    let mut table = scores(board, variant, rows, name, &caption, test);
    explain(&mut table, board);
    table
}

fn scores(
    board: &Scoreboard,
    variant: &Variant,
    rows: &[ScenarioRow],
    name: &str,
    caption: &str,
    test: PairedTest,
) -> Table {
    let methods: Vec<&str> = labels(board.manifest).collect();
    cross_table(name_for(name, variant), caption_for(caption, variant), &methods, rows, |row| {
        let format = ErrorFormat::fit(row.metric, row.entries.iter().map(|entry| entry.score));
        let cells = row.entries.iter().map(|entry| error_cell(format, entry, test));
        (format.label(row.dataset), cells.collect())
    })
}

fn about_scores(rows: &[ScenarioRow]) -> String {
    let sentence = |metric: Metric| match metric {
        Metric::Error => "Percentage of the test rows misclassified.".to_owned(),
        _ if metric.is_share() => format!("{} on the test rows, in percent.", metric.title()),
        _ if metric.higher_is_better() => {
            format!("{} on the test rows, where higher is better.", metric.title())
        }
        _ => format!("{} on the test rows.", metric.title()),
    };
    let metrics: BTreeSet<Metric> = rows.iter().map(|row| row.metric).collect();
    let lead = |metric: Metric| {
        if metrics.len() > 1 { format!("For {}: ", metric.task()) } else { String::new() }
    };
    Vec::from_iter(metrics.iter().map(|&metric| lead(metric) + &sentence(metric))).join(" ")
}

fn about_marks(board: &Scoreboard, rows: &[ScenarioRow], test: PairedTest) -> String {
    if !board.has_rivals() || rows.iter().all(|row| row.test_to_train.is_none()) {
        return String::new();
    }
    let mut text = format!(" Marks are by {}, at {}.", full_name(rows, test), board.alpha);
    let is_short = |row: &ScenarioRow| !board.alpha.rejects(Wilcoxon::lowest_p(row.folds()));
    if test == PairedTest::Wilcoxon && rows.iter().any(is_short) {
        text += " There are too few folds for it to find any difference.";
    }
    if board.baselines.len() > MARKS.len() {
        text += &format!(" Only the first {} baselines have marks.", MARKS.len());
    }
    text
}

fn is_marked_against_its_mean(board: &Scoreboard, row: &ScenarioRow, test: PairedTest) -> bool {
    row.entries.iter().any(|entry| {
        entry.versus.iter().zip(&board.baselines).any(|(versus, &baseline)| {
            let is_lower = row.metric.loss(entry.score) < row.loss(baseline);
            versus.by(test).1 == if is_lower { Standing::Worse } else { Standing::Better }
        })
    })
}

fn error_cell(format: ErrorFormat, entry: &MethodScores, test: PairedTest) -> Cell {
    let marks =
        entry.versus.iter().zip(MARKS).map(|(versus, (better, worse))| match versus.by(test).1 {
            Standing::Better => Some(better),
            Standing::Worse => Some(worse),
            Standing::Undecided => None,
        });
    marks.fold(format.cell(entry.score), Cell::marked)
}

fn explain(table: &mut Table, board: &Scoreboard) {
    for (&baseline, (better, worse)) in board.baselines.iter().zip(MARKS) {
        table.explain(better, format!("significantly better than {}", board.label(baseline)));
        table.explain(worse, "significantly worse");
    }
}

/// With one data set there is room for the sizes, the training errors and the p-values.
fn one_dataset(board: &Scoreboard, variant: &Variant, row: &ScenarioRow) -> Table {
    let tests = board.tests();
    let plain = Metric::plain_error(row.task);
    let format = ErrorFormat::fit(row.metric, row.entries.iter().map(|entry| entry.score));
    let training = ErrorFormat::fit(plain, row.entries.iter().map(|entry| entry.test_error));
    let mut columns = vec![Column::left("Method"), Column::right("Members")];
    for (part, metric, format) in [("Training", plain, training), ("Test", row.metric, format)] {
        let title = format!("{part} {}", measure(metric));
        let stored = if metric == plain { "error" } else { metric.name() };
        columns.push(Column::right(format.label(&title)).stored_as(format!("{part} {stored}")));
    }
    let mut caption = format!("Means over the folds of {}.", row.dataset);
    for &baseline in &board.baselines {
        columns.push(Column::right(format!("Change from {}", board.label(baseline))));
        columns
            .extend(tests.iter().map(|&test| Column::right(format!("p ({})", short_name(test)))));
    }
    caption += &about_marks(board, std::slice::from_ref(row), tests[0]);
    let mut table =
        Table::new(name_for("errors", variant), caption_for(&caption, variant), columns);
    for (method, entry) in row.entries.iter().enumerate() {
        let mut cells = vec![board.label(method).into(), decimal_cell(entry.size, 1)];
        cells.extend([training.cell(entry.train_error), error_cell(format, entry, tests[0])]);
        for (&baseline, versus) in board.baselines.iter().zip(&entry.versus) {
            if baseline == method {
                cells.resize(cells.len() + 1 + tests.len(), Cell::default());
            } else {
                let (own, other) = (entry.score, row.entries[baseline].score);
                cells.push(if row.metric.higher_is_better() {
                    ScoreUnit::of(row.metric).cell(own - other)
                } else {
                    change_cell(own, other)
                });
                cells.extend(tests.iter().map(|&test| p_cell(versus.by(test).0)));
            }
        }
        table.push(cells);
    }
    explain(&mut table, board);
    table
}

/// The best method on one data set, and how sure that is. The corrected test decides.
fn finding(board: &Scoreboard, row: &ScenarioRow) -> Option<String> {
    let &baseline = board.baselines.first()?;
    let error = |method: usize| row.loss(method);
    let best = (0..board.methods.len()).min_by(|&a, &b| error(a).total_cmp(&error(b)))?;
    let name = board.label(baseline);
    if error(best) == error(baseline) {
        return Some(format!(
            "No method has a {} test {} than {name}.",
            board.better(),
            board.noun()
        ));
    }
    let (p, standing) = row.entries[best].versus[0].by(PairedTest::CorrectedT);
    let strength = if standing == Standing::Better { "is significant" } else { "could be chance" };
    let lead = format!(
        "The {} test {} is that of {}, with {}.",
        if row.metric.higher_is_better() { "highest" } else { "lowest" },
        board.noun(),
        board.label(best),
        count(row.entries[best].size.round() as usize, "member")
    );
    let evidence = row.test_to_train.map(|overlap| {
        format!(" Its lead over {name} {strength}: p = {} by {}, not adjusted for the number of methods.", p_value(p), t_test_name(overlap))
    });
    Some(lead + &evidence.unwrap_or_default())
}

fn all_tests(board: &Scoreboard) -> Table {
    let mut columns = Vec::from(["dataset", "method", "baseline"].map(Column::left));
    let scores = if board.rows.iter().all(ScenarioRow::is_plain) {
        ["test_error", "baseline_error"]
    } else {
        ["test_score", "baseline_score"]
    };
    columns.extend(scores.into_iter().chain(["p_t_test", "p_wilcoxon"]).map(Column::right));
    let caption = "The p-values of the t-test and of Wilcoxon's over the folds, for every method against \
                   every baseline. They are not adjusted for their number.";
    let mut table = Table::new("tests", caption, columns);
    for row in &board.rows {
        for (method, entry) in row.entries.iter().enumerate() {
            let others = board.baselines.iter().zip(&entry.versus).filter(|(b, _)| **b != method);
            for (&baseline, versus) in others {
                let names = [&row.scenario.name, board.label(method), board.label(baseline)];
                let numbers = [
                    entry.score,
                    row.entries[baseline].score,
                    versus.by(PairedTest::CorrectedT).0,
                    versus.by(PairedTest::Wilcoxon).0,
                ];
                let numbers = numbers.map(|number| {
                    if number.is_nan() { Cell::default() } else { Cell::number(number, "") }
                });
                table.push(names.map(Cell::from).into_iter().chain(numbers).collect());
            }
        }
    }
    table
}
