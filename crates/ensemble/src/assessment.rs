//! A pipeline's losses on rows that tuning, training and selection did not see.

use anyhow::Result;
use secateur_core::split::Split;
use secateur_core::{Metric, Paired, Seed, Truth, Watch, lowest};
use secateur_pruning::Selection;

use crate::{Cases, Dataset, Fit, Pipeline, TestPlan, Trained};

/// The loss of three predictors on each tested row.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// What the losses are.
    pub metric: Metric,
    pruned: Vec<f64>,
    full: Vec<f64>,
    constant: Vec<f64>,
    /// Each row's group, or the row itself: what is independent of the others.
    units: Vec<usize>,
}

impl Pipeline {
    /// Fits the plan's final rows, and tests on every row that the plan tests, if any.
    pub fn fit_and_assess(
        &self,
        dataset: &Dataset,
        plan: &TestPlan,
        seed: Seed,
        watch: Watch,
    ) -> Result<(Fit, Option<Assessment>)> {
        let fit = self.fit_rows(dataset, &plan.model.train, seed, watch)?;
        let mut assessment = Assessment::new(Metric::default_for(dataset.target.task()));
        if !plan.model.test.is_empty() {
            assessment.add(dataset, &fit, &plan.model)?;
        }
        for (index, fold) in plan.folds.iter().enumerate() {
            let trial =
                self.fit_rows(dataset, &fold.train, seed.with("fold").index(index), watch)?;
            assessment.add(dataset, &trial, fold)?;
        }
        Ok((fit, Some(assessment).filter(|assessment| assessment.rows() > 0)))
    }
}

impl Assessment {
    fn new(metric: Metric) -> Self {
        Self { metric, pruned: vec![], full: vec![], constant: vec![], units: vec![] }
    }

    /// The number of rows tested.
    pub fn rows(&self) -> usize {
        self.units.len()
    }

    /// The pruned ensemble against all members under the same rule.
    pub fn against_full(&self) -> Paired {
        Paired::of(&self.pruned, &self.full, Some(&self.units))
    }

    /// The pruned ensemble against always predicting the mean, or the commonest class.
    pub fn against_constant(&self) -> Paired {
        Paired::of(&self.pruned, &self.constant, Some(&self.units))
    }

    /// Tests an ensemble that was made from the split's training rows.
    fn add(&mut self, dataset: &Dataset, fit: &Fit, Split { train, test }: &Split) -> Result<()> {
        let Trained { pool, pruned, .. } = &fit.trained;
        let (cases, _) = Cases::encode(dataset, &fit.encoder, test)?;
        let (outputs, truth) = (cases.predict(pool)?, cases.target.view());
        let losses = |selection: &Selection| {
            selection.predict(outputs.predictions())?.losses(self.metric, truth)
        };
        let selection = &pruned.outcome.selection;
        self.pruned.extend(losses(selection)?);
        self.full.extend(losses(&Selection::uniform(0..pool.len(), selection.rule))?);
        let constant = constant(dataset.target.select(train), test.len());
        self.constant.extend(self.metric.losses(constant.view(), truth).into_iter().flatten());
        self.units.extend(cases.groups.as_ref().unwrap_or(test));
        Ok(())
    }
}

/// The mean of `seen`, or its commonest class, as the answer to this many rows.
fn constant(seen: Truth, rows: usize) -> Truth {
    match seen {
        Truth::Values(values) => {
            Truth::Values(vec![values.iter().sum::<f64>() / values.len() as f64; rows])
        }
        Truth::Classes { labels, classes } => {
            let mut counts = vec![0_usize; classes.count()];
            labels.iter().for_each(|&label| counts[label] += 1);
            let commonest = lowest(counts.iter().map(std::cmp::Reverse).enumerate());
            Truth::Classes { labels: vec![commonest; rows], classes }
        }
    }
}
