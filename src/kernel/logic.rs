//! A rule as a circuit.

use fearless_simd::Simd;

use super::backend::Lanes;

/// One generation of a rule with `P` planes, as bitwise operations on a register of cells at once.
pub trait Logic<const P: usize>: Send + Sync + 'static {
    /// What a row gives to the three rows that it touches, worked out once for all of them.
    type Row<S: Simd>: Copy;

    /// Prepares a row from its cells and their western and eastern neighbours.
    fn row<S: Simd>(
        &self,
        west: [Lanes<S>; P],
        centre: [Lanes<S>; P],
        east: [Lanes<S>; P],
    ) -> Self::Row<S>;

    /// The next state of the cells of `middle`.
    fn next<S: Simd>(
        &self,
        above: Self::Row<S>,
        middle: Self::Row<S>,
        below: Self::Row<S>,
    ) -> [Lanes<S>; P];
}

/// Something to build from whichever [`Logic`] a rule has.
pub trait LogicVisitor {
    /// What is built.
    type Output;

    /// Builds it.
    fn visit<const P: usize, L: Logic<P>>(self, logic: L) -> Self::Output;
}
