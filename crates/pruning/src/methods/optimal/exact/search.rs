//! Best-first branch and bound on the semidefinite relaxation.

use std::collections::BinaryHeap;

use secateur_core::lowest;
use secateur_core::maths::square;

use super::budget::Budget;
use super::enumerate;
use super::incumbent::Incumbent;
use super::node::SearchNode;
use crate::methods::general::ordered;
use crate::methods::optimal::sdp::{Quadratic, ROUNDING, Relaxation, Start, bounded, spread, unit};
use crate::{Error, ErrorMatrix, Outcome, Problem, Rule};

/// The search for the best subset of one size.
pub(super) struct Search<'a, 'p> {
    problem: &'a Problem<'p>,
    matrix: &'a ErrorMatrix,
    /// Its objective is `(error - origin) / unit`.
    root: Quadratic,
    origin: f64,
    unit: f64,
    best: Incumbent,
    budget: Budget,
    open: BinaryHeap<SearchNode>,
    relaxation: Relaxation<'p>,
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn new(problem: &'a Problem<'p>, size: usize, budget: Budget) -> Result<Self, Error> {
        let matrix = problem.error_matrix()?;
        let (unit, spread) = (unit(matrix), spread(matrix, size));
        let best = Incumbent::from_swaps(matrix, ordered::order(matrix, size));
        let root = centred(matrix, &best, unit, spread);
        let whole = SearchNode {
            bound: f64::NEG_INFINITY,
            taken: Vec::new(),
            free: (0..matrix.members()).collect(),
            start: Start::cold(&root, spread),
        };
        Ok(Self {
            problem,
            matrix,
            root,
            origin: best.error,
            unit: unit / (size * size) as f64,
            best,
            budget,
            open: BinaryHeap::from([whole]),
            relaxation: Relaxation::new(problem.watch()),
        })
    }

    /// Searches until the best subset is proved or the budget is spent.
    pub fn run(mut self) -> Result<Outcome, Error> {
        let mut bound = f64::INFINITY;
        // No error is negative, so a subset without error needs no other proof.
        while let Some(node) =
            self.open.pop().filter(|node| node.bound < self.cutoff() && self.best.cutoff > 0.0)
        {
            if self.budget.is_spent() {
                bound = self.origin + node.bound * self.unit;
                break;
            }
            self.problem.checkpoint()?;
            self.budget.spend(node.free.len());
            self.visit(node)?;
        }
        let outcome =
            bounded(self.matrix, self.best.members, bound, Rule::averaging(self.problem.task()));
        Ok(Outcome { search_finished: outcome.proved_optimal, ..outcome })
    }

    /// The objective from which a node holds nothing better than the best subset.
    fn cutoff(&self) -> f64 {
        (self.best.cutoff - self.origin) / self.unit
    }

    fn visit(&mut self, mut node: SearchNode) -> Result<(), Error> {
        let quadratic = self.root.restrict(&node.taken, &node.free);
        if enumerate::is_cheap(quadratic.members(), quadratic.size) {
            let best = enumerate::best_subset(&quadratic, self.problem.watch())?;
            self.best.challenge(self.matrix, node.completed(&best));
            return Ok(());
        }
        let forced = self.tighten(&mut node, &quadratic)?;
        if node.bound >= self.cutoff() {
            return Ok(());
        }
        let shares = self.relaxation.shares(&quadratic);
        let mut by_share: Vec<usize> = (0..shares.len()).collect();
        by_share.sort_by(|&i, &j| shares[j].total_cmp(&shares[i]));
        self.best.challenge(self.matrix, node.completed(&by_share[..quadratic.size]));
        self.branch(&node, &quadratic, &forced);
        Ok(())
    }

