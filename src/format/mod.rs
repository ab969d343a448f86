//! Pattern files: one module for each format, and what they share.
//!
//! Reading has three steps. [`unpack`] and [`decode`] turn bytes into text. [`Document::parse`]
//! tells the format from the content and reads the header, so that the rule, and with it the store,
//! is known. [`Document::build`] then makes the tree.

mod archive;
mod atomic;
mod count;
mod decode;
mod detect;
mod embedded;
mod file;
mod header;
mod length;
mod life;
mod limits;
mod macrocell;
mod marks;
mod mcell;
mod output;
mod picture;
mod rle;
mod rows;
mod runs;
mod scan;
mod source;
mod tidy;

use std::borrow::Cow;
use std::path::Path;
use std::str::FromStr;

use num_bigint::BigInt;

use crate::rule::{Beside, is_nickname};
use crate::tree::{Store, Tree};
use crate::{Error, Result, Rule};
pub use archive::{Archive, MemberKind};
pub use atomic::write_atomically;
pub use decode::{decode, unpack};
use detect::Detected;
pub use file::{append, asks_for_gzip, read_file, read_rule_file, write_file, write_rule_file};
pub use header::{Header, Metadata, implied_background};
use length::Length;
pub use limits::{MAX_LINES, MAX_TEXT};
pub use output::Subject;
use runs::States;
use source::{Source, Stop};

/// Text that is ready to be read.
pub struct Text<'a>(Cow<'a, str>, Stop);

impl<'a> Text<'a> {
    /// `text`, without what editors and forums have done to its lines.
    pub fn new(text: &'a str) -> Result<Self> {
        if text.len() > MAX_TEXT {
            return Err(limits::text_too_long());
        }
        Ok(Self(tidy::tidy(text)?, Stop::default()))
    }
}

/// A text whose header has been read.
pub struct Document<'a> {
    /// What the text says besides its cells.
    pub header: Header,
    source: Source<'a>,
    body: Body<'a>,
    /// The length of a rule file that was saved below RLE, and is no longer there.
    lost_rule: Option<Length>,
}

