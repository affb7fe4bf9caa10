//! A pool as bytes. `docs/model-file.md` gives the layout.

mod robust;

use secateur_core::tree::{Leaf, Node, Side, Split, Test, Tree};

use crate::network::{Network, Networks, Scale, Scaling, Shape};
use crate::robust::RobustNetworks;
use crate::tree::{Trees, packed};
use crate::{Block, Error, Pool, Teams};

/// The layout of one block.
const BLOCK: u32 = 1;
/// The layout of several: their number, and then each in the first layout.
const BLOCKS: u32 = 2;

const NETWORKS: u32 = 0;
/// Trees as release 0.1 wrote them.
const PLAIN_TREES: u32 = 1;
const TREES: u32 = 2;
const BOOSTERS: u32 = 3;
const ROBUST_NETWORKS: u32 = 4;
const TEAMS: u32 = 5;
/// Stands where a plain tree's split has its input.
const LEAF: u32 = u32::MAX;

impl Pool {
    /// Everything that prediction needs, exactly, in a layout that every later release reads.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut out = Writer(Vec::new());
        // Release 0.1 reads a lone block of networks. Of anything else it is to say that it is newer.
        let is_networks = |block: &dyn Block| block.downcast::<Networks>().is_some();
        if self.blocks().len() > 1 || !self.blocks().all(is_networks) {
            out.words([BLOCKS, self.blocks().len() as u32]);
        }
        for block in self.blocks() {
            let [inputs, classes, members] =
                [self.inputs(), self.classes().unwrap_or(0), block.members()].map(|n| n as u32);
            let head = |kind| [BLOCK, kind, inputs, classes, members];
            if let Some(networks) = block.downcast() {
                out.words(head(NETWORKS));
                out.networks(networks);
            } else if let Some(trees) = block.downcast() {
                out.words(head(TREES));
                packed::write_trees(trees, &mut out.0)?;
            } else if let Some(boosters) = block.downcast() {
                out.words(head(BOOSTERS));
                packed::write_boosters(boosters, &mut out.0)?;
            } else if let Some(RobustNetworks(networks)) = block.downcast() {
                out.words(head(ROBUST_NETWORKS));
                networks.iter().for_each(|network| out.robust_network(network));
            } else if let Some(Teams(teams)) = block.downcast() {
                out.words(head(TEAMS));
                for models in teams {
                    out.0.extend(models.to_bytes()?);
                }
            } else {
                return Err(Error::NotStorable);
            }
        }
        Ok(out.0)
    }

    /// The inverse of [`Self::to_bytes`]. Any bytes are safe: memory grows only with their length.
    pub fn from_bytes(bytes: &[u8]) -> Result<Pool, Error> {
        let mut reader = Reader(bytes);
        let pool = reader.pool(true)?;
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

    /// A team holds no teams, which bounds the recursion.
    fn pool(&mut self, may_hold_teams: bool) -> Result<Pool, Error> {
        let blocks = match Reader(self.0).word()? {
            0 => return Err(Error::Damaged("there is no layout 0")),
            BLOCK => 1,
            BLOCKS => self.word().and_then(|_| self.count())?,
            newer => return Err(Error::NewerLayout(newer)),
        };
        let mut pool = self.block(may_hold_teams)?;
        for _ in 1..blocks {
            pool.append(self.block(may_hold_teams)?)?;
        }
        Ok(pool)
    }

    fn block(&mut self, may_be_teams: bool) -> Result<Pool, Error> {
        ensure(self.word()? == BLOCK, "a block has an unknown layout")?;
        let (kind, inputs) = (self.word()?, self.count()?);
        let classes = Some(self.count()?).filter(|&classes| classes != 0);
        let count = self.count()?;
        ensure(
            classes.is_none_or(|count| (2..=100_000).contains(&count)),
            "the number of classes is out of range",
        )?;
        let block: Box<dyn Block> = match kind {
            NETWORKS => Box::new(self.networks(inputs, classes, count)?),
            PLAIN_TREES => {
                let members = self.many(count, |reader| reader.plain_tree(classes))?;
                Box::new(checked(Trees { members, smoothing: 0.0 }, inputs, classes)?)
            }
            TREES => Box::new(checked(packed::read_trees(&mut self.0, count)?, inputs, classes)?),
            BOOSTERS => {
                let pool =
                    Pool::of_boosters(inputs, classes, packed::read_boosters(&mut self.0, count)?);
                return pool.map_err(|_| Error::Damaged("a booster does not suit its pool"));
            }
            ROBUST_NETWORKS => Box::new(RobustNetworks(
                self.many(count, |reader| reader.robust_network(inputs, classes))?,
            )),
            TEAMS => {
                ensure(may_be_teams, "a team holds teams")?;
                let teams = self.many(count, |reader| reader.pool(false))?;
                let suits = |team: &Pool| {
                    !team.is_empty() && (team.inputs(), team.classes()) == (inputs, classes)
                };
                ensure(teams.iter().all(suits), "a team does not suit its pool")?;
                Box::new(Teams(teams))
            }
            newer => return Err(Error::NewerKind(newer)),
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
    fn plain_tree(&mut self, classes: Option<usize>) -> Result<Tree, Error> {
        let (count, mut splits) = (self.count()?, 0);
        let mut nodes = self.many(count, |reader| match reader.word()? {
            LEAF => Ok(Node::Leaf(Leaf::new(&[]))),
            input => {
                let split =
                    Split { input, test: Test::AtMost(reader.number()?), missing: Side::High };
                splits += 1;
                Ok(Node::Split { split, children: [2 * splits - 1, 2 * splits] })
            }
        })?;
        for node in nodes.iter_mut().filter(|node| node.children().is_none()) {
            let values = (0..).zip(self.many(classes.unwrap_or(1), Self::number)?);
            *node = Node::Leaf(Leaf::new(&Vec::from_iter(values.filter(|value| value.1 != 0.0))));
        }
        Tree::new(nodes).map_err(|_| Error::Damaged("some nodes do not form a tree"))
    }
}

fn checked(trees: Trees, inputs: usize, classes: Option<usize>) -> Result<Trees, Error> {
    let suits = |tree: &Tree| tree.suits(inputs, classes.unwrap_or(1));
    ensure(trees.members.iter().all(suits), "a tree does not suit its pool").map(|()| trees)
}

pub(crate) fn ensure(sound: bool, fault: &'static str) -> Result<(), Error> {
    if sound { Ok(()) } else { Err(Error::Damaged(fault)) }
}
