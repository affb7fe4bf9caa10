//! Predictions as CSV.

use std::ops::Range;

use anyhow::Result;
use secateur_core::Classes;
use secateur_pruning::Combined;
use secateur_report::spreadsheet::escape;
use secateur_table::Labels;

/// The columns of the output.
pub struct Output<'a> {
    /// The name and the cells of a column that is carried over from the input.
    pub id: Option<(String, Labels)>,
    pub classes: Option<&'a Classes>,
}

impl Output<'_> {
    pub fn header(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let labels = self.classes.map(Classes::names).unwrap_or_default().iter();
        let own = labels.map(|label| format!("probability_{label}"));
        let own: Vec<String> = ["prediction".into()].into_iter().chain(own).collect();
        if let Some((name, _)) = &self.id {
            anyhow::ensure!(
                !own.contains(name),
                "the output has its own column `{name}`; rename the id"
            );
            csv.write_field(escape(name).as_bytes())?;
        }
        csv.write_record(own)?;
        Ok(csv.into_inner()?)
    }

    /// The lines for `rows` of the table, each of which has a `position` in `combined` or stays empty.
    pub fn lines(
        &self,
        rows: Range<usize>,
        combined: &Combined,
        position: impl Fn(usize) -> Option<usize>,
    ) -> Result<Vec<u8>> {
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let names = self.classes.map(Classes::names).unwrap_or_default();
        for row in rows {
            if let Some((_, ids)) = &self.id {
                csv.write_field(escape(ids.get(row).unwrap_or_default()).as_bytes())?;
            }
            match (position(row), combined) {
                (None, _) => csv.write_record(vec![""; 1 + names.len()])?,
                (Some(at), Combined::Values(values)) => csv.serialize(values[at])?,
                (Some(at), Combined::Classes { labels, probabilities }) => {
                    csv.write_field(escape(&names[labels[at]]).as_bytes())?;
                    csv.serialize(probabilities.row(at).to_vec())?;
                }
            }
        }
        Ok(csv.into_inner()?)
    }
}
