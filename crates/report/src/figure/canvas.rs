//! The surface that plotters draws a figure on, measured in pixels.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::lettering::FONT_SIZE;
use crate::render::one_line;

/// Pixels from the left and from the top.
pub(super) type Point = (f64, f64);
/// What drawing returns. Drawing into memory does not fail.
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) const INK: RGBColor = RGBColor(0x1c, 0x21, 0x26);
pub(super) const GREY: RGBColor = RGBColor(0x7b, 0x84, 0x8d);
pub(super) const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xb2);
pub(super) const VERMILION: RGBColor = RGBColor(0xd5, 0x5e, 0x00);

/// Plotters has whole coordinates only, which would make curves ragged. So it draws this many
/// times too large, and the SVG's own size shrinks that.
const UNITS_IN_A_PIXEL: f64 = 10.0;
/// Plotters divides a font's size by this.
const FONT_FACTOR: f64 = 1.24;

/// A length in pixels, in plotters' units.
pub(super) fn units(pixels: f64) -> i32 {
    (UNITS_IN_A_PIXEL * pixels).round() as i32
}

fn position((x, y): Point) -> (i32, i32) {
    (units(x), units(y))
}

pub(super) fn font() -> FontDesc<'static> {
    ("Helvetica, Arial, sans-serif", UNITS_IN_A_PIXEL * FONT_SIZE * FONT_FACTOR).into_font()
}

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub colour: RGBColor,
    pub width: f64,
    pub pattern: Pattern,
}

#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Solid,
    /// The length of a dash and of a gap.
    Dashes(f64, f64),
    /// A dot at each point, and no line.
    Dots,
}

impl Stroke {
    pub const FRAME: Self = Self::solid(INK, 0.8);
    pub const GRID: Self = Self::solid(RGBColor(0xe6, 0xe9, 0xec), 0.8);

    pub const fn solid(colour: RGBColor, width: f64) -> Self {
        Self { colour, width, pattern: Pattern::Solid }
    }

    pub fn style(self) -> ShapeStyle {
        self.colour.stroke_width(units(self.width) as u32)
    }

    /// Draws a line in the coordinates of `area`.
    pub fn draw<C: CoordTranslate<From: Clone>>(
        self,
        area: &DrawingArea<SVGBackend, C>,
        points: Vec<C::From>,
    ) -> Drawn {
        match self.pattern {
            Pattern::Dashes(dash, gap) => {
                area.draw(&DashedPathElement::new(points, units(dash), units(gap), self.style()))
            }
            Pattern::Solid => area.draw(&PathElement::new(points, self.style())),
            Pattern::Dots => points.into_iter().try_for_each(|point| {
                // The first cloud is in ink, and the others must show on top of it.
                let opacity = if self.colour == INK { 0.18 } else { 0.9 };
                area.draw(&Circle::new(point, units(2.0), self.colour.mix(opacity).filled()))
            }),
        }
    }
}

/// How text lies at its point, which is always half way up the letters.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Start,
    Middle,
    End,
    /// Centred and bold.
    Title,
    /// Centred, and running upwards.
    Upright,
}

pub(super) struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

impl<'a> Canvas<'a> {
    /// A complete SVG file of this size, with what `draw` puts on it.
    pub fn svg((width, height): Point, draw: impl FnOnce(&Canvas) -> Drawn) -> String {
        let (width, height) = (width.ceil(), height.ceil());
        let size = (units(width) as u32, units(height) as u32);
        let mut drawing = String::new();
        let canvas = Canvas(SVGBackend::with_string(&mut drawing, size).into_drawing_area());
        canvas.0.fill(&WHITE).and_then(|()| draw(&canvas)).expect("memory takes any drawing");
        drop(canvas);

        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {} {}\" stroke-linejoin=\"round\">\n",
            size.0, size.1
        );
        // Plotters puts line breaks around each text, which editors of drawings show as spaces.
        for line in drawing.lines().skip(1) {
            svg += &line.replace(" opacity=\"1\"", "");
            if line.starts_with('<') && !line.starts_with("<text") {
                svg.push('\n');
            }
        }
        svg
    }

    /// A rectangle to build a chart on.
    pub fn area(&self, corner: Point, size: Point) -> DrawingArea<SVGBackend<'a>, Shift> {
        self.0.clone().shrink(position(corner), position(size))
    }

    pub fn line(&self, points: &[Point], stroke: Stroke) -> Drawn {
        stroke.draw(&self.0, points.iter().copied().map(position).collect())
    }

    pub fn shape(&self, corners: &[Point], colour: impl Color) -> Drawn {
        self.0.draw(&Polygon::new(
            Vec::from_iter(corners.iter().copied().map(position)),
            colour.filled(),
        ))
    }

    pub fn text(&self, point: Point, place: Place, text: &str) -> Drawn {
        let (font, anchor) = match place {
            Place::Start => (font(), HPos::Left),
            Place::Middle => (font(), HPos::Center),
            Place::End => (font(), HPos::Right),
            Place::Title => (font().style(FontStyle::Bold), HPos::Center),
            Place::Upright => (font().transform(FontTransform::Rotate270), HPos::Center),
        };
        let style = font.color(&INK).pos(Pos::new(anchor, VPos::Center));
        self.0.draw_text(&one_line(text), &style, position((point.0, point.1 + 1.0)))
    }
}
