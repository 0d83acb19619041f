/** The commands that compare two runs, and the one that reports on a run. */
import * as vscode from 'vscode';
import { once } from '../../analyzer/common/collections';
import { registerCommands } from '../editor';
import { DEBUG_TYPE } from '../session';

const load = () => import('../on-demand');

export function registerCompare(context: vscode.ExtensionContext): void {
  const cli = context.asAbsolutePath('dist/cli.js');
  const commands = {
    'graphstep.compareRuns': async (target: unknown, selected: unknown) => (await load()).compareRuns(target, selected),
    'graphstep.compareWithEager': async (target: unknown) => (await load()).compareWithEager(target),
    'graphstep.checkPort': async (target: unknown) => (await load()).checkPort(target, context.workspaceState),
    'graphstep.exportReport': async (target: unknown) => (await load()).exportReport(cli, target),
  };
  const addPane = once(async () => context.subscriptions.push(new (await load()).BaselinePane()));
  context.subscriptions.push(
    registerCommands(commands),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      async resolveDebugConfiguration(_folder, configuration) {
        if (configuration['baseline'] !== undefined) await addPane();
        return configuration;
      },
    }),
  );
}
