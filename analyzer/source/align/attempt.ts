/** Interprets one of the user's functions against a compiled call's graph. */
import type { Span } from '../../common/span';
import { coversLine, type FunctionDefinition, type Statement } from '../../python/ast';
import { callFunction, callValue } from '../interpret/calls';
import { newFrame } from '../interpret/frame';
import type { Abstract, Arguments, Frame, Pipeline, Site, Traced } from '../interpret/model';
import { withinFuel } from '../interpret/set-up';
import { withInner } from '../interpret/syntax';
import { argumentLeaves, leaves, NONE, positional } from '../interpret/values';
import type { Context, WeightLists } from '../match/context';
import type { Entry } from '../match/entry';
import type { Op } from '../match/flow';
import { type Binding, solve } from '../match/solve';
import { likeliest } from '../match/traced';
import { GraphTracer } from '../match/tracer';
import { callBack, discoverCallee } from './callbacks';
import { type Line, Transcript } from './transcript';

const TRANSPOSED =
  'the script may pass a transposed tensor for it, which is dumped in the order of its source. Record with Graphstep, or pass a contiguous()';
const FUEL = 300_000;
/** No line of the user's calls the parts of a pipeline. */
const NOWHERE: Span = { line: 0, column: 0, endLine: 0, endColumn: 0 };

export interface Attempt {
  readonly entry: Entry;
  readonly lines: readonly Line[];
  readonly functions: ReadonlySet<FunctionDefinition>;
  readonly bindings: ReadonlyMap<Traced, Binding>;
  /** The tensors that the call's results or effects need. */
  readonly live: ReadonlySet<Traced>;
  /** The line that made each tensor. */
  readonly madeAt: ReadonlyMap<Traced, Line>;
  readonly lifted: ReadonlyMap<Abstract, Traced>;
  readonly explained: ReadonlySet<Op>;
  /** The operations that found no nodes. */
  readonly failures: number;
}

export function attempt(context: Context, entry: Entry, taken: ReadonlySet<Op>): Attempt {
  const first = interpret(context, entry, taken, context.trained);
  return first.holds ? first : interpret(context, entry, taken, undefined);
}

/** `holds` is false if the rest of the call contradicts what `lists` said of its gradients. */
function interpret(
  context: Context,
  entry: Entry,
  taken: ReadonlySet<Op>,
  lists: WeightLists | undefined,
): Attempt & { holds: boolean } {
  const { setUp, callable, pipeline } = entry;
  const base = setUp.machine(FUEL);
  const start = base.journal.mark();
  const transcript = new Transcript(base.journal);
  const madeAt = new Map<Traced, Line>();
  const made = (value: Traced, site: Site | undefined): void => {
    const line = site && transcript.lineOf(site);
    if (line) madeAt.set(value, line);
  };
  const mentions = (frame: Frame, statements: readonly Statement[]): boolean =>
    context.stacks
      .linesNamed(context.flow, frame.environment.file)
      .some((line) => statements.flatMap(withInner).some(({ span }) => coversLine(span, line)));
  const tracer = new GraphTracer(
    context,
    base.journal,
    {
      made,
      calledAt: (site, readers, expected) => discoverCallee(context, setUp, site, readers, expected),
      mentions,
      callBack: (operation, op, argument) => callBack(context, setUp, operation, op, argument),
    },
    taken,
    lists,
  );
  const frame = newFrame({ ...base, tracer, observer: transcript }, callable.closure);
  const given = context.strategy.argumentsOf(context, entry);
  for (const leaf of [...argumentLeaves(given), ...leaves(given.rest ?? NONE)])
    if (leaf.kind === 'traced') tracer.add(leaf);
  let result: Abstract = NONE;
  const finished = withinFuel(() => {
    result = pipeline
      ? runPipeline(pipeline, given, { frame, span: NOWHERE })
      : callFunction(callable, given, { frame, span: callable.definition.span });
  });

  const returned = tensorsIn(result);
  // Where the interpreter gave up, anything may still have been used.
  const roots = [...(finished ? tracer.roots : tracer.all), ...returned];
  const { bindings, live } = solve(
    context,
    tracer.all,
    roots,
    pipeline?.loss || !goesOn(context, tracer.all) ? returned : [],
  );
  const transposed = given.args
    .filter((arg, i) => arg.kind === 'traced' && setUp.passesTransposed(i))
    .map((arg) => bindings.get(arg as Traced)?.held?.wire);
  for (const [value, { held, ops }] of bindings)
    if (held?.wire.op.node.kind === 'input' && transposed.includes(held.wire))
      bindings.set(value, { reason: TRANSPOSED, ops });
  const explained = new Set([...bindings.values()].flatMap(({ ops }) => ops).filter((op) => !taken.has(op)));
  const functions = new Set(
    transcript.activations.flatMap((activation) => activation.frame.function?.definition ?? []),
  );
  const outcome = {
    entry,
    lines: [...transcript.lines],
    functions,
    bindings,
    live,
    madeAt,
    lifted: tracer.lifter.lifted,
    explained,
    failures: tracer.supportSince(0).failed,
    holds: tracer.gradientTuples.holds(),
  };
  // The set-up serves other attempts, so its objects get back what compiled code assigned. The records stay.
  base.journal.restoreObjects(
    start,
    new Set(transcript.activations.map((activation) => activation.frame.environment.variables)),
  );
  return outcome;
}

function runPipeline(
  { network, loss }: Pipeline,
  { args: [data = NONE, label = NONE] }: Arguments,
  site: Site,
): Abstract {
  const result = callValue(network, positional(data), site);
  // A loss that has lost its argument still finds its own nodes, and would make the wrong network seem right.
  const { found = 0, failed = 0 } = site.frame.machine.tracer?.supportSince(0) ?? {};
  return loss && found >= failed ? callValue(loss, positional(result, label), site) : result;
}

/** Whether library code ran more cells afterwards, so that what the function returned need not be the call's result. */
function goesOn({ flow, stacks }: Context, values: readonly Traced[]): boolean {
  const last = values.flatMap(likeliest).reduce((id, { held }) => Math.max(id, held.wire.op.id), 0);
  return flow.ops.slice(last + 1).some(({ node }) => node.kind === 'kernel' && stacks.isMidway(node));
}

const tensorsIn = (value: Abstract): Traced[] =>
  leaves(value).flatMap((leaf) =>
    leaf.kind === 'mapping' ? [...leaf.entries.values()].flatMap(tensorsIn) : leaf.kind === 'traced' ? [leaf] : [],
  );
