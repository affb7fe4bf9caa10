//! A pool as bytes. `docs/learners.md` gives the layout.

use crate::network::{Network, Networks, Scale, Scaling, Shape};
use crate::tree::{Node, Tree, Trees};
use crate::{Block, Error, Pool};

/// The layout of one block.
const BLOCK: u32 = 1;
/// The layout of several: their number, and then each in the first layout.
const BLOCKS: u32 = 2;
const NETWORKS: u32 = 0;
const TREES: u32 = 1;
/// Stands where a split has its input.
const LEAF: u32 = u32::MAX;

impl Pool {
    /// Everything that prediction needs, exactly, in a layout that every later release reads.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut out = Writer(Vec::new());
        if self.blocks().len() > 1 {
            out.words([BLOCKS, self.blocks().len() as u32]);
        }
        for block in self.blocks() {
            let [inputs, classes, members] =
                [self.inputs(), self.classes().unwrap_or(0), block.members()].map(|n| n as u32);
            if let Some(networks) = block.downcast() {
                out.words([BLOCK, NETWORKS, inputs, classes, members]);
                out.networks(networks);
            } else {
                let trees: &Trees = block.downcast().ok_or(Error::NotStorable)?;
                out.words([BLOCK, TREES, inputs, classes, members]);
                trees.members.iter().for_each(|tree| out.tree(tree));
            }
        }
        Ok(out.0)
    }

    /// The inverse of [`Self::to_bytes`]. Any bytes are safe: memory grows only with their length.
    pub fn from_bytes(bytes: &[u8]) -> Result<Pool, Error> {
        let mut reader = Reader(bytes);
        let blocks = match Reader(bytes).word()? {
            0 => return Err(Error::Damaged("there is no layout 0")),
            BLOCK => 1,
            BLOCKS => reader.word().and_then(|_| reader.count())?,
            newer => return Err(Error::NewerLayout(newer)),
        };
        let mut pool = reader.block()?;
        for _ in 1..blocks {
            pool.append(reader.block()?)?;
        }
        ensure(reader.0.is_empty(), "bytes follow the last member")?;
        Ok(pool)
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn word(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    fn words<const N: usize>(&mut self, words: [u32; N]) {
        words.into_iter().for_each(|word| self.word(word));
    }

    fn number(&mut self, number: f64) {
        self.0.extend(number.to_le_bytes());
    }

    fn networks(&mut self, networks: &Networks) {
        self.word(networks.shape.hidden as u32);
        for scale in networks.scaling.inputs.iter().chain([&networks.scaling.target]) {
            self.number(scale.mean);
            self.number(scale.deviation);
        }
        for weight in networks.members.iter().flat_map(|member| &member.weights) {
            self.word(weight.to_bits());
        }
    }

    fn tree(&mut self, tree: &Tree) {
        self.word(tree.nodes.len() as u32);
        for node in &tree.nodes {
            match *node {
                Node::Split { input, threshold, .. } => {
                    self.word(input);
                    self.number(threshold);
                }
                Node::Leaf(_) => self.word(LEAF),
            }
        }
        tree.leaves.iter().for_each(|&value| self.number(value));
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(Error::Damaged("they end early"))?;
        self.0 = rest;
        Ok(*taken)
    }

    fn word(&mut self) -> Result<u32, Error> {
        self.take().map(u32::from_le_bytes)
    }

    fn count(&mut self) -> Result<usize, Error> {
        self.word().map(|word| word as usize)
    }

    fn number(&mut self) -> Result<f64, Error> {
        let number = f64::from_le_bytes(self.take()?);
        ensure(number.is_finite(), "a number is not finite").map(|()| number)
    }

    /// Grows as it reads, so that a false count cannot reserve memory.
    fn many<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        (0..count).map(|_| read(self)).collect()
    }

    fn block(&mut self) -> Result<Pool, Error> {
        ensure(self.word()? == BLOCK, "a block has an unknown layout")?;
        let (kind, inputs) = (self.word()?, self.count()?);
        let classes = Some(self.count()?).filter(|&classes| classes != 0);
        let count = self.count()?;
        ensure(classes != Some(1), "there is one class")?;
        let block: Box<dyn Block> = match kind {
            NETWORKS => Box::new(self.networks(inputs, classes, count)?),
            TREES => Box::new(Trees { members: self.many(count, |r| r.tree(inputs, classes))? }),
            _ => return Err(Error::Damaged("the kind of member is unknown")),
        };
        Ok(Pool::new(inputs, classes, block))
    }

    fn scale(&mut self) -> Result<Scale, Error> {
        Ok(Scale { mean: self.number()?, deviation: self.number()? })
    }

    fn networks(
        &mut self,
        inputs: usize,
        classes: Option<usize>,
        count: usize,
    ) -> Result<Networks, Error> {
        let shape = Shape { inputs, hidden: self.count()?, classes };
        ensure((1..=10_000).contains(&shape.hidden), "the number of hidden units is out of range")?;
        let scaling = Scaling { inputs: self.many(inputs, Self::scale)?, target: self.scale()? };
        let weight = |reader: &mut Self| {
            let weight = f32::from_bits(reader.word()?);
            ensure(weight.is_finite(), "a weight is not finite").map(|()| weight)
        };
        let members = self.many(count, |reader| {
            Ok(Network { weights: reader.many(shape.weights(), weight)?, convergence: None })
        })?;
        Ok(Networks { shape, scaling, members })
    }

    /// The nodes are breadth first, so their order alone says where each split's children are.
    fn tree(&mut self, inputs: usize, classes: Option<usize>) -> Result<Tree, Error> {
        let count = self.count()?;
        let (mut splits, mut leaves) = (0u32, 0u32);
        let nodes = self.many(count, |reader| {
            ensure(leaves <= splits, "a node has no parent")?;
            match reader.word()? {
                LEAF => {
                    leaves += 1;
                    Ok(Node::Leaf(leaves - 1))
                }
                input => {
                    ensure((input as usize) < inputs, "a split is on an unknown input")?;
                    splits += 1;
                    Ok(Node::Split { input, threshold: reader.number()?, low: 2 * splits - 1 })
                }
            }
        })?;
        ensure(leaves == splits + 1, "a split has no children")?;
        let leaves = self.many(leaves as usize * classes.unwrap_or(1), Self::number)?;
        Ok(Tree { nodes, leaves })
    }
}

fn ensure(sound: bool, fault: &'static str) -> Result<(), Error> {
    if sound { Ok(()) } else { Err(Error::Damaged(fault)) }
}
