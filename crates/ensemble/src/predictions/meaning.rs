//! What the classes that the members predict mean: the target's own, or positions among them.

use anyhow::{Result, bail};
use secateur_core::Classes;
use secateur_pruning::Predictions;
use secateur_table::{listed, quoted};

use super::Spelling;
use super::evidence::ClassEvidence;

/// A guess is dropped on evidence that chance gives once in so many tables.
const ODDS_AGAINST_A_GUESS: f64 = 20.0;
/// It takes more to doubt classes that are spelled as the target spells them.
const ODDS_AGAINST_NAMES: f64 = 1e4;

/// What the predicted classes mean.
#[derive(Clone)]
pub(super) enum Meaning {
    /// Each is the class of its name.
    Named,
    /// They are `codes` for `classes`, one for one.
    Coded { codes: Classes, classes: Classes },
}

impl Meaning {
    fn predicted_for(&self, class: &str, predicted: &Classes) -> Option<usize> {
        match self {
            Self::Named => predicted.position(class),
            Self::Coded { codes, classes } => {
                predicted.position(&codes.names()[classes.position(class)?])
            }
        }
    }
}

/// The predicted classes and the true ones, each numbered in their own way.
pub(super) struct Matching<'a> {
    pub predictions: Predictions<'a>,
    pub predicted: &'a Classes,
    pub truth: &'a [usize],
    pub actual: &'a Classes,
    /// The classes that the user listed, which include the actual ones.
    pub given: Option<&'a Classes>,
    pub spelling: Spelling,
}

impl Matching<'_> {
    /// The one meaning that the names allow, or the one that the predictions bear out. `None` if
    /// the names allow none.
    pub fn meaning(&self, notes: &mut Vec<String>) -> Result<Option<Meaning>> {
        let has_all = |a: &Classes, b: &Classes| b.names().iter().all(|n| a.position(n).is_some());
        let are_labels = matches!(self.predictions, Predictions::Labels { .. });
        let can_be_named = (are_labels || has_all(self.predicted, self.actual))
            && self.given.is_none_or(|given| has_all(given, self.predicted));
        let named = can_be_named.then_some(Meaning::Named);
        let mut coded = self.codings(are_labels);
        if let Some(given) = self.given {
            if !are_labels && given.count() == self.predicted.count() {
                let is_positional = self.predicted.matches(&Classes::numbered(given.count()));
                let (codes, classes) = (self.predicted.clone(), given.clone());
                let in_order = Meaning::Coded { codes, classes };
                return Ok(named.filter(|_| !is_positional).or(Some(in_order)));
            }
            if coded.len() + usize::from(can_be_named) < 2 {
                return Ok(named.or(coded.pop()));
            }
        }
        if coded.is_empty() && (named.is_none() || !self.could_be_positions()) {
            return Ok(named);
        }

        let evidence = ClassEvidence::of(self.predictions, self.truth, self.actual.count());
        let support = |meaning: &Meaning| evidence.support(&self.pairing(meaning));
        if support(&Meaning::Named).is_nan() {
            // What is not a probability is refused later, with its place.
            return Ok(named.or(coded.pop()));
        }
        let has_codings = !coded.is_empty();
        let is_spelled = can_be_named && has_all(self.given.unwrap_or(self.actual), self.predicted);
        let best = |meanings: Vec<Meaning>| {
            meanings.into_iter().reduce(|a, b| if support(&b) > support(&a) { b } else { a })
        };
        let by_name = self.pairing(&Meaning::Named);
        let meaning = match is_spelled {
            true => best(coded).filter(|coded| evidence.prefers(&self.pairing(coded), &by_name)),
            false => {
                let named = named.filter(|_| by_name.iter().any(Option::is_some));
                best(named.into_iter().chain(coded).collect())
            }
        };
        let meaning = meaning.unwrap_or(Meaning::Named);
        let pairing = self.pairing(&meaning);
        let is_doubtful = match meaning {
            _ if self.given.is_some() => false,
            Meaning::Named if is_spelled => evidence.has_a_swap(&pairing, ODDS_AGAINST_NAMES),
            Meaning::Named if are_labels && !has_codings => {
                evidence.has_a_swap(&pairing, ODDS_AGAINST_A_GUESS)
            }
            _ => support(&meaning) <= 0.0 || evidence.has_a_swap(&pairing, ODDS_AGAINST_A_GUESS),
        };
        if is_doubtful {
            bail!(self.doubt(&meaning, &evidence));
        }
        if let Meaning::Coded { codes, classes } = &meaning {
            let (codes, classes) = (listed(codes.names()), listed(classes.names()));
            notes.push(format!("took the predicted classes {codes} for {classes}"));
        }
        Ok(Some(meaning))
    }

    /// The ways in which the predicted classes can be positions: from 0, or from 1 as in R, and
    /// among classes sorted by value, or as text as scikit-learn sorts strings.
    fn codings(&self, are_labels: bool) -> Vec<Meaning> {
        let mut orders = vec![self.given.unwrap_or(self.actual).clone()];
        let count = orders[0].count();
        if self.given.is_none() && !self.actual.names().is_sorted() {
            let mut names = self.actual.names().to_vec();
            names.sort();
            orders.push(Classes::named(names));
        }
        let mut meanings = Vec::new();
        for first in [0, 1] {
            let codes = Classes::named((first..first + count).map(|c| c.to_string()).collect());
            let fits = (are_labels || count == self.predicted.count())
                && self.predicted.names().iter().all(|name| codes.position(name).is_some());
            let others = orders.iter().filter(|order| fits && !order.matches(&codes));
            meanings.extend(
                others.map(|order| Meaning::Coded { codes: codes.clone(), classes: order.clone() }),
            );
        }
        meanings
    }

    /// Whether they may be positions in an order, or among classes, that the target does not show.
    fn could_be_positions(&self) -> bool {
        let most = 2 * self.predicted.count().max(self.actual.count());
        let is_small = |name: &String| Classes::plain(name).parse().is_ok_and(|n: usize| n <= most);
        self.predicted.names().iter().all(is_small)
    }

    fn pairing(&self, meaning: &Meaning) -> Vec<Option<usize>> {
        let classes = self.actual.names().iter();
        classes.map(|class| meaning.predicted_for(class, self.predicted)).collect()
    }

    fn doubt(&self, meaning: &Meaning, evidence: &ClassEvidence) -> String {
        let taken = match meaning {
            Meaning::Named => "the target's classes of those names".into(),
            Meaning::Coded { classes, .. } => listed(classes.names()),
        };
        let hint = evidence.likeliest().map(|classes| self.hint(&classes)).unwrap_or_default();
        format!(
            "the predictions do not bear out that their classes {} mean {taken}; list all the \
             classes in the members' order with {}{hint}",
            listed(self.predicted.names()),
            self.spelling.name("classes"),
        )
    }

    /// Names the target's class, if any, that each predicted one fits.
    fn hint(&self, fitting: &[Option<usize>]) -> String {
        let names = || fitting.iter().map(|&class| Some(self.actual.names()[class?].clone()));
        if let Some(names) = names().collect::<Option<Vec<_>>>() {
            return format!(": they fit {}", self.spelling.list("classes", &names));
        }
        let first = names().take(12).map(|name| name.as_deref().map_or("?".into(), quoted));
        format!(": they fit {}, where the target lacks each ?", Vec::from_iter(first).join(", "))
    }
}
