/** From a point on a curve to that step in the debugger. */
import path from 'node:path';
import * as vscode from 'vscode';
import type { CurvePoint, DumpStep } from '../../protocol/pages/runs';
import { request } from '../session';
import { replayFor } from '../start-replay';
import type { SummaryReader } from './reader';

const GROUNDS = {
  'same loss': 'which has the same loss',
  'another loss': 'which has another loss',
  none: 'which lies near the run',
};

/** A dump that contradicts the curve is opened only if the user says so. */
async function choose(matches: readonly DumpStep[], run: string): Promise<DumpStep | undefined> {
  if (matches.length === 1 && matches[0]!.evidence !== 'another loss') return matches[0];
  const items = matches.map((match) => ({
    match,
    label: vscode.workspace.asRelativePath(match.dump),
    description: GROUNDS[match.evidence],
  }));
  const placeHolder = `Which dump belongs to the run ${path.basename(run)}?`;
  return (await vscode.window.showQuickPick(items, { title: 'Replay Step', placeHolder }))?.match;
}

export class StepReplayer {
  /** The dump that each run last opened. */
  private readonly chosen = new Map<string, string>();

  constructor(private readonly reader: SummaryReader) {}

  /** Says what came of it. */
  async replay(point: CurvePoint, roots: readonly string[]): Promise<string> {
    if (point.tag.startsWith('epoch_')) return 'This point stands for a whole epoch, so it names no step to replay.';
    const { matches, nearby } = await this.reader.request('dumpsWith', { point, roots });
    if (nearby === 0) return 'No dump lies near this run. Record one to replay its steps.';
    if (matches.length === 0) return 'No dump near this run has that step.';
    const match =
      matches.find(({ dump }) => dump === this.chosen.get(point.folder)) ?? (await choose(matches, point.folder));
    if (!match) return '';
    const { dump, step, evidence } = match;
    this.chosen.set(point.folder, dump);
    const session = await replayFor(vscode.Uri.file(dump));
    if (!session) return '';
    await request(session, 'graphstep/goToStep', { step });
    const counting = step === point.step ? '' : ' A dump counts steps from 0.';
    return `Replaying step ${step} of ${vscode.workspace.asRelativePath(dump)}, ${GROUNDS[evidence]}.${counting}`;
  }
}
