//! Reading rules that are spelt out: B/S with or without letters, `W` and `MAP`, each
//! with a number of states if it is a Generations rule.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::block_map::{Block, BlockMap, bit, bits};
use super::neighbourhood::CENTRE;
use super::{Neighbourhood, hensel, hexagonal, ranged};

/// What is wrong with a spelling.
type Fault = String;

/// The base 64 of `MAP` rules.
pub const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads a rule's map and its number of states.
pub fn parse(text: &str) -> Result<(BlockMap, u16), Fault> {
    read(text).map(|(map, states, _)| (map, states))
}

/// The neighbourhood that a rule is spelt in. `W` names none.
pub fn neighbourhood(text: &str) -> Option<Neighbourhood> {
    read(text).ok()?.2
}

/// The number in a name such as `Rule 30`.
pub fn wolfram_number(text: &str) -> Option<&str> {
    let (word, rest) = text.split_at_checked(4)?;
    let number = rest.trim_start_matches(|one: char| one.is_whitespace() || "-_".contains(one));
    let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    (word.eq_ignore_ascii_case("rule") && is_number).then_some(number)
}

/// A map, its number of states, and the neighbourhood that it was spelt in.
type Spelt = (BlockMap, u16, Option<Neighbourhood>);

fn read(text: &str) -> Result<Spelt, Fault> {
    let text: String = text.split_whitespace().collect();
    let lower = text.to_ascii_lowercase();
    let (map, states, neighbourhood) = if lower.starts_with("map") {
        map_rule(&text[3..])?
    } else if let Some(number) = lower.strip_prefix('w').or(wolfram_number(&lower)) {
        (elementary(number)?, 2, None)
    } else {
        birth_and_survival(&lower)?
    };
    if states > 2 && map.lives(0) {
        return Err("a Generations rule cannot have birth on 0 neighbours".into());
    }
    Ok((map, states, neighbourhood))
}

/// Whether text that failed to parse was meant as notation, and not as a name.
pub fn is_attempt(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    match lower.as_bytes() {
        [b'b' | b's' | b'w' | b'g', b'0'..=b'9' | b'/', ..] | [b'0'..=b'9', ..] => true,
        [b'/', b'0'..=b'9' | b'/', ..] => true,
        _ => text.starts_with("MAP") || ranged::is_attempt(text) || wolfram_number(text).is_some(),
    }
}

fn elementary(number: &str) -> Result<BlockMap, Fault> {
    match number.parse::<u8>() {
        Ok(value) if value % 2 == 0 && !number.starts_with('+') => Ok(BlockMap::elementary(value)),
        _ => Err(
            "on the plane, a Wolfram rule has an even number from 0 to 254, and \
                  elementary(number, row, generations) runs all 256"
                .into(),
        ),
    }
}

/// The place of a block's outcome among the bits of a `MAP` rule, with or without a number of
/// states or a suffix after it.
pub fn map_index(block: Block, neighbourhood: Neighbourhood, has_states: bool) -> usize {
    let order = match (neighbourhood, has_states) {
        // Golly reads these maps, and only these, from the bottom row up.
        (Neighbourhood::Hexagonal, false) => [6, 7, 8, 3, 4, 5, 0, 1, 2],
        _ => [0, 1, 2, 3, 4, 5, 6, 7, 8],
    };
    let places = order.into_iter().filter(|&at| neighbourhood.includes(at));
    places.fold(0, |index, place| {
        index << 1 | usize::from(block & bit(place) != 0)
    })
}

fn map_rule(text: &str) -> Result<Spelt, Fault> {
    // A slash is also a digit of base 64, so only its position tells that a count follows.
    let lengths = [
        (86, Neighbourhood::Moore),
        (22, Neighbourhood::Hexagonal),
        (6, Neighbourhood::VonNeumann),
    ];
    for (length, neighbourhood) in lengths {
        let Some((code, rest)) = text.split_at_checked(length) else {
            continue;
        };
        let rest = rest.strip_prefix("==").unwrap_or(rest);
        let states = match rest.strip_prefix(['/', '_']) {
            Some(count) if count.len() <= 4 => state_count(count)?,
            None if rest.is_empty() => 2,
            _ => break,
        };
        let decoded = BASE64.decode(code).ok().filter(|_| !code.contains('='));
        let bytes = decoded.ok_or("MAP takes only the digits of base 64")?;
        let map = BlockMap::from_fn(|block| {
            let index = map_index(block, neighbourhood, !rest.is_empty());
            bytes[index / 8] << (index % 8) & 128 != 0
        });
        return Ok((map, states, Some(neighbourhood)));
    }
    Err("MAP takes 86 digits of base 64, or 22 if hexagonal, or 6 if von Neumann".into())
}

