//! Counting, finding and replacing the copies of one pattern in another.

mod matcher;
mod paint;
mod quadtree;
mod scan;
mod seam;
mod template;

use std::sync::Arc;

use ahash::AHashSet;
use num_bigint::{BigInt, BigUint};

use self::matcher::{FIRST_CELL, Matcher};
use self::paint::{Backdrop, paint};
use self::scan::Cursor;
use self::template::{Template, level_for};
use super::Orientation;
use super::edges::Seams;
use crate::pattern::Pattern;
use crate::tree::Rect;
use crate::{Error, Result, interrupt};

/// What a listed copy takes, with the digits of its shift and a key to sort it by.
const BYTES_PER_COPY: usize = 320;

/// What counts as a copy.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether it may be turned or mirrored.
    pub all_orientations: bool,
    /// Whether no other live cell may touch it.
    pub isolated: bool,
}

impl Options {
    /// Isolated copies, however they are turned.
    pub const TURNED: Self = Self {
        all_orientations: true,
        isolated: true,
    };
}

/// One of the shapes that a search looks for.
#[derive(Clone)]
pub struct Image {
    /// Which of the patterns it is.
    pub phase: usize,
    /// How that was turned.
    pub orientation: Orientation,
    /// Its cells, on the infinite plane.
    pub pattern: Pattern,
    /// Their bounding box.
    pub bounds: Rect,
    /// The first of them in reading order.
    pub(super) first_cell: [BigInt; 2],
    replacement: Option<Pattern>,
}

impl Image {
    fn new(
        phase: usize,
        orientation: Orientation,
        old: &Pattern,
        new: Option<&Pattern>,
    ) -> Result<Option<Self>> {
        let pattern = old.transform(orientation)?;
        let Some(bounds) = pattern.bounding_box()? else {
            return Ok(None);
        };
        let top_row = Rect {
            height: 1u8.into(),
            ..bounds.clone()
        };
        let first = pattern.crop(&top_row)?.bounding_box()?;
        let first = first.expect("a bounding box has a cell in its top row");
        Ok(Some(Self {
            phase,
            orientation,
            pattern,
            bounds,
            first_cell: [first.x, first.y],
            replacement: new.map(|new| new.transform(orientation)).transpose()?,
        }))
    }
}

/// A copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// The place of its shape in [`CopySearch::images`].
    pub image: usize,
    /// The shift that takes that shape to it.
    pub shift: [BigInt; 2],
}

/// Patterns made ready to be looked for. Cloning is cheap.
#[derive(Clone)]
pub struct CopySearch {
    images: Arc<[Image]>,
    isolated: bool,
    /// From a template's corner to its first cell.
    inset: [BigInt; 2],
    matcher: Arc<Matcher>,
}

impl CopySearch {
    /// A search for each of `phases` in patterns with the rule and background of `haystack`.
    /// `replacements` is empty, or has what [`Self::replace`] puts in place of each phase.
    pub fn new(
        haystack: &Pattern,
        phases: &[Pattern],
        replacements: &[Pattern],
        options: Options,
    ) -> Result<Self> {
        let background = haystack.background();
        let is_visible = |phase: &Pattern| phase.background() == background;
        let other_background = |theirs: &Pattern| {
            Error::Value(format!(
                "a pattern on background {} has no copies on background {background}: where the \
                 background blinks, advance one of the two by a generation",
                theirs.background()
            ))
        };
        if let Some(first) = phases.first().filter(|_| !phases.iter().any(is_visible)) {
            return Err(other_background(first));
        }
        let live_rule = haystack.rule().base();
        let live_rule = live_rule.as_ref().unwrap_or(haystack.rule()).unbounded();
        let mut visible = Vec::new();
        for (phase, old) in phases.iter().enumerate().filter(|(_, old)| is_visible(old)) {
            let new = match replacements.get(phase) {
                Some(new) if !is_visible(new) => return Err(other_background(new)),
                Some(new) => Some(new.to_base_rule()?.unrolled()?.with_rule(&live_rule)?),
                None => None,
            };
            visible.push((phase, old.to_base_rule()?.unrolled()?, new));
        }
        let mut images = Vec::new();
        let orientations = Orientation::of_grid(&live_rule);
        let wanted = if options.all_orientations {
            usize::MAX
        } else {
            1
        };
        let count = orientations.len().min(wanted) * visible.len();
        let _space = haystack.working_space(count, 2 * size_of::<Image>())?;
        for orientation in orientations.into_iter().take(wanted) {
            for (phase, old, new) in &visible {
                interrupt::check()?;
                images.extend(Image::new(*phase, orientation, old, new.as_ref())?);
            }
        }
        if images.is_empty() {
            return Err(Error::Value("the pattern to look for has no cells".into()));
        }
        Self::of_images(images, options.isolated)
    }

