//! Turns `tables/registers.txt` into the banks and constants of `reg.rs`.

use std::fmt::Write;

struct Bank<'a> {
    name: &'a str,
    prefix: &'a str,
    first: u16,
    count: u16,
    widths: &'a str,
    doc: &'a str,
}

fn number(text: &str) -> u16 {
    text.parse().unwrap_or_else(|_| panic!("`{text}` is not a number"))
}

/// The first unit and the length of a range such as `s30-39`.
fn units(banks: &[Bank], text: &str) -> Option<(u16, u16)> {
    let (prefix, range) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let bank = banks.iter().find(|bank| bank.prefix == prefix)?;
    let (low, high) = range.split_once('-').unwrap_or((range, range));
    Some((bank.first + number(low), number(high) - number(low) + 1))
}

pub fn generate(description: &str) -> Result<String, std::fmt::Error> {
    let mut banks = Vec::new();
    let [mut constants, mut names, mut codes, mut saved] = [const { String::new() }; 4];
    for line in crate::rows(description) {
        let (fields, doc) = line.split_once(" : ").unwrap_or((line, ""));
        match fields.split_whitespace().collect::<Vec<_>>()[..] {
            ["bank", name, prefix, first, count, widths] => {
                banks.push(Bank {
                    name,
                    prefix,
                    first: number(first),
                    count: number(count),
                    widths,
                    doc,
                });
            }
            ["special", name, unit, dwords, ref rest @ ..] => {
                let (unit, dwords) = (number(unit), number(dwords));
                let mut parts = vec![(name.to_string(), 0, dwords, doc.to_string())];
                if rest.contains(&"halves") {
                    parts.push((format!("{name}_lo"), 0, 1, format!("The low half of `{name}`.")));
                    parts.push((format!("{name}_hi"), 1, 1, format!("The high half of `{name}`.")));
                } else if dwords == 2 {
                    write!(names, "(Reg::new({unit}, 1), {name:?}),")?;
                }
                for (name, offset, dwords, doc) in &parts {
                    let constant = name.trim_start_matches("src_").to_uppercase();
                    writeln!(
                        constants,
                        "/// {doc}\npub const {constant}: Reg = Reg::new({}, {dwords});",
                        unit + offset
                    )?;
                    write!(names, "(Reg::{constant}, {name:?}),")?;
                }
                for (code, generations) in rest.iter().filter_map(|field| field.split_once('@')) {
                    let generations = generations.replace('-', "..=");
                    for half in 0..if parts.len() > 1 { 2 } else { 1 } {
                        write!(
                            codes,
                            "({}, {}, {generations}),",
                            unit + half,
                            number(code) + half
                        )?;
                    }
                }
            }
            ["role", name, range] => {
                let (first, count) = units(&banks, range).expect("a register range");
                writeln!(
                    constants,
                    "/// Calling convention: {doc}\npub const {name}: Reg = Reg::new({first}, {count});"
                )?;
            }
            ["saved", ref ranges @ ..] => {
                for range in ranges {
                    let (first, count) = units(&banks, range).expect("a register range");
                    write!(saved, "{first}..{},", first + count)?;
                }
            }
            _ => panic!("registers.txt: cannot read `{line}`"),
        }
    }

    let each = |text: &dyn Fn(&Bank) -> String| banks.iter().map(text).collect::<String>();
    let variants = each(&|b| format!("/// {}\n{},\n", b.doc, b.name));
    let firsts = each(&|b| format!("Bank::{} => {},", b.name, b.first));
    let prefixes = each(&|b| format!("Bank::{} => {:?},", b.name, b.prefix));
    let widths = each(&|b| format!("Bank::{} => &[{}],", b.name, b.widths));
    let ranges = each(&|b| format!("{}..{} => Bank::{},", b.first, b.first + b.count, b.name));
    Ok(format!(
        "/// A kind of register.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Bank {{
            {variants}
            /// Registers with names instead of numbers.
            Special,
        }}
        impl Bank {{
            /// The unit of the bank's register 0.
            #[inline]
            pub const fn first_unit(self) -> u16 {{ match self {{ {firsts} Bank::Special => 0 }} }}
            /// What the names of the bank's registers start with.
            pub const fn prefix(self) -> &'static str {{ match self {{ {prefixes} Bank::Special => \"unit\" }} }}
            /// The widths of the bank's tuples, in dwords.
            pub const fn tuple_widths(self) -> &'static [u8] {{ match self {{ {widths} Bank::Special => &[1, 2] }} }}
        }}
        impl Reg {{
            {constants}
            /// The bank of the register's first unit.
            #[inline]
            pub const fn bank(self) -> Bank {{ match self.first {{ {ranges} _ => Bank::Special }} }}
        }}
        pub(crate) static SPECIAL_NAMES: &[(Reg, &str)] = &[{names}];
        /// A unit, its operand code, and the generations in which it has that code.
        pub(crate) const SPECIAL_CODES: &[(u16, u8, std::ops::RangeInclusive<u8>)] = &[{codes}];
        static CALLEE_SAVED: &[Range<usize>] = &[{saved}];
        "
    ))
}
