//! How a file becomes a learning problem, seen through `init` and through the library.

use secateur_ensemble::{Dataset, Roles};

use crate::sandbox::{Sandbox, repo_file};

/// A header, and thirty rows made from their index.
pub fn table(header: &str, row: impl Fn(usize) -> String) -> String {
    (0..30).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

#[test]
fn the_committed_sets_have_their_published_shapes() {
    // File, target, dropped columns, rows, inputs, classes.
    let sets = [
        ("attitude", "rating", "", 30, 6, 0),
        ("autoprice", "price", "", 159, 15, 0),
        ("bodyfat", "bodyfat", "", 252, 14, 0),
        ("bolts", "T20BOLT", "", 40, 7, 0),
        ("boston", "medv", "", 506, 13, 0),
        ("chick", "weight", "", 578, 3, 0),
        ("fires", "area", "", 517, 12, 0),
        ("loblolly", "height", "", 84, 2, 0),
        ("longley", "Employed", "", 16, 6, 0),
        ("orange", "circumference", "", 35, 2, 0),
        ("ozone", "O3", "doy", 330, 8, 0),
        ("pollution", "MORT", "", 60, 15, 0),
        ("rock", "perm", "", 48, 3, 0),
        ("servo", "rise_time", "", 167, 4, 0),
        ("slump", "strength", "slump flow", 103, 7, 0),
        ("solder", "skips", "", 720, 5, 0),
        ("theoph", "conc", "", 132, 4, 0),
        ("tooth", "len", "", 60, 2, 0),
        ("wisconsin", "time", "", 198, 33, 0),
        ("breast-cancer", "Class", "", 699, 9, 2),
        ("glass", "Type", "", 214, 9, 6),
        ("ionosphere", "Class", "", 351, 34, 2),
        ("page-blocks", "Class", "", 5472, 10, 5),
        ("satellite", "classes", "", 6435, 36, 6),
        ("segment", "Class", "", 2310, 19, 7),
        ("sonar", "Class", "", 208, 60, 2),
        ("vehicle", "Class", "", 846, 18, 4),
        // Among its classes are `hid` and `hId`.
        ("vowel", "Class", "V1", 990, 9, 11),
    ];
    for (name, target, drop, rows, inputs, classes) in sets {
        let drop = drop.split_whitespace().map(String::from).collect();
        let roles = Roles { target: target.into(), drop, ..Roles::default() };
        let set =
            Dataset::read(repo_file(&format!("datasets/{name}.csv")).as_ref(), &roles).unwrap();
        let found = set.target.view().classes().unwrap_or(0);
        assert_eq!(
            (set.rows(), set.inputs.columns().len(), found),
            (rows, inputs, classes),
            "{name}"
        );
    }
}

#[test]
fn identifiers_and_free_text_are_set_aside_unless_named() {
    let sandbox = Sandbox::new();
    let row = |i| format!("{i},{},note {i},{},,{}.5", 900 - 7 * i, i % 4, i % 7);
    sandbox.write("d.csv", table(",patientId,remark,x,blank,y", row));
    let config = sandbox.ok(&["init", "d.csv", "--target", "y"]).stdout;
    for note in [
        "row names",
        "\"patientId\" is left out",
        "\"remark\" is left out",
        "\"blank\" is left out",
    ] {
        assert!(config.contains(note), "{note}: {config}");
    }
    let args =
        ["init", "d.csv", "--target", "y", "--categorical", "remark", "--numeric", "patientId"];
    let config = sandbox.ok(&args).stdout;
    assert!(
        config.contains("categorical; \"note 0\"") && config.contains("from 697 to 900"),
        "{config}"
    );
}

#[test]
fn a_few_whole_numbers_are_assumed_to_be_classes_and_the_user_is_told() {
    let sandbox = Sandbox::new();
    let target = |i: usize| ["1", "2", "2.0", "NA", "05"][i % 5];
    sandbox.write("d.csv", table("x,y", |i| format!("{},{}", i % 7, target(i))));
    let config = sandbox.ok(&["init", "d.csv", "--target", "y"]).stdout;
    for part in ["into \"1\", \"2\", \"05\"", "`--task regression`", "left out 6 of 30 rows"] {
        assert!(config.contains(part), "{part}: {config}");
    }
    let config = sandbox.ok(&["init", "d.csv", "--target", "y", "--task", "regression"]).stdout;
    assert!(config.contains("regression, from 1 to 5") && !config.contains("assumed"), "{config}");
}

#[test]
fn a_typo_is_an_error_in_an_input_or_the_target_but_not_in_a_dropped_column() {
    let sandbox = Sandbox::new();
    let row = |i| format!("{},{i}.5,{}.5", if i == 20 { "12..5" } else { "3.5" }, i % 7);
    sandbox.write("d.csv", table("a,b,c", row));
    for target in ["c", "a"] {
        let message = sandbox.fails(&["init", "d.csv", "--target", target]);
        assert!(message.contains("d.csv, line 22, column \"a\": \"12..5\""), "{message}");
    }
    sandbox.ok(&["init", "d.csv", "--target", "c", "--drop", "a"]);
}

#[test]
fn roles_that_cannot_hold_are_refused() {
    let servo = repo_file("datasets/servo.csv");
    let cases: [(&[&str], &str); 5] = [
        (&["--target", "risetime"], "did you mean \"rise_time\"?"),
        (&["--target", "pgain", "--drop", "pgain"], "both the target and dropped"),
        (&["--target", "motor", "--task", "regression"], "\"E\" is not a number"),
        (&["--target", "pgain", "--drop", "motor,screw,vgain,rise_time"], "no column is left"),
        (&["--target", "rise_time", "--group", "pgain"], "at least 5 groups"),
    ];
    for (args, expected) in cases {
        let message = Sandbox::new().fails(&[&["init", &servo], args].concat());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_config_runs_from_any_folder_whatever_the_columns_are_called() {
    let sandbox = Sandbox::new();
    let header = "\"x\nseed = 2\",\"the \"\"y\"\" \\ #\"";
    sandbox.write("it's.csv", table(header, |i| format!("{},{}", i % 7, ["no", "yes"][i % 7 / 4])));
    for args in
        [&["--target", "the \"y\" \\ #"][..], &["--target", "x\nseed = 2", "--task", "regression"]]
    {
        let config = sandbox.ok(&[&["init", "it's.csv"], args].concat()).stdout;
        sandbox.write(
            "elsewhere/study.toml",
            config.replace("# hidden", "hidden").replace("# decay", "decay"),
        );
        sandbox.ok(&["run", "elsewhere/study.toml", "--repeats", "1", "-o", "out"]);
        assert!(sandbox.read("out/scores.csv").contains("it's,greedy"));
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
    }
}

#[test]
fn totals_and_levels_that_look_alike_are_pointed_out() {
    let sandbox = Sandbox::new();
    let rows = table("town,x,y", |i| format!("{},2,{}.5", ["Bonn", "bonn", "Ulm"][i % 3], i % 3));
    sandbox.write("d.csv", rows + "Total,60,45\n");
    let config = sandbox.ok(&["init", "d.csv", "--target", "y"]).stdout;
    for part in ["line 32 is left out", "from 0.5 to 2.5", "\"Bonn\" and \"bonn\" as separate"] {
        assert!(config.contains(part), "{part}: {config}");
    }
}

#[test]
fn a_target_that_is_declared_categorical_holds_classes_however_many() {
    let sandbox = Sandbox::new();
    let rows = table("", |i| format!("{},{}", i % 7, i % 20));
    let levels: String = (0..20).map(|level| format!("{level},")).collect();
    sandbox.write("d.arff", format!("@attribute x real\n@attribute y {{{levels}}}\n@data{rows}"));
    sandbox.write("d.csv", format!("x,y{rows}"));
    for args in [&["d.arff"][..], &["d.csv", "--categorical", "y"]] {
        let config = sandbox.ok(&[&["init", "--target", "y"], args].concat()).stdout;
        assert!(config.contains("task = \"classification\""), "{config}");
    }
}
