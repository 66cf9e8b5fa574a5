//! How the assemblers differ. Code asks for a rule, and never which assembler it is.

use serde::{Deserialize, Serialize};

use crate::base::expr::Syntax;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Dialect {
    #[default]
    Gnu,
    Metrowerks,
    Armips,
}

pub(crate) struct Rules {
    /// Its files and macros go to the reader in `armips`. Only C headers are preprocessed.
    pub has_own_reader: bool,
    pub syntax: Syntax,
    /// The character that starts a comment in an assembly file.
    pub comment: u8,
    /// Else all from a `;` on is a comment.
    pub semicolon_separates: bool,
    /// Blanks between two words separate arguments, as commas do.
    pub splits_at_blanks: bool,
    pub has_keyword_arguments: bool,
    /// Retail scripts of HeartGold rely on it.
    pub drops_surplus_arguments: bool,
    /// A quoted argument loses its quotes, so that it can hold blanks and commas.
    pub unquotes_arguments: bool,
    /// `.align 3` means 8 bytes.
    pub aligns_by_powers: bool,
    /// A section of code is padded with instructions that do nothing, also at its end.
    pub pads_code: bool,
    /// Scripts include the macro file with `.include`, below their C headers.
    pub includes_macros_last: bool,
    /// How the trees indent a command.
    pub indent: &'static str,
    /// What the preprocessor defines before it reads anything, as `NAME` or `NAME=VALUE`.
    pub predefined: &'static [&'static str],
}

const GNU: Rules = Rules {
    has_own_reader: false,
    syntax: Syntax::Gas,
    comment: b'@',
    semicolon_separates: true,
    splits_at_blanks: true,
    has_keyword_arguments: true,
    drops_surplus_arguments: false,
    unquotes_arguments: true,
    aligns_by_powers: true,
    pads_code: true,
    includes_macros_last: false,
    indent: "    ",
    // Those of arm-none-eabi-gcc 12.2 that name the compiler, the processor, and the size and order of bytes.
    predefined: &[
        "__ASSEMBLER__",
        "__GNUC__=12",
        "__GNUC_MINOR__=2",
        "__GNUC_PATCHLEVEL__=1",
        "__STDC__",
        "__STDC_HOSTED__",
        "__ELF__",
        "__arm__",
        "__APCS_32__",
        "__ARMEL__",
        "__ARM_32BIT_STATE",
        "__ARM_ARCH=4",
        "__ARM_ARCH_4T__",
        "__ARM_ARCH_ISA_ARM",
        "__ARM_ARCH_ISA_THUMB",
        "__ARM_EABI__",
        "__ARM_PCS",
        "__SOFTFP__",
        "__THUMB_INTERWORK__",
        "__VFP_FP__",
        "__CHAR_BIT__=8",
        "__CHAR_UNSIGNED__",
        "__SIZEOF_SHORT__=2",
        "__SIZEOF_INT__=4",
        "__SIZEOF_LONG__=4",
        "__SIZEOF_LONG_LONG__=8",
        "__SIZEOF_POINTER__=4",
        "__ORDER_LITTLE_ENDIAN__=1234",
        "__ORDER_BIG_ENDIAN__=4321",
        "__BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__",
        "_Pragma(text)=",
    ],
};

const METROWERKS: Rules = Rules {
    has_own_reader: false,
    syntax: Syntax::C,
    comment: b';',
    semicolon_separates: false,
    splits_at_blanks: false,
    has_keyword_arguments: false,
    drops_surplus_arguments: true,
    unquotes_arguments: false,
    aligns_by_powers: false,
    pads_code: false,
    includes_macros_last: true,
    indent: "\t",
    predefined: &[],
};

const ARMIPS: Rules = Rules {
    has_own_reader: true,
    syntax: Syntax::Armips,
    drops_surplus_arguments: false,
    includes_macros_last: false,
    indent: "    ",
    // Rotom includes the tree's C headers, which hide their declarations behind this.
    predefined: &["__ASSEMBLER__"],
    ..METROWERKS
};

impl Dialect {
    pub fn rules(self) -> &'static Rules {
        match self {
            Dialect::Gnu => &GNU,
            Dialect::Metrowerks => &METROWERKS,
            Dialect::Armips => &ARMIPS,
        }
    }

    pub fn syntax(self) -> Syntax {
        self.rules().syntax
    }

    pub fn comment(self) -> u8 {
        self.rules().comment
    }
}
