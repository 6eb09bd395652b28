//! Encodings, constants, refusals and limits whose right values are fixed by the hardware.

use wavelift_isa::*;

fn target(id: &str) -> Target {
    id.parse().unwrap()
}

fn v(index: u16, dwords: u8) -> Operand {
    Reg::vgpr(index, dwords).into()
}

fn s(index: u16, dwords: u8) -> Operand {
    Reg::sgpr(index, dwords).into()
}

fn refusal(id: &str, inst: Inst) -> Option<Illegal> {
    let mut bytes = Vec::new();
    let cause = encode(target(id), &inst, &mut bytes).err().map(|error| error.cause);
    assert_eq!(cause.is_some(), bytes.is_empty());
    cause
}

/// Each line is a processor, the dwords that `llvm-mc` gives, and the text.
#[test]
fn every_layout_decodes_and_prints_as_llvm_has_it() {
    for line in include_str!("encodings.txt").lines() {
        let [id, words, text] = line.splitn(3, " | ").map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let bytes: Vec<u8> = words
            .split(' ')
            .flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes())
            .collect();
        let decoded = decode(target(id), &bytes).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(
            (decoded.display(target(id)).to_string().as_str(), decoded.size),
            (text, bytes.len())
        );
    }
}

#[test]
fn illegal_instructions_are_refused_with_their_cause() {
    let two_sgprs = Inst::new(Op::v_add_f32, &[v(0, 1), s(0, 1), s(1, 1)]);
    assert_eq!(refusal("gfx900", two_sgprs), Some(Illegal::ConstantBus));
    assert_eq!(refusal("gfx1030", two_sgprs), None);
    assert_eq!(
        refusal("gfx1030", two_sgprs.with_form(Form::Short)),
        Some(Illegal::NeedsLongerForm)
    );

    let shift = Inst::new(Op::v_lshlrev_b64, &[v(1, 2), s(0, 1), s(2, 2)]);
    assert_eq!(refusal("gfx1030", shift), Some(Illegal::ConstantBus));
    assert_eq!(refusal("gfx90a", shift), Some(Illegal::Misaligned(0)));
    assert_eq!(refusal("gfx700", shift), Some(Illegal::Unsupported));

    let literal = Inst::new(Op::v_fma_f32, &[v(0, 1), v(1, 1), v(2, 1), Operand::Literal(1000)]);
    assert_eq!(refusal("gfx942", literal), Some(Illegal::Literal));
    let literals =
        Inst::new(Op::s_add_u32, &[s(0, 1), Operand::Literal(100), Operand::Literal(101)]);
    assert_eq!(refusal("gfx942", literals), Some(Illegal::TwoLiterals));

    let untied = Inst::new(Op::v_fmac_f32, &[v(0, 1), v(1, 1), v(2, 1), v(3, 1)]);
    assert_eq!(refusal("gfx1100", untied), Some(Illegal::NotTied(3)));
    let overlapping =
        Inst::new(Op::v_mad_u64_u32, &[v(0, 2), Reg::NULL.into(), v(1, 1), v(2, 1), Operand::ZERO]);
    assert_eq!(refusal("gfx1100", overlapping), Some(Illegal::Overlap(2)));
    assert_eq!(refusal("gfx1150", overlapping), None);

    let high_sgpr = Inst::new(Op::s_mov_b32, &[s(102, 1), Operand::ZERO]);
    assert_eq!(refusal("gfx900", high_sgpr), Some(Illegal::NoSuchOperand(0)));
    assert_eq!(refusal("gfx700", high_sgpr), None);
    assert_eq!(refusal("gfx900", Inst::immediate(Op::s_branch, 0x8000)), Some(Illegal::Offset));

    // LLVM's assembler accepts these two.
    let buffer = Inst::new(Op::buffer_load_b96, &[v(0, 3), Operand::None, s(0, 4), Operand::ZERO]);
    assert_eq!(refusal("gfx900", buffer.with_offset(4096)), Some(Illegal::Offset));
    assert_eq!(refusal("gfx600", buffer), Some(Illegal::Unsupported));
    assert_eq!(refusal("gfx1200", buffer), Some(Illegal::OperandKind(3)));

    let flat = Inst::new(Op::flat_load_b32, &[v(0, 1), v(2, 2)]).with_offset(4);
    assert_eq!(refusal("gfx1010", flat), Some(Illegal::Offset));
    assert_eq!(refusal("gfx1030", flat), None);
    let scratch = Inst::new(Op::scratch_load_b32, &[v(0, 1), v(1, 1), s(0, 1)]);
    assert_eq!(refusal("gfx1030", scratch), Some(Illegal::Addressing));
    assert_eq!(refusal("gfx942", scratch), None);
}

