/** Choosing among a step's tensors by name, by operator type and by value. */
import { UserError } from '../../analyzer/common/errors';
import type { Step } from '../../analyzer/run/run';
import { evaluate, isTrue, parseExpression, type Value } from '../../analyzer/tensor';
import { pace } from '../../analyzer/tensor/pacing';
import { checkValue, parseWatchpoint } from '../../analyzer/watch';
import { flag, type Arguments } from './command';
import type { Context } from './context';
import { nameOf, readingOf, tensorsOf, valueOf, type GraphTensor } from './tensors';

export const HAS_INF_OR_NAN = 'has_inf_or_nan';

export const FILTER_FLAGS = [
  flag('-f --tensor_filter', 'EXPR', `${HAS_INF_OR_NAN}, or an expression in x, such as abs(x).max() > 100`),
  flag('-fenn --filter_exclude_node_names', 'REGEX', 'leave out the nodes with such a name'),
];

export interface Selection {
  readonly tensors: GraphTensor[];
  /** Why each tensor that the filter could not be tested on was passed over. */
  readonly untested: string[];
  readonly tested: number;
}

const NON_FINITE = parseWatchpoint('tensor_overflow');

async function hasInfOrNan(tensor: GraphTensor, signal: AbortSignal): Promise<boolean> {
  const verdict = await checkValue(NON_FINITE, valueOf(tensor), signal);
  if ('reason' in verdict) throw new UserError(verdict.reason);
  return verdict.outcome === 'hit';
}

export class Filter {
  readonly text?: string;
  private readonly test?: (tensor: GraphTensor) => Promise<boolean>;

  constructor(
    private readonly context: Context,
    private readonly args: Arguments,
    private readonly patterns: { name?: RegExp; type?: RegExp },
  ) {
    const { signal } = context.task;
    this.text = args.text('-f');
    if (this.text === undefined) return;
    if (this.text === HAS_INF_OR_NAN) {
      this.test = (tensor) => hasInfOrNan(tensor, signal);
      return;
    }
    const expression = parseExpression(context.withIdentifiers(this.text));
    const { scope } = context;
    this.test = async (tensor) => {
      const { number, rank } = tensor.run.call.step;
      const own = new Map<string, Value>([
        ...['x', 'tensor', 'result'].map((name) => [name, valueOf(tensor)] as const),
        ['step', { kind: 'constant', value: number }],
        ['rank', { kind: 'constant', value: rank.id }],
      ]);
      // The frame's variables belong to one step, which need not be the tensor's.
      const lookup = (name: string) => own.get(name) ?? (name.startsWith('_tensor') ? scope.lookup(name) : undefined);
      return isTrue(await evaluate(expression, { names: () => [...own.keys()], lookup }, signal));
    };
  }

  /** What was never meant to be dumped is left out. What is damaged counts as untested. */
  async select(step: Step): Promise<Selection> {
    const { name, type } = this.patterns;
    const excluded = this.args.pattern('-fenn');
    const [tensors, untested] = [[] as GraphTensor[], [] as string[]];
    let tested = 0;
    for (const tensor of tensorsOf(step)) {
      const { node } = tensor.port;
      if (name?.test(node.name) === false || type?.test(node.type) === false || excluded?.test(node.name)) continue;
      await pace(this.context.task.signal);
      const reading = readingOf(tensor);
      if (reading.kind === 'missing' && !reading.damaged && !reading.recorded) continue;
      try {
        if (!this.test || (await this.test(tensor))) tensors.push(tensor);
        tested++;
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        untested.push(`${nameOf(tensor)}: ${error.message}`);
      }
    }
    return { tensors, untested, tested };
  }
}

/** A filter that could be tested on nothing is taken for a mistake. */
export function untestedLines({ untested, tested }: Omit<Selection, 'tensors'>): string[] {
  if (untested.length === 0) return [];
  if (tested === 0) throw new UserError(`The filter could be tested on no tensor. ${untested[0]}`);
  return [`The filter could not be tested on ${untested.length} of them, such as ${untested[0]}`];
}
