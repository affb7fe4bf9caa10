//! Runs the real program, with one module a command.

// The platform's maths serves as an independent answer.
#![allow(clippy::disallowed_methods)]

mod blend;
mod compare;
mod config;
mod dataset;
mod download;
mod exchange;
mod fit;
mod folder;
mod measures;
mod metrics;
mod mixed;
mod numerics;
mod predict;
mod predictions;
mod prune;
mod reading;
mod report;
mod resume;
mod run;
mod sandbox;
mod shrink;
mod splits;
mod stored;
mod study;
mod verify;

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

#[test]
fn an_unknown_instruction_set_is_refused() {
    let sandbox = Sandbox::new();
    let output = sandbox.command(&["report", "."]).env("SECATEUR_SIMD", "sse").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("SECATEUR_SIMD is `sse`"));
}
