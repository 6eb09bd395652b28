//! Blocks, branches and traps, and the control flow that expansions add.

use cranelift_codegen::ir::{self, InstructionData, TrapCode};
use cranelift_entity::EntityRef;
use wavelift_ssa::{Block, IntCond, Value};

use super::values::{BOOLEAN, check_type, piece_type};
use super::{Outcome, Parts, Translator};

impl Translator<'_> {
    /// Makes the block that a CLIF block starts in, and defines its parameters.
    pub(super) fn declare_block(&mut self, block: ir::Block) -> Outcome {
        let own = self.b.new_block();
        self.context.blocks[block.index()] = own;
        for &param in self.clif.dfg.block_params(block) {
            check_type(self.type_of(param))?;
            let bits = self.carried_bits(param);
            let count = if bits == BOOLEAN { 1 } else { self.type_of(param).bits() / bits };
            let parts: Parts = (0..count).map(|_| self.b.param(own, piece_type(bits))).collect();
            self.set_parts(param, bits, &parts);
        }
        Ok(())
    }

    fn edge(&mut self, edge: ir::BlockCall) -> (Block, Parts) {
        let dfg = &self.clif.dfg;
        let block = edge.block(&dfg.value_lists);
        let mut args = Parts::new();
        for (arg, &param) in edge
            .args(&dfg.value_lists)
            .filter_map(|arg| arg.as_value())
            .zip(dfg.block_params(block))
        {
            args.extend(self.parts(arg, self.held_bits(param)));
        }
        (self.context.blocks[block.index()], args)
    }

    pub(super) fn jump(&mut self, edge: ir::BlockCall) {
        let (block, args) = self.edge(edge);
        self.b.jump(block, &args);
    }

    /// Takes the first edge where `condition` holds. An edge to a trap needs no branch.
    pub(super) fn branch(&mut self, condition: Value, edges: [ir::BlockCall; 2]) {
        for (index, edge) in edges.into_iter().enumerate() {
            let Some(first) = self.clif.layout.first_inst(edge.block(&self.clif.dfg.value_lists))
            else {
                continue;
            };
            if let InstructionData::Trap { code, .. } = self.clif.dfg.insts[first] {
                let condition = if index == 0 { condition } else { self.b.not(condition) };
                self.b.loc = self.body.loc(first);
                self.trap_if(condition, code);
                return self.jump(edges[1 - index]);
            }
        }
        let ((then, then_args), (otherwise, otherwise_args)) =
            (self.edge(edges[0]), self.edge(edges[1]));
        self.b.branch(condition, then, &then_args, otherwise, &otherwise_args);
    }

    /// A balanced tree of comparisons, since lanes cannot each jump to an address of their own.
    pub(super) fn branch_table(&mut self, index: ir::Value, table: ir::JumpTable) {
        let (table, lists) = (&self.clif.dfg.jump_tables[table], &self.clif.dfg.value_lists);
        let mut runs: Vec<_> =
            (0..).zip(table.as_slice().iter().copied().chain([table.default_block()])).collect();
        runs.dedup_by(|(_, a), (_, b)| {
            a.block(lists) == b.block(lists) && a.args(lists).eq(b.args(lists))
        });
        let index = self.get(index);
        self.search(index, &runs);
    }

    /// Branches among runs of cases, each given by its first index.
    fn search(&mut self, index: Value, runs: &[(u64, ir::BlockCall)]) {
        if let [(_, only)] = *runs {
            return self.jump(only);
        }
        let (low, high) = runs.split_at(runs.len() / 2);
        let is_low = self.b.icmp_imm(IntCond::Ult, index, high[0].0);
        let [(then, then_args), (otherwise, otherwise_args)] =
            [low, high].map(|half| match *half {
                [(_, only)] => self.edge(only),
                _ => (self.b.new_block(), Parts::new()),
            });
        self.b.branch(is_low, then, &then_args, otherwise, &otherwise_args);
        for (half, block) in
            [(low, then), (high, otherwise)].into_iter().filter(|(half, _)| half.len() > 1)
        {
            self.b.switch_to(block);
            self.search(index, half);
        }
    }

    pub(crate) fn trap_if(&mut self, condition: Value, code: TrapCode) {
        self.b.trap_if(condition, code.as_raw().get().into());
    }

    pub(super) fn trap(&mut self, code: TrapCode) {
        let always = self.b.const_bool(true);
        self.trap_if(always, code);
        self.return_undefined();
    }

    /// Runs `then` where `condition` holds and `otherwise` elsewhere, and merges what they give.
    pub fn if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Parts,
        otherwise: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        match self.b.constant(condition) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let [first, second, join] = [(); 3].map(|()| self.b.new_block());
        self.b.branch(condition, first, &[], second, &[]);
        self.b.switch_to(first);
        let values = then(self);
        self.b.jump(join, &values);
        self.b.switch_to(second);
        let values = otherwise(self);
        self.b.jump(join, &values);
        self.b.switch_to(join);
        self.params_like(join, &values)
    }

    /// Runs `body` on `initial`, and then on the values that it gives for as long as its boolean
    /// holds. Gives the last of them.
    pub fn repeat(
        &mut self,
        initial: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> (Value, Parts),
    ) -> Parts {
        let (header, exit) = (self.b.new_block(), self.b.new_block());
        let current = self.params_like(header, initial);
        self.b.jump(header, initial);
        self.b.switch_to(header);
        let (again, next) = body(self, &current);
        self.b.branch(again, header, &next, exit, &[]);
        self.b.switch_to(exit);
        next
    }

    pub(super) fn params_like(&mut self, block: Block, values: &[Value]) -> Parts {
        values.iter().map(|&value| self.b.param(block, self.b.ty(value))).collect()
    }
}
