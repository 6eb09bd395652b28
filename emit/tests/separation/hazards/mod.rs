//! For each rule, the checker rejects a sequence that breaks it and the fixer cures it.

mod gcn;
mod matrix;
mod rdna;

use std::collections::BTreeSet;

use wavelift_isa::hazards::{DEALLOC_VGPRS, Rule};
use wavelift_isa::{Dpp, Form, Mods, Op::*, Sdwa};

use super::*;
use gcn::{clauses, gcn};
use matrix::matrix;
use rdna::rdna;

#[derive(Default)]
struct Cases {
    covered: BTreeSet<Rule>,
    failures: Vec<String>,
}

impl Cases {
    fn case(&mut self, name: &str, broken: Option<(Rule, bool)>, blocks: &[&[Placed]], cure: &str) {
        let target = target(name);
        let bad = code(target, blocks);
        let hazards = |code: &Code| -> Vec<_> {
            let found = problems(target, code, true).into_iter();
            found.filter(|problem| !matches!(problem, Problem::MissingWait(_))).collect()
        };
        let mut good = bad.clone();
        Hazards::default().run(target, &mut good, true);
        let expected =
            Vec::from_iter(broken.map(|(rule, is_required)| Problem::Hazard { rule, is_required }));
        let outcome = (hazards(&bad), additions(target, &bad, &good), hazards(&good));
        if outcome != (expected, cure.to_owned(), vec![]) {
            self.failures.push(format!("{broken:?} on {name}, cured by {cure:?}: {outcome:?}"));
        }
        self.covered.extend(broken.map(|(rule, _)| rule));
    }

    fn error(&mut self, name: &str, rule: Rule, insts: &[Placed], cure: &str) {
        self.case(name, Some((rule, true)), &[insts], cure);
    }

    fn warning(&mut self, name: &str, rule: Rule, insts: &[Placed], cure: &str) {
        self.case(name, Some((rule, false)), &[insts], cure);
    }

    fn safe(&mut self, name: &str, insts: &[Placed]) {
        self.case(name, None, &[insts], "");
    }
}

fn with(mut placed: Placed, form: Form, mods: Mods) -> Placed {
    placed.inst = placed.inst.with_form(form).with_mods(mods);
    placed
}

fn with_offset(mut placed: Placed, offset: i32) -> Placed {
    placed.inst.mods.offset = offset;
    placed
}

fn a(index: u16, dwords: u8) -> Operand {
    Reg::agpr(index, dwords).into()
}

fn salu() -> Placed {
    op(s_mov_b32, [s(40), ZERO])
}

fn dpp(to: u16, from: u16) -> Placed {
    with(
        mov(to, from),
        Form::Dpp,
        Mods { control: Dpp::new(Dpp::ROW_SHR + 1).pack(), ..Mods::default() },
    )
}

fn gcn_cmpx() -> Placed {
    op(v_cmpx_eq_u32, [ss(50, 2), v(30), v(31)])
}

#[test]
fn every_rule_is_found_and_cured() {
    let mut cases = Cases::default();
    for group in [gcn, clauses, matrix, rdna] {
        group(&mut cases);
    }
    assert!(cases.failures.is_empty(), "{:#?}", cases.failures);
    assert_eq!(Vec::from_iter(cases.covered), Rule::ALL);
}

#[test]
fn a_shift_count_leaves_the_last_vgpr_on_gfx90a() {
    let target = target("gfx90a");
    let mut bad = code(
        target,
        &[&[op(v_lshlrev_b64, [vs(6, 2), v(7), vs(0, 2)])], &[immediate(s_endpgm, 0)]],
    );
    assert_eq!(problems(target, &bad, true), []);
    bad.usage.vgprs = 8;
    assert_eq!(problems(target, &bad, true), [Problem::ShiftCount]);
    let good = separated(target, bad, true);
    let text: Vec<_> =
        good.insts.iter().map(|placed| placed.inst.display(target).to_string()).collect();
    let swaps = ["v_swap_b32 v6, v2", "v_swap_b32 v7, v3"];
    assert_eq!(
        text,
        [&swaps[..], &["v_lshlrev_b64 v[2:3], v3, v[0:1]"], &swaps, &["s_endpgm"]].concat()
    );
    assert_eq!(good.block_starts, [0, 5]);
}

#[test]
fn rdna1_control_bugs_are_reported() {
    let bad =
        [with_offset(branch(s_cbranch_scc0, 0), 0x3f), immediate(s_set_inst_prefetch_distance, 1)];
    let found = |name| problems(target(name), &code(target(name), &[&bad]), true);
    assert_eq!(found("gfx1010"), [Problem::BranchOffset, Problem::InstructionPrefetch]);
    assert_eq!(found("gfx1030"), []);
}
