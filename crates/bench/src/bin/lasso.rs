//! Cross-validated lasso stacking beside R's glmnet, on the reference pools.

use anyhow::{Result, bail};
use secateur_bench::reference::{POOLS, PoolRows};
use secateur_bench::{output_of, peer, print_head, timed, use_one_core};
use secateur_pruning::Method;
use secateur_stats::median;

fn main() -> Result<()> {
    use_one_core()?;
    let lasso: Method = "lasso".parse()?;
    print_head(
        "Lasso stacking of 100 members, 100 penalties by 10 folds. Each side deals its own folds.",
        "Pool | Ours (ms) | glmnet (ms) | Ratio | Our size | Its size | Our MSE | Its MSE | Version",
    );
    for name in POOLS {
        let pool = PoolRows::read(name)?;
        let select = || -> Result<_> { Ok(lasso.prune(&pool.problem()?, None, 1)?) };
        let selection = select()?.selection;
        let ours = 1e3 * median((0..9).map(|_| timed(select).1));

        let output = output_of(peer("glmnet.R").arg(PoolRows::path(name)))?;
        let [time, size, error, version] = output.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("glmnet.R printed {output:?}");
        };
        let (theirs, error) = (1e3 * time.parse::<f64>()?, error.parse::<f64>()?);
        println!(
            "| {name} | {ours:.1} | {theirs:.0} | {:.1}x | {} | {size} | {:.4} | {error:.4} | {version} |",
            theirs / ours,
            selection.size(),
            selection.error(&pool.problem()?)?,
        );
    }
    Ok(())
}
