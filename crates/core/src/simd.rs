//! Loops that are compiled for each instruction set and chosen at run time.
//!
//! The choice changes the speed alone. A kernel keeps it so by fixing the order of its sums whatever
//! the width of the registers, and by fusing a multiply-add everywhere (pulp's `mul_add_f64s`, not
//! `mul_add_e_f64s`) or nowhere. Plain Rust loops need no care: the compiler neither reorders nor
//! fuses their arithmetic.

use std::sync::LazyLock;

use pulp::{Arch, WithSimd};

const VARIABLE: &str = "SECATEUR_SIMD";
const NAMES: [&str; 4] = ["avx512", "avx2", "neon", "portable"];

static CHOSEN: LazyLock<Result<InstructionSet, BadInstructionSet>> =
    LazyLock::new(|| match std::env::var_os(VARIABLE) {
        Some(name) if !name.is_empty() => InstructionSet::named(&name.to_string_lossy()),
        _ => Ok(InstructionSet::available()[0]),
    });

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    arch: Arch,
}

/// Why `SECATEUR_SIMD` cannot be obeyed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadInstructionSet {
    /// No instruction set has this name.
    #[error("{VARIABLE} is `{0}`, but must be unset or one of {names}", names = NAMES.join(", "))]
    Unknown(String),
    /// The processor lacks it.
    #[error("{VARIABLE} is `{0}`, which this processor lacks; it has {names}", names = available_names())]
    Lacking(String),
}

fn available_names() -> String {
    Vec::from_iter(InstructionSet::available().iter().map(|set| set.name)).join(", ")
}

impl InstructionSet {
    /// The one that `SECATEUR_SIMD` names, or else the fastest.
    ///
    /// A program calls this once to report a bad name. Kernels take the fastest in that case.
    pub fn chosen() -> Result<Self, BadInstructionSet> {
        CHOSEN.clone()
    }

    /// All that this processor has, the fastest first.
    pub fn available() -> Vec<Self> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
            #[cfg(target_arch = "aarch64")]
            ("neon", pulp::aarch64::Neon::try_new().map(Arch::Neon)),
            ("portable", Some(Arch::Scalar)),
        ];
        sets.into_iter().filter_map(|(name, arch)| Some(Self { name, arch: arch? })).collect()
    }

    fn named(name: &str) -> Result<Self, BadInstructionSet> {
        match Self::available().into_iter().find(|set| set.name == name) {
            Some(set) => Ok(set),
            None if NAMES.contains(&name) => Err(BadInstructionSet::Lacking(name.into())),
            None => Err(BadInstructionSet::Unknown(name.into())),
        }
    }

    /// Its name in `SECATEUR_SIMD`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Runs `kernel` with this instruction set.
    #[inline(always)]
    pub fn dispatch<K: WithSimd>(self, kernel: K) -> K::Output {
        self.arch.dispatch(kernel)
    }
}

/// Runs `kernel` with the [chosen](InstructionSet::chosen) instruction set.
#[inline(always)]
#[allow(clippy::disallowed_methods)]
pub fn dispatch<K: WithSimd>(kernel: K) -> K::Output {
    CHOSEN.as_ref().map_or_else(|_| Arch::new(), |set| set.arch).dispatch(kernel)
}

/// Runs plain loops with the chosen instruction set. Mark the closure `#[inline(always)]`, and
/// whatever it calls that should vectorise.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    dispatch(work)
}

/// The sum of `term` over `a` and the start of `b`, in sixteen lanes so that it vectorises.
#[inline(always)]
pub fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    const LANES: usize = 16;
    let ((a_chunks, a_tail), (b_chunks, b_tail)) =
        (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    let tail: f64 = a_tail.iter().zip(b_tail).map(|(&a, &b)| term(a, b)).sum();
    if a_chunks.is_empty() {
        return 0.0 + tail;
    }
    // Were the compiler to see how the lanes are summed, it would hold them in pairs.
    let lanes = std::hint::black_box(lanes);
    let quarter =
        |lane: usize| (lanes[lane] + lanes[lane + 8]) + (lanes[lane + 4] + lanes[lane + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3)) + tail
}

/// The sum of `values`, in the order of [`sum_pairs`].
#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value)
}

/// The dot product of `a` with the start of `b`.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}

/// Adds `scale` times `x` to `sum`.
#[inline(always)]
pub fn add_scaled(sum: &mut [f64], scale: f64, x: &[f64]) {
    for (sum, x) in sum.iter_mut().zip(x) {
        *sum += scale * x;
    }
}

/// Adds each of `terms`, a weight and a vector at least as long as `sum`, in turn.
#[inline(always)]
pub fn add_combination<'a>(sum: &mut [f64], terms: impl Iterator<Item = (f64, &'a [f64])> + Clone) {
    let done = add_chunks::<32>(sum, 0, &terms);
    let done = add_chunks::<16>(sum, done, &terms);
    let done = add_chunks::<4>(sum, done, &terms);
    add_chunks::<1>(sum, done, &terms);
}

/// Does the whole chunks of `N` numbers from `start` on, and returns where they end. A chunk stays
/// in registers while every vector is added to it.
#[inline(always)]
fn add_chunks<'a, const N: usize>(
    sum: &mut [f64],
    mut start: usize,
    terms: &(impl Iterator<Item = (f64, &'a [f64])> + Clone),
) -> usize {
    while let Some(chunk) = sum[start..].first_chunk_mut::<N>() {
        let mut lanes = *chunk;
        for (weight, vector) in terms.clone() {
            add_scaled(&mut lanes, weight, &vector[start..start + N]);
        }
        *chunk = lanes;
        start += N;
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_or_refused_with_the_choices() {
        for set in InstructionSet::available() {
            assert_eq!(InstructionSet::named(set.name()).unwrap().name(), set.name());
        }
        let refusal = |name| InstructionSet::named(name).unwrap_err().to_string();
        assert!(refusal("sse").ends_with("one of avx512, avx2, neon, portable"));
        let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
        assert!(refusal(foreign).contains("which this processor lacks; it has"));
    }

    #[test]
    fn sums_of_whole_numbers_are_exact_at_every_length() {
        for len in 0..70 {
            let values = Vec::from_iter((1..=len).map(f64::from));
            assert_eq!(sum(&values), f64::from(len * (len + 1) / 2));
            assert_eq!(dot(&values, &values), f64::from(len * (len + 1) * (2 * len + 1) / 6));
        }
    }
}
