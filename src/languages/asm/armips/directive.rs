//! The directives of armips that scripts use. This is the one list of their names.

use crate::base::source::Symbol;
use crate::formats::bytecode::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Directive {
    Data(Width),
    Align,
    Fill,
    IncludeBinary,
    If(Test),
    ElseIf(Test),
    Else,
    EndIf,
    Macro,
    EndMacro,
    /// `.equ NAME, VALUE`, which only hg-engine's fork of armips has.
    Equate,
    DefineLabel,
    Include,
    Create,
    Open,
    Close,
    /// To an address, which counts from the one that the file was opened with.
    Origin,
    /// To a position in the file.
    FileOrigin,
    Skip,
    Error,
    Warning,
    /// It is about machine code or armips's own output, and changes no byte of a script.
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Value,
    Defined(bool),
}

impl Directive {
    /// Those that a misspelt directive is compared with.
    pub const COMMON: [&str; 16] = [
        ".align",
        ".byte",
        ".close",
        ".create",
        ".definelabel",
        ".else",
        ".elseif",
        ".endif",
        ".endmacro",
        ".halfword",
        ".if",
        ".include",
        ".macro",
        ".open",
        ".org",
        ".word",
    ];

    #[inline]
    pub fn named(word: Symbol) -> Option<Directive> {
        Some(match word.folded().as_str().strip_prefix('.')? {
            "word" | "dw" | "dcd" | "d32" => Directive::Data(Width::U32),
            "halfword" | "hword" | "dh" | "dcw" | "d16" => Directive::Data(Width::U16),
            "byte" | "db" | "dcb" | "d8" | "ascii" => Directive::Data(Width::U8),
            "if" => Directive::If(Test::Value),
            "endif" => Directive::EndIf,
            "else" => Directive::Else,
            "ifdef" => Directive::If(Test::Defined(true)),
            "ifndef" => Directive::If(Test::Defined(false)),
            "elseif" => Directive::ElseIf(Test::Value),
            "elseifdef" => Directive::ElseIf(Test::Defined(true)),
            "elseifndef" => Directive::ElseIf(Test::Defined(false)),
            "macro" => Directive::Macro,
            "endmacro" => Directive::EndMacro,
            "equ" => Directive::Equate,
            "definelabel" => Directive::DefineLabel,
            "align" => Directive::Align,
            "fill" => Directive::Fill,
            "incbin" | "import" => Directive::IncludeBinary,
            "include" => Directive::Include,
            "create" | "createfile" => Directive::Create,
            "open" | "openfile" => Directive::Open,
            "close" | "closefile" => Directive::Close,
            "org" => Directive::Origin,
            "orga" => Directive::FileOrigin,
            "skip" => Directive::Skip,
            "error" => Directive::Error,
            "warning" => Directive::Warning,
            "nds" | "gba" | "thumb" | "arm" | "pool" | "notice" | "sym" | "erroronwarning" => Directive::Ignored,
            _ => return None,
        })
    }

    pub fn is_conditional(self) -> bool {
        matches!(self, Directive::If(_) | Directive::ElseIf(_) | Directive::Else | Directive::EndIf)
    }

    /// The name that GNU as has for it too. A macro's body holds that one, so that those who look into
    /// macros need to know one dialect only.
    pub fn shared_name(self) -> Option<&'static str> {
        match self {
            Directive::Data(Width::U8) => Some(".byte"),
            Directive::Data(Width::U16) => Some(".hword"),
            Directive::Data(Width::U32) => Some(".word"),
            _ => None,
        }
    }
}
