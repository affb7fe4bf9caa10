//! Reads XGBoost's document.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use secateur_core::maths::ln;
use secateur_core::tree::{Leaf, Side, Split, Test, Tree, TreeSum, Unfolded, score_count};
use secateur_table::quoted;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Shell, ubjson};
use crate::foreign::reading::{MAX_INPUTS, TreeGroups, enter, single_precision_threshold};
use crate::foreign::{Balance, Foreign, Format, Input, Rounds, StoredLevels};

/// XGBoost has no level from this code on.
const CODES: u32 = 1 << 24;

pub(in crate::foreign) fn read(bytes: &[u8], rounds: Option<Rounds>) -> Result<Foreign> {
    let is_binary = !matches!(bytes[1..].trim_ascii_start().first(), Some(b'"' | b'}') | None);
    let mut document: Value =
        if is_binary { ubjson::decode(bytes)? } else { serde_json::from_slice(&standard(bytes))? };
    let learner = document.get_mut("learner").filter(|learner| learner.is_object()).context(
        "this is not what XGBoost's save_model writes; a dump_model of XGBoost or LightGBM is \
         no model file",
    )?;
    let outputs = objective(learner)?;
    let base = base(learner, outputs)?;
    let (mut model, weights) = take_model(&mut learner["gradient_booster"])?;
    let stored: Vec<Value> = match model["trees"].take() {
        Value::Array(trees) => trees,
        _ => bail!("the model has no trees"),
    };
    let groups: Vec<usize> = Vec::deserialize(&model["tree_info"]).context("tree_info")?;
    let weights = weights.unwrap_or_else(|| vec![1.0; stored.len()]);
    let is_listed = groups.len() == stored.len() && weights.len() == stored.len();
    ensure!(is_listed, "tree_info or weight_drop does not list every tree");

    let (count, note) = trees_in_use(learner, &model, stored.len(), outputs, rounds)?;
    let trees = (0..count).map(|place| {
        ensure!(groups[place] < outputs.groups, "tree {place} adds to an unknown class");
        let (score, sign) = outputs.score_of(groups[place]);
        let leaf = |value: f64| Leaf::one(score, sign * f64::from(weights[place]) * value);
        tree(&stored[place], leaf).with_context(|| format!("tree {place}"))
    });
    let trees = trees.collect::<Result<_>>()?;
    let inputs = inputs(learner, &model)?;
    let factor = setting(&learner["objective"]["reg_loss_param"], "scale_pos_weight");

    learner["gradient_booster"] = json!({ "model": model, "name": "gbtree" });
    if let Some(attributes) = learner["attributes"].as_object_mut() {
        let stale = ["best_iteration", "best_score", "best_ntree_limit", "best_msg"];
        attributes.retain(|key, _| !stale.contains(&key.as_str()));
    }
    let first = stored.first().unwrap_or(&Value::Null);
    let shell = Shell {
        document,
        tree_param: first["tree_param"].as_object().cloned().unwrap_or_default(),
        base: base.clone(),
        groups: outputs.groups,
        is_binary,
        has_truths: first["default_left"][0].is_boolean(),
    };
    Ok(Foreign {
        sum: TreeSum { base, trees },
        is_vote: false,
        classes: outputs.classes,
        inputs,
        balance: Balance::Factor(factor.unwrap_or(1.0)),
        format: Format::XgBoost(shell),
        notes: note.into_iter().collect(),
    })
}

/// Replaces the `NaN` and `Infinity` that XGBoost writes, as [`ubjson::decode`] does.
fn standard(mut json: &[u8]) -> Vec<u8> {
    let (mut out, mut is_text) = (Vec::with_capacity(json.len()), false);
    while !json.is_empty() {
        let (taken, given): (usize, &[u8]) = match json {
            [b'\\', _, ..] => (2, &json[..2]),
            [b'N', b'a', b'N', ..] if !is_text => (3, b"null"),
            [b'I', ..] if !is_text && json.starts_with(b"Infinity") => (8, b"1e308"),
            _ => (1, &json[..1]),
        };
        is_text ^= json[0] == b'"';
        out.extend_from_slice(given);
        json = &json[taken..];
    }
    out
}

/// A number that is stored as text, as all parameters are.
fn setting<T: FromStr>(parameters: &Value, name: &str) -> Result<T> {
    let number = parameters[name].as_str().and_then(|text| text.parse().ok());
    number.with_context(|| format!("{name} is missing or not a number"))
}

