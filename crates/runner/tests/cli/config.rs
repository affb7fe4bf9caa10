//! Config files: what is refused, and what is inherited.

use std::fs;
use std::path::Path;

use secateur::config::Overrides;
use secateur::study::{Manifest, Study};
use secateur::{Catalogue, Silent};

use crate::sandbox::{Sandbox, repo_file};
use crate::study::{FRIEDMAN, SMALL, dataset, servo};

#[test]
fn a_fault_in_a_config_is_named() {
    let faults = [
        ("sede = 1", "line 1, column 1: unknown key `sede`; did you mean `seed`?"),
        ("[learner]\nhiden = 3", "line 2, column 1: unknown key `hiden`; did you mean `hidden`?"),
        ("study = 'optimal'", "did you mean `optimality`?"),
        ("seed = ", "line 1"),
        (
            "compare.methods = [\n'bagging',\n'orderd']",
            "line 3, column 1: unknown method `orderd`; did you mean `ordered`?",
        ),
        ("compare.methods = [{ name = 'ordered', kep = 3 }]", "did you mean `keep`?"),
        ("compare.methods = [{ name = 'ncl', lamda = 0.5 }]", "did you mean `lambda`?"),
        ("compare.methods = [{ name = 'bagging', lable = 'b' }]", "did you mean `label`?"),
        ("compare.methods = [{ name = 'single', keep = 3 }]", "takes no `keep`"),
        ("compare.methods = [{ name = 'bagging', voting = 'hard' }]", "for classification"),
        ("compare.methods = [{ name = 'ordered', sizes = [3] }]", "takes `keep`"),
        ("compare.methods = ['ordered', 'ordered']", "`label` of its own"),
        ("compare.methods = ['rre']", "cannot run on `friedman1`"),
        ("compare.methods = []", "empty"),
        ("compare.baselines = ['baging']", "did you mean `bagging`?"),
        ("study = 'decomposition'\ncompare.methods = ['lasso']", "a given number of members"),
        ("learner.kind = 'tree'\ncompare.methods = ['ncl']", "networks"),
        ("compare.methods = [{ name = 'sdp', voting = 'soft' }]", "does not work for regression"),
        ("study = 'decomposition'\nensemble = { members = 10, keep = 11 }", "11 of 10"),
        ("learner = { kind = 'tree', hidden = 3 }", "`hidden` does not apply"),
        ("learner.hidden = []", "`hidden`: give from 1"),
        ("learner.hidden = -1", "line 1"),
        ("learner.decay = nan", "decay"),
        ("ensemble = { members = 10, keep = 11 }", "11 of 10"),
        ("ensemble.keep = 0", "0 of 100"),
        ("ensemble.members = 0", "`members` is 0"),
        ("ensemble.pruning_share = 1", "below 1"),
        ("validation.folds = 1", "at least 2"),
        ("validation.repeats = 0", "`repeats` is 0"),
        ("validation.folds = 1_000_000_000_000", "more than"),
        (
            "ensemble.members = 1000\n[[datasets]]\nname = 'a'\ngenerator = 'peak'\ntest = 9_000_000",
            "1000 members",
        ),
        ("extends = 'study.toml'", "circle"),
        (FRIEDMAN, "listed twice"),
        ("[[datasets]]\nname = 'a'", "`generator`"),
        ("[[datasets]]\nname = 'a'\npath = 'a.csv'", "`target`"),
        ("[[datasets]]\nname = 'a'\ngenerator = 'peak'\ntarget = 'y'", "does not apply"),
        ("[[datasets]]\nname = 'a'\ngenerator = 'friedman'", "did you mean `friedman1`?"),
        ("[[datasets]]\nnmae = 'a'", "line 2, column 1: unknown key `nmae`; did you mean `name`?"),
        (
            "[[datasets]]\nname = 'a'\nseperator = ';'",
            "line 3, column 1: unknown key `seperator`; did you mean `separator`?",
        ),
        ("[[datasets]]\nname = 'a'\ndecimal = 'coma'", "line 3, column 11: unknown value `coma`"),
        ("[[datasets]]\nname = 'a'\ngenerator = 'peak'\nsheet = 's'", "`sheet` does not apply"),
        ("[[datasets]]\nname = 'a'\npredictions = 'p'\ntime = 't'", "`time` does not apply"),
        (&dataset("servo", "risetime"), "rise_time"),
        (&format!("validation.folds = 20{}", dataset("longley", "Employed")), "16"),
        (&format!("study = 'optimality'{}", dataset("sonar", "Class")), "needs regression"),
    ];
    for (fault, expected) in faults {
        let sandbox = Sandbox::with_study(&[fault, FRIEDMAN]);
        let message = sandbox.fails(&["run", "study.toml"]);
        assert!(message.contains(expected), "{fault}\n{message}");
        assert!(!sandbox.path("results").exists());
    }
}

#[test]
fn a_misspelt_data_set_on_the_command_line_is_named() {
    let sandbox = Sandbox::with_study(&[&servo()]);
    assert!(
        sandbox.fails(&["run", "study.toml", "--only", "sevro"]).contains("did you mean `servo`?")
    );
}

#[test]
fn a_config_extends_another_whose_paths_stay_its_own() {
    let sandbox = Sandbox::with_study(&["extends = 'base/base.toml'\nlearner.hidden = 3"]);
    let table = "[[datasets]]\nname = 'd'\npath = 'd.csv'\ntarget = 'rise_time'\n";
    // As an editor on Windows saves it.
    let base =
        ["\u{feff}output = 'taken'\ntitle = 'Base'", SMALL, table].concat().replace('\n', "\r\n");
    sandbox.write("base/base.toml", base);
    sandbox.write("base/d.csv", fs::read(repo_file("datasets/servo.csv")).unwrap());
    sandbox.ok(&["run", "study.toml"]);

    let config = Manifest::read(&sandbox.path("results/study")).unwrap().config;
    assert_eq!(config.title, "study");
    let expected = serde_json::json!({
    "kind": "mlp", "hidden": 3, "decay": [0.1, 1.0], "max_iterations": 20, "scale_target": true
    });
    assert_eq!(serde_json::to_value(&config.variants[0].learner).unwrap(), expected);
}

#[test]
fn the_configs_in_the_repository_load() {
    let paper = ["comparison", "optimality", "decomposition", "standardised", "rre"]
        .map(|name| format!("paper/{name}"));
    for name in paper.iter().map(String::as_str).chain(["quick", "example"]) {
        let path = repo_file(&format!("configs/{name}.toml"));
        let study =
            Study::load(Path::new(&path), &Overrides::default(), Catalogue::default(), &Silent)
                .unwrap();
        assert!(study.output.ends_with(name), "{name}");
    }
}
