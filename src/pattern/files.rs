//! Patterns from and to text and files.

use std::path::Path;

use num_bigint::BigUint;

use super::{Pattern, named};
use crate::format::{self, Document, Format, Packed, Subject, Text, implied_background};
use crate::{Engine, Error, Result, Rule};

impl Pattern {
    /// Reads text in any format. `rule` overrides the text's own.
    pub fn parse(engine: &Engine, text: &str, rule: Option<&Rule>) -> Result<Self> {
        Self::from_text(engine, text, rule, None).map_err(|error| match (error, advice(text)) {
            (Error::Parse { .. }, Some(message)) => Error::Parse {
                message,
                line: 1,
                column: 1,
            },
            (error, _) => error,
        })
    }

    /// Reads a file in any format, compressed or not. `rule` overrides the file's own.
    pub fn load(engine: &Engine, path: &Path, rule: Option<&Rule>) -> Result<Self> {
        let bytes = format::read_file(path).map_err(|error| in_file(error, Some(path)))?;
        Self::from_bytes(engine, bytes, rule, Some(path))
    }

    /// Reads the content of a file. Rule tables are looked for beside `path`.
    pub fn from_bytes(
        engine: &Engine,
        bytes: Vec<u8>,
        rule: Option<&Rule>,
        path: Option<&Path>,
    ) -> Result<Self> {
        let pattern = format::unpack(bytes)
            .and_then(|bytes| Self::from_text(engine, &format::decode(&bytes)?, rule, path));
        pattern.map_err(|error| in_file(error, path))
    }

    fn from_text(
        engine: &Engine,
        text: &str,
        rule: Option<&Rule>,
        beside: Option<&Path>,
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
        let subject = Subject {
            rule: self.rule(),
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

    /// The tree, at a cost that follows its nodes.
    pub fn pack(&self) -> Result<Packed> {
        self.inspect(|store, tree| Packed::new(store, self.rule(), tree))
    }

    /// Undoes [`Pattern::pack`].
    pub fn unpack(engine: &Engine, packed: &Packed, rule: &Rule, background: u8) -> Result<Self> {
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

/// Adds the file's name to an error, which matters to whoever loads a folder of them.
fn in_file(mut error: Error, path: Option<&Path>) -> Error {
    if let (
        Error::Parse { message, .. }
        | Error::Rule(message)
        | Error::Limit(message)
        | Error::Value(message),
        Some(path),
    ) = (&mut error, path)
    {
        *message = format!("{message} (in {})", path.display());
    }
    error
}
