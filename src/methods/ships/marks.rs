//! The marks of History and Super rules, which ships leave behind and put back afterwards.
//!
//! States 0 to 5 have no say in which cells live. A cell that has never changed keeps its state.
//! Any other is on or off, and marked if it was: all that matters of its past is *that* it changed.

use crate::tree::{Leaf, Store, Tree};
use crate::{Error, Result};

/// The live cells of `marked`, in state 1.
pub fn live_cells(store: &mut Store, marked: &Tree) -> Result<Tree> {
    let above_five = |leaf: &Leaf| {
        let [_, twos, fours, eights, sixteens, ..] = leaf.planes;
        Leaf::from_planes(&[std::array::from_fn(|y| {
            twos[y] & fours[y] | eights[y] | sixteens[y]
        })])
    };
    if !store.with_leaves(marked, &above_five)?.root.is_empty() {
        return Err(Error::Limit(
            "the method \"ships\" takes only the states 0 to 5 of a History or Super rule: use \
             the method \"auto\" or \"hashlife\""
                .into(),
        ));
    }
    store.with_leaves(marked, &|leaf| Leaf::from_planes(&leaf.planes[..1]))
}

/// What has become of `start`, once the cells of `changed` have, and those of `live` are alive.
pub fn restore(store: &mut Store, start: &Tree, changed: &Tree, live: &Tree) -> Result<Tree> {
    let turn_off = |cells: &mut Leaf, changed: &Leaf| {
        let [ones, twos, fours, ..] = &mut cells.planes;
        for (y, &changed) in changed.planes[0].iter().enumerate() {
            let marked = fours[y] | twos[y] & ones[y];
            ones[y] &= !changed;
            twos[y] = twos[y] & !changed | changed & !marked;
            fours[y] |= changed & marked;
        }
    };
    // From 2 to 1, and from 4 to 3.
    let turn_on = |cells: &mut Leaf, live: &Leaf| {
        let [ones, twos, fours, ..] = &mut cells.planes;
        for (y, &live) in live.planes[0].iter().enumerate() {
            let born = live & !ones[y];
            ones[y] |= born;
            twos[y] ^= born;
            fours[y] &= !born;
        }
    };
    let off = store.stamp(start, changed, &turn_off)?;
    store.stamp(&off, live, &turn_on)
}
