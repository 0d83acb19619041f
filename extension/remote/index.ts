import * as vscode from 'vscode';
import { UserError } from '../../analyzer/common/errors';
import { checkboxFlags } from '../watch/checkboxes';

/** The adapter that a launch starts on another machine, if it asks for one. */
export function remoteAdapter(session: vscode.DebugSession) {
  const { configuration, workspaceFolder } = session;
  const given: unknown = configuration.adapterCommand;
  if (given === undefined) return undefined;
  if (!vscode.workspace.isTrusted)
    throw new UserError('"adapterCommand" runs a program, so it needs a trusted workspace.');
  const isCommand = Array.isArray(given) && given.length > 0 && given.every((word) => typeof word === 'string');
  if (!isCommand) throw new UserError('"adapterCommand" must be a list, such as ["ssh", "node1", "graphstep", "dap"].');
  const [program, ...args] = given;
  // A script of the user's own may not pass flags on.
  const flags = given.at(-1) === 'dap' ? checkboxFlags(session) : [];
  return new vscode.DebugAdapterExecutable(program!, [...args, ...flags], { cwd: workspaceFolder?.uri.fsPath });
}
