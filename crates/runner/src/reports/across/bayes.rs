//! The Bayesian tests, which can show that two methods are as good as equal.

use anyhow::{Context, Result};
use secateur_report::{Chart, Figure, Mark, Series, Table, Triangle, panels, triangles};
use secateur_stats::{Alpha, Odds, Rope, Scale, SignedRank, TTest};

use super::{Evidence, Pair, Pairs, Ranks, ScoreKind};
use crate::reports::wording::{chance, chance_cell, confidence, figure};

const MOST_PANELS: usize = 24;
const DRAWS_PLOTTED: usize = 10_000;
/// The posterior is drawn where this little of it is left out.
const TAIL: f64 = 0.005;
const STEPS: u32 = 40;

/// The posterior chances of how the first of two methods compares with the second.
#[derive(Clone, Copy, Debug)]
pub struct Chances {
    pub better: f64,
    pub equivalent: f64,
    pub worse: f64,
}

impl Chances {
    pub fn new(Odds { below, within, above }: Odds, kind: ScoreKind) -> Self {
        let of_losses = Self { better: below, equivalent: within, worse: above };
        if kind == ScoreKind::Gain { of_losses.reversed() } else { of_losses }
    }

    pub fn reversed(self) -> Self {
        Self { better: self.worse, worse: self.better, ..self }
    }

    fn all(self) -> [f64; 3] {
        [self.better, self.equivalent, self.worse]
    }
}

impl Pairs {
    /// Adds the Bayesian test of each pair. `size` is as [`ScoreUnit::rope`](super::ScoreUnit::rope) takes it.
    pub fn with_rope(mut self, size: f64) -> Result<Self> {
        let rope = self.scores.unit.rope(size)?;
        let odds = if self.scores.evidence == Evidence::Datasets {
            let tests = self.pairs.iter().map(|pair| self.signed_rank(pair, rope));
            SignedRank::odds_of_all(&tests.collect::<Result<Vec<_>>>()?)
        } else {
            let odds = self.pairs.iter().map(|pair| pair.duel.t_test.map(|test| test.odds(rope)));
            odds.collect::<Option<_>>().context("folds have a t-test")?
        };
        for (pair, odds) in self.pairs.iter_mut().zip(odds) {
            pair.chances = Some(Chances::new(odds, self.scores.unit.kind));
        }
        Ok(Self { rope: Some(rope), ..self })
    }

    fn signed_rank(&self, pair: &Pair, rope: Rope) -> Result<SignedRank> {
        Ok(SignedRank::new(&self.scores.differences(pair.a, pair.b)?, rope))
    }

    /// The full name of the Bayesian test, and whether it is exact.
    pub fn bayes_name(&self) -> String {
        match self.scores.evidence {
            Evidence::Datasets => format!(
                "the Bayesian signed-rank test (sampled, with {} seeded draws)",
                SignedRank::DRAWS
            ),
            Evidence::Folds { .. } => {
                "the Bayesian correlated t-test (computed, not sampled)".to_owned()
            }
        }
    }

    pub fn bayes_table(&self, ranks: &Ranks) -> Option<Table> {
        let caption = format!(
            "{} The posterior chances, by {}, that A is better than B, practically equivalent (within \
             {}) or worse.",
            self.subject(),
            self.bayes_name(),
            self.scores.unit.rope_words(self.rope?)
        );
        let mut table =
            Table::new("bayes", caption, Self::columns(&["Better", "Equivalent", "Worse"]));
        table.explain(Mark::Bold, format!("above {}", confidence(self.alpha)));
        let cell = |chance: f64| {
            chance_cell(chance).marked(self.alpha.rejects(1.0 - chance).then_some(Mark::Bold))
        };
        for pair in self.by_rank(ranks) {
            table.push([self.names(&pair), pair.chances?.all().map(cell).into()].concat());
        }
        Some(table)
    }

