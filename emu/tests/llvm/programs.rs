//! Random LLVM IR whose every operation has one right result.

use std::fmt::Write;

use wavelift_testing::Random;

#[derive(Clone, Copy, PartialEq)]
struct Type {
    float: bool,
    bits: u32,
    lanes: u32,
}

const fn ty(float: bool, bits: u32, lanes: u32) -> Type {
    Type { float, bits, lanes }
}

#[rustfmt::skip]
const TYPES: [Type; 12] = [
    ty(false, 8, 1), ty(false, 16, 1), ty(false, 32, 1), ty(false, 64, 1),
    ty(true, 16, 1), ty(true, 32, 1), ty(true, 64, 1), ty(false, 8, 4),
    ty(false, 16, 2), ty(false, 32, 2), ty(true, 16, 2), ty(true, 32, 2),
];
const I64: Type = TYPES[3];

impl Type {
    fn integer(self, bits: u32) -> Type {
        ty(false, bits, self.lanes)
    }

    /// The scalar integer of the same size.
    fn whole(self) -> Type {
        ty(false, self.bits * self.lanes, 1)
    }

    fn splat(self, value: &str) -> String {
        if self.lanes == 1 {
            value.to_owned()
        } else {
            format!("splat ({} {value})", Type { lanes: 1, ..self })
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.lanes, self.float) {
            (1, false) => write!(f, "i{}", self.bits),
            (1, true) => f.write_str(["half", "float", "double"][self.bits as usize / 32]),
            (lanes, _) => write!(f, "<{lanes} x {}>", Type { lanes: 1, ..*self }),
        }
    }
}

struct Writer<'a> {
    random: &'a mut Random,
    text: String,
    count: usize,
    values: Vec<(Type, String)>,
}

/// Instructions that compute the `i64` `%result` from the `i64`s `%a`, `%b` and `%c`. They may use
/// the 16 bytes at `%memory`, whose type is `pointer`.
pub fn body(random: &mut Random) -> String {
    let values = ["%a", "%b", "%c"].map(|name| (I64, name.to_owned())).to_vec();
    let mut writer = Writer { random, text: String::new(), count: 0, values };
    let types = [(); 2].map(|()| writer.random.pick(&TYPES));
    let mut hash = "0".to_owned();
    for step in 0..12 {
        let ty = writer.random.pick(&types);
        let value = match writer.random.bits() % 8 {
            0 => writer.through_memory(ty),
            1 => writer.choice(ty),
            _ if ty.float => writer.float(ty),
            _ => writer.integer(ty),
        };
        // Values that only feed later ones can be fused with them.
        if step % 2 == 1 {
            let bits = writer.reinterpret(ty, &value, I64);
            let spread = writer.call(I64, "fshl", &[&hash, &hash, "7"]);
            hash = writer.emit(format!("xor i64 {spread}, {bits}"));
        }
        writer.values.push((ty, value));
    }
    writer.text + &format!("%result = add i64 {hash}, 0\n")
}

