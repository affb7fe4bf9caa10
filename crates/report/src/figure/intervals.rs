//! Effects with their intervals, one above the other.

use plotters::prelude::{ChartBuilder, Circle, Color, Rectangle};

use super::axis::Axis;
use super::canvas::{BLUE, Canvas, GREY, INK, Place, Stroke, font, units};
use super::lettering::{LINE_HEIGHT, text_width};

const WIDTH: f64 = 460.0;
const ROW: f64 = 22.0;
const MARGIN: f64 = 16.0;

/// One row of [`intervals`].
#[derive(Clone, Debug, PartialEq)]
pub struct Whisker {
    /// What it is about.
    pub name: String,
    /// The lower end of its line, the place of its dot, and the upper end.
    pub span: [f64; 3],
    /// The place of an open circle.
    pub circle: f64,
}

/// Draws the rows around a line at zero, as a complete SVG file. `band` is shaded.
pub fn intervals(rows: &[Whisker], label: &str, band: Option<[f64; 2]>) -> String {
    let values = rows.iter().flat_map(|row| row.span.into_iter().chain([row.circle]));
    let values: Vec<f64> = values
        .chain(band.into_iter().flatten())
        .chain([0.0])
        .filter(|value| value.is_finite())
        .collect();
    let axis = Axis::around(&values, label);
    let left = rows.iter().map(|row| text_width(&row.name)).fold(0.0, f64::max) + 2.0 * MARGIN;
    let width = WIDTH.max(text_width(&axis.label));
    let (count, below) = (rows.len() as f64, 3.0 * LINE_HEIGHT);
    let height = ROW * count + below;
    Canvas::svg((left + width + 2.0 * MARGIN, MARGIN + height), |canvas| {
        canvas.text((left + width / 2.0, height), Place::Middle, &axis.label)?;
        let area = canvas.area((left, MARGIN), (width, height));
        let mut chart = ChartBuilder::on(&area)
            .x_label_area_size(units(below))
            .build_cartesian_2d(axis.clone(), 0.0..count.max(1.0))?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .bold_line_style(Stroke::GRID.style())
            .axis_style(Stroke::FRAME.style())
            .set_all_tick_mark_size(units(4.0))
            .label_style(font().color(&INK))
            .draw()?;
        let plot = chart.plotting_area();
        if let Some([low, high]) = band.map(|band| band.map(|edge| axis.plotted(edge))) {
            plot.draw(&Rectangle::new([(low, 0.0), (high, count)], GREY.mix(0.16).filled()))?;
        }
        Stroke::FRAME.draw(plot, vec![(0.0, 0.0), (0.0, count)])?;
        for (i, Whisker { name, span, circle }) in rows.iter().enumerate() {
            let middle = i as f64 + 0.5;
            canvas.text((left - MARGIN / 2.0, MARGIN + ROW * middle), Place::End, name)?;
            let at = |value| (axis.plotted(value), count - middle);
            Stroke::solid(BLUE, 1.7).draw(plot, vec![at(span[0]), at(span[2])])?;
            plot.draw(&Circle::new(at(span[1]), units(3.5), BLUE.filled()))?;
            plot.draw(&Circle::new(at(*circle), units(4.5), Stroke::solid(INK, 1.0).style()))?;
        }
        Ok(())
    })
}
