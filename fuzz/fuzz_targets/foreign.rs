//! Any bytes as a model of LightGBM or XGBoost. One that loads must predict, shrink and be written.
//!
//! The first bytes choose the parser, so the seeds of one format keep a run on that one.
#![no_main]

use ndarray::Array2;
use secateur_core::{Classes, Truth, Watch};
use secateur_ensemble::foreign::Foreign;
use secateur_ensemble::shrink::{Labelled, Shrinkable};
use secateur_pruning::splits::Shrink;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Foreign::from_bytes(bytes, None) else {
        return;
    };
    if model.inputs().len() > 100 || model.classes() > Some(10) {
        return;
    }
    let cells = [f64::NAN, -1.0, 0.0, 0.5, 1.0, 2.0, 3.0];
    let mut inputs = Array2::from_shape_fn((9, model.inputs().len()), |(a, b)| cells[(a + b) % 7]);
    model.prepare(inputs.view_mut()).unwrap();
    model.answers(None, inputs.view(), Watch::default()).unwrap();

    let truth = match model.classes() {
        None => Truth::Values((0..9).map(f64::from).collect()),
        Some(count) => {
            let labels = (0..9).map(|row| row % count).collect();
            Truth::Classes { labels, classes: Classes::numbered(count) }
        }
    };
    let rows = Labelled { inputs, truth, weights: None };
    let shrink = Shrink { penalty: Some(1.0), ..Shrink::to(10) };
    if let Ok(path) = model.path(shrink, rows.rows(), Watch::default()) {
        let file = model.file_with(&path.largest().sum, &rows, "").unwrap();
        let _ = Foreign::from_bytes(&file, None);
    }
});
