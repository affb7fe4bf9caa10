//! GASEN (Zhou, Wu and Tang 2002), with the default operators of the GAOT toolbox that it used.

use std::rc::Rc;

use rand::distributions::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use secateur_core::lowest;
use secateur_core::simd::{sum, vectorised};
use serde::{Deserialize, Serialize};

use crate::pruner::{Pruner, Sizing, prefixes};
use crate::{Error, ErrorMatrix, Outcome, Problem, Rule};

/// Each rank is this much less likely to be selected than the one before.
const RANK_DECAY: f64 = 0.08;
const MAX_POPULATION: usize = 10_000;

/// Evolves one weight a member toward the lowest squared error of the weighted average, then
/// averages the members with the largest weights equally.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gasen {
    /// The number of weight vectors, from 2 to 10,000. The default is 80.
    pub population: usize,
    /// The number of generations. The default is 100.
    pub generations: usize,
}

impl Default for Gasen {
    fn default() -> Self {
        Self { population: 80, generations: 100 }
    }
}

impl Pruner for Gasen {
    fn sizing(&self) -> Sizing {
        Sizing::Prefix
    }

    fn check(&self) -> Result<(), Error> {
        if (2..=MAX_POPULATION).contains(&self.population) {
            return Ok(());
        }
        Err(Error::bad_option(
            "population",
            format!("{} is not from 2 to {MAX_POPULATION}", self.population),
        ))
    }

    fn prune(&self, problem: &Problem, sizes: &[usize], seed: u64) -> Result<Vec<Outcome>, Error> {
        let weights = self.evolve(problem, seed)?.genes;
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        Ok(prefixes(&order, sizes, Rule::Sum))
    }
}

impl Gasen {
    fn evolve(&self, problem: &Problem, seed: u64) -> Result<Individual, Error> {
        let matrix = problem.error_matrix()?;
        let mut breeder = Breeder { matrix, rng: ChaCha8Rng::seed_from_u64(seed), progress: 0.0 };
        let founders =
            (0..self.population).map(|_| problem.checkpoint().map(|()| breeder.founder()));
        let mut population: Vec<Individual> = founders.collect::<Result<_, _>>()?;
        let odds = std::iter::successors(Some(1.0), |odds| Some(odds * (1.0 - RANK_DECAY)));
        let ranks = WeightedIndex::new(odds.take(self.population)).expect("the odds are positive");
        for generation in 1..=self.generations {
            problem.checkpoint()?;
            breeder.progress = generation as f64 / self.generations as f64;
            population.sort_by(|a, b| a.error.total_cmp(&b.error));
            let mut next: Vec<Individual> = (0..self.population)
                .map(|_| population[breeder.rng.sample(&ranks)].clone())
                .collect();
            breeder.breed(&mut next);
            let worst = lowest(next.iter().map(|individual| -individual.error).enumerate());
            next[worst] = population.swap_remove(0);
            population = next;
        }
        let best = lowest(population.iter().map(|individual| individual.error).enumerate());
        Ok(population.swap_remove(best))
    }
}

#[derive(Clone)]
struct Individual {
    /// One weight a member, from 0 to 1.
    genes: Rc<[f64]>,
    /// The squared error with the weights scaled to sum to 1.
    error: f64,
}

#[derive(Clone, Copy)]
enum Crossover {
    Arithmetic,
    Heuristic,
    Simple,
}

#[derive(Clone, Copy)]
enum Mutation {
    Boundary,
    MultiNonUniform,
    NonUniform,
    Uniform,
}

const CROSSOVERS: [(Crossover, usize); 3] =
    [(Crossover::Arithmetic, 2), (Crossover::Heuristic, 2), (Crossover::Simple, 2)];
const MUTATIONS: [(Mutation, usize); 4] = [
    (Mutation::Boundary, 4),
    (Mutation::MultiNonUniform, 6),
    (Mutation::NonUniform, 4),
    (Mutation::Uniform, 4),
];

struct Breeder<'a> {
    matrix: &'a ErrorMatrix,
    rng: ChaCha8Rng,
    /// The share of the generations that is over.
    progress: f64,
}

