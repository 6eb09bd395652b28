//! Separates the instructions that the hardware would get wrong together.

use wavelift_isa::hazards::{self, Pipeline, Rules};
use wavelift_isa::{Form, Inst, Op, Operand, Reg, Target, Traits};
use wavelift_mir::{Code, Link, Placed};

use crate::patch::{Insertions, Patcher, Visitor};

/// The hazard resolution pass. Reusing one saves its allocations.
#[derive(Debug, Default)]
pub struct Hazards {
    patcher: Patcher<Pipeline>,
}

impl Hazards {
    /// Resolves the hazards in `code`, which has its waits already.
    pub fn run(&mut self, target: Target, code: &mut Code, is_kernel: bool) {
        let fixer = Fixer { target, rules: Rules::new(target), is_kernel };
        self.patcher.run(code, &fixer);
    }
}

struct Fixer {
    target: Target,
    rules: Rules,
    is_kernel: bool,
}

impl Visitor for Fixer {
    type State = Pipeline;

    fn enter(&self, state: &mut Pipeline) {
        state.enter(self.is_kernel);
    }

    #[inline]
    fn visit(&self, state: &mut Pipeline, rest: &[Placed], out: &mut Insertions) {
        if rest[0].inst.form != Form::DualY {
            let found = self.check(state, rest);
            if !found.is_empty() {
                self.cure(state, found, rest, out);
            }
        }
        state.advance(&rest[0].inst, &self.rules);
    }
}

impl Fixer {
    #[inline]
    fn check(&self, state: &Pipeline, rest: &[Placed]) -> hazards::Hazards {
        let mut found = hazards::Hazards::default();
        // An indexed access can touch any register, just as another function can.
        let is_indexed =
            rest[0].inst.info().is(Traits::INDEXED) || rest[0].inst.op == Op::s_set_gpr_idx_on;
        let leaves = is_indexed || matches!(rest[0].link, Link::Call | Link::Return);
        for placed in &rest[..if rest[0].inst.form == Form::DualX { 2 } else { 1 }] {
            state.check(&placed.inst, leaves, &self.rules, &mut found);
        }
        found
    }

    /// A cure that is a real instruction can have hazards of its own, before and after it.
    fn cure(
        &self,
        state: &mut Pipeline,
        mut found: hazards::Hazards,
        rest: &[Placed],
        out: &mut Insertions,
    ) {
        while !found.is_empty() {
            found.cure(self.target, |inst| {
                self.visit(state, &[Placed { inst, link: Link::None, ..rest[0] }], out);
                out.push(inst);
            });
            found = self.check(state, rest);
        }
    }
}

/// Moves each shift count that gfx90a would misread: it swaps the count's pair of VGPRs with
/// another for the length of the shift.
pub(crate) fn move_shift_counts(target: Target, code: &mut Code) {
    let vgprs = code.usage.vgprs;
    let misread = |placed: &Placed| hazards::misread_shift_count(&placed.inst, target, vgprs);
    if !hazards::has_shift_count_bug(target)
        || !code.insts.iter().any(|placed| misread(placed).is_some())
    {
        return;
    }
    let mut moved = Vec::with_capacity(code.insts.len());
    let mut new_index = Vec::with_capacity(code.insts.len() + 1);
    for placed in &code.insts {
        new_index.push(moved.len() as u32);
        let Some(count) = misread(placed) else {
            moved.push(*placed);
            continue;
        };
        let from = Reg::new(count.first - 1, 2);
        // The result and the value take two of the first three pairs at most.
        let is_free = |pair: &Reg| {
            !placed.inst.operands.iter().any(|o| o.reg().is_some_and(|reg| reg.overlaps(*pair)))
        };
        let to =
            [Reg::vgpr(0, 2), Reg::vgpr(2, 2)].into_iter().find(is_free).unwrap_or(Reg::vgpr(4, 2));
        let swaps = [0, 1].map(|half| {
            let [a, b] = [from.dword(half).into(), to.dword(half).into()];
            Placed {
                inst: Inst::new(Op::v_swap_b32, &[a, b, b, a]).with_form(Form::Short),
                ..*placed
            }
        });
        let mut shift = *placed;
        for operand in &mut shift.inst.operands {
            if let Operand::Reg(reg) = operand
                && reg.overlaps(from)
            {
                reg.first = reg.first - from.first + to.first;
            }
        }
        moved.extend(swaps.into_iter().chain([shift]).chain(swaps));
    }
    new_index.push(moved.len() as u32);
    code.block_starts.iter_mut().for_each(|start| *start = new_index[*start as usize]);
    code.insts = moved;
}
