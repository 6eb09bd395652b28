//! Every CLIF operation at scalar and vector types of every width, against its definition in
//! Rust's own arithmetic. Each runs with uniform operands and with different ones in each lane.

mod floats;
mod integers;
mod vectors;

use std::fmt::Write;
use std::path::Path;

use wavelift::codegen::ir::Type;
use wavelift::filetest::{self, Config, Verdict};
use wavelift_testing::Random;

/// One processor for each way of lowering these operations.
const TARGETS: [&str; 7] =
    ["gfx600", "gfx700", "gfx803", "gfx90a", "gfx1030 wave64", "gfx1100", "gfx1200"];

/// Stands for any NaN in an expected lane.
const ANY_NAN: u128 = u128::MAX;

/// The lanes of a result from those of the operands, or nothing if the instruction would trap.
type Definition = Box<dyn Fn(&[Vec<u128>]) -> Option<Vec<u128>>>;

/// CLIF that defines `v9` from `v0` and up.
struct Case {
    text: String,
    operands: Vec<Type>,
    result: Type,
    definition: Definition,
}

impl Case {
    fn new(
        text: impl Into<String>,
        operands: &[Type],
        result: Type,
        definition: impl Fn(&[Vec<u128>]) -> Option<Vec<u128>> + 'static,
    ) -> Self {
        Self {
            text: text.into(),
            operands: operands.into(),
            result,
            definition: Box::new(definition),
        }
    }

    /// An operation on each lane. A scalar operand serves every lane.
    fn lanewise(
        text: impl Into<String>,
        operands: &[Type],
        result: Type,
        lane: impl Fn(&[u128]) -> Option<u128> + 'static,
    ) -> Self {
        Self::new(text, operands, result, move |operands| {
            let at = |index: usize| {
                operands.iter().map(|lanes| lanes[index % lanes.len()]).collect::<Vec<_>>()
            };
            (0..result.lane_count() as usize).map(|index| lane(&at(index))).collect()
        })
    }

    /// A filetest section. Each operand, and the result, has a buffer.
    fn section(&self, name: &str, random: &mut Random) -> String {
        let count = (48 / self.operands[0].lane_count() as usize).max(6);
        let (mut inputs, mut expected) = (vec![String::new(); self.operands.len()], String::new());
        let mut made = 0;
        while made < count {
            let lanes = |ty: &Type| {
                (0..ty.lane_count()).map(|_| random_lane(random, ty.lane_type())).collect()
            };
            let operands: Vec<Vec<u128>> = self.operands.iter().map(lanes).collect();
            let Some(result) = (self.definition)(&operands) else {
                continue;
            };
            for ((list, lanes), &ty) in inputs.iter_mut().zip(&operands).zip(&self.operands) {
                write_lanes(list, ty, lanes, false);
            }
            write_lanes(&mut expected, self.result, &result, true);
            made += 1;
        }
        let mut buffers = String::new();
        for (index, (list, &ty)) in inputs.iter().zip(&self.operands).enumerate() {
            write!(buffers, "in{index}={}[{list}] ", element(ty)).unwrap();
        }
        let elements = expected.split_whitespace().count();
        let mut text = String::from("; ---\n");
        for (id, shape) in [("workgroup", "grid"), ("workitem", "block")] {
            text += &self.kernel(&format!("{name}_{id}"), id);
            writeln!(
                text,
                "; launch: %{name}_{id} {shape}={count} {buffers}out={}[0x55*{elements}]",
                element(self.result)
            )
            .unwrap();
            writeln!(text, "; expect: out=[{expected}]").unwrap();
        }
        text
    }

    fn kernel(&self, name: &str, id: &str) -> String {
        let types: Vec<_> = self.operands.iter().chain([&self.result]).collect();
        let params: Vec<_> = (0..types.len()).map(|index| format!("v1{index}: i64")).collect();
        let mut text = format!(
            "function %{name}({}) {{\n; amdgpu: kernel\nfn0 = %amdgcn_{id}_id_x() -> i32\nblock0({}):\nv50 = call fn0()\nv51 = uextend.i64 v50\n",
            vec!["i64"; types.len()].join(", "),
            params.join(", ")
        );
        for (n, ty) in types.iter().enumerate() {
            writeln!(
                text,
                "v2{n} = iconst.i64 {}\nv3{n} = imul v51, v2{n}\nv4{n} = iadd v1{n}, v3{n}",
                ty.bytes()
            )
            .unwrap();
            if n < self.operands.len() {
                writeln!(text, "v{n} = load.{ty} aligned readonly v4{n}").unwrap();
            }
        }
        text + &format!("{}\nstore aligned v9, v4{}\nreturn\n}}\n", self.text, self.operands.len())
    }
}

