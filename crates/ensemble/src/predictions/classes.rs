//! Reads the predictions of classifiers: labels, or probabilities in any layout.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use ndarray::{Array2, Array3, Axis, CowArray, Ix3};
use secateur_core::{Classes, Truth, pick};
use secateur_pruning::{MAX_CLASSES, Predictions};
use secateur_table::{listed, quoted};

use super::class_columns::ClassColumns;
use super::clues::{correlation, is_fraction, spread};
use super::coded::Coded;
use super::meaning::{Matching, Meaning};
use super::origin::Origin;
use super::sheet::Sheet;
use super::sides::Sides;
use super::{Held, Members, PredictionRoles, Spelling, bookkeeping};

/// The target's classes, and what the user says of the members'.
pub(super) struct ClassReader<'r> {
    cells: Coded,
    actual: Classes,
    /// Each row's position in `actual`.
    truth: Vec<usize>,
    given: Option<Classes>,
    /// Where the target is.
    origin: Origin,
    roles: &'r PredictionRoles,
    spelling: Spelling,
}

impl<'r> ClassReader<'r> {
    pub fn new(sides: &Sides, roles: &'r PredictionRoles) -> Result<Self> {
        let (sheet, spelling) = (sides.truth(), roles.spelling);
        let cells = sheet.complete_labels(sides.target)?;
        let count = cells.levels.len();
        let too_many = || format!("{count} classes are past the limit of {MAX_CLASSES}");
        ensure!(count <= MAX_CLASSES, sheet.column_error(sides.target, too_many()));
        let actual = Classes::of(&cells.levels);
        let mut given = roles.classes.clone().map(Classes::listed).transpose()?;
        // One of two classes is enough to say whose probability a column is.
        if let Some(last) = given.as_ref().filter(|given| given.count() == 1 && actual.count() == 2)
        {
            let others = actual.names().iter().filter(|name| last.position(name).is_none());
            given = Some(Classes::named(others.chain(last.names()).cloned().collect()));
        }
        let origin = sheet.origin.clone();
        let truth = cells.among(&actual).collect();
        let reader = Self { cells, actual, truth, given, origin, roles, spelling };
        if let Some(given) = &reader.given
            && let Some((row, class)) = reader.cells.first_outside(given)
        {
            let (option, known) = (spelling.name("classes"), listed(given.names()));
            let problem = format!("{class} is not one of the classes in {option}, {known}");
            bail!(sheet.cell_error(row, sides.target, problem));
        }
        Ok(reader)
    }

