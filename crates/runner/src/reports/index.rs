//! The page that leads to several studies. It opens with the claims of the papers that they test.

use anyhow::Result;
use secateur_report::{Document, Text};

use super::claims::{Claims, short_title, tally};
use super::wording::count;
use super::{Report, STEM, overview, scaling};
use crate::config::{LearnerGrid, Paper, StudyKind};

/// A study's folder and its report.
type Study = (String, Report);

pub fn of(studies: &[Study]) -> Result<Document> {
    let mut studies: Vec<&Study> = studies.iter().collect();
    studies.sort_by_key(|(_, report)| report.manifest.config.study as u8);
    let has_claims = studies.iter().any(|(_, report)| report.claims.is_some());
    let mut page =
        Document::new(if has_claims { "The papers' claims, measured" } else { "Studies" });

    let (standardised, faithful): (Vec<&Study>, Vec<&Study>) =
        studies.iter().partition(|(_, report)| departs_by_scaling(report));
    for paper in [Paper::HernandezLobato2011, Paper::Dai2015] {
        let tested: Vec<(&Study, &Claims)> =
            with_claims(&faithful).filter(|(_, claims)| claims.paper == paper).collect();
        let Some((_, first)) = tested.first() else {
            continue;
        };
        page.heading(short_title(paper));
        let tally = tally(tested.iter().map(|&(_, claims)| claims));
        page.paragraph(Text::strong(tally).then(format!(" {}", first.source())));
        for (study, claims) in tested {
            add_claims(&mut page, study, claims);
        }
    }

    let original = with_claims(&faithful)
        .filter(|(_, claims)| claims.paper == Paper::HernandezLobato2011)
        .find_map(|((_, report), _)| report.errors.as_ref());
    for (study, claims) in with_claims(&standardised) {
        page.heading("Beyond the paper: standardised targets");
        page.paragraph(
            "The 2011 paper standardises the inputs and, as far as we can tell, not the target. A \
             network with weight decay can then fit a large target badly, and pruning may gain by \
             dropping the worst fits. This study repeats the comparison with standardised targets.",
        );
        if let (Some(raw), Some(scaled)) = (original, &study.1.errors) {
            scaling::add(&mut page, raw, scaled)?;
        }
        page.paragraph(format!("The paper's claims again, under this change. {}", tally([claims])));
        add_claims(&mut page, study, claims);
    }

    if has_claims {
        page.heading("The studies");
    }
    page.list(studies.iter().map(|study| entry(study)));
    Ok(page)
}

fn with_claims<'a>(studies: &[&'a Study]) -> impl Iterator<Item = (&'a Study, &'a Claims)> {
    studies.iter().filter_map(|&study| Some((study, study.1.claims.as_ref()?)))
}

/// Whether this is the 2011 paper's comparison, but with standardised targets.
fn departs_by_scaling(report: &Report) -> bool {
    let config = &report.manifest.config;
    let mut learners = config.variants.iter().map(|variant| &variant.learner);
    (config.paper, config.study) == (Some(Paper::HernandezLobato2011), StudyKind::Comparison)
        && learners.all(|learner| matches!(learner, LearnerGrid::Mlp { scale_target: true, .. }))
}

fn link((folder, report): &Study) -> Text {
    Text::link(&report.manifest.config.title, format!("{folder}/{STEM}"))
}

fn add_claims(page: &mut Document, study: &Study, claims: &Claims) {
    let (folder, report) = study;
    page.paragraph(Text::from("From the study ").then(link(study)).then(":"));
    for caveat in overview::caveats(&report.manifest) {
        page.warning(caveat);
    }
    claims.add_to(page, &format!("claims {folder}"));
    page.list(report.findings.iter().cloned());
    if let (Paper::HernandezLobato2011, Some(figure)) = (claims.paper, &report.headline) {
        let name = format!("{} {folder}", figure.name);
        page.figure(secateur_report::Figure { name, ..figure.clone() });
    }
}

fn entry(study: &Study) -> Text {
    let manifest = &study.1.manifest;
    let covered = manifest.datasets.len();
    let datasets = match manifest.missing.len() {
        0 => count(covered, "data set"),
        missing => format!("{covered} of {} data sets", covered + missing),
    };
    link(study).then(format!(
        ": {} of {} on {datasets}{}.",
        manifest.config.study,
        count(manifest.config.compare.methods.len(), "method"),
        if manifest.partial { ", a partial run" } else { "" }
    ))
}
