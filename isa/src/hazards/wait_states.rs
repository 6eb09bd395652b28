//! GFX6 to GFX9: dependences that the hardware does not check, and any instruction helps to cover.

use super::{
    Hazards, Rule, is_cmpx, is_permlane, join_lists, matrix, registers, take_younger, wait_states,
};
use crate::flow::State;
use crate::{
    Access, Class, Family, Feature, Form, Generation, Inst, Mods, Op, Reg, Role, Sdwa, Target,
    Traits,
};

/// What a recent instruction did to a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A vector instruction wrote it, and it is scalar.
    ValuSgpr,
    /// A scalar instruction wrote it.
    SaluSgpr,
    /// A vector instruction other than a matrix product wrote it, and it is a VGPR or an AGPR.
    Vgpr,
    /// A transcendental wrote it.
    Trans,
    /// Part of it was written.
    Partial,
    /// A dot product wrote it.
    Dot,
    /// It is the data of a wide store.
    StoreData,
    /// The same, in a buffer store with a scalar offset.
    OffsetStoreData,
    /// The register's first unit is the number of a hardware register that was set.
    Setreg,
    /// VSKIP was set.
    Vskip,
    /// A matrix product wrote it.
    MatrixResult,
    /// A matrix product read it as its accumulator.
    MatrixAccumulator,
    /// gfx908: `v_accvgpr_read` or `v_accvgpr_write` wrote it.
    AgprMove,
}

/// One effect of a recent instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Threat {
    pub kind: Kind,
    pub reg: Reg,
    /// The instruction's operation, where the rules depend on it.
    pub op: Op,
    /// The fewest wait states since, on any path.
    pub age: u8,
    /// The age from which it is harmless.
    pub life: u8,
}

impl Threat {
    /// How many of `needed` wait states have yet to pass.
    #[inline]
    pub fn missing(&self, needed: u8) -> u8 {
        needed.saturating_sub(self.age)
    }

    /// Whether any of `registers` overlaps the threat's.
    #[inline]
    pub fn hits(&self, mut registers: impl Iterator<Item = Reg>) -> bool {
        registers.any(|reg| reg.overlaps(self.reg))
    }
}

const MODE_REGISTER: u16 = 1;
const VSKIP_BIT: i32 = 28;

/// The effects that are still young enough to matter.
#[derive(Clone, Debug, Default)]
pub(super) struct Window {
    threats: Vec<Threat>,
}

impl Window {
    #[inline]
    pub fn check(&self, inst: &Inst, target: Target, found: &mut Hazards) {
        let info = inst.info();
        // Nearly every threat is a VGPR result, which nearly every instruction can read at once.
        let is_plain = !info.class.is_memory()
            && !info.is(Traits::CROSS_LANE | Traits::MFMA)
            && !inst.form.is_dpp()
            && !matrix::is_agpr_move(inst.op);
        for threat in &self.threats {
            if threat.kind != Kind::Vgpr || !is_plain {
                self.check_threat(threat, inst, target, found);
            }
        }
    }

