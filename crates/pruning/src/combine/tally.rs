//! Running vote totals, from which the error with each candidate follows in O(members x rows).

use std::cmp::Reverse;

use crate::problem::positions::Positions;
use crate::problem::predictions::top_class;
use crate::problem::scores::Scores;
use crate::problem::votes::MAX_PROBABILITY;
use crate::{Error, Predictions, Problem, Votes, Voting};
use secateur_core::simd::vectorised;

/// The vote of some members, equally weighted, on every row. It agrees with [`crate::Rule`].
#[derive(Clone)]
pub struct Tally<'a> {
    votes: &'a Votes,
    totals: Counts<'a>,
    leaders: Vec<u16>,
    voters: usize,
}

/// Rows x classes.
#[derive(Clone)]
enum Counts<'a> {
    Hard(Vec<Standing>),
    Soft { sums: Vec<f64>, predictions: Predictions<'a>, rows: &'a Positions, scores: &'a Scores },
}

/// Where a class stands in a hard vote: more votes win, then having got them earlier.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    votes: u16,
    last_seat: Reverse<u16>,
}

impl Standing {
    fn with_vote(self, seat: usize) -> Self {
        Self { votes: self.votes + 1, last_seat: self.last_seat.min(Reverse(seat as u16)) }
    }
}

impl<'a> Tally<'a> {
    /// A vote with no voters yet.
    pub fn new(problem: &'a Problem, voting: Voting) -> Result<Self, Error> {
        let votes = problem.votes()?;
        let cells = votes.rows() * votes.classes();
        let totals = match voting {
            Voting::Hard => Counts::Hard(vec![Standing::default(); cells]),
            Voting::Soft => Counts::Soft {
                sums: vec![0.0; cells],
                predictions: problem.predictions().reborrow(),
                rows: problem.row_positions(),
                scores: problem.side_by_side()?,
            },
        };
        Ok(Self { votes, totals, leaders: vec![0; votes.rows()], voters: 0 })
    }

    /// The winning class of each row.
    pub fn leaders(&self) -> &[u16] {
        &self.leaders
    }

    /// The number of rows that the vote gets wrong.
    pub fn errors(&self) -> usize {
        self.leaders.iter().zip(self.votes.truth()).filter(|(h, y)| h != y).count()
    }

    /// Adds a voter after the others.
    pub fn push(&mut self, member: usize) {
        self.add(member, self.voters);
    }

    /// Adds a voter whose place in the order of voting is `seat`.
    pub fn add(&mut self, member: usize, seat: usize) {
        self.voters += 1;
        let classes = self.votes.classes();
        let rows = self.votes.labels(member).iter().zip(&mut self.leaders);
        match &mut self.totals {
            Counts::Hard(standings) => {
                for (standings, (&label, leader)) in standings.chunks_exact_mut(classes).zip(rows) {
                    let standing = standings[usize::from(label)].with_vote(seat);
                    standings[usize::from(label)] = standing;
                    if standing > standings[usize::from(*leader)] {
                        *leader = label;
                    }
                }
            }
            Counts::Soft { sums, predictions, rows: positions, .. } => {
                for (row, (sums, (&label, leader))) in
                    sums.chunks_exact_mut(classes).zip(rows).enumerate()
                {
                    if let Predictions::Probabilities(probabilities) = predictions {
                        for (class, sum) in sums.iter_mut().enumerate() {
                            *sum += probabilities[[member, positions.position(row), class]];
                        }
                    } else {
                        sums[usize::from(label)] += 1.0;
                    }
                    *leader = top_class(sums.iter().copied()) as u16;
                }
            }
        }
    }

    /// For each member, the errors if it voted after the others.
    pub fn errors_with_each(&self) -> Vec<usize> {
        self.errors_with_each_in(self.voters)
    }

    /// For each member, the errors if it voted from `seat`.
    pub fn errors_with_each_in(&self, seat: usize) -> Vec<usize> {
        match &self.totals {
            Counts::Hard(standings) => self.hard_errors(standings, seat),
            Counts::Soft { sums, scores, .. } => vectorised(
                #[inline(always)]
                || self.soft_errors(sums, scores),
            ),
        }
    }

    fn hard_errors(&self, standings: &[Standing], seat: usize) -> Vec<usize> {
        let classes = self.votes.classes();
        // One vote can turn only the close rows. For those, note which labels leave the row wrong.
        let (mut lost, mut close_rows, mut is_wrong) = (0, Vec::new(), Vec::new());
        for (row, standings) in standings.chunks_exact(classes).enumerate() {
            let (truth, leader) =
                (usize::from(self.votes.truth()[row]), usize::from(self.leaders[row]));
            let winner = |label: usize| {
                if standings[label].with_vote(seat) > standings[leader] { label } else { leader }
            };
            if leader != truth && winner(truth) != truth {
                lost += 1;
            } else if (0..classes).any(|label| winner(label) != truth) {
                close_rows.push(row);
                is_wrong.extend((0..classes).map(|label| winner(label) != truth));
            }
        }
        let errors = |member| {
            let labels = self.votes.labels(member);
            let verdicts = close_rows.iter().zip(is_wrong.chunks_exact(classes));
            lost + verdicts.filter(|&(&row, is_wrong)| is_wrong[usize::from(labels[row])]).count()
        };
        (0..self.votes.members()).map(errors).collect()
    }

    #[inline(always)]
    fn soft_errors(&self, sums: &[f64], scores: &Scores) -> Vec<usize> {
        let members = self.votes.members();
        let (mut lost, mut errors, mut is_wrong) = (0, vec![0; members], vec![0_usize; members]);
        let (mut true_buffer, mut rival_buffer) = (vec![0.0; members], vec![0.0; members]);
        for (row, sums) in sums.chunks_exact(self.votes.classes()).enumerate() {
            let truth = usize::from(self.votes.truth()[row]);
            let true_sum = sums[truth];
            if true_sum + MAX_PROBABILITY < sums[usize::from(self.leaders[row])] {
                lost += 1;
                continue;
            }
            let is_rival =
                |&class: &usize| class != truth && sums[class] + MAX_PROBABILITY >= true_sum;
            let mut rivals = (0..sums.len()).filter(is_rival).peekable();
            if rivals.peek().is_none() {
                continue;
            }
            let true_scores = scores.of_class(row, truth, &mut true_buffer);
            for rival in rivals {
                let (rival_sum, wins_ties) = (sums[rival], rival < truth);
                let pairs = scores.of_class(row, rival, &mut rival_buffer).iter().zip(true_scores);
                for (is_wrong, (rival_score, true_score)) in is_wrong.iter_mut().zip(pairs) {
                    let (theirs, ours) = (rival_sum + rival_score, true_sum + true_score);
                    *is_wrong |= usize::from((theirs > ours) | (wins_ties & (theirs == ours)));
                }
            }
            for (errors, is_wrong) in errors.iter_mut().zip(&mut is_wrong) {
                *errors += std::mem::take(is_wrong);
            }
        }
        errors.iter().map(|errors| errors + lost).collect()
    }
}

/// The errors of the vote of each prefix of `order`, from length 1.
pub(crate) fn prefix_errors(
    problem: &Problem,
    voting: Voting,
    order: &[usize],
) -> Result<Vec<usize>, Error> {
    let mut tally = Tally::new(problem, voting)?;
    let errors = order.iter().map(|&member| {
        tally.push(member);
        tally.errors()
    });
    Ok(errors.collect())
}
