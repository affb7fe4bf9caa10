//! Reads CSV, TSV, ARFF, Parquet, xlsx and npy files as one kind of [`Table`], and turns its
//! columns into model inputs with an [`Encoder`].
//!
//! A table remembers its file and the line of each row, so every [`Error`] says where to look.

mod bound;
mod column;
mod encoder;
mod error;
pub mod limits;
mod number;
mod read;
mod table;
mod text;
mod write;

pub use bound::{Bound, Unseen};
pub use column::{Column, Labels, Values};
pub use encoder::{Coding, Encoded, Encoder, Input};
pub use error::{Error, Place, listed, quoted};
pub use read::Options;
pub use table::Table;
pub use write::write_atomically;
