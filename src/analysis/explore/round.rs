//! One pass of the search.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::footprints::{Footprints, MoveId, Part};
use super::graph::{Edge, Graph, Kind, Node, NodeId};
use super::{Condition, Explored, Search, Verdict, Way, guesses};
use crate::analysis::decode::Instruction;
use crate::analysis::simulate::world::{
    Failure, Given, Handler, Happening, Input, Move, Play, Reply, State, Transaction, Wait, Witness,
};
use crate::analysis::simulate::{Access, Choice, Place, Subject};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Digest;

/// A full party ends even an endless gift of Pokémon, so one that has been taken this often counts as endless.
const REPEATED_POKEMON: usize = 3;

pub(super) struct Round<'r, 'a> {
    search: &'r Search<'a>,
    footprints: &'r mut Footprints,
    witness: &'r mut dyn Witness,
    graph: Graph,
    /// Only a state that has yet to be tried is kept whole.
    known: FxHashMap<Digest, NodeId>,
    waiting: VecDeque<(NodeId, Moment)>,
    gifts: Vec<Gift>,
    /// The last state that the story alone has led to.
    furthest: NodeId,
}

/// A state, with what the search has to know of the play that led to it.
#[derive(Clone)]
struct Moment {
    state: State,
    wait: Wait,
    /// The move that is under way, and what it has overwritten so far. Its reads of those depend on nothing earlier.
    current: MoveId,
    written: Vec<Subject>,
    /// A move of the one errand that this play has taken up.
    errand: Option<MoveId>,
    is_done: bool,
}

struct Gift {
    place: Place,
    edge: Edge,
    input: Input,
    is_repeated: bool,
}

/// The first play that makes a script stop.
type Stopped = Vec<Input>;

impl<'r, 'a> Round<'r, 'a> {
    pub fn new(search: &'r Search<'a>, footprints: &'r mut Footprints, witness: &'r mut dyn Witness) -> Round<'r, 'a> {
        let (graph, known, waiting, gifts) = Default::default();
        Round { search, footprints, witness, graph, known, waiting, gifts, furthest: 0 }
    }

    pub fn run(mut self) -> Result<Explored, Diagnostic> {
        let (state, wait) = (self.search.start.clone(), self.search.wait.clone());
        self.add(
            Moment { state, wait, current: MoveId::STORY, written: Vec::new(), errand: None, is_done: false },
            None,
        );
        while let Some((node, mut moment)) = self.waiting.pop_front() {
            if self.graph.nodes.len() > self.search.most_states {
                return Ok(self.explored(Verdict::Unfinished));
            }
            if matches!(moment.wait, Wait::Move) && !moment.is_done {
                moment.is_done = self.holds(Condition::Goal, &moment.state)?;
                self.graph.nodes[node as usize].is_done = moment.is_done;
                if self.errand(&moment).is_none() {
                    self.furthest = node;
                }
            }
            let inputs = self.inputs(&moment)?;
            if inputs.is_empty() && !matches!(moment.wait, Wait::Move) && !moment.is_done {
                return Ok(self.explored(Verdict::Stops(self.graph.play_to(node))));
            }
            if let Err(play) = inputs.into_iter().try_for_each(|input| self.try_input(node, &moment, input)) {
                return Ok(self.explored(Verdict::Stops(play)));
            }
        }
        Ok(Explored { endless_gifts: self.endless_gifts(), ..self.explored(self.verdict()) })
    }

    fn explored(&self, verdict: Verdict) -> Explored {
        Explored { verdict, states: self.graph.nodes.len(), endless_gifts: Vec::new() }
    }

    fn verdict(&self) -> Verdict {
        let (graph, dead) = (&self.graph, self.graph.dead_ends());
        match dead.iter().min_by_key(|node| graph.nodes[**node as usize].kind) {
            None => Verdict::Proved,
            Some(_) if dead.len() == graph.nodes.len() => Verdict::Unreachable(graph.play_to(self.furthest)),
            Some(&node) if graph.nodes[node as usize].kind == Kind::Fact => Verdict::Hangs(graph.play_round(node)),
            Some(&node) => Verdict::DeadEnd(graph.play_to(node)),
        }
    }

    fn endless_gifts(&self) -> Vec<(Place, Vec<Input>)> {
        let cycles = if self.gifts.is_empty() { Vec::new() } else { self.graph.free_cycles() };
        let mut endless: Vec<(Place, Vec<Input>)> = Vec::new();
        for &Gift { place, edge, input, is_repeated } in &self.gifts {
            let is_in_cycle = cycles[edge.from as usize] == cycles[edge.to as usize];
            if edge.is_free && (is_repeated || is_in_cycle) && endless.iter().all(|(known, _)| *known != place) {
                endless.push((place, self.graph.play_to(edge.from).into_iter().chain([input]).collect()));
            }
        }
        endless
    }

