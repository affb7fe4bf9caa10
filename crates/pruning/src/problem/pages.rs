//! Room for a copy of all the predictions.

/// `len` zeros, on huge pages if they are many and Linux has any, as NumPy's arrays are.
///
/// On usual pages, the faults and lookups take a quarter of a selection from 100,000 rows.
pub(crate) fn zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    let zeros = vec![T::default(); len];
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = zeros.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes = size_of_val(&zeros[..]).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the range lies within the vector, and this advice changes none of its bytes.
            unsafe {
                libc::madvise(start.add(skipped).cast_mut().cast(), bytes, libc::MADV_HUGEPAGE)
            };
        }
    }
    zeros
}
