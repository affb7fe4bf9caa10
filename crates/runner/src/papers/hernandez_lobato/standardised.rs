//! How much of the gain from pruning survives when the targets are standardised.

use anyhow::Result;

use secateur_core::Metric;
use secateur_report::{Cell, Column, Document, Table, Text};
use secateur_stats::Scale;

use crate::reports::across::{Duel, ScoreTable, ScoreUnit};
use crate::reports::wording::{ErrorFormat, change_cell};

/// The columns of the joined table.
const RAW_BAGGING: usize = 0;
const RAW_PRUNED: usize = 1;
const SCALED_BAGGING: usize = 2;
const SCALED_PRUNED: usize = 3;

/// Compares two runs of one comparison, on the data sets that both have.
pub fn add(page: &mut Document, raw: &ScoreTable, scaled: &ScoreTable) -> Result<()> {
    let Some(joined) = join(raw, scaled) else {
        return Ok(());
    };
    let before = joined.duel(RAW_PRUNED, RAW_BAGGING)?;
    let after = joined.duel(SCALED_PRUNED, SCALED_BAGGING)?;

    page.paragraph(Text::strong(survival(before, after)).then(" Each change in test error below is a geometric mean with its median, followed by the number of data sets \
         on which the error is lower and by Wilcoxon's p, which is not adjusted.",
    ));
    let line =
        |what, first, second| Ok(format!("{what}: {}.", joined.duel(first, second)?.describe()));
    let lines = [
        line("Pruning by Ordered Aggregation, on raw targets", RAW_PRUNED, RAW_BAGGING),
        line("The same on standardised targets", SCALED_PRUNED, SCALED_BAGGING),
        line("Standardising alone, for the whole ensemble", SCALED_BAGGING, RAW_BAGGING),
        line("Standardising, for the pruned ensemble", SCALED_PRUNED, RAW_PRUNED),
        line(
            "Standardising without pruning, against pruning without standardising",
            SCALED_BAGGING,
            RAW_PRUNED,
        ),
    ];
    page.list(lines.into_iter().collect::<Result<Vec<_>>>()?);
    page.table(table(&joined));
    Ok(())
}

/// The answer in one sentence.
pub fn headline(raw: &ScoreTable, scaled: &ScoreTable) -> Option<String> {
    let joined = join(raw, scaled)?;
    Some(survival(
        joined.duel(RAW_PRUNED, RAW_BAGGING).ok()?,
        joined.duel(SCALED_PRUNED, SCALED_BAGGING).ok()?,
    ))
}

fn survival(before: Duel, after: Duel) -> String {
    let gain = |duel: Duel| -duel.unit.stored(duel.mean);
    let lead = match (gain(before), gain(after)) {
        (raw, _) if raw <= 0.0 => "Pruning gains nothing on raw targets".to_owned(),
        (_, scaled) if scaled <= 0.0 => "None of the gain from pruning survives".to_owned(),
        (raw, scaled) if scaled >= raw => "All of the gain from pruning survives".to_owned(),
        (raw, scaled) => {
            format!("On average {:.0}% of the gain from pruning survives", 100.0 * scaled / raw)
        }
    };
    format!("{lead}: the change in error goes from {} to {}.", before.effect(), after.effect())
}

fn join(raw: &ScoreTable, scaled: &ScoreTable) -> Option<ScoreTable> {
    let pair =
        |table: &ScoreTable| Some(table.select(&[table.find("bagging")?, table.find("ordered")?]));
    let (raw, scaled) = (pair(raw)?, pair(scaled)?);
    let both = raw.row_names.iter().zip(&raw.rows).filter_map(|(name, row)| {
        let other = scaled.row_names.iter().position(|other| other == name)?;
        Some((name.clone(), [row.as_slice(), &scaled.rows[other]].concat()))
    });
    let (row_names, rows): (Vec<_>, Vec<_>) = both.unzip();
    let methods =
        ["Raw: bagging", "Raw: ordered", "Standardised: bagging", "Standardised: ordered"];
    let methods = methods.map(String::from).into();
    let joined = ScoreTable {
        row_names,
        methods,
        rows,
        unit: ScoreUnit { scale: Scale::Log, ..ScoreUnit::PLAIN },
        ..raw
    };
    (!joined.rows.is_empty() && joined.is_positive()).then_some(joined)
}

fn table(joined: &ScoreTable) -> Table {
    let mut columns = vec![Column::left("Data set")];
    for (pair, gain) in joined.methods.chunks(2).zip(["Raw: change", "Standardised: change"]) {
        columns.extend(pair.iter().map(String::as_str).chain([gain]).map(Column::right));
    }
    let caption = "Test MSE before and after pruning, with raw and with standardised targets.";
    let mut table = Table::new("standardised-targets", caption, columns);
    for (name, row) in joined.row_names.iter().zip(&joined.rows) {
        let format = ErrorFormat::fit(Metric::Mse, row.iter().copied());
        let mut cells: Vec<Cell> = vec![format.label_cell(name)];
        for pair in row.chunks(2) {
            cells.extend([
                format.cell(pair[0]),
                format.cell(pair[1]),
                change_cell(pair[1], pair[0]),
            ]);
        }
        table.push(cells);
    }
    table
}
