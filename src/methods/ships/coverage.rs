//! Which ages of each site and lane its pieces have been through, from which follows every cell
//! that has changed. History rules need that. There are no conduits meanwhile.

use ahash::AHashMap;
use smallvec::SmallVec;

use super::counts::{map_bytes, vec_bytes};
use super::network::Network;
use super::piece::{PieceId, Place};
use super::trails::Trails;
use super::world::World;
use crate::objects::Span;

/// The ages that the pieces of one place had passed by some generation.
#[derive(Default)]
struct Passed {
    generation: i64,
    /// In ascending order, and apart. Each piece was of an age in one of them.
    spans: SmallVec<[Span; 1]>,
    /// Whether the place is among the active ones.
    is_active: bool,
}

#[derive(Default)]
pub struct Coverage {
    passed: AHashMap<Place, Passed>,
    /// The places whose pieces may pass new ages.
    active: Vec<Place>,
    /// The spans that have not been drawn yet. Each begins with an age that had been passed.
    fresh: Vec<(Place, Span)>,
    /// How many of those there were when they were last merged.
    merged: usize,
    /// The number of spans in `passed`, at most.
    spans: usize,
}

impl Coverage {
    pub fn bytes(&self) -> usize {
        let spans = 2 * self.spans * size_of::<Span>();
        map_bytes(&self.passed) + vec_bytes(&self.active) + vec_bytes(&self.fresh) + spans
    }

    /// Notes a piece that is about to come or to go.
    pub fn note(&mut self, id: PieceId, now: i64, is_coming: bool, network: &Network) {
        if self.update(id.place, now, network) || !is_coming {
            return;
        }
        let (passed, age) = (self.passed.entry(id.place).or_default(), now - id.start);
        let index = passed.spans.partition_point(|span| span[1] < age);
        if passed.spans.get(index).is_none_or(|span| span[0] > age) {
            passed.spans.insert(index, [age; 2]);
            self.spans += 1;
        }
        if !std::mem::replace(&mut passed.is_active, true) {
            self.active.push(id.place);
        }
    }

    /// Brings a place up to date, and says whether its pieces can never change another cell.
    fn update(&mut self, place: Place, now: i64, network: &Network) -> bool {
        let (roster, period) = (network.roster(place), network.rest_period(place));
        if period == Some(1) {
            return true;
        }
        let passed = self.passed.entry(place).or_default();
        let whole = match place {
            Place::Site(_) => period.unwrap_or(roster.last_age + 1),
            Place::Path(_) => i64::MAX,
        };
        let is_whole = |spans: &[Span]| spans.iter().any(|[first, last]| last - first >= whole);
        let then = std::mem::replace(&mut passed.generation, now);
        if then == now || whole < i64::MAX && is_whole(&passed.spans) {
            return whole < i64::MAX && is_whole(&passed.spans);
        }
        // Only the foremost piece of each span can have gone beyond it.
        for [first, last] in &mut passed.spans {
            let foremost = roster
                .pieces
                .starting_in([then - *last, then - *first])
                .next();
            if let Some(age) = foremost.map(|start| now - start).filter(|age| age > last) {
                self.fresh
                    .push((place, [*last, age.min(last.saturating_add(whole))]));
                *last = age;
            }
        }
        let before = passed.spans.len();
        passed.spans.dedup_by(absorb);
        self.spans -= before - passed.spans.len();
        if self.fresh.len() > 2 * self.merged + 1024 {
            self.merge_fresh();
        }
        false
    }

    fn merge_fresh(&mut self) {
        self.fresh.sort_unstable();
        self.fresh
            .dedup_by(|next, kept| next.0 == kept.0 && absorb(&mut next.1, &mut kept.1));
        self.merged = self.fresh.len();
    }
}

/// Extends `kept` over `next`, which does not begin before it, if they share an age.
fn absorb(next: &mut Span, kept: &mut Span) -> bool {
    let is_joined = next[0] <= kept[1];
    if is_joined {
        kept[1] = kept[1].max(next[1]);
    }
    is_joined
}

impl World {
    /// Adds to `trails` the cells that have changed since the last call. The first starts the record.
    pub fn leave_trails(&mut self, trails: &mut Trails) {
        let places = self.places();
        let Self {
            network,
            library,
            now,
            ..
        } = self;
        let coverage = self.coverage.get_or_insert_with(|| {
            let mut coverage = Coverage::default();
            for place in places {
                for piece in network.roster(place).pieces.iter().rev() {
                    let id = PieceId {
                        place,
                        start: piece.start,
                    };
                    coverage.note(id, *now, true, network);
                }
            }
            coverage
        });
        let mut active = std::mem::take(&mut coverage.active);
        library.counts.glances += 16 * active.len() as u64;
        active.retain(|&place| {
            let is_over =
                coverage.update(place, *now, network) || network.roster(place).pieces.is_empty();
            coverage.passed.entry(place).or_default().is_active = !is_over;
            !is_over
        });
        coverage.active = active;
        coverage.merge_fresh();
        coverage.merged = 0;
        for (place, ages) in coverage.fresh.drain(..) {
            let (course, origin) = network.course(place);
            library.counts.lookups += trails.add(library.load(course, origin), origin, ages);
            library.drop_frames();
        }
    }
}
