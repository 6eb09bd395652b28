//! Seeded random instructions.

use wavelift_isa::*;
use wavelift_testing::Random;

/// Usually zero, and otherwise below `limit`.
fn rarely(random: &mut Random, limit: u32) -> u32 {
    if random.one_in(4) { random.below(limit) } else { 0 }
}

/// One processor of each family, in each wave size, and the other kind of GFX8.
pub fn targets() -> Vec<Target> {
    let mut processors = Processor::ALL.to_vec();
    processors.sort_by_key(|processor| processor.family());
    processors.dedup_by_key(|processor| processor.family());
    processors.push(Processor::Gfx810);
    processors.into_iter().flat_map(wave_sizes).collect()
}

pub fn wave_sizes(processor: Processor) -> impl Iterator<Item = Target> {
    [32, 64].into_iter().flat_map(move |lanes| Target::new(processor).with_wave_size(lanes))
}

fn register(random: &mut Random, target: Target, bank: Bank, dwords: u8) -> Operand {
    let count = match bank {
        Bank::Sgpr => target.addressable_sgprs(),
        Bank::Ttmp => 16,
        _ => random.pick(&[128, 256]),
    };
    let alignment = target.tuple_alignment(bank, dwords);
    let index = random.below(count.saturating_sub(dwords.into()) + 1) as u16;
    bank.reg(index / alignment * alignment, dwords).into()
}

fn operand(
    random: &mut Random,
    target: Target,
    inst: &Inst,
    index: usize,
    literal: u32,
) -> Operand {
    let (banks, dwords) =
        (target.operand_banks(inst.op, index), inst.operand_dwords(index, target));
    let ty = inst.info().operands[index].ty;
    if dwords == 0 {
        return Operand::None;
    }
    if ty == Type::LaneMask && banks != Banks::ABSENT && !random.one_in(3) {
        return target.vcc().into();
    }
    loop {
        let kind = Banks(1 << random.pick(&[0, 0, 1, 1, 1, 1, 1, 2, 2, 3, 4, 5]));
        return match kind {
            _ if !banks.contains(kind) => continue,
            Banks::SGPR if random.one_in(12) => register(random, target, Bank::Ttmp, dwords),
            Banks::SGPR if dwords <= 2 && random.one_in(5) => {
                let pairs = [
                    Reg::VCC,
                    Reg::EXEC,
                    Reg::FLAT_SCRATCH,
                    Reg::SHARED_BASE,
                    Reg::PRIVATE_LIMIT,
                    Reg::NULL,
                ];
                let singles = [
                    Reg::VCC_LO,
                    Reg::VCC_HI,
                    Reg::EXEC_LO,
                    Reg::M0,
                    Reg::FLAT_SCRATCH_HI,
                    Reg::SCC,
                    Reg::NULL,
                ];
                random.pick(if dwords == 2 { &pairs[..] } else { &singles }).into()
            }
            Banks::SGPR => register(random, target, Bank::Sgpr, dwords),
            Banks::VGPR => register(random, target, Bank::Vgpr, dwords),
            Banks::AGPR => register(random, target, Bank::Agpr, dwords),
            Banks::INLINE
                if random.one_in(2)
                    && ty != Type::B16
                    && !inst.op.name().starts_with("v_align") =>
            {
                {
                    // LLVM cannot parse 1/(2π) as a WMMA's accumulator.
                    Operand::Inline(
                        240 + random.below(9 - u32::from(inst.info().is(Traits::WMMA))) as u8,
                    )
                }
            }
            Banks::INLINE => Operand::int(random.below(81) - 16),
            Banks::LITERAL => Operand::Literal(literal),
            _ => Operand::None,
        };
    }
}

fn vector_modifiers(random: &mut Random, target: Target, inst: &mut Inst) {
    let (capabilities, info) = (target.capabilities(inst.op), inst.info());
    let forms = [
        (Form::Short, Capabilities::SHORT),
        (Form::Vop3, Capabilities::VOP3),
        (Form::Vop3, Capabilities::VOP3),
        (Form::Dpp, Capabilities::DPP),
        (Form::Dpp8, Capabilities::DPP),
        (Form::Vop3Dpp, Capabilities::VOP3_DPP),
        (Form::Vop3Dpp8, Capabilities::VOP3_DPP),
        (Form::Sdwa, Capabilities::SDWA),
    ];
    let forms: Vec<_> =
        forms.iter().filter(|form| capabilities.contains(form.1)).map(|form| form.0).collect();
    inst.form = random.pick(&forms);
    let mods = &mut inst.mods;
    if inst.form != Form::Short {
        mods.neg = (rarely(random, 8) & u32::from(capabilities.0)) as u8;
        mods.abs = (rarely(random, 8) & u32::from(capabilities.0)) as u8;
        mods.clamp = random.one_in(6);
        mods.omod = rarely(random, 4) as u8;
    }
    let op_sel =
        if capabilities.contains(Capabilities::VOP3) { target.op_sel_mask(inst.op) } else { 9 };
    mods.op_sel = (rarely(random, 16) | rarely(random, 16)) as u8 & op_sel;
    mods.op_sel_hi ^= rarely(random, 8) as u8 & op_sel;
    mods.control = match inst.form {
        Form::Dpp | Form::Vop3Dpp => Dpp {
            ctrl: random.pick(&[0, 0x90, 0x100, 0x110, 0x120, 0x130, 0x140, 0x150, 0x150, 0x160])
                + random.below(16) as u16,
            row_mask: random.below(16) as u8,
            bank_mask: random.below(16) as u8,
            bound_ctrl: random.one_in(2),
            fetch_inactive: random.one_in(4),
        }
        .pack(),
        Form::Dpp8 | Form::Vop3Dpp8 => random.below(1 << 25),
        Form::Sdwa => Sdwa {
            dst_sel: 6 - rarely(random, 7) as u8,
            dst_unused: rarely(random, 3) as u8,
            src_sel: [random.below(7) as u8, 6 - rarely(random, 7) as u8],
            sext: [random.one_in(4), random.one_in(4)],
        }
        .pack(),
        _ if info.is(Traits::MFMA) => Matrix {
            cbsz: rarely(random, 8) as u8,
            abid: rarely(random, 16) as u8,
            blgp: rarely(random, 8) as u8,
        }
        .pack(),
        _ if info.is(Traits::TRUTH_TABLE) => random.below(256),
        _ => 0,
    };
}

