//! LaTeX. A table needs only the package booktabs.

use super::ELSEWHERE;
use super::latex_escape::escape;
use super::latex_fit::{Float, LONGEST_WORD, floats};
use crate::document::{Block, Span};
use crate::table::Alignment;
use crate::{Cell, Document, Figure, Table, Text};

impl Document {
    /// The document for pdfLaTeX. It shows a figure once its SVG file has a PDF beside it.
    pub fn to_latex(&self) -> String {
        let mut parts = vec![format!(
            "% {}\n\\documentclass[a4paper]{{article}}\n\\usepackage[margin=2.2cm]{{geometry}}\n\
             \\usepackage{{booktabs,graphicx}}\n\
             % Tables and figures stay in place, without numbers that the other formats lack.\n\
             \\renewenvironment{{table}}[1][]{{\\par\\minipage{{\\linewidth}}}}{{\\endminipage\\bigskip}}\n\
             \\renewenvironment{{figure}}[1][]{{\\table}}{{\\endtable}}\n\
             \\renewcommand{{\\caption}}[1]{{\\par\\smallskip\\parbox{{\\linewidth}}{{\\small #1}}\\par\\smallskip}}\n\
             \\setlength{{\\parindent}}{{0pt}}\n\\setlength{{\\parskip}}{{6pt}}\n\
             \\begin{{document}}\n{{\\LARGE {}\\par}}\n",
            Self::STAMP,
            escape(&self.title)
        )];
        parts.extend(self.blocks.iter().map(|block| match block {
            Block::Heading(heading) => {
                format!("\\section*{{{}}}\n", escape(heading))
            }
            Block::Paragraph(text) => prose(text) + "\n",
            Block::Warning(text) => format!("\\textbf{{Note.}} {}\n", escape(text)),
            Block::List(items) => {
                let item = |item| format!("\\item {}\n", prose(item));
                let items: String = items.iter().map(item).collect();
                format!("\\begin{{itemize}}\n{items}\\end{{itemize}}\n")
            }
            Block::Table(table) => table.to_latex(),
            Block::LinkedTable(table) => {
                format!("{} {ELSEWHERE} {}.\n", escape(&table.caption), table.path("csv"))
            }
            Block::Figure(figure) => figure.latex(),
        }));
        parts.join("\n") + "\n\\end{document}\n"
    }
}

impl Figure {
    fn latex(&self) -> String {
        let (svg, pdf) = (self.path("svg"), self.path("pdf"));
        format!(
            "\\begin{{figure}}[!htbp]\n\\centering\n% rsvg-convert -f pdf -o {pdf} {svg}\n\
             \\IfFileExists{{{pdf}}}\n\
             {{\\includegraphics[width=\\linewidth,height=0.8\\textheight,keepaspectratio]{{{pdf}}}}}\n\
             {{\\fbox{{See {svg}}}}}\n\\caption{{{}}}\n\\end{{figure}}\n",
            escape(&self.caption)
        )
    }
}

impl Table {
    /// The table as a float for `\input`. One that would not fit a page of the class `article`
    /// becomes several.
    pub fn to_latex(&self) -> String {
        let (mut parts, mut caption) = (Vec::new(), escape(&self.caption));
        for float in floats(self) {
            parts.push(self.float(&caption, &float));
            caption = "Continued.".to_owned();
        }
        // LaTeX can hold back only so many floats.
        parts.join(if parts.len() > 4 { "\\clearpage\n" } else { "\n" })
    }

    fn float(&self, caption: &str, Float { size, columns, rows }: &Float) -> String {
        let (mut alignments, mut titles) = (String::new(), Vec::new());
        for column in columns {
            let side =
                if self.columns[column.index].alignment == Alignment::Right { "r" } else { "l" };
            alignments += &column
                .share
                .map_or(side.to_owned(), |share| format!("p{{{share:.3}\\linewidth}}"));
            let lines: Vec<String> = column.title.iter().map(|line| escape(line)).collect();
            titles.push(match lines.len() {
                ..=1 => lines.concat(),
                _ => format!(
                    "\\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{}\\end{{tabular}}",
                    lines.join("\\\\")
                ),
            });
        }
        let mut out = format!(
            "\\begin{{table}}[!htbp]\n\\centering\n\\caption{{{caption}}}\\smallskip\n\
             {size}\\setlength{{\\tabcolsep}}{{0.4em}}\n\\begin{{tabular}}{{{alignments}}}\n\\toprule\n{} \\\\\n",
            titles.join(" & ")
        );
        for row in rows.clone() {
            if row == rows.start || self.has_rule_above(row) {
                out += "\\midrule\n";
            }
            let cells = columns.iter().map(|column| {
                let (cell, alignment) =
                    (&self.rows[row][column.index], self.columns[column.index].alignment);
                if column.share.is_some() {
                    paragraph(cell, alignment)
                } else {
                    aligned(cell, alignment)
                }
            });
            out += &(cells.collect::<Vec<_>>().join(" & ") + " \\\\\n");
        }
        out += "\\bottomrule\n\\end{tabular}\n";
        let sample =
            |cell: &Cell, alignment| styled(cell, alignment, escape) + &escape(&cell.symbols());
        if let Some(legend) = self.legend_line(sample, escape) {
            out += &format!("\\par\\smallskip\\parbox{{\\linewidth}}{{\\footnotesize {legend}}}\n");
        }
        out + "\\end{table}\n"
    }
}

/// The symbols hang in the gap between the columns, so that the digits line up.
fn aligned(cell: &Cell, alignment: Alignment) -> String {
    match (styled(cell, alignment, escape), cell.symbols()) {
        (text, symbols) if symbols.is_empty() => text,
        (text, symbols) => format!("{text}\\makebox[0pt][l]{{{}}}", escape(&symbols)),
    }
}

fn paragraph(cell: &Cell, alignment: Alignment) -> String {
    let (text, symbols) = (styled(cell, alignment, breakable), escape(&cell.symbols()));
    format!("\\parbox[t]{{\\linewidth}}{{\\raggedright {text}{symbols}\\strut}}")
}

/// Escapes text, and lets a word that is longer than a line may be break anywhere.
fn breakable(text: &str) -> String {
    let word = |word: &str| {
        if word.split('-').all(|piece| piece.chars().count() <= LONGEST_WORD) {
            return escape(word);
        }
        word.chars().map(|c| escape(&c.to_string())).collect::<Vec<_>>().join("\\allowbreak{}")
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn styled(cell: &Cell, alignment: Alignment, escape: fn(&str) -> String) -> String {
    let (mut text, remark) = cell.escaped(alignment, escape, "\\newline ");
    if cell.is_bold() {
        text = format!("\\textbf{{{text}}}");
    }
    if cell.is_underlined() {
        text = format!("\\underline{{{text}}}");
    }
    text + &remark
}

fn prose(text: &Text) -> String {
    let spans = text.0.iter().map(|span| match span {
        Span::Plain(text) | Span::Link { text, .. } => escape(text),
        Span::Strong(text) => format!("\\textbf{{{}}}", escape(text)),
    });
    spans.collect()
}
