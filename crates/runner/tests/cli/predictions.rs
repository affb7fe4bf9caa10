//! Tables of predictions that mean something else than they seem to.

use rand::Rng;
use rand::seq::SliceRandom;
use secateur_core::Seed;
use serde_json::{Value, json};

use crate::prune::{assert_mentions, noise, npy};
use crate::sandbox::{Sandbox, repo_file};

/// The words of a command line, in which `@NAME` is a sample file.
fn words(line: &str) -> Vec<String> {
    let word = |word: &str| match word.strip_prefix('@') {
        Some(name @ ("big-labels.csv" | "r-one-column.txt")) => {
            repo_file(&format!("crates/table/tests/faults/{name}"))
        }
        Some(name) => repo_file(&format!("crates/runner/tests/predictions/{name}")),
        None => word.replace("''", ""),
    };
    line.split(' ').map(word).collect()
}

impl Sandbox {
    /// Runs a line of arguments, which must succeed, and gives what it prints.
    #[track_caller]
    pub fn prints(&self, line: &str) -> String {
        self.ok(&Vec::from_iter(words(line).iter().map(String::as_str))).stdout
    }

    #[track_caller]
    pub fn pruned(&self, line: &str) -> Value {
        serde_json::from_str(&self.prints(&format!("prune {line} --json"))).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, parts: &[&str]) {
        assert_mentions(
            &self.fails(&Vec::from_iter(words(line).iter().map(String::as_str))),
            parts,
        );
    }

    pub fn table(&self, name: &str, header: &str, rows: usize, row: impl Fn(usize) -> String) {
        self.write(name, format!("{header}\n{}\n", Vec::from_iter((0..rows).map(row)).join("\n")));
    }
}

pub fn cells<T: ToString>(cells: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(cells.into_iter().map(|cell| cell.to_string())).join(",")
}

fn members(count: usize) -> String {
    cells((0..count).map(|member| format!("m{member}")))
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not {expected}");
}

/// What a member that is right four times in five says of a row, as a position.
pub fn vote(row: usize, member: usize, classes: usize) -> usize {
    let guess = (noise(row, 50 + member) * classes as f64) as usize;
    if noise(row, member + 1) < 0.8 { row % classes } else { guess }
}

/// A member's probability that a row is of class 1.
pub fn share(row: usize, member: usize) -> f64 {
    (0.3 * (row % 2) as f64 + 0.7 * noise(row, member + 1)).clamp(0.01, 0.99)
}

#[test]
fn probabilities_of_the_first_class_are_refused_until_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.refuses("prune @first-class.csv --target obs", &["--classes good,bad"]);
    for classes in ["good,bad", "bad"] {
        let json = sandbox.pruned(&format!("@first-class.csv --target obs --classes {classes}"));
        assert_eq!(json["full_error"], 0.0);
    }
    let insisted = sandbox.prints("prune @first-class.csv --target obs --classes bad,good");
    assert!(insisted.starts_with("The selection is no better than a constant"), "{insisted}");
    assert!(!insisted.contains("Pruning helps"));

    // The same beside a target of 0 and 1, and where only some members give the other class.
    sandbox.table("p.csv", "y,a,b", 100, |r| {
        cells([(r % 2) as f64, 1.0 - share(r, 0), 1.0 - share(r, 1)])
    });
    sandbox.refuses("prune p.csv --target y", &["--classes 1,0"]);
    sandbox.table("p.csv", "y,p,q,r", 100, |r| {
        format!("{},{}", ["no", "yes"][r % 2], cells([share(r, 0), share(r, 1), 1.0 - share(r, 2)]))
    });
    sandbox.refuses("prune p.csv --target y", &["MEMBER:CLASS"]);
}

#[test]
fn labels_are_not_taken_for_positions_when_a_class_is_absent() {
    let (sandbox, files) = (Sandbox::new(), "@absent-class.npy --truth @absent-class-y.npy");
    sandbox.refuses(&format!("prune {files}"), &["--classes", "\"1\", \"2\", \"3\", ?"]);
    assert_near(&sandbox.pruned(&format!("{files} --classes 1,2,3,4"))["full_error"], 0.06, 0.01);
    sandbox.refuses(&format!("prune {files} --classes 1,2,3"), &["4 classes", "--classes has 3"]);
    sandbox.refuses(&format!("prune {files} --classes 1,2,4,5"), &["\"3\" is not one of"]);
}

