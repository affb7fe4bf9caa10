//! Lines on the heap.

use std::ops::{Deref, DerefMut};

use super::{LANES, Line, scalars_mut};

/// A fixed number of lines.
///
/// They lie in a plain allocation with room to spare. A `Vec<Line>` would ask for an aligned one,
/// which is slow enough to show in the time of a small fit.
pub(crate) struct Lines {
    numbers: Vec<f32>,
    /// The position in `numbers` of the first line.
    start: usize,
    len: usize,
}

impl Lines {
    pub fn zeros(len: usize) -> Self {
        let numbers = vec![0.0; len.saturating_add(1).saturating_mul(LANES)];
        let start = numbers.as_ptr().addr().wrapping_neg() % size_of::<Line>() / size_of::<f32>();
        Lines { numbers, start, len }
    }

    /// The numbers, followed by zeros to the end of their last line.
    pub fn padded(numbers: &[f32]) -> Self {
        let mut lines = Self::zeros(numbers.len().div_ceil(LANES));
        scalars_mut(&mut lines)[..numbers.len()].copy_from_slice(numbers);
        lines
    }
}

impl Deref for Lines {
    type Target = [Line];

    #[inline(always)]
    fn deref(&self) -> &[Line] {
        // SAFETY: `zeros` left room for `len` lines from an aligned `start`, and the numbers never move.
        unsafe {
            std::slice::from_raw_parts(self.numbers.as_ptr().add(self.start).cast(), self.len)
        }
    }
}

impl DerefMut for Lines {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Line] {
        // SAFETY: as above.
        unsafe {
            std::slice::from_raw_parts_mut(
                self.numbers.as_mut_ptr().add(self.start).cast(),
                self.len,
            )
        }
    }
}
