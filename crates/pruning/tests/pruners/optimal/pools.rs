//! The reference pools, and random ones.

use ndarray::{Array1, Array2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use secateur_core::maths::standard_normal;
use secateur_pruning::{Method, Outcome, Predictions, Problem, Target};
use serde_json::Value;

/// The members' residuals, which are their predictions of a target of zero.
pub struct Pool {
    pub residuals: Array2<f64>,
    pub zeros: Vec<f64>,
}

impl Pool {
    pub fn new(residuals: Array2<f64>) -> Self {
        Self { zeros: vec![0.0; residuals.ncols()], residuals }
    }

    pub fn reference(name: &str) -> Self {
        let mut reader = csv::Reader::from_path(format!("tests/pools/{name}.csv")).unwrap();
        let rows: Vec<Vec<f64>> = reader.deserialize().map(Result::unwrap).collect();
        Self::new(Array2::from_shape_fn((100, rows.len()), |(m, row)| {
            rows[row][m + 1] - rows[row][0]
        }))
    }

    pub fn corner(&self, members: usize, rows: usize) -> Self {
        Self::new(self.residuals.slice(s![..members, ..rows]).to_owned())
    }

    pub fn problem(&self) -> Problem<'_> {
        Problem::new(Predictions::Values(self.residuals.view()), Target::Values(&self.zeros))
            .unwrap()
    }

    pub fn prune(&self, options: Value, sizes: &[usize]) -> Vec<Outcome> {
        method(options).prune_sizes(&self.problem(), sizes, 1).unwrap()
    }

    pub fn error(&self, outcome: &Outcome) -> f64 {
        outcome.selection.error(&self.problem()).unwrap()
    }
}

pub fn method(options: Value) -> Method {
    serde_json::from_value(options).unwrap()
}

/// The shapes of pool that trouble a solver.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Biased,
    Independent,
    Singular,
    Copies,
    NearCopies,
    SmallIntegers,
    Orthogonal,
    SomeWild,
    MostWild,
    SomePerfect,
}

pub const SHAPES: [Shape; 10] = [
    Shape::Biased,
    Shape::Independent,
    Shape::Singular,
    Shape::Copies,
    Shape::NearCopies,
    Shape::SmallIntegers,
    Shape::Orthogonal,
    Shape::SomeWild,
    Shape::MostWild,
    Shape::SomePerfect,
];

pub fn random_pool(shape: Shape, members: usize, seed: u64) -> Pool {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let rows = if matches!(shape, Shape::Singular) { rng.gen_range(1..8) } else { members + 5 };
    let noise: Array2<f64> =
        Array2::from_shape_simple_fn((members, rows), || standard_normal(&mut rng));
    let bias: Array1<f64> = Array1::from_shape_simple_fn(rows, || standard_normal(&mut rng));
    let scaled = |scale: fn(usize) -> f64| {
        (&noise + &bias) * Array2::from_shape_fn((members, 1), |(m, _)| scale(m))
    };
    Pool::new(match shape {
        Shape::Biased | Shape::Singular => &noise + &bias / 2.0,
        Shape::Independent => noise,
        Shape::Copies => {
            (noise + bias).select(Axis(0), &Vec::from_iter((0..members).map(|m| m % 7)))
        }
        Shape::NearCopies => noise * 1e-4 + bias,
        Shape::SmallIntegers => noise.slice(s![.., ..5]).mapv(|x| (x + 0.3).round()),
        Shape::Orthogonal => Array2::eye(members),
        Shape::SomeWild => scaled(|m| if m % 5 == 0 { 1e4 } else { 1.0 }),
        Shape::MostWild => scaled(|m| if m % 3 == 0 { 1.0 } else { 1e6 }),
        Shape::SomePerfect => scaled(|m| f64::from(m % 4 != 0)),
    })
}
