//! Trying every subset, which beats a relaxation when there are few.

use secateur_core::{Cancelled, Watch};

use crate::methods::optimal::sdp::Quadratic;

/// Whether enumeration costs no more than solving a relaxation or two.
pub(super) fn is_cheap(members: usize, size: usize) -> bool {
    let n = members as f64;
    let subsets: f64 =
        (0..size.min(members - size)).map(|i| (n - i as f64) / (i + 1) as f64).product();
    subsets <= 10_000.0 + n * n * n / 4.0
}

/// The best subset, the first in lexicographic order of several.
pub(super) fn best_subset(quadratic: &Quadratic, watch: Watch) -> Result<Vec<usize>, Cancelled> {
    let (n, matrix) = (quadratic.members(), &quadratic.matrix);
    // Of more than half of the members, it is quicker to choose those left out.
    let leave_out = 2 * quadratic.size > n;
    let picks = if leave_out { n - quadratic.size } else { quadratic.size };
    let first_cost = |i: usize| {
        let pull = if leave_out {
            -quadratic.linear[i] - matrix[i].iter().sum::<f64>()
        } else {
            quadratic.linear[i]
        };
        matrix[i][i] + 2.0 * pull
    };
    let mut walk = Walk {
        quadratic,
        watch,
        path: Vec::new(),
        best: (0..picks).collect(),
        lowest: f64::INFINITY,
    };
    if picks > 0 {
        let mut costs: Vec<f64> = (0..n).map(first_cost).collect();
        costs.resize(picks * n, 0.0);
        walk.extend(0, 0.0, &mut costs)?;
    }
    Ok((0..n).filter(|member| walk.best.contains(member) != leave_out).collect())
}

struct Walk<'a> {
    quadratic: &'a Quadratic,
    watch: Watch<'a>,
    path: Vec<usize>,
    best: Vec<usize>,
    lowest: f64,
}

impl Walk<'_> {
    /// Completes the path, which is worth `value`, in every way with members from `first` on.
    /// `costs` holds what each member would add to it, then room for as much for each later pick.
    fn extend(&mut self, first: usize, value: f64, costs: &mut [f64]) -> Result<(), Cancelled> {
        if self.path.len() == 1 {
            self.watch.checkpoint()?;
        }
        let n = self.quadratic.members();
        let (costs, later) = costs.split_at_mut(n);
        let picks_after = self.best.len() - self.path.len() - 1;
        for member in first..n - picks_after {
            let value = value + costs[member];
            if picks_after == 0 {
                self.record(value, &[member]);
                continue;
            }
            let rest = member + 1..n;
            let next =
                (costs[rest.clone()].iter().zip(&self.quadratic.matrix[member][rest.clone()]))
                    .map(|(cost, shared)| cost + 2.0 * shared);
            if picks_after == 1 {
                rest.zip(next).for_each(|(last, cost)| self.record(value + cost, &[member, last]));
            } else {
                later[rest].iter_mut().zip(next).for_each(|(slot, cost)| *slot = cost);
                self.path.push(member);
                self.extend(member + 1, value, later)?;
                self.path.pop();
            }
        }
        Ok(())
    }

    #[inline]
    fn record(&mut self, value: f64, last_picks: &[usize]) {
        if value < self.lowest {
            self.lowest = value;
            self.best = [&self.path, last_picks].concat();
        }
    }
}
