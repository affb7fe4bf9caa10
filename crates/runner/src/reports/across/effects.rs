//! The sizes of the differences between methods, with their intervals.

use anyhow::Result;
use secateur_report::{Figure, Table, Whisker, intervals};

use super::{Evidence, Pair, Pairs, Ranks};
use crate::reports::wording::{confidence, decimal_cell, figure};

impl Pairs {
    pub fn effects_table(&self, ranks: &Ranks) -> Result<Table> {
        let (unit, are_datasets) = (self.scores.unit, self.scores.evidence == Evidence::Datasets);
        let mut caption =
            format!("{} {} The median follows.", self.subject(), self.about_intervals());
        let mut titles = vec!["Change", "Low", "High", "Median"];
        if are_datasets {
            caption += " The shift is Hodges and Lehmann's, which a few data sets cannot sway, with the \
                        interval that goes with Wilcoxon's test. The rank-biserial correlation r is -1 if \
                        A always scores lower, and 1 if always higher.";
            titles.extend(["Shift", "Shift low", "Shift high", "r"]);
        }
        let mut table = Table::new("effects", caption, Self::columns(&titles));
        for pair in self.by_rank(ranks) {
            let mut row = self.names(&pair);
            row.push(unit.cell(pair.duel.mean));
            row.extend(unit.ends(pair.duel.interval(self.alpha)));
            row.push(unit.cell(pair.duel.median));
            if are_datasets {
                let differences = self.scores.differences(pair.a, pair.b)?;
                row.push(unit.cell(differences.shift()));
                row.extend(unit.ends(differences.shift_interval(self.alpha)));
                row.push(decimal_cell(differences.wilcoxon().rank_biserial(), 2));
            }
            table.push(row);
        }
        Ok(table)
    }

    pub fn effects_figure(&self, ranks: &Ranks) -> Figure {
        let (unit, methods) = (self.scores.unit, &self.scores.methods);
        let whisker = |Pair { a, b, duel, .. }| {
            let interval = duel.interval(self.alpha)?;
            Some(Whisker {
                name: if self.control.is_some() {
                    methods[a].clone()
                } else {
                    format!("{} against {}", methods[a], methods[b])
                },
                span: [interval.low, duel.mean, interval.high].map(|at| unit.plotted(at)),
                circle: unit.plotted(duel.median),
            })
        };
        let rows: Vec<Whisker> = self.by_rank(ranks).into_iter().filter_map(whisker).collect();
        let mut caption =
            format!("{} {} The open circle is the median.", self.subject(), self.about_intervals());
        if let Some(rope) = self.rope {
            caption +=
                &format!(" The band is practical equivalence: within {}.", unit.rope_words(rope));
        }
        let band = self.rope.map(|rope| [-rope.get(), rope.get()].map(|edge| unit.plotted(edge)));
        figure("effect-sizes", caption, intervals(&rows, unit.axis(), band))
    }

    fn about_intervals(&self) -> String {
        let source = match self.scores.evidence {
            Evidence::Datasets => "Student's t distribution",
            Evidence::Folds { .. } => self.test_name(),
        };
        format!(
            "The change in score is {}, with its {} confidence interval from {source}, which is not \
             adjusted for the number of pairs.",
            self.scores.effect_meaning(),
            confidence(self.alpha)
        )
    }
}
