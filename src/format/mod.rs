//! Pattern files: one module for each format, and what they share.
//!
//! Reading has three steps. [`decode`] turns bytes into text. [`Document::parse`] tells the format
//! from the content and reads the header, so that the rule, and with it the store, is known.
//! [`Document::build`] then makes the tree.

mod atomic;
mod count;
mod decode;
mod detect;
mod file;
mod header;
mod life;
mod limits;
mod macrocell;
mod mcell;
mod output;
mod picture;
mod rle;
mod rows;
mod runs;
mod scan;
mod source;

use std::path::Path;
use std::str::FromStr;

use num_bigint::BigInt;

use crate::tree::{Store, Tree};
use crate::{Error, Result, Rule};
pub use atomic::write_atomically;
pub use decode::{decode, normalise};
use detect::Kind;
pub use file::{append, read_file, write_file};
pub use header::{Header, Metadata, implied_background};
pub use limits::{MAX_DIGITS, MAX_LINES, MAX_TEXT, MAX_UNPACKED};
pub use output::Subject;
use source::Source;

/// A text whose header has been read.
pub struct Document<'a> {
    /// What the text says besides its cells.
    pub header: Header,
    source: Source<'a>,
    body: Body<'a>,
}

enum Body<'a> {
    Rle(rle::Body<'a>),
    Macrocell(macrocell::Body<'a>),
    Life(life::Body<'a>),
    MCell(mcell::Body<'a>),
    Picture(picture::Body<'a>),
}

impl<'a> Document<'a> {
    /// Reads the header of `text`, which has been through [`normalise`].
    pub fn parse(text: &'a str) -> Result<Self> {
        if text.len() > MAX_TEXT {
            return Err(limits::text_too_long());
        }
        let source = Source(text);
        let mut header = Header::default();
        let body = match detect::detect(source)? {
            Kind::Rle(line) => Body::Rle(rle::parse(source, line, &mut header)?),
            Kind::Macrocell(line) => Body::Macrocell(macrocell::parse(source, line, &mut header)?),
            Kind::Life(line) => Body::Life(life::parse(source, line, &mut header)?),
            Kind::MCell(line) => Body::MCell(mcell::parse(source, line, &mut header)?),
            Kind::Picture => Body::Picture(picture::parse(source, &mut header)?),
        };
        if header.metadata.comments.len() > MAX_LINES {
            return Err(limits::too_many_comments());
        }
        Ok(Self {
            header,
            source,
            body,
        })
    }

    /// The rule that the text names, or else Life. A table is looked for `beside` a file.
    pub fn rule(&self, beside: Option<&Path>) -> Result<Rule> {
        let Some(text) = &self.header.rule else {
            return Ok(Rule::life());
        };
        if let Body::MCell(body) = &self.body {
            body.check_game(text)?;
        }
        Rule::resolve(text, beside)
    }

    /// Makes the tree, in a store for `rule`.
    pub fn build(&self, rule: &Rule, store: &mut Store) -> Result<Tree> {
        let Self {
            header,
            source,
            body,
        } = self;
        let mut tree = match body {
            Body::Rle(body) => body.build(*source, header, rule, store),
            Body::Macrocell(body) => body.build(*source, rule, store),
            Body::Life(body) => body.build(*source, store),
            Body::MCell(body) => body.build(*source, rule, store),
            Body::Picture(body) => body.build(header, store),
        }?;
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
            let ends = [
                &bounds.x + BigInt::from(bounds.width),
                &bounds.y + BigInt::from(bounds.height),
            ];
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
pub struct Packed {
    /// The western column of the root.
    pub x: BigInt,
    /// The northern row of the root.
    pub y: BigInt,
    /// The nodes, as macrocell lines.
    pub nodes: String,
}

impl Packed {
    /// Packs `tree`. Unlike macrocell proper, this need not move the nodes to fit the origin.
    pub fn new(store: &Store, rule: &Rule, tree: &Tree) -> Result<Self> {
        let nodes = macrocell::write_nodes(store, rule, tree.root)?;
        Ok(Self {
            x: tree.x.clone(),
            y: tree.y.clone(),
            nodes,
        })
    }

    /// Makes the tree, in a store for `rule`.
    pub fn build(&self, rule: &Rule, store: &mut Store) -> Result<Tree> {
        let nodes = macrocell::Body::of_nodes(&self.nodes);
        let (root, _) = nodes.root(Source(&self.nodes), rule, store)?;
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
    /// LifeWiki's plaintext. It has no position and no generation.
    Plaintext,
    /// Life 1.06. It has no generation.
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

    /// Whether the format has a place for the generation.
    pub fn keeps_generation(self) -> bool {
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
