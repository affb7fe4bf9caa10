//! Writes LightGBM's text.

use std::fmt::Display;

use secateur_core::tree::{Node, Side, Split, Test, TreeSum};

use super::{IS_CATEGORICAL, MISSING_GOES_LEFT, NAN_IS_MISSING, Shell, ZERO_IS_MISSING};
use crate::foreign::Input;
use crate::foreign::filed::{Figures, Filed, rounds};
use crate::shrink::Labelled;

pub(in crate::foreign) fn write(
    shell: &Shell,
    inputs: &[Input],
    sum: &TreeSum,
    rows: &Labelled,
) -> String {
    let trees = rounds(sum, &sum.base, shell.groups, shell.sigmoid, rows);
    let blocks = trees.iter().enumerate().map(|(place, filed)| {
        // The first round holds the base, which may be far larger than what the splits add.
        let digits = if place < shell.groups { 17 } else { 8 };
        format!("Tree={place}\n{}\n\n", block(filed, inputs, digits))
    });
    let blocks = Vec::from_iter(blocks);
    let mut text = shell.header.join("\n") + "\n";
    text += &line("tree_sizes", blocks.iter().map(String::len));
    text += &format!("\n{}end of trees\n", blocks.concat());
    if !shell.parameters.is_empty() {
        text += "\nparameters:\n";
        for parameter in &shell.parameters {
            // The trees are now a plain sum, whatever they were.
            text += &match parameter.split_once(':') {
                Some(("[boosting", _)) => "[boosting: gbdt]\n".into(),
                Some(("[num_iterations", _)) => {
                    format!("[num_iterations: {}]\n", trees.len() / shell.groups)
                }
                _ => format!("{parameter}\n"),
            };
        }
        text += "\nend of parameters\n";
    }
    text + &format!("\npandas_categorical:{}\n", shell.frame_levels)
}

fn line(key: &str, entries: impl IntoIterator<Item = impl Display>) -> String {
    let entries = Vec::from_iter(entries.into_iter().map(|entry| entry.to_string()));
    format!("{key}={}\n", entries.join(" "))
}

/// The shortest spelling of a number that is rounded to so many significant digits.
fn number(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    format!("{rounded:?}")
}

fn block(Filed { tree, figures }: &Filed, inputs: &[Input], digits: usize) -> String {
    // Splits are numbered from 0 up, and leaves from -1 down.
    let (mut splits, mut leaves) = (Vec::<(&Split, [u32; 2], Figures)>::new(), Vec::new());
    let numbers = tree.nodes().iter().zip(figures).map(|(node, &figures)| match node {
        Node::Split { split, children } => {
            splits.push((split, *children, figures));
            splits.len() as i64 - 1
        }
        Node::Leaf(_) => {
            leaves.push(figures);
            -(leaves.len() as i64)
        }
    });
    let numbers = Vec::from_iter(numbers);

    let (mut bounds, mut words) = (vec![0], Vec::<u32>::new());
    let tests = splits.iter().map(|(split, ..)| match &split.test {
        Test::AtMost(threshold) => {
            let is_zero = inputs[split.input as usize].zero_is_missing;
            let missing = if is_zero { ZERO_IS_MISSING } else { NAN_IS_MISSING };
            let side = if split.missing == Side::Low { MISSING_GOES_LEFT } else { 0 };
            (format!("{threshold:?}"), missing | side)
        }
        Test::Among(levels) => {
            let (start, codes) = (words.len(), levels.codes());
            words.resize(start + 1 + codes.last().map_or(0, |&last| last as usize / 32), 0);
            codes.iter().for_each(|&code| words[start + code as usize / 32] |= 1 << (code % 32));
            bounds.push(words.len());
            ((bounds.len() - 2).to_string(), IS_CATEGORICAL | NAN_IS_MISSING)
        }
    });
    let (thresholds, kinds): (Vec<_>, Vec<_>) = tests.unzip();

    let inner = || splits.iter().map(|split| split.2);
    let children =
        |side: usize| Vec::from_iter(splits.iter().map(|split| numbers[split.1[side] as usize]));
    let mut lines = vec![
        line("num_leaves", [leaves.len()]),
        line("num_cat", [bounds.len() - 1]),
        line("split_feature", splits.iter().map(|split| split.0.input)),
        line("split_gain", inner().map(|node| number(node.gain, 4))),
        line("threshold", thresholds),
        line("decision_type", kinds),
        line("left_child", children(0)),
        line("right_child", children(1)),
        line("leaf_value", leaves.iter().map(|leaf| number(leaf.value, digits))),
        line("leaf_weight", leaves.iter().map(|leaf| leaf.rows)),
        line("leaf_count", leaves.iter().map(|leaf| leaf.rows)),
        line("internal_value", inner().map(|node| number(node.value, 6))),
        line("internal_weight", inner().map(|node| node.rows)),
        line("internal_count", inner().map(|node| node.rows)),
    ];
    if !words.is_empty() {
        lines.extend([line("cat_boundaries", bounds), line("cat_threshold", words)]);
    }
    lines.concat() + "is_linear=0\nshrinkage=1\n"
}
