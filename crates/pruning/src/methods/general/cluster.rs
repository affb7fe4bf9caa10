//! Pruning by clustering, after Giacinto, Roli and Fumera 2000, with Ward's linkage.

use secateur_core::lowest;
use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, ErrorMatrix, Outcome, Problem, Task, Voting};

/// Groups members that predict alike into `keep` clusters, and keeps the best of each.
///
/// From a cluster a member, it merges the two that add least to the squared distances of the
/// predictions from their cluster's mean. Each merge drops the worse of the two clusters' best
/// members, so the selections are nested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    /// How classifiers vote. Soft by default.
    pub voting: Voting,
}

impl Default for Cluster {
    fn default() -> Self {
        Self { voting: Voting::Soft }
    }
}

impl Pruner for Cluster {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn check_task(&self, task: Task) -> Result<(), Error> {
        self.voting.check_task(task, Voting::Soft)
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], _seed: u64) -> Result<Vec<Outcome>, Error> {
        let matrix = problem.error_matrix()?;
        let mut order: Vec<usize> = (0..matrix.members()).collect();
        order.sort_by(|&a, &b| matrix.get(a, a).total_cmp(&matrix.get(b, b)));
        let heights = drop_heights(problem, matrix, &order)?;
        order.sort_by(|&a, &b| heights[b].total_cmp(&heights[a]));
        Ok(prefixes(&order, sizes, self.voting.rule_for(problem.task())))
    }
}

/// For each member, the cost of the merge that drops it, in O(members²).
///
/// It follows nearest neighbours until two are each other's. Under Ward's linkage such a pair is
/// merged in the end whatever else is. A cluster goes by the place in `ranked` of its best member.
fn drop_heights(
    problem: &Problem,
    matrix: &ErrorMatrix,
    ranked: &[usize],
) -> Result<Vec<f64>, Error> {
    let distance = |i, j| (matrix.get(i, i) + matrix.get(j, j) - 2.0 * matrix.get(i, j)).max(0.0);
    let to_better =
        |rank: usize| ranked[..rank].iter().map(|&j| distance(ranked[rank], j)).collect();
    let mut costs: Vec<Vec<f64>> = (0..ranked.len()).map(to_better).collect();
    let (mut sizes, mut heights) = (vec![1.0; ranked.len()], vec![f64::INFINITY; ranked.len()]);
    let (mut clusters, mut chain) = (Vec::from_iter(0..ranked.len()), vec![0]);
    while clusters.len() > 1 {
        problem.checkpoint()?;
        let (last, before) = (chain[chain.len() - 1], chain.iter().copied().nth_back(1));
        let cost = |costs: &[Vec<f64>], a: usize, b: usize| costs[a.max(b)][a.min(b)];
        // The one before wins a tie, or the chain could run in a circle.
        let others = before.into_iter().chain(clusters.iter().copied().filter(|&c| c != last));
        let nearest = lowest(others.map(|other| (other, cost(&costs, last, other))));
        if Some(nearest) != before {
            chain.push(nearest);
            continue;
        }
        let (kept, dropped) = (last.min(nearest), last.max(nearest));
        let height = cost(&costs, kept, dropped);
        heights[ranked[dropped]] = height;
        clusters.retain(|&cluster| cluster != dropped);
        for &other in clusters.iter().filter(|&&other| other != kept) {
            // The update of Lance and Williams. Rounding must not make a later merge cheaper.
            let part = |side: usize| (sizes[side] + sizes[other]) * cost(&costs, side, other);
            let sum = part(kept) + part(dropped) - sizes[other] * height;
            let least = cost(&costs, kept, other).min(cost(&costs, dropped, other));
            costs[kept.max(other)][kept.min(other)] =
                (sum / (sizes[kept] + sizes[dropped] + sizes[other])).max(least);
        }
        sizes[kept] += sizes[dropped];
        chain.truncate(chain.len() - 2);
        chain.extend(chain.is_empty().then_some(0));
    }
    Ok(heights)
}
