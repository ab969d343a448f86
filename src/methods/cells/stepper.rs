//! One generation of the cells that are next to a change.

use std::sync::Arc;

use super::chunks::{CellId, Chunks};
use crate::Result;
use crate::memory::{Budget, Charge};
use crate::rule::Stages;

/// The places of a block that matter, if its corners do not and if they do.
const CROSS: [usize; 5] = [1, 3, 4, 5, 7];
const SQUARE: [usize; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

/// The base-2 logarithm of the number of blocks that are remembered.
const MEMO_BITS: u32 = 12;

/// A rule, and the outcomes of recent blocks. One lookup here is quicker than the rule's stages.
struct BlockMemo {
    rule: Arc<Stages>,
    /// The three rows of a block, and its next state. The empty block stays empty.
    memo: Vec<[u32; 4]>,
}

impl BlockMemo {
    /// Each of the `rows` has a byte for each cell, from the west, and any fourth byte.
    #[inline(always)]
    fn next_state<const N: usize>(&mut self, rows: [u32; 3]) -> u8 {
        let outer = if N == CROSS.len() { 0xff00 } else { 0xff_ffff };
        let [above, own, below] = [rows[0] & outer, rows[1] & 0xff_ffff, rows[2] & outer];
        let sum = u64::from(above) + (u64::from(own) << 20) + (u64::from(below) << 40);
        let slot = sum.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - MEMO_BITS);
        let entry = &mut self.memo[slot as usize];
        if (entry[0] ^ above) | (entry[1] ^ own) | (entry[2] ^ below) != 0 {
            *entry = [above, own, below, 0];
            entry[3] = look_up(&self.rule, entry).into();
        }
        entry[3] as u8
    }
}

#[inline(never)]
fn look_up(rule: &Stages, rows: &[u32]) -> u8 {
    let block = std::array::from_fn(|place| rows[place / 3].to_le_bytes()[place % 3]);
    rule.fastest().next_state(block)
}

type Change = (CellId, u8);

pub struct ChangeList {
    pub chunks: Chunks,
    transitions: BlockMemo,
    /// The cells that have just changed, each with its state.
    pub changes: Vec<Change>,
    /// Room for the next changes, in which one may stand several times.
    found: Vec<Change>,
    charge: Charge,
    pub population: u64,
    /// The cells that have been looked up.
    pub lookups: u64,
}

impl ChangeList {
    pub fn new(rule: Arc<Stages>, budget: &Budget) -> Result<Self> {
        let memo = vec![[0; 4]; 1 << MEMO_BITS];
        Ok(Self {
            chunks: Chunks::new(budget.empty_charge())?,
            charge: budget.charge(size_of_val(&*memo))?,
            transitions: BlockMemo { rule, memo },
            changes: Vec::new(),
            found: Vec::new(),
            population: 0,
            lookups: 0,
        })
    }

    /// Gives an empty cell a `state`. It counts as a change unless such cells keep each other still.
    pub fn set(&mut self, cell: CellId, state: u8) -> Result<()> {
        self.chunks.states[cell] = state;
        self.population += 1;
        if !self.transitions.rule.quiet_states.contains(&state) {
            self.make_room(self.changes.len() + 1)?;
            self.changes.push((cell, state));
        }
        Ok(())
    }

    /// Makes both lists long enough for `count` changes.
    #[inline]
    fn make_room(&mut self, count: usize) -> Result<()> {
        if count > self.found.len() {
            let room = count + count / 2;
            let memo = size_of_val(&*self.transitions.memo);
            self.charge.resize(memo + 2 * room * size_of::<Change>())?;
            self.changes.reserve_exact(room - self.changes.len());
            self.found.reserve_exact(room - self.found.len());
            self.found.resize(room, (0, 0));
        }
        Ok(())
    }

    /// Takes one generation. After an error no cell has changed.
    #[inline]
    pub fn step(&mut self) -> Result<()> {
        let count = match self.transitions.rule.has_corners {
            true => self.find_changes(SQUARE),
            false => self.find_changes(CROSS),
        }?;
        self.changes.clear();
        for &(cell, next) in &self.found[..count] {
            let before = std::mem::replace(&mut self.chunks.states[cell], next);
            if before != next {
                self.changes.push((cell, next));
                self.population = self.population + u64::from(before == 0) - u64::from(next == 0);
            }
        }
        Ok(())
    }

    /// Looks at each cell that has a change in its block, and returns how many it has found.
    #[inline(always)]
    fn find_changes<const N: usize>(&mut self, places: [usize; N]) -> Result<usize> {
        let mut count = 0;
        for index in 0..self.changes.len() {
            self.make_room(count + N)?;
            let (changed, _) = self.changes[index];
            let is_inner = Chunks::is_inner(changed, 2);
            for place in places {
                let (cell, rows) = match is_inner {
                    true => {
                        let cell = Chunks::inner_neighbour(changed, place);
                        (cell, self.chunks.inner_block(cell))
                    }
                    false => {
                        let cell = self.chunks.neighbour(changed, place)?;
                        (cell, self.chunks.block(cell))
                    }
                };
                let next = self.transitions.next_state::<N>(rows);
                // Which cells change is anyone's guess, so there is no branch on it.
                self.found[count] = (cell, next);
                count += usize::from(next != rows[1].to_le_bytes()[1]);
            }
        }
        // A generation has a cost of its own, about that of two lookups.
        self.lookups += (N * self.changes.len() + 2) as u64;
        Ok(count)
    }
}
