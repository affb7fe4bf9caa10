//! A depth-first search for the hard vote with the fewest errors.
//!
//! The search is our own. It is in the spirit of EnPBT, whose rule for cutting branches is not
//! available, and does not reproduce it.

use serde::{Deserialize, Serialize};

use crate::combine::tally::WRONG;
use crate::pruner::{Pruner, Sizing};
use crate::{Error, Outcome, Problem, Rule, Selection, Votes};

/// Decides for each member, from the most accurate on, whether it is in or out. It tries "in" first
/// unless that raises the error of an even number of voters, and leaves a branch once it has lost
/// more rows than the best subset so far gets wrong. A tied row costs the share of its tied classes
/// that are wrong. Among equals it prefers the smaller subset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Backtracking {
    /// The most subsets to try, 10,000 by default. The outcome says whether that was enough.
    pub nodes: u64,
}

impl Default for Backtracking {
    fn default() -> Self {
        Self { nodes: 10_000 }
    }
}

/// What is left to do, on a stack of our own since the search is as deep as the pool is large.
enum Step {
    /// Decide on the member of this rank.
    Decide(usize),
    /// Add the member of this rank.
    Add(usize),
    /// Take the last member out.
    Undo,
}

impl Pruner for Backtracking {
    fn sizing(&self) -> Sizing {
        Sizing::Own
    }

    fn check(&self) -> Result<(), Error> {
        if self.nodes == 0 {
            Err(Error::bad_option("nodes", "it must be at least 1"))
        } else {
            Ok(())
        }
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        sizes.iter().map(|&cap| self.search(problem, cap)).collect()
    }
}

impl Backtracking {
    fn search(&self, problem: &Problem, cap: usize) -> Result<Outcome, Error> {
        let votes = problem.votes()?;
        let ranked = votes.by_accuracy();
        let mut subset = Voters::new(votes);
        let (mut fewest, mut best) = (u64::MAX, Vec::new());
        let (mut steps, mut nodes, mut finished) = (vec![Step::Decide(0)], 0, true);
        while let Some(step) = steps.pop() {
            match step {
                Step::Add(rank) => subset.push(ranked[rank]),
                Step::Undo => subset.pop(),
                Step::Decide(rank) => {
                    let size = subset.members.len();
                    let to_come = (ranked.len() - rank).min(cap - size);
                    if to_come == 0 || (subset.lost(to_come), size + 1) >= (fewest, best.len()) {
                        continue;
                    }
                    if nodes == self.nodes {
                        finished = false;
                        break;
                    }
                    nodes += 1;
                    problem.checkpoint()?;
                    let errors_before = subset.errors();
                    subset.push(ranked[rank]);
                    if (subset.errors(), size + 1) < (fewest, best.len()) {
                        (fewest, best) = (subset.errors(), subset.members.clone());
                    }
                    let next = || Step::Decide(rank + 1);
                    // An even-numbered voter mostly makes ties, whose worth shows with the next one.
                    if size % 2 == 1 || subset.errors() <= errors_before {
                        steps.extend([next(), Step::Undo, next()]);
                    } else {
                        steps.extend([Step::Undo, next(), Step::Add(rank), next(), Step::Undo]);
                    }
                }
            }
        }
        Ok(Outcome {
            search_finished: Some(finished),
            ..Selection::uniform(best, Rule::HardVote).into()
        })
    }
}

/// A hard vote from which the last voter can be taken out again.
struct Voters<'a> {
    votes: &'a Votes,
    /// The rows that some member gets wrong. The others are right in every subset.
    rows: Vec<usize>,
    members: Vec<usize>,
    /// Rows x classes.
    counts: Vec<u16>,
    /// For each size so far, the lead of each row, and the errors in units of [`WRONG`].
    history: Vec<(Vec<Lead>, u64)>,
}

/// The most votes that a class has on a row, and how many classes have them.
#[derive(Clone, Copy, Default)]
struct Lead {
    votes: u16,
    classes: u16,
}

impl<'a> Voters<'a> {
    fn new(votes: &'a Votes) -> Self {
        let mut disputed = vec![false; votes.rows()];
        (0..votes.members())
            .flat_map(|member| votes.wrong_rows(member))
            .for_each(|row| disputed[row] = true);
        let rows: Vec<usize> = (0..votes.rows()).filter(|&row| disputed[row]).collect();
        let counts = vec![0; rows.len() * votes.classes()];
        let history = vec![(vec![Lead::default(); rows.len()], u64::MAX)];
        Self { votes, rows, members: Vec::new(), counts, history }
    }

    fn leads(&self) -> &[Lead] {
        &self.history[self.members.len()].0
    }

    fn errors(&self) -> u64 {
        self.history[self.members.len()].1
    }

    fn push(&mut self, member: usize) {
        let (labels, truth) = (self.votes.labels(member), self.votes.truth());
        let (mut leads, mut errors) = (self.leads().to_vec(), 0);
        let counts = self.counts.chunks_exact_mut(self.votes.classes());
        for ((&row, counts), lead) in self.rows.iter().zip(counts).zip(&mut leads) {
            let votes = counts[usize::from(labels[row])] + 1;
            counts[usize::from(labels[row])] = votes;
            let others = if votes > lead.votes { 0 } else { lead.classes };
            *lead = Lead {
                votes: votes.max(lead.votes),
                classes: others + u16::from(votes >= lead.votes),
            };
            let is_leading = counts[usize::from(truth[row])] == lead.votes;
            errors += u64::from(WRONG - u32::from(is_leading) * (WRONG / u32::from(lead.classes)));
        }
        self.members.push(member);
        self.history.push((leads, errors));
    }

    fn pop(&mut self) {
        let labels = self.votes.labels(self.members.pop().expect("each undo follows an addition"));
        for (&row, counts) in
            self.rows.iter().zip(self.counts.chunks_exact_mut(self.votes.classes()))
        {
            counts[usize::from(labels[row])] -= 1;
        }
        self.history.pop();
    }

    /// The errors of the rows on which a wrong class leads by more than the votes still to come.
    fn lost(&self, to_come: usize) -> u64 {
        if to_come >= self.members.len() {
            return 0;
        }
        let rows = self.rows.iter().zip(self.counts.chunks_exact(self.votes.classes()));
        let gaps = rows.zip(self.leads()).map(|((&row, counts), lead)| {
            lead.votes - counts[usize::from(self.votes.truth()[row])]
        });
        gaps.filter(|&gap| usize::from(gap) > to_come).count() as u64 * u64::from(WRONG)
    }
}
