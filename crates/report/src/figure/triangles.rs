//! Draws of three shares that sum to 1, as a density on a triangle.

use std::collections::BTreeMap;

use plotters::style::Color;

use super::canvas::{BLUE, Canvas, Drawn, GREY, INK, Place, Point, Stroke};
use super::lettering::{LINE_HEIGHT, wrap};

const SIDE: f64 = 210.0;
const HEIGHT: f64 = 0.866 * SIDE;
const PANEL_WIDTH: f64 = 290.0;
/// The hexagons along a side.
const BINS: f64 = 26.0;

/// One panel of [`triangles`].
#[derive(Clone, Debug, PartialEq)]
pub struct Triangle {
    /// What stands above it.
    pub title: String,
    /// What stands at the left corner, the top and the right corner.
    pub corners: [String; 3],
    /// The shares of those corners in each draw.
    pub draws: Vec<[f64; 3]>,
}

/// Draws the triangles three to a row, as a complete SVG file. Lines part the regions in which each
/// share is the largest.
pub fn triangles(panels: &[Triangle]) -> String {
    let titles: Vec<_> = panels.iter().map(|panel| wrap(&panel.title, 0.9 * PANEL_WIDTH)).collect();
    let above = LINE_HEIGHT * (titles.iter().map(Vec::len).max().unwrap_or(0) + 2) as f64;
    let height = above + HEIGHT + 2.5 * LINE_HEIGHT;
    let columns = panels.len().clamp(1, 3);
    let size = (PANEL_WIDTH * columns as f64, height * panels.len().div_ceil(columns) as f64);
    Canvas::svg(size, |canvas| {
        for (i, (panel, title)) in panels.iter().zip(&titles).enumerate() {
            let x = PANEL_WIDTH * ((i % columns) as f64 + 0.5);
            let y = height * (i / columns) as f64 + above;
            for (line, text) in title.iter().rev().enumerate() {
                canvas.text((x, y - LINE_HEIGHT * (line as f64 + 2.0)), Place::Title, text)?;
            }
            panel.draw(canvas, (x, y))?;
        }
        Ok(())
    })
}

impl Triangle {
    fn draw(&self, canvas: &Canvas, (x, y): Point) -> Drawn {
        let at = |[left, top, right]: [f64; 3]| {
            (x + SIDE * (right - left) / 2.0, y + HEIGHT * (1.0 - top))
        };
        let mut counts: BTreeMap<[u8; 3], f64> = BTreeMap::new();
        for &draw in &self.draws {
            *counts.entry(nearest_bin(draw)).or_default() += 1.0;
        }
        let most = counts.values().copied().fold(0.0, f64::max);
        for (bin, count) in counts {
            let (x, y) = at(bin.map(|steps| f64::from(steps) / BINS));
            let (across, up) = (SIDE / BINS / 2.0, HEIGHT / BINS / 3.0);
            let corners =
                [(0.0, 2.0), (1.0, 1.0), (1.0, -1.0), (0.0, -2.0), (-1.0, -1.0), (-1.0, 1.0)];
            let shade = (100.0 * (count / most).sqrt()).ceil() / 100.0;
            canvas.shape(&corners.map(|(a, b)| (x + a * across, y + b * up)), BLUE.mix(shade))?;
        }

        let [left, top, right] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(at);
        canvas.line(&[left, top, right, left], Stroke::solid(INK, 0.8))?;
        for edge in [[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.5, 0.0, 0.5]] {
            canvas.line(&[at([1.0 / 3.0; 3]), at(edge)], Stroke::solid(GREY, 0.8))?;
        }
        canvas.text((left.0 - 20.0, left.1 + 14.0), Place::Start, &self.corners[0])?;
        canvas.text((top.0, top.1 - 13.0), Place::Middle, &self.corners[1])?;
        canvas.text((right.0 + 20.0, right.1 + 14.0), Place::End, &self.corners[2])
    }
}

/// Whole numbers of steps that sum to [`BINS`]: the share that rounds worst takes up the rest.
fn nearest_bin(shares: [f64; 3]) -> [u8; 3] {
    let mut steps = shares.map(|share| (BINS * share).round());
    let miss = |&i: &usize| (BINS * shares[i] - steps[i]).abs();
    let worst = (0..3).max_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(0);
    steps[worst] += BINS - steps.iter().sum::<f64>();
    steps.map(|steps| steps as u8)
}
