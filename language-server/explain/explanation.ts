/** Explains the first real failure in one log or in the logs of many ranks. */
import path from 'node:path';
import { isIr, parseIr } from '../../analyzer/formats/ir';
import { type Located, SourceFinder } from '../sources';
import { lanesOf, type Log } from './blocks';
import { type FailingOperator, failingOperator, findFailingOperator, namedNodeFrames } from './failure-graph';
import { type Failure, orderedFailures } from './failures';
import { choose, endsInOwnRaise, pythonTrail, trailsOf } from './position';

export interface Explanation {
  readonly failure: Failure;
  readonly location?: Located;
  /** The part of the report that gave the location. */
  readonly origin?: string;
  /** The frames of that part, outermost first. */
  readonly frames: readonly (Located & { readonly library: boolean })[];
  readonly operator?: FailingOperator;
  readonly others: readonly Failure[];
}

export interface ExplainOptions {
  /** Where to look for sources and IR files. */
  readonly roots: readonly string[];
  /** Explain the last failure instead, as for a terminal that still shows earlier runs. */
  readonly latest?: boolean;
}

const OWN_RAISE = {
  cause: 'A `raise` in your own code was reached.',
  nextStep: 'Check the condition before it against the values that the caller passes.',
};

/** `analyze_fail.ir` can stand for a report. Newer versions begin it with a copy of one. */
function asReport(log: Log): Log {
  const quoted = /^-+\r?\n- Caught exception:.*?(?=^# =====)/ms.exec(log.text)?.[0];
  return { file: log.file, text: quoted ?? 'RuntimeError: Type inference failed. See analyze_fail.ir.' };
}

export function explain(logs: readonly Log[], { roots, latest }: ExplainOptions): Explanation | undefined {
  const [only] = logs.length === 1 ? logs : [];
  const own = only?.file && isIr(only.text) ? failingOperator(only.file, parseIr(only.text)) : undefined;
  const failures = orderedFailures((own && only ? [asReport(only)] : logs).flatMap(lanesOf));
  const failure = (latest && failures.findLast(({ followsOn }) => !followsOn)) || failures[0];
  if (!failure) return undefined;

  const others = failures.filter((other) => other !== failure);
  return { ...locate(failure, own, roots), others };
}

function locate(
  failure: Failure,
  own: FailingOperator | undefined,
  roots: readonly string[],
): Omit<Explanation, 'others'> {
  const near = failure.file ? path.dirname(failure.file) : (roots[0] ?? '.');
  const operator = own ?? findFailingOperator(failure, [near, ...roots]);
  const trails = [...trailsOf(failure), { origin: 'failure graph', frames: operator?.frames ?? [] }];
  if (!choose(trails))
    trails.push({ origin: 'IR of the named node', frames: namedNodeFrames(failure, [near, ...roots]) });
  trails.push(pythonTrail(failure));
  const { trail, frame } = choose(trails) ?? {};
  const finder = new SourceFinder(
    trails.flatMap(({ frames }) => frames),
    near,
    roots,
  );
  return {
    failure: !failure.cause && trail && endsInOwnRaise(trail, failure) ? { ...failure, ...OWN_RAISE } : failure,
    location: frame && finder.locate(frame),
    origin: trail?.origin,
    frames: trail?.frames.map((one) => ({ ...finder.locate(one), library: one.library })) ?? [],
    operator,
  };
}
