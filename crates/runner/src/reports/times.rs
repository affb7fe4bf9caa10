//! How long each method takes. The pages only link to it, so that they are the same in every run.

use std::path::Path;

use secateur_report::number::significant;
use secateur_report::{Cell, Column, Document, Table};

use crate::study::{MethodTime, Timings};

pub fn add(page: &mut Document, dir: &Path) {
    let columns = vec![
        Column::left("Method"),
        Column::right("Training (ms)"),
        Column::right("Selection (ms)"),
    ];
    let caption = "Median wall time for one fold. Training includes tuning. Each method is charged \
                   in full for its pool and for every matrix that it needs, even if others share \
                   them. These figures differ from run to run.";
    let mut table = Table::new("times", caption, columns);
    let cell = |seconds: f64| match 1000.0 * seconds {
        time if time >= 100.0 => Cell::number(time, format!("{time:.0}")),
        time => Cell::number(time, significant(time, 2)),
    };
    for time in Timings::read(dir).unwrap_or_default().methods {
        // Format 1 has no training times, and charges shared work to the first method alone.
        if let MethodTime { method, median_seconds, median_training_seconds: Some(training) } = time
        {
            table.push(vec![method.into(), cell(training), cell(median_seconds)]);
        }
    }
    if !table.is_empty() {
        page.heading("Time");
        page.data(table);
    }
}
