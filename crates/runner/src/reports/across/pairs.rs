//! A family of paired tests, with Holm's correction.

use anyhow::Result;
use rayon::prelude::*;
use secateur_report::{Cell, Column, Mark, Table};
use secateur_stats::{Alpha, Rope, Wilcoxon, holm};

use super::{Chances, Duel, Evidence, Ranks, ScoreTable, Standing};
use crate::reports::wording::{NEMENYI, count, p_cell, t_test_name, wilcoxon_name};

/// Two methods, as columns of a [`ScoreTable`], and how the first fares against the second.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    /// Their test, taken alone.
    pub duel: Duel,
    /// Its p-value, adjusted for all tests of the family.
    pub p_holm: f64,
    /// Whether that is below the level, and any omnibus test in front of the family agrees.
    pub is_significant: bool,
    /// The Bayesian test, if the family has a region of practical equivalence.
    pub chances: Option<Chances>,
}

impl Pair {
    pub fn standing(&self) -> Standing {
        Standing::of(self.is_significant, self.duel.is_ahead)
    }

    pub fn reversed(self) -> Self {
        let chances = self.chances.map(Chances::reversed);
        Self { a: self.b, b: self.a, duel: self.duel.reversed(), chances, ..self }
    }
}

/// Pairs of methods that are tested together.
#[derive(Clone)]
pub struct Pairs {
    pub scores: ScoreTable,
    pub alpha: Alpha,
    /// The method that is in every pair, if the family is made so.
    pub control: Option<usize>,
    pub rope: Option<Rope>,
    pub pairs: Vec<Pair>,
}

impl Pairs {
    /// Pairs that were chosen before the scores were seen, which need no omnibus test.
    pub fn planned(scores: &ScoreTable, columns: &[(usize, usize)], alpha: Alpha) -> Result<Self> {
        let duels: Vec<Result<Duel>> =
            columns.par_iter().map(|&(a, b)| scores.duel(a, b)).collect();
        let duels: Vec<Duel> = duels.into_iter().collect::<Result<_>>()?;
        let adjusted = holm(&duels.iter().map(|duel| duel.p).collect::<Vec<_>>());
        let tests = columns.iter().zip(duels).zip(adjusted);
        let pairs = tests.map(|((&(a, b), duel), p_holm)| Pair {
            a,
            b,
            duel,
            p_holm,
            is_significant: alpha.rejects(p_holm),
            chances: None,
        });
        Ok(Self {
            scores: scores.clone(),
            alpha,
            control: None,
            rope: None,
            pairs: pairs.collect(),
        })
    }

    /// Every method against each later one, or only the pairs that have the control. None is
    /// significant unless the omnibus test of the ranks is.
    pub fn after(ranks: &Ranks, control: Option<usize>) -> Result<Self> {
        let methods = ranks.scores.methods.len();
        let all = (0..methods).flat_map(|a| (a + 1..methods).map(move |b| (a, b)));
        let columns: Vec<_> = all
            .filter(|&(a, b)| control.is_none_or(|control| control == a || control == b))
            .collect();
        let mut family = Self { control, ..Self::planned(&ranks.scores, &columns, ranks.alpha)? };
        if !ranks.allow_pairs() {
            family.pairs.iter_mut().for_each(|pair| pair.is_significant = false);
        }
        Ok(family)
    }

    /// The test of two methods, from the side of the first.
    pub fn get(&self, first: &str, second: &str) -> Option<Pair> {
        let wanted = (self.scores.find(first)?, self.scores.find(second)?);
        self.both_ways().find(|pair| (pair.a, pair.b) == wanted)
    }

    pub fn both_ways(&self) -> impl Iterator<Item = Pair> {
        self.pairs.iter().flat_map(|&pair| [pair, pair.reversed()])
    }

    /// The pairs by rank, each from the side of the better ranked method, or against the control.
    pub fn by_rank(&self, ranks: &Ranks) -> Vec<Pair> {
        let ranks = ranks.ranking.mean_ranks();
        let order = |a: usize, b: usize| ranks[a].total_cmp(&ranks[b]).then(a.cmp(&b));
        let is_forwards = |pair: &Pair| {
            self.control.map_or(order(pair.a, pair.b).is_lt(), |control| pair.b == control)
        };
        let mut pairs: Vec<Pair> = self.both_ways().filter(is_forwards).collect();
        pairs.sort_by(|x, y| order(x.a, y.a).then(order(x.b, y.b)));
        pairs
    }

    /// Whether there are enough rows for a method that wins in all of them to be significant.
    pub fn can_decide(&self) -> bool {
        self.scores.evidence != Evidence::Datasets
            || self
                .alpha
                .rejects(self.pairs.len() as f64 * Wilcoxon::lowest_p(self.scores.rows.len()))
    }

    /// Says so if no test of the family can be significant.
    pub fn caveat(&self) -> Option<String> {
        (!self.can_decide()).then(|| {
            format!(
                "With {} and {}, no Wilcoxon test can be significant after Holm's correction, \
                 however large the difference. That takes more data sets or fewer methods.",
                self.scores.counted_rows(),
                count(self.pairs.len(), "pair")
            )
        })
    }

