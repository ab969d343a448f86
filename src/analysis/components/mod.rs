//! The connected pieces of a pattern.

mod survey;

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use self::survey::Survey;
use super::edges::Seams;
use super::shape::{Cell, Groups};
use crate::pattern::Pattern;
use crate::tree::SetOp;
use crate::{Result, interrupt};

/// The connected pieces of a pattern, each of which is made when it is asked for.
pub struct Components {
    whole: Pattern,
    pieces: Pieces,
}

enum Pieces {
    /// With whether they are the pieces of a thickened pattern.
    Surveyed(Survey, bool),
    Listed(Vec<Pattern>),
}

impl Components {
    /// How many there are.
    pub fn count(&self) -> BigUint {
        match &self.pieces {
            Pieces::Surveyed(survey, _) => survey.count(),
            Pieces::Listed(pieces) => pieces.len().into(),
        }
    }

    /// Up to `most` of them, from number `first` on.
    pub fn some(&self, first: &BigUint, most: usize) -> Result<Vec<Pattern>> {
        let (survey, is_thickened) = match &self.pieces {
            Pieces::Surveyed(survey, is_thickened) => (survey, *is_thickened),
            Pieces::Listed(pieces) => {
                let first = first.to_usize().unwrap_or(usize::MAX);
                return Ok(pieces.iter().skip(first).take(most).cloned().collect());
            }
        };
        let piece = |tree| {
            let piece = self.whole.with_tree(tree);
            if !is_thickened {
                return Ok(piece);
            }
            interrupt::check()?;
            // Only the part of the whole under this piece is looked at.
            self.whole.derive(|store, whole| {
                let mut tree = piece.state().tree_in(store)?;
                let near = store.window(whole, &tree.x, &tree.y, tree.root.level)?;
                tree.root = store.combine_nodes(SetOp::Intersection, near, tree.root)?;
                Ok(tree)
            })
        };
        survey.some(first, most).into_iter().map(piece).collect()
    }

    pub(super) fn all(&self) -> Result<Vec<Pattern>> {
        let count = self.count().to_usize().unwrap_or(usize::MAX);
        let _list = self.whole.working_space(count, 2 * size_of::<Pattern>())?;
        self.some(&BigUint::ZERO, count)
    }
}

impl Pattern {
    /// The pieces in which a chain of cells, each at most `reach` from the last, links any two.
    pub fn components(&self, reach: u32) -> Result<Components> {
        let whole = self.to_base_rule()?.with_metadata(Default::default());
        let thick = whole.on_the_plane()?.thickened(reach)?;
        let survey = thick.inspect(Survey::new)?;
        let mut components = Components {
            whole,
            pieces: Pieces::Surveyed(survey, reach > 1),
        };
        if let Some(seams) = Seams::of(self.rule())
            && !seams.rim(&components.whole, reach.into())?.is_empty()
        {
            components.pieces = Pieces::Listed(join_across(components.all()?, &seams, reach)?);
        }
        Ok(components)
    }

    /// Each cell as the top-left one of a square of `side`. The pattern is on the infinite plane.
    pub(super) fn thickened(&self, side: u32) -> Result<Self> {
        let (mut thick, mut done) = (self.clone(), 1);
        while done < side {
            let step = BigInt::from(done.min(side - done));
            for (dx, dy) in [(&step, &BigInt::ZERO), (&BigInt::ZERO, &step)] {
                thick = thick.combine(SetOp::Union, &thick.shift(dx, dy)?)?;
            }
            done = done.saturating_mul(2);
        }
        Ok(thick)
    }
}

/// Joins the pieces that are within `reach` across an edge.
fn join_across(pieces: Vec<Pattern>, seams: &Seams, reach: u32) -> Result<Vec<Pattern>> {
    let (reach, mut owners) = (i64::from(reach), AHashMap::new());
    for (index, piece) in pieces.iter().enumerate() {
        interrupt::check()?;
        let bounds = piece.bounding_box()?.expect("a piece has cells");
        if !seams.holds(&bounds, reach.into()) {
            for cell in seams.rim(piece, reach.into())?.cells() {
                let (x, y, _) = cell?;
                owners.insert([x, y], index);
            }
        }
    }
    let (mut groups, sides) = (Groups::new(pieces.len()), pieces[0].finite_sides());
    for (place, &owner) in &owners {
        // Along an infinite side a cell may be anywhere, and folding does not move it.
        let [(x, far_x), (y, far_y)] = [0, 1].map(|axis| match place[axis].to_i64() {
            Some(at) if sides[axis] != 0 => (at, BigInt::ZERO),
            _ => (0, place[axis].clone()),
        });
        for y in y - reach..=y + reach {
            interrupt::check()?;
            for near in (x - reach..=x + reach).map(|x| Cell { x, y }) {
                let seen = seams.fold_cell(near);
                if seen != near
                    && let Some(&other) = owners.get(&[&far_x + seen.x, &far_y + seen.y])
                {
                    groups.join(owner, other);
                }
            }
        }
    }
    let unite = |mut group: Vec<Pattern>| {
        let last = group.pop().expect("a group has a member");
        (group.iter()).try_fold(last, |whole, piece| whole.combine(SetOp::Union, piece))
    };
    groups.deal(pieces).into_iter().map(unite).collect()
}
