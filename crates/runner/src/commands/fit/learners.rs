//! The learners among which `fit` chooses.

use anyhow::{Result, ensure};
use secateur_learner::{Learner, NetworkParams, TreeParams};

/// Rows times iterations for one network. On large data more iterations buy little.
const ROW_ITERATIONS: usize = 30_000_000;
const FEWEST_ITERATIONS: usize = 300;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Networks with one hidden layer
    Mlp,
    /// Decision trees
    Tree,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The kind of member
    #[arg(long, value_name = "KIND", default_value = "mlp")]
    learner: Kind,
    /// Networks: the numbers of hidden units to try [default: a grid]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    hidden: Vec<usize>,
    /// Networks: the weight decays to try [default: a grid]
    #[arg(long, value_name = "X,...", value_delimiter = ',')]
    decay: Vec<f64>,
    /// Networks: the limit on the optimiser's iterations [default: by the number of rows]
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Trees: the fewest rows in a leaf, or several values to try [default: 1]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    min_leaf: Vec<usize>,
}

impl Args {
    /// The distinct, valid learners to try on this many rows.
    pub fn candidates(&self, rows: usize) -> Result<Vec<Learner>> {
        let all = match self.learner {
            Kind::Mlp => self.networks(rows)?,
            Kind::Tree => self.trees()?,
        };
        let mut distinct = Vec::new();
        for learner in all {
            learner.check()?;
            if !distinct.contains(&learner) {
                distinct.push(learner);
            }
        }
        Ok(distinct)
    }

    fn networks(&self, rows: usize) -> Result<Vec<Learner>> {
        ensure!(self.min_leaf.is_empty(), "--min-leaf needs `--learner tree`");
        let usual = NetworkParams::default();
        let affordable = (ROW_ITERATIONS / rows).clamp(FEWEST_ITERATIONS, usual.max_iterations);
        let max_iterations = self.max_iterations.unwrap_or(affordable);
        Ok(NetworkParams { max_iterations, ..usual }.grid(&self.hidden, &self.decay))
    }

    fn trees(&self) -> Result<Vec<Learner>> {
        ensure!(
            self.hidden.is_empty() && self.decay.is_empty() && self.max_iterations.is_none(),
            "--hidden, --decay and --max-iterations need `--learner mlp`"
        );
        let usual = TreeParams::default();
        let tree = |min_leaf| Learner::Tree(TreeParams { min_leaf, ..usual });
        let min_leaf =
            if self.min_leaf.is_empty() { &[usual.min_leaf] } else { &self.min_leaf[..] };
        Ok(min_leaf.iter().copied().map(tree).collect())
    }
}
