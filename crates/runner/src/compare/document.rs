//! A comparison as text, as LaTeX and as a report with figures.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use secateur_report::number::{Format, significant};
use secateur_report::{Cell, Column, Document, Figure, Mark, Table};
use secateur_stats::mean;
use secateur_table::{listed, quoted};

use super::Comparison;
use crate::reports::across::{Evidence, Pairs, ScoreKind};
use crate::reports::output;
use crate::reports::wording::decimal_cell;

/// With more pairs, only their own table is made: the others would be as long, and nobody reads that.
const MOST_PAIRS: usize = 190;
const STEM: &str = "comparison";

impl Comparison {
    /// The findings and the tables, for a terminal.
    pub fn to_text(&self) -> Result<String> {
        let mut document = self.opening();
        self.pair_tables()?.into_iter().for_each(|table| document.table(table));
        Ok(document.to_text())
    }

    /// The scores and the pairs, as tables for `\input`.
    pub fn to_latex(&self) -> Result<String> {
        let tables = [self.score_table()].into_iter().chain(self.pair_tables()?);
        Ok(tables.map(|table| table.to_latex()).collect::<Vec<_>>().join("\n"))
    }

    /// The rank diagram with Nemenyi's bars.
    pub fn nemenyi_diagram(&self) -> Result<Figure> {
        self.ranks.nemenyi_diagram().context(
            "Nemenyi's test needs several data sets; for the folds of one, use --bars holm",
        )
    }

    /// The rank diagram whose bars come from the tests of all pairs, with Holm's correction.
    pub fn holm_diagram(&self) -> Result<Figure> {
        Ok(match self.pairs.control {
            None => self.ranks.holm_diagram(&self.pairs),
            Some(_) => self.ranks.holm_diagram(&Pairs::after(&self.ranks, None)?),
        })
    }

    /// All the figures.
    pub fn figures(&self) -> Result<Vec<Figure>> {
        let mut figures = Vec::from_iter(self.ranks.nemenyi_diagram());
        figures.push(self.holm_diagram()?);
        figures.extend(self.has_few_pairs().then(|| self.pairs.effects_figure(&self.ranks)));
        figures.extend(self.pairs.bayes_figure(&self.ranks)?);
        Ok(figures)
    }

    /// Writes a report with every table and figure into a folder, and returns its HTML page.
    pub fn save(&self, dir: &Path) -> Result<PathBuf> {
        let mut page = self.opening();
        page.heading("Figures");
        self.figures()?.into_iter().for_each(|figure| page.figure(figure));
        page.heading("Pairs");
        for table in self.pair_tables()? {
            if self.has_few_pairs() { page.table(table) } else { page.data(table) }
        }
        page.heading("Scores");
        page.table(self.score_table());
        output::save(dir, STEM, &page)?;
        Ok(dir.join(format!("{STEM}.html")))
    }

    fn has_few_pairs(&self) -> bool {
        self.pairs.control.is_some() || self.pairs.pairs.len() <= MOST_PAIRS
    }

    fn opening(&self) -> Document {
        let scores = &self.pairs.scores;
        let mut document =
            Document::new(format!("{} methods on {}", scores.methods.len(), scores.counted_rows()));
        let side = if scores.unit.kind == ScoreKind::Gain { "Higher" } else { "Lower" };
        let reason = match &self.measure {
            Some(name) => format!(", to judge by the name {}", quoted(name)),
            None if side == "Lower" => " (see --higher-is-better)".to_owned(),
            None => String::new(),
        };
        let rows = match scores.evidence {
            Evidence::Datasets => format!("Data sets: {}.", listed(&self.datasets)),
            Evidence::Folds { test_to_train } => {
                let share = significant(test_to_train / (1.0 + test_to_train), 2);
                format!(
                    "The folds are of one data set, and the test allows for a share of {share} of its rows in each (see --test-share)."
                )
            }
        };
        document.paragraph(format!(
            "{side} scores are better{reason}. Scale: {} (see --scale). {rows}",
            scores.unit.scale
        ));
        document.table(if scores.evidence == Evidence::Datasets {
            self.ranks.table()
        } else {
            self.mean_table()
        });
        self.ranks.add_findings(&mut document, &self.pairs);
        document
    }

    fn pair_tables(&self) -> Result<Vec<Table>> {
        let (pairs, ranks) = (&self.pairs, &self.ranks);
        let mut tables = vec![pairs.table(ranks)];
        if self.has_few_pairs() {
            tables.extend(
                (pairs.control.is_none() && pairs.pairs.len() > 1).then(|| pairs.matrix(ranks)),
            );
            tables.push(pairs.effects_table(ranks)?);
        }
        tables.extend(pairs.bayes_table(ranks));
        Ok(tables)
    }

    fn mean_table(&self) -> Table {
        let scores = &self.pairs.scores;
        let columns =
            vec![Column::left("Method"), Column::right("Mean score"), Column::right("Mean rank")];
        let mut table =
            Table::new("ranks", format!("Means over {}, by rank.", scores.counted_rows()), columns);
        for (method, rank) in self.ranks.sorted() {
            let score =
                mean(scores.find(method).into_iter().flat_map(|method| scores.column(method)));
            table.push(vec![
                method.into(),
                Cell::number(score, significant(score, 4)),
                decimal_cell(rank, 2),
            ]);
        }
        table
    }

    fn score_table(&self) -> Table {
        let scores = &self.pairs.scores;
        let mut columns = vec![Column::left(if scores.evidence == Evidence::Datasets {
            "Data set"
        } else {
            "Fold"
        })];
        columns.extend(scores.methods.iter().map(Column::right));
        let caption =
            format!("Scores and mean ranks. {}", self.ranks.findings().unwrap_or_default());
        let mut table = Table::new("scores", caption, columns);
        table.explain(Mark::Bold, format!("the best score on the {}", scores.row_noun()));
        let better = if scores.unit.kind == ScoreKind::Gain { f64::max } else { f64::min };
        for (name, row) in scores.row_names.iter().zip(&scores.rows) {
            let format = Format::fit(row.iter().copied(), 4);
            let best = row.iter().copied().reduce(better);
            let cell = |&score: &f64| {
                Cell::number(score, format.show(score))
                    .marked((Some(score) == best).then_some(Mark::Bold))
            };
            table.push(
                [Cell::from(format.label(name)).stored_as(name)]
                    .into_iter()
                    .chain(row.iter().map(cell))
                    .collect(),
            );
        }
        table.rule();
        let mean_ranks = self.ranks.ranking.mean_ranks().iter().map(|&rank| decimal_cell(rank, 2));
        table.push(["Mean rank".into()].into_iter().chain(mean_ranks).collect());
        table
    }
}
