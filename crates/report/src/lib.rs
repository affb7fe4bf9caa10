//! Tables, figures and documents as text, CSV, Markdown, LaTeX, SVG and HTML.
//!
//! A [`Document`] is a list of headings, paragraphs, [`Table`]s and [`Figure`]s, and every format is
//! made from it. Figures are drawn by [`Chart`], [`panels`], [`intervals`], [`triangles`] and
//! [`rank_diagram`]. Every string that
//! is passed in is plain text, and stays text in each format. The crate does no I/O, and its output
//! depends on nothing but its input.
//!
//! ```
//! use secateur_report::{Cell, Column, Mark, Table};
//!
//! let columns = vec![Column::left("Method"), Column::right("Error")];
//! let mut table = Table::new("errors", "Test error", columns);
//! table.push(vec!["a_b".into(), Cell::number(0.2149, "0.215").marked(Mark::Bold)]);
//! assert!(table.to_latex().contains(r"a\_b & \textbf{0.215}"));
//! assert_eq!(table.to_csv(), "Method,Error\na_b,0.2149\n");
//! ```

mod document;
mod figure;
pub mod number;
mod render;
pub mod spreadsheet;
mod table;

pub use document::{Document, Figure, File, Text};
pub use figure::{Chart, Series, Triangle, Whisker, intervals, panels, rank_diagram, triangles};
pub use table::{Cell, Column, Mark, Table, Tone};
