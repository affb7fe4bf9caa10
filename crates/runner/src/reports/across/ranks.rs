//! Mean ranks, the tests on them and their diagrams.

use std::collections::BTreeSet;

use anyhow::Result;
use secateur_report::number::{p_value, significant};
use secateur_report::{Column, Document, Figure, Table, rank_diagram};
use secateur_stats::{Alpha, Ranking, Test};

use super::{Evidence, Pairs, ScoreKind, ScoreTable};
use crate::reports::wording::{NEMENYI, decimal_cell, figure};

/// The methods of a [`ScoreTable`] by rank.
pub struct Ranks {
    pub scores: ScoreTable,
    pub alpha: Alpha,
    pub ranking: Ranking,
    /// Nemenyi's. Folds are not independent, so their ranks have no tests.
    pub critical_difference: Option<f64>,
    /// The one test that decides whether any pair may be marked. Two methods need none.
    pub omnibus: Option<(&'static str, Test)>,
}

impl Ranks {
    /// Ranks the methods. This takes two methods and two rows.
    pub fn new(scores: &ScoreTable, alpha: Alpha) -> Result<Self> {
        let sign = if scores.unit.kind == ScoreKind::Gain { -1.0 } else { 1.0 };
        let losses = |row: &Vec<f64>| row.iter().map(|score| sign * score).collect();
        let ranking = Ranking::new(&scores.rows.iter().map(losses).collect::<Vec<Vec<f64>>>())?;
        let are_independent = scores.evidence == Evidence::Datasets;
        let critical_difference =
            are_independent.then(|| ranking.critical_difference(alpha.get())).transpose()?;
        let omnibus =
            (are_independent && scores.methods.len() > 2).then(|| match ranking.iman_davenport() {
                Some(test) => {
                    ("Friedman's rank test in Iman and Davenport's F form (approximate)", test)
                }
                None => ("Friedman's chi-squared rank test (approximate)", ranking.friedman()),
            });
        Ok(Self { scores: scores.clone(), alpha, ranking, critical_difference, omnibus })
    }

    /// Whether the omnibus test lets pairs be significant.
    pub fn allow_pairs(&self) -> bool {
        self.omnibus.is_none_or(|(_, test)| self.alpha.rejects(test.p))
    }

    /// The mean rank of the method of this name.
    pub fn of(&self, method: &str) -> Option<f64> {
        Some(self.ranking.mean_ranks()[self.scores.find(method)?])
    }

    /// The columns, the best first.
    fn order(&self) -> Vec<usize> {
        let ranks = self.ranking.mean_ranks();
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_by(|&a, &b| ranks[a].total_cmp(&ranks[b]));
        order
    }

    /// Each method with its mean rank, the best first.
    pub fn sorted(&self) -> Vec<(&str, f64)> {
        let entry = |method: usize| {
            (self.scores.methods[method].as_str(), self.ranking.mean_ranks()[method])
        };
        self.order().into_iter().map(entry).collect()
    }

    /// The mean ranks, the best first.
    pub fn table(&self) -> Table {
        let caption =
            format!("Mean rank over {}, where 1 is the best.", self.scores.counted_rows());
        let columns = vec![Column::left("Method"), Column::right("Mean rank")];
        let mut table = Table::new("ranks", caption, columns);
        for (method, rank) in self.sorted() {
            table.push(vec![method.into(), decimal_cell(rank, 2)]);
        }
        table
    }

    /// The critical-difference diagram, if the ranks have tests.
    pub fn nemenyi_diagram(&self) -> Option<Figure> {
        let (methods, critical) = (self.sorted(), self.critical_difference?);
        let differ =
            |a: usize, b: usize| self.allow_pairs() && methods[b].1 - methods[a].1 > critical;
        let svg = rank_diagram(&methods, Some(critical), differ);
        Some(figure("critical-difference", self.diagram_caption(NEMENYI), svg))
    }

    /// The same with bars from the tests of all pairs, which do not depend on the others' ranks.
    pub fn holm_diagram(&self, all: &Pairs) -> Figure {
        let differing: BTreeSet<_> = all
            .both_ways()
            .filter(|pair| pair.is_significant)
            .map(|pair| (pair.a, pair.b))
            .collect();
        let order = self.order();
        let svg =
            rank_diagram(&self.sorted(), None, |a, b| differing.contains(&(order[a], order[b])));
        let caption = self.diagram_caption(&format!(
            "{}, with Holm's correction for all pairs,",
            all.test_name()
        ));
        let caption =
            caption + " A bar cannot skip a method, so two that none joins need not differ.";
        figure("ranks-holm", caption, svg)
    }

    fn diagram_caption(&self, test: &str) -> String {
        let bars = if self.allow_pairs() {
            format!("At {}, {test} cannot tell apart the methods that a bar joins.", self.alpha)
        } else {
            format!(
                "One bar joins them all, since the test of all ranks is not significant at {}.",
                self.alpha
            )
        };
        format!("Mean ranks over {}, the best on the left. {bars}", self.scores.counted_rows())
    }

    /// What the tests on the ranks find, if there are any.
    pub fn findings(&self) -> Option<String> {
        let (critical, alpha) = (self.critical_difference?, self.alpha);
        let Some((name, test)) = self.omnibus else {
            return Some("Two methods need no test of all ranks, such as Friedman's: their own test decides.".to_owned());
        };
        let evidence =
            format!("{name} gives {}, p = {}", significant(test.statistic, 4), p_value(test.p));
        Some(if self.allow_pairs() {
            format!(
                "The methods differ in rank at {alpha}: {evidence}. By {NEMENYI}, two of them differ \
                 if they are further apart than the critical difference, {critical:.3}."
            )
        } else {
            format!(
                "The ranks are no evidence at {alpha} that the methods differ: {evidence}. So no pair is marked."
            )
        })
    }

    /// Adds the findings, and a warning if the pairs' tests could not find anything.
    pub fn add_findings(&self, document: &mut Document, pairs: &Pairs) {
        if let Some(findings) = self.findings() {
            document.paragraph(findings);
        }
        if let Some(caveat) = pairs.caveat() {
            document.warning(caveat);
        }
    }
}