    fn check_threat(&self, threat: &Threat, inst: &Inst, target: Target, found: &mut Hazards) {
        let info = inst.info();
        let is_valu = info.class == Class::Valu;
        let is_read = || threat.hits(registers(inst.sources()));
        let is_written = || threat.hits(registers(inst.results()));
        match threat.kind {
            Kind::ValuSgpr => check_valu_sgpr(threat, inst, target, found),
            Kind::SaluSgpr => check_salu_sgpr(threat, inst, target, found),
            Kind::Vgpr => {
                if inst.form.is_dpp()
                    && (is_read() || is_written() && inst.merges_into_result(target))
                {
                    found.require(Rule::VgprThenDpp).nops(threat.missing(2));
                }
                if is_lane_read(inst.op) && target.has(Feature::Cdna3) && is_read() {
                    found.require(Rule::VgprThenReadLane).nops(threat.missing(1));
                }
                if is_lane_swap(inst, target) && is_read() {
                    found.require(Rule::VgprThenPermlane).nops(threat.missing(2));
                }
                matrix::check_vgpr(threat, &self.threats, inst, target, found);
            }
            Kind::Trans if is_valu && !info.is(Traits::TRANS) && is_read() => {
                found.require(Rule::TransResult).nops(threat.missing(1));
            }
            Kind::Partial if is_valu && (is_read() || is_written()) => {
                found.require(Rule::PartialWrite).nops(threat.missing(1));
            }
            Kind::Dot if is_valu || info.class.is_memory() => {
                // The same operation can take the result as its accumulator at once.
                let clashes = if inst.op == threat.op {
                    threat.hits(registers(&inst.sources()[..2]))
                } else {
                    is_read() || is_written()
                };
                if clashes {
                    found.breach(Rule::DotResult, !info.is(Traits::MFMA)).nops(threat.missing(3));
                }
            }
            Kind::StoreData | Kind::OffsetStoreData if is_written() => {
                // AMD's manuals ask for one wait state before any writer. LLVM looks only for VALUs.
                let needed = if is_valu { threat.life } else { 1 };
                let is_required = is_valu && threat.kind == Kind::StoreData;
                found
                    .breach(Rule::WideStoreThenOverwrite, is_required)
                    .nops(threat.missing(needed));
            }
            Kind::Setreg if hardware_register(inst) == Some(threat.reg.first) => {
                let is_lenient =
                    inst.op != Op::s_getreg_b32 && target.generation() <= Generation::Gfx7;
                found
                    .require(Rule::SetregThenSameRegister)
                    .nops(threat.missing(2 - u8::from(is_lenient)));
                found.advise(Rule::SetregThenSameRegister).nops(threat.missing(2));
            }
            Kind::Vskip => {
                let is_vector = !matches!(info.class, Class::Salu | Class::Control | Class::Smem);
                if is_vector
                    || inst.op == Op::s_getreg_b32 && hardware_register(inst) == Some(MODE_REGISTER)
                {
                    found.advise(Rule::VskipThenVector).nops(threat.missing(2));
                }
            }
            Kind::MatrixResult | Kind::MatrixAccumulator | Kind::AgprMove => {
                matrix::check(threat, inst, target, found)
            }
            _ => {}
        }
    }

    pub fn check_leaving(&self, found: &mut Hazards) {
        for threat in &self.threats {
            // The jump is itself a wait state.
            found.advise(Rule::UnsettledAtCall).nops(threat.missing(threat.life - 1));
        }
    }

    #[inline]
    pub fn advance(&mut self, inst: &Inst, target: Target) {
        let passed = wait_states(inst);
        self.threats.retain_mut(|threat| {
            threat.age += passed;
            threat.age < threat.life
        });
        match inst.info().class {
            Class::Valu => self.after_valu(inst, target),
            Class::Salu => self.after_salu(inst, target),
            class if class.is_vector_memory() => self.after_vector_memory(inst, target),
            _ => {}
        }
    }

    #[inline]
    fn add(&mut self, kind: Kind, reg: Reg, life: u8) {
        self.add_from(Op::s_nop, kind, reg, life);
    }

    #[inline]
    pub fn add_from(&mut self, op: Op, kind: Kind, reg: Reg, life: u8) {
        self.threats.push(Threat { kind, reg, op, age: 0, life });
    }

