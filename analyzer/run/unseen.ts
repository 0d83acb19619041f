/** What a dump does not hold of its run. A search for NaN and Inf that finds none has proved nothing about that. */
import { counted, listed } from '../common/text';
import type { Rank, Run, Step } from './run';
import { isInexact } from '../tensor/dtype';
import { isOperator, typeOf } from './graph';

/** Such as `Steps 1 and 4-9 are`, for the steps from `first` to just before `end` that the rank lacks. Those before `least` count as lacking. */
export function undumpedSteps(rank: Rank, first: number, end: number, least = first): string | undefined {
  const edges = [first - 1, ...rank.stepNumbers().filter((number) => least <= number && number < end), end];
  const holes = edges.slice(1).flatMap((after, i) => {
    const [from, to] = [edges[i]! + 1, after - 1];
    return from > to ? [] : from === to ? `${from}` : `${from}-${to}`;
  });
  if (holes.length === 0) return undefined;
  const list = listed(holes);
  return /^\d+$/.test(list) ? `Step ${list} is not in the dump` : `Steps ${list} are not in the dump`;
}

/** The same for all ranks, from the start. By default, up to the last step that the run is known to have had. */
export function stepsLeftOut({ ranks, recording }: Run, end?: number): string[] {
  const count = end ?? Math.max(recording?.steps ?? 0, ...ranks.map((rank) => (rank.stepNumbers().at(-1) ?? -1) + 1));
  const least = recording?.rewind?.lacksStart ? 1 : 0;
  return [...new Set(ranks.flatMap((rank) => undumpedSteps(rank, 0, count, least) ?? []))];
}

type Noted = Pick<Run, 'recording' | 'isGrowing'>;

/** A sentence for a recorded script that did not come to its end. */
export function earlyEnd({ recording, isGrowing }: Noted): string[] {
  if (!recording || isGrowing || recording.wasStopped || recording.exitCode === 0) return [];
  if (recording.exitCode === undefined)
    return ['The recording was not finished, so the rest of the run was not checked.'];
  return [`The script failed with exit code ${recording.exitCode}, so the rest of the run was not checked.`];
}

/** A sentence on the processes of the job that ran compiled code and are not in the recording. */
export function otherProcesses({ recording }: Noted): string[] {
  const scripts = recording?.unrecorded ?? [];
  if (scripts.length === 0) return [];
  const names = listed([...new Set(scripts.map((script) => script.replace(/.*\//, '')))]);
  return [`Compiled code also ran in another process (${names}), which was not recorded, and so not checked.`];
}

/** Sentences on the code that ran outside compiled calls and left no values. */
export function eagerCode({ recording }: Noted): string[] {
  const { eager, brokenWeights = [] } = recording ?? {};
  const weights = `${counted(brokenWeights.length, 'weight')} held NaN when the script ended: ${listed(brokenWeights)}.`;
  return [
    ...(eager
      ? [
          `Eager code computed between the compiled calls, first at ${eager}. It leaves no values, so it was not checked.`,
        ]
      : []),
    ...(brokenWeights.length > 0 ? [weights] : []),
  ];
}

export const unseenIn = (run: Run, withSteps = true): string[] => [
  ...(withSteps ? stepsLeftOut(run).map((text) => `${text}, and so not checked.`) : []),
  ...(withSteps ? earlyEnd(run) : []),
  ...otherProcesses(run),
  ...eagerCode(run),
];

/** The first float that a call of the step returns, and that the dump's choice of operators left out. */
export function unrecordedResult({ calls }: Step): string | undefined {
  for (const run of calls.flatMap(({ runs }) => runs.slice(-1))) {
    for (const port of run.graph.results.filter(({ node }) => isOperator(node))) {
      const { dtype, holdsFloats } = typeOf(port);
      const reading = holdsFloats || (dtype && isInexact(dtype)) ? run.output(port) : undefined;
      if (reading?.kind === 'missing' && !reading.neverWritten) return `${port.node.name}: ${reading.reason}`;
    }
  }
  return undefined;
}
