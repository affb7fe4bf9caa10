//! Lines on a pair of axes.

use super::axis::Axis;
use super::canvas::{Canvas, INK, LINE_HEIGHT, Place, Point, Stroke, text_width, wrap};
use super::panels;

const FRAME: Stroke = Stroke::solid(INK, 0.8);
const GRID: Stroke = Stroke::solid("#e6e9ec", 0.8);
const MARKER: Stroke = Stroke { colour: "#7b848d", width: 1.0, dashes: "2 3" };
const TICK: f64 = 4.0;

/// A named line. Points that are not finite are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(super) name: String,
    shape: Shape,
    errors: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Line(Vec<Point>),
    Level(f64),
}

impl Series {
    /// A line through the points, which are in the order of x.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let shape = Shape::Line(points.into_iter().collect());
        Self { name: name.into(), shape, errors: Vec::new() }
    }

    /// A grey horizontal line across the whole chart.
    pub fn level(name: impl Into<String>, y: f64) -> Self {
        Self { name: name.into(), shape: Shape::Level(y), errors: Vec::new() }
    }

    /// Adds a band that reaches this far above and below each point.
    pub fn errors(mut self, errors: impl IntoIterator<Item = f64>) -> Self {
        self.errors = errors.into_iter().collect();
        self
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
            Shape::Line(points) => points.clone(),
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
    marker: Option<f64>,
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
            marker: None,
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
        self.marker = Some(x);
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
        (Axis::horizontal(&xs, &self.x_label), Axis::vertical(&ys, &self.y_label))
    }

    /// Draws the chart in a rectangle, with its title above that.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        (x, top): Point,
        (width, height): Point,
        stroke_of: impl Fn(&str) -> Stroke,
    ) {
        let (horizontal, vertical) = self.axes();
        let (right, bottom) = (x + width - 16.0, top + height - 3.0 * LINE_HEIGHT);
        let y_label = wrap(&vertical.label, 1.25 * (bottom - top));
        let ticks = vertical.ticks.iter().map(|(_, text)| text_width(text));
        let left = x + LINE_HEIGHT * y_label.len() as f64 + ticks.fold(34.0, f64::max) + 14.0;
        let across = |value| left + (right - left) * horizontal.position(value);
        let up = |value| bottom - (bottom - top) * vertical.position(value);

        let middle = left.midpoint(right);
        for (i, line) in self.title_lines(width).iter().rev().enumerate() {
            canvas.text((middle, top - 11.0 - LINE_HEIGHT * i as f64), Place::Title, line);
        }
        canvas.text((middle, bottom + 29.0), Place::Middle, &horizontal.label);
        for (i, line) in y_label.iter().enumerate() {
            let point = (x + 11.0 + LINE_HEIGHT * i as f64, top.midpoint(bottom));
            canvas.text(point, Place::Upright, line);
        }
        for (value, text) in &horizontal.ticks {
            let x = across(*value);
            canvas.line(&[(x, bottom), (x, bottom + TICK)], FRAME);
            canvas.text((x, bottom + 13.0), Place::Middle, text);
        }
        for (value, text) in &vertical.ticks {
            let y = up(*value);
            canvas.line(&[(left, y), (right, y)], GRID);
            canvas.line(&[(left - TICK, y), (left, y)], FRAME);
            canvas.text((left - TICK - 3.0, y), Place::End, text);
        }

        canvas.clipped((left, top), (right - left, bottom - top), |canvas| {
            if let Some(x) = self.marker.filter(|x| x.is_finite()).map(across) {
                canvas.line(&[(x, top), (x, bottom)], MARKER);
            }
            for series in self.series.iter().filter(|series| !series.is_empty()) {
                let stroke = stroke_of(&series.name);
                let points = series.points(&[f64::MIN, f64::MAX]);
                let shifted = |by: f64| -> Vec<Point> {
                    let place = |&[x, y, error]: &[f64; 3]| (across(x), up(y + by * error));
                    points.iter().map(place).collect()
                };
                if !series.errors.is_empty() {
                    let mut outline = shifted(1.0);
                    outline.extend(shifted(-1.0).into_iter().rev());
                    canvas.band(&outline, stroke.colour);
                }
                match shifted(0.0).as_slice() {
                    &[point] => canvas.dot(point, stroke.colour),
                    line => canvas.line(line, stroke),
                }
            }
        });
        canvas.line(&[(left, top), (left, bottom), (right, bottom)], FRAME);
    }
}
