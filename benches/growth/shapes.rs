//! Programs of the shapes that make compilers slow, at any size.

use std::fmt::Write;

/// Writes a module of about this many instructions.
pub type Shape = fn(usize) -> String;

pub const SHAPES: [(&str, Shape); 11] = [
    ("one_block", |size| straight_line(size, 100)),
    ("spilling", |size| straight_line(size, 400)),
    ("diamonds", diamonds),
    ("early_exits", early_exits),
    ("loops", |size| loops(size, 1)),
    ("nested_loops", |size| loops(size, 100)),
    ("br_table", branch_table),
    ("tangle", tangle),
    ("block_params", block_params),
    ("kernels", kernels),
    ("call_chain", call_chain),
];

/// A function under construction. In a kernel `v0` is a buffer, `v1` the work-item's id, `v2` its
/// element of the buffer, `v3` that element's address, and `v4` is 1.
struct Text {
    out: String,
    values: usize,
    blocks: usize,
    instructions: usize,
}

macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $text.instructions += usize::from(!line.ends_with(':'));
        writeln!($text.out, "{line}").unwrap();
    }};
}

/// Adds an instruction, and gives the number of its result.
macro_rules! value {
    ($text:expr, $($format:tt)*) => {{
        let (result, operation) = ($text.new_value(), format!($($format)*));
        put!($text, "v{result} = {operation}");
        result
    }};
}

impl Text {
    fn kernel(name: &str, declarations: &str) -> Self {
        let out = format!(
            "function %{name}(i64) {{
            ; amdgpu: kernel workgroup_size=64,1,1
            fn0 = %amdgcn_workitem_id_x() -> i32
            {declarations}
            block0(v0: i64):
            v1 = call fn0()
            v5 = uextend.i64 v1
            v6 = iconst.i64 4
            v7 = imul v5, v6
            v3 = iadd v0, v7
            v2 = load.i32 notrap aligned v3
            v4 = iconst.i32 1\n"
        );
        Self { out, values: 8, blocks: 1, instructions: 7 }
    }

    fn new_value(&mut self) -> usize {
        self.values += 1;
        self.values - 1
    }

    fn new_block(&mut self) -> usize {
        self.blocks += 1;
        self.blocks - 1
    }

    /// Starts a block that has one parameter, and gives that.
    fn enter(&mut self, block: usize) -> usize {
        let param = self.new_value();
        put!(self, "block{block}(v{param}: i32):");
        param
    }

    /// A value that depends on `value` in a way that cannot be folded.
    fn stir(&mut self, value: usize) -> usize {
        let product = value!(self, "imul v{value}, v2");
        value!(self, "bxor v{product}, v1")
    }

    fn store(&mut self, value: usize) {
        let offset = self.instructions % 16 * 256;
        put!(self, "store notrap aligned v{value}, v3+{offset}");
    }

    fn finish(mut self, result: usize) -> String {
        self.store(result);
        self.out + "return\n}\n"
    }
}

/// One block in which `live` values are loaded, updated in turn, and summed.
fn straight_line(size: usize, live: usize) -> String {
    let mut text = Text::kernel("k", "");
    let live = live.min(size / 4);
    let mut values: Vec<_> =
        (0..live).map(|index| value!(text, "load.i32 notrap aligned v3+{}", 256 * index)).collect();
    for step in 0..(size - 2 * live) / 3 {
        let loaded = value!(text, "load.i32 notrap aligned v3+{}", 256 * (live + step));
        let product = value!(text, "imul v{loaded}, v{}", values[(step * 7 + 3) % live]);
        values[step % live] = value!(text, "bxor v{product}, v{}", values[step % live]);
    }
    let sum = values.into_iter().fold(2, |sum, value| value!(text, "iadd v{sum}, v{value}"));
    text.finish(sum)
}

fn diamonds(size: usize) -> String {
    let (mut text, mut value) = (Text::kernel("k", ""), 2);
    while text.instructions < size {
        let [left, right, join] = [(); 3].map(|()| text.new_block());
        let odd = value!(text, "band v{value}, v4");
        put!(text, "brif v{odd}, block{left}, block{right}");
        for (arm, stores) in [(left, true), (right, false)] {
            put!(text, "block{arm}:");
            let result = if stores { value!(text, "ushr v{value}, v4") } else { text.stir(value) };
            if stores {
                text.store(result);
            }
            put!(text, "jump block{join}(v{result})");
        }
        value = text.enter(join);
    }
    text.finish(value)
}

fn early_exits(size: usize) -> String {
    let (mut text, mut value) = (Text::kernel("k", ""), 2);
    let exit = text.new_block();
    while text.instructions < size {
        let next = text.new_block();
        value = text.stir(value);
        text.store(value);
        let done = value!(text, "icmp ult v{value}, v1");
        put!(text, "brif v{done}, block{exit}(v{value}), block{next}\nblock{next}:");
    }
    put!(text, "jump block{exit}(v{value})");
    let result = text.enter(exit);
    text.finish(result)
}

