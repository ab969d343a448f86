//! Bit-sliced stepping of small blocks, on the best vector instructions that the CPU has.
//!
//! A block is a stack of bit planes: plane `p` holds bit `p` of every state. In a row, bit 0 is
//! the western cell. Kernels see only the cells that differ from the background, so empty space
//! is zero under every rule.

mod backend;
mod background;
mod circuits;
mod colours;
pub(crate) mod column;
#[cfg(target_arch = "x86_64")]
mod early_avx512;
mod generations;
mod investigator;
mod logic;
mod mapped;
mod marked;
mod ranged;
mod sliced;
mod squares;
mod table;
#[cfg(test)]
mod tests;
mod totalistic;
mod window;

pub use backend::{Backend, Bits, Lanes, Vectorised};
pub use circuits::with_logic;
pub use logic::{Logic, LogicVisitor};
pub(crate) use ranged::{BAND, RangedKernel, Rectangle, Sums};
pub use window::{Kernel, LeafPlane, MAX_PLANES, Plane};

use crate::Rule;
use crate::memory::Budget;
use crate::rule::{BlockMap, Counts, Definition, Marked, Marks};
use sliced::MakeKernel;

/// The kernel for `rule`, among surroundings in state `background`. A table's kernel charges its
/// memos to `budget`.
///
/// # Panics
///
/// If the rule's range is over 1.
pub fn kernel(rule: &Rule, background: u8, backend: Backend, budget: &Budget) -> Box<dyn Kernel> {
    let literal = match (rule.two_state_map(), rule.definition()) {
        (Some(map), _) if rule.next_background(background) == background => {
            return two_state(&map.of_differences(background), backend);
        }
        (Some(map), _) => two_state(&map, backend),
        (None, Definition::Map(map)) => {
            generations::kernel(two_state(map, backend), rule.states(), backend)
        }
        (None, Definition::Table(table)) => {
            table::kernel(table.stages(), rule.planes(), backend, budget)
        }
        (None, Definition::VonNeumann(variant)) => {
            table::kernel(variant.stages(), rule.planes(), backend, budget)
        }
        (None, Definition::Marked(rule)) => with_marks(rule, backend),
        (None, Definition::Investigator(own)) => Box::new(investigator::Investigator {
            base: two_state(&own.base, backend),
            whole: table::kernel(own.stages(), rule.planes(), backend, budget),
        }),
        (None, Definition::Ranged(_)) => panic!("{rule} looks beyond a window's next ring"),
        (None, Definition::Colours) => {
            with_logic(rule, 0, MakeKernel(backend)).expect("colours have circuits")
        }
    };
    background::relative_to(background, rule, literal)
}

fn with_marks(rule: &Marked, backend: Backend) -> Box<dyn Kernel> {
    let living = || two_state(&rule.base, backend);
    let history = match rule.base.counts() {
        Some(Counts::LIFE) => MakeKernel(backend).visit(marked::LifeHistory),
        _ => marked::history_kernel(living(), rule.neighbourhood, backend),
    };
    match rule.marks {
        Marks::History => history,
        Marks::Super => marked::super_kernel(living(), history, rule.neighbourhood, backend),
    }
}

fn two_state(map: &BlockMap, backend: Backend) -> Box<dyn Kernel> {
    with_circuit(map, backend, MakeKernel(backend)).unwrap_or_else(|| mapped::kernel(map, backend))
}

/// Calls `visitor` with the best circuit for `map` on `backend`, if there is one.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn with_circuit<V: LogicVisitor>(
    map: &BlockMap,
    backend: Backend,
    visitor: V,
) -> Option<V::Output> {
    #[cfg(target_arch = "x86_64")]
    if let Some(life) = early_avx512::FusedLife::new(map, backend) {
        return Some(visitor.visit(life));
    }
    circuits::with_counts(map, visitor)
}
