//! Whether the predictions bear out a guess at which of their columns means which class.

use ndarray::{Array2, Axis};
use secateur_pruning::Predictions;

use super::clues::{correlation, spread};

/// For each class of the target, the predicted class that is taken for it, if any.
pub(super) type Pairing = [Option<usize>];

/// The members' mean vote on a sample of each class's rows.
pub(super) struct ClassEvidence {
    /// For each class of the target, rows x predicted classes.
    shares: Vec<Array2<f64>>,
    /// The mean share of each predicted class.
    means: Vec<f64>,
}

impl ClassEvidence {
    /// `truth` holds positions among `classes` classes.
    pub fn of(predictions: Predictions, truth: &[usize], classes: usize) -> Self {
        // A small part of one pass over a large table is evidence enough.
        let most_rows = ((truth.len() / 8).clamp(300, 4000) / classes).max(20);
        let members = predictions.members();
        let members: Vec<usize> = spread(members, (members / 4).clamp(16, 64)).collect();
        let mut rows_of = vec![Vec::new(); classes];
        truth.iter().enumerate().for_each(|(row, &class)| rows_of[class].push(row));
        let votes = |rows: &Vec<usize>| {
            let rows: Vec<usize> = spread(rows.len(), most_rows).map(|row| rows[row]).collect();
            let mut votes = Array2::zeros((rows.len(), predictions.classes().unwrap_or(0)));
            for &member in &members {
                for (place, &row) in rows.iter().enumerate() {
                    match predictions {
                        Predictions::Labels { labels, .. } => {
                            votes[[place, labels[[member, row]]]] += 1.0;
                        }
                        Predictions::Probabilities(cube) => {
                            for class in 0..cube.dim().2 {
                                votes[[place, class]] += cube[[member, row, class]];
                            }
                        }
                        Predictions::Values(_) => {}
                    }
                }
            }
            votes
        };
        let shares: Vec<Array2<f64>> = rows_of.iter().map(votes).collect();
        let rows: usize = shares.iter().map(Array2::nrows).sum();
        let sums = shares.iter().map(|shares| shares.sum_axis(Axis(0))).reduce(|a, b| a + b);
        let means = sums.into_iter().flatten().map(|sum| sum / rows as f64).collect();
        Self { shares, means }
    }

    /// How much more than usual each row votes for what is taken for its class.
    fn gains<'s>(&'s self, pairing: &'s Pairing) -> impl Iterator<Item = f64> + 's {
        self.shares.iter().zip(pairing).flat_map(|(shares, predicted)| {
            (0..shares.nrows())
                .map(|row| predicted.map_or(0.0, |p| shares[[row, p]] - self.means[p]))
        })
    }

    /// Positive if the members do better than chance under this pairing.
    pub fn support(&self, pairing: &Pairing) -> f64 {
        self.gains(pairing).sum()
    }

    /// Whether the members do clearly better under one pairing than under another.
    pub fn prefers(&self, pairing: &Pairing, other: &Pairing) -> bool {
        let changes = self.gains(pairing).zip(self.gains(other)).map(|(a, b)| a - b);
        let (sum, squares) =
            changes.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
        sum > 3.0 * f64::sqrt(squares)
    }

    /// Whether two classes would fit better if they changed places, which members that know nothing
    /// would show about once in `odds` tables.
    pub fn has_a_swap(&self, pairing: &Pairing, odds: f64) -> bool {
        let classes = pairing.len();
        let limit = (2.0 * libm::log(odds * (classes * classes / 2) as f64)).sqrt();
        let share = |class: usize, row: usize, of: usize| {
            pairing[of].map_or(0.0, |predicted| self.shares[class][[row, predicted]])
        };
        let (mut leads, mut is_first) = (Vec::new(), Vec::new());
        (0..classes).flat_map(|a| (0..a).map(move |b| (a, b))).any(|(a, b)| {
            leads.clear();
            is_first.clear();
            for class in [a, b] {
                let rows = 0..self.shares[class].nrows();
                leads.extend(rows.map(|row| share(class, row, a) - share(class, row, b)));
                is_first.resize(leads.len(), f64::from(class == a));
            }
            correlation(&leads, &is_first) * (leads.len() as f64).sqrt() < -limit
        })
    }

    /// For each predicted class, the target's class whose rows it stands out on, if no two claim
    /// the same.
    pub fn likeliest(&self) -> Option<Vec<Option<usize>>> {
        let mut meanings = vec![None; self.means.len()];
        for (class, shares) in self.shares.iter().enumerate() {
            let means = shares.mean_axis(Axis(0))?;
            let losses = means.iter().zip(&self.means).map(|(own, usual)| usual - own);
            if meanings[secateur_core::lowest(losses.enumerate())].replace(class).is_some() {
                return None;
            }
        }
        Some(meanings)
    }
}