    fn holds(&mut self, condition: Condition, state: &State) -> Result<bool, Diagnostic> {
        let mut tracker = Tracker::new(self.footprints, self.witness, MoveId::STORY, Vec::new());
        (self.search.holds)(condition, state, &mut tracker)
    }

    /// A move that has turned out to belong to the story is no errand.
    fn errand(&mut self, moment: &Moment) -> Option<Part> {
        moment.errand.map(|id| self.footprints.part(id)).filter(|part| matches!(part, Part::Errand(_)))
    }

    fn inputs(&mut self, moment: &Moment) -> Result<Vec<Input>, Diagnostic> {
        let Search { scenery, given, .. } = *self.search;
        let replies: Vec<_> = match &moment.wait {
            Wait::Move => return Ok(self.moves(moment)?.into_iter().map(Input::Move).collect()),
            Wait::Menu(_, menu) if menu.entries.is_empty() => {
                [0, 1].map(|index| Reply::Choose(Choice::Entry(index))).into()
            }
            Wait::Menu(_, menu) => {
                let entries = (0..menu.entries.len()).filter(|index| menu.entries[*index].value.is_some());
                entries
                    .map(Choice::Entry)
                    .chain(menu.cancellable.then_some(Choice::Cancel))
                    .map(Reply::Choose)
                    .collect()
            }
            Wait::Battle(_) => [true, false].map(|is_won| Reply::Battle { is_won }).into(),
            Wait::Starter(_) => scenery.rules().starters.iter().map(|(species, _)| Reply::Starter(*species)).collect(),
            Wait::Result(place, question) => {
                let values = guesses::values(*question, *place, &moment.state, scenery, given);
                values.into_iter().map(|value| Reply::Result(*question, value)).collect()
            }
            Wait::Bag => [false, true].map(|is_full| Reply::Bag { is_full }).into(),
        };
        Ok(replies.into_iter().map(Input::Reply).collect())
    }

    fn moves(&mut self, moment: &Moment) -> Result<Vec<Move>, Diagnostic> {
        let (search, here) = (self.search, moment.state.map);
        let mut moves = Vec::new();
        if let Some(map) = here.filter(|map| search.maps.contains(map)).and_then(|map| search.scenery.map(map)) {
            moves.extend(
                map.objects.iter().filter(|object| object.script.is_some()).map(|object| Move::Talk(object.id)),
            );
            moves.extend(map.triggers.iter().flat_map(|trigger| trigger.tiles()).map(Move::Step));
            moves.extend(map.signs.iter().map(|sign| Move::Read(sign.tile)));
        }
        moves.extend(search.maps.iter().copied().map(Move::Enter));
        let errand = self.errand(moment);
        moves.retain(|&next| {
            let id = self.footprints.id(here, next);
            let part = self.footprints.part(id);
            // Past the goal, all that is left to learn is whether a gift can be taken again.
            let is_wanted = match next {
                Move::Enter(map) => !moment.is_done || Some(map) == here,
                _ => !moment.is_done || self.footprints.gives(id),
            };
            is_wanted && (part == Part::Story || errand.is_none_or(|errand| errand == part))
        });
        for (index, ways) in search.walls.iter().enumerate() {
            let blocks = |next: &Move| {
                ways.iter().any(|way| match (*way, *next) {
                    (Way::Enter(map), Move::Enter(to)) => map == to,
                    (Way::Leave(map), Move::Enter(_)) => Some(map) == here,
                    (Way::On(map, blocked), _) => Some(map) == here && blocked == *next,
                    _ => false,
                })
            };
            if moves.iter().any(blocks) && !self.holds(Condition::Opens(index), &moment.state)? {
                moves.retain(|next| !blocks(next));
            }
        }
        Ok(moves)
    }

