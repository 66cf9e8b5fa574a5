//! The result variable, which the compiler writes wherever a command's result is left out.

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::base::effect::{Effect, Outcome};
use crate::base::flow::{Direction, Flow, Graph};
use crate::base::game::{NO, VarId, YES};
use crate::base::source::{Span, Symbol};
use crate::languages::commands::Role;
use crate::languages::rotom::allocate::MAP_LOCALS;
use crate::languages::rotom::blocks::{self, Block, Listing, Node};
use crate::languages::rotom::instruction::{ImpliedResult, Instruction, Op, Operand, Origin, Variable};
use crate::languages::rotom::reporter::Reporter;
use crate::languages::rotom::resolve::Scope;
use crate::languages::rotom::typed::{Branch, Comparand, ComparisonForm, Layout, Test, TruthTest};

pub(in crate::languages::rotom) fn misused_results(blocks: &[Block], layout: &Layout, scope: &mut Scope) {
    let has = |test: fn(&Instruction) -> bool| blocks::instructions(blocks).any(test);
    let (implies, tests_truth) = (has(|it| it.implied_result().is_some()), has(|it| truth_test(it).is_some()));
    if !implies && !tests_truth {
        return;
    }
    let listing = Listing::new(blocks, scope.commands);
    if implies {
        missing_result_variable(&listing, layout, scope);
        lost_coordinate_scratch(&listing, scope);
    }
    let accesses: Vec<_> = listing.nodes.iter().map(|node| Access::of(*node, VarId::RESULT)).collect();
    let is_live = if implies { liveness(&listing, &accesses) } else { Vec::new() };
    let overwrites = |at: usize| listing.nodes[at].instruction?.implied_result().filter(|_| is_live[at + 1]);
    let has_answer = accesses.iter().any(|access| access.writes == Some(Written::Answer));
    if !(tests_truth && has_answer || (0..accesses.len()).any(|at| overwrites(at).is_some())) {
        return;
    }
    for (at, contents) in contents(&listing, &accesses, layout).into_iter().enumerate() {
        let (Some(contents), Some(instruction)) = (contents, listing.nodes[at].instruction) else { continue };
        if let Some(test) = truth_test(instruction).filter(|_| contents.is_answer) {
            let warning = answer_taken_for_truth(scope, test);
            scope.reporter.report(warning.at(test.span));
        }
        let earlier = contents.unread.filter(|_| !accesses[at].reads).and_then(|writer| listing.nodes[writer].span());
        if let Some(implied) = overwrites(at)
            && (earlier.is_some() || accesses[at].writes == Some(Written::Scratch))
        {
            let mut warning = overwritten(implied.command, instruction.span, earlier);
            let spare = unused_variable(&listing, *scope.commands.variables().local.start()..VarId::RESULT.0);
            warning.fixes.extend(spare.and_then(|spare| name_the_result(scope, instruction, implied, spare)));
            scope.reporter.report(warning);
        }
    }
}

fn truth_test(instruction: &Instruction) -> Option<TruthTest> {
    match instruction.origin {
        Origin::Comparison(ComparisonForm::Truth(test)) if instruction.operands[0].is(VarId::RESULT) => Some(test),
        _ => None,
    }
}

fn overwritten(command: Symbol, call: Span, earlier: Option<Span>) -> Diagnostic {
    let message = format!("'{command}' overwrites VAR_RESULT, which is used afterwards");
    let warning = Diagnostic::new(Code::ResultOverwritten, message)
        .at(call)
        .label("its result variable is left out, so it is VAR_RESULT")
        .help("give it another variable for its result; if you mean this result, write VAR_RESULT out");
    earlier.into_iter().fold(warning, |warning, earlier| warning.also(earlier, "this result is lost"))
}

/// What one instruction does with a variable.
#[derive(Clone, Copy, Default)]
struct Access {
    /// The author names it. The test of a command in a condition does not count.
    reads: bool,
    writes: Option<Written>,
}

