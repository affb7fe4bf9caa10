//! Any bytes as an ARFF file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| secateur_fuzz::read_and_encode("data.arff", bytes));
