//! Whether the objects that a script names are on its map, and can appear there.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::warps::literal;
use super::{Atlas, MapData, MapEvents};
use crate::analysis::decode::{Instruction, Script, Stored};
use crate::analysis::lint::decoded::Decoded;
use crate::analysis::lint::findings::Findings;
use crate::analysis::lint::input::Site;
use crate::analysis::lint::{FileId, Focus};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::effect::{Effect, Flag, Outcome, Value};
use crate::base::flow::{Direction, Flow, Graph};
use crate::base::game::{FlagId, MapId, ObjectId, ScriptId, Slot};
use crate::languages::commands::{Role, ValueKind};

/// The maps on which each script may start.
pub(super) struct Starters<'w> {
    of_files: FxHashMap<FileId, Vec<&'w MapData>>,
    /// None for a slot that another shared script calls, which may be on any map.
    of_shared_slots: FxHashMap<(FileId, Slot), Option<Vec<&'w MapData>>>,
}

impl<'w> Starters<'w> {
    pub fn new(decoded: &Decoded<'w>, focus: &Focus) -> Starters<'w> {
        let world = decoded.world;
        // Finding the callers decodes every script, and only a shared script needs them.
        let needs_callers = focus.scripts.iter().any(|file| world.is_shared(*file));
        let called_from = |file: FileId| {
            let file = needs_callers.then(|| decoded.file(file)).flatten();
            let instructions = file.into_iter().flat_map(|file| file.script.instructions.values());
            instructions.flat_map(|instruction| &instruction.effects).filter_map(|effect| match effect {
                Effect::CallShared { script, .. } => Some(ScriptId(script.word())),
                _ => None,
            })
        };
        let mut starters = Starters { of_files: FxHashMap::default(), of_shared_slots: FxHashMap::default() };
        for (links, map) in world.maps.iter().filter_map(|links| Some((links, links.data.as_ref()?))) {
            links.script.inspect(|file| starters.of_files.entry(*file).or_default().push(map));
            let init = links.init.and_then(|file| world.file(file).init.as_ref());
            let ids = (links.events.iter().map(|event| event.script))
                .chain(init.into_iter().flat_map(|init| init.script_ids()).map(|(id, _)| id))
                .chain(links.script.into_iter().flat_map(called_from));
            for slot in ids.filter_map(|id| world.resolve(id, None)) {
                starters.of_shared_slots.entry(slot).or_default().get_or_insert_default().push(map);
            }
        }
        let nested = world.shared.iter().filter_map(|range| range.file).flat_map(called_from);
        starters.of_shared_slots.extend(nested.filter_map(|id| Some((world.resolve(id, None)?, None))));
        starters
    }
}

/// A file's instructions as the nodes of a graph.
struct Paths<'s, 'w> {
    nodes: Vec<&'s Instruction<'w>>,
    graph: Graph,
    slots: Vec<(Slot, usize)>,
}

impl<'s, 'w> Paths<'s, 'w> {
    fn new(script: &'s Script<'w>) -> Paths<'s, 'w> {
        let nodes: Vec<_> = script.instructions.values().collect();
        let node_at = |offset| nodes.binary_search_by_key(&offset, |node| node.offset).unwrap_or(nodes.len());
        let flows = nodes.iter().enumerate().map(|(index, node)| match node.flow() {
            // What follows could not be decoded, so the next node is not the next command.
            Flow::Next if node_at(node.end) != index + 1 => Flow::End,
            flow => flow.map(node_at),
        });
        let graph = Graph::following_calls(&flows.collect::<Vec<_>>());
        let slots = script.table.slots().map(|(slot, entry)| (slot, node_at(entry))).collect();
        Paths { nodes, graph, slots }
    }

