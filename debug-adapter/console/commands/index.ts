import { UserError } from '../../../analyzer/common/errors';
import type { Command } from '../command';
import { table } from '../text';
import { listTensors } from './list';
import { listInputs, listOutputs, nodeInfo } from './nodes';
import { evaluateCommand, printTensor } from './print';
import { goTo, run, runInfo, trace } from './run';
import { listSource, printSource } from './source';
import { clearWhatIf, continueTo, inject, listSortedNodes, next, step } from './stepper';

export const commandNamed = (name: string): Command | undefined => COMMANDS.find(({ names }) => names.includes(name));

export function helpOn({ names: [name, ...short], operand, help, flags = [] }: Command): string[] {
  const rows = flags.map(({ names, takes = '', help }) => [`  ${names.join(', ')} ${takes}`, help]);
  const usage = [name, operand, flags.length > 0 && '[FLAGS]'].filter(Boolean).join(' ');
  return [usage + (short.length > 0 ? `  (also: ${short.join(', ')})` : ''), help, ...table(rows)];
}

const help: Command = {
  names: ['help', 'h'],
  operand: '[COMMAND]',
  help: "List the commands, or show one's flags.",
  run(_, { operand }) {
    if (!operand) {
      const rows = COMMANDS.map(({ names, help }) => [names.join(', '), help]);
      return [
        ...table(rows),
        'End a command with > FILE.txt to write its output there.',
        'Anything else is an expression, such as h.max(), or a what-if assignment, such as h = h * 2.',
      ];
    }
    const command = commandNamed(operand);
    if (!command) throw new UserError(`There is no command ${operand}. "help" lists them.`);
    return helpOn(command);
  },
};

export const COMMANDS: readonly Command[] = [
  ...[listTensors, printTensor, evaluateCommand, nodeInfo, listInputs, listOutputs, printSource, listSource],
  ...[run, runInfo, goTo, trace, step, next, continueTo, listSortedNodes, inject, clearWhatIf, help],
];
