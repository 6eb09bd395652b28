//! The dependences among the instructions of one region. Nodes are numbered in the order of the
//! code, so every edge leads to a higher number.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_isa::{Access, Class, Implicit, Op, Reg, Target, Traits, hazards};
use wavelift_mir::{Bank, Function, Inst, Memory, Opcode, Operand};

use super::memory::Accesses;
use super::pressure::{Liveness, Pressure};

const NONE: u32 = u32::MAX;

/// Whether nothing may move across `inst`.
#[inline]
pub fn is_boundary(function: &Function, inst: &Inst) -> bool {
    match inst.opcode {
        Opcode::Pack | Opcode::SymbolAddress(_) => {}
        Opcode::Hardware(op) => {
            let info = op.info();
            let is_access = !matches!(info.access, Access::None | Access::Cache);
            if info.class == Class::Control
                || info.access == Access::Cache
                || !is_access && info.is(Traits::SIDE_EFFECT | Traits::INDEXED)
                || info
                    .implicit_writes
                    .intersects(Implicit::EXEC | Implicit::MODE | Implicit::FLAT_SCRATCH)
                || inst.memory == Memory::Ordered
            {
                return true;
            }
        }
        _ => return true,
    }
    // A whole-wave register is defined many times, and no reader may cross a definition.
    function.results(inst).iter().any(|result| match *result {
        Operand::Fixed(reg) => !reg.is_null() && special(reg).is_empty(),
        Operand::Virtual { reg, .. } => function.classes[reg].bank == Bank::WholeWave,
        _ => false,
    })
}

