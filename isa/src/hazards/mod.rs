//! Sequences of instructions that the hardware gets wrong unless software separates them.
//!
//! [`Pipeline`] remembers what recent instructions have left unsettled. Asked about the next one,
//! it gives the [`Hazards`]: the [`Rule`]s that would be broken, and the instructions that cure
//! them. The compiler inserts the cure and the checker reports the rules.

mod clause;
mod matrix;
mod rdna1;
mod rdna3;
mod rule;
mod scalar_forwarding;
mod spacing;
mod vccz;
mod wait_states;

pub use rule::{AluWait, Hazards, Rule};
pub use spacing::{Reader, result_distance};

use rule::Extra;

use crate::flow::State;
use crate::{Class, Family, Feature, Form, Generation, Inst, Op, Processor, Reg, Target, Traits};

/// The `s_sendmsg` message that frees a wave's VGPRs.
pub const DEALLOC_VGPRS: i32 = 3;

/// Which groups of rules a target has.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    target: Target,
    wait_states: bool,
    soft_clauses: bool,
    vccz: bool,
    rdna1: bool,
    cmpx_permlane: bool,
    rdna3: bool,
    scalar_forwarding: bool,
    denorm_mode: bool,
}

impl Rules {
    /// The rules of `target`.
    pub fn new(target: Target) -> Rules {
        let generation = target.generation();
        let rdna1 = matches!(target.family(), Family::Gfx10 | Family::Gfx1011);
        Rules {
            target,
            wait_states: generation <= Generation::Gfx9,
            soft_clauses: target.has(Feature::Xnack) && target.xnack().may_be_on(),
            vccz: generation <= Generation::Gfx9,
            rdna1,
            cmpx_permlane: rdna1 || generation >= Generation::Gfx11,
            rdna3: generation == Generation::Gfx11
                && (target.is_wave64() || target.family() == Family::Gfx11),
            scalar_forwarding: generation == Generation::Gfx12
                || generation == Generation::Gfx11 && target.is_wave64(),
            denorm_mode: generation == Generation::Gfx10,
        }
    }
}

/// What the last instruction of some kind has left behind, where one bit can say it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Recent {
    /// No real vector instruction has followed a `v_cmpx`.
    cmpx: bool,
    /// The last instruction may be something other than `s_nop`.
    not_nop: bool,
    /// Wait states until `s_denorm_mode` is safe after a float atomic.
    float_atomic: u8,
}

/// What earlier instructions have left unsettled, on every path to one point.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    window: wait_states::Window,
    clause: clause::SoftClause,
    vccz: vccz::Vccz,
    rdna1: rdna1::Readers,
    rdna3: rdna3::Results,
    scalars: scalar_forwarding::Scalars,
    /// The results of WMMAs that no other vector instruction has followed.
    wmma_results: Vec<Reg>,
    recent: Recent,
}

impl Pipeline {
    /// Resets to the start of a function.
    pub fn enter(&mut self, is_kernel: bool) {
        self.assign(&Pipeline::default());
        self.recent.not_nop = true;
        if !is_kernel {
            self.scalars.forget_history();
        }
    }

    /// The hazards of running `inst` next. Ask about both halves of a VOPD pair before advancing
    /// past either. `leaves` says that `inst` goes to another function.
    #[inline]
    pub fn check(&self, inst: &Inst, leaves: bool, rules: &Rules, found: &mut Hazards) {
        let target = rules.target;
        if rules.wait_states {
            self.window.check(inst, target, found);
        }
        if rules.soft_clauses {
            self.clause.check(inst, target, found);
        }
        if rules.rdna1 {
            self.rdna1.check(inst, target, found);
        }
        if rules.rdna3 {
            self.rdna3.check(inst, found);
        }
        if rules.scalar_forwarding {
            self.scalars.check(inst, target, found);
        }
        if inst.info().class == Class::Control {
            self.check_control(inst, rules, found);
        } else if inst.info().is(Traits::CROSS_LANE | Traits::WMMA) {
            self.check_cross_lane(inst, found);
        }
        if leaves {
            self.check_leaving(rules, found);
        }
    }

