//! A decomposition of the error into squared bias, variance and covariance.
//!
//! For classes the error is the Brier score: the squared error of the probabilities.
//!
//! Three running sums for each size and test row are enough, so memory does not grow with the
//! realisations. They are taken about the target, which keeps large targets from costing digits.
//! They are large, so the cache keeps them only until their terms are known.

use anyhow::{Result, ensure};
use ndarray::{ArrayView3, Axis};
use secateur_core::maths::square;
use secateur_core::{Target, lowest};
use secateur_pruning::{Rule, Selection};

use super::cache::Shelf;
use super::plan::{Entrant, Plan};
use super::stock::{Results, Stock};
use super::trial::Trial;
use super::{Scenario, Terms};

/// Sums over the realisations of one block, for one method.
#[derive(Clone)]
pub struct Sums {
    sizes: Vec<usize>,
    rows: usize,
    outputs: usize,
    /// First how often each row was tested. Then, for each size and row, the sums of the ensemble's
    /// squared residual, of the members' mean squared residual, and of each output's residual.
    values: Vec<f64>,
}

impl Sums {
    pub fn new(plan: &Plan, scenario: &Scenario, entrant: &Entrant) -> Self {
        let manifest = plan.manifest;
        let (_, rows) = manifest.rows(scenario.dataset);
        let outputs = manifest.facts(scenario).classes.unwrap_or(1);
        Self::zeros(entrant.recipe.sizes(&manifest.ensemble(scenario)), rows, outputs)
    }

    fn zeros(sizes: Vec<usize>, rows: usize, outputs: usize) -> Self {
        let values = vec![0.0; rows * (1 + (2 + outputs) * sizes.len())];
        Self { sizes, rows, outputs, values }
    }

    /// Adds one realisation.
    pub fn add(&mut self, trial: &Trial) -> Result<()> {
        let outcomes = trial.select(&self.sizes)?;
        let test = &trial.predicted.test;
        let mut outputs = test.outputs.as_standard_layout();
        if outcomes[0].selection.rule == Rule::HardVote {
            for mut scores in outputs.lanes_mut(Axis(2)) {
                let vote = lowest(scores.iter().map(|score| -score).enumerate());
                scores.fill(0.0);
                scores[vote] = 1.0;
            }
        }
        let mut subsets = Vec::new();
        for (outcome, &size) in outcomes.into_iter().zip(&self.sizes) {
            let Selection { members, weights, .. } = outcome.selection;
            ensure!(
                members.len() == size && weights.iter().all(|&weight| weight == weights[0]),
                "a decomposition needs the plain average of {size} members"
            );
            subsets.push(members);
        }
        self.add_subsets(&subsets, outputs.view(), test.truth.view(), &trial.fold.parts.tested);
        Ok(())
    }

