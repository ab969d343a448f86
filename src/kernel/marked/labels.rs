//! Super's 26 states, given what the base rule says of the live cells. It follows the rule's
//! definition, whose state numbers it uses.

use fearless_simd::{Simd, SimdBase, SimdMask};

use super::around::Around;
use crate::kernel::backend::{Bits, select};
use crate::rule::{FIRST_WITHOUT_TRAIL, WALL};

type Planes<S> = [Bits<S>; 5];

/// The cells in `state`.
#[inline(always)]
fn is<S: Simd>(cells: Planes<S>, state: u8) -> Bits<S> {
    let mut same = Bits::splat(cells[0].simd, u64::MAX);
    for (p, plane) in cells.into_iter().enumerate() {
        same &= if state >> p & 1 == 1 { plane } else { !plane };
    }
    same
}

/// The cells in state 13 and above.
#[inline(always)]
fn without_trail<S: Simd>([ones, twos, fours, eights, sixteens]: Planes<S>) -> Bits<S> {
    sixteens | (eights & fours & (ones | twos))
}

/// The live cells in state 9 and above.
#[inline(always)]
fn coloured<S: Simd>(cells: Planes<S>) -> Bits<S> {
    cells[0] & (cells[3] | cells[4])
}

/// Puts the `chosen` cells in `state`.
#[inline(always)]
fn set<S: Simd>(cells: &mut Planes<S>, chosen: Bits<S>, state: u8) {
    for (p, plane) in cells.iter_mut().enumerate() {
        match state >> p & 1 {
            1 => *plane |= chosen,
            _ => *plane &= !chosen,
        }
    }
}

#[inline(always)]
fn any<S: Simd>(cells: Bits<S>) -> bool {
    cells.simd_ne(0).any_true()
}

/// The cells that touch one for which the expression holds.
macro_rules! touching {
    ($around:expr, |$cells:ident| $kind:expr) => {
        $around.touching(
            #[inline(always)]
            |$cells| $kind,
        )
    };
}

/// The next planes. `lives` is the base rule's verdict.
#[inline(always)]
pub fn next<S: Simd>(around: &Around<S, 5>, lives: Bits<S>) -> Planes<S> {
    let cells = around.cells();
    let (live, no_trail, mut next) = (cells[0], without_trail(cells), cells);
    let by_wall = touching!(around, |cells| is(cells, WALL));

    let labels = no_trail & !live;
    if any(labels) {
        let by_live = touching!(around, |cells| cells[0] | is(cells, 14));
        let by_18 = touching!(around, |cells| is(cells, 18));
        let by_20 = touching!(around, |cells| is(cells, 20));
        let by_22 = touching!(around, |cells| is(cells, 22));
        set(&mut next, is(cells, 14), 0);
        set(&mut next, is(cells, 16) & by_live, 14);
        set(&mut next, is(cells, 24) & (by_live | by_18), 18);
        set(&mut next, is(cells, 18) & by_22, 22);
        set(&mut next, is(cells, 20) & by_18, 18);
        set(&mut next, is(cells, 22) & by_20, 20);
    }

    let born = lives & !live & !is(cells, WALL);
    if any(born) {
        for (plane, colour) in next.iter_mut().zip(newborn(around)) {
            *plane = select(born, colour, *plane);
        }
        set(&mut next, born & is(cells, 4), 3);
        set(&mut next, born & is(cells, 8), 7);
    }

    // A cell that dies goes one state up, but for state 5 and those that leave no trail.
    let dies = live & (by_wall | !lives);
    let mut carry = dies;
    for plane in &mut next {
        (*plane, carry) = (*plane ^ carry, *plane & carry);
    }
    set(&mut next, dies & is(cells, 5), 4);
    let erased = by_wall & (no_trail | is(cells, 7) | is(cells, 8));
    set(&mut next, erased | (dies & no_trail), 0);
    next
}

/// The state that each cell would be born in, if its place had no mark.
#[inline(always)]
fn newborn<S: Simd>(around: &Around<S, 5>) -> Planes<S> {
    let by_coloured = touching!(around, |cells| coloured(cells));
    let (mut colour, mut inherits) = ([by_coloured; 5], by_coloured);
    for (p, plane) in colour.iter_mut().enumerate().skip(1) {
        *plane = touching!(around, |cells| coloured(cells) & cells[p]);
        inherits &= !(*plane & touching!(around, |cells| coloured(cells) & !cells[p]));
    }
    let by_plain = touching!(around, |cells| is(cells, 1) | is(cells, 5));
    let by_3 = touching!(around, |cells| is(cells, 3));
    let by_7 = touching!(around, |cells| is(cells, 7));
    let by_other_trail = touching!(around, |cells| is(cells, 9) | is(cells, 11));
    inherits &= !(by_plain | select(by_other_trail, by_3, by_7));
    set(&mut colour, !inherits, FIRST_WITHOUT_TRAIL);
    set(
        &mut colour,
        !inherits & (by_plain | by_3 | by_other_trail),
        1,
    );
    colour
}
