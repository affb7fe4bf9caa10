//! Checked predictions and targets, with what the pruners derive from them.

pub(crate) mod brier;
pub(crate) mod error_matrix;
mod gram;
pub(crate) mod pages;
pub(crate) mod positions;
pub(crate) mod predictions;
pub(crate) mod residuals;
pub(crate) mod votes;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use ndarray::Array2;
use secateur_core::split::Layout;
use secateur_core::{Metric, Target, Task, Watch, pick};

pub use self::error_matrix::ErrorMatrix;
use self::positions::{Positions, blocks};
pub use self::predictions::Predictions;
use self::residuals::Residuals;
pub use self::votes::Votes;
use crate::Error;

/// The largest pool accepted. Its error matrix takes 800 MB.
pub const MAX_MEMBERS: usize = 10_000;
/// The largest number of classes accepted.
pub const MAX_CLASSES: usize = 10_000;
/// The most vote totals accepted, one for each row and class: 4 GB.
const MAX_TOTALS: usize = 500_000_000;

/// The members' predictions on some rows, and the truth.
///
/// What several methods need is computed on first use and kept, so run them all on one `Problem`.
pub struct Problem<'a> {
    predictions: Predictions<'a>,
    rows: Positions,
    truth: TrueAnswers<'a>,
    groups: Option<Cow<'a, [usize]>>,
    metric: Option<Metric>,
    watch: Watch<'a>,
    member_errors: Vec<f64>,
    error_matrix: OnceLock<ErrorMatrix>,
    matrix_source: Option<MatrixSource<'a>>,
    member_losses: OnceLock<Vec<f64>>,
}

/// A quicker way to the error matrix than a pass over the rows.
type MatrixSource<'a> = &'a (dyn Fn() -> Result<ErrorMatrix, Error> + Sync);

