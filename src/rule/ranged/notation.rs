//! Reading and spelling Larger than Life rules.

use std::ops::RangeInclusive;

use nom::character::complete::{char, digit1};
use nom::combinator::{all_consuming, opt};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::shape::{MAX_RANGE, Tiling, WeightMask};
use super::{CountRanges, Ranged, live_cells_only, most, shifted};

const FORMS: &str = "expected a form such as R5,C0,M1,S34..58,B34..45,NM or R2,C2,S6-9,B7-8";

/// Whether `text` is meant as one of these rules.
pub fn is_attempt(text: &str) -> bool {
    let number = text.strip_prefix(['R', 'r']).unwrap_or(text);
    number.starts_with(|first: char| first.is_ascii_digit()) && text.contains(',')
        || from_catagolue(&text.to_uppercase()).is_some()
}

/// MCell's notation for Catagolue's `R2B7T8S7T10`, which may start with a number of states: `G3`.
fn from_catagolue(text: &str) -> Option<String> {
    let number = |letter| preceded(char(letter), digit1);
    let limits = |letter| (number(letter), number('T'));
    let parsed: IResult<_, _, ()> =
        all_consuming((opt(number('G')), number('R'), limits('B'), limits('S'))).parse(text);
    let (_, (states, range, (b_min, b_max), (s_min, s_max))) = parsed.ok()?;
    let states = states.unwrap_or("2");
    Some(format!(
        "R{range},C{states},M1,S{s_min}..{s_max},B{b_min}..{b_max}"
    ))
}

/// MCell's notation for Kellie Evans's five numbers.
fn from_five_numbers(text: &str) -> Option<String> {
    let [range, b_min, b_max, s_min, s_max] = text.splitn(6, ',').collect::<Vec<_>>()[..] else {
        return None;
    };
    (!range.starts_with('R')).then(|| format!("R{range},M1,S{s_min}..{s_max},B{b_min}..{b_max}"))
}

