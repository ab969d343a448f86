//! The independent objects of a pattern, each in its place.
//!
//! Objects are told apart cell by cell. A pattern of many is first cut, on the tree, into *regions*
//! that have nothing to do with each other, and each distinct region is taken apart once. Regions
//! start as the groups of cells in contact, and grow by what their objects turn out to reach.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use ahash::AHashMap;
use num_bigint::BigInt;

use super::Components;
use super::census::{
    BYTES_PER_CELL, Catalogue, MOST_TO_PROVE, Nature, REACHES, StateCell, Transitions, parts,
};
use super::edges::Seams;
use super::settle::check_size;
use crate::objects::TOUCH;
use crate::pattern::Pattern;
use crate::tree::{Builder, Pinned};
use crate::{Error, Result, interrupt};

/// Pieces this near across a joined edge are put side by side.
const PIECES_APART: u32 = 8;
/// Up to this many cells, cutting up a pattern that seldom repeats itself costs more than it saves.
const MOST_IRREGULAR: u32 = 1 << 20;

/// The parts of a pattern.
pub struct Objects {
    /// Their cells.
    pub pieces: Components,
    /// Catagolue's name for each of their shapes, if it repeats on its own.
    pub apgcodes: Vec<Option<String>>,
}

impl Pattern {
    /// The still lifes, oscillators and ships, up to `max_period`, that the live cells are made
    /// of now, and the groups of cells that are left.
    pub fn objects(&self, max_period: usize) -> Result<Objects> {
        let live = self.live_cells("objects()")?;
        if !Transitions::can_start_on(live.rule(), live.background()) {
            return Err(Error::Value(format!(
                "under {} objects are told apart on the next generation's background: call \
                 advance(1) first",
                self.rule()
            )));
        }
        check_size(&live)?;
        let whole = self.to_base_rule()?.with_metadata(Default::default());
        let (pieces, natures) = Catalogue::with(&live, |catalogue| {
            let mut divider = Divider {
                catalogue,
                max_period,
            };
            divider.objects(&whole)
        })?;
        let apgcode = |nature: &Option<Nature>| Some(nature.as_ref()?.apgcode.to_string());
        let apgcodes = natures.iter().map(apgcode).collect();
        Ok(Objects { pieces, apgcodes })
    }
}

/// For each shape, how it repeats, if it does.
type Natures = Vec<Option<Nature>>;

struct Divider<'a> {
    catalogue: &'a mut Catalogue,
    max_period: usize,
}

