//! Scores selections by any metric, on one problem's rows or on those of several folds together.

use secateur_core::{Forecast, Metric, Scorecard};

use super::totals::{RowTotal, Totals, Weights};
use crate::problem::positions::blocks;
use crate::{Error, Problem, Rule, Selection, Target};

/// The most numbers that the scorecards of several selections may hold at once: 128 MB.
const MOST_CELLS: usize = 1 << 24;

/// A metric, and what it is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Judge {
    /// The score of what a selection predicts.
    Predictions(Metric),
    /// The same for choosing between selections: in the error rate, a tied row costs the share of
    /// its tied classes that are wrong.
    Candidates(Metric),
}

/// Selections, and the rows to test them on.
pub(crate) type Contenders<'t, 'p> = (&'t Problem<'p>, Vec<&'t Selection>);

impl Judge {
    pub fn metric(self) -> Metric {
        let (Self::Predictions(metric) | Self::Candidates(metric)) = self;
        metric
    }

    /// The record of each fold's selection number `index`, on all their rows together.
    pub fn scorecard(self, contenders: &[Contenders], index: usize) -> Result<Scorecard, Error> {
        let mut card = Scorecard::new(self.metric());
        for (problem, selections) in contenders {
            self.walk(problem, &selections[index..=index], |_, add| add(&mut card))?;
        }
        Ok(card)
    }

    /// The score of each such record. The folds, at least one, have equally many selections.
    pub fn scores(self, contenders: &[Contenders]) -> Result<Vec<f64>, Error> {
        let (metric, count) = (self.metric(), contenders[0].1.len());
        let rows: usize = contenders.iter().map(|(problem, _)| problem.rows()).sum();
        if metric.is_mean() {
            let mut sums = vec![0.0; count];
            for (problem, selections) in contenders {
                self.walk(problem, selections, |index, add| {
                    let mut block = Scorecard::new(metric);
                    add(&mut block)?;
                    block.losses().into_iter().flatten().for_each(|loss| sums[index] += loss);
                    Ok(())
                })?;
            }
            return Ok(sums.iter().map(|sum| sum / rows as f64).collect());
        }
        let cells = rows * (1 + contenders[0].0.target().classes().unwrap_or(1));
        let mut scores = Vec::with_capacity(count);
        for batch in blocks(0..count, MOST_CELLS.div_ceil(cells)) {
            let mut cards = vec![Scorecard::new(metric); batch.len()];
            for (problem, selections) in contenders {
                self.walk(problem, &selections[batch.clone()], |at, add| add(&mut cards[at]))?;
            }
            for card in cards {
                contenders[0].0.checkpoint()?;
                scores.push(card.score());
            }
        }
        Ok(scores)
    }

    /// For each block of rows and each selection, gives `visit` the selection's index and a way to
    /// add those rows to a scorecard.
    fn walk(
        self,
        problem: &Problem,
        selections: &[&Selection],
        mut visit: impl FnMut(usize, &dyn Fn(&mut Scorecard) -> Result<(), Error>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.metric().check_task(problem.task())?;
        let stages = stages(problem, selections)?;
        for block in Totals::of_blocks(problem) {
            let (rows, mut totals) = block?;
            let truth = match problem.target() {
                Target::Values(values) => Target::Values(&values[rows]),
                Target::Classes { labels, count } => {
                    Target::Classes { labels: &labels[rows], count }
                }
            };
            for (index, (selection, (weights, added))) in selections.iter().zip(&stages).enumerate()
            {
                totals.add(selection, weights, *added)?;
                visit(index, &|card| self.record(&totals, selection, weights, truth, card))?;
            }
        }
        Ok(())
    }

    fn record(
        self,
        totals: &Totals,
        selection: &Selection,
        weights: &Weights,
        truth: Target,
        card: &mut Scorecard,
    ) -> Result<(), Error> {
        match truth {
            Target::Values(_) => {
                card.add(Forecast::Values(&totals.values(selection, weights)), truth)?
            }
            Target::Classes { labels, .. } if self == Self::Candidates(Metric::Error) => {
                card.add_losses(totals.shared_errors(labels))
            }
            Target::Classes { .. } => {
                let labels = &totals.labels(selection.rule);
                let wanted = self.metric().reads_probabilities();
                let probabilities = &if wanted {
                    totals.probabilities(labels, weights, RowTotal::AsGiven)
                } else {
                    Vec::new()
                };
                card.add(Forecast::Classes { labels, probabilities }, truth)?
            }
        }
        Ok(())
    }
}

/// Each selection's weights, and how many of its members the one before has already added.
fn stages(problem: &Problem, selections: &[&Selection]) -> Result<Vec<(Weights, usize)>, Error> {
    let mut stages: Vec<(Weights, usize)> = Vec::new();
    for selection in selections {
        selection.check(problem.members(), problem.task())?;
        let weights = Weights::of(selection);
        let last = selections.iter().zip(&stages).next_back();
        let extended = last.filter(|(before, (its_weights, _))| {
            before.rule == selection.rule
                && selection.members.starts_with(&before.members)
                && weights.relative.starts_with(&its_weights.relative)
        });
        let already_added = extended.map_or(0, |(before, _)| before.size());
        stages.push((weights, already_added));
    }
    Ok(stages)
}

impl Selection {
    /// The mean squared error, or the share misclassified, on the problem's rows.
    pub fn error(&self, problem: &Problem) -> Result<f64, Error> {
        Ok(problem.errors([self])?[0])
    }

    /// The score on the problem's rows.
    pub fn score(&self, metric: Metric, problem: &Problem) -> Result<f64, Error> {
        Ok(problem.scores(metric, [self])?[0])
    }
}

impl Problem<'_> {
    /// The score of each selection.
    ///
    /// One that extends the one before costs only its new members, so the whole path of a nested
    /// method costs about as much as its last selection.
    pub fn scores<'s>(
        &self,
        metric: Metric,
        selections: impl IntoIterator<Item = &'s Selection>,
    ) -> Result<Vec<f64>, Error> {
        Judge::Predictions(metric).scores(&[(self, selections.into_iter().collect())])
    }

    /// The [error](Selection::error) of each selection, as in [`Self::scores`].
    pub fn errors<'s>(
        &self,
        selections: impl IntoIterator<Item = &'s Selection>,
    ) -> Result<Vec<f64>, Error> {
        self.scores(Metric::plain_error(self.task()), selections)
    }

    /// A selection's error, and its score by the problem's metric.
    pub(crate) fn error_and_score(&self, selection: &Selection) -> Result<(f64, f64), Error> {
        if let Some(error) = self.error_from_matrix(selection) {
            return Ok((error, error));
        }
        let blocks = Totals::of_blocks(self).map(|block| Ok(block?.1));
        let combined = selection.combine(self.predictions(), blocks, RowTotal::AsGiven)?;
        let score = |metric| combined.score(metric, self.target());
        Ok((score(Metric::plain_error(self.task()))?, score(self.metric())?))
    }

    /// The squared error of a weighted mean follows from the error matrix, if that is at hand, with
    /// no pass over the predictions.
    fn error_from_matrix(&self, selection: &Selection) -> Option<f64> {
        let Selection { members, weights, intercept, rule } = selection;
        let surplus = weights.iter().sum::<f64>() - 1.0;
        let is_mean = (*rule, self.metric()) == (Rule::Sum, Metric::Mse)
            && selection.check(self.members(), self.task()).is_ok()
            && *intercept == 0.0
            && surplus.abs() <= weights.len() as f64 * f64::EPSILON;
        let matrix = self.known_error_matrix().filter(|_| is_mean)?;
        let weighted = || members.iter().zip(weights);
        let row_sum = |i| weighted().map(|(&j, weight)| weight * matrix.get(i, j)).sum::<f64>();
        Some(weighted().map(|(&i, weight)| weight * row_sum(i)).sum::<f64>().max(0.0))
    }
}
