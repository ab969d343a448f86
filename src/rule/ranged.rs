//! Larger than Life: rules that count the live cells within some range.

use std::fmt;
use std::ops::RangeInclusive;

use super::block_map::{BlockMap, bit};
use super::neighbourhood::CENTRE;

const MAX_RANGE: u32 = 500;

/// Which cells within the range are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A square.
    Moore,
    /// A diamond.
    VonNeumann,
    /// Those nearer than the range and a half.
    Circular,
}

impl Shape {
    const LETTERS: [(&str, Self); 3] = [
        ("M", Self::Moore),
        ("N", Self::VonNeumann),
        ("C", Self::Circular),
    ];
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Moore => "Moore",
            Self::VonNeumann => "vonNeumann",
            Self::Circular => "circular",
        })
    }
}

/// Runs of counts, in order and with gaps between them.
type Runs = Vec<RangeInclusive<u32>>;

/// Which cells are alive next, by the number of their neighbours in state 1.
#[derive(Clone, PartialEq, Eq)]
pub struct Ranged {
    pub range: u32,
    pub shape: Shape,
    /// The counts that give birth, and those that give survival. A cell never counts itself.
    counts: [Runs; 2],
}

impl Ranged {
    /// How far the neighbours reach either way along the row or column that is `offset` away.
    pub fn reach(&self, offset: i64) -> u32 {
        let (range, offset) = (self.range, offset.unsigned_abs() as u32);
        match self.shape {
            Shape::Moore => range,
            Shape::VonNeumann => range - offset,
            Shape::Circular => (range * range + range - offset * offset).isqrt(),
        }
    }

    /// The offsets of the rows, or of the columns, that hold neighbours.
    pub fn offsets(&self) -> RangeInclusive<i64> {
        -i64::from(self.range)..=self.range.into()
    }

    pub fn neighbours(&self) -> u32 {
        let cells = self.offsets().map(|offset| 2 * self.reach(offset) + 1);
        cells.sum::<u32>() - 1
    }

    /// The counts for which a cell that is `alive` or not will be alive.
    pub fn counts(&self, alive: bool) -> &[RangeInclusive<u32>] {
        &self.counts[usize::from(alive)]
    }

    pub fn lives(&self, alive: bool, count: u32) -> bool {
        self.counts(alive).iter().any(|run| run.contains(&count))
    }

    /// What endless surroundings that are `alive` or not turn into.
    pub fn next_background(&self, alive: bool) -> bool {
        self.lives(alive, u32::from(alive) * self.neighbours())
    }

    /// What one generation does to the cells that differ from a background that is `alive` or not.
    pub fn of_differences(&self, alive: bool) -> Self {
        let (all, mut rule) = (self.neighbours(), self.clone());
        if alive {
            rule.counts.reverse();
            for runs in &mut rule.counts {
                let mirrored = runs.iter().map(|run| all - run.end()..=all - run.start());
                *runs = mirrored.rev().collect();
            }
        }
        if self.next_background(alive) {
            for runs in &mut rule.counts {
                let starts = [0].into_iter().chain(runs.iter().map(|run| run.end() + 1));
                let ends = runs.iter().map(|run| *run.start()).chain([all + 1]);
                let gaps = starts.zip(ends).filter(|(start, end)| start < end);
                *runs = gaps.map(|(start, end)| start..=end - 1).collect();
            }
        }
        rule
    }

    /// The same rule on the 3 x 3 block, if it fits.
    pub fn block_map(&self) -> Option<BlockMap> {
        let counted = match self.shape {
            Shape::VonNeumann => 0b010_101_010,
            _ => 0b111_101_111,
        };
        let lives = |block| self.lives(block & bit(CENTRE) != 0, u16::count_ones(block & counted));
        (self.range == 1).then(|| BlockMap::from_fn(lives))
    }

    /// Whether `text` is meant as one of these rules.
    pub fn is_attempt(text: &str) -> bool {
        let number = text.strip_prefix(['R', 'r']).unwrap_or(text);
        number.starts_with(|first: char| first.is_ascii_digit()) && text.contains(',')
    }

