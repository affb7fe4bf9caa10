//! Rows that are indexed by problem, method and size, as lines of a chart.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use secateur_report::{Chart, Series};

use crate::config::MethodEntry;
use crate::study::{CurvePoint, Manifest, Overlap, Record, Scenario, Terms};

/// A row that is a point of one method's curve on one problem.
pub trait Point: Record {
    /// The problem, the method and the size.
    fn key(&self) -> (&str, &str, usize);
}

impl Point for CurvePoint {
    fn key(&self) -> (&str, &str, usize) {
        (&self.dataset, &self.method, self.size)
    }
}

impl Point for Overlap {
    fn key(&self) -> (&str, &str, usize) {
        (&self.dataset, &self.method, self.size)
    }
}

impl Point for Terms {
    fn key(&self) -> (&str, &str, usize) {
        (&self.dataset, &self.method, self.size)
    }
}

/// All curves of one file.
pub struct Curves<P>(BTreeMap<(String, String), Vec<P>>);

impl<P: Point> Curves<P> {
    pub fn read(dir: &Path) -> Result<Self> {
        let mut curves: BTreeMap<_, Vec<P>> = BTreeMap::new();
        for point in P::read(dir)? {
            let (problem, method, size) = point.key();
            let curve = curves.entry((problem.to_owned(), method.to_owned())).or_default();
            ensure!(
                curve.last().map_or(0, |last| last.key().2) < size,
                "{} is damaged: the sizes of `{method}` on `{problem}` do not increase",
                P::FILE
            );
            curve.push(point);
        }
        Ok(Self(curves))
    }

    /// Refuses a file that lacks the curve of any method on any problem.
    pub fn complete(self, manifest: &Manifest) -> Result<Self> {
        for problem in &manifest.problems {
            for MethodEntry { label, .. } in &manifest.config.compare.methods {
                let (file, name) = (P::FILE, &problem.name);
                let has_rows = !self.of(problem, label).is_empty();
                ensure!(
                    has_rows,
                    "{file} has no rows for `{label}` on `{name}`; run the study again"
                );
            }
        }
        Ok(self)
    }

    /// A method's points by increasing size. There may be none.
    pub fn of(&self, problem: &Scenario, method: &str) -> &[P] {
        let key = (problem.name.clone(), method.to_owned());
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn at(&self, problem: &Scenario, method: &str, size: usize) -> Option<&P> {
        self.of(problem, method).iter().find(|point| point.key().2 == size)
    }

    pub fn series(&self, problem: &Scenario, method: &str, y: impl Fn(&P) -> f64) -> Series {
        let points = self.of(problem, method).iter();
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
