//! Ensemble pruning methods that work on any members' predictions.