    /// Raises the node's bound for as long as that pays. Returns, for each free member, bounds on
    /// the subsets without it and with it.
    fn tighten(
        &mut self,
        node: &mut SearchNode,
        quadratic: &Quadratic,
    ) -> Result<Vec<[f64; 2]>, Error> {
        let cutoff = self.cutoff();
        let relaxation = &mut self.relaxation;
        let mut forced = vec![[node.bound; 2]; quadratic.members()];
        relaxation.begin(quadratic, &node.start)?;
        loop {
            // Early points often give the better bounds here: at the optimum S is singular.
            for (best, new) in forced.iter_mut().zip(relaxation.forced_bounds(quadratic)) {
                *best = [best[0].max(new[0]), best[1].max(new[1])];
                node.bound = node.bound.max(best[0].min(best[1]));
            }
            let missing = cutoff - node.bound;
            // Children start from a point that still has room to move.
            if relaxation.gap() > missing {
                node.start = relaxation.snapshot(quadratic);
            }
            let attainable = (relaxation.value() - node.bound) / missing;
            let enough = if self.budget.is_spent() {
                // No child will be visited, so this is the last chance to raise the bound.
                attainable < 0.01
            } else {
                attainable < 0.5 || worth_shrinking(&decided(&forced, cutoff))
            };
            if missing <= 0.0 || enough {
                return Ok(forced);
            }
            if !relaxation.advance(quadratic)? {
                return Ok(forced);
            }
        }
    }

    /// Fixes the members that the bounds decide and, unless they are many, splits on another.
    fn branch(&mut self, node: &SearchNode, quadratic: &Quadratic, forced: &[[f64; 2]]) {
        let mut choices = decided(forced, self.cutoff());
        if worth_shrinking(&choices) {
            self.open.extend(node.child(&choices, node.bound, self.root.size));
            return;
        }
        let shares = self.relaxation.shares(quadratic);
        let undecided = (0..choices.len()).filter(|&i| choices[i].is_none());
        // Deciding a member moves the bound most if it is half in, and far from the best subset.
        let effect = |i: usize| shares[i] * (1.0 - shares[i]) * square(quadratic.matrix[i][i]);
        let pivot = lowest(undecided.map(|i| (i, -effect(i))));
        let [without, with] = forced[pivot].map(|bound| bound.max(node.bound));
        choices[pivot] = Some(true);
        self.open.extend(node.child(&choices, with, self.root.size));
        // A subset with a twin of the pivot in its place has an equal in the first child.
        choices[pivot] = None;
        for (i, choice) in choices.iter_mut().enumerate() {
            if choice.is_none() && are_twins(self.matrix, node.free[i], node.free[pivot]) {
                *choice = Some(false);
            }
        }
        self.open.extend(node.child(&choices, without, self.root.size));
    }
}

/// Whether exchanging the two members leaves every subset's error as it is.
fn are_twins(matrix: &ErrorMatrix, i: usize, j: usize) -> bool {
    let close = |a: f64, b: f64, k: usize| {
        (a - b).abs() <= ROUNDING / 8.0 * matrix.get(i, i).sqrt() * matrix.get(k, k).sqrt()
    };
    let mut others = (0..matrix.members()).filter(|&k| k != i && k != j);
    close(matrix.get(i, i), matrix.get(j, j), i)
        && others.all(|k| close(matrix.get(i, k), matrix.get(j, k), k))
}

/// For each member, whether any better subset must hold it or lack it.
fn decided(forced: &[[f64; 2]], cutoff: f64) -> Vec<Option<bool>> {
    let choice =
        |&[without, with]: &[f64; 2]| (without.max(with) >= cutoff).then_some(without > with);
    forced.iter().map(choice).collect()
}

/// Whether so many members are decided that starting again without them saves time.
fn worth_shrinking(choices: &[Option<bool>]) -> bool {
    6 * choices.iter().flatten().count() >= choices.len()
}

/// The objective less that of `best`, written so that its relaxation is tighter than the paper's.
///
/// Residuals are taken about those of `best`, which keeps the differences between near copies
/// from drowning in what they share. And a multiple of `(sum x)² - size²`, which is zero on every
/// subset, charges the relaxation for mixing subsets of other sizes.
fn centred(matrix: &ErrorMatrix, best: &Incumbent, unit: f64, spread: f64) -> Quadratic {
    let (size, error) = (best.members.len() as f64, best.error / unit);
    let entry = |i: usize, j: usize| matrix.get(i, j) / unit;
    let excess = |i: usize| best.members.iter().map(|&j| entry(i, j)).sum::<f64>() / size - error;
    let excesses: Vec<f64> = (0..matrix.members()).map(excess).collect();
    let charge = 3.0 * spread;
    let about_best =
        |i: usize, j: usize| (entry(i, j) - error) - (excesses[i] + excesses[j]) + charge;
    Quadratic {
        linear: excesses.iter().map(|excess| size * excess).collect(),
        constant: -charge * size * size,
        ..Quadratic::new(matrix.members(), best.members.len(), about_best)
    }
}
