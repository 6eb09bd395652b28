//! Checks that a function is well formed.

use cranelift_entity::SecondaryMap;

use crate::{Block, Cfg, Exit, Format, Function, Op, Space, Ty, Value};

/// Checks types, edges, and that every definition comes before its uses. The error names the first
/// fault. It works on a copy, so it is for tests and debug builds.
pub fn validate(func: &Function) -> Result<(), String> {
    let mut func = func.clone();
    let mut cfg = Cfg::default();
    cfg.normalize(&mut func).map_err(|error| error.to_string())?;
    let mut defined_in = SecondaryMap::<Value, Option<Block>>::new();
    for &block in cfg.order() {
        let data = &func.blocks[block];
        let check_use = |defined_in: &SecondaryMap<Value, Option<Block>>, value: Value| {
            let reaches = defined_in[value].is_some_and(|home| cfg.dominates(home, block));
            (reaches || func[value].is_floating())
                .then_some(())
                .ok_or_else(|| format!("{block} uses {value} where it is not defined"))
        };
        for (index, &value) in data.params.iter().chain(&data.nodes).enumerate() {
            let node = &func[value];
            let fault = |what| Err(format!("`{}` in {block} {what}", func.show_node(value)));
            func.args(value).iter().try_for_each(|&arg| check_use(&defined_in, arg))?;
            if node.block != block || defined_in[value].replace(block).is_some() {
                return fault("belongs elsewhere");
            }
            if node.is_floating() || (node.op == Op::Param) != (index < data.params.len()) {
                return fault("cannot be listed there");
            }
            if !is_well_typed(&func, value) {
                return fault("has the wrong types");
            }
        }
        data.exit.uses().try_for_each(|value| check_use(&defined_in, value))?;
        if matches!(data.exit, Exit::Branch(condition, _) if func[condition].ty != Ty::BOOL) {
            return Err(format!("{block} branches on something that is not a boolean"));
        }
        for edge in data.exit.edges() {
            let ty = |&value: &Value| func[value].ty;
            if !edge.args.iter().map(ty).eq(func.blocks[edge.to].params.iter().map(ty)) {
                return Err(format!("{block} passes the wrong arguments to {}", edge.to));
            }
        }
    }
    Ok(())
}

fn is_well_typed(func: &Function, value: Value) -> bool {
    use Op::*;
    const B32: Ty = Ty::B32;
    let node = &func[value];
    let ty = node.ty;
    let args: Vec<Ty> = func.args(value).iter().map(|&arg| func[arg].ty).collect();
    let first = args.first().copied().unwrap_or(Ty::VOID);
    let is_integer = |ty| ty == B32 || ty == Ty::B64;
    let float = || node.format().ty();
    let address = || match node.access().space {
        Space::Global | Space::Flat => Ty::B64,
        Space::Lds | Space::Private => B32,
    };
    let data = || node.access().ty();
    match node.op {
        Const | Undef | Param | Input | Machine | Call => true,
        Pack => args.iter().map(|arg| arg.dwords()).sum::<u8>() == ty.dwords(),
        Extract => args.len() == 1 && node.imm as u8 + ty.dwords() <= first.dwords(),
        ReadIndexed => ty == B32 && args == [first, B32],
        WriteIndexed => args == [ty, B32, B32],
        Result => args.len() == 1 && func[node.arg(0)].block == node.block,
        Iadd | Isub | Udiv | Sdiv | Urem | Srem => is_integer(ty) && args == [ty, ty],
        Imul | Umulhi | Smulhi | Umin | Umax | Smin | Smax | PackHalves => {
            ty == B32 && args == [B32, B32]
        }
        UmulWide | SmulWide => ty == Ty::B64 && args == [B32, B32],
        And | Or | Xor => (ty == B32 || ty == Ty::BOOL) && args == [ty, ty],
        Not => (ty == B32 || ty == Ty::BOOL) && args == [ty],
        Shl | Ushr | Sshr => is_integer(ty) && args == [ty, B32],
        FunnelShr => ty == B32 && args == [B32; 3],
        Ubfe | Sbfe => ty == B32 && args == [B32] && (node.imm & 0xff) + (node.imm >> 8) <= 32,
        Clz | Ctz | Popcnt | Bitrev | Bswap | Alloca => ty == B32 && args == [B32],
        Icmp => ty == Ty::BOOL && is_integer(first) && args == [first, first],
        Select => ty.dwords() <= 2 && args == [Ty::BOOL, ty, ty],
        Fadd | Fsub | Fmul | Fminnum | Fmaxnum => ty == float() && args == [ty, ty],
        Fma => ty == float() && args == [ty; 3],
        Fneg | Fabs | Fcanonicalize | Floor | Ceil | Trunc | Nearest => {
            ty == float() && args == [ty]
        }
        Fcmp => ty == Ty::BOOL && args == [float(); 2],
        FloatToSint | FloatToUint => ty == B32 && args == [float()],
        SintToFloat | UintToFloat => ty == float() && args == [B32],
        FloatConvert => ty == float() && args == [Format::from_bits(node.imm >> 8).ty()],
        Ballot => is_integer(ty) && args == [Ty::BOOL],
        InverseBallot => ty == Ty::BOOL && is_integer(first),
        ReadFirstLane | PerLane => args == [ty],
        ReadLane => args == [ty, B32],
        Load => ty == data() && args == [address()],
        Store => args == [address(), data()],
        Atomic(_) => args == [address(), data()],
        AtomicCas => args == [address(), data(), data()],
        TrapIf => args == [Ty::BOOL],
        Fence | Barrier | StackAddress | SymbolAddress => args.is_empty(),
    }
}
