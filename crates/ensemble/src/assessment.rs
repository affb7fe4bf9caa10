//! A pipeline's scores on rows that tuning, training and selection did not see.

use anyhow::Result;
use ndarray::{Array3, Axis};
use secateur_core::split::{Layout, Split};
use secateur_core::{Metric, Paired, Scorecard, Seed, Truth, Watch};
use secateur_pruning::{Pruned, Selection};

use crate::{Cases, Dataset, Fit, Outputs, Pipeline, TestPlan};

/// The folds in which a selection among teams is tested.
const SELECTION_FOLDS: usize = 5;

/// The most predictions of members that are held at a time: 128 MB.
const BLOCK_CELLS: usize = 1 << 24;

/// The records of the pruned ensemble and of its rivals on the tested rows.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// For each metric: the pruned ensemble, all members, the best one and a constant.
    cards: Vec<[Scorecard; 4]>,
    /// Each row's group, or the row itself: what is independent of the others.
    units: Vec<usize>,
    seed: Seed,
}

/// The pruned ensemble against each of its rivals, by one metric.
#[derive(Clone, Copy, Debug)]
pub struct Comparisons {
    /// What the scores are.
    pub metric: Metric,
    /// Against all members, equally weighted under the same rule.
    pub full: Paired,
    /// Against the member that was best on the rows of the selection.
    pub best_single: Paired,
    /// Against the constant that was best on the training rows.
    pub constant: Paired,
}

impl Pipeline {
    /// Fits the plan's rows, and tests on every row that the plan tests, if any.
    pub fn fit_and_assess(
        &self,
        dataset: &Dataset,
        plan: &TestPlan,
        seed: Seed,
        watch: Watch,
    ) -> Result<(Fit, Option<Assessment>)> {
        let mut assessment = Assessment::new(self.metric_for(dataset.target.task()), seed);
        let (cases, encoder) =
            Cases::training(dataset, &plan.model.train, self.takes_raw_inputs())?;
        let fit = self.fit_cases(dataset, &cases, encoder, seed, watch)?;
        if let Some(outputs) = fit.trained.out_of_fold.as_ref().filter(|_| plan.uses_teams) {
            self.test_selection(outputs, cases, &mut assessment, watch)?;
        }
        if !plan.model.test.is_empty() {
            assessment.test(dataset, &fit, &plan.model)?;
        }
        for (index, fold) in plan.folds.iter().enumerate() {
            let trial =
                self.fit_rows(dataset, &fold.train, seed.with("fold").index(index), watch)?;
            assessment.test(dataset, &trial, fold)?;
        }
        Ok((fit, Some(assessment).filter(|assessment| assessment.rows() > 0)))
    }

    /// Out-of-fold predictions are from models that did not see the row, so only the selection
    /// among them is left to cross-validate.
    fn test_selection(
        &self,
        outputs: &Array3<f64>,
        cases: Cases,
        assessment: &mut Assessment,
        watch: Watch,
    ) -> Result<()> {
        // The inputs play no further part, and are not worth copying into each fold.
        let cases = Cases { inputs: ndarray::Array2::zeros((cases.rows(), 0)), ..cases };
        let (layout, seed) =
            (Layout::of(cases.target.view(), cases.groups.as_deref()), assessment.seed);
        let among = Self { members: outputs.dim().0, ..self.clone() };
        for Split { train, test } in layout.k_fold(SELECTION_FOLDS, seed.with("selection folds"))? {
            let (seen, unseen) = (cases.select(&train), cases.select(&test));
            let on_seen = Outputs { outputs: outputs.select(Axis(1), &train), cases: &seen };
            let pruned = among.select(&on_seen.problem(watch)?.scored_by(self.metric)?, seed)?;
            let on_unseen = Outputs { outputs: outputs.select(Axis(1), &test), cases: &unseen };
            assessment.add(&pruned, &seen.target, &on_unseen, &test)?;
        }
        Ok(())
    }
}

impl Assessment {
    fn new(metric: Metric, seed: Seed) -> Self {
        let mut metrics = vec![metric, Metric::plain_error(metric.task())];
        metrics.dedup();
        let cards = metrics.into_iter().map(|metric| [metric; 4].map(Scorecard::new)).collect();
        Self { cards, units: Vec::new(), seed }
    }

    /// The number of rows tested.
    pub fn rows(&self) -> usize {
        self.units.len()
    }

    /// By the pipeline's metric, and then by the plain error if that is another.
    pub fn comparisons(&self) -> Vec<Comparisons> {
        let compare = |[pruned, rivals @ ..]: &[Scorecard; 4]| {
            let against =
                |rival| Paired::of_scorecards(pruned, rival, Some(&self.units), self.seed);
            let [full, best_single, constant] = rivals.each_ref().map(against);
            Comparisons { metric: pruned.metric(), full, best_single, constant }
        };
        self.cards.iter().map(compare).collect()
    }

    /// Tests an ensemble that was made from the split's training rows.
    fn test(&mut self, dataset: &Dataset, fit: &Fit, Split { train, test }: &Split) -> Result<()> {
        let seen = dataset.target.select(train);
        let outputs = fit.trained.pool.len() * dataset.target.view().classes().unwrap_or(1);
        for rows in test.chunks((BLOCK_CELLS / outputs).max(1)) {
            let (cases, _) = Cases::encode(dataset, &fit.encoder, rows)?;
            self.add(&fit.trained.pruned, &seen, &cases.predict(&fit.trained.pool)?, rows)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        pruned: &Pruned,
        seen: &Truth,
        outputs: &Outputs,
        rows: &[usize],
    ) -> Result<()> {
        let (selection, pool) = (&pruned.outcome.selection, outputs.predictions());
        let truth = outputs.cases.target.view();
        let full = Selection::uniform(0..pool.members(), selection.rule);
        let best = Selection::uniform([pruned.best_single], selection.rule);
        for (index, selection) in [selection, &full, &best].into_iter().enumerate() {
            let combined = selection.predict(pool)?;
            self.cards
                .iter_mut()
                .try_for_each(|cards| cards[index].add(combined.forecast(), truth))?;
        }
        for [.., constant] in &mut self.cards {
            constant.add_constant(&constant.metric().constant(seen.view()), truth)?;
        }
        self.units.extend(outputs.cases.groups.as_deref().unwrap_or(rows));
        Ok(())
    }
}
