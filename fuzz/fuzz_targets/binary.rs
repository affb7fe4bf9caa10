//! Any bytes as a Parquet, Arrow, xlsx or npy file. The seeds of one format keep a run on that one.
#![no_main]

libfuzzer_sys::fuzz_target!(
    // The fuzzer's own hook would abort on the decoders' panics, which the reader turns into errors.
    init: {
        let abort = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !secateur_table::is_decoding() {
                abort(panic);
            }
        }));
    },
    |bytes: &[u8]| secateur_fuzz::read_and_encode("data.parquet", bytes)
);