/// The type of a buffer's elements.
fn element(ty: Type) -> String {
    format!(
        "{}{}",
        if ty.lane_type().is_float() && ty.lane_bits() < 128 { "f" } else { "u" },
        ty.lane_bits().min(64)
    )
}

fn write_lanes(list: &mut String, ty: Type, lanes: &[u128], is_result: bool) {
    for &lane in lanes {
        match ty.lane_bits() {
            128 => write!(list, "{:#x} {:#x} ", lane as u64, lane >> 64),
            _ if is_result && lane == ANY_NAN && ty.lane_type().is_float() => write!(list, "nan "),
            bits => write!(list, "{:#x} ", lane & ones(bits)),
        }
        .unwrap();
    }
}

fn ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

fn signed(lane: u128, bits: u32) -> i128 {
    (lane << (128 - bits)) as i128 >> (128 - bits)
}

fn vector(lane: Type, count: u32) -> Type {
    lane.by(count).unwrap()
}

/// A lane that favours the edges of its type's range.
fn random_lane(random: &mut Random, ty: Type) -> u128 {
    let bits = ty.bits();
    let any = (0..3).fold(0u128, |high, _| high << 50 ^ u128::from(random.bits())) & ones(bits);
    if ty.is_float() && bits < 128 {
        return floats::sample(random, ty, any);
    }
    let nudge = random.below(3u128).wrapping_sub(1);
    let lane = match random.below(6) {
        0 => nudge,
        1 => nudge.wrapping_add(1 << (bits - 1)),
        2 => nudge.wrapping_add(1 << random.below(bits)),
        3 => (signed(any, bits) >> random.below(bits)) as u128,
        _ => any,
    };
    lane & ones(bits)
}

/// Runs each case on the targets that `runs_on` picks by the case's index and the target's.
fn check(family: &str, cases: &[Case], runs_on: impl Fn(usize, usize) -> bool) {
    let mut files = Vec::new();
    for (place, target) in TARGETS.into_iter().enumerate() {
        let mut random = Random(place as u64);
        let mut text = format!("test run\ntarget amdgcn {target}\n");
        for (index, case) in cases.iter().enumerate().filter(|&(index, _)| runs_on(index, place)) {
            let opcode =
                case.text.split([' ', '.']).skip_while(|&word| word != "=").nth(1).unwrap();
            text += &case.section(&format!("{opcode}_{}_{index}", case.operands[0]), &mut random);
        }
        files.push(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{family}-{place}.clif")));
        std::fs::write(&files[place], text.replacen("; ---\n", "", 1)).unwrap();
    }
    let tally = filetest::run(&files, &Config::default(), |path, verdict| {
        if let Verdict::Failed(why) | Verdict::Skipped(why) = verdict {
            eprintln!("{}: {why}", path.display());
        }
    });
    assert_eq!(tally.passed, TARGETS.len());
}

/// Deals the cases among the targets, out of step with the lists of types.
fn one_target_each(case: usize, target: usize) -> bool {
    (case + case / TARGETS.len()) % TARGETS.len() == target
}

#[test]
fn integer_operations() {
    check("integers", &integers::cases(), one_target_each);
}

#[test]
fn float_operations() {
    check("floats", &floats::cases(), one_target_each);
}

#[test]
fn vector_operations() {
    check("vectors", &vectors::cases(), one_target_each);
}

#[test]
#[ignore = "slow"]
fn exhaustive_operations_on_every_target() {
    let cases: Vec<_> =
        [integers::cases(), floats::cases(), vectors::cases()].into_iter().flatten().collect();
    check("all", &cases, |_, _| true);
}
