//! Shapes that have made other compilers take minutes or hang. They are too long to keep as files.

use std::fmt::Write;
use std::path::Path;

use wavelift::filetest::{self, Config, Verdict};

const TARGETS: &str = "target amdgcn gfx803\ntarget amdgcn gfx942\ntarget amdgcn gfx1100 wave32\n";
const INPUTS: [u32; 5] = [0, 1, 77, 0x1234_5678, u32::MAX];

/// Runs `%shape`, whose body takes `v0`, on every input: uniformly, and then across lanes.
fn assert_computes(name: &str, body: &str, result: impl Fn(u32) -> u32) {
    let mut text =
        format!("test run\n{TARGETS}function %shape(i32) -> i32 {{\nblock0(v0: i32):\n{body}}}\n");
    for input in INPUTS {
        writeln!(text, "; run: %shape({}) == {}", input as i32, result(input) as i32).unwrap();
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("clif");
    std::fs::write(&path, text).unwrap();
    let tally = filetest::run(&[path], &Config::default(), |_, verdict| {
        assert_eq!(verdict, &Verdict::Passed)
    });
    assert_eq!(tally.passed, 1);
}

#[test]
fn many_diamonds_and_early_exits() {
    const COUNT: u32 = 200;
    let mut body = "v1 = iconst.i32 1023\nv2 = imul v0, v0\njump block3(v0)\n".to_owned();
    for step in 1..=COUNT {
        let [head, odd, even, next] =
            [0, 1, 2, 3].map(|index| format!("block{}", 3 * step + index));
        let [x, k, low, bit, sum, rest] =
            [0, 1, 2, 3, 4, 5].map(|index| format!("v{}", 10 * step + index));
        let turned = 10 * step + 6;
        write!(
            body,
            "{head}({x}: i32):
                {k} = iconst.i32 {step}
                {low} = band {x}, {k}
                brif {low}, {odd}, {even}
            {odd}:
                {sum} = iadd {x}, v2
                {bit} = iadd {sum}, {k}
                {rest} = band {bit}, v1
                brif {rest}, {next}({bit}), block1({k})
            {even}:
                v{turned} = rotl {x}, {k}
                jump {next}(v{turned})
            "
        )
        .unwrap();
    }
    writeln!(body, "block{}(v3: i32):\nreturn v3\nblock1(v4: i32):\nreturn v4", 3 * COUNT + 3)
        .unwrap();
    let result = |input: u32| {
        let step = |x: u32, k: u32| match x.wrapping_add(input.wrapping_mul(input)).wrapping_add(k)
        {
            _ if x & k == 0 => Ok(x.rotate_left(k)),
            sum if sum & 1023 == 0 => Err(k),
            sum => Ok(sum),
        };
        (1..=COUNT).try_fold(input, step).unwrap_or_else(|k| k)
    };
    let exits = INPUTS.iter().filter(|&&input| result(input) <= COUNT).count();
    assert!((1..INPUTS.len()).contains(&exits), "some lanes must leave early, and some stay");
    assert_computes("diamonds", &body, result);
}

#[test]
fn one_long_block_with_many_live_pairs_and_constants() {
    const LIVE: usize = 150;
    const STEPS: usize = 600;
    let constant = |step: usize| (step as u64 % 97 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let name = |step: usize| {
        if step < LIVE { "v1".to_owned() } else { format!("v{}", 3 * step + 2) }
    };
    let mut body = "v1 = uextend.i64 v0\n".to_owned();
    for step in LIVE..STEPS {
        let (first, second) = (3 * step, 3 * step + 1);
        writeln!(body, "v{first} = iconst.i64 {:#x}", constant(step)).unwrap();
        writeln!(body, "v{second} = bxor {}, v{first}", name(step - 1)).unwrap();
        writeln!(body, "{} = iadd v{second}, {}", name(step), name(step - LIVE)).unwrap();
    }
    writeln!(
        body,
        "v2 = iconst.i32 20\nv3 = ushr {}, v2\nv4 = ireduce.i32 v3\nreturn v4",
        name(STEPS - 1)
    )
    .unwrap();
    assert_computes("long_block", &body, |input| {
        let mut values = vec![u64::from(input); LIVE];
        for step in LIVE..STEPS {
            values.push((values[step - 1] ^ constant(step)).wrapping_add(values[step - LIVE]));
        }
        (values[STEPS - 1] >> 20) as u32
    });
}

#[test]
fn any_order_of_blocks_and_instructions_gives_one_result() {
    let mut independent =
        ["v10 = imul v6, v2", "v11 = isub v5, v1", "v12 = band v5, v1", "v13 = ushr v6, v1"];
    let mut blocks = [
        "block2:\nv14 = bxor.i32 v10, v0\nbrif.i32 v11, block1(v11, v14), block4(v14)\n",
        "block3:\nv15 = iadd.i32 v13, v5\njump block1(v11, v15)\n",
        "block4(v16: i32):\nreturn v16\n",
    ];
    for order in 0..6 {
        independent.rotate_left(1);
        blocks.swap(order % 2, order % 2 + 1);
        let header = format!(
            "block1(v5: i32, v6: i32):\n{}\nbrif v12, block2, block3\n",
            independent.join("\n")
        );
        let mut layout = blocks.map(str::to_owned).to_vec();
        layout.insert(order % 4, header);
        let entry = "v1 = iconst.i32 1\nv2 = iconst.i32 7\nv3 = band v0, v2\nv4 = iadd v3, v1\njump block1(v4, v0)\n";
        assert_computes(
            &format!("order{order}"),
            &(entry.to_owned() + &layout.concat()),
            |input| {
                let step = |x: u32, left: u32| {
                    if left % 2 == 1 { x.wrapping_mul(7) ^ input } else { (x >> 1) + left }
                };
                (1..=input % 8 + 1).rev().fold(input, step)
            },
        );
    }
}
