//! Small functions for which the best allocation is known.

use wavelift_isa::{Op, Reg, Target};
use wavelift_mir::{Bank, Code, Function, LiveIn, Opcode, Operand};
use wavelift_regalloc::{Context, Error, Options};

use crate::builder::{Builder, part};

const ONE: Operand = Operand::Inline(129);

/// Starts a kernel, and gives its work-item id and a pointer.
fn kernel(processor: &str) -> (Builder, Operand, Operand) {
    let live_ins = vec![LiveIn::Fixed(Reg::vgpr(0, 1)), LiveIn::KernargPtr];
    let func =
        Function { is_kernel: true, max_workgroup_size: 64, live_ins, ..Function::default() };
    let mut out = Builder::new(Target::parse(processor).unwrap(), func);
    let inputs = [out.reg(Bank::Vector, 1), out.reg(Bank::Scalar, 2)];
    out.inst(Opcode::Entry, &inputs, &[]);
    out.lane_block(&[], []);
    (out, inputs[0], inputs[1])
}

fn try_finish(mut out: Builder, options: Options) -> Result<Code, Error> {
    out.inst(Opcode::Return, &[], &[]);
    let mut code = Code::default();
    Context::default().allocate(
        &out.target,
        &mut out.func,
        &Options { check: true, ..options },
        &mut code,
    )?;
    code.insts.iter().for_each(|placed| placed.inst.check(out.target).unwrap());
    Ok(code)
}

fn finish(out: Builder) -> Code {
    try_finish(out, Options::default()).unwrap()
}

fn count(code: &Code, op: Op) -> usize {
    code.insts.iter().filter(|placed| placed.inst.op == op).count()
}

/// A uniform loop that carries one vector, and gives its last value.
fn repeat(
    out: &mut Builder,
    initial: Operand,
    body: impl FnOnce(&mut Builder, Operand) -> Operand,
) -> Operand {
    let (lanes, wave, carried) =
        (out.lane_edge(Operand::None, true, &[initial]), out.wave_edge(&[]), out.like(initial));
    out.loop_depth = 1;
    let headers = (out.wave_block(&[], [wave]), out.lane_block(&[carried], [lanes]));
    let next = body(out, carried);
    out.op(Op::s_cmp_eq_u32, &[], &[ONE, ONE]);
    out.op(Op::s_cbranch_scc0, &[], &[]);
    let (again, leave) = (out.wave_edge(&[]), out.wave_edge(&[]));
    out.wave_block(&[], [again]);
    let (lanes, wave) = (out.lane_edge(Operand::None, true, &[next]), out.wave_edge(&[]));
    out.bind(wave, headers.0);
    out.bind(lanes, headers.1);
    out.loop_depth = 0;
    out.wave_block(&[], [leave]);
    let lanes = out.lane_edge(Operand::None, true, &[]);
    out.lane_block(&[], [lanes]);
    next
}

#[test]
fn a_pointer_steps_in_place_with_its_carry_in_vcc() {
    let (mut out, id, _) = kernel("gfx900");
    let high = out.value(Op::v_not_b32, Bank::Vector, 1, &[id]);
    let start = out.pack(Bank::Vector, &[id, high]);
    repeat(&mut out, start, |out, pointer| {
        out.op(Op::global_store_b32, &[], &[pointer, part(pointer, 0, 1), Operand::None]);
        let (halves, carries) =
            ([(); 2].map(|_| out.reg(Bank::Vector, 1)), [out.mask(), out.mask()]);
        out.op(Op::v_add_co_u32, &[halves[0], carries[0]], &[ONE, part(pointer, 0, 1)]);
        out.op(
            Op::v_add_co_ci_u32,
            &[halves[1], carries[1]],
            &[ONE, part(pointer, 1, 1), carries[0]],
        );
        out.pack(Bank::Vector, &halves)
    });
    let target = out.target;
    let text: Vec<_> =
        finish(out).insts.iter().map(|placed| placed.inst.display(target).to_string()).collect();
    let expected = [
        "v_not_b32_e32 v1, v0",
        "global_store_dword v[0:1], v0, off",
        "v_add_co_u32_e32 v0, vcc, 1, v0",
        "v_addc_co_u32_e32 v1, vcc, 1, v1, vcc",
        "s_cmp_eq_u32 1, 1",
        "s_cbranch_scc0 0",
        "s_endpgm",
    ];
    assert_eq!(text, expected);
}

#[test]
fn matrix_accumulators_stay_in_place() {
    for (processor, op, bank, inputs, dwords) in [
        ("gfx1100", Op::v_wmma_f32_16x16x16_f16, Bank::Vector, 8, 8),
        ("gfx908", Op::v_mfma_f32_32x32x8_f16, Bank::Accumulator, 2, 16),
        ("gfx942", Op::v_mfma_f32_32x32x8_f16, Bank::Vector, 2, 16),
    ] {
        let (mut out, id, _) = kernel(processor);
        let factor = out.pack(Bank::Vector, &vec![id; inputs]);
        let zero = out.pack(bank, &vec![Operand::Literal(0); dwords]);
        repeat(&mut out, zero, |out, sum| {
            let half = out.value(op, bank, dwords as u8, &[factor, factor, sum]);
            out.value(op, bank, dwords as u8, &[factor, factor, half])
        });
        let code = finish(out);
        let body = code.insts.iter().skip_while(|placed| placed.inst.op != op);
        let ops: Vec<_> = body.map(|placed| placed.inst.op).collect();
        assert_eq!(
            ops,
            [op, op, Op::s_cmp_eq_u32, Op::s_cbranch_scc0, Op::s_endpgm],
            "{processor}"
        );
    }
}

