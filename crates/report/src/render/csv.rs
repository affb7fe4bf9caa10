//! CSV, for spreadsheets and other programs.

use crate::Table;
use crate::spreadsheet::escape;

impl Table {
    /// The table as CSV, with its numbers in full and without marks.
    pub fn to_csv(&self) -> String {
        let titles: Vec<&String> = self
            .columns
            .iter()
            .map(|column| column.stored.as_ref().unwrap_or(&column.title))
            .collect();
        let rows = self.rows.iter().map(|row| {
            let stored = row.iter().map(|cell| cell.stored.as_ref().unwrap_or(&cell.text));
            stored.collect()
        });
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in std::iter::once(titles).chain(rows) {
            let fields = record.into_iter().map(|text| escape(text).into_owned());
            writer.write_record(fields).expect("the rows are of one length");
        }
        let bytes = writer.into_inner().expect("memory takes any write");
        String::from_utf8(bytes).expect("the cells are UTF-8")
    }
}