impl Breeder<'_> {
    fn founder(&mut self) -> Individual {
        let genes = (0..self.matrix.members()).map(|_| self.uniform()).collect();
        self.score(genes)
    }

    fn score(&self, genes: Vec<f64>) -> Individual {
        let (form, total) = vectorised(
            #[inline(always)]
            || (self.matrix.quadratic_form(&genes), sum(&genes)),
        );
        let error = if total > 0.0 { form / (total * total) } else { f64::INFINITY };
        Individual { genes: genes.into(), error }
    }

    /// Applies each operator its number of times. Children replace their parents.
    fn breed(&mut self, population: &mut [Individual]) {
        for (crossover, times) in CROSSOVERS {
            for _ in 0..times {
                let (a, b) = (self.index(population.len()), self.index(population.len()));
                // Copies of one parent, which are common, could only change by rounding.
                if population[a].genes != population[b].genes
                    && let Some(children) = self.cross(crossover, &population[a], &population[b])
                {
                    [population[a], population[b]] = children.map(|genes| self.score(genes));
                }
            }
        }
        for (mutation, times) in MUTATIONS {
            for _ in 0..times {
                let parent = self.index(population.len());
                let genes = self.mutate(mutation, population[parent].genes.to_vec());
                population[parent] = self.score(genes);
            }
        }
    }

    fn cross(
        &mut self,
        crossover: Crossover,
        a: &Individual,
        b: &Individual,
    ) -> Option<[Vec<f64>; 2]> {
        let towards = |from: &Individual, to: &Individual, share: f64| -> Vec<f64> {
            from.genes.iter().zip(&*to.genes).map(|(from, to)| from + share * (to - from)).collect()
        };
        match crossover {
            Crossover::Arithmetic => {
                let share = self.uniform();
                Some([towards(a, b, share), towards(b, a, share)])
            }
            Crossover::Heuristic => {
                let (better, worse) = if b.error < a.error { (b, a) } else { (a, b) };
                let mut tries = (0..3).map(|_| towards(better, worse, -self.uniform()));
                let child =
                    tries.find(|genes| genes.iter().all(|gene| (0.0..=1.0).contains(gene)))?;
                Some([child, better.genes.to_vec()])
            }
            Crossover::Simple => {
                let cut = 1 + self.index((a.genes.len() - 1).max(1));
                let splice = |head: &Individual, tail: &Individual| {
                    [&head.genes[..cut], &tail.genes[cut..]].concat()
                };
                Some([splice(a, b), splice(b, a)])
            }
        }
    }

    fn mutate(&mut self, mutation: Mutation, mut genes: Vec<f64>) -> Vec<f64> {
        let at = self.index(genes.len());
        match mutation {
            Mutation::Boundary => genes[at] = self.bound(),
            Mutation::MultiNonUniform => {
                genes.iter_mut().for_each(|gene| *gene = self.nudged(*gene))
            }
            Mutation::NonUniform => genes[at] = self.nudged(genes[at]),
            Mutation::Uniform => genes[at] = self.uniform(),
        }
        genes
    }

    /// The gene moved toward a bound, by less as the generations pass.
    fn nudged(&mut self, gene: f64) -> f64 {
        let root = self.uniform() * (1.0 - self.progress);
        gene + root * root * root * (self.bound() - gene)
    }

    fn bound(&mut self) -> f64 {
        f64::from(self.rng.gen_bool(0.5))
    }

    fn uniform(&mut self) -> f64 {
        self.rng.gen_range(0.0..1.0)
    }

    fn index(&mut self, len: usize) -> usize {
        self.rng.gen_range(0..len as u32) as usize
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::{Predictions, Target};

    /// With uncorrelated errors the best weights are inversely proportional to the members' errors.
    #[test]
    fn nears_the_known_optimum() {
        let sizes = [1.0, 2.0, 3.0, 1.5, 4.0];
        let residuals = Array2::from_diag(&ndarray::arr1(&sizes));
        let problem =
            Problem::new(Predictions::Values(residuals.view()), Target::Values(&[0.0; 5])).unwrap();
        let optimum = 1.0 / problem.member_errors().iter().map(|error| 1.0 / error).sum::<f64>();
        for seed in 0..5 {
            let error = Gasen::default().evolve(&problem, seed).unwrap().error;
            assert!((1.0 - 1e-12..1.001).contains(&(error / optimum)), "{error} against {optimum}");
            let kept = &Gasen::default().prune(&problem, &[3], seed).unwrap()[0].selection.members;
            assert_eq!(kept, &[0, 3, 1]);
        }
    }
}
