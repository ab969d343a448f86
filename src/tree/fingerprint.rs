//! A hash of the cells in place, which does not depend on how the tree is aligned.
//!
//! It is the polynomial `sum(state * X^x * Y^y)` at two fixed points, modulo a prime. That needs no
//! new nodes, but cells that are `2^61 - 2` apart weigh the same, so a match is only a hint: compare
//! the cells, or use `Pattern::identity`. Old checkpoints and sweep results record it, so the
//! constants must never change.

use ahash::AHashMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::{LEAF_LEVEL, Node, Store, Tree, deep, leaf};
use crate::Result;
use crate::memory::Charge;

const PRIME: u64 = (1 << 61) - 1;
const X: Pair = Pair([0x0123_9e37_79b9_7f4b, 0x1bf5_8476_d1ce_4e5b]);
const Y: Pair = Pair([0x094d_049b_b133_111f, 0x1243_f6a8_885a_308d]);

/// A number modulo the prime at each of the two points.
#[derive(Clone, Copy, Default)]
struct Pair([u64; 2]);

impl Pair {
    /// `self * factor + term`.
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(std::array::from_fn(|point| {
            let full =
                u128::from(self.0[point]) * u128::from(factor.0[point]) + u128::from(term.0[point]);
            ((full as u64 & PRIME) + (full >> 61) as u64) % PRIME
        }))
    }

    fn mul(self, factor: Self) -> Self {
        self.mul_add(factor, Self::default())
    }

    fn pow(self, exponent: &BigInt) -> Self {
        let exponent = exponent
            .mod_floor(&(PRIME - 1).into())
            .to_u64()
            .expect("it was reduced");
        (0..61)
            .rev()
            .fold(Self([1; 2]), |power, bit| match exponent >> bit & 1 {
                0 => power.mul(power),
                _ => power.mul(power).mul(self),
            })
    }
}

struct Hasher<'a> {
    store: &'a Store,
    /// `(X, Y)` to the power of `2^k`, for each `k`.
    strides: Vec<(Pair, Pair)>,
    /// The weight of each cell of a leaf.
    cells: [[Pair; 16]; 16],
    memo: AHashMap<Node, Pair>,
    charge: Charge,
}

impl Hasher<'_> {
    fn hash(&mut self, node: Node) -> Result<Pair> {
        if node.is_empty() {
            return Ok(Pair::default());
        }
        if let Some(&hash) = self.memo.get(&node) {
            return Ok(hash);
        }
        self.store.tick()?;
        let mut hash = Pair::default();
        if node.level == LEAF_LEVEL {
            for (x, y, state) in leaf::cells(self.store.leaf_planes(node.id)) {
                hash = self.cells[y][x].mul_add(Pair([state.into(); 2]), hash);
            }
        } else {
            let (x, y) = self.strides[node.level as usize - 1];
            let weights = [Pair([1; 2]), x, y, x.mul(y)];
            for (child, weight) in self.store.children(node).into_iter().zip(weights) {
                hash = deep(node.level, || self.hash(child))?.mul_add(weight, hash);
            }
        }
        self.memo.insert(node, hash);
        self.charge.cover(&self.memo)?;
        Ok(hash)
    }
}

impl Store {
    /// A hash of the stored cells and their positions. It is the same in every release.
    pub fn fingerprint(&self, tree: &Tree) -> Result<u128> {
        let square = |&(x, y): &(Pair, Pair)| Some((x.mul(x), y.mul(y)));
        let strides = std::iter::successors(Some((X, Y)), square);
        let mut cells = [[Pair([1; 2]); 16]; 16];
        for at in 1..256 {
            let (x, y) = (at % 16, at / 16);
            cells[y][x] = if x == 0 {
                cells[y - 1][0].mul(Y)
            } else {
                cells[y][x - 1].mul(X)
            };
        }
        let strides = strides.take(tree.root.level as usize).collect();
        let hash = Hasher {
            store: self,
            strides,
            cells,
            memo: AHashMap::new(),
            charge: self.budget().empty_charge(),
        }
        .hash(tree.root)?;
        let Pair([low, high]) = hash.mul(X.pow(&tree.x)).mul(Y.pow(&tree.y));
        Ok(u128::from(high) << 64 | u128::from(low))
    }
}
