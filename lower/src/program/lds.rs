//! Addresses in workgroup memory.
//!
//! A device function is compiled once, so a variable that one mentions has the same address in
//! every kernel that reaches it. Those come first. A kernel's other variables follow, and then
//! the part whose size the launch gives.

use cranelift_entity::EntityRef;
use wavelift_isa::Target;
use wavelift_mir::Symbol;

use super::body::{Body, Reference};
use super::call_graph::{CallGraph, Node};
use super::{Definition, Lds, Program};
use crate::Error;

/// A variable: a symbol, or else the memory that intrinsics use among themselves.
pub(super) type Variable = Option<Symbol>;

/// One kernel's workgroup memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    /// The variables that only kernels mention, sorted.
    addresses: Vec<(Variable, u32)>,
    /// The bytes before the dynamic part.
    pub size: u64,
    /// The dynamic part's alignment, if the kernel reaches it.
    pub dynamic_align: Option<u32>,
}

/// The address of every variable.
#[derive(Default)]
pub(super) struct Layout {
    /// The variables that device functions mention, sorted.
    shared: Vec<(Variable, u32)>,
    /// One for each body.
    pub frames: Vec<Frame>,
}

impl Layout {
    pub fn new(
        program: &Program,
        target: Target,
        bodies: &[Body],
        graph: &CallGraph,
    ) -> Result<Self, Error> {
        let scratch_bytes = bodies.iter().map(|body| body.scratch_lds_bytes).max().unwrap_or(0);
        let shape =
            |variable: Variable| match variable.map(|symbol| &program.items[symbol].definition) {
                Some(Definition::Lds(lds)) => *lds,
                _ => Lds { size: Some(scratch_bytes), align: 16 },
            };
        let device_functions = bodies.iter().filter(|body| !body.is_kernel);
        let shared = sorted(device_functions.flat_map(|body| variables(program, body)));
        let users = kernels_reaching(program, bodies, graph, &shared)?;
        let mut frames = vec![Frame::default(); bodies.len()];
        let mut shared: Vec<_> = shared.into_iter().map(|variable| (variable, 0)).collect();

        for ((variable, address), kernels) in shared.iter_mut().zip(&users) {
            let lds = shape(*variable);
            let end = kernels.iter().map(|&kernel| frames[kernel].size).max().unwrap_or(0);
            for &kernel in kernels {
                if lds.size.is_some() {
                    frames[kernel].size = end;
                }
                *address = frames[kernel].place(lds);
            }
        }
        for (body, frame) in bodies.iter().zip(&mut frames).filter(|(body, _)| body.is_kernel) {
            let mut own = sorted(variables(program, body));
            own.retain(|&variable| {
                shape(variable).size.is_none() || find(&shared, variable).is_none()
            });
            // The most aligned first, to waste least.
            own.sort_by_key(|&variable| std::cmp::Reverse(shape(variable).align));
            let placed = own.into_iter().map(|variable| (variable, frame.place(shape(variable))));
            frame.addresses =
                placed.filter(|&(variable, _)| shape(variable).size.is_some()).collect();
            frame.addresses.sort_unstable();
            frame.size = frame.size.next_multiple_of(frame.dynamic_align.unwrap_or(1).into());
        }

        let is_dynamic = |variable: Variable| shape(variable).size.is_none();
        let dynamic_users = || {
            shared
                .iter()
                .zip(&users)
                .filter(|(variable, _)| is_dynamic(variable.0))
                .flat_map(|(_, kernels)| kernels)
        };
        let align =
            dynamic_users().filter_map(|&kernel| frames[kernel].dynamic_align).max().unwrap_or(1);
        let start = dynamic_users()
            .map(|&kernel| frames[kernel].size)
            .max()
            .unwrap_or(0)
            .next_multiple_of(align.into());
        dynamic_users().for_each(|&kernel| frames[kernel].size = start);
        shared
            .iter_mut()
            .filter(|(variable, _)| is_dynamic(*variable))
            .for_each(|(_, address)| *address = start as u32);

        let limit = target.max_lds_bytes();
        match bodies.iter().zip(&frames).find(|(_, frame)| frame.size > limit.into()) {
            Some((body, frame)) => {
                let cause = format!(
                    "the kernel needs {} bytes of LDS, and {} has {limit}",
                    frame.size,
                    target.processor().name()
                );
                Err(Error { past_limit: true, ..program.error_in(body.symbol, cause) })
            }
            None => Ok(Self { shared, frames }),
        }
    }

