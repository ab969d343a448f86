//! Finding the tracks that another one meets, without a look at each.

use crate::objects::{Point, Track};

/// A bounding-volume hierarchy of tracks that have one velocity and period.
pub struct TrackTree {
    /// Each subtree is its root, followed by its two halves.
    nodes: Vec<TrackNode>,
}

struct TrackNode {
    /// The union of the tracks below.
    track: Track,
    /// The number of a leaf's track.
    member: Option<usize>,
    /// The index just past this subtree.
    end: usize,
}

impl TrackTree {
    /// For some `members`, each with a place to sort it by and its number. They are reordered.
    pub fn new(members: &mut [(Point, usize)], track: impl Fn(usize) -> Track) -> Self {
        let mut tree = Self {
            nodes: Vec::with_capacity(2 * members.len()),
        };
        if !members.is_empty() {
            tree.add(members, &track);
        }
        tree
    }

    fn add(&mut self, members: &mut [(Point, usize)], track: &impl Fn(usize) -> Track) -> Track {
        /// So few are quicker to look at than to sort.
        const MOST_UNSORTED: usize = 32;
        let root = self.nodes.len();
        self.nodes.push(TrackNode {
            track: track(members[0].1),
            member: None,
            end: 0,
        });
        let mut all = self.nodes[root].track;
        if members.len() <= MOST_UNSORTED {
            for &(_, member) in &*members {
                let (track, member, end) = (track(member), Some(member), self.nodes.len() + 1);
                all = all.union(&track);
                self.nodes.push(TrackNode { track, member, end });
            }
        } else {
            let extent = |&axis: &usize| {
                let places = || members.iter().map(|(place, _)| place[axis]);
                places().max().unwrap_or(0) - places().min().unwrap_or(0)
            };
            let (axis, half) = ((0..2).max_by_key(extent).unwrap_or(0), members.len() / 2);
            members.select_nth_unstable_by_key(half, |(place, _)| place[axis]);
            let (first, second) = members.split_at_mut(half);
            all = self.add(first, track).union(&self.add(second, track));
        }
        (self.nodes[root].track, self.nodes[root].end) = (all, self.nodes.len());
        all
    }

    /// Shows `visit` each track with its number, and before those the unions that hold them, with
    /// `None`. It skips a union's members if `visit` returns false. Returns the number of visits.
    #[inline]
    pub fn search(&self, mut visit: impl FnMut(&Track, Option<usize>) -> bool) -> u64 {
        let (mut at, mut visits) = (0, 0);
        while let Some(node) = self.nodes.get(at) {
            // Which node follows a leaf must not wait for the answer.
            at = match node.member {
                Some(member) => (visit(&node.track, Some(member)), at + 1).1,
                None if visit(&node.track, None) => at + 1,
                None => node.end,
            };
            visits += 1;
        }
        visits
    }
}

#[cfg(test)]
mod tests {
    use super::TrackTree;
    use crate::objects::{Octagon, Point, TOUCH, Track};

    fn ship(place: Point, displacement: Point) -> Track {
        Track::new([Octagon::of_box(place, [3, 3]); 4], displacement)
    }

    /// The members that `other` meets, and the work of finding them.
    fn met_by(tree: &TrackTree, other: Track) -> (Vec<usize>, u64) {
        let mut met = Vec::new();
        let visits = tree.search(|track, member| {
            let meets = other.meets(track, TOUCH).is_some();
            met.extend(member.filter(|_| meets));
            meets
        });
        met.sort();
        (met, visits)
    }

    fn tree_of(places: &[Point]) -> TrackTree {
        let mut members = Vec::from_iter(places.iter().copied().zip(0..));
        TrackTree::new(&mut members, |member| ship(places[member], [1, 1]))
    }

    #[test]
    fn it_finds_what_a_look_at_each_finds() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut place = || [random.i64(-200..200), random.i64(-200..200)];
        let mut found = 0;
        for count in 0..200 {
            let places = Vec::from_iter((0..count).map(|_| place()));
            let other = ship(place(), place().map(|along| along % 3));
            let meets = |&one: &usize| other.meets(&ship(places[one], [1, 1]), TOUCH).is_some();
            let expected = Vec::from_iter((0..count).filter(meets));
            assert_eq!(met_by(&tree_of(&places), other).0, expected);
            found += expected.len();
        }
        assert!(found > 50);
    }

    #[test]
    fn a_ship_in_a_large_fleet_is_compared_with_few_others() {
        let field = Vec::from_iter((0..40_000).map(|n| [n % 200 * 10, n / 200 * 10]));
        let lane = Vec::from_iter((0..40_000).map(|n| [n * 10; 2]));
        for places in [field, lane] {
            let tree = tree_of(&places);
            for member in (0..40_000).step_by(97) {
                let (met, visits) = met_by(&tree, ship(places[member], [1, 1]));
                assert_eq!(met, [member]);
                assert!(visits < 150, "{visits}");
            }
        }
    }
}
