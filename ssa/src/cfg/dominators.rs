//! The dominator tree, over blocks numbered in reverse postorder.
//!
//! Only forward edges are read, so one pass suffices. That is exact for a reducible graph, and
//! enough to tell that a graph is not one.

#[derive(Clone, Copy, Default)]
struct TreeNode {
    parent: u32,
    /// An ancestor at a skew-binary distance, which makes a climb logarithmic (Myers, 1983).
    jump: u32,
    depth: u32,
    preorder: u32,
    descendants: u32,
    next_child_preorder: u32,
    is_arm: bool,
    /// The smallest child that only this block leads to, or zero. The walk takes it first, so that
    /// lanes wait at few blocks at a time: a chain of early exits is finished one by one.
    first_child: u32,
}

#[derive(Default)]
pub(super) struct Dominators {
    tree: Vec<TreeNode>,
}

impl Dominators {
    pub(super) fn compute<I: Iterator<Item = usize>>(
        &mut self,
        blocks: usize,
        preds: impl Fn(usize) -> I,
    ) {
        self.tree.clear();
        self.tree.push(TreeNode { next_child_preorder: 1, ..TreeNode::default() });
        for block in 1..blocks {
            let forward = preds(block).filter(|&pred| pred < block);
            let parent = forward.reduce(|a, b| self.common(a, b)).unwrap_or(0);
            let above = self.tree[parent];
            let landing = self.tree[above.jump as usize];
            let equal_jumps = above.depth - landing.depth
                == landing.depth - self.tree[landing.jump as usize].depth;
            self.tree.push(TreeNode {
                parent: parent as u32,
                jump: if equal_jumps { landing.jump } else { parent as u32 },
                depth: above.depth + 1,
                is_arm: preds(block).filter(|&pred| pred < block).count() == 1,
                ..TreeNode::default()
            });
        }
        for block in (1..blocks).rev() {
            let node = self.tree[block];
            let first = self.tree[node.parent as usize].first_child as usize;
            let is_smallest = first == 0 || node.descendants <= self.tree[first].descendants;
            let parent = &mut self.tree[node.parent as usize];
            parent.descendants += node.descendants + 1;
            if node.is_arm && is_smallest {
                parent.first_child = block as u32;
            }
        }
        for block in 0..blocks {
            if self.tree[block].next_child_preorder == 0 {
                self.number(block);
            }
            if let first @ 1.. = self.tree[block].first_child {
                self.number(first as usize);
            }
        }
    }

    /// Gives a block the next place among its parent's children.
    fn number(&mut self, block: usize) {
        let node = self.tree[block];
        let parent = &mut self.tree[node.parent as usize];
        let preorder = parent.next_child_preorder;
        parent.next_child_preorder += node.descendants + 1;
        self.tree[block].preorder = preorder;
        self.tree[block].next_child_preorder = preorder + 1;
    }

    #[inline]
    pub(super) fn parent(&self, block: usize) -> usize {
        self.tree[block].parent as usize
    }

    /// The block's place in a walk of the tree that follows no edge backwards.
    pub(super) fn preorder(&self, block: usize) -> usize {
        self.tree[block].preorder as usize
    }

    #[inline]
    pub(super) fn dominates(&self, a: usize, b: usize) -> bool {
        self.tree[b].preorder.wrapping_sub(self.tree[a].preorder) <= self.tree[a].descendants
    }

    pub(super) fn common(&self, mut a: usize, mut b: usize) -> usize {
        let tree = &self.tree;
        if tree[a].depth < tree[b].depth {
            (a, b) = (b, a);
        }
        while tree[a].depth > tree[b].depth {
            let far = tree[a].jump as usize;
            a = if tree[far].depth >= tree[b].depth { far } else { self.parent(a) };
        }
        while a != b {
            (a, b) = if tree[a].jump == tree[b].jump {
                (self.parent(a), self.parent(b))
            } else {
                (tree[a].jump as usize, tree[b].jump as usize)
            };
        }
        a
    }
}
