use fastrand::Rng;

use super::block_map::BlockMap;
use super::{Rule, hensel, hexagonal, notation, spelling};

#[test]
fn every_kind_of_map_is_read_back_from_its_spelling() {
    let mut random = Rng::with_seed(1);
    let keys: [fn(u16) -> u64; 8] = [
        |block| u64::from(block.count_ones()) << 9 | u64::from(block & 16),
        |block| u64::from((block & 0b010_111_010).count_ones()) << 9 | u64::from(block & 16),
        |block| u64::from((block & 0b110_111_011).count_ones()) << 9 | u64::from(block & 16),
        |block| {
            let letter = u64::from(hensel::letter(block).unwrap_or(' '));
            letter << 20 | u64::from(block.count_ones()) << 9 | u64::from(block & 16)
        },
        |block| {
            let letter = u64::from(hexagonal::letter(block).unwrap_or(' '));
            let count = u64::from((block & 0b110_111_011).count_ones());
            letter << 20 | count << 9 | u64::from(block & 16)
        },
        |block| u64::from(block & 0b010_111_010),
        |block| u64::from(block & 0b110_111_011),
        u64::from,
    ];
    for key in keys.repeat(40) {
        let seed = random.u64(..);
        let map = BlockMap::from_fn(|block| Rng::with_seed(seed ^ key(block)).bool());
        let states = if map.lives(0) { 2 } else { random.u16(2..=256) };
        let text = spelling::spell(&map, states);
        assert_eq!(notation::parse(&text), Ok((map, states)), "{text}");
    }
}

#[test]
fn hensel_letters_cover_every_shape_once() {
    for block in 0..512_u16 {
        let count = (block & !16).count_ones();
        assert_eq!(hensel::letter(block).is_some(), (1..8).contains(&count));
    }
    for (letter, shape) in (1..8).flat_map(hensel::shapes) {
        assert_eq!(hensel::letter(shape), Some(letter));
    }
}

#[test]
fn any_text_is_a_rule_that_reads_back_or_an_error() {
    let pieces = "B S / / _ - 0 2 3 4 8 9 a c k G H V W MAP AAAAAA == o m History Super Investigator Rule R2, R1,S2,B3 ,S ,B ,C3 ,M1 ,N ,N@ ,NW 1234 ,012 L + .. é İ \t".split(' ');
    let pieces: Vec<&str> = pieces.collect();
    let mut random = Rng::with_seed(2);
    for _ in 0..30_000 {
        let length = random.usize(..9);
        let text: String = (0..length)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        if let Ok(rule) = Rule::built_in(&text) {
            assert_eq!(Rule::built_in(rule.name()), Ok(rule), "{text}");
        }
    }
}
