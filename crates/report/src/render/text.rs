//! Plain text for a terminal.

use unicode_width::UnicodeWidthStr;

use super::one_line;
use crate::document::{Block, Span};
use crate::table::Alignment;
use crate::{Cell, Document, Mark, Table, Text};

const PROSE_WIDTH: usize = 100;
const PROSE_COLUMN_WIDTH: usize = 48;
/// A wider table continues below, with its first column repeated.
const TABLE_WIDTH: usize = 140;
const GAP: &str = "  ";

impl Document {
    /// The document for a terminal, without its figures and linked tables.
    pub fn to_text(&self) -> String {
        let underlined = |heading: &str, rule: &str| {
            let heading = one_line(heading);
            format!("{heading}\n{}\n", rule.repeat(heading.width()))
        };
        let item = |item| format!("- {}\n", wrap(&plain(item), PROSE_WIDTH - 2).join("\n  "));
        let mut parts = vec![underlined(&self.title, "=")];
        parts.extend(self.blocks.iter().filter_map(|block| match block {
            Block::Heading(heading) => Some(underlined(heading, "-")),
            Block::Paragraph(text) => Some(paragraph(&plain(text))),
            Block::Warning(text) => Some(paragraph(&format!("Note: {text}"))),
            Block::List(items) => Some(items.iter().map(item).collect()),
            Block::Table(table) => Some(table.to_text()),
            Block::LinkedTable(_) | Block::Figure(_) => None,
        }));
        parts.join("\n")
    }
}

impl Table {
    /// The table for a terminal, in aligned columns.
    pub fn to_text(&self) -> String {
        let columns: Vec<Strip> = (0..self.columns.len()).map(|i| Strip::new(self, i)).collect();
        let mut parts = Vec::new();
        if !self.caption.is_empty() {
            parts.push(paragraph(&self.caption));
        }
        if let Some((first, others)) = columns.split_first() {
            let (mut shown, mut width) = (vec![first], first.width);
            for column in others {
                if shown.len() > 1 && width + GAP.len() + column.width > TABLE_WIDTH {
                    parts.push(self.grid(&shown));
                    (shown, width) = (vec![first], first.width);
                }
                shown.push(column);
                width += GAP.len() + column.width;
            }
            parts.push(self.grid(&shown));
        }
        parts.extend(
            self.legend_line(|cell, _| signs(cell), str::to_owned).map(|line| paragraph(&line)),
        );
        parts.join("\n")
    }

    fn grid(&self, columns: &[&Strip]) -> String {
        let join = |cells: Vec<String>| cells.join(GAP).trim_end().to_owned() + "\n";
        let rule = join(columns.iter().map(|column| "-".repeat(column.width)).collect());
        let mut out = String::new();
        for row in 0..=self.rows.len() {
            if row == 1 || (row > 1 && self.has_rule_above(row - 1)) {
                out += &rule;
            }
            let height = columns.iter().map(|column| column.cells[row].len()).max();
            for line in 0..height.unwrap_or(0) {
                out += &join(columns.iter().map(|column| column.padded(row, line)).collect());
            }
        }
        out
    }
}

/// One column, as the lines of its title and of each cell.
struct Strip {
    cells: Vec<Vec<String>>,
    width: usize,
    alignment: Alignment,
}

impl Strip {
    fn new(table: &Table, index: usize) -> Self {
        let column = &table.columns[index];
        // Every cell leaves room for the marks, so that the digits line up.
        let room = table.column(index).map(|cell| signs(cell).width()).max().unwrap_or(0);
        let lines = |text: &str, signs: &str| match column.alignment {
            Alignment::Prose => {
                let text = format!("{text}{signs}");
                text.lines().flat_map(|line| wrap(line, PROSE_COLUMN_WIDTH)).collect()
            }
            Alignment::Left | Alignment::Right => {
                vec![one_line(text) + signs + &" ".repeat(room - signs.width())]
            }
        };
        // A long title may take that room too.
        let title = one_line(&column.title);
        let is_long = table.column(index).all(|cell| cell.text.width() < title.width());
        let mut cells = vec![if is_long { vec![title] } else { lines(&title, "") }];
        cells.extend(table.column(index).map(|cell| lines(&cell.text, &signs(cell))));
        let width = cells.iter().flatten().map(|line| line.width()).max().unwrap_or(0);
        Self { cells, width, alignment: column.alignment }
    }

    fn padded(&self, row: usize, line: usize) -> String {
        let text = self.cells[row].get(line).map_or("", String::as_str);
        let padding = " ".repeat(self.width - text.width());
        match self.alignment {
            Alignment::Right => padding + text,
            Alignment::Left | Alignment::Prose => text.to_owned() + &padding,
        }
    }
}

fn signs(cell: &Cell) -> String {
    let sign = |mark: &Mark| match *mark {
        Mark::Bold => '+',
        Mark::Underline => '-',
        Mark::Symbol(symbol) => symbol,
    };
    cell.marks.iter().map(sign).collect()
}

fn plain(text: &Text) -> String {
    let words = text.0.iter().map(|span| match span {
        Span::Plain(text) | Span::Strong(text) | Span::Link { text, .. } => text.as_str(),
    });
    words.collect()
}

fn paragraph(text: &str) -> String {
    wrap(text, PROSE_WIDTH).join("\n") + "\n"
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in one_line(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
