//! Spending a model's bytes where they lower the loss most.

mod shrunk;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use rayon::prelude::*;
use secateur_core::{Seed, Watch, lowest, pick};
use secateur_learner::{Pool, Teams};
use secateur_pruning::{Keep, Pruned, Selection};

use crate::teams::NOT_TEAMS;
use crate::{Cases, Dataset, Fit, Pipeline, Trained};

/// A team of average size keeps this many of its models times its weight. More gain little, since
/// the variance that a team adds goes with the square of its weight.
const MODELS_A_WEIGHT: f64 = 16.0;
/// More than a member's weight and the heads of its blocks take in the file.
const BYTES_A_MEMBER: usize = 96;

impl Pipeline {
    /// Drops the fold models that are not worth their bytes, and keeps within the size limit.
    pub(crate) fn slim(
        &self,
        fit: &mut Fit,
        dataset: &Dataset,
        cases: &Cases,
        seed: Seed,
        watch: Watch,
    ) -> Result<()> {
        let Some(limit) = self.max_size else {
            return self.folds.map_or(Ok(()), |_| thin_without_limit(&mut fit.trained));
        };
        let room = (limit.as_u64() as usize).saturating_sub(header_bytes(fit, dataset)?);
        let trained = &mut fit.trained;
        if self.folds.is_some() {
            let teams = Teams::all(&trained.pool).context(NOT_TEAMS)?;
            let mut costs = teams.into_par_iter().map(model_bytes).collect::<Result<_>>()?;
            self.add_shrunk_teams(trained, &mut costs, cases, room, seed, watch)?;
            self.drop_costly_teams(trained, &mut costs, cases, room, seed, watch)?;
            thin(trained, &pick(&costs, &trained.pruned.outcome.selection.members), room)?;
        } else {
            self.keep_fewer(trained, cases, room, seed, watch)?;
        }
        let least = ByteSize(fit.model(dataset)?.to_bytes()?.len() as u64);
        ensure!(
            least <= limit,
            "the smallest model takes {}, which is more than the limit of {}",
            least.display().si(),
            limit.display().si()
        );
        Ok(())
    }

    /// Until one model of each selected team fits, drops the team that does least for its bytes.
    fn drop_costly_teams(
        &self,
        trained: &mut Trained,
        costs: &mut Vec<usize>,
        cases: &Cases,
        room: usize,
        seed: Seed,
        watch: Watch,
    ) -> Result<()> {
        let outputs = trained.out_of_fold.take().context(NOT_TEAMS)?;
        let select = |teams: &[usize]| -> Result<Pruned> {
            let outputs = outputs.of(teams, cases);
            let among = Self { members: teams.len(), ..self.clone() };
            among.select(&outputs.problem(watch)?.scored_by(self.metric)?, seed)
        };
        let loss = |pruned: &Pruned| pruned.metric.loss(pruned.score);

        let cheapest = lowest(costs.iter().enumerate());
        let mut teams: Vec<usize> =
            (0..costs.len()).filter(|&team| costs[team] <= room || team == cheapest).collect();
        let mut pruned = select(&teams)?;
        while teams.len() > 1 && pick(costs, &teams).iter().sum::<usize>() > room {
            let without = |place: usize| [&teams[..place], &teams[place + 1..]].concat();
            let mut trials = (0..teams.len())
                .map(|place| select(&without(place)))
                .collect::<Result<Vec<_>>>()?;
            let harm =
                |place: usize| (loss(&trials[place]) - loss(&pruned)) / costs[teams[place]] as f64;
            let place = lowest((0..teams.len()).map(|place| (place, harm(place))));
            (teams, pruned) = (without(place), trials.swap_remove(place));
        }
        *costs = pick(costs, &teams);
        trained.learners = pick(&trained.learners, &teams);
        trained.pool = trained.pool.subset(&teams);
        (trained.out_of_fold, trained.pruned) = (Some(outputs.subset(&teams)), pruned);
        Ok(())
    }