#[derive(Clone, Copy, PartialEq)]
enum Written {
    /// The player's Yes or No.
    Answer,
    /// What the command is run for.
    Wanted,
    /// Something that scripts often ignore, such as whether a gift fitted in the Bag.
    Incidental,
    /// The command only counts in it.
    Scratch,
}

impl Access {
    fn of(node: Node, variable: VarId) -> Access {
        let Some(instruction) = node.instruction else { return Access::default() };
        let Some(command) = node.command else {
            return Access {
                reads: false,
                writes: matches!(instruction.op, Op::Opaque(_)).then_some(Written::Incidental),
            };
        };
        // Most instructions cannot touch it, and asking for their effects would only cost time.
        let is_named = instruction.operands.iter().any(|operand| operand.is(variable));
        if !is_named && command.overwrites.is_empty() && !command.is(Role::CallShared) {
            return Access::default();
        }
        // A condition has used its command's result by the time that anything else runs.
        let is_tested = instruction.implied_result().is_some_and(|implied| implied.is_condition);
        let is_question = command.name.as_str().starts_with("Check") || command.name.as_str().starts_with("Get");
        let mut access = Access::default();
        for effect in node.effects() {
            let written = match effect {
                Effect::Read(read) if read.is(variable) => {
                    let tests_call = matches!(instruction.origin, Origin::Comparison(ComparisonForm::OfCall));
                    access.reads = !(tests_call && variable == VarId::RESULT);
                    continue;
                }
                Effect::Write { variable: written, outcome } if written.is(variable) => match outcome {
                    Outcome::Zero => Written::Scratch,
                    _ if is_tested => Written::Incidental,
                    Outcome::Answer => Written::Answer,
                    Outcome::Boolean if !is_question => Written::Incidental,
                    _ => Written::Wanted,
                },
                Effect::Overwrite(written) if written == variable => Written::Incidental,
                Effect::MayWrite(written) if written.is(variable) => Written::Incidental,
                Effect::CallShared { .. } => Written::Incidental,
                other if other.written().is_some_and(|written| written.is(variable)) => Written::Wanted,
                _ => continue,
            };
            access.writes = Some(written);
        }
        access
    }
}

/// For each node, whether the variable can be read from there on before it is written.
fn liveness(listing: &Listing, accesses: &[Access]) -> Vec<bool> {
    let kills = |at: usize| accesses.get(at).is_some_and(|access| access.writes.is_some() && !access.reads);
    let leading_to = |graph: Graph, goals: &dyn Fn(usize) -> bool| {
        let mut reached = graph.reach(Direction::Backward, (0..accesses.len()).filter(|at| goals(*at)), kills);
        (0..accesses.len()).filter(|at| kills(*at)).for_each(|at| reached[at] = false);
        reached
    };
    let (reads, returns) = (|at: usize| accesses[at].reads, |at: usize| listing.flows[at] == Flow::Return);
    // A routine has many callers, and what one of them reads afterwards must not count for another.
    let keeps = leading_to(Graph::stepping_over_calls(&listing.flows), &returns);
    let with_calls = |call: &dyn Fn(usize) -> Flow<usize>| {
        let flows =
            listing.flows.iter().map(|flow| if let Flow::Call(routine) = *flow { call(routine) } else { *flow });
        Graph::stepping_over_calls(&flows.collect::<Vec<_>>())
    };
    let here_or_below = leading_to(with_calls(&|to| if keeps[to] { Flow::Call(to) } else { Flow::Jump(to) }), &reads);
    let until_return = leading_to(with_calls(&|to| if keeps[to] { Flow::Next } else { Flow::End }), &returns);
    let in_a_caller = leading_to(Graph::following_calls(&listing.flows), &reads);
    (0..=accesses.len()).map(|at| here_or_below[at] || until_return[at] && in_a_caller[at]).collect()
}

/// What the result variable holds before an instruction.
#[derive(Clone, Copy, Default, PartialEq)]
struct Contents {
    /// On some path, the node whose result nothing has read yet.
    unread: Option<usize>,
    /// On every path, it is the player's Yes or No.
    is_answer: bool,
}