enum TrueAnswers<'a> {
    Values(Cow<'a, [f64]>),
    Classes(Cow<'a, [usize]>, Votes),
}

impl<'a> Problem<'a> {
    /// Checks that the shapes agree and that every number is valid, in one pass.
    pub fn new(predictions: Predictions<'a>, target: Target<'a>) -> Result<Self, Error> {
        let (members, rows) = (predictions.members(), predictions.rows());
        check_target(target, rows, predictions.classes())?;
        if members == 0 || rows == 0 {
            return Err(Error::Empty { members, rows });
        }
        let classes = predictions.classes().unwrap_or(0);
        for (what, count, limit) in [
            ("members", members, MAX_MEMBERS),
            ("classes", classes, MAX_CLASSES),
            ("rows times classes", rows.saturating_mul(classes), MAX_TOTALS),
        ] {
            if count > limit {
                return Err(Error::TooMany { what, count, limit });
            }
        }
        let truth = match target {
            Target::Values(values) => TrueAnswers::Values(values.into()),
            Target::Classes { labels, .. } => {
                TrueAnswers::Classes(labels.into(), Votes::new(predictions, labels)?)
            }
        };
        Self::assemble(predictions, Positions::All(rows), truth, Watch::default()).measured()
    }

    /// The same members on some of the rows, at least one and in order. The predictions are not copied.
    pub(crate) fn subset(&self, rows: &[usize]) -> Result<Problem<'_>, Error> {
        self.unmeasured_subset(rows).measured()
    }

    /// A [subset](Self::subset) whose summaries the caller can give without a pass over the rows.
    pub(crate) fn summarised_subset<'b>(
        &'b self,
        rows: &[usize],
        member_errors: Vec<f64>,
        matrix_source: Option<MatrixSource<'b>>,
    ) -> Result<Problem<'b>, Error> {
        let subset = Problem { matrix_source, ..self.unmeasured_subset(rows) };
        match self.task() {
            Task::Regression => Ok(Problem { member_errors, ..subset }),
            // Counts are at hand, and tie exactly.
            Task::Classification => subset.measured(),
        }
    }

    /// The same problem with nothing computed yet that methods share, so that a method which is
    /// timed on it pays for just what it needs.
    pub fn unshared(&self) -> Problem<'_> {
        let truth = match &self.truth {
            TrueAnswers::Values(values) => TrueAnswers::Values(Cow::from(&**values)),
            TrueAnswers::Classes(labels, votes) => {
                TrueAnswers::Classes(Cow::from(&**labels), votes.clone())
            }
        };
        Problem {
            groups: self.groups().map(Cow::from),
            metric: self.metric,
            member_errors: self.member_errors.clone(),
            ..Problem::assemble(self.predictions.reborrow(), self.rows.clone(), truth, self.watch)
        }
    }

    fn unmeasured_subset(&self, rows: &[usize]) -> Problem<'_> {
        let truth = match &self.truth {
            TrueAnswers::Values(values) => TrueAnswers::Values(pick(values, rows).into()),
            TrueAnswers::Classes(labels, votes) => {
                TrueAnswers::Classes(pick(labels, rows).into(), votes.subset(rows))
            }
        };
        let groups = self.groups().map(|groups| pick(groups, rows).into());
        let rows = Positions::Listed(rows.iter().map(|&row| self.rows.position(row)).collect());
        Problem {
            groups,
            metric: self.metric,
            ..Problem::assemble(self.predictions.reborrow(), rows, truth, self.watch)
        }
    }

    fn assemble(
        predictions: Predictions<'a>,
        rows: Positions,
        truth: TrueAnswers<'a>,
        watch: Watch<'a>,
    ) -> Self {
        Self {
            predictions,
            rows,
            truth,
            groups: None,
            metric: None,
            watch,
            member_errors: Vec::new(),
            error_matrix: OnceLock::new(),
            matrix_source: None,
            member_losses: OnceLock::new(),
        }
    }

    fn measured(mut self) -> Result<Self, Error> {
        self.member_errors = match &self.truth {
            TrueAnswers::Values(_) => self.residuals()?.mean_squares()?,
            TrueAnswers::Classes(_, votes) => (0..votes.members())
                .map(|member| votes.errors(member) as f64 / votes.rows() as f64)
                .collect(),
        };
        Ok(self)
    }

    /// Lets `watch` cancel the methods that run on this problem.
    pub fn watched(self, watch: Watch<'a>) -> Self {
        Self { watch, ..self }
    }

    /// Gives each row a group, whose rows stay together wherever the problem is split.
    pub fn grouped(self, groups: Option<&'a [usize]>) -> Result<Self, Error> {
        match groups {
            Some(groups) if groups.len() != self.rows() => {
                Err(Error::GroupCount { rows: self.rows(), groups: groups.len() })
            }
            _ => Ok(Self { groups: groups.map(Cow::from), ..self }),
        }
    }

    /// Gives the metric that sizes and judges selections. A method that can, also selects by it, in
    /// place of its own criterion.
    pub fn scored_by(self, metric: Option<Metric>) -> Result<Self, Error> {
        metric.map(|metric| metric.check_task(self.task())).transpose()?;
        if let (Some(Metric::Auc), Target::Classes { labels, .. }) = (metric, self.target())
            && labels.iter().all(|&label| label == labels[0])
        {
            return Err(Error::OneClass);
        }
        Ok(Self { metric, member_losses: OnceLock::new(), ..self })
    }

    /// The group of each row, if there are groups.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// What a split of the rows must respect.
    pub fn layout(&self) -> Layout<'_> {
        Layout::of(self.target(), self.groups())
    }

    /// The number of members.
    pub fn members(&self) -> usize {
        self.predictions.members()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// Regression or classification.
    pub fn task(&self) -> Task {
        self.predictions.task()
    }

    /// Whether the members give class probabilities, and not bare labels or numbers.
    pub fn has_probabilities(&self) -> bool {
        matches!(self.predictions, Predictions::Probabilities(_))
    }

    /// What selections are sized and judged by: the given metric, or else the default one.
    pub fn metric(&self) -> Metric {
        self.metric.unwrap_or(Metric::default_for(self.task(), self.has_probabilities()))
    }

    /// The metric, if one was [given](Self::scored_by).
    pub fn given_metric(&self) -> Option<Metric> {
        self.metric
    }

    /// The true answers.
    pub fn target(&self) -> Target<'_> {
        match &self.truth {
            TrueAnswers::Values(values) => Target::Values(values),
            TrueAnswers::Classes(labels, votes) => {
                Target::Classes { labels, count: votes.classes() }
            }
        }
    }

    /// Each member's own mean squared error, or share misclassified.
    pub fn member_errors(&self) -> &[f64] {
        &self.member_errors
    }

    /// The error matrix: that of the squared error, or for classes of the Brier score.
    pub fn error_matrix(&self) -> Result<&ErrorMatrix, Error> {
        if let Some(matrix) = self.error_matrix.get() {
            return Ok(matrix);
        }
        // Computed outside the lock: a thread that waits in rayon may pick up a job that needs it.
        let matrix = match (self.matrix_source, self.task()) {
            (Some(source), _) => source()?,
            (None, Task::Regression) => self.residuals()?.error_matrix()?,
            (None, Task::Classification) => brier::error_matrix(self)?,
        };
        Ok(self.error_matrix.get_or_init(|| matrix))
    }

    /// The error matrix, if it has been computed.
    pub(crate) fn known_error_matrix(&self) -> Option<&ErrorMatrix> {
        self.error_matrix.get()
    }

    /// The members' answers in a classification problem.
    pub fn votes(&self) -> Result<&Votes, Error> {
        match &self.truth {
            TrueAnswers::Classes(_, votes) => Ok(votes),
            TrueAnswers::Values(_) => Err(Error::wrong_task("voting", self.task())),
        }
    }

    /// Runs `work` on the same rows with each member's label in place of its probabilities.
    pub(crate) fn on_labels<R>(
        &self,
        work: impl FnOnce(&Problem) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let votes = self.votes()?;
        let label = |(member, row): (usize, usize)| usize::from(votes.labels(member)[row]);
        let labels = Array2::from_shape_fn((self.members(), self.rows()), label);
        let predictions = Predictions::Labels { labels: labels.view(), classes: votes.classes() };
        let problem = Problem::new(predictions, self.target())?;
        work(&Problem { metric: self.metric, watch: self.watch, ..problem })
    }

    /// Keeps the members' own losses that a method came by, if they are of the problem's metric.
    pub(crate) fn note_member_losses(&self, metric: Metric, losses: &[f64]) {
        if metric == self.metric() {
            self.member_losses.get_or_init(|| losses.into());
        }
    }

    pub(crate) fn noted_member_losses(&self, metric: Metric) -> Option<&[f64]> {
        self.member_losses.get().filter(|_| metric == self.metric()).map(Vec::as_slice)
    }

    /// The rows in [blocks](Predictions::block_rows), each with its places in the predictions.
    pub(crate) fn row_blocks(&self) -> impl Iterator<Item = (Range<usize>, Vec<usize>)> {
        let blocks = blocks(0..self.rows(), self.predictions.block_rows());
        blocks.map(|rows| (rows.clone(), self.rows.positions(rows)))
    }

    /// Fails if the watch asks to stop. A pruner calls this every few milliseconds of work.
    pub fn checkpoint(&self) -> Result<(), Error> {
        Ok(self.watch.checkpoint()?)
    }

    /// The predictions that the problem was made from. A fold of a cross-validation is about only
    /// [some](Self::prediction_rows) of their rows.
    pub fn predictions(&self) -> Predictions<'a> {
        self.predictions
    }

    /// Where each of the problem's rows is in [`Self::predictions`].
    pub fn prediction_rows(&self) -> Vec<usize> {
        self.rows.positions(0..self.rows())
    }

    pub(crate) fn row_positions(&self) -> &Positions {
        &self.rows
    }

    pub(crate) fn watch(&self) -> Watch<'a> {
        self.watch
    }

    pub(crate) fn residuals(&self) -> Result<Residuals<'_>, Error> {
        match (self.predictions, self.target()) {
            (Predictions::Values(values), Target::Values(target)) => Ok(Residuals {
                values: values.reborrow(),
                rows: &self.rows,
                target,
                watch: self.watch,
            }),
            _ => Err(Error::wrong_task("the error matrix", self.task())),
        }
    }
}

/// Checks a target against the number of rows and of classes that are predicted.
pub(crate) fn check_target(
    target: Target,
    rows: usize,
    classes: Option<usize>,
) -> Result<(), Error> {
    let fault = match (target, classes) {
        _ if target.rows() != rows => {
            return Err(Error::RowCounts { predictions: rows, target: target.rows() });
        }
        (Target::Values(values), None) => values
            .iter()
            .position(|y| !y.is_finite())
            .map(|row| (row, values[row], "a finite number")),
        (Target::Classes { labels, count }, Some(classes)) if count == classes => labels
            .iter()
            .position(|&y| y >= count)
            .map(|row| (row, labels[row] as f64, "one of the classes")),
        (Target::Classes { count, .. }, Some(classes)) => {
            return Err(Error::ClassCounts { predictions: classes, target: count });
        }
        _ => {
            let target = target.task();
            return Err(Error::TargetTask { predictions: target.other(), target });
        }
    };
    fault.map_or(Ok(()), |(row, value, expected)| Err(Error::BadTarget { row, value, expected }))
}
