/** The ways to start a replay, and the defaults that spare the user a launch.json. */
import path from 'node:path';
import * as vscode from 'vscode';
import type { LaunchAttributes } from '../protocol/adapter';
import { isWithin } from '../analyzer/common/paths';
import { showsPage } from './columns';
import { makeWay } from './make-way';
import { loadFormats, nearbyDumps } from './nearby-dumps';
import { DEBUG_TYPE, isRecordingLaunch } from './session';

export const DEFAULT_LAUNCH = { type: DEBUG_TYPE, request: 'launch', name: 'Replay a dump' };

/** The Python file that the user is looking at, even if a walkthrough or the graph has the focus. */
export function visibleScript(): vscode.Uri | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors]
    .map((editor) => editor?.document)
    .find((document) => document?.languageId === 'python' && document.uri.scheme === 'file')?.uri;
}

/** The folder to search from, and the project around it. Undefined in an empty window. */
function surroundings(folder: vscode.WorkspaceFolder | undefined): { start: string; root: string } | undefined {
  const script = visibleScript();
  if (script) {
    const start = path.dirname(script.fsPath);
    return { start, root: vscode.workspace.getWorkspaceFolder(script)?.uri.fsPath ?? start };
  }
  const root = (folder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
  return root === undefined ? undefined : { start: root, root };
}

async function browse(start: string | undefined): Promise<string | undefined> {
  const chosen = await vscode.window.showOpenDialog({
    title: 'Choose the dump folder to replay',
    openLabel: 'Replay',
    defaultUri: start === undefined ? undefined : vscode.Uri.file(start),
    canSelectFiles: false,
    canSelectFolders: true,
  });
  return chosen?.[0]?.fsPath;
}

/** Takes the only dump, or asks. Undefined if the user cancels. */
export async function chooseDump(dumps: readonly string[], start: string | undefined): Promise<string | undefined> {
  if (dumps.length === 0) return browse(start);
  if (dumps.length === 1) return dumps[0];
  const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { dump?: string }>(
    [
      ...dumps.map((dump, i) => ({
        dump,
        label: vscode.workspace.asRelativePath(dump),
        description: i === 0 ? 'newest' : undefined,
      })),
      { label: 'Choose another folder...', alwaysShow: true },
    ],
    { title: 'Replay Dump', placeHolder: 'Choose the dump to replay' },
  );
  return choice && (choice.dump ?? browse(start));
}

function hasPythonBreakpoint(): boolean {
  return vscode.debug.breakpoints.some(
    (point) =>
      point.enabled &&
      !point.logMessage &&
      (point instanceof vscode.SourceBreakpoint
        ? point.location.uri.path.endsWith('.py')
        : point instanceof vscode.FunctionBreakpoint),
  );
}

/** Fills in what a launch configuration leaves out. Undefined, which VS Code takes quietly, if the user cancels. */
export async function resolveLaunch(
  folder: vscode.WorkspaceFolder | undefined,
  configuration: vscode.DebugConfiguration & LaunchAttributes,
): Promise<vscode.DebugConfiguration | undefined> {
  const isRecording = isRecordingLaunch(configuration);
  // The paths are those of another machine.
  if (configuration.adapterCommand)
    return isRecording ? configuration : { stopOnEntry: !hasPythonBreakpoint(), ...configuration };
  const near = surroundings(folder);
  // The adapter runs in no particular folder. Values of the wrong type are left for it to explain.
  const base = folder?.uri.fsPath ?? near?.root ?? '';
  const absolute = <T>(value: T) => (typeof value === 'string' ? path.resolve(base, value) : value);
  const compared = {
    baseline: absolute(configuration.baseline),
    baselineSourceRoot: absolute(configuration.baselineSourceRoot),
  };
  if (isRecording) return { ...configuration, ...compared };
  const chosen =
    configuration.dump || (await chooseDump(near ? await nearbyDumps(near.start, near.root) : [], near?.start));
  if (!chosen) return undefined;

  const withAbsoluteRoot = (mapping?: { localRoot?: unknown }) => ({
    ...mapping,
    localRoot: absolute(mapping?.localRoot),
  });
  const { sourceRoot, pathMappings, stopOnEntry } = configuration;
  const dump = absolute(chosen);
  // The adapter looks for sources around the dump, which finds nothing when the dump is kept away from the project.
  const project = near && typeof dump === 'string' && !isWithin(near.root, dump) ? near.root : undefined;
  return {
    ...configuration,
    ...compared,
    dump,
    sourceRoot: absolute(sourceRoot) ?? project,
    pathMappings: Array.isArray(pathMappings) ? pathMappings.map(withAbsoluteRoot) : pathMappings,
    stopOnEntry: stopOnEntry ?? !hasPythonBreakpoint(),
  };
}

/** Replays a folder from the Explorer or, from the Command Palette, a dump near the open file. */
export async function replayDump(target?: vscode.Uri): Promise<void> {
  const anchor = target ?? visibleScript();
  const folder = anchor && vscode.workspace.getWorkspaceFolder(anchor);
  let dump = target?.fsPath;
  // A folder with no dump goes to the adapter as it is, which says what is missing.
  const dumps = dump === undefined ? [] : (await loadFormats()).findDumps(dump);
  if (dumps.length > 0) {
    dump = await chooseDump(dumps, dump);
    if (!dump) return;
  }
  if (await makeWay()) await vscode.debug.startDebugging(folder, { ...DEFAULT_LAUNCH, dump });
}

export async function showBesideWalkthrough(script: vscode.Uri, selection?: vscode.Range): Promise<void> {
  // The walkthrough may take the focus back while the file loads, and the file must not cover it. Its tab has no input.
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const group = [activeTabGroup, ...all].find(
    (one) => !one.activeTab || (one.activeTab.input !== undefined && !showsPage(one)),
  );
  const viewColumn = group?.viewColumn ?? vscode.ViewColumn.Active;
  await vscode.window.showTextDocument(script, { viewColumn, preview: false, selection });
}

export const openExample = (extension: vscode.Uri): Promise<void> =>
  showBesideWalkthrough(
    vscode.Uri.joinPath(extension, 'examples', 'nan_log', 'train.py'),
    new vscode.Range(19, 0, 19, 0),
  );
