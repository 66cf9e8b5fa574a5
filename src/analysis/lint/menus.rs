//! Menus that leave the screen, and entries that are too wide for their buttons.

use super::FileId;
use super::decoded::Decoded;
use super::findings::{Finding, Findings};
use super::input::Site;
use crate::base::diagnostic::{Code, Level};
use crate::base::effect::Value;
use crate::formats::text::{MenuLayout, TextBox};
use crate::languages::commands::MenuReader;

pub(super) fn check(decoded: &Decoded<'_>, file: FileId, findings: &mut Findings<'_>) {
    let world = decoded.world;
    let Some((script, dialog)) = decoded.file(file).map(|file| &file.script).zip(world.text_box) else { return };
    let mut reader = MenuReader::default();
    for instruction in script.instructions.values() {
        let constant = |index: usize| u8::try_from(*instruction.values.get(index)?).ok();
        let label = || match instruction.texts().next()?.id {
            Value::Literal(id) => Some(id),
            Value::Variable(_) => None,
        };
        let site = Site { file, offset: instruction.offset };
        let Some(menu) = reader.read(instruction.command, site, constant, label) else { continue };
        let bank = if menu.is_global { world.menu_bank } else { world.file(file).banks.first().copied() };
        let Some((bank, span)) = bank.and_then(|bank| world.bank(bank)).zip(world.statement(menu.start)) else {
            continue;
        };
        let labels = menu.labels.iter().map(|id| {
            let id = (*id)?;
            Some((bank.built.bank.messages.get(usize::from(id.word()))?, world.field(site.at(id.offset))?.span))
        });
        let font = if menu.layout == MenuLayout::Buttons { &world.touch_font } else { &world.menu_font };
        let text_box = TextBox { font: font.as_ref().unwrap_or(dialog.font), ..dialog };
        let problems = menu.layout.check(&labels.collect::<Vec<_>>(), &text_box, span).into_iter();
        let found =
            problems.map(|problem| Finding { diagnostic: problem.with_level(Level::Warning), line: Some(span) });
        findings.add((Code::MenuOffScreen, menu.start, 0), || found.collect());
    }
}
