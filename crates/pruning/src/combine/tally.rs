//! Running vote totals, from which the errors with each candidate follow.

use std::sync::{Arc, OnceLock};

use ndarray::ArrayView3;
use secateur_core::simd::vectorised;

use super::ballots::{Ballots, TIED};
use crate::problem::positions::Positions;
use crate::problem::votes::MAX_PROBABILITY;
use crate::{Error, Predictions, Problem, Votes, Voting};

/// What a wrong row costs. Every number up to 16 divides it, so that equal sums of shares tie.
pub(crate) const WRONG: u32 = 720_720;
/// One vote. Probabilities are rounded to whole parts of it, so that totals are exact in any order,
/// and 0.1 + 0.2 ties with 0.3.
const VOTE: f64 = 1000.0 * WRONG as f64;
/// Adding this and taking it away rounds to a whole number.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;

/// The vote of some members, equally weighted, as it is scored while selecting: a tied row costs the
/// share of its tied classes that are wrong.
///
/// The tie rules of [`Rule`](crate::Rule) cannot serve here. Under them a second voter never
/// overturns the first, so all candidates for it would be equal.
#[derive(Clone)]
pub struct Tally<'a> {
    votes: &'a Votes,
    /// None if each member gives its whole vote to one class.
    probabilities: Option<ArrayView3<'a, f64>>,
    /// Those again, copied when candidates are first tried.
    ballots: Arc<OnceLock<Ballots>>,
    positions: &'a Positions,
    /// The rows of the problem that are counted.
    rows: Vec<usize>,
    /// Those rows x classes.
    totals: Vec<f64>,
    voters: usize,
}

/// The true class of a row beside its strongest rivals.
#[derive(Clone, Copy)]
struct Contest {
    /// Its total less theirs.
    lead: f64,
    /// How many they are.
    rivals: u32,
}

impl Contest {
    /// The class `truth` has the total `own`, and `totals` are those of all the classes.
    #[inline]
    fn of(truth: usize, own: f64, totals: impl Iterator<Item = f64>) -> Self {
        let (mut top, mut rivals) = (f64::NEG_INFINITY, 0);
        for (class, total) in totals.enumerate() {
            let total = if class == truth { f64::NEG_INFINITY } else { total };
            rivals = u32::from(total <= top) * rivals + u32::from(total >= top);
            top = if total > top { total } else { top };
        }
        Self { lead: own - top, rivals }
    }

    #[inline]
    fn cost(self) -> u32 {
        match self.lead {
            0.0 => WRONG - WRONG / (self.rivals + 1),
            lead => WRONG * u32::from(lead < 0.0),
        }
    }
}

/// A row whose cost one more vote can change.
struct CloseRow<'t> {
    row: usize,
    truth: usize,
    totals: &'t [f64],
    contest: Contest,
}

impl<'a> Tally<'a> {
    /// A vote with no voters yet.
    pub fn new(problem: &'a Problem, voting: Voting) -> Result<Self, Error> {
        let votes = problem.votes()?;
        let probabilities = match problem.predictions().reborrow() {
            Predictions::Probabilities(all) if voting == Voting::Soft && !votes.are_certain() => {
                Some(all)
            }
            _ => None,
        };
        Ok(Self {
            votes,
            probabilities,
            ballots: Arc::default(),
            positions: problem.row_positions(),
            rows: (0..votes.rows()).collect(),
            totals: vec![0.0; votes.rows() * votes.classes()],
            voters: 0,
        })
    }

    /// Adds a voter.
    pub fn push(&mut self, member: usize) {
        self.count(member, 1.0);
        self.voters += 1;
    }

    /// Takes out a voter.
    pub fn remove(&mut self, member: usize) {
        self.count(member, -1.0);
        self.voters -= 1;
    }

    /// The number of voters.
    pub fn voters(&self) -> usize {
        self.voters
    }

    /// The number of rows that the vote gets wrong.
    pub fn errors(&self) -> f64 {
        self.costs().map(f64::from).sum::<f64>() / f64::from(WRONG)
    }

