//! Showing that a pattern that grows steadily will never run into itself.
//!
//! Seen from the engine, most cells stand where others stood a cycle ago, and where others will
//! stand a cycle on. They only repeat what has been seen to be harmless. So anything new must start
//! with a *stray*: the head of a stream, its tail, or an object on its own. Each stray's path is
//! checked against the engine, all that has another velocity, and the output that is yet to be made.
//!
//! The bounds are generous, so a near miss counts as a hit.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::Shift;
use super::parts::Decomposition;
use crate::Result;
use crate::objects::{Octagon, Point, Track};
use crate::pattern::Pattern;
use crate::tree::{LEAF_LEVEL, Rect, SetOp, leaf, side};

/// A cycle is looked at in up to this many phases. A margin covers those between.
const PHASES: u64 = 32;
/// Past this many looks at a part of the pattern, it is not shown to be clear.
const MOST_LOOKS: u32 = 1 << 21;
/// Larger distances are rounded to this many bits.
const DISTANCE_BITS: u64 = 56;

/// Cells that move as one. Each envelope is what they cover in a cycle, as seen moving with them.
struct MovingGroup {
    displacement: Shift,
    envelope: Pattern,
    strays: Pattern,
}

/// Whether nothing will disturb an engine that moves by `displacement` in each `cycle`, or its
/// output. `now` is a cycle after `before`.
pub fn stays_clear(
    before: &Decomposition,
    now: &Decomposition,
    cycle: u64,
    displacement: &Shift,
) -> Result<bool> {
    let (rule, background) = (now.whole.rule(), now.whole.background());
    let blinks = rule.next_background(background) != background;
    let stride = cycle
        .div_ceil(PHASES)
        .next_multiple_of(1 + u64::from(blinks));
    let bodies = bodies(before, now, cycle, stride, displacement)?;
    // Between two phases, each of two bodies and its frame may move at the speed of light.
    let margin = u64::from(rule.range()) * (4 * (stride - 1) + 2) + 2;

    let mut outputs = Vec::new();
    for (moved, cells) in &now.free {
        let mut new = cells.clone();
        if let Some(old) = before.free.get(moved) {
            new = new.without(&old.shift(&moved.0, &moved.1)?)?;
        }
        let Some(boxes) = boxes(&new)? else {
            return Ok(false);
        };
        outputs.extend(boxes.into_iter().map(|bounds| (bounds, moved)));
    }
    let mut looks_left = MOST_LOOKS;
    for body in &bodies {
        let relative = |(x, y): &Shift| (x - &body.displacement.0, y - &body.displacement.1);
        let Some(strays) = boxes(&body.strays)? else {
            return Ok(false);
        };
        for stray in strays {
            for other in (bodies.iter()).filter(|other| other.displacement != body.displacement) {
                let drift = relative(&other.displacement);
                let is_hit = |rect: &Rect| will_meet(rect, &drift, &stray, margin);
                if has_cell(&other.envelope, is_hit, &mut looks_left)? {
                    return Ok(false);
                }
            }
            // Future output starts wherever the engine then is, and goes on at its own velocity. So
            // it covers the wedge between those two directions.
            let is_in_the_lane = |(output, moved): &(Rect, &Shift)| {
                let offset = (&stray.x - &output.x, &stray.y - &output.y);
                lies_between(&offset, &relative(displacement), &relative(moved))
            };
            if outputs.iter().any(is_in_the_lane) {
                return Ok(false);
            }
            looks_left = looks_left.saturating_sub(outputs.len() as u32);
        }
    }
    Ok(true)
}

