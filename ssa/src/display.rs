//! The text form, for dumps and tests.

use std::fmt::{self, Display, Formatter};

use crate::{
    Access, Block, Edge, Exit, FloatCond, Format, Function, Input, IntCond, Op, Order, Ty, Value,
};

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BOOL => f.write_str("bool"),
            Self::VOID => f.write_str("void"),
            _ => write!(f, "b{}", u32::from(self.dwords()) * 32),
        }
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { space, bytes, offset, .. } = self;
        write!(f, "{space:?} bytes={bytes} offset={offset} align={}", 1 << self.align_log2)?;
        if self.region != 0 {
            write!(f, " region={}", self.region)?;
        }
        if self.order != Order::Plain {
            write!(f, " {:?} {:?}", self.order, self.scope)?;
        }
        let flags = [
            (self.signed, " signed"),
            (self.invariant, " invariant"),
            (self.volatile, " volatile"),
        ];
        flags.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, name)| f.write_str(name))
    }
}

/// Prints the reachable blocks. Floating nodes appear where they are used.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, slot) in self.slots.iter().enumerate().filter(|(_, slot)| slot.bytes != 0) {
            writeln!(f, "slot{index}: bytes={} align={}", slot.bytes, slot.align)?;
        }
        for block in self.reachable_blocks() {
            let data = &self.blocks[block];
            let params = data.params.iter().map(|&param| format!("{param}: {}", self[param].ty));
            writeln!(f, "{block}({}):", params.collect::<Vec<_>>().join(", "))?;
            for &value in &data.nodes {
                writeln!(f, "    {}", self.show_node(value))?;
            }
            match &data.exit {
                Exit::Jump(edge) => writeln!(f, "    jump {}", self.show_edge(edge))?,
                Exit::Branch(condition, [then, otherwise]) => {
                    let (then, otherwise) = (self.show_edge(then), self.show_edge(otherwise));
                    writeln!(f, "    branch {}, {then}, {otherwise}", self.show_use(*condition))?;
                }
                Exit::Return(values) => writeln!(f, "    return({})", self.show_uses(values))?,
            }
        }
        Ok(())
    }
}

impl Function {
    /// One line that defines a value.
    pub(crate) fn show_node(&self, value: Value) -> String {
        let node = &self[value];
        let result = match node.ty {
            Ty::VOID if node.op != Op::Call => String::new(),
            ty => format!("{value}: {ty} = "),
        };
        let text = [
            format!("{result}{:?}", node.op),
            self.show_uses(self.args(value)),
            self.show_immediate(value),
        ];
        text.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn show_immediate(&self, value: Value) -> String {
        use Op::*;
        let node = &self[value];
        let imm = node.imm;
        let text = match node.op {
            Load | Store | Atomic(_) | AtomicCas => node.access().to_string(),
            Fence => format!("{:?} {:?}", node.access().order, node.access().scope),
            Icmp => format!("{:?}", IntCond::from_bits(imm)),
            Fcmp => format!("{:?} {:?}", node.format(), FloatCond((imm >> 8) as u8)),
            FloatConvert => format!("{:?} from {:?}", node.format(), Format::from_bits(imm >> 8)),
            Ubfe | Sbfe => format!("offset={} width={}", imm & 0xff, imm >> 8),
            Machine => format!("{:?}", self.machine_ops[imm as usize].op),
            Extract | Result | TrapIf | StackAddress | SymbolAddress | Call => imm.to_string(),
            op if op.has_format() => format!("{:?}", node.format()),
            _ => return String::new(),
        };
        format!("[{text}]")
    }

    fn show_use(&self, value: Value) -> String {
        let node = &self[value];
        match (node.op, node.ty) {
            (Op::Const, Ty::BOOL) => (node.imm != 0).to_string(),
            (Op::Const, _) if node.imm < 0x1_0000 => node.imm.to_string(),
            (Op::Const, _) => format!("{:#x}", node.imm),
            (Op::Undef, _) => "undef".to_owned(),
            (Op::Input, _) => format!("{:?}", Input::ALL[node.imm as usize]),
            _ => value.to_string(),
        }
    }

    fn show_uses(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.show_use(value)).collect::<Vec<_>>().join(", ")
    }

    fn show_edge(&self, edge: &Edge) -> String {
        format!("{}({})", edge.to, self.show_uses(&edge.args))
    }

    /// In reverse postorder.
    fn reachable_blocks(&self) -> Vec<Block> {
        let mut seen = cranelift_entity::EntitySet::new();
        let mut order = Vec::new();
        let mut walk = Vec::from_iter(self.blocks.keys().next().map(|entry| (entry, 0)));
        while let Some((block, visited)) = walk.pop() {
            match self.blocks[block].exit.edges().iter().rev().nth(visited) {
                Some(edge) => {
                    walk.push((block, visited + 1));
                    if seen.insert(edge.to) {
                        walk.push((edge.to, 0));
                    }
                }
                None => order.push(block),
            }
        }
        order.reverse();
        order
    }
}
