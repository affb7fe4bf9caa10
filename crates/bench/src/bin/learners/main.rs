//! Times bagged networks and trees beside R's nnet and scikit-learn, in processor time on one core.
//!
//! Arguments choose parts: `bagging`, `grid`, `softmax`, `trees`, `peak` and `avx2`. The default is all.

mod job;
mod peak;

use std::process::Command;

use anyhow::{Result, ensure};
use secateur_bench::{print_head, use_one_core};
use secateur_core::hint::Unknown;
use secateur_core::maths::exp;
use secateur_core::simd::InstructionSet;
use secateur_core::split::Layout;
use secateur_learner::NetworkParams;
use secateur_stats::geometric_mean;

use crate::job::{Data, Job, Member};

const BESIDE: &str =
    "Data | Peer | Peer, ms a member | Ours, ms a member | Ratio | Peer's test error | Ours";

fn network(hidden: usize, decay: f64) -> Member {
    Member::Network(NetworkParams { hidden, decay, ..Default::default() })
}

/// Prints a row for one peer, over cross-validation folds. Its turns alternate with ours.
fn beside(
    name: &str,
    data: &Data,
    learner: Member,
    folds: usize,
    members: usize,
    script: &str,
) -> Result<()> {
    let layout = if data.labels.is_empty() {
        Layout::Plain(data.inputs.nrows())
    } else {
        Layout::Stratified(&data.labels)
    };
    let (mut peer, mut seconds, mut errors) = (String::new(), [0.0; 2], [0.0; 2]);
    for split in &layout.k_fold(folds, 1)? {
        let job = Job { data, split, learners: &[learner], members };
        let theirs;
        (peer, theirs) = job.theirs(script)?;
        for (side, measure) in [theirs[0], job.ours()?[0]].into_iter().enumerate() {
            seconds[side] += measure.seconds;
            errors[side] += measure.error / folds as f64;
        }
    }
    let [theirs, ours] = seconds.map(|seconds| seconds * 1e3 / (folds * members) as f64);
    println!(
        "| {name} | {peer} | {theirs:.1} | {ours:.3} | {:.1}x | {:.4} | {:.4} |",
        theirs / ours,
        errors[0],
        errors[1]
    );
    Ok(())
}

fn bagging() -> Result<()> {
    print_head(
        "Bagging 50 networks in each fold: standardised target, 5 hidden units, decay 0.1",
        BESIDE,
    );
    beside("60 rows of 8 inputs", &Data::friedman(66, 8), network(5, 0.1), 11, 50, "nnet.R")?;
    beside("boston", &Data::read("boston", "medv", &[])?, network(5, 0.1), 10, 50, "nnet.R")
}

fn grid() -> Result<()> {
    const MEMBERS: usize = 5;
    print_head(
        "The paper's 30 settings on raw targets, 5 networks each, on nine tenths of the rows",
        "Data | nnet, ms a fit | Ours, ms a fit | Ratio | Median objective over nnet's",
    );
    let decays = (0..10).map(|step| exp(-6.0 + 8.0 * f64::from(step) / 9.0));
    let raw = NetworkParams { scale_target: false, ..Default::default() };
    let with = |hidden| {
        decays.clone().map(move |decay| Member::Network(NetworkParams { hidden, decay, ..raw }))
    };
    let learners: Vec<_> = [3, 5, 7].into_iter().flat_map(with).collect();
    let (mut speeds, mut objectives) = (Vec::new(), Vec::new());
    for (name, target, levels) in [
        ("longley", "Employed", &[][..]),
        ("attitude", "rating", &[]),
        ("bolts", "T20BOLT", &[]),
        ("rock", "perm", &[]),
        ("pollution", "MORT", &[]),
        ("loblolly", "height", &["Seed"]),
        ("autoprice", "price", &[]),
        ("servo", "rise_time", &[]),
        ("boston", "medv", &[]),
        ("solder", "skips", &["Panel"]),
    ] {
        let data = &Data::read(name, target, levels)?;
        let split = &Layout::Plain(data.inputs.nrows()).hold_out(0.1, 1)?;
        let job = Job { data, split, learners: &learners, members: MEMBERS };
        let (theirs, ours) = (job.theirs("nnet.R")?.1, job.ours()?);
        let shares: Vec<f64> = ours
            .iter()
            .zip(&theirs)
            .map(|(ours, theirs)| ours.objective / theirs.objective)
            .collect();
        let [theirs, ours] = [theirs, ours].map(|bags| {
            bags.iter().map(|bag| bag.seconds).sum::<f64>() * 1e3 / (bags.len() * MEMBERS) as f64
        });
        let (speed, objective) = (theirs / ours, geometric_mean(shares));
        println!("| {name} | {theirs:.1} | {ours:.3} | {speed:.0}x | {objective:.3} |");
        speeds.push(speed);
        objectives.push(objective);
    }
    println!(
        "| geometric mean | | | {:.0}x | {:.3} |",
        geometric_mean(speeds),
        geometric_mean(objectives)
    );
    Ok(())
}

fn softmax() -> Result<()> {
    print_head("Bagging 5 softmax networks in each of 3 folds: 7 hidden units, decay 0.1", BESIDE);
    for name in ["vehicle", "segment", "page-blocks"] {
        let data = Data::read(name, "Class", &["Class"])?;
        for script in ["nnet.R", "learners.py"] {
            beside(name, &data, network(7, 0.1), 3, 5, script)?;
        }
    }
    Ok(())
}

fn trees() -> Result<()> {
    print_head("Bagging 50 full trees on all inputs in each of 3 folds", BESIDE);
    for (name, target, text) in [
        ("boston", "medv", &[][..]),
        ("solder", "skips", &["Panel"]),
        ("vehicle", "Class", &["Class"]),
        ("satellite", "classes", &["classes"]),
    ] {
        beside(name, &Data::read(name, target, text)?, Member::Tree, 3, 50, "learners.py")?;
    }
    Ok(())
}

/// The first two parts again with AVX2, which most processors have, where this one has more.
fn avx2() -> Result<()> {
    if InstructionSet::chosen()?.name() == "avx512" {
        let mut again = Command::new(std::env::current_exe()?);
        let status = again.args(["bagging", "grid"]).env("SECATEUR_SIMD", "avx2").status()?;
        ensure!(status.success(), "the run with AVX2 failed");
    }
    Ok(())
}

fn main() -> Result<()> {
    use_one_core()?;
    println!("\nWith the instruction set {}", InstructionSet::chosen()?.name());
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let parts = [
        ("bagging", bagging as fn() -> Result<()>),
        ("grid", grid),
        ("softmax", softmax),
        ("trees", trees),
        ("peak", peak::run),
        ("avx2", avx2),
    ];
    if let Some(part) = wanted.iter().find(|&part| parts.iter().all(|(name, _)| name != part)) {
        return Err(Unknown::new("part", part, parts.map(|(name, _)| name)).into());
    }
    for (name, run) in parts {
        if wanted.is_empty() || wanted.iter().any(|part| part == name) {
            run()?;
        }
    }
    Ok(())
}
