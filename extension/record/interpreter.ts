import * as vscode from 'vscode';

/** The part of the Python extension's API that names the chosen interpreter. */
interface PythonApi {
  readonly environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { readonly path: string };
    resolveEnvironment(path: object): Promise<{ readonly executable: { readonly uri?: vscode.Uri } } | undefined>;
  };
}

/** The interpreter that is chosen in the Python extension, if that is installed. */
export async function chosenPython(folder?: vscode.WorkspaceFolder): Promise<string | undefined> {
  const api = await vscode.extensions.getExtension<PythonApi>('ms-python.python')?.activate();
  if (!api) return undefined;
  // The choice can be an environment's folder, which is not the program to run.
  const environment = await api.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath(folder?.uri));
  return environment?.executable.uri?.fsPath;
}
