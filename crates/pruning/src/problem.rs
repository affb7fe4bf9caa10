//! Checked predictions and targets, with what the pruners derive from them.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use crate::residuals::Residuals;
use crate::rows::Rows;
use crate::scores::Scores;
use crate::{Error, ErrorMatrix, Predictions, Rule, Selection, Target, Task, Votes};

/// The largest pool accepted. Its error matrix takes 800 MB.
pub const MAX_MEMBERS: usize = 10_000;
/// The largest number of classes accepted.
pub const MAX_CLASSES: usize = 10_000;
/// The most vote totals accepted, one for each row and class: 4 GB.
const MAX_TOTALS: usize = 500_000_000;

/// Called now and then during long work, from any thread. `Break` gives [`Error::Cancelled`].
pub type Watch<'a> = &'a (dyn Fn() -> ControlFlow<()> + Sync);

/// The members' predictions on some rows, and the truth.
///
/// What several methods need is computed on first use and kept, so run them all on one `Problem`.
pub struct Problem<'a> {
    predictions: Predictions<'a>,
    rows: Rows,
    truth: Truth<'a>,
    watch: Option<Watch<'a>>,
    member_errors: Vec<f64>,
    error_matrix: OnceLock<ErrorMatrix>,
    matrix_source: Option<MatrixSource<'a>>,
    scores: OnceLock<Scores>,
}

/// A quicker way to the error matrix than a pass over the rows.
type MatrixSource<'a> = &'a (dyn Fn() -> Result<ErrorMatrix, Error> + Sync);