impl Divider<'_> {
    fn objects(&mut self, whole: &Pattern) -> Result<(Components, Natures)> {
        let (mut objects, rest) = match self.regions(whole)? {
            Some(mask) => {
                let (inner, at_edges) = Components::apart_from_edges(&mask, whole, PIECES_APART)?;
                (inner, whole.union_of(&at_edges)?)
            }
            None => {
                let nothing = whole.emptied()?;
                (Components::under(&nothing, &nothing)?, whole.clone())
            }
        };
        let mut natures = self.split(&mut objects)?;
        objects.extend(self.divide(&rest, &mut natures)?);
        Ok((objects, natures))
    }

    /// A mask whose connected pieces are the regions, unless `whole` is best taken as one.
    fn regions(&mut self, whole: &Pattern) -> Result<Option<Pattern>> {
        let cells = whole.population()?;
        if cells <= MOST_TO_PROVE.into() {
            return Ok(None);
        }
        let plane = &whole.on_the_plane()?;
        let mut mask = plane.thickened(TOUCH as u32)?;
        let mut regions = Components::under(&mask, plane)?;
        let is_modest = cells <= MOST_IRREGULAR.into() && check_room(whole).is_ok();
        if regions.count() <= MOST_TO_PROVE.into() || (is_modest && !regions.are_regular()) {
            return Ok(None);
        }
        let mut reaches = REACHES.into_iter().peekable();
        let (mut reach, mut count) = (TOUCH, regions.count());
        let mut natures = self.split(&mut regions)?;
        loop {
            reach = reaches.next().unwrap_or(reach);
            let loose = regions.selected(|shape| natures[shape].is_none())?;
            let back = -BigInt::from(reach - TOUCH);
            let halo = (loose.thickened((2 * reach - TOUCH) as u32)?).shift(&back, &back)?;
            let swept = envelopes(plane, &regions, &natures)?.thickened(TOUCH as u32)?;
            mask = mask.union(&halo)?.union(&swept)?;
            let wider = Components::under(&mask, plane)?;
            if wider.count() < count {
                (count, regions) = (wider.count(), wider);
                natures = self.split(&mut regions)?;
            } else if loose.is_empty() || reaches.peek().is_none() {
                return Ok(Some(mask));
            }
        }
    }

    /// Cuts `regions` into their objects.
    fn split(&mut self, regions: &mut Components) -> Result<Natures> {
        let (shapes, mut natures) = (regions.shapes()?, Vec::new());
        shapes.iter().try_for_each(check_room)?;
        let parts = shapes.iter().map(|shape| self.divide(shape, &mut natures));
        regions.split(parts.collect::<Result<_>>()?);
        Ok(natures)
    }

    /// The objects of one region, in reading order. It adds their natures to `natures`.
    fn divide(&mut self, region: &Pattern, natures: &mut Natures) -> Result<Vec<Pinned>> {
        check_room(region)?;
        let seams = Seams::near(region, PIECES_APART)?;
        let mut list = region.cell_list_joined(seams.map(|seams| (seams, PIECES_APART.into())))?;
        // The parts are found without the colours, and get them back.
        list.cells.sort_unstable();
        let live = list.cells.iter().map(|cell| StateCell::live(cell.place()));
        let found = parts(live.collect(), self.catalogue, self.max_period)?;
        let (parts, found): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        natures.extend(found);

        let on_grid = |&cell: &StateCell| {
            let coloured = list.cells[list.cells.partition_point(|&other| other < cell)];
            seams.map_or(coloured, |seams| coloured.folded(&seams))
        };
        region.inspect(|store, _| {
            let (mut shapes, mut trees) = (AHashMap::new(), Vec::new());
            for cells in &parts {
                store.tick()?;
                let first = on_grid(&cells[0]).place();
                let shape = Vec::from_iter(cells.iter().map(|cell| on_grid(cell) - first));
                let mut tree = match shapes.entry(shape) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let mut builder = Builder::new(store.planes());
                        (new.key().iter()).for_each(|cell| builder.set(cell.x, cell.y, cell.state));
                        let tree = builder.finish(store)?;
                        let tree = store.trim(tree)?;
                        new.insert(store.pin(tree))
                    }
                }
                .clone();
                tree.x += &list.origin[0] + first[0];
                tree.y += &list.origin[1] + first[1];
                trees.push(tree);
            }
            Ok(trees)
        })
    }
}

fn check_room(region: &Pattern) -> Result<()> {
    let cells = region.population()?;
    let most = region.engine().budget().limit() / (2 * BYTES_PER_CELL);
    if cells > most.into() {
        return Err(Error::Limit(format!(
            "objects() goes cell by cell through what lies close together, and here that is \
             {cells} cells, where the memory budget has room for {most}: crop the pattern, or use \
             components() or count()"
        )));
    }
    Ok(())
}

/// The cells that the oscillators among `objects` have in any later phase.
fn envelopes(plane: &Pattern, objects: &Components, natures: &Natures) -> Result<Pattern> {
    let period_at_rest = |shape: usize| natures[shape].as_ref()?.period_at_rest;
    let periods = (0..natures.len()).filter_map(period_at_rest);
    let mut all = plane.emptied()?;
    for period in BTreeSet::from_iter(periods.filter(|&period| period > 1)) {
        let mut phase = objects.selected(|shape| period_at_rest(shape) == Some(period))?;
        let mut envelope = phase.clone();
        for _ in 1..period {
            interrupt::check()?;
            phase = phase.advance(1u8)?;
            let cells = match phase.background() ^ plane.background() {
                0 => phase.clone(),
                blink => phase.map_states(plane.rule(), |state| state ^ blink)?,
            };
            envelope = envelope.union(&cells)?;
        }
        all = all.union(&envelope)?;
    }
    Ok(all)
}
