//! From nested code to statements.

use rustc_hash::FxHashMap;

use super::comments::{Comments, comment};
use super::conditions::negated;
use super::graph::Graph;
use super::labels::Labels;
use super::node::{Arm, BlockId, Body, Choice, Guard, Head, Node, Routines, runs_on};
use super::titles::Titles;
use crate::base::source::Symbol;
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{
    Block, Branch, Case, Expr, ExprKind, Match, MenuBlock, MenuCase, Pragma, Statement, StatementKind, print,
};

/// A title is compared with so many of the statements under it.
const STATEMENTS_UNDER_TITLE: usize = 5;

struct Writer<'a> {
    graph: &'a Graph,
    titles: Titles,
    jump: Symbol,
    /// The name of the routine that is being written.
    routine: Symbol,
    labels: Labels<'a>,
}

/// Each routine, action and other statement of the top level, in the order of the source.
pub(super) fn sections(routines: Routines, graph: &Graph, commands: &Commands) -> Vec<Block> {
    let mut writer = Writer {
        graph,
        titles: Titles::new(graph),
        jump: commands.role(Role::Jump).map_or(Symbol::new("Jump"), |command| command.name),
        routine: Symbol::new("Code"),
        labels: Labels::new(graph),
    };
    let (mut sections, mut others) = (Vec::new(), graph.others.iter().peekable());
    let mut add_others = |sections: &mut Vec<Block>, before: BlockId| {
        while let Some((_, line)) = others.next_if(|(position, _)| *position <= before) {
            sections.push(match &line.kind {
                // Code that has moved may leave an action at an odd address, where the game would misread it.
                StatementKind::Pragma(Pragma::Unaligned) => line.comments.alone(),
                StatementKind::Action { .. } => set_off(line.comments.around(line.kind.clone())),
                kind => line.comments.around(kind.clone()),
            });
        }
    };
    let (mut routines, mut is_stacked) = (routines.into_iter().peekable(), false);
    while let Some((start, mut nodes)) = routines.next() {
        add_others(&mut sections, start);
        writer.routine = writer.label(start);
        let header = writer.header(start);
        let mut section = if is_stacked { header } else { set_off(header) };
        is_stacked = nodes == [Node::Jump(start + 1)] && routines.peek().is_some_and(|(next, _)| *next == start + 1);
        nodes.retain(|_| !is_stacked);
        section.extend(writer.block(nodes));
        sections.push(section);
    }
    add_others(&mut sections, BlockId::MAX);
    sections.push(graph.rest.clone());
    sections
}

fn set_off(mut section: Block) -> Block {
    if section.first().is_none_or(|first| first.kind != StatementKind::Blank) {
        section.insert(0, StatementKind::Blank.into());
    }
    section
}

fn without_leading_blanks(block: Block) -> Block {
    block.into_iter().skip_while(|line| line.kind == StatementKind::Blank).collect()
}

