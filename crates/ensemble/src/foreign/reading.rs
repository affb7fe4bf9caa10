//! What the readers of the libraries' models share.

use anyhow::{Result, bail, ensure};
use secateur_pruning::MAX_CLASSES;

/// A model may have this many inputs.
pub(super) const MAX_INPUTS: usize = 1_000_000;

/// The scores that a file's trees add to: its `groups`.
#[derive(Clone, Copy)]
pub(super) struct TreeGroups {
    pub classes: Option<usize>,
    pub groups: usize,
}

impl TreeGroups {
    pub const NUMBER: Self = Self { classes: None, groups: 1 };
    pub const LOGIT: Self = Self { classes: Some(2), groups: 1 };

    pub fn softmax(count: usize) -> Result<Self> {
        let is_possible = (2..=MAX_CLASSES).contains(&count);
        ensure!(is_possible, "the model has {count} classes, but must have 2 to {MAX_CLASSES}");
        Ok(Self { classes: Some(count), groups: count })
    }

    /// Our score for a group, and its sign there. A softmax of two is the logit of their difference.
    pub fn score_of(self, group: usize) -> (usize, f64) {
        match (self.groups, group) {
            (2, 0) => (0, -1.0),
            (2, _) => (0, 1.0),
            _ => (group, 1.0),
        }
    }
}

/// The highest number that is at most `threshold` once it is rounded to single precision.
pub(super) fn single_precision_threshold(threshold: f64) -> f64 {
    let near = threshold as f32;
    let below = if f64::from(near) > threshold { near.next_down() } else { near };
    let halfway = (f64::from(below) + f64::from(below.next_up())) / 2.0;
    if !halfway.is_finite() {
        below.into()
    } else if halfway as f32 == below {
        halfway
    } else {
        halfway.next_down()
    }
}

/// Notes that a walk has come to a node, which a tree does only once.
pub(super) fn enter(is_entered: &mut [bool], node: usize) -> Result<()> {
    match is_entered.get_mut(node) {
        Some(is_entered @ false) => *is_entered = true,
        _ => bail!("its nodes do not form a tree"),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_precision_threshold_is_the_last_number_to_pass() {
        for threshold in [0.0, 0.1, -0.1, 1.5, 16_777_217.0, -1e-44, 3e38, f64::from(0.3f32)] {
            let passes = |cell: f64| f64::from(cell as f32) <= threshold;
            let last = single_precision_threshold(threshold);
            assert!(passes(last) && !passes(last.next_up()), "{threshold}");
        }
        assert_eq!(single_precision_threshold(f64::INFINITY), f64::INFINITY);
    }
}