    /// The predictions are in standard layout.
    fn add_subsets(
        &mut self,
        subsets: &[Vec<usize>],
        predictions: ArrayView3<f64>,
        target: Target,
        tested: &[usize],
    ) {
        let (outputs, width) = (self.outputs, 2 + self.outputs);
        let (counts, by_size) = self.values.split_at_mut(self.rows);
        tested.iter().for_each(|&row| counts[row] += 1.0);
        let cells = (0..tested.len()).flat_map(|row| (0..outputs).map(move |output| (row, output)));
        let ideal = Vec::from_iter(cells.map(|(row, output)| target.ideal(row, output)));
        let predictions = predictions.to_slice().expect("the layout is standard");
        // Over the members in `counted`: each cell's sum of residuals, and of their squares.
        let mut totals = vec![(0.0, 0.0); ideal.len()];
        let mut counted: &[usize] = &[];
        for (subset, sums) in subsets.iter().zip(by_size.chunks_exact_mut(width * self.rows)) {
            if !subset.starts_with(counted) {
                totals.fill((0.0, 0.0));
                counted = &[];
            }
            for &member in &subset[counted.len()..] {
                let own = &predictions[member * ideal.len()..];
                for ((total, prediction), truth) in totals.iter_mut().zip(own).zip(&ideal) {
                    let residual = prediction - truth;
                    *total = (total.0 + residual, total.1 + square(residual));
                }
            }
            counted = subset;
            let share = 1.0 / subset.len() as f64;
            for (&row, totals) in tested.iter().zip(totals.chunks_exact(outputs)) {
                let sums = &mut sums[row * width..][..width];
                for (output, (residuals, squares)) in totals.iter().enumerate() {
                    sums[0] += square(residuals * share);
                    sums[1] += squares * share;
                    sums[2 + output] += residuals * share;
                }
            }
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        Vec::from_iter(self.values.iter().map(|value| value.to_le_bytes())).into_flattened()
    }

    /// Adds `sign` times the sums of a stored block.
    fn merge(&mut self, block: &[u8], sign: f64) -> Result<()> {
        ensure!(block.len() == 8 * self.values.len(), "a block in the cache has the wrong length");
        for (value, bytes) in self.values.iter_mut().zip(block.as_chunks().0) {
            *value += sign * f64::from_le_bytes(*bytes);
        }
        Ok(())
    }

    /// For each size: the error, squared bias, variance and covariance, averaged over the rows
    /// that were ever tested.
    fn terms(&self) -> Vec<[f64; 4]> {
        let (counts, by_size) = self.values.split_at(self.rows);
        let width = 2 + self.outputs;
        let tested = counts.iter().filter(|&&count| count > 0.0).count() as f64;
        let terms = |(&size, sums): (&usize, &[f64])| {
            let mut totals = [0.0; 3];
            for (sums, count) in sums.chunks_exact(width).zip(counts).filter(|row| *row.1 > 0.0) {
                totals[0] += sums[0] / count;
                totals[1] += sums[1] / count;
                totals[2] += sums[2..].iter().map(|sum| square(sum / count)).sum::<f64>();
            }
            let [error, member_error, squared_bias] = totals.map(|total| total / tested);
            // The square of a mean of u residuals holds u squares and u (u - 1) products.
            let products = (size as f64 * error - member_error) / (size as f64 - 1.0);
            [error, squared_bias, member_error - squared_bias, products - squared_bias]
        };
        self.sizes.iter().zip(by_size.chunks_exact(width * self.rows)).map(terms).collect()
    }
}

pub fn collect(stock: &Stock, results: &mut Results) -> Result<()> {
    let Stock { plan, cache } = *stock;
    let mut spent = Vec::new();
    for scenario in &plan.manifest.problems {
        for entrant in &plan.entrants {
            let key = plan.terms_key(scenario, entrant).expect("the study is a decomposition");
            results.terms.extend(match cache.get(Shelf::Scores, &key) {
                Some(stored) => serde_json::from_slice(&stored)?,
                None => {
                    let terms = sum_up(stock, scenario, entrant)?;
                    cache.put(Shelf::Scores, &key, serde_json::to_vec(&terms)?)?;
                    terms
                }
            });
            let blocks = plan.units_of(scenario.dataset);
            spent.extend(blocks.iter().map(|block| plan.score_key(scenario, block, entrant)));
        }
    }
    spent.iter().try_for_each(|key| cache.discard(Shelf::Scores, key))
}

fn sum_up(stock: &Stock, scenario: &Scenario, entrant: &Entrant) -> Result<Vec<Terms>> {
    let blocks = stock.plan.units_of(scenario.dataset);
    // Two passes, so that only one block is in memory at a time.
    let mut total = Sums::new(stock.plan, scenario, entrant);
    for block in &blocks {
        total.merge(&stock.read(scenario, block, entrant)?, 1.0)?;
    }
    ensure!(
        total.values.iter().all(|sum| sum.is_finite()),
        "the squared error on `{}` overflows: rescale the target",
        scenario.name
    );
    let (mut without_each, mut rest) = (Vec::new(), total.clone());
    for block in &blocks {
        rest.values.copy_from_slice(&total.values);
        rest.merge(&stock.read(scenario, block, entrant)?, -1.0)?;
        without_each.push(rest.terms());
    }
    let terms = |(index, (&size, values)): (usize, (&usize, [f64; 4]))| {
        let se = |term: usize| {
            jackknife(&Vec::from_iter(without_each.iter().map(|terms| terms[index][term])))
        };
        Terms {
            dataset: scenario.name.clone(),
            method: entrant.label.to_owned(),
            size,
            error: values[0],
            error_se: se(0),
            squared_bias: values[1],
            squared_bias_se: se(1),
            variance: values[2],
            variance_se: se(2),
            covariance: (size > 1).then_some(values[3]),
            covariance_se: se(3).filter(|_| size > 1),
        }
    };
    Ok(total.sizes.iter().zip(total.terms()).enumerate().map(terms).collect())
}

/// The standard error of an estimate, from its values with each block left out in turn.
fn jackknife(estimates: &[f64]) -> Option<f64> {
    let blocks = estimates.len() as f64;
    let mean = estimates.iter().sum::<f64>() / blocks;
    let squares: f64 = estimates.iter().map(|estimate| square(estimate - mean)).sum();
    (blocks > 1.0).then(|| (squares * (blocks - 1.0) / blocks).sqrt())
}

#[cfg(test)]
mod tests {
    use secateur_learner::Generator;