    pub fn read<'a>(&self, sides: Sides<'a>, notes: &mut Vec<String>) -> Result<Members<'a>> {
        let (sheet, columns) = (sides.predictions, sides.members);
        if let Some(cube) = sheet.cube() {
            let cube = match &sheet.origin.kept {
                Some(rows) => cube.select(Axis(1), rows).into(),
                None => CowArray::from(cube),
            };
            let predicted = Classes::numbered(cube.dim().2);
            let members = self.probabilities(cube, predicted, &sheet.origin, notes)?;
            return Ok(Members { names: sheet.names, ..members });
        }
        let known = self.given.as_ref().unwrap_or(&self.actual);
        match ClassColumns::of(&sheet, &columns, known, self.spelling)? {
            Some(ClassColumns::Grid { members: names, classes, columns }) => {
                let (origin, shape) =
                    (sheet.origin.clone(), (names.len(), classes.len(), sheet.rows()));
                let named = sheet.names_of(&columns);
                let of_member = |names: &[String]| names.iter().cloned().enumerate().collect();
                let sources = named.chunks(classes.len()).map(of_member).collect();
                let matrix = sheet.into_matrix(&columns)?;
                let cube = matrix.into_shape_clone(shape)?.permuted_axes([0, 2, 1]);
                let members =
                    self.probabilities(cube, Classes::listed(classes)?, &origin, notes)?;
                Ok(Members { names, sources, ..members })
            }
            Some(ClassColumns::Single { members: names, classes, is_certain }) => {
                let members = self.two_classes(sheet, &columns, &classes, is_certain)?;
                Ok(Members { names, ..members })
            }
            None => {
                let truth: Vec<f64> = self.truth.iter().map(|&class| class as f64).collect();
                let task = secateur_core::Task::Classification;
                bookkeeping::check(&sheet, &columns, (task, &truth), self.roles)?;
                let names = sheet.names_of(&columns);
                let members = if !sheet.has_fractions(&columns) || self.are_labels(&sheet, &columns)
                {
                    self.labels(&sheet, &columns, notes)?
                } else if let [_, last] = known.names() {
                    notes.push(format!(
                        "took each column for the probability of class {}",
                        quoted(last)
                    ));
                    self.two_classes(sheet, &columns, &vec![1; columns.len()], false)?
                } else {
                    bail!(sheet.error(
                        "the members predict fractions, not classes; give probabilities as \
                         columns `MEMBER:CLASS`, or as an array of members x rows x classes"
                    ));
                };
                Ok(Members { names, columns: Some(columns), ..members })
            }
        }
    }

    /// Whether fractions are the names of classes, as half stars are.
    fn are_labels(&self, sheet: &Sheet, columns: &[usize]) -> bool {
        let known = self.given.as_ref().unwrap_or(&self.actual);
        let cells = columns.iter().filter_map(|&c| sheet.numbers_on(c, spread(sheet.rows(), 30)));
        known.names().iter().any(|name| name.parse().is_ok_and(is_fraction))
            && cells.flatten().all(|cell| known.position(&cell.to_string()).is_some())
    }

    fn meaning(
        &self,
        predictions: Predictions,
        predicted: &Classes,
        origin: &Origin,
        notes: &mut Vec<String>,
    ) -> Result<Option<Meaning>> {
        let matching = Matching {
            predictions: predictions.reborrow(),
            predicted,
            truth: &self.truth,
            actual: &self.actual,
            given: self.given.as_ref(),
            spelling: self.spelling,
        };
        matching.meaning(notes).map_err(|error| anyhow::anyhow!("{}: {error}", origin.source))
    }

    fn members<'a>(&self, held: Held<'a>, classes: Classes, codes: Option<Classes>) -> Members<'a> {
        let truth = Truth::Classes { labels: self.cells.among(&classes).collect(), classes };
        Members { codes, ..Members::new(held, truth) }
    }

    fn probabilities<'a>(
        &self,
        cube: CowArray<'a, f64, Ix3>,
        predicted: Classes,
        origin: &Origin,
        notes: &mut Vec<String>,
    ) -> Result<Members<'a>> {
        let predictions = Predictions::Probabilities(cube.view());
        let (classes, codes) = match self.meaning(predictions, &predicted, origin, notes)? {
            Some(Meaning::Named) => (predicted, None),
            Some(Meaning::Coded { codes, classes }) => {
                let class = |code: &String| codes.position(code).expect("it is a code");
                let order: Vec<usize> = predicted.names().iter().map(class).collect();
                (Classes::named(pick(classes.names(), &order)), Some(predicted))
            }
            None => bail!(self.unmatched(&predicted, origin)),
        };
        Ok(self.members(Held::Probabilities(cube), classes, codes))
    }

    fn unmatched(&self, predicted: &Classes, origin: &Origin) -> String {
        let (count, option) = (predicted.count(), self.spelling.name("classes"));
        let (source, names) = (&self.origin.source, listed(predicted.names()));
        match (&self.given, self.cells.first_outside(predicted)) {
            (None, Some((row, class))) if !predicted.matches(&Classes::numbered(count)) => format!(
                "{source}, {}: the members give no probability for class {class}, only for \
                 {names}; if those stand for the target's classes, list these in order with {option}",
                self.origin.place(row)
            ),
            (None, _) => format!(
                "{}: there are probabilities for {count} classes but {source} has {}; list all the \
                 classes in the members' order with {option}",
                origin.source,
                self.actual.count()
            ),
            (Some(given), _) => format!(
                "{}: there are probabilities for {count} classes, {names}, but {option} has {}",
                origin.source,
                given.count()
            ),
        }
    }

    /// One column a member, with the probability of its class in `classes`, which is one of two.
    fn two_classes<'a>(
        &self,
        sheet: Sheet,
        columns: &[usize],
        classes: &[usize],
        is_certain: bool,
    ) -> Result<Members<'a>> {
        let known = self.given.as_ref().unwrap_or(&self.actual);
        let drop = self.spelling.name("drop");
        for &column in columns {
            let is_share = |x: &f64| x.is_nan() || (0.0..=1.0001).contains(x);
            let problem = format!("it holds no probabilities; leave it out with {drop}");
            ensure!(sheet.is_numeric(column), sheet.column_error(column, problem));
            let numbers = sheet.numbers(column)?;
            if let Some(row) = numbers.iter().position(|x| !is_share(x)) {
                bail!(sheet.cell_error(row, column, format!(
                    "{} is not a probability; leave out with {drop} a column that is no member, \
                     and for the trees of a booster use `shrink`",
                    numbers[row]
                )));
            }
        }
        if self.given.is_none() && !is_certain {
            self.check_direction(&sheet, columns, classes)?;
        }
        let sources = columns.iter().zip(classes);
        let sources = sources.map(|(&c, &class)| vec![(class, sheet.names[c].clone())]).collect();
        let mut cube = Array3::zeros((columns.len(), sheet.rows(), 2));
        let matrix = sheet.into_matrix(columns)?;
        for ((mut both, shares), &class) in cube.outer_iter_mut().zip(matrix.rows()).zip(classes) {
            both.column_mut(class).assign(&shares);
            both.column_mut(1 - class).zip_mut_with(&shares, |rest, x| *rest = 1.0 - x.min(1.0));
        }
        let members = self.members(Held::Probabilities(cube.into()), known.clone(), None);
        Ok(Members { sources, columns: Some(columns.into()), ..members })
    }

    /// Refuses columns that rise with the other class than the one that they were taken for.
    fn check_direction(&self, sheet: &Sheet, columns: &[usize], classes: &[usize]) -> Result<()> {
        let truth: Vec<f64> = self.truth.iter().map(|&class| class as f64).collect();
        let sign = |member: usize| if classes[member] == 1 { 1.0 } else { -1.0 };
        let (inverted, judged) = inverted(sheet, columns, &truth, sign);
        let (rows, truth) = rows_of_both(&truth);
        let mut sums = vec![0.0; rows.len()];
        for member in spread(columns.len(), 64) {
            let cells =
                sheet.numbers_on(columns[member], rows.iter().copied()).into_iter().flatten();
            let present = sums.iter_mut().zip(cells).filter(|(_, share)| !share.is_nan());
            present.for_each(|(sum, share)| *sum += sign(member) * share);
        }
        if correlation(&sums, &truth) > 0.0 && 4 * inverted < judged {
            return Ok(());
        }
        let mut names = self.actual.names().to_vec();
        let (taken, kept) = (quoted(&names[classes[0]]), self.spelling.list("classes", &names));
        names.reverse();
        bail!(sheet.error(format!(
            "the predictions do not bear out that each column is the probability of {taken}; list \
             the class that they are for last, as in {} or {kept}, or name each column \
             `MEMBER:CLASS`",
            self.spelling.list("classes", &names),
        )))
    }

    /// One column of labels a member.
    fn labels<'a>(
        &self,
        sheet: &Sheet,
        columns: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<Members<'a>> {
        let (mut seen, mut cells) = (BTreeSet::new(), Vec::new());
        for &column in columns {
            let coded = sheet.complete_labels(column)?;
            seen.extend(coded.levels.iter().cloned());
            ensure!(seen.len() <= MAX_CLASSES, sheet.column_error(column, self.no_member()));
            cells.push(coded);
        }
        let predicted = Classes::of(&seen);
        let mut labels = Vec::with_capacity(columns.len() * sheet.rows());
        cells.into_iter().for_each(|coded| labels.extend(coded.among(&predicted)));
        let mut labels = Array2::from_shape_vec((columns.len(), sheet.rows()), labels)?;

        let predictions = Predictions::Labels { labels: labels.view(), classes: predicted.count() };
        let (classes, codes) = match self.meaning(predictions, &predicted, &sheet.origin, notes)? {
            Some(Meaning::Coded { codes, classes }) => (classes, Some(codes)),
            _ => {
                self.check_unknown(sheet, columns, &labels, &predicted, notes)?;
                let all = || Classes::of(self.actual.followed_by(&predicted).names());
                (self.given.clone().unwrap_or_else(all), None)
            }
        };
        let position = |name: &String| codes.as_ref().unwrap_or(&classes).position(name);
        let positions: Option<Vec<usize>> = predicted.names().iter().map(position).collect();
        let positions = positions.expect("every label is a class");
        labels.mapv_inplace(|label| positions[label]);
        Ok(self.members(Held::Labels(labels), classes, codes))
    }

    /// A rare class may be absent from the target, but a common one is a misspelling.
    fn check_unknown(
        &self,
        sheet: &Sheet,
        columns: &[usize],
        labels: &Array2<usize>,
        predicted: &Classes,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let (names, known) = (predicted.names(), self.given.as_ref().unwrap_or(&self.actual));
        let is_unknown: Vec<bool> = names.iter().map(|n| known.position(n).is_none()).collect();
        if !is_unknown.contains(&true) {
            return Ok(());
        }
        let option = self.spelling.name("classes");
        let total = labels.iter().filter(|&&label| is_unknown[label]).count();
        let are_common = total > 5 * columns.len() && 10 * total > labels.len();
        for (&column, labels) in columns.iter().zip(labels.rows()) {
            let mut unknown = labels.iter().enumerate().filter(|&(_, &label)| is_unknown[label]);
            let Some((row, &label)) = unknown.next() else { continue };
            let class = quoted(&names[label]);
            if self.given.is_some() {
                let problem = format!("{class} is not one of the classes in {option}");
                bail!(sheet.cell_error(row, column, problem));
            }
            if are_common || unknown.count() >= (labels.len() / 4).max(5) {
                let advice = format!("{}, or list all the classes with {option}", self.no_member());
                let problem = format!("the target never has class {class}; {advice}");
                bail!(sheet.cell_error(row, column, problem));
            }
        }
        let absent = names.iter().zip(is_unknown).filter_map(|(name, is)| is.then_some(name));
        let absent = listed(absent);
        notes.push(format!("the members predict classes that the target never has: {absent}"));
        Ok(())
    }

    fn no_member(&self) -> String {
        let drop = self.spelling.name("drop");
        format!(
            "a member must predict the target's classes, so leave other columns out with {drop}"
        )
    }
}

