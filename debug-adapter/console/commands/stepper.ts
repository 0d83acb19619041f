/** tfdbg's node stepper: moving by kernels, and overriding values. */
import { UserError } from '../../../analyzer/common/errors';
import { summarise } from '../../../analyzer/replay/display';
import { kernelOf } from '../../../analyzer/replay/locate';
import type { Position } from '../../../analyzer/replay/position';
import { adjacentKernel, arrival } from '../../../analyzer/replay/stepping';
import { Timeline } from '../../../analyzer/replay/timeline';
import { splitAssignment, type AssignmentText } from '../../../analyzer/what-if';
import { assignmentsOf } from '../../what-if/assignments';
import { flag, unquoted, type Command } from '../command';
import type { Context } from '../context';
import { nameOf, resultsOf, valueOf } from '../tensors';
import { table } from '../text';
import { findSource } from './source';

const END = 'The recording ends here.';

const timelineOf = ({ program, step }: Context): Timeline => new Timeline(program, [step.rank]);

/** Moves to a kernel, and shows what it made. */
async function showKernel(context: Context, position: Position): Promise<string[]> {
  const lines = await context.moveTo(position, 'step');
  for (const tensor of position.moment.launches.flatMap(({ run, node }) => resultsOf(run, node))) {
    lines.push(`  ${nameOf(tensor)} = ${await summarise(valueOf(tensor))}`);
  }
  return lines;
}

export const step: Command = {
  names: ['step', 'st', 's'],
  help: 'Go to the next operator, in the order they ran.',
  flags: [flag('-t --num_times', 'N', 'do that so many times')],
  async run(context, args) {
    let { position } = context.frame;
    for (let left = args.number('-t') ?? 1; left > 0; left--) {
      const next = adjacentKernel(timelineOf(context), position, 1);
      if (!next) return [END, ...(await context.moveTo(position, 'step'))];
      position = next;
    }
    return showKernel(context, position);
  },
};

export const next: Command = {
  names: ['next'],
  help: 'Go to the next line of the source, over calls.',
  run(context) {
    const arrived = arrival('over', context.frame.position);
    for (const position of timelineOf(context).positions(context.frame.position, 1)) {
      if (arrived(position)) return context.moveTo(position, 'step');
    }
    return [END];
  },
};

/** The line's next run in this step, or else its first. */
function positionOfLine(context: Context, file: string, line: number): Position {
  const status = context.program.lineStatus(file, line);
  if (status.reason !== undefined) throw new UserError(status.reason);
  const { plan, index } = context.frame.position;
  const runs = plan.positions().filter(({ moment: { pass, visit } }) => {
    return pass === 'forward' && visit?.location.file === file && visit.location.line === status.line;
  });
  const position = runs.find((candidate) => candidate.index > index) ?? runs[0];
  if (!position) throw new UserError(`Line ${line} did not run in step ${plan.step.number}.`);
  return position;
}

export const continueTo: Command = {
  names: ['cont', 'ct', 'c'],
  operand: 'TARGET',
  help: 'Continue to a node, a tensor or a line such as train.py:19, within this step.',
  async run(context, args) {
    const [, file, line] = /^(.+\.py):(\d+)$/.exec(unquoted(args.operand)) ?? [];
    if (file) return context.moveTo(positionOfLine(context, findSource(context, file), Number(line)));
    const { run, port } = await context.node(args.operand);
    const position = kernelOf(context.frame.position.plan, run, port.node);
    if (!position) throw new UserError(`${port.node.name} did not run in step ${context.step.number}.`);
    return showKernel(context, position);
  },
};

export const listSortedNodes: Command = {
  names: ['list_sorted_nodes', 'invoke_stepper'],
  help: "List the step's operators in the order they ran, with the current one marked.",
  flags: [
    flag('-l --lower_bound', 'N', 'from this one, counting from 1'),
    flag('-u --upper_bound', 'N', 'up to this one'),
  ],
  run(context, args) {
    const { plan, kernel } = context.frame.position;
    const rows = plan.kernels().map(({ moment: { launches } }, i) => {
      return [i === kernel ? '-->' : '', `${i + 1}`, context.lineOf(launches[0]!), launches[0]!.node.name];
    });
    return table(rows.slice(Math.max(0, (args.number('-l') ?? 1) - 1), args.number('-u')));
  },
};

export async function assign(context: Context, { target, value }: AssignmentText): Promise<string[]> {
  const assignment = {
    target: context.withIdentifiers(context.asExpression(target)),
    value: context.withIdentifiers(value),
  };
  const { session, scope, frame, task } = context;
  return (await assignmentsOf(session).assign(assignment, scope, frame, task, context.withNames.bind(context))).lines;
}

export const inject: Command = {
  names: ['inject_value', 'inject', 'override'],
  operand: 'TENSOR EXPR',
  help: 'Set a tensor to a what-if value, and run what depends on it again.',
  run(context, args) {
    const [, target, value] = /^((?:\[[^\]]*\]|`[^`]*`|\S)+)\s+(.+)$/.exec(args.operand) ?? [];
    if (!target || !value) throw new UserError('Give a tensor and its new value, as in: inject probs 0.5');
    return assign(context, splitAssignment(args.operand) ?? { target, value: unquoted(value) });
  },
};

export const clearWhatIf: Command = {
  names: ['clear_what_if', 'clear'],
  help: 'Go back to the recorded values.',
  async run({ session }) {
    return [(await assignmentsOf(session).clear()) ? 'The recorded values are back.' : 'There are no what-if values.'];
  },
};
