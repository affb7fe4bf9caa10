//! `sdp` and `exact` beside CSDP and plain enumeration.

use anyhow::{Context, Result, ensure};
use ndarray::{Array2, Axis, s};
use secateur_bench::reference::{FOLDER, POOLS, PoolRows};
use secateur_bench::{output_of, peer, print_head, timed, use_one_core};
use secateur_learner::{Generator, NetworkParams, Samples, bag};
use secateur_pruning::{ErrorMatrix, Method, Outcome, Target};
use secateur_table::Table;
use serde_json::Value;

fn main() -> Result<()> {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(format!("{FOLDER}/expected.json"))?)?;
    use_one_core()?;
    print_head(
        "Optimal subsets",
        "Job | Pool | Secateur | Peer | Ratio | Quality | Peer's version",
    );
    for name in POOLS {
        let pool = PoolRows::read(name)?;
        let single = one_relaxation(name, &pool)?;
        all_relaxations(name, &pool)?;
        proof(name, &pool, &expected[name]["optimum_20"], &single)?;
    }
    all_optima("friedman1")?;
    large_pools()
}

fn one_relaxation(name: &str, pool: &PoolRows) -> Result<Csdp> {
    let csdp = Csdp::run(name, &[20; 9])?;
    let (seconds, outcomes) = time(pool, "sdp", &[20], 9)?;
    let quality = csdp.agreement(&outcomes)?;
    row("One SDP, 20 of 100", name, seconds, csdp.fastest(), &quality, &csdp.version);
    Ok(csdp)
}

fn all_relaxations(name: &str, pool: &PoolRows) -> Result<()> {
    // Keeping all 100 leaves nothing to solve, and CSDP no interior to solve it in.
    let csdp = Csdp::run(name, &Vec::from_iter(1..100))?;
    let (seconds, outcomes) = time(pool, "sdp", &Vec::from_iter(1..=100), 3)?;
    let quality = csdp.agreement(&outcomes)?;
    row("SDP, all sizes of 100", name, seconds, csdp.seconds.iter().sum(), &quality, &csdp.version);
    Ok(())
}

fn proof(name: &str, pool: &PoolRows, optimum: &Value, single: &Csdp) -> Result<()> {
    let nodes = optimum["csdp_nodes"].as_f64().context("no csdp_nodes")?;
    let best = optimum["mse"].as_f64().context("no mse")?;
    let (seconds, outcomes) = time(pool, "exact", &[20], 9)?;
    check_optima(pool, &outcomes, &[best])?;
    let version = format!("{nodes} nodes x one solve, {}", single.version);
    row("Best 20 of 100", name, seconds, nodes * single.fastest(), "the optimum, proved", &version);
    Ok(())
}

fn all_optima(name: &str) -> Result<()> {
    let mut pool = PoolRows::read(name)?;
    pool.predictions.slice_collapse(s![..32, ..]);
    let (seconds, outcomes) = time(&pool, "exact", &Vec::from_iter(1..=32), 9)?;
    let problem = pool.problem()?;
    let matrix = problem.error_matrix()?;
    let (optima, plain) = timed(|| enumerate(matrix));
    check_optima(&pool, &outcomes, &optima)?;
    row(
        "Best of every size of 32",
        name,
        seconds,
        plain,
        "the optima, proved",
        "all 2³² subsets, in Rust",
    );
    Ok(())
}

/// What `exact` reaches under its default limit, on pools that are trained here.
fn large_pools() -> Result<()> {
    print_head("`exact` on 500 networks", "Pool | Keep | Time | Proved | Bound below the error by");
    for generator in [Generator::Friedman1, Generator::Peak] {
        let (inputs, target) = generator.draw(200, generator.default_noise(), 1);
        large_pool(&format!("{generator:?}"), inputs, target, 0.1)?;
    }
    // On 16 rows and without decay the members' errors can cancel, which is the hard case.
    let longley = Table::read("datasets/longley.csv")?;
    let employed = longley.index("Employed")?;
    let target = longley.complete_numbers(employed)?.into_owned();
    let others = Vec::from_iter((0..longley.columns().len()).filter(|&column| column != employed));
    large_pool("Longley", longley.into_matrix(&others)?.reversed_axes(), target, 0.0)
}

fn large_pool(name: &str, inputs: Array2<f64>, target: Vec<f64>, decay: f64) -> Result<()> {
    let samples = Samples::new(inputs.view(), Target::Values(&target))?;
    let network =
        NetworkParams { hidden: 5, decay, scale_target: false, ..NetworkParams::default() };
    let outputs = bag(&network, &samples, 500, 1)?.predict(inputs.view())?;
    let pool = PoolRows { predictions: outputs.index_axis_move(Axis(2), 0), target };
    for keep in [20, 100] {
        let (seconds, outcomes) = time(&pool, "exact", &[keep], 1)?;
        let gap = 100.0 * (1.0 - bound(&outcomes[0])? / error(&pool, &outcomes[0])?);
        let proved = if outcomes[0].proved_optimal == Some(true) { "yes" } else { "no" };
        println!("| {name}, decay {decay} | {keep} | {seconds:.2} s | {proved} | {gap:.3}% |");
    }
    Ok(())
}