    fn check_control(&self, inst: &Inst, rules: &Rules, found: &mut Hazards) {
        match inst.op {
            Op::s_cbranch_vccz | Op::s_cbranch_vccnz => self.vccz.check_branch(found),
            Op::s_denorm_mode => {
                found.require(Rule::FloatAtomicThenDenormMode).nops(self.recent.float_atomic)
            }
            Op::s_sendmsg
                if inst.mods.offset == DEALLOC_VGPRS
                    && rules.target.has(Feature::DeallocVgprsMessage) =>
            {
                found.require(Rule::DeallocWithoutNop).nops(self.recent.not_nop.into());
            }
            _ => {}
        }
    }

    fn check_cross_lane(&self, inst: &Inst, found: &mut Hazards) {
        if self.recent.cmpx && is_permlane(inst.op) {
            // Its own source is a register that no load can be writing.
            found.require(Rule::CmpxThenPermlane).move_in_place(inst.sources()[0].reg());
        }
        if inst.info().is(Traits::WMMA) {
            let inputs = if inst.info().is(Traits::SPARSE) { 3 } else { 2 };
            let mut inputs = inst.sources()[..inputs].iter().filter_map(|source| source.reg());
            if inputs.any(|input| self.wmma_results.iter().any(|result| result.overlaps(input))) {
                found.require(Rule::WmmaResultAsInput).insert(Extra::VectorNop);
            }
        }
    }

    /// Another function cannot know what this one left unsettled, so it all has to settle first.
    fn check_leaving(&self, rules: &Rules, found: &mut Hazards) {
        self.window.check_leaving(found);
        self.rdna1.check_leaving(found);
        self.rdna3.check_leaving(found);
        self.scalars.check_leaving(rules.target, found);
        if self.recent.cmpx || !self.wmma_results.is_empty() {
            found.advise(Rule::UnsettledAtCall).insert(Extra::VectorCompare);
        }
        found.advise(Rule::UnsettledAtCall).nops(self.recent.float_atomic.saturating_sub(1));
    }

    /// Moves past `inst`.
    #[inline]
    pub fn advance(&mut self, inst: &Inst, rules: &Rules) {
        let (target, info) = (rules.target, inst.info());
        if info.is(Traits::CALL) {
            self.enter(false);
            return;
        }
        if rules.wait_states {
            self.window.advance(inst, target);
        }
        if rules.soft_clauses {
            self.clause.advance(inst);
        }
        if rules.vccz {
            self.vccz.advance(inst, target);
        }
        if rules.rdna1 {
            self.rdna1.advance(inst, target);
        }
        if rules.rdna3 {
            self.rdna3.advance(inst, target);
        }
        if rules.scalar_forwarding {
            self.scalars.advance(inst, target);
        }
        if rules.denorm_mode {
            self.recent.float_atomic = if info.class == Class::Valu || info.is(Traits::WAIT) {
                0
            } else if is_float_atomic(inst) {
                3
            } else {
                self.recent.float_atomic.saturating_sub(wait_states(inst))
            };
        }
        if rules.cmpx_permlane && info.class == Class::Valu {
            // The sequencer discards `v_nop` before it could separate anything from a `v_cmpx`.
            if inst.op != Op::v_nop {
                self.recent.cmpx = is_cmpx(inst);
            }
            self.wmma_results.clear();
            if info.is(Traits::WMMA) {
                self.wmma_results.extend(inst.operands[0].reg());
            }
        }
        self.recent.not_nop = inst.op != Op::s_nop;
    }
}

impl State for Pipeline {
    fn assign(&mut self, other: &Self) {
        self.window.assign(&other.window);
        self.clause.assign(&other.clause);
        self.rdna3.assign(&other.rdna3);
        self.wmma_results.clone_from(&other.wmma_results);
        (self.vccz, self.rdna1, self.scalars, self.recent) =
            (other.vccz, other.rdna1, other.scalars, other.recent);
    }

