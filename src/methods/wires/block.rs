//! One block of up to 64 generations: finding what every part does, and then doing it.

use std::collections::VecDeque;

use super::grid::{PartId, beside};
use super::net::{Net, Status};
use super::site::BuildingSite;
use crate::rule::gate::{Response, Wave};

/// What it costs to evaluate a part by its gate, and to take it on.
pub const BY_GATE: u64 = 4;

#[derive(Default)]
pub struct BlockSolver {
    /// The parts that have been evaluated.
    touched: Vec<PartId>,
    /// Those that need the rule. That is dear, so they wait until the gates have settled.
    waiting: VecDeque<PartId>,
    site: BuildingSite,
    /// Parts that wait for a source, each for the one after it.
    path: Vec<PartId>,
}

/// What a part's sources send it, by side.
#[inline]
fn heard_by(net: &Net, id: PartId) -> [Wave; 4] {
    let wave = |side: usize| net[net[id].sources[side]].response.signals[side % 2];
    [wave(0), wave(1), wave(2), wave(3)]
}

/// What a wire's one source sends it.
#[inline]
fn input([east, north, west, south]: [Wave; 4]) -> Wave {
    east | north | west | south
}

impl BlockSolver {
    pub fn bytes(&self) -> usize {
        self.site.bytes()
    }

    /// Whether nothing will ever change.
    pub fn is_idle(&self, net: &Net) -> bool {
        self.touched.is_empty() && net.worklist.is_empty()
    }

    /// Evaluates parts until all agree, and returns true, or until the cost has reached `enough`.
    pub fn settle(&mut self, net: &mut Net, enough: u64) -> bool {
        while net.cost < enough {
            if let Some(id) = self.next_in_order(net) {
                self.evaluate(net, id);
            } else if let Some(id) = self.waiting.pop_front() {
                self.evaluate_by_rule(net, id);
            } else {
                return true;
            }
        }
        false
    }

    /// A part that is awake, and has no source that is, as far as loops allow. The worklist keeps the
    /// order of the last block, so there is seldom far to look.
    #[inline]
    fn next_in_order(&mut self, net: &mut Net) -> Option<PartId> {
        let mut id = match self.path.pop() {
            Some(id) => id,
            None => loop {
                let id = net.worklist.pop_front()?;
                if net[id].status == Status::Awake {
                    break id;
                }
            },
        };
        net[id].status = Status::Next;
        while let Some(&source) = net[id]
            .sources
            .iter()
            .find(|&&id| net[id].status == Status::Awake)
        {
            self.path.push(std::mem::replace(&mut id, source));
            net[id].status = Status::Next;
        }
        net[id].status = Status::Asleep;
        Some(id)
    }

    #[inline]
    fn touch(touched: &mut Vec<PartId>, net: &mut Net, id: PartId) {
        if !std::mem::replace(&mut net[id].is_touched, true) {
            touched.push(id);
        }
    }

    #[inline]
    fn evaluate(&mut self, net: &mut Net, id: PartId) {
        Self::touch(&mut self.touched, net, id);
        net.cost += BY_GATE;
        let waves = heard_by(net, id);
        let part = &mut net[id];
        part.uses = part.uses.saturating_add(1);
        let response = match &part.line {
            Some(line) => Some(Response {
                signals: [line.output(input(waves)); 2],
                next: 0,
                is_constant: input(waves) == 0 && line.is_quiet(),
            }),
            None if part.is_disturbed => None,
            None => part.gate.respond(part.state, waves),
        };
        let Some(response) = response else {
            if !std::mem::replace(&mut part.is_waiting, true) {
                self.waiting.push_back(id);
            }
            return;
        };
        part.is_waiting = false;
        if std::mem::replace(&mut part.response, response).signals != response.signals {
            part.listeners.into_iter().for_each(|id| net.wake(id));
        }
    }

    #[inline(never)]
    fn evaluate_by_rule(&mut self, net: &mut Net, id: PartId) {
        if !net[id].is_waiting {
            return;
        } else if !self.site.run(net, id) {
            return self.waiting.push_front(id);
        }
        for (id, states) in self.site.traces() {
            Self::touch(&mut self.touched, net, id);
            let (part, response) = (&mut net[id], Response::of(states));
            part.is_waiting = false;
            if std::mem::replace(&mut part.response, response).signals != response.signals {
                let (cell, is_disturbed) = (part.first, part.is_disturbed);
                for side in 0..4 {
                    // Those of the same site have seen it already.
                    let near = net.grid.part(beside(cell, side));
                    if !(is_disturbed && net[near].is_disturbed) {
                        net.wake(near);
                    }
                }
            }
        }
    }

    /// Takes a net that has settled on by 1 to 64 generations.
    pub fn advance(&mut self, net: &mut Net, generations: usize) {
        if generations < 64 {
            self.cut_short(net, generations);
        }
        for &id in &self.touched {
            let waves = heard_by(net, id);
            let part = &mut net[id];
            (part.state, part.is_touched) = (part.response.next, false);
            if let Some(line) = &mut part.line {
                line.advance(input(waves), generations);
            } else if part.is_disturbed {
                net.write_back(id);
            }
        }
        self.touched.retain(|&id| {
            if std::mem::take(&mut net[id].is_disturbed) {
                net.renew(id);
            } else if !net[id].response.is_constant {
                net.wake(id);
                return net[id].gate.is_plain();
            }
            false
        });
        self.touched.drain(..).for_each(|id| net.join_if_due(id));
    }

    /// Makes the next state of each single cell the one after `generations`.
    fn cut_short(&mut self, net: &mut Net, generations: usize) {
        for &id in &self.touched {
            if net[id].is_touched && net[id].line.is_none() {
                self.site.run(net, id);
                for (id, states) in self.site.traces() {
                    (net[id].response.next, net[id].is_touched) = (states[generations], false);
                }
            }
        }
    }
}
