//! Writes a report with a table and two figures into a folder:
//! `cargo run -p secateur-report --example small_report -- target/small-report`.

use std::path::PathBuf;
use std::{env, fs, io};

use secateur_report::number::significant;
use secateur_report::{Cell, Chart, Column, Document, Figure, Mark, Series, Table, rank_diagram};

fn main() -> io::Result<()> {
    let mut document = Document::new("A small report");
    document.paragraph("The numbers are made up.");

    let columns = vec![Column::left("Method"), Column::right("Test error")];
    let mut table = Table::new("errors", "Mean test error.", columns);
    for (method, error, mark) in [("bagging", 0.2541, None), ("ordered", 0.2149, Some(Mark::Bold))]
    {
        table.push(vec![method.into(), Cell::number(error, significant(error, 3)).marked(mark)]);
    }
    table.explain(Mark::Bold, "better than bagging");
    document.table(table);

    let curve = |slope: f64| {
        (1..=100).map(f64::from).map(move |size| (size, 0.25 + 0.2 / size + slope * (size - 100.0)))
    };
    let chart = Chart::new("Members kept", "Test error")
        .series(Series::new("bagging", curve(0.0)))
        .series(Series::new("ordered", curve(0.0005)).errors([0.005; 100]))
        .marker(20.0)
        .focus_from(3.0);
    document.figure(Figure {
        name: "curve".into(),
        caption: "Error against size.".into(),
        svg: chart.to_svg(),
    });
    let ranks = [("ordered", 1.3), ("bagging", 1.9), ("single", 2.8)];
    document.figure(Figure {
        name: "ranks".into(),
        caption: "Mean ranks.".into(),
        svg: rank_diagram(&ranks, Some(1.05), |a, b| ranks[b].1 - ranks[a].1 > 1.05),
    });

    print!("{}", document.to_text());
    if let Some(folder) = env::args_os().nth(1).map(PathBuf::from) {
        fs::create_dir_all(folder.join("tables"))?;
        fs::create_dir_all(folder.join("figures"))?;
        for file in document.files("report") {
            fs::write(folder.join(file.path), file.contents)?;
        }
    }
    Ok(())
}
