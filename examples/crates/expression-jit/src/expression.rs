//! Elementwise arithmetic, and its translation to CLIF that suits a CPU and a GPU alike.

use std::ops;

use wavelift::builder::prelude::*;
use wavelift::frontend::FunctionBuilder;

/// A computation on one `f32` from each input array.
#[derive(Clone)]
pub enum Expression {
    Input(usize),
    Constant(f32),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
}

#[derive(Clone, Copy)]
pub enum Unary {
    Abs,
    Sqrt,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Max,
}

impl Expression {
    pub fn abs(self) -> Self {
        Self::Unary(Unary::Abs, Box::new(self))
    }

    pub fn sqrt(self) -> Self {
        Self::Unary(Unary::Sqrt, Box::new(self))
    }

    pub fn max(self, other: Self) -> Self {
        Self::Binary(Binary::Max, Box::new([self, other]))
    }

    /// Appends the whole computation, with nothing in memory between its steps.
    pub fn emit(&self, b: &mut FunctionBuilder, inputs: &[Value]) -> Value {
        match self {
            Self::Input(index) => inputs[*index],
            Self::Constant(value) => b.ins().f32const(*value),
            Self::Unary(op, operand) => {
                let x = operand.emit(b, inputs);
                match op {
                    Unary::Abs => b.ins().fabs(x),
                    Unary::Sqrt => b.ins().sqrt(x),
                }
            }
            Self::Binary(op, operands) => {
                let [x, y] = operands.each_ref().map(|operand| operand.emit(b, inputs));
                match op {
                    Binary::Add => b.ins().fadd(x, y),
                    Binary::Sub => b.ins().fsub(x, y),
                    Binary::Mul => b.ins().fmul(x, y),
                    Binary::Div => b.ins().fdiv(x, y),
                    Binary::Max => b.ins().fmax(x, y),
                }
            }
        }
    }
}

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl ops::$op for Expression {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::Binary(Binary::$op, Box::new([self, other]))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
