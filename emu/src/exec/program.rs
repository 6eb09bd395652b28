//! Decodes each instruction once, when a wave first reaches it, and plans how to run it.

use std::ops::Range;

use wavelift_isa::{Access, Class, Inst, Reg, RegSet, Target, Traits};

use super::Outcome;
use super::access::{LdsCounter, ScalarLoad, Transfer};
use super::arithmetic::{Arithmetic, Dual};
use super::control::Control;
use super::cross_lane::CrossLane;
use super::matrix::Product;
use super::wide::{QuadDifferences, ScaledConversion};
use crate::alu::Mnemonic;
use crate::memory::Memory;
use crate::{CodeObject, FaultKind};

/// The longest instruction, in bytes.
const MAX_SIZE: u64 = 16;

/// How an instruction runs.
pub(super) enum Action {
    Vector(Arithmetic),
    Dual(Box<Dual>),
    Scalar(Arithmetic),
    Control(Control),
    Transfer(Transfer),
    ScalarLoad(ScalarLoad),
    CrossLane(CrossLane),
    Matrix(Product),
    ScaledConversion(ScaledConversion),
    QuadDifferences(QuadDifferences),
    Counter(LdsCounter),
    /// Its registers depend on M0, so it is planned each time it runs.
    Indexed,
    Unmodelled,
}

impl Action {
    pub fn plan(inst: &Inst, target: Target) -> Self {
        let info = inst.info();
        let mnemonic = Mnemonic::of(inst.op, target);
        let control = || Control::plan(inst, &mnemonic, target).map(Self::Control);
        let cross_lane = || CrossLane::plan(inst, &mnemonic, target).map(Self::CrossLane);
        let arithmetic = || {
            let plan = Arithmetic::plan(inst, &mnemonic, target)?;
            let scalar = info.class == Class::Salu || plan.has_scalar_result();
            Some(if scalar { Self::Scalar(plan) } else { Self::Vector(plan) })
        };
        let action = match info.class {
            _ if mnemonic.stem.starts_with("movrel") || mnemonic.stem == "swaprel" => {
                Some(Self::Indexed)
            }
            _ if info.is(Traits::MFMA | Traits::WMMA) => {
                Product::plan(inst, target).map(Self::Matrix)
            }
            Class::Valu => arithmetic()
                .or_else(cross_lane)
                .or_else(control)
                .or_else(|| {
                    ScaledConversion::plan(inst, &mnemonic, target).map(Self::ScaledConversion)
                })
                .or_else(|| {
                    QuadDifferences::plan(inst, &mnemonic, target).map(Self::QuadDifferences)
                }),
            Class::Salu => arithmetic().or_else(control),
            Class::Control => control(),
            // Memory is always coherent here, but for the scalar cache.
            _ if info.access == Access::Cache => {
                control().or(Some(Self::Control(Control::Nothing)))
            }
            Class::Smem => ScalarLoad::plan(inst, target).map(Self::ScalarLoad).or_else(control),
            _ if info.access == Access::None => cross_lane().or_else(control),
            _ => Transfer::plan(inst, &mnemonic, target)
                .map(Self::Transfer)
                .or_else(|| LdsCounter::plan(inst).map(Self::Counter)),
        };
        action.unwrap_or(Self::Unmodelled)
    }
}

/// An instruction, or a VOPD pair, ready to run.
pub(crate) struct Decoded {
    pub(super) action: Action,
    /// Every register that it reads or writes.
    pub(super) touched: RegSet,
    /// It waits for a counter, or may raise one.
    pub(super) uses_counters: bool,
    /// It has `vccz` or `execz` as an operand.
    pub(super) reads_zero_flags: bool,
    pub size: u8,
    pub pc: u64,
    /// How many waves have run it in this launch.
    pub count: u64,
    pair: [Inst; 2],
    is_dual: bool,
}