#[test]
fn positions_follow_the_order_that_the_predictions_bear_out() {
    let sandbox = Sandbox::new();
    let write = |order: &[String], first: usize| {
        let classes = order.len();
        let votes = |row| cells((0..5).map(|member| first + vote(row, member, classes)));
        sandbox.table("p.csv", &format!("y,{}", members(5)), 240, |row| {
            format!("{},{}", order[row % classes], votes(row))
        });
        sandbox.table("y.csv", "y", 240, |row| order[row % classes].clone());
        let cell = |at: usize| {
            f64::from(vote(at / classes % 240, at / classes / 240, classes) == at % classes)
        };
        let cube: Vec<f64> = (0..5 * 240 * classes).map(cell).collect();
        sandbox.write("p.npy", npy(&format!("(5, 240, {classes})"), &cube));
    };
    let inputs = ["p.csv --target y --task classification", "p.npy --truth y.csv"];
    let by_value = |first: usize| Vec::from_iter((first..first + 12).map(|n| n.to_string()));
    let as_text =
        |first: usize| Vec::from_iter(std::collections::BTreeSet::from_iter(by_value(first)));
    for (order, first) in [(by_value(1), 0), (as_text(1), 0), (as_text(0), 0), (by_value(0), 1)] {
        write(&order, first);
        for input in inputs {
            assert_near(&sandbox.pruned(input)["full_error"], 0.0, 0.03);
        }
    }
    for order in [["low", "mid", "high"], ["0", "2", "1"]] {
        write(&order.map(String::from), 0);
        for input in inputs {
            sandbox.refuses(&format!("prune {input}"), &[&format!("--classes {}", cells(order))]);
            let json = sandbox.pruned(&format!("{input} --classes {}", cells(order)));
            assert_near(&json["full_error"], 0.0, 0.04);
        }
    }
}

#[test]
fn many_classes_are_not_averaged_as_numbers() {
    let sandbox = Sandbox::new();
    let header = format!("y,{}", members(4));
    let labels = |r| format!("{},{}", r % 50, cells((0..4).map(|member| vote(r, member, 50))));
    sandbox.table("p.csv", &header, 500, labels);
    sandbox.refuses("prune p.csv --target y", &["--task"]);
    let near = |r: usize, member| (r % 50) as f64 + (noise(r, member) * 4.0 - 2.0).round();
    sandbox.table("p.csv", &header, 500, |r| {
        format!("{},{}", r % 50, cells((0..4).map(|m| near(r, m))))
    });
    assert_eq!(sandbox.pruned("p.csv --target y")["rule"], "sum");
}

