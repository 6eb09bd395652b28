//! Moves arithmetic down to the one block that needs it, for either of two reasons.
//!
//! The block may be skipped, and the move costs no registers.
//!
//! Or the arithmetic uses a guarded load. After `x = if c { load } else { 0 }`, the first use of `x`
//! waits for the load. In a row of such guards, a sum kept up between them makes each load wait for
//! the one before. Summing afterwards leaves them all in flight together.

use cranelift_entity::SecondaryMap;

use crate::{Block, Cfg, Effect, Function, Op, Value};

/// The most dwords whose lives may be lengthened to reach one block.
const MAX_CARRIED: i32 = 16;

/// The positions of the first and the last block that use a value, plus one; zero without any.
#[derive(Clone, Copy, Default)]
struct Users {
    first: u32,
    last: u32,
}

#[derive(Default)]
pub(super) struct Sink {
    /// The parameters that a load may still be filling, and what is computed from them.
    is_late: SecondaryMap<Value, bool>,
    users: SecondaryMap<Value, Users>,
    carried: SecondaryMap<Block, i32>,
    /// The nodes that move, last first.
    moved: Vec<Value>,
}

impl Sink {
    pub fn run(&mut self, func: &mut Function, cfg: &Cfg) {
        if cfg.order().len() < 3 {
            return;
        }
        self.find_late_values(func, cfg);
        self.users.clear();
        self.users.resize(func.nodes.len());
        self.carried.clear();
        self.moved.clear();
        for &block in cfg.order().iter().rev() {
            let moved_before = self.moved.len();
            func.blocks[block]
                .exit
                .uses()
                .for_each(|value| self.note_use(value, cfg.position(block)));
            for index in (0..func.blocks[block].nodes.len()).rev() {
                let value = func.blocks[block].nodes[index];
                if let Some(home) = self.new_home(func, cfg, value) {
                    func.nodes[value].block = home;
                    self.moved.push(value);
                }
                let position = cfg.position(func[value].block);
                func.args(value).iter().for_each(|&arg| self.note_use(arg, position));
            }
            if self.moved.len() > moved_before {
                func.blocks[block].nodes.retain(|&value| func.nodes[value].block == block);
            }
        }
        self.moved.sort_by_key(|&value| func[value].block);
        for group in self.moved.chunk_by(|&a, &b| func.nodes[a].block == func.nodes[b].block) {
            let home = func.nodes[group[0]].block;
            func.blocks[home].nodes.splice(0..0, group.iter().rev().copied());
        }
    }

    fn find_late_values(&mut self, func: &Function, cfg: &Cfg) {
        self.is_late.clear();

        for &block in cfg.order() {
            let params = &func.blocks[block].params;
            if params.is_empty() || cfg.loop_headed_by(block).is_some() {
                continue;
            }
            let mut has_late = false;
            for &pred in cfg.preds(block) {
                for (&param, &arg) in params.iter().zip(&func.edge(pred, block).args) {
                    let whole = if func[arg].op == Op::Extract { func[arg].arg(0) } else { arg };
                    if func[whole].op == Op::Load && func[whole].block == pred {
                        (self.is_late[param], has_late) = (true, true);
                    }
                }
            }
            for &value in func.blocks[block].nodes.iter().filter(|_| has_late) {
                if func.args(value).iter().any(|&arg| self.is_late[arg]) {
                    self.is_late[value] = true;
                }
            }
        }
    }

    #[inline]
    fn note_use(&mut self, value: Value, position: u32) {
        let users = &mut self.users[value];
        let first = if users.last == 0 { u32::MAX } else { users.first };
        *users = Users { first: first.min(position + 1), last: users.last.max(position + 1) };
    }

    #[inline]
    fn new_home(&mut self, func: &Function, cfg: &Cfg, value: Value) -> Option<Block> {
        let (users, block) = (self.users[value], func[value].block);
        if users.first != users.last || users.last <= cfg.position(block) + 1 {
            return None;
        }
        let home = cfg.order()[users.last as usize - 1];
        if cfg.loop_of(home) != cfg.loop_of(block) || func.effect(value) != Effect::Pure {
            return None;
        }
        let (args, mut growth) = (func.args(value), 0);
        let size = |value: Value| i32::from(func[value].ty.dwords().max(1));
        for (index, &arg) in args.iter().enumerate() {
            if !func[arg].is_floating()
                && self.users[arg].last < users.last
                && !args[..index].contains(&arg)
            {
                growth += size(arg);
            }
        }
        growth -= size(value);
        if growth <= 0 && func[value].op != Op::Extract {
            return Some(home);
        }
        let carried = self.carried[home] + growth;
        (self.is_late[value] && carried <= MAX_CARRIED).then(|| {
            self.carried[home] = carried;
            home
        })
    }
}
