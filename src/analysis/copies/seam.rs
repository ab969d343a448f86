//! The copies that touch or cross the joined edges of a grid.

use ahash::AHashSet;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::paint::{Backdrop, paint};
use super::template::Template;
use super::{BYTES_PER_COPY, CopySearch, Found};
use crate::analysis::edges::Seams;
use crate::pattern::Pattern;
use crate::tree::Rect;
use crate::{Result, interrupt};

impl CopySearch {
    /// The width and height of each image that fits on the grid. A larger one has no copies.
    fn sizes(&self, haystack: &Pattern) -> Vec<Option<[i128; 2]>> {
        let sides = haystack.finite_sides();
        let size = |Rect { width, height, .. }: &Rect| {
            let [width, height] = [(width, sides[0]), (height, sides[1])].map(|(length, side)| {
                let fits = side == 0 || *length <= BigUint::from(side);
                length
                    .to_i128()
                    .filter(|_| fits)
                    .map(|length| length * i128::from(side != 0))
            });
            Some([width?, height?])
        };
        self.images
            .iter()
            .map(|image| size(&image.bounds))
            .collect()
    }

    /// How far from an edge a copy that touches it can reach, with the cells round it.
    fn depth(&self, haystack: &Pattern) -> i128 {
        let sizes = self.sizes(haystack).into_iter().flatten().flatten();
        sizes.max().unwrap_or(0) + 1
    }

    /// How many of the copies that the grid seems to hold, as it is drawn, touch an edge.
    pub(super) fn drawn_at_edges(&self, haystack: &Pattern, seams: &Seams) -> Result<usize> {
        let rim = seams.rim(haystack, self.depth(haystack))?;
        let copies = self.find(&rim)?.all()?;
        let touches = |copy: &&Found| !seams.holds(&self.bounds(copy), 1);
        Ok(copies.iter().filter(touches).count())
    }

    /// The true copies that touch or cross an edge, each once.
    pub(super) fn at_edges(&self, haystack: &Pattern, seams: &Seams) -> Result<Vec<Found>> {
        let (sizes, depth) = (self.sizes(haystack), self.depth(haystack));
        let rim = seams.rim(haystack, depth)?;
        if rim.is_empty() {
            return Ok(Vec::new());
        }
        // A copy that touches only itself is isolated on the grid, but not among the tiles.
        let is_looser = self.isolated
            && sizes
                .iter()
                .flatten()
                .any(|&size| seams.can_touch_itself(size));
        let search = match is_looser {
            true => &Self::of_images(self.images.to_vec(), false)?,
            false => self,
        };
        let mut candidates = search.find(&seams.unfold(&rim, depth)?)?.all()?;
        candidates.retain(|copy| {
            let bounds = self.bounds(copy);
            sizes[copy.image].is_some() && seams.meets(&bounds) && !seams.holds(&bounds, 1)
        });
        // Of the places in the tiling at which one copy shows, the one most on the grid is given.
        candidates.sort_by_cached_key(|copy| {
            let bounds = self.bounds(copy);
            let corner = Rect::of_node(&bounds.x, &bounds.y, 0);
            (
                !seams.holds(&bounds, 0),
                !seams.holds(&corner, 0),
                copy.image,
            )
        });

        let _space = haystack.working_space(candidates.len(), 2 * BYTES_PER_COPY)?;
        let (mut seen, mut copies) = (AHashSet::new(), Vec::new());
        for copy in candidates {
            interrupt::check()?;
            let shape = self.cells(&copy, &rim)?;
            let cells = seams.fold(&shape)?;
            let uses_no_cell_twice = cells.population()? == shape.population()?;
            let is_isolated = || -> Result<bool> {
                let near = seams.fold(&shape.dilated(1)?)?;
                Ok(near.intersection(&rim)?.population()? == cells.population()?)
            };
            if uses_no_cell_twice
                && seen.insert(cells.identity()?)
                && (!is_looser || is_isolated()?)
            {
                copies.push(copy);
            }
        }
        Ok(copies)
    }

    /// Draws each copy, or its replacement, and wraps the whole round the grid of `haystack`.
    pub(super) fn draw_on_grid(
        &self,
        haystack: &Pattern,
        seams: &Seams,
        replacements: Option<&[Template]>,
    ) -> Result<Pattern> {
        let plane = haystack.on_the_plane()?;
        let (mut drawn, listed) = match self.fenced(haystack, seams)? {
            Some(fenced) => (
                vec![paint(
                    &fenced,
                    &self.matcher,
                    replacements,
                    Backdrop::Blank,
                )?],
                self.at_edges(haystack, seams)?,
            ),
            None => (Vec::new(), self.find(haystack)?.all()?),
        };
        let _space = haystack.working_space(listed.len(), 3 * BYTES_PER_COPY)?;
        for Found { image, shift } in listed {
            interrupt::check()?;
            let image = &self.images[image];
            let shape = replacements.map_or(Some(&image.pattern), |_| image.replacement.as_ref());
            if let Some(shape) = shape {
                drawn.push((shape.with_rule(plane.rule())?).shift(&shift[0], &shift[1])?);
            }
        }
        plane.union_of(&drawn)?.wrapped_onto(haystack.rule())
    }

    /// The cells on the plane, made safe to search there, or `None` if an image is larger than the
    /// grid. A cell at an edge may have a neighbour across it, so it is joined to a solid block
    /// outside, and no copy that has it counts as isolated.
    fn fenced(&self, haystack: &Pattern, seams: &Seams) -> Result<Option<Pattern>> {
        let (plane, depth) = (haystack.on_the_plane()?, self.depth(haystack));
        let all_fit = self.sizes(haystack).iter().all(Option::is_some);
        if !all_fit {
            return Ok(None);
        }
        if !self.isolated {
            return Ok(Some(plane));
        }
        // What fits is no larger than the grid, whose sides are under 2^31.
        let blocks = seams.rim(haystack, 1)?.dilated(depth as u32)?;
        let outside = seams.rim(&blocks, 0)?;
        plane.union(&outside).map(Some)
    }
}
