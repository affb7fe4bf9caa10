//! Demšar's critical-difference diagram.

use super::canvas::{BLUE, Canvas, INK, Place, Stroke};
use super::lettering::text_width;

const THIN: Stroke = Stroke::solid(INK, 1.0);
const BAR: Stroke = Stroke::solid(BLUE, 4.0);
const AXIS_LENGTH: f64 = 440.0;

const BAR_SPACING: f64 = 8.0;
const ROW_SPACING: f64 = 20.0;
/// How far the lines to the names, and the mean ranks written on them, reach beyond the axis.
const OVERHANG: f64 = 40.0;

/// Draws methods by mean rank, as a complete SVG file. They come in order, the best first, and it is
/// on the left. A bar joins each largest run in which no two positions `differ`. A ruler shows the
/// critical difference, if the test has one.
pub fn rank_diagram(
    methods: &[(&str, f64)],
    critical_difference: Option<f64>,
    differ: impl Fn(usize, usize) -> bool,
) -> String {
    let ranks: Vec<f64> = methods.iter().map(|&(_, rank)| rank).collect();
    let (better, worse) = methods.split_at(methods.len().div_ceil(2));
    let room = |side: &[(&str, f64)]| {
        let widths = side.iter().map(|(name, _)| text_width(name));
        widths.fold(0.0, f64::max) + OVERHANG + 16.0
    };
    let last = methods.len().max(2);
    let axis_y = if critical_difference.is_some() { 66.0 } else { 28.0 };
    let ruler = critical_difference.unwrap_or(0.0);
    // With few data sets the critical difference is longer than the whole range of ranks.
    let unit = AXIS_LENGTH / ((last - 1) as f64).max(ruler);
    let left = room(better);
    let at = |rank: f64| left + unit * (rank - 1.0);
    let right = at(last as f64);

    let groups = groups(methods.len(), differ);
    let bar_y = |bar: usize| axis_y + 12.0 + BAR_SPACING * bar as f64;
    let row_y = |row: usize| bar_y(groups.len()) + 14.0 + ROW_SPACING * row as f64;
    let end = at(1.0 + ruler);
    let size = ((right + room(worse)).max(end + 16.0), row_y(better.len()));

    Canvas::svg(size, |canvas| {
        if critical_difference.is_some() {
            canvas.line(
                &[(left, 22.0), (left, 30.0), (left, 26.0), (end, 26.0), (end, 22.0), (end, 30.0)],
                THIN,
            )?;
            canvas.text((left, 12.0), Place::Start, &format!("Critical difference: {ruler:.2}"))?;
        }
        canvas.text((left - 14.0, axis_y - 15.0), Place::End, "Rank")?;
        canvas.line(&[(left, axis_y), (right, axis_y)], THIN)?;
        for rank in (1..=last).step_by((22.0 / unit).ceil().max(1.0) as usize) {
            let x = at(rank as f64);
            canvas.line(&[(x, axis_y - 6.0), (x, axis_y)], THIN)?;
            canvas.text((x, axis_y - 15.0), Place::Middle, &rank.to_string())?;
        }

        for (row, &(name, rank)) in better.iter().enumerate() {
            let (edge, y) = (left - OVERHANG, row_y(row));
            canvas.line(&[(at(rank), axis_y), (at(rank), y), (edge, y)], THIN)?;
            canvas.text((edge - 6.0, y), Place::End, name)?;
            canvas.text((edge + 2.0, y - 8.0), Place::Start, &format!("{rank:.2}"))?;
        }
        for (row, &(name, rank)) in worse.iter().rev().enumerate() {
            let (edge, y) = (right + OVERHANG, row_y(row));
            canvas.line(&[(at(rank), axis_y), (at(rank), y), (edge, y)], THIN)?;
            canvas.text((edge + 6.0, y), Place::Start, name)?;
            canvas.text((edge - 2.0, y - 8.0), Place::End, &format!("{rank:.2}"))?;
        }
        for (bar, &(first, last)) in groups.iter().enumerate() {
            let y = bar_y(bar);
            canvas.line(&[(at(ranks[first]) - 4.0, y), (at(ranks[last]) + 4.0, y)], BAR)?;
        }
        Ok(())
    })
}

/// The first and last position of each run without a difference that is not part of a longer one.
fn groups(count: usize, differ: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
    let (mut groups, mut last) = (Vec::new(), 0);
    for first in 0..count {
        let covered = last.max(first);
        let joins = |&next: &usize| (first..next).all(|member| !differ(member, next));
        last = covered + (covered + 1..count).take_while(joins).count();
        if last > covered {
            groups.push((first, last));
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::groups;

    #[test]
    fn groups_are_the_longest_runs() {
        let ranks = [1.0, 1.5, 2.0, 2.9, 5.0];
        assert_eq!(groups(5, |a, b| ranks[b] - ranks[a] > 1.0), [(0, 2), (2, 3)]);
        assert_eq!(groups(2, |_, _| true), []);
    }

    #[test]
    fn no_bar_joins_neighbours_that_differ() {
        assert_eq!(groups(4, |a, b| (a, b) == (1, 2)), [(0, 1), (2, 3)]);
    }
}
