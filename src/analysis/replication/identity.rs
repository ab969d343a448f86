//! One digest for every phase and orientation of a replicator.
//!
//! A *stage* is a generation of the replicator that is copied just as the first one is: to the same
//! places, after the same times, and with nothing touching the copies. Every stage leads to the
//! same last one, after which the copies get in each other's way. The digest is that stage's.

use super::{Child, Replication};
use crate::Result;
use crate::analysis::Orientation;
use crate::pattern::Pattern;

/// The next stage is looked for over a whole period, up to this many generations.
const LONGEST_GAP: u64 = 4096;

/// A generation of the replicator, and for each child the generation that should hold its copy.
#[derive(Clone)]
struct Moment<'a> {
    parent: Pattern,
    broods: Vec<(&'a Child, Pattern)>,
}

impl Moment<'_> {
    fn advance(&self, generations: u64) -> Result<Self> {
        let mut later = self.clone();
        later.parent = self.parent.advance(generations)?;
        for (_, brood) in &mut later.broods {
            *brood = brood.advance(generations)?;
        }
        Ok(later)
    }

    fn is_stage(&self) -> Result<bool> {
        let parent = self.parent.on_the_plane()?;
        for (child, brood) in &self.broods {
            let (dx, dy) = &child.offset;
            let copy = parent.transform(child.orientation)?.shift(dx, dy)?;
            let on_grid = |cells: &Pattern| cells.wrapped_onto(brood.rule());
            if parent.is_empty()
                || brood.background() != parent.background()
                || !on_grid(&copy)?.without(brood)?.is_empty()
            {
                return Ok(false);
            }
            let halo = copy.dilated(1)?;
            let found = brood.intersection(&on_grid(&halo)?)?;
            if !found.same_cells(&on_grid(&copy)?)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Replication {
    fn first_moment(&self, parent: Pattern) -> Result<Moment<'_>> {
        let brood = |(born, child): (u64, _)| Ok((child, parent.advance(born)?));
        let broods = self.births().map(brood).collect::<Result<_>>()?;
        Ok(Moment { parent, broods })
    }

    /// The digest of the replicator that `start` becomes at the onset, or else of `member`.
    pub fn digest(&self, start: &Pattern, member: Option<&Pattern>) -> Result<u128> {
        let start = start.unmarked("digest")?;
        let parent = match member {
            Some(member) => member.clone(),
            None => start.unrolled()?.advance(self.onset)?,
        };
        let mut stage = self.first_moment(parent)?;
        if !stage.is_stage()? && start.finite_sides().contains(&0) {
            // It reaches right round a tube, and does not replicate on the plane.
            stage = self.first_moment(start.advance(self.onset)?)?;
        }
        let gap = self.births().map(|birth| birth.0).max().unwrap_or(0);
        while let Some(next) = next_stage(&stage, gap.min(LONGEST_GAP))? {
            stage = end_of_run(next)?;
        }
        // A digest leaves out only the square grid's orientations.
        let last = stage.parent;
        let turns = Orientation::of_grid(last.rule()).into_iter();
        let mut least = last.digest()?;
        for turn in turns.filter(|turn| !turn.keeps_squares()) {
            least = least.min(last.on_the_plane()?.transform(turn)?.digest()?);
        }
        Ok(least)
    }
}

/// The first stage in the `gap` generations after `stage`.
fn next_stage<'a>(stage: &Moment<'a>, gap: u64) -> Result<Option<Moment<'a>>> {
    let mut moment = stage.clone();
    for _ in 0..gap {
        moment = moment.advance(1)?;
        if moment.is_stage()? {
            return Ok(Some(moment));
        }
    }
    Ok(None)
}

/// A later stage whose next generation is not one. Stages come many in a row, so the stride
/// doubles while it lands on them, and halves when it does not.
fn end_of_run(mut stage: Moment<'_>) -> Result<Moment<'_>> {
    let mut stride = 1;
    while stride > 0 {
        let later = stage.advance(stride)?;
        if later.is_stage()? {
            (stage, stride) = (later, 2 * stride);
        } else {
            stride /= 2;
        }
    }
    Ok(stage)
}
