/** Finds the functions through which a compiled call entered the user's code, and aligns each with the graph. */
import { ensure, RecentCache } from '../../run/cache';
import type { Dialect } from '../../run/dialect';
import { isOperator } from '../../run/graph';
import type { CompiledCall } from '../../run/run';
import type { PythonFile } from '../files/python-file';
import type { Sources } from '../files/sources';
import { SetUp } from '../interpret/set-up';
import type { Context } from '../match/context';
import { Stacks } from '../match/evidence';
import { Flow, type Op, type Wire } from '../match/flow';
import { Weights } from '../match/weights';
import type { FunctionDefinition } from '../python/ast';
import { Alignment } from './alignment';
import { type Attempt, attempt, type Entry } from './attempt';
import { TrainedWeights } from './weight-lists';

const MOST_ENTRIES = 64;
const MOST_INSTANCES = 8;

/** A function that some stacks begin in, and the operators of those stacks. */
interface Root {
  readonly definition: FunctionDefinition;
  readonly file: PythonFile;
  readonly ops: Op[];
}

/** Leftovers of an earlier call must not pass for another call of the same function, which would be about as large. */
const isFurtherCall = ({ entry, explained, failures }: Attempt, earlier: readonly Attempt[]): boolean =>
  explained.size > failures &&
  earlier.every(
    (other) => !other.functions.has(entry.callable.definition) || explained.size >= 0.8 * other.explained.size,
  );

export class Aligner {
  private readonly setUps = new Map<PythonFile, SetUp>();
  private readonly stacks: Stacks;
  /** From 32 small graphs down to 4 large ones. */
  private readonly aligned = new RecentCache<object, Alignment>(32, ({ flow }) =>
    Math.min(8, 1 + (flow.ops.length >> 9)),
  );

  constructor(
    private readonly sources: Sources,
    private readonly dialect: Dialect,
  ) {
    this.stacks = new Stacks(sources, dialect);
  }

  /** A graph without control flow lines up the same way in every step. */
  align(call: CompiledCall): Alignment {
    const [only, more] = call.runs;
    return this.aligned.get(only && !more ? only.graph : call, () => {
      this.sources.note(call.runs.map((run) => run.graph));
      const flow = new Flow(call);
      const { stacks, dialect } = this;
      const weights = new Weights(flow, Boolean(dialect.namesWeights));
      const context = { flow, stacks, weights, trained: new TrainedWeights({ flow, weights, dialect }), dialect };
      return new Alignment(context, only?.graph.isEager ? [] : this.attempts(context));
    });
  }

  /** Library code can call several of the user's functions in turn, such as a network and then a loss. */
  private attempts(context: Context): Attempt[] {
    const roots = this.roots(context.flow);
    const chosen: Attempt[] = [];
    const taken = new Set<Op>();
    while (chosen.length < MOST_ENTRIES) {
      const isOpen = ({ definition, ops }: Root): boolean =>
        ops.some((op) => !taken.has(op) && op.node.pass === 'forward') &&
        chosen.every(
          ({ functions, entry }) =>
            !functions.has(definition) || (entry.arguments && entry.callable.definition === definition),
        );
      const best = this.best(
        context,
        roots.filter((root) => chosen.length === 0 || isOpen(root)),
        taken,
      );
      if (!best || (chosen.length > 0 && !isFurtherCall(best, chosen))) break;
      chosen.push(best);
      for (const op of best.explained) taken.add(op);
    }
    const lastOp = ({ explained }: Attempt): number => [...explained].reduce((last, op) => Math.max(last, op.id), 0);
    return chosen.sort((a, b) => lastOp(a) - lastOp(b));
  }

  private best(context: Context, roots: readonly Root[], taken: ReadonlySet<Op>): Attempt | undefined {
    // Arguments that may be anything fit more nodes than the call's own inputs do, whether or not they are right.
    const score = ({ entry, explained, failures, functions }: Attempt): number =>
      explained.size * (entry.arguments ? 0.8 : 1) - failures / 2 + functions.size / 1000;
    let best: Attempt | undefined;
    for (const root of roots) {
      // A stack that was cut short begins in a function that a better root calls.
      if (best?.functions.has(root.definition) && best.failures === 0) continue;
      for (const entry of this.entries(context, root, taken)) {
        // A guess at the set-up could explain more nodes than the script's own set-up, but not more truly.
        if (entry.guessed && best?.entry.callable.definition === root.definition && best.failures === 0) continue;
        const tried = attempt(context, entry, taken);
        if (!best || score(tried) > score(best)) best = tried;
        if (
          tried.failures === 0 &&
          root.ops.every((op) => op.node.pass !== 'forward' || tried.explained.has(op) || taken.has(op))
        )
          break;
      }
    }
    return best;
  }

  /** The ways to call a root, likeliest first. */
  private *entries({ flow }: Context, { definition, file, ops }: Root, taken: ReadonlySet<Op>): Generator<Entry> {
    const inside = new Set(ops);
    const operands = ops.filter((op) => !taken.has(op)).flatMap((op) => op.operands);
    const passed = new Set<Wire>(
      operands.filter(({ base }) => !base.op.fixed && (!inside.has(base.op) || taken.has(base.op))),
    );
    for (const op of flow.ops) {
      if (
        op.node.kind === 'input' ||
        (taken.has(op) &&
          op.outputs.some(({ readers }) =>
            readers.some((reader) => !taken.has(reader) && reader.node.pass === 'forward'),
          ))
      ) {
        for (const wire of op.outputs) passed.add(wire);
      }
    }
    const distinct = [...new Map([...passed].map((wire) => [wire.base, wire])).values()];
    const scripts = this.sources.scripts(file);
    const setUpOf = (script: PythonFile): SetUp =>
      ensure(this.setUps, script, () => new SetUp(script, this.sources, this.dialect));
    for (const args of taken.size ? [distinct] : [undefined, distinct]) {
      for (const setUp of scripts.map(setUpOf)) {
        for (const callable of setUp.callables(definition, file).slice(0, MOST_INSTANCES))
          yield { setUp, callable, arguments: args };
      }
      yield { setUp: setUpOf(file), callable: setUpOf(file).generic(definition, file), arguments: args, guessed: true };
    }
  }

  /** With the most operators first. */
  private roots(flow: Flow): Root[] {
    const roots = new Map<FunctionDefinition, Root>();
    for (const op of flow.ops.filter(({ node, repeats }) => node.pass !== 'backward' && isOperator(node) && !repeats)) {
      const frame = op.node.stacks[0]?.findLast((candidate) => !candidate.library);
      const file = frame && this.sources.of(frame);
      const definition = frame && file?.functionAt(frame.line);
      if (!file || !definition) continue;
      const root = ensure(roots, definition, (): Root => ({ definition, file, ops: [] }));
      if (op.node.kind === 'kernel') root.ops.push(op);
    }
    return [...roots.values()].sort((a, b) => b.ops.length - a.ops.length);
  }
}
