//! How often a value changes: between lanes, and between iterations.

use cranelift_entity::EntityRef;

use crate::{Cfg, Effect, Function, Home, Op, Uniformity, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// How many loops it cannot be hoisted out of.
    pub depth: u16,
    pub diverges: bool,
}

/// An estimate that follows the function as passes add nodes. Only costs may depend on it.
#[derive(Default)]
pub(super) struct Ranks {
    ranks: Vec<Rank>,
}

impl Ranks {
    pub fn compute(&mut self, func: &Function, cfg: &Cfg, uniformity: &Uniformity) {
        self.ranks.clear();
        let rank = |value| Rank { depth: 0, diverges: uniformity.home(value) == Home::Divergent };
        self.ranks.extend(func.nodes.keys().map(rank));
        for &block in cfg.order().iter().filter(|&&block| cfg.loop_of(block).is_some()) {
            let data = &func.blocks[block];
            let depth = cfg.loop_depth(block) as u16;
            for &value in data.params.iter().chain(&data.nodes) {
                self.ranks[value.index()].depth = self.depth_of(func, value, depth);
            }
        }
    }

    #[inline]
    pub fn get(&mut self, func: &Function, cfg: &Cfg, value: Value) -> Rank {
        if value.index() >= self.ranks.len() {
            self.extend(func, cfg);
        }
        self.ranks[value.index()]
    }

    /// Says whether a new parameter diverges.
    pub fn set_divergence(&mut self, func: &Function, cfg: &Cfg, param: Value, diverges: bool) {
        self.extend(func, cfg);
        self.ranks[param.index()].diverges = diverges;
    }

    fn extend(&mut self, func: &Function, cfg: &Cfg) {
        for value in (self.ranks.len()..func.nodes.len()).map(Value::new) {
            let diverges =
                |arg: &Value| self.ranks.get(arg.index()).is_none_or(|rank| rank.diverges);
            let diverges = matches!(func[value].op, Op::Param | Op::Input)
                || func.args(value).iter().any(diverges);
            let depth = self.depth_of(func, value, cfg.loop_depth(func[value].block) as u16);
            self.ranks.push(Rank { depth, diverges });
        }
    }

    #[inline]
    fn depth_of(&self, func: &Function, value: Value, block_depth: u16) -> u16 {
        if func[value].op == Op::Param || func.effect(value) != Effect::Pure {
            return block_depth;
        }
        let depth =
            |arg: &Value| self.ranks.get(arg.index()).map_or(block_depth, |rank| rank.depth);
        func.args(value).iter().map(depth).max().unwrap_or(0).min(block_depth)
    }
}
