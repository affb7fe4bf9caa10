//! What the two papers claim, each claim with our measurement and a verdict computed from it.
//!
//! A number is given as the paper's only if its text states it.

mod decomposition;
mod optimality;
mod regression;
mod reverse_reduce_error;

use secateur_report::number::p_value;
use secateur_report::{Cell, Column, Document, Table, Tone};

pub use decomposition::of_decomposition;
pub use optimality::of_optimality;
pub use regression::of_regression;
pub use reverse_reduce_error::of_reverse_reduce_error;

use super::across::{Outcome, Pair, Pairs};
use super::wording::{count, series};
use crate::config::Paper;

/// The claims that one study bears on.
pub struct Claims {
    pub paper: Paper,
    /// How the measurements are to be read, and how the verdicts follow from them.
    rules: String,
    claims: Vec<Claim>,
}

struct Claim {
    statement: String,
    finding: Finding,
}

struct Finding {
    measurement: String,
    verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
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
    fn of_every(holds: usize, cases: usize) -> Self {
        match holds {
            _ if holds == cases => Self::Confirmed,
            _ if 2 * holds >= cases => Self::Partly,
            _ => Self::NotConfirmed,
        }
    }

    /// For a claim that is made of most cases.
    fn of_most(holds: usize, cases: usize) -> Self {
        if 2 * holds > cases { Self::Confirmed } else { Self::NotConfirmed }
    }

    /// For a claim that each test's first method is better.
    fn of_wins(outcomes: &[Outcome]) -> Self {
        let any = |outcome| outcomes.contains(&outcome);
        match (any(Outcome::Better), any(Outcome::Undecided), any(Outcome::Worse)) {
            (true, false, false) => Self::Confirmed,
            (true, ..) => Self::Partly,
            (false, _, true) => Self::Contradicted,
            (false, _, false) => Self::NotConfirmed,
        }
    }

    /// For a claim that each test's methods are on a par.
    fn of_draws(outcomes: &[Outcome]) -> Self {
        let any = |outcome| outcomes.contains(&outcome);
        match (any(Outcome::Better), any(Outcome::Undecided), any(Outcome::Worse)) {
            (false, false, true) => Self::Contradicted,
            (.., true) => Self::Partly,
            (true, false, false) => Self::Exceeded,
            (_, true, false) | (false, false, false) => Self::Consistent,
        }
    }
}

impl Claim {
    /// A claim without a finding is one that the study lacks the means to test.
    fn new(statement: impl Into<String>, finding: Option<Finding>) -> Self {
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
    fn of_tests(
        pairs: &Pairs,
        tests: &[(&str, &str)],
        judge: fn(&[Outcome]) -> Verdict,
    ) -> Option<Self> {
        let found: Vec<Pair> = tests.iter().map(|(a, b)| pairs.get(a, b)).collect::<Option<_>>()?;
        let sentences = tests.iter().zip(&found).map(|((first, second), pair)| {
            format!(
                "{first} against {second}: {} (Holm {}).",
                pair.duel.describe(),
                p_value(pair.p_holm)
            )
        });
        let outcomes: Vec<Outcome> = found.iter().map(Pair::outcome).collect();
        Some(Self {
            measurement: sentences.collect::<Vec<_>>().join("\n"),
            verdict: if pairs.can_decide() { judge(&outcomes) } else { Verdict::Untested },
        })
    }
}

/// The paper's authors and year.
pub fn short_title(paper: Paper) -> &'static str {
    match paper {
        Paper::HernandezLobato2011 => "Hernández-Lobato, Martínez-Muñoz and Suárez (2011)",
        Paper::Dai2015 => "Dai et al. (2015)",
    }
}

impl Claims {
    /// The paper, and how much of it we know.
    pub fn source(&self) -> String {
        let details = match self.paper {
            Paper::HernandezLobato2011 => {
                "“Empirical analysis and evaluation of approximate techniques for pruning regression \
                 bagging ensembles”, Neurocomputing 74, 2250–2264. The copy that we worked from ends \
                 before its Table 2, so the only numbers given as the paper's are those in its text."
            }
            Paper::Dai2015 => {
                "“A new reverse reduce-error ensemble pruning algorithm”, Applied Soft Computing 28, \
                 237–249. We had its abstract and introduction but none of its results, so the \
                 learners, the pool sizes, the splits and all data sets but Page Blocks are our choice."
            }
        };
        format!("{}, {details}", short_title(self.paper))
    }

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
    use super::Outcome::{Better, Undecided, Worse};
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
        for (outcomes, win, draw) in cases {
            assert_eq!((Verdict::of_wins(&outcomes), Verdict::of_draws(&outcomes)), (win, draw));
        }
    }
}
