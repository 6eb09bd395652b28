//! Matrix products, on small integers that every format holds, in the layouts of AMD's manuals.

use wavelift::Target;
use wavelift::isa::Feature;
use wavelift_testing::Random;

use crate::case::{Call, Case, LANES, Source};
use crate::number::{Float, mask};

/// The elements that each lane holds of one operand.
struct Operand {
    format: Option<Float>,
    bits: usize,
    lanes: Vec<Vec<i32>>,
}

impl Operand {
    fn new(name: &str, items: usize, target: Target, random: &mut Random, unsigned: bool) -> Self {
        let format = Float::named(name, target.processor().to_string() == "gfx942");
        let bits = format
            .map_or_else(|| name.trim_start_matches(['i', 'u']).parse().unwrap(), Float::bits)
            as usize;
        let mut element = || {
            if unsigned { random.below(16) } else { random.below(7) - 3 }
        };
        Self {
            format,
            bits,
            lanes: (0..LANES).map(|_| (0..items).map(|_| element()).collect()).collect(),
        }
    }

    /// Its CLIF type, when narrow elements travel in lanes of `carrier`.
    fn ty(&self, name: &str, carrier: &str) -> String {
        let bits = (self.lanes[0].len() * self.bits).max(32);
        match self.bits {
            ..16 => format!("{carrier}x{}", (bits / carrier[1..].parse::<usize>().unwrap()).max(1)),
            _ => format!("{}x{}", name.trim_start_matches('x'), self.lanes[0].len()),
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let size = (self.lanes[0].len() * self.bits / 8).max(4);
        let mut bytes = vec![0; size * LANES];
        for (lane, items) in self.lanes.iter().enumerate() {
            for (at, &item) in items.iter().enumerate() {
                let code = self.format.map_or(item as u128 & mask(self.bits as u32), |format| {
                    format.encode(item.into())
                });
                let placed = (code << (at * self.bits % 8)).to_le_bytes();
                (0..self.bits.div_ceil(8)).for_each(|byte| {
                    bytes[lane * size + at * self.bits / 8 + byte] |= placed[byte]
                });
            }
        }
        bytes
    }
}

/// What an intrinsic's name says.
struct Shape {
    family: String,
    sum: String,
    sources: [String; 2],
    /// M, which is also N.
    size: usize,
    depth: usize,
}

impl Shape {
    fn parse(name: &str) -> Self {
        // These take their formats as operands, and the calls below pass this pair.
        let name = name.replace("_scale", "").replace("f8f6f4", "bf8_fp8");
        let words: Vec<_> = name.split('_').collect();
        let (size, rest) = words[2].split_once('x').unwrap();
        let rest = rest.split_once('x').unwrap().1;
        let (depth, attached) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let types: Vec<_> = [attached]
            .into_iter()
            .chain(words[3..].iter().copied())
            .filter(|word| !["", "1k", "tied"].contains(word))
            .collect();
        let sources = [types[0], types[types.len() - 1]].map(String::from);
        Self {
            family: words[0].into(),
            sum: words[1].into(),
            sources,
            size: size.parse().unwrap(),
            depth: depth.parse().unwrap(),
        }
    }

    /// An MFMA with little depth works on several matrices at once.
    fn blocks(&self, name: &str) -> usize {
        let per_lane = match &*self.sources[0] {
            "f32" | "f64" => 1,
            "bf16" if !name.ends_with("1k") => 2,
            "xf32" => 2,
            _ => 4,
        };
        if self.family == "mfma" { (64 * per_lane / (self.size * self.depth)).max(1) } else { 1 }
    }

