//! Markdown as GitHub renders it.

use super::{ELSEWHERE, one_line, url};
use crate::document::{Block, Span};
use crate::table::Alignment;
use crate::{Cell, Document, Table, Text};

impl Document {
    /// The document as Markdown, which links to its [`files`](Self::files).
    pub fn to_markdown(&self) -> String {
        let mut parts = vec![format!("<!-- {} -->\n\n# {}\n", Self::STAMP, escape(&self.title))];
        parts.extend(self.blocks.iter().map(|block| match block {
            Block::Heading(heading) => format!("## {}\n", escape(heading)),
            Block::Paragraph(text) => prose(text) + "\n",
            Block::Warning(text) => format!("> **Note.** {}\n", escape(text)),
            Block::List(items) => items.iter().map(|item| format!("- {}\n", prose(item))).collect(),
            Block::Table(table) => {
                let (csv, latex) = (table.path("csv"), table.path("tex"));
                table.markdown(&format!(" ([CSV]({csv}), [LaTeX]({latex}))"))
            }
            Block::LinkedTable(table) => {
                let path = table.path("csv");
                format!("{} {ELSEWHERE} [{path}]({path}).\n", line(&table.caption))
            }
            Block::Figure(figure) => {
                let (name, path) = (&figure.name, figure.path("svg"));
                format!("{}\n\n![{name}]({path})\n", line(&figure.caption))
            }
        }));
        parts.join("\n")
    }
}

impl Table {
    /// The table as Markdown, below its caption.
    pub fn to_markdown(&self) -> String {
        self.markdown("")
    }

    fn markdown(&self, links: &str) -> String {
        let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let align = |alignment| {
            if alignment == Alignment::Right { "--:" } else { ":--" }
        };
        let mut out = format!("{}{links}\n\n", line(&self.caption));
        out += &row(self.columns.iter().map(|column| escape(&column.title)).collect());
        out += &row(self.columns.iter().map(|column| align(column.alignment).into()).collect());
        for cells in &self.rows {
            let cells = cells.iter().zip(&self.columns);
            out += &row(cells.map(|(content, column)| cell(content, column.alignment)).collect());
        }
        if let Some(legend) = self.legend_line(cell, escape) {
            out += &format!("\n{legend}\n");
        }
        out
    }
}

fn cell(cell: &Cell, alignment: Alignment) -> String {
    let (mut text, remark) = cell.escaped(alignment, escape, "<br>");
    if cell.is_bold() {
        text = format!("**{text}**");
    }
    if cell.is_underlined() {
        text = format!("<ins>{text}</ins>");
    }
    text += &remark;
    match cell.symbols() {
        symbols if symbols.is_empty() => text,
        symbols if text.is_empty() => escape(&symbols),
        // In front, the symbols leave a column of numbers aligned.
        symbols => format!("{}&nbsp;{text}", escape(&symbols)),
    }
}

fn prose(text: &Text) -> String {
    let spans = text.0.iter().enumerate().map(|(position, span)| match span {
        Span::Plain(text) if position == 0 => line(text),
        Span::Plain(text) => escape(text),
        Span::Strong(text) => format!("**{}**", escape(text.trim())),
        Span::Link { text, page } => format!("[{}]({}.md)", escape(text), url(page)),
    });
    spans.collect()
}

/// Escapes text at the start of a line, where it could also open a list, a rule or a code block.
fn line(text: &str) -> String {
    let mut line = escape(text).trim_start().to_owned();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.starts_with(['-', '+', '=', '.', ')']) {
        line.insert(line.len() - rest.len(), '\\');
    }
    line
}

fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in one_line(text).chars() {
        match c {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}
