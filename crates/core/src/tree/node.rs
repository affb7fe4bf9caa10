//! The parts of a tree.

use std::sync::Arc;

/// A split or a leaf.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// Sends each row to one of two nodes.
    Split {
        /// Which.
        split: Split,
        /// Their positions: on the low side, and on the high side.
        children: [u32; 2],
    },
    /// Ends the walk.
    Leaf(Leaf),
}

impl Node {
    /// The positions of a split's low and high child.
    pub fn children(&self) -> Option<[usize; 2]> {
        match self {
            Self::Split { children, .. } => Some(children.map(|child| child as usize)),
            Self::Leaf(_) => None,
        }
    }
}

/// A side of a split. As a number, it is that child's place among the children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// Where a row goes that passes the test.
    Low,
    /// Where a row goes that fails it.
    High,
}

/// A question about one input.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// The input's position.
    pub input: u32,
    /// What a cell that is there must pass to go low.
    pub test: Test,
    /// Where a missing cell, which is NaN, goes.
    pub missing: Side,
}

/// What sends a cell to the low side.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// It is at most this threshold.
    AtMost(f64),
    /// It is the code of one of these levels.
    Among(Levels),
}

impl Split {
    /// Where a row with this cell goes.
    #[inline]
    pub fn side(&self, cell: f64) -> Side {
        let passes = match &self.test {
            _ if cell.is_nan() => return self.missing,
            Test::AtMost(threshold) => cell <= *threshold,
            Test::Among(levels) => cell >= 0.0 && levels.contains(cell as u32),
        };
        if passes { Side::Low } else { Side::High }
    }
}

/// A set of level codes.
// Behind a thin pointer, so that a test is no larger for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Levels(Arc<Codes>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Codes {
    all: Vec<u32>,
    /// A bit for each code below 64, which spares most sets the search.
    small: u64,
}

impl Levels {
    /// The codes, ascending.
    pub fn codes(&self) -> &[u32] {
        &self.0.all
    }

    /// Whether a code is in the set.
    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        if code < 64 {
            self.0.small >> code & 1 == 1
        } else {
            self.0.all.binary_search(&code).is_ok()
        }
    }
}

impl FromIterator<u32> for Levels {
    fn from_iter<I: IntoIterator<Item = u32>>(codes: I) -> Self {
        let mut codes = Vec::from_iter(codes);
        codes.sort_unstable();
        codes.dedup();
        let small = codes.iter().fold(0, |bits, &code| bits | 1u64.unbounded_shl(code));
        Self(Arc::new(Codes { all: codes, small }))
    }
}

/// What a leaf adds, as pairs of an output and a value. Other outputs get nothing and take no room.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf(Values);

#[derive(Clone, Debug, PartialEq)]
enum Values {
    /// The usual case needs no allocation.
    One((u32, f64)),
    Others(Box<[(u32, f64)]>),
}

impl Leaf {
    /// A leaf that adds to one output.
    pub fn one(output: usize, value: f64) -> Self {
        Self(Values::One((output as u32, value)))
    }

    /// A leaf that adds to any number of outputs.
    pub fn new(values: &[(u32, f64)]) -> Self {
        Self(match values {
            [one] => Values::One(*one),
            _ => Values::Others(values.into()),
        })
    }

    /// Each output that it adds to, with the value.
    #[inline]
    pub fn values(&self) -> &[(u32, f64)] {
        match &self.0 {
            Values::One(one) => std::slice::from_ref(one),
            Values::Others(values) => values,
        }
    }

    /// Adds the values to a score for each output.
    #[inline]
    pub fn add_to(&self, scores: &mut [f64]) {
        self.values().iter().for_each(|&(output, value)| scores[output as usize] += value);
    }
}
