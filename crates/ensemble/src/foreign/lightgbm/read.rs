//! Reads LightGBM's text.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use secateur_core::tree::{Leaf, Levels, Side, Split, Test, Tree, TreeSum, Unfolded, score_count};
use secateur_table::quoted;

use super::{
    IS_CATEGORICAL, MISSING_GOES_LEFT, NAN_IS_MISSING, Shell, ZERO_IS_MISSING, default_name,
};
use crate::foreign::reading::{MAX_INPUTS, TreeGroups, enter};
use crate::foreign::{Balance, Foreign, Format, Input};

/// Lines of `key=value`.
#[derive(Clone, Copy)]
struct Entries<'a>(&'a [&'a str]);

impl<'a> Entries<'a> {
    fn get(self, key: &str) -> Option<&'a str> {
        self.0.iter().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
    }

    /// A list of any length. It is empty if the key is absent.
    fn any<T: FromStr>(self, key: &str) -> Result<Vec<T>> {
        let words = self.get(key).unwrap_or_default().split(' ').filter(|word| !word.is_empty());
        let parse =
            |word: &str| word.parse().ok().with_context(|| format!("{key} has {}", quoted(word)));
        words.map(parse).collect()
    }

    fn list<T: FromStr>(self, key: &str, length: usize) -> Result<Vec<T>> {
        let list = self.any(key)?;
        ensure!(list.len() == length, "{key} has {} entries, but needs {length}", list.len());
        Ok(list)
    }

    fn one<T: FromStr>(self, key: &str) -> Result<T> {
        Ok(self.list(key, 1)?.remove(0))
    }
}

pub(in crate::foreign) fn read(text: &str) -> Result<Foreign> {
    let lines = Vec::from_iter(text.lines());
    let end = lines.iter().position(|&line| line == "end of trees");
    let (body, tail) = lines.split_at(end.context("the file is cut short: its trees have no end")?);
    let mut blocks = body.split(|line| line.starts_with("Tree=")).map(Entries);
    let header = blocks.next().unwrap_or(Entries(&[]));
    let blocks = Vec::from_iter(blocks);
    let parameters = tail.iter().skip_while(|&&line| line != "parameters:");
    let parameters = Vec::from_iter(parameters.filter(|line| line.starts_with('[')).copied());
    let parameter = |name: &str| {
        let mut values = parameters.iter().filter_map(|line| line[1..].strip_prefix(name));
        values.find_map(|rest| rest.strip_prefix(": ")?.strip_suffix(']')).unwrap_or_default()
    };

    let (outputs, sigmoid) = objective(header)?;
    let is_monotone = header.any::<i8>("monotone_constraints")?.iter().any(|&sign| sign != 0);
    ensure!(!is_monotone, "the model has monotone_constraints, which a refit would break");
    let is_free = parameter("interaction_constraints").is_empty();
    ensure!(is_free, "the model has interaction_constraints, which new splits would break");
    let groups = outputs.groups;
    ensure!(blocks.len() % groups == 0, "{} trees make no rounds of {groups}", blocks.len());

    let is_average = header.0.contains(&"average_output");
    let scale = sigmoid / if is_average { (blocks.len() / groups) as f64 } else { 1.0 };
    let mut inputs = inputs(header, parameter("categorical_feature"))?;
    let mut missing_kinds = vec![0; inputs.len()];
    let trees = blocks.iter().enumerate().map(|(place, &block)| {
        let (score, sign) = outputs.score_of(place % groups);
        let leaf = |value: f64| Leaf::one(score, sign * scale * value);
        tree(block, leaf, &mut missing_kinds).with_context(|| format!("tree {place}"))
    });
    let trees = trees.collect::<Result<_>>()?;
    for (position, (input, kinds)) in inputs.iter_mut().zip(missing_kinds).enumerate() {
        let is_mixed = kinds == ZERO_IS_MISSING | NAN_IS_MISSING;
        ensure!(!is_mixed, "only some splits of input {position} have zero_as_missing");
        input.zero_is_missing = kinds == ZERO_IS_MISSING;
    }

    let balance = match parameter("is_unbalance") {
        _ if groups > 1 => Balance::Factor(1.0),
        "1" => Balance::Even,
        _ => Balance::Factor(parameter("scale_pos_weight").parse().unwrap_or(1.0)),
    };
    let levels = tail.iter().rev().find_map(|line| line.strip_prefix("pandas_categorical:"));
    let is_kept = |line: &&&str| {
        !(line.is_empty() || line.starts_with("tree_sizes=") || **line == "average_output")
    };
    let shell = Shell {
        header: header.0.iter().filter(is_kept).map(|&line| line.into()).collect(),
        groups,
        sigmoid,
        parameters: parameters.iter().map(|&line| line.into()).collect(),
        frame_levels: serde_json::from_str(levels.unwrap_or("null"))
            .context("pandas_categorical")?,
    };
    Ok(Foreign {
        sum: TreeSum { base: vec![0.0; score_count(outputs.classes)], trees },
        is_vote: false,
        classes: outputs.classes,
        inputs,
        balance,
        format: Format::LightGbm(shell),
        notes: Vec::new(),
    })
}

