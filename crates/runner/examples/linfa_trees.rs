//! Bags 100 trees from linfa-trees, and prunes them to 20.

use anyhow::Result;
use linfa::prelude::*;
use linfa_trees::DecisionTree;
use ndarray::{Array1, Ix1};
use secateur_core::Metric;
use secateur_learner::{Bagged, Generator};
use secateur_pruning::{Method, Predictions, Problem, Rule, Selection, Target};

fn draw(rows: usize, seed: u64) -> Dataset<f64, usize, Ix1> {
    let (inputs, values) = Generator::Friedman1.draw(rows, 1.0, seed);
    Dataset::new(
        inputs,
        values.iter().map(|&value| usize::from(value > 14.0)).collect::<Array1<_>>(),
    )
}

/// The test error of the full ensemble and of the pruned one, and the size of that.
fn compare() -> Result<(f64, f64, usize)> {
    // Trees memorise their rows, so the selection needs rows of its own.
    let (train, held_out, test) = (draw(300, 1), draw(300, 2), draw(1000, 3));
    let forest = Bagged::fit(&DecisionTree::params(), &train, 100, 1)?;

    let labels = forest.predictions(&held_out.records);
    let truth = held_out.targets.to_vec();
    let problem = Problem::new(
        Predictions::Labels { labels: labels.view(), classes: 2 },
        Target::Classes { labels: &truth, count: 2 },
    )?;
    let selection = "margin-distance".parse::<Method>()?.prune(&problem, Some(20), 1)?.selection;
    let pruned = forest.subset(&selection.members);

    let truth = test.targets.to_vec();
    let error = |trees: &Bagged<DecisionTree<f64, usize>>| -> Result<f64> {
        let labels = trees.predictions(&test.records);
        let vote = Selection::uniform(0..trees.members.len(), Rule::HardVote);
        let answers = vote.predict(Predictions::Labels { labels: labels.view(), classes: 2 })?;
        Ok(answers.score(Metric::Error, Target::Classes { labels: &truth, count: 2 })?)
    };
    Ok((error(&forest)?, error(&pruned)?, pruned.members.len()))
}

fn main() -> Result<()> {
    let (full, pruned, size) = compare()?;
    println!("test error: {full:.3} with 100 trees, {pruned:.3} with {size}");
    Ok(())
}

#[test]
fn a_fifth_of_the_trees_vote_about_as_well_as_all() {
    let (full, pruned, size) = compare().unwrap();
    assert_eq!(size, 20);
    assert!(full < 0.25 && pruned < full + 0.05, "{full} and {pruned}");
}
