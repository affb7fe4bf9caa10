//! The claims of the 2015 paper, under each reading of its method that the text allows.

use anyhow::Result;
use secateur_report::number::p_value;
use secateur_report::{Cell, Column, Mark, Table, Text};

use crate::config::Paper;
use crate::papers::claims::{Claim, ClaimVerdict, Claims, Finding, digest};
use crate::reports::across::{Pair, Pairs, ScoreTable};
use crate::reports::comparison::scoreboard::Scoreboard;
use crate::reports::wording::{count, decimal_cell};

/// Each reading's label, that of the same without the subtraction, and what sets it apart. The
/// primary one is first.
const READINGS: [(&str, &str, &str); 6] = [
    ("rre", "re-sized-soft", "the primary reading"),
    ("rre-literal", "re-sized-soft", "subtracts from a single member too"),
    ("rre-longest", "re-longest", "keeps the longest of equally good starts"),
    ("rre-soft", "re-soft-order", "selects by soft votes"),
    ("rre-soft-literal", "re-soft-order", "soft votes, and literal"),
    ("rre-soft-longest", "re-soft-longest", "soft votes, and longest"),
];

/// Each claim in brief and in full, with the labels of the methods that it says Reverse Reduce-Error
/// beats. Where the paper leaves a rival open, both readings are tested. No label stands for the
/// reading's own twin.
const CLAIMS: [(&str, &str, &[Option<&str>]); 4] = [
    (
        "better than Reduce-Error",
        "Reverse Reduce-Error is better than Reduce-Error.",
        &[Some("reduce-error"), Some("reduce-error-backfit")],
    ),
    (
        "better than the best member",
        "It is better than the best single member.",
        &[Some("best-single")],
    ),
    (
        "better than the whole pool",
        "It is better than the whole pool that it prunes.",
        &[Some("unpruned-hard"), Some("unpruned")],
    ),
    (
        "the subtraction helps",
        "Subtracting the worst member's votes lowers the error further.",
        &[None],
    ),
];

/// One reading against all rivals, as a family of tests.
struct RreReading {
    label: &'static str,
    twin: &'static str,
    meaning: &'static str,
    size: f64,
    family: Pairs,
}

fn rivals() -> impl Iterator<Item = Option<&'static str>> {
    CLAIMS.iter().flat_map(|(.., rivals)| rivals.iter().copied())
}

impl RreReading {
    fn all(board: &Scoreboard, errors: &ScoreTable) -> Result<Vec<Self>> {
        let mut readings = Vec::new();
        for (label, twin, meaning) in READINGS {
            let Some(own) = errors.find(label) else { continue };
            let columns: Vec<_> = rivals()
                .filter_map(|rival| Some((own, errors.find(rival.unwrap_or(twin))?)))
                .collect();
            let family = Pairs::planned(errors, &columns, board.alpha)?;
            readings.push(Self { label, twin, meaning, size: board.size(own), family });
        }
        Ok(readings)
    }

    fn against(&self, rival: Option<&str>) -> Option<Pair> {
        self.family.get(self.label, rival.unwrap_or(self.twin))
    }

    fn finding(&self, rivals: &[Option<&str>]) -> Option<Finding> {
        let pairs: Vec<Pair> =
            rivals.iter().map(|&rival| self.against(rival)).collect::<Option<_>>()?;
        let sentence = |Pair { b, duel, p_holm, .. }: &Pair| {
            let rival = &self.family.scores.methods[*b];
            format!(
                "{} against {rival}: {} (Holm {}).",
                self.label,
                duel.describe(),
                p_value(*p_holm)
            )
        };
        let standings: Vec<_> = pairs.iter().map(Pair::standing).collect();
        let verdict = if self.family.can_decide() {
            ClaimVerdict::of_wins(&standings)
        } else {
            ClaimVerdict::Untested
        };
        Some(Finding::new(pairs.iter().map(sentence).collect::<Vec<_>>().join("\n"), verdict))
    }
}

