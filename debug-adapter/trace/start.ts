/** The place in the graph that a request wants traced. */
import { UserError } from '../../analyzer/common/errors';
import { type Frame, launchesOf } from '../../analyzer/replay/frame';
import { resultOf, scopeOf } from '../../analyzer/replay/values';
import { originOf } from '../../analyzer/source/port-value';
import { evaluate, parseExpression, type Value } from '../../analyzer/tensor';
import { type Start, tracerOf } from '../../analyzer/watch/trace';
import { localPath } from '../client';
import type { SessionParts } from '../feature';
import { hoveredValue } from '../hover';
import type { TraceStart } from '../../protocol/adapter/trace';
import { launchAt } from './report';

function startsIn(value: Value): Start[] {
  if (value.kind === 'sequence') return value.items.flatMap(startsIn);
  const origin = originOf(value);
  return origin ? [{ run: origin.run, ...origin.port }] : [];
}

function ofValue(value: Value, name: string): Start[] {
  const starts = startsIn(value);
  if (starts.length > 0) return starts;
  if (value.kind === 'missing') throw new UserError(`${name} is not in the dump: ${value.reason}.`);
  throw new UserError(`${name} is not a tensor that the graph made, so it cannot be traced.`);
}

const ofLine = (frame: Frame): Start[] => [...startsIn(resultOf(frame)), ...launchesOf(frame).toReversed()];

async function candidates({ target, variables, frame }: SessionParts, args: TraceStart) {
  if ('address' in args) return { starts: [launchAt(target.program.run, args.address)] };
  if ('variablesReference' in args) {
    const { value, name } = variables.locate(args.variablesReference, args.name);
    return { starts: ofValue(value, name), name };
  }
  const { expression, frameId, file } = args;
  const at = frame(frameId);
  if (!expression) return { starts: ofLine(at), name: 'What this line makes' };
  const value =
    hoveredValue(at, expression, file && localPath(file)) ??
    (await evaluate(parseExpression(expression), scopeOf(at, 'before')));
  const name = expression.replace(/@\d+:\d+$/, '');
  return { starts: ofValue(value, name), name };
}

/** Of several values, the first that is bad. */
export async function startOf(session: SessionParts, args: TraceStart): Promise<Start> {
  const { starts, name } = await candidates(session, args);
  const tracer = tracerOf(session.target.program);
  for (const start of starts) if (await tracer.isBad(start)) return start;
  if (!starts[0]) throw new UserError('This line makes no tensor.');
  return { ...starts[0], name };
}
