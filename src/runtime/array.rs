//! Typed device memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use bytemuck::Pod;

use super::{Address, Argument, Class, Device, Program, RunError};

/// Elements in a device's memory. Clones and slices share it, and the last to be dropped frees it.
#[derive(Clone)]
pub struct Array<T> {
    owner: Arc<Owner>,
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

/// What keeps an array's memory alive.
enum Owner {
    Allocation { device: Device, address: u64 },
    Global(Program),
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Self::Allocation { device, address } = self
            && let Err(error) = device.free(*address)
        {
            log::warn!("an array was not freed: {error}");
        }
    }
}

impl Device {
    /// Allocates `len` elements, whose values are unspecified.
    pub fn allocate<T: Pod>(&self, len: usize) -> Result<Array<T>, RunError> {
        let address = self.allocate_bytes(len.saturating_mul(size_of::<T>()))?;
        Ok(Array::new(Owner::Allocation { device: self.clone(), address }, address, len))
    }

    /// Allocates a copy of `elements`.
    pub fn upload<T: Pod>(&self, elements: &[T]) -> Result<Array<T>, RunError> {
        let array = self.allocate(elements.len())?;
        array.write(elements).map(|()| array)
    }
}

impl Program {
    /// A global variable, as an array.
    pub fn global<T: Pod>(&self, name: &str) -> Result<Array<T>, RunError> {
        let (address, bytes) = self.find_global(name)?;
        let element = size_of::<T>();
        if bytes.checked_rem(element) != Some(0) {
            return Err(RunError::Mismatch(format!(
                "global `{name}` has {bytes} bytes, which is not a whole number of {element}-byte elements"
            )));
        }
        Ok(Array::new(Owner::Global(self.clone()), address, bytes / element))
    }
}

impl<T> Array<T> {
    fn new(owner: Owner, address: u64, len: usize) -> Self {
        Self { owner: Arc::new(owner), address, len, element: PhantomData }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        match &*self.owner {
            Owner::Allocation { device, .. } => device,
            Owner::Global(program) => program.device(),
        }
    }

    /// The address of its first element.
    pub fn address(&self) -> Address {
        Address(self.address)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Some of its elements, in the same memory.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self, RunError> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            return Err(RunError::Mismatch(format!(
                "an array of {} elements has no slice {start}..{end}",
                self.len
            )));
        }
        Ok(Self {
            owner: self.owner.clone(),
            address: self.address + (start * size_of::<T>()) as u64,
            len: end - start,
            element: PhantomData,
        })
    }

    fn expect_len(&self, len: usize) -> Result<(), RunError> {
        if len == self.len {
            return Ok(());
        }
        Err(RunError::Mismatch(format!(
            "the array has {} elements, but the copy has {len}",
            self.len
        )))
    }
}

/// Each copy waits for the launches that [`Kernel::launch`](super::Kernel::launch) has started.
/// Both sides must have the same length.
impl<T: Pod> Array<T> {
    /// Copies from the host.
    pub fn write(&self, elements: &[T]) -> Result<(), RunError> {
        self.expect_len(elements.len())?;
        self.device().write(self.address, bytemuck::cast_slice(elements))
    }

    /// Copies to the host.
    pub fn read(&self, elements: &mut [T]) -> Result<(), RunError> {
        self.expect_len(elements.len())?;
        self.device().read(self.address, bytemuck::cast_slice_mut(elements))
    }

    /// Copies to a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>, RunError> {
        let mut elements = vec![T::zeroed(); self.len];
        self.read(&mut elements).map(|()| elements)
    }

    /// Copies from another array, which may overlap this one or be on another device.
    pub fn copy_from(&self, source: &Self) -> Result<(), RunError> {
        self.expect_len(source.len)?;
        let bytes = self.len * size_of::<T>();
        let apart = self.address.abs_diff(source.address) >= bytes as u64;
        if apart && self.device() == source.device() {
            self.device().copy(self.address, source.address, bytes)
        } else {
            self.write(&source.to_vec()?)
        }
    }
}

impl<T> Argument for Array<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.address.append_to(bytes);
    }

    fn class(&self) -> Class<'_> {
        Class::Pointer(Some(self.device()))
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} elements at {:#x} on {}", self.len, self.address, self.device())
    }
}