fn objective(learner: &Value) -> Result<TreeGroups> {
    let parameters = &learner["learner_model_param"];
    let targets = setting(parameters, "num_target").unwrap_or(1usize);
    ensure!(targets <= 1, "the model has {targets} targets (num_target), and only one is handled");
    match learner["objective"]["name"].as_str().context("the model has no objective")? {
        "reg:squarederror" | "reg:linear" => Ok(TreeGroups::NUMBER),
        "binary:logistic" => Ok(TreeGroups::LOGIT),
        "multi:softprob" | "multi:softmax" => {
            TreeGroups::softmax(setting(parameters, "num_class")?)
        }
        other => bail!(
            "the objective {} is not handled, only reg:squarederror, binary:logistic, \
             multi:softprob and multi:softmax",
            quoted(other)
        ),
    }
}

/// `base_score` is one number for all groups or, since 3.1, a list. For a logit it is a probability.
fn base(learner: &Value, outputs: TreeGroups) -> Result<Vec<f64>> {
    let text = learner["learner_model_param"]["base_score"].as_str().unwrap_or_default();
    let given = text.trim_matches(['[', ']']).split(',').map(|number| number.trim().parse());
    let given: Vec<f32> = given.collect::<Result<_, _>>().context("base_score")?;
    ensure!([1, outputs.groups].contains(&given.len()), "base_score has {} entries", given.len());
    let mut base = vec![0.0; score_count(outputs.classes)];
    for (group, &given) in (0..outputs.groups).zip(given.iter().cycle()) {
        let (score, sign) = outputs.score_of(group);
        base[score] += match (outputs.classes, outputs.groups) {
            // In single precision, as XGBoost does it.
            (Some(_), 1) => -ln(f64::from(1.0 / given - 1.0)),
            _ => sign * f64::from(given),
        };
    }
    Ok(base)
}

/// The part that holds the trees, and the weights that dropout gave them.
///
/// DART wraps a `gbtree` in a booster of its own or, from 3.3 on, adds the weights to one.
fn take_model(booster: &mut Value) -> Result<(Value, Option<Vec<f32>>)> {
    let path = match booster["name"].as_str().unwrap_or_default() {
        "gbtree" => "/model",
        "dart" => "/gbtree/model",
        other => bail!("the booster {} is not handled, only gbtree and dart", quoted(other)),
    };
    let mut model = booster.pointer_mut(path).map(Value::take).unwrap_or_default();
    let inner = model.as_object_mut().context("the model has no trees")?.remove("weight_drop");
    let weights = Option::deserialize(inner.as_ref().unwrap_or(&booster["weight_drop"]));
    Ok((model, weights.context("weight_drop")?.filter(|weights: &Vec<f32>| !weights.is_empty())))
}

/// How many of the trees predict, and a note if that had to be assumed.
fn trees_in_use(
    learner: &Value,
    model: &Value,
    all: usize,
    outputs: TreeGroups,
    rounds: Option<Rounds>,
) -> Result<(usize, Option<String>)> {
    let Ok(best) = setting::<u32>(&learner["attributes"], "best_iteration") else {
        return Ok((all, None));
    };
    let (count, parameters) = (best as usize + 1, &model["gbtree_model_param"]);
    let side_by_side = setting(parameters, "num_parallel_tree").unwrap_or(1usize);
    let up_to_best = match model["iteration_indptr"][count].as_u64() {
        Some(end) => usize::try_from(end)?,
        None => count.saturating_mul(side_by_side).saturating_mul(outputs.groups),
    };
    let is_wrapped = learner["attributes"].get("scikit_learn").is_some();
    let note = if is_wrapped {
        format!(
            "the original is taken up to its best round, {count}, as the scikit-learn class that \
             saved it predicts; `--rounds all` takes the later ones too"
        )
    } else {
        format!(
            "the original is taken with all its rounds, as the Booster that saved it predicts; \
             `--rounds best` stops at round {count}"
        )
    };
    let stops = rounds.map_or(is_wrapped, |rounds| rounds == Rounds::Best);
    let is_assumed = rounds.is_none() && up_to_best < all;
    Ok((if stops { up_to_best.min(all) } else { all }, is_assumed.then_some(note)))
}