fn memory_modifiers(random: &mut Random, target: Target, inst: &mut Inst) {
    let class = inst.info().class;
    let (low, high) = target.offset_range(class).into_inner();
    let anywhere = low + random.below(high.abs_diff(low) + 1) as i32;
    inst.mods.offset = random.pick(&[0, 0, low, high, anywhere, anywhere & 0x3fc]);
    inst.mods.cache = Cache((rarely(random, 8) | rarely(random, 4) << 3) as u8);
    if matches!(class, Class::Buffer | Class::TypedBuffer) {
        inst.mods.addressing = Addressing(random.below(5) as u8);
    }
    if matches!(class, Class::TypedBuffer | Class::Smem) {
        inst.mods.control = rarely(random, 128);
    }
}

fn fill_operands(random: &mut Random, target: Target, inst: &mut Inst, literal: u32) {
    let operands = inst.info().operands;
    // Backwards, because a global address's width depends on the base.
    for index in (0..operands.len()).rev() {
        inst.operands[index] = operand(random, target, inst, index, literal);
    }
    for (index, expected) in operands.iter().enumerate() {
        if let Some(result) =
            expected.tied_to.and_then(|result| inst.operands[usize::from(result)].reg())
        {
            inst.operands[index] = result.part(0, inst.operand_dwords(index, target)).into();
        }
    }
}

fn candidate(random: &mut Random, target: Target, op: Op) -> Inst {
    let (mut inst, info) = (Inst::new(op, &[]), op.info());
    if info.class == Class::Valu {
        vector_modifiers(random, target, &mut inst);
    } else if info.class.is_memory() {
        memory_modifiers(random, target, &mut inst);
    } else if info.is(Traits::IMMEDIATE) {
        let value = random.dword() >> random.pick(&[16, 16, 21, 28]);
        inst.mods.offset =
            if info.is(Traits::SIGNED_IMMEDIATE) { (value as i16).into() } else { value as i32 };
    }
    let is_narrow = info.sources().iter().any(|source| source.ty.is_16_bit());
    let literal = match random.below(8) {
        // LLVM cannot be told to keep a small literal in some dot products.
        0 if !info.is(Traits::DOT) && op != Op::v_pk_fmac_f16 => random.below(3),
        1 => random.dword() as i16 as u32,
        _ => random.dword() >> if is_narrow { 16 } else { 0 },
    };
    fill_operands(random, target, &mut inst, literal);
    inst
}

/// An instruction or a VOPD pair, with its bytes.
pub struct Sample {
    pub code: Decoded,
    pub bytes: Vec<u8>,
}

/// A legal instruction of operation `op`.
fn single(random: &mut Random, target: Target, op: Op) -> Sample {
    let mut bytes = Vec::new();
    let mut candidates = std::iter::repeat_with(|| candidate(random, target, op)).take(20_000);
    let inst = candidates.find(|inst| encode(target, inst, &mut bytes).is_ok());
    let inst = inst.unwrap_or_else(|| panic!("no {op} is legal on {target}"));
    Sample { code: Decoded { inst, second: None, size: bytes.len() }, bytes }
}

fn pair(random: &mut Random, target: Target, ops: [Op; 2]) -> Sample {
    let mut bytes = Vec::new();
    let mut candidates = std::iter::repeat_with(|| {
        let literal = random.dword();
        [(ops[0], Form::DualX), (ops[1], Form::DualY)].map(|(op, form)| {
            let mut inst = Inst::new(op, &[]).with_form(form);
            fill_operands(random, target, &mut inst, literal);
            inst
        })
    })
    .take(20_000);
    let found = candidates.find(|[x, y]| encode_dual(target, x, y, &mut bytes).is_ok());
    let [inst, second] = found.unwrap_or_else(|| panic!("{ops:?} never pair on {target}"));
    Sample { code: Decoded { inst, second: Some(second), size: bytes.len() }, bytes }
}

/// `count` legal instructions of each operation that the target has, and each possible pair.
pub fn samples(target: Target, count: usize) -> Vec<Sample> {
    let random = &mut Random(u64::from(target.elf_flags()) << 8 | u64::from(target.wave_size()));
    let mut samples = Vec::new();
    for &op in Op::ALL.iter().filter(|&&op| target.supports(op)) {
        samples.extend((0..count).map(|_| single(random, target, op)));
    }
    let halves = |half| Op::ALL.iter().filter(move |&&op| target.capabilities(op).contains(half));
    for &x in halves(Capabilities::DUAL_X) {
        samples.extend(halves(Capabilities::DUAL_Y).map(|&y| pair(random, target, [x, y])));
    }
    samples
}
