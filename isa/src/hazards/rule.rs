//! The rules' names, and their cures.

use crate::waits::{Counter, Wait};
use crate::{Inst, Op, Operand, Reg, Target, flags::flag_set};

macro_rules! rules {
    ($($name:ident = $text:literal,)*) => {
        /// A sequence that needs separating.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $(#[doc = $text] $name,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Rule] = &[$(Rule::$name),*];

            /// What is wrong with the second instruction of the sequence.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Rule::$name => $text,)*
                }
            }
        }
    };
}

rules! {
    ValuSgprThenScalarLoad = "a scalar load reads an SGPR that a vector instruction has just written",
    SaluSgprThenScalarBufferLoad = "a scalar buffer load reads an SGPR that has just been written",
    ValuSgprThenMemory = "a vector memory instruction reads an SGPR that a vector instruction has just written",
    ValuSgprThenLaneSelect = "the lane number comes from an SGPR that a vector instruction has just written",
    ValuSgprThenValu = "a vector instruction reads an SGPR that another has just written",
    ValuVccThenDivFmas = "v_div_fmas reads a VCC that a vector instruction has just written",
    ValuMaskThenZeroFlag = "vccz or execz is read as data just after a vector instruction wrote VCC or EXEC",
    SetregThenSameRegister = "a hardware register is accessed just after it was set",
    VskipThenVector = "a vector instruction comes just after a change of VSKIP",
    WideStoreThenOverwrite = "the data of a store wider than 64 bits is overwritten before it is read",
    VgprThenDpp = "DPP reads a VGPR that has just been written",
    ValuExecThenDpp = "DPP comes just after a vector instruction wrote EXEC",
    M0ThenMessage = "a message reads an M0 that has just been written",
    M0ThenIndexing = "an M0 that has just been written is used as an index or an LDS address",
    DotResult = "the result of a dot product is used too soon",
    VgprThenReadLane = "a lane is read from a VGPR that has just been written",
    ValuExecThenLaneAccess = "a lane is read or written just after a vector instruction wrote EXEC",
    TransResult = "the result of a transcendental is read too soon",
    PartialWrite = "a register is used just after part of it was written",
    VgprThenPermlane = "a permlane reads a VGPR that has just been written",
    CmpxThenPermlane = "a permlane comes just after v_cmpx",
    FloatAtomicThenDenormMode = "s_denorm_mode comes just after a float atomic",
    VgprThenMatrix = "the matrix unit reads a register that has just been written",
    ValuExecThenMatrix = "a matrix instruction comes just after a vector instruction wrote EXEC",
    MatrixResultAsAccumulator = "a matrix result is used as an accumulator too soon",
    MatrixResultAsInput = "a matrix result is used as a matrix input too soon",
    MatrixResultRead = "a matrix result is read too soon",
    MatrixResultOverwritten = "a matrix result is overwritten before it has landed",
    MatrixAccumulatorOverwritten = "a matrix accumulator is overwritten before it is read",
    DoubleMatrixThenFma = "an f64 multiply-add comes just after an f64 matrix instruction",
    DoubleMatrixHidesWrite = "memory reads a VGPR that was written just before an f64 matrix instruction",
    AgprWriteThenRead = "an AGPR is read just after v_accvgpr_write",
    AgprMoveThenMemory = "memory reads a VGPR too soon after a move to or from an AGPR",
    ReplayedClause = "a run of memory instructions could not be replayed after a page fault",
    StaleVccz = "the branch reads a vccz that may not match VCC",
    MemoryReadThenScalarWrite = "an SGPR is overwritten while a vector memory or LDS instruction may still read it",
    ScalarLoadReadThenValuWrite = "a vector instruction overwrites an SGPR that a scalar load may still read",
    ExecReadThenValuWrite = "a vector instruction overwrites an EXEC that another unit may still read",
    LdsBranchMemory = "an LDS access and a vector memory access have only a branch between them",
    PartialForwarding = "the sources were written on either side of a change of EXEC",
    MaskRewritten = "an SGPR that was a lane mask is read just after it was rewritten",
    SgprRewritten = "an SGPR that the vector unit has read is read again just after it was rewritten",
    WmmaResultAsInput = "a WMMA reads the result of the one just before it",
    DeallocWithoutNop = "the message that frees the VGPRs does not follow an s_nop",
    UnsettledAtCall = "a hazard could span a call or a return",
}

flag_set! {
    /// The counters inside the ALUs that `s_waitcnt_depctr`, or GFX12's `s_wait_alu`, waits to be
    /// zero. Each constant is its field of the immediate.
    AluWait(u16) {
        /// `sa_sdst`: scalar instructions' results.
        SCALAR_RESULTS = 0x0001,
        /// `va_vcc`: vector instructions' writes to VCC.
        VCC_RESULTS = 0x0002,
        /// `vm_vsrc`: memory instructions' reads of their registers.
        MEMORY_SOURCES = 0x001c,
        /// `va_sdst`: vector instructions' writes to SGPRs.
        SGPR_RESULTS = 0x0e00,
        /// `va_vdst`: vector instructions' writes to VGPRs.
        VGPR_RESULTS = 0xf000,
    }
}

