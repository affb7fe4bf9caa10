//! Weka's attribute-relation file format, dense and sparse, and KEEL's form of it.

mod date;
mod tokens;

use std::io::{self, BufRead, BufReader};

use indexmap::IndexSet;

use super::Source;
use super::builder::{Header, RawTable};
use super::cells::{Cell, Cells};
use super::mode::{Declared, Mode};
use crate::{Error, Options, Place, Table, TimeKind, limits, quoted};
use date::DatePattern;
use tokens::{Token, tokenize};

/// A sparse file of this many cells a byte is not data but a way to fill the memory.
const CELLS_PER_BYTE: u64 = 500;

/// All but the first are KEEL's.
const PASSED_OVER: [&str; 5] = ["@relation", "@inputs", "@input", "@outputs", "@output"];

enum AttributeType {
    Numeric,
    Nominal(IndexSet<String>),
    Date(DatePattern),
    Text,
}

struct Attribute {
    name: String,
    kind: AttributeType,
}

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let (attributes, header_lines) = read_header(source)?;
    let count =
        lines(source)?.skip(header_lines).try_fold(0, |count, line| line.map(|_| count + 1))?;
    limits::check_size(count, attributes.len()).map_err(|limit| source.error(limit))?;
    if (count * attributes.len()) as u64 > CELLS_PER_BYTE * source.size {
        let limit = format!("the file is past the limit of {CELLS_PER_BYTE} cells for each byte");
        return Err(source.error(limit));
    }
    let names = attributes.iter().map(|attribute| attribute.name.clone()).collect();
    Header::new(names, Place::Line).build(source, options, |modes| {
        let mode = |(mode, attribute): (&Mode, &Attribute)| {
            mode.given(match attribute.kind {
                AttributeType::Numeric => Declared::Numbers,
                AttributeType::Date(_) if *mode == Mode::Infer => Declared::Times(TimeKind::Date),
                AttributeType::Date(_) | AttributeType::Nominal(_) => Declared::Levels,
                AttributeType::Text => Declared::Strings,
            })
        };
        let modes: Vec<_> = modes.iter().zip(&attributes).map(mode).collect();
        read_rows(source, &attributes, header_lines, RawTable::new(&modes, count))
    })
}

/// Whether the file opens with `@relation`, whatever it is called.
pub(super) fn declares_relation(source: &Source) -> bool {
    let first = lines(source).ok().and_then(|mut lines| lines.next()?.ok());
    let word = first.as_ref().and_then(|(_, text)| text.split_whitespace().next());
    word.is_some_and(|word| word.eq_ignore_ascii_case("@relation"))
}

/// The numbered lines that are not blank or comments.
fn lines<'a>(
    source: &'a Source,
) -> Result<impl Iterator<Item = Result<(usize, String), Error>> + 'a, Error> {
    let mut text = BufReader::new(source.text()?);
    let next_line = move |line| {
        let mut bytes = Vec::new();
        let read = read_line(&mut text, &mut bytes);
        let content = match read {
            Ok(0) => return None,
            Ok(limits::ROW_BYTES..) => Err(source.row_too_long(line)),
            // Comments are not read, so their encoding does not matter.
            Ok(_) if bytes.trim_ascii_start().starts_with(b"%") => Ok(String::new()),
            Ok(_) => String::from_utf8(bytes).map_err(|_| source.not_utf8(line)),
            Err(error) => Err(source.unreadable(error)),
        };
        Some(content.map(|text| (line, text)))
    };
    let is_blank = |(_, text): &(usize, String)| text.trim().is_empty();
    Ok((1..).map_while(next_line).filter(move |line| !line.as_ref().is_ok_and(is_blank)))
}

/// Reads up to an LF, a CRLF or a lone CR, or until the line is past the limit.
fn read_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    while line.len() < limits::ROW_BYTES && !matches!(line.last(), Some(b'\n' | b'\r')) {
        let buffer = text.fill_buf()?;
        let length = memchr::memchr2(b'\n', b'\r', buffer).map_or(buffer.len(), |at| at + 1);
        if length == 0 {
            break;
        }
        line.extend(&buffer[..length]);
        text.consume(length);
    }
    if line.ends_with(b"\r") && text.fill_buf()?.starts_with(b"\n") {
        text.consume(1);
    }
    Ok(line.len())
}

/// The attributes, and how many of the [`lines`] come before the data.
fn read_header(source: &Source) -> Result<(Vec<Attribute>, usize), Error> {
    let mut attributes = Vec::new();
    for (count, line) in (1..).zip(lines(source)?) {
        let (line, text) = line?;
        let fail = |problem: String| source.line_error(line, problem);
        let tokens = tokenize(&text).map_err(fail)?;
        match tokens.as_slice() {
            [] => {}
            [keyword, ..] if PASSED_OVER.iter().any(|word| keyword.is(word)) => {}
            [keyword, rest @ ..] if keyword.is("@attribute") => {
                attributes.push(attribute(rest).map_err(fail)?);
            }
            [keyword] if keyword.is("@data") && !attributes.is_empty() => {
                return Ok((attributes, count));
            }
            _ => {
                return Err(fail(format!("expected @attribute, found {}", quoted(text.trim()))));
            }
        }
    }
    Err(source.error("the file has no @data line"))
}

