//! How many of its rounds a booster keeps.

use secateur_core::lowest;
use secateur_core::tree::TreeSum;

/// Every round that a booster ran.
pub(super) struct Run {
    pub sum: TreeSum,
    /// From before the first round on. It is empty if no row was held out.
    pub rounds: Vec<Round>,
}

/// Where a booster stood after a round.
pub(super) struct Round {
    pub held_out_loss: f64,
    pub trees: usize,
}

impl Run {
    /// The rounds up to the one with the lowest held-out loss.
    pub fn best(self) -> TreeSum {
        let round = self.best_round(|round| self.loss_after(round));
        self.up_to(round)
    }

    /// Cuts each run at the round that was best for all the others together. A model whose own
    /// held-out rows chose its round would look better on them than it is.
    pub fn best_for_others(runs: Vec<Self>) -> Vec<TreeSum> {
        let choose = |(own, run): (usize, &Self)| {
            let others = || runs.iter().enumerate().filter(|&(other, _)| other != own);
            run.best_round(|round| others().map(|(_, other)| other.loss_after(round)).sum())
        };
        let rounds: Vec<_> = runs.iter().enumerate().map(choose).collect();
        runs.into_iter().zip(rounds).map(|(run, round)| run.up_to(round)).collect()
    }

    fn best_round(&self, loss_after: impl Fn(usize) -> f64) -> Option<usize> {
        let losses = (0..self.rounds.len()).map(|round| (round, loss_after(round)));
        (!self.rounds.is_empty()).then(|| lowest(losses))
    }

    /// Once a run has ended, its loss stays as it was.
    fn loss_after(&self, round: usize) -> f64 {
        self.rounds.get(round).or(self.rounds.last()).map_or(0.0, |round| round.held_out_loss)
    }

    fn up_to(mut self, round: Option<usize>) -> TreeSum {
        if let Some(round) = round {
            self.sum.trees.truncate(self.rounds[round].trees);
        }
        self.sum
    }
}

#[cfg(test)]
mod tests {
    use secateur_core::tree::{Leaf, Node, Tree};

    use super::*;

    /// A run that added one tree in each round.
    fn run(losses: &[f64]) -> Run {
        let tree = Tree::new(vec![Node::Leaf(Leaf::one(0, 1.0))]).unwrap();
        let rounds =
            losses.iter().zip(0..).map(|(&held_out_loss, trees)| Round { held_out_loss, trees });
        let sum = TreeSum { base: vec![0.0], trees: vec![tree; losses.len() - 1] };
        Run { sum, rounds: rounds.collect() }
    }

    #[test]
    fn a_fold_has_no_say_in_its_own_round() {
        let lucky = [5.0, 4.0, 3.0, 0.0];
        assert_eq!(run(&lucky).best().trees.len(), 3);
        let runs = vec![run(&lucky), run(&[5.0, 4.5, 5.0]), run(&[5.0, 5.0, 6.0, 7.0])];
        let kept = Run::best_for_others(runs);
        assert_eq!(Vec::from_iter(kept.iter().map(|sum| sum.trees.len())), [1, 1, 3]);
    }
}
