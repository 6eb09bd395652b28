//! The order that hides latency.
//!
//! It follows the order of the code, with two exceptions. Loads, and what their addresses need, go
//! as early as they can. And where the next instruction would stall, a later one takes its place.
//! Going early lengthens a result's life, so each such move is charged to the pressure at every
//! instruction that it passes, and is made only if all of those stay within the limit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Graph;
use super::pressure::Pressure;

/// The most instructions that one may pass.
const REACH: usize = 256;
/// The most instructions that are considered for one place, of each kind.
const CANDIDATES: usize = 6;
/// A node that must wait longer than this many issue slots is set aside until then.
const SHORT_STALL: u32 = 10;

#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    /// Its edges from nodes that are not placed yet.
    blockers: u32,
    /// When its operands are ready.
    ready_at: u32,
    is_placed: bool,
    is_urgent: bool,
}

/// A set of nodes.
#[derive(Debug, Default)]
struct Nodes(Vec<u64>);

impl Nodes {
    fn reset(&mut self, count: usize) {
        self.0.clear();
        self.0.resize(count.div_ceil(64), 0);
    }

    #[inline]
    fn insert(&mut self, node: usize) {
        self.0[node / 64] |= 1 << (node % 64);
    }

    #[inline]
    fn remove(&mut self, node: usize) {
        self.0[node / 64] &= !(1 << (node % 64));
    }

    /// The first few members, none of which is below `first`, within reach of that.
    #[inline]
    fn candidates(&self, first: usize) -> impl Iterator<Item = usize> {
        let (mut word, end) = (first / 64, self.0.len().min((first + REACH) / 64 + 1));
        let mut bits = self.0[word];
        let members = std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *self.0[..end].get(word)?;
            }
            let node = word * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(node)
        });
        members.take(CANDIDATES)
    }
}

#[derive(Debug, Default)]
pub struct ListScheduler {
    order: Vec<u32>,
    progress: Vec<Progress>,
    /// The nodes whose predecessors are placed and which can start soon.
    ready: Nodes,
    /// Those of them that are loads or lead to one.
    urgent: Nodes,
    /// The nodes that wait only for slow results, by when those arrive.
    waiting: BinaryHeap<Reverse<(u32, u32)>>,
    clock: u32,
    /// An urgent node did not fit, and is not tried again before this one is the first.
    crowded_until: usize,
}

impl ListScheduler {
    /// Orders a region. `profile` is the pressure before each node, and is used up.
    pub fn order(
        &mut self,
        graph: &mut Graph,
        profile: &mut [Pressure],
        limit: Pressure,
    ) -> &[u32] {
        self.start(graph);
        let mut first = 0;
        while first < graph.len() {
            while let Some(&Reverse((ready_at, node))) = self.waiting.peek()
                && ready_at <= self.clock + SHORT_STALL
            {
                self.waiting.pop();
                if !self.progress[node as usize].is_placed {
                    self.make_ready(node as usize);
                }
            }
            let node = self.pick(graph, profile, first, limit);
            if let Some(&Reverse((ready_at, _))) = self.waiting.peek()
                && ready_at < self.progress[node].ready_at
            {
                // Something else can start before that, so choose again then.
                self.clock = ready_at - SHORT_STALL;
                continue;
            }
            if node != first {
                let growth = graph.growth_from_top(node);
                if growth != Pressure::default() {
                    profile[first..=node].iter_mut().for_each(|point| *point = *point + growth);
                }
            }
            self.place(graph, node);
            while self.progress.get(first).is_some_and(|progress| progress.is_placed) {
                first += 1;
            }
        }
        &self.order
    }

    fn start(&mut self, graph: &Graph) {
        let count = graph.len();
        self.order.clear();
        self.progress.clear();
        self.progress.resize(count, Progress::default());
        self.ready.reset(count);
        self.urgent.reset(count);
        self.waiting.clear();
        (self.clock, self.crowded_until) = (0, 0);
        for node in (0..count).rev() {
            let (about, edges) = (graph.node(node), graph.edges_in(node));
            let progress = &mut self.progress[node];
            progress.blockers = edges.len() as u32;
            progress.is_urgent |= about.is_load;
            if progress.is_urgent && !about.follows_store {
                for edge in edges.iter().filter(|edge| edge.is_data) {
                    self.progress[edge.from as usize].is_urgent = true;
                }
            }
            if edges.is_empty() {
                self.make_ready(node);
            }
        }
    }

    #[inline]
    fn make_ready(&mut self, node: usize) {
        self.ready.insert(node);
        if self.progress[node].is_urgent {
            self.urgent.insert(node);
        }
    }

    /// The node to place next. `first` is the first that is not placed, and is always allowed.
    #[inline]
    fn pick(
        &mut self,
        graph: &Graph,
        profile: &[Pressure],
        first: usize,
        limit: Pressure,
    ) -> usize {
        let ready_at = |node: usize| self.progress[node].ready_at;
        let fits = |node: usize| {
            let growth = graph.growth_from_top(node);
            if node == first || growth.vector <= 0 && growth.scalar <= 0 {
                return true;
            }
            let peak = Pressure::peak(&profile[first..=node]) + growth;
            (growth.vector <= 0 || peak.vector <= limit.vector)
                && (growth.scalar <= 0 || peak.scalar <= limit.scalar)
        };
        if first >= self.crowded_until
            && let Some(node) =
                self.urgent.candidates(first).find(|&node| ready_at(node) <= self.clock)
        {
            if fits(node) {
                return node;
            }
            self.crowded_until = first + 1 + (node - first) / 16;
        }
        let mut best = first;
        if ready_at(first) > self.clock {
            for node in self.ready.candidates(first) {
                if ready_at(node) < ready_at(best) && fits(node) {
                    best = node;
                    if ready_at(node) <= self.clock {
                        break;
                    }
                }
            }
        }
        best
    }

    #[inline]
    fn place(&mut self, graph: &mut Graph, node: usize) {
        let start = self.clock.max(self.progress[node].ready_at);
        self.clock = start + u32::from(graph.node(node).issue);
        self.order.push(node as u32);
        self.progress[node].is_placed = true;
        self.ready.remove(node);
        self.urgent.remove(node);
        graph.pass(node);
        for edge in graph.edges_out(node) {
            let progress = &mut self.progress[edge.to as usize];
            progress.ready_at = progress.ready_at.max(start + u32::from(edge.latency));
            progress.blockers -= 1;
            if progress.blockers > 0 {
                continue;
            }
            if progress.ready_at > self.clock + SHORT_STALL {
                self.waiting.push(Reverse((progress.ready_at, edge.to)));
            } else {
                self.make_ready(edge.to as usize);
            }
        }
    }
}
