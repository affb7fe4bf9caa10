//! `secateur fit` with its defaults beside scikit-learn's forest and histogram boosting.
//!
//! Runs the `secateur` binary that was built beside this one. Arguments name the sets to run.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use secateur_bench::{output_of, peer, print_head, timed};
use secateur_core::maths::{log10, square};
use secateur_core::split::{Layout, Split};
use secateur_stats::median;
use secateur_table::Table;
use serde_json::{Value, json};

const FOLDS: usize = 4;
/// Folds are run until this many rows have been tested.
const ENOUGH_TEST_ROWS: usize = 150;

/// A file, its target, its columns of codes and those that are not inputs.
type Set = (&'static str, &'static str, &'static [&'static str], &'static [&'static str]);

const REGRESSION: [Set; 19] = [
    ("attitude", "rating", &[], &[]),
    ("autoprice", "price", &[], &[]),
    ("bodyfat", "bodyfat", &[], &[]),
    ("bolts", "T20BOLT", &[], &[]),
    ("boston", "medv", &[], &[]),
    ("chick", "weight", &["Chick", "Diet"], &[]),
    ("fires", "area", &[], &[]),
    ("loblolly", "height", &["Seed"], &[]),
    ("longley", "Employed", &[], &[]),
    ("orange", "circumference", &["Tree"], &[]),
    ("ozone", "O3", &[], &["doy"]),
    ("pollution", "MORT", &[], &[]),
    ("rock", "perm", &[], &[]),
    ("servo", "rise_time", &[], &[]),
    ("slump", "strength", &[], &["no", "slump", "flow"]),
    ("solder", "skips", &["Panel"], &[]),
    ("theoph", "conc", &["Subject"], &[]),
    ("tooth", "len", &[], &[]),
    ("wisconsin", "time", &[], &[]),
];
const CLASSIFICATION: [Set; 9] = [
    ("breast-cancer", "Class", &[], &["Id"]),
    ("glass", "Type", &[], &[]),
    ("ionosphere", "Class", &[], &[]),
    ("page-blocks", "Class", &[], &[]),
    ("satellite", "classes", &[], &[]),
    ("segment", "Class", &[], &[]),
    ("sonar", "Class", &[], &[]),
    ("vehicle", "Class", &[], &[]),
    ("vowel", "Class", &[], &["V1"]),
];

/// The test error, the seconds of fitting and the model's bytes.
type Measures = [f64; 3];

/// One split of one set, on disk.
struct Job {
    set: Set,
    task: &'static str,
    train: String,
    test: String,
}

fn main() -> Result<()> {
    let wanted: Vec<_> = env::args().skip(1).collect();
    let folder = tempfile::tempdir()?;
    let mut jobs = Vec::new();
    for (task, sets) in [("regression", &REGRESSION[..]), ("classification", &CLASSIFICATION)] {
        for &set in sets.iter().filter(|set| wanted.is_empty() || wanted.contains(&set.0.into())) {
            jobs.extend(split(set, task, folder.path())?);
        }
    }
    let (version, peers) = scikit_learn(&jobs, folder.path())?;
    let title = format!(
        "`fit --folds 0` (which skips the estimate) / RandomForest / HistGradientBoosting of \
         scikit-learn {version}, with defaults on one core; means over folds of a quarter of the \
         rows. The lowest test error (MSE, or the share misclassified) is bold."
    );
    print_head(&title, "Data set | Test error | Seconds | Model kB");
    let jobs: Vec<_> = jobs.iter().zip(peers).collect();
    let mut all = Vec::new();
    for folds in jobs.chunk_by(|a, b| a.0.set == b.0.set) {
        let mut means = [[0.0; 3]; 3];
        for (job, [forest, boosting]) in folds {
            let measured = [secateur(job, folder.path())?, *forest, *boosting];
            for (mean, value) in means.as_flattened_mut().iter_mut().zip(measured.as_flattened()) {
                *mean += value / folds.len() as f64;
            }
        }
        print_row(folds[0].0.set.0, &means);
        all.push(means);
    }
    println!();
    for (peer, name) in [(1, "RandomForest"), (2, "HistGradientBoosting")] {
        let count =
            |won: fn(&f64, &f64) -> bool| all.iter().filter(|m| won(&m[0][0], &m[peer][0])).count();
        let [error, time, size] =
            [0, 1, 2].map(|measure| median(all.iter().map(|m| m[0][measure] / m[peer][measure])));
        println!(
            "- Against {name}: {} wins and {} losses; in the median, {error:.2} times its error, \
             {time:.1} times its time and {size:.3} times its size.",
            count(f64::lt),
            count(f64::gt)
        );
    }
    Ok(())
}

