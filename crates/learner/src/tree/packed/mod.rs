//! Trees in few bytes, exactly. `docs/model-file.md` gives the layout.
//!
//! Each function here both writes and reads (see [`Coder`]): a reader has `None` or nothing to give.
//! Every node, level and value costs at least a bit, so memory grows only with the bytes.

mod coder;
mod reals;

use std::collections::BTreeMap;

use secateur_core::tree::{Leaf, Levels, Node, Side, Split, Test, Tree, TreeSum, Unfolded};

use self::coder::{Coder, Decoder, Encoder, Field, Odds};
use self::reals::Reals;
use super::{Boosters, Trees};
use crate::Error;
use crate::stored::ensure;

pub(crate) fn write_trees(block: &Trees, out: &mut Vec<u8>) -> Result<(), Error> {
    let mut encoder = Encoder::new(out);
    trees(&mut encoder, block.members.len(), Some(block)).map(|_| encoder.finish())
}

pub(crate) fn read_trees(bytes: &mut &[u8], count: usize) -> Result<Trees, Error> {
    trees(&mut Decoder::new(bytes)?, count, None)
}

pub(crate) fn write_boosters(block: &Boosters, out: &mut Vec<u8>) -> Result<(), Error> {
    let mut encoder = Encoder::new(out);
    boosters(&mut encoder, block.members.len(), &block.members).map(|_| encoder.finish())
}

pub(crate) fn read_boosters(bytes: &mut &[u8], count: usize) -> Result<Vec<TreeSum>, Error> {
    boosters(&mut Decoder::new(bytes)?, count, &[])
}

fn trees(coder: &mut impl Coder, count: usize, block: Option<&Trees>) -> Result<Trees, Error> {
    let given = block.map_or(&[][..], |block| &block.members);
    let smoothing = f64::from_bits(coder.bits(64, block.map_or(0, |b| b.smoothing.to_bits()))?);
    ensure((0.0..1.0).contains(&smoothing), "the smoothing is out of range")?;
    let mut packer = Packer::new(coder, given.iter())?;
    // Leaves repeat the training targets, or simple fractions.
    let mut values = Vec::from_iter(given.iter().flat_map(values));
    values.sort_unstable_by(f64::total_cmp);
    values.dedup_by_key(|value| value.to_bits());
    packer.listed_values = Some(Reals::default().list(coder, &values)?);
    let members = (0..count).map(|at| packer.tree(coder, given.get(at)));
    Ok(Trees { members: members.collect::<Result<_, _>>()?, smoothing })
}

fn boosters(
    coder: &mut impl Coder,
    count: usize,
    given: &[TreeSum],
) -> Result<Vec<TreeSum>, Error> {
    let mut packer = Packer::new(coder, given.iter().flat_map(|sum| &sum.trees))?;
    let mut bases = Reals::default();
    let member = |at| {
        let (base, trees) =
            given.get(at).map_or((&[][..], &[][..]), |sum: &TreeSum| (&sum.base, &sum.trees));
        let base = bases.list(coder, base)?;
        packer.outputs = base.len() as u32;
        let trees = (0..coder.lone(trees.len() as u32)? as usize)
            .map(|at| packer.tree(coder, trees.get(at)));
        Ok(TreeSum { base, trees: trees.collect::<Result<_, _>>()? })
    };
    (0..count).map(member).collect()
}

fn values(tree: &Tree) -> impl Iterator<Item = f64> {
    tree.leaves().flat_map(Leaf::values).map(|&(_, value)| value)
}

/// The distinct tests of one input, which splits refer to by position.
#[derive(Default)]
struct Tests {
    input: u32,
    thresholds: Vec<f64>,
    sets: Vec<Levels>,
    positions: Field,
    /// For each quarter of the tests, since missing cells mostly follow the heavier side.
    missing_low: [Odds; 4],
}

impl Tests {
    fn position(&self, test: &Test) -> usize {
        match test {
            Test::AtMost(most) => self.thresholds.partition_point(|x| x.total_cmp(most).is_lt()),
            Test::Among(set) => self.thresholds.len() + self.sets.partition_point(|x| x < set),
        }
    }

    fn split(&mut self, coder: &mut impl Coder, given: Option<&Split>) -> Result<Split, Error> {
        let at = given.map_or(0, |split| self.position(&split.test));
        let at = coder.number(&mut self.positions, at as u32)? as usize;
        let count = self.thresholds.len() + self.sets.len();
        ensure(at < count, "a split has an unknown test")?;
        let test = match self.thresholds.get(at) {
            Some(&threshold) => Test::AtMost(threshold),
            None => Test::Among(self.sets[at - self.thresholds.len()].clone()),
        };
        let is_low = given.is_some_and(|split| split.missing == Side::Low);
        let is_low = coder.flag(&mut self.missing_low[4 * at / count], is_low)?;
        Ok(Split { input: self.input, test, missing: if is_low { Side::Low } else { Side::High } })
    }
}

/// Ascending numbers, by their count and their gaps.
fn ascending(coder: &mut impl Coder, given: &[u32]) -> Result<Vec<u32>, Error> {
    let (count, mut least) = (coder.lone(given.len() as u32)?, 0u32);
    let next = |at: usize| {
        let gap = coder.lone(given.get(at).map_or(0, |number| number - least))?;
        let number = least.checked_add(gap).ok_or(Error::Damaged("a number is too large"))?;
        least = number.saturating_add(1);
        Ok(number)
    };
    (0..count as usize).map(next).collect()
}

