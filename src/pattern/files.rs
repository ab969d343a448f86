//! Patterns from and to text and files.

use std::path::Path;

use num_bigint::BigUint;

use super::{Pattern, named};
use crate::format::{
    self, Archive, Document, Format, MemberKind, PackedTree, Subject, Text, implied_background,
};
use crate::rule::{Beside, Folder};
use crate::{Engine, Error, Result, Rule};

impl Pattern {
    /// Reads text in any format. `rule` overrides the text's own.
    pub fn parse(engine: &Engine, text: &str, rule: Option<&Rule>) -> Result<Self> {
        Self::from_text(engine, text, rule, None).map_err(|error| match (error, advice(text)) {
            (Error::Parse { .. }, Some(message)) => Error::parse_after("", message),
            (error, _) => error,
        })
    }

    /// Reads a file in any format, compressed or not. `rule` overrides the file's own.
    ///
    /// In a zip archive, `member` names the pattern. So does a path that goes on past the archive.
    pub fn load(
        engine: &Engine,
        path: &Path,
        member: Option<&str>,
        rule: Option<&Rule>,
    ) -> Result<Self> {
        let (bytes, path, rest) = format::read_file(path)?;
        Self::from_bytes(engine, bytes, Some(path), member.or(rest.as_deref()), rule)
    }

    /// Reads the content of a file, as [`Self::load`] does. Rules are looked for beside `path`.
    pub fn from_bytes(
        engine: &Engine,
        bytes: Vec<u8>,
        path: Option<&Path>,
        member: Option<&str>,
        rule: Option<&Rule>,
    ) -> Result<Self> {
        let mut place = path.map(Path::to_owned);
        let pattern = format::unpack(bytes).and_then(|mut bytes| {
            let mut archive = None;
            if Archive::is_one(&bytes) {
                let (name, packed) = archive
                    .insert(Archive::new(bytes, path)?)
                    .open(MemberKind::Pattern, member)?;
                place
                    .get_or_insert_default()
                    .push(name.trim_start_matches('/'));
                bytes = format::unpack(packed)?;
            } else if let Some(member) = member {
                let message = format!("this is no zip archive, so it has no member {member:?}");
                return Err(Error::Value(message));
            }
            let archive = archive.as_ref().map(|archive| archive as &dyn Folder);
            let beside = place.is_some().then_some(Beside { archive, path });
            Self::from_text(engine, &format::decode(&bytes)?, rule, beside)
        });
        pattern.map_err(|error| match place {
            Some(place) => error.in_file(&place),
            None => error,
        })
    }

    fn from_text(
        engine: &Engine,
        text: &str,
        rule: Option<&Rule>,
        beside: Option<Beside<'_>>,
    ) -> Result<Self> {
        let text = Text::new(text)?;
        let document = Document::parse(&text)?;
        let rule = rule.map_or_else(|| document.rule(beside), |rule| Ok(rule.clone()))?;
        let header = &document.header;
        let background = header
            .background
            .unwrap_or_else(|| implied_background(&rule, &header.generation));
        let pattern = Self::build(engine, &rule, background, |store| {
            document.build(&rule, background, store)
        })?;
        if background != 0 {
            pattern.check_states(&rule)?;
        }
        Ok(pattern
            .with_generation(document.header.generation)
            .with_metadata(document.header.metadata))
    }

    /// The pattern as text.
    pub fn to_text(&self, format: Format) -> Result<String> {
        self.write(format, true)
    }

    /// The pattern as RLE that only names its rule, even if that is a table.
    pub fn to_rle_without_table(&self) -> Result<String> {
        self.write(Format::Rle, false)
    }

    fn write(&self, format: Format, embeds_rule: bool) -> Result<String> {
        let subject = Subject {
            rule: self.rule(),
            embeds_rule,
            background: self.background(),
            generation: self.generation(),
            metadata: self.metadata(),
            population: self.population()?,
            bounds: self.bounding_box()?,
        };
        self.inspect(|store, tree| format.write(&subject, store, tree))
    }

    /// Writes a file, all at once or not at all. A name that ends in `.gz` asks for gzip.
    pub fn save(&self, path: &Path, format: Format) -> Result<()> {
        format::write_file(path, &self.to_text(format)?)
    }

    /// A warning, if Golly will take this pattern in `format` to have the other background.
    pub fn warning(&self, format: Format) -> Option<String> {
        let generation = if format.shows_generation() {
            self.generation()
        } else {
            &BigUint::ZERO
        };
        let implied = implied_background(self.rule(), generation);
        (implied != self.background()).then(|| {
            format!(
                "the background is {}, but under {} Golly will take it to be {implied} and differ; \
                 lifeleap records it in a comment, and reads it back",
                self.background(),
                self.rule()
            )
        })
    }

    /// A warning, if Golly will miss the rule that is saved with this pattern as RLE at `path`.
    pub fn compression_warning(&self, path: &Path, format: Format) -> Option<String> {
        let (rule, name) = (self.rule().unbounded(), self.rule().name());
        let is_found =
            || rule.source().is_some() && name.parse().is_ok_and(|found: Rule| found == rule);
        let is_missed =
            format == Format::Rle && format::asks_for_gzip(path) && rule.file_text().is_some();
        (is_missed && !is_found()).then(|| {
            format!(
                "Golly takes no rule from a compressed file: for Golly, save it as .rle, or put \
                 rule.save(\"{name}.rule\") among its rules; lifeleap reads it as it is"
            )
        })
    }

    /// The tree, at a cost that follows its nodes.
    pub fn pack(&self) -> Result<PackedTree> {
        self.inspect(|store, tree| PackedTree::new(store, self.rule(), tree))
    }

    /// Undoes [`Pattern::pack`].
    pub fn unpack(
        engine: &Engine,
        packed: &PackedTree,
        rule: &Rule,
        background: u8,
    ) -> Result<Self> {
        Self::build(engine, rule, background, |store| {
            packed.build(rule, background, store)
        })
    }
}

/// What to say about text that is no pattern, if it is the name of one.
fn advice(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() || text.len() > 4096 || text.contains(['\n', '\r']) {
        return None;
    }
    let path = Path::new(text);
    let has_extension = path
        .extension()
        .and_then(|extension| extension.to_str())
        .is_some_and(|extension| {
            (2..=5).contains(&extension.len()) && extension.bytes().all(|c| c.is_ascii_alphabetic())
        });
    let has_folder = text.contains(['/', '\\']);
    if text.contains("://") && !text.contains(' ') {
        Some(format!(
            "{text:?} is an address, not a pattern: download the file, and read it with load(path)"
        ))
    } else if path.is_file()
        || (has_extension || has_folder)
            && !text.contains(['=', '$', '!', '<'])
            && !text.contains("://")
    {
        Some(format!(
            "this is a file name, not a pattern: use load({text:?})"
        ))
    } else {
        named::is_known(text).then(|| format!("this is a name, not a pattern: use named({text:?})"))
    }
}