    /// Reads a rule and its number of states, in MCell's notation, with lists of counts, or as
    /// Kellie Evans's five numbers.
    pub fn parse(text: &str) -> Result<(Self, u16), String> {
        let mut text = text.split_whitespace().collect::<String>().to_uppercase();
        if let [range, b_min, b_max, s_min, s_max] = text.split(',').collect::<Vec<_>>()[..]
            && !range.starts_with('R')
        {
            text = format!("R{range},M1,S{s_min}..{s_max},B{b_min}..{b_max}");
        }
        let fields = Fields::new(&text)?;
        let range = fields.number('R', 1..=MAX_RANGE)?.ok_or(FORMS)?;
        let states = fields.number('C', 0..=256)?.unwrap_or(2).max(2) as u16;
        let middle = fields.number('M', 0..=1)?.unwrap_or(0);
        let letter = fields.get('N').unwrap_or("M");
        let shape = Shape::LETTERS.iter().find(|shape| shape.0 == letter);
        let (_, shape) = *shape.ok_or("lifeleap has the neighbourhoods NM, NN and NC")?;
        let mut rule = Self {
            range,
            shape,
            counts: Default::default(),
        };
        let neighbours = rule.neighbours();
        rule.counts = [
            runs(fields.get('B').ok_or(FORMS)?, 0, neighbours)?,
            runs(fields.get('S').ok_or(FORMS)?, middle, neighbours)?,
        ];
        if states > 2 && rule.lives(false, 0) {
            return Err("a rule with more than 2 states cannot have birth on 0 neighbours".into());
        }
        Ok((rule, states))
    }

    /// MCell's notation if that can express the rule, since every program reads it, or else lists.
    pub fn spell(&self, states: u16) -> String {
        let (range, [birth, survival], all) = (self.range, &self.counts, self.neighbours());
        let letter = Shape::LETTERS[self.shape as usize].0;
        if birth.len() > 1 || survival.len() > 1 {
            let list = |runs: &Runs| {
                let item = |run: &RangeInclusive<u32>| match run.clone().into_inner() {
                    (least, most) if least == most => least.to_string(),
                    (least, most) => format!("{least}-{most}"),
                };
                runs.iter().map(item).collect::<Vec<_>>().join(",")
            };
            let lists = format!("R{range},C{states},S{},B{}", list(survival), list(birth));
            return match self.shape {
                Shape::Moore => lists,
                _ => format!("{lists},N{letter}"),
            };
        }
        // With the middle cell counted, no live cell has a count of 0, and no dead one a full one.
        let (s_min, s_max) = (survival.first()).map_or((0, 0), |s| (s.start() + 1, s.end() + 1));
        let (b_min, b_max) = birth.first().map_or((all + 1, all + 1), |b| {
            (*b.start(), b.end() + u32::from(*b.end() == all))
        });
        let states = if states == 2 { 0 } else { states };
        format!("R{range},C{states},M1,S{s_min}..{s_max},B{b_min}..{b_max},N{letter}")
    }
}

const FORMS: &str = "expected a form such as R5,C0,M1,S34..58,B34..45,NM or R2,C2,S6-9,B7-8";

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
            let mut commas = rest.match_indices(',').map(|(at, _)| at);
            let end = commas.find(|at| rest[at + 1..].starts_with(char::is_alphabetic));
            let (field, later) = rest.split_at(end.unwrap_or(rest.len()));
            fields.0.push((letter, &field[1..]));
            rest = later.get(1..).unwrap_or_default();
        }
        Ok(fields)
    }

    fn get(&self, letter: char) -> Option<&'a str> {
        Some(self.0.iter().find(|field| field.0 == letter)?.1)
    }

    fn number(&self, letter: char, allowed: RangeInclusive<u32>) -> Result<Option<u32>, String> {
        let (least, most) = (allowed.start(), allowed.end());
        let read = |text: &str| {
            let number = text.parse().ok().filter(|number| allowed.contains(number));
            number.ok_or_else(|| format!("{letter} takes a number from {least} to {most}"))
        };
        self.get(letter).map(read).transpose()
    }
}

/// Reads a list such as `2,5-7` or `34..58`, whose counts are `middle` more than the neighbours'.
fn runs(list: &str, middle: u32, neighbours: u32) -> Result<Runs, String> {
    let size = neighbours + 1;
    let count = |text: &str| match text.parse::<u32>() {
        Ok(count) if count <= size => Ok(count),
        Ok(count) => Err(format!("the neighbourhood has {size} cells, never {count}")),
        Err(_) => Err("expected counts such as 7, 6-9 or 34..58".to_owned()),
    };
    let mut listed = Vec::new();
    for item in list.split(',').filter(|_| !list.is_empty()) {
        let ends = item.split_once("..").or_else(|| item.split_once('-'));
        let (least, most) = ends.unwrap_or((item, item));
        let (least, most) = (count(least)?, count(most)?);
        if least > most {
            return Err(format!("the counts from {least} to {most} run backwards"));
        }
        listed.push((least.saturating_sub(middle), (most + 1 - middle).min(size)));
    }
    listed.sort_unstable();
    let mut runs = Runs::new();
    for (start, end) in listed.into_iter().filter(|(start, end)| start < end) {
        match runs.last_mut() {
            Some(last) if start <= last.end() + 1 => {
                *last = *last.start()..=*last.end().max(&(end - 1))
            }
            _ => runs.push(start..=end - 1),
        }
    }
    Ok(runs)
}
