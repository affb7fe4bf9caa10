//! What the two papers claim, each claim with our measurement and a verdict computed from it.
//!
//! A number is given as the paper's only if its text states it.

use secateur_report::number::p_value;
use secateur_report::{Cell, Column, Document, Table, Tone};

use crate::config::Paper;
use crate::reports::across::{Pair, Pairs, Standing};
use crate::reports::wording::{count, series};

/// The claims that one study bears on.
pub struct Claims {
    pub paper: Paper,
    /// How the measurements are to be read, and how the verdicts follow from them.
    pub rules: String,
    pub claims: Vec<Claim>,
}

pub struct Claim {
    statement: String,
    finding: Finding,
}

pub struct Finding {
    pub measurement: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Confirmed,
    /// The paper claims no difference, and none is found.
    Consistent,
    /// The paper claims no difference, and its method is significantly better.
    Exceeded,
    Partly,
    NotConfirmed,
    /// The opposite is significant.
    Contradicted,
    /// The study is too small to show it, or lacks a method or a data set.
    Untested,
}

impl Verdict {
    fn words(self) -> (&'static str, Tone) {
        match self {
            Self::Confirmed => ("Confirmed", Tone::Good),
            Self::Consistent => ("Consistent", Tone::Good),
            Self::Exceeded => ("Exceeded", Tone::Good),
            Self::Partly => ("Partly confirmed", Tone::Mixed),
            Self::NotConfirmed => ("Not confirmed", Tone::Bad),
            Self::Contradicted => ("Contradicted", Tone::Bad),
            Self::Untested => ("Untested", Tone::Mixed),
        }
    }

    /// For a claim that is made of every case.
    pub fn of_every(holds: usize, cases: usize) -> Self {
        match holds {
            _ if holds == cases => Self::Confirmed,
            _ if 2 * holds >= cases => Self::Partly,
            _ => Self::NotConfirmed,
        }
    }

    /// For a claim that is made of most cases.
    pub fn of_most(holds: usize, cases: usize) -> Self {
        if 2 * holds > cases { Self::Confirmed } else { Self::NotConfirmed }
    }

    /// For a claim that each test's first method is better.
    pub fn of_wins(standings: &[Standing]) -> Self {
        let any = |standing| standings.contains(&standing);
        match (any(Standing::Better), any(Standing::Undecided), any(Standing::Worse)) {
            (true, false, false) => Self::Confirmed,
            (true, ..) => Self::Partly,
            (false, _, true) => Self::Contradicted,
            (false, _, false) => Self::NotConfirmed,
        }
    }

    /// For a claim that each test's methods are on a par.
    pub fn of_draws(standings: &[Standing]) -> Self {
        let any = |standing| standings.contains(&standing);
        match (any(Standing::Better), any(Standing::Undecided), any(Standing::Worse)) {
            (false, false, true) => Self::Contradicted,
            (.., true) => Self::Partly,
            (true, false, false) => Self::Exceeded,
            (_, true, false) | (false, false, false) => Self::Consistent,
        }
    }
}

impl Claim {
    /// A claim without a finding is one that the study lacks the means to test.
    pub fn new(statement: impl Into<String>, finding: Option<Finding>) -> Self {
        let finding = finding.unwrap_or_else(|| Finding {
            measurement: "The study lacks a method, a data set or a size that this needs."
                .to_owned(),
            verdict: Verdict::Untested,
        });
        Self { statement: statement.into(), finding }
    }
}

impl Finding {
    /// Judges tests of the family, each given by the labels of its two methods.
    pub fn of_tests(
        pairs: &Pairs,
        tests: &[(&str, &str)],
        judge: fn(&[Standing]) -> Verdict,
    ) -> Option<Self> {
        let found: Vec<Pair> = tests.iter().map(|(a, b)| pairs.get(a, b)).collect::<Option<_>>()?;
        let sentences = tests.iter().zip(&found).map(|((first, second), pair)| {
            format!(
                "{first} against {second}: {} (Holm {}).",
                pair.duel.describe(),
                p_value(pair.p_holm)
            )
        });
        let standings: Vec<Standing> = found.iter().map(Pair::standing).collect();
        Some(Self {
            measurement: sentences.collect::<Vec<_>>().join("\n"),
            verdict: if pairs.can_decide() { judge(&standings) } else { Verdict::Untested },
        })
    }
}

impl Claims {
    /// Adds the table of the claims under this name.
    pub fn add_to(&self, page: &mut Document, name: &str) {
        let columns =
            vec![Column::prose("Claim"), Column::prose("Our measurement"), Column::left("Verdict")];
        let mut table = Table::new(name, &self.rules, columns);
        for Claim { statement, finding } in &self.claims {
            let (word, tone) = finding.verdict.words();
            let measurement = finding.measurement.as_str().into();
            table.push(vec![statement.as_str().into(), measurement, Cell::verdict(word, tone)]);
        }
        page.table(table);
    }
}

/// How many claims get each verdict, as a sentence.
pub fn tally<'a>(studies: impl IntoIterator<Item = &'a Claims>) -> String {
    let claims = studies.into_iter().flat_map(|study| &study.claims);
    let mut verdicts: Vec<Verdict> = claims.map(|claim| claim.finding.verdict).collect();
    verdicts.sort_unstable();
    let runs = verdicts.chunk_by(|a, b| a == b);
    let counts = runs.map(|run| format!("{} {}", run.len(), run[0].words().0.to_lowercase()));
    format!("Of {}: {}.", count(verdicts.len(), "claim"), series(counts))
}

#[cfg(test)]
mod tests {
    use super::Standing::{Better, Undecided, Worse};
    use super::*;

    #[test]
    fn verdicts_follow_the_tests_either_way() {
        let cases = [
            ([Better, Better], Verdict::Confirmed, Verdict::Exceeded),
            ([Better, Undecided], Verdict::Partly, Verdict::Consistent),
            ([Undecided, Undecided], Verdict::NotConfirmed, Verdict::Consistent),
            ([Undecided, Worse], Verdict::Contradicted, Verdict::Partly),
            ([Worse, Worse], Verdict::Contradicted, Verdict::Contradicted),
        ];
        for (standings, win, draw) in cases {
            assert_eq!((Verdict::of_wins(&standings), Verdict::of_draws(&standings)), (win, draw));
        }
    }
}
