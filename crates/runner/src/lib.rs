//! Trains ensembles, prunes them and shows the effect with sound statistics.

pub mod dataset;
