//! Loops whose sums stay in registers.

use pulp::{Simd, WithSimd};

/// Splits `0..$width` into near-equal tiles of at most `$widest`, a constant up to 10, and runs
/// `$body` on each with its width as the constant `$T`.
macro_rules! for_each_tile {
    ($width:expr, $widest:expr, |$start:ident, $T:ident| $body:expr) => {{
        let (width, widest): (usize, usize) = ($width, $widest);
        let mut $start = 0;
        while $start < width {
            let left = width - $start;
            let tile = if left <= widest { left } else { left.div_ceil(2).min(widest) };
            for_each_tile!(@match tile, $widest, $T, $body, 1 2 3 4 5 6 7 8 9 10);
            $start += tile;
        }
    }};
    (@match $tile:ident, $widest:expr, $T:ident, $body:expr, $($size:literal)*) => {
        match $tile {
            $($size => if const { $size <= $widest } { const $T: usize = $size; $body })*
            _ => unreachable!("tiles are at most 10 wide"),
        }
    };
}
pub(crate) use for_each_tile;

/// Compiles `work` once as a function of its own, for the processor's instruction set.
///
/// Inlining every tile width into every caller would take minutes to compile, and gain nothing.
#[inline(always)]
pub(crate) fn outlined<S: Simd, R>(simd: S, mut work: impl FnMut() -> R) -> R {
    Outlined(&mut work).call(simd)
}

/// By reference, since a copy of the captures would wait for the stores that have just made them.
struct Outlined<'a, F>(&'a mut F);

impl<R, F: FnMut() -> R> Outlined<'_, F> {
    #[inline(never)]
    fn call<S: Simd>(self, simd: S) -> R {
        simd.vectorize(self)
    }
}

impl<R, F: FnMut() -> R> WithSimd for Outlined<'_, F> {
    type Output = R;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> R {
        (self.0)()
    }
}

/// `count` runs of `N` values, `stride` apart, with the bounds checked once and not in the hot loop.
#[inline(always)]
pub(crate) fn strided<V, const N: usize>(
    values: &[V],
    stride: usize,
    count: usize,
) -> impl Iterator<Item = &[V; N]> {
    if let Some(last) = count.checked_sub(1) {
        assert!(last.saturating_mul(stride).saturating_add(N) <= values.len());
    }
    // SAFETY: the last run ends within `values`, so all of them do.
    (0..count).map(move |run| unsafe { &*values.as_ptr().add(run * stride).cast::<[V; N]>() })
}