pub fn claims(board: &Scoreboard) -> Result<Claims> {
    let errors = &board.errors(&board.rows);
    let readings = RreReading::all(board, errors)?;
    let claims = CLAIMS
        .map(|(topic, statement, rivals)| Claim::new(topic, statement, finding(&readings, rivals)));
    let rules = format!(
        "Each data set's error is averaged over the learners and pool sizes. A change in it is {}, followed by \
         the number of data sets on which the error is lower. The measurements are those of the primary \
         reading, and the next table has the others. A verdict stands only if all readings agree on it. The \
         paper leaves its rivals partly open too, so Reduce-Error is tested without and with backfitting, and \
         the whole pool with hard and with soft votes. The method re-sized-soft is rre without the subtraction.",
        errors.effect_meaning()
    );
    let mut claims = Claims::new(Paper::Dai2015, rules, claims.into());
    claims.evidence.extend(readings.first().map(|primary| table(&readings, &primary.family)));
    claims.headline = Some(headline(&claims, &readings));
    Ok(claims)
}

fn finding(readings: &[RreReading], rivals: &[Option<&str>]) -> Option<Finding> {
    let found =
        readings.iter().filter_map(|reading| Some((reading.label, reading.finding(rivals)?)));
    let found: Vec<(&str, Finding)> = found.collect();
    let ways: Vec<_> = found.iter().map(|(label, finding)| (*label, finding.verdict)).collect();
    let mut finding = Finding::agreed(
        found.first()?.1.measurement.clone(),
        &ways,
        ClaimVerdict::DependsOnReading,
        "for",
    );
    if ways.len() < READINGS.len() {
        let lack = format!("The study has only {} of the {} readings.", ways.len(), READINGS.len());
        finding.remark = format!("{} {lack}", finding.remark).trim().to_owned();
    } else if ways.iter().all(|&(_, verdict)| verdict == finding.verdict) {
        finding.remark = format!("In all {} readings.", ways.len());
    }
    Some(finding)
}

fn headline(claims: &Claims, readings: &[RreReading]) -> Text {
    let held =
        claims.claims.iter().filter(|claim| claim.finding.at_best <= ClaimVerdict::Partly).count();
    let against = readings.first().and_then(|primary| primary.against(rivals().next()?));
    let against = against.map(|pair| {
        format!(" The primary reading changes Reduce-Error's error by {}.", pair.duel.effect())
    });
    let is_untested =
        claims.claims.iter().all(|claim| claim.finding.verdict == ClaimVerdict::Untested);
    let support = match (held, count(readings.len(), "reading")) {
        _ if is_untested => "untested".to_owned(),
        (0, readings) => format!("no claim holds ({readings} tried)"),
        (_, readings) => {
            format!("{held} of {} claims can hold ({readings} tried)", CLAIMS.len())
        }
    };
    let lead = format!("2015, Reverse Reduce-Error: {support}.");
    Text::strong(lead).then(format!(" {}{}", digest([claims]), against.unwrap_or_default()))
}

fn table(readings: &[RreReading], family: &Pairs) -> Table {
    let meanings = readings.iter().map(|reading| format!("{}: {}", reading.label, reading.meaning));
    let caption = format!(
        "The readings of Reverse Reduce-Error side by side: the members kept, and the change in test error from \
         each rival, as {}. Marks are by {}, with Holm's correction within each row. {}.",
        family.scores.effect_meaning(),
        family.test_name(),
        meanings.collect::<Vec<_>>().join("; ")
    );
    let mut columns = vec![Column::left("Reading"), Column::right("Members")];
    columns.extend(rivals().map(|rival| Column::right(rival.unwrap_or("no subtraction"))));
    let mut table = Table::new("readings", caption, columns);
    table.explain(Mark::Bold, format!("significantly better at {}", family.alpha));
    table.explain(Mark::Underline, "significantly worse");
    for reading in readings {
        let cell = |pair: Pair| pair.duel.unit.cell(pair.duel.mean).marked(pair.standing().mark());
        let mut row = vec![Cell::from(reading.label), decimal_cell(reading.size, 1)];
        row.extend(rivals().map(|rival| reading.against(rival).map(cell).unwrap_or_default()));
        table.push(row);
    }
    table
}
