//! Dividing cells into clusters that do not touch.
//!
//! Any division is exact so long as its parts do not touch. The choice only decides how many
//! events there are, and how often a shape has been seen before.

use super::figure::{Figure, View, Word, plus};
use super::grain::Grain;
use super::octagon::{Octagon, Point, TOUCH};

/// Fills `cluster` with `seed` and all the cells that are joined to it through cells that touch.
/// `take` removes the cells of a word from their source, and returns those that were there. It is
/// asked only for words whose `x` differs from the seed's by a multiple of 64.
pub fn flood(seed: Word, mut take: impl FnMut(Word) -> u64, cluster: &mut Vec<Word>) {
    cluster.clear();
    let bits = take(seed);
    cluster.push(Word { bits, ..seed });
    let mut done = 0;
    while let Some(&Word { x, y, bits }) = cluster.get(done) {
        done += 1;
        let smear = |wide: u128, _| wide | wide << 1 | wide >> 1;
        let wide = (0..TOUCH).fold(u128::from(bits) << 32, smear);
        let masks = [
            (wide << 32) as u64,
            (wide >> 32) as u64,
            (wide >> 96) as u64,
        ];
        for (x, bits) in [x - 64, x, x + 64].into_iter().zip(masks) {
            if bits != 0 {
                for y in y - TOUCH..=y + TOUCH {
                    let bits = take(Word { x, y, bits });
                    if bits != 0 {
                        cluster.push(Word { x, y, bits });
                    }
                }
            }
        }
    }
}

/// The lowest of `bits`.
pub fn first_cell(bits: u64) -> u64 {
    bits & bits.wrapping_neg()
}

fn islands(figure: View<'_>) -> Vec<Figure> {
    let height = figure.shape.size()[1];
    let mut rest = figure.shape.words.to_vec();
    let (mut found, mut cluster) = (Vec::new(), Vec::with_capacity(2 * rest.len()));
    for index in 0..rest.len() {
        while rest[index] != 0 {
            let seed = Word {
                x: index as i64 / height * 64,
                y: index as i64 % height,
                bits: first_cell(rest[index]),
            };
            let take = |Word { x, y, bits }| match rest.get_mut(((x >> 6) * height + y) as usize) {
                Some(word) if (0..height).contains(&y) => {
                    let taken = *word & bits;
                    *word ^= taken;
                    taken
                }
                _ => 0,
            };
            flood(seed, take, &mut cluster);
            if found.is_empty() && rest.iter().all(|&word| word == 0) {
                return vec![figure.kept()];
            }
            found.push(Figure::new(&cluster).moved(figure.corner));
        }
    }
    found
}

/// Some islands, and the box round them.
#[derive(Clone, Copy)]
struct Group {
    /// Itself, or a group that it has joined.
    leader: usize,
    low: Point,
    high: Point,
}

impl Group {
    fn gap(&self, other: &Self) -> i64 {
        let along = |axis: usize| {
            (other.low[axis] - self.high[axis]).max(self.low[axis] - other.high[axis])
        };
        along(0).max(along(1))
    }

    fn width(&self) -> i64 {
        (self.high[0] - self.low[0]).max(self.high[1] - self.low[1])
    }

    fn with(&self, other: &Self) -> Self {
        Self {
            leader: self.leader.min(other.leader),
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }
}

/// The parts of `figure` that are best followed one by one. `step_of` knows some ships.
pub fn divide(
    figure: View<'_>,
    grain: &Grain,
    step_of: impl Fn(View<'_>) -> Option<Point>,
) -> Vec<Figure> {
    let islands = islands(figure);
    if islands.len() <= 1 {
        return islands;
    }
    let steps: Vec<_> = islands
        .iter()
        .map(|island| step_of(island.view()))
        .collect();
    let mut rest = Octagon::EMPTY;
    if steps.iter().any(Option::is_some) {
        let staying = islands
            .iter()
            .zip(&steps)
            .filter(|(_, step)| step.is_none());
        rest = staying
            .fold(rest, |all, (island, _)| all.union(&island.bounds()))
            .halo();
    }
    let (mut parts, mut kept) = (Vec::new(), Vec::new());
    for (island, step) in islands.into_iter().zip(steps) {
        let is_leaving = |step| {
            island
                .bounds()
                .laps_over(step, &rest)
                .is_none_or(|[_, last]| last < 0)
        };
        if step.is_some_and(is_leaving) {
            &mut parts
        } else {
            &mut kept
        }
        .push(island);
    }
    let leaders = leaders(&kept, grain);
    if parts.is_empty() && leaders.iter().all(|&leader| leader == 0) {
        return vec![figure.kept()];
    }
    let mut members: Vec<_> = leaders.into_iter().zip(&kept).collect();
    members.sort_by_key(|&(leader, _)| leader);
    for group in members.chunk_by(|a, b| a.0 == b.0) {
        let words: Vec<_> = group
            .iter()
            .flat_map(|(_, island)| island.words())
            .collect();
        parts.push(Figure::new(&words));
    }
    parts
}

/// Groups islands, the closest first, and gives the first member of each one's group.
fn leaders(islands: &[Figure], grain: &Grain) -> Vec<usize> {
    let alone = |(leader, island): (usize, &Figure)| Group {
        leader,
        low: island.corner,
        high: plus(island.corner, island.shape.size()),
    };
    let mut groups: Vec<_> = islands.iter().enumerate().map(alone).collect();
    let mut by_west = groups.clone();
    by_west.sort_by_key(|group| group.low[0]);
    let mut gaps = Vec::new();
    for (index, a) in by_west.iter().enumerate() {
        let near = by_west[index + 1..]
            .iter()
            .take_while(|b| b.low[0] - a.high[0] < grain.gap);
        gaps.extend(
            near.map(|b| (a.gap(b), a.leader, b.leader))
                .filter(|&(gap, ..)| gap < grain.gap),
        );
    }
    gaps.sort_unstable();
    let leader = |groups: &mut [Group], mut member: usize| {
        while groups[member].leader != member {
            groups[member].leader = groups[groups[member].leader].leader;
            member = groups[member].leader;
        }
        member
    };
    for (_, a, b) in gaps {
        let [a, b] = [a, b].map(|member| leader(&mut groups, member));
        let both = groups[a].with(&groups[b]);
        if both.width() <= grain.width.max(groups[a].width()).max(groups[b].width()) {
            (groups[a], groups[b]) = (both, both);
        }
    }
    (0..groups.len())
        .map(|member| leader(&mut groups, member))
        .collect()
}
