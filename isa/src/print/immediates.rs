//! The 16-bit immediates of scalar instructions, by name where they have a structure.

use crate::{Generation, Op, Target, Traits};
use std::fmt::{self, Display, Formatter};

pub(super) fn display(target: Target, op: Op, value: u16) -> impl Display {
    fmt::from_fn(move |out| match op {
        Op::s_waitcnt => wait_counts(out, target, value),
        Op::s_waitcnt_depctr => dependency_counts(out, target, value),
        Op::s_delay_alu => delay(out, value),
        Op::s_getreg_b32 | Op::s_setreg_b32 | Op::s_setreg_imm32_b32 => {
            hardware_register(out, value)
        }
        Op::s_sendmsg if value == 1 => out.write_str("sendmsg(MSG_INTERRUPT)"),
        Op::s_sendmsg if value == 3 && target.generation() >= Generation::Gfx11 => {
            out.write_str("sendmsg(MSG_DEALLOC_VGPRS)")
        }
        Op::s_barrier_wait => write!(out, "{}", value as i16),
        Op::s_nop | Op::s_sleep | Op::s_trap | Op::s_setprio | Op::s_denorm_mode if value <= 64 => {
            write!(out, "{value}")
        }
        _ if op.info().is(Traits::BRANCH) => write!(out, "{value}"),
        _ => write!(out, "{value:#x}"),
    })
}

/// Writes the counters that are below their maximum, each given by the bits that it occupies.
fn counters(out: &mut Formatter, value: u16, fields: &[(&str, u16)]) -> fmt::Result {
    let used = fields.iter().fold(0, |used, field| used | field.1);
    if value & !used != 0 || value & used == used {
        return write!(out, "{value:#x}");
    }
    let mut separator = "";
    for &(name, mask) in fields.iter().filter(|field| value & field.1 != field.1) {
        let count = (0..16)
            .rev()
            .filter(|bit| mask >> bit & 1 != 0)
            .fold(0, |count, bit| count << 1 | value >> bit & 1);
        write!(out, "{}{name}({count})", std::mem::replace(&mut separator, " "))?;
    }
    Ok(())
}

fn wait_counts(out: &mut Formatter, target: Target, value: u16) -> fmt::Result {
    let [vm, exp, lgkm] = match target.generation() {
        Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => [0x000f, 0x70, 0x0f00],
        Generation::Gfx9 => [0xc00f, 0x70, 0x0f00],
        Generation::Gfx10 => [0xc00f, 0x70, 0x3f00],
        Generation::Gfx11 | Generation::Gfx12 => [0xfc00, 0x07, 0x03f0],
    };
    counters(out, value, &[("vmcnt", vm), ("expcnt", exp), ("lgkmcnt", lgkm)])
}

fn dependency_counts(out: &mut Formatter, target: Target, value: u16) -> fmt::Result {
    const FIELDS: [(&str, u16); 7] = [
        ("depctr_hold_cnt", 0x80),
        ("depctr_sa_sdst", 1),
        ("depctr_va_vdst", 0xf000),
        ("depctr_va_sdst", 0xe00),
        ("depctr_va_ssrc", 0x100),
        ("depctr_va_vcc", 2),
        ("depctr_vm_vsrc", 0x1c),
    ];
    counters(out, value, &FIELDS[usize::from(target.family() < crate::Family::Gfx103)..])
}

fn delay(out: &mut Formatter, value: u16) -> fmt::Result {
    const CAUSES: [&str; 12] = [
        "NO_DEP",
        "VALU_DEP_1",
        "VALU_DEP_2",
        "VALU_DEP_3",
        "VALU_DEP_4",
        "TRANS32_DEP_1",
        "TRANS32_DEP_2",
        "TRANS32_DEP_3",
        "FMA_ACCUM_CYCLE_1",
        "SALU_CYCLE_1",
        "SALU_CYCLE_2",
        "SALU_CYCLE_3",
    ];
    const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
    let fields = [
        ("instid0", &CAUSES[..], value & 15),
        ("instskip", &SKIPS, value >> 4 & 7),
        ("instid1", &CAUSES, value >> 7),
    ];
    if value == 0 || fields.iter().any(|&(_, names, field)| usize::from(field) >= names.len()) {
        return write!(out, "{value}");
    }
    let mut separator = "";
    for (name, names, field) in fields.into_iter().filter(|field| field.2 != 0) {
        write!(
            out,
            "{}{name}({})",
            std::mem::replace(&mut separator, " | "),
            names[usize::from(field)]
        )?;
    }
    Ok(())
}

/// Registers go by number, because their names differ between generations.
fn hardware_register(out: &mut Formatter, value: u16) -> fmt::Result {
    match (value & 63, value >> 6 & 31, (value >> 11) + 1) {
        (id, 0, 32) => write!(out, "hwreg({id})"),
        (id, offset, width) => write!(out, "hwreg({id}, {offset}, {width})"),
    }
}
