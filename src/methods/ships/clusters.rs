//! Dividing cells into clusters that do not touch.
//!
//! Any division is exact so long as its parts do not touch. The choice only decides how many
//! events there are, and how often a shape has been seen before.

use super::grain::Grain;
use crate::objects::{Bitmap, BitmapView, Octagon, Point, TOUCH, UnionFind, Word, plus};
use crate::{Error, Result};

/// Fails if a bitmap of this size would be too large.
pub fn check_size([width, height]: Point) -> Result<()> {
    const MOST_WORDS: i64 = 1 << 20;
    if (width / 64 + 1).saturating_mul(height) > MOST_WORDS {
        return Err(Error::Limit(format!(
            "one connected part of the pattern spans {width} x {height} cells, which is too large \
             for the method \"ships\": use the method \"auto\" or \"hashlife\""
        )));
    }
    Ok(())
}

/// The cells of `words`, unless their bitmap would be too large.
pub fn within_limit(words: &[Word]) -> Result<Bitmap> {
    check_size(Word::bounding_box(words).1).map(|()| Bitmap::new(words))
}

/// Some islands, and the box round them.
#[derive(Clone, Copy)]
struct Group {
    /// Its first island.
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
    figure: BitmapView<'_>,
    grain: &Grain,
    step_of: impl Fn(BitmapView<'_>) -> Option<Point>,
) -> Vec<Bitmap> {
    let islands = figure.components(TOUCH);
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
                .steps_to_overlap(step, &rest)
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
        return vec![figure.owned()];
    }
    let mut members: Vec<_> = leaders.into_iter().zip(&kept).collect();
    members.sort_by_key(|&(leader, _)| leader);
    for group in members.chunk_by(|a, b| a.0 == b.0) {
        let words: Vec<_> = group
            .iter()
            .flat_map(|(_, island)| island.words())
            .collect();
        parts.push(Bitmap::new(&words));
    }
    parts
}

/// Groups islands, the closest first, and gives the first member of each one's group.
fn leaders(islands: &[Bitmap], grain: &Grain) -> Vec<usize> {
    let alone = |(leader, island): (usize, &Bitmap)| Group {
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
    let mut partition = UnionFind::new(groups.len());
    for (_, a, b) in gaps {
        let [a, b] = [a, b].map(|member| partition.leader(member));
        let both = groups[a].with(&groups[b]);
        if both.width() <= grain.width.max(groups[a].width()).max(groups[b].width()) {
            groups[both.leader] = both;
            partition.join(a, b);
        }
    }
    (0..groups.len())
        .map(|member| partition.leader(member))
        .collect()
}
