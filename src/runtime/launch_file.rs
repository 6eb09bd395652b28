//! Reads launch files: JSON that names a kernel, its geometry and its arguments.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use thiserror::Error;

use super::{Buffer, Pointer, Replay, Scalar, Step, Value};

/// A launch file cannot be read, or is malformed.
#[derive(Debug, Error)]
#[error("{}: {message}", path.display())]
pub struct LaunchFileError {
    /// The launch file.
    pub path: PathBuf,
    /// What is wrong, and where.
    pub message: String,
}

/// A launch file, with the buffers that it names.
#[derive(Clone, Debug, Default)]
pub struct LaunchFile {
    /// Its launches. Each buffer is named as the file first spells it.
    pub replay: Replay,
    known: HashMap<PathBuf, usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a launch: an object with kernel, grid, block and args")]
struct Launch {
    kernel: String,
    grid: Axes,
    block: Axes,
    #[serde(default)]
    dynamic_lds: u32,
    stack: Option<u32>,
    #[serde(default)]
    args: Vec<Argument>,
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<u32>")]
struct Axes([u32; 3]);

impl TryFrom<Vec<u32>> for Axes {
    type Error = &'static str;

    fn try_from(sizes: Vec<u32>) -> Result<Self, Self::Error> {
        if !(1..=3).contains(&sizes.len()) {
            return Err("expected one to three sizes");
        }
        Ok(Self(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Map<String, Json>")]
enum Argument {
    Bytes(Vec<u8>),
    Buffer(BufferArgument),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BufferArgument {
    buffer: Option<String>,
    #[serde(default)]
    pointers: Vec<StoredPointer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPointer {
    at: usize,
    buffer: String,
    #[serde(default)]
    offset: u64,
    #[serde(default)]
    pointers: Vec<StoredPointer>,
}

impl TryFrom<Map<String, Json>> for Argument {
    type Error = String;

    fn try_from(object: Map<String, Json>) -> Result<Self, String> {
        if object.contains_key("buffer") {
            return serde_json::from_value(object.into())
                .map(Self::Buffer)
                .map_err(|error| error.to_string());
        }
        let (1, Some((ty, value))) = (object.len(), object.iter().next()) else {
            return Err(
                r#"an argument has one key, as in {"u32": 7} or {"buffer": "x.bin"}"#.to_owned()
            );
        };
        let ty: Scalar = ty.parse()?;
        let mut bytes = Vec::new();
        for lane in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            ty.parse_into(
                &lane.as_str().map_or_else(|| lane.to_string(), str::to_owned),
                &mut bytes,
            )?;
        }
        Ok(Self::Bytes(bytes))
    }
}

impl LaunchFile {
    /// Reads a launch file, and its buffers from beside it.
    pub fn read(path: &Path) -> Result<Self, LaunchFileError> {
        let fail = |error: &dyn fmt::Display| LaunchFileError {
            path: path.to_owned(),
            message: error.to_string(),
        };
        let text = fs::read_to_string(path).map_err(|error| fail(&error))?;
        Self::parse(&text, path.parent().unwrap_or(Path::new(""))).map_err(|error| fail(&error))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let launches = if text.trim_start().starts_with('[') {
            serde_json::from_str(text)
        } else {
            serde_json::from_str(text).map(|launch| vec![launch])
        };
        let launches: Vec<Launch> = launches.map_err(|error| error.to_string())?;
        if launches.is_empty() {
            return Err("the list of launches is empty".to_owned());
        }
        let mut file = Self::default();
        for launch in launches {
            let arguments = launch.args.into_iter().map(|argument| match argument {
                Argument::Bytes(bytes) => Ok(Value::Bytes(bytes)),
                Argument::Buffer(BufferArgument { buffer, pointers }) => buffer
                    .map(|name| file.buffer(folder, &name, &pointers))
                    .transpose()
                    .map(Value::Buffer),
            });
            let mut step = Step::new(
                &launch.kernel,
                launch.grid.0,
                launch.block.0,
                arguments.collect::<Result<_, _>>()?,
            );
            step.dynamic_lds = launch.dynamic_lds;
            step.stack = launch.stack.unwrap_or(step.stack);
            file.replay.steps.push(step);
        }
        Ok(file)
    }

    /// The index of the buffer in this file, which is read the first time that it is named.
    fn buffer(
        &mut self,
        folder: &Path,
        name: &str,
        pointers: &[StoredPointer],
    ) -> Result<usize, String> {
        let unreadable = |error| format!("buffer `{name}`: {error}");
        let path = fs::canonicalize(folder.join(name)).map_err(unreadable)?;
        let index = match self.known.get(&path) {
            Some(&index) => index,
            None if !path.is_file() => {
                return Err(format!("buffer `{name}` is not a regular file"));
            }
            None => {
                let bytes = fs::read(&path).map_err(unreadable)?;
                self.known.insert(path, self.replay.buffers.len());
                self.replay.buffers.push(Buffer {
                    name: name.to_owned(),
                    bytes,
                    pointers: Vec::new(),
                });
                self.replay.buffers.len() - 1
            }
        };
        // The JSON reader bounds the depth of this recursion.
        for pointer in pointers {
            let buffer = self.buffer(folder, &pointer.buffer, &pointer.pointers)?;
            self.replay.buffers[index].pointers.push(Pointer {
                at: pointer.at,
                buffer,
                offset: pointer.offset,
            });
        }
        Ok(index)
    }
}
