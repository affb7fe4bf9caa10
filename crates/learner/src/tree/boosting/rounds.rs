//! The rounds of one booster.

use rand::RngCore;
use secateur_core::tree::{Leaf, Tree, TreeSum};

use super::BoostingParams;
use super::loss::Loss;
use super::search::{Counted, Subtracting};
use crate::tree::bins::Binned;
use crate::tree::grow::{Grower, Limits, Sapling, Tip, partition};
use crate::tree::{draw, rounded};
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
) -> Result<TreeSum, Error> {
    let sample = Sample::new(binned.rows, counts, params.patience > 0, seed.with("held out"))?;
    let mut loss = Loss::new(target, &sample.weights);
    let mut search = Subtracting::new(params, binned, seed.with("splits").rng());
    let (mut grower, mut row_rng) = (Grower::new(binned), seed.with("rows").rng());
    let limits = Limits { max_depth: params.max_depth, leaves: Some(params.leaves) };
    let (mut order, mut spare) = (Vec::new(), vec![0; binned.rows]);

    loss.refresh();
    let mut trees = Vec::new();
    let mut best = Best { loss: loss.on(&sample.held_out), round: 0, trees: 0 };
    for round in 1..=params.rounds {
        order.clone_from(&sample.rows);
        let (salt, most) = (row_rng.next_u32(), (params.row_share * f64::from(u32::MAX)) as u32);
        let drawn = match most {
            u32::MAX => order.len(),
            _ => partition(&mut order, &mut spare, |row| scramble(row, salt) <= most),
        };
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
        let now = Best { loss: loss.on(&sample.held_out), round, trees: trees.len() };
        if sample.held_out.is_empty() || now.loss < best.loss {
            best = now;
        } else if round - best.round >= params.patience {
            break;
        }
    }
    trees.truncate(best.trees);
    Ok(TreeSum { base: loss.base, trees })
}

/// The round with the lowest held-out loss.
struct Best {
    loss: f64,
    round: usize,
    trees: usize,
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
        let weight = f64::from(tip.state.total.curvature());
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

/// A random number for each row, far cheaper than one from a generator.
#[inline(always)]
fn scramble(row: u32, salt: u32) -> u32 {
    let mixed = (u64::from(row ^ salt) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}
