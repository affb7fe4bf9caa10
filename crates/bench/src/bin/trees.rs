//! Our side of `scripts/bench/trees.py`: trains and tests one learner for each line of its input.
//!
//! A line is a JSON object. `train` and `test` name files of rows of `f64`, with the target last.
//! `levels`, `classes`, `kind`, `settings` and `members` say what to learn. `bagged` trains each
//! member on a bootstrap sample.

use anyhow::{Context, Result};
use ndarray::{Array2, Axis, s};
use secateur_bench::{cpu_timed, use_one_core};
use secateur_learner::{Draws, LEARNERS, LearnerKind, Samples, Seed, Target, Trainer, bootstrap};
use serde_json::{Value, from_value, json};

fn main() -> Result<()> {
    use_one_core()?;
    for line in std::io::stdin().lines() {
        println!("{}", run(&serde_json::from_str(&line?)?)?);
    }
    Ok(())
}

fn run(job: &Value) -> Result<Value> {
    let levels: Vec<usize> = from_value(job["levels"].clone())?;
    let inputs = levels.len();
    let (train, test) = (read(&job["train"], inputs + 1)?, read(&job["test"], inputs + 1)?);
    let values = train.column(inputs).to_vec();
    let labels = Vec::from_iter(values.iter().map(|&label| label as usize));
    let target = match from_value(job["classes"].clone())? {
        None => Target::Values(&values),
        Some(count) => Target::Classes { labels: &labels, count },
    };
    let kind = LearnerKind::find(&LEARNERS, job["kind"].as_str().context("no kind")?)?;
    let learner = kind.candidate(&from_value(job["settings"].clone())?)?.learner;
    let draw = |member| {
        let counts = (job["bagged"] == true).then(|| bootstrap(values.len(), 1, member));
        (counts, Seed::new(1).index(member))
    };
    let draws = Draws { count: from_value(job["members"].clone())?, draw: &draw };

    let (pool, fit) = cpu_timed(|| {
        let samples = Samples::with_levels(train.slice(s![.., ..inputs]), &levels, target)?;
        Trainer::new(&samples, Default::default()).train(&*learner, draws)
    })?;
    let pool = pool?;
    let (predictions, predict) = cpu_timed(|| pool.predict(test.slice(s![.., ..inputs])))?;
    let mean = predictions?.mean_axis(Axis(0)).context("no members")?;
    let predictions = Vec::from_iter(mean.rows().into_iter().map(|row| row.to_vec()));
    let bytes = pool.to_bytes()?.len();
    Ok(json!({ "fit": fit, "predict": predict, "bytes": bytes, "predictions": predictions }))
}

fn read(path: &Value, columns: usize) -> Result<Array2<f64>> {
    let bytes = std::fs::read(path.as_str().context("no file")?)?;
    let cells = Vec::from_iter(bytes.as_chunks().0.iter().map(|&cell| f64::from_ne_bytes(cell)));
    Ok(Array2::from_shape_vec((cells.len() / columns, columns), cells)?)
}
