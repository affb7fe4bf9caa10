//! A pipeline's losses on rows that tuning, training and selection did not see.

use anyhow::Result;
use secateur_core::split::Split;
use secateur_core::{Metric, Paired, Scorecard, Seed, Watch};
use secateur_pruning::Selection;

use crate::{Cases, Dataset, Fit, Pipeline, TestPlan, Trained};

/// The loss of three predictors on each tested row.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// What the losses are.
    pub metric: Metric,
    pruned: Scorecard,
    full: Scorecard,
    constant: Scorecard,
    seed: Seed,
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
        let metric = self.metric.unwrap_or(Metric::plain_error(dataset.target.task()));
        let mut assessment = Assessment::new(metric, seed);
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
    fn new(metric: Metric, seed: Seed) -> Self {
        let [pruned, full, constant] = [metric; 3].map(Scorecard::new);
        Self { metric, pruned, full, constant, seed, units: vec![] }
    }

    /// The number of rows tested.
    pub fn rows(&self) -> usize {
        self.units.len()
    }

    /// The pruned ensemble against all members under the same rule.
    pub fn against_full(&self) -> Paired {
        Paired::of_scorecards(&self.pruned, &self.full, Some(&self.units), self.seed)
    }

    /// The pruned ensemble against the constant that was best on its training rows.
    pub fn against_constant(&self) -> Paired {
        Paired::of_scorecards(&self.pruned, &self.constant, Some(&self.units), self.seed)
    }

    /// Tests an ensemble that was made from the split's training rows.
    fn add(&mut self, dataset: &Dataset, fit: &Fit, Split { train, test }: &Split) -> Result<()> {
        let Trained { pool, pruned, .. } = &fit.trained;
        let (cases, _) = Cases::encode(dataset, &fit.encoder, test)?;
        let (outputs, truth) = (cases.predict(pool)?, cases.target.view());
        let selection = &pruned.outcome.selection;
        let full = Selection::uniform(0..pool.len(), selection.rule);
        for (card, selection) in [(&mut self.pruned, selection), (&mut self.full, &full)] {
            card.add(selection.predict(outputs.predictions())?.forecast(), truth)?;
        }
        let constant = self.metric.constant(dataset.target.select(train).view());
        self.constant.add_constant(&constant, truth)?;
        self.units.extend(cases.groups.as_ref().unwrap_or(test));
        Ok(())
    }
}
