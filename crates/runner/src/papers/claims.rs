//! A paper's claims, each with our measurement and a verdict computed from it.
//!
//! A number is given as the paper's only if its text states it.

use secateur_report::{Cell, Column, Document, Table, Text};

pub use super::verdict::ClaimVerdict;
use crate::config::Paper;
use crate::reports::wording::{and_list, count};

/// The claims that one study bears on.
pub struct Claims {
    pub paper: Paper,
    /// How the measurements are to be read, and how the verdicts follow from them.
    pub rules: String,
    pub claims: Vec<Claim>,
    /// The tables behind the verdicts.
    pub evidence: Vec<Table>,
    /// The main result, for the top of an index.
    pub headline: Option<Text>,
}

pub struct Claim {
    /// The claim in a few words.
    topic: String,
    /// Whether a summary names it even if it holds.
    is_major: bool,
    statement: String,
    pub finding: Finding,
}

#[derive(Clone)]
pub struct Finding {
    pub measurement: String,
    pub verdict: ClaimVerdict,
    /// Where the tests or the readings disagree.
    pub remark: String,
    /// The most favourable verdict that any of them gives.
    pub at_best: ClaimVerdict,
    /// What holds of a claim that holds in part.
    pub part: Option<String>,
}

impl Claim {
    /// A claim without a finding is one that the study lacks the means to test.
    pub fn new(
        topic: impl Into<String>,
        statement: impl Into<String>,
        finding: Option<Finding>,
    ) -> Self {
        let lack = "The study lacks a method, a data set or a size that this needs.";
        let finding = finding.unwrap_or_else(|| Finding::new(lack, ClaimVerdict::Untested));
        Self { topic: topic.into(), is_major: true, statement: statement.into(), finding }
    }

    /// Leaves it out of summaries, unless it fails.
    pub fn minor(self) -> Self {
        Self { is_major: false, ..self }
    }
}

impl Finding {
    pub fn new(measurement: impl Into<String>, verdict: ClaimVerdict) -> Self {
        Self {
            measurement: measurement.into(),
            verdict,
            remark: String::new(),
            at_best: verdict,
            part: None,
        }
    }

    /// Says what holds, in case the claim holds in part.
    pub fn if_partly(self, part: impl Into<String>) -> Self {
        Self { part: (self.verdict == ClaimVerdict::Partly).then(|| part.into()), ..self }
    }

    /// The verdict that all of several ways of judging agree on, or else `split`, with a remark on
    /// which gives what. Those that leave the claim untested have no say.
    pub fn agreed(
        measurement: String,
        ways: &[(&str, ClaimVerdict)],
        split: ClaimVerdict,
        link: &str,
    ) -> Self {
        let mut ways: Vec<_> =
            ways.iter().filter(|(_, verdict)| *verdict != ClaimVerdict::Untested).collect();
        ways.sort_by_key(|(_, verdict)| verdict);
        let groups: Vec<_> = ways.chunk_by(|a, b| a.1 == b.1).collect();
        let verdict = match groups[..] {
            [] => ClaimVerdict::Untested,
            [group] => group[0].1,
            _ => split,
        };
        let sentence = |group: &&[&(&str, ClaimVerdict)]| {
            format!(
                "{} {link} {}.",
                group[0].1.words(),
                and_list(group.iter().map(|(name, _)| name))
            )
        };
        let sentences: Vec<String> =
            groups.iter().filter(|_| groups.len() > 1).map(sentence).collect();
        let at_best = ways.first().map_or(verdict, |way| way.1);
        Self { measurement, verdict, remark: sentences.join(" "), at_best, part: None }
    }
}

impl Claims {
    pub fn new(paper: Paper, rules: String, claims: Vec<Claim>) -> Self {
        Self { paper, rules, claims, evidence: Vec::new(), headline: None }
    }

    /// Adds the table of the claims, and those behind it. `suffix` ends their names.
    pub fn add_to(&self, page: &mut Document, suffix: &str) {
        let columns = ["Claim", "Our measurement", "Verdict"].map(Column::prose).into();
        let mut table = Table::new("claims", &self.rules, columns);
        for Claim { statement, finding, .. } in &self.claims {
            let Finding { measurement, verdict, remark, part, .. } = finding;
            let remark = part.as_ref().unwrap_or(remark);
            let cell =
                Cell::verdict(format!("{}\n{remark}", verdict.words()).trim(), verdict.tone());
            table.push(vec![statement.as_str().into(), measurement.as_str().into(), cell]);
        }
        for table in [&table].into_iter().chain(&self.evidence).filter(|table| !table.is_empty()) {
            page.table(table.clone().suffixed(suffix));
        }
    }
}

fn by_verdict<'a>(studies: impl IntoIterator<Item = &'a Claims>) -> Vec<&'a Claim> {
    let mut claims: Vec<&Claim> = studies.into_iter().flat_map(|study| &study.claims).collect();
    claims.sort_by_key(|claim| claim.finding.verdict);
    claims
}

fn agree(a: &&Claim, b: &&Claim) -> bool {
    a.finding.verdict == b.finding.verdict
}

/// How many claims get each verdict, as a sentence.
pub fn tally<'a>(studies: impl IntoIterator<Item = &'a Claims>) -> String {
    let claims = by_verdict(studies);
    let words = |claim: &Claim| claim.finding.verdict.phrase().replace("depends", "depending");
    let counts = claims.chunk_by(agree).map(|run| format!("{} {}", run.len(), words(run[0])));
    format!("Of {}: {}.", count(claims.len(), "claim"), and_list(counts))
}

/// Which claims get each verdict.
pub fn digest<'a>(studies: impl IntoIterator<Item = &'a Claims>) -> String {
    let mut claims = by_verdict(studies);
    claims.retain(|claim| {
        !claim.topic.is_empty() && (claim.is_major || !claim.finding.verdict.holds())
    });
    let sentence = |run: &[&Claim]| {
        let topic = |Claim { topic, finding, .. }: &Claim| {
            let is_split = finding.at_best != finding.verdict;
            if is_split && !finding.at_best.holds() {
                format!("{topic} (at best {})", finding.at_best.phrase())
            } else if let Some(part) = &finding.part {
                format!("{topic} ({part})")
            } else {
                topic.clone()
            }
        };
        let topics: Vec<String> = run.iter().copied().map(topic).collect();
        format!("{}: {}.", run[0].finding.verdict.words(), topics.join("; "))
    };
    claims.chunk_by(agree).map(sentence).collect::<Vec<_>>().join(" ")
}
