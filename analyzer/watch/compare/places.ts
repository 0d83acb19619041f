/** Where an operator stands in the source, and in the order of a replay. */
import { ensure } from '../../run/cache';
import { isOperator } from '../../run/graph';
import type { Launch } from '../../run/run';
import type { Program } from '../../source';
import { readLines } from '../../source/files/python-file';
import { replayIndex } from '../order';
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
  constructor(
    private readonly program: Program,
    private readonly lines: SourceLines,
  ) {}

  orderOf(launch: Launch): number {
    return replayIndex(this.program, launch);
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
