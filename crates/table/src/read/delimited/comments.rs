//! Lines that start with `#`, which are comments unless they are rows about `#1` or `#FF0000`.

use super::blocks::Record;
use crate::Reading;

#[derive(PartialEq)]
pub(super) enum LineKind {
    Row,
    Comment,
    /// It starts as a comment does, and has the cells of a row.
    Either,
}

/// What a line is in a table of `width` columns, or of an unknown number.
#[inline]
pub(super) fn classify(record: &Record, reading: &Reading, width: Option<usize>) -> LineKind {
    let starts = reading.comment.as_deref().unwrap_or("#").as_bytes();
    if starts.is_empty() || !record.raw.starts_with(starts) || record.raw.contains(&b'\n') {
        return LineKind::Row;
    } else if reading.comment.is_some() {
        return LineKind::Comment;
    }
    let is_prose = matches!(record.raw.get(1), None | Some(b' ' | b'#'));
    let (cells, filled) =
        (record.cells().len(), record.cells().filter(|cell| !cell.is_empty()).count());
    match width {
        Some(width) if is_prose && cells == width && (filled > 1 || width == 1) => LineKind::Either,
        Some(2..) if cells == 1 => LineKind::Comment,
        _ if is_prose => LineKind::Comment,
        _ => LineKind::Row,
    }
}

/// The names in a header that is marked as a comment, as `numpy.savetxt` writes it.
pub(super) fn uncommented(mut names: Vec<String>, width: usize) -> Vec<String> {
    if names.len() == width + 1 && names[0] == "#" {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.contains(' ')) {
        names[0] = name.to_owned();
    }
    names
}
