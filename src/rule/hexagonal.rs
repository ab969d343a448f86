//! The letters for the shapes that live neighbours can form on a hexagonal grid: ortho, meta and
//! para, as on a benzene ring.

use super::block_map::{Block, bit, bits};
use super::neighbourhood::{E, N, NW, S, SE, W};

/// The neighbours, in order round the cell.
const RING: [usize; 6] = [N, E, SE, S, W, NW];

/// One example of each shape, in the usual order. Those of four cells are the gaps of two.
const SHAPES: [(char, &[usize]); 9] = [
    ('o', &[N, E]),
    ('m', &[N, SE]),
    ('p', &[N, S]),
    ('o', &[N, E, SE]),
    ('m', &[N, E, S]),
    ('p', &[N, SE, W]),
    ('o', &[SE, S, W, NW]),
    ('m', &[E, S, W, NW]),
    ('p', &[E, SE, W, NW]),
];

/// The letters for `count` live neighbours, each with an example.
pub fn shapes(count: u32) -> impl Iterator<Item = (char, Block)> {
    let fitting = SHAPES.iter().filter(move |s| s.1.len() == count as usize);
    fitting.map(|&(letter, places)| (letter, bits(places)))
}

/// The letter for a block's live neighbours, if there are two to four of them.
pub fn letter(block: Block) -> Option<char> {
    // Rotation and reflection keep the number of live pairs that touch, which tells the shapes
    // of three apart, and of those that face each other, which does the rest.
    let pairs = |block: Block| {
        [1, 3].map(|apart| {
            let both = |at: usize| bit(RING[at]) | bit(RING[(at + apart) % 6]);
            (0..6).filter(|&at| block & both(at) == both(at)).count()
        })
    };
    let mut candidates = shapes((block & bits(&RING)).count_ones());
    Some(candidates.find(|shape| pairs(shape.1) == pairs(block))?.0)
}
