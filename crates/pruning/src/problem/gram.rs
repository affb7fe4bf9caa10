//! Sums over a block of rows of the products of two members' residuals.
//!
//! Each sum runs through the rows in order with fused multiply-adds, so it has the same bits on any
//! processor and for any layout of the predictions. The kernels of matrix libraries do not.

// The tile indexes several fixed-size arrays at once, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use pulp::{Simd, WithSimd};
use secateur_core::simd::dispatch;

/// The members in a panel: a cache line, and the widest register.
const PANEL: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f64; PANEL]);

/// Members x rows, in panels of members that lie row after row.
#[derive(Default)]
pub(crate) struct ResidualBlock {
    lines: Vec<Line>,
    members: usize,
    rows: usize,
}

impl ResidualBlock {
    /// Takes this shape. Every member, or every row, must then be set.
    pub fn reshape(&mut self, members: usize, rows: usize) {
        (self.members, self.rows) = (members, rows);
        self.lines.resize(members.div_ceil(PANEL) * self.stride(), Line::default());
    }

    /// Odd, so that the lines of one row do not compete for one set of the cache.
    #[inline(always)]
    fn stride(&self) -> usize {
        self.rows | 1
    }

    #[inline(always)]
    fn panel(&self, member: usize) -> &[Line] {
        &self.lines[member / PANEL * self.stride()..][..self.rows]
    }

    #[inline(always)]
    pub fn set_member(&mut self, member: usize, values: impl IntoIterator<Item = f64>) {
        let first = member / PANEL * self.stride();
        for (line, value) in self.lines[first..][..self.rows].iter_mut().zip(values) {
            line.0[member % PANEL] = value;
        }
    }

    /// Sets a row to each member's value less `target`.
    #[inline(always)]
    pub fn set_row(&mut self, row: usize, values: &[f64], target: f64) {
        let (stride, (panels, rest)) = (self.stride(), values.as_chunks::<PANEL>());
        // A line is read whole before any of it is written, or the compiler would not vectorise it.
        for (panel, mut line) in panels.iter().copied().enumerate() {
            line.iter_mut().for_each(|value| *value -= target);
            self.lines[panel * stride + row] = Line(line);
        }
        for (lane, value) in rest.iter().enumerate() {
            self.lines[panels.len() * stride + row].0[lane] = value - target;
        }
    }

    /// Adds the products of each member of `other` with each of these, to `other`'s members x these.
    pub fn add_products_with(&self, other: &ResidualBlock, sums: &mut [f64]) {
        dispatch(Products { along: self, down: other, is_symmetric: false, sums });
    }

    /// Adds the members' products with one another. Entries below the diagonal are void.
    pub fn add_own_products(&self, sums: &mut [f64]) {
        dispatch(Products { along: self, down: self, is_symmetric: true, sums });
    }
}

struct Products<'a> {
    along: &'a ResidualBlock,
    down: &'a ResidualBlock,
    is_symmetric: bool,
    sums: &'a mut [f64],
}

impl WithSimd for Products<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { S::REGISTER_COUNT >= 32 } && self.down.members > 4 {
            self.add::<S, 8>(simd)
        } else {
            self.add::<S, 4>(simd)
        }
    }
}

impl Products<'_> {
    #[inline(always)]
    fn add<S: Simd, const HEIGHT: usize>(mut self, simd: S) {
        let (members, lanes) = (self.along.members, S::F64_LANES);
        for left in (0..members).step_by(3 * lanes) {
            let end = members.min(left + 3 * lanes);
            for top in (0..if self.is_symmetric { end } else { self.down.members }).step_by(HEIGHT)
            {
                let left = if self.is_symmetric { left.max(top) } else { left };
                match (end - left).div_ceil(lanes) {
                    1 => self.tile::<S, HEIGHT, 1>(simd, top, left),
                    2 => self.tile::<S, HEIGHT, 2>(simd, top, left),
                    _ => self.tile::<S, HEIGHT, 3>(simd, top, left),
                }
            }
        }
    }

    /// `HEIGHT` members by `WIDTH` registers of members, whose sums stay in registers.
    #[inline(always)]
    fn tile<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &mut self,
        simd: S,
        top: usize,
        left: usize,
    ) {
        let (down, first) = (self.down.panel(top), top % PANEL / HEIGHT * HEIGHT);
        let (mut panels, mut registers) = ([down; WIDTH], [0; WIDTH]);
        for w in 0..WIDTH {
            let member = left + w * S::F64_LANES;
            panels[w] = &self.along.panel(member)[..down.len()];
            registers[w] = member % PANEL / S::F64_LANES;
        }
        let mut tile = [[simd.splat_f64s(0.0); WIDTH]; HEIGHT];
        for row in 0..down.len() {
            let mut along = [simd.splat_f64s(0.0); WIDTH];
            for w in 0..WIDTH {
                along[w] = S::as_simd_f64s(&panels[w][row].0).0[registers[w]];
            }
            for h in 0..HEIGHT {
                let factor = simd.splat_f64s(down[row].0[first + h]);
                for w in 0..WIDTH {
                    tile[h][w] = simd.mul_add_f64s(along[w], factor, tile[h][w]);
                }
            }
        }
        // What sticks out beyond the last members is left out.
        let rows = self.sums.chunks_exact_mut(self.along.members).skip(top);
        for (sums, products) in rows.zip(&{ tile }) {
            let products: &[f64] = bytemuck::cast_slice(products);
            match sums.get_mut(left..left + products.len()) {
                Some(sums) => add(sums, products),
                None => add(&mut sums[left..], products),
            }
        }
    }
}

#[inline(always)]
fn add(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

#[cfg(test)]
mod tests {
    use secateur_core::simd::InstructionSet;

    use super::*;

    #[test]
    fn every_shape_and_instruction_set_gives_the_plain_fused_sums() {
        let entry = |member: usize, row: usize| 1.0 / (1 + (member * 31 + row * row) % 11) as f64;
        let plain =
            |i, j| 1.0 + (0..7).fold(0.0, |sum, row| entry(i, row).mul_add(entry(j, row), sum));
        let (mut along, mut down) = (ResidualBlock::default(), ResidualBlock::default());
        for (members, set) in (1..60)
            .rev()
            .flat_map(|n| InstructionSet::available().into_iter().map(move |set| (n, set)))
        {
            let others = members % 13 + 1;
            along.reshape(members, 7);
            down.reshape(others, 7);
            (0..7).for_each(|row| {
                along.set_row(row, &Vec::from_iter((0..members).map(|i| entry(i, row))), 0.0)
            });
            (0..others).for_each(|i| down.set_member(i, (0..7).map(|row| entry(i, row))));
            for (down, is_symmetric) in [(&along, true), (&down, false)] {
                let mut sums = vec![1.0; down.members * members];
                set.dispatch(Products { along: &along, down, is_symmetric, sums: &mut sums });
                for (i, j) in (0..down.members).flat_map(|i| (0..members).map(move |j| (i, j))) {
                    assert!(is_symmetric && j < i || sums[i * members + j] == plain(i, j));
                }
            }
        }
    }
}
