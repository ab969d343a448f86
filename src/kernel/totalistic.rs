//! B/S rules: an adder that counts the 3 x 3 block, and a function of that count.

use std::marker::PhantomData;

use fearless_simd::{ExtractToken, Simd, SimdBase};

use super::backend::{Lanes, add3, ternary};
use super::logic::Logic;

// The truth tables that take a block's sum to Life in three instructions, found by a search
// through all such circuits.
pub const EXACTLY_ONE: i32 = 0x16;
pub const THREE_OR_FOUR: i32 = 0xd6;
pub const LIVES: i32 = 0x54;

/// A row's cells, and the count of each cell with its two neighbours in the row.
#[derive(Clone, Copy)]
pub struct RowSum<S: Simd> {
    pub cells: Lanes<S>,
    pub ones: Lanes<S>,
    pub twos: Lanes<S>,
    /// The ones and the twos of the two neighbours alone.
    beside: (Lanes<S>, Lanes<S>),
}

impl<S: Simd> RowSum<S> {
    #[inline(always)]
    pub fn new(west: Lanes<S>, cells: Lanes<S>, east: Lanes<S>) -> Self {
        let (ones, twos) = add3(west, east, cells);
        Self {
            cells,
            ones,
            twos,
            beside: (west ^ east, west & east),
        }
    }

    /// The same, with each cell left out of its own count.
    #[inline(always)]
    fn sides(self) -> Self {
        let (ones, twos) = self.beside;
        Self { ones, twos, ..self }
    }
}

/// The sum of three rows' counts: `ones + 2 * (carry + twos) + 4 * fours`.
struct BlockSum<S: Simd> {
    ones: Lanes<S>,
    carry: Lanes<S>,
    twos: Lanes<S>,
    fours: Lanes<S>,
}

impl<S: Simd> BlockSum<S> {
    #[inline(always)]
    fn new(above: RowSum<S>, middle: RowSum<S>, below: RowSum<S>) -> Self {
        let (ones, carry) = add3(above.ones, middle.ones, below.ones);
        let (twos, fours) = add3(above.twos, middle.twos, below.twos);
        Self {
            ones,
            carry,
            twos,
            fours,
        }
    }

    /// The count in binary, lowest bit first.
    #[inline(always)]
    fn binary(&self) -> [Lanes<S>; 4] {
        let carry = self.carry & self.twos;
        [
            self.ones,
            self.carry ^ self.twos,
            carry ^ self.fours,
            carry & self.fours,
        ]
    }

    /// Life, where the backend has three-input instructions.
    #[inline(always)]
    fn life_in_three(&self, cells: Lanes<S>) -> Option<Lanes<S>> {
        let exactly_one = ternary::<EXACTLY_ONE, S, _>(self.ones, self.carry, self.fours)?;
        let three_or_four = ternary::<THREE_OR_FOUR, S, _>(self.twos, self.fours, exactly_one)?;
        ternary::<LIVES, S, _>(self.ones, cells, three_or_four)
    }
}

/// B3/S23, or with `BORN_OF_SIX` B36/S23.
pub struct LifeLike<const BORN_OF_SIX: bool>;

pub const LIFE: LifeLike<false> = LifeLike;
pub const HIGH_LIFE: LifeLike<true> = LifeLike;

impl<const BORN_OF_SIX: bool> Logic<1> for LifeLike<BORN_OF_SIX> {
    type Row<S: Simd> = RowSum<S>;

    #[inline(always)]
    fn row<S: Simd>(
        &self,
        west: [Lanes<S>; 1],
        centre: [Lanes<S>; 1],
        east: [Lanes<S>; 1],
    ) -> RowSum<S> {
        RowSum::new(west[0], centre[0], east[0])
    }

    #[inline(always)]
    fn next<S: Simd>(
        &self,
        above: RowSum<S>,
        middle: RowSum<S>,
        below: RowSum<S>,
    ) -> [Lanes<S>; 1] {
        let sum = BlockSum::new(above, middle, below);
        if !BORN_OF_SIX && let Some(next) = sum.life_in_three(middle.cells) {
            return [next];
        }
        // Two or three neighbours make exactly one pair, as in Tomas Rokicki's "Life Algorithms".
        let (ones, carry) = add3(above.ones, below.ones, middle.beside.0);
        let (outer, inner) = ((above.twos, below.twos), (carry, middle.beside.1));
        let odd_pairs = outer.0 ^ outer.1 ^ inner.0 ^ inner.1;
        let on_one_side = (outer.0 | outer.1) ^ (inner.0 | inner.1);
        // Three pairs lie on both sides, and make six if no neighbour is left over.
        [match BORN_OF_SIX {
            false => odd_pairs & on_one_side & (ones | middle.cells),
            true => odd_pairs & !(on_one_side ^ (ones | middle.cells)),
        }]
    }
}

pub struct Moore;
pub struct Hexagonal;
pub struct VonNeumann;

