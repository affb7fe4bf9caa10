//! Fast small neural networks and trees, bagged, boosted and tuned.
