//! Makes a failing case smaller, for as long as it fails in the same way.

use cranelift_codegen::ir::Opcode;
use wavelift::{KernelAttributes, OptLevel};

use crate::case::Case;
use crate::judge::{Failure, Judge};
use crate::program::{Action, Expr, Kind, Statement};

/// The most cases to try.
const ATTEMPTS: u32 = 4000;

/// A smaller case with the same kind of failure.
pub fn minimize(case: Case, failure: Failure) -> (Case, Failure) {
    // What is left of a program need not treat the work-items of a class alike.
    let case = Case { individual: true, ..case };
    let mut search =
        Search { case, failure, judge: Judge::default(), attempts: 0, progressed: true };
    while std::mem::take(&mut search.progressed) {
        search.simplify_launch();
        let functions = 0..search.case.program.functions.len();
        functions.clone().rev().for_each(|function| search.delete_statements(function));
        functions.rev().for_each(|function| search.simplify_statements(function));
    }
    search.simplify_data();
    (search.case, search.failure)
}

struct Search {
    case: Case,
    failure: Failure,
    judge: Judge,
    attempts: u32,
    progressed: bool,
}

impl Search {
    /// Keeps a change if the case still fails. `change` says whether there was anything to change.
    fn attempt(&mut self, change: impl FnOnce(&mut Case) -> bool) -> bool {
        let mut case = self.case.clone();
        if self.attempts == ATTEMPTS || !change(&mut case) {
            return false;
        }
        self.attempts += 1;
        match self.judge.judge(&case) {
            Ok(Some(failure)) if failure.kind == self.failure.kind => {
                (self.case, self.failure, self.progressed) = (case, failure, true);
                true
            }
            _ => false,
        }
    }

    fn simplify_launch(&mut self) {
        self.attempt(|case| replace(&mut case.grid, 1));
        self.attempt(|case| replace(&mut case.program.attributes, KernelAttributes::default()));
        self.attempt(|case| replace(&mut case.options.max_sgprs, None));
        self.attempt(|case| replace(&mut case.options.max_vgprs, None));
        self.attempt(|case| replace(&mut case.options.max_agprs, None));
        self.attempt(|case| replace(&mut case.options.branch_range, None));
        self.attempt(|case| replace(&mut case.options.opt_level, OptLevel::None));
        let shrink = |case: &mut Case, block: u32, first: usize| {
            if let Some(size) = &mut case.program.attributes.workgroup_size {
                size[0] = block;
            }
            case.classes.rotate_left(first);
            block < std::mem::replace(&mut case.block, block)
        };
        let classes = self.case.classes.clone();
        let firsts = (0..classes.len()).filter(|&item| !classes[..item].contains(&classes[item]));
        for (block, first) in
            firsts.map(|first| (1, first)).chain([2, 4, 8, 16, 33, 65].map(|block| (block, 0)))
        {
            self.attempt(|case| shrink(case, block, first));
        }
    }

    fn simplify_data(&mut self) {
        let clear = |bytes: &mut [u8]| {
            let changes = bytes.iter().any(|&byte| byte != 0);
            bytes.fill(0);
            changes
        };
        self.attempts = 0;
        self.attempt(|case| clear(&mut case.initial));
        for start in (0..self.case.inputs.len()).step_by(8) {
            self.attempt(|case| clear(&mut case.inputs[start..start + 8]));
        }
    }

    fn body(&self, function: usize) -> &[Statement] {
        &self.case.program.functions[function].body
    }

    /// Deletes runs of statements, from the end. Labels stay while anything goes to them.
    fn delete_statements(&mut self, function: usize) {
        let mut length = self.body(function).len();
        while length > 0 {
            let mut end = self.body(function).len();
            while end > 0 {
                let start = end.saturating_sub(length);
                self.attempt(|case| {
                    let body = &mut case.program.functions[function].body;
                    let outside = body[..start].iter().chain(&body[end..]);
                    let needed: Vec<_> = outside.flat_map(|statement| statement.action.targets()).collect();
                    let goes = |statement: &mut Statement| !matches!(statement.action, Action::Label(label) if needed.contains(&label));
                    body.extract_if(start..end, goes).count() > 0
                });
                end = start;
            }
            length /= 2;
        }
    }

    fn simplify_statements(&mut self, function: usize) {
        for index in (0..self.body(function).len()).rev() {
            let Statement { action, operands } = self.body(function)[index].clone();
            let simpler: Vec<_> = match &action {
                Action::Branch(..) | Action::Table(_) => {
                    action.targets().into_iter().map(|label| Action::Goto(label).of([])).collect()
                }
                Action::Call(call) if call.indirect => {
                    vec![
                        Action::Call(crate::program::Call { indirect: false, ..call.clone() })
                            .of(&operands[1..]),
                    ]
                }
                _ => Vec::new(),
            };
            simpler.into_iter().any(|simpler| {
                self.attempt(|case| {
                    case.program.functions[function].body[index] = simpler;
                    true
                })
            });
            self.simplify_expressions(function, index);
        }
    }

    /// Replaces each expression of a statement, outermost first, by a constant or a part of itself.
    fn simplify_expressions(&mut self, function: usize, index: usize) {
        let mut paths: Vec<_> =
            (0..self.body(function)[index].operands.len()).map(|operand| vec![operand]).collect();
        while let Some(path) = paths.pop() {
            let expr = at(&mut self.case, function, index, &path).clone();
            let replaced = replacements(&expr).into_iter().any(|simpler| {
                self.attempt(|case| {
                    *at(case, function, index, &path) = simpler;
                    true
                })
            });
            if replaced {
                paths.push(path);
            } else if !has_fixed_operands(&expr) {
                paths.extend(
                    (0..expr.operands.len()).map(|operand| [&path[..], &[operand]].concat()),
                );
            }
        }
    }
}

fn replace<T: PartialEq>(place: &mut T, simpler: T) -> bool {
    std::mem::replace(place, simpler) != *place
}

fn at<'a>(case: &'a mut Case, function: usize, index: usize, path: &[usize]) -> &'a mut Expr {
    let root = &mut case.program.functions[function].body[index].operands[path[0]];
    path[1..].iter().fold(root, |expr, &operand| &mut expr.operands[operand])
}

/// Whether its operands are constants that must stay as they are.
fn has_fixed_operands(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Intrinsic("gpu_alloca" | "gpu_fence"))
}

fn replacements(expr: &Expr) -> Vec<Expr> {
    if expr.ty.is_invalid() || matches!(expr.kind, Kind::Constant(_)) {
        return Vec::new();
    }
    // An address differs between the interpreter and the emulator, so it must not become data.
    let takes_address = matches!(expr.kind, Kind::Load(_) | Kind::Exchange(_) | Kind::Atomic(_));
    let skipped = usize::from(
        takes_address || matches!(expr.kind, Kind::Plain(Opcode::Select, _)) && expr.ty.bits() > 8,
    );
    let parts = expr.operands.iter().skip(skipped).filter(|operand| operand.ty == expr.ty);
    [0, 1].map(|value| Expr::constant(expr.ty, value)).into_iter().chain(parts.cloned()).collect()
}