    /// The full name of the test, and whether it is exact.
    pub fn test_name(&self) -> &'static str {
        match self.scores.evidence {
            Evidence::Datasets => wilcoxon_name(self.pairs.iter().all(|pair| pair.duel.is_exact)),
            Evidence::Folds { test_to_train } => t_test_name(test_to_train),
        }
    }

    /// What the pairs are, to open a caption.
    pub fn subject(&self) -> String {
        let rows = self.scores.counted_rows();
        match self.control {
            Some(control) => {
                format!("Each method against {} over {rows}.", self.scores.methods[control])
            }
            None => {
                format!("Each pair of methods over {rows}, the one with the better rank first.")
            }
        }
    }

    /// The names of a pair's methods, as the cells under the columns A and B.
    pub fn names(&self, pair: &Pair) -> Vec<Cell> {
        [pair.a, pair.b].map(|method| Cell::from(self.scores.methods[method].as_str())).into()
    }

    /// Columns for those, and for numbers with these titles.
    pub fn columns(titles: &[&str]) -> Vec<Column> {
        ["A", "B"]
            .map(Column::left)
            .into_iter()
            .chain(titles.iter().copied().map(Column::right))
            .collect()
    }

    /// The tests, a row each.
    pub fn table(&self, ranks: &Ranks) -> Table {
        let has_nemenyi = ranks.critical_difference.is_some() && self.control.is_none();
        let mut caption = format!(
            "{} The change is that of A's score from B's: {}, with the median beside it. The \
             p-values are two-sided, by {} on the {} scale: alone, and with Holm's correction for {}.",
            self.subject(),
            self.scores.effect_meaning(),
            self.test_name(),
            self.scores.unit.scale,
            count(self.pairs.len(), "pair")
        );
        let mut columns =
            Self::columns(&["Change", "Median", "Wins", "Ties", "Losses", "p", "p (Holm)"]);
        if has_nemenyi {
            caption += &format!(" The last is by {NEMENYI}.");
            columns.push(Column::right("p (Nemenyi)"));
        }
        let name = if self.control.is_some() { "control" } else { "pairs" };
        let mut table = Table::new(name, caption, columns);
        self.explain(&mut table, ranks);
        let row = |pair: &Pair| {
            let (mut row, duel) = (self.names(pair), pair.duel);
            row.extend(duel.effect_cells());
            row.extend([duel.wins, duel.ties, duel.losses].map(Cell::from));
            row.extend([p_cell(duel.p), bold_if(pair.is_significant, p_cell(pair.p_holm))]);
            if has_nemenyi {
                let p = ranks.ranking.nemenyi(pair.a, pair.b);
                row.push(bold_if(ranks.allow_pairs() && self.alpha.rejects(p), p_cell(p)));
            }
            row
        };
        let rows: Vec<_> = self.by_rank(ranks).par_iter().map(row).collect();
        rows.into_iter().for_each(|row| table.push(row));
        table
    }

    /// The tests with a row and a column for each method.
    pub fn matrix(&self, ranks: &Ranks) -> Table {
        let caption = format!(
            "Each row's method against each column's, by rank: the change in score ({}) and its \
             median, the wins, ties and losses, and the p-value by {} with Holm's correction.",
            self.scores.effect_meaning(),
            self.test_name()
        );
        let methods = ranks.sorted();
        let mut columns =
            vec![Column::left("Method"), Column::left("Statistic").stored_as("Figure")];
        columns.extend(methods.iter().map(|&(name, _)| Column::right(name)));
        let mut table = Table::new("matrix", caption, columns);
        self.explain(&mut table, ranks);
        let cells = |Pair { duel, p_holm, is_significant, .. }| {
            let [mean, median] = duel.effect_cells();
            let record = format!("{}/{}/{}", duel.wins, duel.ties, duel.losses);
            [mean, median, record.into(), bold_if(is_significant, p_cell(p_holm))]
        };
        for &(first, _) in &methods {
            let rivals = methods
                .iter()
                .map(|(second, _)| self.get(first, second).map(cells).unwrap_or_default());
            let rivals: Vec<[Cell; 4]> = rivals.collect();
            table.rule();
            for (line, statistic) in
                ["Change", "Median", "W/T/L", "p (Holm)"].into_iter().enumerate()
            {
                let name = Cell::from(if line == 0 { first } else { "" }).stored_as(first);
                let numbers = rivals.iter().map(|cells| cells[line].clone());
                table.push([name, statistic.into()].into_iter().chain(numbers).collect());
            }
        }
        table
    }

    fn explain(&self, table: &mut Table, ranks: &Ranks) {
        let meaning = format!("significant at {}", self.alpha);
        let gated = ", which no pair is, since the test of all ranks is not";
        table.explain(Mark::Bold, meaning + if ranks.allow_pairs() { "" } else { gated });
    }
}

fn bold_if(is_bold: bool, cell: Cell) -> Cell {
    cell.marked(is_bold.then_some(Mark::Bold))
}