impl Ranged {
    /// Reads a rule in any of the notations.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.split_whitespace().collect::<String>().to_uppercase();
        let text = from_catagolue(&text)
            .or_else(|| from_five_numbers(&text))
            .unwrap_or(text);
        let fields = Fields::new(&text)?;
        let range = fields.number('R', 1..=MAX_RANGE)?.ok_or(FORMS)?;
        let states = fields.number('C', 0..=256)?.unwrap_or(2).max(2) as u16;
        let middle = fields.number('M', 0..=1)?.unwrap_or(0);
        let (shape, state_weights) = neighbourhood(fields.get('N').unwrap_or("M"), range, states)?;
        let list = |letter| runs(fields.get(letter).ok_or(FORMS)?, &shape, &state_weights);
        // Weights say for themselves what the middle cell counts.
        let middle = if shape.letter == 'W' { 0 } else { middle };
        let counts = [list('B')?, shifted(&list('S')?, -middle)];
        Self::new(shape, state_weights, counts)
    }

    /// MCell's notation if that can express the rule, since every program reads it, or else lists.
    pub fn spell(&self) -> String {
        let ([birth, survival], letter) = (&self.counts, self.shape.letter);
        if birth.len() > 1 || survival.len() > 1 || !"MNC".contains(letter) {
            return self.spell_with_lists();
        }
        // With the middle cell counted, no live cell has a count of 0, and no dead one a full one.
        let (range, [all, _]) = (self.shape.range(), self.shape.sums());
        let (s_min, s_max) = (survival.first()).map_or((0, 0), |s| (s.start() + 1, s.end() + 1));
        let (b_min, b_max) = birth.first().map_or((all + 1, all + 1), |b| {
            (*b.start(), b.end() + i64::from(*b.end() == all))
        });
        let states = if self.states() == 2 { 0 } else { self.states() };
        format!("R{range},C{states},M1,S{s_min}..{s_max},B{b_min}..{b_max},N{letter}")
    }

    /// With `M1`, Golly runs birth on 0 wrongly, and refuses a rule under which no cell survives.
    pub fn spell_for_golly(&self) -> String {
        match self.lives(false, 0) || self.counts[1].is_empty() {
            true => self.spell_with_lists(),
            false => self.spell(),
        }
    }

    fn spell_with_lists(&self) -> String {
        let [birth, survival] = self.counts.each_ref().map(|runs| {
            let item = |run: &RangeInclusive<i64>| match run.clone().into_inner() {
                (least, most) if least == most => least.to_string(),
                (least, most) => format!("{least}-{most}"),
            };
            runs.iter().map(item).collect::<Vec<_>>().join(",")
        });
        let lists = format!(
            "R{},C{},S{survival},B{birth}",
            self.shape.range(),
            self.states()
        );
        let digits = match self.shape.letter {
            'M' => return lists,
            '@' => self.custom_digits(),
            'W' => self.weighted_digits(),
            letter => return format!("{lists},N{letter}"),
        };
        let suffix = match self.shape.tiling {
            Tiling::Square => "",
            Tiling::Hexagonal => "H",
            Tiling::Triangular => "L",
        };
        format!("{lists},N{}{digits}{suffix}", self.shape.letter)
    }

    /// A bit for each place but the middle.
    fn custom_digits(&self) -> String {
        let mut bits = self.shape.weights().to_vec();
        bits.remove(bits.len() / 2);
        let digit = |four: &[i16]| four.iter().fold(0, |digit, bit| 2 * digit + bit);
        bits.chunks(4)
            .map(|four| format!("{:x}", digit(four)))
            .collect()
    }

    /// One digit for each weight, or two, with the sign in the highest bit.
    fn weighted_digits(&self) -> String {
        let weights = self.shape.weights().iter();
        let width = if weights.clone().all(|weight| weight.abs() < 8) {
            1
        } else {
            2
        };
        let code = |&weight: &i16| weight.abs() | i16::from(weight < 0) << (4 * width - 1);
        let mut digits: String = weights
            .map(|weight| format!("{:0width$x}", code(weight)))
            .collect();
        if self.state_weights != live_cells_only(self.states()) {
            digits.push(',');
            digits.extend(
                self.state_weights
                    .iter()
                    .map(|weight| format!("{weight:x}")),
            );
        }
        digits
    }
}

/// Reads what follows `N`: the shape, and the weights of the states.
fn neighbourhood(text: &str, range: i64, states: u16) -> Result<(WeightMask, Vec<u8>), String> {
    let Some(rest) = text.strip_prefix(['@', 'W']) else {
        let shape = WeightMask::named(text.parse().unwrap_or_default(), range)?;
        return Ok((shape, live_cells_only(states)));
    };
    let (rest, tiling) = match (rest.strip_suffix('H'), rest.strip_suffix('L')) {
        (Some(rest), _) => (rest, Tiling::Hexagonal),
        (_, Some(rest)) => (rest, Tiling::Triangular),
        _ => (rest, Tiling::Square),
    };
    let side = 2 * range + 1;
    let (places, place) = ((side * side) as usize, |x, y| {
        ((y + range) * side + x + range) as usize
    });
    if text.starts_with('@') {
        let digits = hexadecimal(rest, &[places / 4], "N@")?;
        let weight = |x, y| {
            let at = place(x, y) - usize::from(place(x, y) > places / 2);
            ((x, y) != (0, 0) && digits[at / 4] << (at % 4) & 8 != 0).into()
        };
        return Ok((
            WeightMask::new('@', tiling, range, weight),
            live_cells_only(states),
        ));
    }
    let (rest, state_weights) = match rest.split_once(',') {
        Some((rest, more)) => (
            rest,
            hexadecimal(more, &[states.into()], "the list of state weights")?,
        ),
        None => (rest, live_cells_only(states)),
    };
    let digits = hexadecimal(rest, &[places, 2 * places], "NW")?;
    let width = digits.len() / places;
    let weight = |x, y| {
        let own = &digits[width * place(x, y)..][..width];
        let size = own[1..]
            .iter()
            .fold(own[0] & 7, |size, digit| 16 * size + digit);
        i64::from(size) * if own[0] < 8 { 1 } else { -1 }
    };
    Ok((WeightMask::new('W', tiling, range, weight), state_weights))
}

