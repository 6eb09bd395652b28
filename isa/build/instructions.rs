//! Turns the instruction rows into the `Op` enum and the tables of `table.rs`.
//!
//! `tables/README.md` describes a row. A misspelt attribute or type becomes an unknown name in the
//! generated code, which the compiler reports.

use std::fmt::Write;

const FAMILIES: [&str; 18] = [
    "6", "7", "8", "9", "900", "904", "906", "908", "90a", "94", "942", "950", "10", "1011", "103",
    "11", "115", "12",
];
/// In the order of `Format`, after `Absent`.
const FORMATS: [&str; 18] = [
    "sop1", "sop2", "sopc", "sopk", "sopp", "smem", "vop1", "vop2", "vopc", "vop3", "vop3p",
    "vopd", "ds", "mubuf", "mtbuf", "flat", "scratch", "global",
];
const LATENCIES: [&str; 12] = [
    "convert",
    "scalar_float",
    "barrier",
    "fma",
    "valu64",
    "quarter",
    "scalar_trans",
    "double_add",
    "double_convert",
    "double",
    "double_trans",
    "matrix",
];

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

fn union(set: &str, members: &[String]) -> String {
    let members: Vec<_> =
        members.iter().map(|member| format!("{set}::{}.0", member.to_uppercase())).collect();
    if members.is_empty() {
        format!("{set}::NONE")
    } else {
        format!("{set}({})", members.join("|"))
    }
}

/// The value of a column of `FAMILY=VALUE` entries for each family.
fn by_family<'a>(column: &'a str, mut value: &'a str) -> [&'a str; FAMILIES.len()] {
    let mut entries =
        column.split_whitespace().filter_map(|entry| entry.split_once('=')).peekable();
    let values = FAMILIES.map(|family| {
        if let Some((_, next)) = entries.next_if(|entry| entry.0 == family) {
            value = next;
        }
        value
    });
    assert!(entries.next().is_none(), "a family is unknown or out of order in `{column}`");
    values
}

/// The `OperandInfo` for one operand. A regular operation has the same banks and widths on every target.
fn operand(text: &str, results: &[&str], default_role: &str, is_regular: bool) -> String {
    let (text, tied) =
        text.split_once('^').map_or((text, None), |(text, n)| (text, n.parse::<usize>().ok()));
    let (text, role) = match tied {
        Some(result) if text.is_empty() => (results[result], "tied"),
        _ => text.split_once('@').unwrap_or((text, default_role)),
    };
    let (banks, ty) =
        text.split_once(':').unwrap_or_else(|| panic!("operand `{text}` has no type"));
    let (ty, widths) = ty.split_once('*').unwrap_or(match ty {
        "mask" => ("lane_mask", "1,2,1,2"),
        "b64" | "i64" | "f64" | "pkf32" => (ty, "2"),
        _ => (ty, "1"),
    });
    let widths = if widths.contains(',') { format!("[{widths}]") } else { format!("[{widths};4]") };
    let letters = banks.replace('x', "cv").replace('c', "sil");
    let banks: u8 =
        letters.chars().map(|letter| 1 << "svail?".find(letter).expect("a bank letter")).sum();
    // Absent results, ties, 64-bit addresses, scalar offsets and 16-bit constants all have rules of their own.
    let has_rules = tied.is_some()
        || role == "result" && letters.contains('?')
        || role == "address" && (ty == "b64" || letters.contains('?'))
        || role == "offset";
    let plain = if has_rules || !is_regular {
        0
    } else if ty.ends_with("16") {
        banks & 0b11
    } else {
        banks & 0b1011
    };
    let (ty, role) = (camel_case(&ty.replace("pk", "pk_")), camel_case(role));
    format!(
        "OperandInfo{{ty:Type::{ty},banks:Banks({banks}),role:Role::{role},tied_to:{tied:?},widths:{widths},\
         plain_banks:Banks({plain})}},"
    )
}

