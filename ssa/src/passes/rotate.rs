//! Turns a loop that tests at its top into one that tests at its bottom, behind a copy of the test.
//! Each iteration then runs one branch, and its body is one place to schedule and hoist from.

use cranelift_entity::SecondaryMap;

use super::clone::Cloner;
use super::rewrite::Rewriter;
use crate::{Block, Cfg, Edge, Effect, Exit, Function, Loop, Value};

/// The most nodes of a header that are copied.
const MAX_HEADER_NODES: usize = 16;

/// The header's two ways out, which will each be entered from the header and from its copy.
#[derive(Clone, Copy)]
struct Rotation {
    of: Loop,
    body: Block,
    after: Block,
    /// Whether `after` has other predecessors, so that it cannot take the header's values.
    after_is_shared: bool,
}

#[derive(Default)]
pub(super) struct Rotate {
    rotations: SecondaryMap<Block, Option<Rotation>>,
    /// The parameters that stand for a header's value in the body and after the loop.
    stand_ins: SecondaryMap<Value, [Option<Value>; 2]>,
}

impl Rotate {
    /// Returns whether it rotated any loop.
    pub fn run(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        cloner: &mut Cloner,
        rewriter: &mut Rewriter,
    ) -> bool {
        self.rotations.clear();
        for this in cfg.loops() {
            self.rotations[cfg[this].header] = plan(func, cfg, this);
        }
        if self.rotations.values().all(Option::is_none) {
            return false;
        }
        self.map_outside_uses(func, cfg, |this, _, value, header, rotation, block| {
            if side(cfg, rotation, block).is_none() {
                this.rotations[header] = None;
            }
            value
        });
        self.stand_ins.clear();
        self.map_outside_uses(func, cfg, |this, func, value, _, rotation, block| {
            let Some(side) = side(cfg, rotation, block) else {
                return value;
            };
            *this.stand_ins[value][side].get_or_insert_with(|| {
                let param = func.new_param([rotation.body, rotation.after][side], func[value].ty);
                func.nodes[param].known = func[value].known;
                param
            })
        });
        let mut any = false;
        for rotation in self.rotations.values().flatten() {
            let (preheader, header) = (cfg[rotation.of].preheader, cfg[rotation.of].header);
            self.pass_values(func, header, *rotation);
            func.edge_mut(preheader, header).to = cloner.copy(func, rewriter, &[header]);
            any = true;
        }
        any
    }

    /// Maps each use of a value from a header to rotate, in another block.
    fn map_outside_uses(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        map: impl Fn(&mut Self, &mut Function, Value, Block, Rotation, Block) -> Value,
    ) {
        for &block in cfg.order() {
            let mut map = |func: &mut Function, value: Value| {
                let home = func[value].block;
                match self.rotations[home] {
                    Some(rotation) if home != block => {
                        map(self, func, value, home, rotation, block)
                    }
                    _ => value,
                }
            };
            for index in 0..func.blocks[block].nodes.len() {
                let user = func.blocks[block].nodes[index];
                for index in 0..func.args(user).len() {
                    func.args_mut(user)[index] = map(func, func.args(user)[index]);
                }
            }
            let mut exit =
                std::mem::replace(&mut func.blocks[block].exit, Exit::Jump(Edge::new(block, &[])));
            exit.map_uses(|value| map(func, value));
            func.blocks[block].exit = exit;
        }
    }

    fn pass_values(&self, func: &mut Function, header: Block, rotation: Rotation) {
        for (side, to) in [rotation.body, rotation.after].into_iter().enumerate() {
            let mut args = std::mem::take(&mut func.edge_mut(header, to).args);
            args.resize(func.blocks[to].params.len(), crate::Node::NO_ARG);
            let data = &func.blocks[header];
            for &value in data.params.iter().chain(&data.nodes) {
                if let Some(param) = self.stand_ins[value][side] {
                    args[func[param].imm as usize] = value;
                }
            }
            func.edge_mut(header, to).args = args;
        }
    }
}

fn plan(func: &Function, cfg: &Cfg, of: Loop) -> Option<Rotation> {
    let header = &func.blocks[cfg[of].header];
    let (Exit::Branch(_, [a, b]), Exit::Jump(_)) = (&header.exit, &func.blocks[cfg[of].latch].exit)
    else {
        return None;
    };
    let (body, after) = if cfg.loop_contains(of, a.to) { (a.to, b.to) } else { (b.to, a.to) };
    let can_copy = |&value: &Value| matches!(func.effect(value), Effect::Pure | Effect::Reads);
    let is_possible = cfg.loop_of(after) == cfg[of].parent
        && cfg.loop_headed_by(after).is_none()
        && cfg.preds(body).len() == 1
        && header.nodes.len() <= MAX_HEADER_NODES
        && header.nodes.iter().all(can_copy);
    is_possible.then_some(Rotation { of, body, after, after_is_shared: cfg.preds(after).len() > 1 })
}

/// Which way out of the header every path to `block` takes.
fn side(cfg: &Cfg, rotation: Rotation, block: Block) -> Option<usize> {
    if cfg.dominates(rotation.body, block) {
        return Some(0);
    }
    (!rotation.after_is_shared && cfg.dominates(rotation.after, block)).then_some(1)
}
