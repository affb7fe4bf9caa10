//! Decision trees, grown by smartcore and kept in nodes of our own.

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut3};
use serde::{Deserialize, Serialize};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters,
};
use smartcore::tree::decision_tree_regressor::{
    DecisionTreeRegressor, DecisionTreeRegressorParameters,
};

use crate::error::require;
use crate::network::Scale;
use crate::{Error, Samples, Seed, Target};

/// The settings of a CART tree, which splits by squared error or by Gini impurity.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | `max_depth` | none | at least 1 |
/// | `min_leaf` | 1 | at least 1 |
/// | `feature_share` | 1 | above 0, up to 1 |
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeParams {
    /// The most splits between the root and a leaf.
    pub max_depth: Option<u16>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The share of the inputs that a tree may use, drawn once for each tree.
    pub feature_share: f64,
}

impl Default for TreeParams {
    fn default() -> Self {
        TreeParams {
            max_depth: None,
            min_leaf: 1,
            feature_share: 1.0,
        }
    }
}

impl TreeParams {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        require(self.max_depth != Some(0), "max_depth", 0.0, "at least 1")?;
        require(self.min_leaf >= 1, "min_leaf", 0.0, "at least 1")?;
        let share = self.feature_share;
        require(
            share > 0.0 && share <= 1.0,
            "feature_share",
            share,
            "above 0 and at most 1",
        )
    }
}

/// A split's children are next to each other and after it, so every walk ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    /// Rows at or below the threshold go to `low`, the others to the node after it.
    Split {
        input: u32,
        threshold: f64,
        low: u32,
    },
    /// The number of the leaf.
    Leaf(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// For each leaf, its mean target or the frequency of each class.
    pub leaves: Vec<f64>,
}

/// Trees on the same inputs.
#[derive(Clone, Debug)]
pub(crate) struct Trees {
    pub inputs: usize,
    pub classes: Option<usize>,
    pub members: Vec<Tree>,
}

impl Trees {
    /// Fills `out`, which is members by rows by outputs.
    pub fn predict(&self, inputs: ArrayView2<f64>, mut out: ArrayViewMut3<f64>) {
        let outputs = self.classes.unwrap_or(1);
        for (tree, mut out) in self.members.iter().zip(out.outer_iter_mut()) {
            let out = out.as_slice_mut().expect("a member's rows are contiguous");
            for (row, out) in inputs.rows().into_iter().zip(out.chunks_exact_mut(outputs)) {
                out.copy_from_slice(&tree.leaves[leaf_of(&tree.nodes, row) * outputs..][..outputs]);
            }
        }
    }
}

fn leaf_of(nodes: &[Node], row: ArrayView1<f64>) -> usize {
    let mut at = 0;
    loop {
        match nodes[at] {
            Node::Leaf(leaf) => return leaf as usize,
            Node::Split {
                input,
                threshold,
                low,
            } => {
                at = low as usize + usize::from(row[input as usize] > threshold);
            }
        }
    }
}

impl Tree {
    /// Grows a tree on each row as often as `counts` says, or once.
    pub fn grow(
        params: &TreeParams,
        samples: &Samples,
        counts: Option<&[u32]>,
        seed: Seed,
    ) -> Result<Self, Error> {
        let repeats =
            |row: usize| std::iter::repeat_n(row, counts.map_or(1, |counts| counts[row] as usize));
        let rows: Vec<usize> = (0..samples.rows()).flat_map(repeats).collect();
        let all = samples.inputs.ncols();
        let wanted = ((all as f64 * params.feature_share).round() as usize)
            .max(1)
            .min(all);
        // Their random order also decides between splits that are equally good.
        let inputs = rand::seq::index::sample(&mut seed.rng(), all, wanted).into_vec();

        let nodes = convert(&fit_foreign(params, samples, &rows, &inputs)?, &inputs);
        let outputs = samples.target.classes().unwrap_or(1);
        let leaf_count = nodes.len().div_ceil(2);
        let (mut leaves, mut sizes) = (vec![0.0; leaf_count * outputs], vec![0.0f64; leaf_count]);
        for &row in &rows {
            let leaf = leaf_of(&nodes, samples.inputs.row(row));
            sizes[leaf] += 1.0;
            // A running mean gives a pure leaf its value exactly.
            for (output, mean) in leaves[leaf * outputs..][..outputs].iter_mut().enumerate() {
                *mean += (samples.target.ideal(row, output) - *mean) / sizes[leaf];
            }
        }
        Ok(Tree { nodes, leaves })
    }
}

