/** Moving by whole steps, which are tfdbg's runs. */
import { UserError } from '../../../analyzer/common/errors';
import { counted } from '../../../analyzer/common/text';
import { kernelOf, positionOfNode } from '../../../analyzer/replay/locate';
import { stepAt } from '../../../analyzer/replay/lookup';
import { StepPlan, type Position } from '../../../analyzer/replay/position';
import { Timeline } from '../../../analyzer/replay/timeline';
import type { Run, Step } from '../../../analyzer/run/run';
import { traceText, tracerOf } from '../../../analyzer/watch/trace';
import { flag, wholeNumber, type Command } from '../command';
import type { Context } from '../context';
import { Filter, FILTER_FLAGS, untestedLines } from '../filter';
import { tensorTable } from './list';

/** Where `run` last stopped. From that step, the next `run` goes on to the one after. A restart forgets it. */
const lastRuns = new WeakMap<Run, string>();
const keyOf = ({ rank, number }: Step): string => `${rank.id}/${number}`;

/** The last line of the forward pass, where the outermost function's variables are all known. */
const resting = (plan: StepPlan): Position | undefined =>
  plan.positions().findLast(({ moment }) => moment.pass === 'forward' && moment.visit) ?? plan.entrance(-1);

function* comingPlans({ session, program, frame, step }: Context, allRanks: boolean): Generator<StepPlan> {
  const { plan } = frame.position;
  if (lastRuns.get(session.target.recorded) !== keyOf(step) && session.target.replay.stop.reason !== 'end') yield plan;
  yield* new Timeline(program, allRanks ? program.run.ranks : [step.rank]).plans(plan, 1);
}

function finish(context: Context, position: Position): Promise<string[]> {
  lastRuns.set(context.session.target.recorded, keyOf(position.plan.step));
  return context.moveTo(position);
}

function begin(context: Context, position: Position): Promise<string[]> {
  lastRuns.delete(context.session.target.recorded);
  return context.moveTo(position);
}

async function runUntil(context: Context, filter: Filter, most: number): Promise<string[]> {
  const totals = { untested: [] as string[], tested: 0 };
  const numbers = new Set<number>();
  for (const plan of comingPlans(context, true)) {
    if (!numbers.has(plan.step.number) && numbers.size === most) break;
    numbers.add(plan.step.number);
    context.task.onProgress(numbers.size / plan.step.rank.stepNumbers().length);
    const { tensors, untested, tested } = await filter.select(plan.step);
    totals.untested = totals.untested.concat(untested);
    totals.tested += tested;
    const position = tensors[0] && kernelOf(plan, tensors[0].run, tensors[0].port.node);
    if (!position) continue;
    return [
      `${counted(tensors.length, 'tensor')} passing ${filter.text} in step ${plan.step.number}`,
      ...tensorTable(context, tensors),
      ...untestedLines(totals),
      ...(await finish(context, position)),
    ];
  }
  return [
    `No tensor passes ${filter.text} in the ${counted(numbers.size, 'step')} from here.`,
    ...untestedLines(totals),
  ];
}

export const run: Command = {
  names: ['run', 'r'],
  help: 'Run the current step, or the next if that has been run.',
  flags: [
    flag('-t --times', 'N', 'run so many steps'),
    flag('-n --no_debug', undefined, 'go on to the start of the step after'),
    {
      ...FILTER_FLAGS[0]!,
      names: ['-f', '--till_filter_pass'],
      help: `run until a tensor passes: ${FILTER_FLAGS[0]!.help}`,
    },
    FILTER_FLAGS[1]!,
    flag('-nn --node_name_filter', 'REGEX', 'test only nodes with such a name'),
    flag('-ot --op_type_filter', 'REGEX', 'test only operators of such a type'),
  ],
  async run(context, args) {
    const times = args.number('-t');
    if (times === 0) throw new UserError('-t needs at least 1.');
    if (args.has('-f')) {
      if (args.has('-n')) throw new UserError('Give either -n or -f, not both.');
      const filter = new Filter(context, args, { name: args.pattern('-nn'), type: args.pattern('-ot') });
      return runUntil(context, filter, times ?? Infinity);
    }
    const { rank, number } = context.step;
    const [next] = comingPlans(context, false);
    const numbers = rank
      .stepNumbers()
      .filter((other) => next && other >= next.step.number)
      .slice(0, times ?? 1);
    if (numbers.length === 0) return [`The recording ends with step ${number}.`];
    const last = new StepPlan(context.program, rank.step(numbers.at(-1)!));
    if (args.has('-n')) {
      const [after] = new Timeline(context.program, [rank]).plans(last, 1);
      const start = after?.entrance(1);
      if (start) return begin(context, start);
      if (after) throw new UserError(`Step ${after.step.number} holds nothing that could be read.`);
    }
    const position = resting(last);
    if (!position) throw new UserError(`Step ${numbers.at(-1)} holds nothing that could be read.`);
    const short =
      args.has('-n') || numbers.length < (times ?? 1)
        ? [`The recording ends after ${counted(numbers.length, 'step')}.`]
        : [];
    return [...short, ...(await finish(context, position))];
  },
};

export const runInfo: Command = {
  names: ['run_info', 'ri'],
  help: 'Show the dump, and where the replay stands.',
  run(context) {
    const { root, framework, version, ranks } = context.program.run;
    const steps = context.step.rank.stepNumbers();
    const extent = `${counted(ranks.length, 'rank')}, ${counted(steps.length, 'step')} (${steps[0]} to ${steps.at(-1)})`;
    return [
      `${root}: ${[framework, version].filter(Boolean).join(' ')}, ${extent}`,
      ...context.describe(context.frame.position),
    ];
  },
};

export const goTo: Command = {
  names: ['goto'],
  operand: 'STEP',
  help: 'Go to the start of a step, earlier or later.',
  flags: [flag('-r --rank', 'N', 'of this rank')],
  run(context, args) {
    const { program } = context;
    const [number, rank] = [wholeNumber(args.operand, 'goto'), args.number('-r') ?? context.step.rank.id];
    const position = new StepPlan(program, stepAt(program.run, { rank, step: number })).entrance(1);
    if (!position) throw new UserError(`Step ${number} holds nothing that could be read.`);
    return begin(context, position);
  },
};

export const trace: Command = {
  names: ['trace'],
  operand: '[TENSOR]',
  help: "Trace the first NaN or Inf, or a tensor's, to its origin, and go there.",
  async run(context, args) {
    const { program, task } = context;
    const tracer = tracerOf(program);
    const start = args.operand ? await context.tensor(args.operand) : undefined;
    const options = { signal: task.signal, onProgress: (_: number, fraction: number) => task.onProgress(fraction) };
    const found = await (start
      ? tracer.traceFrom({ run: start.run, ...start.port }, options)
      : tracer.findFirst(options));
    const shown = found.origin?.shownAt;
    const position = shown && positionOfNode(program, shown.run, shown.node);
    return [traceText(found), ...(position ? await context.moveTo(position) : [])];
  },
};