impl Writer<'_> {
    fn label(&mut self, id: BlockId) -> Symbol {
        self.labels.of(id, self.routine)
    }

    fn header(&mut self, id: BlockId) -> Block {
        let (block, name) = (&self.graph.blocks[id], self.label(id).into());
        let mut comments = block.comments.clone();
        if block.is_spare && block.title.is_none() && comments.is_empty() {
            comments.beside.push("// Nothing leads here.".into());
        }
        comments.around(match block.slots.is_empty() {
            true => StatementKind::Label(name),
            false => StatementKind::Script { name, slots: block.slots.clone() },
        })
    }

    /// `guard` is what the line above the code says.
    fn title(&self, name: Symbol, guard: &str, code: &[Statement]) -> Option<String> {
        let code = print(&code[..code.len().min(STATEMENTS_UNDER_TITLE)]);
        self.titles.comment(name, &format!("{} {guard} {code}", self.routine))
    }

    fn block(&mut self, nodes: Vec<Node>) -> Block {
        let (mut block, mut titles) = (Block::new(), Vec::new());
        for node in nodes {
            match node {
                Node::Line(line) => block.extend(line.comments.around(line.kind)),
                Node::Note(comments) => block.extend(comments),
                Node::Title(name) => titles.push((block.len(), name)),
                Node::Label(id) => block.extend(self.header(id)),
                Node::Jump(id) => {
                    block.push(StatementKind::command(self.jump, vec![Expr::name(self.label(id))]).into())
                }
                Node::Break => block.push(StatementKind::Break.into()),
                Node::Continue => block.push(StatementKind::Continue.into()),
                Node::Choice(choice) => self.choice(choice, &mut block),
                Node::Loop(_, body) => self.repetition(body, &mut block),
            }
        }
        // Of several titles in one place, the last is the nearest to its code.
        let titles: FxHashMap<_, _> = titles.into_iter().collect();
        let mut titles: FxHashMap<_, _> =
            titles.into_iter().filter_map(|(at, name)| Some((at, self.title(name, "", &block[at..])?))).collect();
        let mut titled = Block::with_capacity(block.len());
        for (at, statement) in block.into_iter().enumerate() {
            if let Some(title) = titles.remove(&at) {
                titled.extend([StatementKind::Blank.into(), comment(title, false)]);
            }
            titled.push(statement);
        }
        without_leading_blanks(titled)
    }

    /// The body of an arm, after the comments of the line that opens it.
    fn arm(&mut self, Body { start, nodes }: Body, guard: &str, mut comments: Comments) -> Block {
        let code = self.block(nodes);
        comments.move_allowances_beside();
        if comments.beside.is_empty() && !code.is_empty() {
            let title = start.and_then(|start| self.graph.blocks[start].title);
            comments.beside.extend(title.and_then(|name| self.title(name, guard, &code)));
        }
        let above = comments.above.iter().filter(|line| line.kind != StatementKind::Blank).cloned();
        comments.trailing().into_iter().chain(above).chain(code).collect()
    }

    fn case(&mut self, body: Body, guard: &str, comments: Comments) -> Block {
        let mut block = self.arm(body, guard, comments);
        if block.is_empty() {
            block.push(comment("// Nothing happens.".into(), false));
        }
        block
    }

    fn repetition(&mut self, mut nodes: Vec<Node>, out: &mut Block) {
        let (mut condition, mut comments) = (ExprKind::Bool(true).into(), Comments::default());
        if let [Node::Choice(Choice { head: Head::If, arms }), ..] = &nodes[..]
            && let [Arm { guard: Guard::Test(leaves), comments: own, to }, otherwise] = &arms[..]
            && to.nodes == [Node::Break]
            && otherwise.to.nodes.is_empty()
        {
            (condition, comments) = (negated(leaves.clone()), own.clone());
            nodes.remove(0);
        }
        out.append(&mut comments.above);
        let body = self.arm(Body { start: None, nodes }, "", comments);
        out.push(StatementKind::While(Branch { condition, body }).into());
    }

    fn choice(&mut self, Choice { head, mut arms }: Choice<Body>, out: &mut Block) {
        let mut preface = |mut comments: Comments| {
            out.append(&mut comments.above);
            Block::from_iter(comments.trailing())
        };
        let kind = match head {
            Head::If => {
                preface(Comments { above: std::mem::take(&mut arms[0].comments.above), beside: Vec::new() });
                self.conditional(arms)
            }
            Head::Match { subject, comments } => self.cases(subject, preface(comments), arms),
            Head::Menu { prompt, comments } => {
                let cases = arms.into_iter().filter_map(|Arm { guard, comments, to }| {
                    let Guard::Entry(case) = guard else { return None };
                    let text = case.text.as_ref().map_or("cancel".into(), Expr::to_string);
                    Some(MenuCase { body: self.case(to, &text, comments), ..*case })
                });
                StatementKind::MenuBlock(Box::new(MenuBlock {
                    prompt,
                    preface: preface(comments),
                    cases: cases.collect(),
                }))
            }
        };
        out.push(kind.into());
    }

    fn conditional(&mut self, arms: Vec<Arm<Body>>) -> StatementKind {
        let (mut branches, mut otherwise, mut said) = (Vec::new(), None, String::new());
        for Arm { guard, comments, to } in arms {
            if let Guard::Test(condition) = guard {
                said = condition.to_string();
                branches.push(Branch { body: self.arm(to, &said, comments), condition });
            } else {
                otherwise = Some(self.arm(to, &said, comments)).filter(|body| !body.is_empty());
            }
        }
        StatementKind::If { branches, otherwise }
    }

    fn cases(&mut self, subject: Expr, preface: Block, arms: Vec<Arm<Body>>) -> StatementKind {
        let (count, goes_on) = (arms.len(), arms.iter().any(|arm| runs_on(&arm.to.nodes)));
        let mut choice = Match { subject, preface, cases: Vec::new(), otherwise: None };
        for (index, Arm { guard, mut comments, to }) in arms.into_iter().enumerate() {
            let Guard::Values(mut values) = guard else {
                choice.otherwise = Some(self.arm(to, "", comments)).filter(|body| !body.is_empty());
                continue;
            };
            values.sort_by_key(|value| if let ExprKind::Number(number, _) = value.kind { number } else { 0 });
            let spelled = values.iter().map(Expr::to_string).collect::<Vec<_>>().join(", ");
            // The compiler does not know that the subject has no other value, and would see a way past the end.
            if index > 0 && index + 1 == count && !goes_on {
                comments.beside.insert(0, format!("// {spelled}"));
                choice.otherwise = Some(self.arm(to, "", comments));
            } else {
                let body = self.case(to, &format!("{} {spelled}", choice.subject), comments);
                choice.cases.push(Case { values, body });
            }
        }
        StatementKind::Match(Box::new(choice))
    }
}
