//! Small changes to a readable script, which the prover has to reject wherever a play can tell the difference.

use std::path::PathBuf;

use super::{Game, Pair, fixtures, for_each_proved, real_games, setting};

const OPPOSITES: [(&str, &str); 14] = [
    (" == ", " != "),
    (" != ", " == "),
    (" < ", " <= "),
    (" >= ", " > "),
    (" and ", " or "),
    (" or ", " and "),
    ("if not ", "if "),
    ("    if ", "    if not "),
    ("= true", "= false"),
    ("= false", "= true"),
    ("{PLAYER}", "{RIVAL}"),
    ("Message \"", "Message \"A"),
    ("North", "South"),
    ("East", "West"),
];

/// One change at this line, if the chosen kind fits there.
fn mutate(lines: &[&str], at: usize, random: &mut fastrand::Rng) -> Option<Vec<String>> {
    let mut lines: Vec<_> = lines.iter().map(|line| line.to_string()).collect();
    let line = lines[at].clone();
    match random.u8(..6) {
        0 => _ = lines.remove(at),
        1 => lines.insert(at, line),
        2 if at + 1 < lines.len() => lines.swap(at, at + 1),
        3 => {
            let (old, new) = random.choice(Vec::from_iter(OPPOSITES.iter().filter(|(old, _)| line.contains(old))))?;
            lines[at] = line.replacen(old, new, 1);
        }
        4 => {
            let numbers = line.split([' ', ',', '(', ')', ':']).filter_map(|word| word.parse::<u16>().ok());
            let number = random.choice(Vec::from_iter(numbers))?;
            lines[at] = line.replacen(&format!(" {number}"), &format!(" {}", number ^ 1), 1);
        }
        // A name gives way to another of the file that starts alike, such as one flag to another.
        _ => {
            let names = |line: &str| {
                let words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                Vec::from_iter(words.filter(|word| word.contains('_')).map(str::to_owned))
            };
            let old = random.choice(names(&line))?;
            let is_alike = |new: &String| *new != old && new.split('_').next() == old.split('_').next();
            let new = random.choice(Vec::from_iter(lines.iter().flat_map(|line| names(line)).filter(is_alike)))?;
            lines[at] = line.replacen(&old, &new, 1);
        }
    }
    Some(lines)
}

#[derive(PartialEq)]
enum Verdict {
    /// A play differs, and the proof fails.
    Caught,
    /// No play differs, and the proof fails.
    Doubted,
    /// No play differs, and the proof holds.
    Harmless,
    Missed,
}

/// Each with the lines that changed.
fn verdicts(pair: &Pair<'_>, wanted: usize) -> Vec<(Verdict, String)> {
    let (game, unchanged) = (Game::of(pair), pair.compile(&pair.text).unwrap());
    let lines: Vec<_> = pair.text.lines().collect();
    let code: Vec<_> = (0..lines.len()).filter(|at| lines[*at].starts_with("    ")).collect();
    let mut random = fastrand::Rng::with_seed(setting("ROTOM_SEED", 0) << 32 | pair.text.len() as u64);
    let attempts = (0..wanted * 5).filter_map(|_| {
        let at = *random.choice(&code)?;
        let mutant = mutate(&lines, at, &mut random)?;
        let draft = pair.compile(&(mutant.join("\n") + "\n"))?;
        let texts = |draft: &super::Draft| Vec::from_iter(draft.literals.iter().map(|(_, it)| it.text.clone()));
        if draft.program.bytes == unchanged.program.bytes && texts(&draft) == texts(&unchanged) {
            return None;
        }
        let is_proved = pair.drafts.prove(&pair.script, &pair.old, &draft).is_ok();
        let difference = game.difference(&draft, if is_proved { 300 } else { 30 });
        let verdict = match (is_proved, &difference) {
            (false, Some(_)) => Verdict::Caught,
            (false, None) => Verdict::Doubted,
            (true, None) => Verdict::Harmless,
            (true, Some(_)) => Verdict::Missed,
        };
        let around = |lines: &[&str]| Vec::from_iter(lines.iter().skip(at).take(2).map(|line| line.trim())).join(" | ");
        let (old, new) = (around(&lines), around(&Vec::from_iter(mutant.iter().map(String::as_str))));
        Some((verdict, format!("{}:{}: {old} => {new} {}", pair.script.name, at + 1, difference.unwrap_or_default())))
    });
    attempts.take(wanted).collect()
}

fn mutants_are_rejected_in(roots: [PathBuf; 2], for_each_script: usize) {
    for root in roots {
        let all: Vec<_> =
            for_each_proved(&root, |pair| verdicts(pair, for_each_script)).into_iter().flatten().collect();
        let those = |wanted| Vec::from_iter(all.iter().filter(|(it, _)| *it == wanted).map(|(_, it)| it.as_str()));
        let [caught, doubted, harmless, missed] =
            [Verdict::Caught, Verdict::Doubted, Verdict::Harmless, Verdict::Missed].map(those);
        harmless.iter().for_each(|mutant| println!("proved alike: {mutant}"));
        let counts = [&caught, &doubted, &harmless, &missed].map(Vec::len);
        println!("{}: caught, doubted, harmless and missed: {counts:?}", root.display());
        assert!(caught.len() * 2 > all.len() && missed.is_empty(), "{}", missed.join("\n"));
    }
}

#[test]
fn the_prover_rejects_every_mutant_that_plays_differently() {
    mutants_are_rejected_in(fixtures(), 20);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_mutants_that_play_differently_are_rejected() {
    mutants_are_rejected_in(real_games(), 4);
}
