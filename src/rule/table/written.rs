//! A table or a tree as its file has it, and running one that is too large to compile.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use sha2::{Digest, Sha256};

use super::compile::compile;
use super::diagram::Diagram;
use super::effort::WorkLimit;
use super::matcher::RowMatcher;
use super::transitions::TransitionTable;
use crate::rule::neighbourhood::{CENTRE, Neighbourhood};
use crate::{Error, Result};

/// The base-2 logarithm of the number of outcomes that are remembered.
const SLOT_BITS: u32 = 18;

/// What a block that is not remembered costs without a search, in the units of [`RowMatcher::cost`].
const MISS: usize = 4;

/// Once such blocks have cost this much, compiling the whole table is worth a try.
const WORTH_COMPILING: usize = 1 << 23;

/// `None` for a diagram that passed the limits of its effort.
pub fn if_within_limits(diagram: Result<Diagram>) -> Result<Option<Diagram>> {
    match diagram {
        Err(Error::Limit(_)) => Ok(None),
        other => other.map(Some),
    }
}

pub enum Written {
    Table(RowMatcher),
    /// A diagram that reads its places in the file's order.
    Tree(Diagram),
}

/// A rule that works out each transition when it is first met.
pub struct Lazy {
    written: Written,
    /// Outcomes, which threads share without a lock: an entry is one word, and holds all of its
    /// block that the slot's number does not tell.
    slots: Box<[AtomicU64]>,
    /// What the blocks that were not remembered have cost so far.
    spent: AtomicUsize,
    diagram: OnceLock<Option<Diagram>>,
}

impl Lazy {
    pub fn new(written: Written) -> Self {
        let slots = (0..1 << SLOT_BITS).map(|_| AtomicU64::new(0)).collect();
        Self {
            written,
            slots,
            spent: AtomicUsize::new(0),
            diagram: OnceLock::new(),
        }
    }

    /// The next state of a block's centre. A block with a cell in no state gives 0.
    #[inline]
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        let mut neighbours = [0; 8];
        neighbours[..CENTRE].copy_from_slice(&block[..CENTRE]);
        neighbours[CENTRE..].copy_from_slice(&block[CENTRE + 1..]);
        // Each step can be undone, so the hash and the centre stand for the block.
        let centre = u64::from(block[CENTRE]);
        let hash = u64::from_le_bytes(neighbours).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (hash ^ hash >> 32 ^ centre).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let slot = &self.slots[(hash >> (64 - SLOT_BITS)) as usize];
        let key = hash << SLOT_BITS | 1 << 16 | centre << 8;
        let entry = slot.load(Relaxed);
        if entry & !0xff == key {
            return entry as u8;
        }
        let state = self.work_out(block);
        slot.store(key | u64::from(state), Relaxed);
        state
    }

    #[inline(never)]
    fn work_out(&self, block: [u8; 9]) -> u8 {
        if block
            .iter()
            .any(|&state| usize::from(state) >= self.states())
        {
            return 0;
        }
        if let Some(diagram) = self.diagram_if_worthwhile() {
            return diagram.next_state(block);
        }
        let (state, cost) = match &self.written {
            Written::Table(matcher) => match matcher.simplest(block) {
                simplest if simplest == block => (matcher.next_state(block), matcher.cost()),
                simplest => (self.next_state(simplest), MISS),
            },
            Written::Tree(tree) => (tree.next_state(block), MISS),
        };
        // Once the count has passed its threshold it is left alone, to spare contention.
        if self.spent.load(Relaxed) < WORTH_COMPILING {
            self.spent.fetch_add(cost, Relaxed);
        }
        state
    }

    /// The [diagram](Self::diagram), once running without it has cost enough.
    pub fn diagram_if_worthwhile(&self) -> Option<&Diagram> {
        (self.spent.load(Relaxed) >= WORTH_COMPILING)
            .then(|| self.diagram())
            .flatten()
    }

    pub fn states(&self) -> usize {
        match &self.written {
            Written::Table(matcher) => matcher.table.states,
            Written::Tree(tree) => tree.states(),
        }
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        match &self.written {
            Written::Table(matcher) => matcher.table.neighbourhood,
            Written::Tree(tree) => tree.neighbourhood(),
        }
    }

    /// Whether the table's symmetries make it isotropic.
    pub fn is_declared_isotropic(&self) -> bool {
        matches!(&self.written, Written::Table(RowMatcher { table, .. })
            if table.symmetry.is_isotropic(table.neighbourhood))
    }

    /// The whole rule's diagram, if the utmost effort gives it. The first call can take seconds.
    pub fn diagram(&self) -> Option<&Diagram> {
        let effort = &mut WorkLimit::uninterruptible();
        let compile = || match &self.written {
            Written::Table(matcher) => compile(&matcher.table, effort).ok(),
            Written::Tree(tree) => tree.clone().sorted(effort).ok(),
        };
        self.diagram.get_or_init(compile).as_ref()
    }

    /// Whether the two differ at most in comments, layout and names of variables.
    pub fn is_written_as(&self, other: &Self) -> bool {
        match (&self.written, &other.written) {
            (Written::Table(own), Written::Table(other)) => own.table == other.table,
            (Written::Tree(own), Written::Tree(other)) => own == other,
            _ => false,
        }
    }

    /// A hash of what is written, which is the same for rules that are written alike.
    pub fn digest(&self) -> String {
        match &self.written {
            Written::Table(matcher) => digest(&matcher.table),
            Written::Tree(tree) => tree.digest(),
        }
    }
}

/// Checkpoints store this, so it must not change.
fn digest(table: &TransitionTable) -> String {
    let (columns, mut hasher) = (1 + table.neighbourhood.neighbours().len(), Sha256::new());
    let mut add = |bytes: &[u8]| {
        hasher.update((bytes.len() as u32).to_le_bytes());
        hasher.update(bytes);
    };
    let symmetry = table.symmetry.name(table.neighbourhood);
    add(format!(
        "{} {} {symmetry} {}",
        table.states,
        table.neighbourhood,
        table.sets.len()
    )
    .as_bytes());
    table
        .sets
        .iter()
        .for_each(|set| add(&set.iter().collect::<Vec<_>>()));
    for transition in &table.list {
        add(transition.entries.inputs.map(u32::to_le_bytes)[..columns].as_flattened());
        add(&[transition.entries.output, transition.ties.len() as u8]);
        for tie in &transition.ties {
            add(&(tie.inputs << 1 | u16::from(tie.is_output)).to_le_bytes());
            add(&tie.states);
        }
    }
    format!("{:x}", hasher.finalize())
}
