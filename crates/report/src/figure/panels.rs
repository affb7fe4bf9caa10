//! Charts in a grid, under one legend.

use plotters::style::RGBColor;

use super::Chart;
use super::canvas::Pattern::{self, Dashes, Dots, Solid};
use super::canvas::{BLUE, Canvas, Drawn, GREY, INK, Place, Stroke, VERMILION};
use super::lettering::{LINE_HEIGHT, text_width};

/// Okabe and Ito's colours, which colour-blind readers can tell apart, without the faint yellow.
const COLOURS: [RGBColor; 7] = [
    INK,
    BLUE,
    VERMILION,
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
];
/// There is one pattern fewer than colours, so that 42 lines all differ.
const DASHES: [Pattern; 6] = [
    Dashes(6.0, 3.0),
    Solid,
    Dashes(2.5, 2.5),
    Dashes(12.0, 3.0),
    Dashes(4.0, 5.0),
    Dashes(18.0, 2.0),
];

const LEVEL: Stroke = Stroke::solid(GREY, 1.2);

const LEGEND_ROW: f64 = LINE_HEIGHT + 3.0;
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

    let widest_entry = listed.iter().map(|name| entry_width(name) + 2.0 * MARGIN);
    let width = widest_entry.fold(panel_width * columns as f64, f64::max);
    let legend = legend_rows(&listed, width);
    let panel_width = width / columns as f64;
    let mut height = MARGIN / 2.0 + LEGEND_ROW * legend.len() as f64;
    let mut corners = Vec::new();
    for row in charts.chunks(columns) {
        let title_lines = row.iter().map(|chart| chart.title_lines(panel_width).len());
        height += 8.0 + LINE_HEIGHT * title_lines.max().unwrap_or(0) as f64;
        corners.extend((0..row.len()).map(|column| (panel_width * column as f64, height)));
        height += panel_height;
    }
    Canvas::svg((width, height), |canvas| {
        draw_legend(canvas, &legend, width, stroke_of)?;
        charts.iter().zip(corners).try_for_each(|(chart, corner)| {
            chart.draw(canvas, corner, (panel_width, panel_height), stroke_of)
        })
    })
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
            Stroke { pattern: DASHES[levels % DASHES.len()], ..LEVEL }
        } else {
            let stroke = Stroke {
                colour: COLOURS[lines % COLOURS.len()],
                width: 1.7,
                pattern: if series.is_dots() { Dots } else { DASHES[lines % DASHES.len()] },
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

fn row_width(names: &[&str]) -> f64 {
    names.iter().map(|name| entry_width(name)).sum()
}

fn legend_rows<'a>(mut names: &'a [&'a str], width: f64) -> Vec<&'a [&'a str]> {
    let mut rows = Vec::new();
    while !names.is_empty() {
        let fits = |&count: &usize| row_width(&names[..count]) <= width - 2.0 * MARGIN;
        let (row, later) = names.split_at((2..=names.len()).take_while(fits).last().unwrap_or(1));
        rows.push(row);
        names = later;
    }
    rows
}

/// Plotters' own legend belongs to one chart, and covers part of it.
fn draw_legend(
    canvas: &Canvas,
    rows: &[&[&str]],
    width: f64,
    stroke_of: impl Fn(&str) -> Stroke,
) -> Drawn {
    for (number, row) in rows.iter().enumerate() {
        let y = MARGIN + LEGEND_ROW * number as f64;
        let mut x = (width - row_width(row)) / 2.0 + MARGIN;
        for name in *row {
            canvas.line(
                &[0.0, 0.5, 1.0].map(|along| (x + along * SAMPLE_LENGTH, y)),
                stroke_of(name),
            )?;
            canvas.text((x + SAMPLE_LENGTH + 6.0, y), Place::Start, name)?;
            x += entry_width(name);
        }
    }
    Ok(())
}
