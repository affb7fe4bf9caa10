//! Sums and products of vectors that are held in lines.

use pulp::Simd;

use super::{LANES, Line, Part, Register, parts};

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[Line], b: &[Line]) -> f32 {
    line_sum(simd, &dot_by_lane(simd, a, b))
}

#[inline(always)]
pub(crate) fn dot_by_lane<S: Simd>(simd: S, a: &[Line], b: &[Line]) -> Line {
    let mut total = Line::ZERO;
    for (a, b) in a.iter().zip(b) {
        for part in parts(simd) {
            total.set(part, total.get(part).add_product(a.get(part), b.get(part)));
        }
    }
    total
}

/// `sum += factor * term`
#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(simd: S, sum: &mut [Line], factor: f32, term: &[Line]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        for part in parts(simd) {
            sum.set(part, sum.get(part).add_product(part.splat(factor), term.get(part)));
        }
    }
}

/// `out = base + factor * term`
#[inline(always)]
pub(crate) fn set_sum<S: Simd>(
    simd: S,
    out: &mut [Line],
    base: &[Line],
    factor: f32,
    term: &[Line],
) {
    for ((out, base), term) in out.iter_mut().zip(base).zip(term) {
        for part in parts(simd) {
            out.set(part, base.get(part).add_product(part.splat(factor), term.get(part)));
        }
    }
}

/// Adds the upper half of a line to the lower until one number is left.
#[inline(always)]
pub(crate) fn line_sum<S: Simd>(simd: S, line: &Line) -> f32 {
    add_parts(simd, line).sum()
}

/// The [`line_sum`] of up to sixteen lines, one to a lane.
///
/// Transposing while adding takes under half the work of summing each line by itself.
#[inline(always)]
pub(crate) fn line_sums<S: Simd, const N: usize>(simd: S, lines: &[Line; N]) -> Line {
    let mut sums = Line::ZERO;
    for (part, lines) in parts(simd).zip(lines.chunks(S::F32_LANES)) {
        let mut level = [part.splat(0.0); LANES];
        for (register, line) in level.iter_mut().zip(lines) {
            *register = add_parts(simd, line);
        }
        add_pairs::<S, 8>(&mut level);
        add_pairs::<S, 4>(&mut level);
        add_pairs::<S, 2>(&mut level);
        add_pairs::<S, 1>(&mut level);
        sums.set(part, level[0]);
    }
    sums
}

/// The steps of [`line_sum`] that leave one register.
#[inline(always)]
fn add_parts<S: Simd>(simd: S, line: &Line) -> Register<S> {
    let mut registers = [Part { simd, index: 0 }.splat(0.0); LANES];
    for part in parts(simd) {
        registers[part.index()] = line.get(part);
    }
    for half in [8, 4, 2, 1] {
        if half < Part::<S>::COUNT {
            for i in 0..half {
                registers[i] = registers[i] + registers[i + half];
            }
        }
    }
    registers[0]
}

#[inline(always)]
fn add_pairs<S: Simd, const DISTANCE: usize>(level: &mut [Register<S>; LANES]) {
    if const { DISTANCE < S::F32_LANES } {
        for i in 0..DISTANCE {
            level[i] = level[i].add_pairs::<DISTANCE>(level[i + DISTANCE]);
        }
    }
}

#[cfg(test)]
mod tests {
    use pulp::WithSimd;
    use rand::Rng;
    use secateur_core::Seed;
    use secateur_core::simd::InstructionSet;

    use super::*;

    struct Sums([Line; LANES]);

    impl WithSimd for Sums {
        type Output = [[f32; LANES]; 2];

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
            [self.0.map(|line| line_sum(simd, &line)), line_sums(simd, &self.0).0]
        }
    }

    #[test]
    fn every_instruction_set_sums_a_line_by_halves() {
        let mut rng = Seed::new(1).rng();
        let lines =
            [(); LANES].map(|()| Line(rng.r#gen::<[f32; LANES]>().map(|x| 1.0 / (x - 0.5))));
        let by_halves = lines.map(|Line(mut lanes)| {
            for half in [8, 4, 2, 1] {
                (0..half).for_each(|lane| lanes[lane] += lanes[lane + half]);
            }
            lanes[0]
        });
        for set in InstructionSet::available() {
            assert_eq!(set.dispatch(Sums(lines)), [by_halves; 2], "{}", set.name());
        }
    }
}
