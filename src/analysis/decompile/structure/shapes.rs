//! Finding the shapes that `if`, `while` and `match` compile to, where they read better than jumps.

use std::ops::Range;

use super::condition::{Test, join};
use super::is_meaningful;
use super::units::{Unit, UnitKind, Units};
use crate::base::game::VarId;
use crate::base::source::Symbol;
use crate::formats::bytecode::Offset;
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{Block, Branch, Case, Match, Statement, StatementKind};

const MOST_TESTS: usize = 8;
/// Past these, a structure is harder to follow than a jump.
const DEEPEST: usize = 8;
const LONGEST_BLOCK: usize = 400;
/// Steps of `else if`, each of which is a level of recursion here.
const LONGEST_CHAIN: usize = 48;

/// Units that a block is made of.
#[derive(Clone)]
struct Region {
    units: Range<usize>,
    /// Just past its last byte.
    end: Offset,
    depth: usize,
    chain: usize,
    /// Where `continue` and `break` would lead.
    innermost_loop: Option<(Offset, Offset)>,
}

/// The tests that open a structure.
struct Head {
    /// With the command whose result they test, if it has become part of the first.
    units: Range<usize>,
    tests: Vec<Test>,
}

pub(super) struct Shapes<'a> {
    units: &'a Units,
    folds_commands: bool,
    jump: Symbol,
    structured: usize,
}

impl<'a> Shapes<'a> {
    /// The file, and the number of conditional jumps that its structures stand for.
    pub fn find(units: &'a Units, folds_commands: bool, commands: &Commands) -> (Block, usize) {
        let jump = commands.role(Role::Jump).map_or(Symbol::new("Jump"), |command| command.name);
        let mut shapes = Shapes { units, folds_commands, jump, structured: 0 };
        let whole = Region { units: 0..units.all.len(), end: units.end, depth: 0, chain: 0, innermost_loop: None };
        let mut file = shapes.block(whole);
        file.extend_from_slice(&units.rest);
        (file, shapes.structured)
    }