fn state_count(text: &str) -> Result<u16, Fault> {
    let digits = text.strip_prefix(['c', 'g', 'C', 'G']).unwrap_or(text);
    match digits.parse() {
        Ok(states @ 2..=256) if !digits.starts_with('+') => Ok(states),
        _ => Err("the number of states must be from 2 to 256".into()),
    }
}

fn birth_and_survival(text: &str) -> Result<Spelt, Fault> {
    let mut fields: Vec<&str> = text.split(['/', '_']).collect();
    let mut neighbourhood = None;
    // The suffix ends the rule, or comes just before the number of states.
    for field in fields.iter_mut().rev().take(2) {
        if let (Some(rest), None) = (field.strip_suffix(['h', 'v']), neighbourhood) {
            neighbourhood = Some(match field.ends_with('h') {
                true => Neighbourhood::Hexagonal,
                false => Neighbourhood::VonNeumann,
            });
            *field = rest;
        }
    }
    let neighbourhood = neighbourhood.unwrap_or(Neighbourhood::Moore);

    // B and S begin a field even where no slash does, as in b3s23 and g4b2s345.
    let mut fields: Vec<&str> = fields.into_iter().flat_map(split_at_labels).collect();
    let states = match fields[..] {
        [first, _, _] if first.starts_with('g') => state_count(fields.remove(0))?,
        [_, _, _] => state_count(fields.remove(2))?,
        _ => 2,
    };
    let labelled = |field: &str, label| field.starts_with(label);
    let (birth, survival) = match fields[..] {
        [only] if labelled(only, 'b') => (only, ""),
        [only] if labelled(only, 's') => ("", only),
        [first, second] if labelled(first, 'b') || labelled(second, 's') => (first, second),
        [first, second] => (second, first),
        _ => return Err("expected a form such as B3/S23, 23/3 or 345/2/4".into()),
    };
    let birth = conditions(birth.strip_prefix('b').unwrap_or(birth), neighbourhood)?;
    let survival = survival.strip_prefix('s').unwrap_or(survival);
    let survival = conditions(survival, neighbourhood)?;
    let counted = bits(neighbourhood.neighbours());
    let map = BlockMap::from_fn(|block| {
        let conditions = [&birth, &survival][usize::from(block & bit(CENTRE) != 0)];
        conditions
            .iter()
            .any(|one| one.holds(neighbourhood, block & counted))
    });
    Ok((map, states, Some(neighbourhood)))
}

fn split_at_labels(field: &str) -> Vec<&str> {
    let labels = field.match_indices(['b', 's']).map(|(at, _)| at);
    let mut cuts = vec![0];
    cuts.extend(labels.filter(|&at| at > 0));
    cuts.push(field.len());
    cuts.windows(2).map(|cut| &field[cut[0]..cut[1]]).collect()
}

/// A digit with its letters, such as `3`, `2ce` or `2-a`.
struct CountTerm<'a> {
    count: u32,
    letters: &'a str,
    all_but: bool,
}

impl CountTerm<'_> {
    fn holds(&self, neighbourhood: Neighbourhood, neighbours: Block) -> bool {
        let letter = match neighbourhood {
            Neighbourhood::Hexagonal => hexagonal::letter,
            _ => hensel::letter,
        };
        let listed = || letter(neighbours).is_some_and(|one| self.letters.contains(one));
        neighbours.count_ones() == self.count
            && (self.letters.is_empty() || listed() != self.all_but)
    }
}

fn conditions(mut text: &str, neighbourhood: Neighbourhood) -> Result<Vec<CountTerm<'_>>, Fault> {
    let most = neighbourhood.neighbours().len() as u32;
    let mut conditions = Vec::new();
    while let Some(first) = text.chars().next() {
        let count = match first.to_digit(10) {
            Some(count) if count <= most => count,
            Some(count) => return Err(format!("a cell has {most} neighbours, never {count}")),
            None => return Err(format!("expected a count of neighbours, not {first:?}")),
        };
        let all_but = text[1..].starts_with('-');
        let rest = &text[1 + usize::from(all_but)..];
        let end = rest.find(|next: char| next.is_ascii_digit());
        let (letters, rest) = rest.split_at(end.unwrap_or(rest.len()));
        if !letters.is_empty() && neighbourhood == Neighbourhood::VonNeumann {
            return Err("letters do not go with V: use a MAP rule".into());
        }
        let known: String = match neighbourhood {
            Neighbourhood::Hexagonal => hexagonal::shapes(count).map(|shape| shape.0).collect(),
            _ => hensel::shapes(count).map(|shape| shape.0).collect(),
        };
        if let Some(stray) = letters.chars().find(|&one| !known.contains(one)) {
            return Err(match known.is_empty() || !stray.is_ascii_alphabetic() {
                true => format!("{stray:?} cannot follow {count}"),
                false => format!("{stray:?} cannot follow {count}, whose letters are {known}"),
            });
        }
        conditions.push(CountTerm {
            count,
            letters,
            all_but,
        });
        text = rest;
    }
    Ok(conditions)
}
