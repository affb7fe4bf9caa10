//! Cross-validated lasso stacking beside R's glmnet, on the reference pools.

use anyhow::{Result, bail};
use ndarray::s;
use secateur_bench::{output_of, peer, print_head, timed, use_one_core};
use secateur_pruning::{Method, Predictions, Problem, Target};
use secateur_stats::median;
use secateur_table::Table;

fn main() -> Result<()> {
    use_one_core()?;
    let lasso: Method = "lasso".parse()?;
    print_head(
        "Lasso stacking of 100 members, 100 penalties by 10 folds. Each side deals its own folds.",
        "Pool | Ours (ms) | glmnet (ms) | Ratio | Our size | Its size | Our MSE | Its MSE | Version",
    );
    for pool in ["boston", "friedman1", "pollution", "servo"] {
        let path = format!("crates/pruning/tests/pools/{pool}.csv");
        let table = Table::read(&path)?;
        let columns: Vec<usize> = (0..table.columns().len()).collect();
        let matrix = table.into_matrix(&columns)?;
        let target = matrix.row(0).to_vec();
        let problem = || {
            Problem::new(Predictions::Values(matrix.slice(s![1.., ..])), Target::Values(&target))
        };
        let select = || lasso.prune(&problem()?, None, 1);
        let selection = select()?.selection;
        let ours = 1e3 * median((0..9).map(|_| timed(select).1));

        let output = output_of(peer("glmnet.R").arg(&path))?;
        let [time, size, error, version] = output.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("glmnet.R printed {output:?}");
        };
        let (theirs, error) = (1e3 * time.parse::<f64>()?, error.parse::<f64>()?);
        println!(
            "| {pool} | {ours:.1} | {theirs:.0} | {:.1}x | {} | {size} | {:.4} | {error:.4} | {version} |",
            theirs / ours,
            selection.size(),
            selection.error(&problem()?)?,
        );
    }
    Ok(())
}
