//! Smaller versions of a team of boosters, by pruning inside their trees.

use anyhow::Result;
use ndarray::{Axis, concatenate};
use rayon::prelude::*;
use secateur_core::tree::{TreeSum, score_count};
use secateur_core::{Seed, Watch, lowest};
use secateur_learner::{Boosters, Pool, Teams, out_of_fold};
use secateur_pruning::Selection;
use secateur_pruning::splits::{Original, Shrink, ShrinkPath, TrainingRows};

use super::model_bytes;
use crate::{Cases, Outputs, Pipeline, Trained};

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
        cases: &Cases,
        room: usize,
        seed: Seed,
        watch: Watch,
    ) -> Result<()> {
        let leaves = (room / BYTES_A_LEAF).min(MOST_LEAVES);
        let Some((team, sums)) = best_boosters(trained, cases, watch)? else { return Ok(()) };
        let costs = model_bytes(&trained.pool)?;
        let boosters_fit = Teams::all(&trained.pool)
            .into_iter()
            .flatten()
            .zip(&costs)
            .any(|(models, &cost)| boosters(models).is_some() && 2 * cost <= room);
        if boosters_fit || leaves < 4 * score_count(cases.target.view().classes()) {
            return Ok(());
        }
        // Each model is shrunk on its own rows, so that its fold stays unseen.
        let (folds, seed) = self.deal(cases, team, seed)?;
        let shrink = |(sum, fold): (&TreeSum, &Vec<usize>)| {
            let mut weights = vec![1.0; cases.rows()];
            fold.iter().for_each(|&row| weights[row] = 0.0);
            let rows = TrainingRows {
                weights: Some(&weights),
                groups: cases.groups.as_deref(),
                ..TrainingRows::new(cases.inputs.view(), cases.target.view())
            };
            Shrink { seed, ..Shrink::to(leaves) }.run(
                Original::Scores(sum),
                rows,
                Watch { progress: None, ..watch },
            )
        };
        let paths: Vec<ShrinkPath> =
            sums.par_iter().zip(&folds).map(shrink).collect::<Result<_, _>>()?;
        for leaves in [leaves, leaves / 2, leaves / 4] {
            let stage = |path: &ShrinkPath| {
                let within = path.stages.iter().rfind(|stage| stage.leaves <= leaves);
                Boosters::rounded(&within.unwrap_or(&path.stages[0]).sum, BITS)
            };
            let models = Pool::of_boosters(
                trained.pool.inputs(),
                trained.pool.classes(),
                paths.iter().map(stage).collect(),
            )?;
            let added = out_of_fold(&models, cases.inputs.view(), &folds)?.insert_axis(Axis(0));
            trained.out_of_fold =
                trained.out_of_fold.take().map(|all| concatenate![Axis(0), all, added]);
            trained.pool.append(Teams::of(models))?;
            trained.learners.push(trained.learners[team].clone());
        }
        Ok(())
    }
}

fn boosters(models: &Pool) -> Option<&[TreeSum]> {
    models.blocks().next()?.downcast().map(Boosters::sums)
}

/// The team of boosters with the lowest loss, and its models.
fn best_boosters(
    trained: &Trained,
    cases: &Cases,
    watch: Watch,
) -> Result<Option<(usize, Vec<TreeSum>)>> {
    let teams = Teams::all(&trained.pool).unwrap_or_default();
    let boosted: Vec<usize> =
        (0..teams.len()).filter(|&team| boosters(teams[team]).is_some()).collect();
    let Some(outputs) = trained.out_of_fold.as_ref().filter(|_| !boosted.is_empty()) else {
        return Ok(None);
    };
    let outputs = Outputs { outputs: outputs.select(Axis(0), &boosted), cases };
    let (metric, rule) = (trained.pruned.metric, trained.pruned.outcome.selection.rule);
    let singles: Vec<_> =
        (0..boosted.len()).map(|place| Selection::uniform([place], rule)).collect();
    let scores = outputs.problem(watch)?.scores(metric, &singles)?;
    let best = boosted[lowest(scores.into_iter().map(|score| metric.loss(score)).enumerate())];
    Ok(boosters(teams[best]).map(|sums| (best, sums.to_vec())))
}
