//! The CLIF in the README and the manual works as it is printed.

use std::fs;

use wavelift::filetest::{self, Config, Verdict};
use wavelift::{Compiler, Module, Options};
use xtask::Result;

#[test]
fn every_example_compiles_and_every_filetest_passes() -> Result {
    let pages = fs::read_dir(crate::in_repository("docs"))?.map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let (folder, mut examples) = (tempfile::tempdir()?, 0);
    for page in pages.chain([crate::in_repository("README.md")]) {
        for rest in fs::read_to_string(&page)?.split("```clif\n").skip(1) {
            let (example, _) = rest.split_once("```").ok_or("a code block is not closed")?;
            if example.starts_with("test ") {
                let path = folder.path().join("example.clif");
                fs::write(&path, example)?;
                filetest::run(&[path], &Config::default(), |_, verdict| {
                    assert_eq!(*verdict, Verdict::Passed, "{}", page.display())
                });
            } else {
                let module = Module::parse(example, &page.display().to_string())?;
                Compiler::new().compile(&module, "gfx1100".parse()?, &Options::default())?;
            }
            examples += 1;
        }
    }
    assert!(examples > 0);
    Ok(())
}
