/** From a point on a curve to that step in the debugger. */
import path from 'node:path';
import * as vscode from 'vscode';
import { activeReplay, request } from '../session';
import { startReplay } from '../start-replay';
import type { SummaryReader } from './reader';

async function chooseDump(dumps: readonly string[], run: string): Promise<string | undefined> {
  if (dumps.length === 1) return dumps[0];
  const items = dumps.map((dump) => ({ dump, label: vscode.workspace.asRelativePath(dump) }));
  const placeHolder = `Which dump belongs to the run ${path.basename(run)}?`;
  return (await vscode.window.showQuickPick(items, { title: 'Replay Step', placeHolder }))?.dump;
}

export class StepReplayer {
  /** The user's answers, by run. */
  private readonly chosen = new Map<string, string>();

  constructor(private readonly reader: SummaryReader) {}

  /** Says what came of it. */
  async replay(folder: string, roots: readonly string[], step: number): Promise<string> {
    const { dumps, nearby } = await this.reader.request('dumpsWith', { folder, roots, step });
    if (nearby === 0) return 'No dump lies near this run. Record one to replay its steps.';
    if (dumps.length === 0) return `No dump near this run has its step ${step}.`;
    const dump = dumps.find((known) => known === this.chosen.get(folder)) ?? (await chooseDump(dumps, folder));
    if (!dump) return '';
    this.chosen.set(folder, dump);
    const running = activeReplay();
    const session = running?.configuration.dump === dump ? running : await startReplay(vscode.Uri.file(dump));
    if (!session) return '';
    await request(session, 'graphstep/goToStep', { step });
    return `Replaying step ${step} of ${vscode.workspace.asRelativePath(dump)}.`;
  }
}
