//! Mean ranks, the tests on them and their diagram.

use anyhow::Result;
use secateur_report::number::{p_value, significant};
use secateur_report::{Column, Document, Figure, Table, rank_diagram};
use secateur_stats::Ranking;

use super::{Pairs, ScoreKind, ScoreTable};
use crate::reports::LEVEL;
use crate::reports::wording::{decimal_cell, figure};

/// The methods of a [`ScoreTable`] by rank.
pub struct Ranks<'a> {
    scores: &'a ScoreTable,
    /// The mean ranks and their tests.
    pub ranking: Ranking,
    /// Nemenyi's critical difference.
    pub critical_difference: f64,
}

impl<'a> Ranks<'a> {
    /// Ranks the methods. This takes two methods and two data sets.
    pub fn new(scores: &'a ScoreTable) -> Result<Self> {
        let sign = if scores.kind == ScoreKind::Gain { -1.0 } else { 1.0 };
        let losses = |row: &Vec<f64>| row.iter().map(|score| sign * score).collect();
        let ranking = Ranking::new(&scores.rows.iter().map(losses).collect::<Vec<Vec<f64>>>())?;
        let critical_difference = ranking.critical_difference(LEVEL)?;
        Ok(Self { scores, ranking, critical_difference })
    }

    /// The mean rank of the method of this name.
    pub fn of(&self, method: &str) -> Option<f64> {
        Some(self.ranking.mean_ranks()[self.scores.find(method)?])
    }

    /// Each method with its mean rank, the best first.
    pub fn sorted(&self) -> Vec<(&'a str, f64)> {
        let names = self.scores.methods.iter().map(String::as_str);
        let mut sorted: Vec<_> = names.zip(self.ranking.mean_ranks().iter().copied()).collect();
        sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
        sorted
    }

    /// The mean ranks, the best first.
    pub fn table(&self) -> Table {
        let datasets = self.scores.rows.len();
        let caption = format!("Mean rank over {datasets} data sets, where 1 is the best.");
        let columns = vec![Column::left("Method"), Column::right("Mean rank")];
        let mut table = Table::new("ranks", caption, columns);
        for (method, rank) in self.sorted() {
            table.push(vec![method.into(), decimal_cell(rank, 2)]);
        }
        table
    }

    /// Each pair's tests.
    pub fn pair_table(&self, pairs: &Pairs) -> Table {
        pairs.table(&self.ranking)
    }

    /// The critical-difference diagram.
    pub fn diagram(&self) -> Figure {
        let caption = format!(
            "Mean ranks over {} data sets, the best on the left. Nemenyi's test at {LEVEL} cannot \
             tell apart the methods that a bar joins.",
            self.scores.rows.len()
        );
        figure(
            "critical-difference",
            caption,
            rank_diagram(&self.sorted(), self.critical_difference),
        )
    }

    /// What the tests on the ranks find.
    pub fn findings(&self) -> String {
        let friedman = self.ranking.friedman();
        let finding = if friedman.p < LEVEL {
            "The methods differ in rank"
        } else {
            "The ranks are no evidence that the methods differ"
        };
        let f_form = match self.ranking.iman_davenport() {
            Some(test) => {
                format!("F = {}, p = {}", significant(test.statistic, 4), p_value(test.p))
            }
            None => "F is undefined, since all data sets rank the methods alike".to_owned(),
        };
        format!(
            "{finding}: Friedman's chi-squared = {}, p = {} (Iman and Davenport's {f_form}). By \
             Nemenyi's test at {LEVEL}, two mean ranks differ if they are further apart than the \
             critical difference, {:.3}.",
            significant(friedman.statistic, 4),
            p_value(friedman.p),
            self.critical_difference
        )
    }

    /// Adds the findings, and a warning if the pairs' tests could not find anything.
    pub fn add_findings(&self, document: &mut Document, pairs: &Pairs) {
        document.paragraph(self.findings());
        if let Some(caveat) = pairs.caveat() {
            document.warning(caveat);
        }
    }
}