    /// For each member, the [errors](Self::errors) if it voted too.
    pub fn errors_with_each(&self) -> Vec<f64> {
        if self.voters == 0 {
            let is_wrong = |labels: &[u16], row: usize| labels[row] != self.votes.truth()[row];
            let errors = |labels| self.rows.iter().filter(|&&row| is_wrong(labels, row)).count();
            return (0..self.votes.members())
                .map(|m| errors(self.votes.labels(m)) as f64)
                .collect();
        }
        let (mut settled, mut close) = (0, Vec::new());
        for (row, totals) in self.by_row() {
            let (truth, contest) = (self.truth(row), self.contest(row, totals));
            if contest.lead.abs() <= self.reach() {
                close.push(CloseRow { row, truth, totals, contest });
            } else {
                settled += u64::from(contest.cost());
            }
        }
        let costs = match self.probabilities {
            None => self.hard_costs(&close),
            Some(_) => self.soft_costs(&close),
        };
        costs.iter().map(|cost| (settled + cost) as f64 / f64::from(WRONG)).collect()
    }

    /// Each row's cost, out of [`WRONG`].
    pub(crate) fn costs(&self) -> impl Iterator<Item = u32> {
        self.by_row().map(|(row, totals)| self.contest(row, totals).cost())
    }

    /// The same vote on only the rows whose cost can change if one voter is exchanged.
    pub(crate) fn within_an_exchange(&self) -> Self {
        let (mut rows, mut totals) = (Vec::new(), Vec::new());
        for (row, its_totals) in self.by_row() {
            if self.contest(row, its_totals).lead.abs() <= 2.0 * self.reach() {
                rows.push(row);
                totals.extend(its_totals);
            }
        }
        Self { rows, totals, ballots: self.ballots.clone(), ..*self }
    }

    /// Each row with its totals.
    pub(crate) fn by_row(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.rows.iter().copied().zip(self.totals.chunks_exact(self.votes.classes()))
    }

    /// The most that one voter can add to a total.
    pub(crate) fn reach(&self) -> f64 {
        if self.probabilities.is_some() { parts(MAX_PROBABILITY) } else { VOTE }
    }

    /// Adds `sign` times a member's vote on one row to `totals`.
    #[inline]
    pub(crate) fn cast(&self, member: usize, row: usize, sign: f64, totals: &mut [f64]) {
        let Some(probabilities) = &self.probabilities else {
            totals[usize::from(self.votes.labels(member)[row])] += sign * VOTE;
            return;
        };
        let position = self.positions.position(row);
        for (class, total) in totals.iter_mut().enumerate() {
            *total += sign * parts(probabilities[[member, position, class]]);
        }
    }

    fn count(&mut self, member: usize, sign: f64) {
        let mut totals = std::mem::take(&mut self.totals);
        for (&row, totals) in self.rows.iter().zip(totals.chunks_exact_mut(self.votes.classes())) {
            self.cast(member, row, sign, totals);
        }
        self.totals = totals;
    }

    fn truth(&self, row: usize) -> usize {
        self.votes.truth()[row].into()
    }

    #[inline]
    fn contest(&self, row: usize, totals: &[f64]) -> Contest {
        let truth = self.truth(row);
        Contest::of(truth, totals[truth], totals.iter().copied())
    }

    /// Each member's cost on the close rows, from a table of what each label would cost on each.
    fn hard_costs(&self, close: &[CloseRow]) -> Vec<u64> {
        let mut table = Vec::with_capacity(close.len() * self.votes.classes());
        for &CloseRow { truth, totals, contest, .. } in close {
            table.extend(totals.iter().enumerate().map(|(label, total)| {
                let lead = totals[truth] - total - VOTE;
                let after = match lead {
                    _ if label == truth => Contest { lead: contest.lead + VOTE, ..contest },
                    _ if lead < contest.lead => Contest { lead, rivals: 1 },
                    _ if lead == contest.lead => Contest { lead, rivals: contest.rivals + 1 },
                    _ => contest,
                };
                after.cost()
            }));
        }
        let rows = Vec::from_iter(close.iter().map(|close| close.row));
        let cost = |member| {
            let labels = self.votes.labels(member);
            let rows = rows.iter().zip(table.chunks_exact(self.votes.classes()));
            rows.map(|(&row, costs)| u64::from(costs[usize::from(labels[row])])).sum()
        };
        (0..self.votes.members()).map(cost).collect()
    }