/// The outputs, and the sigmoid's parameter.
fn objective(header: Entries) -> Result<(TreeGroups, f64)> {
    let objective = header.get("objective").unwrap_or("custom");
    let found = match objective.split_once(' ').unwrap_or((objective, "")) {
        ("regression", "") => (TreeGroups::NUMBER, 1.0),
        ("binary", option) => {
            let sigmoid = option.strip_prefix("sigmoid:").and_then(|number| number.parse().ok());
            let sigmoid = sigmoid.filter(|&sigmoid: &f64| sigmoid > 0.0 && sigmoid.is_normal());
            (TreeGroups::LOGIT, sigmoid.context("the objective binary lacks its sigmoid")?)
        }
        ("multiclass", _) => (TreeGroups::softmax(header.one("num_class")?)?, 1.0),
        _ => bail!(
            "the objective {} is not handled, only regression, binary and multiclass",
            quoted(objective)
        ),
    };
    let groups: usize = header.one("num_tree_per_iteration")?;
    ensure!(groups == found.0.groups, "the objective does not take {groups} trees in a round");
    Ok(found)
}

/// `declared` is the parameter that lists the categorical inputs.
fn inputs(header: Entries, declared: &str) -> Result<Vec<Input>> {
    let last: usize = header.one("max_feature_idx")?;
    ensure!(last < MAX_INPUTS, "the model has more than the limit of {MAX_INPUTS} inputs");
    let names: Vec<String> = header.list("feature_names", last + 1)?;
    let ranges: Vec<String> = header.list("feature_infos", last + 1)?;
    let are_named = names.iter().enumerate().any(|(input, name)| *name != default_name(input));
    let mut inputs = Vec::from_iter(names.into_iter().zip(ranges).map(|(name, range)| Input {
        name: are_named.then_some(name),
        is_categorical: !range.starts_with('[') && range != "none",
        ..Input::default()
    }));
    for position in declared.split(',').filter_map(|position| position.parse::<usize>().ok()) {
        inputs.get_mut(position).into_iter().for_each(|input| input.is_categorical = true);
    }
    Ok(inputs)
}

/// `missing_kinds` collects, for each input, the bits that say what its splits take for missing.
fn tree(block: Entries, leaf: impl Fn(f64) -> Leaf, missing_kinds: &mut [u8]) -> Result<Tree> {
    let is_linear = block.get("is_linear").is_some_and(|flag| flag != "0");
    ensure!(!is_linear, "it is a linear_tree, which is not handled");
    let leaves: usize = block.one("num_leaves")?;
    let values: Vec<f64> = block.list("leaf_value", leaves)?;
    let splits = leaves.checked_sub(1).context("it has no leaves")?;
    let inputs: Vec<u32> = block.list("split_feature", splits)?;
    let thresholds: Vec<f64> = block.list("threshold", splits)?;
    let kinds: Vec<u8> = block.list("decision_type", splits)?;
    let (left, right) = (block.list("left_child", splits)?, block.list("right_child", splits)?);
    let sets = level_sets(block)?;

    // A child below 0 is the leaf whose position has the opposite bits.
    let (mut is_entered, root) = (vec![false; splits], if splits == 0 { -1 } else { 0 });
    Tree::unfold(root, |node: i32| {
        let Ok(at) = usize::try_from(node) else {
            let value = values.get(!node as usize).context("a split leads to no leaf")?;
            return Ok(Unfolded::Leaf(leaf(*value)));
        };
        enter(&mut is_entered, at)?;
        let (kind, threshold) = (kinds[at], thresholds[at]);
        let (test, goes_left) = if kind & IS_CATEGORICAL != 0 {
            let levels = sets.get(threshold as usize).context("a split lacks its levels")?;
            (Test::Among(levels.clone()), false)
        } else {
            let missing = kind & (ZERO_IS_MISSING | NAN_IS_MISSING);
            missing_kinds.get_mut(inputs[at] as usize).into_iter().for_each(|all| *all |= missing);
            let goes_left =
                if missing == 0 { 0.0 <= threshold } else { kind & MISSING_GOES_LEFT != 0 };
            (Test::AtMost(threshold), goes_left)
        };
        let missing = if goes_left { Side::Low } else { Side::High };
        Ok(Unfolded::Split(Split { input: inputs[at], test, missing }, [left[at], right[at]]))
    })
}

/// The sets of the categorical splits, which are stored as one bit a level.
fn level_sets(block: Entries) -> Result<Vec<Levels>> {
    let (bounds, words) =
        (block.any::<usize>("cat_boundaries")?, block.any::<u32>("cat_threshold")?);
    let set = |bounds: &[usize]| {
        let words = words.get(bounds[0]..bounds[1]).context("cat_boundaries is out of order")?;
        let bits = words.iter().flat_map(|word| (0..u32::BITS).map(move |bit| word >> bit & 1));
        Ok((0..=u32::MAX).zip(bits).filter(|&(_, bit)| bit == 1).map(|(code, _)| code).collect())
    };
    bounds.windows(2).map(set).collect()
}
