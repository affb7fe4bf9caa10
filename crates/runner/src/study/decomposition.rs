//! A decomposition of the error into squared bias, variance and covariance.
//!
//! Three running sums for each size and test row are enough, so memory does not grow with the
//! realisations. They are taken about the target, which keeps large targets from costing digits.

use std::convert::identity;

use anyhow::{Result, bail, ensure};
use ndarray::{ArrayView2, Axis};
use secateur_pruning::Target;

use secateur_core::maths::square;

use super::plan::{Entrant, Plan};
use super::stock::{Results, Stock};
use super::trial::Trial;
use super::{Scenario, Terms};

/// Sums over the realisations of one block, for one method.
#[derive(Clone)]
pub struct Sums {
    sizes: Vec<usize>,
    rows: usize,
    /// First how often each row was tested. Then, for each size, three runs of one sum a row: of
    /// the ensemble's residual, of its square, and of the members' mean squared residual.
    values: Vec<f64>,
}

impl Sums {
    pub fn new(plan: &Plan, scenario: &Scenario, entrant: &Entrant) -> Self {
        let manifest = plan.manifest;
        let (_, rows) = manifest.rows(scenario.dataset);
        Self::zeros(entrant.recipe.sizes(&manifest.variant(scenario).ensemble), rows)
    }

    fn zeros(sizes: Vec<usize>, rows: usize) -> Self {
        let values = vec![0.0; rows * (1 + 3 * sizes.len())];
        Self { sizes, rows, values }
    }

    /// Adds one realisation.
    pub fn add(&mut self, trial: &Trial) -> Result<()> {
        let Target::Values(target) = trial.test.target() else {
            bail!("a decomposition needs regression")
        };
        let outcomes = trial.select(&self.sizes)?;
        let subsets: Vec<_> =
            outcomes.into_iter().map(|outcome| outcome.selection.members).collect();
        let predictions = trial.test_outputs.outputs.index_axis(Axis(2), 0);
        self.add_subsets(&subsets, predictions, target, trial.tested);
        Ok(())
    }

    fn add_subsets(
        &mut self,
        subsets: &[Vec<usize>],
        predictions: ArrayView2<f64>,
        target: &[f64],
        tested: &[usize],
    ) {
        let (counts, by_size) = self.values.split_at_mut(self.rows);
        tested.iter().for_each(|&row| counts[row] += 1.0);
        // Over the members in `counted`: each row's sum of residuals, and of their squares.
        let mut totals = vec![(0.0, 0.0); target.len()];
        let mut counted: &[usize] = &[];
        for (subset, sums) in subsets.iter().zip(by_size.chunks_exact_mut(3 * self.rows)) {
            if !subset.starts_with(counted) {
                totals.fill((0.0, 0.0));
                counted = &[];
            }
            for &member in &subset[counted.len()..] {
                for ((total, prediction), truth) in
                    totals.iter_mut().zip(predictions.row(member)).zip(target)
                {
                    let residual = prediction - truth;
                    *total = (total.0 + residual, total.1 + residual * residual);
                }
            }
            counted = subset;
            let share = 1.0 / subset.len() as f64;
            for (&row, (residuals, squares)) in tested.iter().zip(&totals) {
                let residual = residuals * share;
                sums[row] += residual;
                sums[self.rows + row] += residual * residual;
                sums[2 * self.rows + row] += squares * share;
            }
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|value| value.to_le_bytes()).collect()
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
        let tested: Vec<_> = (0..self.rows).filter(|&row| counts[row] > 0.0).collect();
        let terms = |(&size, sums): (&usize, &[f64])| {
            let mean = |run: usize, of_mean: fn(f64) -> f64| {
                let of_row = |&row: &usize| of_mean(sums[run * self.rows + row] / counts[row]);
                tested.iter().map(of_row).sum::<f64>() / tested.len() as f64
            };
            let (squared_bias, error, member_error) =
                (mean(0, square), mean(1, identity), mean(2, identity));
            // The square of a mean of u residuals holds u squares and u (u - 1) products.
            let products = (size as f64 * error - member_error) / (size as f64 - 1.0);
            [error, squared_bias, member_error - squared_bias, products - squared_bias]
        };
        self.sizes.iter().zip(by_size.chunks_exact(3 * self.rows)).map(terms).collect()
    }
}

pub fn collect(stock: &Stock, results: &mut Results) -> Result<()> {
    let plan = stock.plan;
    for scenario in &plan.manifest.problems {
        let blocks = plan.units_of(scenario.dataset);
        for entrant in &plan.entrants {
            // Two passes, so that only one block is in memory at a time.
            let mut total = Sums::new(plan, scenario, entrant);
            for block in &blocks {
                total.merge(&stock.read(scenario, block, entrant)?, 1.0)?;
            }
            let mut without_each = Vec::new();
            for block in &blocks {
                let mut rest = total.clone();
                rest.merge(&stock.read(scenario, block, entrant)?, -1.0)?;
                without_each.push(rest.terms());
            }
            for (index, (&size, values)) in total.sizes.iter().zip(total.terms()).enumerate() {
                let se = |term: usize| {
                    jackknife(&Vec::from_iter(without_each.iter().map(|terms| terms[index][term])))
                };
                results.terms.push(Terms {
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
                });
            }
        }
    }
    Ok(())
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
        let mut sums = Sums::zeros(vec![2, 3, 4], 10);
        for realisation in 0..7 {
            let rows = tested(realisation);
            let truth: Vec<_> = rows.iter().map(|&row| target[row]).collect();
            sums.add_subsets(
                &subsets,
                predictions(realisation).select(Axis(1), &rows).view(),
                &truth,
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