/// The free pieces of each velocity, and then the engine, from every `stride`th phase of a cycle.
fn bodies(
    before: &Decomposition,
    parts: &Decomposition,
    cycle: u64,
    stride: u64,
    engine_moves: &Shift,
) -> Result<Vec<MovingGroup>> {
    let nothing = parts.whole.emptied()?;
    let body = |displacement: &Shift| MovingGroup {
        displacement: displacement.clone(),
        envelope: nothing.clone(),
        strays: nothing.clone(),
    };
    let mut free: Vec<_> = (parts.free.iter())
        .map(|(displacement, cells)| (body(displacement), cells.clone()))
        .collect();
    let mut engine = body(engine_moves);
    // A cycle ago, now and a cycle on, as seen from the engine.
    let (dx, dy) = engine_moves;
    let mut cycles = [
        before.whole.shift(dx, dy)?,
        parts.whole.clone(),
        parts.whole.advance(cycle)?.shift(&-dx, &-dy)?,
    ];
    for phase in (0..cycle).step_by(stride as usize) {
        let add = |envelope: &mut Pattern, cells: &Pattern, (dx, dy): &Shift| -> Result<()> {
            let at_start = cells.shift(&(-dx * phase / cycle), &(-dy * phase / cycle))?;
            *envelope = envelope.union(&at_start)?;
            Ok(())
        };
        let [last, whole, next] = &cycles;
        let mut rest = whole.clone();
        let strays = whole.without(&last.intersection(next)?)?;
        for (body, cells) in &mut free {
            let moved = &body.displacement;
            add(&mut body.strays, &strays.intersection(cells)?, moved)?;
            add(&mut body.envelope, cells, moved)?;
            rest = rest.combine(SetOp::SymmetricDifference, cells)?;
            *cells = cells.advance(stride)?;
        }
        add(&mut engine.envelope, &rest, engine_moves)?;
        for pattern in &mut cycles {
            *pattern = pattern.advance(stride)?;
        }
    }
    Ok(free
        .into_iter()
        .map(|free| free.0)
        .chain([engine])
        .collect())
}

/// The box of each piece of `cells`, unless there are too many to look at.
fn boxes(cells: &Pattern) -> Result<Option<Vec<Rect>>> {
    const MOST: usize = 1 << 14;
    let pieces = cells.components(2)?.some(&BigUint::ZERO, MOST + 1);
    if pieces.len() > MOST {
        return Ok(None);
    }
    pieces.iter().map(|piece| piece.0.bounding_box()).collect()
}

/// Whether a cell of `pattern` is hit, or the looks run out. `is_hit` must accept every box that
/// contains one that it accepts.
fn has_cell(pattern: &Pattern, is_hit: impl Fn(&Rect) -> bool, looks: &mut u32) -> Result<bool> {
    let is_hit = |x: &BigInt, y: &BigInt, level| is_hit(&Rect::of_node(x, y, level));
    pattern.inspect(|store, tree| {
        let mut pending = vec![(tree.root, tree.x.clone(), tree.y.clone())];
        while let Some((node, x, y)) = pending.pop() {
            if *looks == 0 {
                return Ok(true);
            }
            *looks -= 1;
            store.tick()?;
            if node.is_empty() || !is_hit(&x, &y, node.level) {
                continue;
            }
            if node.level > LEAF_LEVEL {
                let half = side(node.level - 1);
                for (child, corner) in store.children(node).into_iter().zip(0u8..) {
                    pending.push((child, &x + &half * (corner % 2), &y + &half * (corner / 2)));
                }
                continue;
            }
            for (dx, dy, _) in leaf::cells(store.leaf_planes(node.id)) {
                *looks = looks.saturating_sub(1);
                if is_hit(&(&x + dx), &(&y + dy), 0) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    })
}

/// Whether `mover`, going on in the direction of `drift`, comes within `margin` of `target`.
fn will_meet(mover: &Rect, drift: &Shift, target: &Rect, margin: u64) -> bool {
    let offset = [&mover.x - &target.x, &mover.y - &target.y];
    let sizes = [&mover.width, &mover.height, &target.width, &target.height];
    let bits = (offset.iter().map(BigInt::magnitude).chain(sizes)).map(BigUint::bits);
    let dropped = bits.max().unwrap_or(0).saturating_sub(DISTANCE_BITS);
    let small = |number: &BigInt| (number >> dropped).to_i64().expect("it was rounded");
    let bounds = |corner: Point, rect: &Rect| {
        let size = [&rect.width, &rect.height].map(|length| small(&length.clone().into()));
        // Rounding outward keeps every cell inside.
        Octagon::of_box(
            corner,
            size.map(|length| length + 2 * i64::from(dropped > 0)),
        )
    };
    let unit = drift.0.gcd(&drift.1);
    let step = [&drift.0, &drift.1].map(|along| (along / &unit).to_i64());
    let step = step.map(|along| along.expect("nothing is faster than light"));
    let course = bounds(offset.each_ref().map(small), mover).swept(step, [0, 1]);
    let target = Track::at_rest(bounds([0, 0], target));
    (Track::new([course], step).meets(&target, margin as i64)).is_some()
}

/// Whether `point` is a sum of positive multiples of `a` and `b`, which are not parallel.
fn lies_between(point: &Shift, a: &Shift, b: &Shift) -> bool {
    let cross = |a: &Shift, b: &Shift| &a.0 * &b.1 - &a.1 * &b.0;
    let turn = cross(a, b);
    (cross(a, point) * &turn).is_positive() && (cross(point, b) * &turn).is_positive()
}
