//! Adds a pruner and two other libraries' learners, and runs them in a study with its report.
//!
//!     cargo run --release --example extend -- out/extend

use std::path::Path;

use anyhow::{Context, Result};
use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array1, ArrayView2};
use secateur::config::Overrides;
use secateur::study::Study;
use secateur::{Catalogue, Terminal};
use secateur_core::{Target, Task};
use secateur_learner::{Answers, Block, Draws, Learner, LearnerKind, Trainer};
use secateur_pruning::pruner::{largest, order_by, prefixes};
use secateur_pruning::{MethodInfo, Outcome, Problem, Pruner, Sizing, Voting};
use serde::{Deserialize, Serialize};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::neighbors::knn_classifier::{KNNClassifier, KNNClassifierParameters};

const STUDY: &str = r#"
validation = { folds = 5, repeats = 1 }
ensemble = { members = 25, keep = 5 }
compare.methods = ["bagging", "reduce-error", "most-accurate"]

[[variants]]
name = "linfa"
learner = { kind = "linfa-tree", max_depth = [3, 8] }

[[variants]]
name = "smartcore"
learner = { kind = "neighbours", k = 3 }

[[datasets]]
name = "glass"
path = "glass.csv"
target = "Type"
task = "classification"
"#;

/// Keeps the members with the lowest errors of their own. Its fields are its options.
#[derive(Default, Serialize, Deserialize)]
struct MostAccurate {
    voting: Voting,
}

impl Pruner for MostAccurate {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn prune(
        &self,
        problem: &Problem,
        sizes: &[usize],
        _seed: u64,
    ) -> Result<Vec<Outcome>, secateur_pruning::Error> {
        let order = order_by(problem, largest(sizes), |_| problem.member_errors().to_vec())?;
        Ok(prefixes(&order, sizes, self.voting.into()))
    }
}

type Trained<T> = Result<T, secateur_learner::Error>;

fn classes_only(task: Task) -> Trained<()> {
    let refusal = secateur_learner::Error::Unsupported { method: "this learner", needs: "classes" };
    if task == Task::Classification { Ok(()) } else { Err(refusal) }
}

fn labels(target: Target) -> Vec<usize> {
    let Target::Classes { labels, .. } = target else { unreachable!("the task was checked") };
    labels.into()
}

/// A tree of linfa-trees. It breaks ties by hash order, so its results vary a little between runs.
#[derive(Debug, Default, Serialize, Deserialize)]
struct LinfaTree {
    max_depth: Option<usize>,
}

impl Learner for LinfaTree {
    fn check_task(&self, task: Task) -> Trained<()> {
        classes_only(task)
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Trained<Box<dyn Block>> {
        trainer.foreign(draws, |sample, _seed| {
            let rows =
                Dataset::new(sample.inputs().to_owned(), Array1::from(labels(sample.target())));
            let tree = linfa_trees::DecisionTree::params().max_depth(self.max_depth).fit(&rows)?;
            Ok(move |inputs: ArrayView2<f64>| Ok(Answers::Labels(tree.predict(&inputs).to_vec())))
        })
    }
}

/// smartcore's vote of the `k` nearest rows.
#[derive(Debug, Serialize, Deserialize)]
struct Neighbours {
    k: usize,
}

impl Learner for Neighbours {
    fn check_task(&self, task: Task) -> Trained<()> {
        classes_only(task)
    }

    fn train(&self, trainer: &Trainer, draws: Draws) -> Trained<Box<dyn Block>> {
        let matrix = |inputs: ArrayView2<f64>| {
            DenseMatrix::new(
                inputs.nrows(),
                inputs.ncols(),
                inputs.iter().copied().collect(),
                false,
            )
        };
        trainer.foreign(draws, |sample, _seed| {
            let params = KNNClassifierParameters::default().with_k(self.k);
            let model =
                KNNClassifier::fit(&matrix(sample.inputs())?, &labels(sample.target()), params)?;
            Ok(move |inputs: ArrayView2<f64>| Ok(Answers::Labels(model.predict(&matrix(inputs)?)?)))
        })
    }
}

fn run(folder: &Path) -> Result<()> {
    let mut catalogue = Catalogue::default();
    let (tasks, summary) = (&[Task::Classification], "The members with the lowest errors");
    catalogue.add_method(MethodInfo::new(
        "most-accurate",
        tasks,
        MostAccurate::default(),
        summary,
    ))?;
    catalogue.add_learner(LearnerKind::new("linfa-tree", "tree", LinfaTree::default()))?;
    catalogue.add_learner(LearnerKind::new("neighbours", "classifier", Neighbours { k: 5 }))?;

    std::fs::create_dir_all(folder)?;
    let glass = concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/glass.csv");
    std::fs::copy(glass, folder.join("glass.csv"))?;
    std::fs::write(folder.join("study.toml"), STUDY)?;
    let terminal = Terminal::default();
    let mut study =
        Study::load(&folder.join("study.toml"), &Overrides::default(), catalogue, &terminal)?;
    study.output = folder.join("results");
    print!("{}", secateur::publish::study(&study.run(&terminal)?)?.summary);
    Ok(())
}

fn main() -> Result<()> {
    run(std::env::args().nth(1).context("name a folder to work in")?.as_ref())
}

#[test]
fn the_report_has_the_new_method_on_both_pools() {
    use secateur::study::{Record, Score};

    let folder = tempfile::tempdir().unwrap();
    run(folder.path()).unwrap();
    let results = folder.path().join("results");
    assert!(std::fs::read_to_string(results.join("report.md")).unwrap().contains("most-accurate"));
    let scores = Score::read(&results).unwrap();
    for dataset in ["glass/linfa", "glass/smartcore"] {
        let own = scores.iter().filter(|s| s.dataset == dataset && s.method == "most-accurate");
        let errors: Vec<f64> = own.map(|score| score.test_error).collect();
        // The commonest class alone gets 64% wrong.
        assert!(errors.len() == 5 && errors.iter().sum::<f64>() / 5.0 < 0.45, "{errors:?}");
    }
}
