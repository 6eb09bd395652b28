//! Chooses even or odd VGPRs for results, so that neighbouring instructions can pair up as VOPD.
//!
//! The two halves of a pair must write registers of different parity, and read different banks.
//! Results follow the parity of their sources, which keeps two chains of work apart in both.

use cranelift_entity::EntityRef;
use wavelift_isa::{Feature, Target};
use wavelift_mir::{Function, Opcode, Operand};

use crate::place::File;
use crate::rules::Rules;
use crate::webs::Webs;

/// The most instructions between the halves of a likely pair.
const REACH: usize = 6;

/// Fewer pairs than this form by chance about as often.
const FEWEST_PAIRS: usize = 12;

/// Marks the webs of loops, and says whether there are enough to be worth placing one by one.
pub(crate) fn choose_parities(
    func: &Function,
    webs: &mut Webs,
    rules: &mut Rules,
    target: Target,
) -> bool {
    if !target.has(Feature::Vopd) || target.is_wave64() {
        return false;
    }
    let mut pairs = 0;
    let Webs { list, membership, .. } = webs;
    for block in func
        .blocks
        .values()
        .filter(|block| block.loop_depth > 0 && block.insts.range().len() >= 2 * FEWEST_PAIRS)
    {
        // The instruction that waits for a partner, with its result and that result's web.
        let mut waiting: Option<(usize, Operand, usize)> = None;
        for index in block.insts.range() {
            let inst = &func.insts[index];
            let Opcode::Hardware(op) = inst.opcode else {
                continue;
            };
            if !rules.get(op, inst, target).pairs {
                continue;
            }
            let single = |operand: &Operand| {
                let web = membership[operand.reg()?.index()].0 as usize;
                list.get(web).filter(|web| web.dwords == 1 && web.file == File::Vgpr).map(|_| web)
            };
            let (result, sources) = (func.results(inst)[0], func.sources(inst));
            let Some(web) = single(&result) else { continue };
            let Some((_, _, partner)) = waiting
                .filter(|&(at, earlier, _)| index - at <= REACH && !sources.contains(&earlier))
            else {
                waiting = Some((index, result, web));
                continue;
            };
            let inherited =
                sources.iter().filter_map(single).find_map(|source| list[source].is_odd);
            let is_odd = list[web]
                .is_odd
                .or(list[partner].is_odd.map(|odd| !odd))
                .or(inherited)
                .unwrap_or(true);
            list[web].is_odd = Some(is_odd);
            list[partner].is_odd.get_or_insert(!is_odd);
            waiting = None;
            pairs += 1;
        }
    }
    pairs >= FEWEST_PAIRS
}
