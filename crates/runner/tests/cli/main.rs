//! Runs the real program, with one module a command.

mod dataset;
mod fit;
mod predict;
mod sandbox;

use sandbox::Sandbox;

#[test]
fn the_version_is_printed() {
    let output = Sandbox::new().ok(&["--version"]);
    assert_eq!(
        output.stdout.trim(),
        concat!("secateur ", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn zero_threads_are_refused() {
    assert!(
        Sandbox::new()
            .fails(&["--threads", "0"])
            .contains("--threads")
    );
}