    /// A variable's address, as the body with this index sees it.
    pub fn address(&self, body: usize, variable: Variable, is_dynamic: bool) -> u32 {
        let frame = &self.frames[body];
        if is_dynamic && frame.dynamic_align.is_some() {
            return frame.size as u32;
        }
        find(&frame.addresses, variable)
            .or_else(|| find(&self.shared, variable))
            .expect("every variable that a body mentions is placed")
    }
}

impl Frame {
    /// Adds a variable, and gives its address unless it is dynamic.
    fn place(&mut self, lds: Lds) -> u32 {
        let Some(size) = lds.size else {
            self.dynamic_align = self.dynamic_align.max(Some(lds.align));
            return 0;
        };
        let address = self.size.next_multiple_of(lds.align.into());
        self.size = address + u64::from(size);
        address as u32
    }
}

fn find(addresses: &[(Variable, u32)], variable: Variable) -> Option<u32> {
    addresses
        .binary_search_by_key(&variable, |&(variable, _)| variable)
        .ok()
        .map(|index| addresses[index].1)
}

fn sorted(variables: impl Iterator<Item = Variable>) -> Vec<Variable> {
    let mut variables: Vec<_> = variables.collect();
    variables.sort_unstable();
    variables.dedup();
    variables
}

fn variables(program: &Program, body: &Body) -> impl Iterator<Item = Variable> {
    let symbols = body.references.iter().filter_map(|&(reference, _)| match reference {
        Reference::DataAddress(symbol)
            if matches!(program.items[symbol].definition, Definition::Lds(_)) =>
        {
            Some(Some(symbol))
        }
        _ => None,
    });
    symbols.chain((body.scratch_lds_bytes > 0).then_some(None))
}

/// For each of the `shared` variables, the indices of the kernels that reach it.
fn kernels_reaching(
    program: &Program,
    bodies: &[Body],
    graph: &CallGraph,
    shared: &[Variable],
) -> Result<Vec<Vec<usize>>, Error> {
    if shared.is_empty() {
        return Ok(Vec::new());
    }
    let mut by_symbol = vec![None; program.items.len()];
    bodies.iter().for_each(|body| by_symbol[body.symbol.index()] = Some(body));
    let mentioned =
        |body| variables(program, body).filter_map(|variable| shared.binary_search(&variable).ok());
    let words = shared.len().div_ceil(64);
    let reached = graph.summarise(
        |set: &mut Vec<u64>, callee| {
            set.resize(set.len().max(callee.len()), 0);
            set.iter_mut().zip(callee).for_each(|(word, other)| *word |= other);
        },
        |set, node, _| {
            let Node::Function(symbol) = node else { return };
            for index in by_symbol[symbol.index()].into_iter().flat_map(mentioned) {
                set.resize(words, 0);
                set[index / 64] |= 1 << (index % 64);
            }
        },
    );
    let mut users = vec![Vec::new(); shared.len()];
    for (kernel, body) in bodies.iter().enumerate().filter(|(_, body)| body.is_kernel) {
        for (word, &bits) in reached[graph.place(body.symbol.as_u32())]
            .iter()
            .enumerate()
            .filter(|(_, bits)| **bits != 0)
        {
            (0..64)
                .filter(|bit| bits >> bit & 1 != 0)
                .for_each(|bit| users[word * 64 + bit].push(kernel));
        }
    }
    match bodies.iter().find(|body| mentioned(body).any(|index| users[index].is_empty())) {
        Some(body) => Err(program.error_in(
            body.symbol,
            "the function uses LDS, but no kernel of this module calls it to provide any",
        )),
        None => Ok(users),
    }
}
