//! What one message needs of the commands around it: filled buffers before it, and a wait after it.

use super::findings::{Finding, Findings};
use super::input::Site;
use super::messages::{Candidate, candidates};
use super::step::Step;
use crate::analysis::decode::Stored;
use crate::base::diagnostic::Code;
use crate::base::effect::{Effect, Resource, Text, TextPlace, Value};
use crate::languages::commands::Role;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialogue {
    /// The command whose last words are on the screen, and have not been waited for.
    pub unread: Option<Unread>,
    /// A bit for each buffer that is filled on every way here. Any past the last bit counts as filled.
    pub filled: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Unread {
    site: Site,
    own_site: Site,
}

fn bit(buffer: u16) -> u32 {
    1u32.checked_shl(buffer.into()).unwrap_or(0)
}

impl Dialogue {
    /// The game empties the buffers as a script starts, but a shared script has those of its caller.
    pub fn new(is_shared: bool) -> Dialogue {
        Dialogue { unread: None, filled: if is_shared { u32::MAX } else { 0 } }
    }

    /// After code that cannot be seen.
    pub fn forget(&mut self) {
        *self = Dialogue { unread: None, filled: u32::MAX };
    }

    /// Makes this cover `other` too. Whether that changed it.
    pub fn join(&mut self, other: &Dialogue) -> bool {
        let filled = self.filled & other.filled;
        std::mem::replace(&mut self.filled, filled) != filled
    }

    pub fn step(&mut self, step: Step<'_>, findings: &mut Findings<'_>) {
        // A message waits only until its last letter is printed.
        let prints = step.instruction.has(Effect::EnsureOpen(Resource::Dialog));
        for effect in step.effects() {
            match effect {
                Effect::Unknown => self.forget(),
                Effect::FillBuffer(buffer) => self.fill(buffer, step, findings),
                Effect::Close(Resource::Dialog) if step.instruction.command.is(Role::HoldMessage) => self.unread = None,
                Effect::EnsureOpen(Resource::Dialog) | Effect::Close(Resource::Dialog) => self.wipe(step, findings),
                // Saving takes long enough, though no command waits for it.
                Effect::Open(Resource::WaitIcon) => self.unread = None,
                Effect::Block if !prints => self.unread = None,
                _ => effect.texts().for_each(|text| self.show(text, step, findings)),
            }
        }
    }

    fn fill(&mut self, buffer: Option<Value<Stored>>, step: Step<'_>, findings: &mut Findings<'_>) {
        let count = step.world.commands.engine().text_buffers;
        let number = buffer.and_then(|buffer| step.state.value(buffer, step.site).only());
        self.filled |= number.map_or(u32::MAX, bit);
        if let Some((buffer, number)) = buffer.zip(number).filter(|(_, number)| *number >= count) {
            let operand = step.site.at(buffer.operand().offset);
            findings.report_operand(Code::NoSuchBuffer, operand, &format!("There is no buffer {number}"), |warning| {
                step.path.show_labels(warning.label("the game fills nothing")).help(buffer_range(count))
            });
        }
    }

    fn show(&mut self, text: Text<Stored>, step: Step<'_>, findings: &mut Findings<'_>) {
        let Some(charmap) = step.world.text_box.map(|text_box| text_box.charmap) else { return };
        if step.cases.are_all_missed() {
            // The cases that fill the buffers most likely cover every value.
            self.filled = u32::MAX;
        }
        for candidate in candidates(text, step) {
            let Some(message) = candidate.message() else { continue };
            for buffer in message.buffers(charmap) {
                self.check_buffer(buffer, candidate, step, findings);
            }
            if text.place == TextPlace::Dialog && !text.is_timed && message.ends_unread(charmap) {
                self.unread = Some(Unread { site: step.site, own_site: step.own_site });
            }
        }
    }

    fn check_buffer(&self, buffer: u16, shown: Candidate<'_>, step: Step<'_>, findings: &mut Findings<'_>) {
        let (world, path, count) = (step.world, step.path, step.world.commands.engine().text_buffers);
        let (lint, site, fault) = match buffer {
            _ if buffer >= count => (Code::NoSuchBuffer, step.site, "which does not exist"),
            _ if bit(buffer) & !self.filled != 0 => (Code::EmptyBuffer, step.own_site, "which nothing has filled"),
            _ => return,
        };
        findings.add((lint, site, buffer), || {
            let message = format!("The message shows buffer {buffer}, {fault}");
            vec![Finding::at(world, lint, site, &message, |warning| {
                let warning = path.mention(warning, step.site, "shown here");
                let warning =
                    shown.written_at().into_iter().fold(warning, |it, span| it.also(span, "this has the placeholder"));
                match lint {
                    Code::NoSuchBuffer => path.show_labels(warning).help(buffer_range(count)),
                    _ => path.show(warning).help(format!(
                        "fill it before this, with a command such as '{} {buffer}'",
                        world.commands.role_name(Role::BufferPlayerName)
                    )),
                }
            })]
        });
    }

    fn wipe(&mut self, step: Step<'_>, findings: &mut Findings<'_>) {
        // Within one shared script, this is found when that script's own slot is followed.
        let Some(unread) = self.unread.take().filter(|it| it.own_site != step.own_site || !step.is_in_shared_call())
        else {
            return;
        };
        let path = step.path;
        findings.report(Code::UnreadMessage, unread.own_site, "This text is wiped before it can be read", |warning| {
            let warning = path.mention(warning, unread.site, "shown here");
            let wait = step.world.commands.role_name(Role::WaitButton);
            path.show(path.mention(warning, step.own_site, "this wipes it as soon as the last letter is printed"))
                .help(format!("put '{wait}' after it, or end the text with \\r"))
        });
    }
}

fn buffer_range(count: u16) -> String {
    format!("use a buffer from 0 to {}", count.saturating_sub(1))
}
