//! The math library's errors, against OpenCL's full-profile bounds.

use std::f64::consts::FRAC_PI_2;

use wavelift::{OptLevel, Target};
use wavelift_testing::Random;

use crate::case::{Call, value_of};
use crate::exact::{self, Exact, exact};
use crate::number::{F16, F32, F64, Float, random_float};
use crate::{kernel, targets};

pub struct Function {
    pub name: &'static str,
    /// OpenCL's bounds in ulp, for `f16` and then for the others.
    bounds: [f64; 2],
    /// Most of what is interesting happens at magnitudes below this.
    reach: f64,
    /// The host's result, which has the special cases right.
    host: fn(f64, f64) -> f64,
    exact: fn(f64, f64) -> Exact,
}

const fn function(
    name: &'static str,
    bounds: [f64; 2],
    reach: f64,
    host: fn(f64, f64) -> f64,
    exact: fn(f64, f64) -> Exact,
) -> Function {
    Function { name, bounds, reach, host, exact }
}

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    function("exp", [2.0, 3.0], 750.0, |x, _| x.exp(), |x, _| exact::exp(exact(x))),
    function("exp2", [2.0, 3.0], 1080.0, |x, _| x.exp2(), |x, _| exact::exp2(x)),
    function("expm1", [2.0, 3.0], 750.0, |x, _| x.exp_m1(), |x, _| exact::expm1(exact(x.max(-100.0)))),
    function("log", [2.0, 3.0], 4.0, |x, _| x.ln(), |x, _| exact::log(exact(x))),
    function("log2", [2.0, 3.0], 4.0, |x, _| x.log2(), |x, _| exact::log2(x)),
    function("log1p", [2.0, 2.0], 4.0, |x, _| x.ln_1p(), |x, _| exact::log1p(exact(x))),
    function("pow", [4.0, 16.0], 4.0, f64::powf, |x, y| exact::exp(exact::log(exact(x.abs())) * exact(y)) * exact(x.powf(y).signum())),
    function("rsqrt", [1.0, 2.0], 4.0, |x, _| 1.0 / x.sqrt(), |x, _| exact::rsqrt(x)),
    function("cbrt", [2.0, 2.0], 8.0, |x, _| x.cbrt(), |x, _| exact::cbrt(x)),
    function("sin", [2.0, 4.0], 1e5, |x, _| x.sin(), |x, _| exact::sin(x, 0)),
    function("cos", [2.0, 4.0], 1e5, |x, _| x.cos(), |x, _| exact::sin(x, 1)),
    function("tan", [2.0, 5.0], 1e5, |x, _| x.tan(), |x, _| exact::sin(x, 0) / exact::sin(x, 1)),
    function("asin", [2.0, 4.0], 1.0, |x, _| x.asin(), |x, _| exact::atan2(exact(x), exact::cosine_of(x))),
    function("acos", [2.0, 4.0], 1.0, |x, _| x.acos(), |x, _| exact::atan2(exact::cosine_of(x), exact(x))),
    function("atan2", [2.0, 6.0], 4.0, f64::atan2, |y, x| if x.is_finite() && y.is_finite() && y != 0.0 { exact::atan2(exact(y), exact(x)) } else { exact(y.atan2(x)) }),
    function("tanh", [2.0, 5.0], 20.0, |x, _| x.tanh(), |x, _| exact::tanh(x)),
    function("erf", [4.0, 16.0], 6.0, |x, _| if x.abs() > 1e-100 { exact::erf(x).0 } else { x * std::f64::consts::FRAC_2_SQRT_PI }, |x, _| exact::erf(x)),
    function("fmod", [0.0, 0.0], 100.0, |x, y| x % y, |x, y| exact(x % y)),
];

const FORMATS: [(&str, Float); 3] = [("f16", F16), ("f32", F32), ("f64", F64)];
const SPECIAL: [f64; 8] = [0.0, 0.5, 1.0, 2.0, 3.0, 2.5, f64::INFINITY, f64::NAN];

impl Function {
    fn is_binary(&self) -> bool {
        ["pow", "atan2", "fmod"].contains(&self.name)
    }

    /// Every pair of special values, then in turn: any float, floats within the function's reach,
    /// floats near one, and the function's own hard cases.
    fn input(&self, format: Float, item: usize, random: &mut Random) -> [u128; 2] {
        let special = |at: usize| format.encode(SPECIAL[at % 8] * [1.0, -1.0][at / 8 % 2]);
        let near =
            |random: &mut Random, reach: f64| random.unit() * reach.powf(random.unit().abs());
        let near_one = |random: &mut Random| {
            1.0 + random.unit() * 0.5f64.powi(random.below(format.fraction) as i32)
        };
        let pair = match (item % 4, self.name) {
            _ if item < 256 => return [special(item), special(item / 16)],
            _ if format == F16 && item < 256 + 65536 => {
                return [(item as u128 * 40503) % 65536, random_float(random, format)];
            }
            (0, _) => return [random_float(random, format), random_float(random, format)],
            (1, _) => [near_one(random), near(random, 1e3).round()],
            (2, "sin" | "cos" | "tan") => [near(random, 1e15).round() * FRAC_PI_2, 0.0],
            (2, "pow") => {
                let x = random.pick(&[1.0, 0.7, 1.4, 1e3]) * near_one(random);
                [x, random.unit() * f64::from(format.bias) / x.log2()]
            }
            _ => [near(random, self.reach), near(random, self.reach)],
        };
        pair.map(|value| format.encode(value))
    }