    /// Frames the images alike, and drops each that is the same shape as an earlier one.
    fn of_images(images: Vec<Image>, isolated: bool) -> Result<Self> {
        let (mut before, mut after) = (FIRST_CELL.map(BigInt::from), [BigInt::ZERO; 2]);
        for image in &images {
            let new = image.replacement.as_ref().map(Pattern::bounding_box);
            for rect in [Some(image.bounds.clone()), new.transpose()?.flatten()]
                .into_iter()
                .flatten()
            {
                let spans = [(rect.x, rect.width), (rect.y, rect.height)];
                for (axis, (start, length)) in spans.into_iter().enumerate() {
                    let start = start - &image.first_cell[axis];
                    after[axis] = after[axis].clone().max(&start + BigInt::from(length));
                    before[axis] = before[axis].clone().max(1 - start);
                }
            }
        }
        let window = [0, 1].map(|axis| (&before[axis] - FIRST_CELL[axis] + 15u8) >> 4u8 << 4u8);
        let inset = [0, 1].map(|axis| &window[axis] + FIRST_CELL[axis]);
        let [width, height] = [0, 1].map(|axis| &inset[axis] + &after[axis] + 1u8);
        let level = level_for(&width.max(height))?;

        let mut templates = Vec::new();
        for image in &images {
            let corner = [0, 1].map(|axis| &image.first_cell[axis] - &inset[axis]);
            templates.push(Template::new(&image.pattern, &corner, level, isolated)?);
        }
        let charge = images[0].pattern.engine().budget().empty_charge();
        let mut seen = AHashSet::new();
        let is_new: Vec<_> = (templates.iter())
            .map(|template| seen.insert(template.contents()))
            .collect();
        let distinct = images.into_iter().zip(templates).zip(is_new);
        let (images, templates): (Vec<_>, _) =
            (distinct.filter_map(|(both, is_new)| is_new.then_some(both))).unzip();
        let window = window.map(|at| u64::try_from(at).expect("it is within the level"));
        Ok(Self {
            images: images.into(),
            isolated,
            inset,
            matcher: Matcher::new(templates, level, window, charge)?.into(),
        })
    }

    /// The distinct shapes that are looked for.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// The bounding box of a copy, which may overhang a joined edge.
    pub fn bounds(&self, copy: &Found) -> Rect {
        let bounds = &self.images[copy.image].bounds;
        Rect {
            x: &bounds.x + &copy.shift[0],
            y: &bounds.y + &copy.shift[1],
            ..bounds.clone()
        }
    }

    /// The cells of a copy, under the rule of `haystack`.
    pub(super) fn cells(&self, copy: &Found, haystack: &Pattern) -> Result<Pattern> {
        let [dx, dy] = &copy.shift;
        (self.images[copy.image].pattern.shift(dx, dy)?).wrapped_onto(haystack.rule())
    }

    /// The number of copies.
    pub fn count(&self, haystack: &Pattern) -> Result<BigUint> {
        let haystack = &haystack.to_base_rule()?;
        let as_drawn = scan::count(haystack, &self.matcher)?;
        let Some(seams) = Seams::of(haystack.rule()) else {
            return Ok(as_drawn);
        };
        Ok(as_drawn - self.drawn_at_edges(haystack, &seams)?
            + self.at_edges(haystack, &seams)?.len())
    }

