//! The claim that both pruners are significantly better than four rivals, judged by three tests.

use anyhow::Result;
use secateur_report::number::p_value;
use secateur_report::{Cell, Column, Mark, Table, Text};
use secateur_stats::{Differences, Scale, Wilcoxon};

use super::PRUNERS;
use crate::config::PairedTest;
use crate::papers::claims::{ClaimVerdict, Finding};
use crate::reports::across::{Pair, Pairs, Ranks, ScoreTable, Standing};
use crate::reports::comparison::scoreboard::Scoreboard;
use crate::reports::wording::{NEMENYI, and_list, count, p_cell};

/// Each rival's label and name.
pub const RIVALS: [(&str, &str); 4] = [
    ("bagging", "the whole bagging ensemble"),
    ("single", "a single network"),
    ("adaboost-r2", "AdaBoost.R2"),
    ("gasen", "GASEN"),
];
const TESTS: [&str; 3] = ["the test on each data set", "Nemenyi's", "Wilcoxon's across data sets"];

/// Each pruner against each rival that the study has.
pub struct Superiority {
    family: Pairs,
    contests: Vec<Contest>,
}

struct Contest {
    pair: Pair,
    /// The data sets on which the pruner is significantly better, and worse.
    record: [usize; 2],
    /// One for each of [`TESTS`], unless the study is too small for it to find anything.
    results: [Option<Tested>; 3],
}

/// A p-value, and what follows from it.
type Tested = (f64, Standing);

impl Superiority {
    pub fn new(board: &Scoreboard, errors: &ScoreTable, ranks: Option<&Ranks>) -> Result<Self> {
        let labels = RIVALS.iter().flat_map(|&(rival, _)| PRUNERS.map(|pruner| (pruner, rival)));
        let columns: Vec<_> = labels
            .filter_map(|(pruner, rival)| errors.find(pruner).zip(errors.find(rival)))
            .collect();
        let family = Pairs::planned(errors, &columns, board.alpha)?;
        let contest = |&pair: &Pair| {
            let (record, on_each) = on_each_dataset(board, &pair)?;
            let by_rank =
                ranks.and_then(|ranks| by_rank(ranks, board.label(pair.a), board.label(pair.b)));
            let across = family.can_decide().then(|| (pair.p_holm, pair.standing()));
            Ok(Contest { pair, record, results: [on_each, by_rank, across] })
        };
        let contests = family.pairs.iter().map(contest).collect::<Result<_>>()?;
        Ok(Self { family, contests })
    }

    fn against(&self, rival: &str) -> Option<[&Contest; 2]> {
        let rival = self.family.scores.find(rival)?;
        let own = self.contests.iter().filter(|contest| contest.pair.b == rival);
        own.collect::<Vec<_>>().try_into().ok()
    }

    pub fn finding(&self, rival: &str) -> Option<Finding> {
        let contests = self.against(rival)?;
        let sentence = |(pruner, Contest { pair, record: [better, worse], .. }): (
            &str,
            &Contest,
        )| {
            format!(
                "{pruner}: {}, significantly better on {better} and worse on {worse}; across data sets p = {} (Holm {}).",
                pair.duel.effect(),
                p_value(pair.duel.p),
                p_value(pair.p_holm)
            )
        };
        let measurement =
            PRUNERS.into_iter().zip(contests).map(sentence).collect::<Vec<_>>().join("\n");
        let way = |test: usize| {
            let [Some((_, first)), Some((_, second))] =
                contests.map(|contest| contest.results[test])
            else {
                return (TESTS[test].to_owned(), ClaimVerdict::Untested);
            };
            let verdict = ClaimVerdict::of_wins(&[first, second]);
            let winner = PRUNERS[usize::from(second == Standing::Better)];
            let limit = if verdict == ClaimVerdict::Partly {
                format!(" (for {winner} only)")
            } else {
                String::new()
            };
            (format!("{}{limit}", TESTS[test]), verdict)
        };
        let ways = [0, 1, 2].map(way);
        let ways = ways.each_ref().map(|(name, verdict)| (name.as_str(), *verdict));
        Some(Finding::agreed(measurement, &ways, ClaimVerdict::DependsOnTest, "by"))
    }

