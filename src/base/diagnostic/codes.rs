//! Every diagnostic that rotom-build can give: its name, its default level, and an explanation
//! that says what goes wrong and what to do about it.

use super::code::codes;

codes! {
    // Any command.
    BackedUp = "backed-up", Note,
        "The file held something that may be your work, so a copy is in the folder '.rotom-backup'. Take from it what \
         you need.";
    BrokenInput = "broken-input", Error,
        "A file is made from another that has errors. Mend that one first.";
    CannotWrite = "cannot-write", Error,
        "A file could not be written or removed. Check its permissions, and that the disk has room.";
    ConflictMarker = "conflict-marker", Error,
        "A merge left both versions of these lines in the file. Keep the lines that you want, and remove the markers.";
    InvalidEncoding = "invalid-encoding", Error,
        "The file is not saved as UTF-8, so a character in it cannot be read. Save it as UTF-8.";
    InvalidJson = "invalid-json", Error,
        "The file is not valid JSON. A missing or surplus comma is the usual cause.";
    InvalidXml = "invalid-xml", Error,
        "The file is not valid XML. Look for a tag that is not closed, or a bare '&' or '<'.";
    Limit = "limit", Error,
        "The input is larger, longer or more deeply nested than rotom-build allows. Split it, or look for a macro \
         that calls itself.";
    MissingFile = "missing-file", Error,
        "A file that is needed does not exist. Check its name, and the setting that names it.";
    UnreadableFile = "unreadable-file", Error,
        "A file or folder is there and cannot be read. Check its permissions, or where the link leads.";

    // The command line.
    ExecFailed = "exec-failed", Error,
        "The command given to --exec failed. Its own output says why.";
    CannotWatch = "cannot-watch", Error,
        "The system does not let rotom-build watch for changes. Use --poll.";
    InvalidInput = "invalid-input", Error,
        "This command cannot work on the file that it was given. Name a file of the kind that its --help describes.";
    InvalidOutput = "invalid-output", Error,
        "The output would replace an input, or a file that looks like a source. Choose another name.";
    NoSuchFamily = "no-such-family", Error,
        "The option names a family of scripts that the project lacks. Use one of those listed.";
    NoSuchFolder = "no-such-folder", Error,
        "The folder to work in does not exist, or cannot be entered. Check its name.";
    NoThreads = "no-threads", Error,
        "The system refused to start threads. Ask for fewer with -j.";
    UnknownLanguage = "unknown-language", Error,
        "The file's extension is not that of a script. Name a .s, .rotom, .script or .osb file.";
    WouldOverwrite = "would-overwrite", Error,
        "The file holds something else, which may be your work, so it was left alone. Move it away first.";

    // The project.
    CacheNotSaved = "cache-not-saved", Note,
        "The folder '.rotom' cannot be written, so each build starts afresh. The outputs are right all the same.";
    DuplicateSource = "duplicate-source", Error,
        "Two sources would build the same output. Remove one, or rename it.";
    FamilySkipped = "family-skipped", Note,
        "These scripts need a file that only the tree's own build makes. Run that build once.";
    InvalidConfig = "invalid-config", Error,
        "A setting in rotom.toml has a value that it cannot take. The message says what it takes.";
    InvalidId = "invalid-id", Error,
        "An object's id in an events file is no valid name. Use letters, digits and '_'.";
    InvalidList = "invalid-list", Error,
        "A line of a list of constants is no valid name. Use letters, digits and '_'.";
    InvalidOrder = "invalid-order", Error,
        "An order file has a repeated or unusable line, which would shift every later member. Remove that line.";
    MissingGeneratedBanks = "missing-generated-banks", Note,
        "The text archive needs banks that the tree's own generators make. Run the tree's own build once.";
    MissingRom = "missing-rom", Note,
        "An archive is laid over one from your ROM, which has not been unpacked. Run the tree's own build once.";
    MissingSource = "missing-source", Error,
        "An order file lists a member that has no source. Add the source, or remove the line.";
    NoProject = "no-project", Error,
        "This folder is not in a decomp, and has no rotom.toml. Change to the decomp's folder, or pass it with -C.";
    NotOurs = "not-ours", Note,
        "A file in an output's place holds something that rotom-build did not write, so it was not removed.";
    NothingToBuild = "nothing-to-build", Error,
        "The project has no script and no text bank. Say where they are in rotom.toml.";
    OutputChanged = "output-changed", Error,
        "Another program changed an output while the build ran. Build again.";
    ShiftedMembers = "shifted-members", Warning,
        "A new file sorts before others, so their numbers in the archive change. Name it so that it comes last.";
    SlotHeader = "slot-header", Warning,
        "The header that names a script's slots disagrees with the script, so an event starts the wrong code. Make \
         them agree.";
    MissingDatabase = "missing-database", Warning,
        "The project takes its commands from a database that is not there yet. Copy the file to the place that is named.";
    ChangedElsewhere = "changed-elsewhere", Warning,
        "Another program, such as DSPRE, changed a binary that has a source, and the source wins. Make the change in \
         the source, or put the kept copy back and remove the source.";
    NumberGap = "number-gap", Warning,
        "An archive has no empty places, so a member after a gap gets a lower number than its name says. Close the gap.";
    UnknownFamily = "unknown-family", Error,
        "rotom.toml names a family of scripts that the tree lacks. Check its spelling, or give it sources.";
    UnknownKey = "unknown-key", Warning,
        "rotom.toml has a key that rotom-build does not know, so it has no effect. Check its spelling.";
    UnknownOrder = "unknown-order", Error,
        "The tree's build files do not say where this member goes in its archive. Give the family an order file.";
    UnlistedBank = "unlisted-bank", Warning,
        "The bank is not in the list of banks, so it is not built. Add it to the list.";
    UnlistedScript = "unlisted-script", Warning,
        "The script is not in the order file, so it is not built. Add it to that file.";
    UnsupportedTree = "unsupported-tree", Error,
        "The tree is older than those that rotom-build knows. Merge a newer decomp, or describe the tree in \
         rotom.toml.";

    // Assembly and headers.
    CommentInDefine = "comment-in-define", AllowableError,
        "A '#define' ends in an '@' comment, which becomes a part of it and hides the rest of each line that uses \
         it. Start the comment with '//'.";
    DivisionByZero = "division-by-zero", AllowableError,
        "The expression divides by zero. Check the value of the divisor.";
    DuplicateDefinition = "duplicate-definition", Error,
        "One name is defined twice. Rename one of the two.";
    ErrorDirective = "error-directive", Error,
        "The source asks for this error, with '#error' or '.error'. Its text says why.";
    IgnoredDirective = "ignored-directive", Warning,
        "The directive has no effect here, since it closes no block or has a negative count. Remove it.";
    InvalidAlignment = "invalid-alignment", Error,
        "An alignment has to be a power of two. Movements need 4.";
    InvalidDeclaration = "invalid-declaration", Error,
        "The line is neither a command nor a whole C declaration. Check the command's spelling.";
    InvalidDirective = "invalid-directive", Error,
        "The directive has operands that it cannot take. The message says what it expects.";
    InvalidEnum = "invalid-enum", Error,
        "A member of a C enum is malformed. Write 'NAME' or 'NAME = VALUE', with commas between members.";
    InvalidExpression = "invalid-expression", AllowableError,
        "The expression is incomplete, or has a stray piece. Look for a missing operand, comma or parenthesis.";
    InvalidLabel = "invalid-label", AllowableError,
        "A label has to be a name or a number. Start it with a letter or '_'.";
    InvalidNumber = "invalid-number", Error,
        "The text starts with a digit and is no number. Write it as 12, 0x0C or 0b1100.";
    MissingArgument = "missing-argument", AllowableError,
        "A command lacks an argument. The stock build leaves the operand out, so the game misreads all that follows. \
         Add the argument.";
    MissingInclude = "missing-include", Error,
        "The included file is not beside this one, nor on the include path. Check its name.";
    Redefined = "redefined", Warning,
        "A '#define' gives a name a second meaning, and the later one counts. Remove one, or '#undef' the name first.";
    SecondSection = "second-section", Error,
        "A script is one run of bytes, so it can have one section. Remove the second directive.";
    TooManyArguments = "too-many-arguments", Error,
        "A command has more arguments than it takes. Remove the surplus, or look for a stray comma.";
    UnbalancedConditional = "unbalanced-conditional", Error,
        "An 'if' has no 'endif', or the reverse. Add the missing line.";
    UnbalancedMacro = "unbalanced-macro", Error,
        "A macro or repeat is never closed. Add its '.endm' or '.endr'.";
    UnclosedComment = "unclosed-comment", Error,
        "A comment starts with '/*' and never ends. Add '*/'.";
    UndefinedSymbol = "undefined-symbol", AllowableError,
        "Nothing defines this name. Check its spelling, and that its header is included.";
    UnexpectedToken = "unexpected-token", Error,
        "A line has to start with a command, a label or a directive. Remove what stands before it.";
    UnknownCommand = "unknown-command", Error,
        "The tree has no command of this name. Check its spelling against the macro file.";
    UnknownDirective = "unknown-directive", AllowableError,
        "There is no directive of this name. Check its spelling.";
    UnknownParameter = "unknown-parameter", Error,
        "The macro has no parameter of this name. Check its spelling against the macro's first line.";
    ValueOutOfRange = "value-out-of-range", AllowableError,
        "A number does not fit in its operand. The stock build cuts it down, so the game gets another number. Use a \
         smaller one.";
    WrongOutput = "wrong-output", Error,
        "An armips source creates another file than its own member of the archive. Correct the path after '.create'.";
    WarningDirective = "warning-directive", Warning,
        "The source asks for this warning, with '#warning' or '.warning'. Its text says why.";

    // Commands.
    AmbiguousCommand = "ambiguous-command", Warning,
        "The command database has several forms of this command that fit, and the first is used. Give all of the \
         arguments.";
    InvalidDatabase = "invalid-database", Error,
        "The command database is malformed. Use a *_v2.json file of scrcmd-database.";
    NoCommands = "no-commands", Error,
        "The project has no script macros and no command database. Name one of them in rotom.toml.";
    NoResult = "no-result", Error,
        "The command stands where a value is needed, and has no single result. Call it on a line of its own.";
    NoVariant = "no-variant", Error,
        "No form of this command takes these arguments. Check its mode, which is usually the first argument.";
    UnboundRole = "unbound-role", Error,
        "Rotom needs a command for this job, and does not know which of the tree's does it. Bind the role in \
         rotom.toml.";
    FlagOutOfRange = "flag-out-of-range", Warning,
        "The number is past the last flag, so the command changes other data of the game. Use a free flag.";
    UnreadVariable = "unread-variable", Warning,
        "The command does not read variables here, and takes the variable's own number. Write the value, or use \
         the command that takes a variable.";
    WrongKind = "wrong-kind", Warning,
        "The constant is of another kind than the command takes, such as a species for an item, so the game uses \
         whatever has that number. Check the order of the arguments.";

    // Text.
    CannotDraw = "cannot-draw", Error,
        "The messages cannot be drawn as a picture. Choose fewer, or check that there are any.";
    CannotWriteBack = "cannot-write-back", Error,
        "Strings cannot be written into this bank's source. Turn 'write_back' off, or put them there by hand.";
    DuplicateMessageId = "duplicate-message-id", Warning,
        "Two messages of a bank have one id, so a script that uses it may show the wrong one. Rename one.";
    InvalidArchive = "invalid-archive", Error,
        "The archive is damaged, or is no archive. Extract it from the ROM again.";
    InvalidBank = "invalid-bank", AllowableError,
        "The text bank lacks a part that it needs, or is damaged. Compare it with another bank.";
    InvalidCharmap = "invalid-charmap", Error,
        "A line of the character table is malformed. Write it as 'CODE=character', with the code in hexadecimal.";
    InvalidControlCode = "invalid-control-code", AllowableError,
        "A control code in braces is malformed. Write it as '{NAME 1, 2}'.";
    InvalidFont = "invalid-font", Error,
        "The font's file is damaged, or is no font. Check 'text.font' in rotom.toml.";
    InvalidMessageId = "invalid-message-id", Warning,
        "A message's id has to be a valid C name. Use letters, digits and '_'.";
    InvalidTrainerName = "invalid-trainer-name", AllowableError,
        "A trainer's name is stored in a packed form that lacks this character. Use another.";
    MessageTooLong = "message-too-long", Warning,
        "The message is longer than the game's buffer, so the game shows the last text in its place. Split it in two.";
    LostLine = "lost-line", Warning,
        "In a .txt bank with LF line ends, the tree's encoder skips an empty line, and so renumbers the later messages. \
         Save the file with CRLF line ends, or put a space on the line.";
    MissingKey = "missing-key", Warning,
        "The makefile gives this bank no key that can be read, so a fixed one is used. Any key plays; give one in \
         rotom.toml to get the same bytes.";
    NoFont = "no-font", Error,
        "The project has no font to draw with. Set 'text.font' in rotom.toml.";
    UnclosedQuotation = "unclosed-quotation", Warning,
        "The escape \\\" always gives an opening quotation mark. Write “ and ” to open and close.";
    UnknownCharacter = "unknown-character", Error,
        "The game's font has no such character. Use one that the tree's charmap lists.";
    UnknownControlCode = "unknown-control-code", AllowableError,
        "The tree's charmap has no control code of this name. Check its spelling.";
    UnknownEscape = "unknown-escape", Error,
        "Text knows the escapes \\n, \\r and \\f. Write any other backslash twice.";
    WordTooLong = "word-too-long", Error,
        "One word is wider than the box, so format() cannot wrap it. Split the word.";

    // Rotom.
    AmbiguousDefine = "ambiguous-define", Warning,
        "Rotom works out a #define before it is used, and C pastes in its text, so here the two give different \
         numbers. Add parentheses.";
    AmbiguousModule = "ambiguous-module", Error,
        "Two script files have this name. Write more of the name.";
    AmbiguousSlot = "ambiguous-slot", Error,
        "The label has several slots, so its number is unclear. Write the number.";
    AmbiguousSymbol = "ambiguous-symbol", Error,
        "Two headers define this name. Include the one that you mean.";
    BareNumber = "bare-number", Warning,
        "A command alone in a condition is true only when it gives 1, and this one gives other numbers too. Compare \
         it with 0, or with the number that you mean.";
    BareYesNo = "bare-yes-no", Warning,
        "The yes-or-no menu gives 1 for No, so this test is true for No. Compare it with MENU_YES.";
    ConstantCondition = "constant-condition", Warning,
        "The condition has the same value every time. Check that one side is a variable.";
    DefaultLabel = "default-label", Warning,
        "In a match, 'default:' is only a label, so its code belongs to the case above. Write 'else:'.";
    DuplicateSlot = "duplicate-slot", Error,
        "Two scripts have one slot number. Give one of them a free number.";
    EmptyCase = "empty-case", Warning,
        "A case never runs on into the next, so an empty one does nothing. List both values in one case.";
    FlagArithmetic = "flag-arithmetic", Warning,
        "This is worked out while compiling, from the flag's number and not from whether it is set. Test flags in \
         an 'if'.";
    IncludeEmitsBytes = "include-emits-bytes", Error,
        "A Rotom script can include names, and this file holds assembly. Include only its headers.";
    InvalidCondition = "invalid-condition", Error,
        "The game cannot test this. Test a flag, a variable or a command's result.";
    InvalidInitScript = "invalid-init-script", Error,
        "An entry of the init script is malformed, or the script is too long for the game. The message says which.";
    InvalidMenu = "invalid-menu", Error,
        "The game cannot show this menu. The message says which part to change.";
    InvalidArithmetic = "invalid-arithmetic", Error,
        "While the game runs, a script can only add, subtract, and multiply by a constant. Use a loop, or compare with \
         each value.";
    InvalidAssignment = "invalid-assignment", Error,
        "Only a variable, a local or a flag can be given a value. Declare a local with 'var NAME = VALUE'.";
    InvalidLibrary = "invalid-library", Error,
        "A library holds only constants, texts, procs, actions, imports and directives, and libraries cannot import \
         each other in a circle. Move the code into a proc, or what both need into a third library.";
    InvalidPlaceholder = "invalid-placeholder", Error,
        "This placeholder cannot be filled in. Write it as in '{PLAYER}' or '{ITEM ITEM_POTION}', and use fewer in one \
         message.";
    InvalidProc = "invalid-proc", Error,
        "A proc is copied to each place that calls it, so it cannot call itself. It has a result only if it has a \
         'Return VALUE'. The message says what to change.";
    OutOfVariables = "out-of-variables", Error,
        "The game has few variables for locals, and the script's own code or a shared script uses some of them. Keep \
         fewer locals in use at once, or keep a value in one of the tree's variables.";
    UnsetLocal = "unset-local", Error,
        "A jump leads past the 'var' line of this local, so it would have no value. Declare it above the jump.";
    InvalidSlot = "invalid-slot", Error,
        "A slot is a number from 1 up. Change the number after '#'.";
    InvalidTarget = "invalid-target", Error,
        "A jump or a call has to name a label of this file. The message says what stands there.";
    LabelAsValue = "label-as-value", Error,
        "A label stands where a number is needed. Use a constant.";
    MenuMustScroll = "menu-must-scroll", Warning,
        "This menu needs something that only a scrolling list has, so it is shown as one. Remove \
         '.scrollable(false)'.";
    MenuOffScreen = "menu-off-screen", Warning,
        "A part of the menu's window is outside the screen. Past the left or right edge it overwrites other memory. \
         Move the menu, or shorten its entries.";
    MenuOnTopScreen = "menu-on-top-screen", Warning,
        "The touch screen cannot show this menu, so it appears on the top screen. Use fewer entries.";
    MenuPositionIgnored = "menu-position-ignored", Warning,
        "A touch-screen menu has a fixed place. Remove the position.";
    MenuTooTall = "menu-too-tall", Warning,
        "The menu has more rows than fit, so some cannot be seen. Let it scroll, or use fewer entries.";
    MessageOutOfReach = "message-out-of-reach", Error,
        "The command takes only low message numbers, and none is free. Remove unused messages from the start of the \
         bank.";
    MisplacedAction = "misplaced-action", Error,
        "An action stands where no movements are taken. Give it to ApplyMovement.";
    MisplacedMovement = "misplaced-movement", Error,
        "A movement stands outside an action. Put it in one.";
    MisplacedString = "misplaced-string", Error,
        "A string stands where no text is taken. Give it to a command that shows a message.";
    MissingSlotNumber = "missing-slot-number", Error,
        "A script's header needs its slot, as in 'script Name #1:'. Add the number.";
    NeedsProject = "needs-project", Error,
        "Strings and other files' labels need a project. Compile the file inside its decomp.";
    NoBank = "no-bank", Error,
        "No text bank is known for this script. Name the script in a map's header, or in 'maps.banks' of rotom.toml.";
    NoScripts = "no-scripts", Warning,
        "The file has code and no 'script' header, so nothing can start it. Add one.";
    NotAFlag = "not-a-flag", Warning,
        "A variable stands where the command takes a flag, so another flag is changed. Name a flag.";
    NotAMovement = "not-a-movement", Error,
        "An action can hold only movements. Move the command out of it.";
    NotConstant = "not-constant", Error,
        "This value is needed while compiling, and is known only in the game. Use a constant.";
    OutOfRange = "out-of-range", Error,
        "The number is too large to work with. Use a smaller one.";
    OutsideLoop = "outside-loop", Error,
        "'break' and 'continue' need a loop around them. Remove the line, or use a jump.";
    NumberAsTarget = "number-as-target", Warning,
        "The game takes a number after a jump or a call for a distance in bytes, so the script goes astray. Name a \
         label.";
    NumberIsVariable = "number-is-variable", Warning,
        "The number lies among those of the variables, so the game reads that variable. Use another number, or name \
         the variable.";
    RepeatedCase = "repeated-case", Warning,
        "An earlier case has the same value, so this one never runs. Remove one of them.";
    RepeatedInitEntry = "repeated-init-entry", Warning,
        "The game runs only the first entry of each type. Remove one of them.";
    ReservedWord = "reserved-word", Error,
        "A keyword cannot be a name. Choose another.";
    SeveralBanks = "several-banks", Error,
        "The maps that run this script load different banks, so a string has no one place. Choose a bank in \
         'maps.banks' of rotom.toml.";
    ResultOverwritten = "result-overwritten", Warning,
        "A command whose result variable is left out overwrites VAR_RESULT before the script has used it. Give that \
         command another variable.";
    ScriptOfOtherMap = "script-of-other-map", AllowableError,
        "A map's script has no id that holds on other maps, so the game would run this map's script of that number. \
         Move it to a shared file.";
    SeveralValues = "several-values", Warning,
        "What looks like several values, such as '3-5' or '1 or 2', is worked out to one number. List or compare \
         each value.";
    ShadowedAlias = "shadowed-alias", Warning,
        "The alias is defined again, and the later meaning counts from there on. Rename one.";
    SlotGap = "slot-gap", Warning,
        "A slot number is skipped, so it runs the next script. Number the scripts without gaps.";
    SlotOutOfRange = "slot-out-of-range", Error,
        "The shared script's slot is past the range of ids that its file has. Move the script to an earlier slot.";
    StoresVariableId = "stores-variable-id", Warning,
        "The command stores the variable's number, and not what it holds. Copy the variable instead.";
    Syntax = "syntax", Error,
        "The line is not valid Rotom. The message says what was expected.";
    UnclosedBlock = "unclosed-block", Error,
        "An 'if', 'while' or 'match' is never closed. Add its end word.";
    UnclosedString = "unclosed-string", Error,
        "A string has no closing quotation mark on its line. Add one.";
    UnexpectedCharacter = "unexpected-character", Error,
        "Rotom has no use for this character outside strings and comments. Remove it.";
    UnknownBank = "unknown-bank", Error,
        "The bank for this string cannot be told. Give the bank as a constant.";
    UnknownModule = "unknown-module", Error,
        "No script file has this name. Check the spelling before '::'.";
    UnknownScript = "unknown-script", Error,
        "The label has no slot, so another file cannot start it. Give it a 'script' header.";
    UnreachableCode = "unreachable-code", Warning,
        "The code follows an End or a jump and has no label, so it never runs. Move it, label it or remove it.";
    UnsignedComparison = "unsigned-comparison", Warning,
        "Variables are never negative, so this compares with a large number. Compare with a number from 0 up.";
    IgnoredResult = "ignored-result", Warning,
        "A gift or a sale of the standard library can fail, and the script does not ask whether it did. Call it in an \
         'if', and note the gift as taken only there.";
    UnusedAlias = "unused-alias", Warning,
        "Nothing uses the alias. Remove it.";
    VariableArithmetic = "variable-arithmetic", Warning,
        "Arithmetic on a variable's name gives another variable, and not a sum. Add to the variable with a command.";

    // Following a script's paths. Findings at one place are shown in this order.
    UnreleasedLock = "unreleased-lock", Warning,
        "The script ends with everyone on the map locked, so nobody moves again. Add 'ReleaseAll'.";
    OpenMessage = "open-message", Warning,
        "The script ends with the dialog box open, so the box stays while the player walks. Add 'CloseMessage'.";
    NoOpenMessage = "no-open-message", Warning,
        "The dialog box is closed where none is open, which can crash the game. Remove this 'CloseMessage'.";
    LeftOpen = "left-open", Warning,
        "The script ends with the screen faded out, or with a window, a camera or the touch screen still in use, so it \
         stays that way while the player walks. Close it before the end.";
    NotOpen = "not-open", Warning,
        "A window or a camera is closed or used where it is not open, which can crash the game. Open it first.";
    OpenedTwice = "opened-twice", Warning,
        "A window is opened while it is open, so the game loses the memory of the first. Open it only once.";
    UnfinishedMovement = "unfinished-movement", Warning,
        "The script ends during a movement, so the object walks on while the player is free, and the game writes to \
         freed memory. Add 'WaitMovement'.";
    MapNotRestored = "map-not-restored", Warning,
        "A screen such as the Bag unloads the map, and the script goes on without it, which crashes or leaves the \
         screen black. Add 'ReturnToField'.";
    UnhandledLoss = "unhandled-loss", Warning,
        "After a lost battle the map is not loaded again, so the script crashes or leaves the screen black. Test \
         whether the battle was won, and black out if not.";
    UnreadMessage = "unread-message", Warning,
        "The text is wiped as soon as its last letter is printed. Add 'WaitButton', or end the text with \\r.";
    EmptyBuffer = "empty-buffer", Warning,
        "A placeholder shows a buffer that nothing has filled, so a name or a number is missing from the text. Fill \
         the buffer before the message.";
    NoSuchBuffer = "no-such-buffer", Warning,
        "A placeholder or a command names a text buffer past the last, so the game reads stray memory. Use a lower one.";
    StaleComparison = "stale-comparison", Warning,
        "A conditional jump follows no comparison of its own, so it tests an older one. Compare right before it.";
    LostGift = "lost-gift", Warning,
        "A gift is noted as taken even when there is no room for it, so the player never gets it. Test for room first.";
    RepeatableGift = "repeatable-gift", Warning,
        "Nothing notes that the gift was taken, so the player can take it again and again. Set a flag, and test it.";
    WrongTrigger = "wrong-trigger", Warning,
        "An on-transition, on-load or on-resume script uses a local variable, a message, a movement or a wait, so the \
         game hangs or uses stray memory. Use a saved variable, or move the scene to the frame table.";
    EndlessFrameScript = "endless-frame-script", Warning,
        "A script of the frame table leaves its row true, so it starts again for ever and the player never moves. \
         Change the row's variable on every path.";
    ZeroWait = "zero-wait", Warning,
        "A wait of 0 frames lasts 65,536 frames, which is over half an hour. Wait at least 1.";
    InitScriptTooLong = "init-script-too-long", Warning,
        "The init script is longer than the game's buffer for it, so it overwrites other data. Merge some rows.";
    StrandedCaller = "stranded-caller", Warning,
        "A shared script ends without returning, so its caller waits for ever. Add 'ReturnCommonScript'.";
    FallsOffEnd = "falls-off-end", Warning,
        "The script runs on past its end, into whatever follows. Add 'End'.";
    CodeAsMovement = "code-as-movement", Warning,
        "ApplyMovement names code, so commands are taken for steps. Name a list of movements.";
    MovementAsCode = "movement-as-code", Warning,
        "The script runs into movements, and takes each step for a command. Add 'End', or name a label of code.";
    MisalignedMovement = "misaligned-movement", Warning,
        "Movements start at an odd offset, so every step is misread. Put '.balign 4, 0' before their label.";
    UnterminatedMovement = "unterminated-movement", Warning,
        "A list of movements has no end, so the object walks on through what follows. Add 'EndMovement'.";
    MessageOutOfRange = "message-out-of-range", Warning,
        "The bank has no such message, or the command cuts its number short, so the wrong text shows. Check the id.";
    WrongBank = "wrong-bank", Warning,
        "The message's name is from another bank than the command reads, so other text shows. Use a message of the \
         loaded bank.";
    LineTooLong = "line-too-long", Warning,
        "A line is wider than its box, so its end is cut off. Break the line, or let format() wrap it.";
    TooManyLines = "too-many-lines", Warning,
        "The text has more lines than its box shows, so the rest is never seen. Add a scroll or a new page.";
    BankOutOfStep = "bank-out-of-step", Warning,
        "A bank's rows do not match the list of items, moves or abilities, so the game shows another's text or none. \
         Give each its row, in the order of the list.";
    NotAVariable = "not-a-variable", Warning,
        "A flag or a number stands where the game reads or writes a variable, so it uses stray memory. Name a \
         variable.";
    CallDepth = "call-depth", Warning,
        "Calls nest deeper than the game remembers, so a 'Return' goes to the wrong place. End each routine with \
         'Return', or jump to it.";
    EndlessLoop = "endless-loop", Warning,
        "A loop never waits and never ends, so the game freezes. Add a wait, or change what it tests.";
    MissingSlot = "missing-slot", Warning,
        "An event or a call names a slot that the file lacks, so the game runs stray bytes. Add the script, or \
         correct the number.";
    SkippedInitRow = "skipped-init-row", Warning,
        "The game takes this row for the end of the frame table, so it and later rows never run. Use another \
         variable.";
    MissingWarp = "missing-warp", Warning,
        "A warp leads to a map or a warp that does not exist, so the player lands at a stray place. Correct the \
         number, or add the warp.";
    WrongMap = "wrong-map", Warning,
        "A tile lies outside its map, or in another map of the matrix. Correct the position, or name the map that is \
         there.";
    DeadTrigger = "dead-trigger", Warning,
        "A trigger on the ground can never start its script. Give it a saved variable, and tiles of its own.";
    MissingObject = "missing-object", Warning,
        "A script names an object that its map lacks, so the command does nothing or the game crashes. Name an object \
         of the map.";
    HiddenObject = "hidden-object", Warning,
        "A script adds an object whose hide flag is set, so nothing appears. Clear the flag first.";
    TooManySprites = "too-many-sprites", Warning,
        "A map has more different sprites than the game can load, so it can crash. Let objects share sprites.";
    TooManyEvents = "too-many-events", Warning,
        "A map's events are larger than the game's buffer, so they overwrite its init script. Remove some, or split \
         the map.";
    TooManyPaths = "too-many-paths", Warning,
        "The file has too many paths to follow, so the rest of it is not checked. Split it.";

    // The whole game, and the baseline.
    BaselineVersion = "baseline-version", Error,
        "A newer rotom-build wrote rotom-baseline.json. Install that one, or run 'check --write-baseline'.";
    FlagNeverSet = "flag-never-set", Warning,
        "A script tests a flag that no script, object or C file sets, so one of its branches can never play. Set \
         the flag where its scene ends, or test the flag that is set there.";
    StaleBaseline = "stale-baseline", Note,
        "An entry of rotom-baseline.json hides nothing now, and could hide a new mistake. Remove it, or run \
         'check --write-baseline'.";
    UnknownUses = "unknown-uses", Error,
        "A part of the game cannot be read, and it may use any flag or variable. Mend the file that is named.";
    ValueNeverGiven = "value-never-given", Warning,
        "A test, a coordinate event or a frame table waits for a value that no script or C file gives the variable, \
         so its scene can never play. Set the variable in the scene before, or wait for a value that it gets.";

    // Playing a script.
    ComputedMessage = "computed-message", Note,
        "The game works out this message's number while it runs, so it cannot be shown here.";
    InvalidBytecode = "invalid-bytecode", Error,
        "The bytes are no valid script. Check that the commands are those of this game.";
    InvalidChoice = "invalid-choice", Error,
        "The menu has no entry like the one given to --choose. Give an entry's number or its text.";
    InvalidSetting = "invalid-setting", Error,
        "An argument of --set is malformed. Write it as NAME=VALUE.";
    MissingScript = "missing-script", Error,
        "The shared script cannot be found, or does not compile. Check its id, and build the project.";
    NeverReturned = "never-returned", Error,
        "A shared script ended while its caller was waiting. Add 'ReturnCommonScript'.";
    NoChoice = "no-choice", Error,
        "The script reached a menu, and no answer was given. Add --choose.";
    NoCode = "no-code", Error,
        "The file has no script to play. Name a file with a jump table.";
    StepLimit = "step-limit", Error,
        "The script is still running after many commands. Give what it waits for with --set, or raise --steps.";
    UnknownResult = "unknown-result", Error,
        "The script needs a result that only the game knows. Give it with --set.";
    UnusedChoice = "unused-choice", Warning,
        "The script ended before this answer was needed. Remove it, or check the path that was taken.";
    DeadEnd = "dead-end", Error,
        "A search found that its goal cannot be reached, or a play after which it no longer can. Mend the script, or add a 'wall' if no player can take those steps.";
    EndlessGift = "endless-gift", Warning,
        "A search found a gift that the player can take again and again. Set a saved flag when it is given, and test that flag first.";
    FailedExpectation = "failed-expectation", Error,
        "The condition of a test's 'expect' does not hold. The notes give the values, and the last of the play.";
    ImpossibleStep = "impossible-step", Error,
        "A test takes a step that the player cannot take at that moment, such as talking to someone who is not there.";
    InvalidTest = "invalid-test", Error,
        "A test or one of its steps is not written as it has to be, or stands in the wrong file.";
    UnfinishedSearch = "unfinished-search", Error,
        "A search met more states than its limit, so it proves nothing. List fewer maps, add walls, or raise --states.";

    // Converting and decompiling.
    CannotDecompile = "cannot-decompile", Error,
        "No source was found that gives these bytes. Check that the file is a script of this game.";
    ConversionDiffers = "conversion-differs", Error,
        "The converted script would not give the same bytes, so the original stays. It still builds as it is.";
    DatabaseNotConfigured = "database-not-configured", Note,
        "The decompiled sources need the command database to build. Name it in rotom.toml.";
    InitScript = "init-script", Note,
        "The file is an init script, which Rotom holds only as data. Decompile it to a .json file instead.";
    NoMacros = "no-macros", Error,
        "Assembly is written with the tree's macros, and this project has none. Keep the script in Rotom.";
    NotAScript = "not-a-script", Error,
        "The path is no script that can be converted in this direction. Name a field script or its folder.";
    NotConverted = "not-converted", Note,
        "The script was left as it is, for the reason given. It still builds.";
    NotHookedIn = "not-hooked-in", Note,
        "The tree's own build cannot compile Rotom yet. Run 'rotom-build init'.";
    OriginalChanged = "original-changed", Warning,
        "The .s file has changed since it was converted, and only the .rotom file is built. 'rotom-build convert \
         --merge' carries the change over.";
    OriginalGivenUp = "original-given-up", Note,
        "Converting a .s file that was kept beside its Rotom removes it. Its copy is in .rotom-backup/.";
    NoMergeBase = "no-merge-base", Error,
        "To merge, rotom-build needs the file in rotom-upstream/ that 'convert --keep' wrote. Keep that folder in \
         version control, and do not edit it.";
    NotProved = "not-proved", Note,
        "With --readable, each result is proved to behave as its original. This one was not, so the script was \
         converted exactly, with its jumps. It builds as before.";
    Unconvertible = "unconvertible", Error,
        "The script uses something that the other language cannot say. It still builds as it is.";
    UndecodedBytes = "undecoded-bytes", Warning,
        "Some bytes are no known command, so they are kept as data. They build to the same bytes.";

    // Hooking and verifying.
    CannotHook = "cannot-hook", Error,
        "The build files are not as 'init' expects, so none was changed. Put the hook in by hand.";
    Mismatch = "mismatch", Error,
        "An output differs from the tree's list of checksums. That is expected once you have changed the game.";
    NeedsHook = "needs-hook", Warning,
        "Without the hook, the tree's own build cannot build this script. Convert it back with 'convert --to asm'.";
    NotCompared = "not-compared", Note,
        "The archive could not be made, so it was not compared. The message says what it lacks.";
    NotOnPath = "not-on-path", Note,
        "The hooked build runs 'rotom-build', which is not on the PATH. Install it, or add its folder.";
    NothingToHook = "nothing-to-hook", Note,
        "The project has no make or meson files of a decomp. Run rotom-build yourself.";
    NothingToVerify = "nothing-to-verify", Error,
        "No list of checksums names an output. Name one in 'verify.lists' of rotom.toml.";

    // DSPRE scripts.
    CircularScript = "circular-script", Error,
        "'UseScript' leads back to the script that it stands in. Give one of them code.";
    DuplicateLabel = "duplicate-label", Error,
        "Two scripts, functions or actions have one number. Renumber one.";
    InvalidArgument = "invalid-argument", Error,
        "The argument is not a number or a name. Check its spelling.";
    InvalidHeader = "invalid-header", Error,
        "A header is a word and one number, as in 'Script 1:'. Correct the line.";
    MissingEnd = "missing-end", Warning,
        "The block has no 'End', so the game runs on into the next. Add one.";
    OutsideBlock = "outside-block", Error,
        "The line is in no script, function or action. Put a header above it.";

    // Open Spiral Bitcode.
    InvalidEscape = "invalid-escape", Error,
        "A text in the file ends in a backslash. Remove it.";
    InvalidName = "invalid-name", Error,
        "A record holds a name that Rotom cannot spell. Use letters, digits and '_'.";
    InvalidOsb = "invalid-osb", Error,
        "The file is damaged, or is no Open Spiral Bitcode. Write it again from its source.";
    InvalidRecord = "invalid-record", Error,
        "A record has a form that stands for no Rotom statement. docs/osb.md gives each form.";
    NotEncodable = "not-encodable", Error,
        "Open Spiral Bitcode has no record for this. Write it in another way.";
    UnknownValue = "unknown-value", Error,
        "A variable of the file has no value while compiling. Give it a constant one.";
    UnsupportedRecord = "unsupported-record", Error,
        "The record has no meaning in these games. Remove it.";
    UnsupportedVersion = "unsupported-version", Error,
        "The file needs a newer rotom-build. Install one.";
}