#[test]
fn a_class_in_the_name_of_a_column_is_read_as_named() {
    let sandbox = Sandbox::new();
    let run = |header: &str, labels: [&str; 2], row: &dyn Fn(f64, f64) -> Vec<f64>| {
        sandbox.table("p.csv", &format!("y,{header}"), 60, |r| {
            format!("{},{}", labels[r % 2], cells(row(share(r, 0), share(r, 1))))
        });
        let json = sandbox.pruned("p.csv --target y --keep 2 --folds 0");
        (json["members"].as_array().unwrap().len(), json["full_score"].as_f64().unwrap())
    };
    let (_, expected) = run("rf,nn", ["no", "yes"], &|a, b| vec![a, b]);
    let both = |a: f64, b: f64| vec![1.0 - a, a, 1.0 - b, b];
    for (members, score) in [
        run("rf:no,nn:no", ["no", "yes"], &|a, b| vec![1.0 - a, 1.0 - b]),
        run("rf:no,nn:yes", ["no", "yes"], &|a, b| vec![1.0 - a, b]),
        run("rf:0,nn:0", ["0", "1"], &|a, b| vec![1.0 - a, 1.0 - b]),
        run(".pred_no_rf,.pred_no_nn", ["no", "yes"], &|a, b| vec![1.0 - a, 1.0 - b]),
        run("rf:1:2,rf:2:1,nn:1:2,nn:2:1", ["1:2", "2:1"], &both),
        run("rf:a:x,rf:x,nn:a:x,nn:x", ["a:x", "x"], &both),
        run("RF.NOT.OK,RF.OK,NN.NOT.OK,NN.OK", ["not ok", "ok"], &both),
        run("rf:No,rf:Yes,nn:No,nn:Yes", ["no", "yes"], &both),
        run("rf.no,rf.yes,nn.no,nn.yes", ["no", "yes"], &both),
        run("m0_p0,m0_p1,m1_p0,m1_p1", ["0", "1"], &both),
        run("not_ok_rf,ok_rf,not_ok_nn,ok_nn", ["not_ok", "ok"], &both),
    ] {
        assert!(members == 2 && (score - expected).abs() < 1e-12, "{members} {score} {expected}");
    }
    let estimate = |header: &str, sign: f64| {
        let both = |r, m| [0.5 + sign * (share(r, m) - 0.5), 0.5 - sign * (share(r, m) - 0.5)];
        let row = |r: usize| {
            format!("{},{}", ["no", "yes"][r % 2], cells([both(r, 0), both(r, 1)].concat()))
        };
        sandbox.table("p.csv", header, 57, row);
        sandbox.pruned("p.csv --target y")["estimate"].clone()
    };
    assert_eq!(estimate("y,a:yes,a:no,b:yes,b:no", 1.0), estimate("y,a:no,a:yes,b:no,b:yes", -1.0));

    let json = sandbox.pruned("@both-classes.csv --target y --keep 3");
    let mut names: Vec<String> = serde_json::from_value(json["members"].clone()).unwrap();
    names.sort();
    assert_eq!(names, ["lr", "nn", "rf"]);
    assert_near(&json["full_error"], 1.0 / 90.0, 1e-12);
}

#[test]
fn rows_in_another_order_are_matched_by_id_or_refused() {
    let (sandbox, files) = (Sandbox::new(), "@ids-predictions.csv --truth @ids-truth.csv");
    for more in ["--target y --drop id", "--target y"] {
        sandbox
            .refuses(&format!("prune {files} {more} --keep 2"), &["different orders", "--id id"]);
    }
    let json = sandbox.pruned(&format!("{files} --id id --keep 2"));
    assert_eq!(json["members"], json!(["a", "b"]));
    assert_near(&json["error"], 1.28, 0.005);

    let predictions = |row| format!("{},{}", noise(row, 0) + 0.01, noise(row, 1));
    for (ours, theirs, id) in [("", "", "''"), ("key", "", "key"), ("who", "who", "who")] {
        sandbox.table("p.csv", &format!("{ours},a,b"), 30, |r| format!("r{r},{}", predictions(r)));
        sandbox.table("y.csv", &format!("{theirs},y"), 30, |r| {
            format!("r{},{}", 29 - r, noise(29 - r, 0))
        });
        sandbox.refuses("prune p.csv --truth y.csv --target y", &["different orders", "--id"]);
        assert_near(
            &sandbox.pruned(&format!("p.csv --truth y.csv --id {id}"))["error"],
            1e-4,
            1e-9,
        );
    }
    sandbox.table("y.csv", "who,y", 40, |r| format!("r{},{}", r + 1, noise(r + 1, 0)));
    sandbox.refuses("prune p.csv --truth y.csv --id who", &["line 2", "has no id \"r0\""]);
    sandbox.table("y.csv", "who,y", 60, |r| format!("r{},1.5", r % 30));
    sandbox.refuses("prune p.csv --truth y.csv --id who", &["line 32", "also on line 2"]);
    sandbox.refuses("prune p.csv --truth y.csv --target y --id whom", &["did you mean \"who\""]);
}

