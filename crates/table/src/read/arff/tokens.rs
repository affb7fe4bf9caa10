//! The words and braces of a line of ARFF.

use std::borrow::Cow;

#[derive(PartialEq)]
pub(super) enum Quoting {
    Bare,
    Quoted,
}

pub(super) enum Token<'a> {
    Word(Cow<'a, str>, Quoting),
    Open,
    Close,
}

impl Token<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word, Quoting::Bare) if word.eq_ignore_ascii_case(keyword))
    }

    pub fn word(&self) -> Result<&str, String> {
        match self {
            Self::Word(word, _) => Ok(word),
            Self::Open | Self::Close => Err("a brace stands where a value should be".into()),
        }
    }
}

/// Splits a line as Weka does: at commas and spaces, up to a `%` outside quotes.
pub(super) fn tokenize(mut line: &str) -> Result<Vec<Token<'_>>, String> {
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