/// How many of a sample of the members clearly fall as a `truth` of 0 and 1 rises, once multiplied
/// by their `sign`, and the size of that sample.
pub(super) fn inverted(
    sheet: &Sheet,
    columns: &[usize],
    truth: &[f64],
    sign: impl Fn(usize) -> f64,
) -> (usize, usize) {
    let (rows, truth) = rows_of_both(truth);
    let is_inverted = |&member: &usize| {
        sheet.numbers_on(columns[member], rows.iter().copied()).is_some_and(|cells| {
            let correlation = sign(member) * correlation(&Vec::from_iter(cells), &truth);
            correlation * (rows.len() as f64).sqrt() < -3.5
        })
    };
    let judged = spread(columns.len(), 16);
    (judged.clone().filter(is_inverted).count(), judged.count().max(1))
}

/// A sample of the rows of each of two classes, however rare one is, and their classes.
fn rows_of_both(truth: &[f64]) -> (Vec<usize>, Vec<f64>) {
    let (first, second): (Vec<usize>, Vec<usize>) =
        (0..truth.len()).partition(|&r| truth[r] == 0.0);
    let sample = |rows: Vec<usize>| spread(rows.len(), 300).map(move |row| rows[row]);
    let rows: Vec<usize> = sample(first).chain(sample(second)).collect();
    let truth = pick(truth, &rows);
    (rows, truth)
}
