//! The room that text takes. Without a font file, plotters can only count its bytes.

use unicode_width::UnicodeWidthChar;

pub(super) const FONT_SIZE: f64 = 12.0;
pub(super) const LINE_HEIGHT: f64 = 15.0;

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
