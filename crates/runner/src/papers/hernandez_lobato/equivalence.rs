//! The claim that both pruners are comparable with three rivals, judged as equivalence.

use anyhow::Result;
use secateur_report::{Column, Table};
use secateur_stats::{Alpha, Scale};

use super::PRUNERS;
use crate::papers::claims::{ClaimVerdict, Finding};
use crate::reports::across::{Pairs, ScoreKind, ScoreTable};
use crate::reports::comparison::control::rope_size;
use crate::reports::comparison::scoreboard::Scoreboard;
use crate::reports::wording::{chance_cell, confidence};

/// Each pruner against each rival that the study has.
pub struct Equivalence {
    family: Pairs,
    /// Two one-sided tests at a level make an interval at twice that level.
    interval: Alpha,
}

impl Equivalence {
    pub fn new(board: &Scoreboard, errors: &ScoreTable, rivals: &[&str]) -> Result<Self> {
        let labels = rivals.iter().flat_map(|&rival| PRUNERS.map(|pruner| (pruner, rival)));
        let columns: Vec<_> = labels
            .filter_map(|(pruner, rival)| errors.find(pruner).zip(errors.find(rival)))
            .collect();
        let mut family = Pairs::planned(errors, &columns, board.alpha)?;
        if errors.unit.scale == Scale::Log || errors.unit.kind != ScoreKind::Loss {
            family = family.with_rope(rope_size(board, errors.unit))?;
        }
        Ok(Self { family, interval: Alpha::new(2.0 * board.alpha.get()).unwrap_or(board.alpha) })
    }

    /// How the verdict follows from the interval.
    pub fn rule(&self) -> String {
        let margin = self.family.rope.map(|rope| self.family.scores.unit.rope_words(rope));
        margin.map_or(String::new(), |margin| {
            format!(
                "“Comparable” is confirmed if the {} interval of the change, from Student's t distribution, lies within {margin}.",
                confidence(self.interval)
            )
        })
    }

    pub fn finding(&self, rival: &str) -> Option<Finding> {
        let (unit, margin) = (self.family.scores.unit, self.family.rope?.get());
        let judge = |pruner| {
            let duel = self.family.get(pruner, rival)?.duel;
            let interval = duel.interval(self.interval)?;
            let [low, high] = [interval.low, interval.high].map(|end| unit.show(end));
            let sentence =
                format!("{pruner} against {rival}: {}, between {low} and {high}.", duel.effect());
            Some((sentence, ClaimVerdict::of_interval(interval.low, interval.high, margin)))
        };
        let (first, second) = (judge(PRUNERS[0])?, judge(PRUNERS[1])?);
        Some(Finding::new(format!("{}\n{}", first.0, second.0), first.1.and(second.1)))
    }

    pub fn table(&self) -> Table {
        let caption = format!(
            "{} The last three columns take no part in the verdict: they are the chances, by {}, that the \
             pruner is better, equivalent within the same margin, or worse.",
            self.rule(),
            self.family.bayes_name()
        );
        let mut columns = Vec::from(["Pruner", "Rival"].map(Column::left));
        columns.extend(
            ["Change", "Low", "High", "Median", "Better", "Equivalent", "Worse"].map(Column::right),
        );
        let mut table = Table::new("comparable", caption, columns);
        for pair in &self.family.pairs {
            let Some(chances) = pair.chances else { continue };
            let (mut row, [mean, median]) = (self.family.names(pair), pair.duel.effect_cells());
            row.push(mean);
            row.extend(pair.duel.unit.ends(pair.duel.interval(self.interval)));
            row.push(median);
            row.extend([chances.better, chances.equivalent, chances.worse].map(chance_cell));
            table.push(row);
        }
        table
    }
}