    /// Goes back from the node `from` along every path, each as far as an instruction that `stops`.
    /// Gives those instructions, and the slots that are reached without one.
    fn trace_back(
        &self,
        from: usize,
        stops: impl Fn(&Instruction<'w>) -> bool,
    ) -> (Vec<&'s Instruction<'w>>, Vec<Slot>) {
        let stops = |node: usize| node != from && self.nodes.get(node).is_some_and(|instruction| stops(instruction));
        let reached = self.graph.reach(Direction::Backward, [from], stops);
        let ends = (0..self.nodes.len()).filter(|node| reached[*node] && stops(*node)).map(|node| self.nodes[node]);
        let slots = self.slots.iter().filter(|(_, node)| reached[*node] && !stops(*node)).map(|(slot, _)| *slot);
        (ends.collect(), slots.collect())
    }
}

/// The operand that names the map to which this command takes the player.
fn destination(instruction: &Instruction<'_>) -> Option<usize> {
    let mut operands = instruction.layout.operands.iter();
    instruction.command.releases.then(|| operands.position(|operand| operand.takes() == Some(ValueKind::Map)))?
}

pub(super) fn check(
    atlas: &Atlas<'_>,
    starters: &Starters<'_>,
    file: FileId,
    script: &Script<'_>,
    findings: &mut Findings<'_>,
) {
    let world = atlas.world;
    let own_maps = starters.of_files.get(&file).filter(|_| !world.is_shared(file));
    if own_maps.is_none() && !world.is_shared(file) {
        return;
    }
    let paths = LazyCell::new(|| Paths::new(script));
    let leaves = script.instructions.values().any(|instruction| destination(instruction).is_some());
    // None where the script may be on any map.
    let maps_at = |node: usize| -> Option<Vec<&MapData>> {
        if !leaves && own_maps.is_some() {
            return own_maps.cloned();
        }
        let (warps, slots) = paths.trace_back(node, |instruction| destination(instruction).is_some());
        let mut maps = Vec::new();
        for warp in warps {
            maps.push(atlas.map(MapId(literal(warp, destination(warp)?)?))?);
        }
        for slot in slots {
            maps.extend(own_maps.or_else(|| starters.of_shared_slots.get(&(file, slot))?.as_ref())?);
        }
        Some(maps).filter(|maps| !maps.is_empty())
    };
    for (node, instruction) in script.instructions.values().enumerate() {
        for (index, operand) in instruction.layout.operands.iter().enumerate() {
            let is_object = operand.takes() == Some(ValueKind::Object);
            let Some(id) = is_object.then(|| literal(instruction, index)).flatten().map(ObjectId) else { continue };
            if world.special_ids.objects.contains(&id) {
                continue;
            }
            let named = Named { atlas, id, site: Site { file, offset: instruction.offset_of(index) } };
            let maps = maps_at(node);
            named.check_exists(maps.as_deref(), findings);
            if let Some(maps) = maps.filter(|_| instruction.role() == Some(Role::AddObject)) {
                named.check_appears(&maps, &paths, node, findings);
            }
        }
    }
}

/// An operand that names an object.
struct Named<'a> {
    atlas: &'a Atlas<'a>,
    id: ObjectId,
    site: Site,
}

impl Named<'_> {
    /// With no `maps`, the script may be on any.
    fn check_exists(&self, maps: Option<&[&MapData]>, findings: &mut Findings<'_>) {
        let may_have = |map: &&MapData| {
            let has_unread = |events: &MapEvents| events.objects.iter().any(|object| object.id.is_none());
            map.object(self.id).is_some() || map.events.as_deref().is_none_or(has_unread)
        };
        let id = self.id;
        let summary = match maps {
            None if self.atlas.maps.is_empty() || self.atlas.maps.values().any(may_have) => return,
            None => format!("No map has an object {id}"),
            Some(maps) if maps.iter().any(|map| may_have(map) || map.is_arranged_by_engine) => return,
            Some([first, rest @ ..]) if rest.iter().all(|map| map.id == first.id) => {
                format!("There is no object {id} in {}", first.name)
            }
            Some(_) => format!("No map that runs this script has an object {id}"),
        };
        let events = maps.and_then(|maps| maps.first()?.events.as_ref());
        findings.report_operand(Code::MissingObject, self.site, &summary, |warning| match events {
            Some(events) => warning.help(format!("name an object of {}, or add it there", events.path)),
            None => warning.help("name an object of the map that this script runs on"),
        });
    }

    /// The game adds an object only while its hide flag is clear. An object whose flag is clear is
    /// there from the start, so one that a script adds has its flag set until that script clears it.
    fn check_appears(&self, maps: &[&MapData], paths: &Paths<'_, '_>, node: usize, findings: &mut Findings<'_>) {
        let flags: Vec<_> = maps.iter().filter_map(|map| map.object(self.id)).map(|object| object.hide_flag).collect();
        let Some(flag) = flags.first().copied().flatten().filter(|flag| flag.value != FlagId::NONE) else { return };
        if flags.iter().any(|other| other.map(|other| other.value) != Some(flag.value)) {
            return;
        }
        let hides = |instruction: &Instruction<'_>| self.hides(instruction, flag.value, maps);
        let (changes, slots) = paths.trace_back(node, |instruction| hides(instruction).is_some());
        if changes.iter().any(|change| hides(change) == Some(false)) || (changes.is_empty() && slots.is_empty()) {
            return;
        }
        let summary = match slots.is_empty() {
            true => "This object's hide flag is set here, so it does not appear",
            false => "Nothing before this clears the object's hide flag, so it does not appear",
        };
        let setter = changes.first().and_then(|change| self.atlas.world.statement(self.site.at(change.offset)));
        let explain = |warning: Diagnostic| {
            let warning = warning.also_if_placed(setter, "this sets the flag").also(flag.span, "its hide flag");
            warning.help("clear the flag on the line before")
        };
        findings.report_operand(Code::HiddenObject, self.site, summary, explain);
    }

    /// True if the instruction sets `flag`, and false if it may leave it clear or has the script test it.
    fn hides(&self, instruction: &Instruction<'_>, flag: FlagId, maps: &[&MapData]) -> Option<bool> {
        let engine = self.atlas.world.commands.engine();
        let is_it = |named: Flag<Stored>| match named.value() {
            Value::Literal(number) => Some(named.id(number.word(), engine) == flag),
            Value::Variable(_) => None,
        };
        instruction.effects.iter().find_map(|effect| match *effect {
            Effect::SetFlag { flag, to: true } => is_it(flag)?.then_some(true),
            Effect::SetFlag { flag, .. }
            | Effect::TestFlag(flag)
            | Effect::Write { outcome: Outcome::Flag(flag), .. } => is_it(flag).unwrap_or(true).then_some(false),
            Effect::RemoveObject(Value::Literal(removed)) => {
                let flag_of = |map: &&MapData| Some(map.object(ObjectId(removed.word()))?.hide_flag?.value);
                maps.iter().all(|map| flag_of(map) == Some(flag)).then_some(true)
            }
            Effect::Unknown => Some(false),
            _ => None,
        })
    }
}