fn attribute(tokens: &[Token]) -> Result<Attribute, String> {
    let [Token::Word(name, _), declaration @ ..] = tokens else {
        return Err("the attribute has no name".into());
    };
    let kind = match declaration {
        [Token::Open, levels @ .., Token::Close] => {
            let levels = levels.iter().map(|level| level.word().map(str::to_owned));
            AttributeType::Nominal(levels.collect::<Result<_, _>>()?)
        }
        [Token::Word(kind, _), ..] if is_numeric(kind) => AttributeType::Numeric,
        [kind, Token::Word(pattern, _), ..] if kind.is("date") => {
            DatePattern::new(pattern).map_or(AttributeType::Text, AttributeType::Date)
        }
        // Without a pattern, a date is ISO text.
        [kind, ..] if kind.is("string") || kind.is("date") => AttributeType::Text,
        _ => {
            let name = quoted(name);
            return Err(format!(
                "{name} must be numeric, string, date or a list of levels in braces"
            ));
        }
    };
    Ok(Attribute { name: name.trim().to_owned(), kind })
}

/// KEEL adds a range, as in `real[0,9]`.
fn is_numeric(kind: &str) -> bool {
    let kind = kind.split_once('[').map_or(kind, |(kind, _)| kind);
    ["numeric", "real", "integer"].iter().any(|word| word.eq_ignore_ascii_case(kind))
}

fn read_rows(
    source: &Source,
    attributes: &[Attribute],
    header_lines: usize,
    mut rows: RawTable,
) -> Result<RawTable, Error> {
    for line in lines(source)?.skip(header_lines) {
        let (line, text) = line?;
        let fail = |problem: String| source.line_error(line, problem);
        let tokens = tokenize(&text).map_err(fail)?;
        if tokens.is_empty() {
            continue;
        }
        let row = rows.positions.len();
        rows.positions.push(line);
        let values = row_values(&tokens, attributes.len()).map_err(fail)?;
        for ((attribute, column), value) in attributes.iter().zip(&mut rows.columns).zip(values) {
            let set = attribute.set(column, row, value);
            set.map_err(|problem| fail(problem).in_column(&attribute.name))?;
        }
    }
    Ok(rows)
}

/// A token for each attribute, or `None` where a sparse row leaves it out.
fn row_values<'a>(tokens: &'a [Token], width: usize) -> Result<Vec<Option<&'a Token<'a>>>, String> {
    match tokens {
        [_, .., Token::Open, _, Token::Close] => {
            Err("the row has a weight in braces, which cannot be used; remove the weights".into())
        }
        [Token::Open, pairs @ .., Token::Close] => {
            let mut values = vec![None; width];
            for pair in pairs.chunks(2) {
                let index = pair[0].word()?;
                match (index.parse().ok().and_then(|i: usize| values.get_mut(i)), pair.get(1)) {
                    (Some(slot @ None), Some(value)) => *slot = Some(value),
                    _ => {
                        return Err(format!(
                            "at {}: a sparse row holds distinct indices below {width}, each \
                             with a value",
                            quoted(index)
                        ));
                    }
                }
            }
            Ok(values)
        }
        _ if tokens.len() == width => Ok(tokens.iter().map(Some).collect()),
        _ => Err(format!("there are {width} attributes, but this row has {} values", tokens.len())),
    }
}

impl Attribute {
    fn set(&self, column: &mut Cells, row: usize, value: Option<&Token>) -> Result<(), String> {
        if value.is_some_and(|value| value.is("?") || value.is("<null>")) {
            return Ok(());
        }
        match (&self.kind, value.map(Token::word).transpose()?) {
            (AttributeType::Numeric, None) => column.set_cell(row, Cell::Number(0.0)),
            (AttributeType::Numeric, Some(cell)) => {
                let number =
                    cell.parse().map(Cell::Whole).or_else(|_| cell.parse().map(Cell::Number));
                column.set_cell(
                    row,
                    number.map_err(|_| {
                        format!(
                            "{} is not a number; correct it, or write ? if it is unknown",
                            quoted(cell)
                        )
                    })?,
                );
            }
            (AttributeType::Date(pattern), Some(cell)) if column.mode == Mode::Infer => {
                let problem =
                    || format!("{} does not fit the declared pattern of dates", quoted(cell));
                column.set_cell(row, pattern.read(cell).ok_or_else(problem)?);
            }
            (AttributeType::Nominal(levels), Some(cell)) if !levels.contains(cell) => {
                return Err(format!("{} is not among the declared levels", quoted(cell)));
            }
            (_, Some(cell)) => column.set_text(row, cell),
            (AttributeType::Nominal(levels), None) if !levels.is_empty() => {
                column.set_text(row, &levels[0])
            }
            (_, None) => {}
        }
        Ok(())
    }
}
