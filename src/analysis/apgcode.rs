//! Catagolue's names for patterns, in and out.

use num_traits::ToPrimitive;

use super::census::wechsler::{self, Spelling};
use super::census::{Catalogue, StateCell, Transitions, census_rule};
use super::{Kind, Limits};
use crate::pattern::Pattern;
use crate::{Engine, Error, Result, Rule};

impl Pattern {
    /// The apgcode of a still life, an oscillator or a spaceship, as it is on the infinite plane.
    pub fn apgcode(&self, limits: &Limits) -> Result<String> {
        let live = self.census_cells("an apgcode")?;
        if live.is_empty() {
            return Ok("xs0_0".into());
        }
        let start = live.unrolled()?;
        let cycle = match start.cycle(limits)? {
            Ok(cycle) if cycle.onset == 0 => cycle,
            Ok(cycle) => {
                return Err(Error::Value(format!(
                    "only a periodic pattern has an apgcode, and this one {} after {onset} \
                     generations: call advance({onset}) first",
                    if cycle.kind == Kind::Dies {
                        "dies"
                    } else {
                        "becomes periodic"
                    },
                    onset = cycle.onset,
                )));
            }
            Err(_) => {
                return Err(Error::Value(format!(
                    "only a periodic pattern has an apgcode, and this one does not come back \
                     within {} generations: raise max_generations, or use settle() to name the \
                     objects that it leaves",
                    limits.generations
                )));
            }
        };
        let (mut phase, mut spelling) = (start, Spelling::ON_ITS_OWN);
        for _ in 0..cycle.period {
            if Transitions::can_start_on(phase.rule(), phase.background()) {
                phase.offer_to(&mut spelling)?;
            }
            phase = phase.advance(1u8)?;
        }
        Ok(spelling.apgcode(
            cycle.period,
            cycle.kind == Kind::Spaceship,
            live.population()?,
        ))
    }

    /// The object that an apgcode spells, with its corner at the origin or centred on its grid.
    pub fn from_apgcode(engine: &Engine, code: &str, rule: &Rule) -> Result<Self> {
        let live_rule = census_rule(rule, "an apgcode")?;
        let cells = wechsler::decode(code.trim(), live_rule.states())?;
        let size = |along: fn(&StateCell) -> i64| {
            cells
                .iter()
                .map(along)
                .max()
                .map_or(0, |last| last as u64 + 1)
        };
        let (x, y) = Self::corner_for(rule, size(|cell| cell.x), size(|cell| cell.y))?;
        let background = u8::from(!Transitions::can_start_on(&live_rule, 0));
        Self::of_cells(
            engine,
            rule,
            background,
            cells.iter().map(|&cell| cell + [x, y]),
        )
    }

    fn offer_to(&self, spelling: &mut Spelling) -> Result<()> {
        let size = self
            .bounding_box()?
            .and_then(|bounds| bounds.width.to_i64().zip(bounds.height.to_i64()));
        if !size.is_some_and(|(width, height)| spelling.takes(width, height)) {
            return Ok(());
        }
        let list = self.cell_list()?;
        Catalogue::with(self, |catalogue| catalogue.spell(&list.cells, spelling))
    }
}
