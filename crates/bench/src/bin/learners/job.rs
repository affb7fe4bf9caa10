//! One bagging task, done by us and by a peer on the same bootstrap samples.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use ndarray::{Array2, Axis, s};
use secateur_bench::{cpu_timed, output_of, peer};
use secateur_core::Metric;
use secateur_core::split::Split;
use secateur_learner::{
    Generator, Learner, NetworkParams, Samples, Target, TreeParams, bag, bootstrap,
};
use secateur_pruning::{Predictions, Rule, Selection};
use secateur_stats::median;
use secateur_table::{Encoder, Options, Table};

const SEED: u64 = 1;

/// A data set, encoded.
pub struct Data {
    pub inputs: Array2<f64>,
    /// Values, or the numbers of the classes.
    targets: Vec<f64>,
    pub labels: Vec<usize>,
    classes: Option<usize>,
}

impl Data {
    /// `text` names the columns of digits that are levels. If the target is one, it holds classes.
    pub fn read(name: &str, target: &str, text: &[&str]) -> Result<Self> {
        let options =
            Options { text: text.iter().map(|&name| name.into()).collect(), ..Options::default() };
        let mut table = Table::read_with(format!("datasets/{name}.csv"), &options)?;
        let column = table.index(target)?;
        let (mut labels, mut classes) = (Vec::new(), None);
        let targets = if text.contains(&target) {
            labels = table.labels(column)?.codes().flatten().collect();
            classes = labels.iter().max().map(|last| last + 1);
            labels.iter().map(|&label| label as f64).collect()
        } else {
            table.complete_numbers(column)?.into_owned()
        };
        table.keep_columns(&Vec::from_iter(
            (0..table.columns().len()).filter(|&other| other != column),
        ));
        let rows = Vec::from_iter(0..table.rows());
        let inputs = Encoder::fit(&table, &rows)?.bind(&table)?.matrix(&rows);
        Ok(Data { inputs, targets, labels, classes })
    }

    /// Rows of Friedman's first problem, with its first `inputs` inputs.
    pub fn friedman(rows: usize, inputs: usize) -> Self {
        let (all, targets) = Generator::Friedman1.draw(rows, 1.0, SEED);
        Data {
            inputs: all.slice(s![.., ..inputs]).to_owned(),
            targets,
            labels: Vec::new(),
            classes: None,
        }
    }

    fn write(&self, path: &Path, rows: &[usize]) -> Result<()> {
        let line =
            |&row: &usize| [self.targets[row]].into_iter().chain(self.inputs.row(row).to_vec());
        write_lines(path, rows.iter().map(line))
    }
}

fn write_lines(
    path: &Path,
    lines: impl Iterator<Item = impl IntoIterator<Item = f64>>,
) -> Result<()> {
    let mut text = String::new();
    for line in lines {
        line.into_iter().try_for_each(|value| write!(text, "{value} "))?;
        text.push('\n');
    }
    Ok(std::fs::write(path, text)?)
}

/// What the peers can train too.
#[derive(Clone, Copy)]
pub enum Member {
    Network(NetworkParams),
    Tree,
}

/// How one bag turned out.
#[derive(Clone, Copy)]
pub struct Measure {
    pub seconds: f64,
    /// The test MSE or share misclassified.
    pub error: f64,
    /// The members' median final objective.
    pub objective: f64,
}

/// A bag of `members` for each of the learners.
pub struct Job<'a> {
    pub data: &'a Data,
    pub split: &'a Split,
    pub learners: &'a [Member],
    pub members: usize,
}

impl Job<'_> {
    /// Our time includes scaling the data and drawing the samples, which the peers' does not.
    pub fn ours(&self) -> Result<Vec<Measure>> {
        let Job { data, split, .. } = self;
        let part = |rows: &[usize]| {
            let values: Vec<f64> = rows.iter().map(|&row| data.targets[row]).collect();
            let labels: Vec<usize> = values.iter().map(|&value| value as usize).collect();
            (data.inputs.select(Axis(0), rows), values, labels)
        };
        let ((inputs, values, labels), test) = (part(&split.train), part(&split.test));
        let (target, truth, rule) = match data.classes {
            None => (Target::Values(&values), Target::Values(&test.1), Rule::Sum),
            Some(count) => (
                Target::Classes { labels: &labels, count },
                Target::Classes { labels: &test.2, count },
                Rule::SoftVote,
            ),
        };
        let measure = |member: &Member| {
            let learner: &dyn Learner = match member {
                Member::Network(params) => params,
                Member::Tree => &TreeParams::default(),
            };
            let (pool, seconds) = cpu_timed(|| {
                bag(learner, &Samples::new(inputs.view(), target)?, self.members, SEED)
            })?;
            let pool = pool?;
            let outputs = pool.predict(test.0.view())?;
            let predictions = Predictions::from_outputs(outputs.view(), truth.task());
            let error = Selection::uniform(0..self.members, rule)
                .predict(predictions)?
                .score(Metric::plain_error(truth.task()), truth)?;
            let ends = pool.convergence();
            let objective = if ends.is_empty() {
                f64::NAN
            } else {
                median(ends.iter().map(|end| end.objective))
            };
            Ok(Measure { seconds, error, objective })
        };
        self.learners.iter().map(measure).collect()
    }

    /// The peer's name and version, and its results.
    pub fn theirs(&self, script: &str) -> Result<(String, Vec<Measure>)> {
        let folder = tempfile::tempdir()?;
        let file = |name| folder.path().join(name);
        self.data.write(&file("train"), &self.split.train)?;
        self.data.write(&file("test"), &self.split.test)?;
        let counts =
            |member| bootstrap(self.split.train.len(), SEED, member).into_iter().map(f64::from);
        write_lines(&file("counts"), (0..self.members).map(counts))?;
        let classes = self.data.classes.unwrap_or(0) as f64;
        let settings = self.learners.iter().map(|learner| match learner {
            Member::Network(params) => {
                [classes, params.hidden as f64, params.decay, params.scale_target.into()]
            }
            Member::Tree => [classes, 0.0, 0.0, 0.0],
        });
        write_lines(&file("settings"), settings)?;

        let output = output_of(peer(script).arg(folder.path()))?;
        let (version, lines) = output.split_once('\n').context("the peer printed no version")?;
        let numbers: Vec<f64> =
            lines.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let measure =
            |&[seconds, error, objective]: &[f64; 3]| Measure { seconds, error, objective };
        Ok((version.trim().into(), numbers.as_chunks().0.iter().map(measure).collect()))
    }
}
