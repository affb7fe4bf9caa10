//! The rounds: add the best splits, refit, and cut back.

use secateur_core::maths::powf;
use secateur_core::{Cancelled, Watch};

use super::branches::Branches;
use super::grove::Grove;
use super::refit::refit;
use super::round::Round;
use super::sample::Sample;
use super::slope::Ridge;

/// The penalty rises as this power of the size, since a small model cannot overfit as much.
const PENALTY_POWER: f64 = 0.4;
/// The μ of the objective, for regression and for classes, whose rows have about a tenth of the
/// curvature.
const PER_CURVATURE: [f64; 2] = [0.005, 0.05];

/// How much care a run takes.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The share by which a round raises the size.
    pub growth: f64,
    /// The leaves that a round adds only to cut as many back, as a share of that rise.
    pub surplus: f64,
    /// The sweeps of each refit.
    pub sweeps: usize,
    /// The further refits at the last size.
    pub polish: usize,
    /// The progress that is reported for each leaf.
    pub effort: u64,
}

impl Pace {
    pub const CAREFUL: Self = Self { growth: 0.12, surplus: 0.7, sweeps: 3, polish: 3, effort: 3 };
    pub const QUICK: Self = Self { growth: 0.2, surplus: 0.0, sweeps: 2, polish: 1, effort: 1 };
}

pub(super) struct Growth {
    pub leaves: usize,
    pub penalty: f64,
    pub pace: Pace,
}

impl Growth {
    /// Grows a model, and shows it to `visit` at the start and after each round.
    pub fn run<'a>(
        &self,
        sample: &'a Sample,
        mut branches: Branches,
        watch: Watch,
        mut visit: impl FnMut(&Grove),
    ) -> Result<Grove<'a>, Cancelled> {
        let Pace { growth, surplus, sweeps, polish, effort } = self.pace;
        let mut grove = Grove::constant(sample);
        visit(&grove);
        let (mut goal, mut number, mut reported) = (grove.leaves(), 0, 0);
        while goal < self.leaves {
            let rise = ((goal as f64 * growth) as usize).max(3 * grove.stands.len());
            goal = if goal + rise + rise / 3 < self.leaves { goal + rise } else { self.leaves };
            let fixed = self.penalty * powf(goal as f64 / self.leaves as f64, PENALTY_POWER);
            let per_curvature = fixed * PER_CURVATURE[usize::from(sample.classes.is_some())];
            let ridge = Ridge { fixed, per_curvature };

            let (splits, extra) = (grove.splits, (rise as f64 * surplus) as usize);
            let most = goal.min(grove.leaves() + 2 * rise) + extra;
            Round::start(&mut grove, &mut branches, ridge, number).fill(most, watch)?;
            let is_stuck = grove.splits == splits;
            refit(&mut grove, ridge, sweeps, watch)?;
            if grove.leaves() > goal {
                grove.cut_back(goal, ridge);
                refit(&mut grove, ridge, sweeps, watch)?;
            }
            if is_stuck || goal == self.leaves {
                (0..polish).try_for_each(|_| refit(&mut grove, ridge, sweeps, watch))?;
                goal = self.leaves;
            }
            visit(&grove);
            watch.advance(effort * (goal - reported) as u64)?;
            (number, reported) = (number + 1, goal);
        }
        Ok(grove)
    }
}
