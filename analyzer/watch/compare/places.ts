/** Where an operator stands in the source, and in the order of a replay. */
import { ensure } from '../../run/cache';
import { isOperator } from '../../run/graph';
import type { GraphRun, Launch, Step } from '../../run/run';
import type { Program } from '../../source';
import { readLines } from '../../source/files/python-file';
import type { Place } from './types';

/** The text of the files that source mapping has found. */
export class SourceLines {
  private readonly files = new Map<string, string[]>();

  text(file: string, line: number, endLine = line): string {
    return ensure(this.files, file, () => readLines(file))
      .slice(line - 1, endLine)
      .join('\n')
      .trim();
  }
}

export class Places {
  private readonly orders = new WeakMap<Step, Map<GraphRun, number[]>>();

  constructor(
    private readonly program: Program,
    private readonly lines: SourceLines,
  ) {}

  orderOf({ run, node }: Launch): number {
    const { step } = run.call;
    let order = this.orders.get(step);
    if (!order) {
      this.orders.set(step, (order = new Map<GraphRun, number[]>()));
      const launches = this.program.moments(step).flatMap((moment) => moment.launches);
      for (const [index, launch] of launches.entries())
        ensure(order, launch.run, (): number[] => [])[launch.node.index] = index;
    }
    return order.get(run)?.[node.index] ?? Number.MAX_SAFE_INTEGER;
  }

  /** A weight or an input shows at the first operator that computes with it. */
  shownAt(launch: Launch): Launch {
    if (isOperator(launch.node)) return launch;
    const readers = new Set(launch.node.consumers);
    for (const node of readers) if (node.kind === 'view') node.consumers.forEach((reader) => readers.add(reader));
    const kernels = [...readers].filter(({ kind }) => kind === 'kernel').map((node) => ({ run: launch.run, node }));
    return kernels.sort((a, b) => this.orderOf(a) - this.orderOf(b))[0] ?? launch;
  }

  of(given: Launch): Place {
    const launch = this.shownAt(given);
    const { run, node } = launch;
    const { location } = this.program.placement(run.call.step.rank, run.graph, node, run);
    if (location)
      return { launch, file: location.file, line: location.line, code: this.lines.text(location.file, location.line) };
    const frame = node.stacks[0]?.find(({ library }) => !library);
    const local = this.program.sources().find(({ recordedPath }) => recordedPath === frame?.file)?.localPath;
    return { launch, file: local ?? frame?.file, line: frame?.line, code: frame?.code?.trim() };
  }
}