fn inputs(learner: &Value, model: &Value) -> Result<Vec<Input>> {
    let count: usize = setting(&learner["learner_model_param"], "num_feature")?;
    ensure!(count <= MAX_INPUTS, "the model has more than the limit of {MAX_INPUTS} inputs");
    let input = |position: usize| {
        let levels = levels(&model["cats"]["enc"][position]);
        Ok(Input {
            name: learner["feature_names"][position].as_str().map(Into::into),
            is_categorical: learner["feature_types"][position] == "c",
            levels: levels.with_context(|| format!("the levels of input {position}"))?,
            zero_is_missing: false,
        })
    };
    (0..count).map(input).collect()
}

/// Since 3.1 a frame's levels are stored: as whole numbers, or as bytes with each label's offset.
fn levels(stored: &Value) -> Result<StoredLevels> {
    let values: Vec<i64> = Option::deserialize(&stored["values"])?.unwrap_or_default();
    let offsets: Option<Vec<usize>> = Option::deserialize(&stored["offsets"])?;
    let labels = match offsets {
        None => values.iter().map(i64::to_string).collect(),
        Some(offsets) => {
            ensure!(offsets.is_sorted(), "their offsets are out of order");
            let bytes = Vec::from_iter(values.iter().map(|&byte| byte as u8));
            let label = |ends: &[usize]| str::from_utf8(bytes.get(ends[0]..ends[1])?).ok();
            match offsets.windows(2).map(|ends| label(ends).map(String::from)).collect() {
                Some(labels) => labels,
                None => return Ok(StoredLevels::Cut(bytes)),
            }
        }
    };
    Ok(if Vec::is_empty(&labels) { StoredLevels::None } else { StoredLevels::Known(labels) })
}

/// A tree's arrays, with an entry for each node or for each categorical split.
#[derive(Deserialize)]
struct ReadTree {
    left_children: Vec<i32>,
    right_children: Vec<i32>,
    split_indices: Vec<u32>,
    /// A split's threshold, or a leaf's value.
    split_conditions: Vec<Option<f32>>,
    default_left: Vec<Value>,
    #[serde(default)]
    split_type: Vec<u8>,
    #[serde(default)]
    categories_nodes: Vec<usize>,
    #[serde(default)]
    categories_segments: Vec<usize>,
    #[serde(default)]
    categories_sizes: Vec<usize>,
    #[serde(default)]
    categories: Vec<u32>,
}

fn tree(stored: &Value, leaf: impl Fn(f64) -> Leaf) -> Result<Tree> {
    let width = setting(&stored["tree_param"], "size_leaf_vector").unwrap_or(1usize);
    ensure!(width <= 1, "it is a multi_output_tree, which is not handled");
    let arrays = ReadTree::deserialize(stored)?;
    let ReadTree { left_children, right_children, split_indices, split_conditions, .. } = &arrays;
    let nodes = left_children.len();
    let lengths = [right_children.len(), split_indices.len(), split_conditions.len()];
    ensure!(
        lengths == [nodes; 3] && arrays.default_left.len() == nodes,
        "its arrays differ in length"
    );

    let (mut sets, mut unread) = (vec![None; nodes], arrays.categories.len());
    let segments = arrays.categories_segments.iter().zip(&arrays.categories_sizes);
    for (&node, (&start, &size)) in arrays.categories_nodes.iter().zip(segments) {
        let codes = arrays.categories.get(start..).and_then(|codes| codes.get(..size));
        let codes = codes.filter(|codes| size <= unread && codes.iter().all(|&code| code < CODES));
        *sets.get_mut(node).context("levels are listed for an unknown node")? = codes;
        unread -= codes.map_or(0, <[_]>::len);
    }

    let mut is_entered = vec![false; nodes];
    Tree::unfold(0, |node: i32| {
        let at = node as usize;
        enter(&mut is_entered, at)?;
        let (number, input) = (split_conditions[at].unwrap_or(f32::NAN), split_indices[at]);
        let (left, right) = (left_children[at], right_children[at]);
        let goes_left = arrays.default_left[at] == true || arrays.default_left[at] == 1;
        let (test, children, goes_low) = match arrays.split_type.get(at) {
            _ if left == -1 => return Ok(Unfolded::Leaf(leaf(number.into()))),
            None | Some(0) => {
                let most = single_precision_threshold(number.next_down().into());
                (Test::AtMost(most), [left, right], goes_left)
            }
            // The listed levels go right.
            Some(_) => {
                let codes = sets[at].context("a split lacks its levels")?;
                (Test::Among(codes.iter().copied().collect()), [right, left], !goes_left)
            }
        };
        let missing = if goes_low { Side::Low } else { Side::High };
        Ok(Unfolded::Split(Split { input, test, missing }, children))
    })
}
