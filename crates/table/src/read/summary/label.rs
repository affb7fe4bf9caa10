//! The words with which people mark a summary row.

use std::collections::HashMap;
use std::sync::LazyLock;

/// What a summary row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Statistic {
    Sum,
    Mean,
    Median,
    Least,
    Most,
    Deviation,
    Count,
}

const WORDS: [(Statistic, &str); 7] = [
    (
        Statistic::Sum,
        "total totals subtotal subtotals sum sums all overall summe gesamt insgesamt gesamtergebnis \
         zwischensumme ergebnis somme totaux suma soma totale totaal totalt summa razem итого всего \
         合计 合計 总计 總計 総計 小计 小計 합계",
    ),
    (
        Statistic::Mean,
        "mean means average averages avg mittelwert durchschnitt moyenne media média promedio \
         gemiddelde среднее 平均 平均值 평균",
    ),
    (Statistic::Median, "median médiane mediana"),
    (Statistic::Least, "min minimum"),
    (Statistic::Most, "max maximum"),
    (Statistic::Deviation, "sd std stdev stddev deviation"),
    (Statistic::Count, "count n anzahl"),
];

static STATISTICS: LazyLock<HashMap<&str, Statistic>> = LazyLock::new(|| {
    WORDS.iter().flat_map(|&(kind, words)| words.split(' ').map(move |word| (word, kind))).collect()
});

/// A cell such as `Total`, `Mean rank` or `Lyon total`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub statistic: Statistic,
    /// Whether it is a word that seldom means anything else, unlike `Media` or `Sum of us`.
    is_bare: bool,
    /// Whether it is also a grade, between `poor` and `good`.
    pub is_grade: bool,
}

/// Whether a cell is just the name of a total, a mean, a median or a deviation, in one of a dozen
/// languages: `Grand total` and `Mittelwert` are, and `Lyon total` and `Max` are not.
pub fn is_summary_label(cell: &str) -> bool {
    use Statistic::{Deviation, Mean, Median, Sum};
    Label::of(cell).is_some_and(|label| {
        label.is_bare && matches!(label.statistic, Sum | Mean | Median | Deviation)
    })
}

impl Label {
    pub fn of(cell: &str) -> Option<Self> {
        if cell.len() > 60 || !cell.contains(char::is_alphabetic) {
            return None;
        }
        let words = || cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let ends = [words().next()?, words().next_back()?];
        let (statistic, word) = ends.into_iter().find_map(|word| {
            let word = word.chars().all(char::is_alphabetic).then(|| word.to_lowercase())?;
            Some((*STATISTICS.get(word.as_str())?, word))
        })?;
        let others = ["grand", "sub", "overall", "rank", "ranks", "row", "value", "values"];
        let stands_alone =
            words().filter(|w| !others.iter().any(|o| o.eq_ignore_ascii_case(w))).count() <= 1;
        let is_common = ["all", "media", "soma", "ergebnis"].contains(&word.as_str());
        let is_grade = cell.eq_ignore_ascii_case("average");
        Some(Self { is_grade, statistic, is_bare: stands_alone && !is_common })
    }

    /// Whether it speaks of a summary by itself, as `Total` does and `Max` does not.
    pub fn is_plain(self) -> bool {
        self.is_bare && self.statistic.is_usual()
    }
}

impl Statistic {
    /// Whether a table often has such a row without any other summary.
    pub fn is_usual(self) -> bool {
        matches!(self, Self::Sum | Self::Mean)
    }
}
