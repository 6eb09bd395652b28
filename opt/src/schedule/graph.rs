//! The dependences among the instructions of one region. Nodes are numbered in the order of the
//! code, so every edge leads to a higher number.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_isa::hazards::Reader;
use wavelift_isa::{Implicit, Target};
use wavelift_mir::{Function, Inst, Opcode, Operand};

use super::facts::{Facts, SPECIALS};
use super::memory::Accesses;
use super::pressure::{Liveness, Pressure};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Its first edge in and its first read. They end where the next node's start.
    first_edge: u32,
    first_read: u32,
    /// The last of its edges out, which are a linked list.
    last_out: u32,
    /// The registers that its results take.
    pub defines: Pressure,
    /// Issue slots until the next instruction can start.
    pub issue: u16,
    /// Issue slots until its results can be used.
    pub latency: u16,
    /// It gives a result through memory hardware.
    pub is_load: bool,
    is_valu: bool,
    /// It must stay behind another access.
    pub follows_store: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    previous_out: u32,
    /// Issue slots between the starts of the two; zero if only their order matters.
    pub latency: u16,
    /// It carries a value.
    pub is_data: bool,
}

/// A value that the region reads, and that dies in it.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub size: Pressure,
    /// How many nodes read it.
    pub readers: u32,
    /// How many of them the current walk has passed.
    pub passed: u32,
    last_reader: u32,
}

/// What the current region knows of a virtual register.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// The other fields are stale unless this is the current region's.
    region: u32,
    definition: u32,
    value: u32,
}

/// SCC, VCC or M0. Most writes of SCC are never read, and those need not keep their order.
#[derive(Debug, Default)]
struct Special {
    /// The write whose value is being read, and its readers.
    source: Option<u32>,
    readers: Vec<u32>,
    /// The writes since.
    writers: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Graph {
    /// The nodes, and one more that marks the end of the lists.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    reads: Vec<u32>,
    values: Vec<Value>,
    slots: Vec<Slot>,
    region: u32,
    /// The edges that the special registers need.
    orderings: Vec<(u32, u32)>,
    specials: [Special; 3],
    accesses: Accesses,
}

impl Graph {
    pub fn prepare(&mut self, function: &Function) {
        self.slots.clear();
        self.slots.resize(function.classes.len(), Slot::default());
        self.region = 0;
    }

    /// Makes the graph of the instructions `region`. `facts` has an entry for each of the function's.
    pub fn build(
        &mut self,
        target: Target,
        function: &Function,
        facts: &[Facts],
        region: Range<usize>,
        liveness: &Liveness,
    ) {
        self.nodes.clear();
        self.edges.clear();
        self.reads.clear();
        self.values.clear();
        self.accesses.clear();
        self.region += 1;
        let end = region.end as u32;
        let (insts, facts) = (&function.insts[region.clone()], &facts[region]);
        self.order_specials(facts);
        let mut orderings = 0;
        for (node, (inst, facts)) in (0..).zip(insts.iter().zip(facts)) {
            self.push_node(facts, facts.is_memory && inst.results > 0);
            let reader = match inst.opcode {
                Opcode::Hardware(op) if inst.form.is_dpp() => Reader::of(op, inst.form, target),
                _ => facts.reader,
            };
            self.add_values(function, inst, reader, end, liveness);
            while let Some(&(_, from)) =
                self.orderings.get(orderings).filter(|&&(to, _)| to == node)
            {
                let earlier = &self.nodes[from as usize];
                let latency = if earlier.is_load { 0 } else { earlier.latency };
                link(&mut self.nodes, &mut self.edges, from, latency, true);
                orderings += 1;
            }
            if let (true, Opcode::Hardware(op)) = (facts.is_memory, inst.opcode) {
                let Self { accesses, nodes, edges, .. } = self;
                accesses.add(function, insts, node, op, |from| {
                    link(nodes, edges, from, 0, false);
                    nodes[node as usize].follows_store = true;
                });
            }
        }
        self.push_node(&Facts::default(), false);
    }

    #[inline]
    fn push_node(&mut self, facts: &Facts, is_load: bool) {
        self.nodes.push(Node {
            first_edge: self.edges.len() as u32,
            first_read: self.reads.len() as u32,
            last_out: NONE,
            defines: Pressure::default(),
            issue: facts.issue,
            latency: facts.latency,
            is_load,
            is_valu: facts.is_valu,
            follows_store: false,
        });
    }

    /// Records the virtual registers that the newest node reads and writes.
    #[inline]
    fn add_values(
        &mut self,
        function: &Function,
        inst: &Inst,
        reader: Reader,
        end: u32,
        liveness: &Liveness,
    ) {
        let node = self.nodes.len() as u32 - 1;
        let (results, sources) =
            function.operands[inst.operands.range()].split_at(inst.results as usize);
        for source in sources {
            let Operand::Virtual { reg, .. } = *source else {
                continue;
            };
            let interval = liveness.interval(reg);
            let slot = &mut self.slots[reg.index()];
            if slot.region != self.region {
                *slot = Slot { region: self.region, definition: NONE, value: NONE };
            }
            if let Some(definition) = self.nodes.get(slot.definition as usize) {
                let distance =
                    if definition.is_valu { reader.distance(interval.size.scalar > 0) } else { 0 };
                let latency = definition.latency.max(distance.into());
                link(&mut self.nodes, &mut self.edges, slot.definition, latency, true);
            }
            if interval.end > end {
                continue;
            }
            match self.values.get_mut(slot.value as usize) {
                Some(value) if value.last_reader == node => continue,
                Some(value) => (value.readers, value.last_reader) = (value.readers + 1, node),
                None => {
                    slot.value = self.values.len() as u32;
                    self.values.push(Value {
                        size: interval.size,
                        readers: 1,
                        passed: 0,
                        last_reader: node,
                    });
                }
            }
            self.reads.push(slot.value);
        }
        for result in results {
            let Operand::Virtual { reg, .. } = *result else {
                continue;
            };
            self.slots[reg.index()] = Slot { region: self.region, definition: node, value: NONE };
            let interval = liveness.interval(reg);
            if interval.end != 0 {
                let defines = &mut self.nodes[node as usize].defines;
                *defines = *defines + interval.size;
            }
        }
    }

