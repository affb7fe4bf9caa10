//! Weka's attribute-relation file format, dense and sparse.

use std::borrow::Cow;
use std::io::{BufRead, BufReader};

use indexmap::IndexSet;

use super::builder::{Cells, Header, Mode, Rows};
use super::{Options, Source};
use crate::number::complaint;
use crate::{Error, Place, Table, quoted};

/// A sparse file of this many cells a byte is not data but a way to fill the memory.
const CELLS_PER_BYTE: u64 = 10_000;

enum Kind {
    Numeric,
    Nominal(IndexSet<String>),
    /// A string or a date.
    Text,
}

struct Attribute {
    name: String,
    kind: Kind,
}

pub(super) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let (attributes, data_line) = read_header(source)?;
    let names = attributes
        .iter()
        .map(|attribute| attribute.name.clone())
        .collect();
    Header::new(names, Place::Line).build(source, options, |modes| {
        let mode = |(&mode, attribute): (&Mode, &Attribute)| match (mode, &attribute.kind) {
            (Mode::Infer, Kind::Nominal(_) | Kind::Text) => Mode::Text,
            _ => mode,
        };
        let modes: Vec<_> = modes.iter().zip(&attributes).map(mode).collect();
        read_rows(source, &attributes, data_line, Rows::new(&modes))
    })
}

fn lines<'a>(
    source: &'a Source,
) -> Result<impl Iterator<Item = Result<(usize, String), Error>> + 'a, Error> {
    let numbered = (1..).zip(BufReader::new(source.text()?).lines());
    Ok(numbered.map(|(line, text)| match text {
        Ok(text) => Ok((line, text)),
        Err(error) if error.kind() == std::io::ErrorKind::InvalidData => Err(source.not_utf8(line)),
        Err(error) => Err(source.unreadable(error)),
    }))
}

/// The attributes, and the line of `@data`.
fn read_header(source: &Source) -> Result<(Vec<Attribute>, usize), Error> {
    let mut attributes = Vec::new();
    for line in lines(source)? {
        let (line, text) = line?;
        let fail = |problem: String| source.line_error(line, problem);
        let tokens = tokenize(&text).map_err(fail)?;
        match tokens.as_slice() {
            [] => {}
            [keyword, ..] if keyword.is("@relation") => {}
            [keyword, rest @ ..] if keyword.is("@attribute") => {
                attributes.push(attribute(rest).map_err(fail)?);
            }
            [keyword] if keyword.is("@data") && !attributes.is_empty() => {
                return Ok((attributes, line));
            }
            _ => {
                return Err(fail(format!(
                    "expected @attribute, found {}",
                    quoted(text.trim())
                )));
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
            Kind::Nominal(levels.collect::<Result<_, _>>()?)
        }
        [kind, ..] if kind.is("numeric") || kind.is("real") || kind.is("integer") => Kind::Numeric,
        [kind, ..] if kind.is("string") || kind.is("date") => Kind::Text,
        _ => {
            let name = quoted(name);
            return Err(format!(
                "{name} must be numeric, string, date or a list of levels in braces"
            ));
        }
    };
    Ok(Attribute {
        name: name.trim().to_owned(),
        kind,
    })
}

fn read_rows(
    source: &Source,
    attributes: &[Attribute],
    data_line: usize,
    mut rows: Rows,
) -> Result<Rows, Error> {
    for line in lines(source)?.skip(data_line) {
        let (line, text) = line?;
        let fail = |problem: String| source.line_error(line, problem);
        let tokens = tokenize(&text).map_err(fail)?;
        if tokens.is_empty() {
            continue;
        }
        let row = rows.positions.len();
        rows.positions.push(line);
        rows.check_size(source)?;
        if (row * attributes.len()) as u64 > CELLS_PER_BYTE * source.size {
            return Err(fail(format!(
                "the file is past the limit of {CELLS_PER_BYTE} cells a byte"
            )));
        }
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
                match (
                    index.parse().ok().and_then(|i: usize| values.get_mut(i)),
                    pair.get(1),
                ) {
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
        _ => Err(format!(
            "there are {width} attributes, but this row has {} values",
            tokens.len()
        )),
    }
}

impl Attribute {
    fn set(&self, column: &mut Cells, row: usize, value: Option<&Token>) -> Result<(), String> {
        if value.is_some_and(|value| value.is("?")) {
            return Ok(());
        }
        match (&self.kind, value.map(Token::word).transpose()?) {
            (Kind::Numeric, None) => column.set_number(row, 0.0),
            (Kind::Numeric, Some(cell)) => {
                column.set_number(row, cell.parse().map_err(|_| complaint(cell))?);
            }
            (Kind::Nominal(levels), Some(cell)) if !levels.contains(cell) => {
                return Err(format!("{} is not among the declared levels", quoted(cell)));
            }
            (_, Some(cell)) => column.set_text(row, cell),
            (Kind::Nominal(levels), None) if !levels.is_empty() => column.set_text(row, &levels[0]),
            (_, None) => {}
        }
        Ok(())
    }
}

#[derive(PartialEq)]
enum Quoting {
    Bare,
    Quoted,
}

enum Token<'a> {
    Word(Cow<'a, str>, Quoting),
    Open,
    Close,
}

impl Token<'_> {
    fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word, Quoting::Bare) if word.eq_ignore_ascii_case(keyword))
    }

    fn word(&self) -> Result<&str, String> {
        match self {
            Self::Word(word, _) => Ok(word),
            Self::Open | Self::Close => Err("a brace stands where a value should be".into()),
        }
    }
}

/// Splits a line as Weka does: at commas and spaces, up to a `%` outside quotes.
fn tokenize(mut line: &str) -> Result<Vec<Token<'_>>, String> {
    let separates = |c: char| c == ',' || c <= ' ';
    let mut tokens = Vec::new();
    loop {
        line = line.trim_start_matches(separates);
        let (token, rest) = match line.chars().next() {
            None | Some('%') => return Ok(tokens),
            Some('{') => (Token::Open, &line[1..]),
            Some('}') => (Token::Close, &line[1..]),
            Some(quote @ ('\'' | '"')) => unquote(&line[1..], quote)?,
            Some(_) => {
                let end = line.find(|c| separates(c) || matches!(c, '{' | '}' | '%'));
                let (word, rest) = line.split_at(end.unwrap_or(line.len()));
                (Token::Word(word.into(), Quoting::Bare), rest)
            }
        };
        tokens.push(token);
        line = rest;
    }
}

/// The word up to the closing quote, and the text after it.
fn unquote(text: &str, quote: char) -> Result<(Token<'_>, &str), String> {
    let mut word = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => word.extend(chars.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            _ if c == quote => {
                return Ok((Token::Word(word.into(), Quoting::Quoted), chars.as_str()));
            }
            _ => word.push(c),
        }
    }
    Err("a quote opens and is never closed".into())
}
