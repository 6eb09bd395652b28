//! Checks the invariants that [`Function`] and its parts document.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_isa::{Implicit, Target, Traits};

use crate::{Function, Inst, Opcode, Operand, VReg};

/// A broken invariant, which is a fault of the pass that ran last.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid machine IR: {0}")]
pub struct Invalid(String);

/// One of the two graphs, whose forward edges all lead to higher numbers.
#[derive(Default)]
struct Dominators {
    parents: Vec<Option<usize>>,
}

impl Dominators {
    fn add_edge(&mut self, mut from: usize, to: usize) {
        if to <= from {
            return;
        }
        self.parents.resize(self.parents.len().max(to + 1), None);
        let mut other = self.parents[to].unwrap_or(from);
        while from != other {
            let later = if from > other { &mut from } else { &mut other };
            *later = self.parents[*later].unwrap_or(0);
        }
        self.parents[to] = Some(from);
    }

    fn dominates(&self, a: usize, mut b: usize) -> bool {
        while b > a {
            b = self.parents[b].unwrap_or(0);
        }
        a == b
    }
}

struct Validator<'a> {
    func: &'a Function,
    /// The wave's graph, then the lanes'.
    graphs: [Dominators; 2],
    here: [usize; 2],
    defined_in: SecondaryMap<VReg, Option<usize>>,
    scc_is_set: bool,
}

/// Checks a function. Its time is not linear, so it is for tests and debugging.
pub fn validate(target: Target, func: &Function) -> Result<(), Invalid> {
    let mut validator = Validator {
        func,
        graphs: Default::default(),
        here: [0, 0],
        defined_in: SecondaryMap::new(),
        scc_is_set: false,
    };
    for (block, data) in func.blocks.iter() {
        let in_block = |cause: &str| Invalid(format!("{cause}, in {block}"));
        (validator.here[0], validator.scc_is_set) = (block.index(), false);
        validator.define(&func.operands[data.params.range()]).map_err(in_block)?;
        let insts = &func.insts[data.insts.range()];
        for inst in insts {
            let at = |cause| in_block(&format!("{cause} at `{}`", func.display_inst(target, inst)));
            validator.step(inst).map_err(at)?;
        }
        let edges = match insts.last().map(|inst| inst.opcode) {
            Some(Opcode::Return | Opcode::Trap(_)) => 0,
            Some(Opcode::Hardware(op)) if op.info().is(Traits::BRANCH) => 2,
            _ => 1,
        };
        if data.edges.len() != edges {
            return Err(in_block("the edges do not suit the last instruction"));
        }
        for edge in &data.edges {
            let args = &func.operands[edge.args.range()];
            if args.len() != func.blocks[edge.to].params.range().len()
                || args.iter().any(|&a| validator.is_vector(a))
            {
                return Err(in_block("an edge's arguments do not suit its target"));
            }
            validator.read(args).map_err(in_block)?;
            validator.graphs[0].add_edge(block.index(), edge.to.index());
        }
    }
    Ok(())
}

impl Validator<'_> {
    fn is_vector(&self, operand: Operand) -> bool {
        operand.reg().is_some_and(|reg| !self.func.classes[reg].bank.is_scalar())
    }

    fn step(&mut self, inst: &Inst) -> Result<(), &'static str> {
        let (results, sources) = (self.func.results(inst), self.func.sources(inst));
        self.read(sources)?;
        match inst.opcode {
            Opcode::LaneStart(block) => self.here[1] = block.index(),
            Opcode::LaneEdge { to, .. } => {
                self.graphs[1].add_edge(self.here[1], to.index());
                self.scc_is_set = false;
            }
            Opcode::Call(_) | Opcode::SymbolAddress(_) => self.scc_is_set = false,
            Opcode::Pack
                if !self.is_vector(results[0]) && sources.iter().any(|&s| self.is_vector(s)) =>
            {
                return Err("a vector register is copied to a scalar one");
            }
            Opcode::Hardware(op) => {
                let info = op.info();
                if inst.operands.range().len() < info.operands.len() {
                    return Err("operands are missing");
                }
                if info.implicit_reads.contains(Implicit::SCC) && !self.scc_is_set {
                    return Err("SCC is read before it is set");
                }
                self.scc_is_set |= info.implicit_writes.contains(Implicit::SCC);
            }
            _ => {}
        }
        self.define(results)
    }

    fn define(&mut self, results: &[Operand]) -> Result<(), &'static str> {
        for &result in results {
            let Operand::Virtual { reg, offset, dwords } = result else {
                continue;
            };
            let class = self.func.classes[reg];
            if (offset, dwords) != (0, class.dwords) {
                return Err("only part of a register is defined");
            }
            let earlier =
                self.defined_in[reg].replace(self.here[usize::from(!class.bank.is_scalar())]);
            if earlier.is_some() {
                return Err("a register is defined twice");
            }
        }
        Ok(())
    }

    fn read(&self, sources: &[Operand]) -> Result<(), &'static str> {
        for &source in sources {
            let Operand::Virtual { reg, offset, dwords } = source else {
                continue;
            };
            let class = self.func.classes[reg];
            let graph = usize::from(!class.bank.is_scalar());
            if offset + dwords > class.dwords {
                return Err("a part reaches beyond its register");
            }
            if !self.defined_in[reg]
                .is_some_and(|block| self.graphs[graph].dominates(block, self.here[graph]))
            {
                return Err("a definition does not dominate its use");
            }
        }
        Ok(())
    }
}
