/** Commands that show the saved IR of a Python line, and compare two of the compiler's stages. */
import path from 'node:path';
import * as vscode from 'vscode';
import { COMPARE_STAGES, type PythonLine } from '../../protocol/language';
import { pageColumn } from '../columns';
import type { Commands } from '../editor';
import { LISTING_SCHEME } from './listings';
import { ReportPanel } from './report';
import type { Server } from './server';

const MOST_FILES_SEARCHED = 5000;
const NO_IR = 'The workspace has no saved IR. Record with "saveGraphs": true, or run with MS_DEV_SAVE_GRAPHS=1.';

/** The folders of the workspace that hold saved stages. Every compilation begins with a stage 00. */
async function findIrFolders(): Promise<string[]> {
  const files = await vscode.workspace.findFiles(
    '**/*{00_,_validate,_type_inference,_specialize}*.{ir,dat}',
    null,
    MOST_FILES_SEARCHED,
  );
  return [...new Set(files.map(({ fsPath }) => path.dirname(fsPath)))].sort();
}

async function browse(): Promise<string | undefined> {
  const options = { title: 'Choose the folder of saved IR files', canSelectFolders: true, canSelectFiles: false };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}

async function chooseIrFolder(): Promise<string | undefined> {
  const folders = await findIrFolders();
  if (folders.length === 0) return (await vscode.window.showInformationMessage(NO_IR, 'Choose Folder…')) && browse();
  const items = folders.map((folder) => ({ label: vscode.workspace.asRelativePath(folder), folder }));
  return (items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title: 'Which saved IR' }))
    ?.folder;
}

export function irCommands(server: Server): Commands {
  const panel = new ReportPanel('IR of Line', [COMPARE_STAGES]);
  let folder: string | undefined;

  async function chooseStages(): Promise<string[] | undefined> {
    const within = (folder ??= await chooseIrFolder());
    if (!within) return undefined;
    const files = await server.request('graphstep/irStages', { folder: within });
    const items = files.map((file) => ({ label: path.relative(within, file), file }));
    const first = await vscode.window.showQuickPick(items, { title: 'The earlier stage' });
    const second = first && (await vscode.window.showQuickPick(items, { title: 'The later stage' }));
    return first && second && [first.file, second.file];
  }

  return {
    'graphstep.useIrFolder': async (given?: vscode.Uri) => {
      folder = given?.fsPath ?? (await browse()) ?? folder;
    },
    'graphstep.showIr': async () => {
      const editor = vscode.window.activeTextEditor;
      if (!editor || !(folder ??= await chooseIrFolder())) return;
      const params = { folder, source: { file: editor.document.fileName, line: editor.selection.active.line + 1 } };
      const progress = { location: vscode.ProgressLocation.Window, title: 'Reading the saved IR' };
      await panel.show(await vscode.window.withProgress(progress, () => server.request('graphstep/irOfLine', params)));
    },
    [COMPARE_STAGES]: async (given?: string[] | null, source?: PythonLine) => {
      const files = given ?? (await chooseStages());
      if (!files) return;
      const sides = files.map((file) =>
        vscode.Uri.from({
          scheme: LISTING_SCHEME,
          path: `/${path.basename(file)}`,
          query: JSON.stringify({ file, source }),
        }),
      );
      const title = files.map((file) => path.basename(file)).join(' ↔ ');
      await vscode.commands.executeCommand('vscode.diff', ...sides, source ? `Line ${source.line}: ${title}` : title);
    },
    'graphstep.showIrGraph': (uri = vscode.window.activeTextEditor?.document.uri) =>
      uri && vscode.commands.executeCommand('vscode.openWith', uri, 'graphstep.irGraph', pageColumn()),
  };
}
