import * as vscode from 'vscode';
import { registerCompare } from './compare';
import { registerEdits } from './edits';
import { registerCommands } from './editor';
import { openExample, replayDump, resolveLaunch } from './launch';
import { registerPanel } from './panel';
import { remoteAdapter } from './remote';
import { ReplayControls } from './replay-controls';
import { registerRuns } from './runs';
import { registerTrace } from './trace';
import { registerWatch } from './watch';
import { checkboxFlags } from './watch/checkboxes';
import { registerRecord } from './record';
import { launchForF5 } from './record/launch';
import { registerWhatIf } from './what-if';
import { registerLanguage } from './language';
import { registerTensor } from './tensor';
import { DEBUG_TYPE } from './session';
import { registerStops } from './stops';
import { registerValueProviders } from './value-providers';

export function activate(context: vscode.ExtensionContext): void {
  const controls = new ReplayControls();
  const commands = {
    'graphstep.replayDump': replayDump,
    'graphstep.openExample': () => openExample(context.extensionUri),
    'graphstep.openManual': () =>
      vscode.commands.executeCommand(
        'markdown.showPreview',
        vscode.Uri.joinPath(context.extensionUri, 'docs/index.md'),
      ),
    'graphstep.goToStep': () => controls.goToStep(),
    'graphstep.toggleKernelStepping': () => controls.toggleKernelStepping(),
  };
  context.subscriptions.push(
    controls,
    registerStops(),
    registerValueProviders(),
    registerCommands(commands),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      resolveDebugConfiguration: async (_folder, configuration) => {
        // F5 without a launch.json arrives empty, and only after VS Code or the user has chosen this debugger.
        if (configuration.type) return configuration;
        const launch = await launchForF5(context.asAbsolutePath('dist/cli.js'));
        return launch && { ...configuration, ...launch };
      },
      resolveDebugConfigurationWithSubstitutedVariables: resolveLaunch,
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      // The editor's own runtime runs the adapter, so users need no Node.
      createDebugAdapterDescriptor: (session) =>
        remoteAdapter(session) ??
        new vscode.DebugAdapterExecutable(
          process.execPath,
          [context.asAbsolutePath('dist/cli.js'), 'dap', ...checkboxFlags(session)],
          {
            env: { ELECTRON_RUN_AS_NODE: '1' },
          },
        ),
    }),
  );
  registerPanel(context);
  registerTensor(context);
  registerLanguage(context);
  registerWhatIf(context);
  registerRecord(context);
  registerEdits(context);
  registerWatch(context);
  registerTrace(context);
  registerRuns(context);
  registerCompare(context);
}