/// The fields of `OpInfo` that the attributes give.
fn attributes(name: &str, column: &str, has_floats: bool) -> String {
    let mut words = column.split_whitespace();
    let class = words.next().expect("a class");
    let mut latency = match class {
        "salu" | "control" | "smem" | "valu" => class,
        "ds" => "lds",
        _ => "vmem",
    };
    let mut reads_exec = !matches!(class, "salu" | "control" | "smem");
    let (mut access, mut bytes, mut commuted) = ("none", "0", "None".to_string());
    let [mut traits, mut reads, mut writes] = [const { Vec::<String>::new() }; 3];
    for word in words {
        match word.split_once('=').unwrap_or((word, "")) {
            ("reads", list) => reads.extend(list.split(',').map(String::from)),
            ("writes", list) => writes.extend(list.split(',').map(String::from)),
            ("ignores_exec", _) => reads_exec = false,
            ("commutes", _) => commuted = format!("Some(Op::{name})"),
            ("commuted", other) => commuted = format!("Some(Op::{other})"),
            ("cache", _) => access = word,
            ("load", size) => (access, bytes) = ("load", size),
            (kind @ ("store" | "atomic" | "load_to_lds"), size) => {
                (access, bytes) = (kind, size);
                traits.push("side_effect".into());
            }
            ("effect", _) => traits.push("side_effect".into()),
            ("signed_immediate", _) => traits.extend(["immediate".into(), word.into()]),
            ("jump", _) => latency = "branch",
            ("branch" | "trans", _) => {
                latency = word;
                traits.push(word.into());
            }
            ("dual" | "half", _) => {}
            _ if LATENCIES.contains(&word) => latency = word,
            _ => traits.push(word.into()),
        }
    }
    reads.extend(reads_exec.then(|| "exec".into()));
    reads.extend(has_floats.then(|| "mode".into()));
    format!(
        "class:Class::{},latency:Latency::{},traits:{},implicit_reads:{},implicit_writes:{},access:Access::{},\
         access_bytes:{bytes},commuted:{commuted}",
        camel_case(class),
        camel_case(latency),
        union("Traits", &traits),
        union("Implicit", &reads),
        union("Implicit", &writes),
        camel_case(access),
    )
}

fn number_attribute(column: &str, prefix: &str) -> Option<u8> {
    column.split_whitespace().find_map(|word| word.strip_prefix(prefix)?.parse().ok())
}

/// The fields of `OpInfo` that spare the encoder a walk over the operands.
fn summaries(results: &[&str], sources: &str, attributes: &str) -> String {
    let operands: Vec<_> = results.iter().copied().chain(sources.split_whitespace()).collect();
    let tied_to = |text: &str| text.strip_prefix('^')?.parse::<usize>().ok();
    let with_type = |types: &[&str]| {
        let has_type = |text: &str| {
            types
                .iter()
                .any(|ty| tied_to(text).map_or(text, |result| results[result]).ends_with(ty))
        };
        operands.iter().rev().fold(0u8, |bits, text| bits << 1 | u8::from(has_type(text)))
    };
    let halves = with_type(&[":b16", ":f16", ":bf16"])
        | number_attribute(attributes, "half=").map_or(0, |index| 1 << index);
    let end =
        operands.len() - usize::from(operands.last().is_some_and(|last| tied_to(last).is_some()));
    format!(",lane_masks:{},halves:{halves},encoded_end:{end}", with_type(&[":mask"]))
}

