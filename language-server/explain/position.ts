/** Which line of the user's code a failure belongs to. */
import type { RecordedFrame } from '../../analyzer/run/graph';
import type { Failure } from './failures';
import { CONSTRUCT, graphFrames, pythonFrames } from './parts';

/** Frames that lead to the failure, outermost first. */
export interface Trail {
  readonly origin: string;
  readonly frames: readonly RecordedFrame[];
}

const INSTALLED = /[\\/](site|dist)-packages[\\/]|[\\/]lib[\\/]python\d[\d.]*[\\/]|^<.*>$/;
const FORWARD = 'Corresponding forward node candidate';

const isOwn = ({ library, file }: RecordedFrame): boolean => !library && !INSTALLED.test(file);

const linesUnder = ({ parts }: Failure, title: string): string[] =>
  parts.filter((part) => part.title === title).flatMap(({ lines }) => lines);

export function constructFrames(failure: Failure): RecordedFrame[] {
  // A selection may have left out the section's title.
  const untitled = failure.description.findIndex((text) => /^# \d+ In file/.test(text));
  return graphFrames(untitled < 0 ? linesUnder(failure, CONSTRUCT) : failure.description.slice(untitled));
}

/** What the report itself tells, the most exact first. The Python traceback, which tells least, is apart. */
export function trailsOf(failure: Failure): Trail[] {
  const { description } = failure;
  const node = [...linesUnder(failure, 'The Function Call Stack'), ...description];
  const forward = node.findIndex((text) => text.includes(FORWARD));
  // After `NodeInfo:` stands the callee's definition, not the call.
  const isPlace = (text: string) => !text.includes('NodeInfo:');
  const details = ['Framework Error Message', 'Errors logged with it'].flatMap((title) => linesUnder(failure, title));
  return [
    { origin: 'construct traceback', frames: constructFrames(failure) },
    {
      origin: failure.stage === 'data loading' ? "loader's traceback" : 'traceback within the message',
      frames: pythonFrames([...description, ...linesUnder(failure, 'Python Call Stack')]),
    },
    { origin: "node's source", frames: graphFrames(node.slice(Math.max(0, forward)).filter(isPlace)).reverse() },
    { origin: 'error message', frames: graphFrames(details.join('\n').split('\n').filter(isPlace)).reverse() },
  ];
}

export const pythonTrail = ({ traceback }: Failure): Trail => ({
  origin: 'Python traceback',
  frames: pythonFrames(traceback),
});

/** Whether the trail ends in a `raise` of the user's that names the failure's class. */
export function endsInOwnRaise({ frames }: Trail, { type }: Failure): boolean {
  const last = frames.at(-1);
  const raised = /^\s*raise ([\w.]+)/.exec(last?.code ?? '')?.[1];
  return Boolean(last && raised && isOwn(last)) && raised?.split('.').at(-1) === type?.split('.').at(-1);
}

/** The innermost frame of the first trail that reaches the user's own code or, failing that, another library's. */
export function choose(trails: readonly Trail[]): { trail: Trail; frame: RecordedFrame } | undefined {
  const tests = [isOwn, ({ library }: RecordedFrame) => !library];
  for (const trail of trails) {
    const frame = tests.map((test) => trail.frames.findLast(test)).find((found) => found);
    if (frame) return { trail, frame };
  }
  return undefined;
}