fn contents(listing: &Listing, accesses: &[Access], layout: &Layout) -> Vec<Option<Contents>> {
    let transfer = |at: usize, before: &Contents| match accesses.get(at).copied().unwrap_or_default() {
        Access { writes: Some(Written::Answer), .. } => Contents { unread: Some(at), is_answer: true },
        Access { writes: Some(Written::Wanted), .. } => Contents { unread: Some(at), is_answer: false },
        Access { writes: Some(_), .. } => Contents::default(),
        Access { reads, writes: None } => Contents { unread: before.unread.filter(|_| !reads), ..*before },
    };
    let join = |known: &mut Contents, other: &Contents| {
        let joined = Contents { unread: known.unread.or(other.unread), is_answer: known.is_answer && other.is_answer };
        std::mem::replace(known, joined) != joined
    };
    let seeds = listing.entry_points(layout).into_iter().map(|entry| (entry, Contents::default()));
    let mut contents = Graph::following_calls(&listing.flows).solve(Direction::Forward, seeds, transfer, join);
    contents.truncate(accesses.len());
    contents
}

/// `GetPlayerX()` has to put the other coordinate somewhere, and takes a variable that the script may be using.
fn lost_coordinate_scratch(listing: &Listing, scope: &mut Scope) {
    let scratch_of = |node: Node| {
        let instruction =
            node.instruction.filter(|it| it.implied_result().is_some() && node.role() == Some(Role::PlayerPosition))?;
        let is_scratch = |operand: &&Operand| operand.span == instruction.span && !operand.is(VarId::RESULT);
        scope.commands.variables().get(instruction.operands.iter().find(is_scratch)?.constant()?)
    };
    let Some(scratch) = listing.nodes.iter().find_map(|node| scratch_of(*node)) else { return };
    let accesses: Vec<_> = listing.nodes.iter().map(|node| Access::of(*node, scratch)).collect();
    let is_live = liveness(listing, &accesses);
    let lost: Vec<_> = listing.matching(|node| scratch_of(node).is_some()).filter(|at| is_live[at + 1]).collect();
    for span in lost.into_iter().filter_map(|at| listing.nodes[at].span()) {
        let message = format!("This overwrites {}, which is used afterwards", scope.variable_name(scratch));
        let warning = Diagnostic::new(Code::ResultOverwritten, message).note("it gets the player's other coordinate");
        scope.reporter.report(warning.at(span).help("keep your value in another variable"));
    }
}

/// Scripts that run while a map loads have no script-local variables, so the game would write to stray memory.
fn missing_result_variable(listing: &Listing, layout: &Layout, scope: &mut Scope) {
    let starts = listing.starts_of(layout, &scope.host.slots_run_while_loading());
    if starts.is_empty() {
        return;
    }
    let is_reached = Graph::stepping_over_calls(&listing.flows).reach(Direction::Forward, starts, |_| false);
    let spare = unused_variable(listing, MAP_LOCALS);
    for instruction in
        listing.nodes.iter().zip(is_reached).filter_map(|(node, is_reached)| node.instruction.filter(|_| is_reached))
    {
        let Some(implied) = instruction.implied_result() else { continue };
        let message = format!("'{}' writes VAR_RESULT, which does not exist while the map loads", implied.command);
        let mut warning = Diagnostic::new(Code::WrongTrigger, message)
            .note("the map's init script runs this code on a transition, a load or a resume")
            .help("run the command on a line of its own, with a map-local variable for its result");
        warning.fixes.extend(spare.and_then(|spare| name_the_result(scope, instruction, implied, spare)));
        scope.reporter.report(warning.at(instruction.span));
    }
}

/// The last of these variables that the file never names.
fn unused_variable(listing: &Listing, candidates: std::ops::Range<u16>) -> Option<VarId> {
    let operands = listing.nodes.iter().flat_map(|node| node.operands());
    let named: FxHashSet<_> = operands.filter_map(|operand| operand.constant()).collect();
    candidates.rev().find(|number| !named.contains(&(*number).into())).map(VarId)
}

