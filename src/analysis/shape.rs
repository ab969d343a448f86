//! Small patterns as sorted lists of cells, and ways to group them.

/// A position. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub y: i64,
    pub x: i64,
}

impl Cell {
    pub const ORIGIN: Self = Self { y: 0, x: 0 };
}

impl std::ops::Add for Cell {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            y: self.y + other.y,
            x: self.x + other.x,
        }
    }
}

impl std::ops::Sub for Cell {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            y: self.y - other.y,
            x: self.x - other.x,
        }
    }
}

/// The top-left and bottom-right corners of the box round `cells`, in any order.
pub fn corners(cells: &[Cell]) -> [Cell; 2] {
    let first = cells.first().copied().unwrap_or(Cell::ORIGIN);
    cells.iter().fold([first; 2], |[low, high], cell| {
        [
            Cell {
                y: low.y.min(cell.y),
                x: low.x.min(cell.x),
            },
            Cell {
                y: high.y.max(cell.y),
                x: high.x.max(cell.x),
            },
        ]
    })
}

/// The shift that takes the sorted cells `from` to the sorted cells `to`, if there is one.
pub fn shift_between(from: &[Cell], to: &[Cell]) -> Option<Cell> {
    let shift = *to.first()? - *from.first()?;
    let same = from.len() == to.len() && from.iter().zip(to).all(|(&a, &b)| a + shift == b);
    same.then_some(shift)
}

/// A partition of `0..len`, as a union-find forest.
pub struct Groups {
    parents: Vec<usize>,
    count: usize,
}

impl Groups {
    /// Every member on its own.
    pub fn new(len: usize) -> Self {
        Self {
            parents: (0..len).collect(),
            count: len,
        }
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The least member of the group of `member`.
    pub fn leader(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b)] = a.min(b);
        self.count -= usize::from(a != b);
    }

    /// Joins the members whose cells are at most `reach` apart, which is 1 or 2. `cells` is sorted.
    pub fn join_near(&mut self, cells: &[(Cell, usize)], reach: i64) {
        let mut cursors = [0; 3];
        for (index, &(cell, member)) in cells.iter().enumerate() {
            for (rows_up, cursor) in (0..=reach).zip(&mut cursors) {
                let first = cell
                    - Cell {
                        y: rows_up,
                        x: reach,
                    };
                let last = cell
                    - Cell {
                        y: rows_up,
                        x: -reach,
                    };
                while cells[*cursor].0 < first {
                    *cursor += 1;
                }
                for &(_, other) in cells[*cursor..index]
                    .iter()
                    .take_while(|near| near.0 <= last)
                {
                    self.join(member, other);
                }
            }
        }
    }

    /// Deals `items`, one for each of the first members, into their groups. Order is kept.
    pub fn deal<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (mut groups, mut places) = (Vec::<Vec<T>>::new(), Vec::new());
        for (member, item) in items.into_iter().enumerate() {
            let leader = self.leader(member);
            if leader == member {
                places.push(groups.len());
                groups.push(Vec::with_capacity(8));
            } else {
                places.push(places[leader]);
            }
            groups[places[member]].push(item);
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use super::{Cell, Groups};

    #[test]
    fn cells_are_joined_exactly_when_a_chain_of_near_cells_links_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut cells: Vec<_> = (0..30)
                .map(|member| {
                    (
                        Cell {
                            y: random.i64(-10..10),
                            x: random.i64(-10..10),
                        },
                        member,
                    )
                })
                .collect();
            cells.sort();
            let (mut fast, mut plain) = (Groups::new(30), Groups::new(30));
            fast.join_near(&cells, 2);
            for &(a, i) in &cells {
                for &(b, j) in &cells {
                    if a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)) <= 2 {
                        plain.join(i, j);
                    }
                }
            }
            assert_eq!(fast.count(), plain.count());
            assert_eq!(fast.deal(0..30), plain.deal(0..30));
        }
    }
}
