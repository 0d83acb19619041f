import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';

/** The part of the Python extension's API that names the chosen interpreter and its variables. */
interface PythonApi {
  readonly environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { readonly path: string };
    getEnvironmentVariables(resource?: vscode.Uri): Readonly<Record<string, string | undefined>>;
    resolveEnvironment(path: object): Promise<{ readonly executable: { readonly uri?: vscode.Uri } } | undefined>;
  };
}

export const pythonExtension = () => vscode.extensions.getExtension<PythonApi>('ms-python.python');

const pythonApi = () => pythonExtension()?.activate();

/** What the Python extension adds to the editor's own variables, from `.env` or the file that `python.envFile` names. */
export async function envFileVariables(folder?: vscode.WorkspaceFolder): Promise<object> {
  const variables = (await pythonApi())?.environments.getEnvironmentVariables(folder?.uri) ?? {};
  return Object.fromEntries(Object.entries(variables).filter(([name, value]) => value !== process.env[name]));
}

/** An interpreter as the user typed it. A bare name is left for PATH. */
export function interpreterAt(given: string, folder?: vscode.WorkspaceFolder): string {
  const expanded = given.replace(/^~(?=[\\/])/, () => os.homedir()).replace('${workspaceFolder}', '.');
  return path.basename(given) === given ? given : path.resolve(folder?.uri.fsPath ?? '', expanded);
}

export function configuredPython(folder?: vscode.WorkspaceFolder): string | undefined {
  const given = vscode.workspace.getConfiguration('graphstep', folder).get('python', '').trim();
  return given ? interpreterAt(given, folder) : undefined;
}

/** The interpreter of the setting, or else the one that is chosen in the Python extension, if that is installed. */
export async function chosenPython(folder?: vscode.WorkspaceFolder): Promise<string | undefined> {
  const configured = configuredPython(folder);
  if (configured) return configured;
  const api = await pythonApi();
  if (!api) return undefined;
  // The choice can be an environment's folder, which is not the program to run.
  const environment = await api.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath(folder?.uri));
  return environment?.executable.uri?.fsPath;
}
