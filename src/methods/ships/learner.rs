//! Running a bitmap on the ground, to learn its course.

use super::course::{Course, Fate};
use super::ground::Ground;
use super::tuning::Tier;
use crate::objects::{BitmapStepper, BitmapView, Frames, Point, minus};

/// The longest period that is noticed. Anything slower is followed as a cycle of reactions.
const LONGEST_PERIOD: usize = 128;

/// A course ends early when it holds this many words for each frame of its usual length. A large
/// piece soon meets another, and the rest of its course would be wasted.
const MOST_WORDS: u64 = 192;

/// A stepper, and scratch space.
pub struct Learner {
    pub stepper: BitmapStepper,
    frames: Frames,
    digests: Vec<u64>,
}

impl Learner {
    pub fn new(stepper: BitmapStepper) -> Self {
        Self {
            stepper,
            frames: Frames::default(),
            digests: Vec::new(),
        }
    }

    /// Runs `start` until it repeats, dies, `is_apart` or has run for long enough. It returns the
    /// frames, as seen from the start's corner. A ship that is not yet apart ends the course only
    /// if the tier has no `hop`.
    pub fn learn(
        &mut self,
        start: BitmapView<'_>,
        tier: &Tier,
        ground: &Ground,
        mut is_apart: impl FnMut(BitmapView<'_>) -> bool,
    ) -> (Frames, Fate) {
        let (origin, digests) = (start.corner, &mut self.digests);
        digests.clear();
        digests.push(start.shape.digest());
        let mut ending = |frames: &Frames| {
            let frame = |age| frames.get(age).moved(origin);
            let age = digests.len();
            let next = frame(age);
            let digest = next.shape.digest();
            let is_same = |&age: &usize| digests[age] == digest && frame(age).shape == next.shape;
            let recent = age.saturating_sub(LONGEST_PERIOD);
            if digests[recent..].contains(&digest)
                && let Some(since) = (recent..age).rfind(is_same)
            {
                let step = minus(next.corner, frame(since).corner);
                let is_ship = || (since..age).all(|age| !ground.touches(frame(age)));
                match since {
                    0 if step == [0, 0] => return Some((Fate::Rests, age)),
                    0 if is_ship() => return Some((Fate::Flies(step), age)),
                    0 => {}
                    _ if step == [0, 0]
                        || is_ship() && (tier.hop == 0 || is_apart(frame(since))) =>
                    {
                        return Some((Fate::Ends, since));
                    }
                    _ => {}
                }
            }
            digests.push(digest);
            // Cuts go by the cells, not by the age. Then reactions that began differently and have
            // become the same are cut in the same places, and share all later courses.
            let is_cut = |least: u64, every: u64| age as u64 >= least && digest & (every - 1) == 0;
            let is_over = is_cut(tier.length / 2, tier.length / 2)
                || age as u64 >= 2 * tier.length
                || frames.word_count() as u64 >= MOST_WORDS * tier.length
                || next.shape.is_empty()
                || is_cut(tier.shortest, tier.look) && is_apart(next);
            is_over.then_some((Fate::Ends, age))
        };
        let (fate, length) = run(
            &mut self.stepper,
            &mut self.frames,
            start,
            ground,
            &mut ending,
        );
        self.frames.truncate(length + 1);
        (self.frames.clone(), fate)
    }

    /// The frames of a known reaction, which fits the ground at `origin`.
    pub fn replay(&mut self, course: &Course, origin: Point, ground: &Ground) -> Frames {
        let mut is_done = |frames: &Frames| (frames.len() as i64 > course.length).then_some(());
        let start = course.at(origin, 0);
        run(
            &mut self.stepper,
            &mut self.frames,
            start,
            ground,
            &mut is_done,
        );
        self.frames.clone()
    }
}

fn run<T>(
    stepper: &mut BitmapStepper,
    frames: &mut Frames,
    start: BitmapView<'_>,
    ground: &Ground,
    ending: &mut dyn FnMut(&Frames) -> Option<T>,
) -> T {
    frames.truncate(0);
    frames.push(start.moved(minus([0, 0], start.corner)));
    let still = |rows: &mut [u64], corner| ground.toggle_in(rows, corner);
    stepper.extend(frames, start.corner, still, ending)
}
