//! Other libraries' models as members.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut3};
use secateur_core::pick;

use crate::builders::rows_of;
use crate::{Block, Draws, Error, Samples, Seed, Trainer};

/// What another library's code may fail with.
pub type ForeignError = Box<dyn std::error::Error + Send + Sync>;

/// What a foreign member says of some rows.
pub enum Answers {
    /// A number for each row.
    Values(Vec<f64>),
    /// A class for each row, from 0.
    Labels(Vec<usize>),
    /// Rows by classes.
    Probabilities(Array2<f64>),
}

type Predict = dyn Fn(ArrayView2<f64>) -> Result<Answers, ForeignError> + Send + Sync;

struct Foreign(Vec<Arc<Predict>>);

impl Trainer<'_, '_> {
    /// Trains any model on each draw. `fit` gets the draw's rows, each as often as it was drawn,
    /// and returns the function that predicts.
    ///
    /// Such members can be pruned and scored like our own, but not stored.
    pub fn foreign<P>(
        &self,
        draws: Draws,
        fit: impl Fn(&Samples, Seed) -> Result<P, ForeignError> + Sync,
    ) -> Result<Box<dyn Block>, Error>
    where
        P: Fn(ArrayView2<f64>) -> Result<Answers, ForeignError> + Send + Sync + 'static,
    {
        let members = self.each(draws, |counts, seed| {
            let member = match counts {
                Some(counts) => self.samples.with_rows(&rows_of(counts), |rows| fit(rows, seed)),
                None => fit(self.samples, seed),
            };
            Ok(Arc::new(member.map_err(Error::Foreign)?) as Arc<Predict>)
        })?;
        Ok(Box::new(Foreign(members)))
    }
}

impl Block for Foreign {
    fn members(&self) -> usize {
        self.0.len()
    }

    fn predict(&self, inputs: ArrayView2<f64>, mut out: ArrayViewMut3<f64>) -> Result<(), Error> {
        for (member, mut out) in self.0.iter().zip(out.outer_iter_mut()) {
            let (rows, outputs) = out.dim();
            match member(inputs).map_err(Error::Foreign)? {
                Answers::Values(values) if (values.len(), 1) == (rows, outputs) => {
                    out.column_mut(0).assign(&ndarray::aview1(&values));
                }
                Answers::Labels(labels)
                    if labels.len() == rows && labels.iter().all(|&label| label < outputs) =>
                {
                    labels.into_iter().enumerate().for_each(|cell| out[cell] = 1.0);
                }
                Answers::Probabilities(shares) if shares.dim() == out.dim() => out.assign(&shares),
                _ => return Err(Error::Answers { rows, outputs }),
            }
        }
        Ok(())
    }

    fn subset(&self, positions: &[usize]) -> Box<dyn Block> {
        Box::new(Self(pick(&self.0, positions)))
    }
}

impl fmt::Debug for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} foreign members", self.0.len())
    }
}
