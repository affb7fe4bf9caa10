//! Members that are trained in folds, so that every row has a prediction from outside its fold.

use ndarray::{Array2, ArrayView2, ArrayViewMut3, Axis};
use rayon::prelude::*;
use secateur_core::pick;
use secateur_core::tree::Tree;

use crate::{Block, Convergence, Draws, Error, Learner, Pool, Seed, Trainer};

/// Members that are each the mean of a pool: one model for each fold.
#[derive(Clone, Debug)]
pub struct Teams(pub Vec<Pool>);

/// One member: the mean of a model for each of the `folds`, trained on the rows outside it.
pub fn team(
    learner: &dyn Learner,
    trainer: &Trainer,
    folds: &[Vec<usize>],
    seed: Seed,
) -> Result<Pool, Error> {
    let draw = |fold: usize| {
        let mut counts = vec![1; trainer.samples.rows()];
        folds[fold].iter().for_each(|&row| counts[row] = 0);
        (Some(counts), seed.index(fold))
    };
    let draws = Draws { count: folds.len(), draw: &draw };
    trainer.check(learner, draws)?;
    Ok(Teams::of(trainer.pool(learner.train_folds(trainer, draws)?)))
}

impl Teams {
    /// The pool of one member, which is the mean of these models.
    pub fn of(models: Pool) -> Pool {
        Pool::new(models.inputs(), models.classes(), Box::new(Self(vec![models])))
    }

    /// The models of each member of a pool, if all are teams.
    pub fn all(pool: &Pool) -> Option<Vec<&Pool>> {
        let blocks: Option<Vec<&Self>> = pool.blocks().map(|block| block.downcast()).collect();
        Some(blocks?.into_iter().flat_map(|teams| &teams.0).collect())
    }
}

/// Rows by outputs: for each row, what the model that did not see it predicts.
pub fn out_of_fold(
    models: &Pool,
    inputs: ArrayView2<f64>,
    folds: &[Vec<usize>],
) -> Result<Array2<f64>, Error> {
    let predict = |(fold, rows): (usize, &Vec<usize>)| {
        models.subset(&[fold]).predict(inputs.select(Axis(0), rows).view())
    };
    let parts: Vec<_> = folds.par_iter().enumerate().map(predict).collect::<Result<_, _>>()?;
    let mut all = Array2::zeros((inputs.nrows(), models.classes().unwrap_or(1)));
    for (rows, part) in folds.iter().zip(parts) {
        for (&row, outputs) in rows.iter().zip(part.index_axis(Axis(0), 0).rows()) {
            all.row_mut(row).assign(&outputs);
        }
    }
    Ok(all)
}

impl Block for Teams {
    fn members(&self) -> usize {
        self.0.len()
    }

    fn predict(&self, inputs: ArrayView2<f64>, mut out: ArrayViewMut3<f64>) -> Result<(), Error> {
        for (models, mut out) in self.0.iter().zip(out.outer_iter_mut()) {
            models.predict(inputs)?.outer_iter().for_each(|outputs| out += &outputs);
            out /= models.len() as f64;
        }
        Ok(())
    }

    fn subset(&self, positions: &[usize]) -> Box<dyn Block> {
        Box::new(Self(pick(&self.0, positions)))
    }

    fn takes_raw_inputs(&self) -> bool {
        self.0.iter().flat_map(Pool::blocks).all(Block::takes_raw_inputs)
    }

    fn trees(&self, member: usize) -> Vec<&Tree> {
        self.0[member].trees().collect()
    }

    fn convergence(&self) -> Vec<Convergence> {
        self.0.iter().flat_map(Pool::convergence).collect()
    }
}
