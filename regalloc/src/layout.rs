//! Puts blocks in their final order, with as few branches as that order allows.

use std::ops::Range;

use wavelift_isa::{Inst, Op};
use wavelift_mir::{Code, Link, Placed, SourceLoc};

/// A block whose branches have not been written yet.
#[derive(Clone, Default)]
pub(crate) struct Node {
    /// Its instructions in [`Layout::insts`].
    pub body: Range<usize>,
    /// A conditional branch, and the node that it leads to.
    pub branch: Option<(Op, u32)>,
    /// Where it goes otherwise.
    pub next: Option<u32>,
    pub loc: Option<SourceLoc>,
}

/// The blocks of a function while they are being written.
#[derive(Default)]
pub(crate) struct Layout {
    /// The wave's blocks under their own numbers, then those that were added.
    pub nodes: Vec<Node>,
    /// The nodes in the order of their code.
    pub order: Vec<u32>,
    /// Nodes that go after all others.
    pub out_of_line: Vec<u32>,
    /// For each node, the one that jumps to it really lead to.
    forward: Vec<u32>,
    /// For each node that is reached, its index in the final code.
    index: Vec<Option<u32>>,
    stack: Vec<u32>,
}

impl Layout {
    pub fn reset(&mut self, blocks: usize) {
        self.nodes.clear();
        self.nodes.resize(blocks, Node::default());
        self.order.clear();
        self.out_of_line.clear();
    }

    /// Adds a node, which is not in the order yet.
    pub fn add(&mut self, body: Range<usize>, next: Option<u32>) -> u32 {
        self.nodes.push(Node { body, next, ..Node::default() });
        self.nodes.len() as u32 - 1
    }

    /// Fills `code` from the nodes, whose bodies are in `insts`.
    pub fn finish(&mut self, insts: &mut Vec<Placed>, code: &mut Code) {
        code.insts.clear();
        code.block_starts.clear();
        if let [Node { next: None, .. }] = self.nodes[..] {
            code.block_starts.push(0);
            return std::mem::swap(insts, &mut code.insts);
        }
        self.order.append(&mut self.out_of_line);
        self.thread_jumps();
        self.drop_unreached();
        for (at, &id) in self.order.iter().enumerate() {
            let node = &self.nodes[id as usize];
            code.block_starts.push(code.insts.len() as u32);
            code.insts.extend_from_slice(&insts[node.body.clone()]);
            let following = self.order.get(at + 1).copied();
            let (mut branch, mut next) = (node.branch, node.next);
            if let (Some((op, taken)), Some(other)) = (branch, next)
                && Some(taken) == following
                && let Some(inverse) = inverse(op)
            {
                (branch, next) = (Some((inverse, other)), following);
            }
            let loc = node.loc.unwrap_or(SourceLoc::NONE);
            let jump = |op, to: u32| Placed {
                inst: Inst::immediate(op, 0),
                link: self.index[to as usize].map_or(Link::None, Link::Branch),
                loc,
            };
            code.insts.extend(branch.map(|(op, to)| jump(op, to)));
            if let Some(to) = next.filter(|_| next != following) {
                let ends = match insts[self.nodes[to as usize].body.clone()] {
                    [only] if only.inst.op == Op::s_endpgm && branch.is_none() => Some(only),
                    _ => None,
                };
                code.insts.push(ends.unwrap_or_else(|| jump(Op::s_branch, to)));
            }
        }
    }

    /// Makes branches skip the nodes that only jump.
    fn thread_jumps(&mut self) {
        self.forward.clear();
        self.forward.extend(0..self.nodes.len() as u32);
        // Going backward settles forward jumps in one pass. A node that forwards never becomes the
        // destination of a chain, so an empty endless loop keeps one node.
        for at in (0..self.order.len()).rev() {
            let id = self.order[at];
            self.retarget(id);
            let node = &self.nodes[id as usize];
            if let (true, None, Some(next)) =
                (at > 0 && node.body.is_empty(), node.branch, node.next)
            {
                self.forward[id as usize] = next;
            }
        }
        (0..self.nodes.len() as u32).for_each(|id| self.retarget(id));
    }

    fn retarget(&mut self, id: u32) {
        let forward = &mut self.forward;
        let mut destination = |mut to: u32| {
            while forward[to as usize] != to {
                forward[to as usize] = forward[forward[to as usize] as usize];
                to = forward[to as usize];
            }
            to
        };
        let node = &mut self.nodes[id as usize];
        node.next = node.next.map(&mut destination);
        node.branch = node
            .branch
            .map(|(op, to)| (op, destination(to)))
            .filter(|&(_, to)| Some(to) != node.next);
    }

    fn drop_unreached(&mut self) {
        self.index.clear();
        self.index.resize(self.nodes.len(), None);
        self.stack.push(0);
        while let Some(id) = self.stack.pop() {
            if self.index[id as usize].replace(0).is_none() {
                let node = &self.nodes[id as usize];
                self.stack.extend(node.next.into_iter().chain(node.branch.map(|(_, to)| to)));
            }
        }
        self.order.retain(|&id| self.index[id as usize].is_some());
        for (at, &id) in (0..).zip(&self.order) {
            self.index[id as usize] = Some(at);
        }
    }
}

fn inverse(branch: Op) -> Option<Op> {
    const PAIRS: [[Op; 2]; 3] = [
        [Op::s_cbranch_scc0, Op::s_cbranch_scc1],
        [Op::s_cbranch_vccz, Op::s_cbranch_vccnz],
        [Op::s_cbranch_execz, Op::s_cbranch_execnz],
    ];
    let pair = PAIRS.iter().find(|pair| pair.contains(&branch))?;
    Some(pair[usize::from(pair[0] == branch)])
}
