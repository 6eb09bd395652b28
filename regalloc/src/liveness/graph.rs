//! A control-flow graph whose blocks are ranges of positions.

/// The wave's graph or the lanes'. Blocks are in the order of their positions.
#[derive(Default)]
pub(crate) struct Graph {
    /// Where each block starts, and then where the last one ends.
    pub starts: Vec<u32>,
    /// For each block, the last of its incoming edges in `edges`.
    last_edge: Vec<u32>,
    /// The block that an edge leaves, and the previous edge into the same block.
    edges: Vec<(u32, u32)>,
}

impl Graph {
    pub fn reset(&mut self, blocks: usize) {
        self.starts.clear();
        self.starts.resize(blocks + 1, 0);
        self.last_edge.clear();
        self.last_edge.resize(blocks, u32::MAX);
        self.edges.clear();
    }

    pub fn add_edge(&mut self, from: u32, to: u32) {
        let previous = std::mem::replace(&mut self.last_edge[to as usize], self.edges.len() as u32);
        self.edges.push((from, previous));
    }

    #[inline]
    pub fn predecessors(&self, block: u32) -> impl Iterator<Item = u32> {
        let mut next = self.last_edge[block as usize];
        std::iter::from_fn(move || {
            let (from, previous) = *self.edges.get(next as usize)?;
            next = previous;
            Some(from)
        })
    }

    #[inline]
    pub fn start(&self, block: u32) -> u32 {
        self.starts[block as usize]
    }

    #[inline]
    pub fn end(&self, block: u32) -> u32 {
        self.starts[block as usize + 1]
    }
}
