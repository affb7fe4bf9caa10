//! Small studies for the tests of `run`.

use std::collections::BTreeMap;
use std::fs;

use secateur::study::{Manifest, Record, Score};
use sha2::{Digest, Sha256};

use crate::sandbox::{Sandbox, repo_file};

/// Two repeats of three folds, with eight small networks.
pub const SMALL: &str = "
[validation]
folds = 3
repeats = 2

[learner]
hidden = 2
decay = [0.1, 1]
max_iterations = 20

[ensemble]
members = 8
keep = 3
";

pub const FRIEDMAN: &str = "
[[datasets]]
name = 'friedman1'
generator = 'friedman1'
train = 60
test = 50
";

/// The table of one of the packaged data sets.
pub fn dataset(name: &str, target: &str) -> String {
    let path = repo_file(&format!("datasets/{name}.csv"));
    format!("\n[[datasets]]\nname = '{name}'\npath = '{path}'\ntarget = '{target}'\n")
}

pub fn servo() -> String {
    dataset("servo", "rise_time")
}

pub fn methods(list: &str) -> String {
    format!("\n[compare]\nmethods = [{list}]\n")
}

impl Sandbox {
    /// A folder whose `study.toml` is made of these parts.
    pub fn with_study(parts: &[&str]) -> Self {
        let sandbox = Self::new();
        sandbox.write("study.toml", parts.concat());
        sandbox
    }

    /// Runs `study.toml` into `dir` and returns what it says on standard error.
    #[track_caller]
    pub fn study(&self, dir: &str, options: &[&str]) -> String {
        self.ok(&[&["run", "study.toml", "-o", dir], options].concat()).stderr
    }

    /// Replaces a CSV file of the study in `dir` as if the run had written it so.
    pub fn forge(&self, dir: &str, name: &str, contents: &str) {
        let mut manifest = Manifest::read(&self.path(dir)).unwrap();
        let checksum = Sha256::digest(contents).iter().map(|byte| format!("{byte:02x}")).collect();
        manifest.files.insert(name.to_owned(), checksum);
        manifest.write(&self.path(dir)).unwrap();
        self.write(&format!("{dir}/{name}"), contents);
    }

    pub fn records<R: Record>(&self, dir: &str) -> Vec<R> {
        R::read(&self.path(dir)).unwrap()
    }

    pub fn scores(&self, dir: &str, method: &str) -> Vec<Score> {
        let mut scores: Vec<Score> = self.records(dir);
        scores.retain(|score| score.method == method);
        assert!(!scores.is_empty(), "no scores of {method}");
        scores
    }

    /// The manifest and the CSV files, by name.
    pub fn results(&self, dir: &str) -> BTreeMap<String, String> {
        let names = fs::read_dir(self.path(dir))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names
            .filter(|name| name.ends_with(".csv") || name == "manifest.json")
            .map(|name| (name.clone(), self.read(&format!("{dir}/{name}"))))
            .collect()
    }
}
