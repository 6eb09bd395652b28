//! How EXEC is rebuilt at each block where lanes wait.

use cranelift_entity::SecondaryMap;
use wavelift_ssa::{Block, Cfg, Exit, Function, Uniformity};

/// How the wave finds the lanes that run a block.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Join {
    /// No lanes wait here: they are the active ones.
    #[default]
    Direct,
    /// They are those that ran this earlier block, which saves EXEC.
    Restore(Block),
    /// Each edge here adds its lanes to a mask.
    Collect,
    /// The block only ends the kernel, so it does not matter.
    End,
}

#[derive(Default)]
pub(super) struct Joins {
    pub(super) at: SecondaryMap<Block, Join>,
    pub(super) saves_exec: SecondaryMap<Block, bool>,
    /// The positions of earlier blocks, each with that of its farthest successor.
    reaches: Vec<(u32, u32)>,
}

impl Joins {
    pub(super) fn plan(&mut self, func: &Function, cfg: &Cfg, uniformity: &Uniformity) {
        self.at.clear();
        self.saves_exec.clear();
        self.reaches.clear();
        for (position, &block) in (0..).zip(cfg.order()) {
            while self.reaches.pop_if(|&mut (_, farthest)| farthest <= position).is_some() {}
            let data = &func.blocks[block];
            if uniformity.lanes_wait_at(block) {
                let start = dominator_in_same_loop(cfg, block);
                // The blocks from `start` to here are all dominated by it. So if no edge of theirs
                // passes this block, every lane that ran `start` comes here, and no other does.
                let passed =
                    self.reaches.last().is_some_and(|&(from, _)| from >= cfg.position(start));
                let ends_kernel = func.kernel.is_some() && matches!(data.exit, Exit::Return(_));
                self.at[block] = if ends_kernel && data.nodes.is_empty() {
                    Join::End
                } else if passed {
                    Join::Collect
                } else {
                    self.saves_exec[start] = true;
                    Join::Restore(start)
                };
            }
            let farthest = data.exit.edges().iter().map(|edge| cfg.position(edge.to)).max();
            self.reaches.extend(farthest.map(|farthest| (position, farthest)));
        }
    }
}

fn dominator_in_same_loop(cfg: &Cfg, block: Block) -> Block {
    let mut dominator = cfg.idom(block);
    while let Some(inner) = cfg.loop_of(dominator).filter(|&inner| !cfg.loop_contains(inner, block))
    {
        dominator = cfg[inner].preheader;
    }
    dominator
}
