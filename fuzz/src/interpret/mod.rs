//! The oracle: what a launch must give, worked out from the CLIF that the compiler sees.

mod bits;
mod convergence;
mod item;
mod memory;
mod pure;
mod scalar;

use cranelift_codegen::entity::PrimaryMap;
use cranelift_codegen::ir::{self, ExternalName, FuncRef, TrapCode, Type, types};
use wavelift::Module;

use self::bits::Bits;
use self::convergence::{Nesting, Progress, cross_lane};
use self::item::{Item, Stop};
use self::memory::Memory;
use self::scalar::Calculator;
use crate::case::{Buffer, Case, KERNEL};

/// Why a program has no one right result.
#[derive(Clone, Copy, Debug)]
pub struct Invalid(pub &'static str);

/// How a launch must end.
pub enum Expected {
    Buffers([Vec<u8>; 4]),
    /// With any one of these traps.
    Trap(Vec<TrapCode>),
}

struct Machine<'a> {
    case: &'a Case,
    functions: Vec<Function<'a>>,
    kernel: usize,
    memory: Memory<'a>,
    calculator: Calculator<'a>,
    traps: Vec<TrapCode>,
}

struct Function<'a> {
    clif: &'a ir::Function,
    callees: PrimaryMap<FuncRef, Callee<'a>>,
    nesting: Nesting,
}

#[derive(Clone, Copy)]
enum Callee<'a> {
    Function(usize),
    Intrinsic(&'a str),
}

/// A work-item at an intrinsic that involves others.
struct Waiter<'a> {
    item: Item,
    progress: Progress,
    intrinsic: &'a str,
    ty: Type,
    operand: u128,
}

fn spelling(name: &ExternalName) -> &str {
    match name {
        ExternalName::TestCase(name) => str::from_utf8(name.raw()).expect("names are ASCII"),
        _ => unreachable!("every name is spelled out"),
    }
}

pub fn interpret(case: &Case, module: &Module) -> Result<Expected, Invalid> {
    let index_of =
        |name: &str| module.functions().position(|(id, ..)| module.function_name(id) == name);
    let functions = module.functions().map(|(_, clif, _)| {
        let names = clif.dfg.ext_funcs.values().map(|callee| spelling(&callee.name));
        let callees =
            names.map(|name| index_of(name).map_or(Callee::Intrinsic(name), Callee::Function));
        let nesting = if case.individual { Nesting::new(clif) } else { Nesting::default() };
        Function { clif, callees: callees.collect(), nesting }
    });
    let mut frame = ir::Function::new();
    let mut machine = Machine {
        case,
        functions: functions.collect(),
        kernel: index_of(KERNEL).expect("there is a kernel"),
        memory: Memory::new(case),
        calculator: Calculator::new(&mut frame),
        traps: Vec::new(),
    };
    if case.individual {
        for group in 0..case.grid {
            machine.run_together(group * case.block..(group + 1) * case.block)?;
        }
    } else {
        let classes = &case.classes[..case.items() as usize];
        for (item, class) in classes.iter().enumerate() {
            match classes[..item].iter().position(|other| other == class) {
                Some(first) => machine.memory.copy_results(first, item),
                None => machine.run_together(item as u32..item as u32 + 1)?,
            }
        }
    }
    Ok(if machine.traps.is_empty() {
        Expected::Buffers(machine.memory.into_buffers())
    } else {
        Expected::Trap(machine.traps)
    })
}

impl<'a> Machine<'a> {
    /// Runs work-items of one workgroup to their ends.
    fn run_together(&mut self, ids: std::ops::Range<u32>) -> Result<(), Invalid> {
        let buffers = Buffer::ALL
            .map(|buffer| Bits::scalar(types::I64, memory::buffer_address(buffer).into()));
        let scalars = self.case.scalars.iter().map(|(_, bytes)| Bits::from_bytes(bytes));
        let arguments: Vec<_> = buffers.into_iter().chain(scalars).collect();
        let mut waiting = Vec::new();
        for id in ids.clone() {
            let item = Item::new(self, id, &arguments);
            waiting.extend(self.advance(item)?);
        }
        while let Some(least) = waiting.iter().map(|waiter| &waiter.progress).min().cloned() {
            let mut met: Vec<_> =
                waiting.extract_if(.., |waiter| waiter.progress == least).collect();
            met.sort_by_key(|waiter| waiter.item.id);
            let is_barrier = met[0].intrinsic == "gpu_barrier";
            if is_barrier && met.len() != ids.len() {
                return Err(Invalid("a barrier that some work-items miss"));
            }
            let wave_size = self.case.target.wave_size();
            let place = |waiter: &Waiter| (waiter.item.id - ids.start, waiter.operand);
            let everyone: Vec<_> = met.iter().map(place).collect();
            for mut waiter in met {
                let (local, _) = place(&waiter);
                let mut result = 0;
                if is_barrier {
                    waiter.item.barriers += 1;
                } else {
                    let wave =
                        everyone.iter().filter(|(other, _)| other / wave_size == local / wave_size);
                    let active: Vec<_> =
                        wave.map(|&(other, operand)| (other % wave_size, operand)).collect();
                    result = cross_lane(waiter.intrinsic, waiter.ty, &active, local % wave_size);
                }
                waiter.item.complete(self, &[Bits::scalar(waiter.ty, result)]);
                waiting.extend(self.advance(waiter.item)?);
            }
        }
        Ok(())
    }

    fn advance(&mut self, mut item: Item) -> Result<Option<Waiter<'a>>, Invalid> {
        match item.run(self) {
            Stop::Finished => {}
            Stop::Trapped(code) => self.traps.push(code),
            Stop::Invalid(invalid) => return Err(invalid),
            Stop::Waiting(intrinsic, ty, operand) => {
                return Ok(Some(Waiter {
                    progress: item.progress(),
                    item,
                    intrinsic,
                    ty,
                    operand,
                }));
            }
        }
        Ok(None)
    }
}