/// The values of the digits of `what`, whose number must be one of `lengths`.
fn hexadecimal(text: &str, lengths: &[usize], what: &str) -> Result<Vec<u8>, String> {
    let value = |digit: char| match digit.to_digit(16) {
        Some(value) => Ok(value as u8),
        None => Err(format!("{what} takes hexadecimal digits, not {digit:?}")),
    };
    let digits = text.chars().map(value).collect::<Result<Vec<_>, _>>()?;
    if lengths.contains(&digits.len()) {
        return Ok(digits);
    }
    let lengths: Vec<_> = lengths.iter().map(usize::to_string).collect();
    Err(format!(
        "{what} takes {} digits in this rule, not {}",
        lengths.join(" or "),
        digits.len()
    ))
}

/// Each letter of a spelling, and all that follows it up to the next field.
struct Fields<'a>(Vec<(char, &'a str)>);

impl<'a> Fields<'a> {
    fn new(text: &'a str) -> Result<Self, String> {
        let mut fields = Self(Vec::new());
        let mut rest = text;
        while let Some(letter) = rest.chars().next() {
            if !"RCMSBN".contains(letter) || fields.get(letter).is_some() {
                return Err(FORMS.into());
            }
            // Weights come last, since those of the states may start with a letter.
            let mut commas = rest.match_indices(',').filter(|_| !rest.starts_with("NW"));
            let end = commas.find(|(at, _)| rest[at + 1..].starts_with(char::is_alphabetic));
            let (field, later) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
            fields.0.push((letter, &field[1..]));
            rest = later.get(1..).unwrap_or_default();
        }
        Ok(fields)
    }

    fn get(&self, letter: char) -> Option<&'a str> {
        Some(self.0.iter().find(|field| field.0 == letter)?.1)
    }

    fn number(&self, letter: char, allowed: RangeInclusive<i64>) -> Result<Option<i64>, String> {
        let (least, most) = (allowed.start(), allowed.end());
        let read = |text: &str| {
            let number = text.parse().ok().filter(|number| allowed.contains(number));
            number.ok_or_else(|| format!("{letter} takes a number from {least} to {most}"))
        };
        self.get(letter).map(read).transpose()
    }
}

/// Reads a list such as `2,5-7` or `34..58`. A count may be one too high, for the middle cell.
fn runs(list: &str, shape: &WeightMask, state_weights: &[u8]) -> Result<CountRanges, String> {
    let most = most(shape, state_weights);
    let count = |text: &str| match text.parse::<u32>().map(i64::from) {
        Ok(count) if count <= most + 1 => Ok(count),
        Ok(count) if "GW".contains(shape.letter) => Err(format!(
            "the weights add up to {most} at most, never {count}"
        )),
        Ok(count) => Err(format!(
            "the neighbourhood has {} cells, never {count}",
            most + 1
        )),
        Err(_) => Err("expected counts such as 7, 6-9 or 34..58".to_owned()),
    };
    let run = |item: &str| {
        let ends = item.split_once("..").or_else(|| item.split_once('-'));
        let (least, most) = ends.unwrap_or((item, item));
        match (count(least)?, count(most)?) {
            (least, most) if least <= most => Ok(least..=most),
            (least, most) => Err(format!("the counts from {least} to {most} run backwards")),
        }
    };
    list.split(',')
        .filter(|_| !list.is_empty())
        .map(run)
        .collect()
}
