//! A comparison as JSON.

use anyhow::Result;
use rayon::prelude::*;
use secateur_stats::{Interval, Test, mean};
use serde_json::{Map, Value, json};

use super::Comparison;
use crate::reports::across::{Chances, Evidence, Pair, ScoreKind};

impl Comparison {
    /// Every number of the comparison.
    pub fn to_json(&self) -> Result<Value> {
        let (ranks, scores) = (&self.ranks, &self.pairs.scores);
        let ranking = (scores.evidence == Evidence::Datasets).then_some(&ranks.ranking);
        let test = |Test { statistic, p }| json!({ "statistic": statistic, "p": p });
        let omnibus = ranks.omnibus.map(|(name, Test { statistic, p })| {
            json!({ "test": name, "statistic": statistic, "p": p, "significant": ranks.allow_pairs() })
        });
        let folds = match scores.evidence {
            Evidence::Datasets => Value::Null,
            Evidence::Folds { test_to_train } => {
                let means = scores
                    .methods
                    .iter()
                    .zip(0..)
                    .map(|(method, i)| (method.clone(), mean(scores.column(i)).into()));
                json!({ "count": scores.rows.len(), "test_to_train": test_to_train, "means": means.collect::<Map<_, _>>() })
            }
        };
        let mean_ranks =
            ranks.sorted().into_iter().map(|(method, rank)| (method.to_owned(), rank.into()));
        let pairs = self.pairs.pairs.par_iter().map(|pair| self.pair(pair));
        let mut all = json!({
            "datasets": self.datasets,
            "folds": folds,
            "higher_is_better": scores.unit.kind == ScoreKind::Gain,
            "scale": scores.unit.scale.to_string(),
            "alpha": ranks.alpha.get(),
            "control": self.pairs.control.map(|control| &scores.methods[control]),
            "rope": self.rope,
            "ranks": mean_ranks.collect::<Map<_, _>>(),
            "friedman": ranking.map(|ranking| test(ranking.friedman())),
            "iman_davenport": ranking.and_then(|ranking| ranking.iman_davenport()).map(test),
            "omnibus": omnibus,
            "critical_difference": ranks.critical_difference,
            "test": self.pairs.test_name(),
            "bayes_test": self.rope.map(|_| self.pairs.bayes_name()),
        });
        all["pairs"] = pairs.collect::<Result<Vec<_>>>()?.into();
        Ok(all)
    }

    fn pair(&self, &Pair { a, b, duel, p_holm, is_significant, chances }: &Pair) -> Result<Value> {
        let (scores, alpha) = (&self.pairs.scores, self.pairs.alpha);
        let stored = |difference| scores.unit.stored(difference);
        let ends = |Interval { low, high }| [low, high].map(stored);
        let ranked = (scores.evidence == Evidence::Datasets)
            .then(|| scores.differences(a, b))
            .transpose()?;
        let ranked = ranked.as_ref();
        let mut pair = json!({
            "a": scores.methods[a],
            "b": scores.methods[b],
            "wins": duel.wins,
            "ties": duel.ties,
            "losses": duel.losses,
            "p": duel.p,
            "p_holm": p_holm,
            "p_nemenyi": ranked.map(|_| self.ranks.ranking.nemenyi(a, b)),
            "exact": duel.is_exact,
            "significant": is_significant,
            "mean": stored(duel.mean),
            "mean_interval": duel.interval(alpha).map(ends),
            "median": stored(duel.median),
            "shift": ranked.map(|differences| stored(differences.shift())),
            "shift_interval": ranked.and_then(|differences| differences.shift_interval(alpha)).map(ends),
            "rank_biserial": ranked.map(|differences| differences.wilcoxon().rank_biserial()),
        });
        if let Some(Chances { better, equivalent, worse }) = chances {
            pair["bayes"] =
                json!({ "a_better": better, "equivalent": equivalent, "b_better": worse });
        }
        Ok(pair)
    }
}
