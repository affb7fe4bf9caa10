//! Any bytes as a model file. One that loads must predict, and must survive being saved again.
#![no_main]

use ndarray::Array2;
use secateur_ensemble::Model;
use sha2::{Digest, Sha256};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Model::from_bytes(bytes);

    // With a wrong checksum, nothing would reach the parser.
    let mut sealed = bytes[..bytes.len().saturating_sub(32)].to_vec();
    sealed.extend(Sha256::digest(&sealed));
    let Ok(model) = Model::from_bytes(&sealed) else {
        return;
    };
    let inputs = Array2::from_shape_fn((3, model.encoder().width()), |(row, _)| row as f64 - 1.0);
    let _ = model.predict(inputs.view());
    let saved = model.to_bytes().unwrap();
    assert_eq!(Model::from_bytes(&saved).unwrap().to_bytes().unwrap(), saved);
});
