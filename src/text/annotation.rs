//! The `; amdgpu:` comments, which say what CLIF cannot.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::{Data, KernelAttributes, Lds};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Annotation<'a> {
    Kernel(KernelAttributes),
    NoInline,
    Lds(&'a str, Lds),
    Data(&'a str, Data),
}

type Flag = fn(&mut KernelAttributes) -> &mut bool;

/// The kernel attributes that are either there or not.
const FLAGS: [(&str, Flag); 5] = [
    ("assume_aligned", |kernel| &mut kernel.assume_aligned),
    ("contract", |kernel| &mut kernel.contract),
    ("approx_math", |kernel| &mut kernel.approx_math),
    ("denormals=flush", |kernel| &mut kernel.flush_denormals),
    ("coarse_grained_atomics", |kernel| &mut kernel.coarse_grained_atomics),
];

impl<'a> Annotation<'a> {
    /// The annotation in a line's comment, if it has one.
    pub fn in_line(line: &'a str) -> Option<Result<Self, String>> {
        let (_, comment) = line.split_once(';')?;
        let (tag, body) = comment.trim_start_matches(';').split_once(':')?;
        tag.trim()
            .eq_ignore_ascii_case("amdgpu")
            .then(|| Self::parse(body.split(';').next().unwrap_or_default()))
    }

    fn parse(body: &'a str) -> Result<Self, String> {
        let mut words = body.split_whitespace();
        let kind = words.next().unwrap_or_default();
        let mut name = || {
            let name = words.next().and_then(|word| word.strip_prefix('%'));
            name.ok_or_else(|| format!("`{kind}` needs a name, as in `{kind} %table`"))
        };
        let name = if matches!(kind, "lds" | "const" | "global") { name()? } else { "" };
        let mut fields = Fields { kind, words: words.collect(), known: Vec::new() };
        let annotation = match kind {
            "kernel" => Self::Kernel(kernel(&mut fields)?),
            "noinline" => Self::NoInline,
            "lds" => {
                let size = fields.required("size", |size| {
                    if size == "dynamic" { Some(None) } else { number(size).map(Some) }
                })?;
                Self::Lds(name, Lds { size, align: fields.required("align", number)? })
            }
            "const" => {
                let (align, bytes) =
                    (fields.required("align", number)?, fields.required("bytes", hexadecimal)?);
                let size = fields.optional("size", number)?.unwrap_or(bytes.len() as u64);
                Self::Data(name, Data { writable: false, size, align, bytes })
            }
            "global" => {
                let (size, align) =
                    (fields.required("size", number)?, fields.required("align", number)?);
                let bytes = fields.optional("bytes", hexadecimal)?.unwrap_or_default();
                Self::Data(name, Data { writable: true, size, align, bytes })
            }
            _ => {
                return Err(format!(
                    "unknown annotation `{kind}`; the annotations are kernel, noinline, lds, const and global"
                ));
            }
        };
        fields.finish().map(|()| annotation)
    }
}

fn kernel(fields: &mut Fields) -> Result<KernelAttributes, String> {
    let mut kernel = KernelAttributes {
        workgroup_size: fields
            .optional("workgroup_size", |sizes| numbers(sizes)?.try_into().ok())?,
        max_workgroup_size: fields.optional("max_workgroup_size", number)?,
        buffers: fields.optional("buffers", numbers)?,
        noalias: fields.optional("noalias", numbers)?.unwrap_or_default(),
        min_waves: fields.optional("min_waves", number)?,
        ..KernelAttributes::default()
    };
    for (name, flag) in FLAGS {
        *flag(&mut kernel) = fields.take(name, |word| word == name)?.is_some();
    }
    Ok(kernel)
}

/// The words of an annotation that have not been understood yet.
struct Fields<'a> {
    kind: &'a str,
    words: Vec<&'a str>,
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    fn take(
        &mut self,
        name: &'static str,
        matches: impl Fn(&str) -> bool,
    ) -> Result<Option<&'a str>, String> {
        self.known.push(name);
        let mut found = self.words.extract_if(.., |word| matches(word));
        match (found.next(), found.next()) {
            (word, None) => Ok(word),
            _ => Err(format!("`{name}` is given twice")),
        }
    }

    fn optional<T>(
        &mut self,
        name: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let Some(word) = self.take(name, |word| word.split('=').next() == Some(name))? else {
            return Ok(None);
        };
        let form = match name {
            "workgroup_size" => "X,Y,Z",
            "buffers" | "noalias" => "I,J,…",
            "bytes" => "HEX, two digits for each byte",
            _ => "N",
        };
        let value = word.split_once('=').and_then(|(_, value)| parse(value));
        value
            .map(Some)
            .ok_or_else(|| format!("`{name}` is malformed; write {name}={form}, with no spaces"))
    }

    fn required<T>(
        &mut self,
        name: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<T, String> {
        self.optional(name, parse)?.ok_or_else(|| format!("`{}` needs `{name}=`", self.kind))
    }

    fn finish(self) -> Result<(), String> {
        match self.words.first() {
            None => Ok(()),
            Some(word) if self.known.is_empty() => {
                Err(format!("`{}` takes no attributes, but `{word}` follows it", self.kind))
            }
            Some(word) => Err(format!(
                "unknown attribute `{word}`; `{}` takes {}",
                self.kind,
                self.known.join(", ")
            )),
        }
    }
}

