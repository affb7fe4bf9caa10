//! What each format makes of awkward text and numbers.

use secateur_report::{
    Cell, Chart, Column, Document, Figure, Mark, Series, Table, Text, Tone, Triangle, Whisker,
    intervals, panels, rank_diagram, triangles,
};

fn table_of(names: &[&str]) -> Table {
    let mut table = Table::new("names", "", vec![Column::left("Name"), Column::right("Error")]);
    for &name in names {
        table.push(vec![name.into(), Cell::number(0.25, "0.3").marked(Mark::Bold)]);
    }
    table
}

/// A document with `name` in every place that takes text.
fn document_of(name: &str) -> Document {
    let mut document = Document::new(name);
    document.heading(name);
    document.warning(name);
    document.list([Text::link(name, name).then(Text::strong(name)).then(name)]);
    let mut table = Table::new(name, name, vec![Column::left(name)]);
    table.push(vec![name.into()]);
    table.explain(Mark::Bold, name);
    document.data(table.clone());
    document.table(table);
    let chart = Chart::new(name, name).title(name).series(Series::level(name, 1.0));
    let triangle = Triangle {
        title: name.into(),
        corners: [name; 3].map(String::from),
        draws: vec![[0.2, 0.3, 0.5]],
    };
    let whisker = Whisker { name: name.into(), span: [1.0, 2.0, 3.0], circle: 2.5 };
    let ranks = rank_diagram(&[(name, 1.0), (name, 2.0)], None, |_, _| true);
    for svg in [chart.to_svg(), ranks, triangles(&[triangle]), intervals(&[whisker], name, None)] {
        document.figure(Figure { name: name.into(), caption: name.into(), svg });
    }
    document
}

/// The value of each attribute `name` in the elements that contain `having`.
fn attributes<'a>(svg: &'a str, having: &str, name: &str) -> Vec<&'a str> {
    let value = |line: &'a str| line.split(&format!(" {name}=\"")).nth(1)?.split('"').next();
    svg.lines().filter(|line| line.contains(having)).filter_map(value).collect()
}

#[test]
fn markup_in_a_name_stays_text() {
    for file in document_of("<i>a_b%\x1b").files("report") {
        let forbidden: &[&str] = match file.path.rsplit('.').next().unwrap() {
            "html" | "svg" => &["<i>", "\x1b"],
            "md" => &["<i>", "a_b%\x1b", ";a_b"],
            "tex" => &["<i>", "a_b", "b%", "\x1b"],
            _ => continue,
        };
        for text in forbidden {
            assert!(!file.contents.contains(text), "{text} in {}", file.path);
        }
    }
    assert!(!document_of("\x1b[2J").to_text().contains('\x1b'));
}

#[test]
fn each_format_escapes_in_its_own_way() {
    let table = table_of(&["=1+1", "a|b", "[x] é 中"]);
    assert_eq!(table.to_csv(), "Name,Error\n'=1+1,0.25\na|b,0.25\n[x] é 中,0.25\n");
    assert!(table.to_markdown().contains("| a\\|b | **0.3** |"));
    assert!(table.to_latex().contains("{[}x{]} é {[}U+4E2D{]} & \\textbf{0.3}"));
    let mut document = Document::new("");
    document.paragraph("1. first");
    assert!(document.to_markdown().contains("\n1\\. first"));
}

#[test]
fn file_names_are_safe_and_distinct() {
    let files = document_of("../A b").files("report");
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths[3..5], ["tables/a-b.csv", "tables/a-b-2.csv"]);
    assert_eq!(paths[7..9], ["figures/a-b-3.svg", "figures/a-b-4.svg"]);
}

#[test]
fn a_terminal_table_keeps_its_digits_aligned() {
    let mut table = table_of(&["中文"]);
    table.push(vec!["b".into(), "10.5".into()]);
    assert_eq!(table.to_text(), "Name  Error\n----  -----\n中文   0.3+\nb     10.5\n");
}

#[test]
fn a_large_table_loses_no_cell() {
    let columns = (0..40).map(|column| Column::right(format!("c{column}"))).collect();
    let mut table = Table::new("large", "", columns);
    for row in 0..100 {
        table.push((0..40).map(|column| format!("r{row}c{column}.").into()).collect());
    }
    let (text, latex) = (table.to_text(), table.to_latex());
    assert!(text.lines().all(|line| line.len() <= 140));
    assert!(latex.matches("\\begin{table}").count() >= 9);
    for cell in ["r0c1.", "r50c20.", "r99c39."] {
        assert_eq!((text.matches(cell).count(), latex.matches(cell).count()), (1, 1));
    }
}