/// The eight bytes that `Encoding::from_bytes` reads.
fn encoding(text: &str, dual: u8) -> [u8; 8] {
    if text == "-" {
        return [0; 8];
    }
    let mut fields = text.split(':');
    let mut field = || fields.next().unwrap_or_default();
    let format = field();
    let opcode =
        u16::from_str_radix(field(), 16).unwrap_or_else(|_| panic!("bad opcode in `{text}`"));
    // The bits are those of `Capabilities`.
    let mut capabilities: u16 = match format {
        "vop1" | "vop2" | "vopc" => 1 << 7,
        "vop3" | "vop3p" => 1 << 8,
        _ => 0,
    };
    let mut op_sel = 0;
    for letter in field().chars() {
        if let Some(bit) = "wxyz".find(letter) {
            op_sel |= 1 << bit;
            capabilities |= 1 << 5;
        } else {
            capabilities |= 1
                << "012co.H.LDVS.Y"
                    .find(letter)
                    .unwrap_or_else(|| panic!("bad capability in `{text}`"));
            // The first half of a pair has only four bits of opcode.
            capabilities |= u16::from(letter == 'Y' && dual < 16) << 12;
        }
    }
    let passes = field().parse().unwrap_or(0);
    let format = FORMATS
        .iter()
        .position(|&known| known == format)
        .unwrap_or_else(|| panic!("bad format in `{text}`"));
    let ([opcode_low, opcode_high], [low, high]) =
        (opcode.to_le_bytes(), capabilities.to_le_bytes());
    [opcode_low, opcode_high, low, high, format as u8 + 1, op_sel, dual, passes]
}

/// Returns Rust source, and the encodings of all operations family by family.
pub fn generate(tables: &str) -> Result<(String, Vec<u8>), std::fmt::Error> {
    let mut rows: Vec<Vec<&str>> =
        crate::rows(tables).map(|row| row.split('|').map(str::trim).collect()).collect();
    rows.sort();
    let [mut variants, mut all, mut infos, mut spellings, mut list_items] =
        [const { String::new() }; 5];
    let mut encodings = [const { Vec::new() }; FAMILIES.len()];
    let mut lists = Vec::new();
    for row in &rows {
        let [name, operands, words, by_families, ref names @ ..] = row[..] else {
            panic!("row `{}` has too few columns", row[0]);
        };
        writeln!(variants, "{name},")?;
        write!(all, "Op::{name},")?;

        let (results, sources) =
            operands.split_once('=').unwrap_or_else(|| panic!("`{name}` has no `=`"));
        let results: Vec<_> = results.split_whitespace().collect();
        let is_regular = !words.contains("mfma") && !words.contains("d16");
        let list =
            lists.iter().position(|&list| list == (operands, is_regular)).unwrap_or(lists.len());
        if list == lists.len() {
            lists.push((operands, is_regular));
            let results_text: String =
                results.iter().map(|text| operand(text, &results, "result", is_regular)).collect();
            let sources_text: String = sources
                .split_whitespace()
                .map(|text| operand(text, &results, "source", is_regular))
                .collect();
            writeln!(
                list_items,
                "const OPERANDS_{list}: &[OperandInfo] = &[{results_text}{sources_text}];"
            )?;
        }
        let rest =
            attributes(name, words, operands.contains('f')) + &summaries(&results, sources, words);
        writeln!(
            infos,
            "OpInfo{{name:{name:?},operands:OPERANDS_{list},num_results:{},{rest}}},",
            results.len()
        )?;

        let dual = number_attribute(words, "dual=");
        for (family, text) in encodings.iter_mut().zip(by_family(by_families, "-")) {
            family.extend(encoding(text, dual.unwrap_or(0)));
        }
        let mut previous = name;
        for (family, spelling) in FAMILIES.iter().zip(by_family(names.first().unwrap_or(&""), name))
        {
            if std::mem::replace(&mut previous, spelling) != spelling {
                writeln!(spellings, "(Op::{name},Family::Gfx{family},{spelling:?}),")?;
            }
        }
    }
    let source = format!(
        "/// An operation, on whichever generations have it, spelt as GFX11 spells it.
        #[allow(non_camel_case_types, missing_docs)]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Op {{ {variants} }}
        impl Op {{
            /// How many operations there are.
            pub const COUNT: usize = {};
        }}
        static ALL: [Op; Op::COUNT] = [{all}];
        {list_items}
        static INFO: [OpInfo; Op::COUNT] = [{infos}];
        /// Each change of an operation's mnemonic, with the first family that has it, in order.
        static SPELLINGS: &[(Op, Family, &str)] = &[{spellings}];
        ",
        rows.len()
    );
    Ok((source, encodings.concat()))
}
