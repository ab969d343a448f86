//! The names that well-known rules go by.

use std::sync::LazyLock;

/// Each name, and the spelling that it stands for.
pub const NAMES: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("Conway's Game of Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Immigration", "Immigration"),
    ("QuadLife", "QuadLife"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Amoeba", "B357/S1358"),
    ("Anneal", "B4678/S35678"),
    ("AntiLife", "B0123478/S01234678"),
    ("Assimilation", "B345/S4567"),
    ("Coagulations", "B378/S235678"),
    ("Coral", "B3/S45678"),
    ("Day & Night", "B3678/S34678"),
    ("Diamoeba", "B35678/S5678"),
    ("DotLife", "B3/S023"),
    ("DryLife", "B37/S23"),
    ("EightLife", "B3/S238"),
    ("Flock", "B3/S12"),
    ("Fredkin", "B1357/S02468"),
    ("Gnarl", "B1/S1"),
    ("HoneyLife", "B38/S238"),
    ("Just Friends", "B2-a/S12"),
    ("Life without Death", "B3/S012345678"),
    ("Live Free or Die", "B2/S0"),
    ("LongLife", "B345/S5"),
    ("LowDeath", "B368/S238"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Morley", "B368/S245"),
    ("Move", "B368/S245"),
    ("Pedestrian Life", "B38/S23"),
    ("Persian Rug", "B234/S"),
    ("Pseudo Life", "B357/S238"),
    ("Replicator", "B1357/S1357"),
    ("Seeds", "B2/S"),
    ("Serviettes", "B234/S"),
    ("Stains", "B3678/S235678"),
    ("tlife", "B3/S2-i34q"),
    ("Vote", "B5678/S45678"),
    ("Walled Cities", "B45678/S2345"),
    ("Banners", "2367/3457/5"),
    ("Bloomerang", "234/34678/24"),
    ("Brian's Brain", "/2/3"),
    ("Caterpillars", "124567/378/4"),
    ("Cooties", "23/2/8"),
    ("Fireworks", "2/13/21"),
    ("Frogs", "12/34/3"),
    ("Lava", "12345/45678/8"),
    ("Lines", "012345/458/3"),
    ("Star Wars", "345/2/4"),
    ("Sticks", "3456/2/6"),
    ("Transers", "345/26/5"),
    ("Xtasy", "1456/2356/16"),
];

/// A name without what people vary: case, spaces, hyphens, apostrophes, and `&` for "and".
pub fn plain(name: &str) -> String {
    let lower = name.to_lowercase().replace('&', "and");
    lower.replace([' ', '\t', '-', '_', '\'', '\u{2019}'], "")
}

/// The spelling that a name stands for.
pub fn spelling_of(name: &str) -> Option<&'static str> {
    static PLAIN_NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| NAMES.iter().map(|(name, _)| plain(name)).collect());
    let wanted = plain(name);
    let place = PLAIN_NAMES.iter().position(|name| *name == wanted)?;
    Some(NAMES[place].1)
}

/// The built-in name, or the one of `others`, that is most like `name`, if any is at all.
pub fn nearest<'a>(name: &str, others: &'a [String]) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.4;
    let wanted = plain(name);
    let built_in = NAMES.iter().map(|&(name, _)| name);
    let candidates = built_in.chain(others.iter().map(String::as_str));
    let likeness = |name| strsim::normalized_damerau_levenshtein(&wanted, &plain(name));
    let scored = candidates.rev().map(|name| (likeness(name), name));
    let (likeness, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= LEAST_LIKENESS).then_some(name)
}

/// A user's text in quotes, cut short if it would swamp a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
