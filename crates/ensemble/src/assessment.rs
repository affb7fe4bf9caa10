//! A pipeline's scores on rows that tuning, training and selection did not see.

use std::f64::consts::SQRT_2;

use anyhow::Result;
use ndarray::{Array2, Axis};
use secateur_core::split::{Layout, Split};
use secateur_core::{Metric, Paired, Scorecard, Seed, Truth, Watch};
use secateur_learner::{Pool, Teams};
use secateur_pruning::{Pruned, Selection};

use crate::averaging::effective_size;
use crate::{Cases, Dataset, Fit, OutOfFold, Outputs, Pipeline, TestPlan, Trained};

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
    /// Whether tested rows also trained the models that predict other tested rows.
    is_crossed: bool,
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
        let mut assessment = Assessment::new(self.metric_for(dataset.target.task()), plan, seed);
        let (cases, encoder) =
            Cases::training(dataset, &plan.model.train, self.takes_raw_inputs())?;
        let fit = self.fit_cases(dataset, &cases, encoder, seed, watch)?;
        if let Some(teams) = fit.trained.out_of_fold.as_ref().filter(|_| plan.uses_teams) {
            self.test_teams(&fit.trained, teams, cases, &mut assessment, watch)?;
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
    /// among them is left to cross-validate. The paired rows then show what averaging adds.
    fn test_teams(
        &self,
        trained: &Trained,
        teams: &OutOfFold,
        cases: Cases,
        assessment: &mut Assessment,
        watch: Watch,
    ) -> Result<()> {
        // The inputs play no further part, and are not worth copying into each fold.
        let cases = Cases { inputs: Array2::zeros((cases.rows(), 0)), ..cases };
        let layout = Layout::of(cases.target.view(), cases.groups.as_deref());
        let (among, seed) = (Self { members: trained.pool.len(), ..self.clone() }, assessment.seed);
        let mut tests = Vec::new();
        for Split { train, test } in layout.k_fold(SELECTION_FOLDS, seed.with("selection folds"))? {
            let (seen, unseen) = (cases.select(&train), cases.select(&test));
            let on_seen = Outputs { outputs: teams.outputs.select(Axis(1), &train), cases: &seen };
            let pruned = among.select(&on_seen.problem(watch)?.scored_by(self.metric)?, seed)?;
            let outputs = teams.outputs.select(Axis(1), &test);
            assessment.add(&pruned, &seen.target, &Outputs { outputs, cases: &unseen }, &test)?;
            tests.push((rivals(&pruned, among.members), test));
        }

        let sizes = Teams::all(&trained.pool).into_iter().flatten().map(Pool::len);
        let kept = effective_size(&trained.pruned.outcome.selection, &Vec::from_iter(sizes));
        let whole = self.folds.unwrap_or(1) as f64;
        for (rival, models) in [kept, whole, whole].into_iter().enumerate() {
            for card in assessment.cards.iter_mut().map(|cards| &mut cards[rival]) {
                let tests = tests.iter().map(|(selections, rows)| (&selections[rival], &rows[..]));
                card.scale_losses(teams.averaging_factor(&cases, card.metric(), tests, models)?);
            }
        }
        Ok(())
    }
}

/// The pruned ensemble, all members and the best one.
fn rivals(pruned: &Pruned, members: usize) -> [Selection; 3] {
    let selection = pruned.outcome.selection.clone();
    let full = Selection::uniform(0..members, selection.rule);
    let best = Selection::uniform([pruned.best_single], selection.rule);
    [selection, full, best]
}

impl Assessment {
    fn new(metric: Metric, plan: &TestPlan, seed: Seed) -> Self {
        let mut metrics = vec![metric, Metric::plain_error(metric.task())];
        metrics.dedup();
        let cards = metrics.into_iter().map(|metric| [metric; 4].map(Scorecard::new)).collect();
        let is_crossed = plan.uses_teams || plan.folds.len() > 1;
        Self { cards, units: Vec::new(), is_crossed, seed }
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
            let [full, best_single, mut constant] = rivals.each_ref().map(against);
            // Where inputs say nothing, two rows that are alike by chance each help to predict the
            // other. That doubles the variance of a gain over the constant.
            if self.is_crossed {
                constant = constant.widened(SQRT_2);
            }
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
        let (pool, truth) = (outputs.predictions(), outputs.cases.target.view());
        for (index, selection) in rivals(pruned, pool.members()).iter().enumerate() {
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