    /// The error in ulp. It is infinite for a wrong NaN, infinity or sign of zero.
    fn error(&self, format: Float, [x, y]: [f64; 2], got: f64) -> f64 {
        let host = (self.host)(x, y);
        let rounded = format.decode(format.encode(host));
        if host.is_nan() || got.is_nan() || host == 0.0 && got == 0.0 || got.is_infinite() {
            let same = rounded.to_bits() == got.to_bits() || host.is_nan() && got.is_nan();
            return if same { 0.0 } else { f64::INFINITY };
        }
        let is_judged = format == F64
            && (1e-280..1e280).contains(&host.abs())
            && (host.abs() != 1.0 || !self.is_binary());
        let wanted = if is_judged { (self.exact)(x, y) } else { exact(host) };
        let error = ((got - wanted.0) - wanted.1).abs() / format.ulp(wanted.0);
        if error.is_nan() { f64::INFINITY } else { error }
    }

    /// Checks `count` inputs, and gives the worst error.
    fn measure(
        &self,
        (ty, format): (&str, Float),
        target: Target,
        count: usize,
        attributes: &'static str,
    ) -> Result<f64, String> {
        let mut random = Random(target.elf_flags().into());
        let inputs: Vec<_> = (0..count).map(|item| self.input(format, item, &mut random)).collect();
        let signature = format!(
            "{ty}=0 {} -> {ty}",
            if self.is_binary() { format!("{ty}=0") } else { String::new() }
        );
        let mut call =
            Call { attributes, ..Call::of_size(&format!("%gpu_{}", self.name), &signature, count) };
        call = (0..call.args.len())
            .fold(call, |call, index| call.with(index, |item| inputs[item][index]));
        // With one work-item in each workgroup, the scalar unit does what it can.
        if attributes == "contract" {
            call.block = 1;
        }
        let code = kernel::compile(&call, target, OptLevel::Speed)?.unwrap();
        let results = kernel::run(&call, &code, "probe")?.results.remove(0);
        let mut worst = 0f64;
        for (input, got) in inputs.iter().zip(results.chunks(format.bits() as usize / 8)) {
            let (input, got) =
                (input.map(|bits| format.decode(bits)), format.decode(value_of(got)));
            let is_flushed = |x: f64| {
                attributes.contains("flush")
                    && x != 0.0
                    && x.abs() < 2.0 * f64::from(f32::MIN_POSITIVE)
            };
            if input.into_iter().chain([(self.host)(input[0], input[1])]).any(is_flushed) {
                continue;
            }
            let error = self.error(format, input, got);
            if error > self.bounds[usize::from(format != F16)] {
                return Err(format!(
                    "{call} on {target}: {input:?} gave {got:e}, which is {error} ulp off"
                ));
            }
            worst = worst.max(error);
        }
        Ok(worst)
    }
}

#[test]
fn math_is_within_bounds() {
    let (targets, mut failures) = (targets(), Vec::new());
    let mut targets = targets.iter().cycle().step_by(3);
    let settings = FORMATS
        .map(|format| (format, ""))
        .into_iter()
        .chain([(FORMATS[1], "contract denormals=flush"), (FORMATS[2], "contract")]);
    for (format, attributes) in settings {
        failures.extend(FUNCTIONS.iter().filter_map(|function| {
            function.measure(format, *targets.next().unwrap(), 1024, attributes).err()
        }));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn approximate_math_is_close() {
    for (name, host) in [
        ("exp", f64::exp as fn(f64) -> f64),
        ("log", f64::ln),
        ("sin", f64::sin),
        ("cos", f64::cos),
    ] {
        let call =
            Call { attributes: "approx_math", ..Call::new(&format!("%gpu_{name}"), "f32 -> f32") };
        let case = call
            .with(0, |item| F32.encode(0.1 + item as f64 / 48.0))
            .maps(|x| F32.encode(host(F32.decode(x[0]))))
            .within(32.0);
        let code = kernel::compile(&case.call, targets()[2], OptLevel::Speed).unwrap().unwrap();
        case.judge(&kernel::run(&case.call, &code, "probe").unwrap()).unwrap();
    }
}

/// Prints the table of `docs/math.md`.
#[test]
#[ignore = "slow"]
fn exhaustive_math_errors() {
    let target = Target::parse("gfx1100").unwrap();
    for function in FUNCTIONS {
        let errors = FORMATS.map(|format| function.measure(format, target, 1 << 20, "").unwrap());
        let [half, single, double] = errors.map(|error| (error * 100.0).ceil() / 100.0);
        let [half_bound, bound] = function.bounds;
        println!(
            "| `gpu_{}` | {half:.2} | {half_bound} | {single:.2} | {double:.2} | {bound} |",
            function.name
        );
    }
}
