use proptest::prelude::*;

use crate::{assert_refused, read, read_with, shown, try_read};

const HEADER: &str = "town,x,y\n";
const ULM: &str = "Ulm,12.5,340\nUlm,48.25,125\nUlm,31.75,780\n";
const BONN: &str = "Bonn,7.5,415\nBonn,22.25,960\nBonn,40.5,235\nBonn,18.75,505\n";

fn with_tail(tail: &str) -> String {
    format!("{HEADER}{ULM}{BONN}{tail}")
}

#[test]
fn summaries_that_the_numbers_bear_out_are_left_out() {
    let tails = [
        "Total,181.5,3360",
        "Yhteensä,181.5,3360",
        ",181.5,3360",
        ",,3360\n",
        "Average,25.93,480",
        "TOTAL:,25.9,3360",
        ",Total,3360",
        ",25.928571428571427,480",
        "Mean,25.93,480\nMedian,22.25,415\nMin,7.5,125\nMax,48.25,960\nSD,14.89,297.5\nCount,7,7",
    ];
    let mut files = tails.map(with_tail).to_vec();
    files.push(format!("{HEADER}Total,181.5,3360\n{ULM}{BONN}"));
    files.push(format!(
        "{HEADER}{ULM}Ulm total,92.5,1245\n{BONN}Bonn total,89,2115\nGrand total,181.5,3360"
    ));
    files.push(format!("{HEADER}Subtotal,92.5,1245\n{ULM}Subtotal,89,2115\n{BONN}"));
    files.push(format!("{HEADER},181.5,3360\n{ULM}{BONN}"));
    files.push(format!("{HEADER}{ULM},92.5,1245\n{BONN},89,2115\n,181.5,3360"));
    for file in files {
        let table = try_read(&file).unwrap_or_else(|error| panic!("{file}: {error}"));
        assert_eq!(shown(&table), shown(&read(with_tail(""))), "{file}");
        assert!(table.notes()[0].contains("is left out"));
    }
}

#[test]
fn a_row_with_two_readings_is_refused() {
    for tail in ["Total,15.5,300", "Ulm,181.5,3360", "Mean rank,1.5,2.5"] {
        let file = with_tail(tail);
        assert_refused(try_read(&file), "line 9: this row may be a total");
        assert_eq!(read_with(&file, r#"{"summary_rows": "keep"}"#).rows(), 8);
        assert_eq!(read_with(&file, r#"{"summary_rows": "drop"}"#).rows(), 7);
    }
}

#[test]
fn a_description_goes_with_its_quartiles() {
    let file = with_tail(
        "count,7,7\nmean,25.93,480\nstd,14.89,297.5\nmin,7.5,125\n25%,15.6,287.5\n50%,22.25,415\n\
         75%,36.1,642.5\nmax,48.25,960",
    );
    assert_refused(try_read(&file), "--summary-rows");
    assert_eq!(read_with(&file, r#"{"summary_rows": "drop"}"#).rows(), 7);
}

#[test]
fn real_rows_are_kept() {
    let signs = format!("kind,y\n{}a,1\n", "a,1\nb,-1\n".repeat(19) + "b,1\n");
    let files = [
        signs,
        with_tail("Max,15.5,300\n"),
        with_tail("Total Recall,15.5,300\n"),
        "brand,y\nTotal,5\nShell,2\nTotal,3\nShell,4\nShell,1\nTotal,7\n".into(),
        "x,y\n1,1\n1,1\n2,2\n4,4\n8,8\n16,16\n32,32\n".into(),
        "a,b,y\n-1,-1,2\n-1,1,4\n1,-1,6\n1,1,8\n-1,-1,2\n1,1,8\n0,0,5\n".into(),
        "quality,y\ngood,5\npoor,1\ngood,4\npoor,2\ngood,5\npoor,1\naverage,3\n".into(),
    ];
    for file in files {
        let table = try_read(&file).unwrap_or_else(|error| panic!("{file}: {error}"));
        assert_eq!(table.rows(), file.lines().count() - 1, "{file}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn random_rows_are_never_dropped(
        rows in prop::collection::vec((0..3_usize, -3..30_i32, 0..2_u8), 2..25),
        scale in prop::sample::select(&[1.0, 0.25][..]),
    ) {
        let line = |&(level, x, y): &(usize, i32, u8)| {
            format!("{},{},{y}\n", ["poor", "average", "good"][level], f64::from(x) * scale)
        };
        let file = format!("quality,x,y\n{}", rows.iter().map(line).collect::<String>());
        match try_read(&file) {
            Ok(table) => prop_assert_eq!(table.rows(), rows.len(), "{}", file),
            // Only a lone "average" may be doubted.
            Err(error) => prop_assert_eq!(file.matches("average").count(), 1, "{}: {}", file, error),
        }
    }

    #[test]
    fn a_labelled_total_never_becomes_data(rows in prop::collection::vec(-50..900_i32, 2..40)) {
        let body: String = rows.iter().map(|x| format!("a,{x}\n")).collect();
        let file = format!("kind,x\n{body}Total,{}\n", rows.iter().sum::<i32>());
        match try_read(file) {
            Ok(table) => prop_assert_eq!(table.rows(), rows.len()),
            Err(error) => prop_assert!(error.message.contains("--summary-rows")),
        }
    }
}

#[test]
fn only_a_bare_word_is_a_summary_label() {
    for label in ["mean", "Avg.", "Mean rank", "Grand Total", "median", "SD", "Mittelwert"] {
        assert!(secateur_table::is_summary_label(label), "{label}");
    }
    for name in ["Max", "n", "media", "Lyon total", "mean_2", "iris", ""] {
        assert!(!secateur_table::is_summary_label(name), "{name}");
    }
}

#[test]
fn a_total_and_a_deviation_are_found_below_thousands_of_rows() {
    let cells = |row: usize| [(row * 7919 % 1009) as f64 / 8.0, (row * row % 613) as f64];
    let rows: Vec<_> = (0..5000).map(cells).collect();
    let sums = [0, 1].map(|at| rows.iter().map(|row| row[at]).sum::<f64>());
    let squares = |at: usize| {
        rows.iter().map(move |row| (row[at] - sums[at] / 5e3) * (row[at] - sums[at] / 5e3))
    };
    let [a, b] = [0, 1].map(|at| (squares(at).sum::<f64>() / 4999.0).sqrt());
    let body: String = rows.iter().map(|[a, b]| format!("x,{a},{b}\n")).collect();
    let text = format!("name,a,b\n{body}Total,{},{}\nSD,{a:.4},{b:.4}\n", sums[0], sums[1]);
    assert_eq!(crate::read(text).rows(), 5000);
}
