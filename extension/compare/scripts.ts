/** Compare with Eager and Check Port: each records the first steps of two scripts, from the same weights and batches. */
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../../analyzer/common/paths';
import { makeWay } from '../make-way';
import { loadFormats } from '../nearby-dumps';
import { askForScript, chooseScript, confirmCommand } from '../record/choose-script';
import { chosenPython, interpreterAt } from '../record/interpreter';
import { activeScript, mayRunScripts, recordingLaunch } from '../record/launch';
import { DEBUG_TYPE, onEvent } from '../session';
import { folderOf } from './choose-run';
import { showComparison } from './runs';

const STEPS = 3;
const REFERENCE_PYTHON = 'referencePython';
/** What a launch configuration says of how its script starts. */
const STARTING = ['args', 'cwd', 'env', 'python', 'mapping'];

type Script = { readonly program: string } & Readonly<Record<string, unknown>>;

const folderAround = (file: string) => vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file));

/** The script, as the user's launch configuration for it would start it. */
function asConfigured(program: string): Script {
  const folder = folderAround(program);
  const launches = vscode.workspace
    .getConfiguration('launch', folder)
    .get<vscode.DebugConfiguration[]>('configurations', []);
  const isOwn = ({ type, program: given }: vscode.DebugConfiguration) =>
    type === DEBUG_TYPE &&
    typeof given === 'string' &&
    path.resolve(folder?.uri.fsPath ?? '', given.replace('${workspaceFolder}', '.')) === program;
  const own = Object.entries(launches.find(isOwn) ?? {}).filter(([name]) => STARTING.includes(name));
  return { ...Object.fromEntries(own), program };
}

async function manifestOf(target: unknown) {
  const folder = folderOf(target);
  const { isRecording, readManifest } = await loadFormats();
  const manifest = folder && isRecording(folder) ? readManifest(folder) : undefined;
  return manifest && { ...manifest, folder: folder! };
}

/** The script of the recording or the file that a menu passed, or else the open one if it has `mention`, or the user's choice. */
async function scriptOf(target: unknown, title: string, question: string, mention = '') {
  const { program, folder = '', args, cwd, module, command } = (await manifestOf(target)) ?? {};
  // A recording is untrusted, so a script that lies inside it is never offered.
  if (program && !module && !command && fs.existsSync(program) && !isWithin(folder, program)) {
    const known = await confirmCommand(title, { program, args: [args ?? []].flat().map(String), cwd });
    return known && { ...asConfigured(program), ...known };
  }
  const file = target instanceof vscode.Uri ? target : folderOf(target) ? undefined : activeScript();
  const document = file && (await vscode.workspace.openTextDocument(file));
  const chosen = await (document && document.getText().includes(mention)
    ? chooseScript(document)
    : askForScript(title, question));
  return chosen === undefined ? undefined : asConfigured(chosen);
}

/** The recording's folder. Undefined if the script failed or was stopped, which its own session has told the user. */
async function recordStart(script: Script, how: string): Promise<string | undefined> {
  if (!(await makeWay())) return undefined;
  const name = `${path.basename(script.program)}, ${how}`;
  const listeners: vscode.Disposable[] = [];
  let recording: string | undefined;
  const ended = new Promise<void>((resolve) => {
    listeners.push(
      onEvent('graphstep/firstSteps', (session, { folder }) => session.name === name && (recording = folder)),
      vscode.debug.onDidTerminateDebugSession((session) => session.name === name && resolve()),
    );
  });
  const launch = { ...recordingLaunch(script.program), ...script, name, firstSteps: STEPS };
  const progress = { location: vscode.ProgressLocation.Window, title: `Recording ${STEPS} steps of ${name}` };
  try {
    await vscode.window.withProgress(progress, async () => {
      if (await vscode.debug.startDebugging(folderAround(script.program), launch, { noDebug: true })) await ended;
    });
    return recording;
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}

async function compareFed(reference: string | undefined, script: Script, name: string): Promise<void> {
  const run = reference && (await recordStart({ ...script, feedFrom: reference }, 'compiled'));
  if (reference && run) await showComparison(reference, run, name);
}

export async function compareWithEager(target: unknown): Promise<void> {
  const script = mayRunScripts() && (await scriptOf(target, 'Compare with Eager', 'Choose the script that trains'));
  if (!script) return;
  const eager = await recordStart({ ...script, mapping: undefined, eager: true }, 'eagerly');
  await compareFed(eager, script, `${path.basename(script.program)}, compiled against eager`);
}

/** The original seldom shares an environment with its port. */
async function withOwnPython(script: Script, memory: vscode.Memento): Promise<Script | undefined> {
  if (script['python'] !== undefined) return script;
  const typed = await vscode.window.showInputBox({
    title: 'Check Port',
    prompt: `The Python that runs ${path.basename(script.program)}`,
    value: memory.get<string>(REFERENCE_PYTHON) ?? (await chosenPython(folderAround(script.program))) ?? 'python',
    ignoreFocusOut: true,
  });
  const python = typed?.trim().replace(/^(["'])(.*)\1$/, '$2');
  if (!python) return undefined;
  await memory.update(REFERENCE_PYTHON, python);
  return { ...script, python: interpreterAt(python, folderAround(script.program)) };
}

/** A menu's recording is the reference, unless it is of MindSpore. */
export async function checkPort(target: unknown, memory: vscode.Memento): Promise<void> {
  if (!mayRunScripts()) return;
  const given = await manifestOf(target);
  const recorded = given?.framework && !/^mindspore$/i.test(given.framework.name) ? given.folder : undefined;
  const port = await scriptOf(recorded ? undefined : target, 'Check Port', 'Choose the MindSpore port', 'mindspore');
  if (!port) return;
  const against = (reference: string) => `${path.basename(port.program)} against ${path.basename(reference)}`;
  if (recorded) return compareFed(recorded, port, against(recorded));
  const original = await askForScript(
    'Check Port',
    `Choose the original of ${path.basename(port.program)}`,
    port.program,
  );
  const reference = original && (await withOwnPython(asConfigured(original), memory));
  if (reference)
    await compareFed(await recordStart({ ...reference, eager: true }, 'eagerly'), port, against(reference.program));
}
