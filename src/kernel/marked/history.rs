//! History's seven states, given what the base rule says of the live cells.

use fearless_simd::{Simd, SimdInt};

use crate::kernel::backend::Lanes;
use crate::kernel::logic::Logic;
use crate::kernel::totalistic::{LIFE, RowSum};

/// The walls among cells with these three planes.
#[inline(always)]
pub fn walls<S: Simd, V: SimdInt<S>>([_, twos, fours]: [V; 3]) -> V {
    twos & fours
}

/// The next planes. `lives` is the base rule's verdict.
#[inline(always)]
pub fn next<S: Simd, V: SimdInt<S>>(cells: [V; 3], lives: V, by_wall: V) -> [V; 3] {
    let ([live, twos, fours], wall) = (cells, walls(cells));
    let lives = lives & !(wall | (live & by_wall));
    let marked = (fours & !twos) | (twos & live);
    let on_since_start = fours & live & lives;
    [
        lives,
        (marked & lives & !on_since_start) | ((live | twos) & !(marked | lives)),
        wall | on_since_start | (marked & !lives),
    ]
}

/// LifeHistory as one circuit.
pub struct LifeHistory;

#[derive(Clone, Copy)]
pub struct Row<S: Simd> {
    sum: RowSum<S>,
    cells: [Lanes<S>; 3],
    /// The walls, and the cells beside them in the row.
    by_wall: Lanes<S>,
}

impl Logic<3> for LifeHistory {
    type Row<S: Simd> = Row<S>;

    #[inline(always)]
    fn row<S: Simd>(&self, w: [Lanes<S>; 3], cells: [Lanes<S>; 3], e: [Lanes<S>; 3]) -> Row<S> {
        Row {
            sum: RowSum::new(w[0], cells[0], e[0]),
            cells,
            by_wall: walls(w) | walls(cells) | walls(e),
        }
    }

    #[inline(always)]
    fn next<S: Simd>(&self, above: Row<S>, middle: Row<S>, below: Row<S>) -> [Lanes<S>; 3] {
        let [lives] = LIFE.next(above.sum, middle.sum, below.sum);
        let by_wall = above.by_wall | middle.by_wall | below.by_wall;
        next(middle.cells, lives, by_wall)
    }
}