impl AluWait {
    /// The bits that `inst` has at zero, if it is such a wait.
    #[inline]
    pub fn of(inst: &Inst) -> AluWait {
        AluWait(if inst.op == Op::s_waitcnt_depctr { !(inst.mods.offset as u16) } else { 0 })
    }
}

/// A cure that is one fixed instruction.
#[derive(Clone, Copy)]
pub(super) enum Extra {
    /// `v_nop`.
    VectorNop,
    /// `v_cmp_eq_u32 null, 0, 0`, a real vector instruction that touches no register.
    VectorCompare,
    /// `s_mov_b32 null, 0`.
    ScalarMove,
    /// A wait for all stores.
    Stores,
    /// A wait for all scalar loads.
    ScalarLoads,
    /// `s_mov_b64 vcc, vcc`.
    RewriteVcc,
}

/// The rules that an instruction would break, and what to put before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hazards {
    required: u64,
    advised: u64,
    nops: u8,
    /// A bit for each [`Extra`].
    extras: u8,
    alu: AluWait,
    /// A VGPR to copy onto itself.
    moved: Option<Reg>,
}

/// A rule, about to be given its cure. An empty cure means that it is not broken.
#[must_use]
pub(super) struct Breach<'a> {
    found: &'a mut Hazards,
    rule: Rule,
    is_required: bool,
}

impl Hazards {
    /// Whether no rule is broken.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.required | self.advised == 0
    }

    /// The rules that are broken, each with whether LLVM 22 follows it in this case too.
    pub fn rules(self) -> impl Iterator<Item = (Rule, bool)> {
        let has = |set: u64, rule: Rule| set >> rule as u32 & 1 != 0;
        let broken = Rule::ALL.iter().filter(move |&&rule| has(self.required | self.advised, rule));
        broken.map(move |&rule| (rule, has(self.required, rule)))
    }

    /// Gives `emit` the instructions that resolve the hazards.
    pub fn cure(self, target: Target, mut emit: impl FnMut(Inst)) {
        let has = |extra: Extra| self.extras >> extra as u8 & 1 != 0;
        for (extra, counter) in
            [(Extra::Stores, Counter::Store), (Extra::ScalarLoads, Counter::Lds)]
        {
            if has(extra) {
                Wait::NONE.with(counter, 0).instructions(target, &mut emit);
            }
        }
        if has(Extra::RewriteVcc) {
            emit(Inst::new(Op::s_mov_b64, &[Reg::VCC.into(); 2]));
        }
        if has(Extra::ScalarMove) {
            emit(Inst::new(Op::s_mov_b32, &[Reg::NULL.into(), Operand::ZERO]));
        }
        if let Some(reg) = self.moved {
            emit(Inst::new(Op::v_mov_b32, &[reg.into(); 2]).with_form(crate::Form::Short));
        } else if has(Extra::VectorCompare) {
            emit(Inst::new(Op::v_cmp_eq_u32, &[Reg::NULL.into(), Operand::ZERO, Operand::ZERO]));
        } else if has(Extra::VectorNop) {
            emit(Inst::new(Op::v_nop, &[]).with_form(crate::Form::Short));
        }
        if !self.alu.is_empty() {
            emit(Inst::immediate(Op::s_waitcnt_depctr, i32::from(!self.alu.0)));
        }
        // Older processors read only three bits of the count.
        for done in (0..self.nops).step_by(8) {
            emit(Inst::immediate(Op::s_nop, i32::from((self.nops - done).min(8)) - 1));
        }
    }

    /// A rule that LLVM 22 follows.
    #[inline]
    pub(super) fn require(&mut self, rule: Rule) -> Breach<'_> {
        self.breach(rule, true)
    }

    /// A rule that LLVM 22 does not follow, or not in this case.
    #[inline]
    pub(super) fn advise(&mut self, rule: Rule) -> Breach<'_> {
        self.breach(rule, false)
    }

    #[inline]
    pub(super) fn breach(&mut self, rule: Rule, is_required: bool) -> Breach<'_> {
        Breach { found: self, rule, is_required }
    }
}

impl<'a> Breach<'a> {
    #[inline]
    fn record(self) -> &'a mut Hazards {
        let set = if self.is_required { &mut self.found.required } else { &mut self.found.advised };
        *set |= 1 << self.rule as u32;
        self.found
    }

    #[inline]
    pub(super) fn nops(self, missing: u8) {
        if missing > 0 {
            let found = self.record();
            found.nops = found.nops.max(missing);
        }
    }

    #[inline]
    pub(super) fn alu_wait(self, wait: AluWait) {
        if !wait.is_empty() {
            self.record().alu |= wait;
        }
    }

    pub(super) fn move_in_place(self, reg: Option<Reg>) {
        self.record().moved = reg;
    }

    pub(super) fn insert(self, extra: Extra) {
        self.record().extras |= 1 << extra as u8;
    }
}
