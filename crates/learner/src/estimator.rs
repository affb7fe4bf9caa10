//! Our learners as linfa estimators.

use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2, ArrayBase, ArrayView1, Axis, Data, Ix1, Ix2};
use secateur_core::lowest;

use crate::{Error, Learner, Pool, Samples, Target, bag, single};

/// A [`Learner`] with linfa's `Fit`: regression for `f64` targets, classification for `usize` ones.
///
/// ```
/// use linfa::prelude::*;
/// use secateur_learner::{Estimator, Generator, NetworkParams};
///
/// let (inputs, targets) = Generator::Friedman1.draw(200, 1.0, 1);
/// let data = Dataset::new(inputs, ndarray::Array1::from(targets));
/// let model = Estimator::new(NetworkParams::default()).bagged(10).fit(&data)?;
/// assert!(model.predict(&data).r2(&data)? > 0.8);
/// # Ok::<(), secateur_learner::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimator<L> {
    learner: L,
    members: Option<usize>,
    seed: u64,
}

impl<L> Estimator<L> {
    /// One member on all the rows, with seed 0.
    pub fn new(learner: L) -> Self {
        Estimator { learner, members: None, seed: 0 }
    }

    /// The mean of this many bagged members instead.
    #[must_use]
    pub fn bagged(self, members: usize) -> Self {
        Estimator { members: Some(members), ..self }
    }

    /// Another seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Estimator { seed, ..self }
    }
}

/// A type of target: `f64` for regression, or `usize` for classes counted from 0.
pub trait Response: Copy + Default {
    #[doc(hidden)]
    fn target(all: &[Self]) -> Target<'_>;
    #[doc(hidden)]
    fn from_outputs(outputs: ArrayView1<f64>) -> Self;
}

impl Response for f64 {
    fn target(all: &[f64]) -> Target<'_> {
        Target::Values(all)
    }

    fn from_outputs(outputs: ArrayView1<f64>) -> f64 {
        outputs[0]
    }
}

impl Response for usize {
    fn target(labels: &[usize]) -> Target<'_> {
        let highest = labels.iter().copied().fold(1, usize::max);
        Target::Classes { labels, count: highest.saturating_add(1) }
    }

    fn from_outputs(outputs: ArrayView1<f64>) -> usize {
        lowest(outputs.iter().map(|share| -share).enumerate())
    }
}

/// A fitted [`Estimator`], with linfa's `Predict`.
///
/// That trait cannot fail, so it panics on inputs that [`Self::outputs`] refuses.
#[derive(Clone, Debug)]
pub struct Fitted<T> {
    pool: Pool,
    response: std::marker::PhantomData<T>,
}

impl<T> Fitted<T> {
    /// The members.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Rows by outputs: the members' mean value, or their mean probability of each class.
    pub fn outputs(
        &self,
        inputs: &ArrayBase<impl Data<Elem = f64>, Ix2>,
    ) -> Result<Array2<f64>, Error> {
        Ok(self.pool.predict(inputs.view())?.sum_axis(Axis(0)) / self.pool.len() as f64)
    }
}

impl<L: Learner, R, T> Fit<ArrayBase<R, Ix2>, ArrayBase<T, Ix1>, Error> for Estimator<L>
where
    R: Data<Elem = f64>,
    T: Data<Elem: Response>,
{
    type Object = Fitted<T::Elem>;

    fn fit(
        &self,
        data: &DatasetBase<ArrayBase<R, Ix2>, ArrayBase<T, Ix1>>,
    ) -> Result<Self::Object, Error> {
        if data.weights().is_some() {
            return Err(Error::Unsupported {
                method: "an estimator",
                needs: "rows without weights",
            });
        }
        let targets = data.targets.to_vec();
        let samples = Samples::new(data.records.view(), Response::target(&targets))?;
        let pool = match self.members {
            None => single(&self.learner, &samples, self.seed)?,
            Some(members) => bag(&self.learner, &samples, members, self.seed)?,
        };
        Ok(Fitted { pool, response: std::marker::PhantomData })
    }
}

impl<R: Data<Elem = f64>, T: Response> PredictInplace<ArrayBase<R, Ix2>, Array1<T>> for Fitted<T> {
    fn predict_inplace(&self, inputs: &ArrayBase<R, Ix2>, targets: &mut Array1<T>) {
        let outputs = self.outputs(inputs).unwrap_or_else(|error| panic!("{error}"));
        *targets = outputs.map_axis(Axis(1), T::from_outputs);
    }

    fn default_target(&self, inputs: &ArrayBase<R, Ix2>) -> Array1<T> {
        Array1::default(inputs.nrows())
    }
}
