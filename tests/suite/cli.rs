//! The `wavelift` command, as a user runs it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value as Json;
use tempfile::TempDir;

const DOUBLE: &str = "\
function %double(i64, i32) {
    ; amdgpu: kernel workgroup_size=1,1,1
block0(v0: i64, v1: i32):
    v2 = load.i32 notrap aligned v0
    v3 = iadd v2, v2
    v4 = udiv v3, v1
    store notrap aligned v4, v0
    return
}
";
const LAUNCH: &str = r#"{"kernel": "double", "grid": [1], "block": [1, 1, 1], "args": [{"buffer": "x.bin"}, {"u32": 1}]}"#;

/// A folder that holds `k.clif`, `l.json` and `x.bin`.
struct Folder(TempDir);

struct Outcome {
    status: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("k.clif", DOUBLE);
        folder.write("l.json", LAUNCH);
        folder.write("x.bin", 21u32.to_le_bytes());
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn pipe(&self, line: &str, input: &[u8]) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        command
            .args(line.split(' '))
            .current_dir(&self.0)
            .env("WAVELIFT_DEVICE", "emulator")
            .env_remove("RUST_BACKTRACE");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// What a command that must succeed prints.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let outcome = self.pipe(line, b"");
        let stdout = String::from_utf8(outcome.stdout).unwrap();
        assert_eq!(outcome.status, 0, "{line}: {stdout}{}", outcome.stderr);
        stdout
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, message: &str) {
        let outcome = self.pipe(line, b"");
        let printed = String::from_utf8_lossy(&outcome.stdout) + outcome.stderr.as_str();
        assert!(
            outcome.status == status && printed.contains(message),
            "{line} gave {}: {printed}",
            outcome.status
        );
        assert!(!printed.contains("panicked"), "{printed}");
    }
}

#[test]
fn compiles_checks_disassembles_and_runs() {
    let folder = Folder::new();
    folder.ok("compile k.clif --mcpu gfx942 -o k.hsaco");
    assert_eq!(folder.ok("check k.hsaco"), "");
    let listing = folder.ok("disasm k.hsaco");
    assert!(listing.contains("\ndouble:\n") && listing.contains("s_endpgm"), "{listing}");
    for input in ["k.hsaco", "k.clif", "k.clif --mcpu gfx600 -O0"] {
        assert_eq!(
            folder.ok(&format!(
                "run {input} --launch l.json --out out --stats s.json --print x.bin:u32"
            )),
            "x.bin: 42\n"
        );
        assert_eq!(folder.read("out/x.bin"), 42u32.to_le_bytes());
        let stats: Json = serde_json::from_slice(&folder.read("s.json")).unwrap();
        assert!(
            stats["executed"].as_u64() > Some(4) && stats["cycles"].as_u64() > Some(0),
            "{stats}"
        );
    }
    assert_eq!(folder.read("x.bin"), 21u32.to_le_bytes());
}

#[test]
fn standard_streams_stand_for_files() {
    let folder = Folder::new();
    folder.ok("compile k.clif --mcpu gfx1100 -o k.hsaco");
    let windows = format!("\u{feff}{}", DOUBLE.replace('\n', "\r\n"));
    let code = folder.pipe("compile - --mcpu gfx1100 -o - --report", windows.as_bytes()).stdout;
    assert_eq!(code, folder.read("k.hsaco"));
    assert_eq!(
        folder.pipe("run - --launch l.json --print x.bin:u8:1", &code).stdout,
        b"x.bin: 42\n"
    );
}

