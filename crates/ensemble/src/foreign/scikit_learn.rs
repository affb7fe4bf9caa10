//! scikit-learn's tree ensembles. They have no file of their own, and are written as LightGBM's.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use ndarray::Array2;
use secateur_core::tree::{Leaf, Side, Split, Test, Tree, TreeSum, Unfolded};
use serde::Deserialize;
use serde_json::Value;

use super::lightgbm::{Shell, default_name, stored_name};
use super::reading::{TreeGroups, enter, single_precision_threshold};
use super::{Balance, Foreign, Format, Input};

/// What a fitted ensemble is, but for its trees.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Estimator {
    /// The number of classes, or `None` for regression.
    pub classes: Option<usize>,
    /// The number of inputs.
    pub inputs: usize,
    /// Their names, if it was fitted on a frame.
    pub names: Option<Vec<String>>,
    /// The inputs that are codes of levels, each with the codes that it knows.
    pub codes: BTreeMap<usize, Vec<u32>>,
    /// The levels of each column that LightGBM is to get as a pandas category, in their order.
    pub frame_levels: Value,
    /// What the trees add to.
    pub base: Vec<f64>,
    /// What their values are multiplied by.
    pub scale: f64,
    /// Whether the sum is each class's probability, and not its score.
    pub is_vote: bool,
    /// Whether cells are rounded to single precision before they meet a threshold.
    pub is_single: bool,
}

/// A tree as scikit-learn holds it, with an entry for each node.
#[derive(Clone, Debug)]
pub struct EstimatorTree {
    /// The left child, the right child, the input, and 1 if a missing cell goes left. A leaf's left
    /// child is -1.
    pub links: Array2<i64>,
    /// The highest cell that goes left.
    pub thresholds: Vec<f64>,
    /// What a leaf adds to each output from `first_output` on.
    pub values: Array2<f64>,
    /// The output of the first column of `values`.
    pub first_output: u32,
    /// For each categorical split, the codes that go left. An unknown code counts as missing.
    pub left_codes: BTreeMap<usize, Vec<u32>>,
}

impl Foreign {
    /// A model of scikit-learn.
    pub fn of_estimator(estimator: &Estimator, trees: &[EstimatorTree]) -> Result<Self> {
        let (outputs, objective) = match estimator.classes {
            None => (TreeGroups::NUMBER, "regression".into()),
            Some(2) => (TreeGroups::LOGIT, "binary sigmoid:1".into()),
            Some(count) => (TreeGroups::softmax(count)?, format!("multiclass num_class:{count}")),
        };
        let trees = trees.iter().map(|stored| tree(estimator, stored)).collect::<Result<_>>()?;
        let sum = TreeSum { base: estimator.base.clone(), trees };
        let inputs = Vec::from_iter((0..estimator.inputs).map(|input| Input {
            name: estimator.names.as_ref().and_then(|names| names.get(input).cloned()),
            is_categorical: estimator.codes.contains_key(&input),
            ..Input::default()
        }));
        let shell = Shell {
            header: header(estimator, &sum, outputs.groups, &objective),
            groups: outputs.groups,
            sigmoid: 1.0,
            parameters: Vec::new(),
            frame_levels: estimator.frame_levels.clone(),
        };
        let Estimator { is_vote, classes, .. } = *estimator;
        let (balance, format) = (Balance::Factor(1.0), Format::LightGbm(shell));
        Self { sum, is_vote, classes, inputs, balance, format, notes: Vec::new() }.checked()
    }
}

fn header(estimator: &Estimator, sum: &TreeSum, groups: usize, objective: &str) -> Vec<String> {
    let mut spans = BTreeMap::new();
    for split in sum.trees.iter().flat_map(Tree::splits) {
        if let Test::AtMost(most) = split.test
            && most.is_finite()
        {
            let (low, high) = spans.entry(split.input as usize).or_insert((most, most));
            (*low, *high) = (most.min(*low), most.max(*high));
        }
    }
    let range = |input| match (estimator.codes.get(&input), spans.get(&input)) {
        (Some(codes), _) => codes.iter().fold("-1".into(), |list, code| format!("{list}:{code}")),
        (None, Some((low, high))) => format!("[{low:?}:{high:?}]"),
        (None, None) => "none".into(),
    };
    // LightGBM parts the names at spaces, and puts them into JSON as they are.
    let is_unfit = |letter: char| letter.is_control() || "\"\\,:[]{}=".contains(letter);
    let name = |input| match estimator.names.as_ref().and_then(|names| names.get(input)) {
        Some(name) if !String::is_empty(name) => stored_name(name).replace(is_unfit, "_"),
        _ => default_name(input),
    };
    let list = |entry: &dyn Fn(usize) -> String| {
        Vec::from_iter((0..estimator.inputs).map(entry)).join(" ")
    };
    vec![
        "tree".into(),
        "version=v4".into(),
        format!("num_class={groups}"),
        format!("num_tree_per_iteration={groups}"),
        "label_index=0".into(),
        format!("max_feature_idx={}", estimator.inputs.saturating_sub(1)),
        format!("objective={objective}"),
        format!("feature_names={}", list(&name)),
        format!("feature_infos={}", list(&range)),
    ]
}

fn tree(estimator: &Estimator, stored: &EstimatorTree) -> Result<Tree> {
    let EstimatorTree { links, thresholds, values, .. } = stored;
    let nodes = thresholds.len();
    ensure!(
        links.dim() == (nodes, 4) && values.nrows() == nodes,
        "a tree's arrays differ in length"
    );
    let (mut is_entered, mut added) = (vec![false; nodes], Vec::new());
    Tree::unfold(0, |node: i64| {
        let at = node as usize;
        enter(&mut is_entered, at)?;
        let [left, right, input, goes_left] = [0, 1, 2, 3].map(|column| links[[at, column]]);
        if left == -1 {
            added.clear();
            let outputs = (stored.first_output..).zip(values.row(at));
            let outputs = outputs.filter(|&(_, &value)| value != 0.0 || values.ncols() == 1);
            added.extend(outputs.map(|(output, value)| (output, estimator.scale * value)));
            return Ok(Unfolded::Leaf(Leaf::new(&added)));
        }
        let (test, missing, children) = match stored.left_codes.get(&at) {
            None => {
                let most = thresholds[at];
                let most =
                    if estimator.is_single { single_precision_threshold(most) } else { most };
                let missing = if goes_left == 1 { Side::Low } else { Side::High };
                (Test::AtMost(most), missing, [left, right])
            }
            // LightGBM sends missing and unknown cells with the unlisted levels.
            Some(codes) if goes_left == 1 => {
                let known =
                    estimator.codes.get(&(input as usize)).context("an input has no levels")?;
                let others = known.iter().copied().filter(|code| !codes.contains(code));
                (Test::Among(others.collect()), Side::High, [right, left])
            }
            Some(codes) => {
                (Test::Among(codes.iter().copied().collect()), Side::High, [left, right])
            }
        };
        Ok(Unfolded::Split(Split { input: input.try_into()?, test, missing }, children))
    })
}