    #[inline]
    fn after_valu(&mut self, inst: &Inst, target: Target) {
        let info = inst.info();
        if info.is(Traits::MFMA) {
            return matrix::after_product(self, inst, target);
        }
        if is_cmpx(inst) {
            self.add(Kind::ValuSgpr, Reg::EXEC, 5);
        }
        for reg in registers(inst.results()) {
            if reg.is_scalar() {
                self.add(Kind::ValuSgpr, reg, 5);
                continue;
            }
            if target.has(Feature::Dpp) {
                self.add(Kind::Vgpr, reg, 2);
            }
            if target.has(Feature::Cdna3) && info.is(Traits::TRANS) {
                self.add(Kind::Trans, reg, 1);
            }
            if target.has(Feature::Cdna3) && writes_part(inst) {
                self.add(Kind::Partial, reg, 1);
            }
            if target.has(Feature::Cdna2) && info.is(Traits::DOT) {
                self.add_from(inst.op, Kind::Dot, reg, 3);
            }
            if matrix::is_agpr_move(inst.op) && !target.has(Feature::Cdna2) {
                self.add(Kind::AgprMove, reg, 3);
            }
        }
    }

    fn after_salu(&mut self, inst: &Inst, target: Target) {
        for reg in registers(inst.results()) {
            if target.generation() == Generation::Gfx6 {
                self.add(Kind::SaluSgpr, reg, 4);
            } else if reg == Reg::M0 {
                self.add(Kind::SaluSgpr, reg, 1);
            }
        }
        if let Some(id) = hardware_register(inst).filter(|_| inst.op != Op::s_getreg_b32) {
            self.add(Kind::Setreg, Reg::new(id, 1), 2);
            let (first, width) = (inst.mods.offset >> 6 & 31, (inst.mods.offset >> 11 & 31) + 1);
            if id == MODE_REGISTER && (first..first + width).contains(&VSKIP_BIT) {
                self.add(Kind::Vskip, Reg::NULL, 2);
            }
        }
    }

    fn after_vector_memory(&mut self, inst: &Inst, target: Target) {
        let Some(data) = inst.operand(Role::Data).reg() else {
            return;
        };
        if data.dwords <= 2 || target.generation() == Generation::Gfx6 {
            return;
        }
        let is_cdna3 = target.has(Feature::Cdna3);
        if inst.operand(Role::Offset).reg().is_none() {
            self.add(Kind::StoreData, data, 1 + u8::from(is_cdna3));
        } else if is_cdna3 {
            self.add(Kind::OffsetStoreData, data, 1);
        }
    }
}

impl State for Window {
    fn assign(&mut self, other: &Self) {
        self.threats.clone_from(&other.threats);
    }

    fn join(&mut self, other: &Self) -> bool {
        let same = |a: &Threat, b: &Threat| (a.kind, a.reg, a.op) == (b.kind, b.reg, b.op);
        join_lists(&mut self.threats, &other.threats, same, |old, new| {
            take_younger(&mut old.age, new.age)
        })
    }
}

fn check_valu_sgpr(threat: &Threat, inst: &Inst, target: Target, found: &mut Hazards) {
    let info = inst.info();
    match info.class {
        Class::Valu => {}
        Class::Smem
            if target.generation() == Generation::Gfx6 && threat.hits(inst.reads(target)) =>
        {
            return found.require(Rule::ValuSgprThenScalarLoad).nops(threat.missing(4));
        }
        class if class.is_vector_memory() && threat.hits(inst.reads(target)) => {
            // LLVM counts EXEC as read only from GFX8 on, like the rest of this rule.
            let is_required = target.generation() >= Generation::Gfx8;
            return found.breach(Rule::ValuSgprThenMemory, is_required).nops(threat.missing(5));
        }
        _ => return,
    }
    let (is_exec, is_vcc) = (threat.reg.overlaps(Reg::EXEC), threat.reg.overlaps(Reg::VCC));
    let is_lane_access = is_lane_read(inst.op) || inst.op == Op::v_writelane_b32;
    let is_div_fmas = is_vcc && matches!(inst.op, Op::v_div_fmas_f32 | Op::v_div_fmas_f64);
    if is_div_fmas {
        found.require(Rule::ValuVccThenDivFmas).nops(threat.missing(4));
    }
    if matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32)
        && threat.hits(registers(&inst.operands[2..3]))
    {
        found.require(Rule::ValuSgprThenLaneSelect).nops(threat.missing(4));
    }
    for reg in registers(inst.sources()) {
        if reg.overlaps(threat.reg) && target.has(Feature::Cdna3) {
            found.require(Rule::ValuSgprThenValu).nops(threat.missing(2));
        }
        if (is_exec || is_vcc) && (reg == Reg::VCCZ || reg == Reg::EXECZ) {
            found.advise(Rule::ValuMaskThenZeroFlag).nops(threat.missing(5));
        }
    }
    if !is_exec {
        return;
    }
    if inst.form.is_dpp() {
        found.require(Rule::ValuExecThenDpp).nops(threat.missing(5));
    }
    if is_lane_access && target.has(Feature::Cdna3) {
        found.require(Rule::ValuExecThenLaneAccess).nops(threat.missing(4));
    }
    if is_lane_swap(inst, target) {
        found.require(Rule::CmpxThenPermlane).nops(threat.missing(4));
    }
    if matrix::uses_matrix_pipe(inst, target) {
        found.require(Rule::ValuExecThenMatrix).nops(threat.missing(4));
    }
}

