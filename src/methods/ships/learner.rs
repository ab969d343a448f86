//! Running a figure on the ground, to learn its course.

use std::sync::Arc;

use super::course::{Course, Fate};
use super::figure::{Figure, View, minus};
use super::frames::Frames;
use super::grain::GRAINS;
use super::ground::Ground;
use crate::kernel::{Kernel, Plane};

/// The longest period that is noticed. Anything slower is followed as a cycle of reactions.
const LONGEST_PERIOD: usize = 128;

/// A course ends early when it holds this many words for each frame of its usual length. A large
/// piece soon meets another, and the rest of its course would be wasted.
const MOST_WORDS: u64 = 192;

/// A kernel, and scratch space.
pub struct Learner {
    kernel: Arc<dyn Kernel>,
    strips: Vec<u64>,
    next: Figure<Vec<u64>>,
    frames: Frames,
    digests: Vec<u64>,
}

impl Learner {
    pub fn new(kernel: Arc<dyn Kernel>) -> Self {
        Self {
            kernel,
            strips: Vec::new(),
            next: Figure::default(),
            frames: Frames::default(),
            digests: Vec::new(),
        }
    }

    pub fn kernel(&self) -> Arc<dyn Kernel> {
        Arc::clone(&self.kernel)
    }

    /// What differs from the ground a generation after only `figure` does.
    pub fn next(&mut self, figure: View<'_>, ground: &Ground) -> View<'_> {
        step(
            figure,
            ground,
            &*self.kernel,
            &mut self.strips,
            &mut self.next,
        );
        self.next.view()
    }

    /// Runs `figure` until it repeats, dies, `is_apart` or has run for long enough.
    pub fn run(
        &mut self,
        figure: View<'_>,
        grain: usize,
        ground: &Ground,
        mut is_apart: impl FnMut(View<'_>) -> bool,
    ) -> Course {
        let Self {
            kernel,
            strips,
            next,
            frames,
            digests,
        } = self;
        let (origin, back, limits) = (figure.corner, minus([0, 0], figure.corner), &GRAINS[grain]);
        frames.truncate(0);
        frames.push(figure.moved(back));
        digests.clear();
        digests.push(figure.shape.digest());
        let (fate, length) = loop {
            let age = digests.len();
            step(
                frames.get(age - 1).moved(origin),
                ground,
                &**kernel,
                strips,
                next,
            );
            let (next, digest) = (next.view(), next.shape.digest());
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

fn step(
    figure: View<'_>,
    ground: &Ground,
    kernel: &dyn Kernel,
    strips: &mut Vec<u64>,
    next: &mut Figure<Vec<u64>>,
) {
    // A step spoils the window's outer ring, and cells may change one place out.
    const INNER: u64 = u64::MAX >> 2 << 1;
    let ([west, north], [east, south]) = (minus(figure.corner, [2, 2]), figure.end());
    let height = (south + 2 - north) as usize;
    strips.clear();
    strips.resize(((east + 1 - west) as usize).div_ceil(64) * height, 0);
    for x in (west..east).step_by(62) {
        let columns = INNER & !u64::MAX.unbounded_shl((east + 1 - x).min(64) as u32);
        let (strip, shift) = ((x - west) as usize / 64, (x - west) % 64);
        for y in (north..south).step_by(62) {
            let rows = (south + 2 - y).min(64) as usize;
            let mut still = [0; 64];
            for tile in ground.tiles_in([x, y], [(x + 63).min(east + 1), y + rows as i64 - 1]) {
                tile.toggle_in(&mut still[..rows], [x, y]);
            }
            let mut window = [Plane(still)];
            figure.toggle_in(&mut window[0].0[..rows], [x, y]);
            kernel.step(&mut window, 0..1);
            let changes = || {
                window[0].0[1..rows - 1]
                    .iter()
                    .zip(&still[1..])
                    .map(|(row, still)| (row ^ still) & columns)
            };
            let start = strip * height + (y + 1 - north) as usize;
            for (word, cells) in strips[start..].iter_mut().zip(changes()) {
                *word |= cells << shift;
            }
            if let Some(beside) = strips.get_mut(start + height..).filter(|_| shift > 0) {
                for (word, cells) in beside.iter_mut().zip(changes()) {
                    *word |= cells >> (64 - shift);
                }
            }
        }
    }
    next.cut_from(strips, height, [west, north]);
}
