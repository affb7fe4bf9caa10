//! Lines on a pair of axes.

use std::ops::Range;

use plotters::prelude::{ChartBuilder, Circle, Color, Polygon, Ranged};

use super::axis::Axis;
use super::canvas::{Canvas, Drawn, GREY, INK, Pattern, Place, Point, Stroke, font, units};
use super::lettering::{LINE_HEIGHT, text_width, wrap};
use super::panels;

const MARKER: Stroke = Stroke { colour: GREY, width: 1.0, pattern: Pattern::Dashes(2.0, 3.0) };
const TICK: f64 = 4.0;

/// A named line. Points that are not finite are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(super) name: String,
    shape: Shape,
    errors: Vec<f64>,
    is_filled: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Line(Vec<Point>),
    Dots(Vec<Point>),
    Level(f64),
}

impl Series {
    /// A line through the points, which are in the order of x.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let shape = Shape::Line(points.into_iter().collect());
        Self { name: name.into(), shape, errors: Vec::new(), is_filled: false }
    }

    /// A cloud of dots, in any order.
    pub fn dots(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { shape: Shape::Dots(points.into_iter().collect()), ..Self::new(name, []) }
    }

    /// A grey horizontal line across the whole chart.
    pub fn level(name: impl Into<String>, y: f64) -> Self {
        Self { name: name.into(), shape: Shape::Level(y), errors: Vec::new(), is_filled: false }
    }

    /// Adds a band that reaches this far above and below each point.
    pub fn errors(mut self, errors: impl IntoIterator<Item = f64>) -> Self {
        self.errors = errors.into_iter().collect();
        self
    }

    /// Shades the area between the line and zero.
    pub fn filled(self) -> Self {
        Self { is_filled: true, ..self }
    }

    pub(super) fn is_dots(&self) -> bool {
        matches!(self.shape, Shape::Dots(_))
    }

    pub(super) fn is_level(&self) -> bool {
        matches!(self.shape, Shape::Level(_))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.points(&[0.0]).is_empty()
    }

    /// Each point's x, y and error. A level has one at each of `level_at`.
    fn points(&self, level_at: &[f64]) -> Vec<[f64; 3]> {
        let points = match &self.shape {
            Shape::Line(points) | Shape::Dots(points) => points.clone(),
            Shape::Level(y) => level_at.iter().map(|&x| (x, *y)).collect(),
        };
        let errors = self.errors.iter().copied().chain(std::iter::repeat(0.0));
        let points = points.into_iter().zip(errors).map(|((x, y), error)| [x, y, error]);
        points.filter(|point| point.iter().all(|value| value.is_finite())).collect()
    }
}

/// A line chart. The vertical axis is logarithmic, and says so, if the values span a wide ratio.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    title: String,
    x_label: String,
    y_label: String,
    pub(super) series: Vec<Series>,
    markers: Vec<f64>,
    focus: f64,
}

impl Chart {
    /// An empty chart with labelled axes.
    pub fn new(x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
        Self {
            title: String::new(),
            x_label: x_label.into(),
            y_label: y_label.into(),
            series: Vec::new(),
            markers: Vec::new(),
            focus: f64::NEG_INFINITY,
        }
    }

    /// Sets the title.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Adds a line.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Draws a dotted vertical line at `x`.
    pub fn marker(mut self, x: f64) -> Self {
        self.markers.push(x);
        self
    }

    /// Fits the top of the chart to the points from `x` on, so that a steep start does not flatten
    /// the rest.
    pub fn focus_from(mut self, x: f64) -> Self {
        self.focus = x;
        self
    }

    /// The chart with its legend, as a complete SVG file.
    pub fn to_svg(&self) -> String {
        panels(std::slice::from_ref(self), 1)
    }

    /// The title's lines in a panel of this width.
    pub(super) fn title_lines(&self, width: f64) -> Vec<String> {
        wrap(&self.title, 0.75 * width)
    }

    fn axes(&self) -> (Axis, Axis) {
        let points = self.series.iter().flat_map(|series| series.points(&[]));
        let xs: Vec<f64> = points.map(|[x, ..]| x).collect();
        let points = self.series.iter().flat_map(|series| series.points(&[f64::MAX]));
        let (focused, early): (Vec<_>, Vec<_>) = points.partition(|&[x, ..]| x >= self.focus);
        let top = focused.iter().map(|&[_, y, _]| y).reduce(f64::max);
        let early = early.iter().filter(|&&[_, y, _]| top.is_none_or(|top| y <= top));
        let shown: Vec<&[f64; 3]> = focused.iter().chain(early).collect();

        // A band may stretch the axis, but not so far that the lines are lost in it.
        let mut ys: Vec<f64> = shown.iter().map(|&&[_, y, _]| y).collect();
        let low = ys.iter().copied().fold(f64::INFINITY, f64::min);
        let high = ys.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let reach = (high - low) / 4.0;
        let floor = if low > 0.0 { (low - reach).max(low / 2.0) } else { low - reach };
        for &[_, y, error] in shown {
            ys.extend([(y - error).max(floor), (y + error).min(high + reach)]);
        }
        ys.extend(self.series.iter().any(|series| series.is_filled).then_some(0.0));
        let horizontal =
            if self.series.iter().any(Series::is_dots) { Axis::around } else { Axis::horizontal };
        (horizontal(&xs, &self.x_label), Axis::around(&ys, &self.y_label))
    }

