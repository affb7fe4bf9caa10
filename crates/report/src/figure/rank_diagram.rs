//! Demšar's critical-difference diagram.

use super::canvas::{BLUE, Canvas, INK, Place, Stroke};
use super::lettering::text_width;

const THIN: Stroke = Stroke::solid(INK, 1.0);
const BAR: Stroke = Stroke::solid(BLUE, 4.0);
const AXIS_LENGTH: f64 = 440.0;
const AXIS_Y: f64 = 66.0;
const BAR_SPACING: f64 = 8.0;
const ROW_SPACING: f64 = 20.0;
/// How far the lines to the names, and the mean ranks written on them, reach beyond the axis.
const OVERHANG: f64 = 40.0;

/// Draws methods by mean rank, as a complete SVG file. The best, with the lowest rank, is on the
/// left. A bar joins each largest group whose ranks are within the critical difference.
pub fn rank_diagram(mean_ranks: &[(&str, f64)], critical_difference: f64) -> String {
    let mut methods = mean_ranks.to_vec();
    methods.sort_by(|a, b| a.1.total_cmp(&b.1));
    let ranks: Vec<f64> = methods.iter().map(|&(_, rank)| rank).collect();
    let (better, worse) = methods.split_at(methods.len().div_ceil(2));
    let room = |side: &[(&str, f64)]| {
        let widths = side.iter().map(|(name, _)| text_width(name));
        widths.fold(0.0, f64::max) + OVERHANG + 16.0
    };
    let last = methods.len().max(2);
    // With few data sets the critical difference is longer than the whole range of ranks.
    let unit = AXIS_LENGTH / ((last - 1) as f64).max(critical_difference);
    let left = room(better);
    let at = |rank: f64| left + unit * (rank - 1.0);
    let right = at(last as f64);

    let groups = groups(&ranks, critical_difference);
    let bar_y = |bar: usize| AXIS_Y + 12.0 + BAR_SPACING * bar as f64;
    let row_y = |row: usize| bar_y(groups.len()) + 14.0 + ROW_SPACING * row as f64;
    let end = at(1.0 + critical_difference);
    let size = ((right + room(worse)).max(end + 16.0), row_y(better.len()));

    Canvas::svg(size, |canvas| {
        canvas.line(
            &[(left, 22.0), (left, 30.0), (left, 26.0), (end, 26.0), (end, 22.0), (end, 30.0)],
            THIN,
        )?;
        let label = format!("Critical difference: {critical_difference:.2}");
        canvas.text((left, 12.0), Place::Start, &label)?;
        canvas.text((left - 14.0, AXIS_Y - 15.0), Place::End, "Rank")?;
        canvas.line(&[(left, AXIS_Y), (right, AXIS_Y)], THIN)?;
        for rank in (1..=last).step_by((22.0 / unit).ceil().max(1.0) as usize) {
            let x = at(rank as f64);
            canvas.line(&[(x, AXIS_Y - 6.0), (x, AXIS_Y)], THIN)?;
            canvas.text((x, AXIS_Y - 15.0), Place::Middle, &rank.to_string())?;
        }

        for (row, &(name, rank)) in better.iter().enumerate() {
            let (edge, y) = (left - OVERHANG, row_y(row));
            canvas.line(&[(at(rank), AXIS_Y), (at(rank), y), (edge, y)], THIN)?;
            canvas.text((edge - 6.0, y), Place::End, name)?;
            canvas.text((edge + 2.0, y - 8.0), Place::Start, &format!("{rank:.2}"))?;
        }
        for (row, &(name, rank)) in worse.iter().rev().enumerate() {
            let (edge, y) = (right + OVERHANG, row_y(row));
            canvas.line(&[(at(rank), AXIS_Y), (at(rank), y), (edge, y)], THIN)?;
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

/// The first and last position of each run of sorted ranks that is not part of a longer one.
fn groups(ranks: &[f64], critical_difference: f64) -> Vec<(usize, usize)> {
    let mut groups: Vec<(usize, usize)> = Vec::new();
    for (first, rank) in ranks.iter().enumerate() {
        let near = |&&other: &&f64| other - rank <= critical_difference;
        let last = first + ranks[first + 1..].iter().take_while(near).count();
        if last > first && groups.last().is_none_or(|&(_, covered)| last > covered) {
            groups.push((first, last));
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_the_longest_runs() {
        assert_eq!(groups(&[1.0, 1.5, 2.0, 2.9, 5.0], 1.0), [(0, 2), (2, 3)]);
        assert_eq!(groups(&[1.0, 2.0], 0.5), []);
    }
}
