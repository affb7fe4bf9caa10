//! Refits the values of all kept nodes together.
//!
//! For one score at a time, it takes a step of Newton's method. The step is found by sweeps over the
//! trees, each of which is solved exactly while the others stand still.

use secateur_core::{Cancelled, Watch};

use super::grove::{Grove, Kept, Stand};
use super::loss::ScoreLoss;
use super::routed::Routed;
use super::slope::{Ridge, Slope};

/// The shares of Newton's step that are tried for classes, until one lowers the loss.
const SHARES: [f64; 8] = [1.0, 0.5, 0.25, 0.1, 0.03, 0.01, 1e-3, 1e-4];
/// Each tree goes this far past its best values, which speeds the sweeps up: over-relaxation.
const OVERSHOOT: f64 = 1.3;

pub(super) fn refit(
    grove: &mut Grove,
    ridge: Ridge,
    sweeps: usize,
    watch: Watch,
) -> Result<(), Cancelled> {
    let mut loss = ScoreLoss::at(grove.sample, &grove.scores);
    for (score, (stand, scores)) in grove.stands.iter_mut().zip(&mut grove.scores).enumerate() {
        loss.focus(scores);
        let (old_base, old_values) = (stand.base, Vec::from_iter(values(stand).map(|v| *v)));
        let steps = newton_step(stand, loss.slopes(score, scores), ridge, sweeps, watch)?;
        let objective = |share: f64| {
            let knots = stand.trees.iter().flat_map(|tree| &tree.knots).zip(&old_values);
            let penalties = knots.map(|(knot, old)| {
                let value = old + share * (knot.note.value - old);
                0.5 * ridge.on(knot.slope) * value * value
            });
            loss.after(score, scores, &steps, share) + penalties.sum::<f64>()
        };
        let share = grove.sample.classes.map_or(1.0, |_| {
            let before = objective(0.0);
            SHARES.into_iter().find(|&share| objective(share) <= before).unwrap_or(0.0)
        });
        scores.iter_mut().zip(steps).for_each(|(score, step)| *score += share * step);
        stand.base = old_base + share * (stand.base - old_base);
        values(stand).zip(old_values).for_each(|(new, old)| *new = old + share * (*new - old));
        loss.release(scores);
    }
    Ok(())
}

fn values(stand: &mut Stand) -> impl Iterator<Item = &mut f64> {
    stand.trees.iter_mut().flat_map(|tree| &mut tree.knots).map(|knot| &mut knot.note.value)
}

/// Moves the values towards the lowest point of the parabola, and tells how far each score moves.
fn newton_step(
    stand: &mut Stand,
    before: Vec<Slope>,
    ridge: Ridge,
    sweeps: usize,
    watch: Watch,
) -> Result<Vec<f64>, Cancelled> {
    let mut sweep = Sweep {
        total: Slope::total(&before),
        slopes: before.clone(),
        common: 0.0,
        ridge,
        pulls: Vec::new(),
        steps: Vec::new(),
    };
    for _ in 0..sweeps {
        for tree in &mut stand.trees {
            stand.base += sweep.solve(tree);
            watch.checkpoint()?;
        }
    }
    let moved = |(before, now): (&Slope, Slope)| (before.fall - now.fall) / now.curvature;
    Ok(before.iter().zip(sweep.slopes).map(|pair| moved(pair) + sweep.common).collect())
}

/// The rows of a tree's largest leaf, often most rows, are never visited. Their slope is what the
/// others leave of the total, and their step is counted as a step of all rows.
struct Sweep {
    /// Each row's slope, but for the common step.
    slopes: Vec<Slope>,
    common: f64,
    total: Slope,
    ridge: Ridge,
    /// For each node, the slope in its own value if those below it follow at their best.
    pulls: Vec<Slope>,
    /// For each node, how far the scores of its rows move through it and the nodes above it.
    steps: Vec<f64>,
}

impl Sweep {
    /// Moves a tree to its best values and beyond, and returns the change in the base that goes with them.
    fn solve(&mut self, tree: &mut Routed<Kept>) -> f64 {
        let count = tree.knots.len();
        let leaves = Vec::from_iter((0..count).filter(|&at| tree.knots[at].fork.is_none()));
        let largest = leaves.iter().copied().max_by_key(|&at| tree.rows(at).len()).unwrap_or(0);
        let visited = || leaves.iter().copied().filter(|&at| at != largest);
        let mut rest = self.total;
        for at in visited() {
            tree.knots[at].slope = Slope::over(tree.rows(at), &self.slopes).after(self.common);
            rest = rest - tree.knots[at].slope;
        }
        tree.knots[largest].slope = rest;

        self.pulls.resize(count, Slope::default());
        for at in (0..count).rev() {
            self.pulls[at] = match tree.knots[at].low_child() {
                None => tree.knots[at].slope,
                Some(low) => {
                    tree.knots[at].slope = tree.knots[low].slope + tree.knots[low + 1].slope;
                    let [low, high] = [low, low + 1].map(|child| {
                        let (knot, pull) = (&tree.knots[child], self.pulls[child]);
                        let penalty = self.ridge.on(knot.slope);
                        let passed = penalty / (pull.curvature + penalty);
                        let fall = passed * pull.after(-knot.note.value).fall;
                        Slope { fall, curvature: passed * pull.curvature }
                    });
                    low + high
                }
            };
        }

        self.steps.resize(count, 0.0);
        self.steps[0] = self.pulls[0].fall / self.pulls[0].curvature;
        for at in 0..count {
            for child in tree.knots[at].low_child().into_iter().flat_map(|low| low..low + 2) {
                let (knot, pull) = (&mut tree.knots[child], self.pulls[child]);
                let penalty = self.ridge.on(knot.slope);
                let fall = pull.after(self.steps[at]).fall - penalty * knot.note.value;
                let change = fall / (pull.curvature + penalty);
                knot.note.value += OVERSHOOT * change;
                self.steps[child] = self.steps[at] + change;
            }
        }
        self.steps.iter_mut().for_each(|step| *step *= OVERSHOOT);

        for at in visited() {
            let step = self.steps[at] - self.steps[largest];
            for &row in tree.rows(at) {
                self.slopes[row as usize] = self.slopes[row as usize].after(step);
            }
        }
        self.common += self.steps[largest];
        for &at in &leaves {
            self.total.fall -= tree.knots[at].slope.curvature * self.steps[at];
        }
        self.steps[0]
    }
}
