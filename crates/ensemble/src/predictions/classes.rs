//! Reads the predictions of classifiers: labels, or probabilities in any layout.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail, ensure};
use ndarray::{Array2, Axis, CowArray, Ix3};
use secateur_core::{Classes, Task, Truth, pick};
use secateur_pruning::{MAX_CLASSES, Predictions};
use secateur_table::{listed, quoted};

use super::class_columns::ClassColumns;
use super::clues::{is_fraction, spread};
use super::coded::Coded;
use super::meaning::{Matching, Meaning};
use super::origin::Origin;
use super::sheet::Sheet;
use super::sides::Sides;
use super::{Held, Members, PredictionRoles, bookkeeping, direction};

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
        let reader = Self { cells, actual, truth, given, origin, roles };
        if let Some(given) = &reader.given
            && let Some((row, class)) = reader.cells.first_outside(given)
        {
            let (option, known) = (spelling.name("classes"), listed(given.names()));
            let problem = format!("{class} is not one of the classes in {option}, {known}");
            bail!(sheet.cell_error(row, sides.target, problem));
        }
        Ok(reader)
    }

    /// The classes that the user lists, or else the target's.
    fn known(&self) -> &Classes {
        self.given.as_ref().unwrap_or(&self.actual)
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
        let known = self.known();
        match ClassColumns::of(&sheet, &columns, known, self.roles.spelling)? {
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
                let members = self.two_classes(&sheet, &columns, &classes, is_certain)?;
                Ok(Members { names, ..members })
            }
            None => {
                let truth = self.truth_as_numbers();

                bookkeeping::check(&sheet, &columns, (Task::Classification, &truth), self.roles)?;
                let names = sheet.names_of(&columns);
                let members = if !sheet.has_fractions(&columns) || self.are_labels(&sheet, &columns)
                {
                    self.labels(&sheet, &columns, notes)?
                } else if let [_, last] = known.names() {
                    notes.push(format!(
                        "took each column for the probability of class {}",
                        quoted(last)
                    ));
                    self.two_classes(&sheet, &columns, &vec![1; columns.len()], false)?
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

    fn truth_as_numbers(&self) -> Vec<f64> {
        self.truth.iter().map(|&class| class as f64).collect()
    }

    /// Whether fractions are the names of classes, as half stars are.
    fn are_labels(&self, sheet: &Sheet, columns: &[usize]) -> bool {
        let known = self.known();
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
            spelling: self.roles.spelling,
        };
        matching.meaning(notes).map_err(|error| anyhow!("{}: {error}", origin.source))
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
        let (count, option) = (predicted.count(), self.roles.spelling.name("classes"));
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
        sheet: &Sheet,
        columns: &[usize],
        classes: &[usize],
        is_certain: bool,
    ) -> Result<Members<'a>> {
        let known = self.known();
        let drop = self.roles.spelling.name("drop");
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
            self.check_direction(sheet, columns, classes)?;
        }
        let sources = columns.iter().zip(classes);
        let sources = sources.map(|(&c, &class)| vec![(class, sheet.names[c].clone())]).collect();
        let by_class = |(&column, &class): (&usize, &usize)| {
            [0, 1].map(|of| (of == class).then_some(column)).into()
        };
        let held =
            sheet.probabilities(&Vec::from_iter(columns.iter().zip(classes).map(by_class)), 2)?;
        let members = self.members(held, known.clone(), None);
        Ok(Members { sources, columns: Some(columns.into()), ..members })
    }

    /// Refuses columns that rise with the other class than the one that they were taken for.
    fn check_direction(&self, sheet: &Sheet, columns: &[usize], classes: &[usize]) -> Result<()> {
        let truth = self.truth_as_numbers();
        let sign = |member: usize| if classes[member] == 1 { 1.0 } else { -1.0 };
        if direction::rise(sheet, columns, &truth, sign) {
            return Ok(());
        }
        let mut names = self.actual.names().to_vec();
        let (taken, kept) =
            (quoted(&names[classes[0]]), self.roles.spelling.list("classes", &names));
        names.reverse();
        bail!(sheet.error(format!(
            "the predictions do not bear out that each column is the probability of {taken}; list \
             the class that they are for last, as in {} or {kept}, or name each column \
             `MEMBER:CLASS`",
            self.roles.spelling.list("classes", &names),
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
        let (names, known) = (predicted.names(), self.known());
        let is_unknown: Vec<bool> = names.iter().map(|n| known.position(n).is_none()).collect();
        if !is_unknown.contains(&true) {
            return Ok(());
        }
        let option = self.roles.spelling.name("classes");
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
        let drop = self.roles.spelling.name("drop");
        format!(
            "a member must predict the target's classes, so leave other columns out with {drop}"
        )
    }
}
