//! The page that leads to several studies. It opens with the claims of the papers that they test.

use anyhow::Result;
use secateur_report::{Document, Text};

use super::claims::{Claims, digest, tally};
use super::hernandez_lobato::standardised;
use super::{Reviewed, hindsight, short_title, source};
use crate::config::{Paper, StudyKind};
use crate::reports::{Report, overview};

/// The index up to its list of studies, if any of them tests a paper.
pub fn index(studies: &[Reviewed]) -> Result<Option<Document>> {
    let reviewed = studies.iter().filter_map(|study| Some((&study.report, study.claims.as_ref()?)));
    let (scaled, faithful): (Vec<_>, Vec<_>) =
        reviewed.partition(|(report, _)| departs_by_scaling(report));
    if scaled.is_empty() && faithful.is_empty() {
        return Ok(None);
    }
    let mut page = Document::new("The papers' claims, measured");
    let of_2011 = |&&(_, claims): &&(&Report, &Claims)| claims.paper == Paper::HernandezLobato2011;
    let original = faithful.iter().filter(of_2011).find_map(|(report, _)| report.errors.as_ref());
    let survival = scaled
        .iter()
        .find_map(|(report, _)| standardised::headline(original?, report.errors.as_ref()?));
    if faithful.iter().chain(&scaled).any(|(report, _)| report.manifest.partial) {
        page.warning("Some of these studies are partial runs, so the verdicts are provisional.");
    }
    page.list(first_screen(&faithful, survival));

    for paper in [Paper::HernandezLobato2011, Paper::Dai2015] {
        let tested: Vec<_> =
            faithful.iter().copied().filter(|(_, claims)| claims.paper == paper).collect();
        if tested.is_empty() {
            continue;
        }
        page.heading(short_title(paper));
        let tally = tally(tested.iter().map(|&(_, claims)| claims));
        page.paragraph(Text::strong(tally).then(format!(" {}", source(paper))));
        page.paragraph(hindsight(paper));
        for (study, claims) in tested {
            add_claims(&mut page, study, claims);
        }
    }

    for (study, claims) in scaled {
        page.heading("Beyond the paper: standardised targets");
        page.paragraph(
            "The 2011 paper standardises the inputs and, as far as we can tell, not the target. A \
             network with weight decay can then fit a large target badly, and pruning may gain by \
             dropping the worst fits. This study repeats the comparison with standardised targets.",
        );
        if let (Some(raw), Some(scaled)) = (original, &study.errors) {
            standardised::add(&mut page, raw, scaled)?;
        }
        page.paragraph(format!("The paper's claims again, under this change. {}", tally([claims])));
        add_claims(&mut page, study, claims);
    }

    page.heading("The studies");
    Ok(Some(page))
}

/// What held and what did not, in at most five lines.
fn first_screen(studies: &[(&Report, &Claims)], survival: Option<String>) -> Vec<Text> {
    let of = |paper, is_comparison: bool| {
        let own = studies.iter().filter(move |(report, claims)| {
            claims.paper == paper
                && (report.manifest.config.study == StudyKind::Comparison) == is_comparison
        });
        own.map(|&(_, claims)| claims)
    };
    let line = |lead: &str, text: String| {
        (!text.is_empty()).then(|| Text::strong(lead).then(format!(" {text}")))
    };
    let headline = |claims: &Claims| claims.headline.clone();
    let main = of(Paper::HernandezLobato2011, true).next();
    let lines = [
        main.and_then(headline),
        line("2011, against other methods.", digest(main)),
        line("2011, why pruning works.", digest(of(Paper::HernandezLobato2011, false))),
        line("Beyond the paper, with standardised targets.", survival.unwrap_or_default()),
        of(Paper::Dai2015, true).find_map(headline),
    ];
    lines.into_iter().flatten().collect()
}

/// Whether this is the 2011 paper's comparison, but with standardised targets.
fn departs_by_scaling(report: &Report) -> bool {
    let config = &report.manifest.config;
    let mut learners = config.variants.iter().map(|variant| &variant.learner);
    (config.paper, config.study) == (Some(Paper::HernandezLobato2011), StudyKind::Comparison)
        && learners.all(|learner| learner.settings.get("scale_target") == Some(&true.into()))
}

fn add_claims(page: &mut Document, report: &Report, claims: &Claims) {
    let folder = &report.folder;
    page.paragraph(Text::from("From the study ").then(report.link()).then(":"));
    for caveat in overview::caveats(&report.manifest) {
        page.warning(caveat);
    }
    claims.add_to(page, folder);
    page.list(report.findings.iter().cloned());
    if let (Paper::HernandezLobato2011, Some(figure)) = (claims.paper, &report.headline) {
        let name = format!("{} {folder}", figure.name);
        page.figure(secateur_report::Figure { name, ..figure.clone() });
    }
}
