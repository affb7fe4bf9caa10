//! The splits of a regression tree, found by smartcore.

use serde::Deserialize;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_regressor::{
    DecisionTreeRegressor, DecisionTreeRegressorParameters,
};

use super::{BreadthFirst, Node, Sample};
use crate::builders::rows_of;
use crate::network::Scale;
use crate::{Error, ForeignError};

/// smartcore shows its nodes only through serde.
#[derive(Deserialize)]
struct Regressor {
    tree_regressor: ForeignTree,
}

#[derive(Deserialize)]
struct ForeignTree {
    nodes: Vec<ForeignNode>,
}

#[derive(Deserialize)]
struct ForeignNode {
    split_feature: usize,
    split_value: Option<f64>,
    true_child: Option<usize>,
    false_child: Option<usize>,
}

pub(super) fn splits(sample: &Sample, values: &[f64]) -> Result<Vec<Node>, Error> {
    let foreign = fit(sample, values).map_err(Error::Foreign)?;
    let mut layout = BreadthFirst::new(0);
    while let Some(at) = layout.next_node() {
        match foreign[at] {
            ForeignNode {
                split_feature,
                split_value: Some(threshold),
                true_child: Some(low),
                false_child: Some(high),
            } => {
                layout.split(sample.allowed[split_feature], threshold, [low, high]);
            }
            _ => layout.leaf(),
        }
    }
    Ok(layout.nodes)
}

fn fit(sample: &Sample, values: &[f64]) -> Result<Vec<ForeignNode>, ForeignError> {
    let rows = &rows_of(sample.counts);
    let column = |&input: &usize| rows.iter().map(move |&row| sample.inputs[(row, input)]);
    let cells = sample.allowed.iter().flat_map(column).collect();
    let matrix = DenseMatrix::new(rows.len(), sample.allowed.len(), cells, true)?;
    // Centred, so that a large offset does not swamp the sums of squares.
    let mean = Scale::of(ndarray::aview1(values)).mean;
    let targets: Vec<f64> = rows.iter().map(|&row| values[row] - mean).collect();
    let params = DecisionTreeRegressorParameters {
        // smartcore counts the root as a level.
        max_depth: sample.params.max_depth.map(|depth| depth.saturating_add(1)),
        min_samples_leaf: sample.params.min_leaf,
        seed: Some(0),
        ..Default::default()
    };
    let tree = serde_json::to_vec(&DecisionTreeRegressor::fit(&matrix, &targets, params)?)?;
    Ok(serde_json::from_slice::<Regressor>(&tree)?.tree_regressor.nodes)
}
