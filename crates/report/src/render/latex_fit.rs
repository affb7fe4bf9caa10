//! How a table is fitted to the pages of LaTeX's class `article`.
//!
//! In turn, the type shrinks, titles break into lines, and the table continues in further floats.
//! Widths are in ems of Computer Modern.

use std::ops::Range;

use super::latex_escape::is_available;
use crate::Table;
use crate::table::Alignment;

/// The text of a page, in points.
const PAGE_WIDTH: f64 = 345.0;
const PAGE_HEIGHT: f64 = 550.0;
const GAP: f64 = 0.8;
const BOLD: f64 = 1.16;
/// A column of names that is wider is set as paragraphs.
const WIDEST_NAMES: f64 = 14.0;
/// The least width of a paragraph, and the most characters that are sure to fit it.
const NARROWEST: f64 = 8.5;
pub(super) const LONGEST_WORD: usize = 15;

#[derive(Clone, Copy)]
struct Size {
    command: &'static str,
    /// In points. The small sizes have wider letters than their names say.
    em: f64,
    line: f64,
}

const SIZES: [Size; 4] = [
    Size { command: r"\small", em: 9.25, line: 11.0 },
    Size { command: r"\footnotesize", em: 8.5, line: 9.5 },
    Size { command: r"\scriptsize", em: 7.98, line: 8.0 },
    Size { command: r"\fontsize{6}{7}\selectfont", em: 7.34, line: 7.0 },
];

impl Size {
    fn room(self) -> f64 {
        PAGE_WIDTH / self.em
    }
}

/// The part of a table that one float holds.
pub(super) struct Float {
    pub size: &'static str,
    pub columns: Vec<Fitted>,
    pub rows: Range<usize>,
}

#[derive(Clone)]
pub(super) struct Fitted {
    pub index: usize,
    pub title: Vec<String>,
    /// The share of the line that it takes, if its cells are paragraphs.
    pub share: Option<f64>,
}

/// The room that a column needs, with the gap beside it.
struct Extent {
    index: usize,
    /// Its title in as few lines as its cells leave room for.
    stacked: Vec<String>,
    least: f64,
    /// With the title, and each line of a cell, unbroken.
    natural: f64,
    /// If it is set as paragraphs, its claim on the room that is left over.
    hunger: Option<f64>,
}

pub(super) fn floats(table: &Table) -> Vec<Float> {
    let columns: Vec<Extent> =
        (0..table.columns.len()).map(|index| measure(table, index)).collect();
    let mut floats = Vec::new();
    for group in column_groups(table, &columns) {
        let (size, columns) = fit(table, &group);
        let pages = row_groups(table, size, &columns).into_iter();
        floats.extend(pages.map(|rows| Float {
            size: size.command,
            columns: columns.clone(),
            rows,
        }));
    }
    floats
}

fn measure(table: &Table, index: usize) -> Extent {
    let column = &table.columns[index];
    let widths = table.column(index).map(|cell| {
        let widest = match column.alignment {
            Alignment::Prose => cell.text.lines().map(width).fold(0.0, f64::max),
            Alignment::Left | Alignment::Right => width(&cell.text),
        };
        widest * if cell.is_bold() { BOLD } else { 1.0 }
    });
    let cells = widths.fold(0.0, f64::max);
    let is_paragraph = column.alignment == Alignment::Prose || cells > WIDEST_NAMES;
    let least = if is_paragraph { cells.min(NARROWEST) } else { cells };
    let stacked = stack(&column.title, least);
    let letters = || table.column(index).map(|cell| width(&cell.text)).sum::<f64>();
    Extent {
        index,
        least: GAP + stacked.iter().map(|line| width(line)).fold(least, f64::max),
        natural: GAP + cells.max(width(&column.title)),
        hunger: is_paragraph.then(|| 1.0 + letters()),
        stacked,
    }
}

/// Breaks a title into lines no wider than `room`, or than its widest word.
fn stack(title: &str, room: f64) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in title.split_inclusive([' ', '-']) {
        let letters: Vec<char> = word.chars().collect();
        let most = if width(word) > NARROWEST {
            letters.len() as f64 * NARROWEST / width(word)
        } else {
            f64::MAX
        };
        words.extend(letters.chunks((most as usize).max(1)).map(String::from_iter));
    }
    let room = words.iter().map(|word| width(word.trim())).fold(room, f64::max);
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if width(line) + width(word.trim()) <= room => *line += &word,
            _ => lines.push(word),
        }
    }
    lines.iter().map(|line| line.trim().to_owned()).collect()
}