    /// Bagged members cost about the same, so it selects ever fewer until they fit.
    fn keep_fewer(
        &self,
        trained: &mut Trained,
        cases: &Cases,
        room: usize,
        seed: Seed,
        watch: Watch,
    ) -> Result<()> {
        let parts = self.split(cases, seed)?;
        let outputs =
            parts.as_ref().map_or(cases, |[_, pruning]| pruning).predict(&trained.pool)?;
        let problem = outputs.problem(watch)?.scored_by(self.metric)?;
        loop {
            let members = &trained.pruned.outcome.selection.members;
            let bytes =
                trained.pool.subset(members).to_bytes()?.len() + BYTES_A_MEMBER * members.len();
            let most = members.len().min(trained.pruned.keep);
            if bytes <= room || most <= 1 {
                return Ok(());
            }
            let keep = Keep::Count((most * room / bytes).max(1));
            trained.pruned = Self { keep, ..self.clone() }.select(&problem, seed)?;
        }
    }
}

/// With no limit to keep, a team's first model says enough of what each of them costs.
fn thin_without_limit(trained: &mut Trained) -> Result<()> {
    let teams = Teams::all(&trained.pool).context(NOT_TEAMS)?;
    let selected = pick(&teams, &trained.pruned.outcome.selection.members);
    let costs = selected.into_par_iter().map(|models| model_bytes(&models.subset(&[0])));
    let costs: Vec<_> = costs.collect::<Result<_>>()?;
    thin(trained, &costs, usize::MAX)
}

/// Leaves each selected team the first few of its models, as many as its weight earns and `room`
/// allows. `costs` are the bytes of one model of each.
fn thin(trained: &mut Trained, costs: &[usize], room: usize) -> Result<()> {
    let Selection { members, weights, .. } = &trained.pruned.outcome.selection;
    let teams = Teams::all(&trained.pool).context(NOT_TEAMS)?;
    let total: f64 = weights.iter().map(|weight| weight.abs()).sum();
    let shares = || weights.iter().map(|weight| weight.abs() / total).zip(costs);
    let usual_cost: f64 = shares().map(|(share, &cost)| share * cost as f64).sum();
    // The least variance for the bytes is at numbers in proportion to these.
    let merits: Vec<f64> =
        shares().map(|(share, &cost)| share * (usual_cost / cost as f64).sqrt()).collect();

    let mut counts = vec![1; members.len()];
    let mut spent: usize = costs.iter().sum();
    loop {
        let earns = |&place: &usize| {
            counts[place] < teams[members[place]].len()
                && (counts[place] as f64) < MODELS_A_WEIGHT * merits[place]
                && spent + costs[place] <= room
        };
        let needs = |place: usize| merits[place] / counts[place] as f64;
        let Some(next) =
            (0..members.len()).filter(earns).max_by(|&a, &b| needs(a).total_cmp(&needs(b)))
        else {
            break;
        };
        counts[next] += 1;
        spent += costs[next];
    }
    let thinned = teams.iter().enumerate().map(|(team, models)| {
        let count = members
            .iter()
            .position(|&member| member == team)
            .map_or(models.len(), |place| counts[place]);
        Teams::of(models.subset(&Vec::from_iter(0..count)))
    });
    trained.pool = Pool::join(thinned)?;
    Ok(())
}

/// The bytes of a team's largest model.
fn model_bytes(models: &Pool) -> Result<usize> {
    let bytes = |model| anyhow::Ok(models.subset(&[model]).to_bytes()?.len() + BYTES_A_MEMBER);
    (0..models.len()).try_fold(0, |largest, model| bytes(model).map(|bytes| largest.max(bytes)))
}

/// What the model file takes besides its members.
fn header_bytes(fit: &Fit, dataset: &Dataset) -> Result<usize> {
    let model = fit.model(dataset)?;
    Ok(model.to_bytes()?.len() - model.pool().to_bytes()?.len())
}
