//! Runs the real program, with one module a command.

mod compare;
mod config;
mod dataset;
mod download;
mod fit;
mod numerics;
mod predict;
mod prune;
mod report;
mod resume;
mod run;
mod sandbox;
mod stored;
mod study;

use sandbox::Sandbox;

#[test]
fn the_version_is_printed() {
    let output = Sandbox::new().ok(&["--version"]);
    assert_eq!(output.stdout.trim(), concat!("secateur ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn zero_threads_are_refused() {
    assert!(Sandbox::new().fails(&["--threads", "0"]).contains("--threads"));
}
