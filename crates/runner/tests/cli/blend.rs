//! `prune -o`, and `predict` with a blend.

use crate::predictions::{cells, share, vote};
use crate::prune::{noise, npy};
use crate::sandbox::{Sandbox, repo_file};

fn column(csv: &str, index: usize) -> Vec<&str> {
    csv.lines().skip(1).map(|line| line.split(',').nth(index).unwrap()).collect()
}

#[test]
fn a_blend_of_numbers_finds_its_members_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "y,a,b,c\n1.5,2,9,1\n2.5,3,9,2\n3.5,4,9,3\n");
    sandbox.prints("prune p.csv --target y --keep 2 -o my.blend");
    sandbox.write("new.csv", "note,c,id,a\nx,10,007,20\ny,1,=1+1,2\n");
    assert_eq!(sandbox.prints("predict my.blend new.csv"), "prediction\n15.0\n1.5\n");
    assert_eq!(
        sandbox.prints("predict my.blend new.csv --id id"),
        "id,prediction\n007,15.0\n'=1+1,1.5\n"
    );
    sandbox.write("new.csv", ",c,a\nfirst,10,20\n");
    assert_eq!(sandbox.prints("predict my.blend new.csv --id ''"), ",prediction\nfirst,15.0\n");
    sandbox.refuses("predict my.blend new.csv --id who", &["no column \"who\""]);

    sandbox.write("new.csv", "a,b\n1,2\n");
    sandbox.refuses("predict my.blend new.csv", &["lack the members \"c\""]);
    sandbox.write("new.csv", "a,c\n1,2\n3,\n");
    sandbox.refuses("predict my.blend new.csv", &["line 3", "\"c\"", "missing"]);
    sandbox.refuses("prune p.csv --target y -o p.csv", &["is an input"]);
}

#[test]
fn a_blend_repeats_the_error_of_its_selection_in_every_layout() {
    let sandbox = Sandbox::new();
    let (two, three) = (["no", "yes"], ["a", "b", "c"]);
    let shares = |r: usize| format!("{},{}", two[r % 2], cells((0..3).map(|m| share(r, m))));
    let first = |r: usize| format!("{},{}", two[r % 2], cells((0..3).map(|m| 1.0 - share(r, m))));
    let labels =
        |r: usize| format!("{},{}", three[r % 3], cells((0..3).map(|m| three[vote(r, m, 3)])));
    let positions = |r: usize| format!("{},{}", 1 + r % 3, cells((0..3).map(|m| vote(r, m, 3))));
    let both = |r: usize| {
        format!("{},{}", two[r % 2], cells((0..2).flat_map(|m| [share(r, m), 1.0 - share(r, m)])))
    };
    let layouts = [
        ("p,q,r", &shares as &dyn Fn(usize) -> String, ""),
        ("p,q,r", &first, " --classes yes,no"),
        ("p:no,q:no,r:no", &first, ""),
        ("p,q,r", &labels, ""),
        ("p,q,r", &positions, ""),
        ("p:yes,p:no,q:yes,q:no", &both, ""),
        (".pred_yes_p,.pred_no_p,.pred_yes_q,.pred_no_q", &both, ""),
    ];
    for (header, row, more) in layouts {
        sandbox.table("p.csv", &format!("y,{header}"), 80, row);
        let json = sandbox.pruned(&format!("p.csv --target y --keep 2 -o b{more}"));
        let output = sandbox.prints("predict b p.csv --id y");
        let wrong = column(&output, 0).into_iter().zip(column(&output, 1)).filter(|(y, h)| y != h);
        assert_eq!(json["error"], wrong.count() as f64 / 80.0, "{header}");
        assert!(json["error"].as_f64().unwrap() < 0.3, "{header}");
    }
}

#[test]
fn an_array_must_have_the_columns_that_the_members_were_selected_among() {
    let sandbox = Sandbox::new();
    sandbox.write("p.npy", npy("(3, 3)", &[1.5, 1.4, 9.0, 2.5, 2.4, 9.0, 3.5, 3.4, 9.0]));
    sandbox.prints("prune p.npy --target 0 -o b");
    assert_eq!(sandbox.prints("predict b p.npy"), "prediction\n1.4\n2.4\n3.4\n");
    sandbox.write("new.npy", npy("(1, 2)", &[1.4, 9.0]));
    sandbox.refuses("predict b new.npy", &["2 numbered columns", "among 3"]);
}

