//! Rule files as Golly needs them. It reads fewer ways of writing a table than we do.

use std::fmt::Write;

use ahash::AHashMap;

use super::file::{definition, sections};
use super::lines::is_number;
use super::transitions::{columns, descriptor, keyword_var, variable};
use crate::rule::neighbourhood::Neighbourhood;

/// Golly takes what is past 1,000 bytes of a table's line for another line.
const MAX_LINE: usize = 990;

/// The rule file `source`, which compiles, with the same rule, prose and comments, but with its
/// table or tree spelt as Golly wants it.
pub fn for_golly(source: &str) -> String {
    let source = source
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(['\0', '\u{feff}'], "");
    let defining = definition(&source).map(|section| section.title.as_ptr());
    let mut text = String::new();
    for (index, section) in sections(&source).enumerate() {
        let (title, argument) = (section.title, section.argument);
        if Some(title.as_ptr()) == defining {
            text += title;
            text += &Rewriter::new(&source).rewrite(title == "@TABLE", section.body.trim_end());
            text += "\n\n";
            continue;
        }
        // A second name would be taken for the start of another file.
        let mute = if index > 0 && title.starts_with("@RULE") {
            "# "
        } else {
            ""
        };
        match argument.split_once(char::is_whitespace) {
            // Golly takes the whole rest of the line for the name.
            Some((name, words)) if index == 0 => {
                text.extend([title, " ", name, "\n# ", words.trim_start()])
            }
            _ => text += format!("{mute}{title} {argument}").trim_end(),
        }
        let above = &source[..title.as_ptr().addr() - source.as_ptr().addr()];
        if index == 0 && !above.trim().is_empty() {
            text.extend(["\n", above.trim_end()]);
        }
        text += section
            .body
            .trim_end_matches(|one: char| one != '\n' && one.is_whitespace());
    }
    text.trim_end().to_owned() + "\n"
}

struct Rewriter {
    text: String,
    /// The start of the names of new variables, which the file has nowhere.
    prefix: String,
    /// The new variable for a set, by its words and by how often a transition had it before.
    sets: AHashMap<(String, usize), String>,
    made: usize,
}

impl Rewriter {
    fn new(source: &str) -> Self {
        let mut prefix = "set".to_owned();
        while source.contains(&prefix) {
            prefix.push('_');
        }
        let (text, sets, made) = Default::default();
        Self {
            text,
            prefix,
            sets,
            made,
        }
    }

    fn rewrite(mut self, is_table: bool, body: &str) -> String {
        let lines = body.split('\n').skip(1).map(|line| {
            let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            (code.trim(), comment.trim_end())
        });
        if is_table {
            self.descriptors(lines.clone().map(|(code, _)| code));
        }
        for (code, comment) in lines {
            let new_code = match is_table {
                true => self.table_line(code),
                false => code.split_whitespace().collect::<Vec<_>>().join(" "),
            };
            if new_code.is_empty() && !code.is_empty() && comment.is_empty() {
                continue;
            }
            self.text.extend(["\n", &new_code]);
            if !comment.is_empty() {
                self.comment(comment, new_code.len(), is_table);
            }
        }
        self.text
    }

    /// Writes the three descriptors, in the one order that Golly knows.
    fn descriptors<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        let mut values = [const { String::new() }; 3];
        for (_, (key, value)) in lines.filter_map(|line| descriptor(line).ok()) {
            match &*key.to_ascii_lowercase() {
                "n_states" => values[0] = value.into(),
                "symmetries" => values[2] = value.to_ascii_lowercase(),
                _ => {
                    values[1] = value
                        .parse()
                        .map_or(value.into(), |one: Neighbourhood| one.to_string())
                }
            }
        }
        let [states, neighbourhood, symmetries] = values;
        let _ = write!(
            self.text,
            "\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}"
        );
    }

    /// The line with commas and no braces. Variables that it needs for that are written first.
    fn table_line(&mut self, code: &str) -> String {
        if descriptor(code).is_ok() {
            return String::new();
        }
        if let Ok((_, (name, words))) = keyword_var(code).and_then(|(rest, _)| variable(rest)) {
            // The name may have had other states so far.
            self.sets.clear();
            return format!("var {name}={{{}}}", words.join(","));
        }
        if is_number(code) {
            return code.split_inclusive(|_| true).collect::<Vec<_>>().join(",");
        }
        let mut sets = Vec::new();
        let entries = columns(code).map_or(Vec::new(), |(_, columns)| columns);
        let entries = entries.into_iter().map(|(text, words)| match words[..] {
            [word] if word == text || is_number(word) => word.to_owned(),
            _ => {
                let set = words.join(",");
                let earlier = sets.iter().filter(|&other| *other == set).count();
                sets.push(set.clone());
                let name = self
                    .sets
                    .entry((set, earlier))
                    .or_insert_with_key(|(set, _)| {
                        self.made += 1;
                        let name = format!("{}{}", self.prefix, self.made);
                        let _ = write!(self.text, "\nvar {name}={{{set}}}");
                        name
                    });
                name.clone()
            }
        });
        entries.collect::<Vec<_>>().join(",")
    }

    /// Adds `comment` to a line of `length` bytes, or below it if Golly would misread it there.
    fn comment(&mut self, comment: &str, length: usize, is_table: bool) {
        if length + comment.len() < MAX_LINE && (is_table || length == 0) {
            return self
                .text
                .extend([if length == 0 { "" } else { " " }, comment]);
        }
        let characters: Vec<_> = comment.chars().skip(1).collect();
        for part in characters.chunks(MAX_LINE / 4) {
            self.text.push_str("\n#");
            self.text.extend(part);
        }
    }
}

/// The rule file of a rule that lives and dies as Life does, and colours a newborn by its parents.
pub fn colour_table(name: &str, states: u8, next_state: impl Fn([u8; 9]) -> u8) -> String {
    let colours: Vec<_> = (1..states).map(|state| state.to_string()).collect();
    let mut table = format!(
        "@RULE {name}\n\nB3/S23 with colours.\n\n@TABLE\nn_states:{states}\nneighborhood:Moore\n\
         symmetries:permute\nvar live={{{}}}\nvar any={{0,live}}\n",
        colours.join(",")
    );
    for a in 1..states {
        for (b, c) in (a..states).flat_map(|b| (b..states).map(move |c| (b, c))) {
            let newborn = next_state([a, b, c, 0, 0, 0, 0, 0, 0]);
            let _ = writeln!(table, "0,{a},{b},{c},0,0,0,0,0,{newborn}");
        }
    }
    table += "live,{live},{live},{any},0,0,0,0,0,live\n";
    for_golly(&format!("{table}live,{}0", "{any},".repeat(8)))
}
