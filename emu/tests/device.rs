//! Loads and launches a code object that LLVM made from `data/counter.s`.

use wavelift_emu::{
    CodeObject, Device, Fault, FaultKind, Launch, LaunchError, MemoryError, Module, Options, Step,
};

const FILE: &[u8] = include_bytes!("data/counter.hsaco");
const NO_TRAP: &[u8] = &[255; 4];

fn load() -> (Device, Module) {
    let mut device = Device::new();
    let module = device.load(CodeObject::parse(FILE).unwrap()).unwrap();
    (device, module)
}

fn short() -> Options<'static> {
    Options { budget: 1000, ..Options::default() }
}

fn fault(launch: Launch) -> Fault {
    let (mut device, mut module) = load();
    match device.launch(&mut module, &launch, short()) {
        Err(LaunchError::Fault(fault)) => *fault,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_launch_sees_relocations_and_hidden_arguments() {
    let (mut device, mut module) = load();
    let mut steps = 0;
    let mut trace = |_: &Step| steps += 1;
    let options = Options { profile: true, trace: Some(&mut trace), ..Options::default() };
    let launch = Launch::new("count", [3, 2, 1], [40, 1, 1], NO_TRAP);
    let statistics = device.launch(&mut module, &launch, options).unwrap();
    let (address, size) = module.global("total").unwrap();
    assert_eq!(device.read(address, size).unwrap(), (5u32 + 6 * 40 * 3).to_le_bytes());
    assert_eq!((statistics.waves, statistics.executed, statistics.issued), (12, 12 * 12, 12 * 13));
    assert_eq!((steps, statistics.profile.len()), (12 * 13, 13));
    assert_eq!(statistics.profile[0], (module.object().kernels[0].entry, 12));
    let again = device.launch(&mut module, &launch, Options::default()).unwrap();
    assert_eq!(again.executed, statistics.executed);
}

#[test]
fn a_trap_names_its_instruction_and_first_work_item() {
    let fault = fault(Launch::new("count", [1; 3], [64, 1, 1], &37u32.to_le_bytes()));
    assert_eq!((fault.kind, fault.work_item), (FaultKind::Trap { id: 2 }, [37, 0, 0]));
    assert_eq!((&*fault.instruction, &*fault.function), ("s_trap 2", "count"));
}

#[test]
fn nothing_hangs() {
    let stop = |kernel| fault(Launch::new(kernel, [1; 3], [64, 1, 1], NO_TRAP)).kind;
    assert_eq!(
        [stop("spin"), stop("wait_alone")],
        [FaultKind::BudgetExceeded(1000), FaultKind::Deadlock]
    );
}

#[test]
fn a_launch_that_does_not_fit_is_refused() {
    let (mut device, mut module) = load();
    let good = Launch::new("count", [1; 3], [64, 1, 1], NO_TRAP);
    for (launch, reason) in [
        (Launch { kernel: "cuont", ..good }, "no kernel named"),
        (Launch { grid: [1, 0, 1], ..good }, "empty"),
        (Launch { grid: [1 << 30, 1, 1], ..good }, "2^32"),
        (Launch { block: [64, 3, 1], ..good }, "limit of 128"),
        (Launch { dynamic_lds: u32::MAX, ..good }, "LDS"),
        (Launch { arguments: &[], ..good }, "takes 4 bytes"),
    ] {
        let error = device.launch(&mut module, &launch, short()).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn memory_is_bounded_and_reusable() {
    let mut device = Device::new();
    for _ in 0..40_000 {
        let address = device.upload(&[1, 2, 3]).unwrap();
        assert_eq!(device.read(address + 1, 2).unwrap(), [2, 3]);
        assert!(device.read(address + 1, 3).is_err());
        device.free(address).unwrap();
        assert_eq!(device.free(address), Err(MemoryError::NotAllocated { address }));
    }
    assert!(device.allocate(usize::MAX).is_err());
}

#[test]
fn truncated_files_are_refused() {
    for length in 0..FILE.len() {
        assert!(CodeObject::parse(&FILE[..length]).is_err(), "{length}");
    }
}

#[test]
fn corrupt_files_are_refused_or_run_without_panicking() {
    let (mut refused, mut faulted) = (0, 0);
    for (at, flip) in (0..FILE.len()).flat_map(|at| [(at, 1 << (at % 7)), (at, 0xff)]) {
        let mut file = FILE.to_vec();
        file[at] ^= flip;
        let Ok(object) = CodeObject::parse(&file) else {
            refused += 1;
            continue;
        };
        // A corrupt size may ask for gigabytes, which is legal but slow.
        if object.segments.iter().all(|segment| segment.address + segment.size < 1 << 20)
            && object.kernels.iter().all(|kernel| kernel.descriptor.kernarg_size < 1 << 20)
        {
            let mut device = Device::new();
            let mut module = device.load(object).unwrap();
            let launch = Launch::new("count", [1; 3], [1; 3], NO_TRAP);
            faulted += u32::from(device.launch(&mut module, &launch, short()).is_err());
        }
    }
    assert!(refused > 1000 && faulted > 50, "{refused} {faulted}");
}
