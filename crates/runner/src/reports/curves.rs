//! Rows that are indexed by scenario, method and size, as lines of a chart.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use secateur_report::{Chart, Series};

use crate::config::MethodEntry;
use crate::study::{CurvePoint, Manifest, Overlap, Record, Scenario, Terms};

/// A row that is a point of one method's curve on one scenario.
pub trait SizedRecord: Record {
    /// The scenario, the method and the size.
    fn key(&self) -> (&str, &str, usize);
}

impl SizedRecord for CurvePoint {
    fn key(&self) -> (&str, &str, usize) {
        (&self.dataset, &self.method, self.size)
    }
}

impl SizedRecord for Overlap {
    fn key(&self) -> (&str, &str, usize) {
        (&self.dataset, &self.method, self.size)
    }
}

impl SizedRecord for Terms {
    fn key(&self) -> (&str, &str, usize) {
        (&self.dataset, &self.method, self.size)
    }
}

/// All curves of one file.
pub struct Curves<P>(BTreeMap<(String, String), Vec<P>>);

impl<P: SizedRecord> Curves<P> {
    pub fn read(dir: &Path) -> Result<Self> {
        let mut curves: BTreeMap<_, Vec<P>> = BTreeMap::new();
        for point in P::read(dir)? {
            let (scenario, method, size) = point.key();
            let curve = curves.entry((scenario.to_owned(), method.to_owned())).or_default();
            ensure!(
                curve.last().map_or(0, |last| last.key().2) < size,
                "{} is damaged: the sizes of `{method}` on `{scenario}` do not increase",
                P::FILE
            );
            curve.push(point);
        }
        Ok(Self(curves))
    }

    /// Refuses a file that lacks the curve of any method on any scenario.
    pub fn complete(self, manifest: &Manifest) -> Result<Self> {
        for scenario in &manifest.problems {
            for MethodEntry { label, .. } in &manifest.config.compare.methods {
                let (file, name) = (P::FILE, &scenario.name);
                let has_rows = !self.of(scenario, label).is_empty();
                ensure!(
                    has_rows,
                    "{file} has no rows for `{label}` on `{name}`; run the study again"
                );
            }
        }
        Ok(self)
    }

    /// A method's points by increasing size. There may be none.
    pub fn of(&self, scenario: &Scenario, method: &str) -> &[P] {
        let key = (scenario.name.clone(), method.to_owned());
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn at(&self, scenario: &Scenario, method: &str, size: usize) -> Option<&P> {
        self.of(scenario, method).iter().find(|point| point.key().2 == size)
    }

    pub fn series(&self, scenario: &Scenario, method: &str, y: impl Fn(&P) -> f64) -> Series {
        let points = self.of(scenario, method).iter();
        Series::new(method, points.map(|point| (point.key().2 as f64, y(point))))
    }
}

/// A chart of something against the number of members.
pub fn size_chart(title: &str, y_label: &str, lines: impl IntoIterator<Item = Series>) -> Chart {
    lines.into_iter().fold(Chart::new("Members kept", y_label).title(title), Chart::series)
}

/// The size from which an error chart is in focus. The first few members' errors are so high that
/// they would flatten the rest.
pub fn focus(members: usize) -> f64 {
    (members as f64 / 10.0).ceil()
}

/// What a caption says of [`focus`].
pub const CUT_OFF: &str = "The highest errors, of the smallest ensembles, may be cut off.";
