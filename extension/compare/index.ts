/** The commands that compare two runs, and the one that reports on a run. */
import type * as vscode from 'vscode';
import { registerCommands } from '../editor';
import { BaselinePane } from './baseline-pane';
import { exportReport } from './report';
import { compareRuns } from './runs';
import { checkPort, compareWithEager } from './scripts';

export function registerCompare(context: vscode.ExtensionContext): void {
  const cli = context.asAbsolutePath('dist/cli.js');
  const commands = {
    'graphstep.compareRuns': compareRuns,
    'graphstep.compareWithEager': compareWithEager,
    'graphstep.checkPort': (target: unknown) => checkPort(target, context.workspaceState),
    'graphstep.exportReport': (target: unknown) => exportReport(cli, target),
  };
  context.subscriptions.push(new BaselinePane(), registerCommands(commands));
}
