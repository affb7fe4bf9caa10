//! Each method's error on each data set, marked against the baselines.

use std::collections::BTreeSet;

use anyhow::Result;
use secateur_core::Metric;
use secateur_report::number::p_value;
use secateur_report::{Cell, Column, Mark, Table};
use secateur_stats::Wilcoxon;

use super::grid::Grid;
use super::row::{Entry, Row};
use crate::config::{PairedTest, Variant};
use crate::reports::Report;
use crate::reports::across::{Standing, Unit};
use crate::reports::wording::{
    ErrorFormat, caption_for, change_cell, count, decimal_cell, labels, measure, name_for, p_cell,
    series, t_test_name, wilcoxon_name,
};

/// The marks for better and for worse than each baseline.
const MARKS: [(Mark, Mark); 4] = [
    (Mark::Bold, Mark::Underline),
    (Mark::Symbol('◄'), Mark::Symbol('▷')),
    (Mark::Symbol('●'), Mark::Symbol('○')),
    (Mark::Symbol('†'), Mark::Symbol('‡')),
];
/// With more methods than this, and fewer data sets, the methods are a table's rows.
const MOST_COLUMNS: usize = 12;

pub fn add(report: &mut Report, grid: &Grid) -> Result<()> {
    report.page.heading(format!("Test {}", grid.noun()));
    caveats(grid).for_each(|caveat| report.announce(caveat));
    if grid.rows.iter().any(|row| row.problem.pruning_share > 0.0) {
        report.page.paragraph("Where rows are held out for selection, the pruners choose from a pool that was trained \
             without them. The method unpruned is all of that pool, and bagging is trained on the whole \
             training part, as it would be by someone who does not prune.");
    }
    let tests = grid.tests();
    if tests.len() > 1 {
        report.page.paragraph(
            "The folds of a cross-validation share their training rows, so Wilcoxon's test over \
             them overstates significance. The corrected resampled t-test allows for that, and its \
             result is given too.",
        );
    }
    for (variant, rows) in grid.variants() {
        if let [row] = rows {
            report.feature(one_dataset(grid, variant, row));
            if let Some(finding) = finding(grid, row) {
                report.announce(finding);
            }
            continue;
        }
        report.feature(marked(grid, variant, rows, "errors", tests[0]));
        if let Some(&test) = tests.get(1) {
            report.page.table(marked(grid, variant, rows, "errors-corrected", test));
        }
    }
    if grid.has_rivals() {
        report.page.data(all_tests(grid));
    }
    for &metric in &grid.manifest.config.compare.metrics {
        for (variant, rows) in grid.variants() {
            let others =
                rows.iter().filter(|row| row.task == metric.task() && row.metric != metric);
            let mut rows = others
                .map(|row| row.scored(metric, &[], grid.alpha))
                .collect::<Result<Vec<_>>>()?;
            rows.retain(|row| row.metric == metric);
            if !rows.is_empty() {
                let caption = about_scores(&rows) + " It is neither ranked nor tested.";
                report.page.table(scores(
                    grid,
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
fn caveats(grid: &Grid) -> impl Iterator<Item = String> {
    let those = |sentence: &str, holds: &dyn Fn(&Row) -> bool| {
        let names = series(grid.rows.iter().filter(|row| holds(row)).map(|row| &row.problem.name));
        (!names.is_empty()).then(|| format!("On {names}, {sentence}."))
    };
    let caveats = [
        those("no fold defines the metric, so the plain error stands in for it", &|row| {
            row.metric != grid.manifest.metric(row.problem)
        }),
        those("some folds do not define the metric, and are left out", &|row| {
            row.folds() < row.splits()
        }),
        those(
            "no test over the folds suits the way that the rows are split, so nothing is marked",
            &|row| grid.has_rivals() && row.test_to_train.is_none(),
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
pub fn full_name(rows: &[Row], test: PairedTest) -> String {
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

/// A table with a number for each method on each data set. `cells` gives a data set's heading and
/// its numbers.
pub fn matrix(
    name: String,
    caption: String,
    methods: &[&str],
    rows: &[Row],
    cells: impl Fn(&Row) -> (String, Vec<Cell>),
) -> Table {
    let (headings, cells): (Vec<String>, Vec<Vec<Cell>>) = rows.iter().map(cells).unzip();
    let is_turned = methods.len() > MOST_COLUMNS.max(rows.len());
    let mut columns = vec![Column::left(if is_turned { "Method" } else { "Data set" })];
    if is_turned {
        let column =
            |(heading, row): (&String, &Row)| Column::right(heading).stored_as(row.dataset);
        columns.extend(headings.iter().zip(rows).map(column));
    } else {
        columns.extend(methods.iter().copied().map(Column::right));
    }
    let mut table = Table::new(name, caption, columns);
    if is_turned {
        for (index, &method) in methods.iter().enumerate() {
            let cells = cells.iter().map(|cells| cells[index].clone());
            table.push([method.into()].into_iter().chain(cells).collect());
        }
    } else {
        for ((heading, cells), row) in headings.into_iter().zip(cells).zip(rows) {
            let heading = Cell::from(heading).stored_as(row.dataset);
            table.push([heading].into_iter().chain(cells).collect());
        }
    }
    table
}

fn marked(grid: &Grid, variant: &Variant, rows: &[Row], name: &str, test: PairedTest) -> Table {
    let mut caption = about_scores(rows);
    caption += &about_marks(grid, rows, test);
    if rows.iter().any(|row| is_marked_against_its_mean(grid, row, test)) {
        caption +=
            " That test goes by rank, so a mark can disagree with means that a few folds dominate.";
    }
    let mut table = scores(grid, variant, rows, name, &caption, test);
    explain(&mut table, grid);
    table
}

fn scores(
    grid: &Grid,
    variant: &Variant,
    rows: &[Row],
    name: &str,
    caption: &str,
    test: PairedTest,
) -> Table {
    let methods: Vec<&str> = labels(grid.manifest).collect();
    matrix(name_for(name, variant), caption_for(caption, variant), &methods, rows, |row| {
        let format = ErrorFormat::fit(row.metric, row.entries.iter().map(|entry| entry.score));
        let cells = row.entries.iter().map(|entry| error_cell(format, entry, test));
        (format.label(row.dataset), cells.collect())
    })
}

fn about_scores(rows: &[Row]) -> String {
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

fn about_marks(grid: &Grid, rows: &[Row], test: PairedTest) -> String {
    if !grid.has_rivals() || rows.iter().all(|row| row.test_to_train.is_none()) {
        return String::new();
    }
    let mut text = format!(" Marks are by {}, at {}.", full_name(rows, test), grid.alpha);
    let is_short = |row: &Row| !grid.alpha.rejects(Wilcoxon::lowest_p(row.folds()));
    if test == PairedTest::Wilcoxon && rows.iter().any(is_short) {
        text += " There are too few folds for it to find any difference.";
    }
    if grid.baselines.len() > MARKS.len() {
        text += &format!(" Only the first {} baselines have marks.", MARKS.len());
    }
    text
}

fn is_marked_against_its_mean(grid: &Grid, row: &Row, test: PairedTest) -> bool {
    row.entries.iter().any(|entry| {
        entry.versus.iter().zip(&grid.baselines).any(|(versus, &baseline)| {
            let is_lower = row.metric.loss(entry.score) < row.loss(baseline);
            versus.by(test).1 == if is_lower { Standing::Worse } else { Standing::Better }
        })
    })
}

fn error_cell(format: ErrorFormat, entry: &Entry, test: PairedTest) -> Cell {
    let marks =
        entry.versus.iter().zip(MARKS).map(|(versus, (better, worse))| match versus.by(test).1 {
            Standing::Better => Some(better),
            Standing::Worse => Some(worse),
            Standing::Undecided => None,
        });
    marks.fold(format.cell(entry.score), Cell::marked)
}

fn explain(table: &mut Table, grid: &Grid) {
    for (&baseline, (better, worse)) in grid.baselines.iter().zip(MARKS) {
        table.explain(better, format!("significantly better than {}", grid.label(baseline)));
        table.explain(worse, "significantly worse");
    }
}

/// With one data set there is room for the sizes, the training errors and the p-values.
fn one_dataset(grid: &Grid, variant: &Variant, row: &Row) -> Table {
    let tests = grid.tests();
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
    for &baseline in &grid.baselines {
        columns.push(Column::right(format!("Change from {}", grid.label(baseline))));
        columns
            .extend(tests.iter().map(|&test| Column::right(format!("p ({})", short_name(test)))));
    }
    caption += &about_marks(grid, std::slice::from_ref(row), tests[0]);
    let mut table =
        Table::new(name_for("errors", variant), caption_for(&caption, variant), columns);
    for (method, entry) in row.entries.iter().enumerate() {
        let mut cells = vec![grid.label(method).into(), decimal_cell(entry.size, 1)];
        cells.extend([training.cell(entry.train_error), error_cell(format, entry, tests[0])]);
        for (&baseline, versus) in grid.baselines.iter().zip(&entry.versus) {
            if baseline == method {
                cells.resize(cells.len() + 1 + tests.len(), Cell::default());
            } else {
                let (own, other) = (entry.score, row.entries[baseline].score);
                cells.push(if row.metric.higher_is_better() {
                    Unit::of(row.metric).cell(own - other)
                } else {
                    change_cell(own, other)
                });
                cells.extend(tests.iter().map(|&test| p_cell(versus.by(test).0)));
            }
        }
        table.push(cells);
    }
    explain(&mut table, grid);
    table
}

/// The best method on one data set, and how sure that is. The corrected test decides.
fn finding(grid: &Grid, row: &Row) -> Option<String> {
    let &baseline = grid.baselines.first()?;
    let error = |method: usize| row.loss(method);
    let best = (0..grid.methods.len()).min_by(|&a, &b| error(a).total_cmp(&error(b)))?;
    let name = grid.label(baseline);
    if error(best) == error(baseline) {
        return Some(format!(
            "No method has a {} test {} than {name}.",
            grid.better(),
            grid.noun()
        ));
    }
    let (p, standing) = row.entries[best].versus[0].by(PairedTest::CorrectedT);
    let strength = if standing == Standing::Better { "is significant" } else { "could be chance" };
    let lead = format!(
        "The {} test {} is that of {}, with {}.",
        if row.metric.higher_is_better() { "highest" } else { "lowest" },
        grid.noun(),
        grid.label(best),
        count(row.entries[best].size.round() as usize, "member")
    );
    let evidence = row.test_to_train.map(|overlap| {
        format!(" Its lead over {name} {strength}: p = {} by {}, not adjusted for the number of methods.", p_value(p), t_test_name(overlap))
    });
    Some(lead + &evidence.unwrap_or_default())
}

fn all_tests(grid: &Grid) -> Table {
    let mut columns = Vec::from(["dataset", "method", "baseline"].map(Column::left));
    let scores = if grid.rows.iter().all(Row::is_plain) {
        ["test_error", "baseline_error"]
    } else {
        ["test_score", "baseline_score"]
    };
    columns.extend(scores.into_iter().chain(["p_t_test", "p_wilcoxon"]).map(Column::right));
    let caption = "The p-values of the t-test and of Wilcoxon's over the folds, for every method against \
                   every baseline. They are not adjusted for their number.";
    let mut table = Table::new("tests", caption, columns);
    for row in &grid.rows {
        for (method, entry) in row.entries.iter().enumerate() {
            let others = grid.baselines.iter().zip(&entry.versus).filter(|(b, _)| **b != method);
            for (&baseline, versus) in others {
                let names = [&row.problem.name, grid.label(method), grid.label(baseline)];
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
