//! Random programs of the shapes that the passes look for must store the same once optimised.

use wavelift_isa::Target;
use wavelift_testing::Random;

use super::{interpreter, random_number, random_shape};
use crate::{
    Access, Builder, Function, Input, IntCond, Kernel, OptLevel, Optimizer, Space, StackSlot, Ty,
    Value,
};

/// The dwords of each of the two stack slots. The first holds variables, and the second an array.
const SLOT_DWORDS: usize = 7;

struct Generator<'a> {
    b: Builder<'a>,
    random: Random,
    /// The values that the current block can use.
    scope: Vec<Value>,
    /// Where `break` and `continue` lead in each enclosing loop.
    exits: Vec<[crate::Block; 2]>,
}

impl Generator<'_> {
    fn value(&mut self, ty: Ty) -> Value {
        let recent = self.scope.iter().rev().filter(|&&value| self.b.ty(value) == ty);
        let recent: Vec<_> = recent.take(6).copied().collect();
        if !recent.is_empty() && self.random.below(4) != 0 {
            return self.random.pick(&recent);
        }
        match ty {
            Ty::BOOL => {
                let (a, b) = (self.value(Ty::B32), self.value(Ty::B32));
                let first = self.b.icmp(IntCond::from_bits(self.random.bits() % 10), a, b);
                let (condition, end) =
                    (self.random.bits() % 10, random_number(&mut self.random, Ty::B32));
                let second = self.b.icmp_imm(IntCond::from_bits(condition), a, end);
                let tests = [first, first, self.b.and(first, second), self.b.or(first, second)];
                self.random.pick(&tests)
            }
            _ if self.random.below(2) == 0 => {
                self.b.const_of(ty, random_number(&mut self.random, ty))
            }
            Ty::B32 => {
                let input = self.random.pick(&[Input::WorkitemIdX, Input::WorkgroupIdX]);
                self.b.input(input)
            }
            _ => {
                let low = self.value(Ty::B32);
                if self.random.below(2) == 0 { self.b.zext64(low) } else { self.b.sext64(low) }
            }
        }
    }

    /// A sum of products and constants.
    fn index(&mut self, ty: Ty) -> Value {
        let mut index = self.value(ty);
        for _ in 0..self.random.below(4) {
            let small = self.b.const_of(ty, self.random.pick(&[1, 2, 3, 16, 300, 5000, !0]));
            let other = self.value(ty);
            let other = self.random.pick(&[small, small, other]);
            index = match self.random.below(6) {
                0 | 1 => self.b.imul(index, other),
                2 => self.b.isub(other, index),
                _ => self.b.iadd(index, other),
            };
        }
        index
    }

    fn address(&mut self, space: Space) -> Value {
        let index = self.index(Ty::B32);
        if space == Space::Private {
            let slot = self.random.below(2);
            let (base, index) =
                (self.b.stack_address(slot), self.b.and_imm(index, slot as u64 * 4));
            return self.b.iadd(base, index);
        }
        if space == Space::Lds {
            return self.b.shl_imm(index, self.random.pick(&[2, 2, 4]));
        }
        let wide = [self.b.zext64(index), self.b.sext64(index), self.index(Ty::B64)];
        let offset = self.b.shl_imm(self.random.pick(&wide), 2);
        let base = self.b.input(Input::KernargPtr);
        self.b.iadd(base, offset)
    }

    /// Several loads and stores near one address.
    fn accesses(&mut self) {
        let space = self.random.pick(&[Space::Global, Space::Lds, Space::Private]);
        // Some addresses are the same in every iteration.
        let scope =
            if self.random.below(3) == 0 { std::mem::take(&mut self.scope) } else { Vec::new() };
        let address = self.address(space);
        self.scope.extend(scope);
        if space != Space::Private && self.random.below(4) == 0 {
            return self.narrow_accesses(space, address);
        }
        let stride = if space == Space::Lds { self.random.pick(&[4, 4, 8, 256, 1000]) } else { 4 };
        for _ in 0..=self.random.below(5) {
            let bytes = self.random.pick(&[4, 4, 4, 4, 4, 8, 1]);
            let offset = self.random.below(if space == Space::Private { 2 } else { 5 }) * stride;
            let access = Access { offset, ..Access::new(space, bytes, 2) };
            if self.random.below(2) == 0 {
                self.scope.push(self.b.load(access, address));
            } else {
                let data = self.value(access.ty());
                self.b.store(access, address, data);
            }
        }
    }

    /// A run of loads, or of stores, of one or two bytes each.
    fn narrow_accesses(&mut self, space: Space, address: Value) {
        let (mut offset, stores) = (self.random.pick(&[0, 0, 1, 8]), self.random.below(2) == 0);
        for _ in 0..self.random.below(9) {
            let access = Access { offset, ..Access::new(space, self.random.pick(&[1, 2]), 0) };
            offset += i32::from(access.bytes);
            if stores {
                let data = self.value(Ty::B32);
                self.b.store(access, address, data);
            } else {
                self.scope.push(self.b.load(access, address));
            }
        }
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.below(5) {
            match self.random.below(10) {
                0 | 1 if depth > 0 => self.conditional(depth - 1),
                2 | 3 if depth > 0 => self.counted_loop(depth - 1),
                4..=6 => self.accesses(),
                _ => {
                    let (op, ty, types, imm) = random_shape(&mut self.random);
                    let args: Vec<_> = types.into_iter().map(|ty| self.value(ty)).collect();
                    self.scope.extend((!op.is_division()).then(|| self.b.emit(op, ty, &args, imm)));
                }
            }
        }
    }

    /// A value for a parameter: often a boolean in a dword.
    fn result(&mut self, ty: Ty, is_flag: bool) -> Value {
        let (condition, value) = (self.value(Ty::BOOL), self.value(ty));
        if is_flag && ty == Ty::B32 { self.b.bool_to_int(condition) } else { value }
    }

    fn conditional(&mut self, depth: u32) {
        let [then, otherwise, join] = [(); 3].map(|()| self.b.new_block());
        let (ty, is_flag) = (self.random.pick(&[Ty::B32, Ty::B64]), self.random.below(3) == 0);
        let (condition, scope) = (self.value(Ty::BOOL), self.scope.len());
        self.b.branch(condition, then, &[], otherwise, &[]);
        for arm in [then, otherwise] {
            self.b.switch_to(arm);
            self.statements(depth);
            let (result, condition) = (self.result(ty, is_flag), self.value(Ty::BOOL));
            match self.random.below(6) {
                0 if !self.exits.is_empty() => {
                    let exits = self.random.pick(&self.exits);
                    self.b.branch(condition, self.random.pick(&exits), &[], join, &[result]);
                }
                1 if arm == then => self.b.branch(condition, join, &[result], otherwise, &[]),
                _ => self.b.jump(join, &[result]),
            }
            self.scope.truncate(scope);
        }
        self.b.switch_to(join);
        self.scope.push(self.b.param(join, ty));
    }

    /// A start, step, condition and bound that end a loop within a few iterations.
    fn counter(&mut self, ty: Ty) -> (Value, u64, IntCond, Value) {
        use IntCond::*;
        let origin = self.random.pick(&[0, 0, 0, 5, ty.mask() / 2 - 28, ty.mask() - 28]);
        let (step, any) = (self.random.pick(&[1, 1, 3]), self.value(ty));
        let trips = [
            self.b.and_imm(any, self.random.pick(&[3, 3, 3, 7])),
            self.b.const_of(ty, 1 + self.random.bits() % 3),
        ];
        let distance = self.b.imul_imm(self.random.pick(&trips), step);
        let (low, high) = (self.b.const_of(ty, origin), self.b.iadd_imm(distance, origin + step));
        match self.random.below(3) {
            0 => (high, step.wrapping_neg(), self.random.pick(&[Ne, Sgt, Sge, Ugt]), low),
            _ => (low, step, self.random.pick(&[Ne, Slt, Ult, Sle]), high),
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let [header, body, latch, after] = [(); 4].map(|()| self.b.new_block());
        let (ty, is_flag) =
            (self.random.pick(&[Ty::B32, Ty::B32, Ty::B64]), self.random.below(3) == 0);
        let (start, step, condition, bound) = self.counter(ty);
        let initial = self.result(ty, is_flag);
        if self.random.below(2) == 0 {
            // A test before the loop for the optimiser to learn from, which otherwise returns.
            let (preheader, never) = (self.b.new_block(), self.b.new_block());
            let tests = [condition, IntCond::Ne, IntCond::Ult, IntCond::Slt];
            let enters = self.b.icmp(self.random.pick(&tests), start, bound);
            self.b.branch(enters, preheader, &[], never, &[]);
            self.b.switch_to(preheader);
        }
        self.b.jump(header, &[start, initial]);
        self.b.switch_to(header);
        let (carried, counter) = {
            let counter = self.b.param(header, ty);
            (self.b.param(header, ty), counter)
        };
        self.scope.extend([carried, counter]);
        let (scope, tests_first) = (self.scope.len(), self.random.below(2) == 0);
        let goes_on = if tests_first {
            self.b.icmp(condition, counter, bound)
        } else {
            self.b.const_bool(true)
        };
        self.b.branch(goes_on, body, &[], after, &[]);
        self.b.switch_to(body);
        self.exits.push([after, latch]);
        self.statements(depth);
        self.exits.pop();
        self.b.jump(latch, &[]);
        self.scope.truncate(scope);
        self.b.switch_to(latch);
        self.statements(0);
        let args = [self.b.iadd_imm(counter, step), self.result(ty, is_flag)];
        if tests_first {
            self.b.jump(header, &args);
        } else {
            let goes_on = self.b.icmp(condition, self.random.pick(&[args[0], counter]), bound);
            self.b.branch(goes_on, header, &args, after, &[]);
        }
        self.scope.truncate(scope);
        self.b.switch_to(after);
    }
}