/// Nests of divergent loops, one after another.
fn loops(size: usize, depth: usize) -> String {
    let (mut text, mut value) = (Text::kernel("k", ""), 2);
    while text.instructions < size {
        let headers: Vec<_> = (0..depth).map(|_| text.new_block()).collect();
        for &header in &headers {
            put!(text, "jump block{header}(v{value})");
            value = text.enter(header);
            value = text.stir(value);
        }
        for &header in headers.iter().rev() {
            let after = text.new_block();
            value = text.stir(value);
            let again = value!(text, "icmp ugt v{value}, v2");
            put!(text, "brif v{again}, block{header}(v{value}), block{after}\nblock{after}:");
        }
    }
    text.finish(value)
}

fn branch_table(size: usize) -> String {
    let mut text = Text::kernel("k", "");
    let join = text.new_block();
    let cases: Vec<_> = (0..size / 10).map(|_| text.new_block()).collect();
    let list: Vec<_> = cases.iter().map(|case| format!("block{case}")).collect();
    put!(text, "br_table v2, block{join}(v1), [{}]", list.join(", "));
    for case in cases {
        put!(text, "block{case}:");
        let first = value!(text, "iconst.i32 {case}");
        let value = (0..4).fold(first, |value, _| text.stir(value));
        put!(text, "jump block{join}(v{value})");
    }
    let result = text.enter(join);
    text.finish(result)
}

/// Blocks that each branch to the next or to one nearby, so that cycles have several entries.
fn tangle(size: usize) -> String {
    let mut text = Text::kernel("k", "");
    let last = size / 4;
    put!(text, "jump block1(v2)");
    for block in 1..last {
        let value = text.enter(block);
        let value = text.stir(value);
        let other = (block + block * block * 31 % 23).saturating_sub(11).clamp(1, last);
        let odd = value!(text, "band v{value}, v4");
        put!(text, "brif v{odd}, block{other}(v{value}), block{}(v{value})", block + 1);
    }
    let result = text.enter(last);
    text.finish(result)
}

/// Loops that each rotate 1,000 block parameters. A small program computes on only some of them.
fn block_params(size: usize) -> String {
    let mut text = Text::kernel("k", "");
    let list = |values: &[usize], suffix| {
        values.iter().map(|value| format!("v{value}{suffix}")).collect::<Vec<_>>().join(", ")
    };
    let touched = (size / 10).min(1000);
    let loaded: Vec<_> = (0..touched)
        .map(|index| value!(text, "load.i32 notrap aligned v3+{}", 256 * index))
        .collect();
    let mut values: Vec<_> = loaded.into_iter().cycle().take(1000).collect();
    while text.instructions + touched < size {
        let (header, after) = (text.new_block(), text.new_block());
        let params: Vec<_> = values.iter().map(|_| text.new_value()).collect();
        put!(
            text,
            "jump block{header}({})\nblock{header}({}):",
            list(&values, ""),
            list(&params, ": i32")
        );
        values = params;
        values[..touched].iter_mut().for_each(|value| *value = text.stir(*value));
        values.rotate_left(1);
        put!(
            text,
            "brif v{}, block{header}({}), block{after}\nblock{after}:",
            values[0],
            list(&values, "")
        );
    }
    let sum = values[..touched].iter().fold(2, |sum, value| value!(text, "iadd v{sum}, v{value}"));
    text.finish(sum)
}

fn kernels(size: usize) -> String {
    let kernel = |index| {
        let mut text = Text::kernel(&format!("k{index}"), "");
        let first = value!(text, "iconst.i32 {index}");
        let value = (0..5).fold(first, |value, _| text.stir(value));
        text.finish(value)
    };
    (0..size / 20).map(kernel).collect()
}

/// Each function calls the next. Every other one may be inlined.
fn call_chain(size: usize) -> String {
    let mut text = Text::kernel("k", "fn1 = %f0(i32, i32) -> i32");
    let result = value!(text, "call fn1(v1, v2)");
    let mut module = text.finish(result);
    let depth = size / 20;
    for index in 0..depth {
        let (annotation, next) =
            (if index % 2 == 0 { "; amdgpu: noinline" } else { "" }, index + 1);
        let out = format!(
            "function %f{index}(i32, i32) -> i32 {{\n{annotation}\nfn0 = %f{next}(i32, i32) -> i32\nblock0(v1: i32, v2: i32):\n"
        );
        let mut text = Text { out, values: 3, blocks: 1, instructions: 0 };
        let mut value = (0..4).fold(2, |value, _| text.stir(value));
        if next < depth {
            value = value!(text, "call fn0(v{value}, v2)");
        }
        let value = (0..5).fold(value, |value, _| text.stir(value));
        module += &format!("{}return v{value}\n}}\n", text.out);
    }
    module
}
