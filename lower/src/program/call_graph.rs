//! Which functions can be on the stack above which.
//!
//! A function that makes a tail call returns to a loop in its caller, which makes the call. So
//! besides a node for each symbol there is one for "that function and whatever it tail-calls",
//! and one each for the two kinds of indirect call. Only the first kind has a frame.

use cranelift_codegen::isa::CallConv;
use cranelift_entity::EntityRef;
use wavelift_mir::Symbol;

use super::Program;
use super::body::{Body, Reference};
use super::graph::{Components, Graph};

pub(super) struct CallGraph {
    symbols: u32,
    graph: Graph,
    components: Components,
    /// Functions with the `tail` convention return their tail calls to the caller.
    pub trampolines: bool,
}

/// What a node of the graph stands for.
#[derive(Clone, Copy)]
pub(super) enum Node {
    Function(Symbol),
    /// Code in another object.
    Foreign,
    /// Only what it leads to.
    Group,
}

impl CallGraph {
    pub fn new(program: &Program, bodies: &[Body], exported: bool) -> Self {
        let is_hard_tail_call = |body: &Body, reference| match reference {
            Reference::TailCall(callee) => !body.loops_to(callee),
            _ => reference == Reference::IndirectTailCall,
        };
        let trampolines = bodies
            .iter()
            .any(|body| body.references.iter().any(|&(to, _)| is_hard_tail_call(body, to)));
        let symbols = program.items.len() as u32;
        let calls = bodies.iter().any(|body| {
            body.references.iter().any(|(to, _)| !matches!(to, Reference::DataAddress(_)))
        });
        let graph = Graph::new(if calls { 2 * symbols + 3 } else { symbols } as usize);
        let mut this = Self { symbols, graph, components: Components::default(), trampolines };

        let mut foreign_addresses = exported;
        for body in bodies {
            let (own, chain) = (body.symbol.as_u32(), this.entry(program, body.symbol));
            if chain != own {
                this.graph.add_edge(chain, own);
            }
            for &(reference, _) in &body.references {
                let (from, to) = match reference {
                    Reference::Call(callee) => {
                        foreign_addresses |= program.function(callee).is_none();
                        (own, this.entry(program, callee))
                    }
                    Reference::TailCall(callee) if body.loops_to(callee) => continue,
                    Reference::TailCall(callee) => (chain, this.entry(program, callee)),
                    Reference::IndirectCall { tail_convention } => {
                        (own, this.indirect(tail_convention))
                    }
                    Reference::IndirectTailCall => (chain, this.indirect(true)),
                    Reference::FunctionAddress(callee) => (
                        this.indirect(has_tail_convention(program, callee)),
                        this.entry(program, callee),
                    ),
                    Reference::DataAddress(_) => continue,
                };
                this.graph.add_edge(from, to);
            }
        }
        if calls {
            for indirect in [this.indirect(false), this.indirect(true)] {
                if foreign_addresses || this.graph.successors[indirect as usize].is_empty() {
                    this.graph.add_edge(indirect, this.foreign());
                }
            }
        }
        this.components = this.graph.components();
        this
    }

    /// The node for all that a direct call of `callee` runs.
    pub fn entry(&self, program: &Program, callee: Symbol) -> u32 {
        match program.function(callee) {
            None => self.foreign(),
            Some(_) if self.trampolines && has_tail_convention(program, callee) => {
                self.symbols + callee.as_u32()
            }
            Some(_) => callee.as_u32(),
        }
    }

    /// The node for all that an indirect call runs.
    pub fn indirect(&self, tail_convention: bool) -> u32 {
        2 * self.symbols + u32::from(tail_convention)
    }

    fn foreign(&self) -> u32 {
        2 * self.symbols + 2
    }

    fn node(&self, index: u32) -> Node {
        match index {
            _ if index < self.symbols => Node::Function(Symbol::new(index as usize)),
            _ if index == self.foreign() => Node::Foreign,
            _ => Node::Group,
        }
    }

    /// Where the summaries below keep a node's value.
    pub fn place(&self, node: u32) -> usize {
        self.components.of_node[node as usize] as usize
    }

    /// A summary of each node and all that it leads to. `callee` adds a finished summary, and then
    /// `member` adds each node of a cycle, with whether a function in it can call itself.
    pub fn summarise<T: Default>(
        &self,
        callee: impl Fn(&mut T, &T),
        mut member: impl FnMut(&mut T, Node, bool),
    ) -> Vec<T> {
        let mut summaries = Vec::with_capacity(self.components.iter().len());
        for nodes in self.components.iter() {
            let mut summary = T::default();
            for finished in
                self.graph.edges_from(nodes).filter_map(|to| summaries.get(self.place(to)))
            {
                callee(&mut summary, finished);
            }
            let recursive =
                self.graph.is_cycle(nodes) && nodes.iter().any(|&node| node < self.symbols);
            nodes.iter().for_each(|&node| member(&mut summary, self.node(node), recursive));
            summaries.push(summary);
        }
        summaries
    }

    /// For each node, the merger of what `own` gives for it and for all that lead to it.
    pub fn inherit<T: Copy>(
        &self,
        own: impl Fn(Node) -> Option<T>,
        merge: impl Fn(T, T) -> T,
    ) -> Vec<Option<T>> {
        let mut values = vec![None; self.components.iter().len()];
        for (place, nodes) in self.components.iter().enumerate().rev() {
            let all = nodes.iter().filter_map(|&node| own(self.node(node))).chain(values[place]);
            let Some(value) = all.reduce(&merge) else {
                continue;
            };
            values[place] = Some(value);
            for to in self.graph.edges_from(nodes) {
                let inherited = &mut values[self.place(to)];
                *inherited = Some(inherited.map_or(value, |old| merge(old, value)));
            }
        }
        values
    }
}

fn has_tail_convention(program: &Program, symbol: Symbol) -> bool {
    program.function(symbol).is_some_and(|function| {
        function.clif.signature.call_conv == CallConv::Tail && function.attributes.kernel.is_none()
    })
}
