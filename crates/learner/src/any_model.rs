//! Bagging for any linfa model.

use linfa::Dataset;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2, Axis, Ix1};
use rayon::prelude::*;
use secateur_core::pick;

use crate::builders::{bootstrap, rows_of};

/// Models of any kind, each fitted to a bootstrap sample.
///
/// Prune their [`predictions`](Self::predictions), and keep the chosen [`subset`](Self::subset).
#[derive(Clone, Debug)]
pub struct Bagged<M> {
    /// The fitted models.
    pub members: Vec<M>,
}

impl<M: Send> Bagged<M> {
    /// Fits `params` to the samples that [`bag`](crate::bag) draws for this seed, in parallel.
    pub fn fit<P, F, T, E>(
        params: &P,
        data: &Dataset<F, T, Ix1>,
        members: usize,
        seed: u64,
    ) -> Result<Self, E>
    where
        P: Fit<Array2<F>, Array1<T>, E, Object = M> + Sync,
        F: Clone + Sync,
        T: Clone + Sync,
        E: std::error::Error + From<linfa::Error> + Send,
    {
        if data.records.nrows() != data.targets.len() {
            return Err(
                linfa::Error::MismatchedShapes(data.records.nrows(), data.targets.len()).into()
            );
        }
        let member = |member| {
            let rows = rows_of(&bootstrap(data.targets.len(), seed, member));
            let weights = data.weights().map_or(Vec::new(), |weights| pick(weights, &rows));
            let sample = Dataset::new(
                data.records.select(Axis(0), &rows),
                data.targets.select(Axis(0), &rows),
            );
            params.fit(&sample.with_weights(weights.into()))
        };
        (0..members)
            .into_par_iter()
            .map(member)
            .collect::<Result<_, E>>()
            .map(|members| Bagged { members })
    }
}

impl<M> Bagged<M> {
    /// Members by rows.
    pub fn predictions<F, T: Clone + Default>(&self, inputs: &Array2<F>) -> Array2<T>
    where
        M: PredictInplace<Array2<F>, Array1<T>>,
    {
        let mut all = Array2::default((self.members.len(), inputs.nrows()));
        for (member, mut row) in self.members.iter().zip(all.rows_mut()) {
            let mut predictions = member.default_target(inputs);
            member.predict_inplace(inputs, &mut predictions);
            row.assign(&predictions);
        }
        all
    }

    /// The given members, in the given order.
    #[must_use]
    pub fn subset(&self, positions: &[usize]) -> Self
    where
        M: Clone,
    {
        Bagged { members: pick(&self.members, positions) }
    }
}