    /// The copies, lazily.
    pub fn find(&self, haystack: &Pattern) -> Result<Copies> {
        Ok(Copies {
            search: self.clone(),
            haystack: haystack.to_base_rule()?,
            seams: Seams::of(haystack.rule()),
            cursor: Cursor::default(),
            wanted: 16,
        })
    }

    /// The cells of all the copies.
    pub fn matched(&self, haystack: &Pattern) -> Result<Pattern> {
        let live = haystack.to_base_rule()?;
        let matched = match Seams::of(haystack.rule()) {
            Some(seams) => self.draw_on_grid(&live, &seams, None)?,
            None => paint(&live, &self.matcher, None, Backdrop::Blank)?,
        };
        haystack.intersection(&matched.with_rule(haystack.rule())?)
    }

    /// `haystack` with every copy taken out, and then every replacement drawn.
    pub fn replace(&self, haystack: &Pattern) -> Result<Pattern> {
        let live = haystack.to_base_rule()?;
        let (nothing, mut templates) = (live.emptied()?, Vec::new());
        for image in self.images.iter() {
            let corner = [0, 1].map(|axis| &image.first_cell[axis] - &self.inset[axis]);
            let new = image.replacement.as_ref().unwrap_or(&nothing);
            templates.push(Template::new(new, &corner, self.matcher.level, false)?);
        }
        let replaced = if let Some(seams) = Seams::of(haystack.rule()) {
            let new = self.draw_on_grid(&live, &seams, Some(&templates))?;
            let rest = live.without(&self.matched(&live)?)?;
            rest.union(&new)?
        } else {
            paint(&live, &self.matcher, Some(&templates), Backdrop::Haystack)?
        };
        if live.rule() == haystack.rule() {
            return Ok(replaced);
        }
        // Marks stay wherever the live cells do not change.
        let only = |these: &Pattern, those| (these.without(those)?).with_rule(haystack.rule());
        let rest = haystack.without(&only(&live, &replaced)?)?;
        rest.union(&only(&replaced, &live)?)
    }
}

/// The copies of a search that have not been listed yet. It holds no lock between calls.
pub struct Copies {
    search: CopySearch,
    haystack: Pattern,
    /// The grid's joined edges, until the copies at them have been listed.
    seams: Option<Seams>,
    cursor: Cursor,
    wanted: usize,
}

impl Copies {
    /// Some more copies, and none when all were given. After an error it can be asked again.
    pub fn next_batch(&mut self) -> Result<Vec<Found>> {
        let CopySearch { images, inset, .. } = &self.search;
        while !self.cursor.finished {
            let hits = (self.cursor).next(&self.haystack, &self.search.matcher, self.wanted)?;
            self.wanted = (self.wanted * 4).min(4096);
            let found = hits.into_iter().map(|(image, [x, y])| {
                let [first_x, first_y] = &images[image].first_cell;
                let shift = [x + &inset[0] - first_x, y + &inset[1] - first_y];
                Found { image, shift }
            });
            let is_clear_of_edges = |copy: &Found| {
                (self.seams).is_none_or(|seams| seams.holds(&self.search.bounds(copy), 1))
            };
            let found: Vec<_> = found.filter(is_clear_of_edges).collect();
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let at_edges = self
            .seams
            .map(|seams| self.search.at_edges(&self.haystack, &seams));
        let at_edges = at_edges.transpose()?.unwrap_or_default();
        self.seams = None;
        Ok(at_edges)
    }

    /// All that are left.
    pub fn all(mut self) -> Result<Vec<Found>> {
        let (mut all, mut charge) = (Vec::new(), self.haystack.engine().budget().empty_charge());
        loop {
            let batch = self.next_batch()?;
            if batch.is_empty() {
                return Ok(all);
            }
            all.extend(batch);
            self.haystack
                .grow_space(&mut charge, all.len(), BYTES_PER_COPY)?;
        }
    }
}
