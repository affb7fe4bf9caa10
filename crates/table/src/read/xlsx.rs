//! Excel workbooks, streamed a row at a time.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::ops::ControlFlow;

use calamine::{
    CellErrorType, DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx,
    XlsxError,
};

use super::builder::RawTable;
use super::cells::Cell;
use super::mode::Mode;
use super::source::ReadSeek;
use super::{Source, layout, unsupported};
use crate::number::Notation;
use crate::{Error, Options, Place, Table, TimeKind, limits, listed, quoted};

/// The most columns that a sheet can have.
const SHEET_COLUMNS: usize = 1 << 14;
/// If a sheet has this many formulas and all give 0, the program that wrote it computed none.
const ZERO_FORMULAS: usize = 10;
const UNCOMPUTED: &str =
    "the formula has no saved value; open the workbook in a spreadsheet program and save it again";

#[derive(Clone)]
enum SheetCell {
    Number(f64),
    Text(String),
    /// The error value `#N/A`, which unlike that text is never a level.
    Missing,
    /// A formula without a value.
    Uncomputed,
    /// A formula that gives 0.
    Zero,
}

/// The filled cells of a row, each with its column.
type SheetRow = [(usize, SheetCell)];

struct Workbook<'a> {
    source: &'a Source<'a>,
    options: &'a Options,
    book: Xlsx<BufReader<Box<dyn ReadSeek + 'a>>>,
    /// How numbers that are stored as text are written, in the last sheet that was sampled.
    notation: Notation,
    /// The merged ranges of that sheet, by their first cell.
    merged: BTreeMap<(u32, u32), Dimensions>,
    /// Whether a formula in the last sheet that was read through gave something other than 0.
    is_computed: bool,
}

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let book = Xlsx::new(BufReader::new(source.bytes()?)).ok();
    let Some(book) = book.filter(|book| !book.sheets_metadata().is_empty()) else {
        return Err(source.error(unsupported::archive_refusal(&source.start(256)?)));
    };
    let wanted = &options.reading.sheet;
    let sheets: Vec<_> = (book.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .filter(|sheet| wanted.is_some() || sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut workbook = Workbook {
        source,
        options,
        book,
        notation: Notation::PLAIN,
        merged: BTreeMap::new(),
        is_computed: false,
    };
    let (sheet, sample) = match wanted {
        Some(wanted) => {
            // Excel does not tell names of sheets apart by case.
            let sheet = sheets.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
            let absent = || {
                format!("there is no sheet {}; the sheets are {}", quoted(wanted), listed(&sheets))
            };
            let sheet = sheet.ok_or_else(|| source.error(absent()))?;
            (sheet, workbook.sample(sheet)?)
        }
        None => workbook.first_table(&sheets)?,
    };
    let (mut header, first_row) = sample.header(source, Place::Row)?;
    header.notation = workbook.notation;
    if sheets.len() > 1 && wanted.is_none() {
        header.notes.push(format!(
            "read the sheet {}, not {}; --sheet names another",
            quoted(sheet),
            listed(sheets.iter().filter(|&other| other != sheet))
        ));
    }
    header.build(source, options, |modes| {
        workbook.read_rows(sheet, first_row, &sample.settled(modes))
    })
}

fn damaged(source: &Source, error: XlsxError) -> Error {
    source.error(format!("cannot read the file as an xlsx workbook: {error}"))
}

impl<'a> Workbook<'a> {
    /// The first sheet with more than a column of notes on it, or else the first with anything.
    fn first_table<'s>(
        &mut self,
        sheets: &'s [String],
    ) -> Result<(&'s String, layout::Sample<'a>), Error> {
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

    fn sample(&mut self, sheet: &str) -> Result<layout::Sample<'a>, Error> {
        let merged =
            self.book.merge_cells_by_sheet_name(sheet).map_err(|e| damaged(self.source, e))?;
        self.merged = merged.into_iter().map(|range| (range.start, range)).collect();
        let (mut sample, mut votes) = (layout::Sample::new(&self.options.reading), 0);
        // A title that is merged across the table must not look like a row of names.
        self.for_each_row(sheet, usize::MAX, |number, row| {
            let mut texts =
                vec![String::new(); row.iter().map(|cell| cell.0 + 1).max().unwrap_or(0)];
            for (column, cell) in row {
                texts[*column] = match cell {
                    SheetCell::Number(number) => number.to_string(),
                    SheetCell::Uncomputed | SheetCell::Zero => "0".into(),
                    SheetCell::Missing => "#N/A".into(),
                    SheetCell::Text(text) => {
                        votes += Notation::vote(text);
                        text.clone()
                    }
                };
            }
            sample.push(number, texts);
            Ok(if sample.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let given = self.options.reading.decimal.map(Notation::from);
        self.notation = given.or(Notation::elected(votes)).unwrap_or(Notation::PLAIN);
        // Cells to the right of the header get no name, and so a note.
        let width = sample.rows.iter().map(Vec::len).max().unwrap_or(0);
        sample.rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        Ok(sample)
    }

    fn read_rows(
        &mut self,
        sheet: &str,
        first_row: usize,
        modes: &[Mode],
    ) -> Result<RawTable, Error> {
        let (source, notation, keep_empty_rows) =
            (self.source, self.notation, self.options.keep_empty_rows);
        let (mut rows, mut zeros, mut first_zeros) =
            (RawTable::new(modes, 0), 0, vec![None; modes.len()]);
        self.for_each_row(sheet, first_row, |number, cells| {
            if number < first_row {
                return Ok(ControlFlow::Continue(()));
            }
            let next = rows.positions.last().map_or(first_row, |last| last + 1);
            if number < next {
                return Err(source
                    .error("the sheet's rows are out of order")
                    .at(Place::Row(number)));
            }
            let first = if keep_empty_rows { next } else { number };
            let row = rows.positions.len() + (number - first);
            limits::check_size(row + 1, modes.len()).map_err(|e| source.error(e))?;
            rows.positions.extend(first..=number);
            for (index, cell) in cells.iter().filter(|(index, _)| *index < modes.len()) {
                let column = &mut rows.columns[*index];
                match cell {
                    SheetCell::Number(number) => column.set_cell(row, Cell::Number(*number)),
                    SheetCell::Text(text) => column.set(row, text, notation, false),
                    SheetCell::Missing => {}
                    SheetCell::Uncomputed => column.set_cell(row, Cell::Faulty(UNCOMPUTED)),
                    SheetCell::Zero => {
                        column.set_cell(row, Cell::Number(0.0));
                        first_zeros[*index].get_or_insert(row);
                        zeros += 1;
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if zeros >= ZERO_FORMULAS && !self.is_computed {
            for (column, row) in rows.columns.iter_mut().zip(first_zeros) {
                row.inspect(|&row| column.set_cell(row, Cell::Faulty(UNCOMPUTED)));
            }
        }
        Ok(rows)
    }

    /// Calls `visit` with the number and the cells of each row that is not empty. A merged cell
    /// stands in each of its rows and, from the row `first_wide` on, in each of its columns.
    fn for_each_row(
        &mut self,
        sheet: &str,
        first_wide: usize,
        mut visit: impl FnMut(usize, &SheetRow) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let damaged = |error| damaged(self.source, error);
        let mut reader = self.book.worksheet_cells_reader(sheet).map_err(damaged)?;
        let (mut current, mut row) = (0, Vec::new());
        // For each column that a merged range has reached: its last row, and its value.
        let mut spans: BTreeMap<usize, (usize, SheetCell)> = BTreeMap::new();
        self.is_computed = false;
        loop {
            let next = reader.next_cell_with_formula_metadata().map_err(damaged)?;
            let number = next.as_ref().map(|cell| cell.pos.0 as usize + 1);
            if number != Some(current) && !row.is_empty() {
                spans.retain(|_, (last, _)| *last >= current);
                row.retain(|(column, _)| !spans.contains_key(column));
                row.extend(spans.iter().map(|(&column, (_, cell))| (column, cell.clone())));
                if visit(current, &row)?.is_break() {
                    return Ok(());
                }
                row.clear();
            }
            let (Some(stored), Some(number)) = (next, number) else {
                return Ok(());
            };
            let column = stored.pos.1 as usize;
            if column >= SHEET_COLUMNS {
                return Err(self
                    .source
                    .error("a cell lies outside the sheet")
                    .at(Place::Row(number)));
            }
            current = number;
            let cell = match (&stored.formula, &stored.value) {
                (Some(_), DataRef::Empty) => Some(SheetCell::Uncomputed),
                (Some(_), DataRef::Float(0.0)) => Some(SheetCell::Zero),
                (formula, value) => {
                    self.is_computed |= formula.is_some();
                    SheetCell::new(value, self.options.unitless_times)
                }
            };
            let Some(cell) = cell else {
                continue;
            };
            if let Some(range) = self.merged.get(&stored.pos) {
                let last = if number >= first_wide { range.end.1 as usize } else { column };
                let span = (range.end.0 as usize + 1, cell.clone());
                spans.extend(
                    (column..=last.min(SHEET_COLUMNS - 1)).map(|column| (column, span.clone())),
                );
            }
            row.push((column, cell));
        }
    }
}

impl SheetCell {
    fn new(value: &DataRef, unitless_times: bool) -> Option<Self> {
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
            DataRef::Error(CellErrorType::NA) => Some(Self::Missing),
            DataRef::Error(error) => text(&error.to_string()),
            DataRef::DateTime(time) => Some(Self::of_time(time, unitless_times)),
        }
    }

    /// A time is spelt out, since a sheet mixes such cells with dates that were typed as text.
    fn of_time(time: &ExcelDateTime, is_unitless: bool) -> Self {
        let days = time.as_f64();
        if is_unitless && time.is_duration() {
            return Self::Number(days);
        } else if !is_unitless && (time.is_duration() || days < 1.0) {
            return Self::Text(TimeKind::Duration.spell((days * 86_400_000.0).round() / 1000.0));
        }
        let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
        let full = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
        Self::Text(if milli == 0 || is_unitless {
            full.trim_end_matches(" 00:00:00").into()
        } else {
            format!("{full}.{milli:03}")
        })
    }
}
