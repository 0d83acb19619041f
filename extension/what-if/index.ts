/** What-if in the editor: its interpreter, workspace trust, and the way back to the recorded values. */
import * as vscode from 'vscode';
import type { LaunchAttributes } from '../../protocol/adapter';
import { chosenPython } from '../record/interpreter';
import { activeReplay, DEBUG_TYPE, onEvent, onRestart, request } from '../session';
import { withWhatIf } from './configuration';

const CLEAR = 'graphstep.clearWhatIf';

export function registerWhatIf(context: vscode.ExtensionContext): void {
  const assignments = new WeakMap<vscode.DebugSession, readonly string[]>();
  const status = vscode.window.createStatusBarItem('whatIf', vscode.StatusBarAlignment.Left);
  status.name = 'Graphstep What-If';
  status.command = CLEAR;
  status.text = '$(beaker) What-if $(close)';
  status.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  function show(): void {
    const session = activeReplay();
    const texts = (session && assignments.get(session)) ?? [];
    status.tooltip = [...texts, 'Click to go back to the recorded values.'].join('\n');
    if (texts.length > 0) status.show();
    else status.hide();
  }

  function note(session: vscode.DebugSession, texts: readonly string[]): void {
    assignments.set(session, texts);
    show();
  }

  context.subscriptions.push(
    status,
    vscode.commands.registerCommand(CLEAR, async () => {
      const session = activeReplay();
      if (session) await request(session, 'graphstep/clearWhatIf', undefined);
    }),
    vscode.debug.onDidChangeActiveDebugSession(show),
    onEvent('graphstep/whatIf', (session, body) => note(session, body.assignments)),
    onRestart((session) => note(session, [])),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      resolveDebugConfigurationWithSubstitutedVariables: (
        folder,
        configuration: vscode.DebugConfiguration & LaunchAttributes,
      ) => withWhatIf(configuration, vscode.workspace.isTrusted, () => chosenPython(folder)),
    }),
  );
}
