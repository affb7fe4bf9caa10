//! Cutting rows into consecutive stretches of time.

use super::SplitError;

/// Each distinct time in order, with the number of earlier rows.
pub(super) fn moments(times: &[f64]) -> Vec<(usize, f64)> {
    let mut sorted = times.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut moments = Vec::from_iter(sorted.into_iter().enumerate());
    moments.dedup_by_key(|&mut (_, time)| time);
    moments
}

/// The times that have about these increasing shares of the rows before them. No part is empty.
pub(super) fn cuts(times: &[f64], shares: &[f64]) -> Result<Vec<f64>, SplitError> {
    let (moments, parts) = (moments(times), shares.len() + 1);
    if moments.len() < parts {
        return Err(SplitError::TooFew { parts, unit: "distinct times", found: moments.len() });
    }
    let mut last = 0;
    let cut = |(index, share): (usize, &f64)| {
        let miss = |moment: usize| (moments[moment].0 as f64 - share * times.len() as f64).abs();
        let latest = moments.len() - (shares.len() - index);
        last += 1;
        while last < latest && miss(last + 1) < miss(last) {
            last += 1;
        }
        moments[last].1
    };
    Ok(shares.iter().enumerate().map(cut).collect())
}

/// For each row, which of `parts` consecutive stretches of about equal size it is in.
pub(super) fn stretches(times: &[f64], parts: usize) -> Result<Vec<usize>, SplitError> {
    if times.len() < parts {
        return Err(SplitError::TooFew { parts, unit: "rows", found: times.len() });
    }
    let cuts = cuts(times, &Vec::from_iter((1..parts).map(|part| part as f64 / parts as f64)))?;
    Ok(times.iter().map(|time| cuts.partition_point(|cut| cut <= time)).collect())
}
