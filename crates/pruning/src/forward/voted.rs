//! The metrics of the class that wins the vote. A tied row counts in equal parts for its leaders.

use secateur_core::{Confusion, Metric, Watch, pick};

use super::Average;
use crate::combine::ballots::TIED;
use crate::combine::tally::leaders;
use crate::{Error, Problem, Tally, Votes, Voting};

const ROWS_A_CHECKPOINT: usize = 1024;

impl Average for Tally<'_> {
    fn losses_with(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        Ok(pick(&self.errors_with_each(), candidates))
    }

    fn push(&mut self, member: usize) -> Result<(), Error> {
        Tally::push(self, member);
        Ok(())
    }
}

/// The balanced error or F1.
pub(super) struct Confusions<'a> {
    metric: Metric,
    votes: &'a Votes,
    tally: Tally<'a>,
    watch: Watch<'a>,
}

impl<'a> Confusions<'a> {
    pub fn new(problem: &'a Problem, metric: Metric) -> Result<Self, Error> {
        let tally = Tally::new(problem, Voting::Soft)?;
        Ok(Self { metric, votes: problem.votes()?, tally, watch: problem.watch() })
    }

    fn loss(&self, confusion: &Confusion) -> f64 {
        if self.metric == Metric::F1 { -confusion.f1() } else { confusion.balanced_error() }
    }

    fn alone(&self, member: usize) -> f64 {
        let mut confusion = Confusion::new(self.votes.classes());
        for (&truth, &label) in self.votes.truth().iter().zip(self.votes.labels(member)) {
            confusion.add(truth.into(), label.into(), 1.0);
        }
        self.loss(&confusion)
    }

    fn count(&self, row: usize, totals: &[f64], confusion: &mut Confusion) {
        let leaders = leaders(totals);
        let share = (leaders.clone().count() as f64).recip();
        leaders.for_each(|label| confusion.add(self.votes.truth()[row].into(), label, share));
    }
}

impl Average for Confusions<'_> {
    fn losses_with(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        if self.tally.voters() == 0 {
            return Ok(candidates.iter().map(|&member| self.alone(member)).collect());
        }
        let (mut settled, mut close) = (Confusion::new(self.votes.classes()), Vec::new());
        for (row, totals) in self.tally.by_row() {
            let least = totals.iter().copied().fold(0.0, f64::max) - self.tally.reach();
            match totals.iter().filter(|&&total| total >= least).count() {
                1 => self.count(row, totals, &mut settled),
                _ => close.push((row, totals)),
            }
        }
        let mut confusions = vec![settled; candidates.len()];
        let mut after = vec![0.0; self.votes.classes()];
        for close in close.chunks(ROWS_A_CHECKPOINT) {
            self.watch.checkpoint()?;
            self.tally.for_winners(close.iter().copied(), |row, totals, winners| {
                let truth = self.votes.truth()[row].into();
                for (confusion, &member) in confusions.iter_mut().zip(candidates) {
                    if winners[member] == TIED {
                        after.copy_from_slice(totals);
                        self.tally.cast(member, row, 1.0, &mut after);
                        self.count(row, &after, confusion);
                    } else {
                        confusion.add(truth, winners[member] as usize, 1.0);
                    }
                }
            });
        }
        Ok(confusions.iter().map(|confusion| self.loss(confusion)).collect())
    }

    fn push(&mut self, member: usize) -> Result<(), Error> {
        self.tally.push(member);
        Ok(())
    }
}
