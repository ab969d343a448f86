//! One spelling for a small set of cells, in whatever position and orientation it lies.

use ahash::AHashMap;

use super::flat::Cell;

/// The bits of a coordinate. The cells may be 2^28 apart.
const BITS: u32 = 28;

/// Numbers shapes in the order in which they are first seen.
#[derive(Default)]
pub struct ShapeNumbers {
    numbers: AHashMap<Box<[u64]>, u32>,
    words: usize,
    normaliser: Normaliser,
}

impl ShapeNumbers {
    pub fn bytes(&self) -> usize {
        self.numbers.capacity() * 64 + self.words * size_of::<u64>()
    }

    /// The number of a shape, if it has been seen.
    pub fn known(&mut self, cells: &[(Cell, u8)], background: u8) -> Option<u32> {
        let form = self.normaliser.normal_form(cells, background);
        self.numbers.get(form).copied()
    }

    pub fn number(&mut self, cells: &[(Cell, u8)], background: u8) -> u32 {
        let form = self.normaliser.normal_form(cells, background);
        if let Some(&number) = self.numbers.get(form) {
            return number;
        }
        let number = self.numbers.len() as u32;
        self.words += form.len();
        self.numbers.insert(form.into(), number);
        number
    }
}

/// The scratch space for finding normal forms.
#[derive(Default)]
pub struct Normaliser {
    least: Vec<u64>,
    trial: Vec<u64>,
}

impl Normaliser {
    /// The cells of the least orientation, each as `y, x, state` in a word, and then the background.
    ///
    /// Orientations are compared by their box and centre of mass before their cells. Those seldom
    /// tie, so the cells are mostly sorted once.
    pub fn normal_form(&mut self, cells: &[(Cell, u8)], background: u8) -> &[u64] {
        let (mut low, mut high, mut sum) = ([i64::MAX; 2], [i64::MIN; 2], [0; 2]);
        for (cell, _) in cells {
            for (axis, at) in [cell.x, cell.y].into_iter().enumerate() {
                (low[axis], high[axis]) = (low[axis].min(at), high[axis].max(at));
                sum[axis] += at;
            }
        }
        // An axis in one direction: its length, and the cells' total distance from its start.
        let measure = |(axis, is_reversed): (usize, bool)| {
            let count = cells.len() as i64;
            let distance = match is_reversed {
                true => high[axis] * count - sum[axis],
                false => sum[axis] - low[axis] * count,
            };
            (high[axis] - low[axis], distance)
        };
        let orientations: [_; 8] =
            std::array::from_fn(|way| [(way & 1, way & 2 != 0), (!way & 1, way & 4 != 0)]);
        let measures = orientations.map(|axes| axes.map(measure));
        let best = measures.iter().min();
        self.least.clear();
        for (axes, _) in (orientations.iter().zip(&measures)).filter(|one| Some(one.1) == best) {
            let word = |&(cell, state): &(Cell, u8)| {
                let [y, x] =
                    axes.map(
                        |(axis, is_reversed)| match ([cell.x, cell.y][axis], is_reversed) {
                            (at, true) => (high[axis] - at) as u64,
                            (at, false) => (at - low[axis]) as u64,
                        },
                    );
                (y << BITS | x) << 8 | u64::from(state)
            };
            self.trial.clear();
            self.trial.extend(cells.iter().map(word));
            self.trial.sort_unstable();
            if self.least.is_empty() || self.trial < self.least {
                std::mem::swap(&mut self.least, &mut self.trial);
            }
        }
        self.least.push(background.into());
        &self.least
    }
}
