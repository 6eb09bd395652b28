//! Statements and control flow.

use cranelift_codegen::ir::Opcode::*;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{TrapCode, Type};

use super::memory::Pointer;
use super::{Binding, Generator};
use crate::program::{Action, Expr, Kind, Label};

/// The most times that a statement may run in one call.
const MOST_REPEATS: u32 = 40;

/// Emits one kind of statement.
type Draw<G> = fn(&mut G);

/// Where an enclosing construct can be left for.
#[derive(Clone, Copy)]
pub struct Exit(Label);

impl Generator<'_> {
    fn label(&mut self) -> Label {
        self.scope.labels += 1;
        self.scope.labels
    }

    fn mark(&mut self, label: Label) {
        self.emit(Action::Label(label), []);
    }

    fn draw_uniformity(&mut self) {
        self.uniform = self.random.percent(self.style.uniform);
    }

    /// Goes on if the condition holds, and otherwise to `label`.
    fn unless(&mut self, condition: Expr, label: Label) {
        let next = self.label();
        self.emit(Action::Branch(next, label), [condition]);
        self.mark(next);
    }

    fn branch(&mut self, taken: Label, other: Label) {
        self.draw_uniformity();
        let depth = self.random.below(2);
        let condition = self.condition(depth);
        let (taken, other) = self.random.pick(&[(taken, other), (other, taken)]);
        self.emit(Action::Branch(taken, other), [condition]);
    }

    /// Runs what `body` emits in only some work-items, or at only some times.
    pub fn sometimes(&mut self, body: impl FnOnce(&mut Self)) {
        let [inside, after] = [(); 2].map(|()| self.label());
        self.branch(inside, after);
        self.mark(inside);
        self.nested(body);
        self.mark(after);
    }

    /// Runs what `body` emits only if a condition holds.
    pub fn only_if(&mut self, condition: Expr, body: impl FnOnce(&mut Self)) {
        let after = self.label();
        self.unless(condition, after);
        self.nested(body);
        self.mark(after);
    }

    /// A few variables that `body` binds stay in scope. They are zero on paths that miss them.
    fn nested(&mut self, body: impl FnOnce(&mut Self)) {
        let (bindings, pointers) = (self.scope.bindings.len(), self.scope.pointers.len());
        self.scope.nesting += 1;
        body(self);
        self.scope.nesting -= 1;
        for binding in self.scope.bindings.split_off(bindings) {
            match self.random.below(10) {
                0..4 => self.scope.bindings.push(binding),
                4..9 => self.absorb(binding.read()),
                _ => {}
            }
        }
        self.scope.pointers.truncate(pointers);
    }

    fn some_statements(&mut self) {
        for _ in 0..self.random.pick(&[0, 1, 1, 2, 2, 3, 5]) {
            self.statement();
        }
    }

    pub fn statement(&mut self) {
        let Some(budget) = self.budget.checked_sub(1) else {
            return;
        };
        self.budget = budget;
        self.draw_uniformity();
        let (style, scope) = (&self.style, &self.scope);
        let when = |allowed: bool, weight: u32| if allowed { weight } else { 0 };
        let (nests, repeats) = (scope.nesting < 6, scope.repeats * 2 <= MOST_REPEATS);
        let in_kernel = scope.results.is_some();
        let all_here = in_kernel && scope.nesting == 0 && !scope.may_have_returned;
        let choices: [(u32, Draw<Self>); 14] = [
            (12, Self::definition),
            (when(scope.nesting > 0, 10) + 2, Self::assignment),
            (2, Self::rotation),
            (when(nests, style.branches), Self::conditional),
            (when(nests && repeats, style.loops), Self::counted_loop),
            (when(nests, style.tables), Self::table),
            (when(nests && repeats, style.tangles), Self::tangle),
            (when(!scope.exits.is_empty(), style.exits), Self::exit),
            (style.returns, Self::early_return),
            (style.memory, Self::memory_statement),
            (style.traps, Self::trap),
            (when(!self.program.functions.is_empty() && scope.repeats < 12, 9), Self::call),
            (when(style.individual && in_kernel, 3), Self::shared_atomic),
            (when(style.cooperative && all_here, 4), Self::exchange),
        ];
        self.random.weighted(&choices)(self);
    }

    fn definition(&mut self) {
        if self.random.percent(20) {
            let value = self.boolean(1);
            let binding = Binding { boolean: true, ..self.define(value) };
            self.scope.bindings.push(binding);
        } else {
            let ty = self.any_type();
            let value = self.expression(ty);
            self.bind(value);
        }
    }

    fn assignment(&mut self) {
        let Some(binding) = self.binding(|binding| binding.assignable) else {
            return;
        };
        self.uniform = binding.uniform;
        let value = match self.random.below(10) {
            0 | 1 if binding.boolean => Expr::constant(I8, self.random.below(2)),
            _ if binding.boolean => self.boolean(1),
            0 => self.operand(binding.ty, 0),
            1..5 if binding.ty.lane_type().is_int() => {
                binding.read().binary(Iadd, self.operand(binding.ty, 1))
            }
            _ => self.expression(binding.ty),
        };
        self.assign(binding, value);
    }

    /// Rotates variables, which makes a cycle of moves on an edge.
    fn rotation(&mut self) {
        let Some(first) = self.binding(|binding| binding.assignable) else {
            return;
        };
        let (saved, mut previous) = (self.define(first.read()), first);
        for _ in 0..self.random.between(1, 3) {
            let alike = |other: &Binding| {
                other.assignable && (other.ty, other.boolean) == (first.ty, first.boolean)
            };
            let next = self.binding(alike).unwrap_or(first);
            self.assign(previous, next.read());
            previous = next;
        }
        self.assign(previous, saved.read());
    }

    fn conditional(&mut self) {
        let [first, second, after] = [(); 3].map(|()| self.label());
        let has_else = self.random.percent(50);
        let other = if has_else { second } else { after };
        if self.random.percent(20) {
            let next = self.label();
            let short_circuit = self.random.pick(&[first, other]);
            self.branch(next, short_circuit);
            self.mark(next);
        }
        self.branch(first, other);
        let exits = self.scope.exits.len();
        self.scope.exits.extend(self.random.percent(25).then_some(Exit(after)));
        for arm in [first, second].into_iter().take(1 + usize::from(has_else)) {
            self.mark(arm);
            self.nested(Self::some_statements);
            self.emit(Action::Goto(after), []);
        }
        self.scope.exits.truncate(exits);
        self.mark(after);
    }

    fn switch(&mut self, labels: &[Label]) {
        self.draw_uniformity();
        let entries = self.random.between(1, 7);
        let index = self.value(I32, 0);
        let index = if self.random.percent(85) {
            index.with(Band, (entries.next_power_of_two() * 2 - 1) >> self.random.below(2))
        } else {
            index
        };
        let table = (0..=entries).map(|_| self.random.pick(labels)).collect();
        self.emit(Action::Table(table), [index]);
    }

    fn table(&mut self) {
        let labels: Vec<_> = (0..self.random.between(2, 5)).map(|_| self.label()).collect();
        let (&after, arms) = labels.split_last().expect("there are several");
        let mut targets = labels.clone();
        targets.extend(self.scope.exits.last().map(|exit| exit.0));
        self.switch(&targets);
        for &arm in arms {
            self.mark(arm);
            self.nested(Self::some_statements);
            if self.random.percent(75) {
                self.emit(Action::Goto(after), []);
            }
        }
        self.mark(after);
    }

    /// A number of iterations of at most `most`.
    fn trip_count(&mut self, ty: Type, most: u32) -> Expr {
        if self.random.percent(35) {
            return Expr::constant(ty, most);
        }
        let value = self.value(ty, 0);
        let count = if self.random.percent(75) {
            value.with(Band, (1 << (most + 1).ilog2()) - 1)
        } else {
            value.with(Umin, most)
        };
        self.share(count)
    }

    fn counted_loop(&mut self) {
        let most =
            self.random.pick(&[1, 2, 3, 3, 3, 4, 7, 8, 16]).min(MOST_REPEATS / self.scope.repeats);
        let (ty, tests_first) = (self.word_type(), self.random.percent(50));
        let plain = self.random.percent(55);
        let step: i32 = if plain { 1 } else { self.random.pick(&[1, 1, -1, -1, 2, 3, -4, 7]) };
        let start = if plain { Expr::constant(ty, 0) } else { self.operand(ty, 0) };
        let counter = Binding { assignable: false, ..self.define(start.clone()) };
        let trips = self.trip_count(ty, most);
        let ordered = [
            IntCC::SignedLessThan,
            IntCC::UnsignedLessThan,
            IntCC::SignedLessThanOrEqual,
            IntCC::UnsignedLessThanOrEqual,
        ];
        let test = self.random.pick(&ordered[..if plain { 2 } else { 4 }]);
        let exact =
            (tests_first || matches!(trips.kind, Kind::Constant(_))) && self.random.percent(30);
        let test = if exact {
            IntCC::NotEqual
        } else if step < 0 {
            test.swap_args()
        } else {
            test
        };
        let end = if plain {
            trips
        } else {
            self.share(counter.read().binary(Iadd, trips.with(Imul, step)))
        };
        let goes_on = counter.read().icmp(test, end);

        let (counters, pointers) = (self.scope.counters.len(), self.scope.pointers.len());
        self.scope.bindings.push(counter);
        self.scope.counters.extend(plain.then_some((counter, most)));
        let mut advances = vec![(counter, step)];
        if plain && self.random.percent(self.style.memory * 2) {
            advances.extend(self.walking_pointer(most));
        }
        let [header, latch, after] = [(); 3].map(|()| self.label());
        self.mark(header);
        if tests_first {
            self.unless(goes_on.clone(), after);
        }
        let advance = |this: &mut Self| {
            for &(variable, step) in &advances {
                this.assign(variable, variable.read().with(Iadd, step));
            }
            if tests_first {
                this.emit(Action::Goto(header), []);
            } else {
                this.emit(Action::Branch(header, after), [goes_on.clone()]);
            }
        };
        self.scope.exits.extend([Exit(latch), Exit(after)]);
        self.scope.repeats *= most;
        self.nested(|this| {
            this.statement();
            if this.random.percent(10) {
                this.sometimes(advance);
            }
            this.some_statements();
        });
        self.scope.repeats /= most;
        self.scope.exits.truncate(self.scope.exits.len() - 2);
        self.scope.counters.truncate(counters);
        self.scope.pointers.truncate(pointers);
        self.mark(latch);
        advance(self);
        self.mark(after);
    }

    /// Puts a pointer in scope that a loop may advance by the given step in each iteration.
    fn walking_pointer(&mut self, iterations: u32) -> Option<(Binding, i32)> {
        let step = self.random.pick(&[1, 2, 4, 4, 8]);
        let roomy = |pointer: &Pointer| pointer.size >= iterations * step + 8;
        let start = self.random.pick_where(&self.scope.pointers, roomy)?;
        let variable = self.define(start.address.clone());
        let (size, align) = (start.size - iterations * step, start.align.min(step));
        self.scope.pointers.push(Pointer { address: variable.read(), size, align, ..start });
        Some((variable, step as i32))
    }

    /// Blocks that go to each other at random, so that cycles may have several entries.
    fn tangle(&mut self) {
        let labels: Vec<_> = (0..self.random.between(3, 6)).map(|_| self.label()).collect();
        let (&after, nodes) = labels.split_last().expect("there are several");
        let rounds = self.random.between(2, 5).min(MOST_REPEATS / self.scope.repeats);
        let fuel = self.trip_count(I32, rounds);
        let fuel = self.define(fuel);
        self.scope.repeats *= rounds;
        self.go_anywhere(nodes);
        for (index, &node) in nodes.iter().enumerate() {
            self.mark(node);
            self.scope.exits.push(Exit(after));
            self.nested(Self::some_statements);
            self.scope.exits.pop();
            let later = &labels[index + 1..];
            if self.random.percent(60) {
                self.assign(fuel, fuel.read().with(Isub, 1));
                let way_out = self.random.pick(later);
                self.unless(fuel.read().icmp_with(IntCC::SignedGreaterThanOrEqual, 0), way_out);
                self.go_anywhere(nodes);
            } else {
                self.go_anywhere(later);
            }
        }
        self.scope.repeats /= rounds;
        self.mark(after);
    }

    fn go_anywhere(&mut self, labels: &[Label]) {
        let [first, second] = [(); 2].map(|()| self.random.pick(labels));
        match self.random.below(8) {
            0 => self.emit(Action::Goto(first), []),
            1 => self.switch(labels),
            _ => self.branch(first, second),
        }
    }

    fn exit(&mut self) {
        let Exit(label) = self.random.pick(&self.scope.exits);
        if self.random.percent(50) {
            let next = self.label();
            self.branch(label, next);
            self.mark(next);
        } else {
            self.sometimes(|this| {
                this.statement();
                this.emit(Action::Goto(label), []);
            });
        }
    }

    fn early_return(&mut self) {
        let (first, second) = (self.boolean(0), self.boolean(0));
        self.only_if(first.binary(Band, second), |this| this.finish(false));
        self.scope.may_have_returned = true;
    }

    fn endless_loop(&mut self) {
        let header = self.label();
        self.mark(header);
        self.statement();
        self.emit(Action::Goto(header), []);
    }

    /// A trap or an endless loop that is seldom reached.
    fn trap(&mut self) {
        let code = TrapCode::unwrap_user(self.random.between(1, 3) as u8);
        let ty = self.word_type();
        let (value, constant) = (self.value(ty, 1), self.random.bits());
        let rare = value.with(Bxor, constant);
        match self.random.below(6) {
            5 => self.only_if(rare.icmp_with(IntCC::Equal, 0), Self::endless_loop),
            0 => self.emit(Action::Trap(Trapz, code), [rare]),
            1 => {
                self.emit(Action::Trap(Trapnz, code), [rare.icmp_with(IntCC::UnsignedLessThan, 3)])
            }
            2 => self.only_if(rare.icmp_with(IntCC::Equal, 0), |this| {
                this.emit(Action::Trap(Trap, code), [])
            }),
            3 => {
                let condition = self.boolean(0);
                let condition = self.share(condition);
                self.only_if(condition.clone(), |this| {
                    this.emit(Action::Trap(Trapz, code), [condition])
                });
            }
            _ => {
                let (dividend, divisor) = (self.value(ty, 0), self.value(ty, 0).with(Band, 3));
                let (divisor, opcode) =
                    (self.share(divisor), self.random.pick(&[Udiv, Urem, Sdiv, Srem]));
                self.only_if(divisor.clone(), |this| {
                    _ = this.bind(dividend.binary(opcode, divisor))
                });
            }
        }
    }
}