#[test]
fn bookkeeping_columns_are_not_members() {
    let (sandbox, file) = (Sandbox::new(), "@fold-column.csv --target y --keep 2");
    sandbox.refuses(&format!("prune {file}"), &["\"fold\"", "--drop fold", "--group"]);
    for (more, kept) in
        [("--drop fold", "of 5"), ("--group fold", "of 5"), ("--member fold", "of 6")]
    {
        assert_mentions(&sandbox.prints(&format!("prune {file} {more}")), &[kept]);
    }
    type Stray = fn(usize) -> usize;
    let strays: [(&str, Stray); 4] = [
        ("part", |row| row % 5),
        ("customer", |row| 1000 + row * 37 % 100),
        ("year", |row| 2020 + row * row % 3),
        ("weight", |_| 1),
    ];
    for (name, stray) in strays {
        let row = |r| {
            cells([
                noise(r, 0),
                stray(r) as f64,
                noise(r, 0) + noise(r, 1) / 9.0,
                noise(r, 0) * 0.9,
            ])
        };
        sandbox.table("p.csv", &format!("y,{name},a,b"), 100, row);
        sandbox.refuses("prune p.csv --target y", &[&format!("--drop {name}")]);
    }
    let labels = |r| cells([r % 3, r / 40, vote(r, 0, 3), vote(r, 1, 3), vote(r, 2, 3)]);
    sandbox.table("p.csv", "y,part,a,b,c", 120, labels);
    sandbox.refuses("prune p.csv --target y", &["--drop part"]);

    // Members may be whole, constant, or named after a fold.
    let row = |r| {
        cells([9.0 * noise(r, 0), (9.0 * noise(r, 0)).round(), 4.0, 8.0 * noise(r, 0), noise(r, 1)])
    };
    sandbox.table("p.csv", "y,knn_fold,dummy,cv,fold2", 100, row);
    assert_mentions(&sandbox.prints("prune p.csv --target y"), &["of 4 members"]);
}

#[test]
fn rows_that_repeat_stay_together() {
    let (sandbox, file) = (Sandbox::new(), "@repeated-rows.csv --target obs --keep 15");
    let grouped = sandbox.pruned(&format!("{file} --group rowIndex"))["estimate"].clone();
    assert_ne!(grouped["effect"], "lower");
    for more in ["--drop rowIndex", "--id rowIndex"] {
        let estimate = &sandbox.pruned(&format!("{file} {more}"))["estimate"];
        assert_near(&estimate["error"], grouped["error"].as_f64().unwrap(), 1e-9);
    }

    let is_grouped = |more: &[&str]| {
        let arguments = [&["prune", "p.csv", "--target", "y"], more].concat();
        sandbox.ok(&arguments).stderr.contains("are repeats of")
    };
    let header = format!("y,{}", members(8));
    let shares =
        |r: usize| format!("{},{}", ["no", "yes"][r % 2], cells((0..8).map(|m| share(r, m))));
    let labels = |r: usize| format!("{},{}", r % 3, cells((0..8).map(|m| vote(r, m, 3))));
    sandbox.table("p.csv", &header, 150, |row| shares(row % 100));
    assert!(is_grouped(&[]));
    sandbox.table("p.csv", &header, 300, |row| labels(row % 100));
    assert!(is_grouped(&[]));
    sandbox.table("p.csv", &format!("{header},case"), 300, |r| format!("{},{}", labels(r), r % 60));
    assert!(is_grouped(&["--drop", "case"]));

    // Identical rows of labels are normal, and so is a target with few values.
    sandbox.table("p.csv", &header, 2000, labels);
    assert!(!is_grouped(&[]));
    let near =
        |r: usize| cells((0..8).map(|m| (r % 40) as f64 * (0.9 + m as f64 / 40.0) + noise(r, m)));
    sandbox.table("p.csv", &header, 400, |row| format!("{},{}", row % 40, near(row)));
    assert!(!is_grouped(&[]));
}

