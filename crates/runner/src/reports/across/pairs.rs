//! A family of Wilcoxon tests, with Holm's correction.

use anyhow::Result;
use rayon::prelude::*;
use secateur_report::{Cell, Column, Mark, Table};
use secateur_stats::{Ranking, Wilcoxon, holm};

use super::{Duel, ScoreTable, Standing};
use crate::reports::LEVEL;
use crate::reports::wording::{count, p_cell};

/// Two methods, as columns of a [`ScoreTable`], and how the first fares against the second.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The first method.
    pub a: usize,
    /// The second.
    pub b: usize,
    /// Their test, taken alone.
    pub duel: Duel,
    /// Its p-value, adjusted for all tests of the family.
    pub p_holm: f64,
}

impl Pair {
    /// The standing after Holm's correction.
    pub fn standing(&self) -> Standing {
        self.duel.standing(self.p_holm)
    }

    fn reversed(self) -> Self {
        Self { a: self.b, b: self.a, duel: self.duel.reversed(), ..self }
    }
}

/// Pairs of methods that are tested together.
pub struct Pairs<'a> {
    /// What they are tested on.
    pub scores: &'a ScoreTable,
    /// The tests.
    pub pairs: Vec<Pair>,
}

impl<'a> Pairs<'a> {
    /// Tests every method against each later one.
    pub fn all(scores: &'a ScoreTable) -> Result<Self> {
        let methods = scores.methods.len();
        let pairs = (0..methods).flat_map(|a| (a + 1..methods).map(move |b| (a, b)));
        Self::new(scores, &pairs.collect::<Vec<_>>())
    }

    /// Tests the given columns against each other.
    pub fn new(scores: &'a ScoreTable, columns: &[(usize, usize)]) -> Result<Self> {
        let duels: Vec<Result<Duel>> =
            columns.par_iter().map(|&(a, b)| scores.duel(a, b)).collect();
        let duels: Vec<Duel> = duels.into_iter().collect::<Result<_>>()?;
        let adjusted = holm(&duels.iter().map(|duel| duel.p).collect::<Vec<_>>());
        let tests = columns.iter().zip(duels).zip(adjusted);
        let pairs = tests.map(|((&(a, b), duel), p_holm)| Pair { a, b, duel, p_holm }).collect();
        Ok(Self { scores, pairs })
    }

    /// The test of two methods, from the side of the first.
    pub fn get(&self, first: &str, second: &str) -> Option<Pair> {
        let wanted = (self.scores.find(first)?, self.scores.find(second)?);
        let both_ways = self.pairs.iter().flat_map(|&pair| [pair, pair.reversed()]);
        both_ways.into_iter().find(|pair| (pair.a, pair.b) == wanted)
    }

    /// Whether there are enough data sets for a method that wins on all of them to be significant.
    pub fn can_decide(&self) -> bool {
        self.pairs.len() as f64 * Wilcoxon::lowest_p(self.scores.rows.len()) < LEVEL
    }

    /// Says so if no test of the family can be significant.
    pub fn caveat(&self) -> Option<String> {
        (!self.can_decide()).then(|| {
            format!(
                "With {} and {}, no Wilcoxon test can be significant after Holm's correction, \
                 however large the difference. That takes more data sets or fewer methods.",
                count(self.scores.rows.len(), "data set"),
                count(self.pairs.len(), "pair")
            )
        })
    }

    /// The tests, each from the side of the method with the better mean rank.
    pub fn table(&self, ranking: &Ranking) -> Table {
        let caption = format!(
            "Each pair of methods across the data sets, the one with the better rank first. The \
             change is that of A's score from B's: {}. The p-values are two-sided: Wilcoxon's on \
             the {} scale, the same with Holm's correction, and Nemenyi's for the mean ranks.",
            self.scores.effect_meaning(),
            self.scores.scale
        );
        let mut columns = vec![Column::left("A"), Column::left("B")];
        let titles = ["Change", "Wins", "Ties", "Losses", "p", "p (Holm)", "p (Nemenyi)"];
        columns.extend(titles.map(Column::right));
        let mut table = Table::new("pairs", caption, columns);
        table.explain(Mark::Bold, format!("significant at {LEVEL}"));

        let ranks = ranking.mean_ranks();
        let order = |a: usize, b: usize| ranks[a].total_cmp(&ranks[b]).then(a.cmp(&b));
        let orient = |&pair: &Pair| {
            if order(pair.a, pair.b).is_gt() { pair.reversed() } else { pair }
        };
        let mut pairs: Vec<Pair> = self.pairs.iter().map(orient).collect();
        pairs.sort_by(|x, y| order(x.a, y.a).then(order(x.b, y.b)));
        let tested = |p: f64| p_cell(p).marked((p < LEVEL).then_some(Mark::Bold));
        for Pair { a, b, duel, p_holm } in pairs {
            let mut row = Vec::from([a, b].map(|i| Cell::from(self.scores.methods[i].as_str())));
            row.push(duel.effect_cell());
            row.extend([duel.wins, duel.ties, duel.losses].map(Cell::from));
            row.extend([p_cell(duel.p), tested(p_holm), tested(ranking.nemenyi(a, b))]);
            table.push(row);
        }
        table
    }
}
