//! One page that needs no other file and no script.

use super::{ELSEWHERE, one_line, url};
use crate::document::{Block, Span};
use crate::table::Alignment;
use crate::{Cell, Document, Figure, Table, Text, Tone};

impl Document {
    /// The document as a self-contained page, with its figures inside.
    pub fn to_html(&self) -> String {
        let (mut contents, mut body) = (Vec::new(), String::new());
        for block in &self.blocks {
            body += &match block {
                Block::Heading(heading) => {
                    let (id, heading) = (contents.len() + 1, escape(heading));
                    contents.push(format!("<a href=\"#section-{id}\">{heading}</a>\n"));
                    format!("<h2 id=\"section-{id}\">{heading}</h2>\n")
                }
                Block::Paragraph(text) => format!("<p>{}</p>\n", prose(text)),
                Block::Warning(text) => format!("<p class=\"warning\">{}</p>\n", escape(text)),
                Block::List(items) => {
                    let item = |item| format!("<li>{}</li>\n", prose(item));
                    format!("<ul>\n{}</ul>\n", items.iter().map(item).collect::<String>())
                }
                Block::Table(table) => table.html(),
                Block::LinkedTable(table) => {
                    let (caption, path) = (escape(&table.caption), table.path("csv"));
                    let link = format!("<a href=\"{path}\">{path}</a>");
                    format!("<p class=\"aside\">{caption} {ELSEWHERE} {link}.</p>\n")
                }
                Block::Figure(figure) => figure.html(),
            };
        }
        format!(
            "<!DOCTYPE html><!-- {stamp} -->\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n\
             <h1>{title}</h1>\n<nav>\n{contents}</nav>\n{body}</main>\n</body>\n</html>\n",
            stamp = Self::STAMP,
            title = escape(&self.title),
            style = include_str!("page.css"),
            contents = contents.concat(),
        )
    }
}

impl Figure {
    fn html(&self) -> String {
        let (caption, link) = (escape(&self.caption), file_link(&self.path("svg"), "SVG"));
        format!("<figure>\n<figcaption>{caption} {link}</figcaption>\n{}</figure>\n", self.svg)
    }
}

impl Table {
    fn html(&self) -> String {
        let class = |column: usize| match self.columns[column].alignment {
            Alignment::Left => "",
            Alignment::Right => " class=\"number\"",
            Alignment::Prose => " class=\"prose\"",
        };
        let mut out = format!(
            "<figure>\n<figcaption>{} {} {}</figcaption>\n<div class=\"wide\"><table>\n<thead><tr>",
            escape(&self.caption),
            file_link(&self.path("csv"), "CSV"),
            file_link(&self.path("tex"), "LaTeX"),
        );
        for (i, column) in self.columns.iter().enumerate() {
            out += &format!("<th{}>{}</th>", class(i), escape(&column.title));
        }
        out += "</tr></thead>\n<tbody>\n";
        for (position, row) in self.rows.iter().enumerate() {
            out += if self.has_rule_above(position) { "<tr class=\"rule\">" } else { "<tr>" };
            for (i, content) in row.iter().enumerate() {
                out +=
                    &format!("<td{}>{}</td>", class(i), cell(content, self.columns[i].alignment));
            }
            out += "</tr>\n";
        }
        out += "</tbody>\n</table></div>\n";
        if let Some(legend) = self.legend_line(cell, escape) {
            out += &format!("<p class=\"aside\">{legend}</p>\n");
        }
        out + "</figure>\n"
    }
}

fn cell(cell: &Cell, alignment: Alignment) -> String {
    let (mut text, remark) = cell.escaped(alignment, escape, "<br>");
    if cell.is_bold() {
        let class = match cell.tone {
            None => "",
            Some(Tone::Good) => " class=\"good\"",
            Some(Tone::Mixed) => " class=\"mixed\"",
            Some(Tone::Bad) => " class=\"bad\"",
        };
        text = format!("<b{class}>{text}</b>");
    }
    if cell.is_underlined() {
        text = format!("<u>{text}</u>");
    }
    text += &remark;
    match cell.symbols() {
        symbols if symbols.is_empty() => text,
        symbols => format!("{text}<span class=\"mark\">{}</span>", escape(&symbols)),
    }
}

fn prose(text: &Text) -> String {
    let spans = text.0.iter().map(|span| match span {
        Span::Plain(text) => escape(text),
        Span::Strong(text) => format!("<b>{}</b>", escape(text)),
        Span::Link { text, page } => format!("<a href=\"{}.html\">{}</a>", url(page), escape(text)),
    });
    spans.collect()
}

fn file_link(path: &str, format: &str) -> String {
    format!("<a class=\"file\" href=\"{path}\">{format}</a>")
}

fn escape(text: &str) -> String {
    one_line(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
