//! The problem that is relaxed.

use super::matrix::Matrix;

/// Minimise `xᵀ matrix x + 2 linearᵀ x + constant` over vectors `x` of zeros and `size` ones.
#[derive(Default)]
pub(crate) struct Quadratic {
    pub matrix: Matrix,
    pub linear: Vec<f64>,
    pub constant: f64,
    pub size: usize,
}

impl Quadratic {
    /// The problem with these entries, and no linear or constant term.
    pub fn new(members: usize, size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut quadratic = Self { linear: vec![0.0; members], size, ..Self::default() };
        // The solver's matrices have two more rows, and all must share one layout.
        quadratic.matrix.reset(members + 2);
        for i in 0..members {
            (quadratic.matrix[i][..members].iter_mut().enumerate())
                .for_each(|(j, slot)| *slot = entry(i, j));
        }
        quadratic
    }

    pub fn members(&self) -> usize {
        self.linear.len()
    }

    /// What is left when the members `taken` are in, those `free` undecided, and the rest out.
    pub fn restrict(&self, taken: &[usize], free: &[usize]) -> Self {
        let pull =
            |&i: &usize| self.linear[i] + taken.iter().map(|&j| self.matrix[i][j]).sum::<f64>();
        Self {
            linear: free.iter().map(pull).collect(),
            constant: self.constant + taken.iter().map(|i| pull(i) + self.linear[*i]).sum::<f64>(),
            ..Self::new(free.len(), self.size - taken.len(), |i, j| self.matrix[free[i]][free[j]])
        }
    }
}
