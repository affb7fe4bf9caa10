//! The verdicts that a claim can get, and how they follow from tests.

use secateur_report::Tone;

use crate::reports::across::Standing;

/// From the most favourable to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClaimVerdict {
    Confirmed,
    /// The paper claims no difference, and its method is better.
    Exceeded,
    /// The paper claims no gain, and none is found.
    Consistent,
    Partly,
    DependsOnTest,
    /// The paper leaves a method open, and its readings get different verdicts.
    DependsOnReading,
    /// As many data sets speak for it as against it.
    Mixed,
    /// The interval holds both differences that matter and ones that do not.
    Inconclusive,
    NotConfirmed,
    /// The opposite is significant.
    Contradicted,
    /// The study is too small to show it, or lacks a method or a data set.
    Untested,
}

impl ClaimVerdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Confirmed => "Confirmed",
            Self::Exceeded => "Exceeded",
            Self::Consistent => "Consistent",
            Self::Partly => "Partly confirmed",
            Self::DependsOnTest => "Depends on the test",
            Self::DependsOnReading => "Depends on the reading",
            Self::Mixed => "Mixed",
            Self::Inconclusive => "Inconclusive",
            Self::NotConfirmed => "Not confirmed",
            Self::Contradicted => "Contradicted",
            Self::Untested => "Untested",
        }
    }

    /// The words inside a sentence.
    pub fn phrase(self) -> String {
        self.words().to_lowercase()
    }

    pub fn tone(self) -> Tone {
        match self {
            _ if self.holds() => Tone::Good,
            Self::NotConfirmed | Self::Contradicted => Tone::Bad,
            _ => Tone::Mixed,
        }
    }

    pub fn holds(self) -> bool {
        self <= Self::Consistent
    }

    /// For a claim that is made of every case.
    pub fn of_every(holds: usize, cases: usize) -> Self {
        match holds {
            _ if holds == cases => Self::Confirmed,
            _ if 2 * holds >= cases => Self::Partly,
            _ => Self::NotConfirmed,
        }
    }

    /// For a claim that is made of most cases.
    pub fn of_most(holds: usize, cases: usize) -> Self {
        if 2 * holds > cases { Self::Confirmed } else { Self::NotConfirmed }
    }

    /// For a claim that each data set can clearly support, or clearly go against.
    pub fn of_votes(ayes: usize, noes: usize, datasets: usize) -> Self {
        match (ayes, noes) {
            _ if noes == datasets => Self::Contradicted,
            (1.., _) if ayes == noes => Self::Mixed,
            _ => Self::of_every(ayes, datasets),
        }
    }

    /// For a claim that each test's first method is better.
    pub fn of_wins(standings: &[Standing]) -> Self {
        let any = |standing| standings.contains(&standing);
        match (any(Standing::Better), any(Standing::Undecided), any(Standing::Worse)) {
            (true, false, false) => Self::Confirmed,
            (true, ..) => Self::Partly,
            (false, _, true) => Self::Contradicted,
            (false, _, false) => Self::NotConfirmed,
        }
    }

    /// For a claim that two losses are equivalent, given the interval of the first less the second.
    pub fn of_interval(low: f64, high: f64, margin: f64) -> Self {
        if -margin < low && high < margin {
            Self::Confirmed
        } else if high < -margin {
            Self::Exceeded
        } else if low > margin {
            Self::Contradicted
        } else {
            Self::Inconclusive
        }
    }

    /// For a claim that is made of two methods at once.
    pub fn and(self, other: Self) -> Self {
        if self.holds() == other.holds() { self.min(other) } else { Self::Partly }
    }
}

#[cfg(test)]
mod tests {
    use super::ClaimVerdict::{self, *};
    use super::Standing::{Better, Undecided, Worse};

    #[test]
    fn verdicts_follow_the_tests_either_way() {
        let cases =
            [[Better, Better], [Better, Undecided], [Undecided, Undecided], [Undecided, Worse]];
        assert_eq!(
            cases.map(|case| ClaimVerdict::of_wins(&case)),
            [Confirmed, Partly, NotConfirmed, Contradicted]
        );
    }

    #[test]
    fn equivalence_takes_the_whole_interval() {
        let cases = [(-0.9, 0.9), (-0.5, 1.1), (-3.0, -1.1), (1.1, 3.0), (-2.0, 2.0)];
        let verdicts = cases.map(|(low, high)| ClaimVerdict::of_interval(low, high, 1.0));
        assert_eq!(verdicts, [Confirmed, Inconclusive, Exceeded, Contradicted, Inconclusive]);
    }

    #[test]
    fn as_many_for_as_against_is_mixed() {
        let verdicts = [(4, 0), (3, 1), (2, 2), (1, 1), (1, 2), (0, 0), (0, 4)]
            .map(|(ayes, noes)| ClaimVerdict::of_votes(ayes, noes, 4));
        assert_eq!(
            verdicts,
            [Confirmed, Partly, Mixed, Mixed, NotConfirmed, NotConfirmed, Contradicted]
        );
    }
}
