//! A byte for each cell, in squares that know their neighbours.

use ahash::AHashMap;

use crate::Result;
use crate::kernel::LeafPlane;
use crate::memory::Charge;
use crate::objects::{Point, plus};
use crate::tree::{LEAF_LEVEL, Leaf, Store, Tree};

/// A cell's index among those of all chunks: its chunk, its row and its column.
pub type CellId = usize;

const LEVEL: u32 = 6;
const SIDE: usize = 1 << LEVEL;
const AREA: usize = SIDE * SIDE;
/// What a chunk takes, with its entry in a map that is growing.
const CHUNK_BYTES: usize = AREA + 160;

/// The first chunk stands for all that have not been made, and stays empty.
const VOID: u32 = 0;

pub struct Chunks {
    pub states: Vec<u8>,
    /// Each chunk's column and row, and the 3 x 3 chunks round it in reading order.
    places: Vec<(Point, [u32; 9])>,
    index: AHashMap<Point, u32>,
    charge: Charge,
}

/// The move to each place of a 3 x 3 block.
fn offset(place: usize) -> Point {
    [place as i64 % 3 - 1, place as i64 / 3 - 1]
}

impl Chunks {
    pub fn new(charge: Charge) -> Result<Self> {
        let mut chunks = Self {
            states: Vec::new(),
            places: Vec::new(),
            index: AHashMap::new(),
            charge,
        };
        chunks.push([0, 0], [VOID; 9]).map(|_| chunks)
    }

    pub fn count(&self) -> usize {
        self.places.len() - 1
    }

    fn push(&mut self, place: Point, links: [u32; 9]) -> Result<u32> {
        let count = self.places.len();
        if count == self.places.capacity() {
            let more = count / 8 + 4;
            self.charge.resize((count + more) * CHUNK_BYTES)?;
            self.states.reserve_exact(more * AREA);
            self.places.reserve_exact(more);
        }
        self.states.resize((count + 1) * AREA, 0);
        self.places.push((place, links));
        Ok(count as u32)
    }

    /// The chunk at `place`, which is made if there is none.
    #[inline(never)]
    fn chunk_at(&mut self, place: Point) -> Result<u32> {
        let find = |near| self.index.get(&plus(place, offset(near))).copied();
        if let Some(known) = find(4) {
            return Ok(known);
        }
        let links: [u32; 9] = std::array::from_fn(|near| find(near).unwrap_or(VOID));
        let id = self.push(place, links)?;
        self.index.insert(place, id);
        self.places[id as usize].1[4] = id;
        for (near, other) in (0..9).zip(links).filter(|&(_, other)| other != VOID) {
            self.places[other as usize].1[8 - near] = id;
        }
        Ok(id)
    }

    /// The cell at some coordinates, whose chunk is made if there is none.
    pub fn cell_at(&mut self, at: Point) -> Result<CellId> {
        let [x, y] = at.map(|along| along as usize % SIDE);
        Ok(self.chunk_at(at.map(|along| along >> LEVEL))? as usize * AREA + y * SIDE + x)
    }

    /// Whether all the cells within `reach` of one are in its own chunk.
    #[inline(always)]
    pub fn is_inner(cell: CellId, reach: usize) -> bool {
        let is_inner = |along: usize| (along + reach) % SIDE >= 2 * reach;
        is_inner(cell) & is_inner(cell / SIDE)
    }

    /// The cell at `place` in the block round an inner one.
    #[inline(always)]
    pub fn inner_neighbour(cell: CellId, place: usize) -> CellId {
        cell + place / 3 * SIDE + place % 3 - SIDE - 1
    }

    /// The same for any cell: which of the chunks round its own that is in, and where in it.
    #[inline(always)]
    fn locate(cell: CellId, place: usize) -> (usize, usize) {
        let x = cell % SIDE + place % 3 + SIDE - 1;
        let y = cell / SIDE % SIDE + place / 3 + SIDE - 1;
        (y / SIDE * 3 + x / SIDE, y % SIDE * SIDE + x % SIDE)
    }

    /// The rows of the block round an inner cell. Each has a byte for each cell, from the west, and
    /// one more byte.
    #[inline(always)]
    pub fn inner_block(&self, cell: CellId) -> [u32; 3] {
        let from = &self.states[cell - SIDE - 1..][..2 * SIDE + 3];
        let row = |at: usize| u32::from_le_bytes(*from[at..].first_chunk().expect("four bytes"));
        // The last row of the last chunk has nothing after it.
        [row(0), row(SIDE), row(2 * SIDE - 1) >> 8]
    }

    /// The same for any cell.
    pub fn block(&self, cell: CellId) -> [u32; 3] {
        if Self::is_inner(cell, 1) {
            return self.inner_block(cell);
        }
        let state = |place| {
            let (near, within) = Self::locate(cell, place);
            self.states[self.places[cell / AREA].1[near] as usize * AREA + within]
        };
        [0, 3, 6].map(|at| u32::from_le_bytes([state(at), state(at + 1), state(at + 2), 0]))
    }

    /// The cell at `place` in the block round `cell`, whose chunk is made if there is none.
    pub fn neighbour(&mut self, cell: CellId, place: usize) -> Result<CellId> {
        let ((near, within), (own, links)) = (Self::locate(cell, place), &self.places[cell / AREA]);
        let chunk = match links[near] {
            VOID => self.chunk_at(plus(*own, offset(near)))?,
            known => known,
        };
        Ok(chunk as usize * AREA + within)
    }

    /// The cell at `(x, y)` in the leaf whose first cell is `corner`.
    pub fn in_leaf(corner: CellId, x: usize, y: usize) -> CellId {
        corner + y * SIDE + x
    }

    /// A tree of at least the cells in the box with these first and last `corners`.
    pub fn to_tree(&self, store: &mut Store, corners: [Point; 2]) -> Result<Tree> {
        let [low, high] = corners.map(|corner| corner.map(|along| along >> LEVEL));
        let (mut leaves, planes, across) = (Vec::new(), store.planes(), SIDE / 16);
        let _charge = store.budget().charge(self.count() * across * across * 64)?;
        for (states, ([x, y], _)) in self.states.chunks(AREA).zip(&self.places).skip(1) {
            if !(low[0]..=high[0]).contains(x) || !(low[1]..=high[1]).contains(y) {
                continue;
            }
            store.tick()?;
            for (column, row) in (0..across * across).map(|at| (at % across, at / across)) {
                let rows = states[16 * (row * SIDE + column)..].chunks(SIDE);
                let mut leaf = Leaf::default();
                pack(rows, &mut leaf.planes[..planes]);
                let [x, y] = [(x, column), (y, row)].map(|(at, by)| at * across as i64 + by as i64);
                leaves.push((x, y, store.add_leaf(&leaf)?.id));
            }
        }
        store.assemble(LEAF_LEVEL, leaves)
    }
}

/// Sets `planes` to the first 16 cells of the first 16 `rows`.
fn pack<'a>(rows: impl Iterator<Item = &'a [u8]>, planes: &mut [LeafPlane]) {
    // The product has the lowest bit of each of eight bytes in its highest byte.
    let gather =
        |bytes: u64| (bytes & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    for (y, row) in rows.take(16).enumerate() {
        let cells = u128::from_le_bytes(*row.first_chunk().expect("a leaf lies in its chunk"));
        if cells != 0 {
            for (bit, plane) in planes.iter_mut().enumerate() {
                let [west, east] = [bit, 64 + bit].map(|shift| gather((cells >> shift) as u64));
                plane[y] = (west | east << 8) as u16;
            }
        }
    }
}
