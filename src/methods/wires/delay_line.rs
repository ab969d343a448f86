//! The signals on a run of plain arrows.

use crate::rule::gate::Wave;

/// A ring buffer with a bit for each cell, from the last one back, and room for 64 more to enter.
pub struct DelayLine {
    words: Box<[u64]>,
    /// Where the last cell's bit is.
    head: usize,
    pub length: usize,
    /// With no input, it is empty after this many generations.
    busy: usize,
}

impl DelayLine {
    pub fn quiet(length: usize) -> Self {
        Self {
            words: vec![0; (length / 64 + 3).next_power_of_two()].into(),
            head: 0,
            length,
            busy: 0,
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.busy == 0
    }

    /// The word of the bit so far behind the head, the word after it, and the bit's place.
    #[inline]
    fn locate(&self, behind: usize) -> (usize, usize, usize) {
        let (bit, mask) = (self.head + behind, self.words.len() - 1);
        ((bit / 64) & mask, (bit / 64 + 1) & mask, bit % 64)
    }

    /// Whether the cell so many after the first is excited.
    pub fn get(&self, cell: usize) -> bool {
        let (word, _, bit) = self.locate(self.length - 1 - cell);
        self.words[word] >> bit & 1 == 1
    }

    pub fn excite(&mut self, cell: usize) {
        let (word, _, bit) = self.locate(self.length - 1 - cell);
        self.words[word] |= 1 << bit;
        self.busy = self.busy.max(self.length - cell);
    }

    /// What the last cell sends while the first is fed `input`.
    #[inline]
    pub fn output(&self, input: Wave) -> Wave {
        let (word, next, bit) = self.locate(0);
        let held = self.words[word] >> bit | self.words[next] << 1 << (63 - bit);
        let later = Wave::MAX.unbounded_shl(self.length as u32);
        held & !later | input.unbounded_shl(self.length as u32)
    }

    /// Goes on by 1 to 64 generations.
    #[inline]
    pub fn advance(&mut self, input: Wave, generations: usize) {
        let (word, next, bit) = self.locate(self.length);
        self.words[word] = self.words[word] & !(u64::MAX << bit) | input << bit;
        self.words[next] = input >> 1 >> (63 - bit);
        self.head = (self.head + generations) & (64 * self.words.len() - 1);
        self.busy = match input {
            0 => self.busy.saturating_sub(generations),
            _ => self.length,
        };
    }
}
