//! Expands integer division, which no AMD GPU has.

use wavelift_isa::Target;

use super::rewrite::Rewriter;
use crate::{Builder, Cfg, Function, Op, Value, expand};

/// Expands every division and changes nothing else.
pub(crate) fn run(func: &mut Function, target: Target, cfg: &Cfg, rewriter: &mut Rewriter) {
    let b = &mut Builder::for_sweep(func, target, cfg);
    for &block in cfg.order() {
        rewriter.take_nodes(b, block);
        rewriter.relist(b, |b, value, _| {
            b.list(value);
            expand_within(b, value)
        });
    }
    rewriter.clear();
}

/// `value` without the division that it is, or that folding has just put inside an extension.
pub(super) fn expand_within(b: &mut Builder, value: Value) -> Value {
    let node = b.func[value];
    match node.op {
        op if op.is_division() => expand::divide(b, op, node.arg(0), node.arg(1)),
        Op::Pack if b.zero_extended(value).is_some_and(|low| b.func[low].op.is_division()) => {
            let low = expand_within(b, node.arg(0));
            b.zext64(low)
        }
        _ => value,
    }
}
