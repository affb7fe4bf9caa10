//! A frame's columns as a table.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use secateur_table::{Data, TimeKind};

/// The cells of one column, as `_frames.py` gives them.
#[derive(FromPyObject)]
pub enum FrameColumn<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// The distinct values as text, and each row's position among them, or -1 if it is missing.
    /// Unless they are declared to be categories, they may spell dates.
    Coded((Vec<String>, PyReadonlyArray1<'py, i64>, bool)),
    /// Whole numbers that a float would round: the distinct ones, and each row's position likewise.
    Whole((Vec<i128>, PyReadonlyArray1<'py, i64>)),
    /// Whether they are dates and not durations, their unit in nanoseconds, and their counts.
    Times((bool, i64, PyReadonlyArray1<'py, i64>)),
}

pub fn to_data(columns: Vec<(String, FrameColumn)>) -> Vec<(String, Data)> {
    let data = |column| match column {
        FrameColumn::Numbers(numbers) => Data::Numbers(numbers.as_array().to_vec()),
        FrameColumn::Coded((levels, codes, are_categories)) => {
            let codes = positions(&codes);
            if are_categories {
                Data::Levels { levels, codes: codes.collect() }
            } else {
                Data::Text(codes.map(|code| levels.get(code?).cloned()).collect())
            }
        }
        FrameColumn::Whole((distinct, codes)) => {
            Data::Whole(positions(&codes).map(|code| distinct.get(code?).copied()).collect())
        }
        FrameColumn::Times((are_dates, unit, counts)) => Data::Times {
            kind: if are_dates { TimeKind::Date } else { TimeKind::Duration },
            unit,
            // NumPy's "not a time".
            counts: counts.as_array().iter().map(|&n| Some(n).filter(|&n| n != i64::MIN)).collect(),
        },
    };
    columns.into_iter().map(|(name, column)| (name, data(column))).collect()
}

fn positions(codes: &PyReadonlyArray1<i64>) -> impl Iterator<Item = Option<usize>> {
    codes.as_array().into_iter().map(|&code| usize::try_from(code).ok())
}
