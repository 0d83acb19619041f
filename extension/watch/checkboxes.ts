/** The Breakpoints view grows to nine rows at most, and a checkbox takes one from the user's own breakpoints. */
import * as vscode from 'vscode';
import { BASELINE_FILTER } from '../../protocol/adapter/watch';

/** The flags of `graphstep dap` that leave out the checkboxes which the user does not want, or the launch cannot use. */
export function checkboxFlags({ configuration, workspaceFolder }: vscode.DebugSession): string[] {
  const offered = vscode.workspace.getConfiguration('graphstep', workspaceFolder).get('checkboxes', {});
  const wanted = { ...offered, [BASELINE_FILTER]: configuration['baseline'] !== undefined };
  // A workspace may set any name, and these reach a shell on another machine.
  const hidden = Object.entries(wanted).flatMap(([id, isOn]) => (isOn || !/^\w+$/.test(id) ? [] : id));
  return hidden.length > 0 ? ['--without-filter', ...hidden] : [];
}