#[test]
fn several_processors_give_a_bundle() {
    let folder = Folder::new();
    folder.ok("compile k.clif --mcpu gfx90a:xnack-,gfx1100 --mcpu gfx12-generic -o k.bundle");
    assert_eq!(folder.ok("disasm k.bundle").matches("double:").count(), 3);
    assert!(
        folder
            .pipe("run k.bundle --launch l.json --mcpu gfx1201", b"")
            .stderr
            .contains("gfx12-generic")
    );
    folder.fails(
        "run k.bundle --launch l.json --mcpu gfx900",
        1,
        "it holds code for gfx90a:xnack- wave64 and",
    );
    folder.fails("compile k.clif --mcpu gfx900,gfx900 -o k.bundle", 2, "gfx900 twice");
    folder.fails("compile k.clif --mcpu gfx900,gfx942 --emit asm -o k.s", 2, "one --mcpu");
    folder.write("cut.bundle", &folder.read("k.bundle")[..5000]);
    folder.fails("check cut.bundle", 1, "truncated or corrupt");
}

#[test]
fn launches_share_buffers_and_store_pointers() {
    let folder = Folder::new();
    folder.write("twice.json", format!("[{LAUNCH}, {}]", LAUNCH.replace("x.bin", "./x.bin")));
    assert_eq!(folder.ok("run k.clif --launch twice.json --print x.bin:i32"), "x.bin: 84\n");

    folder.write(
        "k.clif",
        DOUBLE.replace(
            "block0(v0: i64, v1: i32):",
            "block0(v9: i64, v1: i32):\nv0 = load.i64 aligned v9+8",
        ),
    );
    folder.write("table.bin", [7; 16]);
    folder.write("y.bin", [1, 0, 0, 0, 2, 0, 0, 0]);
    let pointing = LAUNCH.replace(
        r#""x.bin""#,
        r#""table.bin", "pointers": [{"at": 8, "buffer": "y.bin", "offset": 4}]"#,
    );
    folder.write("l.json", &pointing);
    assert_eq!(folder.ok("run k.clif --launch l.json --out out --print y.bin:u32"), "y.bin: 1 4\n");
    assert_eq!(folder.read("out/table.bin"), [7; 16]);
    folder.write("l.json", pointing.replace("8,", "9,"));
    folder.fails("run k.clif --launch l.json", 1, "no pointer fits at 9");
}

#[test]
fn shows_what_happened() {
    let folder = Folder::new();
    let report: Json =
        serde_json::from_str(&folder.ok("compile k.clif --mcpu gfx1100 --wave 64 --report=json"))
            .unwrap();
    assert_eq!(
        (&report[0]["name"], &report[0]["wave_size"], &report[0]["kernarg_bytes"]),
        (&"double".into(), &64.into(), &12.into())
    );
    assert!(
        folder
            .ok("compile k.clif --mcpu gfx900 --report")
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("double  gfx900/64")
    );
    assert!(
        folder
            .ok("compile k.clif --mcpu gfx900 --emit listing -o -")
            .contains("; 7: store.i32 notrap aligned v4, v0\n")
    );
    assert!(folder.ok("run k.clif --launch l.json --profile").contains("6  v4 = udiv v3, v1\n"));
    assert!(
        folder
            .pipe("run k.clif --launch l.json --trace", b"")
            .stderr
            .trim_end()
            .ends_with("exec=00000001 s_endpgm")
    );
    let passes =
        folder.pipe("compile k.clif --mcpu gfx900 --dump select --time-passes", b"").stderr;
    assert!(
        passes.contains("; %double after select\n") && passes.contains("\nallocate "),
        "{passes}"
    );
    let timed: Json =
        serde_json::from_str(&folder.ok("bench k.clif --mcpu gfx900 --runs 3")).unwrap();
    assert!(timed["name"] == "k" && timed["median_us"].as_f64() > Some(0.0));
    assert!(folder.ok("targets").lines().any(|line| line.starts_with("gfx1100 ")
        && line.contains("32,64")
        && line.contains("wmma")));
}