#[test]
fn long_labels_and_row_names_are_read_exactly() {
    let sandbox = Sandbox::new();
    // Every member confuses two labels that are one as floats.
    let json = sandbox.pruned("@big-labels.csv --target y --task classification");
    assert_near(&json["full_error"], 41.0 / 60.0, 1e-12);
    let json = sandbox.pruned("@r-one-column-predictions.csv --truth @r-one-column.txt --target y");
    assert_near(&json["error"], 0.0, 30.0);
}

#[test]
fn a_selection_that_is_no_better_than_its_rivals_says_so_first() {
    let sandbox = Sandbox::new();
    let header = format!("y,{}", members(20));
    let write = |prediction: &dyn Fn(usize, usize) -> f64, target: &dyn Fn(usize) -> f64| {
        let row = |r| format!("{},{}", target(r), cells((0..20).map(|m| prediction(r, m))));
        sandbox.table("p.csv", &header, 200, row);
    };
    // Each tree holds one part of the target, and none its mean.
    let part = |row, tree| noise(row, tree) - 0.5;
    write(&part, &|row| 10.0 + (0..20).map(|tree| part(row, tree)).sum::<f64>());
    for more in ["", " --folds 0"] {
        let text = sandbox.prints(&format!("prune p.csv --target y{more}"));
        assert!(text.starts_with("The selection is no better than a constant"), "{text}");
        assert!(text.contains("`shrink`") && !text.contains("Pruning helps"), "{text}");
    }

    write(&|r, m| noise(r, 0) + noise(r, m + 1) * if m == 7 { 0.01 } else { 0.3 }, &|r| {
        noise(r, 0)
    });
    let text = sandbox.prints("prune p.csv --target y");
    assert!(text.starts_with("The selection is no better than the best single member, \"m7\""));
    assert!(!text.contains("shrink"));

    write(&|r, m| noise(r, 0) + (noise(r, m + 1) - 0.5) / 2.0 + (m % 2) as f64, &|r| noise(r, 0));
    let text = sandbox.prints("prune p.csv --target y");
    assert!(text.starts_with("`ordered` kept"), "{text}");
    assert_mentions(&text, &["Pruning helps", "a constant", "best single member"]);
}

/// The task, and how the members give their classes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Numbers,
    Labels,
    Positions,
    NamedShares,
    OneShare,
}