/// What the trees of a block share.
#[derive(Default)]
struct Packer {
    tests: Vec<Tests>,
    inputs: Field,
    more_values: Field,
    /// A booster's outputs, or 0. Its trees take the outputs in turn, so each is told from the last.
    outputs: u32,
    last_output: u32,
    /// For a tree's first value, and for the others.
    output_steps: [Field; 2],
    /// If there is such a list, values are positions in it.
    listed_values: Option<Vec<f64>>,
    positions: Field,
    values: Reals,
}

impl Packer {
    /// Codes the tests of all the trees.
    fn new<'t>(
        coder: &mut impl Coder,
        trees: impl Iterator<Item = &'t Tree>,
    ) -> Result<Self, Error> {
        let mut given = BTreeMap::<u32, (Vec<f64>, Vec<&Levels>)>::new();
        for split in trees.flat_map(Tree::splits) {
            let (thresholds, sets) = given.entry(split.input).or_default();
            match &split.test {
                Test::AtMost(threshold) => thresholds.push(*threshold),
                Test::Among(set) => sets.push(set),
            }
        }
        let (mut tests, mut reals) = (Vec::new(), Reals::default());
        for input in ascending(coder, &Vec::from_iter(given.keys().copied()))? {
            let (mut thresholds, mut sets) = given.remove(&input).unwrap_or_default();
            thresholds.sort_unstable_by(f64::total_cmp);
            thresholds.dedup_by_key(|threshold| threshold.to_bits());
            sets.sort_unstable();
            sets.dedup();
            let thresholds = reals.list(coder, &thresholds)?;
            let sets = (0..coder.lone(sets.len() as u32)? as usize).map(|at| {
                ascending(coder, sets.get(at).map_or(&[], |set| set.codes())).map(Levels::from_iter)
            });
            let sets = sets.collect::<Result<_, _>>()?;
            tests.push(Tests { input, thresholds, sets, ..Tests::default() });
        }
        Ok(Self { tests, ..Self::default() })
    }

    /// Codes the nodes breadth first.
    fn tree(&mut self, coder: &mut impl Coder, given: Option<&Tree>) -> Result<Tree, Error> {
        if self.listed_values.is_none() {
            self.values.begin(coder, given.into_iter().flat_map(values))?;
        }
        let mut is_first = true;
        Tree::unfold(0, |at: u32| {
            let (split, children, leaf) = match given.map(|tree| &tree.nodes()[at as usize]) {
                Some(Node::Split { split, children }) => (Some(split), *children, &[][..]),
                Some(Node::Leaf(leaf)) => (None, [0; 2], leaf.values()),
                None => (None, [0; 2], &[][..]),
            };
            if !coder.bit(split.is_some())? {
                return self.leaf(coder, leaf, std::mem::take(&mut is_first)).map(Unfolded::Leaf);
            }
            let at = split.map_or(0, |split| self.tests.partition_point(|t| t.input < split.input));
            let at = coder.number(&mut self.inputs, at as u32)? as usize;
            let tests = self.tests.get_mut(at).ok_or(Error::Damaged("a split has no tests"))?;
            Ok(Unfolded::Split(tests.split(coder, split)?, children))
        })
    }

    fn leaf(
        &mut self,
        coder: &mut impl Coder,
        given: &[(u32, f64)],
        is_first: bool,
    ) -> Result<Leaf, Error> {
        // One value is the usual case, so it has the shortest code.
        let swapped = |count: u32| if count < 2 { 1 - count } else { count };
        let count = swapped(coder.number(&mut self.more_values, swapped(given.len() as u32))?);
        let mut value = |at: usize| {
            let (output, value) = given.get(at).copied().unwrap_or_default();
            if at > 0 {
                // The node's own bit pays for the first.
                coder.bit(false)?;
            }
            Ok((self.output(coder, output, is_first && at == 0)?, self.value(coder, value)?))
        };
        match count {
            1 => value(0).map(|one| Leaf::new(&[one])),
            _ => (0..count as usize)
                .map(value)
                .collect::<Result<Vec<_>, _>>()
                .map(|all| Leaf::new(&all)),
        }
    }

    fn output(
        &mut self,
        coder: &mut impl Coder,
        output: u32,
        is_first: bool,
    ) -> Result<u32, Error> {
        let steps = &mut self.output_steps[usize::from(!is_first)];
        if self.outputs == 0 {
            return coder.number(steps, output);
        }
        let [outputs, last] = [self.outputs, self.last_output].map(i64::from);
        let step = coder.number(steps, (i64::from(output) - last).rem_euclid(outputs) as u32)?;
        self.last_output = ((last + i64::from(step)) % outputs) as u32;
        Ok(self.last_output)
    }

    fn value(&mut self, coder: &mut impl Coder, value: f64) -> Result<f64, Error> {
        let Some(listed) = &self.listed_values else {
            return self.values.next(coder, value);
        };
        // From the top, where the frequency 1 of a pure leaf is.
        let above = listed.len() - listed.partition_point(|x| x.total_cmp(&value).is_le());
        let above = coder.number(&mut self.positions, above as u32)?;
        listed.iter().nth_back(above as usize).copied().ok_or(Error::Damaged("a leaf has no value"))
    }
}
