//! Values with operators, so that an expansion reads like the formula that it computes.
//!
//! Every operation appends one node at once. Nothing is reassociated or fused.

mod int;
mod real;

use std::cell::RefCell;

use wavelift_isa::{self as isa, Feature};

use crate::{Builder, Format, Ty, Value};

pub(crate) use int::Int;
pub(crate) use real::{Real, class, power_of_two};

/// A builder that many values refer to.
trait SharedBuilder {
    fn lend(&self, action: &mut dyn FnMut(&mut Builder));
}

impl SharedBuilder for RefCell<&mut Builder<'_>> {
    fn lend(&self, action: &mut dyn FnMut(&mut Builder)) {
        action(&mut self.borrow_mut());
    }
}

/// Where the operators put their nodes.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a>(&'a dyn SharedBuilder);

/// Runs `write` with a site at the builder's position.
pub(crate) fn at<R>(builder: &mut Builder, write: impl FnOnce(Site) -> R) -> R {
    write(Site(&RefCell::new(builder)))
}

impl<'a> Site<'a> {
    pub fn build<R>(self, mut action: impl FnMut(&mut Builder) -> R) -> R {
        let mut result = None;
        self.0.lend(&mut |builder| result = Some(action(builder)));
        result.expect("the action runs once")
    }

    pub fn has(self, feature: Feature) -> bool {
        self.build(|b| b.target.has(feature))
    }

    pub fn int(self, value: Value) -> Int<'a> {
        Int { site: self, value }
    }

    pub fn dword(self, bits: u32) -> Int<'a> {
        self.int(self.build(|b| b.const32(bits)))
    }

    pub fn real(self, format: Format, value: Value) -> Real<'a> {
        Real { site: self, format, value }
    }

    pub fn machine(self, op: isa::Op, ty: Ty, args: &[Value]) -> Value {
        self.build(|b| b.machine_alu(op, ty, args))
    }

    /// The values of `then`, run only where `condition` holds, and `otherwise` elsewhere.
    pub fn when<const N: usize>(
        self,
        condition: Int,
        then: impl FnOnce() -> [Value; N],
        otherwise: [Value; N],
    ) -> [Value; N] {
        let (body, join) = self.build(|b| (b.new_block(), b.new_block()));
        self.build(|b| {
            b.branch(condition.value, body, &[], join, &otherwise);
            b.switch_to(body);
        });
        let values = then();
        self.build(|b| {
            b.jump(join, &values);
            b.switch_to(join);
            values.map(|value| b.param(join, b.ty(value)))
        })
    }

    /// Runs `step` until its condition fails, and gives its last values.
    pub fn repeat<const N: usize>(
        self,
        initial: [Value; N],
        step: impl FnOnce([Value; N]) -> (Int<'a>, [Value; N]),
    ) -> [Value; N] {
        let (body, exit) = self.build(|b| (b.new_block(), b.new_block()));
        let (again, next) = step(self.build(|b| {
            b.jump(body, &initial);
            b.switch_to(body);
            initial.map(|value| b.param(body, b.ty(value)))
        }));
        self.build(|b| {
            b.branch(again.value, body, &next, exit, &[]);
            b.switch_to(exit);
        });
        next
    }
}

/// A value of type `T`, or a constant that takes its width or format from one.
pub(crate) trait Like<T>: Copy {
    fn like(self, other: T) -> T;
}