impl Writer<'_> {
    fn emit(&mut self, instruction: String) -> String {
        self.count += 1;
        writeln!(self.text, "%v{} = {instruction}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    fn call(&mut self, ty: Type, intrinsic: &str, arguments: &[&str]) -> String {
        let typed: Vec<_> = arguments.iter().map(|&argument| format!("{ty} {argument}")).collect();
        let flag = if ["ctlz", "cttz", "abs"].contains(&intrinsic) { ", i1 false" } else { "" };
        self.emit(format!("call {ty} @llvm.{intrinsic}({}{flag})", typed.join(", ")))
    }

    /// Some of a value's bits as another type. A NaN's bits are not specified, so it counts as 0.
    fn reinterpret(&mut self, from: Type, value: &str, to: Type) -> String {
        let mut value = value.to_owned();
        if from.float {
            let nan = self.emit(format!("fcmp uno {from} {value}, {value}"));
            value = self.emit(format!(
                "select {} {nan}, {from} zeroinitializer, {from} {value}",
                from.integer(1)
            ));
        }
        let (wide, narrow) = (from.whole(), to.whole());
        value = self.emit(format!("bitcast {from} {value} to {wide}"));
        if wide.bits > narrow.bits {
            let shift = self.random.bits() as u32 % (wide.bits / narrow.bits) * narrow.bits;
            value = self.emit(format!("lshr {wide} {value}, {shift}"));
        }
        let cast = match self.resize(wide, narrow) {
            // LLVM 22 folds this into a float instruction's SDWA select, which loses the sign.
            "sext" if to.float => "zext",
            cast => cast,
        };
        value = self.emit(format!("{cast} {wide} {value} to {narrow}"));
        self.emit(format!("bitcast {narrow} {value} to {to}"))
    }

    fn resize(&mut self, from: Type, to: Type) -> &'static str {
        match (from.bits.cmp(&to.bits), from.float) {
            (std::cmp::Ordering::Equal, _) => "bitcast",
            (std::cmp::Ordering::Less, true) => "fpext",
            (std::cmp::Ordering::Less, false) => self.random.pick(&["zext", "sext"]),
            (std::cmp::Ordering::Greater, true) => "fptrunc",
            (std::cmp::Ordering::Greater, false) => "trunc",
        }
    }

    /// A constant, or an earlier value converted to this type.
    fn operand(&mut self, to: Type) -> String {
        if self.random.one_in(7) {
            let constants: &[&str] = if to.float {
                &["1.0", "-0.5", "4.0", "3.0", "-0.0"]
            } else {
                &["1", "-1", "7", "65", "-100"]
            };
            return to.splat(self.random.pick(constants));
        }
        let (from, value) = self.random.pick(&self.values);
        if from == to {
            return value;
        } else if from.lanes != to.lanes || self.random.one_in(2) {
            return self.reinterpret(from, &value, to);
        }
        let sign = self.random.pick(&["s", "u"]);
        let conversion = match (from.float, to.float) {
            (false, true) => format!("{sign}itofp {from} {value} to {to}"),
            (true, false) => format!("call {to} @llvm.fpto{sign}i.sat({from} {value})"),
            _ => format!("{} {from} {value} to {to}", self.resize(from, to)),
        };
        self.emit(conversion)
    }

    fn integer(&mut self, ty: Type) -> String {
        let [a, b, c] = [(); 3].map(|()| self.operand(ty));
        let names = "add sub mul and or xor add mul shl lshr ashr udiv srem smin umax sadd.sat usub.sat \
                     ssub.sat fshr ctlz cttz ctpop bitreverse abs";
        match self.random.pick(&names.split(' ').collect::<Vec<_>>()) {
            name @ ("shl" | "lshr" | "ashr") => {
                let count =
                    self.emit(format!("and {ty} {b}, {}", ty.splat(&(ty.bits - 1).to_string())));
                self.emit(format!("{name} {ty} {a}, {count}"))
            }
            name @ ("udiv" | "srem") => {
                let positive = self.call(ty, "smax", &[&b, &ty.splat("1")]);
                self.emit(format!("{name} {ty} {a}, {positive}"))
            }
            name @ ("add" | "sub" | "mul" | "and" | "or" | "xor") => {
                self.emit(format!("{name} {ty} {a}, {b}"))
            }
            name @ ("ctlz" | "cttz" | "ctpop" | "bitreverse" | "abs") => self.call(ty, name, &[&a]),
            "fshr" => self.call(ty, "fshr", &[&a, &b, &c]),
            name => self.call(ty, name, &[&a, &b]),
        }
    }

    fn float(&mut self, ty: Type) -> String {
        let [a, b, c] = [(); 3].map(|()| self.operand(ty));
        let names = "fadd fsub fmul fdiv fneg fabs fma sqrt floor ceil trunc rint minimum maximum";
        match self.random.pick(&names.split(' ').collect::<Vec<_>>()) {
            "fneg" => self.emit(format!("fneg {ty} {a}")),
            name @ ("fadd" | "fsub" | "fmul" | "fdiv") => {
                self.emit(format!("{name} {ty} {a}, {b}"))
            }
            name @ ("minimum" | "maximum") => {
                // LLVM's x86 code can lose a NaN here.
                let (chosen, nan) =
                    (self.call(ty, name, &[&a, &b]), self.emit(format!("fcmp uno {ty} {a}, {b}")));
                let quiet = ty.splat("0x7FF8000000000000");
                self.emit(format!("select {} {nan}, {ty} {quiet}, {ty} {chosen}", ty.integer(1)))
            }
            "fma" => self.call(ty, "fma", &[&a, &b, &c]),
            name => self.call(ty, name, &[&a]),
        }
    }

    fn choice(&mut self, ty: Type) -> String {
        let [a, b, c] = [(); 3].map(|()| self.operand(ty));
        if ty.lanes == 2 && self.random.one_in(2) {
            let [low, high] = [(); 2].map(|()| self.random.bits() % 4);
            return self.emit(format!(
                "shufflevector {ty} {a}, {ty} {b}, <2 x i32> <i32 {low}, i32 {high}>"
            ));
        }
        let tests: &[&str] = if ty.float {
            &["fcmp olt", "fcmp uge", "fcmp one", "fcmp ueq"]
        } else {
            &["icmp slt", "icmp uge", "icmp eq"]
        };
        let test = self.random.pick(tests);
        let holds = self.emit(format!("{test} {ty} {a}, {b}"));
        self.emit(format!("select {} {holds}, {ty} {c}, {ty} {a}", ty.integer(1)))
    }

    /// Stores 16 bytes, and loads a value from a varying place among them.
    fn through_memory(&mut self, ty: Type) -> String {
        for offset in [0, 8] {
            let (value, at) = (
                self.operand(I64),
                self.emit(format!("getelementptr i8, pointer %memory, i32 {offset}")),
            );
            writeln!(self.text, "store volatile i64 {value}, pointer {at}, align 8").unwrap();
        }
        let size = ty.whole().bits / 8;
        // LLVM does not split a misaligned 16-bit access for GFX8, whose LDS and scratch need that.
        let alignment = self.random.pick(&[if size == 2 { 2 } else { 1 }, size]);
        let offset = self.operand(TYPES[2]);
        let offset =
            self.emit(format!("and i32 {offset}, {}", (size.max(8) - 1) & !(alignment - 1)));
        let at = self.emit(format!("getelementptr inbounds i8, pointer %memory, i32 {offset}"));
        self.emit(format!("load volatile {ty}, pointer {at}, align {alignment}"))
    }
}
