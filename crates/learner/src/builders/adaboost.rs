//! AdaBoost.R2 (Drucker 1997).

use std::fmt;

use rand::distributions::{Distribution, WeightedIndex};
use secateur_core::maths::{exp, exp_m1, ln};
use serde::{Deserialize, Serialize};

use crate::learner::check_members;
use crate::{Draws, Error, Learner, Pool, Samples, Seed, Target, Trainer, Watch};

/// How a row's error, as a share `e` of the member's largest, becomes its loss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BoostLoss {
    /// `e`
    #[default]
    Linear,
    /// `e²`
    Square,
    /// `1 − exp(−e)`
    Exponential,
}

/// Why boosting ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoostStop {
    /// It has all the members that were asked for.
    Complete,
    /// The last member makes no error.
    PerfectFit,
    /// A member's mean loss reached ½. It is kept only if it is the first.
    WeakMember,
}

impl fmt::Display for BoostStop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            BoostStop::Complete => "all members were trained",
            BoostStop::PerfectFit => "a member fitted every row",
            BoostStop::WeakMember => "a member's loss reached 0.5",
        })
    }
}

/// A boosted ensemble, which predicts the weighted median of its members.
#[derive(Clone, Debug)]
pub struct Boosted {
    /// The members, at least one.
    pub pool: Pool,
    /// Their weights, finite and positive.
    pub weights: Vec<f64>,
    /// Why there are no more.
    pub stop: BoostStop,
}

/// Trains up to `members` members, each on a sample that favours the rows the last ones missed.
pub fn adaboost_r2(
    learner: &dyn Learner,
    samples: &Samples,
    members: usize,
    loss: BoostLoss,
    seed: u64,
    watch: Watch,
) -> Result<Boosted, Error> {
    let Target::Values(targets) = samples.target else {
        return Err(Error::Unsupported { method: "AdaBoost.R2", needs: "a numeric target" });
    };
    check_members(members)?;
    let trainer = Trainer::new(samples, watch);
    let mut chances = vec![1.0 / targets.len() as f64; targets.len()];
    let mut next_member = |round: usize| -> Result<_, Error> {
        let seed = Seed::new(seed).with("boosting").index(round);
        let counts = draw(&chances, seed.with("sample"));
        let draw = |_| (Some(counts.clone()), seed);
        let member = trainer.train(learner, Draws { count: 1, draw: &draw })?;
        let predictions = member.predict(samples.inputs)?;
        let errors: Vec<f64> =
            predictions.iter().zip(targets).map(|(f, y)| (f - y).abs()).collect();
        Ok((member, reweigh(&mut chances, &errors, loss)))
    };

    let (mut pool, mut verdict) = next_member(0)?;
    let mut weights = vec![verdict.unwrap_or(1.0)];
    while verdict.is_ok() && weights.len() < members {
        let member;
        (member, verdict) = next_member(weights.len())?;
        if verdict != Err(BoostStop::WeakMember) {
            pool.append(member)?;
            weights.push(verdict.unwrap_or(1.0));
        }
    }
    Ok(Boosted { pool, weights, stop: verdict.err().unwrap_or(BoostStop::Complete) })
}

fn draw(chances: &[f64], seed: Seed) -> Vec<u32> {
    let rows = WeightedIndex::new(chances).expect("the chances sum to 1");
    let mut counts = vec![0; chances.len()];
    for row in rows.sample_iter(seed.rng()).take(chances.len()) {
        counts[row] += 1;
    }
    counts
}

/// Shifts the chances toward the rows with large errors, and returns the member's weight.
fn reweigh(chances: &mut [f64], errors: &[f64], loss: BoostLoss) -> Result<f64, BoostStop> {
    let largest = errors.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let loss_of = |error: f64| match (loss, error / largest) {
        (BoostLoss::Linear, share) => share,
        (BoostLoss::Square, share) => share * share,
        (BoostLoss::Exponential, share) => -exp_m1(-share),
    };
    let mean: f64 =
        chances.iter().zip(errors).map(|(chance, &error)| chance * loss_of(error)).sum();
    if mean < f64::MIN_POSITIVE {
        return Err(BoostStop::PerfectFit);
    }
    if mean >= 0.5 {
        return Err(BoostStop::WeakMember);
    }
    let weight = ln((1.0 - mean) / mean);
    for (chance, &error) in chances.iter_mut().zip(errors) {
        *chance *= exp(-weight * (1.0 - loss_of(error)));
    }
    let total: f64 = chances.iter().sum();
    chances.iter_mut().for_each(|chance| *chance /= total);
    Ok(weight)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Deserialize)]
    struct Fixture {
        loss: BoostLoss,
        errors: Vec<Vec<f64>>,
        weights: Vec<f64>,
    }

    #[test]
    fn weights_follow_scikit_learn() {
        let fixtures: Vec<Fixture> =
            serde_json::from_str(include_str!("../../tests/fixtures/adaboost.json")).unwrap();
        assert_eq!(fixtures.len(), 3);
        for Fixture { loss, errors, weights } in fixtures {
            let rows = errors[0].len();
            let mut chances = vec![1.0 / rows as f64; rows];
            for (errors, expected) in errors.iter().zip(weights) {
                let weight = reweigh(&mut chances, errors, loss).unwrap();
                assert!(
                    (weight / expected - 1.0).abs() < 1e-10,
                    "{loss:?}: {weight} against {expected}"
                );
            }
        }
    }
}