#[test]
fn scope_bits_on_a_write_back_are_ignored_before_gfx942() {
    let as_llc_writes_it = 0xe0a0_c000_u64.to_le_bytes();
    let inst = decode(target("gfx90a"), &as_llc_writes_it).unwrap().inst;
    assert_eq!((inst.op, inst.mods.cache), (Op::buffer_wbl2, Cache::NONE));
}

#[test]
fn constants_widen_by_type() {
    let gfx9 = target("gfx900");
    let cases = [
        (0xffff, Type::B16, Some(Operand::MINUS_ONE)),
        (0x3c00, Type::F16, Some(Operand::Inline(242))),
        (0x3c00_3c00, Type::PkF16, Some(Operand::Literal(0x3c00_3c00))),
        (0x3e22_f983, Type::F32, Some(Operand::Inline(248))),
        (0xffff_ffff, Type::B64, Some(Operand::Literal(0xffff_ffff))),
        (0x8000_0000, Type::I64, None),
        (0xffff_ffff_8000_0000, Type::I64, Some(Operand::Literal(0x8000_0000))),
        (0xffff_ffff_8000_0000, Type::B64, None),
        (0x2a_0000_002a, Type::B64, None),
        (3.0f64.to_bits(), Type::F64, Some(Operand::Literal(0x4008_0000))),
        ((-4.0f64).to_bits(), Type::F64, Some(Operand::Inline(247))),
        (0.1f64.to_bits(), Type::F64, None),
    ];
    for (bits, ty, expected) in cases {
        assert_eq!(Operand::constant(bits, ty, gfx9), expected, "{bits:#x} as {ty:?}");
        assert!(expected.is_none_or(|operand| operand.value(ty, gfx9) == Some(bits)));
    }
    assert_eq!(
        Operand::constant(0x3e22_f983, Type::F32, target("gfx700")),
        Some(Operand::Literal(0x3e22_f983))
    );
}

#[test]
fn the_shortest_form_commutes_operation_and_modifiers() {
    let gfx11 = target("gfx1100");
    let shortest = |inst: Inst| inst.shortest(gfx11).display(gfx11).to_string();
    let compare = Inst::new(Op::v_cmp_nlt_f32, &[gfx11.vcc().into(), v(1, 1), s(2, 1)]);
    assert_eq!(shortest(compare), "v_cmp_ngt_f32_e32 vcc_lo, s2, v1");
    let subtract = Inst::new(Op::v_sub_f16, &[v(0, 1), v(1, 1), s(2, 1)]);
    assert_eq!(
        shortest(subtract.with_mods(Mods { op_sel: 1, ..Mods::default() })),
        "v_subrev_f16_e32 v0.l, s2, v1.h"
    );
    assert_eq!(
        shortest(Inst::new(Op::v_sub_f16, &[v(128, 1), v(1, 1), v(2, 1)])),
        "v_sub_f16_e64 v128.l, v1.l, v2.l"
    );
    assert_eq!(
        shortest(Inst::new(Op::v_lshlrev_b32, &[v(0, 1), v(1, 1), s(2, 1)])),
        "v_lshlrev_b32_e64 v0, v1, s2"
    );
}

