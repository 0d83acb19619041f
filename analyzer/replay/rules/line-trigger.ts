import path from 'node:path';
import { UserError } from '../../common/errors';
import type { Program } from '../../source/program';
import { continuesLine, endOfLine, framesAt } from '../frame';
import type { Position } from '../position';
import { resultsOf, scopeOf } from '../values';
import { operatorSites } from './node-trigger';
import type { Site, Trigger } from './trigger';

/** A line of the user's source: once each time it runs, and again for each of its operators in the later passes. */
export class LineTrigger implements Trigger {
  readonly reason = 'breakpoint';
  readonly label: string;
  /** The first line of the statement that covers the line asked for. */
  readonly line: number;

  /** Throws a UserError that says why, if the line never runs. */
  constructor(
    program: Program,
    private readonly file: string,
    line: number,
  ) {
    const status = program.lineStatus(file, line);
    if (status.reason !== undefined) throw new UserError(status.reason);
    this.line = status.line;
    this.label = `${path.basename(file)}:${status.line}`;
  }

  sitesAt(position: Position): Site[] {
    const { visit, pass, launches } = position.moment;
    if (visit?.location.line !== this.line || visit.location.file !== this.file) return [];
    if (pass !== 'forward') {
      return launches.flatMap((launch) =>
        operatorSites(position, launch).map((site) => ({ ...site, kind: 'echo' as const })),
      );
    }
    if (continuesLine(position)) return [];
    const end = endOfLine(position);
    const [frame] = framesAt(end);
    const own = position.plan.moments
      .slice(position.index, end.index + 1)
      .flatMap((moment) => (moment.visit?.depth === visit.depth ? moment.launches : []));
    return [{ kind: 'line', position, scope: scopeOf(frame, 'after'), values: () => resultsOf(frame), launches: own }];
  }
}
