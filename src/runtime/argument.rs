//! A kernel's arguments, and their check against its parameters.

use cranelift_codegen::ir::Type;
use half::f16;
use wavelift_emu::{self as emu, ArgumentKind};

use super::Device;

/// What can be passed to a kernel: a number, an array of numbers for a vector, an
/// [`Array`](super::Array), an [`Address`], or a `Vec<u8>` of bytes that fit any type of their size.
pub trait Argument {
    /// Appends the little-endian bytes.
    fn append_to(&self, bytes: &mut Vec<u8>);

    /// Which parameters it suits.
    fn class(&self) -> Class<'_>;
}

/// The sort of thing that an [`Argument`] is.
#[derive(Clone, Copy, Debug)]
pub enum Class<'a> {
    /// An integer, or a vector of them.
    Integer,
    /// A float, or a vector of them.
    Float,
    /// An address, with the device that it belongs to if that is known.
    Pointer(Option<&'a Device>),
    /// Bytes of no particular type.
    Bytes,
}

/// A device address, such as a pointer that a framework got from `hipMalloc`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address(pub u64);

impl Argument for Address {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.0.append_to(bytes);
    }

    fn class(&self) -> Class<'_> {
        Class::Pointer(None)
    }
}

impl Argument for Vec<u8> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self);
    }

    fn class(&self) -> Class<'_> {
        Class::Bytes
    }
}

impl<T: Argument, const N: usize> Argument for [T; N] {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|lane| lane.append_to(bytes));
    }

    fn class(&self) -> Class<'_> {
        self.first().map_or(Class::Bytes, T::class)
    }
}

macro_rules! numbers {
    ($class:ident: $($ty:ty)*) => {$(
        impl Argument for $ty {
            fn append_to(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn class(&self) -> Class<'_> {
                Class::$class
            }
        }
    )*};
}

numbers!(Integer: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
numbers!(Float: f16 f32 f64);

/// Lays the arguments out as the kernel's metadata says. `types` are its CLIF parameters, if they
/// are known: the metadata has only their sizes.
pub(super) fn pack(
    device: &Device,
    kernel: &emu::Kernel,
    types: &[Type],
    arguments: &[&dyn Argument],
) -> Result<Vec<u8>, String> {
    let name = &kernel.name;
    let (wanted, given) = (kernel.explicit_arguments().count(), arguments.len());
    if wanted != given {
        return Err(format!(
            "kernel `{name}` takes {wanted} arguments, but the launch gives {given}"
        ));
    }
    let (mut packed, mut bytes) = (Vec::new(), Vec::new());
    for (index, (parameter, argument)) in kernel.explicit_arguments().zip(arguments).enumerate() {
        bytes.clear();
        argument.append_to(&mut bytes);
        let wanted = match types.get(index) {
            _ if parameter.kind == ArgumentKind::GlobalBuffer => Class::Pointer(None),
            Some(ty) if ty.lane_type().is_float() => Class::Float,
            Some(_) => Class::Integer,
            None => Class::Bytes,
        };
        let given = argument.class();
        if bytes.len() != parameter.size as usize || !given.suits(wanted) {
            return Err(format!(
                "argument {index} of kernel `{name}` is {} of {} bytes, but the launch gives {} of {}",
                wanted.noun(),
                parameter.size,
                given.noun(),
                bytes.len()
            ));
        } else if matches!(given, Class::Pointer(Some(owner)) if owner != device) {
            return Err(format!(
                "argument {index} of kernel `{name}` is an array of another device"
            ));
        }
        let offset = parameter.offset as usize;
        packed.resize(packed.len().max(offset + bytes.len()), 0);
        packed[offset..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(packed)
}

impl Class<'_> {
    /// CLIF has one type for pointers and 64-bit integers, so either may stand for the other.
    fn suits(self, wanted: Class) -> bool {
        matches!(self, Self::Bytes)
            || matches!(wanted, Class::Bytes)
            || matches!(self, Self::Float) == matches!(wanted, Class::Float)
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Integer => "an integer",
            Self::Float => "a float",
            Self::Pointer(_) => "a pointer",
            Self::Bytes => "a value",
        }
    }
}
