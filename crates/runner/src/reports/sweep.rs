//! A grid of pool sizes and sizes to keep, in one table and one figure.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;
use secateur_core::Metric;
use secateur_report::number::Format;
use secateur_report::{Cell, Chart, Column, Mark, Series, Table, panels};
use secateur_stats::{geometric_mean, mean, median};

use super::Report;
use super::wording::{and_list, figure, labels, shown};
use crate::config::{Amount, Ensemble, Variant};
use crate::grouped::grouped;
use crate::study::{Manifest, Record, Scenario, Score};

/// The study with only the last point of each sweep, which the rest of the report is about.
pub fn featured(whole: &Manifest) -> Manifest {
    let mut manifest = whole.clone();
    manifest.config.variants.clear();
    manifest.problems.clear();
    for points in sweeps(whole) {
        let (index, last) = points[points.len() - 1];
        let variant = manifest.config.variants.len();
        let own = whole.problems.iter().filter(|scenario| scenario.variant == index);
        manifest.problems.extend(own.map(|scenario| Scenario { variant, ..scenario.clone() }));
        let name = last.sweep.as_ref().map_or(&last.name, |sweep| &sweep.variant).clone();
        manifest.config.variants.push(Variant { name, ..last.clone() });
    }
    manifest
}

/// The variants with their positions, in one list for each sweep and for each that is in none.
fn sweeps(whole: &Manifest) -> Vec<Vec<(usize, &Variant)>> {
    let variants = Vec::from_iter(whole.config.variants.iter().enumerate());
    variants
        .chunk_by(|a, b| a.1.sweep.is_some() && a.1.sweep == b.1.sweep)
        .map(<[_]>::to_vec)
        .collect()
}

pub fn add(report: &mut Report, whole: &Manifest, dir: &Path) -> Result<()> {
    let mut sweeps = sweeps(whole);
    sweeps.retain(|points| points.len() > 1);
    if sweeps.is_empty() {
        return Ok(());
    }
    let scores = Score::read(dir)?;
    let folds = grouped(scores.iter().map(|score| ((&*score.dataset, &*score.method), score)));
    report.page.heading("Sizes of the pool and of the selection");
    let metrics = BTreeSet::from_iter(whole.problems.iter().map(|scenario| whole.metric(scenario)));
    for points in &sweeps {
        for &metric in &metrics {
            let sweep = SweepScores::new(whole, points, metric, &folds);
            let name = format!(
                "sweep {} {}",
                sweep.variant,
                if metrics.len() > 1 { metric.name() } else { "" }
            );
            report.feature(sweep.table(&name));
            report.page.figure(figure(
                name + " curves",
                sweep.caption(),
                panels(&sweep.charts(), 2),
            ));
        }
    }
    let lasts = sweeps.iter().filter_map(|points| points.last()?.1.name.as_ref());
    report.announce(format!(
        "The rest of this report is about the last point, {}. The file scores.csv has every point. \
         Choosing one by these scores makes its score optimistic.",
        and_list(lasts)
    ));
    Ok(())
}

/// By scenario and method.
type FoldScores<'a> = IndexMap<(&'a str, &'a str), Vec<&'a Score>>;

/// A mean, and beside a geometric one the median.
type Summary = (f64, Option<f64>);

/// One sweep, on the data sets that one metric ranks.
struct SweepScores<'a> {
    variant: &'a str,
    methods: Vec<&'a str>,
    /// The sizes at each point, and each method's score over the data sets.
    points: Vec<(Ensemble, Vec<Summary>)>,
    /// What the scores are, in short and at length.
    axis: String,
    meaning: String,
    metric: Metric,
}

