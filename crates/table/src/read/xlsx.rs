//! Excel workbooks, streamed a row at a time.

use std::io::BufReader;
use std::ops::ControlFlow;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::builder::Rows;
use super::cells::Mode;
use super::source::Input;
use super::{Options, Source, layout};
use crate::number::Notation;
use crate::{Error, Place, Table, listed, quoted};

/// The most columns that a sheet can have.
const SHEET_COLUMNS: usize = 1 << 14;

enum Cell {
    Number(f64),
    Text(String),
}

/// The filled cells of a row, each with its column.
type Row = [(usize, Cell)];

struct Workbook<'a> {
    source: &'a Source<'a>,
    book: Xlsx<BufReader<Box<dyn Input + 'a>>>,
    /// How numbers that are stored as text are written, in the last sheet that was sampled.
    notation: Notation,
}

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let book = Xlsx::new(BufReader::new(source.bytes()?)).map_err(|e| damaged(source, e))?;
    let sheets: Vec<_> = (book.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut workbook = Workbook { source, book, notation: Notation::PLAIN };
    let (sheet, sample) = workbook.first_table(&sheets)?;
    let (mut header, header_row) = sample.header(source, Place::Row)?;
    header.notation = workbook.notation;
    if sheets.len() > 1 {
        header.notes.push(format!(
            "read the sheet {}, not {}; to read another, move it to the front",
            quoted(sheet),
            listed(sheets.iter().filter(|&other| other != sheet))
        ));
    }
    header.build(source, options, |modes| workbook.read_rows(sheet, header_row, modes, options))
}

fn damaged(source: &Source, error: XlsxError) -> Error {
    source.error(format!("cannot read the file as an xlsx workbook: {error}"))
}

impl Workbook<'_> {
    /// The first sheet with more than a column of notes on it, or else the first with anything.
    fn first_table<'s>(
        &mut self,
        sheets: &'s [String],
    ) -> Result<(&'s String, layout::Sample), Error> {
        let mut fallback = None;
        for sheet in sheets {
            let sample = self.sample(sheet)?;
            if sample.rows.iter().any(|row| layout::filled(row) > 1) {
                return Ok((sheet, sample));
            }
            fallback = fallback.or((!sample.rows.is_empty()).then_some((sheet, sample)));
        }
        fallback.ok_or_else(|| self.source.error("the workbook is empty"))
    }

    fn sample(&mut self, sheet: &str) -> Result<layout::Sample, Error> {
        let (mut sample, mut votes) = (layout::Sample::default(), 0);
        self.for_each_row(sheet, |number, row| {
            let mut texts =
                vec![String::new(); row.iter().map(|cell| cell.0 + 1).max().unwrap_or(0)];
            for (column, cell) in row {
                texts[*column] = match cell {
                    Cell::Number(number) => number.to_string(),
                    Cell::Text(text) => {
                        votes += Notation::vote(text);
                        text.clone()
                    }
                };
            }
            sample.push(number, texts);
            Ok(if sample.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        self.notation = Notation::elected(votes).unwrap_or(Notation::PLAIN);
        // Cells to the right of the header get no name, and so a note.
        let width = sample.rows.iter().map(Vec::len).max().unwrap_or(0);
        sample.rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        Ok(sample)
    }

    fn read_rows(
        &mut self,
        sheet: &str,
        header_row: usize,
        modes: &[Mode],
        options: &Options,
    ) -> Result<Rows, Error> {
        let (source, notation) = (self.source, self.notation);
        let mut rows = Rows::new(modes, 0);
        self.for_each_row(sheet, |number, cells| {
            let last = rows.positions.last().copied().unwrap_or(header_row);
            if number > last {
                let first = if options.keep_empty_rows { last + 1 } else { number };
                let count = rows.positions.len() + (number - first) + 1;
                crate::limits::check_size(count, modes.len()).map_err(|e| source.error(e))?;
                rows.positions.extend(first..=number);
                for (column, cell) in cells {
                    match (rows.columns.get_mut(*column), cell) {
                        (Some(column), Cell::Number(number)) => {
                            column.set_number(count - 1, *number)
                        }
                        (Some(column), Cell::Text(text)) => column.set(count - 1, text, notation),
                        (None, _) => {}
                    }
                }
            } else if number > header_row {
                return Err(source
                    .error("the sheet's rows are out of order")
                    .at(Place::Row(number)));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(rows)
    }

    /// Calls `visit` with the number and the cells of each row that is not empty.
    fn for_each_row(
        &mut self,
        sheet: &str,
        mut visit: impl FnMut(usize, &Row) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let damaged = |error| damaged(self.source, error);
        let mut reader = self.book.worksheet_cells_reader(sheet).map_err(damaged)?;
        let (mut current, mut row) = (0, Vec::new());
        loop {
            let next = reader.next_cell().map_err(damaged)?;
            let number = next.as_ref().map(|cell| cell.get_position().0 as usize + 1);
            if number != Some(current) && !row.is_empty() {
                if visit(current, &row)?.is_break() {
                    return Ok(());
                }
                row.clear();
            }
            let (Some(cell), Some(number)) = (next, number) else {
                return Ok(());
            };
            let column = cell.get_position().1 as usize;
            if column >= SHEET_COLUMNS {
                return Err(self
                    .source
                    .error("a cell lies outside the sheet")
                    .at(Place::Row(number)));
            }
            current = number;
            row.extend(Cell::new(cell.get_value()).map(|cell| (column, cell)));
        }
    }
}

impl Cell {
    fn new(value: &DataRef) -> Option<Self> {
        let text =
            |text: &str| Some(text.trim()).filter(|t| !t.is_empty()).map(|t| Self::Text(t.into()));
        match value {
            DataRef::Empty => None,
            DataRef::Int(whole) => Some(Self::Number(*whole as f64)),
            DataRef::Float(number) => Some(Self::Number(*number)),
            DataRef::Bool(truth) => text(if *truth { "TRUE" } else { "FALSE" }),
            DataRef::SharedString(shared) => text(shared),
            DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => {
                text(own)
            }
            DataRef::Error(error) => text(&error.to_string()),
            DataRef::DateTime(time) if time.is_duration() => Some(Self::Number(time.as_f64())),
            DataRef::DateTime(time) => {
                let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                let full = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
                text(full.trim_end_matches(" 00:00:00"))
            }
        }
    }
}