fn print_row(name: &str, means: &[Measures; 3]) {
    let lowest = means.iter().map(|m| m[0]).fold(f64::INFINITY, f64::min);
    let errors = means.map(|[error, ..]| {
        let decimals = (2.0 - log10(lowest).floor()).clamp(0.0, 4.0) as usize;
        let bold = if error == lowest { "**" } else { "" };
        format!("{bold}{error:.decimals$}{bold}")
    });
    let seconds = means.map(|m| format!("{:.2}", m[1]));
    let sizes = means.map(|m| format!("{:.0}", m[2] / 1e3));
    println!(
        "| {name} | {} |",
        [errors, seconds, sizes].map(|cells| cells.join(" / ")).join(" | ")
    );
}

/// Writes the folds of a set. The committed files have one line a row.
fn split(set: Set, task: &'static str, folder: &Path) -> Result<Vec<Job>> {
    let path = format!("datasets/{}.csv", set.0);
    let text = fs::read_to_string(&path).context(path)?;
    let lines: Vec<_> = text.lines().collect();
    let rows = lines.len() - 1;
    let splits = Layout::Plain(rows).k_fold(FOLDS, 1)?;
    let job = |(fold, split): (usize, Split)| {
        let write = |part: &str, rows: &[usize]| -> Result<String> {
            let path = folder.join(format!("{}-{fold}-{part}.csv", set.0));
            let body: Vec<_> = rows.iter().map(|row| lines[row + 1]).collect();
            fs::write(&path, format!("{}\n{}\n", lines[0], body.join("\n")))?;
            Ok(path.display().to_string())
        };
        Ok(Job {
            set,
            task,
            train: write("train", &split.train)?,
            test: write("test", &split.test)?,
        })
    };
    splits
        .into_iter()
        .enumerate()
        .take((FOLDS * ENOUGH_TEST_ROWS).div_ceil(rows))
        .map(job)
        .collect()
}

fn secateur(job: &Job, folder: &Path) -> Result<Measures> {
    let program = env::current_exe()?.with_file_name("secateur");
    let (model, (_, target, categorical, drop)) = (folder.join("model"), job.set);
    let mut fit = Command::new(&program);
    fit.args(["fit", &job.train, "--target", target, "--task", job.task]);
    fit.args(["--folds", "0", "--threads", "1", "-o"]).arg(&model);
    fit.args(categorical.iter().flat_map(|name| ["--categorical", name]));
    fit.args(drop.iter().flat_map(|name| ["--drop", name]));
    let (fitted, seconds) = timed(|| output_of(&mut fit));
    fitted?;

    let predictions = output_of(Command::new(&program).arg("predict").arg(&model).arg(&job.test))?;
    let predicted = Table::from_bytes("predictions", predictions.into(), &Default::default())?;
    let test = Table::read(&job.test)?;
    let (column, rows) = (test.index(target)?, 0..test.rows());
    let total: f64 = if job.task == "regression" {
        let (predicted, truth) = (predicted.numbers(0)?, test.numbers(column)?);
        rows.map(|row| square(predicted[row] - truth[row])).sum()
    } else {
        let (predicted, truth) = (predicted.labels(0)?, test.labels(column)?);
        rows.map(|row| f64::from(predicted.get(row) != truth.get(row))).sum()
    };
    Ok([total / test.rows() as f64, seconds, fs::metadata(model)?.len() as f64])
}

/// Its version, and the measures of both models in each job.
fn scikit_learn(jobs: &[Job], folder: &Path) -> Result<(String, Vec<[Measures; 2]>)> {
    let describe = |Job { set: (_, target, categorical, drop), task, train, test }: &Job| {
        json!({
            "train": train, "test": test, "task": task,
            "target": target, "categorical": categorical, "drop": drop,
        })
    };
    let list = folder.join("jobs.json");
    fs::write(&list, Value::from_iter(jobs.iter().map(describe)).to_string())?;
    let mut answer: Value = output_of(peer("fit.py").arg(list))?.parse()?;
    let mut field = |name: &str| answer[name].take();
    Ok((serde_json::from_value(field("version"))?, serde_json::from_value(field("results"))?))
}
