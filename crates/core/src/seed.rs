//! Seeds that depend on what is being done, never on the order in which it is done.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A seed from which unrelated ones are derived, by name or by position.
///
/// ```
/// use secateur_core::Seed;
///
/// let servo = Seed::new(1).with("servo");
/// assert_ne!(servo.index(0).get(), servo.index(1).get());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(u64);

impl From<u64> for Seed {
    fn from(seed: u64) -> Self {
        Seed(seed)
    }
}

impl Seed {
    /// Starts from the user's seed.
    pub fn new(seed: u64) -> Self {
        Seed(seed)
    }

    /// The seed of the part called `label`.
    #[must_use]
    pub fn with(self, label: &str) -> Self {
        let marked = self.mix(!(label.len() as u64));
        label.bytes().fold(marked, |seed, byte| seed.mix(byte.into()))
    }

    /// The seed of the part at `position`.
    #[must_use]
    pub fn index(self, position: usize) -> Self {
        self.mix(position as u64)
    }

    /// The seed as a number.
    pub fn get(self) -> u64 {
        self.0
    }

    /// The stream of random numbers that the seed stands for.
    pub fn rng(self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.0)
    }

    fn mix(self, word: u64) -> Self {
        Seed(scramble(scramble(self.0) ^ word))
    }
}

/// One step of SplitMix64.
fn scramble(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
