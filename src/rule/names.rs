//! The names that rules go by.

use std::sync::LazyLock;

use ahash::AHashMap;

use super::{notation, suffixed};

/// The rules that have no spelling but their name.
const PROPER_NAMES: &[&str] = &[
    "LifeHistory",
    "LifeSuper",
    "LifeInvestigator",
    "JvN29",
    "Nobili32",
    "Hutton32",
];

/// Why [`is_rule_name`] says no.
pub const NOT_A_NAME: &str = "cannot be a rule's name, which is also the name of its file: \
    use letters, digits, hyphens and underscores";

/// Each name in common use, and a spelling that it stands for.
fn common_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("names.txt").lines();
    let entries = lines
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '));
    entries.flat_map(|(spelling, names)| names.split(';').map(move |name| (name.trim(), spelling)))
}

/// Whether `name` can only mean a file in a given folder, on every platform.
pub fn is_file_name(name: &str) -> bool {
    let allowed = |one: char| !one.is_control() && !r#"/\:*?"<>|"#.contains(one);
    (1..=200).contains(&name.len()) && !name.starts_with('.') && name.chars().all(allowed)
}

/// Whether a table can go by `name`, which must also survive a pattern file's header.
pub fn is_rule_name(name: &str) -> bool {
    is_file_name(name) && !name.contains(|one: char| one.is_whitespace() || "#,=".contains(one))
}

/// Whether `name` is built in only as a convenience: no pattern is ever saved under it.
pub fn is_nickname(name: &str) -> bool {
    let is_common = spelling_of(name).is_some_and(|spelling| plain(spelling) != plain(name));
    is_common && !name.eq_ignore_ascii_case("Life")
        || notation::wolfram_number(name).is_some()
        || suffixed::split(name).is_some_and(|(base, _)| base.is_empty())
}

/// A name without what people vary: case, spaces, hyphens, apostrophes, and `&` for "and".
pub fn plain(name: &str) -> String {
    let lower = name.to_lowercase().replace('&', "and");
    lower.replace([' ', '\t', '-', '_', '\'', '\u{2019}'], "")
}

/// The spellings of all the rules that go by `name`.
pub fn spellings_of(name: &str) -> &'static [&'static str] {
    static SPELLINGS: LazyLock<AHashMap<String, Vec<&str>>> = LazyLock::new(|| {
        let mut spellings = AHashMap::<_, Vec<_>>::new();
        for (name, spelling) in common_names() {
            spellings.entry(plain(name)).or_default().push(spelling);
        }
        spellings
    });
    SPELLINGS.get(&plain(name)).map_or(&[], Vec::as_slice)
}

/// The spelling that a name stands for, if only one rule goes by it.
pub fn spelling_of(name: &str) -> Option<&'static str> {
    match spellings_of(name) {
        [spelling] => Some(spelling),
        _ => None,
    }
}

/// The few names, built in or among `others`, that are most like `name`, the likest first.
pub fn nearest<'a>(name: &str, others: &'a [String]) -> Vec<&'a str> {
    const LEAST_LIKENESS: f64 = 0.5;
    const MOST: usize = 4;
    let wanted = plain(name);
    let likeness = |name: &str| {
        let name = plain(name);
        let likeness = strsim::normalized_damerau_levenshtein(&wanted, &name);
        // People leave out a part of a long name.
        let is_part = wanted.len() >= 4 && name.contains(&wanted);
        if is_part {
            (1.0 + likeness) / 2.0
        } else {
            likeness
        }
    };
    let built_in = common_names()
        .map(|(name, _)| name)
        .chain(PROPER_NAMES.iter().copied());
    let candidates = built_in
        .map(|name| name as &str)
        .chain(others.iter().map(String::as_str));
    let mut scored: Vec<_> = candidates.map(|name| (likeness(name), name)).collect();
    scored.retain(|&(likeness, _)| likeness >= LEAST_LIKENESS);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(plain(a.1).cmp(&plain(b.1))));
    scored.dedup_by_key(|(_, name)| plain(name));
    scored
        .into_iter()
        .take(MOST)
        .map(|(_, name)| name)
        .collect()
}

/// A user's text in quotes, cut short if it would swamp a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