fn check_salu_sgpr(threat: &Threat, inst: &Inst, target: Target, found: &mut Hazards) {
    let info = inst.info();
    let is_buffer_load = || inst.operand(Role::Base).reg().is_some_and(|base| base.dwords == 4);
    if target.generation() == Generation::Gfx6
        && info.class == Class::Smem
        && is_buffer_load()
        && threat.hits(inst.reads(target))
    {
        found.require(Rule::SaluSgprThenScalarBufferLoad).nops(threat.missing(4));
    }
    if threat.reg != Reg::M0 {
        return;
    }
    if matches!(inst.op, Op::s_sendmsg | Op::s_sendmsghalt | Op::s_ttracedata) {
        found
            .breach(Rule::M0ThenMessage, target.generation() >= Generation::Gfx8)
            .nops(threat.missing(1));
    }
    let is_index = match info.class {
        Class::Salu => info.is(Traits::INDEXED),
        Class::Ds => info.name.contains("addtid"),
        _ => info.access == Access::LoadToLds,
    };
    if is_index && target.generation() == Generation::Gfx9 {
        found.require(Rule::M0ThenIndexing).nops(threat.missing(1));
    }
}

#[inline]
fn is_lane_read(op: Op) -> bool {
    matches!(op, Op::v_readlane_b32 | Op::v_readfirstlane_b32)
}

#[inline]
fn is_lane_swap(inst: &Inst, target: Target) -> bool {
    target.family() == Family::Gfx950 && inst.info().is(Traits::CROSS_LANE) && is_permlane(inst.op)
}

/// The hardware register that an `s_getreg` or `s_setreg` names.
#[inline]
fn hardware_register(inst: &Inst) -> Option<u16> {
    matches!(inst.op, Op::s_getreg_b32 | Op::s_setreg_b32 | Op::s_setreg_imm32_b32)
        .then_some(inst.mods.offset as u16 & 63)
}

/// Whether the result has to be shifted or merged into its register, which forwarding misses.
#[inline]
fn writes_part(inst: &Inst) -> bool {
    let info = inst.info();
    if inst.form == Form::Sdwa {
        return inst.mods.sdwa().dst_sel != Sdwa::DWORD;
    }
    if info.is(Traits::PACKED) {
        return false;
    }
    if inst.mods.op_sel & Mods::RESULT_HIGH != 0 {
        return true;
    }
    // The mix operations with a 16-bit result, and the conversions to 8 and 4 bits.
    let merges = info.operands.last().is_some_and(|last| last.role == Role::Tied);
    merges
        && (info.is(Traits::MIX)
            || info.name.starts_with("v_cvt")
                && (inst.mods.op_sel & 4 != 0 || info.name.contains("fp4")))
}