#[test]
fn overlapping_groups_get_bars_at_different_heights() {
    let svg = rank_diagram(&[("a", 1.2), ("b", 2.0), ("c", 2.8)], Some(1.0), |a, b| b - a > 1);
    let bars = attributes(&svg, "stroke-width=\"40\"", "points");
    let heights: Vec<_> = bars.iter().map(|bar| bar.rsplit(',').next()).collect();
    assert_eq!(heights.len(), 2);
    assert_ne!(heights[0], heights[1]);
}

#[test]
fn a_long_name_widens_the_figure() {
    let name = "n".repeat(200);
    let chart = Chart::new("x", "y").series(Series::level(&name, 1.0));
    for svg in [chart.to_svg(), rank_diagram(&[(&name, 1.0), ("b", 2.0)], None, |_, _| true)] {
        let width: f64 = attributes(&svg, "xmlns", "width")[0].parse().unwrap();
        assert!(width > 200.0 * 6.7 && svg.contains(&name));
    }
}

#[test]
fn any_values_give_finite_coordinates() {
    let cases: [&[f64]; 9] = [
        &[],
        &[0.0],
        &[3.0, 3.0],
        &[-1.0, f64::NAN, f64::INFINITY, 2.0],
        &[1e-300, 1e300],
        &[1e-12, 2e-12],
        &[1e-200, 2e-200],
        &[f64::MIN, f64::MAX],
        &[1e9, 1e9 + 1e-6],
    ];
    for values in cases {
        let points = values.iter().enumerate().map(|(x, &y)| (x as f64, y));
        let chart = Chart::new("x", "y").series(Series::new("s", points).errors([1.0; 4]));
        let svg = panels(&[chart.clone(), chart.focus_from(9.0)], 2);
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{values:?}");
        assert!(svg.len() < 40_000, "{values:?}");
        let turned =
            Chart::new("x", "y").series(Series::new("s", values.iter().map(|&x| (x, 1.0))));
        assert!(!turned.to_svg().contains("NaN"), "{values:?}");
    }
}

#[test]
fn only_the_first_line_of_a_verdict_is_bold() {
    let mut table = Table::new("claims", "", vec![Column::prose("Verdict")]);
    table.push(vec![Cell::verdict("Mixed\nby one test", Tone::Mixed)]);
    assert!(table.to_markdown().contains("| **Mixed**<br>by one test |"));
}

#[test]
#[ignore = "needs pdflatex"]
fn tables_fit_a_default_article() {
    let names = ["a", "reduce-error-backfit", "Wide Words 100% MMM", &"n".repeat(90), "中文 name"];
    let mut tables = String::new();
    for (name, width) in names
        .into_iter()
        .flat_map(|name| [1, 3, 4, 5, 6, 7, 8, 9, 12, 30].map(|width| (name, width)))
    {
        let mut columns = vec![Column::left(name)];
        columns.extend((0..width).map(|_| Column::right(name)));
        columns.extend((width == 3).then(|| Column::prose(name)));
        let mut table = Table::new("large", "A long caption. ".repeat(30), columns);
        table.explain(Mark::Bold, "the best");
        for _ in 0..70 {
            let mut row = vec![Cell::from(name)];
            row.extend((0..width).map(|_| Cell::from("-10.25%").marked(Mark::Bold)));
            row.extend(
                (width == 3).then(|| format!("{name}\n{}", "Some words. ".repeat(9)).into()),
            );
            table.push(row);
        }
        tables += &(table.to_latex() + "\\clearpage\n");
    }
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let source = format!(
        "\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}{tables}\\end{{document}}"
    );
    std::fs::write(folder.join("tables.tex"), source).unwrap();
    let mut pdflatex = std::process::Command::new("pdflatex");
    let output = pdflatex
        .args(["-interaction=nonstopmode", "tables.tex"])
        .current_dir(folder)
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stdout);
    let faults: Vec<&str> = log
        .lines()
        .filter(|line| line.contains("Overfull") || line.contains("too large"))
        .collect();
    assert!(output.status.success() && faults.is_empty(), "{faults:#?}");
}

#[test]
fn dots_are_not_joined() {
    let points = [(0.3, 0.2), (0.1, 0.4), (f64::NAN, 0.1), (0.2, 0.3), (0.4, 0.1)];
    let svg = Chart::new("x", "y").series(Series::dots("s", points)).to_svg();
    // The legend has three more.
    assert_eq!(svg.matches("<circle").count(), 4 + 3);
    assert!(!svg.contains("stroke-width=\"17\""));
}
