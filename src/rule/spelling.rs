//! The one canonical spelling of each map: the simplest notation that can express it.

use base64::Engine;

use super::block_map::{Block, BlockMap, Counts, bit, bits};
use super::neighbourhood::CENTRE;
use super::notation::{BASE64, map_index};
use super::{Neighbourhood, hensel, hexagonal};

/// Spells a two-state or Generations rule.
pub fn spell(map: &BlockMap, states: u16) -> String {
    let (birth, survival, suffix) = if let Some(Counts {
        neighbourhood,
        birth,
        survival,
    }) = map.counts()
    {
        let suffix = match neighbourhood {
            Neighbourhood::Hexagonal => "H",
            Neighbourhood::VonNeumann => "V",
            _ => "",
        };
        (digits(birth), digits(survival), suffix)
    } else if map.is_isotropic() {
        let half = |centre| lettered(map, centre, Neighbourhood::Moore);
        (half(0), half(bit(CENTRE)), "")
    } else if map.is_isotropic_on_hexagons() {
        let half = |centre| lettered(map, centre, Neighbourhood::Hexagonal);
        (half(0), half(bit(CENTRE)), "H")
    } else if let (Some(number), 2) = (elementary_number(map), states) {
        return format!("W{number}");
    } else {
        return as_map(map, states);
    };
    match states {
        2 => format!("B{birth}/S{survival}{suffix}"),
        _ => format!("{survival}/{birth}/{states}{suffix}"),
    }
}

/// Whether the canonical spelling has hexagonal letters, which Golly does not know.
pub fn has_hexagonal_letters(map: &BlockMap) -> bool {
    map.counts().is_none() && map.is_isotropic_on_hexagons()
}

/// The `MAP` spelling.
pub fn as_map(map: &BlockMap, states: u16) -> String {
    match states {
        2 => format!("MAP{}", encoded(map, map.neighbourhood(), false)),
        _ => format!("MAP{}/{states}", encoded(map, map.neighbourhood(), true)),
    }
}

fn digits(counts: u16) -> String {
    let present = (0..=8).filter(|count| counts >> count & 1 == 1);
    present.map(|count| char::from(b'0' + count)).collect()
}

fn lettered(map: &BlockMap, centre: Block, neighbourhood: Neighbourhood) -> String {
    let (places, mut text) = (neighbourhood.neighbours(), String::new());
    // Each notation has its own custom of when to list the letters left out.
    let is_hexagonal = neighbourhood == Neighbourhood::Hexagonal;
    for count in 0..=places.len() {
        let shapes: Vec<_> = match is_hexagonal {
            true => hexagonal::shapes(count as u32).collect(),
            false => hensel::shapes(count as u32).collect(),
        };
        let [with, without] = [true, false].map(|lives| {
            let shapes = shapes.iter().filter(|s| map.lives(s.1 | centre) == lives);
            shapes.map(|shape| shape.0).collect::<String>()
        });
        text += &match (with.len(), without.len()) {
            (_, 0) if map.lives(bits(&places[..count]) | centre) => count.to_string(),
            (0, _) => String::new(),
            (listed, others) if listed <= others + usize::from(!is_hexagonal) => {
                format!("{count}{with}")
            }
            _ => format!("{count}-{without}"),
        };
    }
    text
}

fn elementary_number(map: &BlockMap) -> Option<u8> {
    let births = (0..8).filter(|above| map.lives(above << 6));
    let number = births.map(|above| 1 << above).sum();
    (number % 2 == 0 && *map == BlockMap::elementary(number)).then_some(number)
}

/// The digits of a `MAP`. See [`map_index`] for `has_states`.
pub fn encoded(map: &BlockMap, neighbourhood: Neighbourhood, has_states: bool) -> String {
    let mut bytes = vec![0_u8; (2 << neighbourhood.neighbours().len()) / 8];
    for block in (0..512).filter(|&block| map.lives(block)) {
        let index = map_index(block, neighbourhood, has_states);
        bytes[index / 8] |= 128 >> (index % 8);
    }
    BASE64.encode(bytes)
}
