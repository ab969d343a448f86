//! Rule files inside pattern files.

use super::marks::{is_fence, starts_rule_file, starts_table};
use super::source::{Source, is_space, lines};
use crate::{Error, Result, Rule};

/// The text of a rule file, from a pattern file.
#[derive(Debug)]
pub struct Embedded {
    /// How many bytes of the pattern file come before it.
    pub offset: usize,
    pub text: String,
    /// Whether it is in comments of our own.
    pub is_in_comments: bool,
}

impl Embedded {
    /// The rule file that starts at `heading`, a line of `part`, and what is left of `part`.
    pub fn take<'a>(source: Source<'a>, part: &'a str, heading: &'a str) -> (Self, &'a str) {
        // Above a pattern's header, the last comments are the pattern's own.
        let is_above = !source.after(part).is_empty();
        let (mut last, mut has_table) = (heading, false);
        for line in source.lines(source.within(part).after(heading)) {
            has_table |= starts_table(line);
            if starts_rule_file(line) || has_table && is_fence(line) {
                break;
            }
            if !(is_above && line.starts_with('#')) {
                last = line;
            }
        }
        let rest = source.within(part).after(last);
        let text = source.within(source.from(heading)).before(rest).to_owned() + "\n";
        let offset = source.before(heading).len();
        let is_in_comments = false;
        (
            Self {
                offset,
                text,
                is_in_comments,
            },
            rest,
        )
    }

    /// Whether this defines the rule that a file spells so, or any rule if the file names none.
    pub fn defines(&self, spelling: Option<&str>) -> bool {
        // A header loses these from the ends of its rule.
        let bare = |name: &str| {
            name.trim_matches(|c| is_space(c) || "'“”;".contains(c))
                .to_lowercase()
        };
        let name = self.text.split_whitespace().nth(1).unwrap_or_default();
        let wanted = spelling.and_then(|spelling| spelling.split(':').next());
        wanted.is_none_or(|wanted| bare(wanted) == bare(name))
            && lines(&self.text).any(starts_table)
    }

    /// The rule, on the grid that `spelling` gives. `is_copy` says that the text was written
    /// for Golly's sake, and stands for the built-in rule unless it has been edited since.
    pub fn rule(&self, source: Source<'_>, spelling: &str, is_copy: bool) -> Result<Rule> {
        let spelling = spelling.replace(is_space, "");
        let table = Rule::restore(&spelling, Some(&self.text)).map_err(|mut error| {
            if let Error::Parse { line, message, .. } = &mut error {
                *line += source.line(&source.0[self.offset..]) - 1;
                message.push_str(", in the rule that this text defines");
            }
            error
        })?;
        if is_copy
            && let Ok(built_in) = spelling.parse::<Rule>()
            && Rule::restore(&spelling, built_in.file_text().as_deref())? == table
        {
            return Ok(built_in);
        }
        Ok(table)
    }
}
