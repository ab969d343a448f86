//! The end of a slice, and how far the jump had got by then.
//!
//! The recursion goes through time in order, so the stages that it was in spell a generation that
//! all the cells have reached. That is what an unfinished jump shows, at no cost to the jump.

use num_bigint::BigUint;

/// The slice is over. All that was finished is in the cache, so the next one starts from the root.
#[derive(Default)]
pub struct Halt(pub Box<Reached>);

pub type Flow<T = ()> = Result<T, Halt>;

/// How far the nodes that a halt has unwound through have come.
#[derive(Default)]
pub struct Reached {
    /// All have come this far, so a jump of this length finds its work in the cache.
    pub generations: BigUint,
    /// An estimate of their mean, which is more if they were solved one batch after another.
    pub mean: f64,
}

impl Halt {
    /// For nodes of `level` that had finished the first half of their time.
    #[cold]
    pub fn in_second_half(mut self, level: u32) -> Self {
        self.0.generations.set_bit((level - 3).into(), true);
        self.0.mean += f64::from(level - 3).exp2().min(1e100);
        self
    }

    /// For the `count` nodes of a batch, among others that are `finished` with a step of `length`
    /// generations, or are `waiting`.
    #[cold]
    pub fn among(mut self, count: usize, [finished, waiting]: [usize; 2], length: f64) -> Self {
        let sum = finished as f64 * length + count as f64 * self.0.mean;
        self.0.mean = sum / (finished + count + waiting) as f64;
        if waiting > 0 {
            self.0.generations = BigUint::ZERO;
        }
        self
    }
}

/// The outcome of two tasks that ran side by side.
pub fn both(first: Flow, second: Flow) -> Flow {
    match (first, second) {
        (Err(mut first), Err(Halt(second))) => {
            first.0.generations = second
                .generations
                .min(std::mem::take(&mut first.0.generations));
            first.0.mean = first.0.mean.min(second.mean);
            Err(first)
        }
        (first, second) => first.and(second),
    }
}
