//! `cargo xtask comgr`: AMD's code object manager, with which HIP reads code objects, must find
//! in ours the target, metadata and symbols that the compiler reports.

#![expect(unsafe_code, reason = "it calls comgr's C API")]

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr::{null, null_mut};

use libloading::Library;
use wavelift::{CodeObjectVersion, Compiled, Compiler, Options, Target};
use xtask::{Result, corpus};

/// Every object of the API is a structure of one 64-bit handle, which is passed as that integer is.
type Handle = u64;
const DATA_KIND_EXECUTABLE: c_int = 8;

/// Calls a function of `amd_comgr.h`, and fails unless its status is success.
macro_rules! comgr {
    ($library:expr, $name:ident($($arguments:tt)*)) => {
        match c_call!($library, $name($($arguments)*) -> c_int) {
            0 => Result::Ok(()),
            status => Err(format!("{} gave status {status}", stringify!($name)).into()),
        }?
    };
}

pub fn main(path: &Path) -> Result {
    // SAFETY: loading comgr runs only its own initialisers.
    let comgr = Comgr(unsafe { Library::new(path)? });
    let (kernels, mut compiler, mut options) =
        (corpus::kernels()?, Compiler::new(), Options::default());
    let (mut processors, mut objects) = (0, 0);
    for target in comgr
        .targets()?
        .iter()
        .filter_map(|name| Target::parse(name).ok())
    {
        processors += 1;
        // The processors take turns at an eighth of the kernels.
        let share = kernels.iter().skip(processors % 8).step_by(8);
        for (index, kernel) in share.filter(|kernel| kernel.is_for(target)).enumerate() {
            options.version = (index % 2 == 1).then_some(CodeObjectVersion::V6);
            let compiled = compiler.compile(&kernel.module, target, &options)?;
            comgr
                .check(&compiled)
                .map_err(|error| format!("{} on {target}: {error}", kernel.name))?;
            objects += 1;
        }
    }
    if objects == 0 {
        return Err("this comgr knows none of our processors".into());
    }
    println!("comgr read {objects} code objects for {processors} processors");
    Ok(())
}

struct Comgr(Library);

// SAFETY, throughout: each call has the signature that `amd_comgr.h` gives it.
impl Comgr {
    fn targets(&self) -> Result<Vec<String>> {
        let mut count = 0;
        unsafe { comgr!(self.0, amd_comgr_get_isa_count(&mut count => *mut usize)) };
        let name = |index| unsafe {
            let mut name = null();
            comgr!(self.0, amd_comgr_get_isa_name(index => usize, &mut name => *mut *const c_char));
            Ok(CStr::from_ptr(name).to_str()?.to_owned())
        };
        (0..count).map(name).collect()
    }

    fn check(&self, compiled: &Compiled) -> Result {
        let (bytes, mut data, mut root) = (compiled.bytes(), 0, 0);
        unsafe {
            comgr!(self.0, amd_comgr_create_data(DATA_KIND_EXECUTABLE => c_int, &mut data => *mut Handle));
            comgr!(self.0, amd_comgr_set_data(data => Handle, bytes.len() => usize, bytes.as_ptr() => *const u8));
            comgr!(self.0, amd_comgr_get_data_metadata(data => Handle, &mut root => *mut Handle));
        }
        let id = read_text(|size, text| unsafe {
            comgr!(self.0, amd_comgr_get_data_isa_name(data => Handle, size => *mut usize, text => *mut u8));
            Ok(())
        })?;
        expect("the target", &id, compiled.target().full_id())?;
        let list = self.field(root, "amdhsa.kernels")?;
        for (index, report) in compiled.kernels().enumerate() {
            let (mut kernel, mut symbol) = (0, 0);
            unsafe {
                comgr!(self.0, amd_comgr_index_list_metadata(list => Handle, index => usize, &mut kernel => *mut Handle))
            };
            expect(".name", &self.text(kernel, ".name")?, &report.name)?;
            for (key, value) in [
                (".sgpr_count", report.sgprs),
                (".wavefront_size", report.wave_size),
                (".kernarg_segment_size", report.kernarg_bytes),
                (".group_segment_fixed_size", report.lds_bytes),
                (".private_segment_fixed_size", report.scratch_bytes),
                (".max_flat_workgroup_size", report.max_workgroup_size),
            ] {
                expect(key, &self.text(kernel, key)?, value)?;
            }
            let name = CString::new(self.text(kernel, ".symbol")?)?;
            unsafe {
                comgr!(self.0, amd_comgr_symbol_lookup(data => Handle, name.as_ptr() => *const c_char, &mut symbol => *mut Handle))
            };
        }
        unsafe { comgr!(self.0, amd_comgr_release_data(data => Handle)) };
        Ok(())
    }

    fn field(&self, map: Handle, key: &str) -> Result<Handle> {
        let (key, mut value) = (CString::new(key)?, 0);
        unsafe {
            comgr!(self.0, amd_comgr_metadata_lookup(map => Handle, key.as_ptr() => *const c_char, &mut value => *mut Handle))
        };
        Ok(value)
    }

    fn text(&self, map: Handle, key: &str) -> Result<String> {
        let value = self.field(map, key)?;
        read_text(|size, text| unsafe {
            comgr!(self.0, amd_comgr_get_metadata_string(value => Handle, size => *mut usize, text => *mut u8));
            Ok(())
        })
    }
}

/// Asks once for a string's size, with its terminator, and again for its bytes.
fn read_text(get: impl Fn(*mut usize, *mut u8) -> Result) -> Result<String> {
    let mut size = 0;
    get(&mut size, null_mut())?;
    let mut bytes = vec![0; size + 1];
    get(&mut size, bytes.as_mut_ptr())?;
    Ok(CStr::from_bytes_until_nul(&bytes)?.to_str()?.to_owned())
}

fn expect(what: &str, found: &str, wanted: impl ToString) -> Result {
    let wanted = wanted.to_string();
    if found == wanted {
        Ok(())
    } else {
        Err(format!("{what} is {found}, expected {wanted}").into())
    }
}