impl<'a> SweepScores<'a> {
    fn new(
        whole: &'a Manifest,
        points: &[(usize, &'a Variant)],
        metric: Metric,
        folds: &FoldScores,
    ) -> Self {
        let methods = Vec::from_iter(labels(whole));
        let scenarios = |variant: usize| {
            let suits = move |scenario: &&Scenario| scenario.variant == variant;
            whole.problems.iter().filter(suits).filter(|scenario| whole.metric(scenario) == metric)
        };
        let means = |variant: usize, method: &str| {
            Vec::from_iter(scenarios(variant).map(|scenario| {
                let own = folds.get(&(scenario.name.as_str(), method)).into_iter().flatten();
                mean(own.filter_map(|score| score.test(metric)))
            }))
        };
        let (last, variant) = points[points.len() - 1];
        let baseline = &whole.config.compare.baselines[0];
        let references = means(last, baseline);
        let is_relative =
            references.len() > 1 && matches!(metric, Metric::Mse | Metric::Rmse | Metric::Mae);
        let score = |variant: usize, method: &str| match means(variant, method) {
            own if is_relative => {
                let ratios = Vec::from_iter(own.iter().zip(&references).map(|(a, b)| a / b));
                (geometric_mean(ratios.iter().copied()), Some(median(ratios)))
            }
            own => (shown(metric, mean(own)), None),
        };
        let point = |&(index, variant): &(usize, &Variant)| {
            let mut sizes = scenarios(index).map(|scenario| whole.ensemble(scenario));
            let first = sizes.next().filter(|first| sizes.all(|other| other == *first));
            (first.unwrap_or(variant.ensemble), methods.iter().map(|m| score(index, m)).collect())
        };
        let axis = match (is_relative, metric.is_share()) {
            (true, _) => format!("Relative {}", metric.noun()),
            (_, true) => format!("{} (%)", metric.title()),
            _ => metric.title().to_owned(),
        };
        let over = match references.len() {
            1 => String::new(),
            count if is_relative => format!(
                ", relative to {baseline} at the last point: the geometric mean over {count} data sets"
            ),
            count => format!(": the mean over {count} data sets"),
        };
        let unit = if metric.is_share() { " (%)" } else { "" };
        Self {
            variant: variant
                .sweep
                .as_ref()
                .and_then(|sweep| sweep.variant.as_deref())
                .unwrap_or(""),
            points: points.iter().map(point).collect(),
            methods,
            axis,
            meaning: format!("{}{unit} on the test rows at each size{over}.", metric.title()),
            metric,
        }
    }

    fn caption(&self) -> String {
        match self.variant {
            "" => self.meaning.clone(),
            name => format!("{name}: {}", self.meaning),
        }
    }

    fn table(&self, name: &str) -> Table {
        let scores = self.points.iter().flat_map(|(_, scores)| scores).map(|score| score.0);
        let format = Format::fit(scores.filter(|score| score.is_finite()), 4);
        let mut columns = vec![Column::right("Members"), Column::right("Keep")];
        let column = |&method: &&str| Column::right(format.label(method)).stored_as(method);
        columns.extend(self.methods.iter().map(column));
        let has_medians = self.points[0].1[0].1.is_some();
        let caption = self.caption() + if has_medians { " The median is in brackets." } else { "" };
        let mut table = Table::new(name, caption, columns);
        for pool in self.pools() {
            table.rule();
            for (ensemble, scores) in pool {
                let loss = |score: f64| self.metric.loss(score);
                let lowest = scores.iter().map(|score| loss(score.0)).fold(f64::INFINITY, f64::min);
                let keep = match ensemble.asked {
                    Some(Amount::Share(share)) => Cell::number(share, format!("{share}")),
                    _ => ensemble.keep.into(),
                };
                let cells = scores.iter().map(|&(score, median)| {
                    let median = median.map(|median| format!(" ({})", format.show(median)));
                    let cell =
                        Cell::number(score, format.show(score) + &median.unwrap_or_default());
                    let mark = (loss(score) == lowest).then_some(Mark::Bold);
                    if score.is_finite() { cell.marked(mark) } else { Cell::default() }
                });
                table.push([ensemble.members.into(), keep].into_iter().chain(cells).collect());
            }
        }
        table.explain(Mark::Bold, "the best of its row");
        table
    }

    fn pools(&self) -> impl Iterator<Item = &[(Ensemble, Vec<Summary>)]> {
        self.points.chunk_by(|a, b| a.0.members == b.0.members)
    }

    /// One for each pool against the size kept or, if each pool has one size, one against the pools.
    fn charts(&self) -> Vec<Chart> {
        let chart =
            |points: &[(Ensemble, Vec<Summary>)], x_label: &str, x: fn(&Ensemble) -> usize| {
                let line = |(index, &method): (usize, &&str)| {
                    let mut line =
                        Vec::from_iter(points.iter().map(|(at, all)| (x(at) as f64, all[index].0)));
                    line.sort_by(|a, b| a.0.total_cmp(&b.0));
                    Series::new(method, line)
                };
                let lines = self.methods.iter().enumerate().map(line);
                lines.fold(Chart::new(x_label, &self.axis), Chart::series)
            };
        if self.pools().all(|pool| pool.len() == 1) {
            return vec![chart(&self.points, "Members in the pool", |at| at.members)];
        }
        let of_pool = |pool: &[(Ensemble, Vec<Summary>)]| {
            chart(pool, "Members kept", |at| at.keep)
                .title(format!("{} members", pool[0].0.members))
        };
        self.pools().map(of_pool).collect()
    }
}
