//! What `shrink` tells the user.

use std::path::Path;

use secateur_core::Effect;
use secateur_ensemble::shrink::{Shrunk, Verdict};
use secateur_report::number::significant;
use secateur_report::{Chart, Column, Series, Table};

/// `bytes` are the file's, before and after.
pub fn text(shrunk: &Shrunk, library: &str, output: &Path, bytes: [usize; 2]) -> String {
    let mut columns = vec![Column::left("Model"), Column::right("Leaves"), Column::right("Bytes")];
    columns.extend(shrunk.verdict.as_ref().map(|verdict| Column::right(verdict.metric.title())));
    let caption = format!("Wrote {}, a model for {library}", output.display());
    let mut table = Table::new("sizes", caption, columns);
    let losses = shrunk.verdict.as_ref().map(|verdict| [verdict.original_loss, verdict.loss]);
    let sizes = [("original", shrunk.original_leaves), ("shrunk", shrunk.leaves)];
    for (row, (name, leaves)) in sizes.into_iter().enumerate() {
        let cells = [name.into(), leaves.to_string(), bytes[row].to_string()].into_iter();
        let loss = losses.map(|losses| significant(losses[row], 4));
        table.push(cells.chain(loss).map(Into::into).collect());
    }
    let finding = shrunk.verdict.as_ref().map_or_else(
        || {
            "The effect on the loss is unknown, since the trees have seen these rows.\n\
             Give others with --held-out to measure it."
                .into()
        },
        finding,
    );
    format!("{}\n\n{finding}\n", table.to_text().trim_end())
}

fn finding(verdict: &Verdict) -> String {
    let [change, error] = [(verdict.loss - verdict.original_loss).abs(), verdict.standard_error];
    let size = format!("{} (standard error {})", significant(change, 4), significant(error, 4));
    let effect = match verdict.effect {
        Effect::Lower => format!("shrinking lowers the loss by {size}."),
        Effect::Higher => format!("shrinking raises the loss by {size}."),
        Effect::Unclear => format!("the losses differ by {size},\nwhich is within noise."),
    };
    let fitting = if verdict.cross_fitted {
        "\nThe figure is cross-fitted: each row judges the size that other rows chose."
    } else {
        ""
    };
    format!("On {} held-out rows, {effect}{fitting}", verdict.rows)
}

/// The held-out loss against the size, as SVG.
pub fn chart(shrunk: &Shrunk, verdict: &Verdict) -> String {
    let points = verdict.curve.iter().map(|&(leaves, loss)| (leaves as f64, loss));
    let original = format!("original, {} leaves", shrunk.original_leaves);
    Chart::new("Leaves", verdict.metric.title())
        .title("Held-out loss by size")
        .series(Series::level(original, verdict.original_loss))
        .series(Series::new("shrunk", points))
        .marker(shrunk.leaves as f64)
        .focus_from(shrunk.leaves as f64 / 10.0)
        .to_svg()
}
