//! Each method's error on each data set, marked against the baselines.

use secateur_core::Task;
use secateur_report::number::p_value;
use secateur_report::{Cell, Column, Mark, Table};
use secateur_stats::Wilcoxon;

use super::grid::{Entry, Grid, Row};
use crate::config::{PairedTest, Variant};
use crate::reports::Report;
use crate::reports::across::Standing;
use crate::reports::wording::{
    ErrorFormat, caption_for, change_cell, count, decimal_cell, labels, measure, name_for, p_cell,
    t_test_name, wilcoxon_name,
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

pub fn add(report: &mut Report, grid: &Grid) {
    report.page.heading("Test error");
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
}

pub fn short_name(test: PairedTest) -> &'static str {
    match test {
        PairedTest::CorrectedT => "t-test",
        PairedTest::Wilcoxon => "Wilcoxon",
    }
}

/// The test's name, as it applies to these rows.
pub fn full_name(rows: &[Row], test: PairedTest) -> String {
    let is_drawn = |row: &Row| row.test_to_train == 0.0;
    match (test, rows.iter().find(|row| !is_drawn(row))) {
        (PairedTest::Wilcoxon, _) => {
            let is_exact = rows.iter().all(|row| row.folds() <= Wilcoxon::EXACT_LIMIT);
            format!("{} over the folds", wilcoxon_name(is_exact))
        }
        (PairedTest::CorrectedT, None) => t_test_name(0.0).to_owned(),
        (PairedTest::CorrectedT, Some(row)) if rows.iter().any(is_drawn) => {
            format!(
                "{} or, for generated data, {}",
                t_test_name(row.test_to_train),
                t_test_name(0.0)
            )
        }
        (PairedTest::CorrectedT, Some(row)) => t_test_name(row.test_to_train).to_owned(),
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
    let has = |task| rows.iter().any(|row| row.task == task);
    let mut caption = match (has(Task::Regression), has(Task::Classification)) {
        (true, true) => "Mean test error: the MSE, or the percentage misclassified.",
        (true, false) => "Mean squared error on the test rows.",
        (false, _) => "Percentage of the test rows misclassified.",
    }
    .to_owned();

    caption += &about_marks(grid, rows, test);
    if rows.iter().any(|row| is_marked_against_its_mean(grid, row, test)) {
        caption +=
            " That test goes by rank, so a mark can disagree with means that a few folds dominate.";
    }
    let methods: Vec<&str> = labels(grid.manifest).collect();
    let (name, caption) = (name_for(name, variant), caption_for(&caption, variant));
    let mut table = matrix(name, caption, &methods, rows, |row| {
        let format = ErrorFormat::fit(row.task, row.entries.iter().map(|entry| entry.test_error));
        let cells = row.entries.iter().map(|entry| error_cell(format, entry, test));
        (format.label(row.dataset), cells.collect())
    });
    explain(&mut table, grid);
    table
}

fn about_marks(grid: &Grid, rows: &[Row], test: PairedTest) -> String {
    if !grid.has_rivals() {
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
            let is_lower = entry.test_error < row.entries[baseline].test_error;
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
    marks.fold(format.cell(entry.test_error), Cell::marked)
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
    let format = ErrorFormat::fit(row.task, row.entries.iter().map(|entry| entry.test_error));
    let mut columns = vec![Column::left("Method"), Column::right("Members")];
    for part in ["Training", "Test"] {
        let title = format!("{part} {}", measure(row.task));
        columns.push(Column::right(format.label(&title)).stored_as(format!("{part} error")));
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
        cells.extend([format.cell(entry.train_error), error_cell(format, entry, tests[0])]);
        for (&baseline, versus) in grid.baselines.iter().zip(&entry.versus) {
            if baseline == method {
                cells.resize(cells.len() + 1 + tests.len(), Cell::default());
            } else {
                cells.push(change_cell(entry.test_error, row.entries[baseline].test_error));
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
    let error = |method: usize| row.entries[method].test_error;
    let best = (0..grid.methods.len()).min_by(|&a, &b| error(a).total_cmp(&error(b)))?;
    let name = grid.label(baseline);
    if error(best) == error(baseline) {
        return Some(format!("No method has a lower test error than {name}."));
    }
    let (p, standing) = row.entries[best].versus[0].by(PairedTest::CorrectedT);
    let strength = if standing == Standing::Better { "is significant" } else { "could be chance" };
    Some(format!(
        "The lowest test error is that of {}, with {}. Its lead over {name} {strength}: \
         p = {} by {}, not adjusted for the number of methods.",
        grid.label(best),
        count(row.entries[best].size.round() as usize, "member"),
        p_value(p),
        full_name(std::slice::from_ref(row), PairedTest::CorrectedT)
    ))
}

fn all_tests(grid: &Grid) -> Table {
    let mut columns = Vec::from(["dataset", "method", "baseline"].map(Column::left));
    columns.extend(["test_error", "baseline_error", "p_t_test", "p_wilcoxon"].map(Column::right));
    let caption = "The p-values of both tests, for every method against every baseline. They are not \
                   adjusted for their number.";
    let mut table = Table::new("tests", caption, columns);
    for row in &grid.rows {
        for (method, entry) in row.entries.iter().enumerate() {
            let others = grid.baselines.iter().zip(&entry.versus).filter(|(b, _)| **b != method);
            for (&baseline, versus) in others {
                let names = [&row.problem.name, grid.label(method), grid.label(baseline)];
                let numbers = [
                    entry.test_error,
                    row.entries[baseline].test_error,
                    versus.by(PairedTest::CorrectedT).0,
                    versus.by(PairedTest::Wilcoxon).0,
                ];
                let numbers = numbers.map(|number| Cell::number(number, ""));
                table.push(names.map(Cell::from).into_iter().chain(numbers).collect());
            }
        }
    }
    table
}