fn number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn numbers(text: &str) -> Option<Vec<u32>> {
    if text.is_empty() { Some(Vec::new()) } else { text.split(',').map(number).collect() }
}

fn hexadecimal(text: &str) -> Option<Vec<u8>> {
    let (pairs, []) = text.as_bytes().as_chunks() else {
        return None;
    };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

impl Display for Annotation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("; amdgpu: ")?;
        match self {
            Self::Kernel(kernel) => {
                f.write_str("kernel")?;
                let lists: [(&str, Option<&[u32]>); 5] = [
                    ("workgroup_size", kernel.workgroup_size.as_ref().map(|size| &size[..])),
                    (
                        "max_workgroup_size",
                        kernel.max_workgroup_size.as_ref().map(std::slice::from_ref),
                    ),
                    ("buffers", kernel.buffers.as_deref()),
                    ("noalias", Some(&kernel.noalias[..]).filter(|list| !list.is_empty())),
                    ("min_waves", kernel.min_waves.as_ref().map(std::slice::from_ref)),
                ];
                for (name, list) in lists {
                    if let Some(list) = list {
                        write!(
                            f,
                            " {name}={}",
                            list.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
                        )?;
                    }
                }
                let mut kernel = kernel.clone();
                FLAGS
                    .iter()
                    .filter(|(_, flag)| *flag(&mut kernel))
                    .try_for_each(|(name, _)| write!(f, " {name}"))
            }
            Self::NoInline => f.write_str("noinline"),
            Self::Lds(name, Lds { size: Some(size), align }) => {
                write!(f, "lds %{name} size={size} align={align}")
            }
            Self::Lds(name, Lds { size: None, align }) => {
                write!(f, "lds %{name} size=dynamic align={align}")
            }
            Self::Data(name, Data { writable, size, align, bytes }) => {
                write!(
                    f,
                    "{} %{name} size={size} align={align} bytes=",
                    if *writable { "global" } else { "const" }
                )?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printing_gives_back_what_was_parsed() {
        for line in [
            "; amdgpu: kernel",
            "; amdgpu: kernel workgroup_size=8,4,2 max_workgroup_size=64 buffers=0,2 noalias=2 min_waves=4 assume_aligned contract approx_math denormals=flush coarse_grained_atomics",
            "; amdgpu: kernel buffers=",
            "; amdgpu: noinline",
            "; amdgpu: lds %tile size=dynamic align=16",
            "; amdgpu: const %table size=3 align=4 bytes=00ff7a",
            "; amdgpu: global %count size=8 align=8 bytes=",
        ] {
            assert_eq!(Annotation::in_line(line).unwrap().unwrap().to_string(), line);
        }
    }

    #[test]
    fn other_comments_are_not_annotations() {
        for line in [
            "; run: %f()",
            "v0 = iconst.i32 0 ; see amdgpu: below",
            "; an example: ; amdgpu: kernel",
        ] {
            assert_eq!(Annotation::in_line(line), None);
        }
    }
}
