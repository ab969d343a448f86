//! What is known about the objects of one rule. Soups leave the same few again and again.

use std::rc::Rc;

use ahash::AHashMap;

use super::orbit::{Effort, Orbit};
use super::split::split;
use super::transitions::Transitions;
use super::wechsler::{Spelling, decode};
use crate::analysis::Orientation;
use crate::analysis::shape::Cell;
use crate::memory::Budget;
use crate::pattern::Pattern;
use crate::{Result, Rule};

thread_local! {
    /// The catalogue of the rule that this thread used last.
    static KEPT: std::cell::Cell<Option<Catalogue>> = const { std::cell::Cell::new(None) };
}

/// The apgcodes of some objects, with repeats.
pub type Objects = Rc<[Rc<str>]>;

pub struct Catalogue {
    key: (Rule, u8),
    transitions: Transitions,
    orientations: Vec<Orientation>,
    /// By first phase, whose first cell is at the origin.
    orbits: AHashMap<Vec<Cell>, Rc<Orbit>>,
    /// By the apgcode of the whole.
    splits: AHashMap<Rc<str>, Objects>,
    bytes: usize,
    budget: Budget,
}

impl Catalogue {
    /// Lends the catalogue for the rule and background of `pattern`, and keeps it for the next
    /// call unless it has grown large.
    pub fn with<T>(pattern: &Pattern, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let key = (pattern.rule().unbounded(), pattern.background());
        let budget = pattern.engine().budget();
        let mut catalogue = KEPT
            .take()
            .filter(|kept| kept.key == key)
            .unwrap_or_else(|| {
                let transitions = Transitions::new(&key.0, key.1);
                Self {
                    key,
                    orientations: transitions.orientations(),
                    transitions,
                    orbits: AHashMap::new(),
                    splits: AHashMap::new(),
                    bytes: 0,
                    budget: budget.clone(),
                }
            });
        catalogue.budget = budget.clone();
        let result = work(&mut catalogue)?;
        if catalogue.bytes < (budget.limit() / 32).min(16 << 20) {
            KEPT.set(Some(catalogue));
        }
        Ok(result)
    }

    pub fn orientations(&self) -> &[Orientation] {
        &self.orientations
    }

    /// The orbit of the sorted `cells`, the first of which is at the origin.
    pub fn orbit(&mut self, cells: &[Cell], effort: &mut Effort) -> Result<Option<Rc<Orbit>>> {
        if let Some(known) = self.orbits.get(cells) {
            // The answer must not depend on what earlier calls happened to meet.
            return Ok((known.period() <= effort.horizon).then(|| known.clone()));
        }
        let orbit = Orbit::find(cells, &self.transitions, effort, &self.budget)?.map(Rc::new);
        if let Some(orbit) = &orbit {
            self.bytes += orbit.charge.bytes();
            self.orbits.insert(cells.to_vec(), orbit.clone());
        }
        Ok(orbit)
    }

    /// The separate objects that make up `orbit`.
    pub fn objects(&mut self, orbit: &Orbit) -> Result<Objects> {
        if let Some(objects) = orbit.objects.get() {
            return Ok(objects.clone());
        }
        let code = self.code(orbit)?;
        let objects = match (self.splits.get(&code), decode(&code)) {
            (Some(objects), _) => objects.clone(),
            // A few groups split in two ways. Starting from the code always gives the same one.
            (None, Ok(cells)) => {
                let canonical = self.known_orbit(cells, orbit.period())?;
                let objects = self.split(&canonical, &code)?;
                self.splits.insert(code, objects.clone());
                objects
            }
            (None, Err(_oversized)) => self.split(orbit, &code)?,
        };
        Ok(orbit.objects.get_or_init(|| objects).clone())
    }

    /// The apgcode of the whole of `orbit`.
    fn code(&self, orbit: &Orbit) -> Result<Rc<str>> {
        let mut spelling = Spelling::IN_A_CENSUS;
        let visible = orbit.phases.iter();
        for phase in visible.step_by(self.transitions.background_period()) {
            spelling.consider(phase, &self.orientations)?;
        }
        let code = spelling.apgcode(orbit.period() as u64, orbit.moves, orbit.phases[0].len());
        Ok(code.into())
    }

    /// The separate objects that make up `orbit`, each with its cells in the first phase.
    pub fn placed_objects(&mut self, orbit: &Orbit) -> Result<Vec<(Vec<Cell>, Rc<str>)>> {
        if let [code] = &*self.objects(orbit)? {
            return Ok(vec![(orbit.phases[0].clone(), code.clone())]);
        }
        let (parts, mut placed) = (split(orbit, &self.transitions)?, Vec::new());
        if let [whole] = &parts[..] {
            return Ok(vec![(whole.clone(), self.code(orbit)?)]);
        }
        for part in parts {
            let (origin, part) = (part[0], self.known_orbit(part, orbit.period())?);
            for (cells, code) in self.placed_objects(&part)? {
                placed.push((cells.iter().map(|&cell| cell + origin).collect(), code));
            }
        }
        Ok(placed)
    }

    fn split(&mut self, orbit: &Orbit, code: &Rc<str>) -> Result<Objects> {
        let parts = split(orbit, &self.transitions)?;
        if parts.len() == 1 {
            return Ok([code.clone()].into());
        }
        let mut objects = Vec::new();
        for part in parts {
            let part = self.known_orbit(part, orbit.period())?;
            objects.extend_from_slice(&self.objects(&part)?);
        }
        Ok(objects.into())
    }

    fn known_orbit(&mut self, mut cells: Vec<Cell>, horizon: usize) -> Result<Rc<Orbit>> {
        let first = cells[0];
        cells.iter_mut().for_each(|cell| *cell = *cell - first);
        let orbit = self.orbit(
            &cells,
            &mut Effort {
                horizon,
                fuel: u64::MAX,
            },
        )?;
        Ok(orbit.expect("the parts and images of an orbit repeat with it"))
    }
}