#[test]
fn a_trap_names_its_code_work_item_and_line() {
    let folder = Folder::new();
    folder.write("l.json", LAUNCH.replace(r#""u32": 1"#, r#""u32": 0"#));
    let message = "k.clif:6: in %double: trap int_divz in workgroup [0, 0, 0], work-item [0, 0, 0]\n     6 | v4 = udiv v3, v1\n";
    folder.fails("run k.clif --launch l.json --out out", 1, message);
    assert!(!folder.0.path().join("out").exists());
}

#[test]
fn bad_source_names_its_line_and_leaves_the_output() {
    let folder = Folder::new();
    folder.write("k.hsaco", "before");
    for (from, to, message) in [
        ("iadd v2, v2", "iadd v2 v2", "k.clif:5: expected ','"),
        ("iadd v2, v2", "iadd v2, v0", "k.clif:5: in %double: arg 1 (v0) has type i64"),
        (
            "v3 = iadd",
            "v4000000000 = iadd",
            "k.clif:5: the number in `v4000000000` is over the limit",
        ),
        ("kernel ", "kernal ", "k.clif:2: unknown annotation `kernal`"),
        ("1,1,1", "64,64,1", "k.clif:1: in %double: a workgroup has 1 to 1024 work-items"),
        ("amdgpu:", "", "k.clif: there is no kernel"),
        ("return\n}", "return", "k.clif:8: "),
        ("v3 = iadd", "v3\u{a0}= iadd", "k.clif:5: the character U+00A0"),
        ("\n", "\r", "k.clif:1: a carriage return"),
    ] {
        folder.write("k.clif", DOUBLE.replace(from, to));
        folder.fails("compile k.clif --mcpu gfx1100 -o k.hsaco", 1, message);
    }
    folder.write("k.clif", [0xff, 0xfe, b'f', 0]);
    folder.fails("compile k.clif --mcpu gfx1100 -o k.hsaco", 1, "k.clif: not CLIF text in UTF-8");
    folder.fails("compile none.clif --mcpu gfx1100 -o k.hsaco", 1, "none.clif: ");
    assert_eq!(folder.read("k.hsaco"), b"before");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[test]
fn bad_usage_has_status_2() {
    let folder = Folder::new();
    folder.fails("compile k.clif --mcpu gfx9000 -o k.hsaco", 2, "unknown processor `gfx9000`");
    folder.fails("compile k.clif --mcpu gfx942 --wave 32 -o k.hsaco", 2, "gfx942 has no wave32");
    folder.fails("compile k.clif --mcpu gfx1100:xnack+ -o k.hsaco", 2, "gfx1100 has no xnack");
    folder.fails("compile k.clif --mcpu gfx942 -O1 -o k.hsaco", 2, "possible values: 0, 2");
    folder.fails("compile k.clif --mcpu gfx942", 2, "--output");
    folder.fails("bench k.clif --mcpu gfx942 --runs 0", 2, "--runs");
    folder.fails("run k.clif --launch l.json --print z.bin:u8", 2, "no buffer `z.bin`");
}

#[test]
fn a_launch_that_does_not_fit_is_refused() {
    let folder = Folder::new();
    folder.ok("compile k.clif --mcpu gfx1100 -o k.hsaco");
    for (from, to, message) in [
        ("double", "triple", "l.json: there is no kernel named `triple`; the kernels are: double"),
        (r#", {"u32": 1}"#, "", "takes 2 arguments, but the launch gives 1"),
        (
            "u32",
            "u64",
            "argument 1 of kernel `double` is a value of 4 bytes, but the launch gives a value of 8",
        ),
        ("u32", "int", "unknown type `int`"),
        ("1}]", "-1}]", "`-1` is not a value of type u32 at line 1"),
        ("[1, 1, 1]", "[2, 1, 1]", "l.json: cannot launch"),
        ("[1],", "[0],", "l.json: cannot launch"),
        ("grid", "grids", "unknown field `grids`"),
        ("x.bin", "z.bin", "buffer `z.bin`: "),
        ("]}", "]", "EOF while parsing"),
    ] {
        folder.write("l.json", LAUNCH.replace(from, to));
        folder.fails("run k.hsaco --launch l.json", 1, message);
    }
    folder.write("cut.hsaco", &folder.read("k.hsaco")[..900]);
    for command in
        ["check cut.hsaco", "disasm cut.hsaco", "run cut.hsaco --launch l.json", "check k.clif"]
    {
        folder.fails(command, 1, "not a valid code object");
    }
}

#[test]
fn check_finds_a_missing_wait() {
    let folder = Folder::new();
    folder.ok("compile k.clif --mcpu gfx900 -o k.hsaco");
    let mut code = folder.read("k.hsaco");
    let (wait_for_scalar_loads, nop) =
        (0xbf8c_c07f_u32.to_le_bytes(), 0xbf80_0000_u32.to_le_bytes());
    *code.as_chunks_mut().0.iter_mut().find(|word| **word == wait_for_scalar_loads).unwrap() = nop;
    folder.write("k.hsaco", code);
    folder.fails("check k.hsaco", 1, "k.hsaco: ");
}

#[test]
fn each_kind_of_filetest_can_fail() {
    let folder = Folder::new();
    let add = "function %add(i32, i32) -> i32 {\nblock0(v0: i32, v1: i32):\nv2 = iadd v0, v1\nreturn v2\n}\n";
    for (test, body, right, wrong, message) in [
        (
            "run",
            add,
            "; run: %add(1, 2) == 3",
            "; run: %add(1, 2) == 4",
            "line 8: `run: %add(1, 2) == 4` gave 3",
        ),
        (
            "run",
            add,
            "; run: %add(1, 2) != 4",
            "; trap: %add(1, 2) == int_ovf",
            "finishes without trap int_ovf",
        ),
        ("run", add, "; run: %add(0, 0) == 0", "; rum: %add(0, 0) == 0", "finds no `run:`"),
        (
            "run",
            DOUBLE,
            "; launch: %double x=i32[4] i32=1\n; expect: x=[8]",
            "; launch: %double x=i32[4] i32=1\n; expect: x=[9]",
            "x[0] is 8, expected 9",
        ),
        (
            "run",
            DOUBLE,
            "; launch: %double x=i32[4] i32=0\n; expect: trap int_divz",
            "; launch: %double x=i32[4] i32=0\n; expect: x=[_]",
            "trap int_divz",
        ),
        ("compile", add, "; check: v_add_nc_u32_e32", "; check: v_mul", "filecheck failed"),
        (
            "compile",
            add,
            "; [gfx1100] check: s_setpc_b64",
            "; [gfx900] check: s_setpc_b64",
            "not one of the file's targets",
        ),
        (
            "error",
            add,
            "; error: there is no kernel",
            "; error: something else",
            "the error is another",
        ),
    ] {
        let file = |directives| format!("test {test}\ntarget amdgcn gfx1100\n{body}{directives}\n");
        folder.write("t.clif", file(right));
        assert_eq!(folder.ok("test t.clif"), "1 passed, 0 failed, 0 skipped\n");
        folder.write("t.clif", file(wrong));
        folder.fails("test t.clif", 1, message);
    }

    folder.write("t.clif", format!("test compile precise-output\ntarget amdgcn gfx900\n{add}"));
    folder.fails("test t.clif", 1, "0 passed, 1 failed, 0 skipped");
    folder.ok("test t.clif --bless");
    folder.ok("test t.clif");
    folder.write(
        "t.clif",
        String::from_utf8(folder.read("t.clif")).unwrap().replace("v_add", "v_sub"),
    );
    folder.fails("test t.clif", 1, "where the output is `;   v_add_u32");

    folder.write("t.clif", format!("test interpret\ntest run\nset opt_level=speed_and_size\ntarget x86_64\n{add}; run: %add(1, 2) == 3"));
    assert!(folder.ok("test t.clif").ends_with("0 passed, 0 failed, 1 skipped\n"));
    assert_eq!(
        folder.ok("test t.clif --mcpu gfx1030 --wave 64 -O0"),
        "1 passed, 0 failed, 0 skipped\n"
    );
}
