//! Times LLVM's backend in this process, through its C API, so that start-up and parsing are left out.

#![expect(unsafe_code, reason = "it calls LLVM's C API")]

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use libloading::Library;
use wavelift::Target;
use xtask::{Result, llvm};

type Handle = *mut c_void;
type Text = *const c_char;
type Message = *mut *mut c_char;

/// `LLVMCodeGenLevelAggressive`, `LLVMRelocPIC`, `LLVMCodeModelDefault` and `LLVMObjectFile`.
const O3: c_int = 3;
const PIC: c_int = 2;
const DEFAULT_CODE_MODEL: c_int = 0;
const OBJECT_FILE: c_int = 1;

pub struct Timer {
    library: Library,
    machine: Handle,
}

impl Timer {
    pub fn new(target: Target) -> Result<Self> {
        let [triple, processor, features] = [
            llvm::TRIPLE,
            target.processor().name(),
            &llvm::features(target),
        ]
        .map(CString::new);
        let (triple, processor, features) = (triple?, processor?, features?);
        // SAFETY: each call has the signature that `llvm-c/Target.h` or `TargetMachine.h` gives it.
        unsafe {
            let library = Library::new("libLLVM.so.22.1")?;
            c_call!(library, LLVMInitializeAMDGPUTargetInfo());
            c_call!(library, LLVMInitializeAMDGPUTarget());
            c_call!(library, LLVMInitializeAMDGPUTargetMC());
            c_call!(library, LLVMInitializeAMDGPUAsmPrinter());
            let (mut backend, mut message) = (null_mut(), null_mut());
            if c_call!(library, LLVMGetTargetFromTriple(triple.as_ptr() => Text, &mut backend => *mut Handle, &mut message => Message) -> c_int)
                != 0
            {
                return Err("this LLVM has no AMDGPU backend".into());
            }
            let machine = c_call!(library, LLVMCreateTargetMachine(
                backend => Handle, triple.as_ptr() => Text, processor.as_ptr() => Text, features.as_ptr() => Text,
                O3 => c_int, PIC => c_int, DEFAULT_CODE_MODEL => c_int
            ) -> Handle);
            Ok(Self { library, machine })
        }
    }

    /// How long each of `runs` compilations takes, from parsed IR to an object in memory.
    pub fn times(&self, ir: &Path, runs: usize) -> Result<Vec<Duration>> {
        let (library, path) = (
            &self.library,
            CString::new(ir.as_os_str().as_encoded_bytes())?,
        );
        let (mut text, mut module, mut object, mut message) =
            (null_mut(), null_mut(), null_mut(), null_mut());
        let mut times = Vec::new();
        // SAFETY: each call has the signature that `llvm-c` gives it. Parsing takes over `text`,
        // and the context owns `module`.
        unsafe {
            let context = c_call!(library, LLVMContextCreate() -> Handle);
            if c_call!(library, LLVMCreateMemoryBufferWithContentsOfFile(path.as_ptr() => Text, &mut text => *mut Handle, &mut message => Message) -> c_int)
                != 0
                || c_call!(library, LLVMParseIRInContext(context => Handle, text => Handle, &mut module => *mut Handle, &mut message => Message) -> c_int)
                    != 0
            {
                return Err(format!("LLVM cannot read {}", ir.display()).into());
            }
            for _ in 0..runs {
                // Code generation changes its module.
                let copy = c_call!(library, LLVMCloneModule(module => Handle) -> Handle);
                let start = Instant::now();
                let failed = c_call!(library, LLVMTargetMachineEmitToMemoryBuffer(
                    self.machine => Handle, copy => Handle, OBJECT_FILE => c_int, &mut message => Message, &mut object => *mut Handle
                ) -> c_int);
                times.push(start.elapsed());
                if failed != 0 {
                    return Err(format!("LLVM cannot compile {}", ir.display()).into());
                }
                c_call!(library, LLVMDisposeMemoryBuffer(object => Handle));
                c_call!(library, LLVMDisposeModule(copy => Handle));
            }
            c_call!(library, LLVMContextDispose(context => Handle));
        }
        Ok(times)
    }
}
