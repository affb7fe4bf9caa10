//! What a report holds, apart from any format.

use crate::Table;

/// A title, followed by headings, paragraphs, tables and figures.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
    /// The names of the tables and figures so far.
    names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Block {
    Heading(String),
    Paragraph(Text),
    Warning(String),
    List(Vec<Text>),
    Table(Table),
    /// A table that is too long to read, and is only linked to.
    LinkedTable(Table),
    Figure(Figure),
}

/// A drawing with a caption.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What its file is called after.
    pub name: String,
    /// What it shows.
    pub caption: String,
    /// The drawing, as this crate's functions return it. HTML embeds it unchanged.
    pub svg: String,
}

/// A file that belongs to a document.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    /// Its path from the document's folder, such as `tables/errors.csv`.
    pub path: String,
    /// What it holds.
    pub contents: String,
}

/// A run of prose. A string converts into one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(pub(crate) Vec<Span>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Span {
    Plain(String),
    Strong(String),
    Link { text: String, page: String },
}

impl Text {
    /// Starts with words in bold.
    pub fn strong(text: impl Into<String>) -> Self {
        Self(vec![Span::Strong(text.into())])
    }

    /// Starts with a link to another document. `page` is its relative path without an extension:
    /// each format links to its own kind.
    pub fn link(text: impl Into<String>, page: impl Into<String>) -> Self {
        let (text, page) = (text.into(), page.into());
        Self(vec![Span::Link { text, page }])
    }

    /// Continues with more text.
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(vec![Span::Plain(text)])
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Document {
    /// The most characters of a table's or figure's name that go into its files' names.
    const NAME_LENGTH: usize = 80;

    /// An empty document.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new(), names: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, heading: impl Into<String>) {
        self.blocks.push(Block::Heading(heading.into()));
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Adds a paragraph that the reader must not miss.
    pub fn warning(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Warning(text.into()));
    }

    /// Adds a bulleted list, unless it is empty.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl Into<Text>>) {
        let items: Vec<Text> = items.into_iter().map(Into::into).collect();
        if !items.is_empty() {
            self.blocks.push(Block::List(items));
        }
    }

    /// Adds a table, which also gets a CSV, a Markdown and a LaTeX file in `tables/`.
    pub fn table(&mut self, mut table: Table) {
        table.name = self.file_name(&table.name);
        self.blocks.push(Block::Table(table));
    }

    /// Adds the caption of a long table, with a link to its CSV file in `tables/`.
    pub fn data(&mut self, mut table: Table) {
        table.name = self.file_name(&table.name);
        self.blocks.push(Block::LinkedTable(table));
    }

    /// Adds a figure, which also gets an SVG file in `figures/`.
    pub fn figure(&mut self, mut figure: Figure) {
        figure.name = self.file_name(&figure.name);
        self.blocks.push(Block::Figure(figure));
    }

    /// Appends to the caption of each table and figure what `ending` gives for its file's name.
    pub fn extend_captions(&mut self, ending: impl Fn(&str) -> Option<String>) {
        for block in &mut self.blocks {
            if let Block::Table(Table { name, caption, .. })
            | Block::Figure(Figure { name, caption, .. }) = block
            {
                caption.extend(ending(name));
            }
        }
    }

    /// The document as `STEM.html`, `STEM.md` and `STEM.tex`, and its tables' and figures' files.
    pub fn files(&self, stem: &str) -> Vec<File> {
        let mut files = vec![
            (format!("{stem}.html"), self.to_html()),
            (format!("{stem}.md"), self.to_markdown()),
            (format!("{stem}.tex"), self.to_latex()),
        ];
        for block in &self.blocks {
            match block {
                Block::Table(table) => files.extend([
                    (table.path("csv"), table.to_csv()),
                    (table.path("md"), table.to_markdown()),
                    (table.path("tex"), table.to_latex()),
                ]),
                Block::LinkedTable(table) => files.push((table.path("csv"), table.to_csv())),
                Block::Figure(figure) => files.push((figure.path("svg"), figure.svg.clone())),
                Block::Heading(_) | Block::Paragraph(_) | Block::Warning(_) | Block::List(_) => {}
            }
        }
        let file = |(path, contents)| File { path, contents };
        files.into_iter().map(file).collect()
    }

    /// A name that is safe in any path or link, and new in this document.
    fn file_name(&mut self, name: &str) -> String {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let mut base = words.join("-").to_ascii_lowercase();
        base.truncate(Self::NAME_LENGTH);
        let (mut name, mut number) = (base.clone(), 1);
        while name.is_empty() || self.names.contains(&name) {
            number += 1;
            name = format!("{base}-{number}");
        }
        self.names.push(name.clone());
        name
    }
}

impl Table {
    pub(crate) fn path(&self, extension: &str) -> String {
        format!("tables/{}.{extension}", self.name)
    }
}

impl Figure {
    pub(crate) fn path(&self, extension: &str) -> String {
        format!("figures/{}.{extension}", self.name)
    }
}