enum Body<'a> {
    Rle(rle::Body<'a>),
    Macrocell(macrocell::Body<'a>),
    Life(life::Body<'a>),
    MCell(mcell::Body<'a>),
    Picture(picture::Body<'a>),
}

impl<'a> Document<'a> {
    /// Reads the header of `text`.
    pub fn parse(text: &'a Text<'_>) -> Result<Self> {
        text.1.guard(|| Self::read_header(Source(&text.0, &text.1)))
    }

    fn read_header(source: Source<'a>) -> Result<Self> {
        let mut header = Header::default();
        let body = match detect::detect(source)? {
            Detected::Rle(line) => Body::Rle(rle::parse(source, line, &mut header)?),
            Detected::Macrocell(line) => {
                Body::Macrocell(macrocell::parse(source, line, &mut header)?)
            }
            Detected::Life(line) => Body::Life(life::parse(source, line, &mut header)?),
            Detected::MCell(line) => Body::MCell(mcell::parse(source, line, &mut header)?),
            Detected::Picture => Body::Picture(picture::parse(source, &mut header)?),
        };
        let mut lost_rule = None;
        match (header.length, &body) {
            (None, _) => {}
            // RLE has an end mark, so its length is that of the rule file below. Golly drops that
            // when it saves over a large file.
            (Some((length, _)), Body::Rle(body)) if body.is_all_there_is() => {
                lost_rule = Some(length)
            }
            (Some((length, _)), Body::Rle(body)) => length.check(source, body.tail)?,
            (Some((length, start)), _) => length.check(source, &source.0[start..])?,
        }
        header.choose_embedded();
        if header.metadata.comments.len() > MAX_LINES {
            return Err(limits::too_many_comments());
        }
        Ok(Self {
            header,
            source,
            body,
            lost_rule,
        })
    }

    /// The rule that the text defines or names, or else Life. A table that it only names is
    /// looked for `beside` a file.
    pub fn rule(&self, beside: Option<Beside<'_>>) -> Result<Rule> {
        if let Some(file) = self.header.embedded.first() {
            let spelling = self.header.rule.as_deref().unwrap_or_default();
            return file.rule(self.source, spelling, self.header.embeds_copy);
        }
        let Some(text) = &self.header.rule else {
            return Ok(Rule::life());
        };
        if let Body::MCell(body) = &self.body {
            body.check_game(text)?;
        }
        match self.lost_rule {
            Some(length) => self.find_lost_rule(text, length, beside),
            None => Rule::resolve(text, beside),
        }
    }

    /// The rule `text`, unless that may be another rule than the lost file of this `length` had.
    fn find_lost_rule(
        &self,
        text: &str,
        length: Length,
        beside: Option<Beside<'_>>,
    ) -> Result<Rule> {
        let name = text.split(':').next().unwrap_or_default();
        match Rule::resolve(text, beside) {
            Ok(rule) => match rule.file_text() {
                Some(file) if Length::of(&file)? == length => return Ok(rule),
                // Golly writes no common names, so the rule was changed there.
                None if !is_nickname(name) && !name.eq_ignore_ascii_case("Life") => {
                    return Ok(rule);
                }
                _ => {}
            },
            Err(Error::Rule(_)) => {}
            Err(other) => return Err(other),
        }
        let message = format!(
            "the rule file that was saved below the ! is gone: is the text cut short, or did Golly \
             save over it? Put that file beside this one as {name}.rule, or pass rule=. To use \
             another rule of that name, delete \"{length}\" from the text"
        );
        Err(self.source.error(self.source.after(self.source.0), message))
    }

    /// Makes the tree, in a store for `rule` and `background`.
    pub fn build(&self, rule: &Rule, background: u8, store: &mut Store) -> Result<Tree> {
        let states = States::new(rule, background);
        let Self {
            header,
            source,
            body,
            ..
        } = self;
        let mut tree = source.1.guard(|| match body {
            Body::Rle(body) => body.build(*source, header, states, store),
            Body::Macrocell(body) => body.build(*source, states, store),
            Body::Life(body) => body.build(*source, store),
            Body::MCell(body) => body.build(*source, states, store),
            Body::Picture(body) => body.build(header, store),
        })?;
        let is_placed = match body {
            Body::Rle(body) => header.position.is_some() || body.has_size(),
            Body::Picture(_) => header.position.is_some(),
            _ => true,
        };
        // Golly leaves bare cells at the origin, and loses those that are then off the grid.
        if !is_placed
            && let Some(grid) = rule.grid()
            && let Some(bounds) = store.bounding_box(&tree)?
        {
            let ends = bounds.end();
            let overhangs = |end: &BigInt, side: u32| side > 0 && *end > side.div_ceil(2).into();
            if overhangs(&ends[0], grid.width()) || overhangs(&ends[1], grid.height()) {
                (tree.x, tree.y) = (tree.x - &ends[0] / 2, tree.y - &ends[1] / 2);
            }
        }
        Ok(tree)
    }
}

/// A tree as it stands, to be made again in another process.
#[derive(Clone, Debug)]
pub struct PackedTree {
    /// The western column of the root.
    pub x: BigInt,
    /// The northern row of the root.
    pub y: BigInt,
    /// The nodes, as macrocell lines.
    pub nodes: String,
}

impl PackedTree {
    /// Packs `tree`. Unlike macrocell proper, this need not move the nodes to fit the origin.
    pub fn new(store: &Store, rule: &Rule, tree: &Tree) -> Result<Self> {
        let nodes = macrocell::write_nodes(store, rule, tree.root)?;
        Ok(Self {
            x: tree.x.clone(),
            y: tree.y.clone(),
            nodes,
        })
    }

    /// Makes the tree, in a store for `rule` and `background`.
    pub fn build(&self, rule: &Rule, background: u8, store: &mut Store) -> Result<Tree> {
        let states = States::new(rule, background);
        let nodes = macrocell::Body::of_nodes(&self.nodes);
        let stop = Stop::default();
        let (root, _) = stop.guard(|| nodes.root(Source(&self.nodes, &stop), states, store))?;
        Ok(Tree {
            root,
            x: self.x.clone(),
            y: self.y.clone(),
        })
    }
}

/// A format that lifeleap writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Extended RLE.
    Rle,
    /// Golly's macrocell.
    Macrocell,
    /// LifeWiki's plaintext.
    Plaintext,
    /// Life 1.06.
    Life106,
}

impl Format {
    /// The format that the extension of `path` asks for, looking past a `.gz`.
    pub fn of_path(path: &Path) -> Result<Self> {
        let plain = if file::asks_for_gzip(path) {
            &path.with_extension("")
        } else {
            path
        };
        let extension = plain.extension().unwrap_or_default().to_string_lossy();
        extension.parse().map_err(|_| {
            Error::Value(format!(
                "the name {path:?} does not say which format to write: end it in .rle, .mc, .cells \
                 or .lif (and .gz to compress), or pass format="
            ))
        })
    }

    /// Whether other programs find the generation in this format.
    pub fn shows_generation(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell)
    }

    /// The text of a pattern in this format.
    pub fn write(self, subject: &Subject<'_>, store: &mut Store, tree: &Tree) -> Result<String> {
        match self {
            Self::Rle => rle::write(subject, store, tree),
            Self::Macrocell => macrocell::write(subject, store, tree),
            Self::Plaintext => picture::write(subject, store, tree),
            Self::Life106 => life::write(subject, store, tree),
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Formats go by their extensions.
    fn from_str(name: &str) -> Result<Self> {
        match &*name.to_ascii_lowercase() {
            "rle" => Ok(Self::Rle),
            "mc" => Ok(Self::Macrocell),
            "cells" => Ok(Self::Plaintext),
            "lif" | "life" => Ok(Self::Life106),
            _ => Err(Error::Value(format!(
                r#"format must be "rle", "mc", "cells" or "lif", not {name:?}"#
            ))),
        }
    }
}