/// Shuffles the rows of both files, reorders the members and renames the classes.
#[test]
fn a_disguised_table_gives_the_same_selection_or_is_refused() {
    use Layout::*;
    let (sandbox, rows, mut selected) = (Sandbox::new(), 90, 0);
    for case in 0..25 {
        let layout = [Numbers, Labels, Positions, NamedShares, OneShare][case % 5];
        let classes = if layout == OneShare { 2 } else { 3 };
        let mut rng = Seed::new(case as u64).rng();
        let truth: Vec<usize> = (0..rows).map(|_| rng.gen_range(0..classes)).collect();
        let mut scores = |member: usize, row: usize| {
            let skill = |class| f64::from(class == truth[row]) * (0.15 + 0.12 * member as f64);
            let raw: Vec<f64> =
                (0..classes).map(|class| rng.r#gen::<f64>() + skill(class)).collect();
            Vec::from_iter(raw.iter().map(|score| score / raw.iter().sum::<f64>()))
        };
        let pool: Vec<Vec<Vec<f64>>> =
            (0..6).map(|member| (0..rows).map(|row| scores(member, row)).collect()).collect();
        let mut select = |is_disguised: bool, with_id: bool| {
            let mut order = |count: usize| {
                let mut order: Vec<usize> = (0..count).collect();
                order[..if is_disguised { count } else { 0 }].shuffle(&mut rng);
                order
            };
            let (ours, theirs, members, names) = (order(rows), order(rows), order(6), order(3));
            let spellings = if is_disguised { ["10", "2", "x:y"] } else { ["a", "b", "c"] };
            let name = |class: usize| spellings[names[class]];
            let header = |&m: &usize| match layout {
                NamedShares => cells((0..classes).map(|class| format!("m{m}:{}", name(class)))),
                _ => format!("m{m}"),
            };
            let cell = |member: usize, row: usize| {
                let shares = &pool[member][row];
                let top = secateur_core::lowest(shares.iter().map(|share| -share).enumerate());
                match layout {
                    Numbers => (truth[row] as f64 + shares[0] - shares[1]).to_string(),
                    Labels => name(top).into(),
                    Positions => top.to_string(),
                    NamedShares => cells(shares),
                    OneShare => shares[1].to_string(),
                }
            };
            sandbox.table(
                "p.csv",
                &format!("id,{}", cells(members.iter().map(header))),
                rows,
                |r| format!("r{},{}", ours[r], cells(members.iter().map(|&m| cell(m, ours[r])))),
            );
            sandbox.table("y.csv", "id,y", rows, |r| match (theirs[r], truth[theirs[r]]) {
                (id, class) if layout == Numbers => format!("r{id},{class}.01"),
                (id, class) => format!("r{id},{}", name(class)),
            });
            // Votes tie too often for their order to have no say.
            let method =
                if matches!(layout, Labels | Positions) { "best-single" } else { "ordered" };
            let id = if with_id { "--id id" } else { "--drop id" };
            let line = format!(
                "prune p.csv --truth y.csv --target y {id} --keep 3 --json --method {method}"
            );
            let line = if layout == Numbers { line } else { line + " --task classification" };
            let output = sandbox.command(&Vec::from_iter(line.split(' '))).output().unwrap();
            assert!(matches!(output.status.code(), Some(0 | 1)));
            let json: Value = serde_json::from_slice(&output.stdout).ok()?;
            let mut kept: Vec<String> = serde_json::from_value(json["members"].clone()).unwrap();
            kept.sort();
            Some((kept, (json["best_single_score"].as_f64().unwrap() * 1e9).round()))
        };
        let plain = select(false, false).expect("the plain table is read");
        assert_eq!(select(true, false), None, "case {case}");
        let disguised = select(true, true);
        assert!(disguised.is_some() || matches!(layout, Positions | OneShare), "case {case}");
        selected += usize::from(disguised.is_some());
        assert!(
            disguised.as_ref().is_none_or(|found| *found == plain),
            "case {case}: {disguised:?} {plain:?}"
        );
    }
    assert!(selected > 15);
}

#[test]
fn empty_rows_below_either_of_two_files_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.table("p.csv", "id,a,b", 30, |r| format!("r{r},{},{}", noise(r, 1), noise(r, 2)));
    sandbox.table("t.csv", "id,y", 30, |r| format!("r{r},{}", noise(r, 0)));
    sandbox.write("p2.csv", sandbox.read("p.csv") + ",,\n,,\n");
    sandbox.write("t2.csv", sandbox.read("t.csv") + ",\n");
    for how in ["--id id", "--drop id"] {
        let error = |predictions, truth| {
            sandbox.pruned(&format!("{predictions} --truth {truth} --target y {how}"))["error"]
                .clone()
        };
        for (predictions, truth) in [("p2.csv", "t.csv"), ("p.csv", "t2.csv"), ("p2.csv", "t2.csv")]
        {
            assert_eq!(error(predictions, truth), error("p.csv", "t.csv"), "{how}");
        }
    }
}

#[test]
fn long_row_names_keep_their_digits() {
    let sandbox = Sandbox::new();
    let name = |row: usize| (1 << 60) + row;
    sandbox.table("p.csv", ",a,b", 30, |r| format!("{},{r}.5,{}", name(r), noise(r, 1)));
    sandbox.table("t.csv", "id,y", 30, |r| format!("{},{}.5", name(29 - r), 29 - r));
    sandbox.write("p.csv", sandbox.read("p.csv").replacen(",a", "Unnamed: 0,a", 1));
    assert_eq!(sandbox.pruned("p.csv --truth t.csv --id id --keep 1")["error"], 0.0);
}

#[test]
fn a_gap_that_would_shift_the_target_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "a,b\n2,1\n3,2\n4,3\n");
    sandbox.write("t.csv", "y\n1.5\n\n2.5\n3.5\n");
    sandbox.refuses("prune p.csv --truth t.csv", &["4 rows", "line 3 of t.csv has no values"]);
}
