//! The few SVG elements that the figures are made of.

use unicode_width::UnicodeWidthChar;

use crate::render::html::escape;

/// Pixels from the left and from the top.
pub(super) type Point = (f64, f64);

pub(super) const FONT_SIZE: f64 = 12.0;
pub(super) const LINE_HEIGHT: f64 = 15.0;
pub(super) const INK: &str = "#1c2126";

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub colour: &'static str,
    pub width: f64,
    /// The lengths of the dashes and gaps, or `none`.
    pub dashes: &'static str,
}

impl Stroke {
    pub const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dashes: "none" }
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

#[derive(Default)]
pub(super) struct Canvas(String);

impl Canvas {
    pub fn line(&mut self, points: &[Point], stroke: Stroke) {
        let Stroke { colour, width, dashes } = stroke;
        self.0 += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"",
            coordinates(points)
        );
        if dashes != "none" {
            self.0 += &format!(" stroke-dasharray=\"{dashes}\"");
        }
        self.0 += "/>\n";
    }

    pub fn band(&mut self, outline: &[Point], colour: &str) {
        let points = coordinates(outline);
        self.0 += &format!("<polygon points=\"{points}\" fill=\"{colour}\" opacity=\"0.16\"/>\n");
    }

    pub fn dot(&mut self, (x, y): Point, colour: &str) {
        self.0 += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" fill=\"{colour}\"/>\n");
    }

    pub fn text(&mut self, (x, y): Point, place: Place, text: &str) {
        let attributes = match place {
            Place::Start => String::new(),
            Place::Middle => " text-anchor=\"middle\"".to_owned(),
            Place::End => " text-anchor=\"end\"".to_owned(),
            Place::Title => " text-anchor=\"middle\" font-weight=\"bold\"".to_owned(),
            Place::Upright => {
                format!(" text-anchor=\"middle\" transform=\"rotate(-90 {x:.1} {y:.1})\"")
            }
        };
        let (baseline, text) = (y + 0.35 * FONT_SIZE, escape(text));
        self.0 += &format!("<text x=\"{x:.1}\" y=\"{baseline:.1}\"{attributes}>{text}</text>\n");
    }

    /// Draws what lies inside a rectangle. A nested picture does so without an identifier, which
    /// would clash with those of other figures on a page.
    pub fn clipped(&mut self, (x, y): Point, (width, height): Point, draw: impl FnOnce(&mut Self)) {
        self.0 += &format!(
            "<svg x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" \
             viewBox=\"{x:.1} {y:.1} {width:.1} {height:.1}\">\n"
        );
        draw(self);
        self.0 += "</svg>\n";
    }

    pub fn finish(self, width: f64, height: f64) -> String {
        let (width, height) = (width.ceil(), height.ceil());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" \
             font-size=\"{FONT_SIZE}\" fill=\"{INK}\" stroke-linejoin=\"round\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
            self.0
        )
    }
}

fn coordinates(points: &[Point]) -> String {
    let pairs: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    pairs.join(" ")
}

/// A generous estimate of the text's width in pixels.
pub(super) fn text_width(text: &str) -> f64 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | '\'' => 0.33,
        'f' | 'r' | 't' | '-' | '(' | ')' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' | '0'..='9' | '_' => 0.63,
        _ => 0.8 * c.width().unwrap_or(1) as f64,
    };
    FONT_SIZE * text.chars().map(ems).sum::<f64>()
}

/// Breaks text into lines no wider than `width`, at spaces where it can.
pub(super) fn wrap(text: &str, width: f64) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for c in text.chars() {
        line.push(c);
        if text_width(&line) > width {
            let cut = line.rfind(' ').map_or(line.len() - c.len_utf8(), |space| space + 1);
            let rest = line.split_off(cut);
            lines.push(std::mem::replace(&mut line, rest));
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}