#[test]
fn commuting_twice_gives_the_same_operation() {
    for &op in Op::ALL {
        assert_eq!(Op::from_name(op.name()), Some(op));
        let Some(other) = op.info().commuted else {
            continue;
        };
        assert_eq!(other.info().commuted, Some(op));
        assert_eq!(op.info().sources()[0].ty, other.info().sources()[1].ty, "{op}");
    }
}

#[test]
fn pairs_need_different_banks_and_no_dependency() {
    let add = |d, a, b| Inst::new(Op::v_add_f32, &[v(d, 1), v(a, 1), v(b, 1)]);
    let gfx11 = target("gfx1100");
    assert!(can_pair(gfx11, &add(0, 4, 8), &add(1, 5, 9)));
    assert!(!can_pair(gfx11, &add(0, 4, 8), &add(2, 5, 9)));
    assert!(!can_pair(gfx11, &add(0, 4, 8), &add(1, 12, 9)));
    assert!(!can_pair(gfx11, &add(2, 4, 8), &add(1, 2, 9)));
    assert!(!can_pair(gfx11.with_wave_size(64).unwrap(), &add(0, 4, 8), &add(1, 5, 9)));
}

#[test]
fn implicit_registers_are_visited() {
    let names = |regs: &mut dyn Iterator<Item = Reg>| {
        regs.map(|reg| reg.to_string()).collect::<Vec<_>>().join(" ")
    };
    let load = Inst::new(Op::ds_load_b32, &[v(0, 1), v(1, 1)]);
    assert_eq!(names(&mut load.reads(target("gfx803"))), "v1 exec m0");
    assert_eq!(names(&mut load.reads(target("gfx1100"))), "v1 exec_lo");
    let save = Inst::new(Op::s_and_saveexec_b64, &[s(0, 2), Reg::VCC.into()]);
    assert_eq!(names(&mut save.writes(target("gfx900"))), "s[0:1] src_scc exec");
}

#[test]
fn target_ids_and_elf_flags() {
    let flags = [
        ("gfx600", 0x20),
        ("gfx906", 0x52f),
        ("gfx90a:sramecc+:xnack-", 0xe3f),
        ("gfx9-4-generic", 0x100_055f),
    ];
    for (id, flags) in flags {
        assert_eq!((target(id).elf_flags(), target(id).to_string().as_str()), (flags, id));
        assert_eq!(Target::from_elf_flags(flags), Ok(target(id)));
        assert_eq!(Target::parse(&target(id).full_id()), Ok(target(id)));
    }
    for bad in [
        "",
        "gfx1250",
        "gfx1100:xnack+",
        "gfx90a:xnack",
        "gfx90a:xnack+:xnack-",
        "x86_64-unknown-linux--gfx900",
    ] {
        assert!(Target::parse(bad).is_err(), "{bad}");
    }
    assert!(target("gfx942").with_wave_size(32).is_err());
}

#[test]
fn register_budgets_are_the_largest_that_keep_the_occupancy() {
    for &processor in Processor::ALL {
        let target = Target::new(processor);
        for waves in 1..=target.max_waves() {
            let vgprs = target.vgprs_for_waves(waves);
            assert!(target.waves_with_vgprs(vgprs) >= waves);
            assert!(vgprs.is_multiple_of(256) || target.waves_with_vgprs(vgprs + 1) < waves);
            let sgprs = target.declared_sgprs(target.sgprs_for_waves(waves), true, true);
            assert!(target.waves_with_sgprs(sgprs) >= waves || target.has(Feature::SgprInitBug));
        }
    }
}

#[test]
fn callee_saved_registers() {
    let (gfx908, gfx942) = (target("gfx908"), target("gfx942"));
    assert!(gfx942.is_callee_saved(Reg::sgpr(48, 8)) && !gfx942.is_callee_saved(Reg::sgpr(40, 1)));
    assert!(gfx942.is_callee_saved(Reg::vgpr(46, 2)) && !gfx942.is_callee_saved(Reg::vgpr(46, 4)));
    assert!(gfx942.is_callee_saved(Reg::agpr(32, 1)) && !gfx908.is_callee_saved(Reg::agpr(32, 1)));
}