enum Truth<'a> {
    Values(Cow<'a, [f64]>),
    Classes(Cow<'a, [usize]>, Votes),
}

impl<'a> Problem<'a> {
    /// Checks that the shapes agree and that every number is valid, in one pass.
    pub fn new(predictions: Predictions<'a>, target: Target<'a>) -> Result<Self, Error> {
        let (members, rows) = (predictions.members(), predictions.rows());
        if predictions.task() != target.task() {
            return Err(Error::TargetTask {
                predictions: predictions.task(),
                target: target.task(),
            });
        }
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
            Target::Values(values) => Truth::Values(values.into()),
            Target::Classes(labels) => {
                Truth::Classes(labels.into(), Votes::new(predictions, labels)?)
            }
        };
        Self::assemble(predictions, Rows::All(rows), truth, None).measured()
    }

    /// The same members on some of the rows, at least one. The predictions are not copied.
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
        let subset = self.unmeasured_subset(rows);
        match self.task() {
            Task::Regression => Ok(Problem { member_errors, matrix_source, ..subset }),
            // Counts are at hand, and tie exactly.
            Task::Classification => subset.measured(),
        }
    }

    fn unmeasured_subset(&self, rows: &[usize]) -> Problem<'_> {
        let truth = match &self.truth {
            Truth::Values(values) => Truth::Values(rows.iter().map(|&row| values[row]).collect()),
            Truth::Classes(labels, votes) => {
                Truth::Classes(rows.iter().map(|&row| labels[row]).collect(), votes.subset(rows))
            }
        };
        let rows = Rows::Listed(rows.iter().map(|&row| self.rows.position(row)).collect());
        Problem::assemble(self.predictions.reborrow(), rows, truth, self.watch)
    }

    fn assemble(
        predictions: Predictions<'a>,
        rows: Rows,
        truth: Truth<'a>,
        watch: Option<Watch<'a>>,
    ) -> Self {
        Self {
            predictions,
            rows,
            truth,
            watch,
            member_errors: Vec::new(),
            error_matrix: OnceLock::new(),
            matrix_source: None,
            scores: OnceLock::new(),
        }
    }

    fn measured(mut self) -> Result<Self, Error> {
        self.member_errors = match &self.truth {
            Truth::Values(_) => self.residuals()?.mean_squares()?,
            Truth::Classes(_, votes) => (0..votes.members())
                .map(|member| votes.errors(member) as f64 / votes.rows() as f64)
                .collect(),
        };
        Ok(self)
    }

    /// Lets `watch` cancel the methods that run on this problem.
    pub fn watched(self, watch: Watch<'a>) -> Self {
        Self { watch: Some(watch), ..self }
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

    /// The true answers.
    pub fn target(&self) -> Target<'_> {
        match &self.truth {
            Truth::Values(values) => Target::Values(values),
            Truth::Classes(labels, _) => Target::Classes(labels),
        }
    }

    /// Each member's own mean squared error, or share misclassified.
    pub fn member_errors(&self) -> &[f64] {
        &self.member_errors
    }

    /// The error matrix of a regression problem.
    pub fn error_matrix(&self) -> Result<&ErrorMatrix, Error> {
        if let Some(matrix) = self.error_matrix.get() {
            return Ok(matrix);
        }
        // Computed outside the lock: a thread that waits in rayon may pick up a job that needs it.
        let matrix = match self.matrix_source {
            Some(source) => source()?,
            None => self.residuals()?.error_matrix()?,
        };
        Ok(self.error_matrix.get_or_init(|| matrix))
    }

    /// A selection's error. For a weighted mean it comes from the error matrix if that is at hand,
    /// which saves a pass over the predictions.
    pub(crate) fn quick_error(&self, selection: &Selection) -> Result<f64, Error> {
        let Selection { members, weights, intercept, rule } = selection;
        let surplus = weights.iter().sum::<f64>() - 1.0;
        let is_mean = *rule == Rule::Sum
            && *intercept == 0.0
            && surplus.abs() <= weights.len() as f64 * f64::EPSILON;
        let Some(matrix) = self.error_matrix.get().filter(|_| is_mean) else {
            return selection.error(self);
        };
        let weighted = || members.iter().zip(weights);
        let row_sum = |i| weighted().map(|(&j, weight)| weight * matrix.get(i, j)).sum::<f64>();
        Ok(weighted().map(|(&i, weight)| weight * row_sum(i)).sum::<f64>().max(0.0))
    }

    /// The members' answers in a classification problem.
    pub fn votes(&self) -> Result<&Votes, Error> {
        match &self.truth {
            Truth::Classes(_, votes) => Ok(votes),
            Truth::Values(_) => Err(Error::WrongTask { what: "voting", task: self.task() }),
        }
    }

    /// The members' probabilities in a classification problem, laid out for soft votes.
    pub(crate) fn scores(&self) -> Result<&Scores, Error> {
        let votes = self.votes()?;
        Ok(self.scores.get_or_init(|| Scores::new(self.predictions, &self.rows, votes)))
    }

    /// Fails if the watch asks to stop. A pruner calls this every few milliseconds of work.
    pub fn checkpoint(&self) -> Result<(), Error> {
        checkpoint(self.watch)
    }

    pub(crate) fn predictions(&self) -> Predictions<'a> {
        self.predictions
    }

    /// Where each of the problem's rows is in [`Self::predictions`].
    pub(crate) fn row_positions(&self) -> &Rows {
        &self.rows
    }

    pub(crate) fn watch(&self) -> Option<Watch<'a>> {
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
            _ => Err(Error::WrongTask { what: "the error matrix", task: self.task() }),
        }
    }
}

pub(crate) fn checkpoint(watch: Option<Watch>) -> Result<(), Error> {
    match watch.map(|watch| watch()) {
        Some(ControlFlow::Break(())) => Err(Error::Cancelled),
        _ => Ok(()),
    }
}

pub(crate) fn check_target(
    target: Target,
    rows: usize,
    classes: Option<usize>,
) -> Result<(), Error> {
    if target.rows() != rows {
        return Err(Error::RowCounts { predictions: rows, target: target.rows() });
    }
    let fault = match target {
        Target::Values(values) => values
            .iter()
            .position(|y| !y.is_finite())
            .map(|row| (row, values[row], "a finite number")),
        Target::Classes(labels) => classes
            .and_then(|classes| labels.iter().position(|&y| y >= classes))
            .map(|row| (row, labels[row] as f64, "one of the classes")),
    };
    fault.map_or(Ok(()), |(row, value, expected)| Err(Error::BadTarget { row, value, expected }))
}
