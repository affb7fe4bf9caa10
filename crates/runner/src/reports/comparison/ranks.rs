//! The methods by rank, and each pair of them across the data sets.

use anyhow::Result;
use secateur_report::{Column, Document, Table, Text};

use super::scoreboard::Scoreboard;
use crate::reports::Report;
use crate::reports::across::{Pairs, Ranks, ScoreTable};
use crate::reports::wording::{and_list, caption_for, decimal_cell, name_for};

/// A longer table of pairs is only linked to.
const MOST_PAIRS: usize = 66;

/// With more methods, their matrix is too wide to read.
const MOST_IN_MATRIX: usize = 20;

pub fn add(report: &mut Report, board: &Scoreboard, errors: &ScoreTable) -> Result<()> {
    let ranked = board.ranked(errors);
    if ranked.methods.len() < 2 {
        return Ok(());
    }
    let ranks = Ranks::new(&ranked, board.alpha)?;
    let pairs = &Pairs::after(&ranks, None)?;
    let order = ranks.sorted().into_iter().map(|(method, rank)| format!("{method} {rank:.1}"));
    let critical =
        ranks.critical_difference.map(|gap| format!(" The critical difference is {gap:.1}."));
    report.findings.push(Text::strong("By mean rank:").then(format!(
        " {}.{}",
        and_list(order),
        critical.unwrap_or_default()
    )));
    let page = &mut report.page;
    page.heading("Ranks");
    let unranked = board.methods.iter().filter(|method| !method.ranked);
    let unranked = and_list(unranked.map(|method| &method.label));
    if !unranked.is_empty() {
        page.paragraph(format!("The ranks leave out {unranked}."));
    }
    let has_variants = board.variants().count() > 1;
    if has_variants {
        page.paragraph(
            "The variants of a data set share its rows and are not separate evidence, so the tests \
             take each data set once, with its errors averaged over the variants.",
        );
    }
    ranks.add_findings(page, pairs);
    for diagram in ranks.nemenyi_diagram().into_iter().chain([ranks.holm_diagram(pairs)]) {
        page.figure(diagram);
    }
    if has_variants {
        add_variants(page, board, &ranks)?;
    } else {
        page.table(ranks.table());
    }
    if pairs.pairs.len() > MOST_PAIRS {
        page.data(pairs.table(&ranks));
    } else {
        page.table(pairs.table(&ranks));
    }
    if (3..=MOST_IN_MATRIX).contains(&ranked.methods.len()) {
        page.table(pairs.matrix(&ranks));
    }
    Ok(())
}

fn add_variants(page: &mut Document, board: &Scoreboard, overall: &Ranks) -> Result<()> {
    let (mut columns, tables) = board.by_variant();
    let tables: Vec<_> = tables.iter().map(|errors| board.ranked(errors)).collect();
    let variants: Vec<Ranks> =
        tables.iter().map(|errors| Ranks::new(errors, board.alpha)).collect::<Result<_>>()?;
    columns.splice(..0, [Column::left("Method"), Column::right("Overall")]);
    let caption =
        "Mean rank over the data sets, where 1 is the best: overall, and under each variant.";
    let mut table = Table::new("ranks", caption, columns);
    for (method, rank) in overall.sorted() {
        let ranks = [rank].into_iter().chain(variants.iter().filter_map(|ranks| ranks.of(method)));
        table.push(
            [method.into()].into_iter().chain(ranks.map(|rank| decimal_cell(rank, 2))).collect(),
        );
    }
    page.table(table);
    for ((variant, _), ranks) in board.variants().zip(&variants) {
        let Some(mut diagram) = ranks.nemenyi_diagram() else { continue };
        diagram.name = name_for(&diagram.name, variant);
        diagram.caption = caption_for(&diagram.caption, variant);
        page.figure(diagram);
    }
    Ok(())
}