    fn try_input(&mut self, from: NodeId, moment: &Moment, input: Input) -> Result<(), Stopped> {
        let scenery = self.search.scenery;
        let current =
            if let Input::Move(next) = input { self.footprints.id(moment.state.map, next) } else { moment.current };
        let mut tracker = Tracker::new(self.footprints, self.witness, current, moment.written.clone());
        let (mut state, mut given) = (moment.state.clone(), Given::default());
        // A test that has not filled the Bag has said nothing about it.
        given.is_bag_full = self.search.given.is_bag_full.filter(|is_full| *is_full);
        let outcome = Play::new(scenery, &mut state, &mut given, &mut tracker).take(input);
        let Tracker { mut written, has_changed_state, has_paid, is_idle, gifts, .. } = tracker;
        let wait = match outcome {
            // A reply has settled something, even where no script follows it.
            Ok(Wait::Move) if is_idle && matches!(input, Input::Move(_)) => return Ok(()),
            Ok(wait) => wait,
            Err(Failure::Impossible(_)) => return Ok(()),
            Err(_) if moment.is_done => return Ok(()),
            Err(_) => return Err(self.graph.play_to(from).into_iter().chain([input]).collect()),
        };
        let begins_errand = has_changed_state && matches!(self.footprints.part(current), Part::Errand(_));
        let errand = if begins_errand { Some(current) } else { moment.errand };
        let repeats = |gift: Transaction| {
            let count =
                |state: &State| state.belongings.party.iter().filter(|member| member.species == gift.subject).count();
            matches!(gift.handler, Handler::GivePokemon | Handler::GiveEgg)
                && count(&state) >= count(&self.search.start) + REPEATED_POKEMON
        };
        let gifts: Vec<_> = gifts.into_iter().map(|(place, gift)| (place, repeats(gift))).collect();
        let current = if matches!(wait, Wait::Move) {
            written.clear();
            MoveId::STORY
        } else {
            current
        };
        let to =
            self.add(Moment { state, wait, current, written, errand, is_done: moment.is_done }, Some((from, input)));
        self.graph.nodes[from as usize].way_on.get_or_insert((to, input));
        let is_guess =
            matches!(input, Input::Reply(Reply::Result(question, _)) if !guesses::is_free(question, scenery));
        let edge = Edge { from, to, is_free: !has_paid && !is_guess };
        self.graph.edges.extend((from != to).then_some(edge));
        self.gifts.extend(gifts.into_iter().map(|(place, is_repeated)| Gift { place, edge, input, is_repeated }));
        Ok(())
    }

    fn add(&mut self, moment: Moment, way_in: Option<(NodeId, Input)>) -> NodeId {
        let mut bytes = Bytes(Vec::with_capacity(512));
        (self.errand(&moment), moment.current, &moment.written, moment.is_done).hash(&mut bytes);
        let matters =
            |subject| if moment.written.contains(&subject) { Some(u32::MAX) } else { self.footprints.enough(subject) };
        moment.state.hash_what_matters(self.search.scenery, matters, &mut bytes);
        let new = self.graph.nodes.len() as NodeId;
        let node = *self.known.entry(Digest::of(&bytes.0)).or_insert(new);
        if node == new {
            let kind = match moment.wait {
                Wait::Move => Kind::Move,
                Wait::Menu(..) | Wait::Battle(_) | Wait::Starter(_) => Kind::Player,
                Wait::Result(..) | Wait::Bag => Kind::Fact,
            };
            self.graph.nodes.push(Node { way_in, kind, way_on: None, is_done: moment.is_done });
            self.waiting.push_back((node, moment));
        }
        node
    }
}

/// Collects all that is hashed, for a digest so wide that two states never share one.
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes themselves are used")
    }
}

/// Follows one input.
struct Tracker<'t> {
    footprints: &'t mut Footprints,
    witness: &'t mut dyn Witness,
    current: MoveId,
    written: Vec<Subject>,
    /// It has written something that some move reads.
    has_changed_state: bool,
    has_paid: bool,
    /// It has started no script, and led to no other map.
    is_idle: bool,
    gifts: Vec<(Place, Transaction)>,
}

impl<'t> Tracker<'t> {
    fn new(
        footprints: &'t mut Footprints,
        witness: &'t mut dyn Witness,
        current: MoveId,
        written: Vec<Subject>,
    ) -> Tracker<'t> {
        Tracker {
            footprints,
            witness,
            current,
            written,
            has_changed_state: false,
            has_paid: false,
            is_idle: false,
            gifts: Vec::new(),
        }
    }
}

impl Witness for Tracker<'_> {
    fn touch(&mut self, access: Access, subject: Subject) {
        let is_written = self.written.contains(&subject);
        match access {
            Access::Read | Access::ReadUpTo(_) if is_written => return,
            Access::Read | Access::ReadUpTo(_) => {}
            Access::Write | Access::Adjust => self.has_changed_state |= self.footprints.enough(subject).is_some(),
        }
        if access == Access::Write && !is_written {
            self.written.push(subject);
        }
        self.footprints.note(self.current, access, subject);
    }

    fn executed(&mut self, place: Place, instruction: &Instruction, next: Option<Place>, state: &State) {
        self.is_idle = false;
        self.witness.executed(place, instruction, next, state);
    }

    fn happened(&mut self, happening: Happening) {
        match happening {
            Happening::Nothing => self.is_idle = true,
            Happening::Dealt(place, transaction) => match transaction.handler {
                Handler::RemoveItem | Handler::RemoveMoney => self.has_paid = true,
                Handler::GiveBadge => {}
                _ => {
                    self.footprints.note_gift(self.current);
                    self.gifts.push((place, transaction));
                }
            },
            _ => {}
        }
    }
}