/// The special register that `reg` is part of, among those that a region may write.
#[inline]
fn special(reg: Reg) -> Implicit {
    match reg {
        Reg::SCC => Implicit::SCC,
        Reg::M0 => Implicit::M0,
        _ if reg.overlaps(Reg::VCC) || reg == Reg::VCCZ => Implicit::VCC,
        _ => Implicit::NONE,
    }
}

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

    pub fn build(
        &mut self,
        target: Target,
        function: &Function,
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
        let insts = &function.insts[region];
        self.order_specials(target, function, insts);
        let mut orderings = 0;
        for (node, inst) in (0..).zip(insts) {
            self.nodes.push(self.new_node(inst, target));
            self.add_values(function, inst, end, liveness, target);
            while let Some(&(_, from)) =
                self.orderings.get(orderings).filter(|&&(to, _)| to == node)
            {
                let latency = if self.nodes[from as usize].is_load {
                    0
                } else {
                    self.nodes[from as usize].latency
                };
                link(&mut self.nodes, &mut self.edges, from, latency, true);
                orderings += 1;
            }
            if let Opcode::Hardware(op) = inst.opcode
                && op.info().class.is_memory()
            {
                let Self {
                    accesses,
                    nodes,
                    edges,
                    ..
                } = self;
                accesses.add(function, insts, node, op, |from| {
                    link(nodes, edges, from, 0, false);
                    nodes[node as usize].follows_store = true;
                });
            }
        }
        self.nodes.push(self.new_node(&insts[0], target));
    }

    #[inline]
    fn new_node(&self, inst: &Inst, target: Target) -> Node {
        let (issue, latency, is_load) = match inst.opcode {
            Opcode::Hardware(op) => {
                let (issue, latency) = cost(op, target);
                (
                    issue,
                    latency,
                    op.info().class.is_memory() && inst.results > 0,
                )
            }
            _ => (0, 0, false),
        };
        Node {
            first_edge: self.edges.len() as u32,
            first_read: self.reads.len() as u32,
            last_out: NONE,
            defines: Pressure::default(),
            issue,
            latency,
            is_load,
            is_valu: matches!(inst.opcode, Opcode::Hardware(op) if op.info().class == Class::Valu),
            follows_store: false,
        }
    }

    /// Records the virtual registers that the newest node reads and writes.
    #[inline]
    fn add_values(
        &mut self,
        function: &Function,
        inst: &Inst,
        end: u32,
        liveness: &Liveness,
        target: Target,
    ) {
        let node = self.nodes.len() as u32 - 1;
        let (results, sources) =
            function.operands[inst.operands.range()].split_at(inst.results as usize);
        let reader = match inst.opcode {
            Opcode::Hardware(op) => hazards::Reader::of(op, inst.form, target),
            _ => hazards::Reader::default(),
        };
        for reg in sources.iter().filter_map(|source| source.reg()) {
            let interval = liveness.interval(reg);
            let slot = &mut self.slots[reg.index()];
            if slot.region != self.region {
                *slot = Slot {
                    region: self.region,
                    definition: NONE,
                    value: NONE,
                };
            }
            if slot.definition != NONE {
                let latency = self.nodes[slot.definition as usize].latency;
                let is_valu = self.nodes[slot.definition as usize].is_valu;
                let distance = if is_valu {
                    reader.distance(interval.size.scalar > 0)
                } else {
                    0
                };
                link(
                    &mut self.nodes,
                    &mut self.edges,
                    slot.definition,
                    latency.max(distance.into()),
                    true,
                );
            }
            if interval.end > end {
                continue;
            }
            if slot.value == NONE {
                slot.value = self.values.len() as u32;
                self.values.push(Value {
                    size: interval.size,
                    readers: 0,
                    passed: 0,
                    last_reader: NONE,
                });
            }
            let value = &mut self.values[slot.value as usize];
            if std::mem::replace(&mut value.last_reader, node) != node {
                value.readers += 1;
                self.reads.push(slot.value);
            }
        }
        for reg in results.iter().filter_map(|result| result.reg()) {
            self.slots[reg.index()] = Slot {
                region: self.region,
                definition: node,
                value: NONE,
            };
            let interval = liveness.interval(reg);
            if interval.end != 0 {
                let defines = &mut self.nodes[node as usize].defines;
                *defines = *defines + interval.size;
            }
        }
    }

    /// Fills `orderings` with what SCC, VCC and M0 demand, as (later, earlier), sorted.
    fn order_specials(&mut self, target: Target, function: &Function, insts: &[Inst]) {
        self.orderings.clear();
        for (node, inst) in (0..).zip(insts) {
            let (mut reads, mut writes) = match inst.opcode {
                Opcode::Hardware(op) => (target.implicit_reads(op), op.info().implicit_writes),
                Opcode::SymbolAddress(_) => (Implicit::NONE, Implicit::SCC),
                _ => (Implicit::NONE, Implicit::NONE),
            };
            for (index, operand) in (0..).zip(&function.operands[inst.operands.range()]) {
                if let Operand::Fixed(reg) = *operand {
                    // A write may be of a part, so it counts as a read too.
                    reads |= special(reg);
                    if index < inst.results {
                        writes |= special(reg);
                    }
                }
            }
            if !(reads | writes).intersects(Implicit::SCC | Implicit::VCC | Implicit::M0) {
                continue;
            }
            for (special, bit) in
                self.specials
                    .iter_mut()
                    .zip([Implicit::SCC, Implicit::VCC, Implicit::M0])
            {
                if reads.contains(bit) {
                    special.read(node, &mut self.orderings);
                }
                if writes.contains(bit) {
                    special.write(node, &mut self.orderings);
                }
            }
        }
        for special in &mut self.specials {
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
        std::iter::successors(edge(self.nodes[node].last_out), move |last| {
            edge(last.previous_out)
        })
    }

    #[inline]
    fn reads(&self, node: usize) -> Range<usize> {
        self.nodes[node].first_read as usize..self.nodes[node + 1].first_read as usize
    }

    /// What running `node` adds to the pressure, if it ends the values that `is_last` picks.
    #[inline]
    pub fn growth(&self, node: usize, is_last: impl Fn(&Value) -> bool) -> Pressure {
        let values = self.reads[self.reads(node)]
            .iter()
            .map(|&value| &self.values[value as usize]);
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
    edges.push(Edge {
        from,
        to: nodes.len() as u32 - 1,
        previous_out,
        latency,
        is_data,
    });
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
            self.readers
                .last()
                .filter(|&&reader| reader != node)
                .map(|&reader| (node, reader)),
        );
        self.writers.push(node);
    }
}

/// The issue slots that `op` takes, and those until its result is worth asking for.
#[inline]
fn cost(op: Op, target: Target) -> (u16, u16) {
    let (info, timing) = (op.info(), target.timing(op));
    match info.class {
        // The table has the best case, and a queue is likely.
        Class::Smem | Class::Ds => (1, 3 * timing.latency),
        Class::Valu => match hazards::result_distance(op, target) {
            Some(distance) => (1, distance.into()),
            None => (timing.issue, timing.latency),
        },
        _ => (timing.issue, timing.latency),
    }
}
