//! Figures from a tree, and a tree from figures.

use crate::objects::{Bitmap, BitmapView, Point, Word};
use ahash::AHashMap;

use super::counts::map_bytes;
use crate::Result;
use crate::kernel::LeafPlane;
use crate::objects::{TOUCH, flood};
use crate::tree::{Builder, Node, Store, Tree};

/// Cells in blocks that are a word wide and a leaf high.
#[derive(Default)]
pub struct Blocks {
    blocks: Vec<(Point, [u64; 16])>,
    places: AHashMap<Point, usize>,
}

impl Blocks {
    /// The cells of `root`, with its corner at the origin. `afford` is told the bytes in use.
    pub fn of(
        store: &Store,
        root: Node,
        mut afford: impl FnMut(usize) -> Result<()>,
    ) -> Result<Self> {
        let mut all = Self::default();
        store.for_each_leaf(root, |x, y, id| {
            let corner = [x as i64 & !63, y as i64];
            let index = *all.places.entry(corner).or_insert_with(|| {
                all.blocks.push((corner, [0; 16]));
                all.blocks.len() - 1
            });
            for (row, cells) in all.blocks[index].1.iter_mut().zip(store.leaf_planes(id)[0]) {
                *row |= u64::from(cells) << (x % 64);
            }
            afford(all.bytes())
        })?;
        Ok(all)
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    fn bytes(&self) -> usize {
        self.blocks.capacity() * size_of::<(Point, [u64; 16])>() + map_bytes(&self.places)
    }

    /// The cells in as many figures as they can be, without any two touching.
    pub fn into_figures(
        mut self,
        mut afford: impl FnMut(usize) -> Result<()>,
    ) -> Result<Vec<Bitmap>> {
        let (mut figures, mut cluster, mut bytes) = (Vec::new(), Vec::new(), self.bytes());
        for index in 0..self.blocks.len() {
            let corner = self.blocks[index].0;
            while let Some(row) = self.blocks[index].1.iter().position(|&bits| bits != 0) {
                let seed = Word {
                    x: corner[0],
                    y: corner[1] + row as i64,
                    bits: self.blocks[index].1[row],
                };
                let take = |Word { x, y, bits }| {
                    let place = [x, y & !15];
                    let block = match place == corner {
                        true => Some(&index),
                        false => self.places.get(&place),
                    };
                    block.map_or(0, |&block| {
                        let word = &mut self.blocks[block].1[y as usize % 16];
                        let taken = *word & bits;
                        *word ^= taken;
                        taken
                    })
                };
                flood(seed, TOUCH, take, &mut cluster);
                let figure = super::clusters::within_limit(&cluster)?;
                bytes += figure.bytes();
                afford(bytes)?;
                figures.push(figure);
            }
        }
        Ok(figures)
    }
}

/// Cells on their way to a tree.
pub struct Canvas(Builder);

impl Default for Canvas {
    fn default() -> Self {
        Self(Builder::new(1))
    }
}

impl Canvas {
    /// What it takes, with the lists from which its tree is made.
    pub fn bytes(&self) -> usize {
        self.0.leaf_count() * 4 * size_of::<LeafPlane>()
    }

    pub fn paint(&mut self, figure: BitmapView<'_>) {
        self.draw(figure, |row, cells| row | cells);
    }

    fn draw(&mut self, figure: BitmapView<'_>, combine: impl Fn(u16, u16) -> u16) {
        for Word { x, y, bits } in figure.words() {
            let (mut rest, mut column) = (u128::from(bits) << (x & 15), x >> 4);
            while rest != 0 {
                if rest as u16 != 0 {
                    let row = &mut self.0.leaf_mut(column, y >> 4)[0][y as usize % 16];
                    *row = combine(*row, rest as u16);
                }
                (rest, column) = (rest >> 16, column + 1);
            }
        }
    }

    /// The cells, in state 1.
    pub fn to_tree(&self, store: &mut Store) -> Result<Tree> {
        self.0.finish(store)
    }
}

/// The tree of the cells that are in an odd number of `figures`.
pub fn to_tree<'a>(
    store: &mut Store,
    figures: impl Iterator<Item = BitmapView<'a>>,
) -> Result<Tree> {
    let (mut canvas, mut charge) = (Canvas::default(), store.budget().empty_charge());
    for figure in figures {
        store.tick()?;
        canvas.draw(figure, |row, cells| row ^ cells);
        charge.resize(canvas.bytes())?;
    }
    canvas.to_tree(store)
}
