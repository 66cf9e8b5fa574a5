//! The assembler's directives. This is the one list of their names.

use super::Dialect;
use crate::base::source::Symbol;
use crate::formats::bytecode::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directive {
    Data(Width),
    /// Numbers of this many bytes, which is more than any operand has.
    WideData(usize),
    Text {
        is_terminated: bool,
    },
    Space,
    Fill,
    IncludeBinary,
    /// The width is that of the filler.
    Align(Alignment, Width),
    Origin,
    Assign(Assignment),
    If(Test),
    ElseIf,
    Else,
    EndIf,
    Open(Block),
    EndMacro,
    EndRepeat,
    ExitMacro,
    Purge,
    Include,
    End,
    Error,
    Warning,
    /// An error for a number below 500, else a warning.
    Fail,
    /// The directive is the section's name, as `.text` is.
    StandardSection,
    Section,
    /// The instruction set decides how code is padded. `.code` has it as a number of bits.
    InstructionSet {
        is_thumb: Option<bool>,
    },
    /// It describes an object file, a listing or machine code, and a script is none of those.
    Ignored,
}

/// How the operand of an alignment is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alignment {
    Bytes,
    Power,
    /// `.align`, which each dialect reads in its own way.
    Native,
    /// `.even`, which has no operand.
    Even,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assignment {
    Again,
    Once,
    /// Once, and the expression is worked out anew at each use.
    Formula,
}

/// What a conditional tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    /// Holds when the value compares with zero in this way, or when it does not.
    Value(std::cmp::Ordering, bool),
    Blank(bool),
    SameText(bool),
    Defined(bool),
}

/// A run of lines that is recorded first, and assembled later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Block {
    Macro,
    Repeat,
    EachArgument,
    EachCharacter,
}

impl Directive {
    /// Those that a misspelt directive is compared with.
    pub(super) const COMMON: [&str; 16] = [
        ".balign", ".byte", ".else", ".endif", ".endm", ".error", ".if", ".ifdef", ".ifndef", ".include", ".long",
        ".macro", ".rodata", ".set", ".short", ".word",
    ];

    /// Ignores case, as the assemblers do.
    #[inline]
    pub fn named(word: Symbol) -> Option<Directive> {
        if word.as_str().starts_with('.') { Directive::after_dot(&word.folded().as_str()[1..]) } else { None }
    }

    pub fn is_conditional(self) -> bool {
        matches!(self, Directive::If(_) | Directive::ElseIf | Directive::Else | Directive::EndIf)
    }

    fn after_dot(name: &str) -> Option<Directive> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        Some(match name {
            "short" | "hword" | "2byte" | "dc.w" | "dc" => Directive::Data(Width::U16),
            "byte" | "dc.b" => Directive::Data(Width::U8),
            "long" | "word" | "int" | "4byte" | "dc.l" | "dc.a" => Directive::Data(Width::U32),
            "if" | "ifne" => Directive::If(Test::Value(Equal, false)),
            "else" | "elsec" => Directive::Else,
            "endif" | "endc" => Directive::EndIf,
            "macro" => Directive::Open(Block::Macro),
            "endm" => Directive::EndMacro,
            "set" | "equ" => Directive::Assign(Assignment::Again),
            "balign" => Directive::Align(Alignment::Bytes, Width::U8),
            "elseif" => Directive::ElseIf,
            "ifeq" => Directive::If(Test::Value(Equal, true)),
            "iflt" => Directive::If(Test::Value(Less, true)),
            "ifge" => Directive::If(Test::Value(Less, false)),
            "ifgt" => Directive::If(Test::Value(Greater, true)),
            "ifle" => Directive::If(Test::Value(Greater, false)),
            "ifb" => Directive::If(Test::Blank(true)),
            "ifnb" => Directive::If(Test::Blank(false)),
            "ifc" | "ifeqs" => Directive::If(Test::SameText(true)),
            "ifnc" | "ifnes" => Directive::If(Test::SameText(false)),
            "ifdef" => Directive::If(Test::Defined(true)),
            "ifndef" | "ifnotdef" => Directive::If(Test::Defined(false)),
            "equiv" => Directive::Assign(Assignment::Once),
            "eqv" => Directive::Assign(Assignment::Formula),
            "quad" | "8byte" => Directive::WideData(8),
            "octa" => Directive::WideData(16),
            "ascii" => Directive::Text { is_terminated: false },
            "asciz" | "string" | "string8" => Directive::Text { is_terminated: true },
            "space" | "skip" | "zero" | "ds.b" | "dcb.b" => Directive::Space,
            "fill" => Directive::Fill,
            "incbin" => Directive::IncludeBinary,
            "balignw" => Directive::Align(Alignment::Bytes, Width::U16),
            "balignl" => Directive::Align(Alignment::Bytes, Width::U32),
            "p2align" => Directive::Align(Alignment::Power, Width::U8),
            "p2alignw" => Directive::Align(Alignment::Power, Width::U16),
            "p2alignl" => Directive::Align(Alignment::Power, Width::U32),
            "align" => Directive::Align(Alignment::Native, Width::U8),
            "even" => Directive::Align(Alignment::Even, Width::U8),
            "org" => Directive::Origin,
            "rept" | "rep" => Directive::Open(Block::Repeat),
            "irp" | "irep" => Directive::Open(Block::EachArgument),
            "irpc" | "irepc" => Directive::Open(Block::EachCharacter),
            "endr" => Directive::EndRepeat,
            "exitm" | "mexit" => Directive::ExitMacro,
            "purgem" => Directive::Purge,
            "include" => Directive::Include,
            "end" => Directive::End,
            "error" | "err" | "abort" => Directive::Error,
            "warning" => Directive::Warning,
            "fail" => Directive::Fail,
            "text" | "data" | "rodata" => Directive::StandardSection,
            "section" => Directive::Section,
            "arm" => Directive::InstructionSet { is_thumb: Some(false) },
            "thumb" | "thumb_func" | "force_thumb" => Directive::InstructionSet { is_thumb: Some(true) },
            "code" => Directive::InstructionSet { is_thumb: None },
            "global" | "globl" | "public" | "extern" | "local" | "weak" | "hidden" | "protected" | "internal"
            | "type" | "size" | "func" | "endfunc" | "file" | "loc" | "ident" | "option" | "syntax" | "cpu"
            | "arch" | "arch_extension" | "fpu" | "eabi_attribute" | "pool" | "ltorg" | "noaltmacro" | "print"
            | "list" | "nolist" | "title" | "sbttl" | "psize" | "eject" => Directive::Ignored,
            _ => return None,
        })
    }
}

impl Alignment {
    /// The multiple of bytes that `operand` asks for. A missing operand is 0.
    pub fn bytes(self, operand: i64, dialect: Dialect) -> i64 {
        match self {
            Alignment::Even => 2,
            // Both assemblers read a bare `.align` as four bytes.
            Alignment::Native if operand == 0 => 4,
            Alignment::Native if !dialect.rules().aligns_by_powers => operand,
            Alignment::Native | Alignment::Power => 1 << operand.clamp(0, 62),
            Alignment::Bytes => operand,
        }
    }
}
