//! What instructions cost, for the scheduler and the timing model.

use crate::{Feature, Generation, Latency, Op, Processor, Target, Traits};

/// The cost of one instruction, in issue slots: the time in which a SIMD starts one full-rate
/// instruction of one wave. See [`Target::cycles_per_slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// How long the instruction keeps its unit from starting another.
    pub issue: u16,
    /// How long until a dependent instruction can start. For memory, a typical figure.
    pub latency: u16,
}

impl Target {
    /// Clock cycles in an issue slot. GCN and CDNA run a wave through 16 lanes in four cycles.
    pub fn cycles_per_slot(self) -> u32 {
        if self.has(Feature::Wave32) { 1 } else { 4 }
    }

    /// The passes that an MFMA takes, which its hazards are counted in; 0 for other operations.
    #[inline]
    pub(crate) fn matrix_passes(self, op: Op) -> u8 {
        self.encoding(op).passes
    }

    /// What `op` costs. On RDNA a wave64 vector instruction issues twice; that is not included.
    #[inline]
    pub fn timing(self, op: Op) -> Timing {
        let (issue, latency) =
            if self.has(Feature::Wave32) { self.rdna_timing(op) } else { self.gcn_timing(op) };
        Timing { issue, latency }
    }

    /// The pipeline is as long as an issue slot, so an ALU result is ready when its unit is.
    fn gcn_timing(self, op: Op) -> (u16, u16) {
        let full_rate_doubles = self.has(Feature::Cdna2);
        let half_rate_doubles = matches!(self.processor(), Processor::Gfx600 | Processor::Gfx701);
        let doubles = |full, half, slow| match (full_rate_doubles, half_rate_doubles) {
            (true, _) => full,
            (_, true) => half,
            _ => slow,
        };
        let slots = match op.info().latency {
            Latency::Smem => return (1, 5),
            Latency::Lds => return (1, 5),
            Latency::Vmem => return (1, 80),
            Latency::Branch => return (1, 8),
            Latency::Salu
            | Latency::ScalarFloat
            | Latency::Control
            | Latency::Barrier
            | Latency::Valu => 1,
            Latency::Fma if self.has(Feature::FastFmaF32) => 1,
            Latency::Fma => 4,
            Latency::Valu64 => doubles(1, 2, 2),
            Latency::Quarter => doubles(1, 4, 4),
            Latency::Trans | Latency::ScalarTrans | Latency::Convert => 4,
            Latency::DoubleAdd => doubles(1, 2, 8),
            Latency::DoubleConvert => doubles(1, 4, 4),
            Latency::Double => doubles(1, 4, 16),
            Latency::DoubleTrans => doubles(4, 4, 16),
            Latency::Matrix => self.matrix_passes(op).into(),
        };
        (slots, slots)
    }

    fn rdna_timing(self, op: Op) -> (u16, u16) {
        let rdna3 = self.generation() >= Generation::Gfx11;
        let (double_issue, double_latency) = if rdna3 { (32, 38) } else { (16, 22) };
        match op.info().latency {
            Latency::Salu => (1, 2),
            Latency::ScalarFloat => (1, 4),
            Latency::Control | Latency::Barrier => (1, 1),
            Latency::Branch => (1, 32),
            Latency::Valu | Latency::Fma | Latency::Convert => (1, 5),
            Latency::Valu64 => (2, 6),
            Latency::Quarter => (4, 8),
            Latency::Trans => (4, 10),
            Latency::ScalarTrans => (1, 7),
            Latency::DoubleAdd | Latency::DoubleConvert | Latency::Double => {
                (double_issue, double_latency)
            }
            Latency::DoubleTrans => (double_issue + 2, double_latency + 2),
            Latency::Matrix => {
                let cycles = self.wmma_cycles(op);
                (cycles, cycles + 4)
            }
            Latency::Smem | Latency::Lds => (1, 20),
            Latency::Vmem => (1, 320),
        }
    }

    /// RDNA 3 takes 32 cycles for a 16x16x16 product, and half that for 4-bit inputs. RDNA 4 doubles
    /// the rate for 16-bit inputs and quadruples it for narrower ones; sparsity doubles it again.
    fn wmma_cycles(self, op: Op) -> u16 {
        let info = op.info();
        if self.has(Feature::WmmaReplicatedInputs) {
            return if op == Op::v_wmma_i32_16x16x16_iu4 { 16 } else { 32 };
        }
        debug_assert!(info.is(Traits::WMMA));
        if info.operands[1].widths[2] == 4 { 16 } else { 8 }
    }
}