    fn unit(&self, index: usize) -> &'a Unit {
        &self.units.all[index]
    }

    fn block(&mut self, mut region: Region) -> Block {
        let mut block = Block::new();
        while !region.units.is_empty() {
            let unit = self.unit(region.units.start);
            block.extend_from_slice(&unit.above);
            if let Some((structure, next)) = self.structure(&region) {
                block.extend(structure);
                region.units.start = next;
                continue;
            }
            let keyword = match (&unit.kind, region.innermost_loop) {
                (UnitKind::Jump(target), Some((top, _))) if *target == top => Some(StatementKind::Continue),
                (UnitKind::Jump(target), Some((_, end))) if *target == end => Some(StatementKind::Break),
                _ => None,
            };
            match keyword {
                Some(keyword) => block.extend([keyword.into()].into_iter().chain(unit.comments())),
                None => block.extend_from_slice(&unit.lines),
            }
            region.units.start += 1;
        }
        block
    }

    /// The structure that the region begins with, and the unit after it.
    fn structure(&mut self, region: &Region) -> Option<(Block, usize)> {
        let start = region.units.start;
        let (first, term) = match &self.unit(start).kind {
            _ if region.depth >= DEEPEST => return None,
            UnitKind::Test(_) => (start, None),
            UnitKind::Command { as_term: Some(term), .. } if self.folds_commands => (start + 1, Some(term)),
            _ => return None,
        };
        let tests = self.tests_in(first..region.units.end);
        let head = |tests: &[(usize, &Test)], is_match: bool| {
            let mut head = Head {
                units: start..tests.last()?.0 + 1,
                tests: tests.iter().map(|(_, test)| (*test).clone()).collect(),
            };
            if let Some(term) = term {
                let uses = head.tests.iter().filter(|test| test.mentions(VarId::RESULT)).count();
                let is_only_use =
                    tests[0].0 == first && head.tests[0].mentions(VarId::RESULT) && (is_match || uses == 1);
                head.tests[0].question.subject =
                    Some(term.clone()).filter(|_| is_only_use && !self.reads_result(head.units.end))?;
            }
            Some(head)
        };
        let conditions = |counts: Range<usize>| {
            counts.rev().filter_map(|count| head(tests.get(..count)?, false)).collect::<Vec<_>>()
        };
        let cases = self.cases_in(first..region.units.end);
        let is_table = cases.len() >= if cases.iter().all(|(_, test)| test.is_concise) { 3 } else { 2 };
        let (joined, table) = (conditions(2..MOST_TESTS + 1), head(&cases, true).filter(|_| is_table));
        let single = conditions(1..2).pop().filter(|_| !is_table);
        (joined.iter().find_map(|head| self.conditional(head, region)))
            .or_else(|| Some(self.jump_table(&table?, region)))
            .or_else(|| self.conditional(&single?, region))
    }

    /// The tests that the range begins with. An `or` inside an `and` leaves labels between them.
    fn tests_in(&self, range: Range<usize>) -> Vec<(usize, &'a Test)> {
        let kinds = range.take(MOST_TESTS * 2).map(|index| (index, &self.unit(index).kind));
        let run = kinds.map_while(|(index, kind)| match kind {
            UnitKind::Test(test) => Some(Some((index, &**test))),
            UnitKind::Label(name) if !is_meaningful(*name) && self.units.is_used(*name) => Some(None),
            _ => None,
        });
        run.flatten().collect()
    }

    /// The jumps on different values of one variable that the range begins with.
    fn cases_in(&self, range: Range<usize>) -> Vec<(usize, &'a Test)> {
        let (mut subject, mut values) = (None, rustc_hash::FxHashSet::default());
        let case = |index| {
            let UnitKind::Test(test) = &self.unit(index).kind else { return None };
            let (variable, value, _) = test.question.equality(true)?;
            (*subject.get_or_insert(variable) == variable && values.insert(value)).then_some((index, &**test))
        };
        range.map_while(case).collect()
    }

    /// Whether the code from here on goes on to use the result variable as it is.
    fn reads_result(&self, from: usize) -> bool {
        let onward = self.units.all[from..].iter().take(LONGEST_BLOCK);
        onward.take_while(|unit| !matches!(unit.kind, UnitKind::Barrier)).find_map(|unit| unit.reads_result)
            == Some(true)
    }

    fn jump_table(&mut self, head: &Head, region: &Region) -> (Block, usize) {
        let first = head.units.end - head.tests.len();
        let (mut cases, mut preface) = (Vec::<Case>::new(), self.comments(head.units.start..first));
        for (index, test) in (first..).zip(&head.tests) {
            let above = self.unit(index).above.iter().filter(|_| index > head.units.start).cloned();
            cases.last_mut().map_or(&mut preface, |case| &mut case.body).extend(above);
            let jump = StatementKind::command(self.jump, vec![test.label.clone()]).into();
            let values = test.question.equality(true).map(|(.., value)| value.clone()).into_iter().collect();
            cases.push(Case { values, body: [jump].into_iter().chain(self.unit(index).comments()).collect() });
        }
        let after = region.units.contains(&head.units.end).then(|| self.unit(head.units.end));
        let otherwise = after.filter(|unit| matches!(unit.kind, UnitKind::Jump(_)) && unit.above.is_empty());
        let next = head.units.end + usize::from(otherwise.is_some());
        self.structured += cases.len();
        let (subject, otherwise) = (head.tests[0].question.subject.clone(), otherwise.map(|unit| unit.lines.clone()));
        (vec![StatementKind::Match(Box::new(Match { subject, preface, cases, otherwise })).into()], next)
    }

    /// Those of the lines that a structure replaces, but for any above the first.
    fn comments(&self, units: Range<usize>) -> Block {
        let above = |index| self.unit(index).above.iter().filter(move |_| index > units.start).cloned();
        let all = units.clone().flat_map(|index| above(index).chain(self.unit(index).comments()));
        all.filter(|line| line.kind != StatementKind::Blank).collect()
    }

    /// An `if` or a `while`.
    fn conditional(&mut self, head: &Head, region: &Region) -> Option<(Block, usize)> {
        let last = head.tests.last()?;
        let condition = join(&head.tests, false, last.target)?;
        let body = self.region_to(head.units.end, last.target, region).filter(|body| body.end > last.end)?;
        let (start, closing) = (head.units.start, body.units.end - 1);
        if !self.is_enclosed(head.units.clone(), &head.units) {
            return None;
        }
        let (top, shorter) = (
            self.unit(start).offset,
            Region { units: body.units.start..closing, end: self.unit(closing).offset, ..body },
        );
        let leaves_to = match self.unit(closing).kind {
            UnitKind::Jump(target) if shorter.end > last.end => Some(target),
            _ => None,
        };
        let is_loop = leaves_to == Some(top);
        let otherwise = leaves_to.and_then(|end| self.region_to(body.units.end, end, region)).filter(|otherwise| {
            let is_named = self.is_named(body.units.end) || self.is_named(otherwise.units.end);
            self.is_enclosed(body.units.start..otherwise.units.end, &(start..otherwise.units.end))
                && !self
                    .has_names(self.after_labels(otherwise.units.start).min(otherwise.units.end)..otherwise.units.end)
                && (!is_named || self.runs_on(otherwise))
        });
        // A jump to a well-named routine says more than an `if` around all the code before it.
        let reads_well = is_loop || otherwise.is_some() || self.runs_on(&body) || !self.is_named(body.units.end);
        let is_whole = otherwise.is_some() || self.is_enclosed(body.units.clone(), &(start..body.units.end));
        if !reads_well || !is_whole || self.has_names(body.units.clone()) {
            return None;
        }

        self.structured += head.tests.len();
        let next = otherwise.as_ref().unwrap_or(&body).units.end;
        let mut lines = self.comments(head.units.clone());
        if is_loop || otherwise.is_some() {
            let innermost_loop = if is_loop { Some((top, body.end)) } else { region.innermost_loop };
            lines.extend(self.block(Region { innermost_loop, ..shorter }));
            let beside = self.unit(closing).comments().map(on_its_own_line);
            lines.extend(self.unit(closing).above.iter().cloned().chain(beside));
        } else {
            lines.extend(self.block(body));
        }
        let branch = Branch { condition, body: lines };
        if is_loop {
            return Some((vec![StatementKind::While(branch).into()], next));
        }
        let otherwise = otherwise.map(|otherwise| {
            let first = self.units.all.get(self.after_labels(otherwise.units.start)).map(|unit| &unit.kind);
            let goes_on = region.chain < LONGEST_CHAIN && matches!(first, Some(UnitKind::Test(_)));
            self.block(if goes_on {
                Region { depth: region.depth, chain: region.chain + 1, ..otherwise }
            } else {
                otherwise
            })
        });
        Some((vec![StatementKind::If { branches: vec![branch], otherwise }.into()], next))
    }

    /// The block from the unit `start` up to `end`, if that lies ahead and inside `outer`.
    fn region_to(&self, start: usize, end: Offset, outer: &Region) -> Option<Region> {
        let ahead = self.units.all.get(start..outer.units.end)?;
        let length = ahead.partition_point(|unit| unit.offset < end);
        let stop = ahead.get(length).map_or(outer.end, |unit| unit.offset);
        let is_flat = || ahead[..length].iter().all(|unit| !matches!(unit.kind, UnitKind::Barrier));
        (stop == end && length <= LONGEST_BLOCK && is_flat()).then(|| Region {
            units: start..start + length,
            end,
            depth: outer.depth + 1,
            ..*outer
        })
    }

    fn labels(&self, range: Range<usize>) -> impl Iterator<Item = Symbol> {
        self.units.all[range].iter().filter_map(|unit| match unit.kind {
            UnitKind::Label(name) => Some(name),
            _ => None,
        })
    }

    /// Whether nothing outside `whole` leads to a label in `range`.
    fn is_enclosed(&self, range: Range<usize>, whole: &Range<usize>) -> bool {
        self.labels(range).all(|label| self.units.is_used_only_in(label, whole))
    }

    /// Whether a routine of its own starts in the range: one that has a real name, or is called.
    fn has_names(&self, range: Range<usize>) -> bool {
        self.units.all[range.clone()].iter().any(|unit| self.units.subroutines.contains(&unit.offset))
            || self.labels(range).any(is_meaningful)
    }

    fn after_labels(&self, index: usize) -> usize {
        index + self.units.all[index..].iter().take_while(|unit| matches!(unit.kind, UnitKind::Label(_))).count()
    }

    /// Whether the place before this unit has a meaningful label, or starts a script.
    fn is_named(&self, index: usize) -> bool {
        let after = self.after_labels(index);
        self.has_names(index..after)
            || self.units.all.get(after).is_some_and(|unit| matches!(unit.kind, UnitKind::Barrier))
    }

    /// Whether the last line of the region leads to what follows it.
    fn runs_on(&self, region: &Region) -> bool {
        let last = self.units.all[region.units.clone()].last();
        !last.is_some_and(|unit| matches!(unit.kind, UnitKind::Jump(_) | UnitKind::Command { ends: true, .. }))
    }
}

pub(super) fn on_its_own_line(mut comment: Statement) -> Statement {
    if let StatementKind::Comment { trailing, .. } = &mut comment.kind {
        *trailing = false;
    }
    comment
}
