/** Finds the functions through which a compiled call entered the user's code, and aligns each with the graph. */
import { LRUCache } from 'lru-cache';
import { ensure } from '../../common/collections';
import type { Dialect } from '../../run/dialect';
import type { CompiledCall } from '../../run/run';
import type { PythonFile } from '../files/python-file';
import type { Sources } from '../files/sources';
import type { Abstract } from '../interpret/model';
import { SetUp } from '../interpret/set-up';
import { inCommon } from '../interpret/values';
import { strategyFor } from '../match';
import type { Context } from '../match/context';
import type { Stacks } from '../match/evidence';
import { Weights } from '../match/evidence/weights';
import { Flow, type Op } from '../match/flow';
import type { Strategy } from '../match/strategy';
import { Alignment } from './alignment';
import { attempt, type Attempt } from './attempt';
import { entriesOf, type Root, rootsOf } from './entries';
import { TrainedWeights } from './weight-lists';

const MOST_ENTRIES = 64;
/** Another call of a function explains about as many operators as its first. The compiler may have merged the rest. */
const SHARE_OF_EARLIER_CALL = 0.8;

/** What an attempt scores, against 1 for each operator that it explains. */
const SCORE = {
  /** Arguments that may be anything fit more nodes than the call's own inputs do, whether or not they are right. */
  withOpenArguments: 0.8,
  /** An operation can lack nodes because the compiler dropped them, so that tells less than nodes that were found. */
  failure: -0.5,
  /** Following more of the user's functions only breaks a tie. */
  function: 0.001,
};

/** Leftovers of an earlier call must not pass for another call of the same function, which would fit about as well. */
const isFurtherCall = ({ entry, explained, failures }: Attempt, earlier: readonly Attempt[]): boolean =>
  explained.size > failures &&
  earlier.every(
    (other) =>
      !other.functions.has(entry.callable.definition) ||
      (explained.size >= SHARE_OF_EARLIER_CALL * other.explained.size && failures <= other.failures),
  );

const score = ({ entry, explained, failures, functions }: Attempt): number =>
  explained.size * (entry.arguments ? SCORE.withOpenArguments : 1) +
  failures * SCORE.failure +
  functions.size * SCORE.function;

/** Where other instances of a class fit the graph as well, only what they have in common is known. */
function amongRivals(context: Context, best: Attempt, taken: ReadonlySet<Op>): Attempt {
  const { entry } = best;
  const { self, definition, closure } = entry.callable;
  if (!self || entry.pipeline || entry.guessed) return best;
  const common = entry.setUp.callables(definition, closure.file).reduce((known: Abstract, callable) => {
    const shared = callable.self ? inCommon(known, callable.self) : known;
    return shared !== known && score(attempt(context, { ...entry, callable }, taken)) >= score(best) ? shared : known;
  }, self);
  return common === self ? best : attempt(context, { ...entry, callable: { ...entry.callable, self: common } }, taken);
}

export class Aligner {
  private readonly setUps = new Map<PythonFile, SetUp>();
  private readonly strategy: Strategy;
  private readonly stacks: Stacks;
  /** From 32 small graphs down to 4 large ones. */
  private readonly aligned = new LRUCache<object, Alignment>({
    maxSize: 32,
    sizeCalculation: ({ flow }) => Math.min(8, 1 + (flow.ops.length >> 9)),
  });

  constructor(
    private readonly sources: Sources,
    private readonly dialect: Dialect,
  ) {
    this.strategy = strategyFor(dialect);
    this.stacks = this.strategy.readStacks(sources, dialect);
  }

  /** A graph without control flow lines up the same way in every step. */
  align(call: CompiledCall): Alignment {
    const [only, more] = call.runs;
    return ensure(this.aligned, only && !more ? only.graph : call, () => {
      this.sources.note(call.runs.map((run) => run.graph));
      const flow = new Flow(call);
      const { stacks, dialect, strategy } = this;
      const weights = new Weights(flow, Boolean(dialect.namesWeights));
      const trained = new TrainedWeights({ flow, weights, dialect });
      const context = { flow, stacks, weights, dialect, strategy, trained };
      return new Alignment(context, only?.graph.isEager ? [] : this.attempts(context));
    });
  }

  /** Library code can call several of the user's functions in turn, such as a network and then a loss. */
  private attempts(context: Context): Attempt[] {
    const roots = rootsOf(context);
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
    const setUpOf = (script: PythonFile): SetUp =>
      ensure(this.setUps, script, () => new SetUp(script, this.sources, this.dialect));
    let best: Attempt | undefined;
    for (const root of roots) {
      // A stack that was cut short begins in a function that a better root calls.
      if (best?.functions.has(root.definition) && best.failures === 0) continue;
      for (const entry of entriesOf(context, root, taken, setUpOf)) {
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
    return best && amongRivals(context, best, taken);
  }
}
