/** Finds the dump that goes with a summary. Neither names the other, so the evidence is nearness and an equal loss. */
import path from 'node:path';
import { fromFigure } from '../../protocol/adapter/tensor';
import type { CurvePoint, DumpStep } from '../../protocol/pages/runs';
import { findDumps, openRun } from '../open';
import type { Step } from '../run/run';
import { firstElement, fromTensor } from '../tensor/arrays/array';

/** The dumps under the folder or, failing that, under its nearest ancestor within the roots that has any. */
function nearestDumps(start: string, roots: readonly string[]): string[] {
  for (let folder = start; ; folder = path.dirname(folder)) {
    const dumps = findDumps(folder);
    const canRise = roots.some((root) => folder !== root && folder.startsWith(path.join(root, path.sep)));
    if (dumps.length > 0 || !canRise) return dumps;
  }
}

/** The single numbers that a step's calls return. The loss is among them. */
function returnedNumbers({ calls }: Step): number[] {
  return calls.flatMap(({ runs }) => {
    const last = runs.at(-1);
    const ports = last?.graph.results.filter(({ node, slot }) =>
      node.outputs[slot]?.shape?.every((size) => size === 1),
    );
    return (ports ?? []).flatMap((port) => {
      const reading = last!.output(port);
      return reading.kind === 'stored' ? Math.fround(Number(firstElement(fromTensor(reading)))) : [];
    });
  });
}

function matchIn(dump: string, { tag, step, value, countsFrom }: CurvePoint): DumpStep[] {
  try {
    const [rank] = openRun(dump).ranks;
    const usual = step - countsFrom;
    const held = [usual, step - 1 + countsFrom].filter((number) => rank?.stepNumbers().includes(number));
    const returned = held.map((number) => (/loss/i.test(tag) ? returnedNumbers(rank!.step(number)) : []));
    const proven = held.find((_, i) => returned[i]!.includes(fromFigure(value)));
    if (proven !== undefined) return [{ dump, step: proven, evidence: 'same loss' }];
    return held[0] === usual
      ? [{ dump, step: usual, evidence: returned[0]!.length > 0 ? 'another loss' : 'none' }]
      : [];
  } catch {
    // A replay could not open it either.
    return [];
  }
}

export function dumpsWith(point: CurvePoint, roots: readonly string[]): { matches: DumpStep[]; nearby: number } {
  const nearby = nearestDumps(point.folder, roots);
  const matches = nearby.flatMap((dump) => matchIn(dump, point));
  const proven = matches.filter(({ evidence }) => evidence === 'same loss');
  return { matches: proven.length > 0 ? proven : matches, nearby: nearby.length };
}
