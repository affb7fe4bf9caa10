//! The rounds of one booster.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use secateur_core::tree::{Leaf, Tree, TreeSum, partition};

use super::BoostingParams;
use super::loss::Loss;
use super::search::{Counted, Subtracting};
use super::stopping::{Round, Run};
use crate::tree::bins::Binned;
use crate::tree::grow::{Grower, Limits, Sapling, Tip};
use crate::tree::{below, draw, rounded};
use crate::{Error, Seed, Target, Watch};

/// Without rows outside its draw, a booster stops on one row in this many.
const HELD_OUT_ONE_IN: usize = 10;
/// The binary places of a leaf's value, below its tree's typical one. Later trees make up the rest.
const LEAF_BITS: i32 = 3;

pub(super) fn boost(
    params: &BoostingParams,
    binned: &Binned,
    target: Target,
    counts: Option<&[u32]>,
    seed: Seed,
    watch: Watch,
) -> Result<Run, Error> {
    let sample = Sample::new(binned.rows, counts, params.patience > 0, seed.with("held out"))?;
    let mut loss = Loss::new(target, &sample.weights);
    let mut search = Subtracting::new(params, binned, seed.with("splits").rng());
    let mut lottery = Lottery::new(binned.rows, params.row_share, seed.with("rows"));
    let limits = Limits { max_depth: params.max_depth, leaves: Some(params.leaves) };
    let (mut grower, mut order) = (Grower::new(binned), Vec::new());

    loss.refresh();
    let (mut trees, mut rounds, mut best) = (Vec::new(), Vec::new(), 0);
    if !sample.held_out.is_empty() {
        rounds.push(Round { held_out_loss: loss.on(&sample.held_out), trees: 0 });
    }
    for round in 1..=params.rounds {
        order.clone_from(&sample.rows);
        let drawn = lottery.draw(&mut order);
        order.extend(&sample.held_out);
        for output in 0..loss.base.len() {
            watch.checkpoint()?;
            order[..drawn].clone_into(&mut grower.rows);
            order[drawn..].clone_into(&mut grower.passengers);
            let units = loss.derive(output, &sample.weights, &mut search.sums);
            let root = search.root(&grower.rows, units);
            let sapling = grower.grow(&mut search, root, limits);
            if sapling.tips.len() > 1 {
                let most = loss.max_step();
                let step = |tip: &Tip<Counted>| {
                    (params.rate * search.step(tip.state.total)).clamp(-most, most)
                };
                trees.push(apply(sapling, step, &grower, output, loss.scores(output)));
            }
        }
        loss.refresh();
        if sample.held_out.is_empty() {
            continue;
        }
        rounds.push(Round { held_out_loss: loss.on(&sample.held_out), trees: trees.len() });
        if rounds[round].held_out_loss < rounds[best].held_out_loss {
            best = round;
        } else if round - best >= params.patience {
            break;
        }
    }
    Ok(Run { sum: TreeSum { base: loss.base, trees }, rounds })
}

/// The part that each row plays.
struct Sample {
    /// For every row, how often it is learnt from.
    weights: Vec<f64>,
    rows: Vec<u32>,
    held_out: Vec<u32>,
}

impl Sample {
    fn new(
        all: usize,
        counts: Option<&[u32]>,
        stops_early: bool,
        seed: Seed,
    ) -> Result<Self, Error> {
        let mut weights: Vec<f64> = counts
            .map_or_else(|| vec![1.0; all], |counts| counts.iter().map(|&n| n.into()).collect());
        if stops_early && all > 1 && !weights.contains(&0.0) {
            let mut rows = Vec::from_iter(0..all);
            let held_out = draw(&mut rows, all.div_ceil(HELD_OUT_ONE_IN), &mut seed.rng());
            held_out.iter().for_each(|&row| weights[row] = 0.0);
        }
        let (rows, mut held_out): (Vec<u32>, Vec<u32>) =
            (0..all as u32).partition(|&row| weights[row as usize] > 0.0);
        if !stops_early {
            held_out.clear();
        }
        if rows.is_empty() { Err(Error::NoRows) } else { Ok(Self { weights, rows, held_out }) }
    }
}

/// Gives each leaf its step, and adds that to the scores of the rows in it.
fn apply(
    sapling: Sapling<Counted>,
    step: impl Fn(&Tip<Counted>) -> f64,
    grower: &Grower,
    output: usize,
    scores: &mut [f64],
) -> Tree {
    let weighed = sapling.tips.iter().map(|tip| {
        let weight = f64::from(tip.state.total.weight());
        (step(tip).abs() * weight, weight)
    });
    let (total, weight) = weighed.fold((0.0, 0.0), |sum, tip| (sum.0 + tip.0, sum.1 + tip.1));
    sapling.finish(|tip| {
        let value = rounded(step(tip), total / weight, LEAF_BITS);
        for rows in [&grower.rows[tip.rows.clone()], &grower.passengers[tip.passengers.clone()]] {
            rows.iter().for_each(|&row| scores[row as usize] += value);
        }
        Leaf::one(output, value)
    })
}

/// Draws the rows of each round. A generator would cost as much as a small tree, so each round
/// reads one list of random numbers from another place.
struct Lottery {
    rng: ChaCha8Rng,
    /// Whether each ticket wins. It is empty if all do.
    tickets: Vec<bool>,
    spare: Vec<u32>,
}

impl Lottery {
    const PLACES: usize = 1 << 16;

    fn new(rows: usize, share: f64, seed: Seed) -> Self {
        let (mut rng, rows) = (seed.rng(), if share < 1.0 { rows } else { 0 });
        let count = if rows > 0 { rows + Self::PLACES } else { 0 };
        let tickets = (0..count).map(|_| rng.gen_bool(share)).collect();
        Self { rng, tickets, spare: vec![0; rows] }
    }

    /// Moves the rows that win to the front, and counts them.
    fn draw(&mut self, rows: &mut [u32]) -> usize {
        if self.tickets.is_empty() {
            return rows.len();
        }
        let tickets = &self.tickets[below(Self::PLACES, &mut self.rng)..];
        partition(rows, &mut self.spare, |row| tickets[row as usize])
    }
}
