/** Where an operator stands in the source, and in the order of a replay. */
import { isOperator } from '../../run/graph';
import type { Launch } from '../../run/run';
import type { Program } from '../../source';
import { replayIndex } from '../order';
import type { OperatorLocation } from './types';

export const codeAt = (program: Program, file: string, line: number, endLine = line): string =>
  program
    .linesOf(file)
    .slice(line - 1, endLine)
    .join('\n')
    .trim();

export class Locator {
  constructor(private readonly program: Program) {}

  orderOf(launch: Launch): number {
    return replayIndex(this.program, launch);
  }

  /** A line as a whole comes before what its operators read, and a line without operators after the one before it. */
  orderAt({ launch, visit }: OperatorLocation): number {
    return this.orderOf(launch) + (!visit ? 0 : this.of(launch).line === visit.location.line ? -0.5 : 0.25);
  }

  /** A weight or an input shows at the first operator that computes with it. */
  shownAt(launch: Launch): Launch {
    if (isOperator(launch.node)) return launch;
    const readers = new Set(launch.node.consumers);
    for (const node of readers) if (node.kind === 'view') node.consumers.forEach((reader) => readers.add(reader));
    const kernels = [...readers].filter(({ kind }) => kind === 'kernel').map((node) => ({ run: launch.run, node }));
    return kernels.sort((a, b) => this.orderOf(a) - this.orderOf(b))[0] ?? launch;
  }

  of(given: Launch): OperatorLocation {
    const launch = this.shownAt(given);
    const { run, node } = launch;
    const { location, instance, certain } = this.program.placement(run.call.step.rank, run.graph, node, run);
    if (location)
      return {
        launch,
        file: location.file,
        line: location.line,
        instance,
        isGuess: !certain,
        code: codeAt(this.program, location.file, location.line),
      };
    // A stack can name another use of the same function. A trace would have had the line, if there were one.
    const frame = run.call.trace?.() ? undefined : node.stacks[0]?.find(({ library }) => !library);
    return { launch, ...(frame && this.program.placeOf(frame)), code: frame?.code?.trim(), isGuess: Boolean(frame) };
  }
}