/// Writes out the call with `variable` for its result. A condition's command moves to a line of its own.
fn name_the_result(scope: &mut Scope, call: &Instruction, implied: &ImpliedResult, variable: VarId) -> Option<Fix> {
    let (source, name) = (scope.syntax?.source, scope.variable_name(variable));
    // In a library, or in a string, the call is not where an edit could reach it.
    if call.span.file != source.path || !source.slice(call.span).starts_with(implied.command.as_str()) {
        return None;
    }
    let mut arguments: Vec<_> = implied.arguments.iter().map(|argument| source.slice(*argument)).collect();
    arguments.insert(implied.position.min(arguments.len()), &name);
    let command = format!("{} {}", implied.command, arguments.join(", "));
    let edits = if implied.is_condition {
        let statement = implied.may_move_before?;
        let before = &source.text[..statement.range().start];
        let indentation = &before[before.trim_end_matches([' ', '\t']).len()..];
        let line =
            Edit { place: Span { end: statement.start, ..statement }, text: format!("{command}\n{indentation}") };
        vec![line, Edit { place: call.span, text: name.clone() }]
    } else {
        vec![Edit { place: call.span, text: command }]
    };
    Some(Fix { title: format!("Put the result in {name}"), edits })
}

/// An `if` whose conditions test `VAR_RESULT`, then call a command, and then test `VAR_RESULT` again.
pub(in crate::languages::rotom) fn result_lost_between_tests(branches: &[Branch], reporter: &mut Reporter) {
    #[derive(Default)]
    struct Chain {
        has_tested: bool,
        overwriter: Option<(Symbol, Span)>,
    }
    fn visit(test: &Test, chain: &mut Chain, reporter: &mut Reporter) {
        match test {
            Test::Not(inner) | Test::After(_, inner) => visit(inner, chain, reporter),
            Test::And(sides) | Test::Or(sides) => sides.iter().for_each(|side| visit(side, chain, reporter)),
            Test::Compare { setup, comparison, .. } => {
                let call = setup.iter().find_map(|it| Some((it.implied_result()?.command, it.span)));
                if call.is_some() {
                    chain.overwriter = chain.overwriter.or(call).filter(|_| chain.has_tested);
                } else if comparison.subject == Variable::Game(VarId::RESULT)
                    || matches!(comparison.other, Comparand::Variable(Variable::Game(VarId::RESULT)))
                {
                    if let Some((command, span)) = chain.overwriter.take() {
                        reporter.report(
                            overwritten(command, span, None).also(comparison.span, "this tests the new result"),
                        );
                    }
                    chain.has_tested = true;
                }
            }
            Test::Known(_) | Test::Flag { .. } => {}
        }
    }
    let mut chain = Chain::default();
    branches.iter().for_each(|branch| visit(&branch.test, &mut chain, reporter));
}

/// How a fix should write the player's Yes or No.
pub(in crate::languages::rotom) fn answer_name(scope: &mut Scope, is_yes: bool) -> String {
    let (name, value) = if is_yes { ("MENU_YES", YES) } else { ("MENU_NO", NO) };
    let is_defined = scope.peek(Symbol::new(name)).is_some_and(|constant| constant.value == i64::from(value));
    if is_defined { name.to_owned() } else { value.to_string() }
}

/// The game gives 0 for Yes and 1 for No, so true and false are the wrong way round.
pub(in crate::languages::rotom) fn answer_taken_for_truth(scope: &mut Scope, test: TruthTest) -> Diagnostic {
    let (word, answer) = if test.expects { ("true", "No") } else { ("false", "Yes") };
    let meant = answer_name(scope, test.expects);
    let text = if test.is_word { meant.clone() } else { format!("VAR_RESULT == {meant}") };
    Diagnostic::new(Code::BareYesNo, format!("The answer is {word} when the player says {answer}"))
        .help("write '== 0' for Yes or '== 1' for No")
        .fix(format!("Compare with {meant}"), test.span, text)
}
