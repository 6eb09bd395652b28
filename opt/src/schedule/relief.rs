//! Orders that lower register pressure. Both keep the order of the code, except that they place an
//! instruction at the first chance when that shortens more lives than it lengthens.

use super::graph::Graph;

#[derive(Debug, Default)]
pub struct Relief {
    order: Vec<u32>,
    /// For each node, its edges from or to nodes that are not placed yet; [`PLACED`] once it is.
    blockers: Vec<u32>,
    eager: Vec<u32>,
}

const PLACED: u32 = u32::MAX;

impl Relief {
    /// The last order made.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Works from the bottom, moving definitions down to their first use.
    pub fn sink(&mut self, graph: &mut Graph) {
        self.order.clear();
        self.blockers.clear();
        self.blockers.extend((0..graph.len()).map(|node| graph.edges_out(node).count() as u32));
        for next in (0..graph.len()).rev() {
            self.eager.push(next as u32);
            while let Some(node) = self.take_eager() {
                graph.pass(node);
                for edge in graph.edges_in(node) {
                    let from = edge.from as usize;
                    self.blockers[from] -= 1;
                    if self.blockers[from] == 0
                        && graph.growth(from, |value| value.passed == 0).vector >= 0
                    {
                        self.eager.push(edge.from);
                    }
                }
            }
        }
        self.order.reverse();
    }

    /// Works from the top, moving last uses up to their operands.
    pub fn hoist(&mut self, graph: &mut Graph) {
        self.order.clear();
        self.blockers.clear();
        self.blockers.extend((0..graph.len()).map(|node| graph.edges_in(node).len() as u32));
        for next in 0..graph.len() {
            self.eager.push(next as u32);
            while let Some(node) = self.take_eager() {
                graph.pass(node);
                for edge in graph.edges_out(node) {
                    let to = edge.to as usize;
                    self.blockers[to] -= 1;
                    if self.blockers[to] == 0 && graph.growth_from_top(to).vector <= 0 {
                        self.eager.push(edge.to);
                    }
                }
            }
        }
    }

    /// Places the next eager node that is not placed yet.
    fn take_eager(&mut self) -> Option<usize> {
        loop {
            let node = self.eager.pop()?;
            if std::mem::replace(&mut self.blockers[node as usize], PLACED) != PLACED {
                self.order.push(node);
                return Some(node as usize);
            }
        }
    }
}
