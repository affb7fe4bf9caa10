//! The default pool: networks and boosted trees, each trained in folds.
//!
//! Networks win on smooth targets and trees on thresholds and categories. Within each kind the
//! settings run from cautious to flexible, so that selection does the work of tuning.

use secateur_core::{Metric, Target, Task};
use secateur_learner::{BoostingParams, Candidate, RobustParams};

use crate::{Dataset, Pipeline};

const FOLDS: usize = 5;
/// Below so many rows, the estimate's own noise dwarfs what paired rows would mend.
const FEW_ROWS: usize = 1_000;
/// Each model then learns from 78% of the rows, and not 80%.
const PAIRED_SHARE: f64 = 0.1;
/// With more classes, boosters would take far longer than all else.
const MOST_BOOSTED_CLASSES: usize = 100;
/// With more columns, a booster's time goes into bins that are nearly empty, so it gets fewer.
const MANY_COLUMNS: usize = 100;
const ROWS_A_BIN: usize = 32;
const FEWEST_BINS: usize = 16;

/// Which settings a table can afford, and which it has the rows for.
#[derive(Clone, Copy, PartialEq)]
enum Portfolio {
    FewRows,
    Usual,
    /// A booster grows a tree for each class, while a network's time hardly grows with them.
    ManyClasses,
    ManyCells,
}

impl Pipeline {
    /// Networks and boosted trees of several settings, weighted by their out-of-fold predictions.
    /// It selects by the mean squared error, or the log loss.
    pub fn mixed(dataset: &Dataset) -> Self {
        let (target, rows) = (dataset.target.view(), dataset.rows());
        let columns = dataset.inputs.columns().len();
        let portfolio = match (rows * columns, target.classes()) {
            (4_000_000.., _) => Portfolio::ManyCells,
            _ if rows < FEW_ROWS => Portfolio::FewRows,
            (_, Some(5..)) => Portfolio::ManyClasses,
            _ => Portfolio::Usual,
        };
        let mut boosters = boosters(portfolio);
        boosters.retain(|_| target.classes() <= Some(MOST_BOOSTED_CLASSES));
        if columns > MANY_COLUMNS {
            let affordable = (rows / ROWS_A_BIN).max(FEWEST_BINS);
            boosters.iter_mut().for_each(|booster| booster.bins = booster.bins.min(affordable));
        }
        let boosters = boosters.into_iter().map(Candidate::of);
        let networks = networks(portfolio, target).into_iter().map(Candidate::of);
        let blocks: Vec<_> = boosters.chain(networks).map(|team| vec![team]).collect();
        let metric = (target.task() == Task::Classification).then_some(Metric::LogLoss);
        let is_paired = dataset.times.is_none() && dataset.layout().units() >= FEW_ROWS;
        let paired_share = if is_paired { PAIRED_SHARE } else { 0.0 };
        Self {
            members: blocks.len(),
            blocks,
            folds: Some(FOLDS),
            paired_share,
            metric,
            ..Self::new(Vec::new())
        }
    }
}

fn boosters(portfolio: Portfolio) -> Vec<BoostingParams> {
    let greedy = |leaves, rate, min_leaf| BoostingParams {
        leaves,
        rate,
        min_leaf,
        rounds: 3_000,
        patience: if leaves > 31 { 25 } else { 40 },
        row_share: 0.8,
        feature_share: 0.7,
        ..BoostingParams::default()
    };
    let random = |leaves, rate, min_leaf| BoostingParams {
        random_thresholds: true,
        ..greedy(leaves, rate, min_leaf)
    };
    // A row that is classed with confidence has little curvature, and the usual penalty would stall it.
    let bold = |params| BoostingParams { l2: 0.1, level_smoothing: 200.0, ..params };
    let binned = |bins, params| BoostingParams { bins, ..params };
    let deep = BoostingParams { feature_share: 1.0, split_share: 0.5, ..greedy(127, 0.08, 2) };
    match portfolio {
        Portfolio::FewRows => {
            [random(31, 0.07, 2), greedy(15, 0.07, 3), greedy(4, 0.07, 3)].map(bold).into()
        }
        Portfolio::Usual => vec![
            BoostingParams { l2: 0.2, ..bold(deep) },
            binned(64, deep),
            binned(1023, bold(greedy(24, 0.08, 2))),
            binned(24, greedy(24, 0.08, 4)),
            binned(64, BoostingParams { feature_share: 1.0, ..random(16, 0.1, 2) }),
            greedy(6, 0.12, 5),
        ],
        Portfolio::ManyClasses => vec![
            BoostingParams { l2: 0.01, ..random(24, 0.15, 3) },
            binned(64, BoostingParams { feature_share: 0.5, ..bold(greedy(12, 0.15, 3)) }),
        ],
        Portfolio::ManyCells => [greedy(127, 0.12, 20), greedy(15, 0.2, 20)]
            .map(|usual| BoostingParams { rounds: 1_200, ..usual })
            .into(),
    }
}

fn networks(portfolio: Portfolio, target: Target) -> Vec<RobustParams> {
    let plain = |hidden, decay, max_iterations| RobustParams {
        hidden,
        decay,
        max_iterations,
        ..RobustParams::default()
    };
    let ramped = |hidden, decay, ramps| RobustParams { ramps, ..plain(hidden, decay, 300) };
    let logged = |hidden, decay| RobustParams { log_target: true, ..plain(hidden, decay, 200) };
    let mut networks = match portfolio {
        Portfolio::FewRows => {
            let grid = [
                (16, 0.003),
                (16, 0.03),
                (12, 0.3),
                (6, 1.0),
                (3, 3.0),
                (3, 10.0),
                (1, 0.001),
                (2, 0.05),
            ];
            // A network costs next to nothing here, and two of a kind err differently.
            let twice = grid.iter().chain(&grid).map(|&(hidden, decay)| plain(hidden, decay, 500));
            twice.chain([ramped(8, 0.5, 4), logged(8, 0.1), logged(4, 1.5)]).collect()
        }
        Portfolio::Usual => {
            vec![
                plain(32, 0.01, 600),
                plain(12, 0.05, 400),
                plain(3, 5.0, 100),
                ramped(12, 0.1, 4),
                ramped(4, 1.0, 10),
                logged(8, 1.5),
            ]
        }
        Portfolio::ManyClasses => {
            vec![
                plain(128, 0.02, 600),
                plain(64, 0.01, 500),
                plain(64, 0.1, 400),
                ramped(32, 0.3, 3),
                plain(8, 1.0, 200),
            ]
        }
        Portfolio::ManyCells => vec![plain(32, 0.1, 250), plain(4, 3.0, 60)],
    };
    let is_positive = matches!(target, Target::Values(values) if values.iter().all(|&y| y > 0.0));
    networks.retain(|network| is_positive || !network.log_target);
    networks
}
