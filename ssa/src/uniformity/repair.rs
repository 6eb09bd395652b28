//! Moves into vector registers what scalar registers cannot carry.
//!
//! A scalar write ignores EXEC. So a scalar or a lane mask cannot hold a different iteration's
//! value for each lane, and a lane mask cannot collect its bits along several edges.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_mir::SourceLoc;

use super::{Home, Uniformity};
use crate::{Block, Cfg, Exit, Function, IntCond, Op, Ty, Value};

#[derive(Default)]
pub(super) struct Scratch {
    /// The vector copy of each value that escapes a divergent loop.
    copies: SecondaryMap<Value, PackedOption<Value>>,
    nodes: Vec<Value>,
}

impl Uniformity {
    /// Rewrites the analysed function so that no scalar or boolean escapes a divergent loop, and
    /// no block where lanes wait has a boolean parameter. The analysis still holds afterwards.
    pub fn repair(&mut self, func: &mut Function, cfg: &Cfg) {
        for &block in cfg.order() {
            if self.lanes_wait[block] {
                self.widen_boolean_params(func, cfg, block);
            }
        }
        if self.any_divergent_loop {
            self.copy_escaping_values(func, cfg);
        }
    }

    fn divergent_node(&mut self, func: &mut Function, op: Op, args: &[Value], at: Block) -> Value {
        let (ty, imm) = match op {
            Op::Icmp => (Ty::BOOL, IntCond::Ne as u64),
            Op::Select => (Ty::B32, 0),
            _ => (func[args[0]].ty, 0),
        };
        let value = func.new_node(op, ty, args, imm, at, func[args[0]].loc);
        self.homes[value] = Home::Divergent;
        value
    }

    fn widen(&mut self, func: &mut Function, boolean: Value, at: Block) -> Value {
        let args = [boolean, constant(func, 1), constant(func, 0)];
        self.divergent_node(func, Op::Select, &args, at)
    }

    fn widen_boolean_params(&mut self, func: &mut Function, cfg: &Cfg, block: Block) {
        for index in 0..func.blocks[block].params.len() {
            let param = func.blocks[block].params[index];
            if func[param].ty != Ty::BOOL {
                continue;
            }
            for &pred in cfg.preds(block) {
                let side = usize::from(func.blocks[pred].exit.edges()[0].to != block);
                let arg = func.blocks[pred].exit.edges()[side].args[index];
                let wide = if func[arg].is_floating() {
                    constant(func, func[arg].imm & 1)
                } else {
                    let wide = self.widen(func, arg, pred);
                    func.blocks[pred].nodes.push(wide);
                    wide
                };
                func.blocks[pred].exit.edges_mut()[side].args[index] = wide;
            }
            let wide = func.new_node(Op::Param, Ty::B32, &[], 0, block, SourceLoc::NONE);
            self.homes[wide] = Home::Divergent;
            func.blocks[block].params[index] = wide;
            let args = [wide, constant(func, 0)];
            let test = self.divergent_node(func, Op::Icmp, &args, block);
            func.nodes[param] = func[test];
            func.blocks[block].nodes.insert(0, param);
        }
    }

    fn copy_escaping_values(&mut self, func: &mut Function, cfg: &Cfg) {
        self.repair.copies.clear();
        // Backwards, so that each value's uses are seen before the place for its copy.
        for (position, &block) in cfg.order().iter().enumerate().rev() {
            let position = position as u32;
            self.repair.nodes.clear();
            let mut exit =
                std::mem::replace(&mut func.blocks[block].exit, Exit::Return(Default::default()));
            exit.map_uses(|value| self.reach(func, value, block, position));
            func.blocks[block].exit = exit;
            for index in (0..func.blocks[block].nodes.len()).rev() {
                let value = func.blocks[block].nodes[index];
                self.repair.nodes.extend(self.repair.copies[value].expand());
                self.repair.nodes.push(value);
                for arg in 0..func.args(value).len() {
                    func.args_mut(value)[arg] =
                        self.reach(func, func.args(value)[arg], block, position);
                }
            }
            let data = &mut func.blocks[block];
            let Scratch { copies, nodes } = &mut self.repair;
            nodes.extend(data.params.iter().filter_map(|&param| copies[param].expand()));
            if nodes.len() > data.nodes.len() {
                data.nodes.clear();
                data.nodes.extend(nodes.iter().rev());
            }
        }
    }

    /// What a use in `block` must read in place of `value`.
    fn reach(&mut self, func: &mut Function, value: Value, block: Block, position: u32) -> Value {
        let (source, is_boolean) = (func[value].block, func[value].ty == Ty::BOOL);
        // Selection looks through packing, to parts that may be scalar.
        let is_regrouped = matches!(func[value].op, Op::Pack | Op::Extract);
        let is_in_vgprs = self.homes[value] != Home::Scalar && !is_boolean && !is_regrouped;
        if is_in_vgprs || !self.escapes(source, position) {
            return value;
        }
        let copy = self.repair.copies[value].expand().unwrap_or_else(|| match is_boolean {
            true => self.widen(func, value, source),
            false => self.divergent_node(func, Op::PerLane, &[value], source),
        });
        self.repair.copies[value] = copy.into();
        if !is_boolean {
            return copy;
        }
        let args = [copy, constant(func, 0)];
        let test = self.divergent_node(func, Op::Icmp, &args, block);
        self.repair.nodes.push(test);
        test
    }
}

fn constant(func: &mut Function, bits: u64) -> Value {
    func.new_node(Op::Const, Ty::B32, &[], bits, Block::ENTRY, SourceLoc::NONE)
}
