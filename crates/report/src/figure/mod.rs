//! Figures as SVG, drawn by plotters. They need no font files: room is left for any common sans-serif.

mod axis;
mod canvas;
mod chart;
mod intervals;
mod lettering;
mod panels;
mod rank_diagram;
mod triangles;

pub use chart::{Chart, Series};
pub use intervals::{Whisker, intervals};
pub use panels::panels;
pub use rank_diagram::rank_diagram;
pub use triangles::{Triangle, triangles};