/// Runs of columns of about equal width, each led by the columns that name the rows.
fn column_groups<'a>(table: &Table, columns: &'a [Extent]) -> Vec<Vec<&'a Extent>> {
    let total = |columns: &[Extent]| columns.iter().map(|column| column.least).sum::<f64>();
    if total(columns) <= SIZES[3].room() {
        return Vec::from_iter((!columns.is_empty()).then(|| columns.iter().collect()));
    }
    let names =
        table.columns.iter().take(2).take_while(|column| column.alignment == Alignment::Left);
    let (keys, others) = columns.split_at(names.count().max(1));
    let runs = |room: f64| split(others.len(), room, |i| others[i].least);
    let mut room = SIZES[2].room() - total(keys);
    let fewest = runs(room).len();
    while room > 1.0 && runs(room - 1.0).len() == fewest {
        room -= 1.0;
    }
    runs(room).into_iter().map(|run| keys.iter().chain(&others[run]).collect()).collect()
}

fn fit(table: &Table, columns: &[&Extent]) -> (Size, Vec<Fitted>) {
    let natural: f64 = columns.iter().map(|column| column.natural).sum();
    let least: f64 = columns.iter().map(|column| column.least).sum();
    let hunger: f64 = columns.iter().filter_map(|column| column.hunger).sum();
    let unbroken = SIZES[..2].iter().find(|size| natural <= size.room());
    let size =
        *unbroken.or(SIZES[1..].iter().find(|size| least <= size.room())).unwrap_or(&SIZES[3]);
    let fitted = |column: &&Extent| {
        let share = column.hunger.map(|own| {
            let width = match unbroken {
                Some(_) => column.natural,
                None => column.least + (size.room() - least).max(0.0) * own / hunger,
            };
            (width - GAP) / size.room() - 0.001
        });
        let title = match unbroken {
            Some(_) => vec![table.columns[column.index].title.clone()],
            None => column.stacked.clone(),
        };
        Fitted { index: column.index, title, share }
    };
    (size, columns.iter().map(fitted).collect())
}

/// A float cannot break, so each run of rows must fit a page, with the caption and the legend.
fn row_groups(table: &Table, size: Size, columns: &[Fitted]) -> Vec<Range<usize>> {
    // Lines end short of the margin, by this much on average.
    const RAGGED: f64 = 1.15;
    const RULE: f64 = 5.5;
    let lines = |text: &str, room: f64| (RAGGED * width(text) / room).ceil().max(1.0);
    let legend: String =
        table.legend.iter().map(|(_, meaning)| format!("Underlined: {meaning}")).collect();
    let titles = columns.iter().map(|column| column.title.len()).fold(1, usize::max);
    let around =
        12.0 * (lines(&table.caption, PAGE_WIDTH / 10.0) + lines(&legend, SIZES[1].room()) + 4.0);
    let height = |row: usize| {
        let paragraphs = columns.iter().filter_map(|column| {
            let (text, room) = (&table.rows[row][column.index].text, column.share? * size.room());
            Some(text.lines().map(|line| lines(line, room)).sum::<f64>())
        });
        size.line * paragraphs.fold(1.0, f64::max)
            + if table.has_rule_above(row) { RULE } else { 0.0 }
    };
    split(table.rows.len(), PAGE_HEIGHT - around - size.line * titles as f64, height)
}

/// Cuts `count` items into one or more runs whose sizes sum to at most `most`.
fn split(count: usize, most: f64, size: impl Fn(usize) -> f64) -> Vec<Range<usize>> {
    let (mut runs, mut start, mut total) = (Vec::new(), 0, 0.0);
    for (item, size) in (0..count).map(size).enumerate() {
        if item > start && total + size > most {
            runs.push(start..item);
            (start, total) = (item, 0.0);
        }
        total += size;
    }
    runs.push(start..count);
    runs
}

/// The text's width, a little on the large side.
fn width(text: &str) -> f64 {
    let mut before = ' ';
    let ems = |c: char| match (std::mem::replace(&mut before, c), c) {
        (_, 'i' | 'l' | '.' | ',' | ':' | ';' | '\'' | '[' | ']') => 0.29,
        // The hyphen in front of a number is set as a minus.
        (' ', '-') => 0.78,
        (_, ' ' | '-' | 'f' | 'j') => 0.34,
        (_, 'r' | 's' | 't' | 'I' | '(' | ')') => 0.4,
        (_, 'c' | 'e' | 'z') => 0.45,
        (_, '0'..='9' | 'a' | 'g' | 'o' | '/' | '_') => 0.5,
        (_, 'm' | 'w' | '%' | '#') => 0.84,
        (_, 'a'..='z') => 0.56,
        (_, 'M' | 'W' | '—' | '…') => 1.03,
        _ if is_available(c) => 0.78,
        _ => 5.2,
    };
    text.chars().map(ems).sum()
}
