//! The rearrangements of its neighbours under which a transition also holds.

use crate::rule::neighbourhood::Neighbourhood;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RingSymmetry {
    /// So many equal turns of the ring of neighbours, with or without their mirror images.
    Ring { turns: usize, mirrored: bool },
    /// Every order.
    Permute,
}

const fn ring(turns: usize, mirrored: bool) -> RingSymmetry {
    RingSymmetry::Ring { turns, mirrored }
}

impl RingSymmetry {
    /// The symmetries that a neighbourhood allows, by name.
    pub fn all(neighbourhood: Neighbourhood) -> Vec<(&'static str, Self)> {
        let particular: &[_] = match neighbourhood {
            Neighbourhood::Moore => &[
                ("rotate4", ring(4, false)),
                ("rotate8", ring(8, false)),
                ("reflect_horizontal", ring(1, true)),
                ("rotate4reflect", ring(4, true)),
                ("rotate8reflect", ring(8, true)),
            ],
            Neighbourhood::VonNeumann => &[
                ("rotate4", ring(4, false)),
                ("reflect_horizontal", ring(1, true)),
                ("rotate4reflect", ring(4, true)),
            ],
            Neighbourhood::Hexagonal => &[
                ("rotate2", ring(2, false)),
                ("rotate3", ring(3, false)),
                ("rotate6", ring(6, false)),
                ("rotate6reflect", ring(6, true)),
            ],
            // West and east change places, which for a ring of two is a half turn.
            Neighbourhood::OneDimensional => &[("reflect", ring(2, false))],
        };
        let ends = [("none", ring(1, false)), ("permute", Self::Permute)];
        [&ends[..1], particular, &ends[1..]].concat()
    }

    /// The name that a table in this neighbourhood has for it.
    pub fn name(self, neighbourhood: Neighbourhood) -> &'static str {
        let named = Self::all(neighbourhood)
            .into_iter()
            .find(|one| one.1 == self);
        named.map_or("", |one| one.0)
    }

    /// Whether it has every rotation and reflection of the square grid.
    pub fn is_isotropic(self, neighbourhood: Neighbourhood) -> bool {
        [Neighbourhood::Moore, Neighbourhood::VonNeumann].contains(&neighbourhood)
            && [ring(4, true), ring(8, true), Self::Permute].contains(&self)
    }

    /// For each image of a ring of `size` neighbours that starts in the north, where each of its
    /// neighbours comes from. `Permute` has too many to list, and gives only the ring itself.
    pub fn images(self, size: usize) -> Vec<Vec<usize>> {
        let Self::Ring { turns, mirrored } = self else {
            return vec![(0..size).collect()];
        };
        let mut images = Vec::new();
        for start in (0..size).step_by(size / turns) {
            images.push((0..size).map(|at| (start + at) % size).collect());
            if mirrored {
                images.push((0..size).map(|at| (start + size - at) % size).collect());
            }
        }
        images
    }
}