    use super::*;

    #[test]
    fn running_sums_give_the_terms_as_they_are_defined() {
        let subsets = [vec![2, 0], vec![2, 0, 4], vec![1, 3, 4, 0]];
        let target: Vec<f64> = (0..10).map(f64::from).collect();
        // Five members on ten rows, of which each realisation tests six. Row 9 is never tested.
        let predictions =
            |realisation: usize| Generator::Friedman1.draw(5, 0.0, realisation as u64).0 * 9.0;
        let tested =
            |realisation: usize| Vec::from_iter((0..9).filter(|row| row % 3 != realisation % 3));
        let mut sums = Sums::zeros(vec![2, 3, 4], 10, 1);
        for realisation in 0..7 {
            let rows = tested(realisation);
            let truth: Vec<_> = rows.iter().map(|&row| target[row]).collect();
            sums.add_subsets(
                &subsets,
                predictions(realisation)
                    .select(Axis(1), &rows)
                    .insert_axis(Axis(2))
                    .as_standard_layout()
                    .view(),
                Target::Values(&truth),
                &rows,
            );
        }

        let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
        for (subset, terms) in subsets.iter().zip(sums.terms()) {
            let mut expected = [0.0; 4];
            for (row, truth) in target[..9].iter().enumerate() {
                let draws: Vec<Vec<f64>> = (0..7)
                    .filter(|&realisation| tested(realisation).contains(&row))
                    .map(|realisation| {
                        subset
                            .iter()
                            .map(|&member| predictions(realisation)[[member, row]])
                            .collect()
                    })
                    .collect();
                let centre = mean(draws.concat());
                let mut products = Vec::new();
                for draw in &draws {
                    for (i, a) in draw.iter().enumerate() {
                        products.extend(draw[..i].iter().map(|b| (a - centre) * (b - centre)));
                    }
                }
                expected[0] +=
                    mean(draws.iter().map(|draw| square(mean(draw.clone()) - truth)).collect());
                expected[1] += square(centre - truth);
                expected[2] += mean(draws.concat().iter().map(|f| square(f - centre)).collect());
                expected[3] += mean(products);
            }
            for (term, total) in terms.iter().zip(expected) {
                assert!((term - total / 9.0).abs() < 1e-11, "{terms:?} against {expected:?}");
            }
        }
    }

    #[test]
    fn the_jackknife_of_a_mean_is_its_usual_standard_error() {
        // The means of 1, 2 and 6 without each. Their variance is 7.
        assert!((jackknife(&[4.0, 3.5, 1.5]).unwrap() - (7.0_f64 / 3.0).sqrt()).abs() < 1e-14);
        assert_eq!(jackknife(&[4.0]), None);
    }
}
