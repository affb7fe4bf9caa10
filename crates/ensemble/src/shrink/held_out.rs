//! What rows that the trees have not seen say of each size.

use anyhow::{Context, Result, bail, ensure};
use secateur_core::split::{Layout, Split};
use secateur_core::{Effect, Metric, Paired, Seed, Watch, lowest};
use secateur_pruning::splits::Stage;
use serde::Serialize;

use super::{Labelled, Shrinkable};

/// The folds over which the choice of a size is cross-fitted.
const FOLDS: usize = 10;

/// The loss before and after.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The held-out rows whose weight is above 0.
    pub rows: usize,
    /// The mean squared error, or the Brier score.
    pub metric: Metric,
    /// The original's loss.
    pub original_loss: f64,
    /// The shrunk model's.
    pub loss: f64,
    /// That of their difference.
    pub standard_error: f64,
    /// Whether they differ by more than noise.
    pub effect: Effect,
    /// Whether a tolerance chose the size. Then `loss` judges each row at the size that the other
    /// folds choose.
    pub cross_fitted: bool,
    /// The leaves and the loss of each size.
    pub curve: Vec<(usize, f64)>,
}

/// Scores the stages as they come, and chooses the one to keep.
pub(super) struct SizeChoice {
    rows: Labelled,
    /// The original's loss on each row.
    original: Vec<f64>,
    /// Each stage's leaves, and its loss on each row.
    stages: Vec<(usize, Vec<f64>)>,
    tolerance: Option<f64>,
    /// The rows that choose a size and those that judge it, for each fold. Last, all rows choose.
    folds: Vec<Split>,
}

impl SizeChoice {
    pub fn new(
        model: &dyn Shrinkable,
        rows: &Labelled,
        training: &Labelled,
        tolerance: Option<f64>,
        seed: Seed,
        watch: Watch,
    ) -> Result<Self> {
        let rows = rows.select(&rows.rows().counted().context("the held-out rows")?);
        let count = rows.inputs.nrows();
        ensure!(count >= 2, "a standard error needs at least two held-out rows");
        training.check_apart_from(&rows)?;
        let original = rows.losses(&model.answers(None, rows.inputs.view(), watch)?)?;
        let mut folds = Layout::Plain(count).k_fold(FOLDS.min(count), seed.with("tolerance"))?;
        folds.push(Split { train: (0..count).collect(), test: Vec::new() });
        Ok(Self { rows, original, stages: Vec::new(), tolerance, folds })
    }

    /// Scores the next larger stage.
    pub fn score(&mut self, model: &dyn Shrinkable, stage: &Stage, watch: Watch) -> Result<()> {
        let answers = model.answers(Some(stage), self.rows.inputs.view(), watch)?;
        self.stages.push((model.leaves_with(stage), self.rows.losses(&answers)?));
        Ok(())
    }

    /// Whether no larger stage could change a choice.
    pub fn is_settled(&self) -> bool {
        self.folds.iter().all(|fold| self.choose(&fold.train).is_ok())
    }

    /// The smallest stage that is within the tolerance on these rows, or else the closest.
    fn choose(&self, rows: &[usize]) -> Result<usize, usize> {
        let Some(tolerance) = self.tolerance else { return Ok(self.stages.len() - 1) };
        let total = |losses: &[f64]| rows.iter().map(|&row| losses[row]).sum::<f64>();
        let totals = Vec::from_iter(self.stages.iter().map(|(_, losses)| total(losses)));
        let most = (1.0 + tolerance) * total(&self.original);
        let first = totals.iter().position(|&total| total <= most);
        first.ok_or_else(|| lowest(totals.iter().enumerate()))
    }

    /// The position of the stage to keep, and its loss.
    pub fn decide(self) -> Result<(usize, Verdict)> {
        let rows = self.original.len();
        let mean = |losses: &[f64]| losses.iter().sum::<f64>() / rows as f64;
        let curve =
            Vec::from_iter(self.stages.iter().map(|(leaves, losses)| (*leaves, mean(losses))));
        let (mut losses, mut chosen) = (vec![0.0; rows], Ok(0));
        for Split { train, test } in &self.folds {
            chosen = self.choose(train);
            let (Ok(stage) | Err(stage)) = chosen;
            test.iter().for_each(|&row| losses[row] = self.stages[stage].1[row]);
        }
        let chosen = match chosen {
            Ok(chosen) => chosen,
            Err(closest) => bail!(
                "no model of up to {} leaves is within the tolerance: the closest has {} leaves \
                 and {:.2}% more loss than the original; raise the tolerance, or give only a size",
                curve[curve.len() - 1].0,
                curve[closest].0,
                100.0 * (curve[closest].1 / mean(&self.original) - 1.0),
            ),
        };
        let paired = Paired::of(&losses, &self.original, None);
        let verdict = Verdict {
            rows,
            metric: self.rows.metric(),
            original_loss: paired.rival.value,
            loss: paired.own.value,
            standard_error: paired.change.standard_error,
            effect: paired.effect,
            cross_fitted: self.tolerance.is_some(),
            curve,
        };
        Ok((chosen, verdict))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use secateur_core::Truth;

    use super::*;

    #[test]
    fn no_row_judges_a_size_that_it_helped_to_choose() {
        let truth = Truth::Values(vec![0.0; 2]);
        let split =
            |train: &[usize], test: &[usize]| Split { train: train.into(), test: test.into() };
        let choice = SizeChoice {
            rows: Labelled { inputs: Array2::zeros((2, 0)), truth, weights: None },
            original: vec![2.0, 2.0],
            // The small stage is within the tolerance by its luck on the first row alone.
            stages: vec![(5, vec![0.0, 4.0]), (9, vec![2.0, 2.0])],
            tolerance: Some(0.0),
            folds: vec![split(&[0], &[1]), split(&[1], &[0]), split(&[0, 1], &[])],
        };
        let (chosen, verdict) = choice.decide().unwrap();
        assert_eq!((chosen, verdict.curve[0], verdict.loss), (0, (5, 2.0), 3.0));
    }
}