    /// Each member's cost on the close rows, from the class that wins each with its vote.
    fn soft_costs(&self, close: &[CloseRow]) -> Vec<u64> {
        let (mut not_won, mut refunds) =
            (vec![0_u32; self.votes.members()], vec![0; self.votes.members()]);
        let mut after = vec![0.0; self.votes.classes()];
        let rows = close.iter().map(|close| (close.row, close.totals));
        self.for_winners(rows, |row, totals, winners| {
            let truth = self.truth(row);
            let any_tied = vectorised(
                #[inline(always)]
                || {
                    let mut any_tied = false;
                    for (not_won, &winner) in not_won.iter_mut().zip(winners) {
                        *not_won += u32::from(winner != truth as u32);
                        any_tied |= winner == TIED;
                    }
                    any_tied
                },
            );
            if any_tied {
                for member in (0..winners.len()).filter(|&member| winners[member] == TIED) {
                    after.copy_from_slice(totals);
                    self.cast(member, row, 1.0, &mut after);
                    refunds[member] += u64::from(WRONG - self.contest(row, &after).cost());
                }
            }
        });
        let cost = |(rows, refund)| u64::from(rows) * u64::from(WRONG) - refund;
        not_won.into_iter().zip(refunds).map(cost).collect()
    }

    /// Shows `visit` each of `rows` with its totals and, for each member, the class that would win
    /// it if that member voted too, or [`TIED`].
    pub(crate) fn for_winners<'t>(
        &self,
        rows: impl Iterator<Item = (usize, &'t [f64])>,
        mut visit: impl FnMut(usize, &[f64], &[u32]),
    ) {
        let ballots = self.probabilities.map(|all| {
            let positions = || self.positions.positions(0..self.votes.rows());
            self.ballots
                .get_or_init(|| Ballots::of(Predictions::Probabilities(all), &positions(), parts))
        });
        let (mut tops, mut winners) =
            (vec![0; self.votes.members()], vec![0; self.votes.members()]);
        for (row, totals) in rows {
            match ballots {
                Some(ballots) => {
                    ballots.winners(row, totals, self.reach(), &mut tops, &mut winners)
                }
                None => self.hard_winners(row, totals, &mut winners),
            }
            visit(row, totals, &winners);
        }
    }

    fn hard_winners(&self, row: usize, totals: &[f64], winners: &mut [u32]) {
        let mut leaders = leaders(totals);
        let first = leaders.next().expect("there is a class");
        let (top, unmoved) = (totals[first], leaders.next().map_or(first as u32, |_| TIED));
        for (member, winner) in winners.iter_mut().enumerate() {
            let label = self.votes.labels(member)[row];
            let after = totals[usize::from(label)] + VOTE;
            *winner = if after > top {
                label.into()
            } else if after == top {
                TIED
            } else {
                unmoved
            };
        }
    }
}

#[inline]
fn parts(probability: f64) -> f64 {
    (probability * VOTE + ROUNDER) - ROUNDER
}

/// The classes with the highest total.
pub(crate) fn leaders(totals: &[f64]) -> impl Iterator<Item = usize> + Clone {
    let top = totals.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    (0..totals.len()).filter(move |&class| totals[class] == top)
}

/// The [errors](Tally::errors) of the vote of each prefix of `order`, from length 1.
pub(crate) fn prefix_errors(
    problem: &Problem,
    voting: Voting,
    order: &[usize],
) -> Result<Vec<f64>, Error> {
    let mut tally = Tally::new(problem, voting)?;
    let errors = order.iter().map(|&member| {
        problem.checkpoint()?;
        tally.push(member);
        Ok(tally.errors())
    });
    errors.collect()
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;
    use rand::Rng;
    use secateur_core::Seed;

    use super::*;
    use crate::Target;

    #[test]
    fn the_winners_are_those_of_each_vote_cast_in_turn() {
        let (mut rng, mut thirds) = (Seed::new(1).rng(), Array3::zeros((37, 200, 4)));
        for mut row in thirds.rows_mut() {
            (0..3).for_each(|_| row[rng.gen_range(0..4)] += 1.0 / 3.0);
        }
        let target = Target::Classes { labels: &[0; 200], count: 4 };
        let problem = Problem::new(Predictions::Probabilities(thirds.view()), target).unwrap();
        for voting in [Voting::Hard, Voting::Soft] {
            let mut tally = Tally::new(&problem, voting).unwrap();
            for voter in 0..6 {
                tally.push(voter);
                tally.for_winners(tally.by_row(), |row, totals, winners| {
                    for (member, &winner) in winners.iter().enumerate() {
                        let mut after = totals.to_vec();
                        tally.cast(member, row, 1.0, &mut after);
                        let expected = Vec::from_iter(leaders(&after));
                        assert_eq!(
                            winner,
                            if let [one] = expected[..] { one as u32 } else { TIED }
                        );
                    }
                });
            }
        }
    }
}
