//! Paired and rank tests for comparing learning methods.