fn generate(target: Target, seed: u64) -> Function {
    let mut func = Function::default();
    func.kernel = Some(Kernel { implicit_args_offset: 0 });
    func.workgroup_size = Some([64, 1, 1]);
    func.slots = vec![StackSlot { bytes: SLOT_DWORDS as u32 * 4, align: 4 }; 2];
    let b = Builder::new(&mut func, target);
    let mut generator = Generator { b, random: Random(seed), scope: Vec::new(), exits: Vec::new() };
    for dword in 0..2 * SLOT_DWORDS {
        let (address, data) = (generator.b.stack_address(dword % 2), generator.value(Ty::B32));
        let access = Access { offset: dword as i32 / 2 * 4, ..Access::new(Space::Private, 4, 2) };
        generator.b.store(access, address, data);
    }
    generator.statements(3);
    generator.counted_loop(2);
    generator.accesses();
    func
}

#[test]
fn optimised_programs_store_the_same() {
    let mut optimizer = Optimizer::default();
    for seed in 0..900 {
        let target = Target::parse(["gfx1100", "gfx942", "gfx600"][seed as usize % 3]).unwrap();
        let original = generate(target, seed);
        let mut optimised = original.clone();
        optimizer.run(&target, &mut optimised, OptLevel::Speed).unwrap();
        for inputs in 0..3 {
            let is_same =
                interpreter::run(&original, inputs) == interpreter::run(&optimised, inputs);
            assert!(is_same, "seed {seed}, inputs {inputs}:\n{original}\nbecame\n{optimised}");
        }
    }
}
