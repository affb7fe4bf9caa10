//! Any text, in a form that pdfLaTeX sets without further packages.

use super::one_line;
use crate::number::SUPERSCRIPTS;

/// The lower-case Greek letters from alpha on, as mathematics.
const GREEK: [&str; 25] = [
    r"\alpha",
    r"\beta",
    r"\gamma",
    r"\delta",
    r"\epsilon",
    r"\zeta",
    r"\eta",
    r"\theta",
    r"\iota",
    r"\kappa",
    r"\lambda",
    r"\mu",
    r"\nu",
    r"\xi",
    "o",
    r"\pi",
    r"\rho",
    r"\varsigma",
    r"\sigma",
    r"\tau",
    r"\upsilon",
    r"\phi",
    r"\chi",
    r"\psi",
    r"\omega",
];

/// The Latin letters that the default font encoding lacks.
const UNAVAILABLE: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

pub(super) fn escape(text: &str) -> String {
    let mut out = String::new();
    let text = one_line(text);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let starts_number = (out.is_empty() || out.ends_with(' '))
            && chars.peek().is_some_and(char::is_ascii_digit);
        let c = if c == '-' && starts_number { '−' } else { c };
        if let Some((plain, _)) = SUPERSCRIPTS.iter().find(|pair| pair.1 == c) {
            out += &format!("$^{{{plain}}}$");
        } else if let Some(command) = mathematics(c) {
            out += &format!("${command}$");
        } else {
            out += &letter(c, out.ends_with('-'));
        }
    }
    out
}

/// Whether the character is set as itself, and not as its code.
pub(super) fn is_available(c: char) -> bool {
    c.is_ascii() || !escape(&c.to_string()).contains("U+")
}

fn mathematics(c: char) -> Option<&'static str> {
    Some(match c {
        'α'..='ω' => GREEK[c as usize - 'α' as usize],
        'µ' => r"\mu",
        '×' => r"\times",
        '÷' => r"\div",
        '±' => r"\pm",
        '≈' => r"\approx",
        '≤' => r"\le",
        '≥' => r"\ge",
        '−' => "-",
        '°' => r"^\circ",
        '◄' => r"\triangleleft",
        '▷' => r"\triangleright",
        '●' => r"\bullet",
        '○' => r"\circ",
        '†' => r"\dagger",
        '‡' => r"\ddagger",
        _ => return None,
    })
}

fn letter(c: char, after_hyphen: bool) -> String {
    match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '"' => "''".into(),
        '\u{a0}' => "~".into(),
        // These would join what comes before: as its argument, its starred form or a ligature.
        '[' | ']' | '*' | '`' => format!("{{{c}}}"),
        '-' if after_hyphen => "{}-".into(),
        ' '..='~' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' => c.into(),
        'À'..='ž' if !UNAVAILABLE.contains(c) => c.into(),
        _ => format!("{{[}}U+{:04X}{{]}}", u32::from(c)),
    }
}