fn row(job: &str, pool: &str, ours: f64, theirs: f64, quality: &str, version: &str) {
    let (ratio, ours, theirs) = (theirs / ours, 1e3 * ours, 1e3 * theirs);
    println!(
        "| {job} | {pool} | {ours:.2} ms | {theirs:.0} ms | {ratio:.0}x | {quality} | {version} |"
    );
}

fn bound(outcome: &Outcome) -> Result<f64> {
    outcome.lower_bound.context("no bound")
}

fn error(pool: &PoolRows, outcome: &Outcome) -> Result<f64> {
    Ok(outcome.selection.error(&pool.problem()?)?)
}

/// The fastest of `runs`, from the error matrix to the selections.
fn time(
    pool: &PoolRows,
    method: &str,
    sizes: &[usize],
    runs: usize,
) -> Result<(f64, Vec<Outcome>)> {
    let (method, problem): (Method, _) = (method.parse()?, pool.problem()?);
    problem.error_matrix()?;
    let (mut fastest, mut outcomes) = (f64::INFINITY, Vec::new());
    for _ in 0..runs {
        let (result, seconds) = timed(|| method.prune_sizes(&problem, sizes, 1));
        (fastest, outcomes) = (fastest.min(seconds), result?);
    }
    Ok((fastest, outcomes))
}

fn check_optima(pool: &PoolRows, outcomes: &[Outcome], optima: &[f64]) -> Result<()> {
    for (outcome, optimum) in outcomes.iter().zip(optima) {
        let error = error(pool, outcome)?;
        ensure!((error / optimum - 1.0).abs() < 1e-9, "{error} is not the optimum, {optimum}");
        ensure!(outcome.proved_optimal == Some(true), "no proof");
    }
    Ok(())
}

/// What CSDP took and found for each size.
struct Csdp {
    version: String,
    seconds: Vec<f64>,
    bounds: Vec<f64>,
}

impl Csdp {
    fn run(pool: &str, sizes: &[usize]) -> Result<Self> {
        let mut command = peer("csdp.R");
        command.arg(PoolRows::path(pool));
        let output = output_of(command.args(sizes.iter().map(usize::to_string)))?;
        let (version, numbers) = output.split_once('\n').context("no output")?;
        let numbers: Vec<f64> =
            numbers.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let (seconds, bounds) = numbers.chunks_exact(2).map(|pair| (pair[0], pair[1])).unzip();
        Ok(Self { version: version.into(), seconds, bounds })
    }

    fn fastest(&self) -> f64 {
        self.seconds.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn agreement(&self, outcomes: &[Outcome]) -> Result<String> {
        let mut worst = 0.0_f64;
        for (outcome, theirs) in outcomes.iter().zip(&self.bounds) {
            worst = worst.max((bound(outcome)? / theirs - 1.0).abs());
        }
        Ok(format!("bounds agree to {worst:.0e}"))
    }
}

/// The lowest error of each size from 1 on, by visiting every subset at the cost of one addition.
///
/// A table holds the subsets of the first members, and a Gray code walks through those of the rest.
fn enumerate(matrix: &ErrorMatrix) -> Vec<f64> {
    const TABLED: usize = 10;
    let members = matrix.members();
    let shared = |i: usize, subset: u64| -> f64 {
        (0..members).filter(|j| subset >> j & 1 == 1).map(|j| matrix.get(i, j)).sum()
    };
    let mut tabled = Vec::from_iter(0..1_u64 << TABLED);
    tabled.sort_by_key(|subset| subset.count_ones());
    let groups: Vec<usize> =
        tabled.chunk_by(|a, b| a.count_ones() == b.count_ones()).map(<[_]>::len).collect();
    let block_sum = |&subset: &u64| {
        (0..TABLED).filter(|i| subset >> i & 1 == 1).map(|i| shared(i, subset)).sum()
    };
    let mut sums: Vec<f64> = tabled.iter().map(block_sum).collect();
    let cross = |i: usize| Vec::from_iter(tabled.iter().map(|&subset| 2.0 * shared(i, subset)));
    let crosses: Vec<Vec<f64>> = (0..members).map(cross).collect();

    let mut lowest = vec![f64::INFINITY; members + 1];
    let mut walked = 0_u64;
    for step in 1..=1_u64 << (members - TABLED) {
        let mut rest = sums.as_slice();
        for (lowest, &count) in lowest[walked.count_ones() as usize..].iter_mut().zip(&groups) {
            let group;
            (group, rest) = rest.split_at(count);
            if group.iter().fold(false, |any, sum| any | (sum < lowest)) {
                *lowest = group.iter().copied().fold(*lowest, f64::min);
            }
        }
        let member = TABLED + step.trailing_zeros() as usize;
        if let Some(cross) = crosses.get(member) {
            let sign = if walked >> member & 1 == 1 { -1.0 } else { 1.0 };
            let own = matrix.get(member, member) + 2.0 * shared(member, walked & !(1 << member));
            sums.iter_mut().zip(cross).for_each(|(sum, cross)| *sum += sign * (own + cross));
            walked ^= 1 << member;
        }
    }
    (lowest[1..].iter().zip(1..)).map(|(sum, size)| sum / f64::from(size * size)).collect()
}