    fn join(&mut self, other: &Self) -> bool {
        let before = (self.vccz, self.rdna1, self.scalars, self.recent);
        self.vccz.join(other.vccz);
        self.rdna1.join(&other.rdna1);
        self.scalars.join(&other.scalars);
        self.recent.cmpx |= other.recent.cmpx;
        self.recent.not_nop |= other.recent.not_nop;
        self.recent.float_atomic = self.recent.float_atomic.max(other.recent.float_atomic);
        (before != (self.vccz, self.rdna1, self.scalars, self.recent))
            | self.window.join(&other.window)
            | self.clause.join(&other.clause)
            | self.rdna3.join(&other.rdna3)
            | join_lists(&mut self.wmma_results, &other.wmma_results, |a, b| a == b, |_, _| false)
    }
}

/// On gfx90a, a 64-bit shift misreads a count in the last VGPR of a group of eight when the next
/// VGPR is not allocated. This gives the count's register if `inst` would, with `vgprs` allocated.
#[inline]
pub fn misread_shift_count(inst: &Inst, target: Target, vgprs: u32) -> Option<Reg> {
    if !has_shift_count_bug(target)
        || !matches!(inst.op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64)
    {
        return None;
    }
    let is_last = |count: &Reg| {
        count.is_vgpr() && count.index() % 8 == 7 && u32::from(count.index()) + 1 >= vgprs
    };
    inst.operands[1].reg().filter(is_last)
}

/// Whether [`misread_shift_count`] can find anything on `target`.
#[inline]
pub fn has_shift_count_bug(target: Target) -> bool {
    target.processor() == Processor::Gfx90a
}

/// How many wait states an instruction puts between its neighbours.
#[inline]
fn wait_states(inst: &Inst) -> u8 {
    match (inst.op, inst.form) {
        (Op::s_nop, _) => (inst.mods.offset & 15) as u8 + 1,
        (_, Form::DualY) => 0,
        _ => 1,
    }
}

#[inline]
fn is_cmpx(inst: &Inst) -> bool {
    inst.info().implicit_writes.contains(crate::Implicit::EXEC)
}

fn is_permlane(op: Op) -> bool {
    op.info().name.starts_with("v_permlane")
}

fn is_float_atomic(inst: &Inst) -> bool {
    let info = inst.info();
    let is_float = |width| info.name.ends_with(width);
    info.class.is_vector_memory()
        && info.access == crate::Access::Atomic
        && ["f16", "f32", "f64"].into_iter().any(is_float)
}

/// The registers among `operands`.
#[inline]
fn registers(operands: &[crate::Operand]) -> impl Iterator<Item = Reg> + '_ {
    operands.iter().filter_map(|operand| operand.reg()).filter(|reg| !reg.is_null())
}

/// A register's units below 128 (SGPRs, VCC, TTMPs, M0 and EXEC) as bits.
#[inline]
fn scalar_bits(reg: Reg) -> u128 {
    if reg.first < 128 { u128::from((1u64 << reg.dwords) - 1) << reg.first } else { 0 }
}

/// The [`scalar_bits`] of several registers.
#[inline]
fn scalar_set(registers: impl Iterator<Item = Reg>) -> u128 {
    registers.fold(0, |set, reg| set | scalar_bits(reg))
}

/// Adds the entries of `other` to `list`, through `merge` for those that are the `same` as one
/// there. Gives whether the list changed, as `merge` does for an entry.
fn join_lists<T: Copy>(
    list: &mut Vec<T>,
    other: &[T],
    same: impl Fn(&T, &T) -> bool,
    merge: impl Fn(&mut T, &T) -> bool,
) -> bool {
    let mut changed = false;
    for new in other {
        changed |= match list.iter_mut().find(|old| same(old, new)) {
            Some(old) => merge(old, new),
            None => {
                list.push(*new);
                true
            }
        };
    }
    changed
}

/// Lowers `age` to `other`, and gives whether that changed it.
fn take_younger(age: &mut u8, other: u8) -> bool {
    std::mem::replace(age, other.min(*age)) > other
}
