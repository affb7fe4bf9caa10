//! Dividing a node's rows between its children.

/// Moves the rows that pass to the front, keeps the order on both sides, and counts them.
/// `spare` is room for at least as many rows.
#[inline(always)]
pub fn partition(rows: &mut [u32], spare: &mut [u32], passes: impl Fn(u32) -> bool) -> usize {
    const STEP: usize = 8;
    let (whole, mut passed) = (rows.len() - rows.len() % STEP, 0);
    // Writing each row to both sides avoids a branch that cannot be predicted.
    for at in (0..whole).step_by(STEP) {
        let next: [u32; STEP] = std::array::from_fn(|step| rows[at..at + STEP][step]);
        // Within such short windows, the compiler drops the checks of bounds.
        let (front, back) = (&mut rows[passed..][..STEP], &mut spare[at - passed..][..STEP]);
        let mut more = 0;
        for (step, row) in next.into_iter().enumerate() {
            (front[more], back[step - more]) = (row, row);
            more += usize::from(passes(row));
        }
        passed += more;
    }
    for at in whole..rows.len() {
        let row = rows[at];
        (rows[passed], spare[at - passed]) = (row, row);
        passed += usize::from(passes(row));
    }
    let failed = rows.len() - passed;
    rows[passed..].copy_from_slice(&spare[..failed]);
    passed
}
