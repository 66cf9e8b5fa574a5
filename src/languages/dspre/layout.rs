//! Blocks in Rotom's order, in which one that shares a script's address stands at that script.

use super::blocks::{Block, File};
use super::words::BlockKind;
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS};
use crate::languages::rotom::syntax::{self, Statement, StatementKind};

pub(super) fn arrange(mut file: File) -> (syntax::Block, Vec<Diagnostic>) {
    let homes = homes(&mut file);
    let File { mut blocks, pending, translator, mut problems, is_whole, .. } = file;
    let mut headings: Vec<syntax::Block> = vec![Vec::new(); blocks.len()];
    for (block, home) in blocks.iter_mut().zip(&homes).filter(|(block, _)| block.id.kind != BlockKind::Action) {
        let ends_header = |it: &&Statement| matches!(it.kind, StatementKind::Comment { trailing: true, .. });
        let comments = block.body.iter().take_while(ends_header).count();
        headings[*home].push(block.heading());
        headings[*home].extend(block.body.drain(..comments));
    }
    if is_whole {
        problems.extend(blocks.iter().filter(|block| !block.ends).take(MAX_ERRORS).map(missing_end));
    }

    let mut script = translator.aliases();
    let mut runs_on = false;
    for (index, mut block) in blocks.into_iter().enumerate() {
        if homes[index] != index {
            // The jump is needed only by code that runs on into this block.
            block.preface.append(&mut block.body);
            let is_kept = |it: &Statement| if it.kind.is_trivia() { it.kind != StatementKind::Blank } else { runs_on };
            script.extend(block.preface.into_iter().filter(is_kept));
        } else if block.id.kind == BlockKind::Action {
            script.append(&mut block.preface);
            let kind = StatementKind::Action { name: block.id.name_at(block.header), body: block.body };
            script.push(Statement { kind, at: block.header.into() });
        } else {
            script.extend([block.preface, std::mem::take(&mut headings[index]), block.body].into_iter().flatten());
        }
        runs_on = !block.ends;
    }
    script.extend(pending);
    tidy(&mut script);
    (script, problems)
}

/// For each block, the one whose code it runs: itself, or the end of its chain of `UseScript`.
fn homes(file: &mut File) -> Vec<usize> {
    let mut homes: Vec<Option<usize>> = vec![None; file.blocks.len()];
    let mut visited = vec![false; file.blocks.len()];
    for start in 0..homes.len() {
        let (mut chain, mut at) = (Vec::new(), start);
        let home = loop {
            if let Some(home) = homes[at] {
                break home;
            }
            chain.push(at);
            let Some((script, span)) = file.blocks[at].shares else { break at };
            if std::mem::replace(&mut visited[at], true) {
                let message = format!("{} has no code: 'UseScript' leads back to it", file.blocks[at].id);
                let error = Diagnostic::new(Code::CircularScript, message).at(span);
                file.problems.push(error.help("name a script that has commands of its own"));
                break at;
            }
            let Some(next) = file.positions.get(&script) else { break at };
            at = *next;
        };
        chain.into_iter().for_each(|link| homes[link] = Some(home));
    }
    homes.into_iter().flatten().collect()
}

fn missing_end(block: &Block) -> Diagnostic {
    let message = format!("{} does not end", block.id);
    let problem = match block.id.kind {
        BlockKind::Action => Diagnostic::error(Code::MissingEnd, message).help("add 'End' as its last line"),
        _ => Diagnostic::new(Code::MissingEnd, message)
            .note("here it runs on into what follows; DSPRE refuses to save such a file")
            .help("add 'End', 'Return' or a 'Jump' as its last line"),
    };
    problem.at(block.header)
}

/// Dropping the banners leaves blank lines doubled and at both ends.
fn tidy(script: &mut syntax::Block) {
    let mut after_blank = true;
    script.retain(|statement| {
        let is_blank = statement.kind == StatementKind::Blank;
        !(std::mem::replace(&mut after_blank, is_blank) && is_blank)
    });
    script.pop_if(|last| last.kind == StatementKind::Blank);
}
