//! A polars frame as a table.

use polars_core::prelude::{CompatLevel, DataFrame};

use super::Source;
use super::arrow::Schema;
use super::columnar::Columnar;
use crate::{Error, Options, Table};

impl Table {
    /// Copies a polars frame, which gives the table that its Parquet file would. Errors call it
    /// `name`.
    ///
    /// ```
    /// use secateur_table::{Options, Table, polars::df};
    ///
    /// let frame = df!("size" => [Some(1.5), None], "city" => ["Lyon", "Nice"])?;
    /// let table = Table::from_frame("houses", &frame, &Options::default())?;
    /// assert_eq!(table.numbers(0)?[0], 1.5);
    /// assert_eq!(table.columns()[0].values.missing(), 1);
    /// assert_eq!(table.labels(1)?.levels(), ["Lyon", "Nice"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_frame(name: &str, frame: &DataFrame, options: &Options) -> Result<Self, Error> {
        let (columns, level) = (frame.columns(), CompatLevel::newest());
        let source = Source::in_memory(name.as_ref(), Vec::new());
        let fields = columns.iter().map(|column| column.field().to_arrow(level)).collect();
        let schema = Schema { fields, rows: frame.height(), pandas: None };
        let columnar = schema.columns(&source, options, |field, _| {
            Ok(vec![columns[field].clone().rechunk_to_arrow(level)])
        });
        Columnar { is_file: false, ..columnar }.read(&source, options)
    }
}

impl TryFrom<&DataFrame> for Table {
    type Error = Error;

    fn try_from(frame: &DataFrame) -> Result<Self, Error> {
        Self::from_frame("the frame", frame, &Options::default())
    }
}
