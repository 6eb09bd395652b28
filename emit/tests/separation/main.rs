//! The passes that insert waits and cure hazards, against the static checker.

mod hazards;
mod hints;
mod random;
mod waits;

use wavelift_emit::{Hazards, Waits};
use wavelift_emu::check::{Checker, Flow, Line, Problem, Setting};
use wavelift_isa::{Inst, Op, Operand, Reg, Target};
use wavelift_mir::{Code, Link, Placed, SourceLoc};

const OFF: Operand = Operand::None;
const ZERO: Operand = Operand::ZERO;

/// A target ID, with `/64` for wave64 on RDNA.
fn target(name: &str) -> Target {
    match name.strip_suffix("/64") {
        Some(name) => Target::parse(name).unwrap().with_wave_size(64).unwrap(),
        None => Target::parse(name).unwrap(),
    }
}

fn v(index: u16) -> Operand {
    vs(index, 1)
}

fn vs(index: u16, dwords: u8) -> Operand {
    Reg::vgpr(index, dwords).into()
}

fn s(index: u16) -> Operand {
    ss(index, 1)
}

fn ss(index: u16, dwords: u8) -> Operand {
    Reg::sgpr(index, dwords).into()
}

fn linked(inst: Inst, link: Link) -> Placed {
    Placed { inst, link, loc: SourceLoc::NONE }
}

fn op<const N: usize>(op: Op, operands: [Operand; N]) -> Placed {
    linked(Inst::new(op, &operands), Link::None)
}

fn immediate(op: Op, value: i32) -> Placed {
    linked(Inst::immediate(op, value), Link::None)
}

fn branch(op: Op, block: u32) -> Placed {
    linked(Inst::new(op, &[]), Link::Branch(block))
}

fn ret() -> Placed {
    linked(Inst::new(Op::s_setpc_b64, &[Reg::RETURN_ADDRESS.into()]), Link::Return)
}

fn call() -> Placed {
    linked(Inst::new(Op::s_swappc_b64, &[Reg::RETURN_ADDRESS.into(), ss(20, 2)]), Link::Call)
}

fn mov(to: u16, from: u16) -> Placed {
    op(Op::v_mov_b32, [v(to), v(from)])
}

/// A function of these blocks, whose instructions must be legal.
fn code(target: Target, blocks: &[&[Placed]]) -> Code {
    let mut code = Code::default();
    code.usage.vgprs = 64;
    for block in blocks {
        code.block_starts.push(code.insts.len() as u32);
        for placed in *block {
            let mut inst = placed.inst;
            if !inst.form.is_dual() {
                inst = inst.shortest(target);
                assert_eq!(inst.check(target), Ok(()), "{inst:?} on {target}");
            }
            code.insts.push(Placed { inst, ..*placed });
        }
    }
    code
}

fn separated(target: Target, mut code: Code, is_kernel: bool) -> Code {
    Waits::default().run(target, &mut code, is_kernel, false);
    Hazards::default().run(target, &mut code, is_kernel);
    code
}

fn problems(target: Target, code: &Code, is_kernel: bool) -> Vec<Problem> {
    let line = |placed: &Placed| Line {
        offset: 0,
        inst: placed.inst,
        flow: match placed.link {
            Link::Branch(block) => Flow::Branch(code.block_starts[block as usize]),
            Link::Call => Flow::Call,
            Link::Return => Flow::Return,
            _ => Flow::Next,
        },
    };
    let lines: Vec<_> = code.insts.iter().map(line).collect();
    let found =
        Checker::default().check(&lines, Setting { target, is_kernel, vgprs: code.usage.vgprs });
    found.into_iter().map(|(_, problem)| problem).collect()
}

/// What a pass has added to `before`: each instruction as text, after the index that it precedes.
fn additions(target: Target, before: &Code, after: &Code) -> String {
    let kept =
        (0..).zip(&before.insts).filter(|(_, placed)| !matches!(placed.link, Link::Drain(_)));
    let mut kept = kept.peekable();
    let mut added = Vec::new();
    for placed in &after.insts {
        if kept.next_if(|(_, old)| old.inst == placed.inst).is_none() {
            added.push(format!("{}: {}", kept.peek().unwrap().0, placed.inst.display(target)));
        }
    }
    assert!(kept.next().is_none(), "an instruction was lost");
    added.join("; ")
}
