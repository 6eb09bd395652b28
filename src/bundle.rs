//! Clang's offload bundle: one file with a code object for each of several processors.

use std::collections::HashSet;

use crate::{Compiled, Error, ErrorKind, Format};

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// A bundle has one entry for the host, which may be empty.
const HOST_ENTRY: &str = "host-x86_64-unknown-linux-gnu-";
/// HIP's compiler puts each code object on a page of its own.
const ALIGN: usize = 4096;

/// Bundles loadable code objects for different targets, for `hipModuleLoadData`.
pub fn bundle(objects: &[Compiled]) -> Result<Vec<u8>, Error> {
    let mut entries = vec![(HOST_ENTRY.to_owned(), &[][..])];
    let mut seen = HashSet::new();
    for object in objects {
        if object.format != Format::Loadable {
            return Err(Error::new(
                ErrorKind::Invalid,
                "only loadable code objects can be bundled",
            ));
        } else if !seen.insert(object.target.elf_flags()) {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("a bundle cannot hold {} twice", object.target),
            ));
        }
        entries.push((format!("hipv4-{}", object.target.full_id()), object.bytes()));
    }
    let mut file = [MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    let mut end = file.len() + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    for (id, bytes) in &entries {
        let offset = end.next_multiple_of(ALIGN);
        end = offset + bytes.len();
        file.extend(
            [offset, bytes.len(), id.len()]
                .into_iter()
                .flat_map(|field| (field as u64).to_le_bytes()),
        );
        file.extend_from_slice(id.as_bytes());
    }
    for (_, bytes) in entries {
        file.resize(file.len().next_multiple_of(ALIGN), 0);
        file.extend_from_slice(bytes);
    }
    Ok(file)
}

/// Whether a file starts as an uncompressed offload bundle does.
pub fn is_bundle(file: &[u8]) -> bool {
    file.starts_with(MAGIC)
}

/// The AMDGPU code objects in an offload bundle. Any other file is given back whole.
pub fn unbundle(file: &[u8]) -> Result<Vec<&[u8]>, Error> {
    let Some(table) = file.strip_prefix(MAGIC) else {
        return Ok(vec![file]);
    };
    match entries(file, table) {
        None => Err(Error::new(ErrorKind::Invalid, "the offload bundle is truncated or corrupt")),
        Some(objects) if objects.is_empty() => {
            Err(Error::new(ErrorKind::Invalid, "the offload bundle holds no AMDGPU code"))
        }
        Some(objects) => Ok(objects),
    }
}

fn entries<'a>(file: &'a [u8], mut table: &[u8]) -> Option<Vec<&'a [u8]>> {
    fn number(table: &mut &[u8]) -> Option<usize> {
        u64::from_le_bytes(table.split_off(..8)?.try_into().ok()?).try_into().ok()
    }
    let mut objects = Vec::new();
    for _ in 0..number(&mut table)? {
        let (offset, size, id_length) =
            (number(&mut table)?, number(&mut table)?, number(&mut table)?);
        if str::from_utf8(table.split_off(..id_length)?).ok()?.contains("-amdgcn-") {
            objects.push(file.get(offset..)?.get(..size)?);
        }
    }
    Some(objects)
}
