//! Running a figure on the ground, to learn its course.

use crate::objects::{BitmapStepper, BitmapView, Frames, minus};
use std::sync::Arc;

use super::course::{Course, Fate};
use super::grain::GRAINS;
use super::ground::Ground;
use crate::kernel::Kernel;

/// The longest period that is noticed. Anything slower is followed as a cycle of reactions.
const LONGEST_PERIOD: usize = 128;

/// A course ends early when it holds this many words for each frame of its usual length. A large
/// piece soon meets another, and the rest of its course would be wasted.
const MOST_WORDS: u64 = 192;

/// A kernel, and scratch space.
pub struct Learner {
    kernel: Arc<dyn Kernel>,
    stepper: BitmapStepper,
    frames: Frames,
    digests: Vec<u64>,
}

impl Learner {
    pub fn new(kernel: Arc<dyn Kernel>) -> Self {
        Self {
            stepper: BitmapStepper::new(Arc::clone(&kernel)),
            kernel,
            frames: Frames::default(),
            digests: Vec::new(),
        }
    }

    pub fn kernel(&self) -> Arc<dyn Kernel> {
        Arc::clone(&self.kernel)
    }

    /// What differs from the ground a generation after only `figure` does.
    pub fn next(&mut self, figure: BitmapView<'_>, ground: &Ground) -> BitmapView<'_> {
        step(&mut self.stepper, figure, ground)
    }

    /// Runs `figure` until it repeats, dies, `is_apart` or has run for long enough.
    pub fn run(
        &mut self,
        figure: BitmapView<'_>,
        grain: usize,
        ground: &Ground,
        mut is_apart: impl FnMut(BitmapView<'_>) -> bool,
    ) -> Course {
        let Self {
            stepper,
            frames,
            digests,
            ..
        } = self;
        let (origin, back, limits) = (figure.corner, minus([0, 0], figure.corner), &GRAINS[grain]);
        frames.truncate(0);
        frames.push(figure.moved(back));
        digests.clear();
        digests.push(figure.shape.digest());
        let (fate, length) = loop {
            let age = digests.len();
            let next = step(stepper, frames.get(age - 1).moved(origin), ground);
            let digest = next.shape.digest();
            frames.push(next.moved(back));
            let frame = |age| frames.get(age).moved(origin);
            let is_same = |&age: &usize| digests[age] == digest && frame(age).shape == next.shape;
            if let Some(since) = (age.saturating_sub(LONGEST_PERIOD)..age).rfind(is_same) {
                let step = minus(next.corner, frame(since).corner);
                let is_ship =
                    || step != [0, 0] && (since..age).all(|age| !ground.touches(frame(age)));
                match since {
                    0 if step == [0, 0] => break (Fate::Rests, age),
                    0 if is_ship() => break (Fate::Flies(step), age),
                    _ if step == [0, 0] => break (Fate::Ends, since),
                    _ if is_ship() && (grain == 0 || is_apart(frame(since))) => {
                        break (Fate::Ends, since);
                    }
                    _ => {}
                }
            }
            digests.push(digest);
            // Cuts go by the cells, not by the age. Then reactions that began differently and have
            // become the same are cut in the same places, and share all later courses.
            let is_cut =
                |least: u64, every: u64| age as u64 >= least && digest.is_multiple_of(every);
            let is_long =
                is_cut(limits.length / 2, limits.length / 2) || age as u64 >= 2 * limits.length;
            let is_over = is_long
                || frames.word_count() as u64 >= MOST_WORDS * limits.length
                || next.shape.is_empty();
            if is_over || is_cut(limits.shortest, limits.look) && is_apart(next) {
                break (Fate::Ends, age);
            }
        };
        frames.truncate(length + 1);
        Course::new(frames.clone(), length, fate, grain, ground, origin)
    }
}

fn step<'a>(
    stepper: &'a mut BitmapStepper,
    figure: BitmapView<'_>,
    ground: &Ground,
) -> BitmapView<'a> {
    stepper.step_among(figure, 0, |rows, [x, y]| {
        let far = [(x + 63).min(figure.end()[0] + 1), y + rows.len() as i64 - 1];
        ground
            .tiles_in([x, y], far)
            .for_each(|tile| tile.toggle_in(rows, [x, y]));
    })
}