    /// Fills `orderings` with what SCC, VCC and M0 demand, as (later, earlier), sorted.
    fn order_specials(&mut self, facts: &[Facts]) {
        self.orderings.clear();
        let mut used = Implicit::NONE;
        for (node, facts) in
            (0..).zip(facts).filter(|(_, facts)| !(facts.reads | facts.writes).is_empty())
        {
            used |= facts.reads | facts.writes;
            for (special, bit) in self.specials.iter_mut().zip(SPECIALS) {
                if facts.reads.contains(bit) {
                    special.read(node, &mut self.orderings);
                }
                if facts.writes.contains(bit) {
                    special.write(node, &mut self.orderings);
                }
            }
        }
        for (special, _) in
            self.specials.iter_mut().zip(SPECIALS).filter(|(_, bit)| used.contains(*bit))
        {
            // Whatever follows the region may read it.
            special.settle(&mut self.orderings);
            special.source = None;
            special.readers.clear();
        }
        self.orderings.sort_unstable();
    }

    pub fn len(&self) -> usize {
        self.nodes.len() - 1
    }

    #[inline]
    pub fn node(&self, node: usize) -> &Node {
        &self.nodes[node]
    }

    #[inline]
    pub fn edges_in(&self, node: usize) -> &[Edge] {
        &self.edges[self.nodes[node].first_edge as usize..self.nodes[node + 1].first_edge as usize]
    }

    /// The edges out of `node`, the latest first.
    #[inline]
    pub fn edges_out(&self, node: usize) -> impl Iterator<Item = &Edge> {
        let edge = |index: u32| self.edges.get(index as usize);
        std::iter::successors(edge(self.nodes[node].last_out), move |last| edge(last.previous_out))
    }

    #[inline]
    fn reads(&self, node: usize) -> Range<usize> {
        self.nodes[node].first_read as usize..self.nodes[node + 1].first_read as usize
    }

    /// What running `node` adds to the pressure, if it ends the values that `is_last` picks.
    #[inline]
    pub fn growth(&self, node: usize, is_last: impl Fn(&Value) -> bool) -> Pressure {
        let values = self.reads[self.reads(node)].iter().map(|&value| &self.values[value as usize]);
        values
            .filter(|value| is_last(value))
            .fold(self.nodes[node].defines, |sum, value| sum - value.size)
    }

    /// What running `node` next adds to the pressure, in a walk from the top.
    #[inline]
    pub fn growth_from_top(&self, node: usize) -> Pressure {
        self.growth(node, |value| value.passed + 1 == value.readers)
    }

    /// Counts `node` as passed by the current walk.
    #[inline]
    pub fn pass(&mut self, node: usize) {
        for read in self.reads(node) {
            self.values[self.reads[read] as usize].passed += 1;
        }
    }

    /// The greatest pressure if the nodes run in `order`, starting from `live`.
    pub fn peak_in_order(&mut self, order: &[u32], mut live: Pressure) -> Pressure {
        self.values.iter_mut().for_each(|value| value.passed = 0);
        let mut peak = live;
        for &node in order {
            live = live + self.growth_from_top(node as usize);
            peak = peak.max(live);
            self.pass(node as usize);
        }
        peak
    }
}

/// Adds an edge to the newest node.
#[inline]
fn link(nodes: &mut [Node], edges: &mut Vec<Edge>, from: u32, latency: u16, is_data: bool) {
    let previous_out = std::mem::replace(&mut nodes[from as usize].last_out, edges.len() as u32);
    edges.push(Edge { from, to: nodes.len() as u32 - 1, previous_out, latency, is_data });
}

impl Special {
    /// The last write turns out to be read, so the unread ones must come before it.
    fn settle(&mut self, orderings: &mut Vec<(u32, u32)>) {
        if let Some(source) = self.writers.pop() {
            orderings.extend(self.writers.drain(..).map(|writer| (source, writer)));
            self.source = Some(source);
            self.readers.clear();
        }
    }

    fn read(&mut self, node: u32, orderings: &mut Vec<(u32, u32)>) {
        self.settle(orderings);
        orderings.extend(self.source.map(|source| (node, source)));
        self.readers.push(node);
    }

    fn write(&mut self, node: u32, orderings: &mut Vec<(u32, u32)>) {
        if self.writers.is_empty() {
            // Chaining the readers lets each later write follow only the last.
            orderings.extend(self.readers.windows(2).map(|pair| (pair[1], pair[0])));
        }
        orderings.extend(
            self.readers.last().filter(|&&reader| reader != node).map(|&reader| (node, reader)),
        );
        self.writers.push(node);
    }
}
