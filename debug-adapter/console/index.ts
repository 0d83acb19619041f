/** tfdbg's commands in the debug console. `graphstep shell` is a client of the same requests. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { UserError } from '../../analyzer/common/errors';
import type { Frame } from '../../analyzer/replay/frame';
import { scopeOf } from '../../analyzer/replay/values';
import { parseExpression } from '../../analyzer/tensor';
import { splitAssignment } from '../../analyzer/what-if';
import type { Feature } from '../feature';
import type { CustomHandlers } from '../../protocol/adapter';
import { Arguments } from './command';
import { commandNamed, helpOn } from './commands';
import { evaluateCommand } from './commands/print';
import { assign } from './commands/stepper';
import { completeCommand } from './completion';
import { Context } from './context';
import { outputPath, splitRedirection, writeLines } from './files';
import '../../protocol/adapter/console';

type Action = (context: Context) => string[] | Promise<string[]>;

/** No command's arguments begin like this, so a mistake in the rest is reported as one in an expression. */
const OPERATOR = /^([@*%&|^<=]|[-+/!>]=|\/\/|[-+/] )/;

function parses(text: string): boolean {
  try {
    return Boolean(parseExpression(text));
  } catch {
    return false;
  }
}

/** Variables are often called `h`, `r` or `step`. One wins wherever the line reads as an expression or assignment. */
function commandIn(line: string, frame: Frame, bareWordIsCommand: boolean): Action | undefined {
  const [, word = '', rest = ''] = /^(\S+)\s*(.*)$/s.exec(line) ?? [];
  const command = commandNamed(word);
  if (!command) return undefined;
  const scope = scopeOf(frame, 'after');
  const isVariable = rest ? scope.lookup(word) : !bareWordIsCommand && scope.names().includes(word);
  if (OPERATOR.test(rest) || (isVariable && parses(line))) return undefined;
  if (rest === '-h' || rest === '--help') return () => helpOn(command);
  return async (context) => {
    const { rest: given, name } = splitRedirection(rest, context.scope);
    const file = name === undefined ? undefined : outputPath(context, name);
    const lines = await command.run(context, new Arguments(command, given));
    return file === undefined
      ? lines
      : [
          writeLines(
            file,
            lines.map((text) => context.withNames(text)),
          ),
        ];
  };
}

function expressionIn(line: string): Action {
  return async (context) => {
    const assignment = splitAssignment(line);
    if (assignment) return assign(context, assignment);
    const [word = ''] = line.split(/\s/);
    if (
      /^[a-z_]+$/.test(word) &&
      !context.scope.lookup(word) &&
      (word === line || !parses(line.replace(/`.*`/, 'x')))
    ) {
      throw new UserError(`${word} is neither a command nor a variable here. "help" lists the commands.`);
    }
    return evaluateCommand.run(context, new Arguments({ ...evaluateCommand, flags: [] }, line));
  };
}

export const consoleFeature: Feature = (session) => {
  const { client, target, evaluation, tasks } = session;

  const perform = (frame: () => Frame, line: string, action: Action, signal: AbortSignal): Promise<string> =>
    tasks.run(line.split(/\s/)[0]!, signal, async (task) => {
      const context = new Context(session, frame(), task);
      try {
        return context.withNames((await action(context)).join('\n'));
      } catch (error) {
        throw error instanceof UserError ? new UserError(context.withNames(error.message)) : error;
      }
    });

  const custom: CustomHandlers = {
    async 'graphstep/console'({ line }, signal) {
      const action = commandIn(line.trim(), session.frame(), true) ?? expressionIn(line.trim());
      return { output: await perform(session.frame, line.trim(), action, signal) };
    },
  };

  return {
    intercept(frame, { expression }, signal) {
      const line = expression.trim();
      const action = commandIn(line, frame, false) ?? (line.includes('`') ? expressionIn(line) : undefined);
      return action && perform(() => frame, line, action, signal).then((result) => ({ result, variablesReference: 0 }));
    },
    handlers: {
      ...custom,
      completions(args: Dap.CompletionsArguments) {
        const frame = session.frame(args.frameId);
        const typed = args.text.slice(0, client.ourColumn(args.column));
        const own = args.text.includes('\n') ? [] : completeCommand(typed, target.program, frame.position.plan.step);
        const isCommandWord = /(^|\s)-\S*$|`[^`\s]*$|\/[^\s/]*$/.test(typed) && own.length > 0;
        const names = isCommandWord ? [] : evaluation.completions(frame, args);
        return { targets: [...names, ...own.map((target) => ({ ...target, type: 'keyword' }))] };
      },
    },
  };
};
