//! The matrix cores, whose intrinsics' names follow from a product's shape and types.

use cranelift_codegen::ir::{Type, Value, types};

use super::Gpu;

named! {
    /// What a matrix product's sources hold.
    pub enum Element {
        /// Half precision.
        F16 = "f16",
        /// `bf16`, in `i16` lanes.
        Bf16 = "bf16",
        /// Single precision.
        F32 = "f32",
        /// Single precision, of which the product uses ten bits of fraction.
        Xf32 = "xf32",
        /// Double precision.
        F64 = "f64",
        /// Packed 8-bit floats with four bits of exponent.
        Fp8 = "fp8",
        /// Packed 8-bit floats with five bits of exponent.
        Bf8 = "bf8",
        /// Packed signed bytes.
        I8 = "i8",
        /// Packed unsigned bytes.
        U8 = "u8",
        /// Packed signed 4-bit integers.
        I4 = "i4",
        /// Packed unsigned 4-bit integers.
        U4 = "u4",
    }
}

impl Element {
    fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I4)
    }

    fn eight_bit_format(self) -> Option<u32> {
        match self {
            Self::Fp8 => Some(0),
            Self::Bf8 => Some(1),
            _ => None,
        }
    }

    /// RDNA's names leave the sign of an integer to an operand.
    fn name_on_rdna(self) -> &'static str {
        match self {
            Self::I8 | Self::U8 => "iu8",
            Self::I4 | Self::U4 => "iu4",
            _ => self.name(),
        }
    }
}

/// A matrix product `a * b + c`. The type of `c` gives the result's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Product {
    /// M, N and K: `a` is M by K, and `b` is K by N.
    pub shape: [u32; 3],
    /// What `a` holds.
    pub a: Element,
    /// What `b` holds.
    pub b: Element,
    /// CDNA: the CBSZ field, which broadcasts one block of `a`.
    pub cbsz: u32,
    /// CDNA: the ABID field, which says which block.
    pub abid: u32,
    /// CDNA, unless sparse: the BLGP field, which permutes the lanes of `b`.
    pub blgp: u32,
    /// RDNA: integer sums saturate.
    pub clamp: bool,
    /// GFX11: a 16-bit result goes to the high half of each dword.
    pub high_half: bool,
    /// GFX11: a 16-bit result keeps the other half of each dword of `c`.
    pub tied: bool,
}

impl Product {
    /// A product of two matrices of one type, with no modifiers.
    pub fn new(shape: [u32; 3], element: Element) -> Self {
        Self {
            shape,
            a: element,
            b: element,
            cbsz: 0,
            abid: 0,
            blgp: 0,
            clamp: false,
            high_half: false,
            tied: false,
        }
    }

    /// The start of a name, as in `amdgcn_wmma_f32_16x16x16`.
    fn stem(self, family: &str, sum: Type) -> String {
        let [m, n, k] = self.shape;
        match sum.lane_type() {
            types::I16 => format!("amdgcn_{family}_bf16_{m}x{n}x{k}"),
            lane => format!("amdgcn_{family}_{lane}_{m}x{n}x{k}"),
        }
    }

    /// The end of a name. Only 8-bit floats name both sources.
    fn sources(self, name: fn(Element) -> &'static str) -> String {
        let (a, b) = (name(self.a), name(self.b));
        if a == b && self.a.eight_bit_format().is_none() {
            a.to_owned()
        } else {
            format!("{a}_{b}")
        }
    }
}

/// The matrix cores. Operands are spread over the lanes as AMD's instruction set manuals show, so
/// every lane must be active.
impl Gpu<'_, '_> {
    /// `a * b + c` on CDNA.
    pub fn mfma(&mut self, product: Product, a: Value, b: Value, c: Value) -> Value {
        let (source, sum) = (self.type_of(a), self.type_of(c));
        // gfx950's widest products give each source's format as an operand, and then four for scales.
        let formats = [product.a, product.b].map(Element::eight_bit_format);
        if let ([Some(a_format), Some(b_format)], 256) = (formats, source.bits()) {
            let controls = [a_format, b_format, 0, 0, 0, 0].map(|field| self.immediate(field));
            let name = product.stem("mfma_scale", sum) + "_f8f6f4";
            return self.value(&name, &[&[a, b, c][..], &controls].concat(), sum);
        }
        // The names that came with gfx942 and later have an underscore, and gfx90a's `bf16` a suffix.
        let (before, after) = match (product.a, source.bits()) {
            (Element::Xf32 | Element::Fp8 | Element::Bf8, _) | (Element::I8, 64) | (_, 128) => {
                ("_", "")
            }
            (Element::Bf16, 64) => ("", "_1k"),
            _ => ("", ""),
        };
        let (stem, sources) = (product.stem("mfma", sum), product.sources(Element::name));
        let [cbsz, abid, blgp] =
            [product.cbsz, product.abid, product.blgp].map(|field| self.immediate(field));
        self.value(&format!("{stem}{before}{sources}{after}"), &[a, b, c, cbsz, abid, blgp], sum)
    }

    /// `a * b + c` on CDNA, where `index` places the two values of each four that `a` has.
    pub fn smfmac(
        &mut self,
        product: Product,
        a: Value,
        b: Value,
        c: Value,
        index: Value,
    ) -> Value {
        let sum = self.type_of(c);
        let (stem, sources) = (product.stem("smfmac", sum), product.sources(Element::name));
        let [cbsz, abid] = [product.cbsz, product.abid].map(|field| self.immediate(field));
        self.value(&format!("{stem}_{sources}"), &[a, b, c, index, cbsz, abid], sum)
    }

    /// `a * b + c` on RDNA.
    pub fn wmma(&mut self, product: Product, a: Value, b: Value, c: Value) -> Value {
        let mut operands = self.rdna_operands(product, [a, b, c], None);
        if self.type_of(c).lane_bits() == 16 {
            operands.push(self.flag(product.high_half));
        }
        self.rdna_product("wmma", product, &operands, self.type_of(c))
    }

    /// `a * b + c` on RDNA, where `index` places the two values of each four that `a` has.
    pub fn swmmac(
        &mut self,
        product: Product,
        a: Value,
        b: Value,
        c: Value,
        index: Value,
    ) -> Value {
        let operands = self.rdna_operands(product, [a, b, c], Some(index));
        self.rdna_product("swmmac", product, &operands, self.type_of(c))
    }

    fn rdna_operands(
        &mut self,
        product: Product,
        [a, b, c]: [Value; 3],
        index: Option<Value>,
    ) -> Vec<Value> {
        if self.type_of(c).lane_type() != types::I32 {
            return [a, b, c].into_iter().chain(index).collect();
        }
        let flags = [product.a.is_signed(), product.b.is_signed(), product.clamp];
        let [a_signed, b_signed, clamp] = flags.map(|flag| self.flag(flag));
        [a_signed, a, b_signed, b, c].into_iter().chain(index).chain([clamp]).collect()
    }

    fn rdna_product(
        &mut self,
        family: &str,
        product: Product,
        operands: &[Value],
        sum: Type,
    ) -> Value {
        let (stem, sources) = (product.stem(family, sum), product.sources(Element::name_on_rdna));
        let tied = if product.tied { "_tied" } else { "" };
        self.value(&format!("{stem}_{sources}{tied}"), operands, sum)
    }
}
