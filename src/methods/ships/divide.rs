//! Dividing what a reaction leaves into pieces.
//!
//! Any division is exact. The choice only decides how many events there are, and how often a shape
//! has been seen before. Cuts follow empty rows and columns, which are quick to find.

use smallvec::SmallVec;

use super::tuning::Tier;
use crate::objects::{Bitmap, BitmapView, Point, Span, TOUCH, Word};
use crate::{Error, Result};

/// A piece that is this many times its tier's width is simply taken apart into its components.
const OVERSIZE: i64 = 3;

/// A run of cells that a flood fill takes costs as much as stepping this many words.
pub const FLOODED: u64 = 16;

/// Only ships up to this size are cut off as soon as they are clear.
const LARGEST_SHIP: i64 = 12;

/// Gives the step of a known ship that is free to leave.
pub type ShipTest<'a> = &'a dyn Fn(BitmapView<'_>) -> Option<Point>;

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

/// The cells of all `parts`, unless their bitmap would be too large.
pub fn united<'a>(parts: impl Iterator<Item = BitmapView<'a>> + Clone) -> Result<Bitmap> {
    let (mut low, mut high) = ([i64::MAX; 2], [i64::MIN; 2]);
    for part in parts.clone() {
        low = [0, 1].map(|axis| low[axis].min(part.corner[axis]));
        high = [0, 1].map(|axis| high[axis].max(part.end()[axis]));
    }
    check_size([0, 1].map(|axis| high[axis] - low[axis]))?;
    Ok(Bitmap::painted(low, high, parts))
}

/// Whether [`divide`] is worth calling.
pub fn is_apart(bitmap: BitmapView<'_>, tier: &Tier, step_of: ShipTest<'_>) -> bool {
    is_oversize(bitmap, tier) || best_cut(bitmap, tier, step_of).is_some()
}

/// Adds to `parts` those of `bitmap` that are best followed one by one. It returns the work, as a
/// count of words.
pub fn divide(
    bitmap: BitmapView<'_>,
    tier: &Tier,
    step_of: ShipTest<'_>,
    parts: &mut Vec<Bitmap>,
) -> u64 {
    let mut work = bitmap.shape.words.len() as u64;
    if is_oversize(bitmap, tier) {
        bitmap.for_each_component(TOUCH, |words: &[Word]| {
            work += FLOODED * words.len() as u64;
            parts.push(Bitmap::new(words));
        });
    } else if let Some((axis, at)) = best_cut(bitmap, tier, step_of) {
        for span in [[0, at], [at, bitmap.shape.size()[axis]]] {
            work += divide(slice(bitmap, axis, span).view(), tier, step_of, parts);
        }
    } else if !bitmap.shape.is_empty() {
        parts.push(bitmap.owned());
    }
    work
}

fn is_oversize(bitmap: BitmapView<'_>, tier: &Tier) -> bool {
    i64::from(bitmap.shape.width.max(bitmap.shape.height)) > OVERSIZE * tier.width
}

/// The cells in the columns (`axis` 0) or rows from the first of `span` up to the second.
fn slice(bitmap: BitmapView<'_>, axis: usize, span: Span) -> Bitmap<Vec<u64>> {
    let (mut low, mut end) = (bitmap.corner, bitmap.end());
    (low[axis], end[axis]) = (low[axis] + span[0], low[axis] + span[1]);
    bitmap.cropped(low, end)
}

/// An axis, and an empty column or row to cut at: the widest gap, or one behind a departing ship.
fn best_cut(bitmap: BitmapView<'_>, tier: &Tier, step_of: ShipTest<'_>) -> Option<(usize, i64)> {
    let (size, gaps) = (bitmap.shape.size(), gaps(bitmap));
    let all = (0..2).flat_map(|axis| gaps[axis].iter().map(move |&gap| (axis, gap)));
    let is_wide =
        |&(axis, [from, to]): &(usize, Span)| to - from >= tier.gap || size[axis] > tier.width;
    if let Some((axis, [from, _])) = all.filter(is_wide).max_by_key(|(_, [from, to])| to - from) {
        return Some((axis, from));
    }
    let leaves = |axis: usize, span: Span, direction: i64| {
        span[1] - span[0] <= LARGEST_SHIP
            && step_of(slice(bitmap, axis, span).view())
                .is_some_and(|step| step[axis] * direction > 0)
    };
    (0..2).find_map(|axis| {
        let (first, last) = (gaps[axis].first()?[0], gaps[axis].last()?[1]);
        let before = leaves(axis, [0, first], -1).then_some((axis, first));
        before.or_else(|| leaves(axis, [last, size[axis]], 1).then_some((axis, last)))
    })
}

/// The runs of empty columns, and of empty rows, across which no cells touch.
fn gaps(bitmap: BitmapView<'_>) -> [SmallVec<[Span; 8]>; 2] {
    let height = bitmap.shape.height.max(1) as usize;
    let mut used = [
        SmallVec::<[u64; 4]>::new(),
        SmallVec::from_elem(0, height.div_ceil(64)),
    ];
    for strip in bitmap.shape.words.chunks_exact(height) {
        used[0].push(strip.iter().fold(0, |all, row| all | row));
        for (rows, used) in strip.chunks(64).zip(&mut used[1]) {
            *used |= rows
                .iter()
                .rfold(0, |all, &row| all << 1 | u64::from(row != 0));
        }
    }
    used.map(|used| {
        let (mut gaps, mut end) = (SmallVec::new(), 0);
        for (mut bits, start) in used.into_iter().zip((0..).step_by(64)) {
            while bits != 0 {
                let first = bits.trailing_zeros();
                if start + i64::from(first) - end >= TOUCH {
                    gaps.push([end, start + i64::from(first)]);
                }
                let past = first + (bits >> first).trailing_ones();
                (end, bits) = (start + i64::from(past), bits & u64::MAX.unbounded_shl(past));
            }
        }
        gaps
    })
}
