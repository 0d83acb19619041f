/** Says which interpreter F5 will run a script with, and whether it has a framework. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import { listed } from '../../analyzer/common/text';
import { withoutLinks } from '../../protocol/adapter';
import { visibleScript } from '../launch';
import { chosenPython, configuredPython, envFileVariables, pythonExtension } from './interpreter';
import { mayRunScripts } from './launch';

const FRAMEWORKS = { mindspore: 'MindSpore', tensorflow: 'TensorFlow', torch: 'PyTorch' };
const PATIENCE_MS = 30_000;
const CHOOSE = 'Choose Another';

/** It imports no framework, which would take many seconds. */
const PROBE = `import importlib.util, json, platform, sys
print(json.dumps([sys.executable, platform.python_version(), [m for m in sys.argv[1:] if importlib.util.find_spec(m)]]))`;

async function probe(python: string, cwd: string, variables: object) {
  const options = { cwd, env: { ...process.env, ...variables }, timeout: PATIENCE_MS };
  const { stdout } = await promisify(execFile)(python, ['-c', PROBE, ...Object.keys(FRAMEWORKS)], options);
  return JSON.parse(stdout.trimEnd().split('\n').at(-1)!) as [string, string, (keyof typeof FRAMEWORKS)[]];
}

/** `cwd` holds no module that could stand in for one of Python's own. */
async function verdict(folder: vscode.WorkspaceFolder | undefined, cwd: string) {
  const chosen = await chosenPython(folder);
  const python = chosen ?? 'python';
  const source = configuredPython(folder) ? 'the setting graphstep.python' : chosen ? 'the Python extension' : 'PATH';
  const found = await probe(python, cwd, await envFileVariables(folder)).catch(() => undefined);
  if (!found)
    return { isReady: false, text: `F5 would use ${python}, from ${source}, but that does not run as Python 3.` };
  const [executable, version, modules] = found;
  const has = listed(modules.map((name) => FRAMEWORKS[name])) || 'neither MindSpore nor TensorFlow';
  const text = `F5 runs your script with ${executable} (Python ${version}), from ${source}. It has ${has}.`;
  return { isReady: modules.length > 0, text };
}

export async function showPython(extensionPath: string): Promise<void> {
  if (!mayRunScripts()) return;
  const script = visibleScript();
  const folder = (script && vscode.workspace.getWorkspaceFolder(script)) ?? vscode.workspace.workspaceFolders?.[0];
  const { isReady, text } = await verdict(folder, extensionPath);
  const show = isReady ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  if (!(await show(withoutLinks(text), CHOOSE))) return;
  if (pythonExtension() && !configuredPython(folder)) await vscode.commands.executeCommand('python.setInterpreter');
  else await vscode.commands.executeCommand('workbench.action.openSettings', 'graphstep.python');
}