    /// The paper's central claim, with its verdict.
    pub fn headline(&self) -> Option<Text> {
        let (rival, _) = RIVALS[0];
        let ([Contest { pair, record: [better, worse], .. }, _], finding) =
            (self.against(rival)?, self.finding(rival)?);
        let lead =
            format!("2011, a pruned ensemble beats the whole one: {}.", finding.verdict.phrase());
        Some(Text::strong(lead).then(format!(
            " Ordered Aggregation changes the error by {}, and is significantly better on {better} of {} and worse on {worse}. {}",
            pair.duel.effect(),
            self.family.scores.counted_rows(),
            finding.remark
        )))
    }

    pub fn table(&self) -> Table {
        let Pairs { scores, alpha, pairs, .. } = &self.family;
        let rivals = RIVALS.iter().filter(|(rival, _)| scores.find(rival).is_some());
        let caption = format!(
            "Three tests of “significantly better” than {}, side by side. First the paper's own, Wilcoxon's over \
             the folds of each data set: on how many the pruner is significantly better and worse, and the \
             exact sign test of those two counts. Folds overlap, so the counts are too high. Then {NEMENYI}, \
             which we infer that the paper goes on to use. Last {} across the data sets, with Holm's correction for these {}.",
            and_list(rivals.map(|(_, name)| name)),
            self.family.test_name(),
            count(pairs.len(), "comparison")
        );
        let titles = [
            "Change",
            "Median",
            "Better",
            "Worse",
            "p (each data set)",
            "p (Nemenyi, inferred)",
            "p (Wilcoxon, Holm)",
        ];
        let mut columns = Vec::from(["Pruner", "Rival"].map(Column::left));
        columns.extend(titles.map(Column::right));
        let mut table = Table::new("three-tests", caption, columns);
        table.explain(Mark::Bold, format!("significantly better at {alpha}"));
        table.explain(Mark::Underline, "significantly worse");
        for Contest { pair, record, results } in &self.contests {
            let mut row = self.family.names(pair);
            row.extend(pair.duel.effect_cells());
            row.extend(record.map(Cell::from));
            row.extend(results.map(|result| {
                result.map(|(p, standing)| p_cell(p).marked(standing.mark())).unwrap_or_default()
            }));
            table.push(row);
        }
        table
    }
}

fn on_each_dataset(board: &Scoreboard, pair: &Pair) -> Result<([usize; 2], Option<Tested>)> {
    let mut standings = Vec::new();
    for row in &board.rows {
        standings.push(row.versus(pair.a, pair.b, board.alpha)?.by(PairedTest::Wilcoxon).1);
    }
    let is = |side| Vec::from_iter(standings.iter().map(|&standing| f64::from(standing == side)));
    let record = [Standing::Better, Standing::Worse]
        .map(|side| standings.iter().filter(|&&standing| standing == side).count());
    // On differences of one size, Wilcoxon's test is the sign test.
    let p = Differences::new(&is(Standing::Better), &is(Standing::Worse), Scale::Raw)?.wilcoxon().p;
    let is_enough = |count| board.alpha.rejects(Wilcoxon::lowest_p(count));
    // Variants of one data set are not separate evidence.
    let can_decide = board.variants().count() == 1
        && is_enough(board.rows.len())
        && board.rows.iter().all(|row| row.test_to_train.is_some() && is_enough(row.folds()));
    Ok((
        record,
        can_decide.then(|| (p, Standing::of(board.alpha.rejects(p), record[0] > record[1]))),
    ))
}

fn by_rank(ranks: &Ranks, pruner: &str, rival: &str) -> Option<Tested> {
    let p = ranks.ranking.nemenyi(ranks.scores.find(pruner)?, ranks.scores.find(rival)?);
    let standing = Standing::of(
        ranks.allow_pairs() && ranks.alpha.rejects(p),
        ranks.of(pruner) < ranks.of(rival),
    );
    // Both pruners must be ahead, so at best they share the first two ranks.
    let can_decide = ranks.critical_difference? < (ranks.scores.methods.len() as f64 - 1.5);
    can_decide.then_some((p, standing))
}