impl Decoded {
    pub(super) fn new(inst: Inst, second: Option<Inst>, pc: u64, size: u8, target: Target) -> Self {
        let action = match (Action::plan(&inst, target), second.map(|y| Action::plan(&y, target))) {
            (action, None) => action,
            (Action::Vector(x), Some(Action::Vector(y))) => Action::Dual(Box::new(Dual::new(x, y))),
            _ => Action::Unmodelled,
        };
        let mut touched = RegSet::default();
        for inst in [Some(inst), second].iter().flatten() {
            inst.reads(target).chain(inst.writes(target)).for_each(|reg| touched.insert(reg));
        }
        let info = inst.info();
        Self {
            action,
            uses_counters: info.class.is_memory()
                || info.is(Traits::WAIT | Traits::SIDE_EFFECT) && !is_hint(&inst),
            reads_zero_flags: touched.intersects(Reg::VCCZ) || touched.intersects(Reg::EXECZ),
            touched,
            size,
            pc,
            count: 0,
            pair: [inst, second.unwrap_or(inst)],
            is_dual: second.is_some(),
        }
    }

    /// The instruction, or both halves of the pair.
    #[inline]
    pub fn instructions(&self) -> &[Inst] {
        &self.pair[..1 + usize::from(self.is_dual)]
    }

    /// Whether it counts as work, unlike a wait or a hint.
    pub fn is_work(&self) -> bool {
        !is_hint(&self.pair[0]) && !self.pair[0].info().name.starts_with("s_wait")
    }

    pub fn text(&self, target: Target) -> String {
        let halves: Vec<_> =
            self.instructions().iter().map(|inst| inst.display(target).to_string()).collect();
        halves.join(" :: ")
    }
}

fn is_hint(inst: &Inst) -> bool {
    use wavelift_isa::Op::{s_clause, s_delay_alu, s_nop};
    [s_nop, s_delay_alu, s_clause].contains(&inst.op)
}

/// The instructions of a loaded module that waves have reached.
pub(crate) struct Program {
    pub target: Target,
    /// The device address of the code object's address 0.
    pub base: u64,
    pub decoded: Vec<Decoded>,
    /// The instructions whose `count` is not zero.
    pub visited: Vec<u32>,
    /// For each dword up to the end of the code, 1 more than its index in `decoded`, or else 0.
    index: Vec<u32>,
    code: Vec<Range<u64>>,
}

impl Program {
    pub fn new(object: &CodeObject, target: Target, base: u64) -> Self {
        let executable = object.segments.iter().filter(|segment| segment.executable);
        let code: Vec<_> = executable
            .map(|segment| segment.address..segment.address + segment.bytes.len() as u64)
            .collect();
        let index = vec![0; code.last().map_or(0, |range| range.end.div_ceil(4) as usize)];
        Self { target, base, decoded: Vec::new(), visited: Vec::new(), index, code }
    }

    /// A program of these instructions, as if each took one dword.
    #[cfg(test)]
    pub fn of(mut code: &[Inst], target: Target) -> Self {
        let mut decoded = Vec::new();
        while let Some(&first) = code.split_off_first() {
            let second = first.form.is_dual().then(|| *code.split_off_first().unwrap());
            decoded.push(Decoded::new(first, second, 4 * decoded.len() as u64, 4, target));
        }
        let index = (1..=decoded.len() as u32).collect();
        Self { target, base: 0, decoded, visited: Vec::new(), index, code: Vec::new() }
    }

    /// Forgets the last launch's counts.
    pub fn reset_counts(&mut self) {
        for index in self.visited.drain(..) {
            self.decoded[index as usize].count = 0;
        }
    }

    /// The instruction at `pc`, if it has been decoded.
    #[inline]
    pub fn find(&self, pc: u64) -> Option<usize> {
        // Rotating sends a misaligned address out of range.
        (*self.index.get(usize::try_from(pc.rotate_right(2)).ok()?)? as usize).checked_sub(1)
    }

    #[cold]
    pub(super) fn decode(&mut self, memory: &Memory, pc: u64) -> Outcome<usize> {
        let address = self.base.wrapping_add(pc);
        let range = self.code.iter().find(|range| range.contains(&pc) && pc.is_multiple_of(4));
        let bytes =
            range.and_then(|range| memory.bytes(address, MAX_SIZE.min(range.end - pc) as usize));
        let found = wavelift_isa::decode(self.target, bytes.ok_or(FaultKind::NotCode { address })?)
            .map_err(|error| FaultKind::Undecodable(error.to_string()))?;
        self.decoded.push(Decoded::new(
            found.inst,
            found.second,
            pc,
            found.size as u8,
            self.target,
        ));
        self.index[pc as usize / 4] = self.decoded.len() as u32;
        Ok(self.decoded.len() - 1)
    }
}
