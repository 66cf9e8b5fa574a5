//! The game's own tables of which bank and which events go with which script.

use std::sync::Arc;

use super::Pattern;
use super::settings::{self, Settings};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{self, Kind, Syntax, Token};
use crate::base::game::{Engine, ScriptId, Slot};
use crate::base::source::{FilePath, Files, Shared, Span, Symbol};
use crate::formats::headers::{Event, OpenFile, Preprocessor, tokens_of};
use crate::languages::dspre;

#[derive(Debug, Default)]
pub(crate) struct MapTables {
    pub maps: Vec<Map>,
    /// In rising order of their first id.
    pub shared: Vec<SharedRange>,
}

/// Scripts and banks are given by name.
#[derive(Debug)]
pub(crate) struct Map {
    /// The constant that the table gives the map's row.
    pub name: Option<Symbol>,
    /// The matrix, and the list of sprites that are loaded with the map, as the table writes them.
    pub matrix: Option<Symbol>,
    pub sprites: Option<Symbol>,
    pub script: Symbol,
    pub init: Option<Symbol>,
    pub bank: Symbol,
    pub events: Option<FilePath>,
    /// Where the table names the bank, unless it is a binary.
    pub span: Option<Span>,
}

/// The ids from `first` up to the next range are the slots of `script`.
#[derive(Debug)]
pub(crate) struct SharedRange {
    pub first: ScriptId,
    /// The constant that the table writes for `first`, if it writes one.
    pub name: Option<Symbol>,
    pub script: Symbol,
    pub bank: Symbol,
    pub span: Option<Span>,
}

impl Map {
    fn new(script: Symbol, init: Option<Symbol>, bank: Symbol, span: Option<Span>) -> Map {
        Map { name: None, matrix: None, sprites: None, script, init, bank, events: None, span }
    }
}

impl MapTables {
    /// Each bank that the game may have loaded while the script runs, with the row that says so.
    pub fn banks_of(&self, script: &str) -> Vec<(Symbol, Option<Span>)> {
        let maps = self.maps.iter().filter(|map| map.script == script).map(|map| (map.bank, map.span));
        let shared = self.shared.iter().filter(|range| range.script == script).map(|range| (range.bank, range.span));
        let mut banks: Vec<_> = maps.chain(shared).collect();
        banks.sort();
        banks.dedup_by_key(|(bank, _)| *bank);
        banks
    }

    pub fn range_of(&self, id: ScriptId) -> Option<&SharedRange> {
        self.locate(id)?.0
    }

    /// See [`ScriptId::locate`].
    pub fn locate(&self, id: ScriptId) -> Option<(Option<&SharedRange>, Slot)> {
        id.locate(&self.shared, |range| range.first)
    }
}

/// Which script, bank and events each map has.
pub(crate) struct Maps {
    settings: Arc<Settings>,
    tables: Shared<MapTables>,
}

impl Maps {
    pub(super) fn new(settings: Arc<Settings>) -> Maps {
        Maps { settings, tables: Shared::default() }
    }

    pub fn tables(&self, files: &dyn Files) -> Arc<MapTables> {
        self.tables.get(files, |files| {
            let settings = &self.settings.maps;
            let read = |paths: &[FilePath]| -> Vec<Token> {
                paths.iter().filter_map(|path| files.text(*path).ok()).flat_map(|file| tokens_of(&file, None)).collect()
            };
            let table = read(&settings.tables);
            let mut maps: Vec<_> =
                table.split(|token| token.text == "}").filter_map(|record| self.map_in(record)).collect();
            maps.extend(self.maps_in_rom(files));

            let constants = defines_in(&settings.shared_constants, files);
            let table = read(&settings.shared_tables);
            let rows = table.split(|token| matches!(token.text.as_str(), "{" | "}" | "(" | ")"));
            let branches = table.split(|token| token.text == "}");
            let rows = rows.filter_map(range_row).chain(branches.filter_map(range_branch));
            let mut shared: Vec<_> = rows.filter_map(|row| self.range_in(row, &constants)).collect();
            let numbered = |number| settings.digits.name(number);
            let named = |number| match &settings.numbered {
                Some(pattern) => Symbol::new(&pattern.spell(numbered(number).as_str())),
                None => numbered(number),
            };
            shared.extend(settings.shared.iter().map(|&[first, script, bank]| SharedRange {
                first: ScriptId(first),
                name: None,
                script: named(script),
                bank: named(bank),
                span: None,
            }));
            shared.sort_by_key(|range| range.first);
            MapTables { maps, shared }
        })
    }

    pub fn is_events_file(&self, path: FilePath) -> bool {
        self.settings.maps.events.as_ref().is_some_and(|pattern| pattern.name_in(path.as_str()).is_some())
    }

    /// The bank of a script's own messages, or why it has none.
    pub fn bank_of(&self, script: &str, files: &dyn Files) -> Result<Symbol, Diagnostic> {
        let settings = &self.settings.maps;
        // Where members are known by their numbers alone, a leading zero makes no difference.
        let plain = |name: &str| match name.parse().ok().filter(|_| !self.settings.text.base.is_empty()) {
            Some(number) => settings.digits.name(number),
            None => Symbol::new(name),
        };
        if let Some((_, bank)) = settings.banks.iter().find(|(name, _)| plain(name) == script) {
            return Ok(plain(bank));
        }
        match self.tables(files).banks_of(script).as_slice() {
            [(bank, _)] => Ok(*bank),
            [] => {
                let error = Diagnostic::new(Code::NoBank, format!("No map names '{script}', so it has no text bank"));
                Err(error.help(
                    match (settings.tables.iter().find(|table| files.exists(**table)), &settings.script_symbol) {
                        (Some(table), Some(symbol)) if !settings.script_field.is_empty() => format!(
                            "in {table}, give its map '.{} = {},' and a '.{}'",
                            settings.script_field,
                            symbol.spell(script),
                            settings.bank_field
                        ),
                        _ => format!("name its bank in rotom.toml, under [maps.banks]: {script} = \"BANK\""),
                    },
                ))
            }
            several => Err(several.iter().take(4).fold(
                Diagnostic::new(Code::SeveralBanks, format!("The maps that run '{script}' load different text banks"))
                    .help("give them one bank, or give each its own script"),
                |error, (bank, span)| error.also_if_placed(*span, format!("one loads '{bank}'")),
            )),
        }
    }

