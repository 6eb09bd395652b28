//! Strongly connected components of a directed graph.

/// A graph over the nodes `0..len`.
pub(super) struct Graph {
    pub successors: Vec<Vec<u32>>,
}

/// A graph's strongly connected components. Each comes after all those that it leads to.
#[derive(Debug, Default)]
pub(super) struct Components {
    nodes: Vec<u32>,
    ends: Vec<u32>,
    /// The component that each node is in.
    pub of_node: Vec<u32>,
}

impl Components {
    /// Each component's nodes.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> + ExactSizeIterator {
        (0..self.ends.len()).map(|index| {
            let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.nodes[start as usize..self.ends[index] as usize]
        })
    }
}

impl Graph {
    pub fn new(len: usize) -> Self {
        Self { successors: vec![Vec::new(); len] }
    }

    pub fn add_edge(&mut self, from: u32, to: u32) {
        self.successors[from as usize].push(to);
    }

    /// Where the edges from any of `nodes` lead.
    pub fn edges_from(&self, nodes: &[u32]) -> impl Iterator<Item = u32> {
        nodes.iter().flat_map(|&node| &self.successors[node as usize]).copied()
    }

    /// Whether a path leads from a component back into it.
    pub fn is_cycle(&self, component: &[u32]) -> bool {
        component.len() > 1 || self.edges_from(component).any(|to| to == component[0])
    }

    /// Tarjan's algorithm, with a stack of its own so that depth is no limit.
    pub fn components(&self) -> Components {
        const NONE: u32 = u32::MAX;
        let len = self.successors.len();
        let mut found = Components { of_node: vec![NONE; len], ..Components::default() };
        // The earliest place in `open` that a node is known to reach.
        let mut low = vec![NONE; len];
        let mut open = Vec::new();
        let mut path = Vec::new();
        for root in 0..len as u32 {
            let mut entering = (low[root as usize] == NONE).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    low[node as usize] = open.len() as u32;
                    path.push((node as usize, open.len(), 0));
                    open.push(node);
                }
                let Some((node, place, next)) = path.last_mut() else {
                    break;
                };
                match self.successors[*node].get(*next) {
                    Some(&to) if low[to as usize] == NONE => entering = Some(to),
                    Some(&to) => {
                        if found.of_node[to as usize] == NONE {
                            low[*node] = low[*node].min(low[to as usize]);
                        }
                        *next += 1;
                    }
                    None => {
                        if low[*node] == *place as u32 {
                            for member in open.drain(*place..) {
                                found.of_node[member as usize] = found.ends.len() as u32;
                                found.nodes.push(member);
                            }
                            found.ends.push(found.nodes.len() as u32);
                        }
                        path.pop();
                    }
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_come_after_their_successors() {
        let mut graph = Graph::new(6);
        for (from, to) in [(0, 1), (1, 2), (2, 1), (2, 3), (0, 4), (4, 3), (4, 0), (5, 5)] {
            graph.add_edge(from, to);
        }
        let components = graph.components();
        let listed: Vec<_> =
            components.iter().map(|nodes| (nodes, graph.is_cycle(nodes))).collect();
        assert_eq!(listed, [(&[3][..], false), (&[1, 2], true), (&[0, 4], true), (&[5], true)]);
    }

    #[test]
    fn a_long_chain_needs_no_recursion() {
        let mut graph = Graph::new(200_000);
        (1..200_000).for_each(|node| graph.add_edge(node - 1, node));
        assert_eq!(graph.components().of_node[0], 199_999);
    }
}
