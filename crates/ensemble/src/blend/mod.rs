//! A selection among outside members, by name: what `prune` saves and `predict` applies.

mod apply;
mod file;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use secateur_core::{Classes, Task};
use secateur_pruning::{Rule, Selection};
use serde::{Deserialize, Serialize};

use crate::PredictionTable;
use crate::predictions::Held;

/// The kept members of an ensemble that was trained elsewhere, and how to combine them.
#[derive(Clone, Debug, PartialEq)]
pub struct Blend {
    contents: Contents,
    classes: Option<Classes>,
}

/// A blend as its file has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    predictions: PredictionKind,
    rule: Rule,
    intercept: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    classes: Option<Vec<String>>,
    /// What the members call each class, if not by its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    codes: Option<Vec<String>>,
    /// The number of columns, if they had only their positions for names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    numbered_columns: Option<usize>,
    members: Vec<Member>,
}

/// What the members gave when they were selected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum PredictionKind {
    Numbers,
    Probabilities,
    Labels,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Member {
    name: String,
    weight: f64,
    /// The column of each class's probability, unless all are `MEMBER:CLASS`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<String, String>,
}

impl Blend {
    /// The blend of a selection that was made from `table`.
    pub fn new(table: &PredictionTable, selection: &Selection) -> Result<Self> {
        selection.check(table.names.len(), table.truth().task())?;
        let classes = table.truth().classes().map(Classes::names);
        let codes = table.members.codes.as_ref().map(Classes::names);
        let member = |(&member, &weight): (&usize, &f64)| {
            let (name, classes) = (&table.names[member], classes.unwrap_or_default());
            let sources = table.members.sources.get(member).map_or(&[][..], Vec::as_slice);
            let usual = codes.unwrap_or(classes).iter().map(|class| format!("{name}:{class}"));
            let is_usual = usual.eq(sources.iter().map(|(_, column)| column.as_str()));
            let unusual = sources.iter().filter(|_| !is_usual);
            let columns = unusual.map(|(class, column)| (classes[*class].clone(), column.clone()));
            Member { name: name.clone(), weight, columns: columns.collect() }
        };
        Self::checked(Contents {
            predictions: match table.members.held {
                Held::Values(_) => PredictionKind::Numbers,
                Held::Probabilities(_) => PredictionKind::Probabilities,
                Held::Labels(_) => PredictionKind::Labels,
            },
            rule: selection.rule,
            intercept: selection.intercept,
            classes: classes.map(Vec::from),
            codes: codes.filter(|&codes| Some(codes) != classes).map(Vec::from),
            numbered_columns: table.numbered_columns,
            members: selection.members.iter().zip(&selection.weights).map(member).collect(),
        })
    }

    fn checked(contents: Contents) -> Result<Self> {
        let classes = contents.classes.clone().map(Classes::listed).transpose()?;
        let count = classes.as_ref().map_or(0, Classes::count);
        let task = if count == 0 { Task::Regression } else { Task::Classification };
        let has_numbers = contents.predictions == PredictionKind::Numbers;
        ensure!(
            has_numbers == classes.is_none() && has_numbers == (count == 0),
            "`classes` must be listed unless the `predictions` are numbers"
        );
        if let Some(codes) = &contents.codes {
            ensure!(Classes::listed(codes.clone())?.count() == count, "each class needs one code");
        }
        for Member { name, columns, .. } in &contents.members {
            let is_class = |name: &String| contents.classes.iter().flatten().any(|c| c == name);
            let are_enough =
                [0, count].contains(&columns.len()) || (columns.len(), count) == (1, 2);
            ensure!(
                are_enough && columns.keys().all(is_class),
                "member {name:?} needs a column for each class, or for one of two"
            );
        }
        let blend = Self { contents, classes };
        blend.selection().check(blend.contents.members.len(), task)?;
        Ok(blend)
    }

    /// The classes, or `None` for regression.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_ref()
    }

    /// The name and the weight of each member, in the order picked.
    pub fn members(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        self.contents.members.iter().map(|member| (member.name.as_str(), member.weight))
    }

    fn selection(&self) -> Selection {
        let Contents { members, intercept, rule, .. } = &self.contents;
        let weights = members.iter().map(|member| member.weight).collect();
        Selection {
            members: (0..members.len()).collect(),
            weights,
            intercept: *intercept,
            rule: *rule,
        }
    }
}