/// smartcore shows its nodes only through serde.
#[derive(Deserialize)]
struct ForeignNode {
    split_feature: usize,
    split_value: Option<f64>,
    true_child: Option<usize>,
    false_child: Option<usize>,
}

#[derive(Deserialize)]
struct ForeignTree {
    nodes: Vec<ForeignNode>,
}

#[derive(Deserialize)]
struct ForeignRegressor {
    tree_regressor: ForeignTree,
}

fn fit_foreign(
    params: &TreeParams,
    samples: &Samples,
    rows: &[usize],
    inputs: &[usize],
) -> Result<Vec<ForeignNode>, Error> {
    let differs = |&row: &usize| match samples.target {
        Target::Values(values) => values[row] != values[rows[0]],
        Target::Classes { labels, .. } => labels[row] != labels[rows[0]],
    };
    if inputs.is_empty() || !rows.iter().any(differs) {
        return Ok(Vec::new());
    }
    let cells = inputs
        .iter()
        .flat_map(|&input| rows.iter().map(move |&row| samples.inputs[(row, input)]));
    let matrix =
        DenseMatrix::new(rows.len(), inputs.len(), cells.collect(), true).map_err(refused)?;
    // smartcore counts the root as a level.
    let max_depth = params.max_depth.map(|depth| depth.saturating_add(1));
    let min_samples_leaf = params.min_leaf;
    let tree: ForeignTree = match samples.target {
        Target::Values(values) => {
            // Centred, so that a large offset does not swamp the sums of squares.
            let scale = Scale::of(ndarray::aview1(values));
            let targets: Vec<f64> = rows.iter().map(|&row| values[row] - scale.mean).collect();
            let params = DecisionTreeRegressorParameters {
                max_depth,
                min_samples_leaf,
                seed: Some(0),
                ..Default::default()
            };
            let tree = DecisionTreeRegressor::fit(&matrix, &targets, params).map_err(refused)?;
            reread::<ForeignRegressor>(&tree)?.tree_regressor
        }
        Target::Classes { labels, .. } => {
            let labels: Vec<u32> = rows.iter().map(|&row| labels[row] as u32).collect();
            let params = DecisionTreeClassifierParameters {
                max_depth,
                min_samples_leaf,
                seed: Some(0),
                ..Default::default()
            };
            reread(&DecisionTreeClassifier::fit(&matrix, &labels, params).map_err(refused)?)?
        }
    };
    Ok(tree.nodes)
}

fn reread<T: serde::de::DeserializeOwned>(model: &impl Serialize) -> Result<T, Error> {
    serde_json::from_slice(&serde_json::to_vec(model).map_err(refused)?).map_err(refused)
}

fn refused(error: impl ToString) -> Error {
    Error::Tree(error.to_string())
}

/// Lays the nodes out breadth first. No nodes at all make one leaf.
fn convert(foreign: &[ForeignNode], inputs: &[usize]) -> Vec<Node> {
    let (mut queue, mut nodes, mut leaves) = (vec![0], Vec::new(), 0);
    while let Some(&at) = queue.get(nodes.len()) {
        nodes.push(match foreign.get(at) {
            Some(&ForeignNode {
                split_feature,
                split_value: Some(threshold),
                true_child: Some(low),
                false_child: Some(high),
            }) => {
                queue.extend([low, high]);
                Node::Split {
                    input: inputs[split_feature] as u32,
                    threshold,
                    low: queue.len() as u32 - 2,
                }
            }
            _ => {
                leaves += 1;
                Node::Leaf(leaves - 1)
            }
        });
    }
    nodes
}
