//! Tables whose cells can carry marks.

/// A table with a caption.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(crate) name: String,
    pub(crate) caption: String,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<Cell>>,
    /// The rows that start below a rule.
    pub(crate) rules: Vec<usize>,
    pub(crate) legend: Vec<(Mark, String)>,
}

impl Table {
    /// An empty table. In a document, its files are called after `name`.
    pub fn new(name: impl Into<String>, caption: impl Into<String>, columns: Vec<Column>) -> Self {
        Self {
            name: name.into(),
            caption: caption.into(),
            columns,
            rows: Vec::new(),
            rules: Vec::new(),
            legend: Vec::new(),
        }
    }

    /// Adds a row. A short one is filled with empty cells.
    ///
    /// # Panics
    ///
    /// If the row has more cells than the table has columns.
    pub fn push(&mut self, mut row: Vec<Cell>) {
        assert!(row.len() <= self.columns.len(), "more cells than columns");
        row.resize(self.columns.len(), Cell::default());
        self.rows.push(row);
    }

    /// Sets the rows that follow apart from those so far.
    pub fn rule(&mut self) {
        if !self.rows.is_empty() {
            self.rules.push(self.rows.len());
        }
    }

    /// Says below the table what a mark means.
    pub fn explain(&mut self, mark: Mark, meaning: impl Into<String>) {
        self.legend.push((mark, meaning.into()));
    }

    /// Appends a word to the table's name.
    pub fn suffixed(self, suffix: &str) -> Self {
        Self { name: format!("{} {suffix}", self.name), ..self }
    }

    /// Whether the table has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn has_rule_above(&self, row: usize) -> bool {
        self.rules.binary_search(&row).is_ok()
    }

    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row[column])
    }

    /// The legend as one line, each mark drawn by `sample` and each meaning by `escape`.
    pub(crate) fn legend_line(
        &self,
        sample: impl Fn(&Cell, Alignment) -> String,
        escape: impl Fn(&str) -> String,
    ) -> Option<String> {
        let entry = |(mark, meaning): &(Mark, String)| {
            let word = match mark {
                Mark::Bold => "Bold",
                Mark::Underline => "Underlined",
                Mark::Symbol(_) => "",
            };
            let sample = sample(&Cell::from(word).marked(*mark), Alignment::Left);
            format!("{}: {}.", sample.trim(), escape(meaning))
        };
        let entries: Vec<String> = self.legend.iter().map(entry).collect();
        (!entries.is_empty()).then(|| entries.join(" "))
    }
}

/// A column's heading and alignment.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(crate) title: String,
    /// What a CSV file holds in place of `title`.
    pub(crate) stored: Option<String>,
    pub(crate) alignment: Alignment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alignment {
    Left,
    Right,
    Prose,
}

impl Column {
    /// A column of names.
    pub fn left(title: impl Into<String>) -> Self {
        Self::new(title.into(), Alignment::Left)
    }

    /// A column of numbers.
    pub fn right(title: impl Into<String>) -> Self {
        Self::new(title.into(), Alignment::Right)
    }

    /// A column of sentences, which may be broken into lines. Its cells keep their line breaks.
    pub fn prose(title: impl Into<String>) -> Self {
        Self::new(title.into(), Alignment::Prose)
    }

    /// Sets what a CSV file holds in place of the heading that is shown.
    pub fn stored_as(mut self, stored: impl Into<String>) -> Self {
        self.stored = Some(stored.into());
        self
    }

    fn new(title: String, alignment: Alignment) -> Self {
        Self { title, stored: None, alignment }
    }
}

/// A way to single out a cell. A terminal shows bold as `+` and an underline as `-` after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Bold type.
    Bold,
    /// An underline.
    Underline,
    /// A symbol after the text.
    Symbol(char),
}

/// The colour of a verdict, where the format has colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// It holds.
    Good,
    /// It holds in part, or cannot be told.
    Mixed,
    /// It does not hold.
    Bad,
}

/// One cell of a table. Text and counts convert into one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub(crate) text: String,
    /// What a CSV file holds in place of `text`.
    pub(crate) stored: Option<String>,
    pub(crate) marks: Vec<Mark>,
    pub(crate) tone: Option<Tone>,
}

impl Cell {
    /// A number that is shown as `text`, and stored in full in a CSV file.
    pub fn number(value: f64, text: impl Into<String>) -> Self {
        Self::from(text.into()).stored_as(format!("{value:?}"))
    }

    /// A word that stands out from the table. In prose, any further lines are plain.
    pub fn verdict(text: impl Into<String>, tone: Tone) -> Self {
        let tone = Some(tone);
        Self { tone, ..Self::from(text.into()) }
    }

    /// Sets what a CSV file holds in place of the text that is shown.
    pub fn stored_as(mut self, stored: impl Into<String>) -> Self {
        self.stored = Some(stored.into());
        self
    }

    /// Adds a mark, if there is one.
    pub fn marked(mut self, mark: impl Into<Option<Mark>>) -> Self {
        self.marks.extend(mark.into());
        self
    }

    /// The text, escaped for a format: the part that takes the marks, and the remark that follows a
    /// verdict. Only prose keeps its line breaks, as `line_break`.
    pub(crate) fn escaped(
        &self,
        alignment: Alignment,
        escape: fn(&str) -> String,
        line_break: &str,
    ) -> (String, String) {
        if alignment != Alignment::Prose {
            return (escape(self.text.trim()), String::new());
        }
        let mut lines: Vec<String> = self.text.lines().map(escape).collect();
        let remarks =
            lines.split_off(if self.tone.is_some() { lines.len().min(1) } else { lines.len() });
        (lines.join(line_break), remarks.iter().flat_map(|line| [line_break, line]).collect())
    }

    pub(crate) fn is_bold(&self) -> bool {
        self.marks.contains(&Mark::Bold) || self.tone.is_some()
    }

    pub(crate) fn is_underlined(&self) -> bool {
        self.marks.contains(&Mark::Underline)
    }

    pub(crate) fn symbols(&self) -> String {
        let symbol = |mark: &Mark| match *mark {
            Mark::Symbol(symbol) => Some(symbol),
            Mark::Bold | Mark::Underline => None,
        };
        self.marks.iter().filter_map(symbol).collect()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        count.to_string().into()
    }
}
