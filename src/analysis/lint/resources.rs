//! Everything that a script opens and has to close: the lock, boxes, a fade, the camera, and so on.
//!
//! The tables of facts say which command opens, uses and closes each. [`Rules`] say what goes wrong.

use super::findings::Findings;
use super::input::Site;
use super::step::Step;
use super::trail::Path;
use crate::base::diagnostic::Code;
use crate::base::effect::{Effect, Resource};
use crate::languages::commands::Role;

#[derive(Clone, Copy, Debug)]
pub(super) enum Held {
    No,
    Since(Site),
    /// Given up here.
    Until(Site),
    /// Left to code that cannot be seen.
    Unknown,
}

struct Rules {
    /// With no article.
    name: &'static str,
    /// Follows "The script ends with".
    left_open: &'static str,
    /// Beside the command that opened it.
    opened: &'static str,
    /// Closing it when it is not open frees a stray pointer.
    is_allocated: bool,
}

impl Rules {
    fn of(resource: Resource) -> Rules {
        let (name, left_open, opened) = match resource {
            Resource::Lock => ("lock", "everyone on the map still locked", "locked here"),
            Resource::Dialog => ("dialog box", "the dialog box still open", "the box is open from here on"),
            Resource::TouchScreen => ("touch-screen menu", "the touch screen still given to menus", "taken here"),
            Resource::Fade => ("fade", "the screen still faded out", "it fades out here"),
            Resource::MoneyBox => ("money box", "the money box still open", "opened here"),
            Resource::PointsBox => ("box of coins or points", "the box of coins or points still open", "opened here"),
            Resource::Picture => ("Pokémon picture", "a Pokémon's picture still shown", "shown here"),
            Resource::SaveInfo => ("box of save data", "the box of save data still open", "opened here"),
            Resource::WaitIcon => ("waiting icon", "the waiting icon still shown", "shown here"),
            Resource::Camera => ("camera object", "the camera object still on the map", "added here"),
            Resource::Application => ("application", "the map still unloaded", "the map is unloaded here"),
            Resource::Movement => ("movement", "a movement still under way", "it starts here"),
        };
        use Resource::{Application, Fade, Lock, Movement, TouchScreen};
        let is_allocated = !matches!(resource, Lock | TouchScreen | Fade | Application | Movement);
        Rules { name, left_open, opened, is_allocated }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Resources {
    held: [Held; Resource::ALL.len()],
    /// The map is unloaded because a battle was lost. Such a path is followed until it deals with that.
    pub has_lost: bool,
}

/// Paths are kept apart by what they hold, and not by where that came about.
pub(super) type Holdings = ([Option<bool>; Resource::ALL.len()], bool);

impl Resources {
    pub fn new(is_shared: bool) -> Resources {
        // A shared script may be called with a box open, or in the dark.
        let at_start = |resource| match resource {
            Resource::Lock | Resource::Application | Resource::Movement => Held::No,
            _ if is_shared => Held::Unknown,
            _ => Held::No,
        };
        Resources { held: Resource::ALL.map(at_start), has_lost: false }
    }

    pub fn get(&self, resource: Resource) -> Held {
        self.held[resource as usize]
    }

    fn set(&mut self, resource: Resource, held: Held) {
        self.held[resource as usize] = held;
    }

    pub fn holdings(&self) -> Holdings {
        let is_held = |held| match held {
            Held::No | Held::Until(_) => Some(false),
            Held::Since(_) => Some(true),
            Held::Unknown => None,
        };
        (self.held.map(is_held), self.has_lost)
    }

    /// After code that cannot be seen.
    pub fn forget(&mut self) {
        self.held.fill(Held::Unknown);
    }

    pub fn lose_battle(&mut self, battle: Site) {
        self.set(Resource::Application, Held::Since(battle));
        self.has_lost = true;
    }

    /// False where the path is not worth following further.
    pub fn step(&mut self, step: Step<'_>, findings: &mut Findings<'_>) -> bool {
        let site = step.site;
        for effect in step.effects() {
            if let Held::Since(since) = self.get(Resource::Application) {
                if needs_map(effect) {
                    self.report_unloaded(step, since, "this needs the map", findings);
                    return false;
                }
                let restores = matches!(effect, Effect::LeaveMap | Effect::Close(Resource::Application));
                if self.has_lost && (restores || effect == Effect::Unknown) {
                    // The path of a battle that was won goes this way too.
                    return false;
                }
            }
            match effect {
                Effect::Unknown => self.forget(),
                Effect::LeaveMap => self.leave_map(step),
                Effect::Block => self.set(Resource::Movement, Held::No),
                Effect::Open(resource) => {
                    self.check_closed(resource, step, findings);
                    self.set(resource, Held::Since(site));
                }
                // A shared script may hand these on, to its caller or to the game's own code.
                Effect::EnsureOpen(resource @ (Resource::Fade | Resource::TouchScreen))
                    if step.world.is_shared(site.file) =>
                {
                    self.set(resource, Held::Unknown);
                }
                Effect::EnsureOpen(resource) => self.set(resource, Held::Since(site)),
                Effect::Use(resource) => self.check_open(resource, "use", step, findings),
                Effect::Close(resource) => {
                    if Rules::of(resource).is_allocated {
                        self.check_open(resource, "close", step, findings);
                    }
                    self.set(resource, Held::Until(site));
                }
                _ => {}
            }
        }
        true
    }

    fn leave_map(&mut self, step: Step<'_>) {
        for resource in Resource::ALL {
            let held = match (resource, self.get(resource)) {
                (Resource::Lock | Resource::Application | Resource::Movement, _) => Held::Until(step.site),
                (Resource::Fade, held) if step.instruction.has(Effect::Warp) => held,
                // The picture of a box is gone whether it was closed or not.
                (_, Held::Since(_)) => Held::Unknown,
                (_, held) => held,
            };
            self.set(resource, held);
        }
    }

    fn check_open(&self, resource: Resource, verb: &str, step: Step<'_>, findings: &mut Findings<'_>) {
        let held = self.get(resource);
        if matches!(held, Held::Since(_) | Held::Unknown) || step.cases.are_all_missed() {
            return;
        }
        let (name, path) = (Rules::of(resource).name, step.path);
        let (lint, never, fix) = match (resource, verb) {
            (Resource::Dialog, "close") => (
                Code::NoOpenMessage,
                "no message has been shown",
                "close the box only on the paths that show a message",
            ),
            _ => (Code::NotOpen, "nothing has opened it", "open it first, on every path that leads here"),
        };
        findings.report(lint, step.site, &format!("There is no {name} to {verb} here"), |warning| {
            let warning = match held {
                Held::Until(closed) => path.mention(warning, closed, "it is closed here already"),
                _ => warning.label(never),
            };
            path.show(warning).help(fix)
        });
    }

    fn check_closed(&self, resource: Resource, step: Step<'_>, findings: &mut Findings<'_>) {
        let (Held::Since(opened), rules, path) = (self.get(resource), Rules::of(resource), step.path) else { return };
        if !rules.is_allocated || step.cases.are_all_missed() {
            return;
        }
        findings.report(Code::OpenedTwice, step.site, &format!("The {} is open already", rules.name), |warning| {
            let warning = warning.note("the game makes a second one, and never frees the memory of the first");
            let fix = format!("remove this, or {}", closing(path, resource, opened, "before"));
            path.show(path.mention(warning, opened, rules.opened)).help(fix)
        });
    }

    fn report_unloaded(&self, step: Step<'_>, since: Site, label: &str, findings: &mut Findings<'_>) {
        let path = step.path;
        if step.cases.are_all_missed() {
            return;
        }
        let (lint, message) = match self.has_lost {
            true => (Code::UnhandledLoss, "If the player loses this battle, the script goes on with no map"),
            false => (Code::MapNotRestored, "The script goes on after this without bringing the map back"),
        };
        findings.report(lint, since, message, |warning| {
            path.show(path.mention(warning, step.own_site, label)).help(match self.has_lost {
                true => format!(
                    "right after the battle, test whether it was won, and run '{}' if not",
                    path.world.commands.role_name(Role::BlackOut)
                ),
                false => closing(path, Resource::Application, since, "after"),
            })
        });
    }

    /// `step` ends the script.
    pub fn check_end(&self, step: Step<'_>, findings: &mut Findings<'_>) {
        let path = step.path;
        if let Held::Since(since) = self.get(Resource::Application) {
            return self.report_unloaded(step, since, "the script ends here", findings);
        }
        for resource in Resource::ALL {
            let (Held::Since(opened), rules) = (self.get(resource), Rules::of(resource)) else { continue };
            let lint = match resource {
                Resource::Lock => Code::UnreleasedLock,
                Resource::Dialog => Code::OpenMessage,
                Resource::Movement => Code::UnfinishedMovement,
                _ => Code::LeftOpen,
            };
            let message = format!("The script ends with {}", rules.left_open);
            findings.report_one_of(lint, step.site, resource as u16, &message, |warning| {
                path.show(path.mention(warning, opened, rules.opened)).help(closing(path, resource, opened, "before"))
            });
        }
    }
}

fn needs_map<O>(effect: Effect<O>) -> bool {
    match effect {
        Effect::Open(resource) | Effect::EnsureOpen(resource) => {
            !matches!(resource, Resource::Application | Resource::Fade | Resource::Lock)
        }
        Effect::Show(_) | Effect::OpenMenu { .. } | Effect::Close(Resource::Fade) => true,
        _ => false,
    }
}

/// How to close what the command at `opened` has opened.
fn closing(path: Path<'_>, resource: Resource, opened: Site, when: &str) -> String {
    let closer = path.world.instruction(opened).and_then(|opener| path.world.commands.closer(resource, opener.command));
    match closer {
        Some(closer) => format!("put '{}' {when} this", closer.name),
        None if resource == Resource::Fade => format!("fade the screen back in {when} this"),
        None => format!("close it {when} this"),
    }
}