/// Any B/S rule in neighbourhood `N`, as a polynomial modulo 2 in the centre and in the bits of
/// the neighbours' count. That takes two operations for each choice, where a selection takes three.
pub struct Totalistic<N> {
    /// For each set of the count's bits: its coefficient, and that with the centre. 0 or all ones.
    terms: [[u64; 2]; 9],
    neighbourhood: PhantomData<N>,
}

impl<N> Totalistic<N> {
    pub fn new(birth: u16, survival: u16) -> Self {
        let coefficient = |outcomes: u16, set: usize| {
            let subsets = (0..=set).filter(|count| count & !set == 0);
            let odd = subsets.fold(0, |odd, count| odd ^ outcomes >> count & 1);
            u64::from(odd).wrapping_neg()
        };
        Self {
            terms: std::array::from_fn(|set| {
                [coefficient(birth, set), coefficient(birth ^ survival, set)]
            }),
            neighbourhood: PhantomData,
        }
    }

    /// What multiplies each set of the count's bits. That is one of four functions of `cells`,
    /// so without three-input instructions it is cheaper to load than to work out.
    #[inline(always)]
    fn factors<S: Simd>(&self, cells: Lanes<S>) -> [Lanes<S>; 9] {
        let zero = S::u64s::splat(cells.token(), 0);
        let functions = [zero, !zero, cells, !cells];
        let mut factors = [zero; 9];
        for (factor, [alone, with_centre]) in factors.iter_mut().zip(self.terms) {
            *factor = match ternary::<0x6a, S, _>(cells, zero | with_centre, zero | alone) {
                Some(factor) => factor,
                None => functions[(alone & 1 | with_centre & 2) as usize],
            };
        }
        factors
    }
}

/// The terms of the count's three low bits.
#[inline(always)]
fn under_eight<S: Simd>(factors: &[Lanes<S>], [ones, twos, fours]: [Lanes<S>; 3]) -> Lanes<S> {
    under_four::<S>(factors, ones, twos) ^ (fours & under_four::<S>(&factors[4..], ones, twos))
}

/// The same for two.
#[inline(always)]
fn under_four<S: Simd>(factors: &[Lanes<S>], ones: Lanes<S>, twos: Lanes<S>) -> Lanes<S> {
    factors[0] ^ (ones & factors[1]) ^ (twos & (factors[2] ^ (ones & factors[3])))
}

impl Logic<1> for Totalistic<Moore> {
    type Row<S: Simd> = RowSum<S>;

    #[inline(always)]
    fn row<S: Simd>(
        &self,
        west: [Lanes<S>; 1],
        centre: [Lanes<S>; 1],
        east: [Lanes<S>; 1],
    ) -> RowSum<S> {
        RowSum::new(west[0], centre[0], east[0])
    }

    #[inline(always)]
    fn next<S: Simd>(
        &self,
        above: RowSum<S>,
        middle: RowSum<S>,
        below: RowSum<S>,
    ) -> [Lanes<S>; 1] {
        let factors = self.factors::<S>(middle.cells);
        let [ones, twos, fours, eights] = BlockSum::new(above, middle.sides(), below).binary();
        [under_eight::<S>(&factors, [ones, twos, fours]) ^ (eights & factors[8])]
    }
}

impl Logic<1> for Totalistic<Hexagonal> {
    type Row<S: Simd> = [Lanes<S>; 3];

    #[inline(always)]
    fn row<S: Simd>(
        &self,
        west: [Lanes<S>; 1],
        centre: [Lanes<S>; 1],
        east: [Lanes<S>; 1],
    ) -> [Lanes<S>; 3] {
        [west[0], centre[0], east[0]]
    }

    #[inline(always)]
    fn next<S: Simd>(
        &self,
        [north_west, north, _]: [Lanes<S>; 3],
        [west, cells, east]: [Lanes<S>; 3],
        [_, south, south_east]: [Lanes<S>; 3],
    ) -> [Lanes<S>; 1] {
        let (before, after) = (add3(north_west, north, west), add3(east, south, south_east));
        let (twos, fours) = add3(before.1, after.1, before.0 & after.0);
        let count = [before.0 ^ after.0, twos, fours];
        [under_eight::<S>(&self.factors::<S>(cells), count)]
    }
}

impl Logic<1> for Totalistic<VonNeumann> {
    type Row<S: Simd> = RowSum<S>;

    #[inline(always)]
    fn row<S: Simd>(
        &self,
        west: [Lanes<S>; 1],
        centre: [Lanes<S>; 1],
        east: [Lanes<S>; 1],
    ) -> RowSum<S> {
        RowSum::new(west[0], centre[0], east[0])
    }

    #[inline(always)]
    fn next<S: Simd>(
        &self,
        above: RowSum<S>,
        middle: RowSum<S>,
        below: RowSum<S>,
    ) -> [Lanes<S>; 1] {
        let factors = self.factors::<S>(middle.cells);
        let (ones, carry) = add3(above.cells, middle.beside.0, below.cells);
        let (twos, fours) = (carry ^ middle.beside.1, carry & middle.beside.1);
        [under_four::<S>(&factors, ones, twos) ^ (fours & factors[4])]
    }
}