    fn maps_in_rom(&self, files: &dyn Files) -> Vec<Map> {
        let settings::Maps { rom, rom_offsets: offsets, header_archive, digits, .. } = &self.settings.maps;
        let rom = dspre::Rom { folder: rom.unwrap_or_else(FilePath::root), header_archive: *header_archive, files };
        let game = self.settings.workspace.game_family.filter(|_| !offsets.is_empty());
        let engine = game.map(|game| Engine::new(game, &self.settings.commands.engine, |_| None));
        let rows = engine.and_then(|engine| rom.map_table(&engine, offsets)).unwrap_or_default();
        let map = |[script, init, bank]: [Symbol; 3]| Map::new(script, Some(init), bank, None);
        rows.into_iter().map(|row| map(row.map(|number| digits.name(number)))).collect()
    }

    fn map_in(&self, record: &[Token]) -> Option<Map> {
        let settings = &self.settings.maps;
        if settings.script_field.is_empty() {
            let mut scripts = record.iter().filter_map(|token| name_in(&settings.script_symbol, token));
            let (bank, span) =
                record.iter().find_map(|token| Some((name_in(&self.settings.text.symbol, token)?, token.span)))?;
            return Some(Map::new(scripts.next()?, scripts.next(), bank, Some(span)));
        }
        let field = |name: &str| {
            let mut assignments = record.windows(3).filter(|tokens| tokens[1].kind == Kind::Assign);
            assignments.find(|tokens| tokens[0].text.as_str().trim_start_matches('.') == name).map(|tokens| &tokens[2])
        };
        let bank = field(&settings.bank_field)?;
        let events = field(&settings.events_field).and_then(|events| name_in(&settings.events_symbol, events));
        let designator = record.windows(3).rfind(|tokens| tokens[0].text == "[" && tokens[2].text == "]");
        Some(Map {
            name: designator.map(|tokens| tokens[1].text),
            matrix: field(&settings.matrix_field).map(|token| token.text),
            sprites: field(&settings.sprites_field).map(|token| token.text),
            script: name_in(&settings.script_symbol, field(&settings.script_field)?)?,
            init: field(&settings.init_field).and_then(|init| name_in(&settings.script_symbol, init)),
            bank: name_in(&self.settings.text.symbol, bank)?,
            events: events.zip(settings.events.as_ref()).map(|(name, pattern)| pattern.path(name.as_str())),
            span: Some(bank.span),
        })
    }

    fn range_in(&self, (first, script, bank): RangeRow<'_>, constants: &Preprocessor) -> Option<SharedRange> {
        let (mut expanded, mut terms) = (Vec::new(), Vec::new());
        constants.expand(first, &mut expanded).ok()?;
        expr::parse(&expanded, Syntax::C, script.span, &mut terms).ok()?;
        Some(SharedRange {
            first: ScriptId(expr::evaluate(&terms, Syntax::C, |_| None).ok()?.try_into().ok()?),
            name: first.first().filter(|name| name.kind == Kind::Name).map(|name| name.text),
            script: name_in(&self.settings.maps.script_symbol, script)?,
            bank: name_in(&self.settings.text.symbol, bank)?,
            span: Some(bank.span),
        })
    }
}

/// What may be a range's first id, its script and its bank.
type RangeRow<'t> = (&'t [Token], &'t Token, &'t Token);

/// `first, script, bank`
fn range_row(row: &[Token]) -> Option<RangeRow<'_>> {
    let cells: Vec<_> = row.split(|token| token.kind == Kind::Comma).filter(|cell| !cell.is_empty()).collect();
    let [first, [script], [bank]] = cells.as_slice() else { return None };
    Some((first, script, bank))
}

/// `if (id >= first) { Load(..., script, bank);`
fn range_branch(branch: &[Token]) -> Option<RangeRow<'_>> {
    let mut parts = branch.rsplit(|token| token.text == "{");
    let (body, head) = (parts.next()?, parts.next()?);
    let [first @ .., _close] = &head[head.iter().rposition(|token| token.text == ">=")? + 1..] else { return None };
    let call = body.split(|token| token.kind == Kind::Close).next()?;
    let [.., script, Token { kind: Kind::Comma, .. }, bank] = call else { return None };
    Some((first, script, bank))
}

fn name_in(symbol: &Option<Pattern>, token: &Token) -> Option<Symbol> {
    let name = symbol.as_ref().filter(|_| token.kind == Kind::Name)?.name_of(token.text.as_str())?;
    Some(Symbol::new(&name))
}

/// The defines of these files alone: what they include is the game's C, which needs its SDK.
fn defines_in(paths: &[FilePath], files: &dyn Files) -> Preprocessor {
    let (mut preprocessor, mut line) = (Preprocessor::default(), Vec::new());
    for source in paths.iter().filter_map(|path| files.text(*path).ok()) {
        let mut file = OpenFile::new(source, None);
        while !matches!(preprocessor.next(&mut file, &mut line), Event::End) {}
    }
    preprocessor
}
