//! LaTeX. A table needs only the package booktabs.

use unicode_width::UnicodeWidthStr;

use super::latex_escape::escape;
use crate::document::{Block, Span};
use crate::table::Layout;
use crate::{Cell, Document, Figure, Table, Text};

/// A float cannot break, so a table with more lines continues in another.
const LINES_ON_A_PAGE: usize = 48;
/// About how many characters fit on a line of a column of sentences.
const PROSE_CHARACTERS: usize = 36;
/// The type sizes, each with the characters of it that fit in a line of 16.5 cm.
const SIZES: [(&str, usize); 4] =
    [(r"\small", 100), (r"\footnotesize", 110), (r"\scriptsize", 126), (r"\tiny", 142)];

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
            Block::Data(table) => format!("{} ({})\n", escape(&table.caption), table.path("csv")),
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
    /// The table as a float for `\input`. One that would not fit a page becomes several.
    pub fn to_latex(&self) -> String {
        let mut floats = Vec::new();
        let mut caption = escape(&self.caption);
        for columns in self.column_groups() {
            for rows in self.row_groups() {
                floats.push(self.float(&caption, &columns, &rows));
                caption = "Continued.".to_owned();
            }
        }
        // LaTeX can hold back only so many floats.
        floats.join(if floats.len() > 4 { "\\clearpage\n" } else { "\n" })
    }

    /// About how many characters a column takes, with the space beside it.
    fn characters(&self, column: usize) -> usize {
        let cells = self.column(column).map(|cell| cell.text.width() + cell.symbols().width());
        let widest = cells.fold(self.columns[column].title.width(), usize::max);
        match self.columns[column].layout {
            Layout::Prose => PROSE_CHARACTERS,
            Layout::Left | Layout::Right => widest + 2,
        }
    }

    fn column_groups(&self) -> Vec<Vec<usize>> {
        let (_, most) = SIZES[SIZES.len() - 1];
        if self.columns.is_empty() {
            return Vec::new();
        }
        let mut groups =
            split(1..self.columns.len(), most.saturating_sub(self.characters(0)), |i| {
                self.characters(i)
            });
        groups.iter_mut().for_each(|group| group.insert(0, 0));
        groups
    }

    fn row_groups(&self) -> Vec<Vec<usize>> {
        split(0..self.rows.len(), LINES_ON_A_PAGE, |row| {
            let cells = self.rows[row].iter().zip(&self.columns);
            let prose = cells.filter(|(_, column)| column.layout == Layout::Prose);
            let lines = prose.map(|(cell, _)| cell.text.width().div_ceil(PROSE_CHARACTERS));
            lines.fold(1, usize::max)
        })
    }

    fn float(&self, caption: &str, columns: &[usize], rows: &[usize]) -> String {
        let characters: usize = columns.iter().map(|&column| self.characters(column)).sum();
        let fits = SIZES.into_iter().find(|&(_, most)| characters <= most);
        let (size, _) = fits.unwrap_or(SIZES[SIZES.len() - 1]);
        let layout = |&column: &usize| match self.columns[column].layout {
            Layout::Left => "l",
            Layout::Right => "r",
            Layout::Prose => r"p{0.36\linewidth}",
        };
        let line = |content: &dyn Fn(usize) -> String| {
            let cells: Vec<String> = columns.iter().map(|&column| content(column)).collect();
            cells.join(" & ") + " \\\\\n"
        };

        let mut out = format!(
            "\\begin{{table}}[!htbp]\n\\centering\n\\caption{{{caption}}}\n\
             {size}\\setlength{{\\tabcolsep}}{{0.5em}}\n\\makebox[\\linewidth]{{\\begin{{tabular}}{{{}}}\n\\toprule\n",
            columns.iter().map(layout).collect::<String>()
        );
        out += &line(&|column| escape(&self.columns[column].title));
        for &row in rows {
            if row == rows[0] || self.has_rule_above(row) {
                out += "\\midrule\n";
            }
            out += &line(&|column| aligned(&self.rows[row][column], self.columns[column].layout));
        }
        out += "\\bottomrule\n\\end{tabular}}\n";
        let sample = |cell: &Cell, layout| styled(cell, layout) + &escape(&cell.symbols());
        if let Some(legend) = self.legend_line(sample, escape) {
            out += &format!("\\par\\smallskip\\parbox{{\\linewidth}}{{\\footnotesize {legend}}}\n");
        }
        out + "\\end{table}\n"
    }
}

/// Cuts the items into one or more runs whose sizes sum to at most `most`.
fn split(
    items: impl Iterator<Item = usize>,
    most: usize,
    size: impl Fn(usize) -> usize,
) -> Vec<Vec<usize>> {
    let (mut runs, mut run, mut total) = (Vec::new(), Vec::new(), 0);
    for item in items {
        if !run.is_empty() && total + size(item) > most {
            runs.push(std::mem::take(&mut run));
            total = 0;
        }
        run.push(item);
        total += size(item);
    }
    runs.push(run);
    runs
}

/// The symbols hang in the gap between the columns, so that the digits line up.
fn aligned(cell: &Cell, layout: Layout) -> String {
    let text = styled(cell, layout);
    match cell.symbols() {
        symbols if layout == Layout::Prose => {
            format!("\\parbox[t]{{\\linewidth}}{{\\raggedright {text}{}\\strut}}", escape(&symbols))
        }
        symbols if symbols.is_empty() => text,
        symbols => format!("{}\\makebox[0pt][l]{{{}}}", text, escape(&symbols)),
    }
}

fn styled(cell: &Cell, layout: Layout) -> String {
    let mut text = cell.escaped(layout, escape, "\\newline ");
    if cell.is_bold() {
        text = format!("\\textbf{{{text}}}");
    }
    if cell.is_underlined() {
        text = format!("\\underline{{{text}}}");
    }
    text
}

fn prose(text: &Text) -> String {
    let spans = text.0.iter().map(|span| match span {
        Span::Plain(text) | Span::Link { text, .. } => escape(text),
        Span::Strong(text) => format!("\\textbf{{{}}}", escape(text)),
    });
    spans.collect()
}
