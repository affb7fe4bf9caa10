//! The Python package: `greedy` beside AutoGluon, and a forest before and after pruning.

use anyhow::Result;
use secateur_bench::{output_of, peer};

fn main() -> Result<()> {
    for script in ["greedy.py", "forest.py"] {
        print!("{}", output_of(&mut peer(script))?);
    }
    Ok(())
}