    /// Draws the chart in a rectangle, with its title above that.
    pub(super) fn draw(
        &self,
        canvas: &Canvas,
        (x, top): Point,
        (width, height): Point,
        stroke_of: impl Fn(&str) -> Stroke,
    ) -> Drawn {
        let (horizontal, vertical) = self.axes();
        let (below, beside) = (3.0 * LINE_HEIGHT, 16.0);
        let y_label = wrap(&vertical.label, 1.25 * (height - below));
        let ticks = vertical.ticks.iter().map(|(_, text)| text_width(text));
        let left = LINE_HEIGHT * y_label.len() as f64 + ticks.fold(34.0, f64::max) + 14.0;

        // Plotters' own captions are of one line.
        let middle = x + left.midpoint(width - beside);
        for (i, line) in self.title_lines(width).iter().rev().enumerate() {
            canvas.text((middle, top - 11.0 - LINE_HEIGHT * i as f64), Place::Title, line)?;
        }
        canvas.text((middle, top + height - 16.0), Place::Middle, &horizontal.label)?;
        for (i, line) in y_label.iter().enumerate() {
            let point = (x + 11.0 + LINE_HEIGHT * i as f64, top + (height - below) / 2.0);
            canvas.text(point, Place::Upright, line)?;
        }

        let area = canvas.area((x, top), (width - beside, height));
        let mut chart = ChartBuilder::on(&area)
            .x_label_area_size(units(below))
            .y_label_area_size(units(left))
            .build_cartesian_2d(horizontal.clone(), vertical.clone())?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .bold_line_style(Stroke::GRID.style())
            .axis_style(Stroke::FRAME.style())
            .set_all_tick_mark_size(units(TICK))
            .label_style(font().color(&INK))
            .draw()?;

        let (plot, shown) = (chart.plotting_area(), vertical.range());
        for x in self
            .markers
            .iter()
            .map(|&x| horizontal.plotted(x))
            .filter(|x| (horizontal.range().start..=horizontal.range().end).contains(x))
        {
            MARKER.draw(plot, vec![(x, shown.start), (x, shown.end)])?;
        }
        for series in self.series.iter().filter(|series| !series.is_empty()) {
            let stroke = stroke_of(&series.name);
            let points = series.points(&[f64::MIN, f64::MAX]);
            if series.is_dots() {
                let place = |&[x, y, _]: &[f64; 3]| (horizontal.plotted(x), vertical.plotted(y));
                stroke.draw(plot, points.iter().map(place).collect())?;
                continue;
            }
            let shifted = |by: f64| {
                let place = |&[x, y, error]: &[f64; 3]| {
                    (horizontal.plotted(x), vertical.plotted(y + by * error))
                };
                with_crossings(points.iter().map(place), &shown)
            };
            if !series.errors.is_empty() {
                let mut outline = shifted(1.0);
                outline.extend(shifted(-1.0).into_iter().rev());
                plot.draw(&Polygon::new(outline, stroke.colour.mix(0.16)))?;
            }
            if series.is_filled {
                let mut outline = shifted(0.0);
                outline.extend([outline[outline.len() - 1], outline[0]].map(|(x, _)| (x, 0.0)));
                plot.draw(&Polygon::new(outline, stroke.colour.mix(0.25)))?;
            }
            for run in shifted(0.0).split(|&(_, y)| y < shown.start || y > shown.end) {
                match *run {
                    [] => {}
                    [point] => {
                        plot.draw(&Circle::new(point, units(3.0), stroke.colour.filled()))?
                    }
                    _ => stroke.draw(plot, run.to_vec())?,
                }
            }
        }
        Ok(())
    }
}

/// A line's points, and those at which it leaves or enters the range of y. Plotters does not clip:
/// it moves a point outside to the edge, which would bend the line.
fn with_crossings(points: impl Iterator<Item = Point>, range: &Range<f64>) -> Vec<Point> {
    let mut line: Vec<Point> = Vec::new();
    for (x, y) in points {
        if let Some(&(last_x, last_y)) = line.last() {
            let edges =
                if last_y < y { [range.start, range.end] } else { [range.end, range.start] };
            let crossed =
                edges.into_iter().filter(|&edge| last_y.min(y) < edge && edge < last_y.max(y));
            line.extend(
                crossed.map(|edge| (last_x + (x - last_x) * (edge - last_y) / (y - last_y), edge)),
            );
        }
        line.push((x, y));
    }
    line
}

#[cfg(test)]
mod tests {
    use super::with_crossings;

    #[test]
    fn a_line_keeps_its_slope_where_it_is_cut_off() {
        let line = with_crossings([(0.0, 4.0), (4.0, 0.0), (5.0, 1.5)].into_iter(), &(1.0..2.0));
        assert_eq!(line[..4], [(0.0, 4.0), (2.0, 2.0), (3.0, 1.0), (4.0, 0.0)]);
        assert_eq!((line.len(), line[4].1), (6, 1.0));
    }
}
