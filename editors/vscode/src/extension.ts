import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** The server decides which of these have a part in the scripts. It needs their unsaved text either way. */
const FILES = "**/*.{rotom,s,inc,h,c,json,gmm,txt}";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const watcher = vscode.workspace.createFileSystemWatcher(FILES);
  context.subscriptions.push(
    watcher,
    vscode.commands.registerCommand("rotom.play", play),
    vscode.commands.registerCommand("rotom.restart", () => start(watcher)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("rotom.path") && start(watcher)),
  );
  await start(watcher);
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) {
    await running.stop();
  }
}

function program(): string {
  return vscode.workspace.getConfiguration("rotom").get<string>("path") || "rotom-build";
}

async function start(watcher: vscode.FileSystemWatcher): Promise<void> {
  await deactivate();
  try {
    await promisify(execFile)(program(), ["lsp", "--help"]);
  } catch {
    void explainHowToInstall();
    return;
  }
  client = new LanguageClient(
    "rotom",
    "Rotom",
    { command: program(), args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file", pattern: FILES }],
      initializationOptions: { pictures: true },
      synchronize: { fileEvents: watcher },
    },
  );
  await client.start();
}

async function explainHowToInstall(): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    `'${program()}' is missing, or too old to serve an editor. Get rotom-build's .whl file for your system, ` +
      "run 'pipx install FILE.whl' and 'pipx ensurepath', and start VS Code again. " +
      "If the program is installed outside the PATH, name it in the setting 'rotom.path'.",
    "Open the Setting",
  );
  if (choice) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "rotom.path");
  }
}

/** Plays the last script that starts at or above the cursor. */
async function play(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !client) {
    return client ? undefined : explainHowToInstall();
  }
  const { document, selection } = editor;
  const symbols = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    "vscode.executeDocumentSymbolProvider",
    document.uri,
  );
  const script = symbols
    ?.filter((symbol) => symbol.kind === vscode.SymbolKind.Function && symbol.range.start.line <= selection.active.line)
    .at(-1);
  if (!script) {
    void vscode.window.showInformationMessage("Put the cursor in a script that the game can start.");
    return;
  }
  await document.save();
  // No shell is involved, so a path with spaces or quotes stays one argument.
  const run = new vscode.ProcessExecution(program(), ["run", document.fileName, "--slot", script.name], {
    cwd: dirname(document.fileName),
  });
  await vscode.tasks.executeTask(
    new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, `Play ${script.name}`, "Rotom", run),
  );
}
