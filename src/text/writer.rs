//! Prints a module as annotated CLIF.

use std::fmt;

use wavelift_lower::Definition;

use super::annotation::Annotation;
use crate::Module;

/// Writes text that [`Module::parse`] reads back, and that compiles to the same bytes.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for item in self.program.items().values() {
            match &item.definition {
                Definition::Undefined => continue,
                Definition::Lds(lds) => writeln!(f, "{}", Annotation::Lds(&item.name, *lds))?,
                Definition::Data(data) => {
                    writeln!(f, "{}", Annotation::Data(&item.name, data.clone()))?
                }
                Definition::Function(function) => {
                    let text = function.clif.to_string();
                    let (signature, body) = text.split_once('\n').ok_or(fmt::Error)?;
                    writeln!(f, "{signature}")?;
                    let kernel = function.attributes.kernel.clone().map(Annotation::Kernel);
                    for annotation in kernel
                        .into_iter()
                        .chain(function.attributes.noinline.then_some(Annotation::NoInline))
                    {
                        writeln!(f, "    {annotation}")?;
                    }
                    f.write_str(body)?;
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
