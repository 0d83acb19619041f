import path from 'node:path';
import * as vscode from 'vscode';
import type { Commands } from '../editor';
import { ReportPanel } from './report';
import type { Server } from './server';

const SAVE = 'graphstep.saveAssessment';
const TOGGLE = 'graphstep.toggleMigrationHovers';
const ACTIONS = `[Save as Markdown, CSV or JSON](command:${SAVE}) · [Switch hovers on or off](command:${TOGGLE})`;

async function chooseTarget(): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document;
  const choices = [
    ...(active?.languageId === 'python' && !active.isUntitled
      ? [{ label: path.basename(active.fileName), description: 'this file', uri: active.uri }]
      : []),
    ...(vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({
      label: name,
      description: 'the whole folder',
      uri,
    })),
  ];
  if (choices.length === 0) return (await vscode.window.showOpenDialog({ canSelectFolders: true }))?.[0];
  return (choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, { title: 'What to assess' }))
    ?.uri;
}

async function toggleHovers(): Promise<void> {
  const settings = vscode.workspace.getConfiguration('graphstep.migration');
  const wanted = !settings.get('hovers');
  await settings.update('hovers', wanted, vscode.workspace.workspaceFolders === undefined);
  void vscode.window.showInformationMessage(`Migration hovers are ${wanted ? 'on' : 'off'}.`);
}

export function assessmentCommands(server: Server): Commands {
  const panel = new ReportPanel('Migration Assessment', [SAVE, TOGGLE]);
  let paths: string[] = [];
  return {
    'graphstep.assessMigration': async (clicked?: vscode.Uri, selected?: vscode.Uri[]) => {
      const target = clicked ?? (await chooseTarget());
      if (!target) return;
      paths = (Array.isArray(selected) && selected.length > 0 ? selected : [target]).map(({ fsPath }) => fsPath);
      const progress = { location: vscode.ProgressLocation.Window, title: 'Assessing migration' };
      const report = await vscode.window.withProgress(progress, () =>
        server.request('graphstep/assess', { paths, format: 'markdown', linked: true }),
      );
      await panel.show(report.replace('\n', `\n\n${ACTIONS}\n`));
    },
    [SAVE]: async () => {
      const file = await vscode.window.showSaveDialog({ filters: { Markdown: ['md'], CSV: ['csv'], JSON: ['json'] } });
      if (!file) return;
      const format =
        (['csv', 'json'] as const).find((end) => file.path.toLowerCase().endsWith(`.${end}`)) ?? 'markdown';
      await vscode.workspace.fs.writeFile(
        file,
        Buffer.from(`${await server.request('graphstep/assess', { paths, format })}\n`),
      );
    },
    [TOGGLE]: toggleHovers,
  };
}