#[test]
fn a_model_carries_an_id_too() {
    let sandbox = Sandbox::new();
    let row = |r| format!("0{r},{},{}", noise(r, 0), 2.0 * noise(r, 0) + noise(r, 1));
    sandbox.table("d.csv", "id,x,y", 40, row);
    sandbox.prints("fit d.csv --target y --drop id --learner tree --members 5 --folds 0 -o m");
    let plain = sandbox.prints("predict m d.csv");
    for (id, index) in [("id", 0), ("x", 1)] {
        let output = sandbox.prints(&format!("predict m d.csv --id {id}"));
        assert_eq!(column(&output, 0), column(&sandbox.read("d.csv"), index));
        assert_eq!(column(&output, 1), column(&plain, 0));
    }
}

/// Every later release must open the samples. Never regenerate them.
#[test]
fn blends_in_format_1_predict_what_they_did() {
    let sandbox = Sandbox::new();
    sandbox.write("new.csv", "a,b,c,.pred_no_a,b:no,b:yes\n1,0,1,0.25,0.5,0.5\n");
    for (name, expected) in [
        ("numbers", "prediction\n2.75\n"),
        ("labels", "prediction,probability_no,probability_yes\nyes,0.25,0.75\n"),
        ("probabilities", "prediction,probability_no,probability_yes\nyes,0.375,0.625\n"),
    ] {
        let sample = repo_file(&format!("crates/runner/tests/blends-v1/{name}.blend"));
        assert_eq!(sandbox.ok(&["predict", &sample, "new.csv"]).stdout, expected);
    }
}

#[test]
fn a_damaged_or_newer_blend_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("new.csv", "a,b\n1,2\n");
    let sample = repo_file("crates/runner/tests/blends-v1/probabilities.blend");
    let sample = std::fs::read_to_string(sample).unwrap();
    for (text, part) in [
        (sample.replace("\"version\": 1", "\"version\": 2"), "upgrade Secateur"),
        (sample.replace("secateur-blend", "other"), "not a blend file"),
        (sample[..100].into(), "not a whole blend file"),
        (sample.replace("soft-vote", "sum"), "its rule is for regression"),
        (sample.replace("\"no\": ", "\"maybe\": "), "needs a column for each class"),
        (sample.replace("\"weight\"", "\"wait\""), "unknown field `wait`"),
    ] {
        sandbox.write("b", text);
        sandbox.refuses("predict b new.csv", &[part]);
    }
}

#[test]
fn a_blend_keeps_a_row_that_looks_like_a_mean() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "y,a,b\n1.5,2,1\n2.5,3,2\n3.5,4,3\n");
    sandbox.prints("prune p.csv --target y --keep 2 -o b");
    let rows: Vec<_> = (0..40).map(|r| [noise(r, 0), noise(r, 1)]).collect();
    let means = [0, 1].map(|m| rows.iter().map(|row| row[m]).sum::<f64>() / 40.0);
    sandbox.table("new.csv", "a,b", 41, |r| cells(*rows.get(r).unwrap_or(&means)));
    assert_eq!(column(&sandbox.prints("predict b new.csv"), 0).len(), 41);
}

#[test]
fn one_column_does_not_stand_for_two_members() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "y,a,A\n1.5,2,1\n2.5,3,2\n3.5,4,3\n");
    sandbox.prints("prune p.csv --target y --keep 2 -o b");
    sandbox.write("new.csv", "a\n1\n");
    sandbox.refuses("predict b new.csv", &["column \"a\"", "two members"]);
}

#[test]
fn row_names_are_ids_however_pandas_heads_them() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "y,a,b\n1.5,2,1\n2.5,3,2\n3.5,4,3\n");
    sandbox.prints("prune p.csv --target y --keep 2 -o b");
    sandbox.write("new.csv", "Unnamed: 0,a,b\n1152921504606846977,1,2\n007,1,2\n");
    let output = sandbox.prints("predict b new.csv --id ''");
    assert_eq!(column(&output, 0), ["1152921504606846977", "007"]);
}

#[test]
fn a_row_without_predictions_stays_in_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("new.csv", "id,a,b,c\n,,,\nx,1,0,1\ny,,,\n");
    sandbox.write("p.csv", "y,a,b\n1.5,2,1\n2.5,3,2\n3.5,4,3\n");
    sandbox.prints("prune p.csv --target y --keep 2 -o b");
    let labels = repo_file("crates/runner/tests/blends-v1/labels.blend");
    for (blend, expected) in [("b", ",\nx,0.5\ny,\n"), (&labels, ",,,\nx,yes,0.25,0.75\ny,,,\n")] {
        let output = sandbox.ok(&["predict", blend, "new.csv", "--id", "id"]);
        assert_eq!(output.stdout.split_once('\n').unwrap().1, expected);
        assert!(output.stderr.contains("in 2 of the rows, first on line 2"), "{}", output.stderr);
    }
}