#[test]
fn a_multiply_add_accumulates_into_its_addend() {
    let (mut out, id, base) = kernel("gfx1030");
    let start = out.value(Op::v_not_b32, Bank::Vector, 1, &[id]);
    let sum = out.value(Op::v_fma_f32, Bank::Vector, 1, &[id, part(base, 0, 1), start]);
    let scaled =
        out.value(Op::v_fma_f32, Bank::Vector, 1, &[sum, id, Operand::Literal(0x4049_0fdb)]);
    out.op(Op::global_store_b32, &[], &[id, scaled, base]);
    let code = finish(out);
    assert_eq!((count(&code, Op::v_fmac_f32), count(&code, Op::v_fmaak_f32)), (1, 1));
}

/// Loads `count` quads, of which only one dword each lives on to the end.
fn sparse_quads(out: &mut Builder, id: Operand, base: Operand, count: usize) {
    let mut load = |_| {
        let quad = out.value(Op::global_load_b128, Bank::Vector, 4, &[id, base]);
        out.op(Op::global_store_b128, &[], &[id, quad, base]);
        part(quad, 0, 1)
    };
    for kept in (0..count).map(&mut load).collect::<Vec<_>>() {
        out.op(Op::global_store_b32, &[], &[id, kept, base]);
    }
}

#[test]
fn dead_parts_of_loads_hold_no_registers() {
    let (mut out, id, base) = kernel("gfx900");
    sparse_quads(&mut out, id, base, 60);
    assert_eq!(finish(out).usage.vgprs, 64);
}

#[test]
fn all_256_vgprs_are_used_before_any_spill() {
    for (quads, spills) in [(252, false), (253, true)] {
        let (mut out, id, base) = kernel("gfx1100");
        sparse_quads(&mut out, id, base, quads);
        assert_eq!(finish(out).usage.frame_bytes > 0, spills);
    }
}

#[test]
fn vectors_spill_to_agprs_before_scratch() {
    for processor in ["gfx908", "gfx942"] {
        let (mut out, id, base) = kernel(processor);
        sparse_quads(&mut out, id, base, 290);
        let usage = finish(out).usage;
        assert!(usage.agprs > 0 && usage.frame_bytes == 0, "{processor}: {usage:?}");
    }
}

#[test]
fn ranges_that_block_aligned_tuples_are_split_without_memory() {
    let (mut out, id, base) = kernel("gfx942");
    sparse_quads(&mut out, id, base, 50);
    let options = Options { max_vgprs: Some(64), max_agprs: Some(0), ..Options::default() };
    let usage = try_finish(out, options).unwrap().usage;
    assert!(usage.vgprs <= 64 && usage.agprs == 0 && usage.frame_bytes == 0, "{usage:?}");
}

#[test]
fn constants_are_made_again_and_not_stored() {
    let (mut out, id, base) = kernel("gfx1100");
    let constants: Vec<_> = (100..140)
        .map(|bits| out.value(Op::v_mov_b32, Bank::Vector, 1, &[Operand::Literal(bits)]))
        .collect();
    for constant in constants {
        out.op(Op::global_store_b32, &[], &[id, constant, base]);
    }
    let code = try_finish(out, Options { max_vgprs: Some(16), ..Options::default() }).unwrap();
    assert!(code.usage.vgprs <= 16);
    assert_eq!((code.usage.frame_bytes, count(&code, Op::v_mov_b32)), (0, 40));
}

#[test]
fn a_buffer_compare_and_swap_has_room_for_all_its_data() {
    let (mut out, id, base) = kernel("gfx900");
    let (resource, data) =
        (out.pack(Bank::Scalar, &[base, base]), out.pack(Bank::Vector, &[id, ONE]));
    let old = out.reg(Bank::Vector, 1);
    let sources = [data, Operand::None, resource, ONE];
    out.op(Op::buffer_atomic_cmpswap_b32, &[old], &sources);
    out.op(Op::global_store_b64, &[], &[old, data, base]);
    assert_eq!(finish(out).usage.vgprs, 4);
}

#[test]
fn a_frame_beyond_the_scratch_limit_is_refused() {
    let (mut out, ..) = kernel("gfx900");
    out.func.frame_bytes = u32::MAX;
    let limit = out.target.max_scratch_bytes();
    assert_eq!(
        try_finish(out, Options::default()).unwrap_err(),
        Error::FrameTooLarge { bytes: 1 << 32, limit }
    );
}
