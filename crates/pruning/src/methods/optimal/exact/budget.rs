//! The work limit, counted in nodes so that results repeat.

/// By default, a search may visit the worth of this many nodes of 100 free members.
const DEFAULT_NODES: f64 = 10_000.0;

/// And of this many first nodes, which lets fixing shrink even the largest pool.
const DEFAULT_ROOTS: f64 = 3.0;

/// The work that a search may still do.
#[derive(Clone, Copy)]
pub(super) enum Budget {
    /// Every node counts as one.
    Nodes(usize),
    /// A node counts by its size, so that the search gives up after a similar time on most pools.
    Work(f64),
}

impl Budget {
    pub fn new(max_nodes: Option<usize>, members: usize) -> Self {
        max_nodes.map_or(Self::Work(DEFAULT_NODES.max(DEFAULT_ROOTS * work(members))), Self::Nodes)
    }

    /// Pays for a node with this many free members.
    pub fn spend(&mut self, free: usize) {
        match self {
            Self::Nodes(left) => *left -= 1,
            Self::Work(left) => *left -= work(free),
        }
    }

    pub fn is_spent(self) -> bool {
        match self {
            Self::Nodes(left) => left == 0,
            Self::Work(left) => left <= 0.0,
        }
    }
}

/// The time of a node grows with the cube of its free members, from about 40 of them on.
fn work(free: usize) -> f64 {
    let share = free.max(40) as f64 / 100.0;
    share * share * share
}
