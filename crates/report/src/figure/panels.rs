//! Charts in a grid, under one legend.

use super::Chart;
use super::canvas::{Canvas, INK, LINE_HEIGHT, Place, Stroke, text_width};

/// Okabe and Ito's colours, which colour-blind readers can tell apart, without the faint yellow.
const COLOURS: [&str; 7] = [INK, "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
/// There is one pattern fewer than colours, so that 42 lines all differ.
const DASHES: [&str; 6] = ["6 3", "none", "2 2", "8 2 2 2", "11 3", "4 2 1 2 1 2"];

const LEVEL: Stroke = Stroke::solid("#7b848d", 1.2);

const SAMPLE_LENGTH: f64 = 30.0;
const MARGIN: f64 = 12.0;

/// Draws the charts row by row in a grid of `columns`, as a complete SVG file.
///
/// Lines of one name have one colour and dash pattern in all panels, given in the order in which
/// the names first appear. A series without points takes its turn too, so that a name can keep its
/// style from figure to figure. The legend is above the panels, clear of the data.
pub fn panels(charts: &[Chart], columns: usize) -> String {
    let columns = columns.min(charts.len()).max(1);
    let (panel_width, panel_height) = match columns {
        1 => (600.0, 330.0),
        2 => (380.0, 225.0),
        3 => (300.0, 200.0),
        _ => (250.0, 175.0),
    };
    let strokes = strokes(charts);
    let stroke_of = |name: &str| {
        strokes.iter().find(|(known, _)| *known == name).map_or(LEVEL, |&(_, stroke)| stroke)
    };

    let mut listed: Vec<&str> = strokes.iter().map(|&(name, _)| name).collect();
    let drawn =
        || charts.iter().flat_map(|chart| &chart.series).filter(|series| !series.is_empty());
    listed.retain(|&name| drawn().any(|series| series.name == name));

    let mut canvas = Canvas::default();
    let widest_entry = listed.iter().map(|name| entry_width(name) + 2.0 * MARGIN);
    let width = widest_entry.fold(panel_width * columns as f64, f64::max);
    let mut y = legend(&mut canvas, &listed, width, stroke_of);
    let panel_width = width / columns as f64;
    for row in charts.chunks(columns) {
        let title_lines = row.iter().map(|chart| chart.title_lines(panel_width).len());
        y += 8.0 + LINE_HEIGHT * title_lines.max().unwrap_or(0) as f64;
        for (column, chart) in row.iter().enumerate() {
            let corner = (panel_width * column as f64, y);
            chart.draw(&mut canvas, corner, (panel_width, panel_height), stroke_of);
        }
        y += panel_height;
    }
    canvas.finish(width, y)
}

/// Each name with its style, in the order of first appearance.
fn strokes(charts: &[Chart]) -> Vec<(&str, Stroke)> {
    let mut strokes: Vec<(&str, Stroke)> = Vec::new();
    let (mut lines, mut levels) = (0, 0);
    for series in charts.iter().flat_map(|chart| &chart.series) {
        if strokes.iter().any(|(name, _)| *name == series.name) {
            continue;
        }
        let stroke = if series.is_level() {
            levels += 1;
            Stroke { dashes: DASHES[levels % DASHES.len()], ..LEVEL }
        } else {
            let stroke = Stroke {
                colour: COLOURS[lines % COLOURS.len()],
                width: 1.7,
                dashes: DASHES[lines % DASHES.len()],
            };
            lines += 1;
            stroke
        };
        strokes.push((&series.name, stroke));
    }
    strokes
}

fn entry_width(name: &str) -> f64 {
    SAMPLE_LENGTH + text_width(name) + 20.0
}

/// Draws the legend in centred rows, and returns its height.
fn legend(
    canvas: &mut Canvas,
    names: &[&str],
    width: f64,
    stroke_of: impl Fn(&str) -> Stroke,
) -> f64 {
    let row_width = |row: &[&str]| row.iter().map(|name| entry_width(name)).sum::<f64>();
    let mut y = MARGIN;
    let mut rest = names;
    while !rest.is_empty() {
        let fits = |&count: &usize| row_width(&rest[..count]) <= width - 2.0 * MARGIN;
        let count = (2..=rest.len()).take_while(fits).last().unwrap_or(1);
        let (row, later) = rest.split_at(count);
        let mut x = (width - row_width(row)) / 2.0 + MARGIN;
        for name in row {
            canvas.line(&[(x, y), (x + SAMPLE_LENGTH, y)], stroke_of(name));
            canvas.text((x + SAMPLE_LENGTH + 6.0, y), Place::Start, name);
            x += entry_width(name);
        }
        y += LINE_HEIGHT + 3.0;
        rest = later;
    }
    y - MARGIN / 2.0
}
