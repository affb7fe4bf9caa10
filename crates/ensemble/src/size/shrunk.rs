//! Smaller versions of a team of boosters, by pruning inside their trees.

use anyhow::{Context, Result};
use rayon::prelude::*;
use secateur_core::tree::{TreeSum, score_count};
use secateur_core::{Seed, Watch, lowest};
use secateur_learner::{Boosters, Pool, Teams};
use secateur_pruning::Selection;
use secateur_pruning::splits::{Original, Path, Rows, Shrink};

use super::model_bytes;
use crate::teams::NOT_TEAMS;
use crate::{Cases, Pipeline, Trained};

/// About what a leaf and its split take in the file.
const BYTES_A_LEAF: usize = 4;
/// Shrinking to more leaves takes long, and gains little over a booster of small trees.
const MOST_LEAVES: usize = 2_000;
/// The precision of the shrunk trees' values.
const BITS: u8 = 5;

impl Pipeline {
    /// If no booster fits in half of the `room`, adds the best team of them shrunk to about the
    /// whole room, a half and a quarter.
    pub(super) fn add_shrunk_teams(
        &self,
        trained: &mut Trained,
        costs: &mut Vec<usize>,
        cases: &Cases,
        room: usize,
        seed: Seed,
        watch: Watch,
    ) -> Result<()> {
        let leaves = (room / BYTES_A_LEAF).min(MOST_LEAVES);
        let too_few = leaves < 4 * score_count(cases.target.view().classes());
        let teams = Teams::all(&trained.pool).unwrap_or_default();
        let boosted: Vec<_> =
            (0..teams.len()).filter(|&team| boosters(teams[team]).is_some()).collect();
        if too_few || boosted.is_empty() || boosted.iter().any(|&team| 2 * costs[team] <= room) {
            return Ok(());
        }
        let team = best_of(&boosted, trained, cases, watch)?;
        let sums = boosters(teams[team]).unwrap_or_default();
        // Each model is shrunk on its own rows, so that its fold stays unseen.
        let folds = self.deal(cases, team, seed)?;
        let shrink = |(sum, fold): (&TreeSum, &Vec<usize>)| {
            let mut weights = vec![1.0; cases.rows()];
            fold.iter().for_each(|&row| weights[row] = 0.0);
            let rows = Rows {
                weights: Some(&weights),
                groups: cases.groups.as_deref(),
                ..Rows::new(cases.inputs.view(), cases.target.view())
            };
            let shrink = Shrink { seed: folds.seed, ..Shrink::to(leaves) };
            shrink.run(Original::Scores(sum), rows, Watch { progress: None, ..watch })
        };
        let paths: Vec<_> =
            sums.par_iter().zip(&folds.unseen()).map(shrink).collect::<Result<_, _>>()?;
        for leaves in [leaves, leaves / 2, leaves / 4] {
            let stage = |path: &Path| {
                let within = path.stages.iter().rfind(|stage| stage.leaves <= leaves);
                Boosters::rounded(&within.unwrap_or(&path.stages[0]).sum, BITS)
            };
            let models = Pool::of_boosters(
                trained.pool.inputs(),
                trained.pool.classes(),
                paths.iter().map(stage).collect(),
            )?;
            let outputs = trained.out_of_fold.as_mut().context(NOT_TEAMS)?;
            outputs.push(&models, cases, &folds)?;
            costs.push(model_bytes(&models)?);
            trained.pool.append(Teams::of(models))?;
            trained.learners.push(trained.learners[team].clone());
        }
        Ok(())
    }
}

fn boosters(models: &Pool) -> Option<&[TreeSum]> {
    models.blocks().next()?.downcast().map(Boosters::sums)
}

/// Which of these teams has the lowest loss.
fn best_of(teams: &[usize], trained: &Trained, cases: &Cases, watch: Watch) -> Result<usize> {
    let outputs = trained.out_of_fold.as_ref().context(NOT_TEAMS)?.of(teams, cases);
    let (metric, rule) = (trained.pruned.metric, trained.pruned.outcome.selection.rule);
    let singles: Vec<_> = (0..teams.len()).map(|place| Selection::uniform([place], rule)).collect();
    let scores = outputs.problem(watch)?.scores(metric, &singles)?;
    Ok(teams[lowest(scores.into_iter().map(|score| metric.loss(score)).enumerate())])
}