    /// The posteriors of the first pairs.
    pub fn bayes_figure(&self, ranks: &Ranks) -> Result<Option<Figure>> {
        let Some(rope) = self.rope else { return Ok(None) };
        let pairs = self.by_rank(ranks);
        let shown = pairs.iter().take(MOST_PANELS);
        let (svg, reading) = if self.scores.evidence == Evidence::Datasets {
            let tests = shown.clone().map(|pair| self.signed_rank(pair, rope));
            let draws =
                SignedRank::draws_of_all(&tests.collect::<Result<Vec<_>>>()?, DRAWS_PLOTTED);
            let panels = shown.zip(draws).map(|(pair, draws)| self.triangle(pair, draws));
            let panels: Vec<Triangle> = panels.collect::<Result<_>>()?;
            let reading = "A draw lies the nearer to a corner, the more data sets it expects there, and \
                           each percentage is the share of the draws in that corner's region.";
            (triangles(&panels), reading)
        } else {
            let tail = Alpha::new(TAIL)?;
            let charts: Vec<Chart> =
                shown.filter_map(|pair| self.density(pair, rope, tail)).collect();
            if charts.is_empty() {
                return Ok(None);
            }
            (
                panels(&charts, 3),
                "Each curve is that of the mean change, for a pair whose differences vary.",
            )
        };
        let mut caption = format!(
            "The posterior of {}, with practical equivalence within {}. {reading}",
            self.bayes_name(),
            self.scores.unit.rope_words(rope)
        );
        if pairs.len() > MOST_PANELS {
            caption += &format!(" Only the first {MOST_PANELS} pairs are drawn.");
        }
        Ok(Some(figure("posteriors", caption, svg)))
    }

    fn title(&self, pair: &Pair) -> String {
        format!("{} against {}", self.scores.methods[pair.a], self.scores.methods[pair.b])
    }

    fn triangle(&self, pair: &Pair, draws: Vec<Odds>) -> Result<Triangle> {
        let [better, equivalent, worse] =
            pair.chances.context("a rope comes with chances")?.all().map(chance);
        let draws = draws.into_iter().map(|odds| Chances::new(odds, self.scores.unit.kind).all());
        Ok(Triangle {
            title: self.title(pair),
            corners: [
                format!("better: {better}"),
                format!("equivalent: {equivalent}"),
                format!("worse: {worse}"),
            ],
            draws: draws.collect(),
        })
    }

    fn density(&self, pair: &Pair, rope: Rope, tail: Alpha) -> Option<Chart> {
        let (unit, edge) = (self.scores.unit, rope.get());
        let test: TTest = pair.duel.t_test.filter(|test| test.standard_error > 0.0)?;
        // The axis is stretched against the differences, and the area must stay 1.
        let stretch = |at: f64| {
            if unit.scale == Scale::Log { 100.0 * libm::exp(at) } else { unit.plotted(1.0) }
        };
        let bulk = test.interval(tail);
        let part = |name: &str, from: f64, to: f64| {
            let steps = |low: f64, high: f64| {
                let (start, end) = (from.max(low), to.min(high));
                let steps = (0..=STEPS).filter(move |_| start < end);
                steps.map(move |step| start + (end - start) * f64::from(step) / f64::from(STEPS))
            };
            // The bulk may be a narrow peak on an axis that must reach the region's edges.
            let whole = steps(bulk.low.min(-edge), bulk.high.max(edge));
            let mut places: Vec<f64> = whole.chain(steps(bulk.low, bulk.high)).collect();
            places.sort_by(f64::total_cmp);
            places.dedup();
            Series::new(
                name,
                places.into_iter().map(|at| (unit.plotted(at), test.density(at) / stretch(at))),
            )
            .filled()
        };
        let mut sides = [(f64::NEG_INFINITY, -edge), (edge, f64::INFINITY)];
        if unit.kind == ScoreKind::Gain {
            sides.reverse();
        }
        let chart = Chart::new(unit.axis(), "Density")
            .title(self.title(pair))
            .series(part("equivalent", -edge, edge))
            .series(part("better", sides[0].0, sides[0].1))
            .series(part("worse", sides[1].0, sides[1].1));
        Some(chart.marker(unit.plotted(-edge)).marker(unit.plotted(edge)))
    }
}
