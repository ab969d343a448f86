//! A two-state rule as the outcome of each of the 512 blocks.

use super::neighbourhood::{CENTRE, HEXAGONAL_TURN_AND_MIRROR, Neighbourhood, TURN_AND_MIRROR};

/// A 3 x 3 block of two-state cells, row by row from bit 8 (north-west) down to bit 0.
pub type Block = u16;

/// The bit of a [`Block`] that holds a place.
pub const fn bit(place: usize) -> Block {
    256 >> place
}

/// The bits of a [`Block`] that hold these places.
pub fn bits(places: &[usize]) -> Block {
    places.iter().map(|&place| bit(place)).sum()
}

/// The block whose place `i` holds what was at `sources[i]`.
pub fn rearranged(block: Block, sources: [usize; 9]) -> Block {
    let live = (0..9).filter(|&place| block & bit(sources[place]) != 0);
    live.map(bit).sum()
}

/// The neighbour counts that give birth and survival, as bit sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    /// The cells that are counted.
    pub neighbourhood: Neighbourhood,
    /// Bit `n` is set if a dead cell with `n` live neighbours is born.
    pub birth: u16,
    /// Bit `n` is set if a live cell with `n` live neighbours survives.
    pub survival: u16,
}

impl Counts {
    /// B3/S23.
    pub const LIFE: Self = Self {
        neighbourhood: Neighbourhood::Moore,
        birth: 1 << 3,
        survival: 1 << 2 | 1 << 3,
    };
    /// B36/S23.
    pub const HIGH_LIFE: Self = Self {
        birth: 1 << 3 | 1 << 6,
        ..Self::LIFE
    };
}

/// For every [`Block`], whether its centre is alive next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockMap([u64; 8]);

impl BlockMap {
    /// The map that gives `lives(block)` for each block.
    pub fn from_fn(mut lives: impl FnMut(Block) -> bool) -> Self {
        let mut words = [0; 8];
        for block in 0..512 {
            words[usize::from(block / 64)] |= u64::from(lives(block)) << (block % 64);
        }
        Self(words)
    }

    /// Wolfram's elementary rule: each row grows from the one above, and no cell dies.
    pub(super) fn elementary(number: u8) -> Self {
        Self::from_fn(|block| block & bit(CENTRE) != 0 || number >> (block >> 6) & 1 == 1)
    }

    /// Whether the centre of `block` is alive next.
    pub fn lives(&self, block: Block) -> bool {
        self.0[usize::from(block / 64)] >> (block % 64) & 1 == 1
    }

    /// What one generation does to the cells that differ from `background`, which is 0 or 1.
    pub fn of_differences(&self, background: u8) -> Self {
        let surroundings = if background == 0 { 0 } else { 511 };
        Self::from_fn(|block| self.lives(block ^ surroundings) != self.lives(surroundings))
    }

    /// The counts, if the outcome depends on nothing else.
    pub fn counts(&self) -> Option<Counts> {
        use Neighbourhood::{Hexagonal, Moore, VonNeumann};
        [Moore, VonNeumann, Hexagonal]
            .into_iter()
            .find_map(|neighbourhood| self.counts_in(neighbourhood))
    }

    fn counts_in(&self, neighbourhood: Neighbourhood) -> Option<Counts> {
        let places = neighbourhood.neighbours();
        let [birth, survival] = [0, bit(CENTRE)].map(|centre| {
            let lives = |count: &usize| self.lives(centre | bits(&places[..*count]));
            (0..=places.len()).filter(lives).map(|n| 1 << n).sum()
        });
        let counted = bits(places);
        let agrees = |block: Block| {
            let set: u16 = [birth, survival][usize::from(block & bit(CENTRE) != 0)];
            self.lives(block) == (set >> (block & counted).count_ones() & 1 == 1)
        };
        (0..512).all(agrees).then_some(Counts {
            neighbourhood,
            birth,
            survival,
        })
    }

    /// The neighbourhood that the rule's spelling speaks of.
    pub(super) fn neighbourhood(&self) -> Neighbourhood {
        if let Some(counts) = self.counts() {
            return counts.neighbourhood;
        }
        let suffices = |neighbourhood: &Neighbourhood| {
            let seen = bits(neighbourhood.neighbours()) | bit(CENTRE);
            (0..512).all(|block| self.lives(block) == self.lives(block & seen))
        };
        let smaller = [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal];
        let smallest = smaller.into_iter().find(suffices);
        smallest.unwrap_or(Neighbourhood::Moore)
    }

    /// Whether rotation and reflection leave the map as it is.
    pub(super) fn is_isotropic(&self) -> bool {
        self.is_kept_by(TURN_AND_MIRROR)
    }

    /// The same for a hexagonal grid.
    pub(super) fn is_isotropic_on_hexagons(&self) -> bool {
        self.neighbourhood() == Neighbourhood::Hexagonal
            && self.is_kept_by(HEXAGONAL_TURN_AND_MIRROR)
    }

    fn is_kept_by(&self, rearrangements: [[usize; 9]; 2]) -> bool {
        rearrangements.into_iter().all(|sources| {
            (0..512).all(|block| self.lives(block) == self.lives(rearranged(block, sources)))
        })
    }
}
