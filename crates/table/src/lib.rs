//! Reads CSV, TSV, ARFF, Parquet, Arrow, xlsx and npy files as one kind of [`Table`], and turns its
//! columns into model inputs with an [`Encoder`].
//!
//! A table remembers its file and the line of each row, so every [`Error`] says where to look.
//! With the feature `frame`, a polars `DataFrame` converts into a table too.

mod bound;
mod column;
mod encoder;
mod error;
pub mod limits;
mod missing;
mod names;
mod number;
mod options;
mod read;
mod table;
mod text;
mod time;
mod write;

pub use bound::{Bound, Unseen};
pub use column::{Column, Labels, Values};
pub use encoder::{Coding, Encoded, Encoder, Input};
pub use error::{Error, Place, listed, no_column, quoted};
pub use options::{DateOrder, Decimal, Options, Quotes, Reading, Separator, SummaryRows};
/// The version of polars whose `DataFrame` converts into a [`Table`].
#[cfg(feature = "frame")]
pub use polars_core as polars;
pub use read::{Data, is_decoding, is_summary_label, parts};
pub use table::Table;
pub use time::TimeKind;
pub use time::calendar::CalendarPart;
pub use write::{remove_drafts, write_atomically, write_hastily};
