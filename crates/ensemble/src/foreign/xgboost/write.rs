//! Writes XGBoost's document.

use anyhow::Result;
use secateur_core::tree::{Node, Side, Test, TreeSum};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Shell, ubjson};
use crate::foreign::filed::{Filed, rounds};
use crate::shrink::Labelled;

pub(in crate::foreign) fn write(
    shell: &Shell,
    sum: &TreeSum,
    rows: &Labelled,
    extension: &str,
) -> Result<Vec<u8>> {
    // `base_score` stays, since each version writes it in its own way. The trees add the change.
    let change = Vec::from_iter(sum.base.iter().zip(&shell.base).map(|(new, old)| new - old));
    let trees = rounds(sum, &change, shell.groups, 1.0, rows);

    let mut document = shell.document.clone();
    let model = &mut document["learner"]["gradient_booster"]["model"];
    let mut parameters = model["gbtree_model_param"].as_object().cloned().unwrap_or_default();
    parameters.insert("num_trees".into(), trees.len().to_string().into());
    parameters.entry("num_parallel_tree").and_modify(|count| *count = "1".into());
    model["gbtree_model_param"] = parameters.into();
    model["iteration_indptr"] = (0..=trees.len()).step_by(shell.groups).collect();
    model["tree_info"] = (0..trees.len()).map(|place| place % shell.groups).collect();
    let trees =
        trees.iter().enumerate().map(|(id, filed)| serde_json::to_value(tree(shell, id, filed)));
    model["trees"] = trees.collect::<Result<_, _>>()?;

    let is_binary = match extension.to_ascii_lowercase().as_str() {
        "json" => false,
        "ubj" => true,
        _ => shell.is_binary,
    };
    let mut bytes = Vec::new();
    if is_binary {
        ubjson::encode(&document, &mut bytes);
    } else {
        serde_json::to_writer(&mut bytes, &document)?;
    }
    Ok(bytes)
}

/// A finite number in single precision, as the double that has the same short spelling.
fn single(number: f32) -> f64 {
    let number = number.clamp(f32::MIN, f32::MAX);
    let short = number.to_string().parse().ok().filter(|&short: &f64| short as f32 == number);
    short.unwrap_or(number.into())
}

#[derive(Default, Serialize)]
struct WrittenTree {
    base_weights: Vec<f64>,
    categories: Vec<u32>,
    categories_nodes: Vec<usize>,
    categories_segments: Vec<usize>,
    categories_sizes: Vec<usize>,
    default_left: Vec<Value>,
    id: usize,
    left_children: Vec<i32>,
    loss_changes: Vec<f64>,
    parents: Vec<i32>,
    right_children: Vec<i32>,
    split_conditions: Vec<f64>,
    split_indices: Vec<u32>,
    split_type: Vec<u8>,
    sum_hessian: Vec<f64>,
    tree_param: Map<String, Value>,
}

fn tree(shell: &Shell, id: usize, Filed { tree, figures }: &Filed) -> WrittenTree {
    let mut out = WrittenTree { id, parents: vec![i32::MAX], ..WrittenTree::default() };
    // The right child must follow the left, so the nodes are laid out anew.
    let mut order = vec![0];
    for place in 0..figures.len() {
        let figures = figures[order[place]];
        let (mut number, mut input, mut left) = (figures.value as f32, 0, None);
        let (mut goes_left, mut has_levels) = (false, false);
        if let Node::Split { split, children } = &tree.nodes()[order[place]] {
            let mut children = children.map(|child| child as usize);
            match &split.test {
                Test::AtMost(most) => number = (*most as f32).next_up(),
                Test::Among(levels) => {
                    (number, has_levels) = (0.0, true);
                    children.reverse();
                    out.categories_nodes.push(place);
                    out.categories_segments.push(out.categories.len());
                    out.categories_sizes.push(levels.codes().len());
                    out.categories.extend(levels.codes());
                }
            }
            (input, left) = (split.input, Some(order.len() as i32));
            goes_left = (split.missing == Side::Low) != has_levels;
            order.extend(children);
            out.parents.extend([place as i32; 2]);
        }
        out.left_children.push(left.unwrap_or(-1));
        out.right_children.push(left.map_or(-1, |left| left + 1));
        out.split_indices.push(input);
        out.split_conditions.push(single(number));
        out.split_type.push(has_levels.into());
        out.default_left.push(if shell.has_truths {
            json!(goes_left)
        } else {
            json!(u8::from(goes_left))
        });
        out.base_weights.push(single(figures.value as f32));
        out.loss_changes.push(single(figures.gain as f32));
        out.sum_hessian.push(figures.rows as f64);
    }
    out.tree_param = shell.tree_param.clone();
    out.tree_param.insert("num_deleted".into(), "0".into());
    out.tree_param.insert("num_nodes".into(), figures.len().to_string().into());
    out
}
