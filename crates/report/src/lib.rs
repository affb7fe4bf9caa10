//! Tables, figures and documents as text, Markdown, LaTeX, SVG and HTML.

pub mod spreadsheet;
