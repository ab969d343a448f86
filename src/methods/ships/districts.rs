//! A coarse grid, in which each square lists the pieces in it that do not move.

use crate::objects::{Octagon, PackedOctagon, Point, TOUCH};
use std::ops::{Index, IndexMut};

use ahash::AHashMap;
use smallvec::SmallVec;

use super::atlas::{Atlas, Listing};
use super::counts::map_bytes;
use super::queue::PieceId;

/// The base-2 logarithm of a district's side.
const LEVEL: u32 = 8;

pub type DistrictId = u32;

/// The part of a site that lies in one district.
#[derive(Clone, Copy, Debug)]
pub struct Plot {
    pub district: DistrictId,
    /// A lane's plot is void once the district's [`Listing`] has another number.
    pub listing: u32,
    /// Its bounds, grown so that those of pieces that may touch overlap.
    pub patch: PackedOctagon,
    /// The age before which its pieces are not in the district.
    pub first_age: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Occupant {
    pub patch: PackedOctagon,
    pub id: PieceId,
    /// The last generation of its course.
    pub until: i64,
}

#[repr(C, align(64))]
pub struct District {
    pub occupants: Vec<Occupant>,
    pub listing: Listing,
    /// When a lane through it was last opened, by the clock of [`Districts`].
    pub crossed_at: u64,
    corner: Point,
}

impl District {
    pub fn area(&self) -> Octagon {
        Octagon::of_box(self.corner, [1 << LEVEL; 2])
    }
}

#[derive(Default)]
pub struct Districts {
    districts: Vec<District>,
    places: AHashMap<Point, DistrictId>,
    /// Those in use. Lanes know of no others.
    pub atlas: Atlas,
    /// Goes up whenever lanes and districts are brought together.
    pub clock: u64,
    heap_bytes: usize,
}

impl Index<DistrictId> for Districts {
    type Output = District;

    #[inline]
    fn index(&self, id: DistrictId) -> &District {
        &self.districts[id as usize]
    }
}

impl IndexMut<DistrictId> for Districts {
    #[inline]
    fn index_mut(&mut self, id: DistrictId) -> &mut District {
        &mut self.districts[id as usize]
    }
}

impl Districts {
    pub fn bytes(&self) -> usize {
        self.districts.capacity() * size_of::<District>()
            + map_bytes(&self.places)
            + self.atlas.bytes()
            + self.heap_bytes
    }

    /// The part of `area` that lies in a district.
    pub fn plot(&self, district: DistrictId, area: &Octagon, first_age: i64) -> Plot {
        Plot {
            district,
            listing: self[district].listing.number,
            patch: area.grown(TOUCH / 2).packed(self[district].corner),
            first_age,
        }
    }

    /// All the parts of `area`.
    pub fn plots(&mut self, area: &Octagon) -> SmallVec<[Plot; 2]> {
        let [low, high] = area
            .grown(TOUCH / 2)
            .corners()
            .map(|cell| cell.map(|at| at >> LEVEL));
        let mut plots = SmallVec::new();
        for place in (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| [x, y])) {
            let id = *self.places.entry(place).or_insert_with(|| {
                self.districts.push(District {
                    occupants: Vec::new(),
                    listing: Listing::default(),
                    crossed_at: 0,
                    corner: place.map(|at| at << LEVEL),
                });
                self.districts.len() as DistrictId - 1
            });
            plots.push(self.plot(id, area, 0));
        }
        plots
    }

    #[inline]
    pub fn enter(&mut self, plot: &Plot, id: PieceId, until: i64) {
        let district = &mut self.districts[plot.district as usize];
        let (patch, room) = (plot.patch, district.occupants.capacity());
        district.occupants.push(Occupant { patch, id, until });
        district.listing.used();
        self.heap_bytes += (district.occupants.capacity() - room) * size_of::<Occupant>();
    }

    #[inline]
    pub fn leave(&mut self, plot: &Plot, id: PieceId) {
        let occupants = &mut self[plot.district].occupants;
        let index = occupants.iter().rposition(|occupant| occupant.id == id);
        occupants.swap_remove(index.expect("it has entered"));
    }

    pub fn open(&mut self, id: DistrictId) {
        let district = &mut self.districts[id as usize];
        self.atlas.list(district.area(), id, &mut district.listing);
        self.cross(id);
    }

    /// Notes that the lanes through a district may have changed.
    pub fn cross(&mut self, id: DistrictId) {
        self.clock += 1;
        self[id].crossed_at = self.clock;
    }

    pub fn close(&mut self, id: DistrictId) {
        self.atlas.unlist(&mut self.districts[id as usize].listing);
    }
}
