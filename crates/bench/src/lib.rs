//! What the benchmarks share. Each is a program in `src/bin`, run from the repository's root.

pub mod reference;

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Keeps our own work to the calling thread.
pub fn use_one_core() -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?)
}

/// The result of `work`, and the seconds it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}

/// The result of `work`, and the seconds for which it kept this thread running. For Linux.
pub fn cpu_timed<T>(work: impl FnOnce() -> T) -> Result<(T, f64)> {
    let seconds = || -> Result<f64> {
        // The kernel brings the figure up to date when the thread yields.
        std::thread::yield_now();
        let figures = std::fs::read_to_string("/proc/thread-self/schedstat")?;
        Ok(figures.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
    };
    let start = seconds()?;
    Ok((work(), seconds()? - start))
}

/// The command that runs one of the peers' scripts in `scripts/bench`, on one core.
pub fn peer(script: &str) -> Command {
    let python = || std::env::var("PYTHON").unwrap_or(".venv/bin/python".into());
    let mut command =
        Command::new(if script.ends_with(".R") { "Rscript".into() } else { python() });
    command.arg(format!("scripts/bench/{script}"));
    command.env("OMP_NUM_THREADS", "1").env("OPENBLAS_NUM_THREADS", "1");
    command
}

/// What a peer prints.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output
        .with_context(|| format!("cannot run {command:?}; docs/speed.md lists what to install"))?;
    ensure!(output.status.success(), "{command:?} failed; docs/speed.md lists what to install");
    Ok(String::from_utf8(output.stdout)?)
}

/// Prints a title and the head of a Markdown table, whose columns are separated by ` | `.
pub fn print_head(title: &str, columns: &str) {
    println!("\n{title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split(" | ").count()));
}