    /// The lane and item that hold element (`i`, `j`) of the result in block `block`.
    fn place(&self, target: Target, block: usize, i: usize, j: usize) -> (usize, usize) {
        let rows = target.wave_size() as usize / 16;
        match self.size {
            _ if self.family.ends_with("wmma") && target.has(Feature::WmmaReplicatedInputs) => {
                (j + 16 * (i % rows), i / rows)
            }
            _ if self.family.contains("wmma") && rows == 2 => (j + 16 * (i / 8), i % 8),
            _ if self.family.contains("wmma") => (j + 16 * [0, 2, 1, 3][i / 4], i % 4),
            4 if self.sum == "f64" => (j + 4 * block + 16 * i, 0),
            _ if self.sum == "f64" => (j + 16 * (i % 4), i / 4),
            4 => (j + 4 * block, i),
            16 => (j + 16 * (i / 4), i % 4 + 4 * block),
            _ => (j + 32 * (i / 4 % 2), i % 4 + 4 * (i / 8) + 16 * block),
        }
    }
}

fn case(name: &str, target: Target) -> Case {
    let (shape, mut random) = (Shape::parse(name), Random(name.len() as u64));
    let (size, blocks, is_rdna) = (shape.size, shape.blocks(name), shape.family.contains("wmma"));
    let is_sparse = shape.family.starts_with('s');
    let wave = if is_rdna { target.wave_size() as usize } else { 64 };
    let replicated = shape.family == "wmma" && target.has(Feature::WmmaReplicatedInputs);
    let is_nibbles = shape.sources[0] == "iu4";
    // How many lanes share each row of A or column of B. No lane holds less than a dword of A.
    let groups = if replicated {
        1
    } else {
        (wave / size / blocks).min(if is_nibbles {
            shape.depth / if is_sparse { 16 } else { 8 }
        } else {
            usize::MAX
        })
    };
    let items = shape.depth / groups;
    let has_signs = shape.sources[0].starts_with("iu");
    let mut a = Operand::new(
        &shape.sources[0],
        if is_sparse { items / 2 } else { items },
        target,
        &mut random,
        false,
    );
    // A sparse A may then fill only half of the lanes, while B spreads over them all.
    let b_items = if is_sparse { shape.depth * size / wave } else { items };
    let mut b = Operand::new(&shape.sources[1], b_items, target, &mut random, has_signs);
    // GFX11 gives each 16-bit result a dword, of which these calls use the high half.
    let is_narrow = shape.family == "wmma" && shape.sum.ends_with("16");
    let spread = if is_narrow && replicated { 2 } else { 1 };
    let mut c =
        Operand::new(&shape.sum, size * size * blocks / wave * spread, target, &mut random, false);
    for lane in (0..LANES).filter(|_| replicated) {
        let original = lane / wave * wave + lane % 16;
        (a.lanes[lane], b.lanes[lane]) = (a.lanes[original].clone(), b.lanes[original].clone());
    }
    let pairs = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    let positions: Vec<Vec<usize>> =
        (0..LANES).map(|_| (0..items / 4).flat_map(|_| random.pick(&pairs)).collect()).collect();

    // LLVM's older intrinsics spell `bf16` as `i16`, and eight bytes as one `i64`.
    let is_gfx950 = !is_rdna && a.bits * a.lanes[0].len() == 128;
    let carrier = if shape.family == "mfma" && a.bits * items == 64 { "i64" } else { "i32" };
    let spell = |operand: &Operand, name: &str| {
        operand.ty(if name == "bf16" && !is_gfx950 { "i16" } else { name }, carrier)
    };
    let [a_type, b_type, c_type] =
        [spell(&a, &shape.sources[0]), spell(&b, &shape.sources[1]), spell(&c, &shape.sum)];
    let sources = if has_signs {
        format!("bool=1 {a_type} bool=0 {b_type}")
    } else {
        format!("{a_type} {b_type}")
    };
    let index = if !is_sparse {
        String::new()
    } else if is_rdna {
        format!("i{}", (items as u32).max(if is_nibbles { 16 } else { 8 }))
    } else {
        "i32".into()
    };
    let controls = match &*shape.family {
        _ if name.contains("scale") => "i32=1 i32=0 i32=0 i32=0 i32=0 i32=0",
        "mfma" => "i32=0 i32=0 i32=0",
        "smfmac" => "i32=0 i32=0",
        _ if is_narrow && replicated => "bool=1",
        _ if is_narrow || has_signs => "bool=0",
        _ => "",
    };
    let mut call = Call::new(
        &format!("%amdgcn_{name}"),
        &format!("{sources} {c_type} {index} {controls} -> {c_type}"),
    );
    let mut slots = (0..).filter(|&at| !has_signs || at != 0 && at != 2);
    for operand in [&a, &b, &c] {
        call.args[slots.next().unwrap()].1 = Source::Lanes(operand.bytes());
    }
    if is_sparse {
        call = call.with(slots.next().unwrap(), |lane| {
            positions[lane].iter().rev().fold(0, |bits, &position| bits << 2 | position as u128)
        });
    }

    for (first, block) in
        (0..LANES).step_by(wave).flat_map(|first| (0..blocks).map(move |block| (first, block)))
    {
        for (i, j) in (0..size * size).map(|at| (at / size, at % size)) {
            let (lane, item) = shape.place(target, block, i, j);
            for (group, at) in
                (0..groups).flat_map(|group| (0..a.lanes[0].len()).map(move |at| (group, at)))
            {
                let start = first + size * (block + blocks * group);
                let along = if is_sparse { at / 2 * 4 + positions[start + i][at] } else { at };
                // gfx950's deeper sparse products split each lane's B into two runs of K.
                let k = group * items + along;
                let (b_start, along) = if is_sparse && is_gfx950 {
                    (
                        size * (k / (items / 2) % groups),
                        k % (items / 2) + k / (shape.depth / 2) * (items / 2),
                    )
                } else {
                    (start + 32 * (along / b_items), along % b_items)
                };
                c.lanes[first + lane][item * spread + spread - 1] +=
                    a.lanes[start + i][at] * b.lanes[b_start + j][along];
            }
        }
    }
    let mut case = call.gives(|_, _| 0);
    case.expected.results[0] = c.bytes();
    case.is_defined =
        if spread == 2 && !name.ends_with("tied") { |lane| lane % 2 == 1 } else { |_| true };
    case
}

pub fn cases(target: Target) -> Vec<Case> {
    let names = wavelift_lower::intrinsic_names()
        .into_iter()
        .filter_map(|name| name.strip_prefix("amdgcn_"));
    names
        .filter(|name| {
            ["mfma_", "smfmac_", "wmma_", "swmmac_"].iter().any(|family| name.starts_with(family))
        })
        .map(|name| case(name, target))
        .collect()
}
