//! What the writers share.

use std::fmt;

use num_bigint::BigUint;

use super::header::{DIRECTIVE_VERSION, Metadata, implied_background};
use super::length::Length;
use super::limits::{MAX_DIGITS, MAX_TEXT, check_output, too_many_digits};
use super::marks::{CONTINUED, OWN, RULE_FILE};
use crate::tree::Rect;
use crate::{Error, Result, Rule, interrupt};

/// Golly takes what is past 10,000 bytes of a line for another line, and so for cells.
const MAX_LINE: usize = 9_900;

/// All that a writer needs to know about a pattern, besides its tree.
pub struct Subject<'a> {
    /// The rule.
    pub rule: &'a Rule,
    /// Whether RLE ends with the rule's file, if it has one.
    pub embeds_rule: bool,
    /// The state of the surroundings.
    pub background: u8,
    /// The generation.
    pub generation: &'a BigUint,
    /// The name, the author and the comments.
    pub metadata: &'a Metadata,
    /// The number of cells.
    pub population: BigUint,
    /// The bounding box.
    pub bounds: Option<Rect>,
}

impl Subject<'_> {
    /// The bounding box, which for no cells is a point at the origin.
    pub(super) fn extent(&self) -> Rect {
        self.bounds.clone().unwrap_or_else(Rect::empty)
    }

    /// The generation in decimal, unless it is 0.
    pub(super) fn generation_text(&self) -> Result<Option<String>> {
        // The first test spares the conversion of a number that is far too long.
        let text =
            (self.generation.bits() <= 4 * MAX_DIGITS as u64).then(|| self.generation.to_string());
        let text = text.filter(|text| text.len() <= MAX_DIGITS);
        let text = text.ok_or_else(|| too_many_digits("the generation"))?;
        Ok((text != "0").then_some(text))
    }

    /// The generation as a directive has it, unless it is 0.
    pub(super) fn generation_pair(&self) -> Result<Option<String>> {
        Ok(self.generation_text()?.map(|text| format!("Gen={text}")))
    }

    /// Writes our own line of `key=value` pairs, if there is anything to say: `pairs`, a background
    /// that a reader would not infer, and the length of `data`.
    pub(super) fn write_directive(
        &self,
        out: &mut Output,
        pairs: impl IntoIterator<Item = String>,
        data: &str,
    ) -> Result<()> {
        let mut all = Vec::new();
        if !data.is_empty() {
            all.push(Length::of(data)?.to_string());
        }
        all.extend(pairs);
        if self.background != implied_background(self.rule, self.generation) {
            all.push(format!("Background={}", self.background));
        }
        if all.is_empty() {
            return Ok(());
        }
        let colon = if out.own_mark == OWN { "" } else { ":" };
        let tag = format!("{}{colon} Version={DIRECTIVE_VERSION}", out.own_mark);
        out.comment(&tag, &all.join(" "))
    }

    /// Writes a table rule's file, in comments of our own.
    pub(super) fn write_rule_file(&self, out: &mut Output) -> Result<()> {
        let text = self.rule.source().and_then(|_| self.rule.file_text());
        let tag = format!("{}{RULE_FILE}", out.own_mark);
        text.map_or(Ok(()), |text| out.comment(&tag, text.trim_end()))
    }

    /// Writes the name under `name_tag`, the author, and the comments under `tag`.
    pub(super) fn write_notes(&self, out: &mut Output, name_tag: &str, tag: &str) -> Result<()> {
        let Metadata {
            name,
            author,
            comments,
        } = self.metadata;
        name.iter()
            .try_for_each(|name| out.comment(name_tag, name))?;
        author
            .iter()
            .try_for_each(|author| out.comment("#O", author))?;
        comments
            .iter()
            .try_for_each(|comment| out.comment(tag, comment))
    }
}

/// The number of decimal digits of `number`, or now and then one more.
pub fn decimal_digits(number: &BigUint) -> u64 {
    (number.bits() as f64 * std::f64::consts::LOG10_2) as u64 + 1
}

/// Text that stays within the limit, so that whatever is written can be read again.
pub struct Output {
    format: &'static str,
    /// What our own comment lines start with.
    own_mark: &'static str,
    text: String,
}

impl Output {
    pub fn new(format: &'static str) -> Self {
        Self {
            format,
            own_mark: OWN,
            text: String::new(),
        }
    }

    /// The same, with another mark for our own lines.
    pub fn marking(self, own_mark: &'static str) -> Self {
        Self { own_mark, ..self }
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> Result<()> {
        let size = self.text.len() + text.len();
        if size > MAX_TEXT {
            check_output(self.format, &size.into())?;
        }
        if size >> 16 != self.text.len() >> 16 {
            interrupt::check()?;
        }
        self.text
            .try_reserve(text.len())
            .map_err(|_| Error::refused(size))?;
        self.text.push_str(text);
        Ok(())
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> Result<()> {
        struct Adapter<'a>(&'a mut Output, Result<()>);
        impl fmt::Write for Adapter<'_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.1 = self.0.push(text);
                self.1.as_ref().copied().map_err(|_| fmt::Error)
            }
        }
        let mut adapter = Adapter(self, Ok(()));
        // The adapter keeps the cause, which `fmt::Error` cannot carry.
        let _ = fmt::write(&mut adapter, arguments);
        adapter.1
    }

    /// Writes `text` behind `tag`. Neither a line break in it nor its length can pass a part of
    /// it off as data.
    pub fn comment(&mut self, tag: &str, text: &str) -> Result<()> {
        for mut line in text.split(['\n', '\r']) {
            write!(self, "{tag}{}", if line.is_empty() { "" } else { " " })?;
            while line.len() > MAX_LINE {
                let cut = (0..=MAX_LINE).rfind(|&at| line.is_char_boundary(at));
                let (first, rest) = line.split_at(cut.unwrap_or_default());
                let own_mark = self.own_mark;
                write!(self, "{first}\n{own_mark}{CONTINUED}")?;
                line = rest;
            }
            writeln!(self, "{line}")?;
        }
        Ok(())
    }

    /// This text and then `data`, which may be far too large to have twice.
    pub fn followed_by(self, mut data: String) -> Result<String> {
        let size = self.text.len() + data.len();
        check_output(self.format, &size.into())?;
        data.try_reserve_exact(self.text.len())
            .map_err(|_| Error::refused(size))?;
        data.insert_str(0, &self.text);
        Ok(data)
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// Refuses a state that `format` cannot hold.
pub fn only_two_states(format: &str, state: u8) -> Result<()> {
    if state <= 1 {
        return Ok(());
    }
    Err(Error::Value(format!(
        "{format} holds only the states 0 and 1, and a cell is in state {state}: save the \
         pattern as RLE or macrocell"
    )))
}
